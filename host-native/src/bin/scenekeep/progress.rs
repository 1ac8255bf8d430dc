//! The progress bar, and Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use scenekeep::Disk;
use scenekeep::job::{Progress, Stage};
use signal_hook::consts::{SIGINT, SIGTERM};

/// Quick work shows no bar.
const QUIET: Duration = Duration::from_millis(200);
/// How often a thread looks for a Ctrl-C. A signal's handler may do no more than set a flag.
const SIGNAL_POLL: Duration = Duration::from_millis(20);

/// The signals that end a process by default, but for SIGPIPE, which Rust ignores, and those that report a crash.
fn terminating_signals() -> Vec<std::ffi::c_int> {
    use signal_hook::consts::signal::*;

    let mut signals = vec![SIGINT, SIGTERM, SIGABRT];
    #[cfg(windows)]
    signals.push(SIGBREAK);
    #[cfg(unix)]
    signals.extend([SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGXFSZ]);
    // Linux adds SIGIO, SIGPWR and the real-time signals, whose numbers depend on the processor.
    #[cfg(target_os = "linux")]
    {
        let others = [
            SIGKILL, SIGSTOP, SIGPIPE, SIGILL, SIGFPE, SIGSEGV, SIGBUS, SIGTRAP, SIGSYS, SIGCHLD, SIGCONT,
            SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH,
        ];
        let further: Vec<_> =
            (1..=64).filter(|signal| !others.contains(signal) && !signals.contains(signal)).collect();
        signals.extend(further);
    }
    signals
}

/// Shows a job's progress and turns signals into cancellation. Jobs must run on the [`disk`](Self::disk) that it returns.
#[derive(Clone)]
pub struct Watch {
    start: Instant,
    interrupted: Arc<AtomicBool>,
    is_signal_new: Arc<AtomicBool>,
    /// Whether the work has begun to change files or to print its result, so that it must be left to end by itself.
    is_underway: Arc<Mutex<bool>>,
    /// It draws only on a terminal.
    bar: Arc<Mutex<Option<(ProgressBar, Stage)>>>,
}

impl Watch {
    /// The first Ctrl-C cancels the job, which cleans up. A second ends the program at once, which recovery allows for.
    pub fn new() -> Self {
        let watch = Self::without_handlers();
        for signal in [SIGINT, SIGTERM] {
            _ = signal_hook::flag::register_conditional_shutdown(signal, 1, watch.interrupted.clone());
            _ = signal_hook::flag::register(signal, watch.interrupted.clone());
        }
        watch
    }

    /// For a program that holds edits which are in no file yet. No signal that can be caught ends it, however often it
    /// comes: each only asks it to stop.
    pub fn for_server() -> Self {
        let watch = Self::without_handlers();
        for signal in terminating_signals() {
            _ = signal_hook::flag::register(signal, watch.interrupted.clone());
            _ = signal_hook::flag::register(signal, watch.is_signal_new.clone());
        }
        watch
    }

    fn without_handlers() -> Self {
        let (interrupted, is_signal_new, is_underway, bar) = Default::default();
        Self { start: Instant::now(), interrupted, is_signal_new, is_underway, bar }
    }

    /// Calls `hurry` on another thread if a server gets a signal from now on.
    pub fn on_next_signal(&self, hurry: impl FnOnce() + Send + 'static) {
        let is_new = self.is_signal_new.clone();
        is_new.store(false, Ordering::Relaxed);
        _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
            while !is_new.load(Ordering::Relaxed) {
                std::thread::sleep(SIGNAL_POLL);
            }
            hurry();
        });
    }

    /// Until a file is about to change, Ctrl-C calls `report` and exits. A job could be cancelled only between its
    /// batches, and one large document takes seconds to parse.
    pub fn quit_early(&self, report: impl FnOnce() + Send + 'static) {
        let watch = self.clone();
        _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
            loop {
                std::thread::sleep(SIGNAL_POLL);
                let is_underway = watch.is_underway.lock().unwrap_or_else(PoisonError::into_inner);
                if *is_underway {
                    return;
                }
                if watch.is_interrupted() {
                    watch.clear_bar();
                    report();
                    std::process::exit(1);
                }
            }
        });
    }

    fn set_underway(&self) {
        *self.is_underway.lock().unwrap_or_else(PoisonError::into_inner) = true;
    }

    pub fn disk(&self) -> Disk {
        let (watch, warned) = (self.clone(), self.clone());
        Disk::new().before_change(move || warned.set_underway()).on_progress(move |progress| {
            watch.show(progress);
            if watch.is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    fn show(&self, progress: Progress) {
        let mut shown = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if self.start.elapsed() < QUIET {
            return;
        }
        if shown.as_ref().is_none_or(|(_, stage)| *stage != progress.stage) {
            if let Some((bar, _)) = shown.take() {
                bar.finish_and_clear();
            }
            let template = match progress.stage {
                Stage::Reading => "Reading {wide_bar} {pos}/{len} files",
                Stage::Hashing if progress.total > 0 => "Hashing {wide_bar} {bytes}/{total_bytes}",
                Stage::Writing if progress.total > 0 => "Writing {wide_bar} {bytes}/{total_bytes}",
                Stage::Encoding => "Encoding {wide_bar} {percent}%",
                _ => "Waiting for the disk {spinner}",
            };
            let style =
                ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(progress.total).with_position(progress.done).with_style(style);
            if !bar.is_hidden() {
                bar.enable_steady_tick(Duration::from_millis(100));
            }
            *shown = Some((bar, progress.stage));
        }
        if let Some((bar, _)) = &*shown {
            bar.set_length(progress.total);
            bar.set_position(progress.done);
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn finish(&self) {
        self.set_underway();
        self.clear_bar();
    }

    fn clear_bar(&self) {
        if let Some((bar, _)) = self.bar.lock().unwrap_or_else(PoisonError::into_inner).take() {
            bar.finish_and_clear();
        }
    }
}
