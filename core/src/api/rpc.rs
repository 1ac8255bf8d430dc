//! The envelopes of JSON-RPC 2.0, and the messages that the server starts.

use serde::Serialize;

use super::common::{Outcome, RawJson, SavedFiles, to_json};
use super::handshake::{Claimed, RequestProgress};
use super::listing::FilesChanged;
use super::workspace::{Changed, Opened, Review, Status};

/// The parameters of a notification, or of a request to a client.
pub(crate) trait ServerMessage: Serialize + Sized {
    const METHOD: &str;

    /// The whole message. With an `id` it is a request.
    fn to_message(&self, id: Option<u64>) -> String {
        to_json(&Request { jsonrpc: "2.0", id, method: Self::METHOD, params: self })
    }
}

macro_rules! server_messages {
    ($($method:literal $params:ty,)*) => {
        $(impl ServerMessage for $params {
            const METHOD: &str = $method;
        })*

        #[cfg(feature = "schema")]
        pub(super) fn server_message_schemas(
            generator: &mut schemars::SchemaGenerator,
        ) -> Vec<(&'static str, schemars::Schema)> {
            vec![$(($method, generator.subschema_for::<$params>())),*]
        }
    };
}

server_messages! {
    "status" Status,
    "changed" Changed,
    "files" FilesChanged,
    "opened" Opened,
    "claimed" Claimed,
    "progress" RequestProgress,
    "validate" Review,
}

#[derive(Serialize)]
struct Request<'a, P> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    method: &'static str,
    params: &'a P,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Response {
    Result(RawJson),
    Error(ErrorObject),
}

#[derive(Serialize)]
pub(crate) struct ErrorObject {
    pub code: i32,
    pub message: Option<String>,
    pub data: Outcome<Option<SavedFiles>>,
}

impl Response {
    /// The whole message. `id` is the request's, as JSON.
    pub fn to_message(&self, id: &str) -> String {
        #[derive(Serialize)]
        struct Message<'a> {
            jsonrpc: &'static str,
            id: RawJson,
            #[serde(flatten)]
            response: &'a Response,
        }
        to_json(&Message { jsonrpc: "2.0", id: RawJson::from_text(id.into()), response: self })
    }
}
