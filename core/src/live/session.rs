//! What a host sees of a session.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::call::{Access, Call};
use super::message::{Client, Message, Transport};
use super::methods::METHODS;
use super::state::{Peer, Requester, Shared, State, Task};
use super::{handshake, listing, saving};
use crate::graph::{Options, Root};
use crate::job::{EntryKind, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Problem, Result};
use crate::save::SavePlan;
use crate::session::Autosave;
use crate::time::Moment;
use crate::workspace::{Snapshot, WorkspaceState};

/// One project, at most one workspace, and any number of clients. A clone is the same session.
///
/// ```
/// use std::time::Duration;
///
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::live::{Session, Transport};
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time};
///
/// let mut host = MemoryHost::from_iter([("/game/gate.gltf", r#"{"asset": {"version": "2.0"}}"#)]);
/// let session = Session::new(HostPath::new("/game"), Options::default());
/// let client = session.connect(Transport::Text);
/// session.receive(client, br#"{"jsonrpc": "2.0", "id": 1, "method": "hello", "params": {"protocol": 2}}"#);
/// session.receive(client, br#"{"jsonrpc": "2.0", "id": 2, "method": "check", "params": {"source": "gate.gltf"}}"#);
/// while let Some(job) = session.work(Moment { time: Time(0), entropy: Entropy([7; 16]) }, Duration::ZERO) {
///     job.run(&mut host);
/// }
/// let checked = session.take_messages().pop().unwrap();
/// assert_eq!(checked.text, r#"{"jsonrpc":"2.0","id":2,"result":{"ok":true,"problems":[],"files":1}}"#);
/// ```
#[derive(Clone)]
pub struct Session(Shared);

crate::debug_by_name!(Session);

impl Session {
    /// How long a host may leave an open workspace without calling [`work`](Self::work).
    pub const POLL: Duration = Autosave::POLL;

    /// A session for the project in `root`, with no document open.
    pub fn new(root: HostPath, options: Options) -> Self {
        Self(Shared(Arc::new(Mutex::new(State::new(root, options, METHODS)))))
    }

    /// A session for the project that holds `target`. If that is a document, it is opened. A project that must be
    /// recovered first returns a session with nothing open, whose handshake says why.
    pub fn open(target: HostPath, options: Options) -> Step<Result<Self>> {
        Step::start(async move |io| {
            let found = io.follow(vec![target.clone()]).await.remove(0);
            let is_folder =
                found.map_err(|failure| failure.problem("open it", &target))?.1.kind == EntryKind::Folder;
            let folder = target.folder().filter(|_| !is_folder).unwrap_or_else(|| target.clone());
            let root = Root::find(&io, folder, &options).await;
            let session = Self::new(root.clone(), options.clone());
            if !is_folder {
                match WorkspaceState::read(&io, target, options.root(root)).await {
                    Ok(workspace) => session.0.lock().adopt(Some(workspace), None),
                    Err(error) if error.is_interrupted() => {
                        session.0.lock().open_problems = error.error.into_problems()
                    }
                    Err(error) => return Err(error.into()),
                }
            }
            Ok(session)
        })
    }

    /// Turns autosave on or off, as a client's `autosave` does. It starts off.
    pub fn set_autosave(&self, is_on: bool) {
        self.0.session().set_autosave(is_on);
    }

    /// Has `validator` look at every save that would write anything. An error from it is a veto.
    pub fn add_validator(
        &self,
        validator: impl Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync + 'static,
    ) {
        self.0.session().add_validator(validator);
    }

    /// Adds a client, which must begin with `hello`.
    pub fn connect(&self, transport: Transport) -> Client {
        let mut state = self.0.lock();
        let client = Client(state.number());
        state.peers.insert(client, Peer { transport, name: None, is_leaving: false });
        client
    }

    /// Takes a client away, once what it has sent is answered. Its claim ends, and autosave saves at once.
    pub fn disconnect(&self, client: Client) {
        let mut state = self.0.lock();
        if let Some(peer) = state.peers.get_mut(&client) {
            peer.is_leaving = true;
        }
        let requester = Some(Requester { client, id: None, batch: None });
        state.queue.push_back(Task { requester, ..Task::own(&handshake::LEAVE) });
    }

