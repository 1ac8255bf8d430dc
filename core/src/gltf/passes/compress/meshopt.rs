use meshoptimizer_rs::codec::{self, Filter, IndexEncoding, VertexEncoding};

use super::filters::{filter, workspace};
use super::roles::Role;
use super::streams::{Contents, Encoded, Part, Stream};
use crate::gltf::accessor::ComponentType;
use crate::gltf::{Document, List, object};

/// About what the extension adds to a view's JSON.
const JSON_BYTES: usize = 150;

/// Does what [`join_views`](super::join_views) does, and compresses each view that gains by it with EXT_meshopt_compression,
/// which the document then requires. No accessor can be read afterwards.
///
/// Every number stays exact, but for unit vectors in 16 bits: normals and tangents turn by up to 0.25°, and rotations by up to
/// 0.01°. A triangle may start at another corner.
pub(crate) fn compress(document: &mut Document) {
    let Some(mut contents) = Contents::of(document) else { return };
    contents.parts = crate::parallel::map(contents.parts, prepare);
    for part in &contents.parts {
        let json = &mut document.items_mut(List::Accessors)[part.accessor];
        if is_index(part.role) && part.layout.format.component == ComponentType::U8 {
            json.set("componentType", ComponentType::U16 as usize);
        }
        if let Some((Filter::Octahedral | Filter::Quaternion, _)) = part.filtered {
            json.remove("min");
            json.remove("max");
        }
    }
    contents.write(document, encode);
}

fn is_index(role: Role) -> bool {
    matches!(role, Role::Triangles | Role::Indices)
}

fn prepare(mut part: Part) -> Part {
    if !is_index(part.role) {
        part.filtered = filter(&part);
    } else if part.layout.format.component == ComponentType::U8 {
        // The codec has no indices of one byte.
        part.bytes = part.bytes.iter().flat_map(|index| [*index, 0]).collect();
        part.stride *= 2;
    }
    part
}

/// Returns `None` if the stream is better left plain.
fn encode(stream: &Stream) -> Option<Encoded> {
    let sources =
        stream.parts.iter().map(|part| &part.filtered.as_ref().map_or(&part.bytes, |(_, bytes)| bytes)[..]);
    let (source, stride) = (Vec::from_iter(sources).concat(), stream.stride);
    let count = source.len() / stride;
    let indices = || match stride {
        2 => Some(Vec::from_iter(
            source.as_chunks().0.iter().map(|index| u32::from(u16::from_le_bytes(*index))),
        )),
        // The codecs store differences of 31 bits.
        4 => source
            .as_chunks()
            .0
            .iter()
            .map(|index| Some(u32::from_le_bytes(*index)).filter(|index| *index < 1 << 30))
            .collect(),
        _ => None,
    };
    // The extension allows only these versions.
    let (vertex_version, index_version) = (VertexEncoding::new(0, 0).ok()?, IndexEncoding::new(1).ok()?);
    let (mode, bytes) = match stream.role {
        Role::Triangles => {
            ("TRIANGLES", codec::encode_index_buffer(&indices()?, index_version, &mut workspace()))
        }
        Role::Indices => {
            ("INDICES", codec::encode_index_sequence(&indices()?, index_version, &mut workspace()))
        }
        _ => (
            "ATTRIBUTES",
            codec::encode_vertex_buffer(&source, count, stride, vertex_version, &mut workspace()),
        ),
    };
    let bytes = bytes.ok().filter(|bytes| bytes.len() + JSON_BYTES < source.len())?;
    let filter = match stream.parts[0].filtered {
        Some((Filter::Octahedral, _)) => Some("OCTAHEDRAL"),
        Some((Filter::Quaternion, _)) => Some("QUATERNION"),
        Some((Filter::Exponential, _)) => Some("EXPONENTIAL"),
        _ => None,
    };
    Some(Encoded {
        bytes,
        json: object! { "mode": mode, "filter": filter, "count": count, "byteStride": stride },
    })
}
