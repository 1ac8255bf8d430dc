//! The panic hook.

use std::backtrace::Backtrace;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use scenekeep_core::session::{EditSession, unsaved_files};

use crate::autosave::Shared;
use crate::rescue::{new_rescue_folder, write_files, write_private};
use crate::system::{lock, try_lock};
use crate::{Disk, moment};

/// The thread that panicked may hold any lock, so none is waited for longer than this.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const RESCUE_THREAD: &str = "scenekeep-rescue";

static WORKSPACES: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());

pub(crate) fn register(workspace: &Arc<Shared>) {
    let mut workspaces = lock(&WORKSPACES);
    workspaces.retain(|other| other.strong_count() > 0);
    workspaces.push(Arc::downgrade(workspace));
}

/// Rescues the unsaved work of every open [`Workspace`](crate::Workspace) when any thread panics.
///
/// A workspace that autosaves is saved. Where that is refused, or there is no autosave, and for every draft, the
/// files are kept aside in the data folder. Then `crash.txt` there lists the version, the error, what became of each
/// file, and a trace. It also works with `panic = "abort"`.
///
/// ```no_run
/// scenekeep::CrashGuard::new("Level Smith", "2.4.0").install();
/// ```
#[derive(Clone, Debug)]
pub struct CrashGuard {
    application: String,
    folder: PathBuf,
}

impl CrashGuard {
    /// A guard that writes to the application's [data folder](crate::data_folder).
    pub fn new(application: &str, version: &str) -> Self {
        Self { application: format!("{application} {version}"), folder: crate::data_folder(application) }
    }

    /// Writes to `folder` instead.
    #[must_use]
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Sets the panic hook. The hook that was set before still runs, afterwards.
    pub fn install(self) {
        let (earlier, one_at_a_time) = (std::panic::take_hook(), Mutex::new(()));
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().name() != Some(RESCUE_THREAD) {
                let _turn = lock(&one_at_a_time);
                let (error, trace) = (panic.to_string(), Backtrace::force_capture());
                // On a thread of its own, because a second panic inside the hook would abort with nothing written.
                std::thread::scope(|scope| {
                    let builder = std::thread::Builder::new().name(RESCUE_THREAD.into());
                    if let Ok(thread) = builder.spawn_scoped(scope, || self.rescue_and_report(&error, &trace))
                    {
                        _ = thread.join();
                    }
                });
            }
            earlier(panic);
        }));
    }

    /// The trace's symbols are looked up last, since that is slow and the work matters more.
    fn rescue_and_report(&self, error: &str, trace: &Backtrace) {
        let now = moment();
        let folder = new_rescue_folder(&self.folder, now);
        let registered = retry(|| try_lock(&WORKSPACES)).map(|all| all.clone()).unwrap_or_default();
        let mut work = String::new();
        for (number, workspace) in registered.iter().filter_map(Weak::upgrade).enumerate() {
            work += &save_or_rescue(&workspace, &folder.join(number.to_string()));
        }
        let (application, version) = (&self.application, env!("CARGO_PKG_VERSION"));
        let work = if work.is_empty() { "Nothing was waiting to be saved.\n" } else { &work };
        let text = format!(
            "{application}, with Scenekeep {version}, crashed at {} UTC.\n\n{error}\n\n{work}\nTrace:\n{trace}",
            now.time
        );
        if let Err(failure) = write_private(&self.folder.join("crash.txt"), text.as_bytes()) {
            _ = writeln!(
                io::stderr(),
                "Can't write crash.txt in {}: {failure}\n{text}",
                self.folder.display()
            );
        }
    }
}

/// Calls `attempt` until it returns something, or the timeout has passed.
fn retry<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            None if start.elapsed() < LOCK_TIMEOUT => std::thread::sleep(Duration::from_millis(10)),
            result => return result,
        }
    }
}

/// Saves what is waiting, or writes it to `folder`, and returns a report of which. It calls no listener, since the
/// editor may have panicked with a lock that its listener needs.
fn save_or_rescue(shared: &Shared, folder: &Path) -> String {
    let session = &shared.session;
    let save_lock = retry(|| try_lock(&shared.save_lock));
    let Some(workspace) = retry(|| if session.is_locked() { None } else { session.workspace() }) else {
        return "One workspace could not be reached.\n".into();
    };
    let (staged, drafted): (Vec<_>, Vec<_>) =
        unsaved_files(&workspace).into_iter().partition(|file| file.draft.is_none());
    let mut lines = write_files(&drafted, folder).lines;

    let saved = if staged.is_empty() {
        Ok(())
    } else if !session.is_autosave_on() {
        Err("autosave is off".into())
    } else if save_lock.is_none() {
        Err("the crash came in the middle of a save".into())
    } else {
        let mut disk = Disk::new().lock_timeout(LOCK_TIMEOUT);
        shared.run_autosave(&mut disk, EditSession::autosave_urgently).map_err(|error| error.to_string())
    };
    match saved {
        Ok(()) => lines.extend(staged.iter().map(|file| format!("saved: {}", file.path))),
        Err(reason) => {
            lines.push(format!("not saved: {reason}"));
            lines.extend(write_files(&staged, folder).lines);
        }
    }
    if lines.is_empty() {
        return String::new();
    }
    format!("In {}:\n  {}\n", workspace.graph().root().folder(), lines.join("\n  "))
}
