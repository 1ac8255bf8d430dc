//! `diff`, `merge` and `info`.

use super::common::Base64;
use crate::diff::FileDiff;
use crate::info::Info;
use crate::merge::Side;

requests! {
    pub(crate) struct DiffRequest {
        /// The new version. An open document has its unsaved edits.
        pub new: String,
        /// The old version. By default, `new` as it is saved.
        pub old: Option<String>,
        /// The old version's content in base64, in place of `old`.
        pub old_bytes: Option<Base64>,
    }

    pub(crate) struct InfoRequest {
        /// A model, a world, a prefab, an image, a package or a folder. By default, the project.
        pub source: Option<String>,
    }

    pub(crate) struct MergeRequest {
        /// What both sides started from, or an empty file.
        pub base: String,
        /// Our version, which the result replaces.
        pub ours: String,
        pub theirs: String,
        /// Where the document belongs. By default, where `ours` is.
        pub path: Option<String>,
        /// The side that wins each conflict.
        pub favor: Option<Side>,
    }
}

results! {
    /// The result of `diff`.
    pub struct DiffResult {
        #[serde(flatten)]
        diff: FileDiff,
    }

    /// The result of `info`.
    pub struct InfoResult {
        #[serde(flatten)]
        info: Info,
    }
}

impl From<FileDiff> for DiffResult {
    fn from(diff: FileDiff) -> Self {
        Self { diff }
    }
}

impl From<Info> for InfoResult {
    fn from(info: Info) -> Self {
        Self { info }
    }
}
