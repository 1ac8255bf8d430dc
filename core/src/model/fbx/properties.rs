//! Keyed properties of lights, cameras, materials and textures, as KHR_animation_pointer.
//!
//! One glTF value may come of several FBX properties, as a field of view does of a focal length and a film size. So the
//! scene is evaluated at each key, and read just as it is at rest.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use ufbx::ElementType;

use super::cameras::camera;
use super::extras::is_user_property;
use super::lights::light;
use super::load::allocator;
use super::names::name;
use super::nodes::Parts;
use super::shading::describe;
use super::takes::{Take, write_keys};
use super::textures::transform;
use crate::gltf::accessor::Format;
use crate::gltf::animation::AnimationBuilder;
use crate::gltf::material::{TextureInfo, TextureTransform, saturate};
use crate::gltf::{Document, JsonBuf, List};
use crate::limits::Limits;
use crate::model::material::{Input, Map, flip_v};

/// Keys are thinned so that a take evaluates no more elements than this.
const MAX_EVALUATIONS: usize = 4_000_000;

const BASE_COLOR_FACTOR: &str = "pbrMetallicRoughness/baseColorFactor";

/// Each value of an item that can be keyed, by its path in the item.
type Values = BTreeMap<String, Vec<f64>>;

/// A light, a camera or a material.
pub(super) struct Subject {
    list: List,
    /// Its number among ufbx's elements of its type.
    id: usize,
    /// The items that were made of it.
    indices: Vec<usize>,
}

pub(super) fn subjects(
    scene: &ufbx::Scene,
    parts: &[Parts],
    materials: BTreeMap<u32, Vec<usize>>,
) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for (node, parts) in scene.nodes.iter().zip(parts) {
        let light = node.light.as_ref().map(|light| (List::Lights, light.element.typed_id)).zip(parts.light);
        let camera =
            node.camera.as_ref().map(|camera| (List::Cameras, camera.element.typed_id)).zip(parts.camera);
        for ((list, id), index) in light.into_iter().chain(camera) {
            subjects.push(Subject { list, id: id as usize, indices: vec![index] });
        }
    }
    let material = |(id, indices): (u32, _)| Subject { list: List::Materials, id: id as usize, indices };
    subjects.extend(materials.into_iter().map(material));
    subjects
}

/// Returns the numbers at `paths` of `item`.
fn numbers_at(item: &JsonBuf, paths: &[&str]) -> Values {
    let numbers = |path: &&str| {
        let value = path.split('/').try_fold(item.view(), |value, key| value.get(key))?;
        let numbers = value.as_f64().into_iter().chain(value.items().filter_map(|number| number.as_f64()));
        Some((path.to_string(), numbers.collect()))
    };
    paths.iter().filter_map(numbers).collect()
}

fn material_values(scene: &ufbx::Scene, material: &ufbx::Material) -> Values {
    let source = describe(scene, material, &mut |texture| {
        let mut map = Map::new("", Bytes::new());
        map.placement.transform = transform(scene, texture.file_textures.first()?);
        Some(map)
    });
    let color = |input: &Input<[f64; 3]>| input.map.as_ref().map_or(input.value, |map| map.tint);
    let scalar = |input: &Input<f64>| if input.map.is_some() { 1.0 } else { input.value };
    let factors = |numbers: &[f64]| numbers.iter().map(|number| f64::from(saturate(*number))).collect();
    let [red, green, blue] = color(&source.base_color);
    let emission = color(&source.emission).map(|channel| channel * source.emission_strength);
    let strength = emission.into_iter().filter(|channel| (*channel as f32).is_finite()).fold(1.0, f64::max);
    let mut values = Values::from([
        (BASE_COLOR_FACTOR.into(), factors(&[red, green, blue, scalar(&source.opacity)])),
        ("pbrMetallicRoughness/metallicFactor".into(), factors(&[scalar(&source.metallic)])),
        ("pbrMetallicRoughness/roughnessFactor".into(), factors(&[scalar(&source.roughness)])),
        ("emissiveFactor".into(), factors(&emission.map(|channel| channel / strength))),
        ("extensions/KHR_materials_emissive_strength/emissiveStrength".into(), vec![strength]),
    ]);
    for (slot, map) in [
        ("pbrMetallicRoughness/baseColorTexture", source.base_color.map.or(source.opacity.map)),
        ("pbrMetallicRoughness/metallicRoughnessTexture", source.roughness.map.or(source.metallic.map)),
        ("emissiveTexture", source.emission.map),
        ("normalTexture", source.normal.map(|bump| bump.map)),
    ] {
        let Some(transform) = map.and_then(|map| TextureTransform::of(flip_v(map.placement.transform)))
        else {
            continue;
        };
        let info = TextureInfo { transform, ..TextureInfo::new(0) }.to_json(None, &mut Document::default());
        for (key, default) in [("offset", &[0.0; 2][..]), ("rotation", &[0.0]), ("scale", &[1.0; 2])] {
            let path = format!("extensions/KHR_texture_transform/{key}");
            let numbers = numbers_at(&info, &[&path]).remove(&path);
            values.insert(format!("{slot}/{path}"), numbers.unwrap_or(default.into()));
        }
    }
    values
}

