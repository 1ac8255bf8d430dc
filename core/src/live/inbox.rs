//! Messages on their way in.

use super::error::{RpcCode, RpcError};
use super::message::Client;
use super::params;
use super::state::{Batch, Requester, Serialized, State, Task};
use crate::api::{CancelRequest, CancelResult, CommonParams, Outcome};
use crate::json::{Json, Tree, Type, Value};

fn is_response(message: Value<'_>) -> bool {
    message.get("method").is_none() && (message.get("result").is_some() || message.get("error").is_some())
}

fn invalid(message: &str) -> RpcError {
    RpcError::new(
        RpcCode::InvalidRequest,
        message,
        r#"Send {"jsonrpc": "2.0", "id": 1, "method": …, "params": {…}}."#,
    )
}

/// The id of a request that is JSON, but too deep for us or with a repeated key. Its sender would wait for ever.
fn id_of_unparsed(message: &[u8]) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Request {
        id: u64,
        #[serde(rename = "method")]
        _method: serde::de::IgnoredAny,
    }
    serde_json::from_slice(message).ok().map(|request: Request| request.id.to_string())
}

impl State {
    pub fn receive(&mut self, client: Client, bytes: &[u8]) {
        if self.peers.get(&client).is_none_or(|peer| peer.is_leaving) || bytes.trim_ascii().is_empty() {
            return;
        }
        let unknown = Requester { client, id: Some("null".into()), batch: None };
        let tree = match Tree::parse(bytes) {
            Ok(tree) => tree,
            Err(problem) => {
                let requester = Requester { id: id_of_unparsed(bytes).or(unknown.id), ..unknown };
                return self.respond(
                    &requester,
                    Err(RpcError::caused_by(RpcCode::Parse, problem)),
                    Vec::new(),
                );
            }
        };
        let is_batch = tree.root().type_of() == Type::Array && !tree.root().is_empty();
        let messages = if is_batch { tree.root().items().collect() } else { vec![tree.root()] };
        let batch = is_batch.then(|| self.number());
        let mut answered = Vec::new();
        let mut waiting = 0;
        for message in messages {
            let mut requester = Requester { batch, ..unknown.clone() };
            let result = self.dispatch(message, &mut requester).transpose();
            waiting += usize::from(requester.id.is_some());
            answered.extend(result.map(|result| (requester, result)));
        }
        self.batches.extend(
            batch.filter(|_| waiting > 0).map(|number| (number, Batch { waiting, ..Batch::default() })),
        );
        for (requester, result) in answered {
            self.respond(&requester, result, Vec::new());
        }
    }

    /// Queues a message, or returns its result at once. It sets the id that the response must have, if there is to be one.
    fn dispatch(
        &mut self,
        message: Value<'_>,
        requester: &mut Requester,
    ) -> Result<Option<Serialized>, RpcError> {
        let id = message.get("id");
        let is_current = message.get("jsonrpc").and_then(Value::as_str).as_deref() == Some("2.0");
        if is_response(message) && is_current {
            // Answering a complaint about one of our own messages could go on for ever.
            if id.is_none_or(|id| !id.is_null()) || message.get("error").is_none() {
                self.take_verdict(requester.client, message)?;
            }
            requester.id = None;
            return Ok(None);
        }
        if id.is_some_and(|id| !matches!(id.type_of(), Type::String | Type::Number | Type::Null)) {
            return Err(invalid("an `id` is a string or a number"));
        }
        requester.id = id.map(Value::compact).or(requester.id.take());
        let name = message.get("method").and_then(Value::as_str);
        let name =
            name.filter(|_| is_current).ok_or_else(|| invalid("this is not a request of JSON-RPC 2.0"))?;
        requester.id = id.map(Value::compact);

        let method = self.methods.iter().find(|method| method.name == name).ok_or_else(|| {
            RpcError::new(
                RpcCode::MethodNotFound,
                format!("there is no method `{name}`"),
                "`hello` lists the methods.",
            )
        })?;
        let params = message.field("params").map_or_else(Json::null, Value::to_json);
        if !matches!(params.value().type_of(), Type::Object | Type::Null) {
            return Err(RpcError::new(
                RpcCode::InvalidParams,
                "`params` is not an object",
                "Give parameters by name.",
            ));
        }
        let known = [(method.params)(), params::names::<CommonParams>()].concat();
        if let Some((key, _)) = params.value().members().find(|(key, _)| !known.contains(&&**key)) {
            let hint = format!("It takes {}.", known.join(", "));
            return Err(RpcError::new(RpcCode::InvalidParams, format!("`{name}` takes no `{key}`"), hint));
        }
        // It must not wait for the request that it cancels.
        if name == "cancel" {
            let request = params::parse(method.name, params.value())?;
            return Ok(Some(self.cancel(Some(requester.client), &request).into()));
        }
        self.queue.push_back(Task { requester: Some(requester.clone()), params, ..Task::own(method) });
        Ok(None)
    }

    pub fn cancel(&mut self, client: Option<Client>, request: &CancelRequest) -> Outcome<CancelResult> {
        let id = request.id.as_str();
        let reviewed = self.review.iter_mut().map(|review| &mut review.task);
        let is_meant = |task: &&mut Task| {
            task.requester.as_ref().is_some_and(|requester| {
                Some(requester.client) == client && requester.id.as_deref() == Some(id)
            })
        };
        let tasks = self.running.iter_mut().chain(reviewed).chain(&mut self.queue);
        let mut is_found = false;
        for task in tasks.filter(is_meant) {
            task.is_cancelled = true;
            is_found = true;
        }
        Outcome::clean(CancelResult { found: is_found })
    }
}
