//! `import`: copies files into a project with all that they need, and registers them, in one save.

use std::collections::{BTreeMap, BTreeSet};

use super::assets::{RegisteredAsset, assets_of, open_project, registering};
use super::kit::{Kit, Selection};
use super::new_document::creation_problems;
use super::registry::{asset_entry, kind_of, stem, usual_folder};
use crate::document::Asset;
use crate::graph::{Finder, Options, Purpose, Root, name_problems};
use crate::hash::Entropy;
use crate::job::{EntryKind, Io, Part, Step};
use crate::json::Json;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{self, Code, Error, Problem, Result, Severity, finalize};
use crate::reference::ResourceId;
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit};
use crate::time::Moment;

const ARCHIVES: [&str; 5] = [".zip", ".7z", ".rar", ".tar.gz", ".unitypackage"];
/// The words of folders that say nothing of which kit they are in, such as `GLB format`.
const COMMON_WORDS: [&str; 12] =
    ["", "assets", "fbx", "format", "glb", "gltf", "meshes", "model", "models", "obj", "source", "textures"];

/// What an import can be told.
#[derive(Clone, Debug, Default)]
pub struct ImportSettings {
    folder: Option<HostPath>,
    within: Option<HostPath>,
}

impl ImportSettings {
    /// Says which folder of the project the copies go to. Otherwise it is `assets`, `levels` or `scripts`, by their kind.
    #[must_use]
    pub fn in_folder(self, folder: HostPath) -> Self {
        Self { folder: Some(folder), ..self }
    }

    /// Lets sidecars be any file in `folder`. Otherwise they are in the file's own project, or at most two folders above the file.
    #[must_use]
    pub fn within(self, folder: HostPath) -> Self {
        Self { within: Some(folder), ..self }
    }
}

/// What an import does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportedFiles {
    /// The new entries of the registry.
    pub registered: Vec<RegisteredAsset>,
    /// The entries of the files that were imported before.
    pub known: Vec<RegisteredAsset>,
    /// The new files, sorted. A file that the project has already is shared, and is not among them.
    pub copied: Vec<ProjectPath>,
    /// Warnings and notes.
    pub problems: Vec<Problem>,
}

/// An import that has been worked out. Show [`imported`](Self::imported) to the user, then [`commit`](Self::commit) it or drop it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportPlan {
    /// What it does.
    pub imported: ImportedFiles,
    save: SavePlan,
}

/// Works out the import of files and folders into the project that holds `project`, and writes nothing.
///
/// Each file keeps its place beside its sidecars, and its names for them are corrected. Nothing is replaced: a file that is there
/// with the same content is shared, and a kit that would meet one with other content gets a folder of its own. What lies in the
/// project already is only registered.
pub fn plan_import(
    project: HostPath,
    files: Vec<HostPath>,
    settings: ImportSettings,
    options: Options,
    entropy: Entropy,
) -> Step<Result<ImportPlan, SaveError>> {
    Step::start(async move |io| {
        let folder = Root::of_folder(&io, project, &options).await?;
        let read = || ImportPlan::read(&io, &folder, &files, &settings, &options, entropy);
        Ok(ReadLock::around(&io, &folder, read).await??)
    })
}

/// Carries out what [`plan_import`] works out.
pub fn import_files(
    project: HostPath,
    files: Vec<HostPath>,
    settings: ImportSettings,
    options: Options,
    moment: Moment,
) -> Step<Result<ImportedFiles, SaveError>> {
    Step::start(async move |io| {
        let plan = io.run(plan_import(project, files, settings, options, moment.entropy.derive(1))).await?;
        commit(&io, plan.save, moment).await.map(|_| plan.imported)
    })
}

impl ImportPlan {
    /// Carries the import out.
    pub fn commit(self, moment: Moment) -> Step<Result<ImportedFiles, SaveError>> {
        Step::start(async move |io| commit(&io, self.save, moment).await.map(|_| self.imported))
    }

