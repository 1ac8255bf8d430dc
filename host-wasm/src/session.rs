//! A live session, and the one job that it may have waiting.

use std::time::Duration;

use js_sys::{Array, Uint8Array};
use scenekeep_core::job::{Job, Step};
use scenekeep_core::live::{self, Client, Transport};
use scenekeep_core::{Bytes, Entropy, HostPath, Moment, Options, ProjectPath, Time};
use wasm_bindgen::prelude::*;

use crate::wire;

/// `[text, ...buffers]`, each joined from its pieces as it is copied out of the module's memory.
fn parcel<'a>(text: &str, buffers: impl Iterator<Item = &'a [Bytes]>) -> Array {
    let joined = |parts: &[Bytes]| {
        let whole = Uint8Array::new_with_length(parts.iter().map(|part| part.len() as u32).sum());
        parts.iter().fold(0, |start, part| {
            let end = start + part.len() as u32;
            whole.subarray(start, end).copy_from(part);
            end
        });
        JsValue::from(whole)
    };
    std::iter::once(text.into()).chain(buffers.map(joined)).collect()
}

/// Copies buffers into the module's memory.
fn received(buffers: Vec<Uint8Array>) -> Vec<Bytes> {
    buffers.iter().map(|buffer| buffer.to_vec().into()).collect()
}

/// See `scenekeep_core::live::Session`.
#[wasm_bindgen]
pub struct Session {
    session: live::Session,
    job: Option<Job<()>>,
}

#[wasm_bindgen]
impl Session {
    /// A session for the project in `root`.
    #[wasm_bindgen(constructor)]
    pub fn new(root: &str, autosave: bool) -> Self {
        let session = live::Session::new(HostPath::new(root), Options::default());
        session.set_autosave(autosave);
        Self { session, job: None }
    }

    /// Adds a client, and returns its number.
    pub fn connect(&self) -> f64 {
        self.session.connect(Transport::Attachments).0 as f64
    }

    /// Takes a client away, once what it has sent is answered.
    pub fn disconnect(&self, client: f64) {
        self.session.disconnect(Client(client as u64));
    }

    /// Whether a client is still owed anything.
    #[wasm_bindgen(js_name = isConnected)]
    pub fn is_connected(&self, client: f64) -> bool {
        self.session.is_connected(Client(client as u64))
    }

    /// Takes one message in.
    pub fn receive(&self, client: f64, message: &str) {
        self.session.receive(Client(client as u64), message.as_bytes());
    }

    /// Says that another program may have changed this path from the root.
    pub fn changed(&self, path: &str) {
        self.session.changed([ProjectPath::new(path).unwrap_or_else(|_| ProjectPath::root())]);
    }

    /// Whether a document is open, so that `work` must be called even when no message has come.
    #[wasm_bindgen(js_name = isOpen)]
    pub fn is_open(&self) -> bool {
        self.session.workspace().is_some()
    }

    /// The documents that are not saved, with why the last autosave failed: `[paths, problems]` as JSON.
    pub fn unsaved(&self) -> String {
        let dirty = self.session.workspace().map(|workspace| workspace.unsaved()).unwrap_or_default();
        serde_json::json!([dirty, self.session.failure()]).to_string()
    }

    /// Starts the next job, and says whether there was one. Times are in milliseconds.
    pub fn work(&mut self, time: f64, entropy: &[u8], now: f64) -> Result<bool, JsError> {
        let moment = Moment { time: Time(time as u64), entropy: Entropy(entropy.try_into()?) };
        let step = self.session.work(moment, Duration::from_millis(now as u64));
        Ok(step.map(|step| self.keep(step)).is_some())
    }

    /// The batch that the job waits for: `[text, ...buffers]`, or nothing if it has ended.
    pub fn requests(&self) -> Option<Array> {
        let (text, buffers) = wire::write_requests(self.job.as_ref()?.requests());
        Some(parcel(&text, buffers.chunks(1)))
    }

    /// Gives the job its replies.
    pub fn resume(&mut self, text: &str, buffers: Vec<Uint8Array>) {
        if let Some(job) = self.job.take() {
            let replies = wire::read_replies(job.requests(), text, &received(buffers));
            self.keep(job.resume(replies));
        }
    }

    /// The messages made since the last call.
    #[wasm_bindgen(unchecked_return_type = "[client: number, parcel: [string, ...Uint8Array[]]][]")]
    pub fn messages(&self) -> Array {
        let messages = self.session.take_messages().into_iter();
        messages
            .map(|message| {
                Array::of2(
                    &(message.client.0 as f64).into(),
                    &parcel(&message.text, message.attachments.iter().map(Vec::as_slice)),
                )
            })
            .collect()
    }

    fn keep(&mut self, step: Step<()>) {
        self.job = if let Step::Wait(job) = step { Some(job) } else { None };
    }
}
