use std::collections::BTreeMap;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::stream::{Stream, unpacked_size};
use super::usage::{self, Usage};
use crate::gltf::accessor::Target;
use crate::gltf::extensions::{MESHOPT, Opaque};
use crate::gltf::{Buffer, Document, JsonRef, List, links};

/// The bytes of the accessors that will share one buffer view.
#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    offsets: FxHashMap<Bytes, usize>,
    /// Each accessor, with its offset.
    accessors: Vec<(usize, usize)>,
}

/// Rewrites the buffers as one that has only the bytes in use, and equal ones once. Accessors come to share a buffer view
/// for each purpose and stride.
///
/// It does nothing if some bytes are compressed or missing, or if an unknown extension may address a buffer.
pub(crate) fn repack(document: &mut Document) {
    let opaque = Opaque::of(document);
    let plain_bytes = |(index, view): (usize, JsonRef<'_>)| {
        document.view_bytes(index).filter(|_| MESHOPT.iter().all(|name| view.extension(name).is_none()))
    };
    let views: Option<Vec<_>> = document.items(List::BufferViews).enumerate().map(plain_bytes).collect();
    let Some(views) = views.filter(|_| !opaque.names_buffer) else { return };
    let stored: u64 = document.buffers().iter().map(Buffer::length).sum();
    // Views that overlap this much are smaller as they are.
    if views.iter().map(|bytes| bytes.len() as u64).sum::<u64>() > 2 * stored {
        return;
    }
    let usages = usage::of_accessors(document);
    let is_whole = views_to_keep_whole(document, &usages, &opaque);
    let Some(pools) = fill_pools(document, &usages, &is_whole) else { return };

    if let Some((json, _)) = document.take_buffers().into_iter().find(|(_, buffer)| !buffer.is_placeholder())
    {
        document.add_buffer(json, Buffer::default());
    }
    let mut places = FxHashMap::default();
    for (index, bytes) in views.into_iter().enumerate().filter(|(index, _)| is_whole[*index]) {
        let offset = document.item(List::BufferViews, index).and_then(|view| view.index("byteOffset"));
        let origin = offset.unwrap_or(0) % Document::DEFAULT_ALIGNMENT as usize;
        let (buffer, offset) =
            *places.entry((bytes.clone(), origin)).or_insert_with(|| document.append(bytes, origin));
        let view = &mut document.items_mut(List::BufferViews)[index];
        view.set("buffer", buffer);
        view.set("byteOffset", (offset > 0).then_some(offset));
    }
    document.retain(List::BufferViews, |index| is_whole[index]);
    for ((usage, stride), pool) in pools {
        let view = document.add_view(pool.bytes.into());
        let json = &mut document.items_mut(List::BufferViews)[view];
        json.set("byteStride", stride);
        json.set("target", usage.target().map(|target| target as usize));
        for (accessor, offset) in pool.accessors {
            let accessor = &mut document.items_mut(List::Accessors)[accessor];
            accessor.set("bufferView", view);
            accessor.set("byteOffset", (offset > 0).then_some(offset));
        }
    }
}

/// Returns whether each view must be copied as it is, and not accessor by accessor.
fn views_to_keep_whole(document: &Document, usages: &[Usage], opaque: &Opaque) -> Vec<bool> {
    let views: Vec<_> = document.items(List::BufferViews).collect();
    let is_special = |(index, view): (usize, &JsonRef<'_>)| {
        index < opaque.pinned(List::BufferViews) || view.get("extras").or(view.get("extensions")).is_some()
    };
    let (mut is_whole, mut used) =
        (Vec::from_iter(views.iter().enumerate().map(is_special)), vec![0; views.len()]);
    for &holder in List::ALL.iter().filter(|holder| links::can_link(**holder, List::BufferViews)) {
        for (index, item) in document.items(holder).enumerate() {
            links::each(item, holder, |list, view| {
                let Some(json) = views.get(view).filter(|_| list == List::BufferViews) else { return };
                let is_movable = holder == List::Accessors
                    && item.get("sparse").or(item.get("extensions")).is_none()
                    && match usages[index] {
                        Usage::Mixed => false,
                        Usage::Other => json.get("target").or(json.get("byteStride")).is_none(),
                        _ => true,
                    };
                used[view] += unpacked_size(item);
                // Accessors that overlap would each get a copy.
                is_whole[view] |= !is_movable || used[view] > json.index("byteLength").unwrap_or(0) as u64;
            });
        }
    }
    is_whole
}

/// Returns the pool for each usage and, among vertices, for each stride.
fn fill_pools(
    document: &Document,
    usages: &[Usage],
    is_whole: &[bool],
) -> Option<BTreeMap<(Usage, Option<usize>), Pool>> {
    let mut pools = BTreeMap::<_, Pool>::new();
    for (index, (accessor, &usage)) in document.items(List::Accessors).zip(usages).enumerate() {
        if accessor.index("bufferView").is_none_or(|view| is_whole.get(view) != Some(&false)) {
            continue;
        }
        let (stream, target) = (Stream::read(document, accessor)?, usage.target());
        let pool = pools
            .entry((usage, (target == Some(Target::Vertices)).then(|| stream.stride(target))))
            .or_default();
        let offset = *pool.offsets.entry(stream.padded(target)).or_insert_with_key(|bytes| {
            let offset = pool.bytes.len().next_multiple_of(4);
            pool.bytes.resize(offset, 0);
            pool.bytes.extend_from_slice(bytes);
            offset
        });
        pool.accessors.push((index, offset));
    }
    Some(pools)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str, bytes: &str) {
        let mut document = Document::parse(before, &[b"ab..cd..ef..gh..PICT"]);
        repack(&mut document);
        document.assert_json(after);
        assert_eq!(document.buffers()[0].to_bytes().unwrap(), bytes);
    }

    #[test]
    fn only_what_is_used_is_kept_and_vertices_share_a_view() {
        let json = |offsets: [&str; 3], views: &str| {
            let accessors = offsets
                .map(|place| format!(r#"{{"type": "VEC2", "componentType": 5121, "count": 2, {place}}}"#));
            format!(
                r#"{{"meshes": [{{"primitives": [{{"attributes": {{"_A": 0, "_B": 1, "_C": 2}}}}]}}], "accessors": [{}], {views}, "buffers": [{{}}]}}"#,
                accessors.join(",")
            )
        };
        check(
            &json(
                [r#""bufferView": 0"#, r#""bufferView": 0, "byteOffset": 8"#, r#""bufferView": 0"#],
                r#""images": [{"bufferView": 1}],
                "bufferViews": [{"buffer": 0, "byteLength": 16, "byteStride": 4}, {"buffer": 0, "byteOffset": 16, "byteLength": 4}]"#,
            ),
            &json(
                [r#""bufferView": 1"#, r#""bufferView": 1, "byteOffset": 8"#, r#""bufferView": 1"#],
                r#""images": [{"bufferView": 0}], "bufferViews": [{"buffer": 0, "byteLength": 4},
                {"buffer": 0, "byteOffset": 8, "byteLength": 16, "byteStride": 4, "target": 34962}]"#,
            ),
            "PICT\0\0\0\0ab\0\0cd\0\0ef\0\0gh\0\0",
        );
    }

    #[test]
    fn bytes_that_an_unknown_extension_addresses_do_not_move() {
        let json = r#"{"extensions": {"ACME_sound": {"buffer": 0, "byteOffset": 16}}, "buffers": [{}]}"#;
        check(json, json, "ab..cd..ef..gh..PICT");
    }
}
