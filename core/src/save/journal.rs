//! The journal as it is stored: the SHA-256 of the rest in hexadecimal, a line feed, then JSON.
//!
//! These types are version 1 of a stored format. They change only with a new version.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::graph::STATE_FOLDER;
use crate::hash::Digest;
use crate::path::{ProjectPath, fold};
use crate::problem::{Code, Problem};
use crate::time::Time;

const FORMAT: &str = "scenekeep.journal";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    format: String,
    version: u64,
    pub id: String,
    /// The files in the journal's folder are named by their operation's place in this list.
    pub operations: Vec<Operation>,
    /// The folders that the save makes, outermost first.
    pub folders: Vec<ProjectPath>,
    pub depends: BTreeMap<ProjectPath, Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backups: Option<Backups>,
    /// For a new file or folder, the one whose permissions it takes. A release that lacks this member gives it its folder's.
    #[serde(default, rename = "accessFrom", skip_serializing_if = "BTreeMap::is_empty")]
    pub access_from: BTreeMap<ProjectPath, ProjectPath>,
}

/// What taking the save's backups needs to know.
#[derive(Serialize, Deserialize)]
pub(super) struct Backups {
    pub time: Time,
    /// Files whose backup is refreshed however recent it is.
    pub forced: BTreeSet<ProjectPath>,
    /// Replaced files whose old content is kept as a deleted file's is. A release that lacks this member writes `NAME.bak`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub apart: BTreeSet<ProjectPath>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(super) enum Operation {
    Create { path: ProjectPath, new: Digest },
    Replace { path: ProjectPath, old: Digest, new: Digest },
    Move { from: ProjectPath, path: ProjectPath, old: Digest },
    Respell { path: ProjectPath, name: String },
    Delete { path: ProjectPath, old: Digest },
}

impl Operation {
    pub fn path(&self) -> &ProjectPath {
        let (Self::Create { path, .. }
        | Self::Replace { path, .. }
        | Self::Move { path, .. }
        | Self::Respell { path, .. }
        | Self::Delete { path, .. }) = self;
        path
    }

    /// Every path that it touches.
    pub fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        let from = if let Self::Move { from, .. } = self { Some(from) } else { None };
        from.into_iter().chain([self.path()])
    }

    /// The path by which it is reported.
    pub fn result(&self) -> ProjectPath {
        if let Self::Respell { path, name } = self { path.folder().child(name) } else { self.path().clone() }
    }

    /// The digest of the file that is staged for it.
    pub fn staged(&self) -> Option<Digest> {
        if let Self::Create { new, .. } | Self::Replace { new, .. } = self { Some(*new) } else { None }
    }

    /// The digest of the old file that is kept for it. A move destroys nothing, so it keeps nothing.
    pub fn kept(&self) -> Option<Digest> {
        if let Self::Replace { old, .. } | Self::Delete { old, .. } = self { Some(*old) } else { None }
    }
}

/// Whether stored JSON gives a `version` past `ours`. It is asked before the rest is read, whose shape may have changed.
pub(super) fn is_newer(json: &[u8], ours: u64) -> bool {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    serde_json::from_slice(json).is_ok_and(|Header { version }| version > ours)
}

pub(super) fn is_id(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Whether a name is one that some system reads as `.git` or the state folder.
pub(crate) fn is_reserved(name: &str) -> bool {
    // Windows ignores streams and trailing dots and has short names; HFS+ ignores some invisible characters.
    let visible = |c: &char| !matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let name: String = fold(name).chars().take_while(|c| *c != ':').filter(visible).collect();
    let name = name.trim_end_matches(['.', ' ']);
    matches!(name, "" | ".git" | STATE_FOLDER) || name.starts_with("git~") || name.starts_with("scenek~")
}

impl Journal {
    pub fn new(id: String, operations: Vec<Operation>, depends: BTreeMap<ProjectPath, Digest>) -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            id,
            operations,
            folders: Vec::new(),
            depends,
            backups: None,
            access_from: BTreeMap::new(),
        }
    }

    /// How a path is spelled once the respellings for which `is_done` holds have happened.
    pub fn respelled(
        &self,
        path: &ProjectPath,
        respellings: &[usize],
        is_done: impl Fn(usize) -> bool,
    ) -> ProjectPath {
        let done = respellings.iter().rev().filter(|at| is_done(**at)).map(|at| &self.operations[*at]);
        done.fold(path.clone(), |path, operation| match path.below(operation.path()) {
            Some("") => operation.result(),
            Some(rest) => operation.result().child(rest),
            None => path,
        })
    }

    /// The operations that respell, outermost first.
    pub fn respellings(&self) -> Vec<usize> {
        let mut all: Vec<_> = (0..self.operations.len()).collect();
        all.retain(|at| matches!(self.operations[*at], Operation::Respell { .. }));
        all.sort_by_key(|at| self.operations[*at].path().steps().count());
        all
    }

    pub fn encode(&self) -> Vec<u8> {
        let body = serde_json::to_string_pretty(self).expect("every key is a string") + "\n";
        format!("{}\n{body}", Digest::of(body.as_bytes())).into_bytes()
    }

    /// `None` if the checksum is bad.
    pub fn decode(bytes: &[u8]) -> Option<Result<Self, Problem>> {
        let (checksum, body) = bytes.split_at_checked(65)?;
        (checksum == format!("{}\n", Digest::of(body)).as_bytes()).then(|| {
            if is_newer(body, VERSION) {
                let message = "a later version of Scenekeep wrote this journal";
                return Err(Problem::error(Code::NewerFormat, message, "Recover with that version."));
            }
            let journal: Self = serde_json::from_slice(body).map_err(|error| refuse(Code::Corrupt, error))?;
            if journal.format != FORMAT || !is_id(&journal.id) {
                return Err(refuse(Code::Corrupt, "its format or id is wrong"));
            }
            journal.check().map_err(|problem| refuse(problem.code, &problem.message))?;
            Ok(journal)
        })
    }

    /// Refuses what no save may do. A journal may come from a stranger's zip, so reading one checks it again.
    pub fn check(&self) -> Result<(), Problem> {
        let targets = || self.operations.iter().flat_map(Operation::paths);
        for path in targets().chain(&self.folders) {
            if path.is_root() || path.steps().any(is_reserved) || ProjectPath::new(path.as_str()).is_err() {
                let hint = "Choose a path in the project, outside `.git` and `.scenekeep`.";
                return Err(Problem::error(
                    Code::OutsideRoot,
                    format!("a save may not touch `{path}`"),
                    hint,
                )
                .in_file(path));
            }
        }
        let mut seen = BTreeSet::new();
        for operation in &self.operations {
            let respells = matches!(operation, Operation::Respell { .. });
            if let Some(path) = operation.paths().find(|path| !seen.insert((respells, fold(path.as_str())))) {
                let hint = "Change each file once. A rename that only changes case is a respelling.";
                return Err(Problem::error(
                    Code::Malformed,
                    format!("`{path}` is changed twice in one save"),
                    hint,
                )
                .in_file(path));
            }
            if let Operation::Respell { path, name } = operation
                && (name == path.name() || fold(name) != fold(path.name()))
            {
                let message = format!("`{name}` is not another spelling of `{path}`");
                return Err(Problem::error(Code::Malformed, message, "Move the file instead.").in_file(path));
            }
        }
        Ok(())
    }
}

fn refuse(code: Code, cause: impl std::fmt::Display) -> Problem {
    let hint = "Recover with `keep`, which sets it aside and changes no file.";
    Problem::error(code, format!("the journal is refused: {cause}"), hint)
}
