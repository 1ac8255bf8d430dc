//! An FBX's takes, baked into linearly interpolated keys.

use ufbx::{BakedProp, BakedVec3};

use super::load::allocator;
use super::names::name;
use crate::gltf::Document;
use crate::gltf::accessor::{self, Format};
use crate::limits::Limits;
use crate::model::not_carried;
use crate::problem::Problem;

pub(super) struct Take<'a> {
    pub stack: &'a ufbx::AnimStack,
    /// Its times start at 0.
    pub baked: ufbx::BakedAnimRoot,
}

impl Take<'_> {
    /// The properties of `element` that it animates, other than a transform's.
    pub fn properties(&self, element: &ufbx::Element) -> &[BakedProp] {
        let elements = &self.baked.elements;
        let found = elements.binary_search_by_key(&element.element_id, |baked| baked.element_id);
        found.map_or(&[], |index| &elements[index].props)
    }

    /// The keys of one of those, or none.
    pub fn keys(&self, element: &ufbx::Element, name: &str) -> &[BakedVec3] {
        let found = self.properties(element).iter().find(|property| property.name == name);
        found.map_or(&[], |property| &property.keys)
    }

    /// The file's time for one of the take's.
    pub fn file_time(&self, time: f64) -> f64 {
        time + self.stack.anim.time_begin.max(0.0)
    }
}

pub(super) fn bake<'a>(
    scene: &'a ufbx::Scene,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Vec<Take<'a>> {
    let mut takes = Vec::new();
    for stack in &scene.anim_stacks {
        let (temp_allocator, result_allocator) = (allocator(limits), allocator(limits));
        let options =
            ufbx::BakeOpts { temp_allocator, result_allocator, trim_start_time: true, ..Default::default() };
        match ufbx::bake_anim(scene, &stack.anim, options) {
            Ok(baked) => takes.push(Take { stack, baked }),
            Err(_) => {
                let message =
                    format!("the take `{}` can't be evaluated, and is left out", name(&stack.element));
                problems.push(not_carried(message, "Bake it in the program that made it."));
            }
        }
    }
    takes
}

/// Writes the times and the values of a sampler, and returns their accessors, unless there is no key.
///
/// Keys whose times can't be told apart in 32 bits, or lie before the start, become one.
pub(super) fn write_keys<Value: AsRef<[f64]>>(
    gltf: &mut Document,
    format: Format,
    keys: impl IntoIterator<Item = (f64, Value)>,
) -> Option<[usize; 2]> {
    let (mut times, mut values) = (Vec::<f32>::new(), Vec::new());
    for (time, value) in keys {
        let (time, value) = (if time > 0.0 { time as f32 } else { 0.0 }, value.as_ref());
        if !time.is_finite() {
            continue;
        }
        if times.last().is_some_and(|last| *last >= time) {
            values.truncate(values.len() - value.len());
        } else {
            times.push(time);
        }
        values.extend_from_slice(value);
    }
    if times.is_empty() {
        return None;
    }
    Some([
        accessor::write(gltf, &times, Format::floats(1), None),
        accessor::write(gltf, &values, format, None),
    ])
}
