use std::ops::Deref;

use super::{Receipt, Revision, Snapshot, Transaction};
use crate::graph::{Graph, Options, Purpose, Root};
use crate::hash::Entropy;
use crate::job::Step;
use crate::path::HostPath;
use crate::problem::{Code, Problem, Result};
use crate::save::{ReadLock, SaveError};

/// A document's closure and the edits staged on it. It dereferences to its current [`Snapshot`].
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::json::{Json, Operation, Pointer};
/// use scenekeep_core::workspace::{Change, Transaction, Workspace};
/// use scenekeep_core::{Entropy, HostPath, Options};
///
/// let source = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "volume": 1}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", source)]);
/// let mut workspace = Workspace::open(HostPath::new("/game/bell.sound"), Options::default()).run(&mut host)?;
///
/// let quieter = Operation::Replace { path: Pointer::parse("/volume")?, value: Json::new(&0.5)? };
/// let transaction = Transaction::new("Quieter").with(Change::patch("bell.sound".parse()?, vec![quieter]));
/// workspace.accept(workspace.edit(transaction).run(&mut host)?)?;
///
/// let receipt = workspace.save_all(Entropy([7; 16])).run(&mut host)?;
/// workspace.saved(&receipt);
/// assert!(host.get("/game/bell.sound").unwrap().ends_with(br#""volume": 0.5}"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Workspace {
    pub(super) current: Snapshot,
    strict: bool,
}

/// A change that has been worked out and found valid, for [`Workspace::accept`].
pub struct Prepared {
    pub(super) next: Snapshot,
    pub(super) revised: Revised,
}

/// What a new revision brought.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Revised {
    /// The workspace's new revision.
    pub revision: Revision,
    /// New warnings.
    pub problems: Vec<Problem>,
}

impl Workspace {
    /// Opens a document and all that it needs. Missing or damaged parts are problems of its graph, not a refusal.
    pub fn open(document: HostPath, options: Options) -> Step<Result<Self, SaveError>> {
        Step::start(async move |io| {
            let folder =
                Root::find(&io, document.folder().unwrap_or_else(|| document.clone()), &options).await;
            let graph = loop {
                let lock = ReadLock::take(&io, &folder).await?;
                let root = Root::open(&io, folder.clone(), &options).await?;
                let graph = Graph::of_file(&io, root, &document, Purpose::Edit).await;
                if lock.release(&io).await {
                    break graph?;
                }
            };
            let opened = graph.roots().next().cloned().unwrap_or_default();
            let current =
                Snapshot { revision: Revision::FIRST, opened, graph, tracked: Default::default(), saves: 0 };
            Ok(Self { current, strict: options.strict })
        })
    }

    /// The workspace as it is now.
    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    /// Works a transaction out. It needs the host only if it names files that are not open yet, or makes or deletes any.
    pub fn edit(&self, transaction: Transaction) -> Step<Result<Prepared>> {
        let (snapshot, strict) = (self.snapshot(), self.strict);
        Step::start(async move |io| snapshot.edit(&io, transaction, strict).await)
    }

    /// Makes a prepared change the current revision. It is refused if another was accepted since it was prepared.
    pub fn accept(&mut self, prepared: Prepared) -> Result<Revised> {
        let Prepared { mut next, revised } = prepared;
        self.current.expect(Some(Revision(next.revision.0 - 1)))?;
        if next.saves != self.current.saves {
            // A save ended while the change was being worked out.
            next.saves = self.current.saves;
            for (path, tracked) in self.current.tracked.iter() {
                next.tracked.get_mut(path).into_iter().for_each(|it| it.saved = tracked.saved.clone());
            }
        }
        self.current = next;
        Ok(revised)
    }

    /// Saves every staged change as one commit. It is a conflict if any open document has changed on disk.
    pub fn save_all(&self, entropy: Entropy) -> Step<Result<Receipt, SaveError>> {
        let snapshot = self.snapshot();
        Step::start(async move |io| snapshot.save_all(&io, entropy).await)
    }
}

impl Snapshot {
    pub(super) fn expect(&self, revision: Option<Revision>) -> Result<(), Problem> {
        match revision.filter(|expected| *expected != self.revision) {
            Some(expected) => Err(stale("workspace", self.revision, expected).in_file(&self.opened)),
            None => Ok(()),
        }
    }
}

pub(super) fn stale(what: &str, actual: Revision, expected: Revision) -> Problem {
    let message = format!("the {what} is at revision {actual}, but the edit was made against {expected}");
    Problem::error(
        Code::StaleRevision,
        message,
        "Make the edit against the current revision. What is just opened is at 1.",
    )
}

impl Deref for Workspace {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.current
    }
}
