//! The project's lock. Savers hold it alone, and readers share it, so nobody sees half a save.

use super::interrupted::refuse_pending;
use super::outcome::SaveError;
use super::store::{Store, unexpected_entry};
use crate::job::{EntryKind, Failure, FailureKind, Io, Metadata, Part, Request};
use crate::path::HostPath;
use crate::problem::Problem;

const GITIGNORE: &[u8] = b"*\n";

/// What exists of the state folder.
pub(super) struct StateEntries {
    pub state: bool,
    folder: bool,
    gitignore: Option<Metadata>,
}

/// Looks at the state folder, and refuses it if any of it is a link.
pub(super) async fn inspect_state(store: &Store<'_>) -> Result<StateEntries, Problem> {
    let look = async |wanted: Vec<(HostPath, EntryKind)>| {
        let found = store.io.inspect(wanted.iter().map(|(path, _)| path.clone()).collect()).await;
        let check = |((path, kind), found): ((HostPath, _), Result<Option<Metadata>, Failure>)| match found {
            Ok(Some(found)) if found.kind != kind => {
                Err(unexpected_entry(&store.relative(&path), found.kind))
            }
            other => {
                other.map_err(|failure| failure.problem("open the project's state", store.relative(&path)))
            }
        };
        wanted.into_iter().zip(found).map(check).collect::<Result<Vec<_>, _>>()
    };
    if look(vec![(store.state.clone(), EntryKind::Folder)]).await?[0].is_none() {
        return Ok(StateEntries { state: false, folder: false, gitignore: None });
    }
    let files = [store.state.child(".gitignore"), store.lock_file()].map(|path| (path, EntryKind::File));
    let inside =
        look([(store.journal_folder.clone(), EntryKind::Folder)].into_iter().chain(files).collect()).await?;
    Ok(StateEntries { state: true, folder: inside[0].is_some(), gitignore: inside[1] })
}

/// Makes the state folder if need be, and takes the lock alone.
pub(super) async fn lock_for_saving(store: &Store<'_>) -> Result<(), Problem> {
    let present = inspect_state(store).await?;
    let make = async |folder: &HostPath| {
        let made = store.io.all(vec![Request::MakeFolder(folder.clone())], &[FailureKind::Exists]).await;
        made.map_err(|(_, failure)| failure.problem("make the folder", store.relative(folder)))
    };
    if !present.state {
        make(&store.state).await?;
    }
    store.lock(true).await.map_err(|failure| store.lock_problem(&failure))?;
    if !present.folder {
        make(&store.journal_folder).await?;
    }
    if present.gitignore.is_none_or(|gitignore| gitignore.size < GITIGNORE.len() as u64) {
        // A full disk or a crash may have left it short. It is a courtesy, so it never stops a save.
        let path = store.state.child(".gitignore");
        store.io.batch(Vec::from_iter(present.gitignore.map(|_| Request::Remove(path.clone())))).await;
        store.io.batch(vec![Request::write(path, Part::Bytes(GITIGNORE.into()))]).await;
    }
    Ok(())
}

/// A reader's share of the lock. Taking it writes nothing, so a project that was never saved has none to share.
pub(crate) struct ReadLock {
    file: HostPath,
    was_absent: bool,
}

impl ReadLock {
    /// What `read` returns under the lock. It reads again if the project's first save began meanwhile.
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
        if inspect_state(&store).await?.state {
            match store.lock(false).await {
                Err(failure) if failure.kind == FailureKind::NotFound => {}
                Err(failure) if failure.kind == FailureKind::Busy => {
                    return Err(store.lock_problem(&failure).into());
                }
                // A reader who may not lock, as on a read-only disk, reads all the same.
                _ => lock.was_absent = false,
            }
            refuse_pending(&store, &store.journal_files().await?).await?;
        }
        Ok(lock)
    }

    /// Releases the lock. It says whether what was read can be trusted: it can't
    /// if the project's first save began meanwhile.
    pub async fn release(self, io: &Io) -> bool {
        if self.was_absent {
            return !matches!(io.inspect(vec![self.file]).await[0], Ok(Some(_)));
        }
        _ = io.one(Request::Unlock(self.file)).await;
        true
    }
}
