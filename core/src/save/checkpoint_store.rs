//! `.scenekeep/checkpoints/`: an index `ID.json` for each checkpoint, and each content once in `objects/`.
//!
//! A file gets its name only once it is durable, and an index only once its content is. So a crash leaves every
//! checkpoint whole or absent, and at worst some files that the next pruning clears.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::checkpoint::{Checkpoint, Listing, decode_index, encode_index};
use super::commit::commit;
use super::copies::{Durability, PrivateCopy, publish_copies};
use super::deleted::prune_deleted;
use super::interrupted::refuse_pending;
use super::lock::{ReadLock, lock_for_saving};
use super::move_log::MoveLog;
use super::outcome::{SaveError, Saved};
use super::permissions::restricted_folders;
use super::plan::{FileChange, SavePlan};
use super::retire::tidy;
use super::store::{CHECKPOINTS, OBJECTS, Store};
use crate::document::DESCRIPTOR_NAME;
use crate::graph::{Finder, Lookup, Options, Purpose, Root, STATE_FOLDER, read_whole};
use crate::hash::Digest;
use crate::job::{Entry, EntryKind, Failure, FailureKind, Io, Part, Request, Stage, Summary};
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Severity};
use crate::time::{Moment, Time};

const PARTIAL: &str = ".partial";

/// The id of a checkpoint that is taken at `time`, given the name of its entropy.
fn checkpoint_id(time: Time, entropy: &str) -> String {
    format!("{}-{entropy:.6}", time.name())
}

/// What a new checkpoint is called, which decides how long it is kept.
pub(crate) enum Label {
    Automatic,
    Named(String),
    /// It holds work that is about to be replaced, for this reason.
    Protected(String),
}

/// A project's checkpoints, read under its lock.
///
/// [`Self::open`] takes the lock, which lasts until [`Self::close`] or the end of the job. A job that goes on to commit
/// a save must close the store first.
pub(crate) struct CheckpointStore<'a> {
    store: Store<'a>,
    pub root: Root,
    folder: ProjectPath,
    objects: ProjectPath,
    /// The ordinary files in `folder`.
    index_names: BTreeSet<String>,
    /// The ordinary files in `objects`.
    object_names: BTreeSet<String>,
    pub listing: Listing,
}

impl<'a> CheckpointStore<'a> {
    /// Takes the project's lock, alone if `writing`, and reads the indices.
    pub async fn open(
        io: &'a Io,
        folder: &HostPath,
        options: &Options,
        writing: bool,
    ) -> Result<Self, SaveError> {
        let store = Store::new(io, &Root::of_folder(io, folder.clone(), options).await?).await;
        if writing {
            lock_for_saving(&store).await?;
            let journal_files = store.journal_files().await?;
            refuse_pending(&store, &journal_files).await?;
            tidy(&store, &journal_files).await?;
        } else {
            ReadLock::take(io, &store.root).await?;
        }
        let root = Root::open(io, store.root.clone(), options).await?;
        Ok(Self::read(store, root).await?)
    }

    /// Reads the indices, under a lock that the caller holds.
    pub(in crate::save) async fn read(store: Store<'a>, root: Root) -> Result<Self, Problem> {
        let io = store.io;
        let folder = ProjectPath::root().child(STATE_FOLDER).child(CHECKPOINTS);
        let objects = folder.child(OBJECTS);
        store.inspect_paths(vec![objects.child("any")]).await?;

        let mut names = [BTreeSet::new(), BTreeSet::new()];
        for (names, entries) in names
            .iter_mut()
            .zip(io.list(vec![root.location.folder.at(&folder), root.location.folder.at(&objects)]).await)
        {
            let entries = match entries {
                Err(failure) if failure.kind == FailureKind::NotFound => continue,
                other => other.map_err(|failure| failure.problem("list the checkpoints", &folder))?,
            };
            names.extend(
                entries
                    .into_iter()
                    .filter(|entry| entry.kind == EntryKind::File)
                    .map(|Entry { name, .. }| name),
            );
        }
        let mut listing = Listing::default();
        for (name, id) in names[0].iter().filter_map(|name| Some((name, name.strip_suffix(".json")?))) {
            let bytes =
                read_whole(io, root.location.folder.at(&folder.child(name)), &root.rules.limits).await;
            match bytes.and_then(|bytes| decode_index(id, &bytes)) {
                Ok(checkpoint) => listing.checkpoints.push(checkpoint),
                Err(problem) => {
                    listing.problems.push(problem.as_a(Severity::Warning).in_file(folder.child(name)))
                }
            }
        }
        listing.checkpoints.sort_by_key(|checkpoint| checkpoint.time);
        let [index_names, object_names] = names;
        Ok(Self { store, root, folder, objects, index_names, object_names, listing })
    }

