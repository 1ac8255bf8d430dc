//! The open project: a workspace, and what the panels derive from it.

use eframe::egui::Context;
use scenekeep::document::{Document, Entity};
use scenekeep::scene::{Node, Scene};
use scenekeep::workspace::Report;
use scenekeep::{Problem, ProjectPath, Result, Workspace};

pub struct Project {
    pub workspace: Workspace,
    /// The documents and their problems, as of `report.revision`.
    pub report: Report,
    /// The default level with its prefabs expanded, if there is one and it can be read.
    pub scene: Option<Scene>,
    /// The id of the entity that the inspector shows.
    pub selected: Option<String>,
    /// The document that the dependencies panel shows.
    pub examined: Option<ProjectPath>,
}

impl Project {
    /// Starts autosave and the watcher. Both call back on other threads, and need only wake the window.
    pub fn new(mut workspace: Workspace, context: &Context) -> Result<Self> {
        let (on_status, on_change) = (context.clone(), context.clone());
        workspace.autosave(move |_| on_status.request_repaint())?;
        workspace.watch(move || on_change.request_repaint())?;
        let (report, scene) = derive(&workspace);
        Ok(Self { workspace, report, scene, selected: None, examined: None })
    }

    /// Merges what other programs changed, and returns the warnings and conflicts. It is cheap when nothing has changed.
    pub fn follow(&mut self) -> Result<Vec<Problem>> {
        let outside = self.workspace.poll();
        // Edits, undo and outside changes all make a new revision, so this one test keeps every panel current.
        if self.report.revision != self.workspace.revision() {
            (self.report, self.scene) = derive(&self.workspace);
        }
        Ok(outside?.map(|revised| revised.problems).unwrap_or_default())
    }

    /// The level that is edited, with unsaved changes. Its path is looked up each time, since it can be moved.
    pub fn level(&self) -> Option<(&ProjectPath, &Document)> {
        let path = self.workspace.default_level()?;
        Some((path, self.workspace.document(path)?))
    }

    pub fn entity(&self) -> Option<Entity<'_>> {
        self.level()?.1.entity(self.selected.as_ref()?)
    }

    pub fn nodes(&self) -> &[Node] {
        self.scene.as_ref().map_or(&[], |scene| &scene.nodes)
    }
}

fn derive(workspace: &Workspace) -> (Report, Option<Scene>) {
    let scene = workspace.default_level().and_then(|level| Scene::resolve(workspace.graph(), level).ok());
    (workspace.report(), scene)
}
