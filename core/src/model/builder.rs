//! Makes a [`Model`] from geometry that was not glTF: an OBJ, an FBX, a shape or a terrain.

use glam::{Vec2, Vec3};

use super::loaded::Model;
use super::material::{Converter, SourceMaterial};
use crate::gltf::accessor::{self, ComponentType, Format, Target};
use crate::gltf::{Document, JsonBuf, List, object};
use crate::limits::Limits;
use crate::path::ProjectPath;
use crate::problem::Problem;

/// A primitive's `mode`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topology {
    Points = 0,
    Lines = 1,
    Triangles = 4,
}

/// Indexed vertices. An attribute is empty or as long as `positions`.
#[derive(Default)]
pub(crate) struct Geometry {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 4]>,
    pub uvs: Vec<[f32; 2]>,
    /// The sets after `uvs`.
    pub more_uvs: Vec<Vec<[f32; 2]>>,
    pub colors: Vec<[f32; 4]>,
    /// The sets after `colors`.
    pub more_colors: Vec<Vec<[f32; 4]>>,
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    /// The sets after `joints`, for vertices that follow more than four.
    pub more_joints: Vec<Vec<[u16; 4]>>,
    pub more_weights: Vec<Vec<[f32; 4]>>,
    /// How far each morph target moves each vertex.
    pub targets: Vec<Vec<[f32; 3]>>,
    /// What each morph target adds to each normal. It may be shorter than `targets`.
    pub target_normals: Vec<Vec<[f32; 3]>>,
    pub indices: Vec<u32>,
}

/// A model in the making. Add materials and [primitives](Self::primitive) through it, push all else into `gltf`, and
/// [`finish`](Self::finish).
pub(crate) struct ModelBuilder {
    pub gltf: Document,
    pub problems: Vec<Problem>,
    converter: Converter,
}

impl Default for ModelBuilder {
    fn default() -> Self {
        let mut gltf = Document::default();
        // None of its numbers is wider.
        gltf.set_alignment(4);
        Self { gltf, problems: Vec::new(), converter: Converter::default() }
    }
}

impl ModelBuilder {
    /// Returns the material's number, which counts from 0. It and its images reach the model only if a primitive uses it.
    pub(super) fn add_material(&mut self, material: SourceMaterial, limits: &Limits) -> usize {
        self.converter.push(material, limits)
    }

    /// Returns the indices that a material has in `gltf` so far: one for each variant that a primitive needed.
    #[cfg(feature = "fbx")]
    pub fn material_indices(&self, number: usize) -> Vec<usize> {
        self.converter.indices(number)
    }

    /// Returns the index of a material as `geometry` can use it, and adds any UV sets that it needs.
    fn material(&mut self, number: usize, geometry: &mut Geometry) -> usize {
        let uv_sets = if geometry.uvs.is_empty() { 0 } else { 1 + geometry.more_uvs.len() };
        let converted = self.converter.convert(number, uv_sets, !geometry.normals.is_empty(), &mut self.gltf);
        for (set, transform) in &converted.baked_uvs {
            let uvs = set.checked_sub(1).map_or(&geometry.uvs, |at| &geometry.more_uvs[at]);
            let baked =
                uvs.iter().map(|uv| transform.transform_point2(Vec2::from(*uv).into()).as_vec2().into());
            geometry.more_uvs.push(baked.collect());
        }
        converted.index
    }

