//! One task while it runs: its parameters, its rights and its jobs.

use std::pin::Pin;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use serde::de::DeserializeOwned;

use super::error::{RpcCode, RpcError};
use super::message::{Client, Transport};
use super::params;
use super::state::{Requester, Serialized, Shared, State, Task};
use crate::api::{Base64, CommonParams, Outcome, RawJson, RequestProgress, ReturnedFile, ServerMessage};
use crate::graph::Options;
use crate::job::{Io, Progress, Step, Supervisor, joined};
use crate::path::HostPath;
use crate::problem::{Code, Problem};
use crate::session::EditSession;
use crate::time::Moment;
use crate::workspace::{Revision, WorkspaceState};

/// What a handler returns.
pub(super) type Reply<T> = Result<Outcome<T>, RpcError>;
type Running<'a> = Pin<Box<dyn Future<Output = Result<Serialized, RpcError>> + Send + 'a>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// It makes and changes nothing, so it may run while a save waits for its review, ahead of edits that wait too.
    ReadOnly,
    /// Any client may ask, but it waits its turn.
    AnyClient,
    /// Only the holder of the claim may ask.
    ClaimHolder,
}

pub(super) struct Method {
    pub name: &'static str,
    pub access: Access,
    /// Returns the names of its own parameters.
    pub params: fn() -> &'static [&'static str],
    pub run: for<'a> fn(&'a mut Call) -> Running<'a>,
}

/// Makes a [`Method`] of an `async fn(&mut Call, Request) -> Reply<Result>`.
macro_rules! method {
    ($name:literal, $access:ident, $request:ty, $result:ty, $handler:path) => {
        $crate::live::call::Method {
            name: $name,
            access: $crate::live::call::Access::$access,
            params: $crate::live::params::names::<$request>,
            run: |call| {
                Box::pin(async move {
                    let request: $request = call.params()?;
                    let outcome: $crate::api::Outcome<$result> = $handler(call, request).await?;
                    Ok(outcome.into())
                })
            },
        }
    };
}
pub(super) use method;

pub(super) fn nothing_open() -> RpcError {
    RpcError::new(RpcCode::NothingOpen, "no document is open", "Call `open` first.")
}

/// Dropping it ends the task, so that a job which a host abandons still gets a response and frees the session.
pub(super) struct Call {
    pub io: Io,
    pub task: Task,
    pub moment: Moment,
    pub now: Duration,
    shared: Shared,
    common: CommonParams,
    answer: Option<Result<Serialized, RpcError>>,
    attachments: Vec<Vec<Bytes>>,
}

