//! Undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::merge::merge_contents;
use super::prepared::{Effect, Judge};
use super::transition::Transition;
use super::{Prepared, Side, Snapshot, Versions};
use crate::job::Io;
use crate::limits::{Limit, Limits};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity};

/// One thing that the user did.
#[derive(Clone)]
pub(super) struct Entry {
    pub label: String,
    pub gesture: Option<u64>,
    pub files: Vec<Transition>,
    /// The opened document before and after, which differ if it was moved.
    pub opened: [ProjectPath; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Undo,
    Redo,
}

/// One history for every file of a workspace, held to `historyEntries` and `historyBytes`.
#[derive(Clone, Default)]
pub struct History {
    /// Oldest first.
    done: VecDeque<Arc<Entry>>,
    /// The next to redo is last.
    undone: Vec<Arc<Entry>>,
    bytes: u64,
    /// Whether the newest entry is the last thing that happened, so that its gesture may go on.
    is_open: bool,
}

crate::debug_by_name!(History);

impl Entry {
    fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    fn reversed(mut self) -> Self {
        self.opened.reverse();
        Self { files: self.files.into_iter().map(Transition::reversed).collect(), ..self }
    }

    fn join(&mut self, files: Vec<Transition>) {
        for next in files {
            match self.files.iter_mut().find(|file| file.path == next.path) {
                Some(file) => *file = file.then(next),
                None => self.files.push(next),
            }
        }
    }
}

impl History {
    /// The labels of what can be undone, the next first.
    pub fn undo_labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.done.iter().rev().map(|entry| &*entry.label)
    }

    /// The labels of what can be redone, the next first.
    pub fn redo_labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.undone.iter().rev().map(|entry| &*entry.label)
    }

    /// About how much memory the entries keep alive.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn record(&mut self, mut entry: Entry, limits: &Limits) {
        if entry.files.is_empty() {
            return;
        }
        self.bytes -= self.undone.drain(..).map(|entry| entry.bytes()).sum::<u64>();
        let goes_on = self.is_open && entry.gesture.is_some();
        if let Some(last) = self.done.pop_back_if(|last| goes_on && last.gesture == entry.gesture) {
            self.bytes -= last.bytes();
            let files = std::mem::replace(&mut entry, Arc::unwrap_or_clone(last)).files;
            entry.join(files);
        }
        self.bytes += entry.bytes();
        self.done.push_back(Arc::new(entry));
        self.is_open = true;
        // However large the last thing done is, it can be undone.
        while self.done.len() as u64 > limits.get(Limit::HistoryEntries)
            || self.done.len() > 1 && self.bytes > limits.get(Limit::HistoryBytes)
        {
            self.bytes -= self.done.pop_front().map_or(0, |entry| entry.bytes());
        }
    }

    pub(super) fn seal(&mut self) {
        self.is_open = false;
    }

    pub(super) fn next(&self, direction: Direction) -> Result<Arc<Entry>, Problem> {
        let (entry, message, hint) = match direction {
            Direction::Undo => {
                (self.done.back(), "there is nothing to undo", "A history starts when a document is opened.")
            }
            Direction::Redo => {
                (self.undone.last(), "there is nothing to redo", "Only what was just undone can be redone.")
            }
        };
        entry.cloned().ok_or_else(|| Problem::error(Code::Unsupported, message, hint))
    }

    /// Moves the next entry to the other side, as `done` says it really went, so that going back is exact.
    pub(super) fn replayed(&mut self, direction: Direction, done: Entry) {
        self.bytes += done.bytes();
        let old = if direction == Direction::Undo {
            self.undone.push(Arc::new(done.reversed()));
            self.done.pop_back()
        } else {
            self.done.push_back(Arc::new(done));
            self.undone.pop()
        };
        self.bytes -= old.map_or(0, |entry| entry.bytes());
        self.seal();
    }
}

impl Snapshot {
    pub(super) fn entry(&self, label: impl Into<String>, files: Vec<Transition>) -> Entry {
        Entry {
            label: label.into(),
            gesture: None,
            files,
            opened: [self.opened.clone(), self.opened.clone()],
        }
    }

    pub(super) async fn replay(self, io: &Io, entry: &Entry, direction: Direction) -> Result<Prepared> {
        let mut entry = if direction == Direction::Undo { entry.clone().reversed() } else { entry.clone() };
        let (mut next, mut warnings) = (self.clone(), Vec::new());
        for file in &mut entry.files {
            next.track(io, &file.path, true).await.map_err(|problem| problem.in_file(&file.path))?;
            let now = next.content(&file.path);
            if !super::snapshot::same(now.as_ref(), file.before.as_ref()) {
                // Another program's change has come in since. Only this entry's part is taken back.
                let versions =
                    Versions { base: file.before.as_ref(), ours: now.as_ref(), theirs: file.after.as_ref() };
                let merged = merge_contents(&file.path, versions, Side::Theirs)?;
                warnings.extend(merged.conflicts.iter().map(|conflict| {
                    let message = format!("this replaces a later change to {}", conflict.subject());
                    let hint = "To have that change again, step the other way in the history.";
                    Problem::new(Severity::Warning, Code::Conflict, message, hint)
                        .in_file(&file.path)
                        .at(&conflict.pointer)
                }));
                *file = Transition::new(&file.path, now, merged.content, merged.way);
            }
        }
        let mut prepared = next.stage(io, &self, entry, Judge::Nothing).await?;
        if let Effect::Record(entry) = prepared.effect {
            prepared.effect = Effect::Replay(direction, entry);
        }
        prepared.is_exclusive = true;
        prepared.revised.problems.extend(warnings);
        Ok(prepared)
    }
}
