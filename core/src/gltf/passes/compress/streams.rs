//! Taking the accessors' bytes out of a document, and putting them back as a few *streams*: one buffer view for all the
//! accessors that are used and laid out alike.

use std::collections::BTreeMap;

use meshoptimizer_rs::codec::Filter;

use super::pinned::{HOLDERS, Pinned, holder};
use super::roles::{Role, roles};
use crate::gltf::accessor::{Layout, Target};
use crate::gltf::extensions::MESHOPT;
use crate::gltf::passes::decompress::is_compressed;
use crate::gltf::{Buffer, Document, JsonBuf, JsonRef, List, object};

/// The elements of an accessor, or the indices or values of a sparse one.
pub(super) struct Part {
    pub accessor: usize,
    /// From the accessor to what has the `bufferView`.
    path: &'static [&'static str],
    pub layout: Layout,
    pub role: Role,
    /// From one element to the next, or 4 if they are packed more tightly than a stream's may be.
    pub stride: usize,
    /// A whole number of strides.
    pub bytes: Vec<u8>,
    /// What to compress in place of the bytes.
    pub filtered: Option<(Filter, Vec<u8>)>,
}

pub(super) struct Stream {
    pub role: Role,
    pub stride: usize,
    pub parts: Vec<Part>,
}

/// A compressed stream.
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    /// The payload of the extension, but for where the bytes are.
    pub json: JsonBuf,
}

pub(super) struct Contents {
    pub parts: Vec<Part>,
    pinned: Pinned,
}

impl Contents {
    /// Returns `None` if the bytes must stay where they are: some can't be read, or overlap so often that copies would be
    /// far larger.
    pub fn of(document: &Document) -> Option<Self> {
        if is_compressed(document) {
            return None;
        }
        let pinned = Pinned::of(document)?;
        let mut allowance = 4 * document.buffers().iter().map(Buffer::length).sum::<u64>();
        for view in &pinned.views {
            allowance = allowance.checked_sub(document.view_bytes(*view)?.len() as u64)?;
        }
        let mut parts = Vec::new();
        for (accessor, (json, role)) in document.items(List::Accessors).zip(roles(document)).enumerate() {
            let dense = Layout::of(json)?;
            let sparse = json.get("sparse").and_then(|sparse| dense.of_sparse(sparse)).into_iter().flatten();
            let layouts = [(dense, role)].into_iter().chain(sparse.map(|layout| (layout, Role::Other)));
            for (path, (layout, role)) in HOLDERS.into_iter().zip(layouts) {
                let json = holder(json, path)?;
                let Some(view) = json.index("bufferView").filter(|view| !pinned.views.contains(view)) else {
                    continue;
                };
                allowance = allowance.checked_sub((layout.count * layout.format.element_size()) as u64)?;
                let part =
                    Part { accessor, path, layout, role, stride: 0, bytes: Vec::new(), filtered: None };
                parts.push(part.read(document, view, json)?);
            }
        }
        Some(Self { parts, pinned })
    }

    /// Replaces the document's buffers with one that has only the bytes in use. `encode` may compress each stream.
    pub fn write(self, document: &mut Document, encode: impl Fn(&Stream) -> Option<Encoded> + Send + Sync) {
        let mut streams = BTreeMap::new();
        for part in self.parts {
            let (role, stride) = (part.role.family(), part.stride);
            let filter = part.filtered.as_ref().map(|(filter, _)| *filter as u8);
            let stream =
                streams.entry((role, stride, filter)).or_insert(Stream { role, stride, parts: Vec::new() });
            stream.parts.push(part);
        }
        let streams =
            crate::parallel::map(streams.into_values().collect(), |stream| (encode(&stream), stream));
        keep_only(document, &self.pinned);
        let mut fallback_length = 0;
        for (encoded, stream) in streams {
            let view = stream.add_view(document, encoded, &mut fallback_length);
            let mut offset = 0;
            for part in stream.parts {
                let accessor = &mut document.items_mut(List::Accessors)[part.accessor];
                let json = part.path.iter().fold(accessor, |json, key| json.entry(*key));
                json.set("bufferView", view);
                json.set("byteOffset", (offset > 0).then_some(offset));
                offset += part.bytes.len();
            }
        }
        if fallback_length > 0 {
            let name = MESHOPT[0];
            let json = object! { "extensions": object! { name: object! { "fallback": true } } };
            document.add_buffer(json, Buffer::placeholder(fallback_length as u64));
            document.require_extensions([name]);
        }
        document.update_buffer_lengths();
    }
}

