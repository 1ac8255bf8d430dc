//! What a session sends, and to whom.

use bytes::Bytes;

use crate::problem::Problem;

/// One connection to a [`Session`](super::Session).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Client(pub u64);

/// How a file's bytes reach a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// In the message, as base64.
    Text,
    /// Beside the message, which has their index in [`Message::attachments`].
    Attachments,
}

/// A response, a notification or a request, for the host to deliver.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Whom it is for.
    pub client: Client,
    /// JSON, with no line break in it.
    pub text: String,
    /// The files that it refers to, each in pieces.
    pub attachments: Vec<Vec<Bytes>>,
    /// If it is the response to one request, that request's id as JSON.
    pub id: Option<String>,
    /// The problems of such a response, be it a result or an error.
    pub problems: Vec<Problem>,
}

impl Message {
    /// The files that it refers to, each in one piece.
    pub fn files(&self) -> impl Iterator<Item = Bytes> {
        self.attachments.iter().map(|pieces| crate::job::joined(pieces))
    }
}
