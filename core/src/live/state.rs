//! What a session remembers.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use serde::Serialize;

use super::call::Method;
use super::error::RpcError;
use super::listing::Listing;
use super::message::{Client, Message, Transport};
use crate::api::{Outcome, RawJson, Response, ServerMessage, Status};
use crate::graph::Options;
use crate::json::Json;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Problem, Result};
use crate::session::EditSession;
use crate::time::Moment;
use crate::workspace::Revision;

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
pub(super) struct Requester {
    pub client: Client,
    /// The request's id as JSON. A notification has none.
    pub id: Option<String>,
    pub batch: Option<u64>,
}

/// A request, or something that the session does by itself.
#[derive(Clone)]
pub(super) struct Task {
    pub method: &'static Method,
    pub requester: Option<Requester>,
    pub params: Json,
    pub is_cancelled: bool,
    /// The moment at which it first ran. A save that has been reviewed runs again at the same, to make the same plan.
    pub moment: Option<Moment>,
    /// The revision whose save this task was put off for, and what the client made of it.
    pub reviewed: Option<Revision>,
    pub verdict: Option<Vec<Problem>>,
}

impl Task {
    pub fn own(method: &'static Method) -> Self {
        Self {
            method,
            requester: None,
            params: Json::null(),
            is_cancelled: false,
            moment: None,
            reviewed: None,
            verdict: None,
        }
    }
}

/// A `validate` request that has been sent, and the task that waits for its answer.
pub(super) struct Review {
    pub task: Task,
    pub id: u64,
    pub client: Client,
    /// When the wait began. It is set once the time is known.
    pub since: Option<Duration>,
}

/// The responses to a batch, which are sent together.
#[derive(Default)]
pub(super) struct Batch {
    pub waiting: usize,
    pub responses: Vec<String>,
}

/// A result of any method, as JSON, and its problems.
pub(super) struct Serialized(RawJson, Vec<Problem>);

impl<T: Serialize> From<Outcome<T>> for Serialized {
    fn from(outcome: Outcome<T>) -> Self {
        Self(RawJson::new(&outcome), outcome.problems)
    }
}

pub(super) struct State {
    pub root: HostPath,
    pub options: Options,
    pub methods: &'static [Method],
    pub peers: BTreeMap<Client, Peer>,
    pub queue: VecDeque<Task>,
    pub running: Option<Task>,
    pub batches: BTreeMap<u64, Batch>,
    pub outbox: Vec<Message>,
    /// The last number given to a client, a batch or a request of ours.
    pub serial: u64,
    pub claim: Option<Claim>,
    pub session: EditSession,
    /// The document that clients were last told is open.
    pub document: Option<ProjectPath>,
    /// Why the document that the session began with could not be opened.
    pub open_problems: Vec<Problem>,
    /// Whether the last claim asked to validate saves. It outlasts its client, whose edits must not slip through.
    pub validates_saves: bool,
    pub review: Option<Review>,
    /// Why the host's watcher could not start.
    pub unwatched: Option<Problem>,
    /// The files on disk, once a client has asked for them.
    pub listing: Option<Listing>,
    /// The status that clients were last sent.
    pub sent_status: Option<Status>,
}

#[derive(Clone)]
pub(super) struct Shared(pub Arc<Mutex<State>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn session(&self) -> EditSession {
        self.lock().session.clone()
    }
}

impl State {
    pub fn new(root: HostPath, options: Options, methods: &'static [Method]) -> Self {
        Self {
            root,
            options,
            methods,
            peers: BTreeMap::new(),
            queue: VecDeque::new(),
            running: None,
            batches: BTreeMap::new(),
            outbox: Vec::new(),
            serial: 0,
            claim: None,
            session: EditSession::new(),
            document: None,
            open_problems: Vec::new(),
            validates_saves: false,
            review: None,
            unwatched: None,
            listing: None,
            sent_status: None,
        }
    }

    pub fn number(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    pub fn holder(&self) -> Option<Client> {
        self.claim.as_ref().map(|claim| claim.client)
    }

    pub fn send(&mut self, client: Client, text: String) {
        self.outbox.push(Message { client, text, attachments: Vec::new(), id: None, problems: Vec::new() });
    }

    /// Notifies every client that has said `hello`, but one.
    pub fn notify(&mut self, notification: &impl ServerMessage, except: Option<Client>) {
        let listeners =
            self.peers.iter().filter(|(client, peer)| peer.name.is_some() && Some(**client) != except);
        for client in listeners.map(|(client, _)| *client).collect::<Vec<_>>() {
            self.send(client, notification.to_message(None));
        }
    }

    /// Whether a client has cancelled the running task.
    pub fn is_cancelled(&self) -> bool {
        self.running.as_ref().is_some_and(|task| task.is_cancelled)
    }

    pub fn respond(
        &mut self,
        requester: &Requester,
        result: Result<Serialized, RpcError>,
        attachments: Vec<Vec<Bytes>>,
    ) {
        let Some(id) = &requester.id else { return };
        let (mut problems, response) = match result {
            Ok(Serialized(json, problems)) => (problems, Response::Result(json)),
            Err(error) => (error.error.problems().to_vec(), Response::Error(error.into())),
        };
        let mut text = response.to_message(id);
        if let Some(number) = requester.batch {
            let batch = self.batches.entry(number).or_default();
            batch.responses.push(text);
            if batch.responses.len() < batch.waiting {
                return;
            }
            text = format!("[{}]", batch.responses.join(","));
            self.batches.remove(&number);
            problems.clear();
        }
        let id = requester.batch.is_none().then(|| id.clone());
        self.outbox.push(Message { client: requester.client, text, attachments, id, problems });
    }
}
