//! Turns a flow, written as a private `async fn`, into a job. No future or runtime shows from outside.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::channel::Channel;
use super::{FailureKind, Io, Progress, Reply, Request};

/// Something that carries requests out: a disk, browser storage, memory, a simulator.
///
/// A request's variants never gain a field. A new variant is asked only of a host that states a new
/// [ability](super::Abilities), so answer any that you don't know with [`FailureKind::Unsupported`].
///
/// ```
/// use scenekeep_core::job::{FailureKind, Host, MemoryHost, Reply, Request};
/// use scenekeep_core::{Code, Entropy, HostPath, Options, export};
///
/// struct ReadOnly(MemoryHost);
///
/// impl Host for ReadOnly {
///     fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
///         let one = |request: &Request| match request {
///             Request::Write { .. } | Request::Append { .. } => Err(FailureKind::Denied.into()),
///             other => self.0.perform(std::slice::from_ref(other)).remove(0),
///         };
///         requests.iter().map(one).collect()
///     }
///
///     fn release(&mut self) {
///         self.0.release();
///     }
/// }
///
/// let mut host = ReadOnly(MemoryHost::from_iter([("/game/gate.gltf", r#"{"asset": {"version": "2.0"}}"#)]));
/// let job = export::export(HostPath::new("/game/gate.gltf"), HostPath::new("/out"), Options::default(), Entropy([7; 16]));
/// assert!(job.run(&mut host).unwrap_err().has(Code::Io));
/// ```
pub trait Host {
    /// Carries out a batch, in any order, and returns one reply for each request, in the batch's order.
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply>;

    /// Releases every lock. It is called when a job ends.
    fn release(&mut self);
}

/// Where a job stands.
///
/// ```
/// use scenekeep_core::job::{Host, MemoryHost, Step};
/// use scenekeep_core::{HostPath, Options, export};
///
/// let mut host = MemoryHost::from_iter([("/game/gate.gltf", r#"{"asset": {"version": "2.0"}}"#)]);
/// let mut step = scenekeep_core::check::check(HostPath::new("/game/gate.gltf"), Options::default());
/// let report = loop {
///     match step {
///         Step::Done(report) => break report,
///         Step::Wait(job) => {
///             let replies = host.perform(job.requests());
///             step = job.resume(replies);
///         }
///     }
/// };
/// host.release();
/// assert!(report.problems.is_empty());
/// ```
#[must_use = "nothing happens until a host runs it"]
pub enum Step<T> {
    /// It needs a host to carry out a batch.
    Wait(Job<T>),
    /// It has its result.
    Done(T),
}

crate::debug_by_name!(Step<T>);

/// Work that is waiting for replies. Dropping it is a crash, so to stop, [cancel](Self::cancel) it.
pub struct Job<T> {
    flow: Pin<Box<dyn Future<Output = T> + Send>>,
    channel: Channel,
    requests: Vec<Request>,
}

crate::debug_by_name!(Job<T>);

impl<T> Step<T> {
    /// Runs `flow` up to its first batch.
    pub(crate) fn start<F: Future<Output = T> + Send + 'static>(flow: impl FnOnce(Io) -> F) -> Self {
        let channel = Channel::default();
        Job { flow: Box::pin(flow(Io(channel.clone()))), channel, requests: Vec::new() }.advance()
    }

    /// Runs the job to its end.
    pub fn run(mut self, host: &mut (impl Host + ?Sized)) -> T {
        loop {
            match self {
                Self::Wait(job) => {
                    let replies = host.perform(job.requests());
                    self = job.resume(replies);
                }
                Self::Done(result) => {
                    host.release();
                    return result;
                }
            }
        }
    }
}

impl<T> Job<T> {
    /// The batch to carry out. It is never empty.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Goes on, given one reply for each request. A missing reply counts as a failure.
    pub fn resume(self, mut replies: Vec<Reply>) -> Step<T> {
        replies.resize_with(self.requests.len(), || Err(FailureKind::Other.into()));
        let failed = self.requests.iter().zip(&replies).find_map(|(request, reply)| {
            let is_answer = |kind| matches!(kind, FailureKind::NotFound | FailureKind::WrongKind);
            Some(
                reply
                    .as_ref()
                    .err()
                    .filter(|failure| !is_answer(failure.kind))?
                    .problem("read it", request.reads()?),
            )
        });
        let mut exchange = self.channel.open();
        (exchange.replies, exchange.failed_read) = (Some(replies), exchange.failed_read.take().or(failed));
        drop(exchange);
        self.advance()
    }

    /// How far the job has come.
    pub fn progress(&self) -> Progress {
        let exchange = self.channel.open();
        exchange.held_progress.unwrap_or(exchange.progress)
    }

    /// Asks the job to stop. Keep running it: it cleans up, and ends with the problem `cancelled`.
    /// Work that has passed its point of no return finishes instead.
    pub fn cancel(&mut self) {
        self.channel.open().cancelled = true;
    }

    /// Whether the batch is of no use once the job is cancelled. A host that is about to [cancel](Self::cancel) may then
    /// fail what is left of it, and so need not copy or hash a huge file to its end.
    pub fn may_abandon_batch(&self) -> bool {
        let exchange = self.channel.open();
        exchange.is_cancellable && !exchange.must_finish
    }

    fn advance(mut self) -> Step<T> {
        match self.flow.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Step::Done(result),
            Poll::Pending => {
                self.requests = std::mem::take(&mut self.channel.open().requests);
                Step::Wait(self)
            }
        }
    }
}
