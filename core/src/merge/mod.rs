//! The three-way merge, by key, by id and by position. Outside changes, drafts, undo and the git driver all use it.
//!
//! It makes a patch to our side, so the result keeps our layout and every byte that the other side did not change.
//! `values`, `lists` and `sequences` call each other, as JSON values hold each other. What can't be read as a document
//! is merged by `lines`, and Godot's files by `godot`.

mod conflict;
mod contents;
mod diff3;
mod file;
mod godot;
mod ids;
mod lines;
mod lists;
mod matching;
mod renames;
mod sequences;
mod validate;
mod values;
mod versions;

pub use conflict::{Conflict, MergedFile};
pub(crate) use contents::{difference, merge_contents, merge_structure};
pub use file::merge_documents;
pub(crate) use lines::MARKERS;
pub use versions::{Side, Versions};
