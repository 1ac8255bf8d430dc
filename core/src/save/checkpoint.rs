//! A checkpoint, and its index as it is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::journal::is_newer;
use crate::hash::Digest;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::time::Time;

const FORMAT: &str = "scenekeep.checkpoint";
const VERSION: u64 = 1;

/// One version of a project's documents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// What identifies it. Ids sort by time.
    pub id: String,
    /// The user's name for it. One with no name is automatic, and is thinned with age.
    pub name: Option<String>,
    /// Why Scenekeep took it, if it did so before replacing work: "before restoring `old`".
    pub reason: Option<String>,
    /// Whether pruning keeps it for 30 days even without a name, because it may be the only copy of replaced work.
    pub is_protected: bool,
    /// When it was taken.
    pub time: Time,
    /// Each document, and the SHA-256 of its content.
    pub files: BTreeMap<ProjectPath, Digest>,
}

/// A project's checkpoints.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// The checkpoints, oldest first.
    pub checkpoints: Vec<Checkpoint>,
    /// A warning for each that can't be read.
    pub problems: Vec<Problem>,
}

/// Version 1 of a stored format.
#[derive(Serialize, Deserialize)]
struct Record {
    format: String,
    version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// An index that does not say may be that of a restore, so it is protected.
    #[serde(default)]
    protected: Option<bool>,
    time: Time,
    files: BTreeMap<ProjectPath, Digest>,
}

pub(super) fn encode_index(checkpoint: &Checkpoint) -> String {
    let Checkpoint { name, reason, is_protected, time, files, .. } = checkpoint.clone();
    let record = Record {
        format: FORMAT.into(),
        version: VERSION,
        name,
        reason,
        protected: Some(is_protected),
        time,
        files,
    };
    serde_json::to_string_pretty(&record).expect("every key is a string") + "\n"
}

pub(super) fn decode_index(id: &str, bytes: &[u8]) -> Result<Checkpoint, Problem> {
    if is_newer(bytes, VERSION) {
        let message = "a later version of Scenekeep took this checkpoint";
        return Err(Problem::warning(Code::NewerFormat, message, "Update Scenekeep."));
    }
    match serde_json::from_slice::<Record>(bytes) {
        Ok(Record { format, name, reason, protected, time, files, .. }) if format == FORMAT => {
            let is_protected = protected.unwrap_or(name.is_none());
            Ok(Checkpoint { id: id.into(), name, reason, is_protected, time, files })
        }
        _ => Err(Problem::warning(
            Code::Corrupt,
            "this checkpoint is damaged",
            "Delete the file. Until then, pruning frees no space.",
        )),
    }
}
