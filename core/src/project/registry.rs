//! The descriptor's `assets`. Each change is a transaction, so it is undone and saved with all other edits.

use super::copy_set::CopySet;
use super::entities::setting;
use super::scaffold::not_a_project;
use crate::document::{Asset, Descriptor, Kind, VGE_LEVEL_SUFFIX};
use crate::graph::{Graph, Options, Places};
use crate::hash::Entropy;
use crate::job::{Io, Part, Step};
use crate::json::{Json, Operation, Pointer, quote};
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{Code, Error, Problem, Result, first_of};
use crate::reference::ResourceId;
use crate::workspace::{Change, Snapshot, Transaction};

/// The kind of an asset that is not one of our documents, by its suffix.
const KINDS: [(&str, &[&str]); 6] = [
    ("level", &[".world", VGE_LEVEL_SUFFIX]),
    ("script", &[".lua", ".luau", ".js", ".ts", ".py", ".rhai", ".wren", ".bb"]),
    ("vox", &[".vox"]),
    ("model", &[".gltf", ".glb", ".obj", ".fbx", ".b3d", ".x", ".3ds"]),
    ("texture", &[".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".dds", ".ktx2", ".exr", ".hdr"]),
    ("audio", &[".wav", ".ogg", ".mp3", ".flac"]),
];

/// A file to add to a project's registry.
///
/// ```
/// use scenekeep_core::HostPath;
/// use scenekeep_core::project::NewAsset;
///
/// let gate = NewAsset::new(HostPath::new("/downloads/kit/gate.gltf")).named("Gate").in_folder("assets/kit".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct NewAsset {
    file: HostPath,
    name: Option<String>,
    kind: Option<String>,
    folder: Option<ProjectPath>,
    root: Option<HostPath>,
}

impl NewAsset {
    /// A file anywhere on the host. One that is in the project already is registered where it lies.
    pub fn new(file: HostPath) -> Self {
        Self { file, name: None, kind: None, folder: None, root: None }
    }

    /// Sets the asset's name. Otherwise it is the file's, without its suffix.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets the asset's kind. Otherwise its suffix tells it.
    #[must_use]
    pub fn of_kind(self, kind: impl Into<String>) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// Says where the copy goes. Otherwise it is `levels`, `scripts` or `assets`, by its kind.
    #[must_use]
    pub fn in_folder(self, folder: ProjectPath) -> Self {
        Self { folder: Some(folder), ..self }
    }

    /// Lets sidecars be anywhere in `root`. Otherwise they must be in the file's project, or at or below its folder.
    #[must_use]
    pub fn within(self, root: HostPath) -> Self {
        Self { root: Some(root), ..self }
    }
}

/// An import that has been worked out. Nothing changes until its transaction is staged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssetImport {
    /// The asset's id: that of the document if the file is one, or else a new one.
    pub id: String,
    /// Where the file is in the project.
    pub path: ProjectPath,
    /// Copies the files and adds the asset.
    pub transaction: Transaction,
    /// Warnings.
    pub problems: Vec<Problem>,
}

