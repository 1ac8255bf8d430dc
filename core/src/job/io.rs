//! A flow's side of a job: batches with typed answers.

use std::fmt::Display;
use std::ops::Range;
use std::task::Poll;

use bytes::Bytes;

use super::channel::Channel;
use super::{
    Abilities, Access, Answer, Entry, EntryKind, Failure, FailureKind, Metadata, Progress, Reply, Request,
    Stage, Summary,
};
use crate::path::HostPath;
use crate::problem::Problem;

/// The handle through which a flow asks for I/O. One flow waits on one batch at a time.
///
/// [`Step::start`](super::Step::start) hands one to the flow. Each `async` method here is one batch or a few, and
/// returns one result for each path, in order. A long flow calls [`Self::check_cancelled`] between them.
#[derive(Clone)]
pub(crate) struct Io(pub(super) Channel);

type Replies<T> = Vec<Result<T, Failure>>;

impl Io {
    /// Hands `requests` to the host and waits for the replies.
    pub async fn batch(&self, requests: Vec<Request>) -> Vec<Reply> {
        if requests.is_empty() {
            return Vec::new();
        }
        self.0.open().requests = requests;
        std::future::poll_fn(|_| self.0.open().replies.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    async fn typed<T>(&self, requests: Vec<Request>, pick: fn(Answer) -> Option<T>) -> Replies<T> {
        let wrong =
            || Failure { kind: FailureKind::Other, message: "the host gave the wrong kind of answer".into() };
        self.batch(requests).await.into_iter().map(|reply| pick(reply?).ok_or_else(wrong)).collect()
    }

    /// A batch of one.
    pub async fn one(&self, request: Request) -> Reply {
        self.batch(vec![request]).await.remove(0)
    }

    pub async fn abilities(&self) -> Abilities {
        match self.one(Request::Abilities).await {
            Ok(Answer::Abilities(abilities)) => abilities,
            // Asking for a sync that can't be served fails loudly; leaving one out would not.
            _ => Abilities { sync_folders: true, rename_folders: true, ..Abilities::default() },
        }
    }

    /// Lists folders, each sorted by name.
    pub async fn list(&self, folders: Vec<HostPath>) -> Replies<Vec<Entry>> {
        let pick = |answer| match answer {
            Answer::Entries(mut entries) => {
                entries.retain(|entry| !matches!(&*entry.name, "" | "." | "..") && !entry.name.contains('/'));
                entries.sort_unstable();
                Some(entries)
            }
            _ => None,
        };
        self.typed(folders.into_iter().map(Request::List).collect(), pick).await
    }

    /// Lists one folder, which is empty if it does not exist. A problem calls it `name`.
    pub async fn entries(&self, folder: HostPath, name: impl Display + Send) -> Result<Vec<Entry>, Problem> {
        let entries = optional(self.list(vec![folder]).await.remove(0));
        Ok(entries.map_err(|failure| failure.problem("list the folder", name))?.unwrap_or_default())
    }

    /// Describes each path. `None` means that nothing is there.
    pub async fn inspect(&self, paths: Vec<HostPath>) -> Replies<Option<Metadata>> {
        let pick = |answer| if let Answer::Metadata(metadata) = answer { Some(metadata) } else { None };
        self.typed(paths.into_iter().map(Request::Inspect).collect(), pick)
            .await
            .into_iter()
            .map(optional)
            .collect()
    }

    /// Says who may read each path. `None` means that nothing is there. The host must have the ability `access`.
    pub async fn access(&self, paths: Vec<HostPath>) -> Replies<Option<Access>> {
        let pick = |answer| if let Answer::Access(access) = answer { Some(access) } else { None };
        let replies = self.typed(paths.into_iter().map(Request::InspectAccess).collect(), pick).await;
        replies.into_iter().map(optional).collect()
    }

    pub async fn locate(&self, paths: Vec<HostPath>) -> Replies<HostPath> {
        let pick = |answer| if let Answer::Path(path) = answer { Some(path) } else { None };
        self.typed(paths.into_iter().map(Request::Locate).collect(), pick).await
    }

    /// Describes what each path leads to, links followed, and returns the path that has no link at its end.
    pub async fn follow(&self, paths: Vec<HostPath>) -> Replies<(HostPath, Metadata)> {
        let found = |path: HostPath, reply: Result<Option<_>, Failure>| {
            Ok((path, reply?.ok_or(FailureKind::NotFound)?))
        };
        let replies = self.inspect(paths.clone()).await;
        let mut all: Replies<(HostPath, Metadata)> =
            paths.into_iter().zip(replies).map(|(path, reply)| found(path, reply)).collect();
        for entry in &mut all {
            if let Ok((path, Metadata { kind: EntryKind::Link, .. })) = entry {
                *entry = match self.locate(vec![path.clone()]).await.remove(0) {
                    Ok(target) => found(target.clone(), self.inspect(vec![target]).await.remove(0)),
                    Err(Failure { kind: kind @ FailureKind::NotFound, .. }) => {
                        Err(Failure::new(kind, "it is a link to a pipe, or to nothing"))
                    }
                    Err(failure) => Err(failure),
                };
            }
        }
        all
    }

    /// Carries out requests that have no answer. It returns the first failure and the request that had it, not counting
    /// the kinds in `harmless`.
    pub async fn all(
        &self,
        requests: Vec<Request>,
        harmless: &[FailureKind],
    ) -> Result<(), (usize, Failure)> {
        let failures = self
            .batch(requests)
            .await
            .into_iter()
            .enumerate()
            .filter_map(|(at, reply)| Some((at, reply.err()?)));
        failures.into_iter().find(|(_, failure)| !harmless.contains(&failure.kind)).map_or(Ok(()), Err)
    }

    /// Reads ranges. Each comes with the size of its whole file.
    pub async fn read(&self, ranges: Vec<(HostPath, Range<u64>)>) -> Replies<(Bytes, u64)> {
        let pick =
            |answer| if let Answer::Bytes { bytes, size } = answer { Some((bytes, size)) } else { None };
        self.typed(ranges.into_iter().map(|(path, range)| Request::Read { path, range }).collect(), pick)
            .await
    }

    /// Carries out `Digest` and `Write` requests.
    pub async fn summaries(&self, requests: Vec<Request>) -> Replies<Summary> {
        self.typed(
            requests,
            |answer| if let Answer::Summary(summary) = answer { Some(summary) } else { None },
        )
        .await
    }

    /// Hashes each file. `None` means that it is not there.
    pub async fn digest(&self, paths: Vec<HostPath>) -> Replies<Option<Summary>> {
        self.summaries(paths.into_iter().map(Request::Digest).collect())
            .await
            .into_iter()
            .map(optional)
            .collect()
    }

    pub fn report(&self, stage: Stage, done: u64, total: u64) {
        self.0.open().progress = Progress { stage, done, total };
    }

    /// Shows `progress` whatever is reported, until this is called with `None`. So long work that reads and writes as it goes
    /// stays one stage.
    pub fn hold_progress(&self, progress: Option<Progress>) {
        self.0.open().held_progress = progress;
    }

    /// The first read that has failed since the last call. A flow may go on without a file and report a problem, but
    /// what it then plans to change rests on a guess.
    pub fn take_failed_read(&self) -> Option<Problem> {
        self.0.open().failed_read.take()
    }

    /// Returns the result of `work`, on which no change will rest. Whether a read has failed stays as it was before.
    pub async fn aside<T>(&self, work: impl Future<Output = T>) -> T {
        let earlier = self.take_failed_read();
        let result = work.await;
        self.0.open().failed_read = earlier;
        result
    }

    /// Lists folders that need not be open to this user, such as those above a project. One that is missing or closed counts as
    /// empty, and not as a failed read.
    pub async fn list_if_allowed(&self, folders: Vec<HostPath>) -> Vec<Vec<Entry>> {
        let earlier = self.take_failed_read();
        let listed = self.list(folders).await;
        let is_closed = |failure: &Failure| {
            matches!(failure.kind, FailureKind::NotFound | FailureKind::WrongKind | FailureKind::Denied)
        };
        let failed = self
            .take_failed_read()
            .filter(|_| !listed.iter().filter_map(|listing| listing.as_ref().err()).all(is_closed));
        self.0.open().failed_read = earlier.or(failed);
        listed.into_iter().map(Result::unwrap_or_default).collect()
    }

    /// Whether this user may not read a file. Asking does not count as a failed read.
    pub async fn is_denied(&self, file: &HostPath) -> bool {
        let reply = self.aside(self.one(Request::Read { path: file.clone(), range: 0..0 })).await;
        reply.is_err_and(|failure| failure.kind == FailureKind::Denied)
    }

    /// Returns the result of `work`, unless the job is cancelled by then. The host may abandon its batches for that.
    pub async fn cancellable<T>(&self, work: impl Future<Output = T>) -> Result<T, Problem> {
        self.check_cancelled()?;
        let result = self.abandonable(true, work).await;
        self.check_cancelled().map(|()| result)
    }

    /// Runs `work`, and tells the host whether it [may abandon](super::Job::may_abandon_batch) its batches.
    pub async fn abandonable<T>(&self, is_so: bool, work: impl Future<Output = T>) -> T {
        self.0.open().is_cancellable = is_so;
        let result = work.await;
        self.0.open().is_cancellable = false;
        result
    }

    /// Marks the point of no return. The rest of the job ignores a cancel, so that it reports what it has changed.
    pub fn must_finish(&self) {
        self.0.open().must_finish = true;
    }

    /// Fails if the caller has asked the job to stop.
    pub fn check_cancelled(&self) -> Result<(), Problem> {
        let exchange = self.0.open();
        if exchange.cancelled && !exchange.must_finish { Err(Problem::cancelled()) } else { Ok(()) }
    }
}

fn optional<T>(reply: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match reply {
        Err(failure) if failure.kind == FailureKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
