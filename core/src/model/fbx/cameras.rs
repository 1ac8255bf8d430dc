//! An FBX's cameras.

use super::extras::extras;
use super::names::name;
use super::numbers::rounded;
use crate::gltf::JsonBuf;
use crate::gltf::camera::Projection;

/// Returns the item of `cameras`.
pub(super) fn camera(camera: &ufbx::Camera) -> JsonBuf {
    let projection = Projection {
        is_orthographic: camera.projection_mode == ufbx::ProjectionMode::Orthographic,
        yfov: Some(rounded(camera.field_of_view_deg.y).to_radians()),
        aspect_ratio: Some(rounded(camera.aspect_ratio)),
        xmag: Some(camera.orthographic_size.x / 2.0),
        ymag: Some(camera.orthographic_size.y / 2.0),
        znear: Some(camera.near_plane),
        zfar: Some(camera.far_plane),
    };
    let name = name(&camera.element);
    let name = Some(&*name).filter(|name| !name.is_empty());
    projection.to_json().0.with("name", name).with("extras", extras(&camera.element))
}
