//! How the core asks for I/O.
//!
//! Work that needs files is a [`Job`]. It hands out a batch of [`Request`]s, which a [`Host`] may carry out in
//! any order or in parallel, and goes on when it has one [`Reply`] for each. The end of a batch is the only
//! ordering that the core relies on.

mod access;
mod channel;
mod driver;
mod io;
mod memory;
mod nested;
mod parts;
mod reply;
mod request;

pub use access::{Access, AccessRule};
pub use channel::{Progress, Stage};
pub use driver::{Host, Job, Step};
pub(crate) use io::Io;
pub use memory::MemoryHost;
pub(crate) use nested::Supervisor;
pub(crate) use parts::slice_parts;
pub use reply::{Abilities, Answer, Entry, EntryKind, Failure, FailureKind, Metadata, Reply, Summary};
pub use request::{Part, Request};

/// Content in one piece. It is copied only if it is in several.
pub(crate) fn joined(pieces: &[bytes::Bytes]) -> bytes::Bytes {
    if let [whole] = pieces { whole.clone() } else { pieces.concat().into() }
}
