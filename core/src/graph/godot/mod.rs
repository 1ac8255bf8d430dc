//! Godot projects in a graph.
//!
//! A folder with a `project.godot` is a project, wherever it is in the root, and has a `res://`, uids and class names of its own.
//! Any file may hold the uid or class that another uses, so a project is read whole when the graph first meets one of its files.
//!
//! What `check` reports in a Godot project:
//!
//! | Severity | When |
//! |---|---|
//! | Error | A scene, resource, setting, `preload`, `extends` or `#include` names a missing file. |
//! | Error | A path has the wrong case, in `load` too. |
//! | Error | Two files have one uid, or a scene uses an id that it does not declare. |
//! | Error | A merge left a conflict marker. |
//! | Error | A scene starts with a byte order mark, or imports from below a `.gdignore`. |
//! | Warning | Git ignores the missing file, so a build probably makes it. |
//! | Warning | A path or a uid is stale, but the other finds the file. |
//! | Warning | A `.import` or `.uid` has lost its file. |
//! | Warning | A selective export preset drops a file that a script needs. |
//! | Warning | A script names a file that was dragged elsewhere. |
//! | Note | Git LFS files are not fetched, or the clone lacks the merge driver. |
//!
//! `.godot` and generated translations need not be there. A move carries a file's `.import` and `.uid`, a
//! table's translations and a model's extracted images, and refuses to part such a companion from its file.

mod implied;
mod links;
mod presets;
mod problems;
mod project;

pub(crate) use project::{GodotProject, companion_owner};

use super::Graph;
use crate::path::{ProjectPath, has_suffix};
use crate::reference::Uid;

pub(super) fn is_script(path: &ProjectPath) -> bool {
    has_suffix(path.as_str(), ".gd") || has_suffix(path.as_str(), ".cs")
}

impl Graph {
    /// The Godot projects that hold any of the graph's files, by folder.
    pub(crate) fn godot_projects(&self) -> impl Iterator<Item = &GodotProject> {
        self.godot.values().map(|project| &**project)
    }

    /// The nearest of those above `path`, which need not exist.
    pub(crate) fn godot_project(&self, path: &ProjectPath) -> Option<&GodotProject> {
        if self.godot.is_empty() {
            return None;
        }
        let path = path.as_str();
        let mut folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""]);
        folders.find_map(|folder| self.godot.get(folder)).map(|project| &**project)
    }

    /// The folder that `res://` stands for at `path`.
    pub(crate) fn godot_folder(&self, path: &ProjectPath) -> Option<&ProjectPath> {
        self.godot_project(path).map(|project| &project.folder)
    }

    /// The files that have `uid` in the project of `file`, sorted. More than one is a problem.
    pub(crate) fn uid_owners(&self, file: &ProjectPath, uid: Uid) -> &[ProjectPath] {
        self.godot_project(file).map_or(&[], |project| project.owners(uid))
    }

    /// The uid by which Godot knows `file`.
    pub(crate) fn uid_of(&self, file: &ProjectPath) -> Option<Uid> {
        self.godot_project(file)?.uids.get(file).map(|(uid, _)| *uid)
    }

    /// Where that uid is written: in the file itself, or in a companion.
    pub(crate) fn uid_holder(&self, file: &ProjectPath) -> Option<&ProjectPath> {
        self.godot_project(file)?.uids.get(file).map(|(_, holder)| holder)
    }

    /// The `.import` and `.uid` files that `file` has.
    pub(crate) fn companions(&self, file: &ProjectPath) -> Vec<ProjectPath> {
        self.godot_project(file).into_iter().flat_map(|project| project.companions(file)).cloned().collect()
    }
}
