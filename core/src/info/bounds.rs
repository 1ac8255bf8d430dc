//! The box around what a scene draws.

use std::rc::Rc;

use glam::{DMat4, DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::gltf::accessor::{self, Elements};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonRef, List};
use crate::model::pose::{matrix_of, unit};

/// How many placed vertices are looked at one by one. After that, each mesh counts as its own box.
const MAX_VERTICES: usize = 20_000_000;
/// How many instances and joints are looked at. Many nodes may share them, so the file's size does not limit them.
const MAX_PLACEMENTS: usize = 20_000_000;

/// A box along the axes, in metres, with Y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Bounds {
    /// The least X, Y and Z.
    pub min: [f64; 3],
    /// The greatest.
    pub max: [f64; 3],
    /// Whether it touches the vertices. A very large scene's is made of its meshes' boxes, and may be larger.
    pub tight: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Aabb {
    min: DVec3,
    max: DVec3,
}

impl Aabb {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    fn with(self, point: DVec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    fn corners(self) -> impl Iterator<Item = DVec3> {
        let corner = move |bits: usize| {
            DVec3::from_array([0, 1, 2].map(|axis| [self.min, self.max][bits >> axis & 1][axis]))
        };
        (0..if self == Self::EMPTY { 0 } else { 8 }).map(corner)
    }
}

/// The vertices that a primitive draws. Others may share its accessor.
struct Surface {
    positions: Rc<Elements>,
    drawn: Vec<usize>,
    aabb: Aabb,
}

impl Surface {
    fn points(&self) -> impl Iterator<Item = DVec3> {
        self.drawn.iter().map(|vertex| self.positions.get(*vertex).into())
    }
}

struct Mesh<'d> {
    primitives: Vec<(JsonRef<'d>, Rc<Surface>)>,
    aabb: Aabb,
    vertices: usize,
}

struct Measure<'d> {
    document: &'d Document,
    accessors: FxHashMap<usize, Rc<Elements>>,
    /// By their accessors of positions and of indices.
    surfaces: FxHashMap<(usize, Option<usize>), Rc<Surface>>,
    aabb: Aabb,
    vertices: usize,
    placements: usize,
}

/// `None` if nothing is drawn, or if some of it can't be read. `document` must be valid and decompressed.
pub(super) fn bounds(document: &Document) -> Option<Bounds> {
    let (accessors, surfaces) = Default::default();
    let mut measure =
        Measure { document, accessors, surfaces, aabb: Aabb::EMPTY, vertices: 0, placements: 0 };
    let meshes: Vec<_> = document.items(List::Meshes).map(|mesh| measure.mesh(mesh)).collect();
    let (hierarchy, nodes) = (Hierarchy::of(document), Vec::from_iter(document.items(List::Nodes)));
    let mut matrices = vec![DMat4::IDENTITY; nodes.len()];
    for index in hierarchy.preorder(&hierarchy.parentless(), |_| true) {
        matrices[index] = hierarchy.parents[index].map_or(DMat4::IDENTITY, |parent| matrices[parent])
            * matrix_of(nodes[index]);
    }
    for index in hierarchy.preorder(&hierarchy.roots, |_| true) {
        let node = nodes[index];
        let Some(mesh) = node.index("mesh").and_then(|mesh| meshes.get(mesh)) else { continue };
        let mesh = mesh.as_ref()?;
        if let Some(skin) = node.index("skin").and_then(|skin| document.item(List::Skins, skin)) {
            measure.skinned(mesh, skin, &matrices, matrices[index])?;
        } else if let Some(instancing) = node.extension("EXT_mesh_gpu_instancing") {
            measure
                .instances(instancing.get("attributes")?)?
                .for_each(|instance| measure.place(mesh, matrices[index] * instance));
        } else {
            measure.place(mesh, matrices[index]);
        }
    }
    let Aabb { min, max } = measure.aabb;
    // Adding zero makes -0 into 0.
    let [min, max] = [min, max].map(|corner| corner.is_finite().then(|| (corner + 0.0).to_array()));
    Some(Bounds { min: min?, max: max?, tight: measure.vertices <= MAX_VERTICES })
}

impl<'d> Measure<'d> {
    fn read(&mut self, index: usize) -> Option<Rc<Elements>> {
        if !self.accessors.contains_key(&index) {
            self.accessors.insert(index, accessor::read(self.document, index)?.into());
        }
        self.accessors.get(&index).cloned()
    }

