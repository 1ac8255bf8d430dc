//! A small project in memory, with a clock that the test turns.

use std::cell::Cell;
use std::time::Duration;

use serde_json::{Value, json};

use super::EditSession;
use crate::graph::Options;
use crate::hash::Entropy;
use crate::job::{FailureKind, Host, MemoryHost, Request, Step};
use crate::json::{Json, Operation, Pointer};
use crate::path::HostPath;
use crate::save::SaveError;
use crate::time::{Moment, Time};
use crate::workspace::{Change, Transaction, WorkspaceState};

pub const WORLD: &str = "main.world";
pub const BELL: &str = "bell.sound";
pub const GONG: &str = "gong.sound";

pub fn set(path: &str, key: &str, value: f64) -> Transaction {
    let (pointer, value) = (Pointer::parse(&format!("/{key}")).unwrap(), Json::new(&value).unwrap());
    let patch = vec![Operation::Replace { path: pointer, value }];
    Transaction::new("Set").with(Change::patch(path.parse().unwrap(), patch))
}

/// Runs a job on a host that fails each request for which `fails` is true.
pub fn run_failing<T>(
    host: &mut MemoryHost,
    mut step: Step<T>,
    mut fails: impl FnMut(&Request) -> bool,
) -> T {
    loop {
        let Step::Wait(job) = step else { return step.run(host) };
        let mut replies = Vec::new();
        for request in job.requests() {
            if fails(request) {
                replies.push(Err(FailureKind::Other.into()));
            } else {
                replies.extend(host.perform(std::slice::from_ref(request)));
            }
        }
        step = job.resume(replies);
    }
}

/// A session on `/game`, which has a world that names two sounds.
pub struct Editor {
    pub session: EditSession,
    pub host: MemoryHost,
    pub now: Duration,
    moments: Cell<u64>,
}

impl Editor {
    pub fn manual() -> Self {
        let id = |number: u8| format!("af3c4e4b-111a-4005-a514-2dc66d9d8b8{number}");
        let sound = |number| json!({"format": "scenekeep.sound", "version": 1, "id": id(number), "volume": 1.0, "pitch": 1.0});
        let resources = json!({"bell": {"path": BELL}, "gong": {"path": GONG}});
        let world = json!({"format": "scenekeep.world", "version": 1, "id": id(0), "resources": resources});
        let mut host = MemoryHost::default();
        for (path, document) in [(WORLD, world), (BELL, sound(1)), (GONG, sound(2))] {
            host.insert(&format!("/game/{path}"), document.to_string());
        }
        let session = EditSession::new();
        let open = WorkspaceState::open(HostPath::new("/game").join(WORLD), Options::default());
        session.open(open.run(&mut host).unwrap());
        Self { session, host, now: Duration::ZERO, moments: Cell::new(0) }
    }

    pub fn autosaving() -> Self {
        let editor = Self::manual();
        editor.session.set_autosave(true);
        editor
    }

    pub fn moment(&self) -> Moment {
        self.moments.set(self.moments.get() + 1);
        let time = Time(1_800_000_000_000 + self.now.as_millis() as u64);
        Moment { time, entropy: Entropy([7; 16]).derive(self.moments.get()) }
    }

    pub fn wait(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.session.tick(self.now);
    }

    pub fn run<T>(&mut self, job: impl FnOnce(&EditSession, Moment) -> Step<T>) -> T {
        job(&self.session, self.moment()).run(&mut self.host)
    }

    /// Edits both sounds, and has `save` stop after it has replaced the bell.
    pub fn interrupt<T>(&mut self, save: impl FnOnce(&EditSession, Moment) -> Step<Result<T, SaveError>>) {
        self.set(BELL, "volume", 0.5);
        self.set(GONG, "volume", 0.25);
        let job = save(&self.session, self.moment());
        let fails = |request: &Request| matches!(request, Request::Rename { to, .. } if to.name() == GONG);
        assert!(run_failing(&mut self.host, job, fails).is_err_and(|error| error.is_interrupted()));
    }

    pub fn flush(&mut self) -> Result<(), SaveError> {
        self.run(EditSession::flush)
    }

    pub fn edited_fork(&mut self, path: &str, key: &str, value: f64) -> WorkspaceState {
        let mut fork = self.session.fork().unwrap();
        fork.accept(fork.edit(set(path, key, value)).run(&mut self.host).unwrap()).unwrap();
        fork
    }

    pub fn set(&mut self, path: &str, key: &str, value: f64) {
        let fork = self.edited_fork(path, key, value);
        self.session.commit(fork, self.now);
    }

    pub fn dirty(&self) -> Vec<String> {
        self.session.workspace().unwrap().dirty().iter().map(ToString::to_string).collect()
    }

    fn read(&self, path: &str) -> Value {
        serde_json::from_slice(self.host.get(&format!("/game/{path}")).unwrap()).unwrap()
    }

    pub fn on_disk(&self, path: &str, key: &str) -> f64 {
        self.read(path)[key].as_f64().unwrap()
    }

    /// Another program changes a file, and no watcher says so.
    pub fn change_on_disk(&mut self, path: &str, key: &str, value: f64) {
        let mut document = self.read(path);
        document[key] = json!(value);
        self.host.insert(&format!("/game/{path}"), document.to_string());
    }
}
