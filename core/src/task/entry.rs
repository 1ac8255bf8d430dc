//! A task's output as a cache stores it.
//!
//! ```text
//! SHA-256 of the rest (32) | key (32) | length of the warnings (4, little-endian) | warnings, as JSON | bytes
//! ```
//!
//! It needs no version, as the key has the release's.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Output;
use crate::hash::{Digest, Hasher};
use crate::problem::{Code, Position, Problem, Severity};

#[derive(Serialize, Deserialize)]
struct Warning {
    code: String,
    is_note: bool,
    path: String,
    pointer: String,
    position: Option<(u32, u32)>,
    message: String,
    hint: String,
}

impl Warning {
    /// Returns `None` for an error.
    fn of(problem: &Problem) -> Option<Self> {
        (!problem.is_error()).then(|| Self {
            code: problem.code.to_string(),
            is_note: problem.severity == Severity::Note,
            path: problem.path.clone(),
            pointer: problem.pointer.clone(),
            position: problem.position.map(|position| (position.line, position.column)),
            message: problem.message.clone(),
            hint: problem.hint.clone(),
        })
    }

    fn into_problem(self) -> Option<Problem> {
        let severity = if self.is_note { Severity::Note } else { Severity::Warning };
        let problem = Problem::new(severity, Code::parse(&self.code)?, self.message, self.hint);
        let position = self.position.map(|(line, column)| Position { line, column });
        Some(problem.in_file(self.path).at(self.pointer).on(position))
    }
}

/// Returns the entry in pieces, unless the output holds an error.
pub(super) fn write(key: Digest, output: &Output) -> Option<Vec<Bytes>> {
    let warnings: Vec<_> = output.problems.iter().map(Warning::of).collect::<Option<_>>()?;
    let warnings = serde_json::to_vec(&warnings).ok()?;
    let header = [&key.0[..], &u32::try_from(warnings.len()).ok()?.to_le_bytes(), &warnings].concat();
    let mut hasher = Hasher::default();
    hasher.update(&header);
    hasher.update(&output.bytes);
    Some(vec![[&hasher.finish().0[..], &header].concat().into(), output.bytes.clone()])
}

/// Returns the output in `entry`, unless that is damaged or was stored for another key.
pub(super) fn read(key: Digest, entry: &Bytes) -> Option<Output> {
    let (checksum, checked) = entry.split_first_chunk()?;
    let (length, rest) = checked.strip_prefix(&key.0)?.split_first_chunk()?;
    let (warnings, bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    if Digest::of(checked).0 != *checksum {
        return None;
    }
    let warnings: Vec<Warning> = serde_json::from_slice(warnings).ok()?;
    let problems = warnings.into_iter().map(Warning::into_problem).collect::<Option<_>>()?;
    Some(Output { bytes: entry.slice_ref(bytes), problems })
}

/// Whether `entry` is whole, and was stored under `key`. A host with several caches asks before it copies from one to another.
pub fn is_entry_for(key: Digest, entry: &Bytes) -> bool {
    read(key, entry).is_some()
}
