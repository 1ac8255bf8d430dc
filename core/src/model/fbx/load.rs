//! Loading an FBX through ufbx.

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

/// Whether Blender wrote the file. It gives some properties a meaning of its own.
pub(super) fn is_from_blender(scene: &ufbx::Scene) -> bool {
    matches!(scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii)
}

/// The number in a property of `element`, or of its template.
pub(super) fn number(element: &ufbx::Element, name: &str) -> Option<f64> {
    Some(element.props.find_prop(name)?.value_vec4.x).filter(|number| number.is_finite())
}

/// The same, unless only the template has it.
pub(super) fn own_number(element: &ufbx::Element, name: &str) -> Option<f64> {
    let property = element.props.props.iter().find(|property| property.name == name)?;
    Some(property.value_vec4.x).filter(|number| number.is_finite())
}

/// A node's index, which is the same in the glTF.
pub(super) fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}
