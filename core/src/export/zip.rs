//! Writes an export as a zip. Files are deflated in independent chunks, so that threads share a large one.

use bytes::Bytes;
use flate2::{Compress, Compression, FlushCompress};

use super::Exported;
use super::plan::{ExportPlan, unless_refused};
use super::zip_records::{CompressionMethod, ZipEntry, central_directory};
use crate::graph::MANIFEST_NAME;
use crate::hash::Entropy;
use crate::job::{Io, Summary};
use crate::output::Staging;
use crate::output::{ChunkReader, Content, Segment};
use crate::output::{OutputTarget, OutputWriter};
use crate::parallel;
use crate::path::HostPath;
use crate::problem::{Code, Problem, Result};
use crate::save::ReadLock;

const DEFLATE_CHUNK_SIZE: u64 = 512 << 10;
/// An empty last block, which ends a deflate stream.
const END_OF_STREAM: &[u8] = &[3, 0];

/// Carries out `plan`, or adds to its error whatever is wrong with the destination.
pub(super) async fn write(
    io: &Io,
    plan: Result<ExportPlan>,
    destination: &HostPath,
    entropy: Entropy,
) -> Result<Exported> {
    let mut writer = OutputWriter::new(io, OutputTarget::New(destination.clone()), entropy).await;
    // An export has no option to overwrite, so the hint must not offer one.
    let refusal = writer.begin().await.err().map(|problem| match problem.code {
        Code::DestinationExists => Staging::exists(destination).in_file(&problem.path),
        _ => problem,
    });
    let result = async { build(io, unless_refused(plan, refusal)?, &mut writer).await }.await;
    writer.close().await;
    result
}

async fn build(io: &Io, plan: ExportPlan, writer: &mut OutputWriter) -> Result<Exported> {
    let lock = ReadLock::take(io, &plan.graph.root.location.folder).await?;
    let rewritten = (0..plan.files.len()).filter(|at| plan.files[*at].rewritten.is_some());
    let mut sources = plan.read_sources(io, rewritten.collect(), None).await?;
    let names = plan.files.iter().map(|file| file.path.as_str()).chain([MANIFEST_NAME]).collect();
    let mut archive = Archive { names, executables: plan.executables(io).await?, entries: Vec::new() };

    let mut reader = ChunkReader::default();
    plan.files.iter().enumerate().for_each(|(at, file)| reader.push(at, file.content()));
    for (at, summary) in archive.add(io, &mut reader, writer).await?.into_iter().enumerate() {
        if plan.files[at].rewritten.is_none() {
            sources[at] = Some(summary);
        }
    }
    let manifest = plan.confirm(io, lock, sources).await?;
    reader.push(plan.files.len(), Content::Bytes(manifest.to_json().into()));
    archive.add(io, &mut reader, writer).await?;
    writer.queue([central_directory(&archive.entries, writer.size).into()]);
    writer.publish().await?;
    Ok(Exported { manifest, problems: plan.problems.clone() })
}

struct Archive<'a> {
    names: Vec<&'a str>,
    /// By file. The manifest has no place here.
    executables: Vec<bool>,
    entries: Vec<ZipEntry<'a>>,
}

impl Archive<'_> {
    /// Writes all that is in `reader`, and returns the summary of each file.
    async fn add(
        &mut self,
        io: &Io,
        reader: &mut ChunkReader<'_>,
        writer: &mut OutputWriter,
    ) -> Result<Vec<Summary>, Problem> {
        let mut summaries = Vec::new();
        loop {
            let segments = reader.next(io, writer).await?;
            if segments.is_empty() {
                return Ok(summaries);
            }
            let results = reader.process(&segments, |segment| {
                parallel::map(segment.chunks(DEFLATE_CHUNK_SIZE), |chunk| deflate(&chunk))
            });
            for (segment, (pieces, summary)) in segments.iter().zip(results) {
                self.write_segment(segment, pieces.into_iter().collect::<Result<_, _>>()?, writer)?;
                summaries.extend(summary);
            }
        }
    }

    /// Writes the next `segment` of a file, which was deflated to `pieces`.
    fn write_segment(
        &mut self,
        segment: &Segment,
        mut pieces: Vec<Bytes>,
        writer: &mut OutputWriter,
    ) -> Result<(), Problem> {
        if segment.is_last() {
            pieces.push(Bytes::from_static(END_OF_STREAM));
        }
        let size = |pieces: &[Bytes]| pieces.iter().map(|piece| piece.len() as u64).sum::<u64>();
        let is_stored = segment.is_whole() && size(&pieces) >= segment.file_size;
        if is_stored {
            pieces = vec![segment.bytes.clone()];
        }
        if segment.start == 0 {
            self.entries.push(ZipEntry {
                file_name: self.names[segment.file],
                local_header_offset: writer.size,
                compression_method: if is_stored {
                    CompressionMethod::Stored
                } else {
                    CompressionMethod::Deflated
                },
                has_data_descriptor: !segment.is_whole(),
                is_executable: self.executables.get(segment.file) == Some(&true),
                uncompressed_size: segment.file_size,
                compressed_size: 0,
                crc_32: 0,
            });
        }
        let entry = &mut self.entries[segment.file];
        entry.update(&segment.bytes, size(&pieces));
        if segment.start == 0 {
            writer.queue([entry.local_file_header()?.into()]);
        }
        writer.queue(pieces);
        if segment.is_last() && entry.has_data_descriptor {
            writer.queue([entry.data_descriptor().into()]);
        }
        Ok(())
    }
}

/// Blocks that end on a byte and are not the last, so that those of the next chunk can follow.
fn deflate(chunk: &[u8]) -> Result<Bytes, Problem> {
    // A fresh state each time: what an earlier chunk left in the window must not change the result.
    let mut state = Compress::new(Compression::new(6), false);
    let mut out = Vec::with_capacity(chunk.len() + chunk.len() / 4 + 1024);
    let is_done = state.compress_vec(chunk, &mut out, FlushCompress::Sync).is_ok();
    if !is_done || state.total_in() != chunk.len() as u64 || out.len() == out.capacity() {
        return Err(Problem::error(Code::Io, "can't compress a file", "Export to a folder."));
    }
    out.shrink_to_fit();
    Ok(out.into())
}
