//! A session on the courtyard in memory, with a clock that the test turns.

use std::time::Duration;

use scenekeep::job::{Host, MemoryHost, Step};
use scenekeep::live::{Client, Message, Session, Transport};
use scenekeep::{Entropy, HostPath, Moment, Options, Time};
use scenekeep_tests::scratch::{files_of, in_memory, repository};
use serde_json::{Value, json};

pub const STONE: &str = "materials/stone.material";
pub const WORLD: &str = "levels/main.world";

/// An envelope with one change. `path` is from the root.
pub fn envelope(path: &str, mut change: Value) -> Value {
    change["path"] = json!(format!("../{path}"));
    json!({"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "label": "Change", "changes": [change]})
}

pub fn setting(path: &str, pointer: &str, value: Value) -> Value {
    envelope(path, json!({"patch": [{"op": "add", "path": pointer, "value": value}]}))
}

pub fn polish(roughness: f64) -> Value {
    json!({"edits": setting(STONE, "/values/roughness", json!(roughness))})
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub struct Live {
    pub session: Session,
    pub host: MemoryHost,
    pub editor: Client,
    pub claim: Value,
    pub inbox: Vec<Message>,
    now: Duration,
    calls: u64,
}

impl Live {
    pub fn with(session: impl FnOnce(&mut MemoryHost) -> Session) -> Self {
        let mut host = in_memory(files_of(&repository("testdata/courtyard")));
        let session = session(&mut host);
        let editor = session.connect(Transport::Text);
        Self { session, host, editor, claim: Value::Null, inbox: Vec::new(), now: Duration::ZERO, calls: 0 }
    }

    /// The world is open, and the editor has not spoken.
    pub fn silent() -> Self {
        let world = HostPath::new("/project").join(WORLD);
        Self::with(|host| Session::open(world, Options::default()).run(host).unwrap())
    }

    /// The editor holds the claim.
    pub fn claimed() -> Self {
        let mut live = Self::silent();
        live.ask("hello", json!({"protocol": 2, "name": "Editor"}));
        live.claim = live.ask("claim", json!({}))["claim"].take();
        live
    }

    pub fn join(&mut self, transport: Transport) -> Client {
        let client = self.session.connect(transport);
        assert_eq!(self.call(client, "hello", json!({"protocol": 2}))["result"]["protocol"], 2);
        client
    }

    pub fn next_job(&mut self) -> Option<Step<()>> {
        self.calls += 1;
        let moment = Moment { time: Time(1_800_000_000_000), entropy: Entropy([7; 16]).derive(self.calls) };
        self.session.work(moment, self.now)
    }

    /// Lets `seconds` pass, and runs what is due.
    pub fn wait(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        while let Some(job) = self.next_job() {
            job.run(&mut self.host);
        }
        self.host.release();
        self.inbox.extend(self.session.take_messages());
    }

    pub fn send(&mut self, client: Client, message: impl ToString) {
        self.session.receive(client, message.to_string().as_bytes());
        self.wait(0);
    }

    /// Takes a client's messages out of the inbox.
    pub fn heard(&mut self, client: Client, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        let parse = |message: &Message| serde_json::from_str::<Value>(&message.text).unwrap();
        assert!(self.inbox.iter().all(|it| !it.text.contains('\n')));
        self.inbox
            .extract_if(.., |it| it.client == client && wanted(&parse(it)))
            .map(|it| parse(&it))
            .collect()
    }

    /// The parameters of each notification of this kind.
    pub fn told(&mut self, client: Client, method: &str) -> Vec<Value> {
        self.heard(client, |it| it["method"] == method).iter().map(|it| it["params"].clone()).collect()
    }

    /// The one response that `client` is owed.
    #[track_caller]
    pub fn response(&mut self, client: Client) -> Value {
        let [response] = &self.heard(client, |it| it.get("method").is_none())[..] else {
            panic!("not one response")
        };
        response.clone()
    }

    #[track_caller]
    pub fn call(&mut self, client: Client, method: &str, params: Value) -> Value {
        self.send(client, request("it", method, params));
        self.response(client)
    }

    pub fn with_claim(&self, mut params: Value) -> Value {
        params["claim"] = self.claim.clone();
        params
    }

    /// The result of the editor's request, made with its claim.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(self.editor, method, self.with_claim(params));
        assert!(response.get("result").is_some(), "{response}");
        response["result"].take()
    }

    /// The error's code, and that of its first problem.
    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Value) -> String {
        let error = &self.call(self.editor, method, self.with_claim(params))["error"];
        format!("{} {}", error["code"], error["data"]["problems"][0]["code"].as_str().unwrap())
    }

    pub fn disk(&self, path: &str) -> String {
        String::from_utf8(self.host.get(&format!("/project/{path}")).unwrap().to_vec()).unwrap()
    }

    /// Another program changes a file, and the watcher says so.
    pub fn meddle(&mut self, path: &str, old: &str, new: &str) {
        assert!(self.disk(path).contains(old));
        self.host.insert(&format!("/project/{path}"), self.disk(path).replace(old, new));
        self.session.changed([path.parse().unwrap()]);
        self.wait(0);
    }
}
