//! Lights and cameras, brought within the ranges that glTF allows.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use gltf_json::camera::{Orthographic, Perspective, Type};
use gltf_json::validation::Checked::Valid;

use crate::document::{Camera, CameraType, Light, LightType};
use crate::model::text::{json, push_member};

/// The JSON of an object, and whether a value had to be changed to make it valid.
pub(crate) struct Fitted {
    pub json: String,
    pub changed: bool,
}

/// Reads values, noting any that is out of range.
#[derive(Default)]
struct Ranges {
    changed: bool,
}

impl Ranges {
    fn keep(&mut self, value: Option<f64>, fits: impl Fn(f64) -> bool) -> Option<f64> {
        let kept = value.filter(|it| (*it as f32).is_finite() && fits(f64::from(*it as f32)));
        self.changed |= kept != value;
        kept
    }
}

pub(crate) fn light(light: Light<'_>) -> Fitted {
    let (mut ranges, kind) = (Ranges::default(), light.kind().unwrap_or(LightType::Point));
    let colour = light.color().unwrap_or([1.0; 3]);
    ranges.changed = colour.iter().any(|it| *it < 0.0);
    // A colour past 1 is the same light as a paler, stronger one.
    let excess = colour.into_iter().fold(1.0, f64::max);
    let intensity =
        ranges.keep(Some(light.intensity().unwrap_or(1.0) * excess), |it| it >= 0.0).unwrap_or(1.0);
    let colour = json(&colour.map(|it| it.max(0.0) / excess));
    let mut out =
        format!(r#"{{"type":"{}","color":{colour},"intensity":{}"#, kind.as_str(), json(&intensity));
    if let Some(range) = light.range().filter(|it| *it > 0.0 && kind != LightType::Directional) {
        push_member(&mut out, "range", &json(&range));
    }
    if kind == LightType::Spot {
        let asked = light.outer_cone_angle().unwrap_or(FRAC_PI_4);
        let outer = asked.clamp(1e-4, FRAC_PI_2);
        let inner = light.inner_cone_angle().unwrap_or(0.0);
        ranges.changed |= (outer - asked).abs() > 1e-4 || inner > asked;
        let inner = inner.clamp(0.0, outer - 1e-5);
        push_member(
            &mut out,
            "spot",
            &format!(r#"{{"innerConeAngle":{},"outerConeAngle":{}}}"#, json(&inner), json(&outer)),
        );
    }
    Fitted { json: out + "}", changed: ranges.changed }
}

pub(crate) fn camera(camera: Camera<'_>) -> Fitted {
    let mut ranges = Ranges::default();
    let is_flat = camera.kind() == Some(CameraType::Orthographic);
    let znear = ranges.keep(camera.znear(), |it| it > 0.0 || is_flat && it == 0.0).unwrap_or(0.1) as f32;
    let zfar = ranges.keep(camera.zfar(), |it| it > f64::from(znear)).map(|it| it as f32);
    let (mut orthographic, mut perspective) = (None, None);
    if is_flat {
        let [xmag, ymag] = [camera.xmag(), camera.ymag()].map(|it| ranges.keep(it, |it| it != 0.0));
        let (xmag, ymag) = (xmag.or(ymag).unwrap_or(1.0) as f32, ymag.or(xmag).unwrap_or(1.0) as f32);
        let zfar = zfar.unwrap_or((znear * 2.0).clamp(1000.0, f32::MAX));
        orthographic = Some(Orthographic { xmag, ymag, zfar, znear, extensions: None, extras: None });
    } else {
        let yfov = ranges.keep(camera.yfov(), |it| it > 0.0 && it < PI).unwrap_or(FRAC_PI_4) as f32;
        let aspect_ratio = ranges.keep(camera.aspect_ratio(), |it| it > 0.0).map(|it| it as f32);
        perspective = Some(Perspective { aspect_ratio, yfov, zfar, znear, extensions: None, extras: None });
    }
    let type_ = Valid(if is_flat { Type::Orthographic } else { Type::Perspective });
    let camera =
        gltf_json::Camera { name: None, orthographic, perspective, type_, extensions: None, extras: None };
    Fitted { json: json(&camera), changed: ranges.changed }
}
