//! The serialiser: a document as a GLB, or as JSON and one `.bin`.
//!
//! A file is returned in pieces, and the long ones share the memory of the files that they came from. The document's
//! bytes must all be in its first buffer, as [`pack_buffers`](super::passes::pack_buffers) and
//! [`embed_images`](super::passes::embed_images) leave them.

use bytes::Bytes;

use super::buffer::Buffer;
use super::document::Document;
use super::json::JsonBuf;
use super::text::push_quoted;
use crate::problem::{Code, Problem};

/// A piece this long is shared rather than copied.
const SHARED: usize = 16 << 10;
/// Short pieces are joined up to about this length.
const JOINED: usize = 240 << 10;

#[derive(Default)]
struct Pieces {
    done: Vec<Bytes>,
    pending: Vec<u8>,
    length: u64,
}

impl Pieces {
    fn copy(&mut self, bytes: &[u8]) {
        if self.pending.len() >= JOINED {
            self.flush();
        }
        self.pending.extend_from_slice(bytes);
        self.length += bytes.len() as u64;
    }

    fn share(&mut self, bytes: Bytes) {
        if bytes.len() < SHARED {
            return self.copy(&bytes);
        }
        self.flush();
        self.length += bytes.len() as u64;
        self.done.push(bytes);
    }

    fn pad_to(&mut self, length: u64, filler: u8) {
        self.pending.extend(std::iter::repeat_n(filler, (length - self.length) as usize));
        self.length = length;
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            self.done.push(std::mem::take(&mut self.pending).into());
        }
    }

    fn finish(mut self) -> Vec<Bytes> {
        self.flush();
        self.done
    }
}

/// Returns the pieces of a GLB. It fails if that would be past the format's 4 GiB.
pub(crate) fn to_glb(document: &mut Document) -> Result<Vec<Bytes>, Problem> {
    let (mut json, mut binary) = serialize(document, None);
    // With 28 bytes of headers, this puts the binary chunk at a multiple of eight in the file.
    json.pad_to((json.length + 4).next_multiple_of(8) - 4, b' ');
    binary.pad_to(binary.length.next_multiple_of(4), 0);
    let total = 20 + json.length + if binary.length > 0 { 8 + binary.length } else { 0 };
    let Ok(total) = u32::try_from(total) else {
        let message = format!("the GLB would be {total} bytes, and the format holds at most 4 GiB");
        return Err(Problem::error(Code::LimitExceeded, message, "Convert to `gltf`, or split the scene."));
    };
    let mut pieces = vec![[*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes()].concat().into()];
    for (tag, chunk) in [(*b"JSON", json), (*b"BIN\0", binary)] {
        if chunk.length > 0 {
            pieces.push([(chunk.length as u32).to_le_bytes(), tag].concat().into());
            pieces.extend(chunk.finish());
        }
    }
    Ok(pieces)
}

/// Returns the pieces of a `.gltf`, and those of the `.bin` that it names as `uri`, which are none if it needs none.
pub(crate) fn to_gltf(document: &mut Document, uri: &str) -> (Vec<Bytes>, Vec<Bytes>) {
    let (mut json, binary) = serialize(document, Some(uri));
    json.copy(b"\n");
    (json.finish(), binary.finish())
}

fn serialize(document: &mut Document, uri: Option<&str>) -> (Pieces, Pieces) {
    debug_assert!(document.external_images.is_empty());
    debug_assert!(document.buffers().iter().skip(1).all(Buffer::is_placeholder));
    let mut binary = Pieces::default();
    for (offset, bytes) in document.buffers().first().into_iter().flat_map(Buffer::segments) {
        binary.pad_to(*offset, 0);
        binary.share(bytes.clone());
    }
    // `buffers` goes last, and an empty buffer is none.
    for (index, (mut json, buffer)) in document.take_buffers().into_iter().enumerate() {
        if buffer.length() > 0 {
            json.set("uri", uri.filter(|_| index == 0));
            document.add_buffer(json, buffer);
        }
    }
    document.update_buffer_lengths();
    (write_root(document.root_mut()), binary)
}

