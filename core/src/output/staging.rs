//! Outputs: built under a hidden name beside their destination, synced, and renamed into place.

use std::collections::BTreeSet;

use bytes::Bytes;

use crate::hash::{Digest, Entropy};
use crate::job::{Abilities, EntryKind, Failure, FailureKind, Io, Metadata, Part, Request};
use crate::path::{HostPath, ProjectPath, by_depth};
use crate::problem::{Code, Problem};
use crate::save::sync_round;

const LOCK: &str = "lock";
/// Present while a host that can't rename a folder moves the files one by one.
const MOVING: &str = "moving";
/// How often the hidden folder is made again after another writer has removed it.
const MAX_ATTEMPTS: usize = 64;

/// A place to build an output: every file or folder that is written for the user and is no part of a save.
///
/// For files that are in memory, [`Self::publish_files`] and [`Self::replace_file`] do it all. For a file that is
/// streamed, call [`Self::stage`], append to it, and [`Self::move_in`]. For a folder, call [`Self::is_taken`] and
/// [`Self::begin`], write below `folder`, and [`Self::publish_folder`]. Either must end in [`Self::close`].
///
/// The hidden folder is named for the destination and holds a lock, so the next attempt can tell the leftovers of a
/// crash from another program's work in progress, and clear it.
pub(crate) struct Staging {
    io: Io,
    abilities: Abilities,
    pub destination: HostPath,
    parent: HostPath,
    hidden_folder: HostPath,
    /// Where the output is built.
    pub folder: HostPath,
    /// The folders above the destination that had to be made, outermost first.
    made: Vec<HostPath>,
    locked: bool,
    /// Whether the hidden folder holds old files that could not be put back.
    holds_old_files: bool,
}

/// A staged file, and where it goes.
pub(crate) struct Slot {
    pub staged: HostPath,
    target: HostPath,
    /// Where the file that it replaces waits until all are in place.
    old: Option<HostPath>,
}

impl Slot {
    fn problem(&self, failure: &Failure) -> Problem {
        match failure.kind {
            FailureKind::Exists => Staging::taken(&self.target),
            _ => failure.problem("write the output", &self.target),
        }
    }
}

impl Staging {
    pub async fn new(io: &Io, destination: &HostPath, entropy: Entropy) -> Self {
        let parent = destination.folder().unwrap_or_else(|| destination.clone());
        let name = destination.name();
        let hidden_folder = parent.child(&match name.len() {
            ..200 => format!(".{name}.scenekeep-partial"),
            _ => format!(".{}.scenekeep-partial", Digest::of(name.as_bytes())),
        });
        let (folder, abilities) = (hidden_folder.child(&entropy.name()), io.abilities().await);
        Self {
            io: io.clone(),
            abilities,
            destination: destination.clone(),
            parent,
            hidden_folder,
            folder,
            made: Vec::new(),
            locked: false,
            holds_old_files: false,
        }
    }

    fn failed(&self, failure: &Failure) -> Problem {
        failure.problem("write the output", &self.destination)
    }

    fn lock_failed(&self, failure: &Failure) -> Problem {
        if failure.kind != FailureKind::Busy {
            return self.failed(failure);
        }
        let hint = "Try again when it is done, or choose another destination.";
        Problem::error(Code::Locked, "another program is writing this output", hint)
            .in_file(&self.destination)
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
        problem.hint = "Choose another path, or ask to overwrite the file.".into();
        problem
    }

    /// A rename would put the output in place of a link or a device, such as /dev/null, and not write to it.
    fn not_a_file(path: &HostPath) -> Problem {
        let message = "the destination is a folder, a link or a device, and only a file can be replaced";
        Problem::error(Code::DestinationExists, message, "Name a file, or stream the output.").in_file(path)
    }

