//! `.scenekeep/checkpoints/`: an index `ID.json` for each checkpoint, and each content once in `objects/`.
//!
//! A file gets its name only once it is durable, and an index only once its content is. So a crash leaves every
//! checkpoint whole or absent, and at worst some files that the next pruning clears.

use std::collections::{BTreeMap, BTreeSet};

use super::{Checkpoint, Checkpoints, Listing, record};
use crate::document::DESCRIPTOR_NAME;
use crate::graph::{Finder, Options, Purpose, Question, Root, STATE_FOLDER, read_whole};
use crate::hash::Digest;
use crate::job::{Answer, Entry, EntryKind, FailureKind, Io, Part, Request, Stage};
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Severity};
use crate::save::store::Store;
use crate::save::{ReadLock, SaveError, conflict};
use crate::time::Moment;

const PARTIAL: &str = ".partial";

/// A file to store and its content. A copy comes with the digest that its source should still have.
type Deposit<'a> = (HostPath, Part, Option<(Digest, &'a ProjectPath)>);

pub(super) struct Shelf<'a> {
    store: Store<'a>,
    pub root: Root,
    folder: ProjectPath,
    objects: ProjectPath,
    /// The ordinary files in each of the two folders.
    names: [BTreeSet<String>; 2],
    pub listing: Listing,
}

impl<'a> Shelf<'a> {
    /// Takes the project's lock, alone if `writing`, and reads the indices.
    pub async fn open(io: &'a Io, of: &Checkpoints, writing: bool) -> Result<Self, SaveError> {
        let store = Store::new(io, &Root::of_folder(io, of.folder.clone(), &of.options).await?).await;
        if writing {
            store.lock_for_saving().await?;
            store.refuse_pending(&store.contents().await?).await?;
        } else {
            ReadLock::take(io, &store.root).await?;
        }
        let root = Root::open(io, store.root.clone(), &of.options).await?;
        let folder = ProjectPath::root().child(STATE_FOLDER).child("checkpoints");
        let objects = folder.child("objects");
        store.look(vec![objects.child("any")]).await?;

        let mut names = [BTreeSet::new(), BTreeSet::new()];
        for (names, entries) in
            names.iter_mut().zip(io.list(vec![root.folder.at(&folder), root.folder.at(&objects)]).await)
        {
            let entries =
                entries.or_else(|it| if it.kind == FailureKind::NotFound { Ok(Vec::new()) } else { Err(it) });
            let entries = entries.map_err(|failure| failure.problem("list the checkpoints", &folder))?;
            names.extend(
                entries
                    .into_iter()
                    .filter(|entry| entry.kind == EntryKind::File)
                    .map(|Entry { name, .. }| name),
            );
        }
        let mut listing = Listing::default();
        for (name, id) in names[0].iter().filter_map(|name| Some((name, name.strip_suffix(".json")?))) {
            let bytes = read_whole(io, root.folder.at(&folder.child(name)), &root.limits).await;
            match bytes.and_then(|bytes| record::decode(id, &bytes)) {
                Ok(checkpoint) => listing.checkpoints.push(checkpoint),
                Err(problem) => {
                    listing.problems.push(problem.as_a(Severity::Warning).in_file(folder.child(name)))
                }
            }
        }
        listing.checkpoints.sort_by_key(|checkpoint| checkpoint.time);
        Ok(Self { store, root, folder, objects, names, listing })
    }

    pub async fn close(self) {
        self.store.unlock().await;
    }

    fn object(&self, digest: Digest) -> HostPath {
        self.root.folder.at(&self.objects.child(&digest.to_string()))
    }

