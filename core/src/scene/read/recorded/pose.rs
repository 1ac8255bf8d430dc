//! Tells a move from what an editor does to a transform by merely opening and saving a file.
//!
//! Blender rounds to 32 bits, refactors mirrored scales, and poses an animated node at its first key. It also works out
//! each node's transform from where the node and its parent are in the world.

use glam::{DMat3, DMat4, DQuat, DVec3};
use serde_json::json;

use super::patch::{Patch, all_short, short};
use crate::document::Entity;
use crate::model::Pose;

/// How far a node's transform may be off though nobody moved it.
#[derive(Clone, Copy, Default)]
pub(super) struct Tolerance {
    /// In the parent's units.
    place: f64,
    /// As a share of an axis's length.
    axes: f64,
    /// Whether it was taken apart from a matrix, which loses the rotation if an axis has no length.
    is_decomposed: bool,
}

impl Tolerance {
    /// For a node that an editor had at `world`, under a parent at `parent`.
    pub fn under(parent: DMat4, world: DMat4) -> Self {
        let size = |axes: DMat3| axes.x_axis.length() + axes.y_axis.length() + axes.z_axis.length();
        let axes = DMat3::from_mat4(parent);
        let (scale, inverse_scale) = (size(axes) / 3.0, size(axes.inverse()) / 3.0);
        if scale * inverse_scale < 1e5 && inverse_scale < 1e10 {
            let distance = world.w_axis.truncate().length().max(parent.w_axis.truncate().length());
            Self {
                place: 6e-7 * distance * inverse_scale,
                axes: 2e-6 * scale * inverse_scale,
                is_decomposed: true,
            }
        } else {
            // Under a zero scale, every transform leads to the same place.
            Self { place: f64::INFINITY, axes: f64::INFINITY, is_decomposed: true }
        }
    }

    fn distance(self, one: DVec3, other: DVec3) -> f64 {
        (2e-6 * one.length().max(other.length()).max(25.0)).max(self.place)
    }

    fn same_place(self, one: DVec3, other: DVec3) -> bool {
        self.place == f64::INFINITY || one.distance(other) <= self.distance(one, other)
    }

    pub fn same_axes(self, one: DMat4, other: DMat4) -> bool {
        let [one, other] = [one, other].map(|matrix| [0, 1, 2].map(|at| matrix.col(at).truncate()));
        let allowed = |at: usize| self.axes.max(1e-4) * one[at].length().max(other[at].length()).max(1e-6);
        let is_flat = self.is_decomposed && one.iter().any(|axis| axis.length() < 1e-10);
        let error = |at: usize| {
            if is_flat { (one[at].length() - other[at].length()).abs() } else { one[at].distance(other[at]) }
        };
        self.axes == f64::INFINITY || (0..3).all(|at| error(at) <= allowed(at))
    }

    pub fn same_matrix(self, one: DMat4, other: DMat4) -> bool {
        self.same_place(one.w_axis.truncate(), other.w_axis.truncate()) && self.same_axes(one, other)
    }
}

pub(super) fn pose_of(entity: Entity<'_>) -> Pose {
    entity
        .components()
        .and_then(|all| all.transform())
        .map(|transform| Pose::read(transform.value().into()))
        .unwrap_or_default()
}

/// The members of a transform that must change for `was` to become `now`, unless they are those of a key in `keys`.
pub(super) fn transform_patch(was: Pose, keys: &[Pose], now: DMat4, tolerance: Tolerance) -> Patch {
    let (mut patch, mut poses) = (Patch::new(), [was].into_iter().chain(keys.iter().copied()));
    let place = now.w_axis.truncate();
    if !poses.clone().any(|pose| tolerance.same_place(pose.translation.into(), place)) {
        // A move along one axis leaves the numbers of the others as they are.
        let noise = tolerance.distance(was.translation.into(), place) / 2.0;
        let number = |(old, new): (f64, f64)| match old {
            _ if (old - new).abs() > noise => short(new),
            _ if short(old).as_f64() == Some(old) => short(old),
            _ => json!(old),
        };
        patch.insert(
            "translation".into(),
            was.translation.into_iter().zip(place.to_array()).map(number).collect(),
        );
    }
    let turned = |rotation, scale| Pose { rotation, scale, ..was }.to_matrix();
    let scales = poses.clone();
    if poses
        .any(|one| scales.clone().any(|other| tolerance.same_axes(turned(one.rotation, other.scale), now)))
    {
        return patch;
    }
    // A mirror can be put on any axis. Leaving it where it was changes the fewest numbers.
    let mut pose = Pose::of_matrix(now);
    let signs = DVec3::from(was.scale).signum();
    if (signs.element_product() < 0.0) == (now.determinant() < 0.0) {
        pose = Pose::of_matrix(now * DMat4::from_scale(signs));
        pose.scale = (DVec3::from(pose.scale) * signs).into();
    }
    if !tolerance.same_axes(turned(was.rotation, pose.scale), now) {
        let rotation = DQuat::from_array(pose.rotation);
        let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
        patch.insert("rotation".into(), all_short(&rotation.to_array()));
    }
    if !tolerance.same_axes(turned(pose.rotation, was.scale), turned(pose.rotation, pose.scale)) {
        patch.insert("scale".into(), all_short(&pose.scale));
    }
    patch
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// `now` goes through world space under `parent`, in 32 bits, as in Blender.
    #[track_caller]
    fn check(parent: Pose, was: Pose, now: Pose, expected: Value) {
        let above = parent.to_matrix().as_mat4();
        let world = above * now.to_matrix().as_mat4();
        let now =
            if above.determinant() == 0.0 { DMat4::IDENTITY } else { (above.inverse() * world).as_dmat4() };
        let tolerance = Tolerance::under(above.as_dmat4(), world.as_dmat4());
        assert_eq!(Value::from(transform_patch(was, &[], now, tolerance)), expected);
    }

    #[test]
    fn only_what_was_edited_is_in_a_patch() {
        let (top, was) = (
            Pose::default(),
            Pose { translation: [0.1, 100.7, 0.0], scale: [1.0, -2.0, 1.0], ..Pose::default() },
        );
        check(top, was, was, json!({}));
        check(top, was, Pose { translation: [0.1, 3.0, 0.0], ..was }, json!({"translation": [0.1, 3, 0]}));
        check(top, was, Pose { scale: [1.0, -3.0, 1.0], ..was }, json!({"scale": [1, -3, 1]}));
    }

    #[test]
    fn a_far_or_flat_parent_moves_no_child() {
        let was = Pose { translation: [0.123456789, 0.2, 0.3], ..Pose::default() };
        let far = Pose { translation: [20_000.0, 0.0, -9_000.0], ..Pose::default() };
        check(far, was, was, json!({}));
        let lifted = Pose { translation: [0.123456789, 2.0, 0.3], ..was };
        check(far, was, lifted, json!({"translation": [0.123456789, 2, 0.3]}));
        check(Pose { scale: [1.0, 0.0, 1.0], ..far }, was, was, json!({}));
    }
}
