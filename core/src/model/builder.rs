//! Makes a [`Model`] from geometry that was not glTF: an OBJ, an FBX, a shape or a terrain.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use glam::Vec3;
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index};
use serde_json::json;

use super::gltf::links::{List, PerList};
use super::gltf::template::push_indices;
use super::picture::Picture;
use super::surface::Surface;
use super::text::{add_member, json, push_key, push_list, push_member};
use super::{Model, not_carried};
use crate::json::{Tree, quote};
use crate::limits::Limits;
use crate::path::ProjectPath;
use crate::problem::Problem;

/// glTF's numbers for how indices are joined.
pub(crate) const POINTS: u8 = 0;
pub(crate) const LINES: u8 = 1;
pub(crate) const TRIANGLES: u8 = 4;

/// Vertices and how they are joined. An attribute is empty or as long as `positions`.
#[derive(Default)]
pub(crate) struct Geometry {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub coordinates: Vec<[f32; 2]>,
    pub colours: Vec<[f32; 4]>,
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    /// How far each morph target moves each vertex.
    pub targets: Vec<Vec<[f32; 3]>>,
    pub indices: Vec<u32>,
}

/// An accessor of `count` elements, each `width` numbers, that fill a buffer view.
fn accessor(view: usize, count: usize, width: usize, component: ComponentType) -> Accessor {
    Accessor {
        buffer_view: Some(Index::new(view as u32)),
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(
            *[Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4].get(width - 1).unwrap_or(&Type::Mat4),
        ),
        min: None,
        max: None,
        name: None,
        normalized: false,
        sparse: None,
        extensions: None,
        extras: None,
    }
}

fn finite(number: f32) -> f32 {
    if number.is_finite() { number } else { 0.0 }
}

/// The bytes of floats, and the JSON of their accessor once they are in buffer view `view`.
pub(crate) fn float_accessor(numbers: &[f32], width: usize, view: usize) -> (Vec<u8>, String) {
    let mut accessor = accessor(view, numbers.len() / width, width, ComponentType::F32);
    let bound = |pick: fn(f32, f32) -> f32| {
        let along = |axis| numbers.iter().skip(axis).step_by(width).copied().map(finite).reduce(pick);
        Some(json!((0..width).map(along).collect::<Vec<_>>()))
    };
    // Positions and times must have bounds.
    if matches!(width, 1 | 3) {
        (accessor.min, accessor.max) = (bound(f32::min), bound(f32::max));
    }
    (numbers.iter().flat_map(|it| finite(*it).to_le_bytes()).collect(), json(&accessor))
}

#[derive(Default)]
pub(crate) struct Builder {
    lists: PerList<Vec<String>>,
    bytes: Vec<u8>,
    pictures: Vec<Option<Picture>>,
    textures: BTreeMap<Bytes, Option<usize>>,
    pub surfaces: Vec<Surface>,
    /// The material made of a surface for primitives that have coordinates and normals, or don't.
    materials: BTreeMap<(usize, [Option<usize>; 5]), usize>,
    pub used: BTreeSet<&'static str>,
    pub problems: Vec<Problem>,
}

impl Builder {
    pub fn push(&mut self, list: List, item: String) -> usize {
        self.lists[list as usize].push(item);
        self.lists[list as usize].len() - 1
    }

