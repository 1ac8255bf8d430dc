//! What changed between two versions of a file, by entity, node and field.
//!
//! [`merge`](crate::merge) decides which thing in one version is which in the other. Every field of each pair is then compared,
//! and all that has no partner is reported, so a poor match makes a longer answer and never hides a change. What can't be
//! read as a document or as one of Godot's files is compared by `lines`.

mod document;
mod entities;
mod file;
mod godot;
mod lines;
mod order;
mod report;
#[cfg(test)]
mod tests;

pub use file::{DiffInput, diff_documents, diff_files};
pub use report::{FieldDiff, FileDiff, FileStatus, ItemDiff, ItemKind, ItemStatus};