    pub async fn close(self) {
        self.store.unlock().await;
    }

    pub fn object(&self, digest: Digest) -> HostPath {
        self.store.object(digest)
    }

    pub fn find(&self, wanted: &str) -> Result<&Checkpoint, Problem> {
        let all = &self.listing.checkpoints;
        let by_id: Vec<_> =
            all.iter().filter(|checkpoint| !wanted.is_empty() && checkpoint.id.starts_with(wanted)).collect();
        let by_name = all.iter().rfind(|checkpoint| checkpoint.name.as_deref() == Some(wanted));
        by_name.or(if let [only] = by_id[..] { Some(only) } else { None }).ok_or_else(|| {
            let message = match by_id.len() {
                0 => format!("no checkpoint has the name or id `{wanted}`"),
                count => format!("the ids of {count} checkpoints start with `{wanted}`"),
            };
            Problem::error(Code::MissingFile, message, "List the checkpoints to see their names and ids.")
                .in_file(&self.folder)
        })
    }

    /// The moves that users have made. What a restore renamed is none, since the checkpoint that it took undoes it.
    pub async fn move_log(&self) -> MoveLog {
        let ids: BTreeSet<_> = self.listing.checkpoints.iter().map(|taken| &taken.id).collect();
        MoveLog::read(&self.store).await.without(|time, id| ids.contains(&checkpoint_id(time, id)))
    }

    /// The digest of each document as it is saved, and of those of `also` that exist.
    pub async fn current(
        &self,
        also: &BTreeSet<ProjectPath>,
    ) -> Result<BTreeMap<ProjectPath, Digest>, Problem> {
        let (io, mut finder) = (self.store.io, Finder::new(&self.root, Purpose::Edit));
        let mut paths = BTreeSet::from_iter(finder.documents(io, &self.root, &ProjectPath::root()).await?);
        let others: Vec<_> = also.difference(&paths).map(|path| Lookup::at_root(path.as_str())).collect();
        paths.extend(finder.resolve(io, &others).await.into_iter().filter_map(|link| link.target));
        io.report(Stage::Hashing, 0, 0);
        let digests = io.digest(paths.iter().map(|path| self.store.root.at(path)).collect()).await;
        let entry = |(path, digest): (ProjectPath, Result<Option<Summary>, Failure>)| {
            digest
                .map_err(|failure| failure.problem("read the file", &path))
                .map(|summary| Some((path, summary?.digest)))
                .transpose()
        };
        paths.into_iter().zip(digests).filter_map(entry).collect()
    }

    /// The documents here now that a scan by `checkpoint`'s own descriptor finds. Only of these does its silence say
    /// that they did not exist.
    pub async fn in_view_of(
        &self,
        checkpoint: &Checkpoint,
        options: &Options,
    ) -> Result<BTreeSet<ProjectPath>, Problem> {
        let mut descriptor = None;
        if let Some(digest) = checkpoint.files.get(DESCRIPTOR_NAME) {
            descriptor = read_whole(self.store.io, self.object(*digest), &self.root.rules.limits)
                .await
                .and_then(Tree::parse)
                .ok();
        }
        let root = self.root.as_described(descriptor.as_ref(), options);
        Ok(Finder::new(&root, Purpose::Edit)
            .documents(self.store.io, &root, &ProjectPath::root())
            .await?
            .into_iter()
            .collect())
    }

