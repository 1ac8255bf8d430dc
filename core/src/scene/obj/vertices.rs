//! The vertices of a primitive at rest: morphed by its default weights, and skinned to where its joints are.

use glam::{DMat3, DMat4, DVec2, DVec3};

use super::placement::Coordinates;
use crate::gltf::{JsonRef, List, accessor};
use crate::model::Model;
use crate::scene::losses::{Losses, USE_GLTF};

/// Each attribute is empty or as long as `positions`.
pub(super) struct Vertices {
    pub positions: Vec<DVec3>,
    pub normals: Vec<DVec3>,
    pub uvs: Vec<DVec2>,
    pub colors: Vec<[f64; 3]>,
    pub indices: Vec<usize>,
    /// Whether joints have placed them, so that their node's transform does not count.
    pub is_in_world: bool,
}

/// What `matrix` does to normals, up to their length. Unlike the inverse's transpose, it exists for a flattened shape too.
pub(super) fn normal_matrix(matrix: DMat4) -> DMat3 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if matrix.determinant() < 0.0 { -1.0 } else { 1.0 }
}

/// An attribute's elements: none if it is absent, and `None` if it can't be read.
fn elements<const N: usize, T: From<[f64; N]>>(
    model: &Model,
    attributes: JsonRef<'_>,
    name: &str,
) -> Option<Vec<T>> {
    let Some(index) = attributes.index(name) else { return Some(Vec::new()) };
    let numbers = accessor::read(&model.gltf, index)?;
    Some((0..numbers.count()).map(|at| numbers.get(at).into()).collect())
}

impl Vertices {
    /// `world` has the matrix of every node.
    pub fn read(
        model: &Model,
        [node, mesh, primitive]: [JsonRef<'_>; 3],
        coordinates: Coordinates,
        world: &[DMat4],
    ) -> Option<Self> {
        let attributes = primitive.get("attributes")?;
        let is_stored = |at| {
            model.gltf.item(List::Accessors, at).is_some_and(|accessor| accessor.get("bufferView").is_some())
        };
        if !is_stored(attributes.index("POSITION")?)
            && primitive.extension("KHR_draco_mesh_compression").is_some()
        {
            return None;
        }
        let positions: Vec<DVec3> = elements::<3, _>(model, attributes, "POSITION")?;
        let mut vertices = Self {
            normals: elements::<3, _>(model, attributes, "NORMAL")?,
            uvs: elements::<2, _>(model, attributes, &format!("TEXCOORD_{}", coordinates.set))?,
            colors: elements::<3, _>(model, attributes, "COLOR_0")?,
            indices: match primitive.index("indices") {
                Some(at) => {
                    accessor::read(&model.gltf, at)?.numbers.into_iter().map(|index| index as usize).collect()
                }
                None => (0..positions.len()).collect(),
            },
            positions,
            is_in_world: false,
        };
        vertices.uvs.iter_mut().for_each(|uv| *uv = coordinates.transform.transform_point2(*uv));
        let weights = node.get("weights").or(mesh.get("weights")).into_iter().flat_map(JsonRef::items);
        for (target, weight) in primitive
            .list("targets")
            .zip(weights.filter_map(JsonRef::as_f64))
            .filter(|(_, weight)| *weight != 0.0)
        {
            for (name, values) in [("POSITION", &mut vertices.positions), ("NORMAL", &mut vertices.normals)] {
                let deltas: Vec<DVec3> = elements::<3, _>(model, target, name)?;
                values.iter_mut().zip(deltas).for_each(|(value, by)| *value += by * weight);
            }
        }
        if let Some(skin) = node.index("skin").and_then(|at| model.gltf.item(List::Skins, at)) {
            vertices.skin(model, skin, attributes, world)?;
        }
        Some(vertices)
    }

    fn skin(
        &mut self,
        model: &Model,
        skin: JsonRef<'_>,
        attributes: JsonRef<'_>,
        world: &[DMat4],
    ) -> Option<()> {
        let binds: Vec<[f64; 16]> = elements::<16, _>(model, skin, "inverseBindMatrices")?;
        let bind = |at: usize| binds.get(at).map_or(DMat4::IDENTITY, DMat4::from_cols_array);
        let joints: Vec<_> = skin
            .list("joints")
            .filter_map(JsonRef::as_index)
            .enumerate()
            .map(|(at, node)| world[node] * bind(at))
            .collect();
        let mut blends = vec![DMat4::ZERO; self.positions.len()];
        for set in (0..).take_while(|set| attributes.get(&format!("JOINTS_{set}")).is_some()) {
            let indices: Vec<[f64; 4]> = elements::<4, _>(model, attributes, &format!("JOINTS_{set}"))?;
            let weights: Vec<[f64; 4]> = elements::<4, _>(model, attributes, &format!("WEIGHTS_{set}"))?;
            for (blend, (indices, weights)) in blends.iter_mut().zip(indices.into_iter().zip(weights)) {
                let parts = indices
                    .into_iter()
                    .zip(weights)
                    .filter_map(|(at, weight)| Some(*joints.get(at as usize)? * weight));
                parts.for_each(|part| *blend += part);
            }
            self.is_in_world = true;
        }
        for (at, blend) in blends.into_iter().enumerate().filter(|(_, blend)| blend.w_axis.w > 0.0) {
            let blend = blend * blend.w_axis.w.recip();
            self.positions[at] = blend.transform_point3(self.positions[at]);
            self.normals.get_mut(at).into_iter().for_each(|normal| *normal = normal_matrix(blend) * *normal);
        }
        Some(())
    }
}

pub(super) fn note_losses(primitive: JsonRef<'_>, name: &str, losses: &mut Losses) {
    if primitive.get("targets").is_some() {
        losses.add("OBJ has no morph targets, so these meshes are fixed in their shape", USE_GLTF, name);
    }
    let is_lost = |key: &str| key.starts_with('_') || ["TANGENT", "TEXCOORD_1", "COLOR_1"].contains(&key);
    if primitive.map("attributes").any(|(key, _)| is_lost(&key)) {
        losses.add(
            "OBJ has no tangents, custom attributes or second sets of coordinates and colours",
            USE_GLTF,
            name,
        );
    }
}
