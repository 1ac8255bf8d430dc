//! The live protocol: JSON-RPC 2.0, as the pipe, C and JavaScript all speak it.
//!
//! A [`Session`] is pure state. A host hands it messages, runs the jobs that it returns, and delivers the messages
//! that it makes. It needs no thread, and a job's batches may be answered at leisure. `docs/protocol.md` lists the
//! methods.
//!
//! To add one, declare its request and its result in [`api`](crate::api), write its handler here, and add a line to the
//! table in `methods.rs`.

mod call;
mod checkpoints;
mod drafts;
mod editing;
mod error;
mod files;
mod handshake;
mod inbox;
mod inspect;
mod listing;
mod message;
mod methods;
mod notifications;
mod packages;
mod params;
mod project;
mod reading;
mod review;
mod saving;
mod session;
mod state;
#[cfg(test)]
mod tests;
mod tools;

pub use message::{Client, Message, Transport};
#[cfg(feature = "schema")]
pub use methods::schema;
pub use session::Session;

pub use crate::api::PROTOCOL;
