//! The protocol's methods and notifications for an open workspace.

use super::common::{Base64, RawJson, SavedFiles, WholeNumber};
use crate::graph::Content;
use crate::hash::Digest;
use crate::json::{Json, Operation};
use crate::merge::{self, Side};
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::workspace::{self, Delta, DocumentReport, DraftId, Snapshot};

requests! {
    pub(crate) struct OpenRequest {
        pub document: String,
        /// The text of a new document.
        pub source: Option<String>,
        /// Drops what is unsaved in the workspace that was open.
        #[serde(default)]
        pub discard: bool,
    }

    pub(crate) struct CloseRequest {
        #[serde(default)]
        pub discard: bool,
    }

    pub(crate) struct ReadRequest {
        pub path: String,
        pub entity: Option<String>,
        /// A JSON Pointer, from the entity if there is one.
        pub pointer: Option<String>,
        pub draft: Option<WholeNumber>,
    }

    pub(crate) struct SnapshotRequest {
        pub draft: Option<WholeNumber>,
    }

    pub(crate) struct EditRequest {
        /// A list is applied whole or not at all.
        #[cfg_attr(feature = "schema", schemars(with = "super::common::schema_of::Edits"))]
        pub edits: RawJson,
        #[serde(default)]
        pub preview: bool,
    }

    pub(crate) struct PreviewRequest {
        /// Changes nothing.
        #[serde(default)]
        pub preview: bool,
    }

    pub(crate) struct ResolveRequest {
        pub path: String,
        pub side: Side,
        #[serde(default)]
        pub preview: bool,
    }

    pub(crate) struct DraftOpenRequest {
        pub document: String,
        /// The aliases that lead to an embedded resource.
        #[serde(default)]
        pub within: Vec<String>,
    }

    pub(crate) struct DraftEditRequest {
        pub draft: WholeNumber,
        #[cfg_attr(feature = "schema", schemars(with = "super::common::schema_of::Edits"))]
        pub edits: RawJson,
    }

    pub(crate) struct DraftScopeRequest {
        pub draft: WholeNumber,
        pub scope: DraftScope,
        pub document: Option<String>,
        #[serde(default)]
        pub within: Vec<String>,
        pub alias: Option<String>,
        pub destination: Option<String>,
        pub entity: Option<String>,
    }

    pub(crate) enum DraftScope {
        Shared,
        NewFile,
        Embedded,
        Override,
    }

    pub(crate) struct DraftApplyRequest {
        pub draft: WholeNumber,
        #[serde(default)]
        pub preview: bool,
    }

    pub(crate) struct DraftCloseRequest {
        pub draft: WholeNumber,
    }

    pub(crate) struct SaveRequest {
        /// Without it, everything is saved.
        pub paths: Option<Vec<ProjectPath>>,
    }

    pub(crate) struct SaveAsRequest {
        /// By default, the opened document.
        pub document: Option<String>,
        pub destination: String,
        /// The SHA-256 of the file that is there, if one is to be replaced.
        pub replacing: Option<Digest>,
    }

    pub(crate) struct AutosaveRequest {
        pub on: bool,
    }
}

results! {
    /// How saving stands.
    #[derive(PartialEq)]
    pub(crate) struct Status {
        pub status: SaveState,
        pub autosave: bool,
        pub dirty: Vec<ProjectPath>,
        /// Why the last autosave failed.
        pub failure: Vec<Problem>,
        /// Why the watcher could not start.
        pub unwatched: Option<Problem>,
    }

    #[derive(PartialEq)]
    pub(crate) enum SaveState {
        Saved,
        Saving,
        Failed,
        Unsaved,
    }

    /// What a session has open.
    pub(crate) struct Opened {
        pub root: String,
        pub opened: Option<ProjectPath>,
        pub revision: Option<workspace::Revision>,
        #[serde(flatten)]
        pub status: Status,
    }

    pub(crate) struct ReportResult {
        #[serde(flatten)]
        pub opened: Opened,
        pub documents: Vec<DocumentReport>,
        /// The labels of the steps that can be undone.
        pub undo: Vec<String>,
        pub redo: Vec<String>,
        pub conflicts: Vec<Conflict>,
        pub drafts: Vec<DraftReport>,
    }

    /// One open draft.
    pub(crate) struct DraftReport {
        pub draft: DraftId,
        pub document: ProjectPath,
        pub within: Vec<String>,
        pub revision: workspace::Revision,
        pub unapplied: Vec<ProjectPath>,
    }

    /// A value that an outside change and an edit both changed. A side that lacks it is absent.
    pub(crate) struct Conflict {
        path: ProjectPath,
        pointer: String,
        entity: Option<String>,
        field: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        base: Option<RawJson>,
        #[serde(skip_serializing_if = "Option::is_none")]
        ours: Option<RawJson>,
        #[serde(skip_serializing_if = "Option::is_none")]
        theirs: Option<RawJson>,
    }

    /// A file, with the members that would make it in an edit.
    pub(crate) struct HeldFile {
        path: ProjectPath,
        /// A document's text.
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<String>,
        /// Any other file's content, in base64.
        #[serde(skip_serializing_if = "Option::is_none")]
        bytes: Option<Base64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schema", schemars(extend("const" = true)))]
        delete: Option<bool>,
    }

    pub(crate) struct SnapshotFile {
        #[serde(flatten)]
        file: HeldFile,
        revision: workspace::Revision,
        dirty: bool,
    }

    pub(crate) struct ReadResult {
        #[serde(flatten)]
        pub file: SnapshotFile,
        /// Where `value` is in the document.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pointer: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value: Option<RawJson>,
    }

    pub(crate) struct SnapshotResult {
        pub revision: workspace::Revision,
        pub opened: ProjectPath,
        pub files: Vec<SnapshotFile>,
        /// The media that is as it is on disk.
        pub on_disk: Vec<ProjectPath>,
        #[serde(flatten)]
        pub terms: SnapshotScope,
    }

    /// What a snapshot is, and is not.
    pub(crate) struct SnapshotScope {
        #[cfg_attr(feature = "schema", schemars(extend("const" = "authored")))]
        references: &'static str,
        /// The state of a running game that documents don't hold.
        not_held: &'static [&'static str],
    }

    /// What an edit came to.
    pub(crate) struct Revised {
        pub revision: workspace::Revision,
        pub revisions: Vec<Revision>,
    }

    /// One step of a workspace.
    pub(crate) struct Revision {
        revision: workspace::Revision,
        label: String,
        files: Vec<RevisedFile>,
        /// Whether a running game must start again.
        restart: bool,
    }

    struct RevisedFile {
        path: ProjectPath,
        revision: workspace::Revision,
        delta: DeltaKind,
        #[serde(skip_serializing_if = "Option::is_none")]
        patch: Option<Vec<PatchOperation>>,
    }

    enum DeltaKind {
        Patched,
        Replaced,
        Added,
        Removed,
    }

    #[serde(tag = "op")]
    enum PatchOperation {
        Add { path: String, value: RawJson },
        Replace { path: String, value: RawJson },
        Remove { path: String },
    }

    pub(crate) struct RefreshResult {
        pub revision: workspace::Revision,
    }

    pub(crate) struct DraftOpenResult {
        pub draft: DraftId,
        pub revision: workspace::Revision,
    }

    pub(crate) struct SaveResult {
        #[serde(flatten)]
        pub revised: Revised,
        #[serde(flatten)]
        pub files: SavedFiles,
    }

    pub(crate) struct FlushResult {
        /// What is left, drafts included.
        pub unsaved: Vec<ProjectPath>,
    }

    pub(crate) struct Changed {
        pub cause: Cause,
        #[serde(flatten)]
        pub revision: Revision,
        pub problems: Vec<Problem>,
        pub conflicts: Vec<Conflict>,
    }

    #[derive(Copy)]
    pub(crate) enum Cause {
        Edit,
        Save,
        Outside,
    }

    /// A save that waits for consent.
    pub(crate) struct Review {
        pub revision: workspace::Revision,
        pub files: Vec<HeldFile>,
    }
}

