//! What clients are told of a workspace.

use std::sync::Arc;
use std::time::Duration;

use super::Client;
use super::object::Object;
use super::state::State;
use crate::json::{Json, Operation};
use crate::problem::Problem;
use crate::workspace::{Autosave, Delta, Revised, RevisedFile, SaveStatus, Snapshot, Workspace};

/// Whether a change at this place alters what exists, or what is attached to what, and not only a value.
fn is_structural(steps: &[&str]) -> bool {
    match steps {
        ["resources", _, "embedded", inner @ ..] => is_structural(inner),
        ["entities", _, "components", "prefab", "overrides", _, inner @ ..] if !inner.is_empty() => {
            is_structural(&[&["entities", ""], inner].concat())
        }
        []
        | ["resources", ..]
        | ["model" | "asset" | "source" | "heightmap" | "shader" | "material" | "parent"]
        | ["materials" | "layers"]
        | ["materials" | "layers", _]
        | ["layers", _, "material"]
        | ["entities"]
        | ["entities", _]
        | ["entities", _, "id" | "parent" | "components"] => true,
        ["entities", _, "components", _] | ["entities", _, "components", "prefab", ..] => true,
        ["entities", _, "components", _, "resource" | "asset" | "node" | "mesh" | "shape"] => true,
        _ => false,
    }
}

fn needs_restart(file: &RevisedFile) -> bool {
    let steps =
        |it: &Operation| is_structural(&it.path().steps().iter().map(String::as_str).collect::<Vec<_>>());
    match &file.delta {
        Delta::Patched(patch) => patch.iter().any(steps),
        Delta::Replaced => false,
        Delta::Added | Delta::Removed => true,
    }
}

fn step(operation: &Operation) -> Object {
    let (op, value) = match operation {
        Operation::Add { value, .. } => ("add", Some(value)),
        Operation::Replace { value, .. } => ("replace", Some(value)),
        _ => ("remove", None),
    };
    Object::default()
        .with("op", op)
        .with("path", &operation.path().to_string())
        .value("value", value.map(Json::value))
}

fn file(file: &RevisedFile) -> Object {
    let object = Object::default().with("path", &file.path).with("revision", &file.revision);
    match &file.delta {
        Delta::Patched(patch) => object.with("delta", "patched").list("patch", patch.iter().map(step)),
        Delta::Replaced => object.with("delta", "replaced"),
        Delta::Added => object.with("delta", "added"),
        Delta::Removed => object.with("delta", "removed"),
    }
}

/// A revision, without its problems.
pub(super) fn revised(revised: &Revised) -> Object {
    Object::default()
        .with("revision", &revised.revision)
        .with("label", &revised.label)
        .list("files", revised.files.iter().map(file))
        .with("restart", &revised.files.iter().any(needs_restart))
}

pub(super) fn conflicts(snapshot: &Snapshot) -> impl Iterator<Item = Object> {
    snapshot.conflicts().map(|it| {
        let place = Object::default().with("path", &it.path).with("pointer", &it.pointer.to_string());
        let sides = [("base", &it.base), ("ours", &it.ours), ("theirs", &it.theirs)];
        let object = place.with("entity", &it.entity).with("field", &it.field.to_string());
        sides
            .into_iter()
            .fold(object, |object, (key, side)| object.value(key, side.as_ref().map(Json::value)))
    })
}

impl State {
    pub fn save_problems(&self) -> Vec<Problem> {
        match self.keeping.policy.status() {
            SaveStatus::Failed(error) => error.into_problems(),
            _ => Vec::new(),
        }
    }

    pub fn status(&self) -> Object {
        let dirty = self.workspace.as_ref().map(|it| it.dirty()).unwrap_or_default();
        let failure = self.save_problems();
        let status = match self.keeping.autosaves {
            _ if !failure.is_empty() => "failed",
            _ if dirty.is_empty() => "saved",
            true => "saving",
            false => "unsaved",
        };
        Object::default()
            .with("status", status)
            .with("autosave", &self.keeping.autosaves)
            .with("dirty", &dirty)
            .with("failure", &failure)
            .with("unwatched", &self.keeping.unwatched)
    }

    /// Sends the status, if it is not what was last sent.
    pub fn tell_status(&mut self) {
        let status = self.status();
        if std::mem::replace(&mut self.keeping.told, status.clone()) != status {
            self.notify("status", &status, None);
        }
    }

    /// Which document is open, and where it stands.
    pub fn opened(&self) -> Object {
        Object::default()
            .with("root", self.root.as_str())
            .with("opened", &self.workspace.as_ref().map(|it| it.opened()))
            .with("revision", &self.workspace.as_ref().map(|it| it.revision()))
            .and(&self.status())
    }

    /// Makes another workspace the open one, or none.
    pub fn adopt(&mut self, workspace: Option<Workspace>, now: Duration, by: Option<Client>) {
        (self.keeping.policy, self.keeping.unfinished) = (Autosave::default(), None);
        self.keeping.policy.edited(now);
        self.workspace = workspace.map(Arc::new);
        self.obstacles.clear();
        self.keeping.told = self.status();
        self.notify("opened", &self.opened(), by);
    }

    /// Takes the next state of the open workspace, and tells every client but `by` what led there.
    pub fn advance(
        &mut self,
        next: Workspace,
        news: &[Revised],
        cause: &str,
        now: Duration,
        by: Option<Client>,
    ) {
        for it in news {
            let params =
                Object::default().with("cause", cause).and(&revised(it)).with("problems", &it.problems);
            self.notify("changed", &params.list("conflicts", conflicts(&next)), by);
            self.keeping.policy.edited(now);
        }
        let root = next.graph().root().folder().clone();
        let has_moved =
            root != self.root || self.workspace.as_ref().is_some_and(|it| it.opened() != next.opened());
        (self.root, self.workspace) = (root, Some(Arc::new(next)));
        if has_moved {
            self.notify("opened", &self.opened(), None);
        }
    }
}