    /// Clears what a crash left of an earlier output here, and says whether the destination is taken.
    pub async fn is_taken(&mut self, last: &str) -> Result<bool, Problem> {
        let (io, destination) = (self.io.clone(), self.destination.clone());
        let inspect = async |path: HostPath| {
            io.inspect(vec![path])
                .await
                .remove(0)
                .map_err(|failure| failure.problem("write the output", &destination))
        };
        match inspect(self.hidden_folder.clone()).await? {
            Some(hidden_folder) if hidden_folder.kind != EntryKind::Folder => {
                return Err(Self::exists(&self.hidden_folder));
            }
            Some(_) => 'clear: {
                match self.lock().await {
                    // The program that had it has finished.
                    Err(failure) if failure.kind == FailureKind::NotFound => break 'clear,
                    other => other.map_err(|failure| self.lock_failed(&failure))?,
                }
                let half_moved = inspect(self.hidden_folder.child(MOVING)).await?.is_some()
                    && inspect(self.destination.child(last)).await?.is_none();
                if half_moved && !self.abilities.rename_folders {
                    self.remove_tree(&self.destination, None).await;
                }
                self.remove_tree(&self.hidden_folder, Some(LOCK)).await;
            }
            None => {}
        }
        Ok(inspect(self.destination.clone()).await?.is_some())
    }

    async fn lock(&mut self) -> Result<(), Failure> {
        if !self.locked {
            self.io.one(Request::Lock { path: self.hidden_folder.child(LOCK), exclusive: true }).await?;
        }
        self.locked = true;
        Ok(())
    }

    /// Makes the hidden folder, and in it the folders that `files` need. It waits for another writer to this destination.
    pub async fn begin(&mut self, files: &[ProjectPath]) -> Result<(), Problem> {
        for attempt in 1.. {
            match self.make_and_lock().await {
                Ok(()) => break,
                // A writer removes the hidden folder as it finishes, perhaps just after this one has found it there.
                Err(failure) if failure.kind == FailureKind::NotFound && attempt < MAX_ATTEMPTS => {}
                Err(failure) => return Err(self.lock_failed(&failure)),
            }
        }
        self.make_tree(&self.folder, files).await
    }

    async fn make_and_lock(&mut self) -> Result<(), Failure> {
        let above: Vec<_> = std::iter::successors(Some(self.parent.clone()), HostPath::folder).collect();
        let found = self.io.inspect(above.clone()).await;
        let absent = found.into_iter().take_while(|folder| matches!(folder, Ok(None))).count();
        for folder in above[..absent].iter().rev().chain([&self.hidden_folder.clone()]) {
            match self.io.one(Request::MakeFolder(folder.clone())).await {
                Ok(_) => self.made.push(folder.clone()),
                Err(failure) if failure.kind == FailureKind::Exists => {}
                Err(failure) => return Err(failure),
            }
        }
        self.lock().await
    }

    async fn make_tree(&self, top: &HostPath, files: &[ProjectPath]) -> Result<(), Problem> {
        for level in by_depth(&folders_of(files)) {
            let requests = level.into_iter().map(|folder| Request::MakeFolder(top.at(folder))).collect();
            self.io.all(requests, &[]).await.map_err(|(_, failure)| self.failed(&failure))?;
        }
        Ok(())
    }

    async fn sync(&self, files: Vec<HostPath>, folders: Vec<HostPath>) -> Result<(), Problem> {
        sync_round(&self.io, self.abilities, &self.parent, files, folders)
            .await
            .map_err(|(_, failure)| self.failed(&failure))
    }

    /// Makes the staged folder the destination, durably. Where that takes a move for each file, the last of `files`
    /// goes last, so that its presence says the rest are there.
    pub async fn publish_folder(&mut self, files: &[ProjectPath]) -> Result<(), Problem> {
        let within =
            |top: &HostPath| folders_of(files).iter().map(|folder| top.at(folder)).collect::<Vec<_>>();
        self.sync(files.iter().map(|file| self.folder.at(file)).collect(), within(&self.folder)).await?;
        self.io.check_cancelled()?;
        let mut folders: Vec<_> =
            self.made.iter().filter_map(HostPath::folder).chain([self.parent.clone()]).collect();
        let first = if self.abilities.rename_folders {
            Request::rename(self.folder.clone(), self.destination.clone())
        } else {
            self.io
                .one(Request::MakeFolder(self.hidden_folder.child(MOVING)))
                .await
                .map_err(|failure| self.failed(&failure))?;
            Request::MakeFolder(self.destination.clone())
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
                    let rename = |file| Request::rename(self.folder.at(file), self.destination.at(file));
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
            self.made.retain(|folder| *folder == self.hidden_folder);
        } else if self.abilities.rename_folders {
            // A failed export has no destination. It leaves in one step, so that nobody sees a part of it.
            _ = self.io.one(Request::rename(self.destination.clone(), self.folder.clone())).await;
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
        let staged = staging.stage(files, overwrite).await;
        staging.finish(staged, overwrite).await
    }

    /// Puts `parts` in place of the file at `destination`, durably. They may be ranges of that very file.
    pub async fn replace_file(
        io: &Io,
        destination: &HostPath,
        parts: Vec<Part>,
        entropy: Entropy,
    ) -> Result<(), Problem> {
        let mut staging = Self::new(io, destination, entropy).await;
        let staged = staging.create(vec![(destination.name().into(), parts)], true).await;
        staging.finish(staged, true).await
    }

    async fn finish(mut self, staged: Result<Vec<Slot>, Problem>, overwrite: bool) -> Result<(), Problem> {
        let published = async { self.move_in(&staged?, overwrite).await }.await;
        self.close().await;
        published
    }

    /// Writes `files` to the hidden folder, unless one of their places is taken.
    pub async fn stage(
        &mut self,
        files: Vec<(String, Vec<Bytes>)>,
        overwrite: bool,
    ) -> Result<Vec<Slot>, Problem> {
        // A host hashes what it writes and not what it appends, and nothing here needs the digest.
        let slots = self
            .create(files.iter().map(|(name, _)| (name.clone(), Vec::new())).collect(), overwrite)
            .await?;
        let filled = slots.iter().zip(files).filter(|(_, (_, pieces))| !pieces.is_empty());
        let appends = filled.map(|(slot, (_, pieces))| Request::Append { path: slot.staged.clone(), pieces });
        self.io.all(appends.collect(), &[]).await.map_err(|(_, failure)| self.failed(&failure))?;
        Ok(slots)
    }

    async fn create(
        &mut self,
        files: Vec<(String, Vec<Part>)>,
        overwrite: bool,
    ) -> Result<Vec<Slot>, Problem> {
        self.is_taken("").await?;
        let targets: Vec<_> = files.iter().map(|(name, _)| self.parent.child(name)).collect();
        // Once before anything is made, and again when any other writer has finished.
        self.find_replaced(&targets, overwrite).await?;
        self.begin(&[]).await?;
        let replaces = self.find_replaced(&targets, overwrite).await?;
        let (mut slots, mut writes) = (Vec::new(), Vec::new());
        for (at, ((_, parts), target)) in files.into_iter().zip(targets).enumerate() {
            let staged = self.folder.child(&at.to_string());
            writes.push(Request::Write {
                path: staged.clone(),
                parts,
                like: replaces[at].then(|| target.clone()),
            });
            slots.push(Slot {
                staged,
                target,
                old: replaces[at].then(|| self.folder.child(&format!("{at}.old"))),
            });
        }
        self.io.all(writes, &[]).await.map_err(|(_, failure)| self.failed(&failure))?;
        Ok(slots)
    }

    /// Whether each target holds a file to replace. It fails if one holds something that may not be.
    async fn find_replaced(&self, targets: &[HostPath], overwrite: bool) -> Result<Vec<bool>, Problem> {
        let check = |(target, found): (_, Result<Option<Metadata>, _>)| match found
            .map_err(|failure| self.failed(&failure))?
        {
            Some(found) if found.kind != EntryKind::File => Err(Self::not_a_file(target)),
            Some(_) if !overwrite => Err(Self::taken(target)),
            found => Ok(found.is_some()),
        };
        targets.iter().zip(self.io.inspect(targets.into()).await).map(check).collect()
    }

    /// Moves staged files to their places, durably. After a failure, all are as they were.
    ///
    /// One file is replaced by one rename. Of several, the old ones step aside first, and the first slot's file is the
    /// first to go and the last to come. So not even a crash leaves it beside sidecars of another output.
    pub async fn move_in(&mut self, slots: &[Slot], overwrite: bool) -> Result<(), Problem> {
        self.sync(slots.iter().map(|slot| slot.staged.clone()).collect(), Vec::new()).await?;
        self.io.check_cancelled()?;

        let (mut set_aside, mut created) = (Vec::new(), Vec::new());
        let folders: Vec<_> =
            self.made.iter().filter_map(HostPath::folder).chain([self.parent.clone()]).collect();
        let is_alone = slots.len() == 1;
        let moved = async {
            for (at, slot) in slots.iter().enumerate().filter(|_| !is_alone) {
                let Some(old) = &slot.old else { continue };
                self.rename(&slot.target, old, false).await.map_err(|failure| slot.problem(&failure))?;
                set_aside.push((old, &slot.target));
                if at == 0 {
                    self.sync(Vec::new(), vec![self.parent.clone()]).await?;
                }
            }
            for (at, slot) in slots.iter().enumerate().rev() {
                if at == 0 && !set_aside.is_empty() {
                    self.sync(Vec::new(), vec![self.parent.clone()]).await?;
                }
                self.rename(&slot.staged, &slot.target, overwrite)
                    .await
                    .map_err(|failure| slot.problem(&failure))?;
                if !is_alone || slot.old.is_none() {
                    created.push(slot.target.clone());
                }
            }
            self.sync(Vec::new(), folders).await
        };
        let Err(mut problem) = moved.await else {
            self.made.retain(|folder| *folder == self.hidden_folder);
            return Ok(());
        };
        for path in created.into_iter().rev() {
            _ = self.io.one(Request::Remove(path)).await;
        }
        for (old, target) in set_aside.into_iter().rev() {
            let copy = Request::Write {
                path: target.clone(),
                parts: vec![Part::file(old.clone())],
                like: Some(old.clone()),
            };
            if self.rename(old, target, true).await.is_err() && self.io.one(copy).await.is_err() {
                self.holds_old_files = true;
                problem.hint = format!(
                    "{} The old files could not be put back, and are in {}.",
                    problem.hint, self.folder
                );
                break;
            }
        }
        Err(problem)
    }

    async fn rename(&self, from: &HostPath, to: &HostPath, replace: bool) -> Result<(), Failure> {
        self.io.one(Request::Rename { from: from.clone(), to: to.clone(), replace }).await.map(drop)
    }

    /// Removes whatever was not published. What can't be removed is left for the next attempt.
    pub async fn close(self) {
        if self.locked {
            if !self.holds_old_files {
                self.remove_tree(&self.hidden_folder, Some(LOCK)).await;
            }
            _ = self.io.one(Request::Remove(self.hidden_folder.child(LOCK))).await;
            _ = self.io.one(Request::Unlock(self.hidden_folder.child(LOCK))).await;
        }
        let made = self.made.iter().rev().filter(|folder| **folder != self.hidden_folder);
        let hidden_folder =
            (self.locked || self.made.contains(&self.hidden_folder)).then_some(&self.hidden_folder);
        for folder in hidden_folder.into_iter().chain(made).cloned().collect::<Vec<_>>() {
            _ = self.io.one(Request::RemoveFolder(folder)).await;
        }
    }

    /// Removes `top` and all in it, or with `except`, all in it but that. No link is followed.
    async fn remove_tree(&self, top: &HostPath, except: Option<&str>) {
        let (excepted, mut levels) = (except.map(|name| top.child(name)), vec![vec![top.clone()]]);
        while let Some(level) = levels.last().filter(|level| !level.is_empty()).cloned() {
            let (mut folders, mut removals) = (Vec::new(), Vec::new());
            for (folder, entries) in level.iter().zip(self.io.list(level.clone()).await) {
                for entry in entries.unwrap_or_default() {
                    match folder.child(&entry.name) {
                        path if Some(&path) == excepted.as_ref() => {}
                        path if entry.kind == EntryKind::Folder => folders.push(path),
                        path => removals.push(Request::Remove(path)),
                    }
                }
            }
            self.io.batch(removals).await;
            levels.push(folders);
        }
        for level in levels.split_off(usize::from(except.is_some())).into_iter().rev() {
            self.io.batch(level.into_iter().map(Request::RemoveFolder).collect()).await;
        }
    }
}

