//! Messages on their way in.

use super::Client;
use super::fault::{Fault, Rejection};
use super::object::Object;
use super::state::{Asker, Batch, State, Task};
use crate::json::{Json, Tree, Type, Value};

/// The members that any request's `params` may have.
const COMMON: &[&str] = &["project", "claim", "expectedRevision", "progress"];

fn is_response(message: Value<'_>) -> bool {
    message.get("method").is_none() && (message.get("result").is_some() || message.get("error").is_some())
}

fn invalid(message: &str) -> Fault {
    Rejection::Request.because(message, r#"Send {"jsonrpc": "2.0", "id": 1, "method": …, "params": {…}}."#)
}

/// The id of a request that is JSON, but too deep for us or with a repeated key. Its sender would wait for ever.
fn number_of(message: &[u8]) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Request {
        id: u64,
        #[serde(rename = "method")]
        _method: serde::de::IgnoredAny,
    }
    serde_json::from_slice(message).ok().map(|it: Request| it.id.to_string())
}

impl State {
    pub fn receive(&mut self, client: Client, bytes: &[u8]) {
        if self.peers.get(&client).is_none_or(|peer| peer.is_leaving) || bytes.trim_ascii().is_empty() {
            return;
        }
        let unknown = Asker { client, id: Some("null".into()), batch: None };
        let tree = match Tree::parse(bytes) {
            Ok(tree) => tree,
            Err(problem) => {
                let asker = Asker { id: number_of(bytes).or(unknown.id), ..unknown };
                return self.respond(&asker, Err(Rejection::Parse.with(problem)), Vec::new());
            }
        };
        let is_batch = tree.root().type_of() == Type::Array && !tree.root().is_empty();
        let messages = if is_batch { tree.root().items().collect() } else { vec![tree.root()] };
        let batch = is_batch.then(|| self.number());
        let mut settled = Vec::new();
        let mut waiting = 0;
        for message in messages {
            let mut asker = Asker { batch, ..unknown.clone() };
            let result = self.sort(message, &mut asker).transpose();
            waiting += usize::from(asker.id.is_some());
            settled.extend(result.map(|result| (asker, result)));
        }
        self.batches
            .extend(batch.filter(|_| waiting > 0).map(|it| (it, Batch { waiting, ..Batch::default() })));
        for (asker, result) in settled {
            self.respond(&asker, result, Vec::new());
        }
    }

    /// Queues a message, or gives its result at once. It sets the id that the response must have, if there is to be one.
    fn sort(&mut self, message: Value<'_>, asker: &mut Asker) -> Result<Option<Object>, Fault> {
        let id = message.get("id");
        let is_current = message.get("jsonrpc").and_then(Value::as_str).as_deref() == Some("2.0");
        if is_response(message) && is_current {
            // Answering a complaint about one of our own messages could go on for ever.
            if id.is_none_or(|it| !it.is_null()) || message.get("error").is_none() {
                self.take_verdict(asker.client, message)?;
            }
            asker.id = None;
            return Ok(None);
        }
        if id.is_some_and(|it| !matches!(it.type_of(), Type::String | Type::Number | Type::Null)) {
            return Err(invalid("an `id` is a string or a number"));
        }
        asker.id = id.map(Value::compact).or(asker.id.take());
        let name = message.get("method").and_then(Value::as_str);
        let name =
            name.filter(|_| is_current).ok_or_else(|| invalid("this is not a request of JSON-RPC 2.0"))?;
        asker.id = id.map(Value::compact);

        let method = self.methods().find(|method| method.name == name).ok_or_else(|| {
            Rejection::Method.because(format!("there is no method `{name}`"), "`hello` lists the methods.")
        })?;
        let params = message.field("params");
        if params.is_some_and(|it| it.type_of() != Type::Object) {
            return Err(Rejection::Params.because("`params` is not an object", "Give parameters by name."));
        }
        let is_known = |key: &str| method.params.contains(&key) || COMMON.contains(&key);
        if let Some((key, _)) = params.into_iter().flat_map(Value::members).find(|(key, _)| !is_known(key)) {
            let hint = format!("It takes {}.", [method.params, COMMON].concat().join(", "));
            return Err(Rejection::Params.because(format!("`{name}` takes no `{key}`"), hint));
        }
        if name == "cancel" {
            let id = params.and_then(|it| it.field("id"));
            let id =
                id.ok_or_else(|| Rejection::Params.because("`cancel` needs `id`", "Give a request's id."))?;
            return Ok(Some(Object::outcome(&[]).with("found", &self.cancel(asker.client, &id.compact()))));
        }
        let params = params.map_or_else(Json::null, Value::to_json);
        self.queue.push_back(Task { asker: Some(asker.clone()), params, ..Task::own(method) });
        Ok(None)
    }

    fn cancel(&mut self, client: Client, id: &str) -> bool {
        let reviewed = self.keeping.review.iter_mut().map(|review| &mut review.task);
        let is_meant = |task: &&mut Task| {
            task.asker.as_ref().is_some_and(|it| it.client == client && it.id.as_deref() == Some(id))
        };
        let tasks = self.running.iter_mut().chain(reviewed).chain(&mut self.queue);
        tasks.filter(is_meant).fold(false, |_, task| {
            task.is_cancelled = true;
            true
        })
    }
}
