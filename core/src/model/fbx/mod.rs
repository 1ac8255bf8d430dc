//! FBX, read through ufbx and turned into glTF's units and axes.

mod materials;
mod meshes;
mod motion;

use glam::DMat4;
use serde_json::json;
use ufbx::{LoadOpts, SceneRoot};

use super::builder::Builder;
use super::gltf::links::List;
use super::gltf::optics::{self, Fitted};
use super::text::{json, push_member};
use super::{Model, Pose, Sidecars, damaged, loose, not_carried};
use crate::document::{Camera, Light};
use crate::json::{Json, Place, quote};
use crate::limits::{Limit, Limits};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem};
use crate::reference::{Role, Scan};

fn memory(limits: &Limits) -> ufbx::AllocatorOpts {
    let memory_limit = limits.get(Limit::DecodedBytes).try_into().unwrap_or(usize::MAX);
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

fn load(bytes: &[u8], options: LoadOpts<'_>, limits: &Limits) -> Result<SceneRoot, Problem> {
    let (temp_allocator, result_allocator) = (memory(limits), memory(limits));
    let options =
        LoadOpts { temp_allocator, result_allocator, file_format: ufbx::FileFormat::Fbx, ..options };
    let mut bytes = loose::unmarked(bytes);
    // ufbx ends a comment only at a line feed, so to it a text with none is one long comment.
    if !bytes.starts_with(b"Kaydara") && !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|it| **it == b'\r').for_each(|it| *it = b'\n');
    }
    ufbx::load_memory(&bytes, options).map_err(|error| match error.type_ {
        ufbx::ErrorType::MemoryLimit => Problem::error(
            Code::LimitExceeded,
            "reading the model would go past the limit `decodedBytes`",
            "If that is intended, raise `limits.decodedBytes` in scenekeep.json.",
        ),
        _ => damaged(format!("the FBX can't be read ({})", error.description)),
    })
}

/// The name to look for: the relative one, unless there is none.
fn name_of<'a>(relative: &'a str, absolute: &'a str) -> &'a str {
    if relative.is_empty() { absolute } else { relative }
}

pub(super) fn scan(bytes: &[u8], scan: &mut Scan<'_>) {
    let options = LoadOpts { ignore_geometry: true, ignore_animation: true, ..Default::default() };
    let scene = match load(bytes, options, scan.limits) {
        Ok(scene) => scene,
        Err(problem) => return scan.problem_in_bytes(problem),
    };
    let mut note = |name: &str, role| {
        if !name.is_empty() {
            scan.file_in_bytes(loose::reference(name, role), Place::default());
        }
    };
    for file in scene.texture_files.iter().filter(|file| file.content.is_empty()) {
        note(name_of(&file.relative_filename, &file.absolute_filename), Role::File);
    }
    for clip in scene.audio_clips.iter().filter(|clip| clip.content.is_empty()) {
        note(name_of(&clip.relative_filename, &clip.absolute_filename), Role::File);
    }
    for cache in &scene.cache_files {
        let name = name_of(&cache.relative_filename, &cache.absolute_filename);
        note(name, if has_suffix(name, ".xml") { Role::GeometryCache } else { Role::File });
    }
}

fn vector(it: ufbx::Vec3) -> [f64; 3] {
    [it.x, it.y, it.z]
}

fn matrix(it: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array_2d(&[
        [it.m00, it.m10, it.m20, 0.0],
        [it.m01, it.m11, it.m21, 0.0],
        [it.m02, it.m12, it.m22, 0.0],
        [it.m03, it.m13, it.m23, 1.0],
    ])
}

fn light(light: &ufbx::Light) -> Option<Fitted> {
    let kind = match light.type_ {
        ufbx::LightType::Directional => "directional",
        ufbx::LightType::Spot => "spot",
        _ => "point",
    };
    let [inner, outer] = [light.inner_angle, light.outer_angle].map(|whole| whole.to_radians() / 2.0);
    let component = json!({"type": kind, "color": vector(light.color), "intensity": light.intensity,
        "innerConeAngle": inner, "outerConeAngle": outer});
    Some(optics::light(Light::new(Json::new(&component).ok()?.value())))
}

