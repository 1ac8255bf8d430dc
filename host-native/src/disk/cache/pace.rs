//! Bounds the time that a slow server can cost.

use std::io::{self, ErrorKind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::disk::meter::Meter;
use crate::disk::threads::{WAITING_THREADS, side_by_side};
use crate::system::lock;

/// A server is worth asking while it answers within this, and moves this many bytes a second.
const ROUND_TRIP: Duration = Duration::from_millis(200);
const BYTES_A_SECOND: f64 = 512.0 * 1024.0;
/// How far it may fall behind that.
const GRACE: Duration = Duration::from_secs(4);

/// The downloads of a job, or its uploads. It closes for good when one fails, or when they have fallen too far behind.
#[derive(Default)]
pub(super) struct Lane {
    behind: Mutex<Duration>,
    is_closed: AtomicBool,
}

/// Some transfers that run side by side.
pub(super) struct Round<'a> {
    meter: &'a Meter<'a>,
    start: Instant,
    /// How far behind the lane was at the start.
    behind: Duration,
    connections: u64,
    requests: AtomicU64,
    bytes: AtomicU64,
}

impl Lane {
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    /// Returns the result of each transfer that was made and worked, and the error that closed the lane if one did.
    pub fn run<T: Sync, U: Send>(
        &self,
        items: &[T],
        meter: &Meter<'_>,
        transfer: impl Fn(&T, &Round<'_>) -> io::Result<U> + Sync,
    ) -> (Vec<Option<U>>, Option<io::Error>) {
        let (behind, connections) = (*lock(&self.behind), items.len().clamp(1, WAITING_THREADS) as u64);
        let (requests, bytes) = Default::default();
        let round = Round { meter, start: Instant::now(), behind, connections, requests, bytes };
        let failure = Mutex::new(None);
        let close = |error| {
            self.is_closed.store(true, Relaxed);
            lock(&failure).get_or_insert(error);
        };
        let results = side_by_side(items, true, |item| {
            if self.is_closed() { None } else { transfer(item, &round).map_err(close).ok() }
        });
        *lock(&self.behind) = round.behind();
        (results, lock(&failure).take())
    }
}

impl Round<'_> {
    /// Fails if the job is cancelled or the lane has fallen too far behind. So does the next.
    pub fn count_request(&self) -> io::Result<()> {
        self.count_bytes(0)?;
        self.requests.fetch_add(1, Relaxed);
        Ok(())
    }

    pub fn count_bytes(&self, length: usize) -> io::Result<()> {
        self.bytes.fetch_add(length as u64, Relaxed);
        self.meter.poll()?;
        if self.behind() > GRACE { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
    }

    /// Takes back bytes that turned out to be of no use, so that they earn no time.
    pub fn discount(&self, length: usize) {
        self.bytes.fetch_sub(length as u64, Relaxed);
    }

    fn behind(&self) -> Duration {
        let round_trips = self.requests.load(Relaxed).div_ceil(self.connections) as u32;
        let earned = Duration::from_secs_f64(self.bytes.load(Relaxed) as f64 / BYTES_A_SECOND);
        (self.behind + self.start.elapsed()).saturating_sub(ROUND_TRIP * round_trips + earned)
    }
}

/// A body whose bytes count towards a round.
pub(super) struct Paced<'a, R>(pub R, pub &'a Round<'a>);

impl<R: io::Read> io::Read for Paced<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.count_bytes(length).map(|()| length)
    }
}