    /// Takes one message in. It may be called while a job runs: `cancel` acts at once, and other requests queue.
    pub fn receive(&self, client: Client, message: &[u8]) {
        self.0.lock().receive(client, message);
    }

    /// Whether a client has cancelled the running request. If its job [allows it](crate::job::Job::may_abandon_batch),
    /// a host may then fail what is left of the batch.
    pub fn is_cancelled(&self) -> bool {
        self.0.lock().is_cancelled()
    }

    /// Says that another program may have changed these files or folders.
    pub fn changed(&self, paths: impl IntoIterator<Item = ProjectPath>) {
        let paths = Vec::from_iter(paths);
        if let Some(listing) = &mut self.0.lock().listing {
            listing.outdated.extend(paths.iter().cloned());
        }
        self.0.session().changed(paths);
    }

    /// Whether the session has a use for [`changed`](Self::changed): a document is open, or a client has listed the files.
    pub fn wants_changes(&self) -> bool {
        self.workspace().is_some() || self.0.lock().listing.is_some()
    }

    /// For a host that is about to end: has the session merge outside changes into any unsaved work, and autosave at
    /// once, even if its last attempt has just failed.
    pub fn prepare_to_end(&self) {
        let session = self.0.session();
        if session.workspace().is_some_and(|workspace| !workspace.unsaved().is_empty()) {
            session.changed([ProjectPath::root()]);
            session.save_soon();
        }
    }

    /// Cancels every request that needs no claim, such as an export. Edits and saves go on.
    pub fn cancel_unclaimed(&self) {
        let state = &mut *self.0.lock();
        for task in state.running.iter_mut().chain(&mut state.queue) {
            task.is_cancelled |= task.requester.is_some() && task.method.access != Access::ClaimHolder;
        }
    }

    /// Tells clients, in the status, why outside changes go unseen until they ask to `refresh`. `None` takes that back.
    pub fn set_unwatched(&self, why: Option<Problem>) {
        self.0.lock().unwatched = why;
    }

    /// The next job, or `None` if there is nothing to do or the last has not ended. Call it until then, after each
    /// message or change, and at least every [`POLL`](Self::POLL).
    ///
    /// `moment` must be fresh for each call. `now` is the time since any fixed start, by a clock that is never set back.
    pub fn work(&self, moment: Moment, now: Duration) -> Option<Step<()>> {
        let mut state = self.0.lock();
        if state.running.is_some() {
            return None;
        }
        let is_listing_outdated = state.listing.as_ref().is_some_and(|listing| !listing.outdated.is_empty());
        let mut task = saving::upkeep(&mut state, now)
            .or_else(|| {
                let is_held = state.review.is_some();
                let next =
                    state.queue.iter().position(|task| !is_held || task.method.access == Access::ReadOnly)?;
                state.queue.remove(next)
            })
            .or_else(|| is_listing_outdated.then(|| Task::own(&listing::UPDATE)))?;
        let moment = *task.moment.get_or_insert(moment);
        state.running = Some(task.clone());
        drop(state);
        Some(Call::start(self.0.clone(), task, moment, now))
    }

    /// The messages made since the last call, in order. To deliver progress, call it between a job's batches too.
    pub fn take_messages(&self) -> Vec<Message> {
        std::mem::take(&mut self.0.lock().outbox)
    }

    /// Whether a client is still owed anything.
    pub fn is_connected(&self, client: Client) -> bool {
        self.0.lock().peers.contains_key(&client)
    }

    /// The project's root. A new document's first Save As may change it.
    pub fn root(&self) -> HostPath {
        self.0.lock().root.clone()
    }

    /// The open workspace as it is now, with its drafts.
    pub fn workspace(&self) -> Option<Arc<WorkspaceState>> {
        self.0.session().workspace()
    }

    /// Why the last autosave failed, if it did.
    pub fn failure(&self) -> Vec<Problem> {
        self.0.lock().save_problems()
    }
}
