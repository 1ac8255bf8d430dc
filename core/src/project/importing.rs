//! `import`: copies files into a project with all that they need, and registers them, in one save.

use std::collections::{BTreeMap, BTreeSet};

use super::assets::{RegisteredAsset, assets_of, open_project, registering};
use super::import_copies::Copier;
use super::kit_search::Selection;
use super::registry::{asset_entry, kind_of, stem};
use crate::document::Asset;
use crate::graph::{Options, Root};
use crate::hash::Entropy;
use crate::job::{EntryKind, Io, Step};
use crate::json::Json;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{self, Code, Problem, Result, finalize};
use crate::reference::ResourceId;
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit};
use crate::time::Moment;

const ARCHIVES: [&str; 5] = [".zip", ".7z", ".rar", ".tar.gz", ".unitypackage"];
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
