//! Finds files by the names that their folders list.
//!
//! The host is never asked whether a path exists, because Windows and macOS would say yes to the wrong case, and any
//! host would follow a link out of the root. Each folder is listed once, from the root down.

use std::collections::BTreeSet;

use rpds::RedBlackTreeMapSync;
use rustc_hash::FxHashMap;

use super::{Allowed, Purpose, Root, STATE_FOLDER};
use crate::job::{Entry, EntryKind, Failure, FailureKind, Io};
use crate::limits::Limits;
use crate::parallel;
use crate::path::{HostPath, ProjectPath, fold, normalized};
use crate::problem::{Code, Problem};

/// What must be fetched before a question can be answered.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Listing(ProjectPath),
    Link(ProjectPath),
}

/// How alike two names must be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Exact,
    Unicode,
    Case,
}

pub(super) struct Listing {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    /// The entries whose folded name differs from their own, by that folded name.
    unfolded: FxHashMap<String, Vec<usize>>,
}

/// A file's or folder's listed path and its kind, or why it can't be used.
pub(super) type Hit = Result<(ProjectPath, EntryKind), Problem>;

/// What one job has learnt of a project's folders.
pub(crate) struct Finder {
    pub(super) folder: HostPath,
    pub(super) real: HostPath,
    pub(super) purpose: Purpose,
    pub(super) limits: Limits,
    pub(super) allowed: Allowed,
    pub(super) staged: RedBlackTreeMapSync<ProjectPath, bool>,
    listings: FxHashMap<ProjectPath, Result<Listing, Failure>>,
    /// For each link, the file in the root that it leads to.
    links: FxHashMap<ProjectPath, Result<ProjectPath, Problem>>,
}

impl Listing {
    fn new(entries: Vec<Entry>) -> Self {
        let mut unfolded: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, entry) in entries.iter().enumerate() {
            let folded = fold(&entry.name);
            if folded != entry.name {
                unfolded.entry(folded.into_owned()).or_default().push(at);
            }
        }
        Self { entries, unfolded }
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|at| &self.entries[at])
    }

    pub fn like(&self, name: &str, likeness: Likeness) -> Vec<&Entry> {
        if likeness == Likeness::Exact {
            return Vec::from_iter(self.get(name));
        }
        let folded = fold(name);
        let others = self.unfolded.get(&*folded).into_iter().flatten().map(|at| &self.entries[*at]);
        let alike =
            |entry: &&Entry| likeness == Likeness::Case || normalized(&entry.name) == normalized(name);
        self.get(&folded).into_iter().chain(others).filter(alike).collect()
    }
}

impl Finder {
    pub fn new(root: &Root, purpose: Purpose) -> Self {
        let (staged, listings, links) = Default::default();
        Self {
            folder: root.location.folder.clone(),
            real: root.location.real.clone(),
            purpose,
            limits: root.rules.limits,
            allowed: root.rules.allowed_hidden.clone(),
            staged,
            listings,
            links,
        }
    }

    /// The folders that have been listed, in no order.
    pub fn listed(&self) -> impl Iterator<Item = &ProjectPath> {
        self.listings.iter().filter(|(_, listing)| listing.is_ok()).map(|(folder, _)| folder)
    }

    pub fn is_listed(&self, folder: &ProjectPath) -> bool {
        self.listings.get(folder).is_some_and(Result::is_ok)
    }

    /// The file that `path`, which has been found, leads to in the end, if it is a link.
    pub fn link_target(&self, path: &ProjectPath) -> Option<&ProjectPath> {
        self.links.get(path)?.as_ref().ok()
    }

    /// Takes `file` to exist. It must come before any question.
    pub fn stage(&mut self, file: &ProjectPath) {
        self.staged.insert_mut(file.clone(), true);
    }

    pub(super) fn listing(&self, folder: &ProjectPath) -> Result<Result<&Listing, Problem>, Need> {
        let listing = self.listings.get(folder).ok_or_else(|| Need::Listing(folder.clone()))?;
        Ok(listing
            .as_ref()
            .map_err(|failure| failure.problem(&format!("list the folder `{folder}`"), folder)))
    }

    /// What the entry at `path` is, where a link to a file in the root counts as a file.
    pub(super) fn follow(&self, path: ProjectPath, kind: EntryKind) -> Result<Hit, Need> {
        Ok(match kind {
            _ if path.as_str().eq_ignore_ascii_case(STATE_FOLDER) => {
                let message =
                    format!("`{STATE_FOLDER}` holds Scenekeep's own files, and is not part of the project");
                Err(Problem::error(Code::OutsideRoot, message, "Keep the file somewhere else."))
            }
            EntryKind::Link => {
                let leads = self.links.get(&path).ok_or_else(|| Need::Link(path.clone()))?;
                leads.clone().map(|_| (path, EntryKind::File))
            }
            EntryKind::Other => {
                let message = format!("`{path}` is a pipe, a socket or a device");
                Err(Problem::error(Code::Unsupported, message, "Name an ordinary file."))
            }
            _ => Ok((path, kind)),
        })
    }

    /// Everything whose path is like `path`.
    pub(super) fn lookup(&self, path: &ProjectPath, likeness: Likeness) -> Result<Vec<Hit>, Need> {
        let mut reached = vec![Ok((ProjectPath::root(), EntryKind::Folder))];
        for step in path.steps() {
            for hit in std::mem::take(&mut reached) {
                match hit {
                    Ok((folder, EntryKind::Folder)) => match self.listing(&folder)? {
                        Ok(listing) => {
                            for entry in listing.like(step, likeness) {
                                reached.push(self.follow(folder.child(&entry.name), entry.kind)?);
                            }
                        }
                        Err(problem) => reached.push(Err(problem)),
                    },
                    Ok(_) => {}
                    Err(problem) => reached.push(Err(problem)),
                }
            }
        }
        Ok(reached)
    }

