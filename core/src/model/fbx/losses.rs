//! What an FBX may have that glTF can't hold.

use ufbx::{LightDecay, LightType, SkinningMethod};

use super::load::number;
use super::skins::MAX_INFLUENCES;
use crate::model::not_carried;
use crate::problem::Problem;

const HINT: &str = "Bake or convert them in the program that made the model.";

fn count<Element>(elements: &ufbx::RefList<Element>, is_lost: impl Fn(&Element) -> bool) -> usize {
    elements.iter().filter(|element| is_lost(element)).count()
}

fn is_set(element: &ufbx::Element, names: &[&str]) -> bool {
    names.iter().any(|name| number(element, name).is_some_and(|value| value != 0.0))
}

/// Returns a warning for each kind of thing in `scene` that is left out.
pub(super) fn warnings(scene: &ufbx::Scene) -> Vec<Problem> {
    let is_aimed = |node: &ufbx::Node| {
        node.element.connections_dst.iter().any(|connection| connection.dst_prop == "LookAtProperty")
    };
    let fades_otherwise =
        |light: &ufbx::Light| light.type_ != LightType::Directional && light.decay != LightDecay::Quadratic;
    let is_dual_quaternion = |skin: &ufbx::SkinDeformer| {
        matches!(skin.skinning_method, SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear)
    };
    let scatters = |material: &ufbx::Material| material.pbr.subsurface_factor.value_vec4.x > 0.0;
    let flips = ["3dsMax|settings|normal_flip_red", "3dsMax|settings|normal_flip_green"];
    let lost = [
        (scene.nurbs_curves.len() + scene.line_curves.len(), "curves"),
        (scene.nurbs_trim_surfaces.len(), "trimmed NURBS surfaces"),
        (scene.cache_deformers.len(), "geometry caches"),
        (scene.constraints.len() + count(&scene.nodes, is_aimed), "constraints and aim targets"),
        (scene.audio_clips.len(), "audio clips"),
        (
            count(&scene.lights, |light| matches!(light.type_, LightType::Area | LightType::Volume)),
            "the shapes of area lights",
        ),
        (count(&scene.lights, fades_otherwise), "falloffs of light other than the inverse square"),
        (
            count(&scene.cameras, |camera| is_set(&camera.element, &["FilmOffsetX", "FilmOffsetY"])),
            "lens shifts",
        ),
        (count(&scene.meshes, |mesh| mesh.skin_deformers.len() > 1), "second skins of a mesh"),
        (count(&scene.skin_deformers, is_dual_quaternion), "the dual quaternions of skins"),
        (
            count(&scene.skin_deformers, |skin| skin.max_weights_per_vertex > MAX_INFLUENCES),
            "weights past a vertex's eight greatest",
        ),
        (count(&scene.materials, scatters), "the subsurface layers of materials"),
        (
            count(&scene.materials, |material| is_set(&material.element, &flips)),
            "flips of a normal map's channels",
        ),
    ];
    let lost = lost.into_iter().filter(|(count, _)| *count > 0);
    lost.map(|(count, what)| not_carried(format!("{what} are left out ({count})"), HINT)).collect()
}

/// Returns the warning for keyed properties that are left out, given their names.
pub(super) fn keys_warning(mut names: Vec<String>) -> Option<Problem> {
    const MAX_NAMES: usize = 5;
    names.sort();
    names.dedup();
    let more = names.len().checked_sub(1)?.saturating_sub(MAX_NAMES - 1);
    names.truncate(MAX_NAMES);
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    let message = format!("glTF can't animate these, so their keys are left out: {}{rest}", names.join(", "));
    Some(not_carried(message, "If they drive something else, bake that."))
}