impl Snapshot {
    /// The project's descriptor, with its staged changes if it is open.
    pub fn descriptor(&self) -> Option<Descriptor<'_>> {
        let root = self.graph().root();
        self.document(&root.descriptor_path)
            .map(|document| Descriptor::new(document.value()))
            .or_else(|| root.descriptor())
    }

    /// The file of the project's default level, if the descriptor is open and that file exists.
    pub fn default_level(&self) -> Option<&ProjectPath> {
        self.graph().target(&self.graph().root().descriptor_path, &self.descriptor()?.default_level()?)
    }

    /// The registry, in the order written.
    pub fn assets(&self) -> impl Iterator<Item = Asset<'_>> {
        self.descriptor().and_then(Descriptor::assets).into_iter().flat_map(|list| list.iter())
    }

    /// The asset with this id. In a UUID, case does not matter.
    pub fn asset(&self, id: &str) -> Option<Asset<'_>> {
        self.assets().find(|asset| has_id(*asset, id))
    }

    /// The transaction that gives an asset another name. Its id and its file stay; [`move_path`](super::move_path) moves that.
    pub fn renaming_asset(&self, id: &str, name: &str) -> Result<Transaction, Problem> {
        let rename = |asset: Pointer| Operation::Add { path: asset.child("name"), value: Json::string(name) };
        self.changing_asset(id, format!("Rename an asset to {name}"), rename)
    }

    /// The transaction that takes an asset out of the registry. Its file stays, since documents may name it.
    pub fn removing_asset(&self, id: &str) -> Result<Transaction, Problem> {
        self.changing_asset(id, "Remove an asset".into(), |path| Operation::Remove { path })
    }

    fn changing_asset(
        &self,
        id: &str,
        label: String,
        change: impl FnOnce(Pointer) -> Operation,
    ) -> Result<Transaction, Problem> {
        let path = self.graph().root().descriptor_path.clone();
        let descriptor = self.descriptor().ok_or_else(|| not_a_project(self.graph().root().folder()))?;
        let (at, asset) = find_asset(descriptor, id).map_err(|problem| problem.in_file(&path))?;
        // The list may have changed by the time that this is staged.
        let is_same = Operation::Test { path: at.clone(), value: asset.value().to_json() };
        Ok(Transaction::new(label).with(Change::patch(path, vec![is_same, change(at)])))
    }

    /// Works out the import of a file. It is copied in with its sidecars, in the layout that they have. A file that the
    /// project has at that path with the same content is shared, and one with other content is `destination-exists`.
    pub fn importing_asset(&self, asset: NewAsset, entropy: Entropy) -> Step<Result<AssetImport>> {
        let snapshot = self.clone();
        Step::start(async move |io| snapshot.import(&io, asset, entropy).await)
    }

    async fn import(&self, io: &Io, asset: NewAsset, entropy: Entropy) -> Result<AssetImport> {
        let root = self.graph().root();
        let descriptor = self.descriptor().ok_or_else(|| not_a_project(&root.location.folder))?;
        let kind = asset.kind.clone().unwrap_or_else(|| kind_of(asset.file.name()).into());
        let own_id = |graph: &Graph, path: &ProjectPath| graph.document(path)?.header().id();
        let (path, id, mut changes, problems) = match root.location.place(io, &asset.file).await {
            Ok(path) => {
                let (mut graph, mut finder) = (self.graph().clone(), self.graph().finder());
                let path = finder.find(io, &path).await?;
                graph.reach(io, &mut finder, vec![path.clone()]).await?;
                (path.clone(), own_id(&graph, &path), Vec::new(), Vec::new())
            }
            Err(_) => {
                let mut options = Options::default();
                options.root = asset.root.clone();
                let copy_set = CopySet::of_file(io, &asset.file, &options).await?;
                let source = copy_set.graph.roots().next().cloned().unwrap_or_default();
                let folder = asset.folder.clone().unwrap_or_else(|| usual_folder(&kind));
                let holds_all =
                    |top: &ProjectPath| copy_set.files.iter().all(|file| file.below(top).is_some());
                let top = source.folders().filter(holds_all).last().unwrap_or_default();
                let places = |path: &ProjectPath| {
                    path.below(&top).map_or_else(|| path.clone(), |rest| folder.child(rest))
                };
                let changes = self.copies(io, &copy_set, &places).await?;
                (places(&source), own_id(&copy_set.graph, &source), changes, copy_set.problems.clone())
            }
        };
        if let Some(registered) = self.assets().find(|asset| asset.path().as_deref() == Some(path.as_str())) {
            let message = format!(
                "it is the asset `{}` already",
                registered.id().or(registered.name()).unwrap_or_default()
            );
            return Err(Problem::error(Code::DestinationExists, message, "Use that asset.")
                .in_file(path)
                .into());
        }

        let id = id.unwrap_or_else(|| ResourceId::new(entropy)).to_string();
        let name = asset.name.unwrap_or_else(|| stem(path.name()).into());
        let entry = asset_entry(&id, &name, &kind, &path)?;
        let add = setting(descriptor.value(), &Pointer::from_iter(["assets", "-"]), entry)?;
        changes.push(Change::patch(root.descriptor_path.clone(), vec![add]));
        let transaction =
            changes.into_iter().fold(Transaction::new(format!("Import {name}")), Transaction::with);
        Ok(AssetImport { id, path, transaction, problems })
    }

    /// The changes that put each file of the set at its place, unless it is there.
    async fn copies(&self, io: &Io, copy_set: &CopySet, places: Places<'_>) -> Result<Vec<Change>> {
        let (mut changes, mut clashes) = (Vec::new(), Vec::new());
        let targets: Vec<_> = copy_set.files.iter().map(places).collect();
        let present = self.graph().finder().kinds(io, &targets).await;
        for ((path, target), present) in copy_set.files.iter().zip(targets).zip(present) {
            let source = copy_set.graph.root.folder().at(path);
            let rewritten = copy_set.rewritten(io, path, places).await?;
            if present.map_err(|problem| problem.in_file(&target))?.is_none() {
                changes.push(match rewritten {
                    Some(content) => Change::bytes(target, io.read_parts(&content).await?).creating(),
                    None => Change::copy_in(target, source),
                });
                continue;
            }
            let content = rewritten.unwrap_or_else(|| vec![Part::file(source)]);
            let there = self.content(&target).map(|content| Part::Bytes(content.to_bytes()));
            let there = there.unwrap_or_else(|| Part::file(self.graph().root().folder().at(&target)));
            if io.summarize(&content).await? != io.summarize(&[there]).await? {
                let (message, hint) =
                    ("the project has another file of this name", "Import it into another folder.");
                clashes.push(Problem::error(Code::DestinationExists, message, hint).in_file(target));
            }
        }
        Error::unless_clean(clashes).map(|_| changes)
    }
}

