//! The project's lock. Savers hold it alone, and readers share it, so nobody sees half a save.

use super::SaveError;
use super::store::{Store, not_ours};
use crate::job::{EntryKind, Failure, FailureKind, Io, Metadata, Part, Request};
use crate::path::HostPath;
use crate::problem::{Code, Problem};

const GITIGNORE: &[u8] = b"*\n";

/// What exists of the state folder.
pub(super) struct Presence {
    pub state: bool,
    folder: bool,
    gitignore: Option<Metadata>,
}

impl Store<'_> {
    fn lock_file(&self) -> HostPath {
        self.state.child("lock")
    }

    /// Looks at the state folder, and refuses it if any of it is a link.
    pub async fn presence(&self) -> Result<Presence, Problem> {
        let look = async |wanted: Vec<(HostPath, EntryKind)>| {
            let found = self.io.inspect(wanted.iter().map(|(path, _)| path.clone()).collect()).await;
            let judge =
                |((path, kind), found): ((HostPath, _), Result<Option<Metadata>, Failure>)| match found {
                    Ok(Some(found)) if found.kind != kind => Err(not_ours(&self.shown(&path), found.kind)),
                    other => other
                        .map_err(|failure| failure.problem("open the project's state", self.shown(&path))),
                };
            wanted.into_iter().zip(found).map(judge).collect::<Result<Vec<_>, _>>()
        };
        if look(vec![(self.state.clone(), EntryKind::Folder)]).await?[0].is_none() {
            return Ok(Presence { state: false, folder: false, gitignore: None });
        }
        let files = [self.state.child(".gitignore"), self.lock_file()].map(|path| (path, EntryKind::File));
        let inside =
            look([(self.folder.clone(), EntryKind::Folder)].into_iter().chain(files).collect()).await?;
        Ok(Presence { state: true, folder: inside[0].is_some(), gitignore: inside[1] })
    }

    pub async fn lock(&self, exclusive: bool) -> Result<(), Failure> {
        self.io.one(Request::Lock { path: self.lock_file(), exclusive }).await.map(drop)
    }

    pub async fn unlock(&self) {
        _ = self.io.one(Request::Unlock(self.lock_file())).await;
    }

    pub fn lock_problem(&self, failure: &Failure) -> Problem {
        if failure.kind != FailureKind::Busy {
            return failure.problem("lock the project", self.shown(&self.lock_file()));
        }
        let message = "another program is saving, recovering or reading this project";
        Problem::error(Code::Locked, message, "Try again when it is done.")
            .in_file(self.shown(&self.lock_file()))
    }

    /// Makes the state folder if need be, and takes the lock alone.
    pub async fn lock_for_saving(&self) -> Result<(), Problem> {
        let presence = self.presence().await?;
        let make = async |folder: &HostPath| {
            let made = self.io.all(vec![Request::MakeFolder(folder.clone())], &[FailureKind::Exists]).await;
            made.map_err(|(_, failure)| failure.problem("make the folder", self.shown(folder)))
        };
        if !presence.state {
            make(&self.state).await?;
        }
        self.lock(true).await.map_err(|failure| self.lock_problem(&failure))?;
        if !presence.folder {
            make(&self.folder).await?;
        }
        if presence.gitignore.is_none_or(|it| it.size < GITIGNORE.len() as u64) {
            // A full disk or a crash may have left it short. It is a courtesy, so it never stops a save.
            let path = self.state.child(".gitignore");
            self.io.batch(Vec::from_iter(presence.gitignore.map(|_| Request::Remove(path.clone())))).await;
            self.io.batch(vec![Request::write(path, Part::Bytes(GITIGNORE.into()))]).await;
        }
        Ok(())
    }
}

/// A reader's share of the lock. Taking it writes nothing, so a project that was never saved has none to share.
pub(crate) struct ReadLock {
    file: HostPath,
    was_absent: bool,
}

impl ReadLock {
    /// What `read` gives under the lock. It reads again if the project's first save began meanwhile.
    pub async fn around<F: Future>(
        io: &Io,
        root: &HostPath,
        read: impl Fn() -> F,
    ) -> Result<F::Output, SaveError> {
        loop {
            let lock = Self::take(io, root).await?;
            let result = read().await;
            if lock.release(io).await {
                return Ok(result);
            }
        }
    }

    /// Waits for any save in progress, and refuses a project whose last save was interrupted.
    pub async fn take(io: &Io, root: &HostPath) -> Result<Self, SaveError> {
        let store = Store::new(io, root).await;
        let mut lock = Self { file: store.lock_file(), was_absent: true };
        if store.presence().await?.state {
            match store.lock(false).await {
                Err(failure) if failure.kind == FailureKind::NotFound => {}
                Err(failure) if failure.kind == FailureKind::Busy => {
                    return Err(store.lock_problem(&failure).into());
                }
                // A reader who may not lock, as on a read-only disk, reads all the same.
                _ => lock.was_absent = false,
            }
            store.refuse_pending(&store.contents().await?).await?;
        }
        Ok(lock)
    }

    /// Gives the lock up. It says whether what was read can be trusted: it can't if the project's first save began meanwhile.
    pub async fn release(self, io: &Io) -> bool {
        if self.was_absent {
            return !matches!(io.inspect(vec![self.file]).await[0], Ok(Some(_)));
        }
        _ = io.one(Request::Unlock(self.file)).await;
        true
    }
}
