//! Checkpoints: local versions of a project's documents, stored by content.
//!
//! ```
//! use scenekeep_core::job::MemoryHost;
//! use scenekeep_core::history::Checkpoints;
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

use std::collections::BTreeSet;

use bytes::Bytes;

use super::difference::Difference;
use super::restore::{Restoration, restore};
use crate::diff::{FileDiff, diff_documents};
use crate::graph::{Options, read_whole};
use crate::hash::Digest;
use crate::job::{Io, Step};
use crate::path::HostPath;
use crate::problem::{Code, Problem};
use crate::save::{Checkpoint, CheckpointStore, Label, Listing, SaveError, expired};
use crate::time::{Moment, Time};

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

async fn read_stored(io: &Io, store: &CheckpointStore<'_>, digest: Digest) -> Result<Bytes, Problem> {
    let bytes = read_whole(io, store.object(digest), store.root.limits()).await?;
    if Digest::of(&bytes) != digest {
        return Err(Problem::error(
            Code::Corrupt,
            "the checkpoint's copy is damaged",
            "Use another checkpoint.",
        ));
    }
    Ok(bytes)
}

impl Checkpoints {
    /// The checkpoints of the project that holds `folder`.
    pub fn new(folder: HostPath, options: Options) -> Self {
        Self { folder, options }
    }

    /// Stores the documents as they are saved. An automatic one that would repeat the latest returns that instead.
    pub fn create(&self, name: Option<&str>, moment: Moment) -> Step<Result<Checkpoint, SaveError>> {
        let (this, name) = (self.clone(), name.map(str::to_owned));
        Step::start(async move |io| {
            let label = name.map_or(Label::Automatic, Label::Named);
            Ok(CheckpointStore::open(&io, &this.folder, &this.options, true)
                .await?
                .add(label, &BTreeSet::new(), moment)
                .await?)
        })
    }

    /// Every checkpoint.
    pub fn list(&self) -> Step<Result<Listing, SaveError>> {
        let this = self.clone();
        Step::start(async move |io| {
            Ok(CheckpointStore::open(&io, &this.folder, &this.options, false).await?.listing)
        })
    }

    /// How the checkpoint `later`, or without it the project as it is saved, differs from `earlier`.
    pub fn compare(&self, earlier: &str, later: Option<&str>) -> Step<Result<Difference, SaveError>> {
        let (this, earlier, later) = (self.clone(), earlier.to_owned(), later.map(str::to_owned));
        Step::start(async move |io| {
            let store = CheckpointStore::open(&io, &this.folder, &this.options, false).await?;
            let earlier = &store.find(&earlier)?.files;
            let files = match &later {
                Some(later) => store.find(later)?.files.clone(),
                None => store.current(&earlier.keys().cloned().collect()).await?,
            };
            let mut difference = Difference::between(earlier, &files);
            for path in &difference.changed {
                io.check_cancelled()?;
                let old = read_stored(&io, &store, earlier[path]).await;
                let new = match later {
                    Some(_) => read_stored(&io, &store, files[path]).await,
                    None => read_whole(&io, store.root.folder().at(path), store.root.limits()).await,
                };
                let diff = match (old, new) {
                    (Ok(old), Ok(new)) => {
                        diff_documents(path, Some(&old), Some(&new), store.root.providers())
                    }
                    (Err(problem), _) | (_, Err(problem)) => FileDiff::unread(&problem),
                };
                difference.diffs.insert(path.clone(), diff);
            }
            Ok(difference)
        })
    }

    /// Makes the documents what they were, as one commit: those made since are deleted. It takes a checkpoint first,
    /// and checks the project last. Files that have been moved since stay where they are, and names follow them.
    pub fn restore(&self, wanted: &str, moment: Moment) -> Step<Result<Restoration, SaveError>> {
        let (this, wanted) = (self.clone(), wanted.to_owned());
        Step::start(async move |io| restore(&io, &this.folder, &this.options, &wanted, moment).await)
    }

    /// Removes the checkpoints in `wanted`, thins the automatic ones by their age, and frees the content that no
    /// checkpoint needs, and old deleted files. It returns the checkpoints that are gone.
    pub fn prune(&self, wanted: &[&str], now: Time) -> Step<Result<Vec<Checkpoint>, SaveError>> {
        let (this, wanted): (_, Vec<String>) =
            (self.clone(), wanted.iter().map(|name| (*name).into()).collect());
        Step::start(async move |io| {
            let store = CheckpointStore::open(&io, &this.folder, &this.options, true).await?;
            let named = wanted
                .iter()
                .map(|name| store.find(name).map(|found| &found.id))
                .collect::<Result<Vec<_>, _>>()?;
            let (all, thinned) = (&store.listing.checkpoints, expired(&store.listing.checkpoints, now));
            let gone: Vec<_> = all
                .iter()
                .filter(|checkpoint| named.contains(&&checkpoint.id) || thinned.contains(&checkpoint.id))
                .cloned()
                .collect();
            store.remove(&gone).await?;
            store.prune_deleted(now).await;
            Ok(gone)
        })
    }
}
