//! Runs tasks for a job: it asks the host's cache, queues what that lacks, and stores the results.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};

use rustc_hash::{FxHashMap, FxHashSet};

use super::queue::{Pending, Queue};
use super::{Monitor, Output, Task, entry};
use crate::hash::Digest;
use crate::job::{Answer, Failure, FailureKind, Io, Progress, Reply, Request, Stage};
use crate::parallel;
use crate::problem::{Code, Problem, Result, Severity};

/// How many bytes of the latest results are kept, so that models which share a texture encode it once even with no cache.
const REMEMBERED: usize = 32 << 20;

/// How many results came from a cache, and how many had to be made. Equal ones count once, and one that is never cached does not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CacheCounts"))]
#[non_exhaustive]
pub struct Counts {
    /// Those that a cache had.
    pub cached: u64,
    /// Those that were made.
    pub encoded: u64,
}

/// What [`run_all`] returns.
pub(crate) struct Finished {
    /// One for each task, in order.
    pub outputs: Vec<Result<Output>>,
    pub counts: Counts,
    /// What went wrong with the cache, if anything did.
    pub note: Option<Problem>,
}

/// Runs all of `tasks`. It fails as a whole only when it is cancelled.
pub(crate) async fn run_all(io: &Io, tasks: Vec<Task>) -> Result<Finished, Problem> {
    let weights: Vec<_> = tasks.iter().map(|task| task.memory.max(1) as f64).collect();
    let mut runner = Runner::new(io).await;
    let pending = runner.submit(tasks).await?;
    let mut outputs = Vec::new();
    while let Some(next) = pending.get(outputs.len()) {
        if let Some(output) = next.get() {
            outputs.push(output);
            continue;
        }
        let done: f64 = pending.iter().zip(&weights).map(|(task, weight)| task.fraction() * weight).sum();
        runner.report(done / weights.iter().sum::<f64>());
        runner.step().await?;
    }
    let (counts, note) = runner.finish().await?;
    Ok(Finished { outputs, counts, note })
}

/// Returns the result of `work`, which runs on another thread if there is one. A cancel does not wait for it.
pub(crate) async fn background<T: Send + 'static>(
    io: &Io,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Problem> {
    let mut queue = Queue::new();
    let pending = queue.push(0, |_| work());
    loop {
        io.check_cancelled()?;
        queue.advance();
        if let Some(result) = pending.take() {
            return Ok(result);
        }
        io.abilities().await;
    }
}

/// For a job that adds tasks as it goes. [`submit`](Self::submit) them, [`step`](Self::step) until their results are there, and
/// end with [`finish`](Self::finish). Dropping it cancels them.
pub(crate) struct Runner {
    io: Io,
    queue: Queue,
    has_cache: bool,
    /// The results that are being made, and the latest of the others.
    known: FxHashMap<Digest, Pending<Result<Output>>>,
    /// The keys of those that are there, oldest first, with their sizes and the sum of those.
    remembered: (VecDeque<(Digest, usize)>, usize),
    made: (Sender<Made>, Receiver<Made>),
    counted: FxHashSet<Digest>,
    counts: Counts,
    failure: Option<Failure>,
    thousandths: u64,
}

/// A task with a key has ended.
struct Made {
    key: Digest,
    size: usize,
    entry: Option<Vec<bytes::Bytes>>,
}

impl Runner {
    pub async fn new(io: &Io) -> Self {
        let has_cache = io.abilities().await.cache;
        let (known, remembered, counted, counts) = Default::default();
        let (io, queue, made) = (io.clone(), Queue::new(), channel());
        Self { io, queue, has_cache, known, remembered, made, counted, counts, failure: None, thousandths: 0 }
    }

    /// Finds each task's result in the cache, or else queues the task.
    pub async fn submit(&mut self, tasks: Vec<Task>) -> Result<Vec<Pending<Result<Output>>>, Problem> {
        self.look_up(tasks.iter().filter_map(|task| Some((task.key?, task.memory))).collect()).await?;
        Ok(tasks.into_iter().map(|task| self.start(task)).collect())
    }

