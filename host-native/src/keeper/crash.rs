//! The panic hook.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use scenekeep_core::Moment;
use scenekeep_core::workspace::Workspace;

use super::{Files, Keeper, contents, lock, try_lock};
use crate::{Disk, moment};

/// The thread that panicked may hold any lock, so none is waited for longer than this.
const PATIENCE: Duration = Duration::from_secs(2);
const RESCUER: &str = "scenekeep-rescue";

static KEEPERS: Mutex<Vec<Weak<Keeper>>> = Mutex::new(Vec::new());

pub(super) fn register(keeper: &Arc<Keeper>) {
    let mut keepers = lock(&KEEPERS);
    keepers.retain(|other| other.strong_count() > 0);
    keepers.push(Arc::downgrade(keeper));
}

/// Rescues the unsaved work of every open [`Workspace`](crate::Workspace) when any thread panics.
///
/// A workspace that autosaves is saved. Where that is refused, or there is no autosave, and for every draft, the
/// files are kept aside in the data folder. Then `crash.txt` there gives the version, the error, what became of each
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
            if std::thread::current().name() != Some(RESCUER) {
                let _turn = lock(&one_at_a_time);
                let (error, trace) =
                    (panic.to_string(), std::backtrace::Backtrace::force_capture().to_string());
                // On a thread of its own, because a second panic inside the hook would abort with nothing written.
                std::thread::scope(|scope| {
                    let rescuer = std::thread::Builder::new().name(RESCUER.into());
                    _ = rescuer
                        .spawn_scoped(scope, || self.report(&error, &trace))
                        .map(|thread| thread.join());
                });
            }
            earlier(panic);
        }));
    }

    fn report(&self, error: &str, trace: &str) {
        let now = moment();
        let aside = aside_in(&self.folder, now);
        let keepers: Vec<_> =
            patiently(&KEEPERS).iter().flat_map(|all| all.iter().filter_map(Weak::upgrade)).collect();
        let work: String = keepers
            .iter()
            .enumerate()
            .map(|(number, keeper)| keeper.rescue(&aside.join(number.to_string())))
            .collect();
        let (application, version) = (&self.application, env!("CARGO_PKG_VERSION"));
        let work = if work.is_empty() { "Nothing was waiting to be saved.\n" } else { &work };
        let text = format!(
            "{application}, with Scenekeep {version}, crashed at {} UTC.\n\n{error}\n\n{work}\nTrace:\n{trace}",
            now.time
        );
        if let Err(failure) = write(&self.folder, Path::new("crash.txt"), text.as_bytes()) {
            _ = writeln!(
                io::stderr(),
                "Can't write crash.txt in {}: {failure}\n{text}",
                self.folder.display()
            );
        }
    }
}

fn aside_in(folder: &Path, now: Moment) -> PathBuf {
    folder.join(format!("unsaved-{}-{:02x}", now.time.to_string().replace([':', ' '], "-"), now.entropy.0[0]))
}

/// Keeps what `workspace` and its drafts have not saved in a new folder in `folder`. It gives a line for each file.
pub(crate) fn set_aside(workspace: &Workspace, folder: &Path) -> String {
    let (aside, mut report) = (aside_in(folder, moment()), String::new());
    keep_aside(&contents(workspace, workspace.dirty()), &aside.join("project"), &mut report);
    for (id, draft) in workspace.drafts() {
        keep_aside(&contents(draft, draft.unapplied()), &aside.join(format!("draft-{}", id.0)), &mut report);
    }
    report
}

fn patiently<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    let start = Instant::now();
    loop {
        match try_lock(mutex) {
            None if start.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(10)),
            guard => return guard,
        }
    }
}

fn write(folder: &Path, name: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    let mut file = File::create(path)?;
    file.write_all(bytes).and_then(|()| file.sync_all())
}

fn keep_aside(files: &Files, folder: &Path, report: &mut String) {
    for (path, content) in files {
        _ = match content.as_ref().map(|content| write(folder, Path::new(path.as_str()), &content.to_bytes()))
        {
            Some(Ok(())) => {
                writeln!(report, "  kept aside: {path}, as {}", folder.join(path.as_str()).display())
            }
            Some(Err(error)) => writeln!(report, "  LOST: {path}: {error}"),
            None => writeln!(report, "  not deleted: {path}"),
        };
    }
}

impl Keeper {
    /// Saves or keeps aside what is waiting, and says which.
    fn rescue(&self, aside: &Path) -> String {
        let turn = patiently(&self.turn);
        let Some(slot) = patiently(&self.slot) else { return "One workspace could not be reached.\n".into() };
        let (snapshot, drafts, autosaves) =
            (slot.saving.snapshot().clone(), slot.drafts.clone(), slot.listener.is_some());
        drop(slot);

        let (waiting, mut report) = (contents(&snapshot, snapshot.dirty()), String::new());
        drafts
            .iter()
            .for_each(|(id, files)| keep_aside(files, &aside.join(format!("draft-{}", id.0)), &mut report));
        let saved = match turn {
            _ if waiting.is_empty() => Ok(()),
            _ if !autosaves => Err("autosave is off".into()),
            Some(_) => {
                self.save_quietly(&mut Disk::new().patience(PATIENCE)).map_err(|error| error.to_string())
            }
            None => Err("the crash came in the middle of a save".into()),
        };
        match saved {
            Ok(()) => waiting.iter().for_each(|(path, _)| _ = writeln!(report, "  saved: {path}")),
            Err(reason) => {
                _ = writeln!(report, "  not saved: {reason}");
                keep_aside(&waiting, &aside.join("project"), &mut report);
            }
        }
        if report.is_empty() { report } else { format!("In {}:\n{report}", snapshot.graph().root().folder()) }
    }
}
