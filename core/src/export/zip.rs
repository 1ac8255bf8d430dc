//! Writes an export as a zip. Files are deflated in independent chunks, so that threads share a large one.

use bytes::Bytes;
use flate2::{Compress, Compression, FlushCompress};

use super::feed::{Content, Feed, Portion};
use super::outlet::{Outlet, Output};
use super::zip_records::{Member, end_of_archive};
use super::{ExportPlan, Exported, unless_refused};
use crate::graph::MANIFEST_NAME;
use crate::hash::Entropy;
use crate::job::{Io, Summary};
use crate::parallel;
use crate::path::HostPath;
use crate::problem::{Code, Problem, Result};
use crate::save::{ReadLock, Staging};

const CHUNK: u64 = 512 << 10;
/// An empty last block, which ends a deflate stream.
const END_OF_STREAM: &[u8] = &[3, 0];

/// Carries out `plan`, or adds to its error whatever is wrong with the destination.
pub(super) async fn write(
    io: &Io,
    plan: Result<ExportPlan>,
    destination: &HostPath,
    entropy: Entropy,
) -> Result<Exported> {
    let mut outlet = Outlet::new(io, Output::New(destination.clone()), entropy).await;
    // An export has no `--overwrite` for the hint to offer.
    let refusal = outlet.begin().await.err().map(|problem| match problem.code {
        Code::DestinationExists => Staging::exists(destination).in_file(&problem.path),
        _ => problem,
    });
    let result = async { build(io, unless_refused(plan, refusal)?, &mut outlet).await }.await;
    outlet.close().await;
    result
}

async fn build(io: &Io, plan: ExportPlan, outlet: &mut Outlet) -> Result<Exported> {
    let lock = ReadLock::take(io, &plan.graph.root.folder).await?;
    let rewritten = (0..plan.files.len()).filter(|at| plan.files[*at].rewritten.is_some());
    let mut sources = plan.read_sources(io, rewritten.collect(), None).await?;
    let names = plan.files.iter().map(|file| file.path.as_str()).chain([MANIFEST_NAME]).collect();
    let mut archive = Archive { names, members: Vec::new() };

    let mut feed = Feed::default();
    plan.files.iter().enumerate().for_each(|(at, file)| feed.push(at, Content::of(file)));
    for (at, summary) in archive.add(io, &mut feed, outlet).await?.into_iter().enumerate() {
        if plan.files[at].rewritten.is_none() {
            sources[at] = Some(summary);
        }
    }
    let manifest = plan.confirm(io, lock, sources).await?;
    feed.push(plan.files.len(), Content::Bytes(manifest.to_json().into()));
    archive.add(io, &mut feed, outlet).await?;
    outlet.put([end_of_archive(&archive.members, outlet.size).into()]);
    outlet.publish().await?;
    Ok(Exported { manifest, problems: plan.problems.clone() })
}

struct Archive<'a> {
    names: Vec<&'a str>,
    members: Vec<Member<'a>>,
}

impl Archive<'_> {
    /// Writes all that is in `feed`, and gives the summary of each file.
    async fn add(
        &mut self,
        io: &Io,
        feed: &mut Feed<'_>,
        outlet: &mut Outlet,
    ) -> Result<Vec<Summary>, Problem> {
        let mut summaries = Vec::new();
        loop {
            let portions = feed.next(io, outlet).await?;
            if portions.is_empty() {
                return Ok(summaries);
            }
            let results =
                feed.process(&portions, |it| parallel::map(it.chunks(CHUNK), |chunk| deflate(&chunk)));
            for (portion, (pieces, summary)) in portions.iter().zip(results) {
                self.place(portion, pieces.into_iter().collect::<Result<_, _>>()?, outlet)?;
                summaries.extend(summary);
            }
        }
    }

    fn place(
        &mut self,
        portion: &Portion,
        mut pieces: Vec<Bytes>,
        outlet: &mut Outlet,
    ) -> Result<(), Problem> {
        pieces.extend(portion.is_last().then_some(Bytes::from_static(END_OF_STREAM)));
        let size = |pieces: &[Bytes]| pieces.iter().map(|piece| piece.len() as u64).sum::<u64>();
        let is_stored = portion.is_whole() && size(&pieces) >= portion.file_size;
        if is_stored {
            pieces = vec![portion.bytes.clone()];
        }
        if portion.start == 0 {
            let (name, is_whole) = (self.names[portion.file], portion.is_whole());
            self.members.push(Member::new(name, outlet.size, portion.file_size, is_stored, is_whole)?);
        }
        let member = &mut self.members[portion.file];
        member.add(&portion.bytes, size(&pieces));
        outlet.put((portion.start == 0).then(|| member.local_header().into()));
        outlet.put(pieces);
        outlet.put((portion.is_last() && !portion.is_whole()).then(|| member.descriptor().into()));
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
