//! Reading a Godot project as its editor's scan does.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::godot::{self, Preset, Summary};
use crate::graph::finder::Need;
use crate::graph::load::BATCH;
use crate::graph::{Body, Finder, GODOT_PRESETS, GODOT_PROJECT, Graph, Want, Wanted, read_whole};
use crate::job::{Entry, EntryKind, Io, Stage};
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{Finding, GlobSet, Role, Uid};

/// What Godot's editor knows of a project once it has scanned it.
#[derive(Default)]
pub(crate) struct GodotProject {
    pub folder: ProjectPath,
    /// The files that Godot sees, sorted: none that is hidden, below a `.gdignore` or in another project.
    pub files: Vec<ProjectPath>,
    pub has_main_scene: bool,
    /// Whether it is for Godot 3 or earlier.
    pub(super) is_legacy: bool,
    pub(super) presets: Vec<Preset>,
    /// The content of each of `files`, so that none is read twice.
    pub(in crate::graph) bodies: FxHashMap<ProjectPath, Body>,
    /// Each file's uid, and the file in which that is written.
    pub(super) uids: FxHashMap<ProjectPath, (Uid, ProjectPath)>,
    owners: FxHashMap<Uid, Vec<ProjectPath>>,
    /// The scripts that declare each global name.
    pub(super) classes: FxHashMap<String, Vec<ProjectPath>>,
    /// The files by their name alone. Few projects ask.
    by_name: OnceLock<FxHashMap<String, Vec<ProjectPath>>>,
    /// By its old path, each file that has moved since it was imported, and each folder that moved with one.
    pub(super) moved: FxHashMap<ProjectPath, ProjectPath>,
    /// The source of each file that importing generates.
    pub(super) generated: FxHashMap<ProjectPath, ProjectPath>,
}

/// The file that a `.import` or `.uid` file describes.
pub(crate) fn companion_owner(path: &ProjectPath) -> Option<ProjectPath> {
    described_by(path).map(|owner| ProjectPath::root().child(owner))
}

pub(super) fn described_by(companion: &ProjectPath) -> Option<&str> {
    let owner =
        GodotProject::COMPANION_SUFFIXES.iter().find_map(|suffix| companion.as_str().strip_suffix(suffix))?;
    (!owner.is_empty() && !owner.ends_with('/')).then_some(owner)
}

/// What the paths of the files beside and below `path` start with.
pub(super) fn folder_start(path: &ProjectPath) -> &str {
    &path.as_str()[..path.as_str().len() - path.name().len()]
}

struct SeenByGodot;

impl Wanted for SeenByGodot {
    fn file(&self, path: &ProjectPath) -> bool {
        !path.name().starts_with('.')
    }

    fn folder(&self, _: &ProjectPath) -> bool {
        true
    }

    fn other_project(&self, _: &ProjectPath) -> bool {
        true
    }

    fn enters(&self, entries: &[Entry]) -> bool {
        !entries.iter().any(|entry| entry.name == GodotProject::IGNORE_MARKER || entry.name == GODOT_PROJECT)
    }
}

impl GodotProject {
    pub const COMPANION_SUFFIXES: [&str; 2] = [".import", ".uid"];
    /// Godot neither imports nor exports what is in a folder that has this file.
    pub const IGNORE_MARKER: &str = ".gdignore";

    async fn read(io: &Io, graph: &Graph, finder: &mut Finder, folder: ProjectPath) -> Result<Self, Problem> {
        let root = &graph.root;
        let (mut files, _) = finder.walk_from(io, &folder, &SeenByGodot, &GlobSet::default()).await;
        files.retain(|path| !finder.link_target(path).is_some_and(ProjectPath::is_hidden));
        let count = files.len() as u64;
        let allowed = root.rules.limits.allow(Limit::Files, count, "files");
        allowed.map_err(|problem| problem.in_file(folder.child(GODOT_PROJECT)))?;

        let mut project = Self { folder: folder.clone(), ..Self::default() };
        project.bodies.reserve(files.len());
        for batch in files.chunks(BATCH) {
            io.check_cancelled()?;
            io.report(Stage::Reading, project.bodies.len() as u64, count);
            let want =
                |path: &ProjectPath| Want { godot: Some(folder.clone()), ..graph.new_want(path, true) };
            let bodies = root.load(io, &Vec::from_iter(batch.iter().map(want)), graph.document_bytes).await?;
            project.bodies.extend(batch.iter().cloned().zip(bodies));
        }
        files.iter().for_each(|path| project.index(path));
        project.owners.values_mut().for_each(|owners| owners.sort_unstable());
        project.files = files;

        // A file that can't be read is a problem of its node.
        for name in [GODOT_PROJECT, GODOT_PRESETS] {
            let Some(path) = project.file(&folder.child(name)) else { continue };
            match read_whole(io, root.location.folder.at(path), &root.rules.limits).await {
                Ok(bytes) if name == GODOT_PRESETS => project.presets = godot::presets(&bytes),
                Ok(bytes) => {
                    Summary { has_main_scene: project.has_main_scene, is_legacy: project.is_legacy } =
                        Summary::of(&bytes)
                }
                Err(_) => {}
            }
        }
        Ok(project)
    }