impl Call {
    pub fn start(shared: Shared, task: Task, moment: Moment, now: Duration) -> Step<()> {
        Step::start(async move |io| {
            let mut call = Self {
                io,
                task,
                moment,
                now,
                shared,
                common: CommonParams::default(),
                answer: None,
                attachments: Vec::new(),
            };
            let (admitted, run) = (call.check_preconditions(), call.task.method.run);
            call.answer = Some(match admitted {
                Ok(()) => run(&mut call).await,
                Err(error) => Err(error),
            });
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.lock()
    }

    /// The session, whose saves the holder of the claim may review.
    pub fn session(&self) -> EditSession {
        self.shared.session().reviewed_by(Arc::new(self.shared.clone()))
    }

    pub fn client(&self) -> Option<Client> {
        self.task.requester.as_ref().map(|requester| requester.client)
    }

    /// The checks that every request must pass before it can change anything.
    fn check_preconditions(&mut self) -> Result<(), RpcError> {
        let Some(client) = self.client().filter(|_| !self.task.method.name.is_empty()) else { return Ok(()) };
        if self.task.is_cancelled {
            let message = "cancelled; nothing was changed";
            return Err(Problem::error(Code::Cancelled, message, "Ask again to finish.").into());
        }
        let has_handshake = self.state().peers.get(&client).is_some_and(|peer| peer.name.is_some());
        if !has_handshake && self.task.method.name != "hello" {
            let hint = r#"Begin with the method `hello` and {"protocol": 2}."#;
            return Err(RpcError::new(RpcCode::NoHandshake, "there has been no handshake", hint));
        }
        self.common = self.params()?;
        let root = self.root();
        if let Some(project) = self.common.project.as_ref().filter(|project| HostPath::new(project) != root) {
            let message = format!("this session has the project {root}, not {project}");
            return Err(RpcError::new(RpcCode::WrongProject, message, "Connect to that project's session."));
        }
        if self.task.method.access == Access::ClaimHolder || self.common.claim.is_some() {
            self.require_claim()?;
        }
        if let Some(revision) = self.common.expected_revision {
            self.workspace()?.expect(Some(Revision(revision.0)))?;
        }
        Ok(())
    }

    pub fn require_claim(&self) -> Result<(), RpcError> {
        let (token, state) = (self.common.claim.as_deref(), self.state());
        let held = state.claim.as_ref().filter(|claim| Some(claim.client) == self.client());
        let message = match (held, token) {
            (Some(claim), Some(token)) if claim.token == token => return Ok(()),
            (None, _) => "this client does not hold the claim to edit",
            (_, None) => "the request has no `claim`",
            _ => "`claim` is not the current one",
        };
        Err(RpcError::new(RpcCode::WrongClaim, message, "Call `claim`, and give its token as `claim`."))
    }

    pub fn params<T: DeserializeOwned>(&self) -> Result<T, RpcError> {
        params::parse(self.task.method.name, self.task.params.value())
    }

    /// A place on the host: absolute, or named from the root.
    pub fn host_path(&self, name: &str) -> HostPath {
        self.root().join(name)
    }

    pub fn root(&self) -> HostPath {
        self.state().root.clone()
    }

    /// The options for work on the session's own project.
    pub fn options(&self) -> Options {
        let state = self.state();
        state.options.clone().root(state.root.clone())
    }

    pub fn workspace(&self) -> Result<Arc<WorkspaceState>, RpcError> {
        let workspace = self.state().session.workspace();
        workspace.ok_or_else(nothing_open)
    }

    /// Returns a file's content in the way that the client's transport carries bytes.
    pub fn attach(&mut self, parts: Vec<Bytes>) -> ReturnedFile {
        let alone = self.task.requester.as_ref().filter(|requester| requester.batch.is_none());
        let transport =
            alone.and_then(|requester| Some(self.state().peers.get(&requester.client)?.transport));
        let size = parts.iter().map(|part| part.len() as u64).sum();
        if transport != Some(Transport::Attachments) {
            return ReturnedFile { size, bytes: Some(Base64(joined(&parts))), attachment: None };
        }
        self.attachments.push(parts);
        ReturnedFile { size, bytes: None, attachment: Some(self.attachments.len() - 1) }
    }

    /// Runs a job as a part of this one, passing its progress out and a cancellation in.
    pub async fn run<T: Send>(&self, step: Step<T>) -> T {
        self.io.run_with(step, &mut CallSupervisor { call: self, reported: None }).await
    }

    fn report(&self, Progress { stage, done, total }: Progress) {
        if self.common.progress
            && let Some(Requester { client, id: Some(id), .. }) = &self.task.requester
        {
            let progress = RequestProgress { id: RawJson::from_text(id.clone()), stage, done, total };
            self.state().send(*client, progress.to_message(None));
        }
    }
}

/// Tells the client of each change in a job's progress, and the job of the client's cancel.
struct CallSupervisor<'a> {
    call: &'a Call,
    reported: Option<Progress>,
}

impl Supervisor for CallSupervisor<'_> {
    fn progress(&mut self, progress: Progress) {
        if self.reported.replace(progress) != Some(progress) {
            self.call.report(progress);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.call.state().is_cancelled()
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let answer = self.answer.take().unwrap_or_else(|| {
            let hint = "This is a bug in the host or in Scenekeep. The edits are still in memory.";
            Err(RpcError::new(RpcCode::Internal, "the work stopped before its end", hint))
        });
        let mut state = self.shared.lock();
        state.running = None;
        // Only tasks that look run during a review, so any other has just begun one, and will run again.
        let is_put_off = state.review.is_some() && self.task.method.access != Access::ReadOnly;
        if let Some(requester) = self.task.requester.as_ref().filter(|_| !is_put_off) {
            state.respond(requester, answer, std::mem::take(&mut self.attachments));
        }
    }
}