impl Part {
    fn read(mut self, document: &Document, view: usize, holder: JsonRef<'_>) -> Option<Self> {
        let (source, view) = (document.view_bytes(view)?, document.item(List::BufferViews, view)?);
        let (start, source_stride) = self.layout.locate(view, holder)?;
        let (count, size) = (self.layout.count, self.layout.format.element_size());
        self.role = match (self.role, view.index("target")) {
            // What only an extension uses stays what its view said.
            (Role::Other, Some(target)) if self.path.is_empty() => {
                if target == Target::Indices as usize {
                    Role::Indices
                } else {
                    Role::Vertices
                }
            }
            (Role::Triangles, _) if !count.is_multiple_of(3) => Role::Indices,
            (role, _) => role,
        };
        let spacing = if self.role.family() == Role::Vertices { size.next_multiple_of(4) } else { size };
        let is_index = matches!(self.role, Role::Triangles | Role::Indices);
        self.stride = if is_index || spacing.is_multiple_of(4) { spacing } else { 4 };
        self.bytes = vec![0; (count * spacing).next_multiple_of(self.stride)];
        if source_stride == size && spacing == size {
            self.bytes[..count * size].copy_from_slice(&source[start..][..count * size]);
        } else {
            for (element, out) in
                source[start..].chunks(source_stride).zip(self.bytes.chunks_mut(spacing)).take(count)
            {
                out[..size].copy_from_slice(&element[..size]);
            }
        }
        Some(self)
    }
}

impl Stream {
    pub fn length(&self) -> usize {
        self.parts.iter().map(|part| part.bytes.len()).sum()
    }

    fn add_view(
        &self,
        document: &mut Document,
        encoded: Option<Encoded>,
        fallback_length: &mut usize,
    ) -> usize {
        let view = match encoded {
            None => document
                .add_view(Vec::from_iter(self.parts.iter().map(|part| &part.bytes[..])).concat().into()),
            Some(Encoded { bytes, json }) => {
                let (length, (buffer, offset)) = (bytes.len(), document.append(bytes.into(), 0));
                let source =
                    json.with("buffer", buffer).with("byteOffset", offset).with("byteLength", length);
                let (name, start) = (MESHOPT[0], fallback_length.next_multiple_of(4));
                *fallback_length = start + self.length();
                let view = object! {
                    "buffer": buffer + 1,
                    "byteOffset": start,
                    "byteLength": self.length(),
                    "extensions": object! { name: source },
                };
                document.push(List::BufferViews, view)
            }
        };
        let json = &mut document.items_mut(List::BufferViews)[view];
        match self.role {
            Role::Vertices => {
                json.set("byteStride", self.stride);
                json.set("target", Target::Vertices as usize);
            }
            Role::Triangles | Role::Indices => json.set("target", Target::Indices as usize),
            _ => {}
        }
        view
    }
}

/// Leaves the document with one buffer, which has only the bytes of the pinned views.
fn keep_only(document: &mut Document, pinned: &Pinned) {
    let is_kept = |index: usize| index < pinned.numbered || pinned.views.contains(&index);
    let kept: Vec<_> = (0..document.count(List::BufferViews))
        .filter(|index| is_kept(*index))
        .map(|index| document.view_bytes(index).filter(|_| pinned.views.contains(&index)))
        .collect();
    document.retain(List::BufferViews, is_kept);
    if let Some((json, _)) = document.take_buffers().into_iter().find(|(_, buffer)| !buffer.is_placeholder())
    {
        document.add_buffer(json, Buffer::default());
    }
    for (index, bytes) in kept.into_iter().enumerate() {
        let origin = document.item(List::BufferViews, index).and_then(|view| view.index("byteOffset"));
        let place = bytes.map(|bytes| document.append(bytes, origin.unwrap_or(0)));
        let view = &mut document.items_mut(List::BufferViews)[index];
        match place {
            Some((buffer, offset)) => {
                view.set("buffer", buffer);
                view.set("byteOffset", (offset > 0).then_some(offset));
            }
            // It only holds its place.
            None => *view = object! { "buffer": 0, "byteLength": 1 },
        }
    }
}
