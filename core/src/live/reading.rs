//! The methods that look at the workspace.

use std::collections::BTreeSet;

use super::call::{Call, Reply};
use super::error::RpcError;
use super::params::project_path;
use crate::api::{
    Conflict, DraftReport, NoParams, Opened, Outcome, ReadRequest, ReadResult, ReportResult, SceneRequest,
    SceneResult, SnapshotFile, SnapshotRequest, SnapshotResult, SnapshotScope, WholeNumber,
};
use crate::json::Pointer;
use crate::problem::{Code, Problem};
use crate::scene::Scene;
use crate::workspace::{DraftId, Snapshot};

/// The workspace as it is, or one of its drafts.
fn snapshot_of(call: &Call, draft: Option<WholeNumber>) -> Result<Snapshot, RpcError> {
    let workspace = call.workspace()?;
    Ok(match draft {
        Some(id) => Snapshot::clone(workspace.draft(DraftId(id.0))?),
        None => workspace.snapshot(),
    })
}

pub(super) async fn status(call: &mut Call, _: NoParams) -> Reply<Opened> {
    Ok(Outcome::clean(call.state().opened()))
}

pub(super) async fn report(call: &mut Call, _: NoParams) -> Reply<ReportResult> {
    let workspace = call.workspace()?;
    let (report, history) = (workspace.report(), workspace.history());
    let drafts = workspace.drafts().map(|(id, draft)| DraftReport {
        draft: id,
        document: draft.resource().path.clone(),
        within: draft.resource().aliases.clone(),
        revision: draft.revision(),
        unapplied: draft.unapplied(),
    });
    let result = ReportResult {
        opened: call.state().opened(),
        documents: report.documents,
        undo: history.undo_labels().map(String::from).collect(),
        redo: history.redo_labels().map(String::from).collect(),
        conflicts: workspace.conflicts().map(Conflict::from).collect(),
        drafts: drafts.collect(),
    };
    Ok(Outcome::new(report.problems, result))
}

pub(super) async fn read(call: &mut Call, request: ReadRequest) -> Reply<ReadResult> {
    let (snapshot, path) = (snapshot_of(call, request.draft)?, project_path(&request.path)?);
    let absent = |message: String| {
        Problem::error(Code::MissingFile, message, "`report` and `snapshot` show what there is.")
            .in_file(&path)
    };
    let content =
        snapshot.content(&path).ok_or_else(|| absent("it is no open document or edited file".into()))?;
    if request.entity.is_none() && request.pointer.is_none() {
        let file = SnapshotFile::new(&snapshot, &path);
        return Ok(Outcome::clean(ReadResult { file, pointer: None, value: None }));
    }
    let document = content.document().ok_or_else(|| absent("it is no document".into()))?;
    let start = match request.entity {
        Some(id) => document.entity_pointer(&id).ok_or_else(|| absent(format!("it has no entity `{id}`")))?,
        None => Pointer::root(),
    };
    let pointer = start.join(&Pointer::parse(&request.pointer.unwrap_or_default())?);
    let value =
        document.value().at(&pointer).ok_or_else(|| absent(format!("it has nothing at `{pointer}`")))?;
    let file = SnapshotFile::without_content(&snapshot, &path);
    Ok(Outcome::clean(ReadResult { file, pointer: Some(pointer.to_string()), value: Some(value.into()) }))
}

pub(super) async fn snapshot(call: &mut Call, request: SnapshotRequest) -> Reply<SnapshotResult> {
    let snapshot = snapshot_of(call, request.draft)?;
    let (documents, media): (BTreeSet<_>, BTreeSet<_>) =
        snapshot.graph().files().cloned().partition(|path| snapshot.document(path).is_some());
    let held: BTreeSet<_> = documents.into_iter().chain(snapshot.dirty()).collect();
    let result = SnapshotResult {
        revision: snapshot.revision(),
        opened: snapshot.opened().clone(),
        files: held.iter().map(|path| SnapshotFile::new(&snapshot, path)).collect(),
        on_disk: media.difference(&held).cloned().collect(),
        terms: SnapshotScope::CURRENT,
    };
    Ok(Outcome::with_warnings(snapshot.graph().problems(), result))
}

pub(super) async fn scene(call: &mut Call, request: SceneRequest) -> Reply<SceneResult> {
    let snapshot = snapshot_of(call, request.draft)?;
    let path = request.document.as_deref().map(project_path).transpose()?;
    let path = path.unwrap_or_else(|| snapshot.opened().clone());
    if snapshot.document(&path).is_none() {
        let hint = "Open it, or a document that uses it.";
        return Err(Problem::error(Code::MissingFile, "it is no open document", hint).in_file(path).into());
    }
    let scene = Scene::resolve(snapshot.graph(), &path)?;
    let result = SceneResult::new(snapshot.revision(), &scene);
    Ok(Outcome::with_warnings(scene.problems, result))
}
