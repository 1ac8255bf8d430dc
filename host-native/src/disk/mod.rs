//! The disk host: it carries out the core's requests, and holds no policy.

#[cfg(unix)]
mod acl;
mod cache;
mod failure;
mod files;
mod locks;
mod meter;
#[cfg(unix)]
mod permissions;
mod stream;
mod threads;
#[cfg(unix)]
mod xattr;

#[cfg(windows)]
#[path = "windows.rs"]
mod platform;
#[cfg(unix)]
#[path = "unix.rs"]
mod platform;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use scenekeep_core::job::{Answer, Host, Job, Progress, Reply, Request, Step};

pub use cache::Cache;
use cache::{OpenCache, is_for_cache};
pub(crate) use failure::from_io;
use locks::Locks;
use meter::Meter;
pub(crate) use platform::read_at;
pub(crate) use stream::open as open_file;

type Observer = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>;

/// The real file system.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use scenekeep::{Code, Disk, Options};
///
/// # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
/// let mut disk = Disk::new().on_progress(|_progress| ControlFlow::Break(()));
/// assert!(disk.collect(project, Options::default()).unwrap_err().has(Code::Cancelled));
/// ```
pub struct Disk {
    locks: Locks,
    lock_timeout: Duration,
    observer: Option<Observer>,
    before_change: Option<Arc<dyn Fn() + Send + Sync>>,
    cache: Option<OpenCache>,
}

scenekeep_core::debug_by_name!(Disk);

impl Default for Disk {
    fn default() -> Self {
        Self {
            locks: Locks::default(),
            lock_timeout: Duration::from_secs(10),
            observer: None,
            before_change: None,
            cache: None,
        }
    }
}

/// The clone has the same settings, and holds no lock.
impl Clone for Disk {
    fn clone(&self) -> Self {
        let (observer, before_change) = (self.observer.clone(), self.before_change.clone());
        let cache = self.cache.as_ref().map(|open| OpenCache::new(open.settings.clone()));
        Self { locks: Locks::default(), lock_timeout: self.lock_timeout, observer, before_change, cache }
    }
}

impl Disk {
    /// The disk, with default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `observer` before each batch of a job, and from any thread while large files are copied or hashed. `Break`
    /// cancels the job, which cleans up and ends.
    #[must_use]
    pub fn on_progress(
        mut self,
        observer: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Calls `warn` before each batch that may change a file. Until the first call, a program that exits leaves nothing
    /// behind, so it need not wait for a cancelled job.
    #[must_use]
    pub fn before_change(mut self, warn: impl Fn() + Send + Sync + 'static) -> Self {
        self.before_change = Some(Arc::new(warn));
        self
    }

    /// Sets how long to wait for a project that another program has locked. The default is ten seconds.
    #[must_use]
    pub fn lock_timeout(mut self, lock_timeout: Duration) -> Self {
        self.lock_timeout = lock_timeout;
        self
    }

    /// Keeps what importing and cooking make in `cache`. By default there is none.
    #[must_use]
    pub fn cache(mut self, cache: Cache) -> Self {
        self.cache = Some(OpenCache::new(cache));
        self
    }

    /// Runs a job of the core to its end.
    pub fn run<T>(&mut self, mut step: Step<T>) -> T {
        loop {
            let Step::Wait(mut job) = step else { return step.run(self) };
            if self.observer.as_ref().is_some_and(|observer| observer(job.progress()).is_break()) {
                job.cancel();
            }
            step = self.advance(job);
        }
    }

    /// Carries out a job's next batch, or as much of it as comes before a cancel.
    pub(crate) fn advance<T>(&self, mut job: Job<T>) -> Step<T> {
        let meter = Meter::new(self.observer.as_ref().filter(|_| job.may_abandon_batch()), job.progress());
        let replies = self.carry_out(job.requests(), &meter);
        if meter.is_stopped() {
            job.cancel();
        }
        job.resume(replies)
    }

    fn carry_out(&self, requests: &[Request], meter: &Meter<'_>) -> Vec<Reply> {
        if let Some(warn) = self.before_change.as_ref().filter(|_| requests.iter().any(Request::changes)) {
            warn();
        }
        if let Some(cache) = self.cache.as_ref().filter(|_| requests.iter().all(is_for_cache)) {
            return cache.perform(requests, meter);
        }
        let one = |request: &Request| {
            if let Some(cache) = self.cache.as_ref().filter(|_| is_for_cache(request)) {
                return cache.perform(std::slice::from_ref(request), meter).remove(0);
            }
            match request {
                Request::Abilities => {
                    let mut abilities = platform::ABILITIES;
                    abilities.cache = self.cache.is_some();
                    Ok(Answer::Abilities(abilities))
                }
                Request::Lock { path, exclusive } => {
                    self.locks.take(path, *exclusive, self.lock_timeout).map(|()| Answer::Done)
                }
                Request::Unlock(path) => {
                    self.locks.release(path);
                    Ok(Answer::Done)
                }
                other => files::perform(other, meter),
            }
            .map_err(failure::from_io)
        };
        let is_worth_it = requests.len() > 256 || requests.len() > 1 && requests.iter().any(is_heavy);
        let mut replies = if is_worth_it {
            threads::side_by_side(requests, requests.iter().any(waits), one)
        } else {
            requests.iter().map(one).collect()
        };
        if requests.iter().any(is_sync)
            && let Err(failure) = platform::end_round(requests).map_err(failure::from_io)
        {
            replies.fill(Err(failure));
        }
        replies
    }
}

fn is_sync(request: &Request) -> bool {
    matches!(request, Request::SyncFile(_) | Request::SyncFolder(_))
}

/// Whether a request may wait for the disk. Replacing a file frees its blocks, which some file systems trim at once.
fn waits(request: &Request) -> bool {
    is_sync(request) || matches!(request, Request::Rename { replace: true, .. })
}

/// Whether a request is worth another thread. The rest wait on one folder's lock, or take less time than a hand-over.
fn is_heavy(request: &Request) -> bool {
    is_sync(request)
        || matches!(
            request,
            Request::Read { .. }
                | Request::Digest(_)
                | Request::Write { .. }
                | Request::Append { .. }
                | Request::List(_)
        )
}

impl Host for Disk {
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        self.carry_out(requests, &Meter::default())
    }

    fn release(&mut self) {
        self.locks = Locks::default();
        self.cache = self.cache.take().map(|open| OpenCache::new(open.settings));
    }
}
