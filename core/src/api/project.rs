//! The operations that change a project's files directly.

use crate::check::Fixed;
use crate::history::{Repaired, Restored};
use crate::json::Json;
use crate::merge::Conflict;
use crate::path::ProjectPath;
use crate::project::{Created, Fix, MERGE_DRIVER_SETUP, Moved, PossibleMention, RewrittenMention};
use crate::save::Direction;

requests! {
    pub(crate) struct RecoverRequest {
        /// Without it, an interrupted save is only reported. With it, the request needs the claim.
        pub direction: Option<Direction>,
    }

    pub(crate) struct FixRequest {
        pub source: Option<String>,
        pub strict: Option<bool>,
        /// Also relinks each missing file that has exactly one candidate of its name.
        #[serde(default)]
        pub accept_suggestions: bool,
    }

    pub(crate) struct MvRequest {
        pub from: MvSources,
        pub to: String,
        /// Changes nothing.
        #[serde(default)]
        pub preview: bool,
        /// Goes on although a binary file in an unknown format holds the name of what moves.
        #[serde(default)]
        pub force: bool,
    }

    /// One file or folder, or a list of them. A list goes into the folder `to`, which need not exist.
    #[serde(untagged, expecting = "expected a path or a list of paths")]
    pub(crate) enum MvSources {
        One(String),
        Several(Vec<String>),
    }
}

results! {
    /// The result of `new`.
    pub struct NewResult {
        descriptor: String,
        created: Vec<ProjectPath>,
        git_config: &'static str,
    }

    /// The result of `repair`.
    pub struct RepairResult {
        /// How many files were then checked.
        files: usize,
        restored: Vec<Restored>,
    }

    /// The result of `check --fix`.
    pub struct FixResult {
        /// How many files were then checked.
        files: usize,
        mended: Vec<Fix>,
    }

    /// The result of `mv`.
    pub struct MvResult {
        moved: Vec<MovedFile>,
        /// Those of `moved` that went along because only the moved models use them.
        sidecars: Vec<MovedFile>,
        /// Those of `moved` that went along because Godot keeps them beside a moved file.
        companions: Vec<MovedFile>,
        /// The files in which names changed.
        rewritten: Vec<ProjectPath>,
        /// The paths in strings that changed in those.
        rewritten_mentions: Vec<RewrittenMention>,
        /// The lines that may name what moved, and were left as they are.
        possible_mentions: Vec<PossibleMention>,
    }

    struct MovedFile {
        from: ProjectPath,
        to: ProjectPath,
    }

    /// The result of `merge`.
    pub struct MergeResult {
        conflicts: Vec<MergeConflict>,
    }

    /// Each value is its JSON in a string, so that numbers stay exact and an absent value differs from `null`.
    struct MergeConflict {
        entity: Option<String>,
        field: String,
        ours: Option<String>,
        theirs: Option<String>,
    }

    /// The result of `play`.
    pub struct PlayResult {
        /// The revision that was played.
        pub revision: crate::workspace::Revision,
        /// The file that holds what the program printed.
        pub log: String,
    }
}

impl From<&Created> for NewResult {
    fn from(created: &Created) -> Self {
        Self {
            descriptor: created.descriptor.name().into(),
            created: created.files.clone(),
            git_config: MERGE_DRIVER_SETUP,
        }
    }
}

impl From<&Repaired> for RepairResult {
    fn from(repaired: &Repaired) -> Self {
        Self { files: repaired.check.files, restored: repaired.restored.clone() }
    }
}

impl From<&Fixed> for FixResult {
    fn from(fixed: &Fixed) -> Self {
        Self { files: fixed.report.files, mended: fixed.fixes.clone() }
    }
}

impl From<&Moved> for MvResult {
    fn from(moved: &Moved) -> Self {
        let list = |pairs: &[(ProjectPath, ProjectPath)]| {
            pairs.iter().cloned().map(|(from, to)| MovedFile { from, to }).collect()
        };
        Self {
            moved: list(&moved.files),
            sidecars: list(&moved.sidecars),
            companions: list(&moved.companions),
            rewritten: moved.rewritten.clone(),
            rewritten_mentions: moved.rewritten_mentions.clone(),
            possible_mentions: moved.possible_mentions.clone(),
        }
    }
}

impl From<&[Conflict]> for MergeResult {
    fn from(conflicts: &[Conflict]) -> Self {
        let text = |side: &Option<Json>| side.as_ref().map(|json| json.value().compact());
        let conflicts = conflicts.iter().map(|conflict| MergeConflict {
            entity: conflict.entity.clone(),
            field: conflict.field.to_string(),
            ours: text(&conflict.ours),
            theirs: text(&conflict.theirs),
        });
        Self { conflicts: conflicts.collect() }
    }
}
