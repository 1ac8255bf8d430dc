//! The conformance suite against the npm package's hosts, over a pipe. `tests/judges/browser.sh` runs it.

extern crate scenekeep as scenekeep_core;

#[path = "../../host-wasm/src/wire.rs"]
mod wire;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use scenekeep::job::{Host, Reply, Request};
use scenekeep::{Bytes, HostPath};
use scenekeep_tests::conformance;
use scenekeep_tests::scratch::repository;
use serde_json::{Value, json};

struct Piped(ChildStdin, Lines<BufReader<ChildStdout>>);

impl Piped {
    fn line(&mut self) -> String {
        self.1.next().expect("Node goes on").unwrap()
    }

    fn ask(&mut self, message: Value) -> Vec<String> {
        self.0.write_all(format!("{message}\n").as_bytes()).unwrap();
        serde_json::from_str(&self.line()).unwrap()
    }
}

impl Host for Piped {
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        let (text, buffers) = wire::write_requests(requests);
        let parcel =
            self.ask([text].into_iter().chain(buffers.iter().map(|it| STANDARD.encode(it))).collect());
        let buffers: Vec<Bytes> = parcel[1..].iter().map(|it| STANDARD.decode(it).unwrap().into()).collect();
        wire::read_replies(requests, &parcel[0], &buffers)
    }

    fn release(&mut self) {
        self.ask(json!(null));
    }
}

fn main() {
    for name in ["map", "node", "fetch", "dropped", "opfs"] {
        let mut command = Command::new("node");
        command.arg(repository("host-wasm/test/conformance.js")).arg(name);
        let mut node = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut host = Piped(node.stdin.take().unwrap(), BufReader::new(node.stdout.take().unwrap()).lines());
        let folder = HostPath::new(&host.line());
        conformance::run(&mut host, &folder);
        drop(host);
        assert!(node.wait().unwrap().success());
        println!("The host `{name}` conforms.");
    }
}
