//! Runs a live session on the disk: a thread, the clock and the watcher. Every rule is the core's.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{JoinHandle, ThreadId};
use std::time::Instant;

use scenekeep_core::job::{Host, Step};
use scenekeep_core::live::{Client, Message, Session, Transport};
use scenekeep_core::{Code, HostPath, Options, Problem, ProjectPath, Result};

use crate::cache::Cache;
use crate::rescue::rescue;
use crate::system::lock;
use crate::{Disk, Watcher, data_folder, host_path, moment};

type Sink = Box<dyn FnMut(Message) + Send>;

enum Signal {
    Wake,
    Join(Client, Sink),
    Stop,
}

/// A live [`Session`] on the disk, with a thread of its own. It watches the project while a document is open, or once its files were listed.
///
/// ```
/// use scenekeep::live::Transport;
/// use scenekeep::{Options, Server};
///
/// # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
/// let server = Server::open(format!("{project}/levels/main.world"), Options::default())?;
/// let (sender, messages) = std::sync::mpsc::channel();
/// let connection = server.connect(Transport::Text, move |message| _ = sender.send(message));
/// connection.send(br#"{"jsonrpc": "2.0", "id": 1, "method": "hello", "params": {"protocol": 2}}"#);
/// assert!(messages.recv()?.text.contains(r#""defaultLevel":"levels/main.world""#));
/// assert!(server.finish().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    session: Session,
    signals: Sender<Signal>,
    thread: ThreadId,
    worker: Mutex<Option<JoinHandle<()>>>,
    rescue_folder: Mutex<PathBuf>,
    new_cache: Arc<Mutex<Option<Cache>>>,
}

scenekeep_core::debug_by_name!(Server);

/// One client of a [`Server`]. Dropping it disconnects, once what it has sent is answered.
pub struct Connection {
    session: Session,
    signals: Sender<Signal>,
    client: Client,
}

scenekeep_core::debug_by_name!(Connection);

impl Server {
    /// Serves the project that holds `target`. If that is a document, it is opened.
    pub fn open(target: impl AsRef<Path>, options: Options) -> Result<Self> {
        let session = Disk::new().run(Session::open(host_path(target)?, options))?;
        let (signals, received) = channel();
        let new_cache = Arc::<Mutex<_>>::default();
        let worker = Worker {
            new_cache: new_cache.clone(),
            session: session.clone(),
            received,
            sinks: BTreeMap::new(),
            watched_root: None,
            watcher: None,
            is_stopping: false,
            is_woken: false,
        };
        let wake = signals.clone();
        let thread =
            std::thread::Builder::new().name("scenekeep-session".into()).spawn(move || worker.run(&wake));
        let thread = thread.map_err(|error| {
            Problem::error(Code::Io, format!("can't start the session's thread: {error}"), "Try again.")
        })?;
        Ok(Self {
            session,
            signals,
            thread: thread.thread().id(),
            worker: Mutex::new(Some(thread)),
            rescue_folder: Mutex::new(data_folder("scenekeep")),
            new_cache,
        })
    }

    /// The session, to set it up or to take a snapshot. Its jobs and messages are the server's to take.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The thread on which messages are delivered and validators are called.
    pub fn thread(&self) -> ThreadId {
        self.thread
    }

    /// Sets where [`finish`](Self::finish) keeps unsaved work. By default it is Scenekeep's [data folder](data_folder).
    pub fn rescue_to(&self, folder: impl Into<PathBuf>) {
        *lock(&self.rescue_folder) = folder.into();
    }

    /// Has later requests keep what they import and cook in `cache`. By default there is none, and no client can name one.
    pub fn set_cache(&self, cache: Cache) {
        *lock(&self.new_cache) = Some(cache);
    }

    /// Adds a client. `deliver` gets its messages in order, on the server's thread, and should not block.
    pub fn connect(&self, transport: Transport, deliver: impl FnMut(Message) + Send + 'static) -> Connection {
        let client = self.session.connect(transport);
        _ = self.signals.send(Signal::Join(client, Box::new(deliver)));
        Connection { session: self.session.clone(), signals: self.signals.clone(), client }
    }

