//! The entries of a cache, as files.
//!
//! ```text
//! scenekeep-cache/KEY.skcache         an entry, whose time is that of its last use
//!                 partial/….skcache   one that is being written
//!                 size, lock          the total of the entries, and the lock for changing them
//! ```
//!
//! An entry appears whole, by a rename, so readers take no lock. Nothing is synced, since the core checks what it reads. The
//! total is raised before the rename, so a kill leaves it too high, and that only brings the next count forward.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use scenekeep_core::{Bytes, Digest};

use crate::disk::locks::Locks;
use crate::system::{host_path, lock};

const SUFFIX: &str = ".skcache";
/// What a file system rounds sizes up to.
const BLOCK: u64 = 4096;
/// Counting a large cache takes a second or two. Whoever holds the lock for longer has been stopped.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
/// A partial entry of this age was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);
/// Backup programs skip a folder that has the first, and git one that has the second.
const MARKERS: [(&str, &str); 2] =
    [("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n"), (".gitignore", "*\n")];

pub(super) struct Folder {
    path: PathBuf,
    max_size: u64,
    /// Whether it has been made ready for writing. Threads of one process queue here, and not at the lock file.
    is_prepared: Mutex<bool>,
}

impl std::fmt::Display for Folder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.display().fmt(f)
    }
}

/// One of our files.
struct Stored {
    used: SystemTime,
    size: u64,
    path: PathBuf,
}

impl Folder {
    pub fn new(parent: &Path, max_size: u64) -> Self {
        Self { path: parent.join("scenekeep-cache"), max_size, is_prepared: Mutex::new(false) }
    }

    fn entry(&self, key: Digest) -> PathBuf {
        self.path.join(format!("{key}{SUFFIX}"))
    }

    pub fn get(&self, key: Digest, limit: u64) -> io::Result<Option<Bytes>> {
        let path = self.entry(key);
        let read = || match fs::symlink_metadata(&path)? {
            found if found.is_file() && found.len() <= limit => fs::read(&path),
            _ => Err(ErrorKind::NotFound.into()),
        };
        let bytes = match read() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        // A cache that may only be read is still of use.
        _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Ok(Some(bytes.into()))
    }

    pub fn put(&self, key: Digest, pieces: &[Bytes]) -> io::Result<()> {
        let size = pieces.iter().map(|piece| piece.len() as u64).sum::<u64>().next_multiple_of(BLOCK);
        if size > self.max_size {
            return Ok(());
        }
        self.prepare()?;
        leave_room(&self.path, size)?;
        let (prefix, partial) = (key.to_string(), self.path.join("partial"));
        let file = tempfile::Builder::new().prefix(&prefix).suffix(SUFFIX).tempfile_in(partial);
        // Its own words end in a long name that means nothing to the user.
        let mut file = file.map_err(|error| io::Error::from(error.kind()))?;
        pieces.iter().try_for_each(|piece| file.as_file_mut().write_all(piece))?;
        file.as_file().set_modified(SystemTime::now())?;

        let (_turn, locks) = (lock(&self.is_prepared), Locks::default());
        let lock_file = host_path(self.path.join("lock")).map_err(io::Error::other)?;
        locks.take(&lock_file, true, LOCK_TIMEOUT).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => io::Error::other("another program does not release its lock"),
            _ => error,
        })?;
        self.make_room(size)?;
        file.persist(self.entry(key)).map(drop).map_err(|error| error.error)
    }

    fn prepare(&self) -> io::Result<()> {
        let (mut is_prepared, partial) = (lock(&self.is_prepared), self.path.join("partial"));
        if *is_prepared {
            return Ok(());
        }
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&partial)?;
        for (name, text) in MARKERS {
            _ = File::create_new(self.path.join(name)).and_then(|mut file| file.write_all(text.as_bytes()));
        }
        for stored in list(&partial)? {
            if stored.used.elapsed().is_ok_and(|age| age > ABANDONED) {
                _ = fs::remove_file(stored.path);
            }
        }
        *is_prepared = true;
        Ok(())
    }

    /// Adds `size` to the total. The folder is listed only when it is full, and then a fifth of it is freed.
    fn make_room(&self, size: u64) -> io::Result<()> {
        let ledger = self.path.join("size");
        let recorded = fs::read_to_string(&ledger).ok().filter(|text| text.len() == 20);
        let total = match recorded.and_then(|text| text.parse::<u64>().ok()) {
            Some(total) if total <= self.max_size - size => total,
            _ => self.evict((self.max_size / 5 * 4).saturating_sub(size), self.max_size - size)?,
        };
        // It is written in place, which takes no new block of a disk that is full.
        let mut file = File::options().write(true).create(true).truncate(false).open(ledger)?;
        write!(file, "{:020}", total + size)?;
        file.set_len(20)
    }

    /// If the entries come to more than `most`, it removes the least recently used down to `wanted`. It returns what is left.
    fn evict(&self, wanted: u64, most: u64) -> io::Result<u64> {
        let mut entries = list(&self.path)?;
        let mut total = entries.iter().map(|stored| stored.size).sum();
        if total > most {
            entries.sort_unstable_by_key(|stored| stored.used);
            for stored in entries {
                if total > wanted && fs::remove_file(stored.path).is_ok() {
                    total -= stored.size;
                }
            }
        }
        if total > most {
            Err(io::Error::other("it is full, and its entries can't be removed"))
        } else {
            Ok(total)
        }
    }
}

/// The ordinary files in `folder` whose names start with a key and end in our suffix. No other is ever removed.
fn list(folder: &Path) -> io::Result<Vec<Stored>> {
    let stored = |entry: fs::DirEntry| {
        Digest::parse(entry.file_name().to_str()?.strip_suffix(SUFFIX)?.get(..64)?)?;
        let found = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Stored {
            used: found.modified().ok()?,
            size: found.len().next_multiple_of(BLOCK),
            path: entry.path(),
        })
    };
    Ok(fs::read_dir(folder)?.flatten().filter_map(stored).collect())
}

/// Refuses `size` bytes that would leave less than a GiB free, or a tenth of a small disk: the build needs those more.
#[cfg(unix)]
fn leave_room(folder: &Path, size: u64) -> io::Result<()> {
    let Ok(disk) = rustix::fs::statvfs(folder) else { return Ok(()) };
    let [free, whole] = [disk.f_bavail, disk.f_blocks].map(|blocks| blocks.saturating_mul(disk.f_frsize));
    if whole > 0 && free < size + (whole / 10).min(1 << 30) {
        return Err(io::Error::other("the disk is nearly full"));
    }
    Ok(())
}

#[cfg(not(unix))]
fn leave_room(_: &Path, _: u64) -> io::Result<()> {
    Ok(())
}
