//! What clients are told of a workspace.

use super::message::Client;
use super::state::State;
use crate::api::{Cause, Changed, Conflict, Opened, SaveState, Status};
use crate::problem::Problem;
use crate::session::SaveStatus;
use crate::workspace::{Revised, WorkspaceState};

impl State {
    pub fn save_problems(&self) -> Vec<Problem> {
        match self.session.status() {
            SaveStatus::Failed(error) => error.into_problems(),
            _ => Vec::new(),
        }
    }

    pub fn status(&self) -> Status {
        let dirty = self.session.workspace().map(|workspace| workspace.dirty()).unwrap_or_default();
        let failure = self.save_problems();
        let is_autosave_on = self.session.is_autosave_on();
        let status = if !failure.is_empty() {
            SaveState::Failed
        } else if dirty.is_empty() {
            SaveState::Saved
        } else if is_autosave_on {
            SaveState::Saving
        } else {
            SaveState::Unsaved
        };
        Status { status, autosave: is_autosave_on, dirty, failure, unwatched: self.unwatched.clone() }
    }

    /// Sends the status, if it is not what was last sent.
    pub fn notify_status(&mut self) {
        let status = self.status();
        if self.sent_status.as_ref() != Some(&status) {
            self.notify(&status, None);
            self.sent_status = Some(status);
        }
    }

    /// Which document is open, and where it stands.
    pub fn opened(&self) -> Opened {
        let workspace = self.session.workspace();
        Opened {
            root: self.root.as_str().into(),
            opened: workspace.as_ref().map(|workspace| workspace.opened().clone()),
            revision: workspace.as_ref().map(|workspace| workspace.revision()),
            status: self.status(),
        }
    }

    /// Makes another workspace the open one, or none, and tells every client but `by`.
    pub fn adopt(&mut self, workspace: Option<WorkspaceState>, by: Option<Client>) {
        self.document = workspace.as_ref().map(|workspace| workspace.opened().clone());
        match workspace {
            Some(workspace) => self.session.open(workspace),
            None => self.session.close(),
        }
        self.open_problems.clear();
        self.sent_status = Some(self.status());
        self.notify(&self.opened(), by);
    }

    /// Tells every client but `by` of the revisions that led to the workspace as it is, and all of them if it has moved.
    pub fn notify_changed(&mut self, revisions: &[Revised], cause: Cause, by: Option<Client>) {
        let Some(workspace) = self.session.workspace() else { return };
        for revision in revisions {
            let conflicts = workspace.conflicts().map(Conflict::from).collect();
            let problems = revision.problems.clone();
            self.notify(&Changed { cause, revision: revision.into(), problems, conflicts }, by);
        }
        let (root, document) = (workspace.graph().root().folder(), workspace.opened());
        if *root != self.root || Some(document) != self.document.as_ref() {
            (self.root, self.document) = (root.clone(), Some(document.clone()));
            self.notify(&self.opened(), None);
        }
    }

    /// Tells every client of the outside changes that the session has merged.
    pub fn notify_merged(&mut self) {
        while let Some(revision) = self.session.take_merged() {
            self.notify_changed(&[revision], Cause::Outside, None);
        }
    }
}
