//! Keeps progress moving and a cancel prompt within one batch, which may hold a file of any size.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use scenekeep_core::job::{Progress, Stage};

use super::Observer;

/// The observer hears of the batch again after every this many bytes.
const STRIDE: u64 = 16 << 20;

/// Counts the bytes that a batch streams. The default one tells nobody.
#[derive(Default)]
pub(super) struct Meter<'a> {
    observer: Option<&'a Observer>,
    start: Progress,
    bytes: AtomicU64,
    is_stopped: AtomicBool,
}

impl<'a> Meter<'a> {
    pub fn new(observer: Option<&'a Observer>, start: Progress) -> Self {
        Self { observer, start, ..Self::default() }
    }

    /// Fails once the observer has asked to stop.
    pub fn count(&self, length: usize) -> io::Result<()> {
        let Some(observer) = self.observer else { return Ok(()) };
        let bytes = self.bytes.fetch_add(length as u64, Ordering::Relaxed) + length as u64;
        if bytes % STRIDE < length as u64 {
            let mut progress = self.start;
            if matches!(progress.stage, Stage::Hashing | Stage::Writing) {
                progress.done = progress.total.min(progress.done.saturating_add(bytes));
            }
            self.is_stopped.fetch_or(observer(progress).is_break(), Ordering::Relaxed);
        }
        if self.is_stopped() { Err(io::Error::other("cancelled")) } else { Ok(()) }
    }

    /// The same, for slow work: it asks the observer now.
    #[cfg(feature = "remote-cache")]
    pub fn poll(&self) -> io::Result<()> {
        let is_break = self.observer.is_some_and(|observer| observer(self.start).is_break());
        self.is_stopped.fetch_or(is_break, Ordering::Relaxed);
        self.count(0)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}
