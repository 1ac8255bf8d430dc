//! The live protocol: JSON-RPC 2.0, as the pipe, C and JavaScript all speak it.
//!
//! A [`Session`] is pure state. A host hands it messages, runs the jobs that it gives out, and delivers the messages
//! that it makes. It needs no thread, and a job's batches may be answered at leisure. `docs/protocol.md` lists the
//! methods.

mod call;
mod drafts;
mod editing;
mod fault;
mod greeting;
mod inbox;
mod news;
mod object;
mod packages;
mod project;
mod reading;
mod review;
mod saving;
mod session;
mod state;
mod tools;

pub use session::{Client, Message, Session, Transport};

/// The version of the protocol that `hello` must state.
pub const PROTOCOL: u64 = 2;
