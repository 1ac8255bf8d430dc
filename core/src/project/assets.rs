//! Listing and changing the registry on disk, with no workspace.

use serde::Serialize;

use super::registry::find_asset;
use super::scaffold::not_a_project;
use crate::document::{Asset, Descriptor};
use crate::graph::{Options, Root};
use crate::job::{Io, Part, Step};
use crate::json::{Json, Operation, Pointer, Tree};
use crate::path::HostPath;
use crate::problem::{Error, Problem, Result};
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit};
use crate::time::Moment;

/// An entry of a project's registry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RegisteredAsset {
    /// What identifies it, wherever it moves.
    pub id: Option<String>,
    /// A name for people.
    pub name: Option<String>,
    /// What the game takes it for, such as `model`.
    pub kind: Option<String>,
    /// Its file, from the root.
    pub path: String,
}

impl From<Asset<'_>> for RegisteredAsset {
    fn from(asset: Asset<'_>) -> Self {
        let [id, name, kind] = [asset.id(), asset.name(), asset.kind()].map(|text| text.map(Into::into));
        Self { id, name, kind, path: asset.path().unwrap_or_default().into() }
    }
}

/// Returns the registry of the project that holds `folder`, in the order written.
pub fn list_assets(folder: HostPath, options: Options) -> Step<Result<Vec<RegisteredAsset>, SaveError>> {
    Step::start(async move |io| {
        let (_, descriptor) = read_descriptor(&io, folder, &options).await?;
        Ok(assets_of(&descriptor).map(Into::into).collect())
    })
}

/// Gives an asset another name, and saves. `asset` is its id, its path from the root or its name. Its id and its file stay.
pub fn rename_asset(
    folder: HostPath,
    asset: String,
    name: String,
    options: Options,
    moment: Moment,
) -> Step<Result<RegisteredAsset, SaveError>> {
    Step::start(async move |io| {
        let rename = |at: Pointer| Operation::Add { path: at.child("name"), value: Json::string(&name) };
        let old = change_asset(&io, folder, &asset, rename, &options, moment).await?;
        Ok(RegisteredAsset { name: Some(name), ..old })
    })
}

/// Takes an asset out of the registry, and saves. `asset` is its id, its path from the root or its name. Its file stays.
pub fn unregister_asset(
    folder: HostPath,
    asset: String,
    options: Options,
    moment: Moment,
) -> Step<Result<RegisteredAsset, SaveError>> {
    Step::start(async move |io| {
        change_asset(&io, folder, &asset, |path| Operation::Remove { path }, &options, moment).await
    })
}

/// Returns the asset as it was.
async fn change_asset(
    io: &Io,
    folder: HostPath,
    wanted: &str,
    change: impl FnOnce(Pointer) -> Operation,
    options: &Options,
    moment: Moment,
) -> Result<RegisteredAsset, SaveError> {
    let (root, descriptor) = read_descriptor(io, folder, options).await?;
    let (at, asset) = find_asset(Descriptor::new(descriptor.root()), wanted)
        .map_err(|problem| problem.in_file(&root.descriptor_path))?;
    let mut save = SavePlan::new(root.folder().clone());
    save.changes.extend(descriptor_change(&root, &[change(at)])?);
    // No undo can bring the entry back, so the backup must.
    save.migrated.insert(root.descriptor_path.clone());
    commit(io, save, moment).await?;
    Ok(asset.into())
}

async fn read_descriptor(io: &Io, folder: HostPath, options: &Options) -> Result<(Root, Tree), SaveError> {
    let folder = Root::of_folder(io, folder, options).await?;
    Ok(ReadLock::around(io, &folder, || open_project(io, &folder, options)).await??)
}

/// Opens the root at `folder`, which must have a sound descriptor.
pub(super) async fn open_project(io: &Io, folder: &HostPath, options: &Options) -> Result<(Root, Tree)> {
    let root = Root::open(io, folder.clone(), options).await?;
    Error::unless_clean(root.problems.clone())?;
    let descriptor = root.descriptor.clone().ok_or_else(|| not_a_project(folder))?;
    Ok((root, descriptor))
}

pub(crate) fn assets_of(descriptor: &Tree) -> impl Iterator<Item = Asset<'_>> {
    Descriptor::new(descriptor.root()).assets().into_iter().flat_map(|list| list.iter())
}

/// The change that patches the root's descriptor, unless there is nothing to do.
pub(super) fn descriptor_change(root: &Root, patch: &[Operation]) -> Result<Option<FileChange>, Problem> {
    let Some(old) = root.descriptor.as_ref().filter(|_| !patch.is_empty()) else { return Ok(None) };
    let path = root.descriptor_path.clone();
    let new = old.patched(patch).map_err(|problem| problem.in_file(&path))?;
    Ok(Some(FileChange::Replace {
        path,
        old: old.digest(),
        content: vec![Part::Bytes(new.to_bytes().into())],
    }))
}

/// The change that adds `entries` to the end of the root's registry.
pub(crate) fn registering(root: &Root, entries: Vec<Json>) -> Result<Option<FileChange>, Problem> {
    let list = Pointer::root().child("assets");
    let is_empty = root.descriptor.as_ref().is_none_or(|descriptor| assets_of(descriptor).next().is_none());
    let patch = if is_empty && !entries.is_empty() {
        vec![Operation::Add { path: list, value: Json::array(entries.iter().map(Json::value))? }]
    } else {
        entries.into_iter().map(|value| Operation::Add { path: list.child("-"), value }).collect()
    };
    descriptor_change(root, &patch)
}
