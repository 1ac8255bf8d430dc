//! The methods that describe, compare and merge files.

use super::call::{Call, Reply};
use super::error::{RpcCode, RpcError};
use super::project::{mark_disk_changed, require_saved};
use super::tools::{check_may_overwrite, run_on_edits, source_and_options};
use crate::api::{DiffRequest, DiffResult, InfoRequest, InfoResult, MergeRequest, MergeResult, Outcome};
use crate::diff::{DiffInput, diff_files};
use crate::graph::read_whole;
use crate::limits::Limits;
use crate::merge::Versions;
use crate::project::merge_files_favoring;

pub(super) async fn info(call: &mut Call, request: InfoRequest) -> Reply<InfoResult> {
    let (source, options) = source_and_options(call, request.source.as_deref(), None, None);
    let mut info = run_on_edits(call, crate::info::info(source, options)).await?;
    Ok(Outcome::new(std::mem::take(&mut info.problems), info.into()))
}

pub(super) async fn diff(call: &mut Call, request: DiffRequest) -> Reply<DiffResult> {
    let (new, options) = source_and_options(call, Some(&request.new), None, None);
    let old = match (request.old, request.old_bytes) {
        (Some(old), None) => DiffInput::File(call.host_path(&old)),
        (None, Some(bytes)) => DiffInput::Bytes(bytes.0),
        (None, None) if matches!(call.io.inspect(vec![new.clone()]).await[0], Ok(None)) => DiffInput::Absent,
        (None, None) => {
            let limits =
                call.workspace().map_or_else(|_| Limits::default(), |open| *open.graph().root().limits());
            DiffInput::Bytes(read_whole(&call.io, new.clone(), &limits).await?)
        }
        (Some(_), Some(_)) => {
            return Err(RpcError::new(
                RpcCode::InvalidParams,
                "`old` and `oldBytes` exclude each other",
                "Give one.",
            ));
        }
    };
    let diff = run_on_edits(call, diff_files(old, DiffInput::File(new.clone()), new, options)).await?;
    Ok(Outcome::clean(diff.into()))
}

pub(super) async fn merge(call: &mut Call, request: MergeRequest) -> Reply<MergeResult> {
    let (ours, options) = source_and_options(call, Some(&request.ours), None, None);
    check_may_overwrite(call, &ours)?;
    // The merge goes by the disk, and would leave out edits that are not there.
    let is_edited = |path| call.workspace().is_ok_and(|workspace| workspace.dirty().contains(&path));
    if ours.inside(&call.root()).is_some_and(is_edited) {
        require_saved(call).await?;
    }
    let files =
        Versions { base: call.host_path(&request.base), ours, theirs: call.host_path(&request.theirs) };
    let place = request.path.map(|path| call.host_path(&path));
    let merged =
        call.run(merge_files_favoring(files, place, request.favor, options, call.moment.entropy)).await?;
    mark_disk_changed(call);
    Ok(Outcome::new(merged.problems, merged.conflicts[..].into()))
}
