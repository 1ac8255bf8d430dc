//! ufbx's numbers as ours.
//!
//! ufbx takes its sines from the host's C library, and those differ in the last bit. Rounding what it computes to nine
//! decimals, a nanometre, keeps that out of the output.

use glam::{DMat4, DVec3};

use crate::model::pose::{Pose, unit};

/// Returns `number` to nine decimals, or 0 if glTF can't hold it.
pub(super) fn rounded(number: f64) -> f64 {
    // Adding zero takes the sign off a zero.
    if (number as f32).is_finite() { (number * 1e9).round() / 1e9 + 0.0 } else { 0.0 }
}

pub(super) fn vector(value: ufbx::Vec3) -> DVec3 {
    DVec3::new(value.x, value.y, value.z).map(rounded)
}

pub(super) fn to_f32(value: DVec3) -> [f32; 3] {
    value.to_array().map(|number| number as f32)
}

pub(super) fn rotation(value: ufbx::Quat) -> [f64; 4] {
    unit([value.x, value.y, value.z, value.w].map(rounded))
}

pub(super) fn pose(transform: ufbx::Transform) -> Pose {
    Pose {
        translation: vector(transform.translation).into(),
        rotation: rotation(transform.rotation),
        scale: vector(transform.scale).into(),
    }
}

pub(super) fn matrix(value: &ufbx::Matrix) -> DMat4 {
    let columns = [
        [value.m00, value.m10, value.m20, 0.0],
        [value.m01, value.m11, value.m21, 0.0],
        [value.m02, value.m12, value.m22, 0.0],
        [value.m03, value.m13, value.m23, 1.0],
    ];
    DMat4::from_cols_array_2d(&columns.map(|column| column.map(rounded)))
}
