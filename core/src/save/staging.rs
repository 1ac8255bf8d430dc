//! Outputs: built under a hidden name beside their destination, synced, and renamed into place.

use std::collections::BTreeSet;

use bytes::Bytes;

use super::sync::round;
use crate::hash::{Digest, Entropy};
use crate::job::{Abilities, EntryKind, Failure, FailureKind, Io, Request};
use crate::path::{HostPath, ProjectPath, by_depth};
use crate::problem::{Code, Problem};

const LOCK: &str = "lock";
/// Present while a host that can't rename a folder moves the files one by one.
const MOVING: &str = "moving";

/// A place to build an output. It must end in [`Self::close`].
///
/// The hidden folder is named for the destination and holds a lock, so the next attempt can tell the litter of a
/// crash from another program's work in progress, and clear it.
pub(crate) struct Staging {
    io: Io,
    abilities: Abilities,
    pub destination: HostPath,
    parent: HostPath,
    holder: HostPath,
    /// Where the output is built.
    pub folder: HostPath,
    /// The folders above the destination that had to be made, outermost first.
    made: Vec<HostPath>,
    locked: bool,
}

/// A staged file, and where it goes.
pub(crate) struct Slot {
    pub staged: HostPath,
    target: HostPath,
    is_new: bool,
}

impl Staging {
    pub async fn new(io: &Io, destination: &HostPath, entropy: Entropy) -> Self {
        let parent = destination.folder().unwrap_or_else(|| destination.clone());
        let name = destination.name();
        let holder = parent.child(&match name.len() {
            ..200 => format!(".{name}.scenekeep-partial"),
            _ => format!(".{}.scenekeep-partial", Digest::of(name.as_bytes())),
        });
        let (folder, abilities) = (holder.child(&entropy.name()), io.abilities().await);
        Self {
            io: io.clone(),
            abilities,
            destination: destination.clone(),
            parent,
            holder,
            folder,
            made: Vec::new(),
            locked: false,
        }
    }

    fn failed(&self, failure: &Failure) -> Problem {
        failure.problem("write the output", &self.destination)
    }

    pub fn exists(destination: &HostPath) -> Problem {
        let hint = "Choose a path that does not exist, or remove what is there.";
        Problem::error(Code::DestinationExists, "the destination already exists", hint).in_file(destination)
    }

    pub fn is_an_input(destination: &HostPath) -> Problem {
        let message = "the result is made from this file, so it may not replace it";
        Problem::error(Code::DestinationExists, message, "Choose another name for the output.")
            .in_file(destination)
    }

    fn taken(path: &HostPath) -> Problem {
        let mut problem = Self::exists(path);
        problem.hint = "Choose another path, or replace a file with `--overwrite`.".into();
        problem
    }

    /// A rename would put the output in place of a link or a device, such as /dev/null, and not write to it.
    fn no_file(path: &HostPath) -> Problem {
        let message = "the destination is a folder, a link or a device, and only a file can be replaced";
        Problem::error(Code::DestinationExists, message, "Name a file, or `-` for standard output.")
            .in_file(path)
    }

    /// Clears what a crash left of an earlier output here, and says whether the destination is taken.
    pub async fn is_taken(&mut self, last: &str) -> Result<bool, Problem> {
        let look =
            async |path: HostPath| self.io.inspect(vec![path]).await.remove(0).map_err(|it| self.failed(&it));
        match look(self.holder.clone()).await? {
            Some(holder) if holder.kind != EntryKind::Folder => return Err(Self::exists(&self.holder)),
            Some(_) => {
                let half_moved = look(self.holder.child(MOVING)).await?.is_some()
                    && look(self.destination.child(last)).await?.is_none();
                self.lock().await?;
                if half_moved && !self.abilities.rename_folders {
                    self.remove_tree(&self.destination, None).await;
                }
                self.remove_tree(&self.holder, Some(LOCK)).await;
            }
            None => {}
        }
        Ok(self
            .io
            .inspect(vec![self.destination.clone()])
            .await
            .remove(0)
            .map_err(|it| self.failed(&it))?
            .is_some())
    }

    async fn lock(&mut self) -> Result<(), Problem> {
        if !self.locked {
            self.io
                .one(Request::Lock { path: self.holder.child(LOCK), exclusive: true })
                .await
                .map_err(|it| self.failed(&it))?;
        }
        self.locked = true;
        Ok(())
    }

