//! Clients of a session, and their messages.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;

use scenekeep::json::Json;
use scenekeep::{Bytes, Code, Connection, Problem};
use scenekeep_core::json::quote;
use scenekeep_core::live::{Message, Transport};

use crate::SkStatus;
use crate::boundary::{
    Outcome, User, attempt, into_raw, invalid, lend, object, optional, or, result, take, text,
};
use crate::problems::SkProblems;
use crate::session::SkSession;
use crate::text::{SkBytes, c_string};

/// A response, a notification or a request from a session.
pub struct SkMessage {
    text: CString,
    attachments: Vec<Bytes>,
}

impl From<Message> for SkMessage {
    fn from(message: Message) -> Self {
        Self { text: c_string(&message.text), attachments: message.files().collect() }
    }
}

/// Gets a client's messages in order, on the session's thread, which waits for it. `message` lasts until it returns.
pub type SkMessageCallback = Option<unsafe extern "C" fn(user: *mut c_void, message: *const SkMessage)>;

#[derive(Default)]
struct Mailbox {
    /// Who waits in `sk_client_call`, by the request's id.
    callers: Mutex<BTreeMap<String, Sender<Message>>>,
    queue: Mutex<VecDeque<Message>>,
    /// Held while the callback runs.
    calling: Mutex<()>,
    is_freed: AtomicBool,
    has_ended: AtomicBool,
}

/// The session's end of a mailbox. When it goes, no caller waits on.
struct Delivery(Arc<Mailbox>, SkMessageCallback, User);

/// One connection to a session.
pub struct SkClient {
    connection: Connection,
    mailbox: Arc<Mailbox>,
    session_thread: ThreadId,
    calls: AtomicU64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Delivery {
    unsafe fn deliver(&self, message: Message) {
        let Self(mailbox, callback, user) = self;
        let caller = message.id.as_ref().and_then(|id| lock(&mailbox.callers).remove(id));
        let _calling = lock(&mailbox.calling);
        match (caller, callback) {
            (Some(caller), _) => _ = caller.send(message),
            _ if mailbox.is_freed.load(Ordering::SeqCst) => {}
            (None, Some(callback)) => _ = lend(SkMessage::from(message), |lent| callback(user.get(), lent)),
            (None, None) => lock(&mailbox.queue).push_back(message),
        }
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        self.0.has_ended.store(true, Ordering::SeqCst);
        lock(&self.0.callers).clear();
    }
}

fn ended() -> Problem {
    Problem::error(Code::Cancelled, "the session is closed", "Open another, and connect to that.")
}

impl SkClient {
    fn is_in_callback(&self) -> bool {
        self.session_thread == std::thread::current().id()
    }

    fn send(&self, message: &str) -> Outcome {
        if self.mailbox.has_ended.load(Ordering::SeqCst) {
            return Err(ended().into());
        }
        self.connection.send(message.as_bytes());
        Ok(Vec::new())
    }
}

/// Adds a client, which must begin with the method `hello`. Messages that no `sk_client_call` waits for go to
/// `on_message`. If that is NULL, they are kept for `sk_client_poll`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_client_connect(
    session: *const SkSession,
    on_message: SkMessageCallback,
    user: *mut c_void,
    client: *mut *mut SkClient,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, server, mailbox) = (result(client)?, &object(session)?.0, Arc::<Mailbox>::default());
        let delivery = Delivery(mailbox.clone(), on_message, User::new(user));
        let connection = server.connect(Transport::Attachments, move |message| delivery.deliver(message));
        *out = into_raw(SkClient {
            connection,
            mailbox,
            session_thread: server.thread(),
            calls: AtomicU64::new(0),
        });
        Ok(Vec::new())
    })
}

/// Sends one JSON-RPC message, and does not wait. A callback may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_client_send(
    client: *const SkClient,
    message: *const c_char,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || object(client)?.send(text(message, "message")?))
}

/// Sends a request and waits for its response. `params` is a JSON object, or NULL. `response` may be NULL, and is set
/// whenever one came, be it an error. An error, or a result that is not `ok`, is `SK_FAILED`.
///
/// Its ids are "call 1", "call 2" and so on. From one of the session's callbacks it is `SK_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_client_call(
    client: *const SkClient,
    method: *const c_char,
    params: *const c_char,
    response: *mut *mut SkMessage,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, client) = (result(response).ok(), object(client)?);
        if client.is_in_callback() {
            return Err(invalid("a callback can't wait for its own session: use sk_client_send".into()));
        }
        let id = quote(&format!("call {}", client.calls.fetch_add(1, Ordering::Relaxed) + 1));
        let (method, params) = (quote(text(method, "method")?), optional(params, "params")?.unwrap_or("{}"));
        let request = format!(r#"{{"jsonrpc":"2.0","id":{id},"method":{method},"params":{params}}}"#);
        // What the session can't parse it answers with no id, and this call would wait for ever.
        let parsed = Json::parse(params).and_then(|_| Json::parse(&*request));
        parsed.map_err(|problem| invalid(format!("`params` is not JSON: {}", problem.message)))?;

        let (sender, receiver) = channel();
        lock(&client.mailbox.callers).insert(id, sender);
        client.send(&request)?;
        let message = receiver.recv().map_err(|_| ended())?;
        let problems = message.problems.clone();
        out.into_iter().zip([message]).for_each(|(out, message)| *out = into_raw(message.into()));
        Ok(problems)
    })
}

/// The oldest message that is kept for a client with no callback, or NULL. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_client_poll(client: *const SkClient) -> *mut SkMessage {
    or(null_mut(), || {
        Ok(lock(&object(client)?.mailbox.queue)
            .pop_front()
            .map_or(null_mut(), |message| into_raw(message.into())))
    })
}

/// Disconnects and frees a client. What it has sent is still carried out, and then its claim ends. It waits for its
/// callback to return, unless that is the caller, and the callback is not called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_client_free(client: *mut SkClient) {
    or((), || {
        let client = take(client)?;
        client.mailbox.is_freed.store(true, Ordering::SeqCst);
        drop((!client.is_in_callback()).then(|| lock(&client.mailbox.calling)));
        Ok(())
    });
}

/// A message's JSON, which lasts as long as the message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_message_text(message: *const SkMessage) -> *const c_char {
    or(null(), || Ok(object(message)?.text.as_ptr()))
}

/// The file that a message refers to as `"attachment": index`. It lasts as long as the message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_message_attachment(message: *const SkMessage, index: usize) -> SkBytes {
    SkBytes::of(or(None, || Ok(object(message)?.attachments.get(index).map(|bytes| &bytes[..]))))
}

/// Frees a message from `sk_client_call` or `sk_client_poll`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_message_free(message: *mut SkMessage) {
    crate::boundary::free(message);
}