    async fn read(
        io: &Io,
        folder: &HostPath,
        files: &[HostPath],
        settings: &ImportSettings,
        options: &Options,
        entropy: Entropy,
    ) -> Result<Self> {
        let (root, descriptor) = open_project(io, folder, options).await?;
        let known =
            assets_of(&descriptor).map(|asset| (asset.path().unwrap_or_default().into_owned(), asset.into()));
        let mut copier =
            Copier { io, root: &root, known: known.collect(), copies: BTreeMap::new(), problems: Vec::new() };
        let into = match &settings.folder {
            Some(folder) => Some(root.location.place(io, folder).await?),
            None => None,
        };
        let mut assets = BTreeMap::new();
        for selection in selections(io, files).await? {
            assets.extend(copier.add(&selection, into.as_ref(), settings.within.as_ref(), options).await?);
        }

        let Copier { known, copies, mut problems, .. } = copier;
        let mut ids =
            BTreeSet::from_iter(known.values().filter_map(|asset| Some(asset.id.as_ref()?.to_lowercase())));
        let (mut imported, mut entries) = (ImportedFiles::default(), Vec::<Json>::new());
        for ((path, own_id), index) in assets.into_iter().zip(0..) {
            if let Some(asset) = known.get(path.as_str()) {
                imported.known.push(asset.clone());
                continue;
            }
            let id = own_id.filter(|id| ids.insert(id.clone()));
            let id = id.unwrap_or_else(|| ResourceId::new(entropy.derive(index)).to_string());
            let entry = asset_entry(&id, stem(path.name()), kind_of(path.name()), &path)?;
            imported.registered.push(Asset::new(entry.value()).into());
            entries.push(entry);
        }
        problem::sort(&mut problems);
        imported.problems = finalize(problems, options.strict)?;
        imported.copied = copies.keys().cloned().collect();
        let mut save = SavePlan::new(root.folder().clone());
        save.changes.extend(copies.into_iter().map(|(path, content)| FileChange::Create { path, content }));
        save.changes.extend(registering(&root, entries)?);
        Ok(Self { imported, save })
    }
}

/// Each folder among `files`, and the files by their folders, with links followed.
async fn selections(io: &Io, files: &[HostPath]) -> Result<Vec<Selection>, Problem> {
    let (mut selections, mut by_folder) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    let (found, real) = (io.follow(files.to_vec()).await, io.locate(files.to_vec()).await);
    for ((file, found), real) in files.iter().zip(found).zip(real) {
        let (kind, real) = found
            .and_then(|(_, found)| Ok((found.kind, real?)))
            .map_err(|failure| failure.problem("open it", file))?;
        match real.folder().filter(|_| kind != EntryKind::Folder) {
            None => selections.push(Selection { folder: real, names: Vec::new() }),
            Some(_) if ARCHIVES.iter().any(|suffix| has_suffix(real.name(), suffix)) => {
                let hint = "Unpack it, and import the folder.";
                return Err(Problem::error(Code::Unsupported, "it is an archive", hint).in_file(file));
            }
            Some(folder) => by_folder.entry(folder).or_default().push(real.name().into()),
        }
    }
    selections.extend(by_folder.into_iter().map(|(folder, names)| Selection { folder, names }));
    Ok(selections)
}

type Copies = BTreeMap<ProjectPath, Vec<Part>>;

/// Finds a place in the project for one kit after another.
struct Copier<'a> {
    io: &'a Io,
    root: &'a Root,
    /// The registry, by path.
    known: BTreeMap<String, RegisteredAsset>,
    copies: Copies,
    problems: Vec<Problem>,
}

/// Where a path of `kit` is when the kit's top is at `folder`.
fn placed(kit: &Kit, folder: &ProjectPath, path: &ProjectPath) -> ProjectPath {
    match path.below(&kit.top) {
        Some("") => folder.clone(),
        Some(rest) => folder.child(rest),
        None => path.clone(),
    }
}

/// The name of the innermost folder at or above `folder` that tells one kit from another.
fn telling_name(folder: &HostPath) -> String {
    let is_telling = |name: &str| {
        let mut words = name.split(|letter: char| !letter.is_alphanumeric());
        !name.starts_with('.') && words.any(|word| !COMMON_WORDS.contains(&&*word.to_lowercase()))
    };
    let mut folders = std::iter::successors(Some(folder.clone()), HostPath::folder);
    folders.find(|folder| is_telling(folder.name())).map_or("kit".into(), |folder| folder.name().into())
}

