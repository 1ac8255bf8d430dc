//! What the core takes as arguments, from the operating system.

use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{SystemTime, UNIX_EPOCH};

use etcetera::BaseStrategy;
use scenekeep_core::{Code, Entropy, HostPath, Moment, Problem, Time};

/// Fresh entropy.
pub fn entropy() -> Entropy {
    let mut bytes = [0; 16];
    if getrandom::fill(&mut bytes).is_err() {
        // It only makes names unique, so a save must not fail for want of it.
        let half = || u128::from(RandomState::new().hash_one((SystemTime::now(), std::process::id())));
        bytes = (half() << 64 | half()).to_le_bytes();
    }
    Entropy(bytes)
}

/// The time now, with fresh entropy.
pub fn moment() -> Moment {
    Moment { time: to_time(SystemTime::now()), entropy: entropy() }
}

pub(crate) fn to_time(time: SystemTime) -> Time {
    Time(time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64))
}

/// Where this system keeps an application's own files, such as logs. It may not exist yet.
pub fn data_folder(application: &str) -> PathBuf {
    let base = match etcetera::base_strategy::choose_native_strategy() {
        // On Windows the data folder roams between machines, and this one, `LOCALAPPDATA`, does not.
        Ok(folders) if cfg!(windows) => folders.cache_dir(),
        Ok(folders) => folders.data_dir(),
        Err(_) => std::env::temp_dir(),
    };
    base.join(application)
}

pub(crate) fn host_paths(paths: &[impl AsRef<Path>]) -> Result<Vec<HostPath>, Problem> {
    paths.iter().map(host_path).collect()
}

/// `path` as the core names it. A relative one starts from the working directory.
pub fn host_path(path: impl AsRef<Path>) -> Result<HostPath, Problem> {
    let path = path.as_ref();
    let refuse = |code, message: String, hint| Problem::error(code, message, hint).in_file(path.display());
    let absolute = std::path::absolute(path).map_err(|error| {
        refuse(Code::Io, format!("can't use the path: {error}"), "Give an absolute path.")
    })?;

    // `..` after a link leads to the parent of the link's target, which only the system knows.
    let steps: Vec<_> = absolute.components().collect();
    let (climbing, rest) =
        steps.split_at(steps.iter().rposition(|step| *step == Component::ParentDir).map_or(0, |at| at + 1));
    let mut resolved = PathBuf::from_iter(climbing);
    resolved = resolved.canonicalize().unwrap_or(resolved);
    resolved.extend(rest);
    to_host(&resolved)
        .ok_or_else(|| refuse(Code::NonPortableName, "the path is not valid Unicode".into(), "Rename it."))
}

pub(crate) fn to_host(path: &Path) -> Option<HostPath> {
    let text = path.to_str()?;
    if !cfg!(windows) {
        return Some(HostPath::new(&format!("/{}", text.trim_start_matches('/'))));
    }
    let text = text.replace('\\', "/");
    let plain = text.strip_prefix("//?/UNC/").map(|share| format!("//{share}"));
    Some(HostPath::new(plain.as_deref().or(text.strip_prefix("//?/")).unwrap_or(&text)))
}

/// Locks `mutex` even if a thread has panicked with it, since unsaved work must stay within reach.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}
