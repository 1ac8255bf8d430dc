//! The entries that can be undone and redone.

use std::sync::Arc;

use rpds::{ListSync, RedBlackTreeMapSync};

use super::transition::Transition;
use crate::limits::{Limit, Limits};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result};

/// One thing that the user did.
#[derive(Clone)]
pub(super) struct Entry {
    pub label: String,
    pub gesture: Option<u64>,
    pub files: Vec<Transition>,
    /// The opened document before and after, which differ if it was moved.
    pub opened: [ProjectPath; 2],
    /// How many times the descriptor's rules had changed when the files were scanned.
    pub rule_changes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Undo,
    Redo,
}

/// One history for every file of a workspace, held to `historyEntries` and `historyBytes`.
#[derive(Clone, Default)]
pub struct History {
    // Each edit is made in a clone of the workspace, so clones of these two share their entries.
    /// By a number that rises with each.
    done: RedBlackTreeMapSync<u64, Arc<Entry>>,
    /// The next to redo is first.
    undone: ListSync<Arc<Entry>>,
    bytes: u64,
    /// Whether the newest entry is the last thing that happened, so that its gesture may go on.
    is_open: bool,
}

crate::debug_by_name!(History);

impl Entry {
    fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    pub fn reversed(mut self) -> Self {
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
        self.done.values().rev().map(|entry| &*entry.label)
    }

    /// The labels of what can be redone, the next first.
    pub fn redo_labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.undone.iter().map(|entry| &*entry.label)
    }

    /// About how much memory the entries keep alive.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn record(&mut self, mut entry: Entry, limits: &Limits) {
        if entry.files.is_empty() {
            return;
        }
        self.bytes -= std::mem::take(&mut self.undone).iter().map(|entry| entry.bytes()).sum::<u64>();
        let goes_on = self.is_open && entry.gesture.is_some();
        if let Some((&number, last)) =
            self.done.last().filter(|(_, last)| goes_on && last.gesture == entry.gesture)
        {
            let files = std::mem::replace(&mut entry, Entry::clone(last)).files;
            entry.join(files);
            self.remove_done(number);
        }
        self.push_done(entry);
        self.is_open = true;
        // However large the last thing done is, it can be undone.
        while let Some((&oldest, _)) = self.done.first()
            && (self.done.size() as u64 > limits.get(Limit::HistoryEntries)
                || self.done.size() > 1 && self.bytes > limits.get(Limit::HistoryBytes))
        {
            self.remove_done(oldest);
        }
    }

    fn push_done(&mut self, entry: Entry) {
        self.bytes += entry.bytes();
        self.done.insert_mut(self.done.last().map_or(0, |(number, _)| number + 1), Arc::new(entry));
    }

    fn remove_done(&mut self, number: u64) {
        self.bytes -= self.done[&number].bytes();
        self.done.remove_mut(&number);
    }

    pub(super) fn seal(&mut self) {
        self.is_open = false;
    }

    pub(super) fn next(&self, direction: Direction) -> Result<Arc<Entry>, Problem> {
        let (entry, message, hint) = match direction {
            Direction::Undo => (
                self.done.last().map(|(_, entry)| entry),
                "there is nothing to undo",
                "A history starts when a document is opened.",
            ),
            Direction::Redo => {
                (self.undone.first(), "there is nothing to redo", "Only what was just undone can be redone.")
            }
        };
        entry.cloned().ok_or_else(|| Problem::error(Code::Unsupported, message, hint))
    }

    /// Moves the next entry to the other side, as `done` says it really went, so that going back is exact.
    pub(super) fn replayed(&mut self, direction: Direction, done: Entry) {
        if direction == Direction::Undo {
            if let Some((&number, _)) = self.done.last() {
                self.remove_done(number);
            }
            self.bytes += done.bytes();
            self.undone.push_front_mut(Arc::new(done.reversed()));
        } else {
            self.bytes -= self.undone.first().map_or(0, |entry| entry.bytes());
            self.undone.drop_first_mut();
            self.push_done(done);
        }
        self.seal();
    }
}
