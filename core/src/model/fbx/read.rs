//! Reads an FBX into glTF's units and axes.

use std::collections::BTreeMap;

use glam::DMat3;
use ufbx::{LoadOpts, SceneRoot};

use super::levels::Levels;
use super::load::{index_of, is_from_blender, load};
use super::materials::Materials;
use super::names::{name, needs_dom};
use super::numbers::matrix;
use super::textures::Textures;
use super::visibility::Visibility;
use super::{animations, losses, meshes, nodes, properties, takes};
use crate::gltf::List;
use crate::gltf::animation::AnimationBuilder;
use crate::limits::{Limit, Limits};
use crate::model::builder::ModelBuilder;
use crate::model::loaded::{Model, Sidecars};
use crate::path::ProjectPath;
use crate::problem::Problem;

/// Other options could make other helper nodes, and so renumber the nodes.
fn load_scene(bytes: &[u8], retain_dom: bool, limits: &Limits) -> Result<SceneRoot, Problem> {
    let axes = ufbx::CoordinateAxes::right_handed_y_up();
    let options = LoadOpts {
        target_axes: axes,
        target_camera_axes: axes,
        target_light_axes: axes,
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        // glTF has neither a transform for geometry alone nor scale that is not inherited.
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        retain_dom,
        ..Default::default()
    };
    load(bytes, options, limits)
}

/// Returns the geometric transform of each mesh, if any has blend shapes.
///
/// ufbx applies it to the vertices but not to the shapes, and then forgets it, so the nodes are read once more.
fn geometric_transforms(
    scene: &ufbx::Scene,
    bytes: &[u8],
    limits: &Limits,
) -> Result<BTreeMap<u32, DMat3>, Problem> {
    if scene.blend_deformers.is_empty() || is_from_blender(scene) {
        return Ok(BTreeMap::new());
    }
    let options = LoadOpts {
        ignore_geometry: true,
        ignore_animation: true,
        ignore_embedded: true,
        ..Default::default()
    };
    let plain = load(bytes, options, limits)?;
    let transforms = plain.nodes.iter().filter(|node| node.has_geometry_transform).filter_map(|node| {
        Some((node.mesh.as_ref()?.element.typed_id, DMat3::from_mat4(matrix(&node.geometry_to_node))))
    });
    Ok(transforms.collect())
}

pub(crate) fn read(
    path: &ProjectPath,
    bytes: &[u8],
    sidecars: &dyn Sidecars,
    limits: &Limits,
) -> Result<Model, Problem> {
    let mut scene = load_scene(bytes, false, limits)?;
    if needs_dom(&scene) {
        drop(scene);
        scene = load_scene(bytes, true, limits)?;
    }
    limits.allow(Limit::Entities, scene.nodes.len() as u64, "nodes in one model")?;
    let mut builder = ModelBuilder::default();

    let mut materials = Materials::new(&scene, Textures::new(&scene, path, sidecars, limits), limits);
    let transforms = geometric_transforms(&scene, bytes, limits)?;
    let instances = meshes::add(&scene, &transforms, &mut materials, limits, &mut builder)?;
    let materials = materials.finish(&mut builder);

    let (gltf, levels) = (&mut builder.gltf, Levels::of(&scene));
    let takes = takes::bake(&scene, limits, &mut builder.problems);
    let visibility = Visibility::of(&scene, &levels, &takes);
    let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
    let parts = nodes::add(&scene, stem, &instances, &levels, &visibility, gltf);

    let (subjects, mut left_out) = (properties::subjects(&scene, &parts, materials), Vec::new());
    for (take, keyed_visibility) in takes.iter().zip(&visibility.keyed) {
        let mut animation = AnimationBuilder::default();
        animations::add_transforms(take, &mut animation, gltf);
        animations::add_weights(&scene, take, (&instances, &parts), limits, &mut animation, gltf)?;
        animations::add_visibility(keyed_visibility, &parts, &mut animation, gltf);
        let carried = properties::add(&scene, take, &subjects, limits, (&mut animation, gltf));
        left_out.append(&mut properties::left_out(&scene, take, &carried));
        if let Some(animation) = animation.finish(&name(&take.stack.element)) {
            gltf.push(List::Animations, animation);
        }
    }
    builder.problems.extend(losses::warnings(&scene).into_iter().chain(losses::keys_warning(left_out)));
    Ok(builder.finish(path, vec![index_of(&scene.root_node)]))
}