    fn store(&mut self, bytes: &[u8], target: Option<u16>, accessor: String) -> usize {
        let start = self.bytes.len().next_multiple_of(4);
        self.bytes.resize(start, 0);
        self.bytes.extend(bytes);
        let mut view = format!(r#"{{"buffer":0,"byteOffset":{start},"byteLength":{}}}"#, bytes.len());
        target.into_iter().for_each(|target| add_member(&mut view, "target", &target.to_string()));
        self.push(List::Views, view);
        self.push(List::Accessors, accessor)
    }

    fn next_view(&self) -> usize {
        self.lists[List::Views as usize].len()
    }

    /// An accessor of floats. `target` is the view's use, for vertices.
    pub fn floats(&mut self, numbers: &[f32], width: usize, target: Option<u16>) -> usize {
        let (bytes, accessor) = float_accessor(numbers, width, self.next_view());
        self.store(&bytes, target, accessor)
    }

    /// The texture of an image file's bytes, unless they can't be read.
    pub fn texture(&mut self, name: &str, bytes: Bytes, limits: &Limits) -> Option<usize> {
        if let Some(known) = self.textures.get(&bytes) {
            return *known;
        }
        let texture = match Picture::plain(bytes.clone(), limits) {
            Ok(picture) => {
                self.pictures.push(Some(picture));
                let base = name.rsplit(['/', '\\']).next().unwrap_or(name);
                let image = self.push(List::Images, format!(r#"{{"name":{}}}"#, quote(base)));
                Some(self.push(List::Textures, format!(r#"{{"source":{image}}}"#)))
            }
            Err(problem) => {
                let message = format!("the texture `{name}` is left out: {}", problem.message);
                self.problems.push(not_carried(message, &problem.hint));
                None
            }
        };
        *self.textures.entry(bytes).or_insert(texture)
    }

    fn material(&mut self, surface: usize, geometry: &Geometry) -> usize {
        let fitted =
            self.surfaces[surface].fitted(!geometry.coordinates.is_empty(), !geometry.normals.is_empty());
        let key = (surface, fitted.textures);
        if let Some(known) = self.materials.get(&key) {
            return *known;
        }
        if fitted.textures != self.surfaces[surface].textures {
            let name = fitted.name.as_deref().unwrap_or_default();
            let message = format!(
                "a texture of `{name}` is left off a mesh that has no texture coordinates or normals"
            );
            self.problems.push(not_carried(message, "Export the model with both."));
        }
        let text = fitted.to_json(|name| _ = self.used.insert(name));
        let material = self.push(List::Materials, text);
        *self.materials.entry(key).or_insert(material)
    }

    /// The JSON of a primitive. `geometry` must have indices.
    pub fn primitive(&mut self, mut geometry: Geometry, mode: u8, surface: Option<usize>) -> String {
        const VERTICES: Option<u16> = Some(34962);
        for normal in &mut geometry.normals {
            *normal = Vec3::from(*normal).try_normalize().unwrap_or(Vec3::Y).into();
        }
        geometry.colours.as_flattened_mut().iter_mut().for_each(|it| *it = it.clamp(0.0, 1.0));
        let mut attributes = BTreeMap::new();
        for (name, numbers, width) in [
            ("POSITION", geometry.positions.as_flattened(), 3),
            ("NORMAL", geometry.normals.as_flattened(), 3),
            ("TEXCOORD_0", geometry.coordinates.as_flattened(), 2),
            ("COLOR_0", geometry.colours.as_flattened(), 4),
            ("WEIGHTS_0", geometry.weights.as_flattened(), 4),
        ] {
            attributes.extend((!numbers.is_empty()).then(|| (name, self.floats(numbers, width, VERTICES))));
        }
        if !geometry.joints.is_empty() {
            let bytes: Vec<_> =
                geometry.joints.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
            let accessor = json(&accessor(self.next_view(), geometry.joints.len(), 4, ComponentType::U16));
            attributes.insert("JOINTS_0", self.store(&bytes, VERTICES, accessor));
        }
        let (component, size) =
            if geometry.positions.len() < 0xffff { (ComponentType::U16, 2) } else { (ComponentType::U32, 4) };
        let bytes: Vec<_> =
            geometry.indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect();
        let accessor = json(&accessor(self.next_view(), geometry.indices.len(), 1, component));
        let indices = self.store(&bytes, Some(34963), accessor);

        let mut out = format!(r#"{{"attributes":{},"indices":{indices},"mode":{mode}"#, json(&attributes));
        if let Some(surface) = surface {
            push_member(&mut out, "material", &self.material(surface, &geometry).to_string());
        }
        let moves = geometry.targets.iter().map(|it| self.floats(it.as_flattened(), 3, VERTICES));
        push_list(
            &mut out,
            "targets",
            &moves.map(|it| format!(r#"{{"POSITION":{it}}}"#)).collect::<Vec<_>>(),
        );
        out + "}"
    }

    /// The JSON of a mesh, which must have a primitive.
    pub fn mesh(name: &str, primitives: &[String]) -> String {
        format!(r#"{{"name":{},"primitives":[{}]}}"#, quote(name), primitives.join(","))
    }

    /// The model, whose scene has the nodes `roots`.
    pub fn finish(mut self, path: &ProjectPath, roots: Vec<usize>) -> Result<Model, Problem> {
        let mut out = format!(r#"{{"asset":{{"version":"2.0","generator":"{}"}}"#, super::gltf::GENERATOR);
        if !roots.is_empty() {
            push_member(&mut out, "scene", r#"0,"scenes":[{"#);
            push_key(&mut out, "nodes");
            push_indices(&mut out, roots);
            out += "}]";
        }
        for list in List::ALL.iter().filter(|list| list.place().0.is_empty()) {
            push_list(&mut out, list.place().1, &self.lists[*list as usize]);
        }
        if let lights @ [_, ..] = &self.lists[List::Lights as usize][..] {
            self.used.insert("KHR_lights_punctual");
            let extensions = format!(r#"{{"KHR_lights_punctual":{{"lights":[{}]}}}}"#, lights.join(","));
            push_member(&mut out, "extensions", &extensions);
        }
        push_list(&mut out, "extensionsUsed", &self.used.iter().map(|it| quote(it)).collect::<Vec<_>>());
        let buffers = Vec::from_iter((!self.bytes.is_empty()).then(|| Some(Bytes::from(self.bytes))));
        let lengths = buffers.iter().flatten().map(|it| format!(r#"{{"byteLength":{}}}"#, it.len()));
        push_list(&mut out, "buffers", &lengths.collect::<Vec<_>>());
        let (path, tree) = (path.clone(), Tree::parse(out + "}")?);
        Ok(Model { path, tree, buffers, pictures: self.pictures, lack: None, problems: self.problems })
    }
}