fn camera(camera: &ufbx::Camera) -> Option<Fitted> {
    let is_flat = camera.projection_mode == ufbx::ProjectionMode::Orthographic;
    let component = json!({"type": if is_flat { "orthographic" } else { "perspective" },
        "yfov": camera.field_of_view_deg.y.to_radians(), "aspectRatio": camera.aspect_ratio,
        "xmag": camera.orthographic_size.x / 2.0, "ymag": camera.orthographic_size.y / 2.0,
        "znear": camera.near_plane, "zfar": camera.far_plane});
    Some(optics::camera(Camera::new(Json::new(&component).ok()?.value())))
}

pub(super) fn read(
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
    let mut builder = Builder::default();
    materials::read(&scene, path, sidecars, limits, &mut builder);

    // Nodes keep ufbx's numbers, so the first is the file's root.
    let mut meshes = meshes::Meshes::default();
    let stem = path.name().rsplit_once('.').map_or(path.name(), |it| it.0);
    for node in &scene.nodes {
        let mut out = format!(r#"{{"name":{}"#, quote(if node.is_root { stem } else { &node.element.name }));
        let ufbx::Transform { translation, rotation: turn, scale } = node.local_transform;
        let finite = |it| vector(it).map(|it| if (it as f32).is_finite() { it } else { 0.0 });
        let rotation = super::pose::unit([turn.x, turn.y, turn.z, turn.w]);
        Pose { translation: finite(translation), rotation, scale: finite(scale) }.push_members(&mut out);
        if !node.children.is_empty() {
            push_member(
                &mut out,
                "children",
                &json(&Vec::from_iter(node.children.iter().map(|it| it.element.typed_id))),
            );
        }
        meshes.attach(node, &mut builder, &mut out);
        if let Some(camera) = node.camera.as_deref().and_then(camera) {
            push_member(&mut out, "camera", &builder.push(List::Cameras, camera.json).to_string());
        }
        let mut extensions = String::from("{");
        if let Some(light) = node.light.as_deref().and_then(light) {
            let light = builder.push(List::Lights, light.json);
            push_member(&mut extensions, "KHR_lights_punctual", &format!(r#"{{"light":{light}}}"#));
        }
        // In FBX a hidden node does not hide its children.
        if !node.visible && node.children.is_empty() {
            builder.used.insert("KHR_node_visibility");
            push_member(&mut extensions, "KHR_node_visibility", r#"{"visible":false}"#);
        }
        if extensions.len() > 1 {
            push_member(&mut out, "extensions", &(extensions + "}"));
        }
        builder.push(List::Nodes, out + "}");
    }
    motion::read(&scene, &meshes, limits, &mut builder);

    let is_wide =
        |it: &&ufbx::Ref<ufbx::Light>| matches!(it.type_, ufbx::LightType::Area | ufbx::LightType::Volume);
    let lost = [
        (scene.nurbs_curves.len() + scene.nurbs_surfaces.len() + scene.line_curves.len(), "curves and NURBS"),
        (scene.cache_deformers.len(), "geometry caches"),
        (scene.constraints.len(), "constraints"),
        (scene.audio_clips.len(), "audio clips"),
        (scene.lights.as_ref().iter().filter(is_wide).count(), "the shapes of area lights"),
        (scene.meshes.iter().filter(|it| it.uv_sets.len() > 1).count(), "second sets of texture coordinates"),
        (
            scene.meshes.iter().filter(|it| it.num_line_faces + it.num_point_faces > 0).count(),
            "loose edges and points",
        ),
        (
            scene.skin_deformers.iter().filter(|it| it.max_weights_per_vertex > 4).count(),
            "weights past a vertex's four greatest",
        ),
    ];
    for (count, what) in lost.into_iter().filter(|(count, _)| *count > 0) {
        let hint = "Export the model as glTF from the program that made it.";
        builder.problems.push(not_carried(format!("{what} are left out ({count})"), hint));
    }
    builder.finish(path, vec![scene.root_node.element.typed_id as usize])
}