impl Subject {
    /// The elements whose properties its values come of.
    fn elements<'a>(&self, scene: &'a ufbx::Scene) -> Vec<&'a ufbx::Element> {
        match self.list {
            List::Lights => vec![&scene.lights[self.id].element],
            List::Cameras => vec![&scene.cameras[self.id].element],
            _ => {
                let material = &scene.materials[self.id];
                let textures = material.textures.iter().flat_map(|slot| slot.texture.file_textures.iter());
                textures.map(|texture| &texture.element).chain([&material.element]).collect()
            }
        }
    }

    fn values(&self, scene: &ufbx::Scene) -> Values {
        match self.list {
            List::Lights => {
                let paths = ["color", "intensity", "range", "spot/innerConeAngle", "spot/outerConeAngle"];
                numbers_at(&light(scene, &scene.lights[self.id]), &paths)
            }
            List::Cameras => {
                let paths = [
                    ["perspective/yfov", "perspective/aspectRatio", "perspective/znear", "perspective/zfar"],
                    ["orthographic/xmag", "orthographic/ymag", "orthographic/znear", "orthographic/zfar"],
                ];
                numbers_at(&camera(&scene.cameras[self.id]), paths.as_flattened())
            }
            _ => material_values(scene, &scene.materials[self.id]),
        }
    }
}

/// Gives an item the member at `path`, as a pointer demands, unless that would need a texture that it lacks.
fn define(gltf: &mut Document, list: List, index: usize, path: &str, at_rest: &[f64]) -> bool {
    let has = |path: &str| path.split('/').try_fold(gltf.item(list, index)?, |value, key| value.get(key));
    let texture = path.split_once("/extensions/").map(|(texture, _)| texture);
    if has(path).is_some() {
        return true;
    } else if texture.is_some_and(|texture| has(texture).is_none()) {
        return false;
    }
    path.split('/').filter(|key| key.starts_with("KHR_")).for_each(|name| gltf.use_extension(name));
    let member =
        path.split('/').fold(&mut gltf.items_mut(list)[index], |value, key| value.entry(key.to_owned()));
    *member = if let [number] = at_rest { (*number).into() } else { at_rest.to_vec().into() };
    true
}

/// Adds the channels of a take, and returns the numbers of the elements that have one.
pub(super) fn add(
    scene: &ufbx::Scene,
    take: &Take<'_>,
    subjects: &[Subject],
    limits: &Limits,
    (animation, gltf): (&mut AnimationBuilder, &mut Document),
) -> BTreeSet<u32> {
    let (mut times, mut keyed) = (Vec::new(), Vec::new());
    for subject in subjects {
        let known = times.len();
        for property in subject.elements(scene).into_iter().flat_map(|element| take.properties(element)) {
            let count = if property.constant_value { 1 } else { usize::MAX };
            times.extend(property.keys.iter().take(count).map(|key| key.time));
        }
        if times.len() > known {
            keyed.push((subject, Vec::new()));
        }
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    let stride = times.len().div_ceil((MAX_EVALUATIONS / scene.elements.len().max(1)).max(2)).max(1);
    for time in times.iter().rev().step_by(stride).rev() {
        let (temp_allocator, result_allocator) = (allocator(limits), allocator(limits));
        let options = ufbx::EvaluateOpts { temp_allocator, result_allocator, ..Default::default() };
        let Ok(now) = ufbx::evaluate_scene(scene, &take.stack.anim, take.file_time(*time), options) else {
            continue;
        };
        keyed.iter_mut().for_each(|(subject, keys)| keys.push((*time, subject.values(&now))));
    }

    let mut carried = BTreeSet::new();
    for (subject, keys) in keyed {
        for (path, at_rest) in subject.values(scene) {
            let keys: Vec<_> =
                keys.iter().map(|(time, values)| (*time, values.get(&path).unwrap_or(&at_rest))).collect();
            // Keys have only 32 bits.
            let is_near = |(one, other): (&f64, &f64)| (one - other).abs() <= 1e-5 * one.abs().max(1e-2);
            if keys.iter().all(|(_, value)| value.iter().zip(&at_rest).all(is_near)) {
                continue;
            }
            let mut indices = subject.indices.clone();
            indices.retain(|index| define(gltf, subject.list, *index, &path, &at_rest));
            let fades = path == BASE_COLOR_FACTOR && keys.iter().any(|(_, color)| color[3] < 1.0);
            let sampler =
                (!indices.is_empty()).then(|| write_keys(gltf, Format::floats(at_rest.len()), keys));
            let Some(sampler) = sampler.flatten() else { continue };
            for index in indices {
                if fades {
                    let material = &mut gltf.items_mut(List::Materials)[index];
                    material.set("alphaMode", "BLEND");
                    material.remove("alphaCutoff");
                }
                animation.add_pointer(
                    gltf,
                    format!("{}/{index}/{path}", subject.list.pointer()),
                    sampler,
                    None,
                );
            }
            carried.extend(subject.elements(scene).iter().map(|element| element.element_id));
        }
    }
    carried
}

/// The names of the properties that change in a take, and that no channel has.
pub(super) fn left_out(scene: &ufbx::Scene, take: &Take<'_>, carried: &BTreeSet<u32>) -> Vec<String> {
    let mut names = Vec::new();
    for baked in &take.baked.elements {
        let Some(element) = scene.elements.get(baked.element_id as usize) else { continue };
        for property in baked.props.iter().filter(|property| !property.constant_value) {
            let is_users = element.props.find_prop(&property.name).is_some_and(is_user_property);
            let is_carried = match element.type_ {
                ElementType::Node => !is_users,
                ElementType::BlendChannel | ElementType::AnimLayer => true,
                // Older files key a blend shape on its mesh.
                ElementType::Mesh => !is_users,
                _ => carried.contains(&element.element_id),
            };
            if !is_carried {
                names.push(format!("`{}` of `{}`", property.name, name(element)));
            }
        }
    }
    names
}
