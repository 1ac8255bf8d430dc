//! Keeps a document's references true when it is read into another folder.

use crate::document::Document;
use crate::json::Tree;
use crate::path::{ProjectPath, is_absolute};
use crate::problem::Problem;
use crate::reference::{Base, Providers};

/// Stands for the world's folder, at the start of a name, until its place is known. No file has such a name.
pub(super) const BESIDE: &str = "\0beside/";

/// `tree`, which lay at `from`, as it must be at `to`.
pub(super) fn rebased(
    tree: Tree,
    from: &ProjectPath,
    to: &ProjectPath,
    providers: &Providers,
) -> Result<Tree, Problem> {
    Document::new(from, tree, providers).renamed(|reference| {
        if let Some(name) = reference.name.strip_prefix(BESIDE) {
            return Some(name.into());
        }
        let name = reference.name.replace('\\', "/");
        if from.folder() == to.folder()
            || reference.base != Base::Document
            || is_absolute(&name)
            || name.contains("://")
        {
            return None;
        }
        Some(match from.folder().join(&name) {
            Ok(target) => target.relative_to(&to.folder()),
            // It leads out of the root, and must lead to the same place.
            Err(_) => format!("{}/{name}", from.folder().relative_to(&to.folder())),
        })
    })
}