    /// Takes a checkpoint of the documents, and of those of `also` that exist.
    pub async fn add(
        &self,
        label: Label,
        also: &BTreeSet<ProjectPath>,
        moment: Moment,
    ) -> Result<Checkpoint, Problem> {
        let files = self.current(also).await?;
        let wanted: BTreeMap<_, _> = files.iter().map(|(path, digest)| (*digest, path)).collect();
        // Content that is already there is hashed too: a new checkpoint must not inherit an old one's damage.
        let (held, mut absent): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(digest, _)| self.object_names.contains(&digest.to_string()));
        let io = self.store.io;
        io.take_failed_read().map_or(Ok(()), Err)?;
        let found = io.digest(held.iter().map(|(digest, _)| self.object(*digest)).collect()).await;
        // One that this user may not read is stored again, from the document.
        io.take_failed_read();
        absent.extend(
            held.into_iter()
                .zip(found)
                .filter(|((digest, _), found)| !matches!(found, Ok(Some(found)) if found.digest == *digest))
                .map(|(entry, _)| entry),
        );

        self.store.io.check_cancelled()?;
        self.store.make_folders(&[self.folder.clone(), self.objects.clone()]).await?;
        self.store
            .copy_root_permissions(vec![self.store.root.at(&self.folder), self.store.root.at(&self.objects)])
            .await;
        let restricted =
            restricted_folders(&self.store, &Vec::from_iter(absent.iter().map(|(_, path)| *path))).await?;
        let copies = absent.iter().map(|(digest, path)| {
            let like = self.store.root.at(path);
            let (parts, within) = (vec![Part::file(like.clone())], restricted.above(path));
            let expected = Some(((*path).clone(), *digest));
            PrivateCopy { path: self.object(*digest), parts, like, within, expected }
        });
        self.put(&Vec::from_iter(copies), &self.objects, moment).await?;
        if let Some(latest) = self
            .listing
            .checkpoints
            .last()
            .filter(|latest| matches!(label, Label::Automatic) && latest.files == files)
        {
            return self
                .store
                .sync(Vec::new(), vec![self.store.root.at(&self.folder)])
                .await
                .map(|()| latest.clone());
        }

