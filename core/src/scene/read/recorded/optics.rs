//! Changes to lights and cameras.

use std::f64::consts::FRAC_PI_4;

use glam::DVec3;
use serde_json::{Value, json};

use super::editor::Editor;
use super::patch::{Patch, all_short, differs, short};
use crate::gltf::JsonRef;

/// Blender stands this far plane in for none.
const ENDLESS: f64 = 1e11;

/// The members of a light that must change for it to shine as glTF's `now` does. `was` is the light as the document
/// has it, and `sent` as it was exported, within glTF's ranges.
pub(super) fn light_patch(was: JsonRef<'_>, sent: JsonRef<'_>, now: JsonRef<'_>, editor: &Editor) -> Patch {
    let mut patch = Patch::new();
    let kind = now.text("type").filter(|kind| ["directional", "point", "spot"].contains(&&**kind));
    let Some(kind) = kind else { return patch };
    if sent.text("type").as_ref() != Some(&kind) {
        patch.insert("type".into(), json!(kind));
    }

    let read = |light: JsonRef<'_>| {
        let color = DVec3::from(light.floats("color").unwrap_or([1.0; 3]));
        (color.max(DVec3::ZERO), light.number("intensity").unwrap_or(1.0))
    };
    let [(old_color, old_intensity), (sent_color, sent_intensity), (mut color, mut intensity)] =
        [was, sent, now].map(read);
    if editor.has_faulty_lights {
        color = sent_color;
        intensity = if kind == "directional" { sent_intensity } else { intensity };
    }
    let is_recolored = |from: DVec3| from.distance(color) > 1e-3 * from.length().max(1e-3);
    if intensity >= 0.0 && (is_recolored(sent_color) || differs(sent_intensity, intensity, 1e-3)) {
        if is_recolored(old_color) {
            patch.insert("color".into(), all_short(&color.to_array()));
        }
        if differs(old_intensity, intensity, 1e-3) {
            patch.insert("intensity".into(), short(intensity));
        }
    }

    match (sent.number("range"), now.number("range").filter(|range| *range > 0.0)) {
        (old, Some(new)) if old.is_none_or(|old| differs(old, new, 1e-5)) => {
            patch.insert("range".into(), short(new));
        }
        (Some(_), None) if editor.is_complete => _ = patch.insert("range".into(), Value::Null),
        _ => {}
    }

    let cone = |light: JsonRef<'_>, key, default| {
        light.get("spot").and_then(|spot| spot.number(key)).unwrap_or(default)
    };
    // Blender widens a cone of under one degree, and keeps the share of it that fades.
    let narrowest = 0.5f64.to_radians();
    let is_widened =
        [sent, now].iter().all(|light| cone(*light, "outerConeAngle", FRAC_PI_4) < narrowest + 1e-6);
    for (key, default) in [("innerConeAngle", 0.0), ("outerConeAngle", FRAC_PI_4)] {
        let (old, new) = (cone(sent, key, default), cone(now, key, default));
        if kind != "spot" && sent.get("spot").is_some() && was.get(key).is_some() {
            patch.insert(key.into(), Value::Null);
        } else if kind == "spot" && new >= 0.0 && (old - new).abs() > 1e-4 && !is_widened {
            patch.insert(key.into(), short(new));
        }
    }
    patch
}

/// The members of a camera that must change for it to see as glTF's `now` does. `sent` is as it was exported.
pub(super) fn camera_patch(sent: JsonRef<'_>, now: JsonRef<'_>, editor: &Editor) -> Patch {
    let mut patch = Patch::new();
    let (Some(old_kind), Some(kind)) = (sent.text("type"), now.text("type")) else { return patch };
    let (Some(sent), Some(now)) = (sent.get(&old_kind), now.get(&kind)) else { return patch };
    let keys: &[&str] = match &*kind {
        "perspective" => &["yfov", "aspectRatio", "znear", "zfar"],
        "orthographic" => &["xmag", "ymag", "znear", "zfar"],
        _ => return patch,
    };
    if kind != old_kind {
        patch.insert("type".into(), json!(kind));
        let unused = sent.members().filter(|(key, _)| !keys.contains(&&**key));
        patch.extend(unused.map(|(key, _)| (key.into(), Value::Null)));
    }
    // Blender takes the picture's proportions from its render settings. A camera has only the longer side.
    let longer_side = |view: JsonRef<'_>| Some(view.number("xmag")?.max(view.number("ymag")?));
    let zoom = longer_side(sent)
        .zip(longer_side(now))
        .filter(|_| editor.is_foreign)
        .map(|(old, new)| if old > 0.0 { new / old } else { 1.0 });
    for &key in keys {
        let old = sent.number(key);
        let new = match (key, zoom) {
            ("aspectRatio", _) if editor.is_foreign => continue,
            ("xmag" | "ymag", Some(zoom)) => old.map(|old| old * zoom),
            ("zfar", _) if old.is_none() => now.number(key).filter(|far| *far < ENDLESS),
            _ => now.number(key),
        };
        match (old, new) {
            (old, Some(new)) if old.is_none_or(|old| differs(old, new, 1e-4) && (old - new).abs() > 2e-6) => {
                patch.insert(key.into(), short(new));
            }
            (Some(_), None) => _ = patch.insert(key.into(), Value::Null),
            _ => {}
        }
    }
    patch
}
