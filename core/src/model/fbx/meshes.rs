//! An FBX's meshes and NURBS surfaces.

use std::collections::BTreeMap;

use glam::DMat3;

use super::extras::extras;
use super::geometry::{Needs, corners, geometry};
use super::load::{allocator, index_of, is_from_blender};
use super::materials::Materials;
use super::morphs::{Deltas, targets};
use super::names::name;
use super::skins;
use crate::gltf::{List, object};
use crate::limits::{Limit, Limits};
use crate::model::builder::{ModelBuilder, Topology};
use crate::model::not_carried;
use crate::problem::Problem;

/// About how many bytes are held for each vertex of each morph target.
const BYTES_PER_DELTA: u64 = 64;

/// What a node draws.
pub(super) struct Instance {
    pub mesh: usize,
    pub skin: Option<usize>,
}

struct Meshes<'a, 'b> {
    materials: &'b mut Materials<'a>,
    builder: &'b mut ModelBuilder,
    baked_transforms: &'b BTreeMap<u32, DMat3>,
    limits: &'b Limits,
    /// By the geometry and its materials, since each node of one geometry may give it others.
    made: BTreeMap<(u32, Vec<u32>), Option<usize>>,
    delta_bytes: u64,
}

impl<'a> Meshes<'a, '_> {
    /// Returns a new mesh of `mesh` with the materials of `node`, unless it has nothing to draw.
    fn add(&mut self, node: &'a ufbx::Node, mesh: &ufbx::Mesh) -> Result<Option<usize>, Problem> {
        let targets = targets(mesh);
        let (vertices, count) = (mesh.num_vertices.max(mesh.num_indices / 4) as u64, targets.len() as u64);
        self.delta_bytes = self.delta_bytes.saturating_add(count.saturating_mul(vertices * BYTES_PER_DELTA));
        self.limits.allow(Limit::DecodedBytes, self.delta_bytes, "bytes of morph targets")?;
        let baked =
            self.baked_transforms.get(&mesh.element.typed_id).filter(|_| !node.is_geometry_transform_helper);
        let deltas = Deltas::of(mesh, &targets, baked.copied().unwrap_or(DMat3::IDENTITY));

        let mut primitives = Vec::new();
        // Blender writes loose edges on request. Among any other program's polygons they are faces that collapsed.
        let kinds = if mesh.num_triangles == 0 || is_from_blender(&node.element.scene) { 3 } else { 1 };
        for topology in [Topology::Triangles, Topology::Lines, Topology::Points].into_iter().take(kinds) {
            for part in &mesh.material_parts {
                let corners = corners(mesh, &part.face_indices, topology);
                if corners.is_empty() {
                    continue;
                }
                let material = node.materials.get(part.index as usize);
                let material = material.map(|material| self.materials.add(material, mesh, self.builder));
                let needs = Needs {
                    normals: topology == Topology::Triangles,
                    tangents: material.is_some_and(|material| material.needs_tangents),
                };
                let geometry = geometry(mesh, &corners, &deltas, needs);
                primitives.push(self.builder.primitive(
                    geometry,
                    topology,
                    material.map(|added| added.number),
                ));
            }
        }
        if primitives.is_empty() {
            return Ok(None);
        }
        let mut json = object! { "name": &*name(&node.element), "primitives": primitives };
        json.set("extras", extras(&mesh.element));
        if !targets.is_empty() {
            let weights = targets.iter().map(|target| target.weight(target.channel.weight));
            let names = targets.iter().enumerate().map(|(index, target)| target.name(index));
            json.set("weights", weights.collect::<Vec<_>>());
            json.entry("extras").set("targetNames", names.collect::<Vec<_>>());
        }
        Ok(Some(self.builder.gltf.push(List::Meshes, json)))
    }

    fn add_surface(
        &mut self,
        node: &'a ufbx::Node,
        surface: &ufbx::NurbsSurface,
    ) -> Result<Option<usize>, Problem> {
        let steps = |stated: u32| if stated == 0 { 4 } else { stated.min(16) as usize };
        let options = ufbx::TessellateSurfaceOpts {
            temp_allocator: allocator(self.limits),
            result_allocator: allocator(self.limits),
            span_subdivision_u: steps(surface.span_subdivision_u),
            span_subdivision_v: steps(surface.span_subdivision_v),
            ..Default::default()
        };
        match ufbx::tessellate_nurbs_surface(surface, options) {
            Ok(mesh) => self.add(node, &mesh),
            Err(_) => {
                let message = format!(
                    "the NURBS surface `{}` can't be evaluated, and is left out",
                    name(&node.element)
                );
                self.builder.problems.push(not_carried(message, "Convert it to polygons."));
                Ok(None)
            }
        }
    }

    fn instance(&mut self, node: &'a ufbx::Node) -> Result<Option<Instance>, Problem> {
        let surface = node.attrib.as_deref().and_then(ufbx::as_nurbs_surface);
        let polygons = node.mesh.as_deref();
        let Some(element) = polygons.map(|mesh| &mesh.element).or(surface.map(|surface| &surface.element))
        else {
            return Ok(None);
        };
        let key =
            (element.element_id, node.materials.iter().map(|material| material.element.typed_id).collect());
        let made = match (self.made.get(&key), polygons, surface) {
            (Some(known), ..) => *known,
            (None, Some(mesh), _) => self.add(node, mesh)?,
            (None, None, Some(surface)) => self.add_surface(node, surface)?,
            (None, None, None) => None,
        };
        self.made.insert(key, made);
        let Some(mesh) = made else { return Ok(None) };
        let skin = polygons.and_then(|polygons| skins::add(node, polygons, &mut self.builder.gltf));
        if skin.is_none() && polygons.is_some_and(|polygons| !polygons.skin_deformers.is_empty()) {
            let message =
                format!("the skin of `{}` has no bones or repeats one, and is left out", name(&node.element));
            self.builder.problems.push(not_carried(message, "Bind the mesh again."));
        }
        Ok(Some(Instance { mesh, skin }))
    }
}

/// Adds the meshes and skins, and returns what each node draws.
///
/// `baked_transforms` has, by mesh, the geometric transforms that ufbx may have applied to its vertices.
pub(super) fn add<'a>(
    scene: &'a ufbx::Scene,
    baked_transforms: &BTreeMap<u32, DMat3>,
    materials: &mut Materials<'a>,
    limits: &Limits,
    builder: &mut ModelBuilder,
) -> Result<Vec<Option<Instance>>, Problem> {
    let mut meshes =
        Meshes { materials, builder, baked_transforms, limits, made: BTreeMap::new(), delta_bytes: 0 };
    let mut instances: Vec<_> = scene.nodes.iter().map(|_| None).collect();
    let has_polygons = |node: &&ufbx::Node| node.mesh.as_ref().is_some_and(|mesh| mesh.num_triangles > 0);
    let (first, last): (Vec<_>, Vec<_>) = scene.nodes.iter().map(|node| &**node).partition(has_polygons);
    for node in first.into_iter().chain(last) {
        instances[index_of(node)] = meshes.instance(node)?;
    }
    Ok(instances)
}
