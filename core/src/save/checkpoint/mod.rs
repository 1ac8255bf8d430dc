//! Checkpoints: local versions of a project's documents, stored by content.
//!
//! ```
//! use scenekeep_core::job::MemoryHost;
//! use scenekeep_core::save::checkpoint::Checkpoints;
//! use scenekeep_core::{Entropy, HostPath, Moment, Options, Time};
//!
//! let mut host = MemoryHost::from_iter([("/game/main.world", "{}")]);
//! let checkpoints = Checkpoints::new(HostPath::new("/game"), Options::default());
//! let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
//! checkpoints.create(Some("before the rework"), moment).run(&mut host)?;
//! host.insert("/game/main.world", "oops");
//! checkpoints.restore("before the rework", moment.derive(1)).run(&mut host)?;
//! assert_eq!(host.get("/game/main.world").unwrap(), "{}");
//! # Ok::<(), scenekeep_core::save::SaveError>(())
//! ```

mod record;
mod shelf;
mod thinning;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{FileChange, SaveError, SavePlan, commit};
use crate::graph::Options;
use crate::hash::Digest;
use crate::job::Step;
use crate::path::{HostPath, ProjectPath, fold};
use crate::problem::Problem;
use crate::time::{Moment, Time};
use shelf::Shelf;

/// One version of a project's documents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// What identifies it. Ids sort by time.
    pub id: String,
    /// The user's name for it. One with no name is automatic, and is thinned with age.
    pub name: Option<String>,
    /// When it was taken.
    pub time: Time,
    /// Each document, and the SHA-256 of its content.
    pub files: BTreeMap<ProjectPath, Digest>,
}

/// How a later version differs from an earlier one. Each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Documents that only the later has.
    pub added: Vec<ProjectPath>,
    /// Documents whose content differs.
    pub changed: Vec<ProjectPath>,
    /// Documents that only the earlier has.
    pub removed: Vec<ProjectPath>,
}

/// A project's checkpoints.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// The checkpoints, oldest first.
    pub checkpoints: Vec<Checkpoint>,
    /// A warning for each that can't be read.
    pub problems: Vec<Problem>,
}

/// What a restore did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restoration {
    /// The checkpoint that holds the documents as they were just before.
    pub before: Checkpoint,
    /// How the project has changed.
    pub difference: Difference,
}

/// The checkpoints of the project that holds a folder. Each method is a job.
///
/// Where a method takes a `wanted` checkpoint, that is its name (the latest with that name), its id, or the start of
/// its id.
#[derive(Clone)]
pub struct Checkpoints {
    folder: HostPath,
    options: Options,
}

crate::debug_by_name!(Checkpoints);

impl Difference {
    fn between(earlier: &BTreeMap<ProjectPath, Digest>, later: &BTreeMap<ProjectPath, Digest>) -> Self {
        let only = |a: &BTreeMap<ProjectPath, _>, b: &BTreeMap<_, _>| {
            a.keys().filter(|path| !b.contains_key(*path)).cloned().collect()
        };
        let changed =
            later.iter().filter(|(path, digest)| earlier.get(*path).is_some_and(|was| was != *digest));
        Self {
            added: only(later, earlier),
            changed: changed.map(|(path, _)| path.clone()).collect(),
            removed: only(earlier, later),
        }
    }
}

impl Checkpoints {
    /// The checkpoints of the project that holds `folder`.
    pub fn new(folder: HostPath, options: Options) -> Self {
        Self { folder, options }
    }

    /// Stores the documents as they are saved. An automatic one that would repeat the latest gives that instead.
    pub fn create(&self, name: Option<&str>, moment: Moment) -> Step<Result<Checkpoint, SaveError>> {
        let (this, name) = (self.clone(), name.map(str::to_owned));
        Step::start(async move |io| {
            Ok(Shelf::open(&io, &this, true).await?.add(name, &BTreeSet::new(), moment).await?)
        })
    }

    /// Every checkpoint.
    pub fn list(&self) -> Step<Result<Listing, SaveError>> {
        let this = self.clone();
        Step::start(async move |io| Ok(Shelf::open(&io, &this, false).await?.listing))
    }