fn write_root(root: &mut JsonBuf) -> Pieces {
    let (mut out, mut text) = (Pieces::default(), String::new());
    let mut write = |out: &mut Pieces, write: &dyn Fn(&mut String)| {
        text.clear();
        write(&mut text);
        if text.len() < JOINED {
            out.copy(text.as_bytes())
        } else {
            out.share(std::mem::take(&mut text).into())
        }
    };
    let members = root.members_mut();
    // glTF forbids an empty list.
    members.retain(|(_, value)| !matches!(value, JsonBuf::Array(items) if items.is_empty()));
    for (position, (key, value)) in members.iter().enumerate() {
        out.copy(if position == 0 { b"{" } else { b"," });
        write(&mut out, &|text| push_quoted(text, key));
        out.copy(b":");
        let JsonBuf::Array(items) = value else {
            write(&mut out, &|text| value.write(text));
            continue;
        };
        for (position, run) in items.chunk_by(are_adjacent).enumerate() {
            out.copy(if position == 0 { b"[" } else { b"," });
            match run {
                [JsonBuf::Serialized(first), .., JsonBuf::Serialized(last)] => out.share(first.through(last)),
                [JsonBuf::Serialized(only)] if only.text().len() >= SHARED => out.share(only.through(only)),
                _ => write(&mut out, &|text| run[0].write(text)),
            }
        }
        out.copy(b"]");
    }
    out.copy(b"}");
    out
}

fn are_adjacent(one: &JsonBuf, next: &JsonBuf) -> bool {
    matches!((one, next), (JsonBuf::Serialized(one), JsonBuf::Serialized(next)) if one.precedes(next))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::gltf::List;

    #[test]
    fn both_containers_hold_the_same_document() {
        let mut document = Document::parse(r#"{"x": 1.50}"#, &[]);
        document.append("abcde".into(), 0);
        let (json, binary) = to_gltf(&mut document.clone(), "a.bin");
        assert_eq!(json.concat(), b"{\"x\":1.50,\"buffers\":[{\"uri\":\"a.bin\",\"byteLength\":5}]}\n");
        assert_eq!(binary.concat(), b"abcde");
        assert_eq!(
            to_glb(&mut document).unwrap().concat(),
            b"glTF\x02\0\0\0\x50\0\0\0\x2c\0\0\0JSON{\"x\":1.50,\"buffers\":[{\"byteLength\":5}]}     \x08\0\0\0BIN\0abcde\0\0\0"
        );
    }

    #[test]
    fn a_batch_is_written_as_it_is_around_an_edited_item() {
        let (mut document, batch) = (Document::parse("{}", &[]), Arc::<str>::from("{},{},{},{}"));
        for start in [0, 3, 6, 9] {
            document.push(List::Nodes, JsonBuf::serialized(batch.clone(), start..start + 2));
        }
        document.items_mut(List::Nodes)[2].set("name", "c");
        assert_eq!(to_gltf(&mut document, "").0.concat(), b"{\"nodes\":[{},{},{\"name\":\"c\"},{}]}\n");
    }

    #[test]
    fn a_glb_holds_at_most_4_gib() {
        let glb = |total: usize| {
            let (mut document, mebibyte) = (Document::parse("{}", &[]), Bytes::from(vec![0; 1 << 20]));
            // The headers and the padded JSON take 72 bytes. The pieces are shared, so this takes little memory.
            for start in (72..total).step_by(1 << 20) {
                document.append(mebibyte.slice(..(total - start).min(1 << 20)), 0);
            }
            to_glb(&mut document).map(|pieces| pieces.iter().map(Bytes::len).sum::<usize>())
        };
        assert_eq!(glb((4 << 30) - 4), Ok((4 << 30) - 4));
        assert_eq!(glb(4 << 30).unwrap_err().code, Code::LimitExceeded);
    }
}
