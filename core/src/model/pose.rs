//! A transform as translation, rotation and scale, and as a matrix.

use glam::{DMat3, DMat4, DQuat, DVec3};

use crate::gltf::{JsonBuf, JsonRef};

/// A translation, a rotation and a scale, relative to a parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Metres.
    pub translation: [f64; 3],
    /// A unit quaternion, as x, y, z and w.
    pub rotation: [f64; 4],
    /// Factors along X, Y and Z.
    pub scale: [f64; 3],
}

impl Default for Pose {
    fn default() -> Self {
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }
}

/// `rotation` at length 1, which glTF demands. One that already is keeps its numbers.
pub(crate) fn unit(rotation: [f64; 4]) -> [f64; 4] {
    let length = DQuat::from_array(rotation).length();
    match length {
        _ if !length.is_normal() => Pose::default().rotation,
        _ if (length - 1.0).abs() < 1e-6 => rotation.map(|part| part.clamp(-1.0, 1.0)),
        _ => rotation.map(|part| (part / length).clamp(-1.0, 1.0)),
    }
}

impl Pose {
    /// The pose of a `transform` component or a glTF node. What is absent or unreadable is the default.
    pub(crate) fn read(value: JsonRef<'_>) -> Self {
        let mut pose = Self::default();
        for (key, member) in value.members() {
            match &*key {
                "translation" => pose.translation = member.as_floats().unwrap_or(pose.translation),
                "rotation" => pose.rotation = member.as_floats().map_or(pose.rotation, unit),
                "scale" => pose.scale = member.as_floats().unwrap_or(pose.scale),
                _ => {}
            }
        }
        pose
    }

    /// The pose of a glTF node, which may have a matrix in its place.
    pub(crate) fn of_node(node: JsonRef<'_>) -> Self {
        let matrix = node.floats("matrix");
        matrix.map_or_else(|| Self::read(node), |columns| Self::of_matrix(DMat4::from_cols_array(&columns)))
    }

    /// The nearest pose to a matrix. A mirror goes into the scale along X, and an axis may be flattened to nothing.
    pub(crate) fn of_matrix(matrix: DMat4) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
        let mut scale = columns.map(DVec3::length);
        let mut axes = columns.map(DVec3::try_normalize);
        if let ([Some(x), ..], true) = (&mut axes, matrix.determinant() < 0.0) {
            (*x, scale[0]) = (-*x, -scale[0]);
        }
        let first = axes.iter().position(Option::is_some).unwrap_or(0);
        let (second, third) = ((first + 1) % 3, (first + 2) % 3);
        let mut frame = [axes[first].unwrap_or(DVec3::X); 3];
        let towards = axes[second].or(axes[third].map(|axis| axis.cross(frame[first]))).unwrap_or(DVec3::Y);
        let upright = towards.reject_from_normalized(frame[first]).try_normalize();
        frame[second] = upright.unwrap_or_else(|| frame[first].any_orthonormal_vector());
        frame[third] = frame[first].cross(frame[second]);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(frame[0], frame[1], frame[2]));
        let finite = |number: f64| if number.is_finite() { number } else { 0.0 };
        Self {
            translation: matrix.w_axis.truncate().to_array().map(finite),
            rotation: unit(rotation.to_array()),
            scale: scale.map(finite),
        }
    }

    pub(crate) fn to_matrix(self) -> DMat4 {
        let rotation = DQuat::from_array(self.rotation);
        DMat4::from_scale_rotation_translation(self.scale.into(), rotation, self.translation.into())
    }

    /// The members of a node or a `transform` that differ from the default.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&'static str, &[f64])> {
        let default = Self::default();
        [
            (self.translation != default.translation).then_some(("translation", &self.translation[..])),
            (self.rotation != default.rotation).then_some(("rotation", &self.rotation[..])),
            (self.scale != default.scale).then_some(("scale", &self.scale[..])),
        ]
        .into_iter()
        .flatten()
    }

    /// Returns `object` with those members.
    pub(crate) fn added_to(&self, object: JsonBuf) -> JsonBuf {
        self.members().fold(object, |object, (key, numbers)| object.with(key, numbers.to_vec()))
    }
}

/// The matrix of a glTF node.
pub(crate) fn matrix_of(node: JsonRef<'_>) -> DMat4 {
    let matrix = node.floats("matrix");
    matrix.map_or_else(|| Pose::read(node).to_matrix(), |columns| DMat4::from_cols_array(&columns))
}
