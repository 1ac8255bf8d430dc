//! Tells which paths of a project have changed. What that means is the core's to work out.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use scenekeep_core::graph::STATE_FOLDER;
use scenekeep_core::{Code, Problem, ProjectPath};

use crate::system::to_host;

/// A program that writes in several steps, or git in the middle of a checkout, gets this long between two of them.
const QUIET: Duration = Duration::from_millis(50);
/// A project that is never quiet is reported all the same.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Watches a project's folder until it is dropped.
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
    _source: RecommendedWatcher,
    changed: Arc<Mutex<BTreeSet<ProjectPath>>>,
}

crate::debug_by_name!(Watcher);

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
        let handle = move |event: notify::Result<Event>| {
            let paths: Vec<_> = match event {
                Ok(event) if matches!(event.kind, EventKind::Access(_)) => return,
                Ok(event) if !event.need_rescan() => {
                    event.paths.iter().filter_map(|path| to_host(path)?.inside(&folder)).collect()
                }
                // Events were lost, so anything may have changed.
                _ => vec![ProjectPath::root()],
            };
            let is_project =
                |path: &ProjectPath| !path.steps().any(|step| [".git", STATE_FOLDER].contains(&step));
            paths.into_iter().filter(is_project).for_each(|path| _ = sender.send(path));
        };
        let config = notify::Config::default().with_follow_symlinks(false);
        let mut source = RecommendedWatcher::new(handle, config).map_err(|error| refuse(&error))?;
        source.watch(&real, RecursiveMode::Recursive).map_err(|error| refuse(&error))?;

        let changed = Arc::<Mutex<BTreeSet<_>>>::default();
        let shared = changed.clone();
        let gather = move || {
            while let Some(batch) = settled(&events) {
                shared.lock().unwrap_or_else(PoisonError::into_inner).extend(batch);
                wake();
            }
        };
        std::thread::Builder::new()
            .name("scenekeep-watcher".into())
            .spawn(gather)
            .map_err(|error| refuse(&error))?;
        Ok(Self { _source: source, changed })
    }

    /// The files and folders that have changed since the last call, sorted. It never waits.
    pub fn changed(&self) -> Vec<ProjectPath> {
        std::mem::take(&mut *self.changed.lock().unwrap_or_else(PoisonError::into_inner))
            .into_iter()
            .collect()
    }

    /// Has `paths` reported again, because they could not be dealt with.
    pub(crate) fn put_back(&self, paths: Vec<ProjectPath>) {
        self.changed.lock().unwrap_or_else(PoisonError::into_inner).extend(paths);
    }
}

/// The next burst of paths. `None` once the watcher is gone.
fn settled(events: &Receiver<ProjectPath>) -> Option<BTreeSet<ProjectPath>> {
    let (mut batch, start) = (BTreeSet::from([events.recv().ok()?]), Instant::now());
    while let Some(path) = (start.elapsed() < LONGEST_WAIT).then(|| events.recv_timeout(QUIET).ok()).flatten()
    {
        batch.insert(path);
    }
    Some(batch)
}
