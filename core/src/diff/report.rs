//! What a comparison returns.

use serde::Serialize;

use super::lines::unified;
use crate::problem::Problem;

/// How two versions of a file differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileDiff {
    /// What became of the file as a whole.
    pub status: FileStatus,
    /// One for each entity, node or other item that differs.
    pub changes: Vec<ItemDiff>,
    /// The hunks of a unified diff, if the versions were compared by lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<String>,
    /// Why they were not compared by their structure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// What became of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FileStatus {
    /// The bytes are the same.
    Identical,
    /// Only layout, the order of keys, the spelling of values or the ids of Godot's resources differ.
    Equivalent,
    /// The meaning differs, or may.
    Changed,
    /// There is no old version.
    Added,
    /// There is no new version.
    Removed,
}

/// How one entity, node or other item differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ItemDiff {
    /// What became of it.
    pub status: ItemStatus,
    /// What sort of thing it is.
    pub kind: ItemKind,
    /// Its id or path in the new version, or in the old if it was removed.
    pub name: String,
    /// What helps a person to recognise it: an entity's name, or a node's class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its old id or path, if it was renamed or a node was given another parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_name: Option<String>,
    /// If its place among its siblings changed, the one that it now follows, or `""` if it is first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now_after: Option<String>,
    /// The fields that differ. An added item has all of its own, and a removed one has none.
    pub fields: Vec<FieldDiff>,
}

/// What became of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ItemStatus {
    /// Only the new version has it.
    Added,
    /// Only the old version has it.
    Removed,
    /// Both have it.
    Changed,
}

/// The sorts of thing that a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ItemKind {
    /// The file's own fields, outside every other item. It has no name.
    File,
    /// An entity of a world or a prefab.
    Entity,
    /// An item of another list with ids. Its name is the list's place, then its id.
    Item,
    /// A node of a Godot scene.
    Node,
    /// A resource inside a Godot file.
    Resource,
    /// A file that a Godot file uses.
    Dependency,
    /// A signal's connection.
    Connection,
    /// A section of settings, or any other of Godot's.
    Section,
}

/// How one field differs. Values are text in the file's own syntax, so that numbers stay exact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FieldDiff {
    /// Its place in the item: a JSON Pointer, or a property of Godot's with any keys after it in brackets.
    pub field: String,
    /// Where it was, if only its key changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_field: Option<String>,
    /// What it was, unless it is new.
    pub old: Option<String>,
    /// What it is, unless it was removed.
    pub new: Option<String>,
    /// For text of several lines, such as an embedded script, the hunks of a unified diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<String>,
}

impl FileDiff {
    pub(super) fn new(status: FileStatus) -> Self {
        Self { status, changes: Vec::new(), lines: None, note: None }
    }

    /// The result for versions that differ, one of which could not be read.
    pub fn unread(problem: &Problem) -> Self {
        Self { note: Some(format!("not compared: {}", problem.message)), ..Self::new(FileStatus::Changed) }
    }
}

impl ItemDiff {
    pub(super) fn new(status: ItemStatus, kind: ItemKind, name: impl Into<String>) -> Self {
        Self {
            status,
            kind,
            name: name.into(),
            label: None,
            old_name: None,
            now_after: None,
            fields: Vec::new(),
        }
    }

    pub(super) fn is_unchanged(&self) -> bool {
        self.status == ItemStatus::Changed
            && self.fields.is_empty()
            && self.old_name.is_none()
            && self.now_after.is_none()
    }
}

impl ItemStatus {
    pub(super) fn of<T>(versions: &[Option<T>; 2]) -> Self {
        match versions {
            [None, _] => Self::Added,
            [_, None] => Self::Removed,
            _ => Self::Changed,
        }
    }
}

impl FieldDiff {
    pub(super) fn new(field: impl Into<String>, [old, new]: [Option<String>; 2]) -> Self {
        Self { field: field.into(), old_field: None, old, new, lines: None }
    }

    /// Adds the lines that differ, if `texts`, the contents of its two strings, have several.
    pub(super) fn with_lines(mut self, texts: [Option<impl AsRef<str>>; 2]) -> Self {
        let are_strings =
            texts[0].is_some() == self.old.is_some() && texts[1].is_some() == self.new.is_some();
        let [old, new] = texts.each_ref().map(|text| text.as_ref().map_or("", AsRef::as_ref));
        if are_strings && old != new && [old, new].iter().any(|text| text.trim_end().contains('\n')) {
            self.lines = Some(unified(old, new));
        }
        self
    }
}
