//! The JSON of every request and result: one serde type each.
//!
//! The program's `--json` and the [live protocol](crate::live) serialise these same types, so an operation has one
//! shape everywhere. The npm package's `protocol.ts` and `docs/schemas/protocol.json` are generated from them, doc
//! comments included. A released member is never removed or changed.
//!
//! Each result is made from what the library returned, and goes inside an [`Outcome`]:
//!
//! ```
//! use scenekeep_core::api::{CheckResult, Outcome};
//!
//! let outcome = Outcome::new(Vec::new(), CheckResult { files: 3, unread: Default::default() });
//! assert_eq!(outcome.to_json(), r#"{"ok":true,"problems":[],"files":3}"#);
//! ```

/// Declares types that are read from JSON. A request's fields are its parameters, so it can't use `flatten`.
macro_rules! requests {
    ($($item:item)*) => {$(
        #[derive(Debug, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Declares types that are written as JSON.
macro_rules! results {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

mod checkpoints;
mod common;
mod files;
mod handshake;
mod inspect;
mod listing;
mod packages;
mod project;
mod restart;
mod rpc;
mod scene;
#[cfg(feature = "schema")]
pub(crate) mod schema;
mod tools;
mod workspace;

pub use checkpoints::*;
pub use common::*;
pub use files::*;
pub use handshake::*;
pub use inspect::*;
pub(crate) use listing::*;
pub use packages::*;
pub use project::*;
pub(crate) use rpc::*;
pub(crate) use scene::*;
pub use tools::*;
pub(crate) use workspace::*;
