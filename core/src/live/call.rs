//! One task while it runs: its parameters, its rights and its jobs.

use std::pin::Pin;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use bytes::Bytes;

use super::fault::{Fault, Rejection};
use super::object::Object;
use super::state::{Shared, State, Task};
use super::{Client, Transport};
use crate::document::{Read, Text};
use crate::graph::Options;
use crate::job::{Io, Progress, Request, Stage, Step, joined};
use crate::json::Value;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::time::Moment;
use crate::workspace::{Revision, Workspace};

pub(super) type Answer = Result<Object, Fault>;
type Flow<'a> = Pin<Box<dyn Future<Output = Answer> + Send + 'a>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// It makes and changes nothing, so it may run while a save waits for its review, ahead of edits that wait too.
    Look,
    /// Any client may ask, but it waits its turn.
    Open,
    /// Only the holder of the claim may ask.
    Claimed,
}

pub(super) struct Method {
    pub name: &'static str,
    pub access: Access,
    pub params: &'static [&'static str],
    pub run: for<'a> fn(&'a mut Call) -> Flow<'a>,
}

/// Declares a method: its name, who may ask, its own parameters and its flow.
macro_rules! method {
    ($name:literal $access:ident [$($param:literal),*] $flow:expr) => {
        $crate::live::call::Method {
            name: $name,
            access: $crate::live::call::Access::$access,
            params: &[$($param),*],
            run: |call| Box::pin($flow(call)),
        }
    };
}
pub(super) use method;

/// Dropping it ends the task, so that a job which a host abandons still gets a response and frees the session.
pub(super) struct Call {
    pub io: Io,
    pub task: Task,
    pub moment: Moment,
    pub now: Duration,
    shared: Shared,
    answer: Option<Answer>,
    attachments: Vec<Vec<Bytes>>,
    /// The task has been handed to a review, and will run again.
    pub is_parked: bool,
}

