//! Making a light of KHR_lights_punctual whose values are within the ranges that it allows.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use super::document::Document;
use super::json::{JsonBuf, object};
use crate::document::{Light, LightType};

/// A light, as a document or a model has it.
pub(crate) struct PunctualLight {
    pub kind: LightType,
    pub color: Option<[f64; 3]>,
    pub intensity: Option<f64>,
    pub range: Option<f64>,
    pub inner_cone_angle: Option<f64>,
    pub outer_cone_angle: Option<f64>,
}

impl From<Light<'_>> for PunctualLight {
    fn from(light: Light<'_>) -> Self {
        Self {
            kind: light.kind().unwrap_or(LightType::Point),
            color: light.color(),
            intensity: light.intensity(),
            range: light.range(),
            inner_cone_angle: light.inner_cone_angle(),
            outer_cone_angle: light.outer_cone_angle(),
        }
    }
}

impl PunctualLight {
    /// Returns the item of `lights`, and whether a value had to be changed to make it valid.
    pub fn to_json(&self) -> (JsonBuf, bool) {
        let color = self.color.unwrap_or([1.0; 3]);
        // A colour past 1 is the same light as a paler, stronger one.
        let excess = color.into_iter().fold(1.0, f64::max);
        let intensity = self.intensity.unwrap_or(1.0) * excess;
        let is_valid = (0.0..=f32::MAX).contains(&(intensity as f32));
        let mut is_changed = !is_valid || color.iter().any(|channel| *channel < 0.0);
        let mut json = object! {
            "type": self.kind.as_str(),
            "color": color.map(|channel| channel.max(0.0) / excess),
            "intensity": if is_valid { intensity } else { 1.0 },
            "range": self.range.filter(|range| *range > 0.0 && self.kind != LightType::Directional),
        };
        if self.kind == LightType::Spot {
            let (inner, asked) =
                (self.inner_cone_angle.unwrap_or(0.0), self.outer_cone_angle.unwrap_or(FRAC_PI_4));
            let outer = asked.clamp(1e-4, FRAC_PI_2);
            is_changed |= (outer - asked).abs() > 1e-4 || inner > asked;
            json.set(
                "spot",
                object! { "innerConeAngle": inner.clamp(0.0, outer - 1e-5), "outerConeAngle": outer },
            );
        }
        (json, is_changed)
    }
}

/// Returns the `extensions` of a node that may have a light or be hidden.
pub(crate) fn node_extensions(document: &mut Document, light: Option<usize>, is_hidden: bool) -> JsonBuf {
    let mut extensions = object! { "KHR_lights_punctual": light.map(|light| object! { "light": light }) };
    if is_hidden {
        document.use_extension("KHR_node_visibility");
        extensions.set("KHR_node_visibility", object! { "visible": false });
    }
    extensions.unless_empty()
}
