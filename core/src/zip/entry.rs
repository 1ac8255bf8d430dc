//! The content of one file in a zip, a piece at a time.

use std::ops::Range;

use flate2::{Decompress, FlushDecompress, Status};

use crate::job::{Failure, FailureKind, Io};
use crate::path::HostPath;

/// The most that is read, or inflated, at once.
const PIECE: u64 = 1 << 20;
/// APPNOTE.TXT 4.3.7: the size of a local file header, which ends with the lengths of its name and its extra field.
const LOCAL_HEADER: u64 = 30;

pub(super) struct Entry {
    /// Its name as the zip spells it.
    pub name: Box<str>,
    pub local_header_offset: u64,
    pub is_deflated: bool,
    pub compressed_size: u64,
    pub size: u64,
    pub crc_32: u32,
}

fn damaged(cause: &str) -> Failure {
    Failure::new(FailureKind::Other, cause)
}

impl Entry {
    /// Hands `take` the content in order, as far as `end` at least. If that is all of it, its size and CRC are checked.
    pub async fn read(
        &self,
        io: &Io,
        zip: &HostPath,
        end: u64,
        mut take: impl FnMut(&[u8]) + Send,
    ) -> Result<(), Failure> {
        let mut stored = self.stored_range(io, zip).await?;
        let mut inflater = self.is_deflated.then(|| Decompress::new(false));
        let (mut crc, mut done, mut is_ended) = (crc32fast::Hasher::new(), 0, !self.is_deflated);
        let mut inflated = Vec::with_capacity(if self.is_deflated {
            end.min(self.size).clamp(4096, PIECE) as usize
        } else {
            0
        });
        while !stored.is_empty() {
            io.check_cancelled().map_err(|_| FailureKind::Other)?;
            let next = stored.start..stored.end.min(stored.start.saturating_add(end.clamp(4096, PIECE)));
            let (bytes, _) = io.read(vec![(zip.clone(), next.clone())]).await.remove(0)?;
            if bytes.len() as u64 != next.end - next.start {
                return Err(damaged("its content lies past the end of the zip"));
            }
            stored.start = next.end;
            let mut rest = &bytes[..];
            loop {
                let piece = match &mut inflater {
                    None => std::mem::take(&mut rest),
                    Some(inflater) => {
                        let before = inflater.total_in();
                        inflated.clear();
                        let status = inflater.decompress_vec(rest, &mut inflated, FlushDecompress::None);
                        is_ended |= status.map_err(|_| damaged("it can't be inflated"))? == Status::StreamEnd;
                        rest = &rest[(inflater.total_in() - before) as usize..];
                        &inflated[..]
                    }
                };
                if piece.is_empty() {
                    break;
                }
                done += piece.len() as u64;
                if done > self.size {
                    return Err(damaged("it is longer than the zip says"));
                }
                crc.update(piece);
                take(piece);
                if end <= done && end < self.size {
                    return Ok(());
                }
            }
        }
        if !is_ended || (done, crc.finalize()) != (self.size, self.crc_32) {
            return Err(damaged("its size or CRC is not what the zip says"));
        }
        Ok(())
    }

    /// Where the stored bytes are. A program that unpacks a stream goes by the local header's name, so that must agree.
    async fn stored_range(&self, io: &Io, zip: &HostPath) -> Result<Range<u64>, Failure> {
        let (start, name) = (self.local_header_offset, self.name.as_bytes());
        let name_end = start.saturating_add(LOCAL_HEADER + name.len() as u64);
        let (header, _) = io.read(vec![(zip.clone(), start..name_end)]).await.remove(0)?;
        let length = |offset: usize| u16::from_le_bytes([header[offset], header[offset + 1]]);
        let has_name =
            header.get(LOCAL_HEADER as usize..) == Some(name) && usize::from(length(26)) == name.len();
        if !header.starts_with(b"PK\x03\x04") || !has_name {
            return Err(damaged("its header is not where the zip says"));
        }
        let content = name_end.saturating_add(length(28).into());
        Ok(content..content.saturating_add(self.compressed_size))
    }
}
