//! The table of methods.

use super::call::{Method, method};
use super::{
    checkpoints, drafts, editing, files, handshake, inspect, listing, packages, project, reading, saving,
    tools,
};
use crate::api::*;
use crate::history::Difference;
use crate::project::NewDocument;
use crate::save::Recovered;

macro_rules! methods {
    ($($name:literal $access:ident $request:ty => $result:ty, $handler:path;)*) => {
        pub(super) static METHODS: &[Method] = &[$(method!($name, $access, $request, $result, $handler)),*];

        /// Returns the JSON Schema of every method's parameters and result, and of every notification.
        #[cfg(feature = "schema")]
        pub fn schema() -> serde_json::Value {
            let mut builder = schema::SchemaBuilder::new();
            $(builder.add_method::<$request, $result>($name);)*
            builder.finish()
        }
    };
}

// The name, who may ask (an `Access`), the request, the result and the handler.
methods! {
    "hello" ReadOnly HelloRequest => HelloResult, handshake::hello;
    "claim" AnyClient ClaimRequest => ClaimResult, handshake::claim;
    "release" ClaimHolder NoParams => NoResult, handshake::release;
    "cancel" ReadOnly CancelRequest => CancelResult, handshake::cancel;

    "check" ReadOnly CheckRequest => AnnotatedCheckResult, tools::check;
    "collect" AnyClient SourceRequest => CollectResult, tools::collect;
    "convert" AnyClient ConvertRequest => ConvertResult<ConvertedFile>, tools::convert;
    "export" AnyClient ExportRequest => ExportResult, tools::export;
    "deps" ReadOnly DepsRequest => DepsResult, tools::deps;
    "info" ReadOnly InfoRequest => InfoResult, inspect::info;
    "diff" ReadOnly DiffRequest => DiffResult, inspect::diff;
    "merge" AnyClient MergeRequest => MergeResult, inspect::merge;
    "verify" ReadOnly VerifyRequest => CheckResult, tools::verify;

    "pack" AnyClient PackRequest => PackResult, packages::pack;
    "ls" ReadOnly LsRequest => LsResult, packages::ls;
    "cat" ReadOnly CatRequest => CatResult, packages::cat;
    "unpack" AnyClient UnpackRequest => ExportResult, packages::unpack;

    "open" ClaimHolder OpenRequest => Opened, editing::open;
    "close" ClaimHolder CloseRequest => NoResult, editing::close;
    "edit" ClaimHolder EditRequest => Revised, editing::edit;
    "place" ClaimHolder PlaceRequest => PlaceResult, files::place;
    "undo" ClaimHolder PreviewRequest => Revised, editing::undo;
    "redo" ClaimHolder PreviewRequest => Revised, editing::redo;
    "resolve" ClaimHolder ResolveRequest => Revised, editing::resolve;
    "refresh" AnyClient NoParams => RefreshResult, editing::refresh;

    "status" ReadOnly NoParams => Opened, reading::status;
    "report" ReadOnly NoParams => ReportResult, reading::report;
    "read" ReadOnly ReadRequest => ReadResult, reading::read;
    "snapshot" ReadOnly SnapshotRequest => SnapshotResult, reading::snapshot;
    "scene" ReadOnly SceneRequest => SceneResult, reading::scene;
    "files" ReadOnly NoParams => FilesResult, listing::files;

    "draft.open" ClaimHolder DraftOpenRequest => DraftOpenResult, drafts::open;
    "draft.edit" ClaimHolder DraftEditRequest => Revised, drafts::edit;
    "draft.scope" ClaimHolder DraftScopeRequest => Revised, drafts::scope;
    "draft.apply" ClaimHolder DraftApplyRequest => Revised, drafts::apply;
    "draft.close" ClaimHolder DraftCloseRequest => Revised, drafts::close;

    "save" ClaimHolder SaveRequest => SaveResult, saving::save;
    "saveAs" ClaimHolder SaveAsRequest => SaveResult, saving::save_as;
    "autosave" ClaimHolder AutosaveRequest => NoResult, saving::set_autosave;
    "flush" ClaimHolder NoParams => FlushResult, saving::flush_all;

    "recover" AnyClient RecoverRequest => Recovered, project::recover;
    "repair" ClaimHolder NoParams => RepairResult, project::repair;
    "fix" ClaimHolder FixRequest => FixResult, project::fix;
    "mv" ClaimHolder MvRequest => MvResult, project::mv;
    "new" ClaimHolder NewRequest => NewDocument, files::new;
    "import" ClaimHolder ImportRequest => ImportResult, files::import;
    "rm" ClaimHolder RmRequest => RmResult, files::rm;
    "restore" ClaimHolder RestoreRequest => RestoreResult, files::restore;
    "versions" ReadOnly VersionsRequest => VersionsResult, files::versions;
    "registry.list" ReadOnly NoParams => RegistryResult, files::list_assets;
    "registry.rename" ClaimHolder RegistryRenameRequest => RegistryResult, files::rename_asset;
    "registry.remove" ClaimHolder RegistryRemoveRequest => RegistryResult, files::unregister_asset;
    "saveProjectAs" AnyClient SaveProjectAsRequest => NewResult, files::save_project_as;
    "checkpoint.list" ReadOnly NoParams => CheckpointListResult, checkpoints::list;
    "checkpoint.compare" ReadOnly CheckpointCompareRequest => Difference, checkpoints::compare;
    "checkpoint.create" ClaimHolder CheckpointCreateRequest => CheckpointCreateResult, checkpoints::create;
    "checkpoint.restore" ClaimHolder CheckpointRestoreRequest => CheckpointRestoreResult, checkpoints::restore;
    "checkpoint.prune" ClaimHolder CheckpointPruneRequest => CheckpointPruneResult, checkpoints::prune;
}