    /// Makes the hidden folder, and in it the folders that `files` need.
    pub async fn begin(&mut self, files: &[ProjectPath]) -> Result<(), Problem> {
        let above: Vec<_> = std::iter::successors(Some(self.parent.clone()), HostPath::folder).collect();
        let absent =
            self.io.inspect(above.clone()).await.into_iter().take_while(|it| matches!(it, Ok(None))).count();
        for folder in above[..absent].iter().rev().chain([&self.holder.clone()]) {
            match self.io.one(Request::MakeFolder(folder.clone())).await {
                Ok(_) => self.made.push(folder.clone()),
                Err(failure) if failure.kind == FailureKind::Exists => {}
                Err(failure) => return Err(self.failed(&failure)),
            }
        }
        self.lock().await?;
        self.make_tree(&self.folder, files).await
    }

    async fn make_tree(&self, top: &HostPath, files: &[ProjectPath]) -> Result<(), Problem> {
        for level in by_depth(&folders_of(files)) {
            let requests = level.into_iter().map(|folder| Request::MakeFolder(top.at(folder))).collect();
            self.io.all(requests, &[]).await.map_err(|(_, failure)| self.failed(&failure))?;
        }
        Ok(())
    }

    async fn sync(&self, files: Vec<HostPath>, folders: Vec<HostPath>) -> Result<(), Problem> {
        round(&self.io, self.abilities, &self.parent, files, folders)
            .await
            .map_err(|(_, failure)| self.failed(&failure))
    }

    /// Makes the staged folder the destination, durably. Where that takes a move for each file, the last of `files`
    /// goes last, so that its presence says the rest are there.
    pub async fn publish_folder(&mut self, files: &[ProjectPath]) -> Result<(), Problem> {
        let within =
            |top: &HostPath| folders_of(files).iter().map(|folder| top.at(folder)).collect::<Vec<_>>();
        self.sync(files.iter().map(|file| self.folder.at(file)).collect(), within(&self.folder)).await?;
        self.io.go_on()?;
        let mut folders: Vec<_> =
            self.made.iter().filter_map(HostPath::folder).chain([self.parent.clone()]).collect();
        let first = match self.abilities.rename_folders {
            true => {
                Request::Rename { from: self.folder.clone(), to: self.destination.clone(), replace: false }
            }
            false => {
                self.io
                    .one(Request::MakeFolder(self.holder.child(MOVING)))
                    .await
                    .map_err(|it| self.failed(&it))?;
                Request::MakeFolder(self.destination.clone())
            }
        };
        match self.io.one(first).await {
            Err(failure) if failure.kind == FailureKind::Exists => {
                return Err(Self::exists(&self.destination));
            }
            other => other.map_err(|failure| self.failed(&failure))?,
        };
        let published = async {
            if !self.abilities.rename_folders {
                for folder in within(&self.destination).into_iter().skip(1) {
                    self.io
                        .one(Request::MakeFolder(folder))
                        .await
                        .map_err(|failure| self.failed(&failure))?;
                }
                let (rest, last) = files.split_at(files.len().saturating_sub(1));
                for batch in [rest, last] {
                    let rename = |file| Request::Rename {
                        from: self.folder.at(file),
                        to: self.destination.at(file),
                        replace: false,
                    };
                    self.io
                        .all(batch.iter().map(rename).collect(), &[])
                        .await
                        .map_err(|(_, failure)| self.failed(&failure))?;
                }
                folders.extend(within(&self.destination));
            }
            self.sync(Vec::new(), folders).await
        };
        let published = published.await;
        if published.is_ok() {
            self.made.retain(|folder| *folder == self.holder);
        } else if self.abilities.rename_folders {
            // A failed export has no destination. It leaves in one step, so that nobody sees a part of it.
            _ = self
                .io
                .one(Request::Rename {
                    from: self.destination.clone(),
                    to: self.folder.clone(),
                    replace: false,
                })
                .await;
        } else if let Some(last) = files.last() {
            _ = self.io.one(Request::Remove(self.destination.at(last))).await;
            self.remove_tree(&self.destination, None).await;
        }
        published
    }

    /// Writes a file at `destination` and its sidecars beside it, durably. Each is a name and its content, and the first
    /// is the destination's. That goes in last, so that whoever finds it finds the rest.
    pub async fn publish_files(
        io: &Io,
        destination: &HostPath,
        files: Vec<(String, Vec<Bytes>)>,
        overwrite: bool,
        entropy: Entropy,
    ) -> Result<(), Problem> {
        let mut staging = Self::new(io, destination, entropy).await;
        let published = match staging.stage(files, overwrite).await {
            Ok(slots) => staging.move_in(&slots, overwrite).await,
            Err(problem) => Err(problem),
        };
        staging.close().await;
        published
    }