impl Copier<'_> {
    /// Plans a selection's copies. It returns the paths of its assets in the project, each with its document's id.
    async fn add(
        &mut self,
        selection: &Selection,
        into: Option<&ProjectPath>,
        within: Option<&HostPath>,
        options: &Options,
    ) -> Result<Vec<(ProjectPath, Option<String>)>> {
        let is_inside = selection.folder.inside(&self.root.location.real).is_some();
        let kit = if is_inside {
            Kit::read(self.io, self.root.clone(), selection, false).await?
        } else {
            Kit::open(self.io, selection, within).await?
        };
        let mut folder = kit.top.clone();
        if !is_inside {
            let most = if options.force { Severity::Warning } else { Severity::Error };
            let graded = |problem: &Problem| problem.clone().as_a(problem.severity.min(most));
            self.problems.extend(kit.problems.iter().map(graded));
        }
        if kit.assets.is_empty() {
            let message = "the folder holds no model, media, script or document";
            let problem = Problem::error(Code::MissingFile, message, "To import any other file, name it.");
            self.problems.push(problem.in_file(&selection.folder));
        } else if !is_inside {
            folder = self.choose_folder(&kit, selection.names.is_empty(), into).await?;
        }
        Ok(kit.assets.iter().map(|asset| (placed(&kit, &folder, asset), kit.id_of(asset))).collect())
    }

    /// Plans the copies into the first folder where they meet no other file, and returns it.
    async fn choose_folder(
        &mut self,
        kit: &Kit,
        is_folder: bool,
        into: Option<&ProjectPath>,
    ) -> Result<ProjectPath> {
        let first = &kit.assets[0];
        let usual = usual_folder(kind_of(first.name()));
        let is_mixed = kit.assets.iter().any(|asset| usual_folder(kind_of(asset.name())) != usual);
        let home = into.cloned().unwrap_or_else(|| if is_mixed { usual_folder("file") } else { usual });
        self.require_portable(kit, &home).await?;

        // An earlier import of the same files may have been moved since.
        let ending = format!("/{}", first.below(&kit.top).unwrap_or_default());
        let earlier =
            self.known.keys().filter(|_| into.is_none()).filter_map(|path| path.strip_suffix(&ending));
        for folder in Vec::from_iter(earlier.filter_map(|folder| ProjectPath::new(folder).ok())) {
            if self.copies_into(kit, &folder).await?.is_ok_and(|copies| copies.is_empty()) {
                return Ok(folder);
            }
        }
        let top = kit.host_path(&kit.top);
        let (own_name, name) = (top.name().trim_start_matches('.'), telling_name(&top));
        let mut folder = if is_folder && !own_name.is_empty() { home.child(own_name) } else { home.clone() };
        let (mut number, mut first_clash) = (0, None);
        loop {
            match self.copies_into(kit, &folder).await? {
                Ok(copies) => {
                    if let Some(clash) = first_clash.filter(|_| !copies.is_empty()) {
                        let message =
                            format!("the project has another file here, so the import goes to `{folder}`");
                        let hint = "To update a file, overwrite it. An import replaces nothing.";
                        self.problems.push(
                            Problem::new(Severity::Note, Code::DestinationExists, message, hint)
                                .in_file(clash),
                        );
                    }
                    self.copies.extend(copies);
                    return Ok(folder);
                }
                Err(clash) => _ = first_clash.get_or_insert(clash),
            }
            number += 1;
            folder = home.child(&if number == 1 { name.clone() } else { format!("{name}-{number}") });
        }
    }

    /// Refuses what no choice of a folder in `home` would put right.
    async fn require_portable(&self, kit: &Kit, home: &ProjectPath) -> Result<()> {
        let probe = [home.child("scenekeep-import")];
        let mut problems =
            creation_problems(self.io, self.root, &probe, self.copies.keys().chain(&probe)).await;
        problems.iter_mut().for_each(|problem| problem.path = home.to_string());
        let places = Vec::from_iter(kit.layout.keys().map(|place| placed(kit, &ProjectPath::root(), place)));
        let top = kit.host_path(&kit.top);
        problems.extend(
            name_problems(&places).into_iter().map(|(place, problem)| problem.in_file(top.at(&place))),
        );
        Error::unless_clean(problems).map(drop)
    }

    /// The files that `folder` lacks of the kit, or else the path of another file that is in the way.
    async fn copies_into(&self, kit: &Kit, folder: &ProjectPath) -> Result<Result<Copies, String>, Problem> {
        let (io, places) = (self.io, |path: &ProjectPath| placed(kit, folder, path));
        let targets = Vec::from_iter(kit.layout.keys().map(places));
        let blocked = creation_problems(io, self.root, &targets, self.copies.keys().chain(&targets)).await;
        let present = Finder::new(self.root, Purpose::Edit).kinds(io, &targets).await;
        io.take_failed_read().map_or(Ok(()), Err)?;
        if let Some(problem) = blocked.into_iter().next() {
            let is_clash =
                matches!(problem.code, Code::CaseCollision | Code::DestinationExists | Code::DirectoryLink);
            return if is_clash { Ok(Err(problem.path.clone())) } else { Err(problem) };
        }
        let mut copies = Copies::new();
        for ((source, target), present) in kit.layout.values().zip(targets).zip(present) {
            let content = kit.content(io, source, &places).await?;
            let on_disk = present?.map(|_| vec![Part::file(self.root.folder().at(&target))]);
            match self.copies.get(&target).or(on_disk.as_ref()) {
                Some(there) if io.summarize(there).await? != io.summarize(&content).await? => {
                    return Ok(Err(target.to_string()));
                }
                Some(_) => {}
                None => _ = copies.insert(target, content),
            }
        }
        Ok(Ok(copies))
    }
}