/// The top and every folder that holds one of `files`, each before those inside it.
fn folders_of(files: &[ProjectPath]) -> BTreeSet<ProjectPath> {
    files.iter().flat_map(ProjectPath::folders).chain([ProjectPath::root()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{MemoryHost, Step};

    /// Replaces `/out/{name}` with its own content and a tail, and compares the outcome and all that `/out` then holds.
    fn check(name: &str, outcome: Result<(), Code>, files: &[(&str, &str)]) {
        let mut host = MemoryHost::from_iter([("/out/file", "old"), ("/out/folder/inside", "kept")]);
        let destination = HostPath::new("/out").child(name);
        let parts = vec![Part::file(destination.clone()), Part::Bytes(", new".into())];
        let replacing = Step::start(async move |io| {
            Staging::replace_file(&io, &destination, parts, Entropy([7; 16])).await
        });
        assert_eq!(replacing.run(&mut host).map_err(|problem| problem.code), outcome);
        let found = host.files("/out").map(|(path, bytes)| (path, str::from_utf8(bytes).unwrap()));
        assert_eq!(Vec::from_iter(found), files);
    }

    #[test]
    fn a_file_is_replaced_from_itself_and_nothing_is_left() {
        check("file", Ok(()), &[("file", "old, new"), ("folder/inside", "kept")]);
    }

    #[test]
    fn a_refusal_or_a_failed_write_changes_nothing() {
        let before = [("file", "old"), ("folder/inside", "kept")];
        check("folder", Err(Code::DestinationExists), &before);
        check("absent", Err(Code::MissingFile), &before);
    }
}
