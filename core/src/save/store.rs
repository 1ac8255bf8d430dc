//! The names in `.scenekeep/`, and clearing them.

use super::Direction;
use super::journal::{Journal, is_id};
use super::survey::Side;
use crate::graph::STATE_FOLDER;
use crate::job::{Abilities, Entry, EntryKind, FailureKind, Io, Request};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};

/// How the name of a retired journal ends if its save is done.
const DONE: &str = "done";

/// The journal's name says whether a recovery has begun, and in which direction.
pub(super) fn journal_name(direction: Option<Direction>) -> &'static str {
    match direction {
        Some(Direction::Finish) => "journal.finish",
        Some(Direction::Rollback) => "journal.rollback",
        Some(Direction::Keep) | None => "journal",
    }
}

/// One project's state folder, on one host.
pub(super) struct Store<'a> {
    pub io: &'a Io,
    pub abilities: Abilities,
    pub root: HostPath,
    pub state: HostPath,
    /// The journal's folder.
    pub folder: HostPath,
}

/// What the journal's folder holds.
#[derive(Default)]
pub(super) struct Contents {
    /// The journal, if there is one, by the direction that its name records.
    pub journal: Option<Option<Direction>>,
    /// Its earlier names, where a power cut kept a new one and did not lose the old.
    pub superseded: Vec<String>,
    /// The names that start with a save's id.
    pub ours: Vec<String>,
}

impl<'a> Store<'a> {
    pub async fn new(io: &'a Io, root: &HostPath) -> Self {
        let state = root.child(STATE_FOLDER);
        Self {
            io,
            abilities: io.abilities().await,
            root: root.clone(),
            folder: state.child("journal"),
            state,
        }
    }

    /// A path as problems show it.
    pub fn shown(&self, path: &HostPath) -> ProjectPath {
        path.inside(&self.root).unwrap_or_default()
    }

    pub fn journal(&self, direction: Option<Direction>) -> HostPath {
        self.folder.child(journal_name(direction))
    }

    pub fn staged(&self, journal: &Journal, index: usize) -> HostPath {
        self.folder.child(&format!("{}.{index}.new", journal.id))
    }

    pub fn kept(&self, journal: &Journal, index: usize) -> HostPath {
        self.folder.child(&format!("{}.{index}.old", journal.id))
    }

    /// Another name of this save's.
    pub fn own(&self, journal: &Journal, ending: &str) -> HostPath {
        self.folder.child(&format!("{}.{ending}", journal.id))
    }

    pub async fn contents(&self) -> Result<Contents, Problem> {
        let entries = match self.io.list(vec![self.folder.clone()]).await.remove(0) {
            Err(failure) if failure.kind == FailureKind::NotFound => return Ok(Contents::default()),
            other => other
                .map_err(|failure| failure.problem("list the journal's folder", self.shown(&self.folder)))?,
        };
        let mut contents = Contents::default();
        for Entry { name, kind } in entries {
            let direction = [None, Some(Direction::Finish), Some(Direction::Rollback)]
                .into_iter()
                .find(|it| journal_name(*it) == name);
            let is_ours = name.split_once('.').is_some_and(|(id, _)| is_id(id));
            if kind != EntryKind::File && (is_ours || direction.is_some()) {
                return Err(not_ours(&self.shown(&self.folder.child(&name)), kind));
            }
            // The names sort in the order in which a journal takes them.
            let earlier = direction.and_then(|direction| contents.journal.replace(direction));
            contents.superseded.extend(earlier.map(|earlier| journal_name(earlier).into()));
            contents.ours.extend(is_ours.then_some(name));
        }
        Ok(contents)
    }

    /// Ends the journal durably, with its files on `side`. Then it takes any backups, and clears what is left.
    ///
    /// The journal is renamed and not removed, so that one of our names outlasts it. Whoever finds such a name knows
    /// that the last round may not have run.
    pub async fn retire(
        &self,
        journal: &Journal,
        direction: Option<Direction>,
        side: Side,
    ) -> Result<(), Problem> {
        let ending = if side == Side::New { DONE } else { "undone" };
        let rename =
            Request::Rename { from: self.journal(direction), to: self.own(journal, ending), replace: true };
        let renamed = self.io.all(vec![rename], &[FailureKind::NotFound]).await;
        renamed.map_err(|(_, failure)| {
            failure.problem("retire the journal", self.shown(&self.journal(direction)))
        })?;
        self.sync(Vec::new(), vec![self.folder.clone()]).await?;
        if side == Side::New {
            self.back_up(journal, false).await;
        }
        // The save is settled. What can't be cleared now is cleared by the next save or recovery.
        if let Ok(contents) = self.contents().await {
            _ = self.clear(&contents.ours).await;
        }
        Ok(())
    }

    /// Clears what an earlier save left when it had no journal.
    pub async fn tidy(&self, contents: &Contents) -> Result<(), Problem> {
        if contents.ours.is_empty() {
            return Ok(());
        }
        // Otherwise a power cut could revive its journal without the files that the journal needs.
        self.sync(Vec::new(), vec![self.folder.clone()]).await?;
        for name in contents.ours.iter().filter(|name| name.split_once('.').is_some_and(|(_, it)| it == DONE))
        {
            if let Ok((Some(Ok(journal)), _)) = self.read_journal(&self.folder.child(name)).await {
                self.back_up(&journal, true).await;
            }
        }
        self.clear(&contents.ours).await
    }

    pub async fn clear(&self, names: &[String]) -> Result<(), Problem> {
        let removals = names.iter().map(|name| Request::Remove(self.folder.child(name))).collect();
        let removed = self.io.all(removals, &[FailureKind::NotFound]).await;
        removed.map_err(|(at, failure)| {
            failure.problem("remove the file", self.shown(&self.folder.child(&names[at])))
        })
    }

    /// One round of syncs.
    pub async fn sync(&self, files: Vec<HostPath>, folders: Vec<HostPath>) -> Result<(), Problem> {
        let synced = super::sync::round(self.io, self.abilities, &self.root, files, folders).await;
        synced.map_err(|(path, failure)| failure.problem("sync to the disk", self.shown(&path)))
    }

    /// Round 1: `files` of the journal's folder, and every folder from there up to the root.
    pub async fn sync_journal(&self, files: Vec<HostPath>) -> Result<(), Problem> {
        self.sync(files, vec![self.folder.clone(), self.state.clone(), self.root.clone()]).await
    }
}

/// Something in the state folder is not what Scenekeep would have put there.
pub(super) fn not_ours(path: &ProjectPath, kind: EntryKind) -> Problem {
    let (code, what) = if kind == EntryKind::Link {
        (Code::DirectoryLink, "a link")
    } else {
        (Code::Corrupt, "of the wrong kind")
    };
    Problem::error(
        code,
        format!("`{path}` is {what}, so Scenekeep did not make it and will not use it"),
        "Remove it.",
    )
    .in_file(path)
}
