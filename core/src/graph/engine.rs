//! The engines whose projects are known by their files.

use crate::job::{Entry, EntryKind};
use crate::path::has_suffix;
use crate::problem::{Code, Problem};

/// The file that makes its folder a Godot project.
pub(crate) const GODOT_PROJECT: &str = "project.godot";
/// Its export presets, which may hold the passwords of signing keys.
pub(crate) const GODOT_PRESETS: &str = "export_presets.cfg";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Engine {
    Godot,
    Unity,
    Unreal,
}

impl Engine {
    /// The engine whose project a folder with these entries is.
    pub fn of_folder(entries: &[Entry]) -> Option<Self> {
        let is_folder = |entry: &&Entry| entry.kind == EntryKind::Folder;
        let has_folder = |name| entries.iter().filter(is_folder).any(|entry| entry.name == name);
        let mut files = entries.iter().filter(|entry| !is_folder(entry)).map(|entry| &*entry.name);
        if files.clone().any(|name| name == GODOT_PROJECT) {
            Some(Self::Godot)
        } else if files.any(|name| has_suffix(name, ".uproject")) {
            Some(Self::Unreal)
        } else {
            (has_folder("Assets") && has_folder("ProjectSettings")).then_some(Self::Unity)
        }
    }

    /// Why nothing can be said about who uses a file in such a project, if its references are not read.
    pub fn refusal(self) -> Option<Problem> {
        let (message, hint) = match self {
            Self::Godot => return None,
            Self::Unity => (
                "this is a Unity project, whose assets name each other by the GUIDs in `.meta` files, and Scenekeep does not read those",
                "Move files and look for their users in Unity's Project window.",
            ),
            Self::Unreal => (
                "this is an Unreal project, whose references are inside `.uasset` and `.umap` files, and Scenekeep does not read those",
                "Move files in Unreal's Content Browser, and look for their users in its Reference Viewer.",
            ),
        };
        Some(Problem::error(Code::Unsupported, message, hint))
    }
}