    /// Whether `path`, which has been looked up already, is a folder.
    pub fn is_folder(&self, path: &ProjectPath) -> bool {
        matches!(self.lookup(path, Likeness::Exact).as_deref(), Ok([Ok((_, EntryKind::Folder))]))
    }

    /// The only folder whose path is `path` in some case, which has been resolved already.
    pub fn folder_like(&self, path: &ProjectPath) -> Option<ProjectPath> {
        match self.lookup(path, Likeness::Case).as_deref() {
            Ok([Ok((folder, EntryKind::Folder))]) => Some(folder.clone()),
            _ => self.is_folder(path).then(|| path.clone()),
        }
    }

    /// What is listed at each path under exactly that spelling, if anything is.
    pub async fn kinds(&mut self, io: &Io, paths: &[ProjectPath]) -> Vec<Result<Option<EntryKind>, Problem>> {
        let ask = |finder: &Self, path: &ProjectPath| {
            Ok(finder.lookup(path, Likeness::Exact)?.pop().map(|hit| Ok(hit?.1)).transpose())
        };
        self.answer(io, paths, ask).await
    }

    /// Puts each of `lookups` to `ask`, fetching what it needs in as few batches as the depth of folders allows.
    pub(super) async fn answer<Q: Sync, A: Send>(
        &mut self,
        io: &Io,
        lookups: &[Q],
        ask: impl Fn(&Self, &Q) -> Result<A, Need> + Sync,
    ) -> Vec<A> {
        let mut answers: Vec<_> = lookups.iter().map(|_| None).collect();
        loop {
            let open: Vec<_> = (0..lookups.len()).filter(|at| answers[*at].is_none()).collect();
            let tried =
                parallel::runs(&open, |_, run| Vec::from_iter(run.iter().map(|at| ask(self, &lookups[*at]))));
            let mut needs = BTreeSet::new();
            for (at, answer) in open.into_iter().zip(tried.into_iter().flatten()) {
                answers[at] = answer.map_err(|need| needs.insert(need)).ok();
            }
            if needs.is_empty() {
                return answers.into_iter().flatten().collect();
            }
            self.fetch(io, needs).await;
        }
    }

    async fn fetch(&mut self, io: &Io, needs: BTreeSet<Need>) {
        let (mut folders, mut links) = (Vec::new(), Vec::new());
        for need in needs {
            match need {
                Need::Listing(path) => folders.push(path),
                Need::Link(path) => links.push(path),
            }
        }
        let listed = io.list(folders.iter().map(|path| self.folder.at(path)).collect()).await;
        for (folder, entries) in folders.into_iter().zip(listed) {
            let entries = match entries {
                Err(failure) if matches!(failure.kind, FailureKind::NotFound | FailureKind::WrongKind) => {
                    Ok(Vec::new())
                }
                other => other,
            };
            let listing = entries.map(|entries| Listing::new(self.with_staged(&folder, entries)));
            self.listings.insert(folder, listing);
        }

        let targets = io.locate(links.iter().map(|path| self.folder.at(path)).collect()).await;
        let mut kinds = io.inspect(targets.iter().flatten().cloned().collect()).await.into_iter();
        for (link, target) in links.into_iter().zip(targets) {
            let verdict = match target
                .map(|target| (target.inside(&self.real), kinds.next().and_then(|kind| kind.ok()?)))
            {
                Ok((_, Some(metadata))) if metadata.kind == EntryKind::Folder => Err((
                    Code::DirectoryLink,
                    "is a link to a folder, and those are never followed",
                    "Replace the link with a copy of the folder, or name the real folder.",
                )),
                Ok((Some(file), Some(metadata))) if metadata.kind == EntryKind::File => Ok(file),
                Ok((None, _)) => Err((
                    Code::OutsideRoot,
                    "is a link that leads outside the root",
                    "Replace the link with a copy of the file.",
                )),
                _ => {
                    Err((Code::MissingFile, "is a link that leads to no file", "Correct or remove the link."))
                }
            };
            let verdict = verdict
                .map_err(|(code, cause, hint)| Problem::error(code, format!("`{link}` {cause}"), hint));
            self.links.insert(link, verdict);
        }
    }

    /// A folder's entries as they will be once the staged files are saved.
    fn with_staged(&self, folder: &ProjectPath, entries: Vec<Entry>) -> Vec<Entry> {
        let first = if folder.is_root() { folder.clone() } else { folder.child("") };
        let mut staged = self
            .staged
            .range(first..)
            .map_while(|(path, exists)| Some((path.below(folder)?, *exists)))
            .peekable();
        if staged.peek().is_none() {
            return entries;
        }
        let mut merged: std::collections::BTreeMap<_, _> =
            entries.into_iter().map(|entry| (entry.name, entry.kind)).collect();
        for (rest, exists) in staged {
            match (rest.split_once('/'), exists) {
                (Some((name, _)), true) => _ = merged.entry(name.into()).or_insert(EntryKind::Folder),
                (None, true) => _ = merged.entry(rest.into()).or_insert(EntryKind::File),
                (None, false) => _ = merged.remove(rest),
                (Some(_), false) => {}
            }
        }
        merged.into_iter().map(|(name, kind)| Entry { name, kind }).collect()
    }
}
