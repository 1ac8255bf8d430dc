//! The one buffer of a glTF that we write, and the file around it.

use bytes::Bytes;

use super::{Fields, MESHOPT};
use crate::json::Value;
use crate::model::text::object_with;
use crate::problem::{Code, Problem};

/// Pieces this long are shared with their source rather than copied.
const SHARED: usize = 32 << 10;
/// The widest number that a buffer holds, in metadata.
const ALIGNMENT: usize = 8;

#[derive(Default)]
pub(crate) struct Binary {
    parts: Vec<Bytes>,
    small: Vec<u8>,
    length: u64,
    /// The length of a second buffer, which has no bytes: it stands for what compressed views decode to, or for what
    /// the program that loads the file supplies.
    fallback: u64,
    fallback_extension: Option<&'static str>,
}

impl Binary {
    /// Adds bytes that were at `origin` in their own buffer, aligned as they were there, and gives their offset.
    pub fn push(&mut self, bytes: Bytes, origin: usize) -> u64 {
        let padding = (origin as u64).wrapping_sub(self.length) % ALIGNMENT as u64;
        self.small.extend(&[0; ALIGNMENT][..padding as usize]);
        let offset = self.length + padding;
        self.length = offset + bytes.len() as u64;
        if bytes.len() < SHARED {
            self.small.extend_from_slice(&bytes);
        } else {
            self.parts.extend([std::mem::take(&mut self.small).into(), bytes]);
        }
        offset
    }

    /// Adds bytes, and gives the buffer view of them.
    pub fn view_of(&mut self, bytes: Bytes) -> String {
        let length = bytes.len();
        format!(r#"{{"buffer":0,"byteOffset":{},"byteLength":{length}}}"#, self.push(bytes, 0))
    }

    /// A checked buffer view, moved. `moved` says where an offset in one of its model's buffers now is, unless that
    /// buffer has no bytes. Extensions for which `keep` is false are left out.
    pub fn moved_view(
        &mut self,
        view: Value<'_>,
        keep: impl Fn(&str) -> bool,
        mut moved: impl FnMut(&mut Self, usize, usize) -> Option<u64>,
    ) -> String {
        let mut find = |binary: &mut Self, range: Value<'_>| {
            moved(binary, range.index("buffer")?, range.index("byteOffset").unwrap_or(0))
        };
        let place = |buffer: u8, offset: u64| {
            vec![
                ("buffer", Some(buffer.to_string())),
                ("byteOffset", (offset > 0).then(|| offset.to_string())),
            ]
        };
        let mut changes = match find(self, view) {
            Some(offset) => place(0, offset),
            None => {
                let offset = self.fallback.next_multiple_of(ALIGNMENT as u64);
                self.fallback = offset + view.index("byteLength").unwrap_or(0) as u64;
                let packing = MESHOPT.into_iter().find(|name| view.extension(name).is_some());
                self.fallback_extension = self.fallback_extension.or(packing);
                if self.is_empty() {
                    // A second buffer needs a first.
                    self.push(Bytes::from_static(&[0; 4]), 0);
                }
                place(1, offset)
            }
        };
        if let Some(extensions) = view.get("extensions") {
            let names: Vec<_> = extensions.members().collect();
            let changed = names.iter().filter_map(|(name, payload)| match &**name {
                name if MESHOPT.contains(&name) => {
                    Some((name, Some(object_with(*payload, &place(0, find(self, *payload)?)))))
                }
                name => (!keep(name)).then_some((name, None)),
            });
            changes.push(("extensions", Some(object_with(extensions, &changed.collect::<Vec<_>>()))));
        }
        object_with(view, &changes)
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The items of `buffers`. The first keeps the other members of `like`.
    pub fn buffers(&self, uri: Option<String>, like: Value<'_>) -> Vec<String> {
        let first = object_with(like, &[("uri", uri), ("byteLength", Some(self.length.to_string()))]);
        let length = self.fallback;
        let mark =
            self.fallback_extension.map(|name| format!(r#","extensions":{{"{name}":{{"fallback":true}}}}"#));
        let second = format!(r#"{{"byteLength":{length}{}}}"#, mark.unwrap_or_default());
        [(self.length, first), (length, second)].into_iter().filter(|it| it.0 > 0).map(|it| it.1).collect()
    }

    pub fn into_parts(mut self) -> Vec<Bytes> {
        self.parts.push(self.small.into());
        self.parts.retain(|part| !part.is_empty());
        self.parts
    }

    /// The pieces of a GLB that holds `json` and these bytes.
    pub fn into_glb(mut self, json: Vec<Bytes>) -> Result<Vec<Bytes>, Problem> {
        // With 28 bytes of headers, this puts the binary chunk at a multiple of eight in the file.
        let written: u64 = json.iter().map(|piece| piece.len() as u64).sum();
        let padded = (written + 4).next_multiple_of(8) - 4;
        let chunk = self.length.next_multiple_of(4);
        self.small.extend(std::iter::repeat_n(0, (chunk - self.length) as usize));
        let total = 20 + padded + if chunk > 0 { 8 + chunk } else { 0 };
        let Ok(total) = u32::try_from(total) else {
            let message = format!("the GLB would be {total} bytes, and the format holds at most 4 GiB");
            return Err(Problem::error(
                Code::LimitExceeded,
                message,
                "Convert to `gltf`, or split the scene.",
            ));
        };
        let head =
            [*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes(), (padded as u32).to_le_bytes(), *b"JSON"];
        let mut parts = vec![head.concat().into()];
        parts.extend(json);
        parts.extend((padded > written).then(|| vec![b' '; (padded - written) as usize].into()));
        parts.extend((chunk > 0).then(|| [(chunk as u32).to_le_bytes(), *b"BIN\0"].concat().into()));
        parts.extend(self.into_parts());
        Ok(parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glb_holds_at_most_4_gib() {
        let glb = |total: u64| {
            let (mut binary, mebibyte) = (Binary::default(), Bytes::from(vec![0; 1 << 20]));
            // The headers and the padded JSON take 32 bytes. The pieces are shared, so this takes little memory.
            while binary.length < total - 32 {
                binary.push(mebibyte.slice(..(total - 32 - binary.length).min(1 << 20) as usize), 0);
            }
            binary
                .into_glb(vec!["{}".into()])
                .map(|parts| parts.iter().map(|it| it.len() as u64).sum::<u64>())
        };
        assert_eq!(glb((4 << 30) - 4), Ok((4 << 30) - 4));
        assert_eq!(glb(4 << 30).unwrap_err().code, Code::LimitExceeded);
    }
}