    fn index(&mut self, path: &ProjectPath) {
        let Body::Scanned { findings, places, .. } = self.bodies[path].clone() else { return };
        let Some(owner) = described_by(path).map_or(Some(path), |owner| self.file(owner)).cloned() else {
            return;
        };
        let mut references = places.iter().filter_map(|(finding, _)| finding.reference());
        if owner != *path
            && let Some(source) = references.find(|reference| reference.role == Role::Source)
            && let Ok(old) = source.path_from(&self.folder)
            && self.file(&old).is_none()
        {
            self.note_move(old, owner.clone());
        }
        for finding in findings.keys() {
            match finding {
                Finding::Uid(uid) if !self.uids.contains_key(&owner) => {
                    self.uids.insert(owner.clone(), (*uid, path.clone()));
                    self.owners.entry(*uid).or_default().push(owner.clone());
                }
                Finding::GlobalName(name) => {
                    self.classes.entry(name.clone()).or_default().push(owner.clone())
                }
                Finding::Reference(output) if output.role == Role::Optional && owner != *path => {
                    let output = output.path_from(&self.folder).ok();
                    self.generated.extend(output.map(|output| (output, owner.clone())));
                }
                _ => {}
            }
        }
    }

    fn note_move(&mut self, mut old: ProjectPath, mut new: ProjectPath) {
        while old != new {
            self.moved.insert(old.clone(), new.clone());
            if old.name() != new.name() {
                break;
            }
            (old, new) = (old.folder(), new.folder());
        }
    }

    /// The file at `path`, if Godot sees one.
    pub fn file(&self, path: &(impl std::borrow::Borrow<str> + ?Sized)) -> Option<&ProjectPath> {
        self.bodies.get_key_value::<str>(path.borrow()).map(|(path, _)| path)
    }

    /// The files whose path from the root starts so.
    pub fn starting_with<'a>(&'a self, start: &str) -> &'a [ProjectPath] {
        let rest = &self.files[self.files.partition_point(|path| path.as_str() < start)..];
        &rest[..rest.partition_point(|path| path.as_str().starts_with(start))]
    }

    /// The files that have this name, in any folder.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &ProjectPath> + use<'_> {
        let index = || {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            self.files
                .iter()
                .for_each(|file| by_name.entry(file.name().into()).or_default().push(file.clone()));
            by_name
        };
        self.by_name.get_or_init(index).get(name).into_iter().flatten()
    }

    pub(super) fn owners(&self, uid: Uid) -> &[ProjectPath] {
        self.owners.get(&uid).map_or(&[], Vec::as_slice)
    }

    pub(super) fn companions(&self, file: &ProjectPath) -> impl Iterator<Item = &ProjectPath> {
        Self::COMPANION_SUFFIXES
            .iter()
            .filter_map(|suffix| self.file([file.as_str(), suffix].concat().as_str()))
    }

    /// Whether `path` is a `.import` or `.uid` file whose own file is gone. Godot pays it no heed.
    pub fn is_orphan(&self, path: &ProjectPath) -> bool {
        described_by(path).is_some_and(|owner| self.file(owner).is_none()) && self.file(path).is_some()
    }

    /// How the project spells `path`.
    pub(super) fn res_path(&self, path: &ProjectPath) -> String {
        format!("res://{}", path.relative_to(&self.folder))
    }
}

impl Finder {
    /// The `.gdignore` files in the folders above any of `files`.
    pub(crate) async fn ignore_markers(&mut self, io: &Io, files: Vec<&ProjectPath>) -> Vec<ProjectPath> {
        let folders = BTreeSet::from_iter(files.into_iter().flat_map(ProjectPath::folders));
        let markers = Vec::from_iter(folders.iter().map(|folder| folder.child(GodotProject::IGNORE_MARKER)));
        let kinds = self.kinds(io, &markers).await;
        let found = markers.into_iter().zip(kinds).filter(|(_, kind)| *kind == Ok(Some(EntryKind::File)));
        found.map(|(marker, _)| marker).collect()
    }

    /// The nearest folder at or above `folder` that has a `project.godot`.
    fn godot_folder(&self, folder: &ProjectPath) -> Result<Option<ProjectPath>, Need> {
        let mut folder = folder.clone();
        loop {
            let settings = self.listing(&folder)?.ok().and_then(|listing| listing.get(GODOT_PROJECT));
            if settings.is_some_and(|entry| entry.kind != EntryKind::Folder) {
                return Ok(Some(folder));
            }
            if folder.is_root() {
                return Ok(None);
            }
            folder = folder.folder();
        }
    }
}

impl Graph {
    /// Takes each Godot project that holds one of `files` to have no files and no uids, so that names go by their paths alone.
    pub(crate) async fn assume_empty_godot_projects(&mut self, io: &Io, files: &[&ProjectPath]) {
        let folders = Vec::from_iter(BTreeSet::from_iter(files.iter().map(|file| file.folder())));
        for folder in self.finder().answer(io, &folders, Finder::godot_folder).await.into_iter().flatten() {
            let project = GodotProject { folder: folder.clone(), ..GodotProject::default() };
            Arc::make_mut(&mut self.godot).insert(folder, Arc::new(project));
        }
    }

    /// Reads each Godot project that holds one of `files`, unless that is done.
    pub(crate) async fn read_godot_projects(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        files: &[&ProjectPath],
    ) -> Result<(), Problem> {
        let runs = files.chunk_by(|a, b| folder_start(a) == folder_start(b));
        let folders: Vec<_> = runs.map(|run| run[0].folder()).collect();
        for folder in finder.answer(io, &folders, Finder::godot_folder).await.into_iter().flatten() {
            if !self.godot.contains_key(&folder) {
                let project = GodotProject::read(io, self, finder, folder.clone()).await?;
                Arc::make_mut(&mut self.godot).insert(folder, Arc::new(project));
            }
        }
        Ok(())
    }
}
