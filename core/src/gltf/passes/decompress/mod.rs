use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, Filter, Mode};

use super::remove_extensions;
use crate::gltf::accessor::{self, ComponentType, Format, Target};
use crate::gltf::extensions::{DRACO, MESHOPT};
use crate::gltf::{Document, JsonBuf, JsonRef, List};
use crate::limits::{Limit, Limits};
use crate::problem::{Code, Problem};

/// Whether [`decompress`] has anything to do.
pub(crate) fn is_compressed(document: &Document) -> bool {
    let mut primitives = document.items(List::Meshes).flat_map(|mesh| mesh.list("primitives"));
    document.items(List::BufferViews).any(|view| meshopt_of(view).is_some())
        || primitives.any(|primitive| primitive.extension(DRACO).is_some())
}

/// Decodes the Draco and meshopt data of a validated document, so that every accessor can be read. No index changes, and the
/// compressed bytes stay in the buffer, unused.
///
/// What is damaged stays compressed, and is returned as a warning. It fails if the decoded bytes are past `decodedBytes`.
pub(crate) fn decompress(document: &mut Document, limits: &Limits) -> Result<Vec<Problem>, Problem> {
    limits.allow(Limit::DecodedBytes, declared_size(document), "bytes of decompressed meshes")?;
    let mut problems = Vec::new();
    for index in 0..document.count(List::BufferViews) {
        if decode_view(document, index).is_none() {
            problems.push(damaged(format!("the meshopt data of buffer view {index}")));
        }
    }
    let mut decoded = BTreeMap::new();
    for mesh in 0..document.count(List::Meshes) {
        let primitives =
            document.item(List::Meshes, mesh).into_iter().flat_map(|mesh| mesh.list("primitives"));
        let compressed = primitives.enumerate().filter(|(_, primitive)| primitive.extension(DRACO).is_some());
        for (index, primitive) in
            Vec::from_iter(compressed.map(|(index, primitive)| (index, JsonBuf::from(primitive))))
        {
            // The copies of a mesh that a scene makes for other materials share their data.
            let key = primitive.view().without(&["material"]).to_text();
            match decoded.entry(key).or_insert_with(|| decode_primitive(document, primitive.view())) {
                Some(plain) => {
                    let plain = plain.clone().with("material", primitive.view().get("material"));
                    document.items_mut(List::Meshes)[mesh].entry("primitives").items_mut()[index] = plain;
                }
                None => problems.push(damaged(format!("the Draco data of mesh {mesh}"))),
            }
        }
    }
    if problems.is_empty() {
        remove_extensions(document, &MESHOPT.into_iter().chain([DRACO]).collect());
    }
    Ok(problems)
}

fn damaged(what: String) -> Problem {
    Problem::warning(Code::Malformed, format!("{what} is damaged"), "Export the model again, or restore it.")
}

fn meshopt_of(view: JsonRef<'_>) -> Option<(&'static str, JsonRef<'_>)> {
    MESHOPT.into_iter().find_map(|name| Some((name, view.extension(name)?)))
}

/// The most that one element of an accessor takes.
const ELEMENT_BYTES: u64 = 16;

fn element_count(document: &Document, accessor: Option<usize>) -> u64 {
    accessor.and_then(|index| document.item(List::Accessors, index)?.index("count")).unwrap_or(0) as u64
}

/// How many bytes the JSON says that all will decode to. Data that decodes to much more is damaged.
fn declared_size(document: &Document) -> u64 {
    let views = document.items(List::BufferViews).filter(|view| meshopt_of(*view).is_some());
    let primitives = document.items(List::Meshes).flat_map(|mesh| mesh.list("primitives"));
    let sizes = primitives.filter(|primitive| primitive.extension(DRACO).is_some()).map(|primitive| {
        let vertices =
            primitive.map("attributes").map(|(_, index)| element_count(document, index.as_index()));
        vertices.sum::<u64>() * ELEMENT_BYTES + element_count(document, primitive.index("indices")) * 4
    });
    views
        .filter_map(|view| view.index("byteLength"))
        .map(|length| length as u64)
        .chain(sizes)
        .fold(0, u64::saturating_add)
}

