//! Loading an FBX through ufbx, and converting its types.

use glam::DMat4;
use ufbx::{LoadOpts, SceneRoot};

use crate::gltf::container::damaged_model;
use crate::limits::{Limit, Limits};
use crate::model::common;
use crate::problem::{Code, Problem};

pub(super) fn allocator(limits: &Limits) -> ufbx::AllocatorOpts {
    let memory_limit = limits.get(Limit::DecodedBytes).try_into().unwrap_or(usize::MAX);
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

pub(super) fn load(bytes: &[u8], options: LoadOpts<'_>, limits: &Limits) -> Result<SceneRoot, Problem> {
    let (temp_allocator, result_allocator) = (allocator(limits), allocator(limits));
    let options =
        LoadOpts { temp_allocator, result_allocator, file_format: ufbx::FileFormat::Fbx, ..options };
    let mut bytes = common::to_8_bit(bytes);
    // ufbx ends a comment only at a line feed, so to it a text with none is one long comment.
    if !bytes.starts_with(b"Kaydara") && !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    ufbx::load_memory(&bytes, options).map_err(|error| match error.type_ {
        ufbx::ErrorType::MemoryLimit => Problem::error(
            Code::LimitExceeded,
            "reading the model would go past the limit `decodedBytes`",
            "If that is intended, raise `limits.decodedBytes` in scenekeep.json.",
        ),
        _ => damaged_model(format!("the FBX can't be read ({})", error.description)),
    })
}

/// The name to look for: the relative one, unless there is none.
pub(super) fn name_of<'a>(relative: &'a str, absolute: &'a str) -> &'a str {
    if relative.is_empty() { absolute } else { relative }
}

pub(super) fn vector(value: ufbx::Vec3) -> [f64; 3] {
    [value.x, value.y, value.z]
}

pub(super) fn matrix(value: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array_2d(&[
        [value.m00, value.m10, value.m20, 0.0],
        [value.m01, value.m11, value.m21, 0.0],
        [value.m02, value.m12, value.m22, 0.0],
        [value.m03, value.m13, value.m23, 1.0],
    ])
}
