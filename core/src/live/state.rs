//! What a session remembers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;

use super::call::Method;
use super::fault::Fault;
use super::object::Object;
use super::review::Review;
use super::{Client, Message, Transport};
use crate::graph::Options;
use crate::json::Json;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Problem, Result};
use crate::save::SavePlan;
use crate::time::Moment;
use crate::workspace::{Autosave, Saving, Snapshot, Workspace};

pub(super) type Validator = Arc<dyn Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync>;

pub(super) struct Peer {
    pub transport: Transport,
    /// What it called itself, once it has said `hello`.
    pub name: Option<String>,
    /// It has disconnected, but what it sent before is still being answered.
    pub is_leaving: bool,
}

pub(super) struct Claim {
    pub client: Client,
    pub token: String,
}

/// Where a response goes.
#[derive(Clone)]
pub(super) struct Asker {
    pub client: Client,
    /// The request's id as JSON. A notification has none.
    pub id: Option<String>,
    pub batch: Option<u64>,
}

/// A request, or something that the session does by itself.
#[derive(Clone)]
pub(super) struct Task {
    pub method: &'static Method,
    pub asker: Option<Asker>,
    pub params: Json,
    pub is_cancelled: bool,
    /// For a save that has been reviewed: the moment at which it was planned, and what the client made of it.
    pub verdict: Option<(Moment, Vec<Problem>)>,
}

impl Task {
    pub fn own(method: &'static Method) -> Self {
        Self { method, asker: None, params: Json::null(), is_cancelled: false, verdict: None }
    }
}

/// The responses to a batch, which are sent together.
#[derive(Default)]
pub(super) struct Batch {
    pub waiting: usize,
    pub responses: Vec<String>,
}

/// The session's own work, if any is due.
pub(super) type Upkeep = fn(&mut State, Duration) -> Option<Task>;

pub(super) struct State {
    pub root: HostPath,
    pub options: Options,
    pub methods: &'static [&'static [Method]],
    pub upkeep: Upkeep,
    pub peers: BTreeMap<Client, Peer>,
    pub queue: VecDeque<Task>,
    pub running: Option<Task>,
    pub batches: BTreeMap<u64, Batch>,
    pub outbox: Vec<Message>,
    /// The last number given to a client, a batch or a request of ours.
    pub serial: u64,
    pub claim: Option<Claim>,
    pub workspace: Option<Arc<Workspace>>,
    /// Why the document that the session began with could not be opened.
    pub obstacles: Vec<Problem>,
    pub keeping: Keeping,
}

/// What saving and watching remember.
#[derive(Default)]
pub(super) struct Keeping {
    pub autosaves: bool,
    pub policy: Autosave,
    /// How the last autosave ended. The policy is told once the time is known.
    pub ended: Option<Result<()>>,
    /// Whether to save now, however little time has passed.
    pub flush: bool,
    /// An autosave that was interrupted.
    pub unfinished: Option<Saving>,
    pub validators: Vec<Validator>,
    /// Whether the last claim asked to validate saves. It outlasts its client, whose edits must not slip through.
    pub is_reviewed: bool,
    pub review: Option<Review>,
    pub unwatched: Option<Problem>,
    pub changed: BTreeSet<ProjectPath>,
    /// Whether the last look at `changed` failed, and when to try again.
    pub is_stalled: bool,
    pub look_at: Duration,
    /// The status that clients were last sent.
    pub told: Object,
}

#[derive(Clone)]
pub(super) struct Shared(pub Arc<Mutex<State>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    pub fn number(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    pub fn methods(&self) -> impl Iterator<Item = &'static Method> + use<> {
        self.methods.iter().copied().flatten()
    }

    pub fn holder(&self) -> Option<Client> {
        self.claim.as_ref().map(|claim| claim.client)
    }

    pub fn send(&mut self, client: Client, message: Object) {
        let text = Object::message().and(&message).text();
        self.outbox.push(Message { client, text, attachments: Vec::new(), id: None, problems: Vec::new() });
    }

    /// Notifies every client that has said `hello`, but one.
    pub fn notify(&mut self, method: &str, params: &Object, except: Option<Client>) {
        let greeted =
            self.peers.iter().filter(|(client, peer)| peer.name.is_some() && Some(**client) != except);
        for client in greeted.map(|(client, _)| *client).collect::<Vec<_>>() {
            self.send(client, Object::default().with("method", method).child("params", Some(params.clone())));
        }
    }

    /// Whether a client has cancelled the running task.
    pub fn is_cancelled(&self) -> bool {
        self.running.as_ref().is_some_and(|it| it.is_cancelled)
    }

    pub fn respond(&mut self, asker: &Asker, result: Result<Object, Fault>, attachments: Vec<Vec<Bytes>>) {
        let Some(id) = &asker.id else { return };
        let response = Object::message().raw("id", id);
        let mut problems = result.as_ref().map_or_else(|fault| fault.error.problems(), |it| &it.1).to_vec();
        let mut text = match result {
            Ok(result) => response.child("result", Some(result)),
            Err(fault) => response.child("error", Some(fault.object())),
        }
        .text();
        if let Some(number) = asker.batch {
            let batch = self.batches.entry(number).or_default();
            batch.responses.push(text);
            if batch.responses.len() < batch.waiting {
                return;
            }
            text = format!("[{}]", batch.responses.join(","));
            self.batches.remove(&number);
            problems.clear();
        }
        let id = asker.batch.is_none().then(|| id.clone());
        self.outbox.push(Message { client: asker.client, text, attachments, id, problems });
    }
}
