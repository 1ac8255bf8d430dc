//! The protocol's handshake, claim, cancellation and progress.

use super::common::RawJson;
use super::workspace::{Opened, SnapshotScope};
use crate::job::Stage;
use crate::path::ProjectPath;
use crate::scene::Format;

/// The version of the protocol that `hello` must state.
pub const PROTOCOL: u64 = 2;

requests! {
    pub(crate) struct HelloRequest {
        // Any other value, or none, is a wrong version and not a wrong parameter.
        #[cfg_attr(feature = "schema", schemars(with = "super::common::schema_of::ProtocolVersion"))]
        pub protocol: Option<RawJson>,
        /// For other clients to see.
        #[serde(default)]
        pub name: String,
    }

    pub(crate) struct ClaimRequest {
        /// Asks to be sent `validate` before each save.
        #[serde(default)]
        pub validate: bool,
    }

    pub(crate) struct CancelRequest {
        #[cfg_attr(feature = "schema", schemars(with = "super::common::schema_of::RequestId"))]
        pub id: RawJson,
    }
}

results! {
    pub(crate) struct HelloResult {
        #[cfg_attr(feature = "schema", schemars(with = "super::common::schema_of::ProtocolVersion"))]
        pub protocol: u64,
        pub server: &'static str,
        /// This client's number.
        pub client: u64,
        pub project: ProjectInfo,
        pub capabilities: Capabilities,
        pub holder: Option<ClaimHolder>,
        pub workspace: Option<Opened>,
    }

    pub(crate) struct ProjectInfo {
        pub root: String,
        pub descriptor: Option<ProjectPath>,
        pub name: Option<String>,
        pub default_level: Option<String>,
    }

    pub(crate) struct Capabilities {
        pub resource_kinds: Vec<&'static str>,
        pub snapshots: SnapshotScope,
        #[cfg_attr(feature = "schema", schemars(extend("const" = "restart")))]
        pub structural_edits: &'static str,
        /// Goes up in a release that adds a method, a parameter or a notification.
        pub level: u32,
        pub formats: &'static [Format],
        pub methods: Vec<&'static str>,
    }

    /// The client that has the claim to edit.
    pub(crate) struct ClaimHolder {
        pub client: u64,
        pub name: String,
    }

    pub(crate) struct ClaimResult {
        /// The token that edits must carry.
        pub claim: String,
    }

    pub(crate) struct CancelResult {
        pub found: bool,
    }

    pub(crate) struct Claimed {
        pub holder: Option<ClaimHolder>,
    }

    /// Reading counts files, and hashing and writing count bytes. `total` is what is known so far, or 0.
    pub(crate) struct RequestProgress {
        /// The request's.
        #[cfg_attr(feature = "schema", schemars(with = "super::common::schema_of::RequestId"))]
        pub id: RawJson,
        pub stage: Stage,
        pub done: u64,
        pub total: u64,
    }
}
