//! Everything that a user can ask of a workspace, as one value.

use super::history::Direction;
use super::prepared::Judge;
use super::{Change, Prepared, Relocation, Revision, Snapshot, Transaction, Workspace};
use crate::job::{Io, Step};
use crate::problem::Result;

/// One operation on a workspace: what an envelope holds.
///
/// ```
/// use scenekeep_core::workspace::{Action, Command};
/// use scenekeep_core::{Entropy, ProjectPath};
///
/// let envelope = r#"{"protocol": "scenekeep.edit", "version": 1, "operation": "undo"}"#;
/// let commands = Command::from_envelopes(envelope, "edits.json", &ProjectPath::root(), Entropy([7; 16]))?;
/// assert!(matches!(commands[0].action, Action::Undo));
/// # Ok::<(), scenekeep_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    /// What the history calls it. A relocation has a label of its own by default.
    pub label: Option<String>,
    /// The workspace's revision that it was made against. Without it, any will do.
    pub expected_revision: Option<Revision>,
    /// What to do.
    pub action: Action,
}

/// What a [`Command`] does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Action {
    /// Stages a [`Transaction`].
    #[non_exhaustive]
    Edit {
        /// At most one for each file.
        changes: Vec<Change>,
        /// Edits that follow each other with the same gesture are undone as one.
        gesture: Option<u64>,
    },
    /// Takes the last entry of the history back.
    Undo,
    /// Makes the last entry that was undone again.
    Redo,
    /// Changes where a document is kept.
    Relocate(Relocation),
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self { label: None, expected_revision: None, action }
    }
}

impl From<Transaction> for Command {
    fn from(Transaction { label, expected_revision, gesture, changes }: Transaction) -> Self {
        Self { label: Some(label), expected_revision, action: Action::Edit { changes, gesture } }
    }
}

impl Workspace {
    /// Works a command out. It needs the host only if it names files that are not open yet, or makes or deletes any.
    pub fn prepare(&self, command: Command) -> Step<Result<Prepared>> {
        let allowed = self.expect(command.expected_revision).and_then(|()| match command.action {
            Action::Edit { .. } => Ok(()),
            _ => self.no_draft_waits(),
        });
        match (allowed, &command.action) {
            (Err(problem), _) => Step::Done(Err(problem.into())),
            (_, Action::Undo) => self.replay(Direction::Undo),
            (_, Action::Redo) => self.replay(Direction::Redo),
            _ => {
                let snapshot = self.snapshot();
                Step::start(async move |io| snapshot.perform(&io, command).await)
            }
        }
    }

    /// Works a transaction out.
    pub fn edit(&self, transaction: Transaction) -> Step<Result<Prepared>> {
        self.prepare(transaction.into())
    }

    /// Works out what undo produces. It changes staged content and never the disk, and keeps what other programs have
    /// changed since.
    pub fn undo(&self) -> Step<Result<Prepared>> {
        self.prepare(Action::Undo.into())
    }

    /// Works out what redo produces.
    pub fn redo(&self) -> Step<Result<Prepared>> {
        self.prepare(Action::Redo.into())
    }

    /// Works a relocation out.
    pub fn relocate(&self, relocation: Relocation) -> Step<Result<Prepared>> {
        self.prepare(Action::Relocate(relocation).into())
    }
}

impl Snapshot {
    /// Works out a command that needs no history.
    pub(super) async fn perform(self, io: &Io, command: Command) -> Result<Prepared> {
        let (changes, gesture) = match command.action {
            Action::Relocate(relocation) => return self.relocate(io, relocation, command.label).await,
            Action::Edit { changes, gesture } => (changes, gesture),
            Action::Undo | Action::Redo => Default::default(),
        };
        let mut next = self.clone();
        let mut entry = self.entry(command.label.unwrap_or_default(), next.work_out(io, changes).await?);
        entry.gesture = gesture;
        next.stage(io, &self, entry, Judge::Edit).await
    }
}