impl Call {
    pub fn start(shared: Shared, task: Task, moment: Moment, now: Duration) -> Step<()> {
        let moment = task.verdict.as_ref().map_or(moment, |(planned, _)| *planned);
        Step::start(async move |io| {
            let mut call = Self {
                io,
                task,
                moment,
                now,
                shared,
                answer: None,
                attachments: Vec::new(),
                is_parked: false,
            };
            let (admitted, run) = (call.admit(), call.task.method.run);
            call.answer = Some(match admitted {
                Ok(()) => run(&mut call).await,
                Err(fault) => Err(fault),
            });
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.lock()
    }

    pub fn client(&self) -> Option<Client> {
        self.task.asker.as_ref().map(|asker| asker.client)
    }

    /// The checks that every request must pass before it can change anything.
    fn admit(&self) -> Result<(), Fault> {
        let Some(client) = self.client().filter(|_| !self.task.method.name.is_empty()) else { return Ok(()) };
        if self.task.is_cancelled {
            let message = "cancelled; nothing was changed";
            return Err(Problem::error(Code::Cancelled, message, "Ask again to finish.").into());
        }
        let is_greeted = self.state().peers.get(&client).is_some_and(|peer| peer.name.is_some());
        if !is_greeted && self.task.method.name != "hello" {
            let hint = r#"Begin with the method `hello` and {"protocol": 2}."#;
            return Err(Rejection::Handshake.because("there has been no handshake", hint));
        }
        let root = self.root();
        if let Some(project) = self.text("project")?.filter(|it| HostPath::new(it) != root) {
            let message = format!("this session has the project {root}, not {project}");
            return Err(Rejection::Project.because(message, "Connect to that project's session."));
        }
        if self.task.method.access == Access::Claimed || self.param("claim").is_some() {
            self.require_claim()?;
        }
        self.flag("progress")?;
        match self.number("expectedRevision")? {
            Some(revision) => Ok(self.workspace()?.expect(Some(Revision(revision)))?),
            None => Ok(()),
        }
    }

    pub fn require_claim(&self) -> Result<(), Fault> {
        let (token, state) = (self.text("claim")?, self.state());
        let held = state.claim.as_ref().filter(|claim| Some(claim.client) == self.client());
        let message = match (held, token) {
            (Some(claim), Some(token)) if claim.token == token => return Ok(()),
            (None, _) => "this client does not hold the claim to edit",
            (_, None) => "the request has no `claim`",
            _ => "`claim` is not the current one",
        };
        Err(Rejection::Claim.because(message, "Call `claim`, and give its token as `claim`."))
    }

    pub fn param(&self, key: &str) -> Option<Value<'_>> {
        self.task.params.value().field(key)
    }

    pub fn wrong(&self, key: &str, wanted: &str) -> Fault {
        let message = format!("`{}` needs `{key}` to be {wanted}", self.task.method.name);
        Rejection::Params.because(message, format!("Give {wanted} as `{key}`."))
    }

    pub fn typed<'a, T: Read<'a>>(&'a self, key: &str, wanted: &str) -> Result<Option<T>, Fault> {
        self.param(key).map(|value| T::read(value).ok_or_else(|| self.wrong(key, wanted))).transpose()
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Fault> {
        Ok(self.typed::<Text<'_>>(key, "a string")?.map(Into::into))
    }

    pub fn needed(&self, key: &str) -> Result<String, Fault> {
        self.text(key)?.ok_or_else(|| self.wrong(key, "a string"))
    }

    pub fn number(&self, key: &str) -> Result<Option<u64>, Fault> {
        self.typed(key, "a whole number")
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Fault> {
        self.typed(key, "true or false")
    }

    pub fn is(&self, key: &str) -> Result<bool, Fault> {
        Ok(self.flag(key)?.unwrap_or(false))
    }

    pub fn texts(&self, key: &str) -> Result<Vec<String>, Fault> {
        let Some(list) = self.param(key) else { return Ok(Vec::new()) };
        let texts: Option<Vec<_>> = list.items().map(|it| it.as_str().map(Into::into)).collect();
        texts
            .filter(|_| list.type_of() == crate::json::Type::Array)
            .ok_or_else(|| self.wrong(key, "a list of strings"))
    }

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, Fault> {
        let wrong = || self.wrong(key, &choices.iter().map(|it| it.0).collect::<Vec<_>>().join(" or "));
        let find = |text: String| choices.iter().find(|it| it.0 == text).map(|it| it.1).ok_or_else(wrong);
        self.text(key)?.map(find).transpose()
    }

    /// A file of the project, named from the root.
    pub fn path(&self, key: &str) -> Result<ProjectPath, Fault> {
        let name = self.needed(key)?;
        ProjectPath::new(&name).map_err(|why| {
            let message = format!("`{name}` is refused: {why}");
            Rejection::Params.with(Problem::error(
                Code::OutsideRoot,
                message,
                "Write the path from the root.",
            ))
        })
    }

    /// A place on the host: absolute, or named from the root.
    pub fn place(&self, key: &str) -> Result<HostPath, Fault> {
        Ok(self.root().join(&self.needed(key)?))
    }

    pub fn root(&self) -> HostPath {
        self.state().root.clone()
    }

    /// The options for work on the session's own project.
    pub fn options(&self) -> Options {
        let state = self.state();
        state.options.clone().root(state.root.clone())
    }

    pub fn workspace(&self) -> Result<Arc<Workspace>, Fault> {
        let workspace = self.state().workspace.clone();
        workspace.ok_or_else(|| Rejection::Workspace.because("no document is open", "Call `open` first."))
    }

    /// Adds a file's content to `object`, in the way that the client's transport carries bytes.
    pub fn attach(&mut self, object: Object, parts: Vec<Bytes>) -> Object {
        let alone = self.task.asker.as_ref().filter(|asker| asker.batch.is_none());
        let transport = alone.and_then(|asker| Some(self.state().peers.get(&asker.client)?.transport));
        let object = object.with("size", &parts.iter().map(Bytes::len).sum::<usize>());
        if transport != Some(Transport::Attachments) {
            return object.base64(&joined(&parts));
        }
        self.attachments.push(parts);
        object.with("attachment", &(self.attachments.len() - 1))
    }

    /// Runs a job as a part of this one, passing its progress out and a cancellation in.
    pub async fn run<T: Send>(&self, mut step: Step<T>) -> T {
        let (mut told, mut locks) = (None, Vec::new());
        let result = loop {
            let mut job = match step {
                Step::Done(result) => break result,
                Step::Wait(job) => job,
            };
            let progress = job.progress();
            if told.replace(progress) != Some(progress) {
                self.report(progress);
            }
            let batch = self.io.batch(job.requests().to_vec());
            let replies = self.io.abandonable(job.may_abandon_batch(), batch).await;
            for (request, _) in job.requests().iter().zip(&replies).filter(|(_, reply)| reply.is_ok()) {
                match request {
                    Request::Lock { path, .. } => locks.push(path.clone()),
                    Request::Unlock(path) => locks.retain(|held| held != path),
                    _ => {}
                }
            }
            if self.io.go_on().is_err() || self.state().is_cancelled() {
                job.cancel();
            }
            step = job.resume(replies);
        };
        // A job's locks end with it, but the host can't see that this one has ended.
        self.io.batch(locks.into_iter().map(Request::Unlock).collect()).await;
        result
    }

    fn report(&self, Progress { stage, done, total }: Progress) {
        self.io.report(stage, done, total);
        let asker = self.task.asker.as_ref().filter(|_| self.is("progress").unwrap_or(false));
        let Some((client, id)) = asker.and_then(|it| Some((it.client, it.id.as_ref()?))) else { return };
        let stage = match stage {
            Stage::Reading => "reading",
            Stage::Hashing => "hashing",
            Stage::Writing => "writing",
            Stage::Syncing => "syncing",
        };
        let params =
            Object::default().raw("id", id).with("stage", stage).with("done", &done).with("total", &total);
        self.state().send(client, Object::default().with("method", "progress").child("params", Some(params)));
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let answer = self.answer.take().unwrap_or_else(|| {
            let hint = "This is a bug in the host or in Scenekeep. The edits are still in memory.";
            Err(Rejection::Internal.because("the work stopped before its end", hint))
        });
        let mut state = self.shared.lock();
        state.running = None;
        match &self.task.asker {
            _ if self.is_parked => {}
            Some(asker) => state.respond(asker, answer, std::mem::take(&mut self.attachments)),
            None => state.own_task_ended(self.task.method, answer),
        }
    }
}
