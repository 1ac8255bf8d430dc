//! A checkpoint's index as it is stored. These types are version 1 of a stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Checkpoint;
use crate::hash::Digest;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::save::journal::is_newer;
use crate::time::Time;

const FORMAT: &str = "scenekeep.checkpoint";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    format: String,
    version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    time: Time,
    files: BTreeMap<ProjectPath, Digest>,
}

pub(super) fn encode(checkpoint: &Checkpoint) -> String {
    let Checkpoint { name, time, files, .. } = checkpoint.clone();
    let record = Record { format: FORMAT.into(), version: VERSION, name, time, files };
    serde_json::to_string_pretty(&record).expect("every key is a string") + "\n"
}

pub(super) fn decode(id: &str, bytes: &[u8]) -> Result<Checkpoint, Problem> {
    if is_newer(bytes, VERSION) {
        return Err(Problem::warning(
            Code::NewerFormat,
            "a later version of Scenekeep took this checkpoint",
            "Update Scenekeep.",
        ));
    }
    match serde_json::from_slice::<Record>(bytes) {
        Ok(Record { format, name, time, files, .. }) if format == FORMAT => {
            Ok(Checkpoint { id: id.into(), name, time, files })
        }
        _ => Err(Problem::warning(
            Code::Corrupt,
            "this checkpoint is damaged",
            "Delete the file. Until then, pruning frees no space.",
        )),
    }
}
