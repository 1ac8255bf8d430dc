//! What a save is to do.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::Pin;
use std::sync::Arc;

use crate::hash::Digest;
use crate::job::{Io, Part};
use crate::path::{HostPath, ProjectPath};
use crate::problem::Error;

/// One operation of a save. Each digest is that of the content which the caller last saw on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum FileChange {
    /// Makes a file, and any folders above it. It never replaces one.
    Create { path: ProjectPath, content: Vec<Part> },
    /// Gives a file new content. It keeps its permissions.
    Replace { path: ProjectPath, old: Digest, content: Vec<Part> },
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
/// plan.changes.push(FileChange::Create { path: "b.lua".parse()?, content: vec![Part::Bytes("new".into())] });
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
    /// Files whose backup is refreshed however recent it is, such as those that change format.
    pub migrated: BTreeSet<ProjectPath>,
    /// Files whose old content goes to `.scenekeep/deleted` in place of `NAME.bak`, so that nothing is left beside them.
    pub(crate) backed_up_apart: BTreeSet<ProjectPath>,
    /// For a new file or folder, the one in the state folder whose permissions it takes.
    pub(crate) access_from: BTreeMap<ProjectPath, ProjectPath>,
    pub(crate) preconditions: Vec<Precondition>,
}

type Checking<'a> = Pin<Box<dyn Future<Output = Result<(), Error>> + Send + 'a>>;

/// Something that a plan relies on and that no digest expresses, such as that nothing names a file.
#[derive(Clone)]
pub(crate) struct Precondition(Arc<dyn Fn(&Io) -> Checking<'_> + Send + Sync>);

crate::debug_by_name!(Precondition);

impl Precondition {
    pub(super) async fn check(&self, io: &Io) -> Result<(), Error> {
        (self.0)(io).await
    }
}

impl PartialEq for Precondition {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Precondition {}

impl SavePlan {
    /// A plan that changes nothing.
    pub fn new(root: HostPath) -> Self {
        let (changes, depends, migrated, backed_up_apart, access_from, preconditions) = Default::default();
        Self { root, changes, depends, backups: true, migrated, backed_up_apart, access_from, preconditions }
    }

    /// Has `check` run before anything is written, while the commit holds the project's lock. So no other save comes
    /// between it and the changes. An error refuses the save. It must not take the lock itself.
    pub(crate) fn require(&mut self, check: impl Fn(&Io) -> Checking<'_> + Send + Sync + 'static) {
        self.preconditions.push(Precondition(Arc::new(check)));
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
}
