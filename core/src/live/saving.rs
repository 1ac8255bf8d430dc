//! The methods that save, and what the session does by itself.

use std::time::Duration;

use super::call::{Call, Method, Reply, method};
use super::error::RpcError;
use super::params::project_path;
use super::state::{State, Task};
use crate::api::{
    self, AutosaveRequest, Cause, FlushResult, NoParams, NoResult, Outcome, Revised, SaveAsRequest,
    SaveResult, SavedFiles,
};
use crate::session::SaveRequest;

static AUTOSAVE: Method = method!("autosave", AnyClient, NoParams, NoResult, autosave);
static MERGE: Method = method!("merge", AnyClient, NoParams, NoResult, merge_changes);

/// Returns the session's own work, if any is due: a save that has been reviewed, then a merge, then an autosave.
pub(super) fn upkeep(state: &mut State, now: Duration) -> Option<Task> {
    state.session.tick(now);
    let is_autosave_due = state.session.poll_autosave();
    state.notify_status();
    if state.review.is_some() {
        state.take_reviewed_task(now)
    } else if state.session.is_merge_due() {
        Some(Task::own(&MERGE))
    } else {
        is_autosave_due.then(|| Task::own(&AUTOSAVE))
    }
}

async fn merge_changes(call: &mut Call, _: NoParams) -> Reply<NoResult> {
    call.run(call.session().merge_changes()).await?;
    call.state().notify_merged();
    Ok(Outcome::clean(NoResult {}))
}

/// Tasks run one at a time, and clients are told of each revision, so autosave may merge as a flush does.
async fn autosave(call: &mut Call, _: NoParams) -> Reply<NoResult> {
    flush(call).await.map(|()| Outcome::clean(NoResult {}))
}

async fn run_save(call: &Call, request: SaveRequest) -> Reply<SaveResult> {
    call.workspace()?;
    let receipt = call.run(call.session().save(request, call.moment)).await?;
    let revisions = Vec::from_iter(receipt.revised().cloned());
    let client = call.client();
    call.state().notify_changed(&revisions, Cause::Save, client);
    let revised = Revised::new(call.workspace()?.revision(), &revisions);
    let files = SavedFiles { replaced: receipt.replaced().to_vec(), unreplaced: Vec::new() };
    Ok(Outcome::new(receipt.problems().to_vec(), SaveResult { revised, files }))
}

pub(super) async fn save(call: &mut Call, request: api::SaveRequest) -> Reply<SaveResult> {
    run_save(call, request.paths.map_or(SaveRequest::All, SaveRequest::Files)).await
}

pub(super) async fn save_as(call: &mut Call, request: SaveAsRequest) -> Reply<SaveResult> {
    let document = match &request.document {
        Some(name) => project_path(name)?,
        None => call.workspace()?.opened().clone(),
    };
    let destination = call.host_path(&request.destination);
    run_save(call, SaveRequest::As { document, destination, replacing: request.replacing }).await
}

pub(super) async fn set_autosave(call: &mut Call, request: AutosaveRequest) -> Reply<NoResult> {
    call.session().set_autosave(request.on);
    Ok(Outcome::clean(NoResult {}))
}

pub(super) async fn flush_all(call: &mut Call, _: NoParams) -> Reply<FlushResult> {
    flush(call).await?;
    let unsaved = call.workspace().map(|workspace| workspace.unsaved()).unwrap_or_default();
    Ok(Outcome::clean(FlushResult { unsaved }))
}

/// Saves now what autosave would have saved later. Without autosave it does nothing.
pub(super) async fn flush(call: &Call) -> Result<(), RpcError> {
    let flushed = call.run(call.session().flush(call.moment)).await;
    call.state().notify_merged();
    Ok(flushed?)
}

/// Flushes before an export. A save that fails is shown by the status, and the export may then be the only way to get
/// the work out. So this fails only to put the task off until the save has been reviewed.
pub(super) async fn flush_before_export(call: &Call) -> Result<(), RpcError> {
    let flushed = flush(call).await;
    if call.state().review.is_some() { flushed } else { Ok(()) }
}