    /// Writes `files` to the hidden folder, unless one of their places is taken.
    pub async fn stage(
        &mut self,
        files: Vec<(String, Vec<Bytes>)>,
        overwrite: bool,
    ) -> Result<Vec<Slot>, Problem> {
        self.is_taken("").await?;
        let targets: Vec<_> = files.iter().map(|(name, _)| self.parent.child(name)).collect();
        let mut replaces = Vec::new();
        for (target, found) in targets.iter().zip(self.io.inspect(targets.clone()).await) {
            match found.map_err(|failure| self.failed(&failure))? {
                Some(found) if found.kind != EntryKind::File => return Err(Self::no_file(target)),
                Some(_) if !overwrite => return Err(Self::taken(target)),
                found => replaces.push(found.is_some()),
            }
        }
        self.begin(&[]).await?;
        let staged: Vec<_> = (0..files.len()).map(|at| self.folder.child(&at.to_string())).collect();
        let make = |(at, path): (usize, &HostPath)| Request::Write {
            path: path.clone(),
            parts: Vec::new(),
            like: replaces[at].then(|| targets[at].clone()),
        };
        // A host hashes what it writes and not what it appends, and nothing here needs the digest.
        let filled = staged.iter().zip(files).filter(|(_, (_, pieces))| !pieces.is_empty());
        let appends = filled.map(|(path, (_, pieces))| Request::Append { path: path.clone(), pieces });
        for batch in [Vec::from_iter(staged.iter().enumerate().map(make)), appends.collect()] {
            self.io.all(batch, &[]).await.map_err(|(_, failure)| self.failed(&failure))?;
        }
        let slots = staged.into_iter().zip(targets).zip(replaces);
        Ok(slots.map(|((staged, target), replaces)| Slot { staged, target, is_new: !replaces }).collect())
    }

    /// Moves staged files to their places, durably, the first of them last.
    pub async fn move_in(&mut self, slots: &[Slot], overwrite: bool) -> Result<(), Problem> {
        self.sync(slots.iter().map(|slot| slot.staged.clone()).collect(), Vec::new()).await?;
        self.io.go_on()?;

        let mut created = Vec::new();
        let moved = async {
            for Slot { staged, target, is_new } in slots.iter().rev() {
                let rename = Request::Rename { from: staged.clone(), to: target.clone(), replace: overwrite };
                match self.io.one(rename).await {
                    Ok(_) => created.extend(is_new.then(|| target.clone())),
                    Err(failure) if failure.kind == FailureKind::Exists => return Err(Self::taken(target)),
                    Err(failure) => return Err(failure.problem("write the output", target)),
                }
            }
            let above = self.made.iter().filter_map(HostPath::folder);
            self.sync(Vec::new(), above.chain([self.parent.clone()]).collect()).await
        };
        let moved = moved.await;
        if moved.is_ok() {
            self.made.retain(|folder| *folder == self.holder);
        } else {
            for path in created.into_iter().rev() {
                _ = self.io.one(Request::Remove(path)).await;
            }
        }
        moved
    }

    /// Removes whatever was not published. What can't be removed is left for the next attempt.
    pub async fn close(self) {
        if self.locked {
            self.remove_tree(&self.holder, Some(LOCK)).await;
            _ = self.io.one(Request::Remove(self.holder.child(LOCK))).await;
            _ = self.io.one(Request::Unlock(self.holder.child(LOCK))).await;
        }
        let made = self.made.iter().rev().filter(|folder| **folder != self.holder);
        let holder = (self.locked || self.made.contains(&self.holder)).then_some(&self.holder);
        for folder in holder.into_iter().chain(made).cloned().collect::<Vec<_>>() {
            _ = self.io.one(Request::RemoveFolder(folder)).await;
        }
    }

    /// Removes `top` and all in it, or with `spare`, all in it but that. No link is followed.
    async fn remove_tree(&self, top: &HostPath, spare: Option<&str>) {
        let (spared, mut levels) = (spare.map(|name| top.child(name)), vec![vec![top.clone()]]);
        while let Some(level) = levels.last().filter(|level| !level.is_empty()).cloned() {
            let (mut folders, mut removals) = (Vec::new(), Vec::new());
            for (folder, entries) in level.iter().zip(self.io.list(level.clone()).await) {
                for entry in entries.unwrap_or_default() {
                    match folder.child(&entry.name) {
                        path if Some(&path) == spared.as_ref() => {}
                        path if entry.kind == EntryKind::Folder => folders.push(path),
                        path => removals.push(Request::Remove(path)),
                    }
                }
            }
            self.io.batch(removals).await;
            levels.push(folders);
        }
        for level in levels.split_off(usize::from(spare.is_some())).into_iter().rev() {
            self.io.batch(level.into_iter().map(Request::RemoveFolder).collect()).await;
        }
    }
}

/// The top and every folder that holds one of `files`, each before those inside it.
fn folders_of(files: &[ProjectPath]) -> BTreeSet<ProjectPath> {
    files.iter().flat_map(ProjectPath::folders).chain([ProjectPath::root()]).collect()
}