    pub fn find(&self, wanted: &str) -> Result<&Checkpoint, Problem> {
        let all = &self.listing.checkpoints;
        let by_id: Vec<_> = all.iter().filter(|it| !wanted.is_empty() && it.id.starts_with(wanted)).collect();
        let by_name = all.iter().rfind(|it| it.name.as_deref() == Some(wanted));
        by_name.or(if let [only] = by_id[..] { Some(only) } else { None }).ok_or_else(|| {
            let message = match by_id.len() {
                0 => format!("no checkpoint has the name or id `{wanted}`"),
                count => format!("the ids of {count} checkpoints start with `{wanted}`"),
            };
            Problem::error(Code::MissingFile, message, "`scenekeep checkpoint list` shows them all.")
                .in_file(&self.folder)
        })
    }

    /// The digest of each document as it is saved, and of those of `also` that exist.
    pub async fn current(
        &self,
        also: &BTreeSet<ProjectPath>,
    ) -> Result<BTreeMap<ProjectPath, Digest>, Problem> {
        let (io, mut finder) = (self.store.io, Finder::new(&self.root, Purpose::Edit));
        let mut paths = BTreeSet::from_iter(finder.documents(io, &self.root, &ProjectPath::root()).await?);
        let others: Vec<_> = also.difference(&paths).map(|path| Question::listed(path.as_str())).collect();
        paths.extend(finder.resolve(io, &others).await.into_iter().filter_map(|link| link.target));
        io.report(Stage::Hashing, 0, 0);
        let digests = io.digest(paths.iter().map(|path| self.root.folder.at(path)).collect()).await;
        let entry =
            |(path, digest): (ProjectPath, Result<Option<crate::job::Summary>, crate::job::Failure>)| {
                digest
                    .map_err(|failure| failure.problem("read the file", &path))
                    .map(|it| Some((path, it?.digest)))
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
            descriptor = read_whole(self.store.io, self.object(*digest), &self.root.limits)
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
        name: Option<String>,
        also: &BTreeSet<ProjectPath>,
        moment: Moment,
    ) -> Result<Checkpoint, Problem> {
        let files = self.current(also).await?;
        let wanted: BTreeMap<_, _> = files.iter().map(|(path, digest)| (*digest, path)).collect();
        // Content that is already there is hashed too: a new checkpoint must not inherit an old one's damage.
        let (held, mut absent): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(digest, _)| self.names[1].contains(&digest.to_string()));
        let found = self.store.digests(held.iter().map(|(digest, _)| self.object(*digest)).collect()).await?;
        absent.extend(
            held.into_iter()
                .zip(found)
                .filter(|((digest, _), found)| !found.holds(*digest))
                .map(|(entry, _)| entry),
        );

        self.store.io.go_on()?;
        self.store.make_folders(&[self.folder.clone(), self.objects.clone()]).await?;
        let copies = absent.iter().map(|(digest, path)| {
            (self.object(*digest), Part::file(self.root.folder.at(path)), Some((*digest, *path)))
        });
        self.put(copies.collect(), &self.objects, moment).await?;
        if let Some(latest) =
            self.listing.checkpoints.last().filter(|latest| name.is_none() && latest.files == files)
        {
            return self
                .store
                .sync(Vec::new(), vec![self.root.folder.at(&self.folder)])
                .await
                .map(|()| latest.clone());
        }
        let id = format!("{}-{}", moment.time.name(), &moment.entropy.name()[..6]);
        let checkpoint = Checkpoint { id, name, time: moment.time, files: files.clone() };
        let index = self.root.folder.at(&self.folder.child(&format!("{}.json", checkpoint.id)));
        self.put(vec![(index, Part::Bytes(record::encode(&checkpoint).into()), None)], &self.folder, moment)
            .await?;
        Ok(checkpoint)
    }

