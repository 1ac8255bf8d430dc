//! The three-way merge, by key, by id and by position. Outside changes, drafts, undo and the git driver all use it.
//!
//! It makes a patch to our side, so the result keeps our layout and every byte that the other side did not change.
//! `values`, `lists` and `sequences` call each other, as JSON values hold each other. What can't be read as a document
//! is merged by `lines`, and Godot's files by `godot`.

mod conflict;
mod contents;
mod diff3;
mod excerpts;
mod file;
pub(crate) mod godot;
mod ids;
mod lines;
mod lists;
mod matching;
mod project;
mod renames;
mod repair;
mod sequences;
mod validate;
mod values;
mod versions;

pub use conflict::{Conflict, MergedFile};
pub(crate) use contents::{difference, merge_contents, merge_structure};
pub(crate) use diff3::hunks;
pub use excerpts::{excerpt, excerpts};
pub use file::{merge_documents, merge_documents_favoring};
pub(crate) use lines::MARKERS;
pub(crate) use lists::{Items, longest_increasing};
pub(crate) use matching::{edits, fingerprint};
pub(crate) use project::project_of;
pub use versions::{Side, Versions};