    /// Asks the cache for results, each given by its key and its task's memory. Those that it has become [known](Self::known).
    pub async fn look_up(&mut self, mut wanted: Vec<(Digest, u64)>) -> Result<(), Problem> {
        self.store().await?;
        let mut asked = FxHashSet::default();
        wanted.retain(|(key, _)| self.has_cache && !self.known.contains_key(key) && asked.insert(*key));
        // It is generous, and only keeps a server from filling the memory.
        let limit = |memory: u64| memory.saturating_add(256 << 20);
        let requests = wanted.iter().map(|&(key, memory)| Request::CacheGet { key, limit: limit(memory) });
        let replies = self.ask(requests.collect()).await?;
        let hits = wanted.into_iter().zip(replies).filter_map(|((key, _), reply)| match reply {
            Ok(Answer::Bytes { bytes, .. }) => Some((key, bytes)),
            _ => None,
        });
        for (key, output) in parallel::map(hits.collect(), |(key, bytes)| (key, entry::read(key, &bytes))) {
            let Some(output) = output else {
                self.failure
                    .get_or_insert(Failure::new(FailureKind::Other, "an entry of the cache is damaged"));
                continue;
            };
            self.counts.cached += u64::from(self.counted.insert(key));
            self.remember(key, output.bytes.len());
            self.known.insert(key, Pending::ready(Ok(output)));
        }
        Ok(())
    }

    /// The result that has been found or is being made for `key`. The next step or look-up may forget it.
    pub fn known(&self, key: Digest) -> Option<Pending<Result<Output>>> {
        self.known.get(&key).cloned()
    }

    /// Queues a task without asking the cache, unless its result is known.
    pub fn start(&mut self, Task { key, memory, work }: Task) -> Pending<Result<Output>> {
        let Some(key) = key else { return self.queue.push(memory, work) };
        if let Some(pending) = self.known(key) {
            return pending;
        }
        self.counts.encoded += u64::from(self.counted.insert(key));
        let (made, has_cache) = (self.made.0.clone(), self.has_cache);
        let pending = self.queue.push(memory, move |monitor| {
            let result = work(monitor);
            let output = result.as_ref().ok();
            let entry = output.filter(|_| has_cache).and_then(|output| entry::write(key, output));
            _ = made.send(Made { key, size: output.map_or(0, |output| output.bytes.len()), entry });
            result
        });
        self.known.insert(key, pending.clone());
        pending
    }

    /// Queues work whose result is neither cached nor counted.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        memory: u64,
        work: impl FnOnce(&Monitor) -> T + Send + 'static,
    ) -> Pending<T> {
        self.queue.push(memory, work)
    }

    /// Says how much of all the work is done, from 0 to 1. Until the runner ends, the job reports nothing else.
    pub fn report(&mut self, fraction: f64) {
        self.thousandths = self.thousandths.max((fraction * 1000.0) as u64);
        self.io.hold_progress(Some(Progress { stage: Stage::Encoding, done: self.thousandths, total: 1000 }));
    }

    /// Lets the work go on for a moment, and then goes back to the host, which may show progress or cancel.
    pub async fn step(&mut self) -> Result<(), Problem> {
        self.queue.advance();
        self.store().await?;
        // Every host answers this, and does nothing for it.
        self.io.cancellable(self.io.abilities()).await.map(drop)
    }

    /// Returns the counts, and a note if the cache has failed.
    pub async fn finish(mut self) -> Result<(Counts, Option<Problem>), Problem> {
        if self.has_cache && !self.counted.is_empty() {
            self.store().await?;
            self.ask(vec![Request::CacheFlush]).await?;
        }
        let hint = "That only costs time: the output is the same with no cache.";
        let note = |failure: Failure| Problem::new(Severity::Note, Code::Cache, failure.message, hint);
        Ok((self.counts, self.failure.take().map(note)))
    }

    /// Gives the cache what has been made since the last call.
    async fn store(&mut self) -> Result<(), Problem> {
        let mut requests = Vec::new();
        while let Ok(Made { key, size, entry }) = self.made.1.try_recv() {
            self.remember(key, size);
            requests.extend(entry.map(|pieces| Request::CachePut { key, pieces }));
        }
        self.forget();
        self.ask(requests).await.map(drop)
    }

    fn remember(&mut self, key: Digest, size: usize) {
        self.remembered.0.push_back((key, size));
        self.remembered.1 += size;
    }

    /// Drops the oldest results. Whoever waits for one still gets it.
    fn forget(&mut self) {
        while self.remembered.1 > REMEMBERED
            && let Some((key, size)) = self.remembered.0.pop_front()
        {
            self.remembered.1 -= size;
            self.known.remove(&key);
        }
    }

    async fn ask(&mut self, requests: Vec<Request>) -> Result<Vec<Reply>, Problem> {
        let replies = self.io.cancellable(self.io.batch(requests)).await?;
        let mut failures = replies.iter().filter_map(|reply| reply.as_ref().err());
        if self.failure.is_none() {
            self.failure = failures.find(|failure| failure.kind != FailureKind::NotFound).cloned();
        }
        Ok(replies)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.io.hold_progress(None);
    }
}