    /// Writes files into `folder` durably.
    async fn put(
        &self,
        files: Vec<Deposit<'_>>,
        folder: &ProjectPath,
        moment: Moment,
    ) -> Result<(), Problem> {
        let (io, native) = (self.store.io, self.root.folder.at(folder));
        let drafts: Vec<_> = (0..files.len())
            .map(|at| native.child(&format!("{}-{at}{PARTIAL}", moment.entropy.name())))
            .collect();
        let stored = async {
            let writes = files
                .iter()
                .zip(&drafts)
                .map(|((_, content, _), draft)| Request::write(draft.clone(), content.clone()));
            for ((.., expected), reply) in files.iter().zip(io.batch(writes.collect()).await) {
                let written = reply.map_err(|failure| failure.problem("store the checkpoint", folder))?;
                if let Some((_, path)) = expected
                    .filter(|(digest, _)| !matches!(written, Answer::Summary(it) if it.digest == *digest))
                {
                    return Err(conflict(path, false));
                }
            }
            self.store.sync(drafts.clone(), Vec::new()).await?;
            let renames = files.iter().zip(&drafts).map(|((to, ..), from)| Request::Rename {
                from: from.clone(),
                to: to.clone(),
                replace: true,
            });
            io.all(renames.collect(), &[])
                .await
                .map_err(|(_, failure)| failure.problem("store the checkpoint", folder))?;
            self.store
                .sync(Vec::new(), vec![native.clone(), self.store.state.clone(), self.root.folder.clone()])
                .await
        };
        let stored = stored.await;
        if stored.is_err() {
            io.batch(drafts.into_iter().map(Request::Remove).collect()).await;
        }
        stored
    }

    /// The stored content of each file, verified.
    pub async fn contents(&self, files: Vec<(&ProjectPath, Digest)>) -> Result<Vec<Part>, Error> {
        let is_there = |digest: &Digest| self.names[1].contains(&digest.to_string());
        let found = self
            .store
            .digests(files.iter().filter(|(_, it)| is_there(it)).map(|(_, it)| self.object(*it)).collect())
            .await?;
        let mut found = found.into_iter();
        let damaged = files
            .iter()
            .filter(|(_, digest)| !(is_there(digest) && found.next().is_some_and(|it| it.holds(*digest))));
        let problem = |path| {
            Problem::error(
                Code::Corrupt,
                "the checkpoint's copy of this file is damaged or gone",
                "Restore another checkpoint.",
            )
            .in_file(path)
        };
        Error::unless_clean(damaged.map(|(path, _)| problem(path)).collect())?;
        Ok(files.iter().map(|(_, digest)| Part::file(self.object(*digest))).collect())
    }

    /// Removes checkpoints, and then whatever the others don't need.
    pub async fn remove(&self, gone: &[Checkpoint]) -> Result<(), Problem> {
        let remove = async |folder: &ProjectPath, names: Vec<String>| {
            let requests =
                names.iter().map(|name| Request::Remove(self.root.folder.at(&folder.child(name)))).collect();
            let removed = self.store.io.all(requests, &[FailureKind::NotFound]).await;
            removed.map_err(|(at, failure)| failure.problem("remove the file", folder.child(&names[at])))
        };
        if self.names.iter().all(BTreeSet::is_empty) {
            return Ok(());
        }
        let drafts = self.names[0].iter().filter(|name| name.ends_with(PARTIAL)).cloned();
        remove(&self.folder, gone.iter().map(|it| format!("{}.json", it.id)).chain(drafts).collect()).await?;
        // Otherwise a power cut could revive an index whose content is gone.
        self.store.sync(Vec::new(), vec![self.root.folder.at(&self.folder)]).await?;

        // An index that can't be read may need anything.
        let kept = self.listing.checkpoints.iter().filter(|it| gone.iter().all(|other| other.id != it.id));
        let needed: BTreeSet<_> = kept.flat_map(|it| it.files.values()).collect();
        let is_surplus = |name: &&String| {
            name.ends_with(PARTIAL)
                || self.listing.problems.is_empty()
                    && Digest::parse(name).is_some_and(|it| !needed.contains(&it))
        };
        remove(&self.objects, self.names[1].iter().filter(is_surplus).cloned().collect()).await
    }
}