        let id = checkpoint_id(moment.time, &moment.entropy.name());
        let (name, reason) = match label {
            Label::Automatic => (None, None),
            Label::Named(name) => (Some(name), None),
            Label::Protected(reason) => (None, Some(reason)),
        };
        let is_protected = reason.is_some();
        let checkpoint =
            Checkpoint { id, name, reason, is_protected, time: moment.time, files: files.clone() };
        let index = self.store.root.at(&self.folder.child(&format!("{}.json", checkpoint.id)));
        // The lock has the root's permissions.
        let (parts, like) =
            (vec![Part::Bytes(encode_index(&checkpoint).into())], self.store.state.child("lock"));
        let copy = PrivateCopy { path: index, parts, like, within: Vec::new(), expected: None };
        self.put(&[copy], &self.folder, moment).await?;
        Ok(checkpoint)
    }

    /// Stores rewritten versions of objects, each with the permissions of the object that it was made from.
    pub async fn add_rewritten(
        &mut self,
        rewritten: Vec<(Digest, Bytes)>,
        moment: Moment,
    ) -> Result<(), Problem> {
        let mut copies = BTreeMap::new();
        for (original, bytes) in rewritten {
            let (digest, like) = (Digest::of(&bytes), self.object(original));
            let copy = PrivateCopy {
                path: self.object(digest),
                parts: vec![Part::Bytes(bytes)],
                like,
                within: Vec::new(),
                expected: None,
            };
            copies.insert(digest.to_string(), copy);
        }
        self.object_names.extend(copies.keys().cloned());
        self.put(&Vec::from_iter(copies.into_values()), &self.objects, moment).await
    }

    /// Writes files into `folder` durably.
    async fn put(&self, copies: &[PrivateCopy], folder: &ProjectPath, moment: Moment) -> Result<(), Problem> {
        let temporary =
            |at| self.store.root.at(folder).child(&format!("{}-{at}{PARTIAL}", moment.entropy.name()));
        let temporaries: Vec<_> = (0..copies.len()).map(temporary).collect();
        publish_copies(&self.store, copies, &temporaries, Durability::SyncedIn(folder)).await
    }

    /// The stored content of each file, verified.
    pub async fn contents(&self, files: Vec<(&ProjectPath, Digest)>) -> Result<Vec<Part>, Error> {
        let is_there = |digest: &Digest| self.object_names.contains(&digest.to_string());
        let found = self
            .store
            .digests(
                files
                    .iter()
                    .filter(|(_, digest)| is_there(digest))
                    .map(|(_, digest)| self.object(*digest))
                    .collect(),
            )
            .await?;
        let mut found = found.into_iter();
        let damaged = files.iter().filter(|(_, digest)| {
            !(is_there(digest) && found.next().is_some_and(|content| content.holds(*digest)))
        });
        let problem = |path| {
            let message = "the checkpoint's copy of this file is damaged or gone";
            Problem::error(Code::Corrupt, message, "Restore another checkpoint.").in_file(path)
        };
        Error::unless_clean(damaged.map(|(path, _)| problem(path)).collect())?;
        Ok(files.iter().map(|(_, digest)| Part::file(self.object(*digest))).collect())
    }

    /// Removes for good the files that were deleted more than 30 days before `now`.
    pub async fn prune_deleted(&self, now: Time) {
        prune_deleted(&self.store, now).await;
    }

    /// Removes checkpoints, and then whatever the others don't need.
    pub async fn remove(&self, gone: &[Checkpoint]) -> Result<(), Problem> {
        let remove = async |folder: &ProjectPath, names: Vec<String>| {
            let requests =
                names.iter().map(|name| Request::Remove(self.store.root.at(&folder.child(name)))).collect();
            let removed = self.store.io.all(requests, &[FailureKind::NotFound]).await;
            removed.map_err(|(at, failure)| failure.problem("remove the file", folder.child(&names[at])))
        };
        if self.index_names.is_empty() && self.object_names.is_empty() {
            return Ok(());
        }
        let temporaries = self.index_names.iter().filter(|name| name.ends_with(PARTIAL)).cloned();
        remove(
            &self.folder,
            gone.iter().map(|checkpoint| format!("{}.json", checkpoint.id)).chain(temporaries).collect(),
        )
        .await?;
        // Otherwise a power cut could revive an index whose content is gone.
        self.store.sync(Vec::new(), vec![self.store.root.at(&self.folder)]).await?;

        // An index that can't be read may need anything.
        let kept = self
            .listing
            .checkpoints
            .iter()
            .filter(|checkpoint| gone.iter().all(|other| other.id != checkpoint.id));
        let needed: BTreeSet<_> = kept.flat_map(|checkpoint| checkpoint.files.values()).collect();
        let is_surplus = |name: &&String| {
            name.ends_with(PARTIAL)
                || self.listing.problems.is_empty()
                    && Digest::parse(name).is_some_and(|digest| !needed.contains(&digest))
        };
        remove(&self.objects, self.object_names.iter().filter(is_surplus).cloned().collect()).await
    }
}

/// Takes a checkpoint that pruning keeps for 30 days, and then commits `plan`. The checkpoint also holds each file that
/// the plan replaces or deletes. `reason` is shown in listings: "before converting `back.glb`".
///
/// The caller must not hold the project's lock.
pub(crate) async fn commit_with_checkpoint(
    io: &Io,
    plan: SavePlan,
    reason: &str,
    options: &Options,
    moment: Moment,
) -> Result<(Checkpoint, Saved), SaveError> {
    let options = options.clone().root(plan.root.clone());
    let at_risk = plan.changes.iter().filter_map(|change| match change {
        FileChange::Replace { path, .. } | FileChange::Delete { path, .. } => Some(path.clone()),
        _ => None,
    });
    let store = CheckpointStore::open(io, &plan.root, &options, true).await?;
    let before = store.add(Label::Protected(reason.into()), &at_risk.collect(), moment.derive(0)).await;
    store.close().await;
    let before = before?;
    Ok((before, commit(io, plan, moment).await?))
}
