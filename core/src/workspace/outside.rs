//! Taking in what other programs changed.

use std::collections::BTreeSet;

use super::merge::merge_contents;
use super::prepared::Judge;
use super::snapshot::{Tracked, same};
use super::transition::Transition;
use super::{Conflict, Delta, Prepared, Revised, Side, Snapshot, Versions, Workspace};
use crate::document::{check_version, malformed};
use crate::graph::{Body, Content, Finder};
use crate::job::{EntryKind, Io, Step};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity};
use crate::save::ReadLock;

const WAY_OUT: &str =
    "Resolve the conflict by choosing a side, or use Save As. Both values are kept until then.";

/// An outside change that can't be merged. The file's staged and saved content stay as they were until it is resolved.
#[derive(Clone)]
pub(super) struct Clash {
    pub disk: Option<Content>,
    conflicts: Vec<Conflict>,
    pub problems: Vec<Problem>,
}

/// What has been found on the disk.
#[derive(Default)]
struct News {
    bodies: Vec<(ProjectPath, Option<Body>)>,
    deltas: Vec<(ProjectPath, Delta)>,
    problems: Vec<Problem>,
    /// Whether anything differs, be it only what counts as saved.
    any: bool,
}

impl Workspace {
    /// Works out what other programs did at or below `paths`. Give the root to look at everything.
    ///
    /// A clean file is read again. A dirty document is merged three ways; if that has [conflicts](Snapshot::conflicts),
    /// it stays as it is and can't be saved until they are [resolved](Self::resolve). A document that can't be read
    /// keeps its last good content. Media counts as changed only when its own path is given. If nothing is new, the
    /// revision stays. It is no entry of the history.
    pub fn refresh(&self, paths: Vec<ProjectPath>) -> Step<Result<Prepared>> {
        let snapshot = self.snapshot();
        Step::start(async move |io| {
            ReadLock::around(&io, &snapshot.graph.root.folder, || snapshot.refresh(&io, &paths)).await?
        })
    }

    /// Works out the merge of a file's outside change in which `side` wins every conflict. Ours is the workspace's.
    /// It can be undone. To mix the two, edit the values first and then choose ours.
    pub fn resolve(&self, path: &ProjectPath, side: Side) -> Step<Result<Prepared>> {
        let (base, path) = (self.snapshot(), path.clone());
        Step::start(async move |io| {
            let Some(Clash { disk, .. }) = base.clashes.get(&path) else {
                return Err(malformed("the file has no conflict", "There is nothing to resolve.")
                    .in_file(path)
                    .into());
            };
            let (saved, staged, mut next) = (base.saved_content(&path), base.content(&path), base.clone());
            let versions = Versions { base: saved.as_ref(), ours: staged.as_ref(), theirs: disk.as_ref() };
            // The entry starts from the merge that the other side wins, so undo gives that side's values and keeps the rest.
            let [chosen, other] = [side, side.other()].map(|side| merge_contents(&path, versions, side));
            let (chosen, other) = (chosen?, other?);
            next.clashes.remove_mut(&path);
            next.tracked.insert_mut(path.clone(), Tracked { staged: staged.clone(), saved: disk.clone() });
            let file = Transition::new(&path, staged, chosen.content.clone(), chosen.way);
            let mut entry = base.entry(format!("Resolve {}", path.name()), vec![file]);
            let prepared = next.stage(&io, &base, entry.clone(), Judge::Nothing).await?;
            entry.files = vec![Transition::new(&path, other.content, chosen.content, None)];
            Ok(Prepared { effect: super::prepared::Effect::Record(entry), ..prepared })
        })
    }
}

impl Snapshot {
    /// The values that both the workspace and another program changed, with both sides of each.
    pub fn conflicts(&self) -> impl Iterator<Item = &Conflict> {
        self.clashes.values().flat_map(|clash| &clash.conflicts)
    }

    /// The files that can't be saved until they are [resolved](Workspace::resolve), sorted.
    pub fn conflicted(&self) -> impl Iterator<Item = &ProjectPath> {
        self.clashes.keys()
    }

    /// The known files at or below `paths` whose content may not be what was last read or saved.
    async fn suspects(&self, io: &Io, paths: &[ProjectPath]) -> Vec<ProjectPath> {
        let mut known: BTreeSet<_> = self.clashes.keys().cloned().collect();
        for folder in paths {
            let from = self.graph.nodes.range(folder.clone()..).map(|(path, _)| path);
            let near = from.take_while(|path| path.as_str().starts_with(folder.as_str()));
            known
                .extend(near.chain(self.tracked.keys()).filter(|path| path.below(folder).is_some()).cloned());
        }
        let digest = |path: &ProjectPath| match self.holds(path) {
            true => self.saved_content(path).map(|saved| saved.digest()),
            false => self.graph.nodes[path].digest(),
        };
        let hashed: Vec<_> = known.iter().filter_map(|path| Some((path.clone(), digest(path)?))).collect();
        let found = io.digest(hashed.iter().map(|(path, _)| self.graph.root.folder.at(path)).collect()).await;
        for ((path, was), is) in hashed.iter().zip(found) {
            let was_amiss = self.clashes.contains_key(path) || self.unreadable.contains(path);
            if matches!(is, Ok(Some(is)) if is.digest == *was) && !was_amiss {
                known.remove(path);
            }
        }
        known.into_iter().collect()
    }

