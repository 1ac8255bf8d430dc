//! An FBX's lights, in glTF's units.
//!
//! FBX has no unit for light. An intensity of 100 is taken as Blender takes it, for 1 W or for 1 W/m² of sunlight, so
//! a scene is as bright from Blender's FBX as from its glTF.

use std::f64::consts::{FRAC_PI_4, PI};

use ufbx::LightDecay;

use super::extras::extras;
use super::load::{is_from_blender, number, own_number};
use super::names::name;
use super::numbers::{rounded, vector};
use crate::document::LightType;
use crate::gltf::JsonBuf;
use crate::gltf::light::PunctualLight;

const LUMENS_PER_WATT: f64 = 683.0;

/// Lux for a directional light, and candela for any other.
fn intensity(scene: &ufbx::Scene, light: &ufbx::Light) -> f64 {
    let lumens = if light.cast_light { light.intensity * LUMENS_PER_WATT } else { 0.0 };
    if light.type_ == ufbx::LightType::Directional {
        lumens
    } else if light.decay == LightDecay::Quadratic && !is_from_blender(scene) {
        // It is as bright as a directional light where it starts to fade, which in Maya is one unit away.
        let start = number(&light.element, "DecayStart").filter(|start| *start > 0.0).unwrap_or(1.0);
        let metres = start * scene.metadata.geometry_scale;
        lumens * metres * metres
    } else {
        lumens / (4.0 * PI)
    }
}

/// The inner and outer half angles of a spot light.
fn cone(light: &ufbx::Light) -> [f64; 2] {
    let [inner, outer] =
        [light.inner_angle, light.outer_angle].map(|angle| rounded(angle).to_radians() / 2.0);
    match (inner > 0.0, outer > 0.0) {
        // Maya's penumbra may lie inside its cone, which swaps the two.
        (_, true) => [inner.min(outer), inner.max(outer)],
        (true, false) => [inner, inner],
        (false, false) => [0.0, FRAC_PI_4 / 2.0],
    }
}

/// Returns the item of `lights`.
pub(super) fn light(scene: &ufbx::Scene, light: &ufbx::Light) -> JsonBuf {
    let has_range = number(&light.element, "EnableFarAttenuation").is_some_and(|flag| flag != 0.0);
    let range = number(&light.element, "FarAttenuationEnd").filter(|_| has_range);
    let [inner, outer] = cone(light);
    // Blender leaves out a white colour, and beside a camera writes that camera's grey as the default.
    let is_white = is_from_blender(scene) && own_number(&light.element, "Color").is_none();
    let punctual = PunctualLight {
        kind: match light.type_ {
            ufbx::LightType::Directional => LightType::Directional,
            ufbx::LightType::Spot => LightType::Spot,
            _ => LightType::Point,
        },
        color: (!is_white).then(|| vector(light.color).into()),
        intensity: Some(rounded(intensity(scene, light))),
        range: range.map(|range| rounded(range * scene.metadata.geometry_scale)),
        inner_cone_angle: Some(inner),
        outer_cone_angle: Some(outer),
    };
    let name = name(&light.element);
    let name = Some(&*name).filter(|name| !name.is_empty());
    punctual.to_json().0.with("name", name).with("extras", extras(&light.element))
}
