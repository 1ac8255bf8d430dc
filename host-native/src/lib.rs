//! Scenekeep on a real disk: the project layer of a 3D editor.
//!
//! [`Disk`] checks, exports and recovers projects, and [`Workspace`] edits and saves them. Every rule lives in
//! [`scenekeep_core`], and this crate carries out its requests. The modules here hold the part of it that an editor, a
//! game or a pipeline needs.
//!
//! ```
//! use scenekeep::{Disk, Options};
//!
//! # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
//! # let scratch = tempfile::tempdir()?;
//! # let out = scratch.path().join("out");
//! let exported = Disk::new().export(project, &out, Options::default())?;
//! assert!(exported.manifest.files.iter().any(|file| file.path.as_str() == "levels/main.world"));
//! assert!(Disk::new().verify(&out, Options::default()).is_ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod autosave;
pub mod cache;
mod crash_guard;
mod disk;
mod drafts;
mod editing;
mod inspecting;
mod operations;
mod packages;
mod playing;
mod projects;
mod rescue;
pub mod resources;
mod restructuring;
mod saving;
mod server;
mod system;
mod watcher;

pub use crash_guard::CrashGuard;
pub use disk::Disk;
pub use drafts::DraftMut;
pub use editing::Workspace;
pub use packages::PackageFile;
pub use playing::Playing;
pub use scenekeep_core::path::PathError;
pub use scenekeep_core::problem::Position;
pub use scenekeep_core::session::Mended;
pub use scenekeep_core::{
    Bytes, Code, Digest, Entropy, Error, Graph, HostPath, Limit, Limits, Moment, Options, Problem,
    ProjectPath, Purpose, ResourceId, Result, Severity, Time,
};
pub use server::{Connection, Server};
pub use system::{data_folder, entropy, host_path, moment};
pub use watcher::Watcher;

/// Making models and levels small and quick to draw.
pub mod cook {
    pub use scenekeep_core::cook::*;
}

/// What changed between two versions of a file. [`Disk`] runs these jobs.
pub mod diff {
    pub use scenekeep_core::diff::{
        DiffInput, FieldDiff, FileDiff, FileStatus, ItemDiff, ItemKind, ItemStatus, diff_documents,
        diff_files,
    };
}

/// Typed views of documents. Those of each kind and component are in [`scenekeep_core::document`].
pub mod document {
    pub use scenekeep_core::document::{
        Asset, Components, Descriptor, Document, Entity, Header, Kind, List, Map, MeshShape, ResourceEntry,
        Text, World,
    };
}

/// Checking a project, and exporting it as a folder or a zip. [`Disk`] runs these jobs.
pub mod export {
    pub use scenekeep_core::check::{CheckReport, Dependencies, Fixed, Inquiry, Needs, check};
    pub use scenekeep_core::export::{Exported, Manifest, ManifestFile, collect, export};
}

/// What a [`Graph`] is made of.
pub mod graph {
    pub use scenekeep_core::graph::{Address, Content, Root};
}

/// Turning sources into forms that load quickly.
pub mod import {
    pub use scenekeep_core::import::{
        CookOptions, Imported, Importer, Importers, ModelImporter, Source, TextureImporter,
    };
}

/// What a model, a level, an image, a package or a folder holds. [`Disk::info`] runs the job.
pub mod info {
    pub use scenekeep_core::info::{
        Bounds, ClipInfo, ContentsInfo, FileGroup, FileSize, ImageInfo, Info, InfoKind, MaterialInfo,
        SceneInfo, info,
    };
}

/// How work asks for I/O, and what a host of your own must answer.
pub mod job {
    pub use scenekeep_core::job::{
        Abilities, Access, AccessRule, Answer, Entry, EntryKind, Failure, FailureKind, Host, Job, MemoryHost,
        Metadata, Part, Progress, Reply, Request, Stage, Step, Summary,
    };
}

/// JSON that keeps its layout and exact numbers, and patches to it.
pub mod json {
    pub use scenekeep_core::json::{Json, Operation, Place, Pointer, Tree, Type, Value};
}

/// What a [`Server`] sends, and to whom. The protocol itself is [`scenekeep_core::live`].
pub mod live {
    pub use scenekeep_core::live::{Client, Message, Transport};
}

/// A game's files in one `.skpack`, and patches to it.
pub mod package {
    pub use scenekeep_core::check::check_with;
    pub use scenekeep_core::package::{
        Entry, Item, Need, Opened, Opening, Package, PackageInput, Packed, Reader, Reading, Settings, Source,
        Stack, Storage, Writer,
    };
}

/// Making, opening and copying a whole project.
pub mod project {
    pub use scenekeep_core::project::{
        Created, DescriptorFormat, Fix, ImportPlan, ImportSettings, ImportedFiles, Moved, NewAsset,
        NewDocument, Placement, PossibleMention, RegisteredAsset, RemovalPlan, Removed, RewrittenMention,
        Scaffold, create, find_root, open, open_copy, save_as,
    };
}

/// Providers, which say what a file names.
pub mod reference {
    pub use scenekeep_core::reference::{Provider, Reads, Reference, Role, Scan, Splice, Subject, TextFile};
}

/// What a save, a recovery or a repair reports.
pub mod save {
    pub use scenekeep_core::history::{FileVersion, Repaired, Restored, RestoredFiles, VersionKind};
    pub use scenekeep_core::save::{Direction, FileChange, Recovered, Recovery, SaveError, SavePlan, Saved};
}

/// Worlds, prefabs and models to and from glTF, GLB and OBJ, and a world resolved for drawing.
pub mod scene {
    pub use scenekeep_core::scene::{
        Changes, ConvertInput, ConvertSettings, Converted, Drawing, EntityChange, Fetched, Files,
        FlatMaterial, Format, Layer, ModelPart, Node, Output, OutputFile, Pose, Scene, Settings, convert,
        convert_bytes, convert_edited, fetch, read, write,
    };
}

/// The edits, history, drafts and saves of a [`Workspace`].
pub mod workspace {
    pub use scenekeep_core::merge::{Conflict, Side};
    pub use scenekeep_core::session::{Autosave, SaveStatus};
    pub use scenekeep_core::workspace::{
        Action, Alias, Change, Delta, DocumentReport, Draft, DraftId, Edit, History, Receipt, Relocation,
        Report, Revised, RevisedFile, Revision, SaveScope, Saving, Scope, Snapshot, Transaction,
        common_folder,
    };
}
