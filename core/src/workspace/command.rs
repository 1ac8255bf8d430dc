//! Everything that a user can ask of a workspace, as one value.

use super::relocation::Relocation;
use super::revision::Revision;
use super::transaction::{Change, Transaction};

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
