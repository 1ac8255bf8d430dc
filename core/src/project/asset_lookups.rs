//! The files that find a registered asset by its id or its name, and so spell no path.

use std::collections::{BTreeMap, BTreeSet};

use super::assets::{RegisteredAsset, assets_of};
use super::registry::kind_of;
use crate::document::Kind;
use crate::graph::mentions::project_files;
use crate::graph::{Finder, Purpose, Root, read_whole};
use crate::job::Io;
use crate::json::{Operation, Pointer, Tree};
use crate::mention;
use crate::output::BATCH_FILES;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::Problem;
use crate::reference::ResourceId;
use crate::text::decode;

const HEAD: u64 = 32 << 10;

/// A file that holds an asset's id or name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AssetLookup {
    pub file: ProjectPath,
    /// The asset's index among those that were sought.
    pub asset: usize,
    /// Whether it holds a UUID, which can mean nothing else.
    pub is_certain: bool,
}

/// The index of each asset, by what finds it.
#[derive(Default)]
struct Keys {
    /// In lower case.
    uuids: BTreeMap<String, Vec<usize>>,
    /// Names, and ids that are no UUIDs.
    words: BTreeMap<String, Vec<usize>>,
}

impl Keys {
    fn of(assets: &[RegisteredAsset]) -> Self {
        let mut keys = Self::default();
        for (index, asset) in assets.iter().enumerate() {
            for key in asset.id.iter().chain(&asset.name).filter(|key| !key.is_empty()) {
                match ResourceId::parse(key) {
                    Some(_) => keys.uuids.entry(key.to_lowercase()).or_default().push(index),
                    None => keys.words.entry(key.clone()).or_default().push(index),
                }
            }
        }
        keys
    }

    /// A UUID counts anywhere, and a word only between quotes.
    fn lookups_in(&self, file: &ProjectPath, text: &str) -> Vec<AssetLookup> {
        let runs = text.split(|letter: char| !letter.is_ascii_hexdigit() && letter != '-');
        let uuids = BTreeSet::from_iter(runs.filter(|run| run.len() == 36).map(str::to_lowercase));
        let mut found = BTreeMap::new();
        // In our documents, such a word is an entity's id or an alias.
        if Kind::from_file_name(file.name()).is_none() {
            let words = text.split(['"', '\'', '`']).filter_map(|word| self.words.get_key_value(word));
            found.extend(BTreeMap::from_iter(words).into_values().flatten().map(|asset| (*asset, false)));
        }
        found.extend(uuids.iter().filter_map(|id| self.uuids.get(id)).flatten().map(|asset| (*asset, true)));
        let lookup = |(asset, is_certain)| AssetLookup { file: file.clone(), asset, is_certain };
        found.into_iter().map(lookup).collect()
    }
}

/// Searches the project's text for the ids and names of `assets`. Models and an asset's own file don't count.
pub(super) async fn asset_lookups(
    io: &Io,
    root: &Root,
    assets: &[RegisteredAsset],
) -> Result<Vec<AssetLookup>, Problem> {
    let (keys, mut lookups) = (Keys::of(assets), Vec::new());
    if assets.is_empty() {
        return Ok(lookups);
    }
    let mut files = project_files(io, root, &mut Finder::new(root, Purpose::Edit)).await?;
    files.retain(|file| {
        *file != root.descriptor_path
            && !mention::is_skipped(file.name())
            && kind_of(file.name()) != "model"
            && ![".bak", ".corrupt"].iter().any(|suffix| has_suffix(file.name(), suffix))
    });
    for batch in files.chunks(BATCH_FILES) {
        io.check_cancelled()?;
        let heads = io.read(batch.iter().map(|file| (root.folder().at(file), 0..HEAD)).collect()).await;
        for (file, head) in batch.iter().zip(heads) {
            let (mut bytes, size) = head.map_err(|failure| failure.problem("read the file", file))?;
            if !mention::is_text(&bytes) {
                continue;
            }
            if size > HEAD {
                let whole = read_whole(io, root.folder().at(file), root.limits()).await;
                bytes = whole.map_err(|problem| problem.in_file(file))?;
            }
            lookups.extend(keys.lookups_in(file, &decode(&bytes)));
        }
    }
    lookups.retain(|lookup| lookup.file.as_str() != assets[lookup.asset].path);
    Ok(lookups)
}

/// Whether an asset is there to be placed. A game starts its levels and scripts by itself.
pub(super) fn is_placeable(asset: &RegisteredAsset) -> bool {
    !matches!(kind_of(&asset.path), "level" | "script")
}

/// The root's descriptor, less each placeable asset that no file looks up.
pub(crate) async fn without_idle_assets(io: &Io, root: &Root) -> Result<Option<Tree>, Problem> {
    let Some(descriptor) = &root.descriptor else { return Ok(None) };
    let assets = Vec::from_iter(assets_of(descriptor).map(RegisteredAsset::from));
    let sought =
        BTreeSet::from_iter(asset_lookups(io, root, &assets).await?.iter().map(|lookup| lookup.asset));
    let idle =
        (0..assets.len()).rev().filter(|index| is_placeable(&assets[*index]) && !sought.contains(index));
    let removal = |index: usize| Operation::Remove { path: Pointer::root().child("assets").child(index) };
    descriptor.patched(&Vec::from_iter(idle.map(removal))).map(Some)
}