/// Gives a view its plain bytes, if it is compressed. Returns `None` if it is damaged.
fn decode_view(document: &mut Document, index: usize) -> Option<()> {
    let view = document.item(List::BufferViews, index)?;
    let Some((name, source)) = meshopt_of(view) else { return Some(()) };
    let (start, count, stride) =
        (source.index("byteOffset").unwrap_or(0), source.index("count")?, source.index("byteStride")?);
    let bytes =
        document.buffers().get(source.index("buffer")?)?.slice(start..start + source.index("byteLength")?)?;
    if count.checked_mul(stride) != view.index("byteLength") {
        return None;
    }
    let (mode, filter) =
        (Mode::parse(&source.text("mode")?).ok()?, source.text("filter").unwrap_or("NONE".into()));
    let mut workspace =
        Workspace::new(meshoptimizer_rs::Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    // The library's call for a view knows only the EXT extension, which lacks the newer vertex format and this filter.
    let mut plain = match mode {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, &bytes, &mut workspace),
        _ => codec::decode_buffer_view(mode, Filter::None, count, stride, &bytes, &mut workspace),
    }
    .ok()?;
    match &*filter {
        "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut plain, count, stride, &mut workspace),
        "QUATERNION" => codec::decode_filter_quat(&mut plain, count, stride, &mut workspace),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut plain, count, stride, &mut workspace),
        "COLOR" => codec::decode_filter_color(&mut plain, count, stride, &mut workspace),
        _ => return None,
    }
    .ok()?;
    let (buffer, offset) = document.append(plain.into(), 0);
    let view = &mut document.items_mut(List::BufferViews)[index];
    view.set("buffer", buffer);
    view.set("byteOffset", offset);
    remove_extension(view, name);
    Some(())
}

fn remove_extension(holder: &mut JsonBuf, name: &str) {
    holder.entry("extensions").remove(name);
    if holder.view().get("extensions").is_some_and(JsonRef::is_empty) {
        holder.remove("extensions");
    }
}

/// Returns a Draco primitive as a plain one, with new accessors, unless it is damaged.
fn decode_primitive(document: &mut Document, primitive: JsonRef<'_>) -> Option<JsonBuf> {
    let draco = primitive.extension(DRACO)?;
    let bytes = document.view_bytes(draco.index("bufferView")?)?;
    // Some exporters count the vertices before the encoder splits them, but there are never more than corners.
    let declared = element_count(document, primitive.get("attributes")?.index("POSITION"));
    let most = declared.max(element_count(document, primitive.index("indices")));
    let ids = draco.get("attributes")?;
    let most_bytes = most * ELEMENT_BYTES * (ids.len() as u64 + 4);
    let limits =
        DecodeLimits::default().with_max_points(most).with_max_faces(most).with_max_decoded_bytes(most_bytes);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(&bytes).with_limits(limits), &mut mesh).ok()?;
    let points = Some(mesh.num_points()).filter(|points| (1..=most).contains(&(*points as u64)))?;

    // An attribute that is stored beside the compressed ones must have an element for each point.
    let mut others = primitive.map("attributes").filter(|(name, _)| ids.get(name).is_none());
    if others.any(|(_, index)| element_count(document, index.as_index()) != points as u64) {
        return None;
    }

    let mut plain = JsonBuf::from(primitive);
    for (name, id) in ids.members() {
        let Some(index) = primitive.get("attributes")?.index(&name) else { continue };
        let old = JsonBuf::from(document.item(List::Accessors, index)?);
        let format = Format::stored(old.view()).filter(|format| format.width <= 4)?;
        let numbers =
            mesh.attribute_by_unique_id(id.as_index()?.try_into().ok()?)?.read_f32s(points, format.width);
        let new = accessor::write(document, &numbers, format, Some(Target::Vertices));
        for key in ["normalized", "sparse", "name", "extras"] {
            document.items_mut(List::Accessors)[new].set(key, old.view().get(key));
        }
        *plain.entry("attributes").entry(name.into_owned()) = new.into();
    }
    let corners: Vec<_> = mesh.faces().iter().flatten().map(|point| point.0).collect();
    if !corners.is_empty() {
        let format = Format::new(ComponentType::U32, 1);
        plain.set("indices", accessor::write(document, &corners, format, Some(Target::Indices)));
        // A strip is decoded to triangles.
        plain.remove("mode");
    }
    remove_extension(&mut plain, DRACO);
    Some(plain)
}

#[cfg(test)]
mod tests;