    /// Answers what has been sent, disconnects every client, merges outside changes and lets autosave save. Whatever
    /// is unsaved even then is kept in the [rescue folder](Self::rescue_to), and is an error that says where. Dropping
    /// does the same, silently.
    pub fn finish(&self) -> Vec<Problem> {
        let Some(thread) = lock(&self.worker).take() else { return Vec::new() };
        _ = self.signals.send(Signal::Stop);
        _ = thread.join();
        let mut problems = self.session.failure();
        if let Some(workspace) = self.session.workspace() {
            problems.extend(rescue(&workspace, &lock(&self.rescue_folder)));
        }
        problems
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Connection {
    /// Sends one message. It never waits for the work.
    pub fn send(&self, message: &[u8]) {
        self.session.receive(self.client, message);
        _ = self.signals.send(Signal::Wake);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.session.disconnect(self.client);
        _ = self.signals.send(Signal::Wake);
    }
}

struct Worker {
    session: Session,
    received: Receiver<Signal>,
    /// For the next job and all after it.
    new_cache: Arc<Mutex<Option<Cache>>>,
    sinks: BTreeMap<Client, Sink>,
    watched_root: Option<HostPath>,
    watcher: Option<Watcher>,
    is_stopping: bool,
    /// A signal has come since the last look for work.
    is_woken: bool,
}

impl Worker {
    fn run(mut self, wake: &Sender<Signal>) {
        let (start, session) = (Instant::now(), self.session.clone());
        let mut disk = Disk::new().on_progress(move |_| {
            if session.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        loop {
            self.watch(wake);
            let was_stopping = self.is_stopping;
            // A validator is the editor's code. If it panics, its request fails and the session lives on.
            let has_worked = catch_unwind(AssertUnwindSafe(|| self.work(&mut disk, start))).unwrap_or(true);
            disk.release();
            self.deliver();
            if has_worked || std::mem::take(&mut self.is_woken) {
                continue;
            }
            if was_stopping {
                return;
            }
            if let Ok(signal) = self.received.recv_timeout(Session::POLL) {
                self.handle(signal);
            }
        }
    }

    /// Keeps a watcher on the project while the session wants one, and passes on what it has seen.
    fn watch(&mut self, wake: &Sender<Signal>) {
        let root = self.session.wants_changes().then(|| self.session.root());
        if root != self.watched_root {
            let wake = wake.clone();
            let wake = move || _ = wake.send(Signal::Wake);
            let started = root.as_ref().map(|root| Watcher::new(root.as_str(), wake)).transpose();
            self.session.set_unwatched(started.as_ref().err().cloned());
            (self.watched_root, self.watcher) = (root, started.ok().flatten());
            // Something may have changed since the files were read.
            self.session.changed([ProjectPath::root()]);
        }
        self.session.changed(self.watcher.iter().flat_map(Watcher::changed));
    }

    fn work(&mut self, disk: &mut Disk, start: Instant) -> bool {
        let Some(mut step) = self.session.work(moment(), start.elapsed()) else { return false };
        if let Some(cache) = lock(&self.new_cache).take() {
            *disk = disk.clone().cache(cache);
        }
        while let Step::Wait(job) = step {
            self.deliver();
            step = disk.advance(job);
        }
        true
    }

    fn handle(&mut self, signal: Signal) {
        self.is_woken = true;
        match signal {
            Signal::Wake => {}
            Signal::Join(client, sink) => _ = self.sinks.insert(client, sink),
            Signal::Stop => {
                self.is_stopping = true;
                self.session.prepare_to_end();
                self.sinks.keys().for_each(|client| self.session.disconnect(*client));
            }
        }
    }

    fn deliver(&mut self) {
        // In this order, each message's client has joined, and one that has left has had its last.
        let gone: Vec<_> =
            self.sinks.keys().copied().filter(|client| !self.session.is_connected(*client)).collect();
        let messages = self.session.take_messages();
        while let Ok(signal) = self.received.try_recv() {
            self.handle(signal);
        }
        for message in messages {
            if let Some(sink) = self.sinks.get_mut(&message.client) {
                _ = catch_unwind(AssertUnwindSafe(|| sink(message)));
            }
        }
        self.sinks.retain(|client, _| !gone.contains(client));
    }
}