    /// How the checkpoint `later`, or without it the project as it is saved, differs from `earlier`.
    pub fn compare(&self, earlier: &str, later: Option<&str>) -> Step<Result<Difference, SaveError>> {
        let (this, earlier, later) = (self.clone(), earlier.to_owned(), later.map(str::to_owned));
        Step::start(async move |io| {
            let shelf = Shelf::open(&io, &this, false).await?;
            let earlier = &shelf.find(&earlier)?.files;
            Ok(match later {
                Some(later) => Difference::between(earlier, &shelf.find(&later)?.files),
                None => {
                    Difference::between(earlier, &shelf.current(&earlier.keys().cloned().collect()).await?)
                }
            })
        })
    }

    /// Makes the documents what they were, as one commit: those made since are deleted. It takes a checkpoint first.
    pub fn restore(&self, wanted: &str, moment: Moment) -> Step<Result<Restoration, SaveError>> {
        let (this, wanted) = (self.clone(), wanted.to_owned());
        Step::start(async move |io| {
            let shelf = Shelf::open(&io, &this, true).await?;
            shelf.root.require_top(&io, &this.folder).await?;
            let target = shelf.find(&wanted)?;
            let before = shelf.add(None, &target.files.keys().cloned().collect(), moment.derive(0)).await?;
            let (mut difference, seen) = (
                Difference::between(&before.files, &target.files),
                shelf.in_view_of(target, &this.options).await?,
            );
            difference.removed.retain(|path| seen.contains(path));
            let wanted: Vec<_> = difference.added.iter().chain(&difference.changed).collect();
            let contents =
                shelf.contents(wanted.iter().map(|path| (*path, target.files[*path])).collect()).await?;

            let mut plan = SavePlan::new(shelf.root.folder.clone());
            let mut gone: BTreeMap<_, _> = difference
                .removed
                .iter()
                .map(|path| ((path.folder(), fold(path.name()).into_owned()), path))
                .collect();
            for (path, content) in wanted.into_iter().zip(contents) {
                // A document that was only renamed in case is one file where case is folded.
                let was = before
                    .files
                    .contains_key(path)
                    .then_some(path)
                    .or_else(|| gone.remove(&(path.folder(), fold(path.name()).into_owned())));
                plan.changes.push(match was {
                    Some(was) => FileChange::Replace { path: was.clone(), old: before.files[was], content },
                    None => FileChange::Create { path: path.clone(), content },
                });
                plan.changes.extend(
                    was.filter(|was| *was != path)
                        .map(|was| FileChange::Respell { path: was.clone(), name: path.name().into() }),
                );
            }
            plan.changes.extend(
                gone.into_values()
                    .map(|path| FileChange::Delete { path: path.clone(), old: before.files[path] }),
            );
            shelf.close().await;
            commit(&io, plan, moment).await?;
            Ok(Restoration { before, difference })
        })
    }

    /// Removes the checkpoints in `wanted`, thins the automatic ones by their age, and frees the content that no
    /// checkpoint needs. It gives those that are gone.
    pub fn prune(&self, wanted: &[&str], now: Time) -> Step<Result<Vec<Checkpoint>, SaveError>> {
        let (this, wanted): (_, Vec<String>) = (self.clone(), wanted.iter().map(|it| (*it).into()).collect());
        Step::start(async move |io| {
            let shelf = Shelf::open(&io, &this, true).await?;
            let named = wanted
                .iter()
                .map(|it| shelf.find(it).map(|found| &found.id))
                .collect::<Result<Vec<_>, _>>()?;
            let (all, thinned) =
                (&shelf.listing.checkpoints, thinning::surplus(&shelf.listing.checkpoints, now));
            let gone: Vec<_> = all
                .iter()
                .filter(|it| named.contains(&&it.id) || thinned.contains(&it.id))
                .cloned()
                .collect();
            shelf.remove(&gone).await?;
            Ok(gone)
        })
    }
}