impl SnapshotScope {
    pub const CURRENT: Self = Self {
        references: "authored",
        not_held: &[
            "proceduralResources",
            "particleState",
            "solverState",
            "playingSounds",
            "mixer",
            "cameraHistory",
        ],
    };
}

impl From<&merge::Conflict> for Conflict {
    fn from(conflict: &merge::Conflict) -> Self {
        let raw = |side: &Option<Json>| side.as_ref().map(|json| json.value().into());
        Self {
            path: conflict.path.clone(),
            pointer: conflict.pointer.to_string(),
            entity: conflict.entity.clone(),
            field: conflict.field.to_string(),
            base: raw(&conflict.base),
            ours: raw(&conflict.ours),
            theirs: raw(&conflict.theirs),
        }
    }
}

impl HeldFile {
    fn without_content(path: &ProjectPath) -> Self {
        Self { path: path.clone(), source: None, bytes: None, delete: None }
    }

    pub fn new(snapshot: &Snapshot, path: &ProjectPath) -> Self {
        let mut file = Self::without_content(path);
        match snapshot.content(path) {
            Some(Content::Document(document)) => file.source = Some(document.tree().to_text()),
            Some(other) => file.bytes = Some(Base64(other.to_bytes())),
            None => file.delete = Some(true),
        }
        file
    }
}

impl SnapshotFile {
    pub fn without_content(snapshot: &Snapshot, path: &ProjectPath) -> Self {
        let file = HeldFile::without_content(path);
        Self { file, revision: snapshot.revision_of(path), dirty: snapshot.is_dirty(path) }
    }

    pub fn new(snapshot: &Snapshot, path: &ProjectPath) -> Self {
        Self { file: HeldFile::new(snapshot, path), ..Self::without_content(snapshot, path) }
    }
}

impl Revised {
    /// `revision` is where `steps` led.
    pub fn new(revision: workspace::Revision, steps: &[workspace::Revised]) -> Self {
        Self { revision, revisions: steps.iter().map(Revision::from).collect() }
    }
}

impl From<&workspace::Revised> for Revision {
    fn from(step: &workspace::Revised) -> Self {
        Self {
            revision: step.revision,
            label: step.label.clone(),
            files: step.files.iter().map(RevisedFile::from).collect(),
            restart: step.files.iter().any(|file| super::restart::is_needed(&file.delta)),
        }
    }
}

impl From<&workspace::RevisedFile> for RevisedFile {
    fn from(file: &workspace::RevisedFile) -> Self {
        let (delta, patch) = match &file.delta {
            Delta::Patched(patch) => (DeltaKind::Patched, Some(patch.iter().map(Into::into).collect())),
            Delta::Replaced => (DeltaKind::Replaced, None),
            Delta::Added => (DeltaKind::Added, None),
            Delta::Removed => (DeltaKind::Removed, None),
        };
        Self { path: file.path.clone(), revision: file.revision, delta, patch }
    }
}

impl From<&Operation> for PatchOperation {
    /// A revision's patch is a diff, which has no other operations.
    fn from(operation: &Operation) -> Self {
        let path = operation.path().to_string();
        match operation {
            Operation::Add { value, .. } => Self::Add { path, value: value.value().into() },
            Operation::Replace { value, .. } => Self::Replace { path, value: value.value().into() },
            _ => Self::Remove { path },
        }
    }
}
