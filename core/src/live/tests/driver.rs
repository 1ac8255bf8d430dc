//! Drives a session in memory, with a clock that the test turns.
//!
//! The integration tests include this file too, so the parent module supplies the project and the library's names.

use std::time::Duration;

use serde_json::{Value, json};

use super::{
    Client, Entropy, Host, HostPath, MemoryHost, Message, Moment, Options, STONE, Session, Step, Time,
    Transport, WORLD, project,
};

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
        let mut host = project();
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
        live.result("hello", json!({"protocol": 2, "name": "Editor"}));
        live.claim = live.result("claim", json!({}))["claim"].take();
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
    pub fn take_messages(&mut self, client: Client, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        let parse = |message: &Message| serde_json::from_str::<Value>(&message.text).unwrap();
        assert!(self.inbox.iter().all(|message| !message.text.contains('\n')));
        self.inbox
            .extract_if(.., |message| message.client == client && wanted(&parse(message)))
            .map(|message| parse(&message))
            .collect()
    }

    /// The parameters of each notification of this kind.
    pub fn notifications(&mut self, client: Client, method: &str) -> Vec<Value> {
        self.take_messages(client, |message| message["method"] == method)
            .iter()
            .map(|message| message["params"].clone())
            .collect()
    }

    /// The one response that `client` is owed.
    #[track_caller]
    pub fn response(&mut self, client: Client) -> Value {
        let [response] = &self.take_messages(client, |message| message.get("method").is_none())[..] else {
            panic!("not one response")
        };
        response.clone()
    }

    #[track_caller]
    pub fn call(&mut self, client: Client, method: &str, params: Value) -> Value {
        self.send(client, request("call", method, params));
        self.response(client)
    }

    pub fn with_claim(&self, mut params: Value) -> Value {
        params["claim"] = self.claim.clone();
        params
    }

    /// The result of the editor's request, made with its claim.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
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
    pub fn change_on_disk(&mut self, path: &str, old: &str, new: &str) {
        assert!(self.disk(path).contains(old));
        self.host.insert(&format!("/project/{path}"), self.disk(path).replace(old, new));
        self.session.changed([path.parse().unwrap()]);
        self.wait(0);
    }
}
