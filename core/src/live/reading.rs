//! The methods that look at the workspace.

use std::collections::BTreeSet;

use super::call::{Answer, Call, Method, method};
use super::fault::Fault;
use super::greeting::snapshot_terms;
use super::news::conflicts;
use super::object::Object;
use crate::graph::Address;
use crate::json::Pointer;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::workspace::Snapshot;

pub(super) const METHODS: &[Method] = &[
    method!("status" Look [] status),
    method!("report" Look [] report),
    method!("read" Look ["path", "entity", "pointer", "draft"] read),
    method!("snapshot" Look ["draft"] snapshot),
];

/// The workspace as it is, or one of its drafts.
fn subject(call: &Call) -> Result<Snapshot, Fault> {
    let workspace = call.workspace()?;
    Ok(match call.param("draft") {
        Some(_) => Snapshot::clone(workspace.draft(call.draft()?)?),
        None => workspace.snapshot(),
    })
}

fn standing(snapshot: &Snapshot, path: &ProjectPath) -> Object {
    Object::default().with("revision", &snapshot.revision_of(path)).with("dirty", &snapshot.is_dirty(path))
}

async fn status(call: &mut Call) -> Answer {
    Ok(Object::outcome(&[]).and(&call.state().opened()))
}

async fn report(call: &mut Call) -> Answer {
    let workspace = call.workspace()?;
    let (report, history) = (workspace.report(), workspace.history());
    let drafts = workspace.drafts().map(|(id, draft)| {
        let Address { path, aliases } = draft.resource();
        let object = Object::default().with("draft", &id).with("document", path).with("within", aliases);
        object.with("revision", &draft.revision()).with("unapplied", &draft.unapplied())
    });
    Ok(Object::outcome(&report.problems)
        .and(&call.state().opened())
        .with("documents", &report.documents)
        .with("undo", &history.undo_labels().collect::<Vec<_>>())
        .with("redo", &history.redo_labels().collect::<Vec<_>>())
        .list("conflicts", conflicts(&workspace))
        .list("drafts", drafts))
}

async fn read(call: &mut Call) -> Answer {
    let (snapshot, path) = (subject(call)?, call.path("path")?);
    let absent = |message: String| {
        Problem::error(Code::MissingFile, message, "`report` and `snapshot` show what there is.")
            .in_file(&path)
    };
    let content =
        snapshot.content(&path).ok_or_else(|| absent("it is no open document or edited file".into()))?;
    let result = Object::outcome(&[]).and(&standing(&snapshot, &path));
    let (entity, pointer) = (call.text("entity")?, call.text("pointer")?);
    if entity.is_none() && pointer.is_none() {
        return Ok(result.and(&Object::file(&path, Some(&content))));
    }
    let document = content.document().ok_or_else(|| absent("it is no document".into()))?;
    let start = match entity {
        Some(id) => document.entity_pointer(&id).ok_or_else(|| absent(format!("it has no entity `{id}`")))?,
        None => Pointer::root(),
    };
    let pointer = start.join(&Pointer::parse(&pointer.unwrap_or_default())?);
    let value =
        document.value().at(&pointer).ok_or_else(|| absent(format!("it has nothing at `{pointer}`")))?;
    Ok(result.with("path", &path).with("pointer", &pointer.to_string()).value("value", Some(value)))
}

async fn snapshot(call: &mut Call) -> Answer {
    let snapshot = subject(call)?;
    let (documents, media): (BTreeSet<_>, BTreeSet<_>) =
        snapshot.graph().files().cloned().partition(|path| snapshot.document(path).is_some());
    let held: BTreeSet<_> = documents.into_iter().chain(snapshot.dirty()).collect();
    let file = |path| Object::file(path, snapshot.content(path).as_ref()).and(&standing(&snapshot, path));
    Ok(Object::despite(&snapshot.graph().problems())
        .with("revision", &snapshot.revision())
        .with("opened", snapshot.opened())
        .list("files", held.iter().map(file))
        .with("onDisk", &media.difference(&held).collect::<Vec<_>>())
        .and(&snapshot_terms()))
}
