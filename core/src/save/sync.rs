//! Making files and folders durable.
//!
//! The native host does that as follows.
//!
//! - Linux: `fsync` on several threads, or one `syncfs` for a large round. `syncfs` reports errors from Linux
//!   5.8.
//! - macOS: `fsync` for each file, and one `F_FULLFSYNC` a round.
//! - Windows: a flush of each file's and folder's handle. Renames are `MoveFileEx`, never `ReplaceFile`, and
//!   sharing violations are retried for two seconds.
//! - Network shares and FAT: a folder sync that the system lacks is passed over.

use crate::job::{Abilities, Failure, Io, Request, Stage};
use crate::path::HostPath;

/// Past this many syncs, one of the whole volume is quicker, though it also waits for other programs' writes.
const MANY: usize = 128;

/// One round: a batch of syncs with no order among them. `volume` is any folder on the same disk.
///
/// A failed sync is never tried again, because the data may be gone though reads still show it.
pub(crate) async fn sync_round(
    io: &Io,
    abilities: Abilities,
    volume: &HostPath,
    files: Vec<HostPath>,
    mut folders: Vec<HostPath>,
) -> Result<(), (HostPath, Failure)> {
    io.report(Stage::Syncing, 0, 0);
    folders.retain(|_| abilities.sync_folders);
    folders.sort_unstable();
    folders.dedup();
    let (requests, paths) = if abilities.sync_volume && files.len() + folders.len() > MANY {
        (vec![Request::SyncVolume(volume.clone())], vec![volume.clone()])
    } else {
        let requests = files
            .iter()
            .cloned()
            .map(Request::SyncFile)
            .chain(folders.iter().cloned().map(Request::SyncFolder));
        (requests.collect(), [files, folders].concat())
    };
    io.all(requests, &[]).await.map_err(|(at, failure)| (paths[at].clone(), failure))
}
