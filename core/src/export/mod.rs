//! Exporting a project as a folder or a zip.
//!
//! A source is a plan, a document, a model or a project's folder. [`export()`] writes the files that it ships, and
//! [`collect`] only lists them in a [`Manifest`]. An export reads what is saved, and changes no source.

mod binaries;
mod built_paths;
mod copy;
mod folder;
mod formats;
mod globs;
mod jobs;
mod levels;
mod manifest;
mod media;
mod plan;
mod planned_file;
mod scan;
mod select;
mod source;
mod spec;
mod standalone;
mod zip;
mod zip_records;

pub(crate) use copy::batches;
pub(crate) use formats::{CookMembers, PLAN_FORMATS, Plan, StoredManifest};
pub use jobs::{collect, export};
pub use manifest::{Exported, Manifest, ManifestFile};
pub(crate) use plan::ExportPlan;
pub(crate) use source::{ExportSource, adopt_plan};
pub(crate) use spec::PathSpec;
pub(crate) use standalone::{standalone_problems, stored_manifest};

/// The JSON Schemas of a plan and of a manifest, by name.
pub fn schemas() -> Vec<(&'static str, serde_json::Value)> {
    use crate::document::{Read, json_schema};
    vec![("export", json_schema(&Plan::SHAPE)), ("manifest", json_schema(&StoredManifest::SHAPE))]
}