    /// Returns a primitive of `geometry`, which must have indices. `material` is from [`add_material`](Self::add_material).
    pub fn primitive(
        &mut self,
        mut geometry: Geometry,
        topology: Topology,
        material: Option<usize>,
    ) -> JsonBuf {
        for normal in &mut geometry.normals {
            *normal = Vec3::from(*normal).try_normalize().unwrap_or(Vec3::Y).into();
        }
        let material = material.map(|number| self.material(number, &mut geometry));
        for channel in geometry.colors.iter_mut().chain(geometry.more_colors.iter_mut().flatten()).flatten() {
            *channel = channel.clamp(0.0, 1.0);
        }
        let mut attributes = object! {
            "POSITION": self.attribute(&geometry.positions, ComponentType::F32),
            "NORMAL": self.attribute(&geometry.normals, ComponentType::F32),
            "TANGENT": self.attribute(&geometry.tangents, ComponentType::F32),
            "TEXCOORD_0": self.attribute(&geometry.uvs, ComponentType::F32),
            "COLOR_0": self.attribute(&geometry.colors, ComponentType::F32),
            "WEIGHTS_0": self.attribute(&geometry.weights, ComponentType::F32),
            "JOINTS_0": self.attribute(&geometry.joints, ComponentType::U16),
        };
        self.more_sets("TEXCOORD", &geometry.more_uvs, ComponentType::F32, &mut attributes);
        self.more_sets("COLOR", &geometry.more_colors, ComponentType::F32, &mut attributes);
        self.more_sets("WEIGHTS", &geometry.more_weights, ComponentType::F32, &mut attributes);
        self.more_sets("JOINTS", &geometry.more_joints, ComponentType::U16, &mut attributes);
        attributes.members_mut().sort_by(|(one, _), (other, _)| one.cmp(other));
        let component =
            if geometry.positions.len() < 0xffff { ComponentType::U16 } else { ComponentType::U32 };
        let indices = accessor::write(
            &mut self.gltf,
            &geometry.indices,
            Format::new(component, 1),
            Some(Target::Indices),
        );
        let primitive = object! { "attributes": attributes, "indices": indices, "mode": topology as usize, "material": material };

        let targets = geometry.targets.iter().enumerate().map(|(at, positions)| {
            let normals = geometry.target_normals.get(at).filter(|_| !geometry.normals.is_empty());
            object! {
                "POSITION": self.attribute(positions, ComponentType::F32),
                "NORMAL": normals.and_then(|normals| self.attribute(normals, ComponentType::F32)),
            }
        });
        primitive.with("targets", targets.collect::<JsonBuf>().unless_empty())
    }

    /// Returns `primitive` with other positions for its vertices.
    pub fn with_positions(&mut self, mut primitive: JsonBuf, positions: &[[f32; 3]]) -> JsonBuf {
        primitive.entry("attributes").set("POSITION", self.attribute(positions, ComponentType::F32));
        primitive
    }

    /// Adds `sets` to `attributes` as `name_1`, `name_2` and so on.
    fn more_sets<T: Copy + Into<f64>, const N: usize>(
        &mut self,
        name: &str,
        sets: &[Vec<[T; N]>],
        component: ComponentType,
        attributes: &mut JsonBuf,
    ) {
        for (elements, set) in sets.iter().zip(1..) {
            if let Some(accessor) = self.attribute(elements, component) {
                attributes.members_mut().push((format!("{name}_{set}").into(), accessor.into()));
            }
        }
    }

    fn attribute<T: Copy + Into<f64>, const N: usize>(
        &mut self,
        elements: &[[T; N]],
        component: ComponentType,
    ) -> Option<usize> {
        let (numbers, format) = (elements.as_flattened(), Format::new(component, N));
        (!numbers.is_empty())
            .then(|| accessor::write(&mut self.gltf, numbers, format, Some(Target::Vertices)))
    }

    /// Returns the model, whose scene has the nodes `roots`.
    pub fn finish(mut self, path: &ProjectPath, roots: Vec<usize>) -> Model {
        if !roots.is_empty() {
            let scene = self.gltf.push(List::Scenes, object! { "nodes": roots });
            self.gltf.root_mut().set("scene", scene);
        }
        self.gltf.set_alignment(Document::DEFAULT_ALIGNMENT);
        self.gltf.update_buffer_lengths();
        self.gltf.sort_root();
        self.problems.extend(self.converter.into_problems());
        Model::new(path, self.gltf, self.problems)
    }
}
