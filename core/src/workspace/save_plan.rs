//! From staged content to a save's plan.

use std::collections::{BTreeMap, BTreeSet};

use super::{SaveScope, Snapshot};
use crate::graph::Content;
use crate::job::{Io, Part};
use crate::json::Tree;
use crate::limits::Limit;
use crate::parallel;
use crate::path::{ProjectPath, fold};
use crate::problem::{Error, Problem, Result};
use crate::save::{FileChange, SavePlan};

/// Among more unsaved files than this, the ones that a save needs are not picked out.
const MOST_TRIED: usize = 32;

impl Snapshot {
    /// What saving the staged changes in `scope` would do.
    pub fn save_plan(&self, scope: &SaveScope) -> Result<SavePlan> {
        self.plan(&self.targets(scope), scope)
    }

    pub(super) fn targets(&self, scope: &SaveScope) -> BTreeSet<ProjectPath> {
        match scope {
            SaveScope::Files(paths) => paths.iter().filter(|path| self.is_dirty(path)).cloned().collect(),
            _ => self.dirty().into_iter().collect(),
        }
    }

    pub(super) fn plan(&self, targets: &BTreeSet<ProjectPath>, scope: &SaveScope) -> Result<SavePlan> {
        let clashes = targets.iter().filter_map(|path| self.clashes.get(path));
        Error::unless_clean(clashes.flat_map(|clash| clash.problems.clone()).collect())?;
        self.graph.root.limits.allow(Limit::Documents, targets.len() as u64, "files in one save")?;

        let mut plan = SavePlan::new(self.graph.root.folder.clone());
        // Where case is folded, making one name and deleting the other would delete the file.
        let spelling = |path: &ProjectPath| (path.folder(), fold(path.name()).into_owned());
        let mut deleted: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for path in targets.iter().filter(|path| self.content(path).is_none()) {
            let old = self.saved_content(path).map(|saved| (path.clone(), saved.digest()));
            deleted.entry(spelling(path)).or_default().extend(old);
        }
        let written = parallel::each(&Vec::from_iter(targets), |&path| {
            let content = self.checked(path, &self.content(path)?);
            let is_migrated = |saved: &Content| saved.document().is_some_and(|it| it.is_migrated());
            Some((path.clone(), content, self.saved_content(path).map(|it| (it.digest(), is_migrated(&it)))))
        });
        for (path, content, saved) in written.into_iter().flatten() {
            let content = content?;
            if let Some((old, is_migrated)) = saved {
                plan.migrated.extend(is_migrated.then(|| path.clone()));
                plan.changes.push(FileChange::Replace { path, old, content });
            } else if let Some((from, old)) = deleted.get_mut(&spelling(&path)).and_then(Vec::pop) {
                plan.changes.push(FileChange::Replace { path: from.clone(), old, content });
                plan.changes.push(FileChange::Respell { path: from, name: path.name().into() });
            } else {
                plan.changes.push(FileChange::Create { path, content });
            }
        }
        plan.changes
            .extend(deleted.into_values().flatten().map(|(path, old)| FileChange::Delete { path, old }));

        let read: BTreeSet<_> = match scope {
            SaveScope::All if !targets.is_empty() => self.graph.files().cloned().collect(),
            _ => targets.iter().flat_map(|path| self.graph.dependencies(path)).collect(),
        };
        // Damage or a conflict that has been reported is a problem that was already there, and those block no save.
        let is_sound =
            |path: &&ProjectPath| !self.unreadable.contains(*path) && !self.clashes.contains_key(*path);
        let depends = parallel::each(&Vec::from_iter(read.difference(targets).filter(is_sound)), |&path| {
            Some((path.clone(), self.saved_content(path)?.document()?.stored().digest()))
        });
        plan.depends.extend(depends.into_iter().flatten());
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

    /// The errors that the disk would gain if only `saved` were saved, and that saving everything would not bring.
    async fn errors_with_only(&self, io: &Io, saved: &BTreeSet<ProjectPath>) -> Result<Vec<Problem>> {
        let mut disk = self.graph.clone();
        disk.update(
            io,
            self.dirty().into_iter().map(|path| (path.clone(), self.saved_content(&path))).collect(),
        )
        .await?;
        let mut mixed = disk.clone();
        let update =
            mixed.update(io, saved.iter().map(|path| (path.clone(), self.content(path))).collect()).await?;
        let mut errors = mixed.new_problems(&disk, update, &[]);
        errors.retain(Problem::is_error);
        if !errors.is_empty() {
            let key = |problem: &Problem| (problem.path.clone(), problem.message.clone());
            let anyway: BTreeSet<_> = self.graph.problems().iter().map(key).collect();
            errors.retain(|problem| !anyway.contains(&key(problem)));
        }
        Ok(errors)
    }

    /// Refuses to save `targets` if they need other staged files, and names those.
    pub(super) async fn stand_alone(&self, io: &Io, targets: &BTreeSet<ProjectPath>) -> Result<()> {
        let mut needed = BTreeSet::from_iter(self.dirty());
        if targets.is_empty() || needed == *targets {
            return Ok(());
        }
        let errors = self.errors_with_only(io, targets).await?;
        let Some(first) = errors.first() else { return Ok(()) };
        let mut list = format!("some of the {} other unsaved files", needed.len() - targets.len());
        if needed.len() <= MOST_TRIED {
            // Leaving one file out may free another, so it goes on until none can be.
            let mut count = usize::MAX;
            while std::mem::replace(&mut count, needed.len()) > needed.len() {
                for path in &needed - targets {
                    needed.remove(&path);
                    if !self.errors_with_only(io, &needed).await?.is_empty() {
                        needed.insert(path);
                    }
                }
            }
            let names: Vec<_> = needed.difference(targets).map(|path| format!("`{path}`")).collect();
            list = format!("the unsaved {}", names.join(", "));
        }
        let message = format!("it can't be saved alone, because it needs {list}");
        let problem = Problem::error(first.code, message, "Use Save All, or save those files with it.");
        Err(Error::from(problem.in_file(targets.first().unwrap_or(&self.opened))).and(errors))
    }
}
