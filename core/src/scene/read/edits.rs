//! Tells what somebody changed from what an editor changes by merely opening and saving a file.
//!
//! Blender rounds to 32 bits, refactors mirrored scales, numbers repeated names, cuts long ones, and poses an animated
//! node at its first key.

use std::collections::BTreeSet;

use glam::{DMat3, DMat4, DQuat, DVec3};
use serde_json::{Map, Value as Patch, json};

use crate::document::{Entity, Light};
use crate::gltf::JsonRef;
use crate::gltf::light::PunctualLight;
use crate::model::Pose;

/// Bytes that a name keeps when it is cut to fit.
const SHORTEST_CUT: usize = 56;

/// Equal but for some roundings to 32 bits. `floor` is the length below which the tolerance stops shrinking.
fn near(one: DVec3, other: DVec3, tolerance: f64, floor: f64) -> bool {
    one.distance(other) <= tolerance * one.length().max(other.length()).max(floor)
}

fn same_place(one: DVec3, other: DVec3) -> bool {
    near(one, other, 2e-6, 25.0)
}

fn same_axes(one: DMat4, other: DMat4) -> bool {
    let (one, other) = (DMat3::from_mat4(one), DMat3::from_mat4(other));
    (0..3).all(|at| near(one.col(at), other.col(at), 1e-4, 1e-6))
}

pub(super) fn same_matrix(one: DMat4, other: DMat4) -> bool {
    same_place(one.w_axis.truncate(), other.w_axis.truncate()) && same_axes(one, other)
}

/// Numbers that have been through 32 bits, in the few digits that those hold.
fn short(numbers: &[f64]) -> Patch {
    let short = |number: &f64| match format!("{:.6e}", if number.abs() < 1e-7 { 0.0 } else { *number })
        .parse::<f64>()
        .unwrap_or(*number)
    {
        whole if whole.fract() == 0.0 && whole.abs() < 1e15 => json!(whole as i64),
        other => json!(other),
    };
    numbers.iter().map(short).collect()
}

pub(super) fn pose_of(entity: Entity<'_>) -> Pose {
    entity
        .components()
        .and_then(|all| all.transform())
        .map(|transform| Pose::read(transform.value().into()))
        .unwrap_or_default()
}

/// The members of a transform that must change for `was` to become `now`, unless they are those of a key in `keys`.
pub(super) fn transform_patch(was: Pose, keys: &[Pose], now: DMat4) -> Map<String, Patch> {
    let (mut patch, mut poses) = (Map::new(), [was].into_iter().chain(keys.iter().copied()));
    if !poses.clone().any(|pose| same_place(pose.translation.into(), now.w_axis.truncate())) {
        patch.insert("translation".into(), short(&now.w_axis.truncate().to_array()));
    }
    let turned = |rotation, scale| Pose { rotation, scale, ..was }.to_matrix();
    let scales = poses.clone();
    if poses.any(|one| scales.clone().any(|other| same_axes(turned(one.rotation, other.scale), now))) {
        return patch;
    }
    // A mirror can be put on any axis. Leaving it where it was changes the fewest numbers.
    let mut pose = Pose::of_matrix(now);
    let signs = DVec3::from(was.scale).signum();
    if (signs.element_product() < 0.0) == (now.determinant() < 0.0) {
        pose = Pose::of_matrix(now * DMat4::from_scale(signs));
        pose.scale = (DVec3::from(pose.scale) * signs).into();
    }
    if !same_axes(turned(was.rotation, pose.scale), now) {
        let rotation = DQuat::from_array(pose.rotation);
        patch.insert(
            "rotation".into(),
            short(&if rotation.w < 0.0 { -rotation } else { rotation }.to_array()),
        );
    }
    if !same_axes(turned(pose.rotation, was.scale), turned(pose.rotation, pose.scale)) {
        patch.insert("scale".into(), short(&pose.scale));
    }
    patch
}

/// A name without the number that tells it from its namesakes, as in `Lamp.001`.
fn unnumbered(name: &str) -> &str {
    let is_number = |text: &str| text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('.').filter(|(_, number)| is_number(number)).map_or(name, |(stem, _)| stem)
}

/// Whether `now` is what an editor makes of the name `was`. `names` are those of all the nodes.
pub(super) fn same_name(was: &str, now: &str, names: &BTreeSet<String>) -> bool {
    let (stem, is_taken) = (unnumbered(now), names.contains(was));
    // A number has four digits only among a thousand namesakes. Otherwise somebody typed it, as in `Hall.2024`.
    let is_counted = || now.len() == stem.len() + 4 || is_taken || names.contains(&format!("{stem}.999"));
    was == now
        || stem == was && is_counted()
        || is_taken && stem == unnumbered(was)
        || stem.len() >= SHORTEST_CUT && was.starts_with(stem)
        || was.is_empty() && stem.starts_with("Node")
}

/// The members of a light that must change for it to shine as glTF's `now` does.
pub(super) fn light_patch(was: Light<'_>, now: JsonRef<'_>) -> Map<String, Patch> {
    // What was exported had been brought into glTF's ranges.
    let (exported, _) = PunctualLight::from(was).to_json();
    let read = |light: JsonRef<'_>| {
        let color = DVec3::from(light.floats("color").unwrap_or([1.0; 3]));
        (color.max(DVec3::ZERO), light.number("intensity").unwrap_or(1.0))
    };
    let [(old_color, old_intensity), (sent_color, sent_intensity), (color, intensity)] =
        [was.value().into(), exported.view(), now].map(read);
    let mut patch = Map::new();
    if intensity >= 0.0 && !near(sent_color * sent_intensity, color * intensity, 1e-3, 1e-9) {
        if !near(old_color, color, 1e-3, 1e-3) {
            patch.insert("color".into(), short(&color.to_array()));
        }
        if (old_intensity - intensity).abs() > 1e-3 * intensity {
            patch.insert("intensity".into(), short(&[intensity])[0].clone());
        }
    }
    patch
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(was: Pose, now: Pose, expected: Patch) {
        // An editor rounds to 32 bits.
        let now =
            DMat4::from_cols_array(&now.to_matrix().to_cols_array().map(|number| (number as f32).into()));
        assert_eq!(Patch::from(transform_patch(was, &[], now)), expected);
    }

    #[test]
    fn only_what_was_edited_is_in_a_patch() {
        let was = Pose { translation: [0.1, 100.7, 0.0], scale: [1.0, -2.0, 1.0], ..Pose::default() };
        check(was, was, json!({}));
        check(was, Pose { translation: [0.1, 3.0, 0.0], ..was }, json!({"translation": [0.1, 3, 0]}));
        check(was, Pose { scale: [1.0, -3.0, 1.0], ..was }, json!({"scale": [1, -3, 1]}));
    }
}