/// Returns the asset that `wanted` is the id of, or else the path or the name of, with its place in the descriptor.
pub(super) fn find_asset<'a>(
    descriptor: Descriptor<'a>,
    wanted: &str,
) -> Result<(Pointer, Asset<'a>), Problem> {
    let items = descriptor.assets().into_iter().flat_map(|assets| assets.value().items());
    let assets = Vec::from_iter(items.map(Asset::new).enumerate());
    let by_id = assets.iter().find(|(_, asset)| has_id(*asset, wanted));
    let by_path = || assets.iter().find(|(_, asset)| asset.path().as_deref() == Some(wanted));
    let named = Vec::from_iter(assets.iter().filter(|(_, asset)| asset.name().as_deref() == Some(wanted)));
    let message = match (by_id.or_else(by_path), &named[..]) {
        (Some(&(index, asset)), _) | (None, &[&(index, asset)]) => {
            return Ok((Pointer::root().child("assets").child(index), asset));
        }
        (None, []) => format!("no asset has the id, path or name `{wanted}`"),
        (None, several) => {
            let paths = Vec::from_iter(several.iter().filter_map(|(_, asset)| asset.path()));
            format!("several assets have the name `{wanted}`: {}", first_of(&paths).unwrap_or_default())
        }
    };
    Err(Problem::error(Code::MissingFile, message, "Give an asset's `id`, or its path from the root."))
}

/// An entry for the descriptor's `assets`.
pub(super) fn asset_entry(id: &str, name: &str, kind: &str, path: &ProjectPath) -> Result<Json, Problem> {
    let [id, name, kind, path] = [id, name, kind, path.as_str()].map(quote);
    Json::parse(format!(r#"{{"id": {id}, "name": {name}, "kind": {kind}, "path": {path}}}"#))
}

/// Where an asset of this kind is copied to, unless the caller says.
pub(super) fn usual_folder(kind: &str) -> ProjectPath {
    ProjectPath::root().child(match kind {
        "level" => "levels",
        "script" => "scripts",
        _ => "assets",
    })
}

fn has_id(asset: Asset<'_>, id: &str) -> bool {
    asset.id().is_some_and(|own| own == id || ResourceId::parse(id).is_some() && own.eq_ignore_ascii_case(id))
}

/// The kind of asset that a file's name shows. It is `file` if that shows none.
pub(super) fn kind_of(name: &str) -> &'static str {
    let listed = KINDS
        .iter()
        .find(|(_, suffixes)| suffixes.iter().any(|suffix| has_suffix(name, suffix)))
        .map(|(kind, _)| *kind);
    listed.or_else(|| Kind::from_file_name(name).map(Kind::name)).unwrap_or("file")
}

pub(super) fn stem(name: &str) -> &str {
    let end = if has_suffix(name, VGE_LEVEL_SUFFIX) {
        Some(name.len() - VGE_LEVEL_SUFFIX.len())
    } else {
        name.rfind('.')
    };
    &name[..end.filter(|end| *end > 0).unwrap_or(name.len())]
}
