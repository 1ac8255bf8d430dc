//! The methods that change the workspace. Each works on a copy, which becomes the session's only if all goes well.

use super::call::{Call, Reply, nothing_open};
use super::error::{RpcCode, RpcError};
use super::listing;
use super::params::project_path;
use super::saving::flush;
use crate::api::{
    self, Cause, CloseRequest, EditRequest, NoParams, NoResult, OpenRequest, Opened, Outcome, PreviewRequest,
    RawJson, RefreshResult, ResolveRequest,
};
use crate::job::Step;
use crate::problem::Result;
use crate::workspace::{Action, Command, Prepared, Revised, Revision, WorkspaceState};

/// A copy of the workspace, to change.
pub(super) fn fork(call: &Call) -> Result<WorkspaceState, RpcError> {
    call.session().fork().ok_or_else(nothing_open)
}

/// Reads an envelope, or a list of them.
pub(super) fn commands(
    call: &Call,
    workspace: &WorkspaceState,
    edits: &RawJson,
) -> Result<Vec<Command>, RpcError> {
    Command::from_envelopes(
        edits.as_str().to_owned(),
        "edits",
        &workspace.opened().folder(),
        call.moment.entropy,
    )
    .map_err(|error| RpcError::caused_by(RpcCode::InvalidParams, error))
}

/// The result of `steps`, which led to `revision`.
pub(super) fn revised(revision: Revision, steps: &[Revised]) -> Outcome<api::Revised> {
    let problems = steps.iter().flat_map(|step| step.problems.clone()).collect();
    Outcome::new(problems, api::Revised::new(revision, steps))
}

/// Makes `next` the session's workspace, and tells the other clients of the `steps` that led there.
pub(super) fn commit(call: &Call, next: WorkspaceState, steps: &[Revised]) -> Outcome<api::Revised> {
    let outcome = revised(next.revision(), steps);
    call.session().commit(next, call.now);
    call.state().notify_changed(steps, Cause::Edit, call.client());
    outcome
}

/// Takes the one step that `prepare` makes.
pub(super) async fn take_step(
    call: &Call,
    is_preview: bool,
    prepare: impl FnOnce(&WorkspaceState) -> Step<Result<Prepared>> + Send,
) -> Reply<api::Revised> {
    let mut next = fork(call)?;
    let prepared = call.run(prepare(&next)).await?;
    let steps = [next.accept(prepared)?];
    Ok(if is_preview { revised(next.revision(), &steps) } else { commit(call, next, &steps) })
}

/// Fails if leaving the open workspace would lose anything, unless the client says to discard it.
async fn check_can_leave(call: &Call, discard: bool) -> Result<(), RpcError> {
    if discard || call.workspace().is_err() {
        return Ok(());
    }
    flush(call).await?;
    Ok(call.workspace()?.all_saved("Save it first, or give `\"discard\": true`.")?)
}

pub(super) async fn open(call: &mut Call, request: OpenRequest) -> Reply<Opened> {
    let document = call.root().at(&project_path(&request.document)?);
    check_can_leave(call, request.discard).await?;
    let job = match request.source {
        Some(source) => WorkspaceState::create(document, source, call.options()),
        None => WorkspaceState::open(document, call.options()),
    };
    let workspace = call.run(job).await?;
    let problems = workspace.graph().problems();
    let mut state = call.state();
    state.adopt(Some(workspace), call.client());
    Ok(Outcome::with_warnings(problems, state.opened()))
}

pub(super) async fn close(call: &mut Call, request: CloseRequest) -> Reply<NoResult> {
    check_can_leave(call, request.discard).await?;
    call.state().adopt(None, call.client());
    Ok(Outcome::clean(NoResult {}))
}

pub(super) async fn edit(call: &mut Call, request: EditRequest) -> Reply<api::Revised> {
    let (mut next, mut steps) = (fork(call)?, Vec::new());
    for command in commands(call, &next, &request.edits)? {
        let prepared = call.run(next.prepare(command)).await?;
        steps.push(next.accept(prepared)?);
    }
    Ok(if request.preview { revised(next.revision(), &steps) } else { commit(call, next, &steps) })
}

pub(super) async fn undo(call: &mut Call, request: PreviewRequest) -> Reply<api::Revised> {
    take_step(call, request.preview, |workspace| workspace.prepare(Action::Undo.into())).await
}

pub(super) async fn redo(call: &mut Call, request: PreviewRequest) -> Reply<api::Revised> {
    take_step(call, request.preview, |workspace| workspace.prepare(Action::Redo.into())).await
}

pub(super) async fn resolve(call: &mut Call, request: ResolveRequest) -> Reply<api::Revised> {
    let path = project_path(&request.path)?;
    take_step(call, request.preview, |workspace| workspace.resolve(&path, request.side)).await
}

pub(super) async fn refresh(call: &mut Call, _: NoParams) -> Reply<RefreshResult> {
    call.workspace()?;
    listing::refresh(call).await?;
    let merged = call.run(call.session().refresh()).await?;
    call.state().notify_changed(merged.as_slice(), Cause::Outside, None);
    let problems = merged.map(|step| step.problems).unwrap_or_default();
    Ok(Outcome::new(problems, RefreshResult { revision: call.workspace()?.revision() }))
}
