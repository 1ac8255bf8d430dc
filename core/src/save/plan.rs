use std::collections::{BTreeMap, BTreeSet};

use super::{SaveError, Saved, commit};
use crate::hash::Digest;
use crate::job::{Part, Step};
use crate::path::{HostPath, ProjectPath};
use crate::time::Moment;

/// One operation of a save. Each digest is that of the content which the caller last saw on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum FileChange {
    /// Makes a file, and any folders above it. It never replaces one.
    Create { path: ProjectPath, content: Part },
    /// Gives a file new content. It keeps its permissions.
    Replace { path: ProjectPath, old: Digest, content: Part },
    /// Moves a file. It never replaces one.
    Move { from: ProjectPath, to: ProjectPath, old: Digest },
    /// Changes only the case or Unicode form of a file's or folder's own name. The plan's other paths, those inside
    /// that folder included, use the old spelling.
    Respell { path: ProjectPath, name: String },
    /// Removes a file.
    Delete { path: ProjectPath, old: Digest },
}

/// Changes to files that happen together or not at all.
///
/// ```
/// use scenekeep_core::job::{MemoryHost, Part};
/// use scenekeep_core::save::{FileChange, SavePlan};
/// use scenekeep_core::{Digest, Entropy, HostPath, Moment, Time};
///
/// let mut host = MemoryHost::from_iter([("/game/a.lua", "old")]);
/// let mut plan = SavePlan::new(HostPath::new("/game"));
/// plan.changes.push(FileChange::Move { from: "a.lua".parse()?, to: "scripts/a.lua".parse()?, old: Digest::of(b"old") });
/// plan.changes.push(FileChange::Create { path: "b.lua".parse()?, content: Part::Bytes("new".into()) });
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// plan.commit(moment).run(&mut host)?;
/// assert_eq!(host.get("/game/scripts/a.lua").unwrap(), "old");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavePlan {
    /// The project's root.
    pub root: HostPath,
    /// What to do. No path may be in two of them, except that one may also be respelled.
    pub changes: Vec<FileChange>,
    /// The other files that the changes were validated against. The save is refused if one has changed.
    pub depends: BTreeMap<ProjectPath, Digest>,
    /// Whether a replaced file is kept as `NAME.bak`, and a deleted one in `.scenekeep/deleted`. It is on by default.
    pub backups: bool,
    /// Files that change format, whose backup is refreshed however recent it is.
    pub migrated: BTreeSet<ProjectPath>,
}

impl SavePlan {
    /// A plan that changes nothing.
    pub fn new(root: HostPath) -> Self {
        Self { root, changes: Vec::new(), depends: BTreeMap::new(), backups: true, migrated: BTreeSet::new() }
    }

    /// The file that each change acts on. A moved one is given by its new path.
    pub fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        use FileChange::{Create, Delete, Move, Replace, Respell};
        self.changes.iter().map(|change| {
            let (Create { path, .. }
            | Replace { path, .. }
            | Move { to: path, .. }
            | Respell { path, .. }
            | Delete { path, .. }) = change;
            path
        })
    }

    /// Carries the plan out. When it succeeds, the changes are durable.
    pub fn commit(self, moment: Moment) -> Step<Result<Saved, SaveError>> {
        Step::start(async move |io| commit(&io, self, moment).await)
    }
}
