//! From staged content to a save's plan, and back.

use super::{Snapshot, Workspace};
use crate::graph::Content;
use crate::hash::Entropy;
use crate::job::{Io, Part};
use crate::json::Tree;
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::save::{FileChange, SaveError, SavePlan, commit};

/// Proof of a save, for [`Workspace::saved`].
#[derive(Clone, Debug)]
pub struct Receipt {
    replaced: Vec<ProjectPath>,
    contents: Vec<(ProjectPath, Option<Content>)>,
}

impl Receipt {
    /// The files that were made, replaced or deleted, sorted.
    pub fn replaced(&self) -> &[ProjectPath] {
        &self.replaced
    }
}

impl Snapshot {
    /// What Save All would do.
    pub fn save_plan(&self) -> Result<SavePlan, Problem> {
        let mut plan = SavePlan::new(self.graph.root.folder.clone());
        for path in self.dirty() {
            let tracked = &self.tracked[&path];
            let content = tracked.staged.as_ref().map(|content| self.checked(&path, content)).transpose()?;
            plan.changes.extend(match (tracked.saved.as_ref().map(Content::digest), content) {
                (None, Some(content)) => Some(FileChange::Create { path, content }),
                (Some(old), Some(content)) => Some(FileChange::Replace { path, old, content }),
                (Some(old), None) => Some(FileChange::Delete { path, old }),
                (None, None) => None,
            });
        }
        if !plan.changes.is_empty() {
            let clean = self.graph.files().filter(|path| !self.is_dirty(path));
            plan.depends =
                clean.filter_map(|path| Some((path.clone(), self.document(path)?.tree().digest()))).collect();
        }
        Ok(plan)
    }

    /// The bytes to save. A document is read back first, so that none is ever written that could not be opened.
    fn checked(&self, path: &ProjectPath, content: &Content) -> Result<Part, Problem> {
        let bytes = content.to_bytes();
        if let Content::Document(_) = content {
            let allowed = self.graph.root.limits.allow(
                Limit::DocumentBytes,
                bytes.len() as u64,
                "bytes in one document",
            );
            allowed.and_then(|()| Tree::parse(&*bytes)).map_err(|problem| problem.in_file(path))?;
        }
        Ok(Part::Bytes(bytes))
    }

    pub(super) async fn save_all(self, io: &Io, entropy: Entropy) -> Result<Receipt, SaveError> {
        let replaced = commit(io, self.save_plan()?, entropy).await?.replaced;
        Ok(Receipt {
            replaced,
            contents: self.dirty().into_iter().map(|path| (path.clone(), self.content(&path))).collect(),
        })
    }
}

impl Workspace {
    /// Learns of a save. A file that was edited again while it was being saved stays dirty.
    pub fn saved(&mut self, receipt: &Receipt) {
        self.current.saves += 1;
        for (path, content) in &receipt.contents {
            self.current
                .tracked
                .get_mut(path)
                .into_iter()
                .for_each(|tracked| tracked.saved = content.clone());
        }
    }
}
