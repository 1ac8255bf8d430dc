//! Tells which paths of a project have changed. What that means is the core's to work out.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use scenekeep_core::graph::STATE_FOLDER;
use scenekeep_core::{Code, Problem, ProjectPath};

use crate::system::{lock, to_host};

/// A program that writes in several steps, or git in the middle of a checkout, gets this long between two of them.
const QUIET: Duration = Duration::from_millis(50);
/// A project that is never quiet is reported all the same.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// inotify watches single folders. The recursion that `notify` builds on it stops at the first folder that it may not
/// read, and never learns of folders that were made while the kernel's queue was full.
const WATCHES_EACH_FOLDER: bool = cfg!(any(target_os = "linux", target_os = "android"));
/// FAT rounds a file's time to this.
const COARSEST_TIME: Duration = Duration::from_secs(2);

/// Watches a project's folder until it is dropped. It passes over folders that it may not read, until it may. If the
/// system loses events, it reports the root, and each file that was modified since it last had them all.
///
/// ```
/// # let project = tempfile::tempdir()?;
/// let (wake, woken) = std::sync::mpsc::channel();
/// let watcher = scenekeep::Watcher::new(&project, move || _ = wake.send(()))?;
/// std::fs::write(project.path().join("gate.lua"), "return {}")?;
/// woken.recv_timeout(std::time::Duration::from_secs(30))?;
/// assert!(watcher.changed().contains(&"gate.lua".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Watcher {
    _source: Arc<Mutex<RecommendedWatcher>>,
    changed: Arc<Mutex<BTreeSet<ProjectPath>>>,
}

scenekeep_core::debug_by_name!(Watcher);

impl Watcher {
    /// Starts to watch. `wake` is called on another thread whenever there are changes to take.
    pub fn new(root: impl AsRef<Path>, wake: impl Fn() + Send + 'static) -> Result<Self, Problem> {
        let refuse = |error: &dyn std::fmt::Display| {
            let hint =
                "Check the folder. On Linux, a large project may need a higher fs.inotify.max_user_watches.";
            Problem::error(Code::Io, format!("can't watch the folder: {error}"), hint)
                .in_file(root.as_ref().display())
        };
        // Some systems report paths only with their links followed.
        let real = root.as_ref().canonicalize().map_err(|error| refuse(&error))?;
        let folder = to_host(&real).ok_or_else(|| refuse(&"its path is not valid Unicode"))?;
        let (sender, events) = channel();
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if matches!(event.kind, EventKind::Access(_)) => {}
            Ok(event) if !event.need_rescan() => {
                let paths = event.paths.iter().filter_map(|path| to_host(path)?.inside(&folder));
                paths
                    .filter(|path| path.steps().all(is_watched))
                    .for_each(|path| _ = sender.send(Some(path)));
            }
            _ => _ = sender.send(None),
        };
        let config = notify::Config::default().with_follow_symlinks(false);
        let mut source = RecommendedWatcher::new(handle, config).map_err(|error| refuse(&error))?;
        let mode = if WATCHES_EACH_FOLDER { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
        let mut complete_until = SystemTime::now();
        source.watch(&real, mode).map_err(|error| refuse(&error))?;
        if WATCHES_EACH_FOLDER {
            scan(&mut source, &real, vec![ProjectPath::root()], None).1.map_err(|error| refuse(&error))?;
        }

        let (source, changed) = (Arc::new(Mutex::new(source)), Arc::<Mutex<BTreeSet<_>>>::default());
        let (alive, shared) = (Arc::downgrade(&source), changed.clone());
        let collect_changes = move || {
            while let Some((batch, source)) =
                next_batch(&events).and_then(|batch| Some((batch, alive.upgrade()?)))
            {
                let has_lost_events = batch.contains(&None);
                let mut paths: Vec<_> = batch.into_iter().map(Option::unwrap_or_default).collect();
                if has_lost_events {
                    let since = std::mem::replace(&mut complete_until, SystemTime::now()) - COARSEST_TIME;
                    paths.extend(scan(&mut lock(&source), &real, vec![ProjectPath::root()], Some(since)).0);
                } else if WATCHES_EACH_FOLDER {
                    // A folder may be new, or newly readable. What happened in it unseen is reported by its path.
                    _ = scan(&mut lock(&source), &real, paths.clone(), None);
                }
                drop(source);
                lock(&shared).extend(paths);
                wake();
            }
        };
        std::thread::Builder::new()
            .name("scenekeep-watcher".into())
            .spawn(collect_changes)
            .map_err(|error| refuse(&error))?;
        Ok(Self { _source: source, changed })
    }

    /// The files and folders that have changed since the last call, sorted. It never waits.
    pub fn changed(&self) -> Vec<ProjectPath> {
        std::mem::take(&mut *lock(&self.changed)).into_iter().collect()
    }

    /// Has the next call of [`changed`](Self::changed) return `path`.
    pub(crate) fn report(&self, path: ProjectPath) {
        lock(&self.changed).insert(path);
    }
}

fn is_watched(name: &str) -> bool {
    ![".git", STATE_FOLDER].contains(&name)
}

/// Goes through the folders at and below `paths`, and watches each where that is needed. It returns the files modified
/// `since`, and an error if the system allows no more watches.
fn scan(
    source: &mut RecommendedWatcher,
    root: &Path,
    mut paths: Vec<ProjectPath>,
    since: Option<SystemTime>,
) -> (Vec<ProjectPath>, notify::Result<()>) {
    let (mut modified, mut result, mut seen) = (Vec::new(), Ok(()), BTreeSet::new());
    while let Some(path) = paths.pop() {
        let folder: PathBuf = root.iter().chain(path.steps().map(OsStr::new)).collect();
        if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) || !seen.insert(path.clone()) {
            continue;
        }
        // Watching comes first, so that a folder which the listing misses is an event.
        if WATCHES_EACH_FOLDER
            && let Err(error) = source.watch(&folder, RecursiveMode::NonRecursive)
            && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
        {
            result = Err(error);
        }
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_str().filter(|name| is_watched(name));
            let Some(child) = name.and_then(|name| path.join(name).ok()) else { continue };
            let is_modified =
                |since| entry.metadata().and_then(|found| found.modified()).is_ok_and(|at| at >= since);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                paths.push(child);
            } else if since.is_some_and(is_modified) {
                modified.push(child);
            }
        }
    }
    (modified, result)
}

/// The next burst of paths, in which `None` says that events were lost. It ends once the watcher is gone.
fn next_batch(events: &Receiver<Option<ProjectPath>>) -> Option<BTreeSet<Option<ProjectPath>>> {
    let (mut batch, start) = (BTreeSet::from([events.recv().ok()?]), Instant::now());
    while start.elapsed() < LONGEST_WAIT
        && let Ok(path) = events.recv_timeout(QUIET)
    {
        batch.insert(path);
    }
    Some(batch)
}