    fn mesh(&mut self, json: JsonRef<'d>) -> Option<Mesh<'d>> {
        let mut mesh = Mesh { primitives: Vec::new(), aabb: Aabb::EMPTY, vertices: 0 };
        for primitive in json.list("primitives") {
            let Some(positions) = primitive.get("attributes").and_then(|all| all.index("POSITION")) else {
                continue;
            };
            // What could not be decoded would read as zeros.
            primitive.extension("KHR_draco_mesh_compression").is_none().then_some(())?;
            let surface = self.surface(positions, primitive.index("indices"))?;
            mesh.aabb = surface.aabb.corners().fold(mesh.aabb, Aabb::with);
            mesh.vertices += surface.drawn.len();
            mesh.primitives.push((primitive, surface));
        }
        Some(mesh)
    }

    fn surface(&mut self, positions: usize, indices: Option<usize>) -> Option<Rc<Surface>> {
        let key = (positions, indices);
        if !self.surfaces.contains_key(&key) {
            let positions = self.read(positions)?;
            let mut drawn: Vec<_> = match indices {
                Some(indices) => accessor::read(self.document, indices)?
                    .numbers
                    .iter()
                    .map(|index| *index as usize)
                    .collect(),
                None => (0..positions.count()).collect(),
            };
            drawn.sort_unstable();
            drawn.dedup();
            drawn.retain(|vertex| *vertex < positions.count());
            let mut surface = Surface { positions, drawn, aabb: Aabb::EMPTY };
            surface.aabb = surface.points().fold(Aabb::EMPTY, Aabb::with);
            self.surfaces.insert(key, surface.into());
        }
        self.surfaces.get(&key).cloned()
    }

    fn place(&mut self, mesh: &Mesh<'_>, matrix: DMat4) {
        let place = |point| matrix.transform_point3(point);
        let with_corners = mesh.aabb.corners().map(place).fold(self.aabb, Aabb::with);
        let is_along_an_axis = |axis: &DVec3| axis.cmpne(DVec3::ZERO).bitmask().count_ones() <= 1;
        let is_upright = [0, 1, 2].map(|row| matrix.row(row).truncate()).iter().all(is_along_an_axis);
        if with_corners == self.aabb || is_upright || !self.may_look_at(mesh.vertices) {
            self.aabb = with_corners;
        } else {
            self.aabb = mesh
                .primitives
                .iter()
                .flat_map(|(_, surface)| surface.points())
                .map(place)
                .fold(self.aabb, Aabb::with);
        }
    }

    fn may_look_at(&mut self, vertices: usize) -> bool {
        self.vertices = self.vertices.saturating_add(vertices);
        self.vertices <= MAX_VERTICES
    }

    fn count_placements(&mut self, count: usize) -> Option<()> {
        self.placements = self.placements.saturating_add(count);
        (self.placements <= MAX_PLACEMENTS).then_some(())
    }

    fn instances(&mut self, attributes: JsonRef<'_>) -> Option<impl Iterator<Item = DMat4> + use<>> {
        let count = self.read(attributes.members().next()?.1.as_index()?)?.count();
        self.count_placements(count)?;
        let [translations, rotations, scales] =
            ["TRANSLATION", "ROTATION", "SCALE"].map(|name| self.read(attributes.index(name)?));
        Some((0..count).map(move |at| {
            DMat4::from_scale_rotation_translation(
                scales.as_ref().map_or(DVec3::ONE, |all| all.get(at).into()),
                rotations.as_ref().map_or(DQuat::IDENTITY, |all| DQuat::from_array(unit(all.get(at)))),
                translations.as_ref().map_or(DVec3::ZERO, |all| all.get(at).into()),
            )
        }))
    }

    /// The joints place a skinned mesh, and its node's own `matrix` only places a primitive that has no weights.
    fn skinned(
        &mut self,
        mesh: &Mesh<'_>,
        skin: JsonRef<'_>,
        matrices: &[DMat4],
        matrix: DMat4,
    ) -> Option<()> {
        let inverses = skin.index("inverseBindMatrices").and_then(|index| self.read(index));
        let joint = |(at, joint): (usize, JsonRef<'_>)| {
            let inverse =
                inverses.as_ref().map_or(DMat4::IDENTITY, |all| DMat4::from_cols_array(&all.get(at)));
            Some(*matrices.get(joint.as_index()?)? * inverse)
        };
        let joints: Vec<_> = skin.list("joints").enumerate().map(joint).collect::<Option<_>>()?;
        self.count_placements(joints.len())?;
        if !self.may_look_at(mesh.vertices) {
            joints.iter().for_each(|joint| self.place(mesh, *joint));
            return Some(());
        }
        for (primitive, surface) in &mesh.primitives {
            let mut set = |name: &str, number: usize| {
                self.read(primitive.get("attributes")?.index(&format!("{name}_{number}"))?)
            };
            let sets: Vec<_> =
                (0..).map_while(|number| set("JOINTS", number).zip(set("WEIGHTS", number))).collect();
            for (vertex, point) in surface.drawn.iter().zip(surface.points()) {
                let influences = sets.iter().flat_map(|(indices, weights)| {
                    indices.get::<4>(*vertex).into_iter().zip(weights.get::<4>(*vertex))
                });
                let moved = influences.filter_map(|(joint, weight)| {
                    Some(joints.get(joint as usize)?.transform_point3(point) * weight)
                });
                self.aabb = self.aabb.with(if sets.is_empty() {
                    matrix.transform_point3(point)
                } else {
                    moved.sum()
                });
            }
        }
        Some(())
    }
}
