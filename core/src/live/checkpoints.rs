//! The methods for checkpoints.

use super::call::{Call, Reply};
use super::project::{mark_disk_changed, require_saved};
use super::saving::flush;
use crate::api::{
    CheckpointCompareRequest, CheckpointCreateRequest, CheckpointCreateResult, CheckpointListResult,
    CheckpointPruneRequest, CheckpointPruneResult, CheckpointRestoreRequest, CheckpointRestoreResult,
    NoParams, Outcome,
};
use crate::history::{Checkpoints, Difference};

fn checkpoints(call: &Call) -> Checkpoints {
    Checkpoints::new(call.root(), call.options())
}

pub(super) async fn list(call: &mut Call, _: NoParams) -> Reply<CheckpointListResult> {
    let listing = call.run(checkpoints(call).list()).await?;
    Ok(Outcome::new(listing.problems, listing.checkpoints[..].into()))
}

pub(super) async fn compare(call: &mut Call, request: CheckpointCompareRequest) -> Reply<Difference> {
    let job = checkpoints(call).compare(&request.earlier, request.later.as_deref());
    Ok(Outcome::clean(call.run(job).await?))
}

pub(super) async fn create(
    call: &mut Call,
    request: CheckpointCreateRequest,
) -> Reply<CheckpointCreateResult> {
    flush(call).await?;
    let created = call.run(checkpoints(call).create(request.name.as_deref(), call.moment.derive(3))).await?;
    Ok(Outcome::clean(CheckpointCreateResult::from(&created)))
}

pub(super) async fn restore(
    call: &mut Call,
    request: CheckpointRestoreRequest,
) -> Reply<CheckpointRestoreResult> {
    require_saved(call).await?;
    let restoration = call.run(checkpoints(call).restore(&request.checkpoint, call.moment.derive(3))).await?;
    mark_disk_changed(call);
    let result = CheckpointRestoreResult::from(&restoration);
    Ok(Outcome::with_warnings(restoration.check.problems, result))
}

pub(super) async fn prune(call: &mut Call, request: CheckpointPruneRequest) -> Reply<CheckpointPruneResult> {
    let named: Vec<_> = request.checkpoints.iter().map(String::as_str).collect();
    let removed = call.run(checkpoints(call).prune(&named, call.moment.time)).await?;
    Ok(Outcome::clean(removed[..].into()))
}
