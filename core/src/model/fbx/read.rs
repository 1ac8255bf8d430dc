//! Reads an FBX into glTF's units and axes.

use ufbx::LoadOpts;

use super::load::{load, vector};
use super::{animations, materials, meshes};
use crate::document::LightType;
use crate::gltf::camera::Projection;
use crate::gltf::light::{PunctualLight, node_extensions};
use crate::gltf::{JsonBuf, List, object};
use crate::limits::{Limit, Limits};
use crate::model::builder::ModelBuilder;
use crate::model::loaded::{Model, Sidecars, not_carried};
use crate::model::pose::{Pose, unit};
use crate::path::ProjectPath;
use crate::problem::Problem;

fn finite(number: f64) -> Option<f64> {
    number.is_finite().then_some(number)
}

fn light(light: &ufbx::Light) -> PunctualLight {
    PunctualLight {
        kind: match light.type_ {
            ufbx::LightType::Directional => LightType::Directional,
            ufbx::LightType::Spot => LightType::Spot,
            _ => LightType::Point,
        },
        color: Some(vector(light.color)).filter(|color| color.iter().all(|channel| channel.is_finite())),
        intensity: finite(light.intensity),
        range: None,
        inner_cone_angle: finite(light.inner_angle.to_radians() / 2.0),
        outer_cone_angle: finite(light.outer_angle.to_radians() / 2.0),
    }
}

fn projection(camera: &ufbx::Camera) -> Projection {
    Projection {
        is_orthographic: camera.projection_mode == ufbx::ProjectionMode::Orthographic,
        yfov: Some(camera.field_of_view_deg.y.to_radians()),
        aspect_ratio: Some(camera.aspect_ratio),
        xmag: Some(camera.orthographic_size.x / 2.0),
        ymag: Some(camera.orthographic_size.y / 2.0),
        znear: Some(camera.near_plane),
        zfar: Some(camera.far_plane),
    }
}

fn pose(ufbx::Transform { translation, rotation, scale }: ufbx::Transform) -> Pose {
    let [translation, scale] = [translation, scale]
        .map(|value| vector(value).map(|number| if (number as f32).is_finite() { number } else { 0.0 }));
    Pose { translation, rotation: unit([rotation.x, rotation.y, rotation.z, rotation.w]), scale }
}

pub(crate) fn read(
    path: &ProjectPath,
    bytes: &[u8],
    sidecars: &dyn Sidecars,
    limits: &Limits,
) -> Result<Model, Problem> {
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
        ..Default::default()
    };
    let scene = load(bytes, options, limits)?;
    limits.allow(Limit::Entities, scene.nodes.len() as u64, "nodes in one model")?;
    let mut builder = ModelBuilder::default();
    materials::read(&scene, path, sidecars, limits, &mut builder);

    // Nodes keep ufbx's numbers, so the first is the file's root.
    let mut meshes = meshes::Meshes::default();
    let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
    for node in &scene.nodes {
        let name = if node.is_root { stem } else { &node.element.name };
        let mut json = pose(node.local_transform).added_to(object! { "name": name });
        let children = node.children.iter().map(|child| child.element.typed_id as usize);
        json.set("children", children.collect::<JsonBuf>().unless_empty());
        meshes.attach(node, &mut builder, &mut json);
        let gltf = &mut builder.gltf;
        json.set(
            "camera",
            node.camera.as_deref().map(|own| gltf.push(List::Cameras, projection(own).to_json().0)),
        );
        let light = node.light.as_deref().map(|own| gltf.push(List::Lights, light(own).to_json().0));
        // In FBX a hidden node does not hide its children.
        json.set("extensions", node_extensions(gltf, light, !node.visible && node.children.is_empty()));
        gltf.push(List::Nodes, json);
    }
    animations::read(&scene, &meshes, limits, &mut builder);

    let is_wide = |light: &&ufbx::Ref<ufbx::Light>| {
        matches!(light.type_, ufbx::LightType::Area | ufbx::LightType::Volume)
    };
    let lost = [
        (scene.nurbs_curves.len() + scene.nurbs_surfaces.len() + scene.line_curves.len(), "curves and NURBS"),
        (scene.cache_deformers.len(), "geometry caches"),
        (scene.constraints.len(), "constraints"),
        (scene.audio_clips.len(), "audio clips"),
        (scene.lights.as_ref().iter().filter(is_wide).count(), "the shapes of area lights"),
        (
            scene.meshes.iter().filter(|mesh| mesh.uv_sets.len() > 1).count(),
            "second sets of texture coordinates",
        ),
        (
            scene.meshes.iter().filter(|mesh| mesh.num_line_faces + mesh.num_point_faces > 0).count(),
            "loose edges and points",
        ),
        (
            scene.skin_deformers.iter().filter(|skin| skin.max_weights_per_vertex > 4).count(),
            "weights past a vertex's four greatest",
        ),
    ];
    for (count, what) in lost.into_iter().filter(|(count, _)| *count > 0) {
        let hint = "Export the model as glTF from the program that made it.";
        builder.problems.push(not_carried(format!("{what} are left out ({count})"), hint));
    }
    Ok(builder.finish(path, vec![scene.root_node.element.typed_id as usize]))
}