    async fn refresh(&self, io: &Io, paths: &[ProjectPath]) -> Result<Prepared> {
        let (mut next, mut news, mut unread) = (self.clone(), News::default(), Vec::new());
        let (suspects, named) = (self.suspects(io, paths).await, BTreeSet::from_iter(paths));
        let kinds = Finder::new(&self.graph.root, self.graph.purpose).kinds(io, &suspects).await;
        for (path, kind) in suspects.iter().zip(kinds) {
            let found = async {
                let exists = kind? == Some(EntryKind::File);
                if self.holds(path) {
                    let file = self.graph.root.folder.at(path);
                    return next.take_in(
                        path,
                        if exists { Some(self.read(io, file).await?) } else { None },
                        &mut news,
                    );
                }
                if !exists {
                    news.bodies.push((path.clone(), None));
                    news.deltas.push((path.clone(), Delta::Removed));
                } else if named.contains(path) || self.graph.nodes[path].digest().is_some() {
                    unread.push(path.clone());
                }
                Ok(())
            };
            let found = found.await;
            let is_unreadable = found.is_err() && self.document(path).is_some();
            news.any |= is_unreadable != self.unreadable.contains(path);
            match is_unreadable {
                true => next.unreadable.insert_mut(path.clone()),
                false => _ = next.unreadable.remove_mut(path),
            }
            if let Err(problem) = found {
                news.problems.push(problem.in_file(path).as_a(Severity::Warning));
            }
        }
        news.deltas.extend(unread.iter().map(|path| (path.clone(), Delta::Replaced)));
        news.bodies
            .extend(unread.iter().cloned().zip(self.graph.reread(io, &unread).await?.into_iter().map(Some)));

        // A name that found nothing may find a file now.
        let unknown = paths.iter().filter(|path| !self.graph.nodes.contains_key(*path));
        let mut namers: BTreeSet<_> = unknown.flat_map(|path| self.graph.namers_below(path)).collect();
        namers.retain(|path| self.graph.nodes[path].links.values().any(|link| link.problem.is_some()));
        let update = next.graph.replace(io, news.bodies, namers).await?;
        for (path, _) in &news.deltas {
            match next.holds(path) {
                true => next.learn(path, next.saved_content(path)),
                false => _ = next.graph.staged.remove_mut(path),
            }
        }
        if !news.any && news.deltas.is_empty() && update.reached.is_empty() {
            let revised = Revised {
                revision: self.revision,
                label: String::new(),
                files: Vec::new(),
                problems: news.problems,
            };
            return Ok(Prepared::unrecorded(self, self.clone(), revised));
        }
        let mut prepared = next.conclude(self, &self.graph, update, news.deltas, Judge::Nothing)?;
        prepared.revised.problems.extend(news.problems);
        Ok(prepared)
    }

    /// Merges what the disk holds now into a file that is in memory.
    fn take_in(
        &mut self,
        path: &ProjectPath,
        bytes: Option<bytes::Bytes>,
        news: &mut News,
    ) -> Result<(), Problem> {
        let (saved, staged) = (self.saved_content(path), self.content(path));
        let was_document = saved.as_ref().is_some_and(|it| it.document().is_some());
        let disk = match bytes.map(|bytes| (self.graph.content(path, bytes.clone()), bytes)) {
            Some((Ok(Content::Bytes(_)), _)) if was_document && !self.is_dirty(path) => {
                return Err(malformed(
                    "the file is no longer a document, so its last content is kept",
                    "Restore it.",
                ));
            }
            Some((Err(problem), _)) if !self.is_dirty(path) => return Err(problem),
            // A format that this release can't read is not merged, but it can still be chosen or overwritten whole.
            Some((Ok(Content::Document(new)), bytes))
                if self.is_dirty(path)
                    && new.kind().is_some()
                    && check_version(new.value()).is_err_and(|(_, it)| it.code == Code::NewerFormat) =>
            {
                Some(Content::Bytes(bytes))
            }
            other => other.map(|(content, bytes)| content.unwrap_or(Content::Bytes(bytes))),
        };
        let old = self.clashes.get(path).cloned();
        self.clashes.remove_mut(path);
        if same(disk.as_ref(), saved.as_ref()) {
            news.any |= old.is_some();
            return Ok(());
        }
        let versions = Versions { base: saved.as_ref(), ours: staged.as_ref(), theirs: disk.as_ref() };
        let merged = merge_contents(path, versions, Side::Ours)?;
        let conflicts =
            merged.conflicts.iter().map(|it| it.problem(["the editor", "another program"], WAY_OUT));
        let problems: Vec<_> = conflicts.chain(merged.flaws(path, versions, WAY_OUT)).collect();
        if !problems.is_empty() {
            if old.is_none_or(|old| old.problems != problems || !same(old.disk.as_ref(), disk.as_ref())) {
                news.any = true;
                news.problems.extend(problems.iter().cloned());
            }
            self.clashes.insert_mut(path.clone(), Clash { disk, conflicts: merged.conflicts, problems });
            return Ok(());
        }
        news.any = true;
        self.tracked.insert_mut(path.clone(), Tracked { staged: merged.content.clone(), saved: disk });
        if !same(staged.as_ref(), merged.content.as_ref()) {
            news.bodies.push((path.clone(), self.graph.body_of(path, merged.content.clone())));
            news.deltas
                .push((path.clone(), Transition::new(path, staged, merged.content, merged.way).delta()));
        }
        Ok(())
    }
}
