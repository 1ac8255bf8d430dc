//! Where an import's copies go.

use std::collections::{BTreeMap, BTreeSet};

use super::assets::RegisteredAsset;
use super::kit::Kit;
use super::kit_search::Selection;
use super::new_document::creation_problems;
use super::registry::{kind_of, usual_folder};
use crate::graph::{Finder, Graph, Options, Purpose, Root, name_problems};
use crate::job::{EntryKind, Io, Part};
use crate::path::{HostPath, ProjectPath, is_notice};
use crate::problem::{Code, Error, Problem, Result, Severity};

/// The words of folders that say nothing of which kit they are in, such as `GLB format`.
const COMMON_WORDS: [&str; 12] =
    ["", "assets", "fbx", "format", "glb", "gltf", "meshes", "model", "models", "obj", "source", "textures"];

type Copies = BTreeMap<ProjectPath, Vec<Part>>;

/// Finds a place in the project for one kit after another.
pub(super) struct Copier<'a> {
    pub io: &'a Io,
    pub root: &'a Root,
    /// The registry, by path.
    pub known: BTreeMap<String, RegisteredAsset>,
    pub copies: Copies,
    pub problems: Vec<Problem>,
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
    pub async fn add(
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
            if into.is_none()
                && let Some(paths) = self.earlier_import(&kit).await?
            {
                return Ok(paths.into_iter().map(|path| (path, None)).collect());
            }
            folder = self.choose_folder(&kit, selection.names.is_empty(), into).await?;
        }
        Ok(kit.assets.iter().map(|asset| (placed(&kit, &folder, asset), kit.id_of(asset))).collect())
    }

    /// Returns the paths of the kit's assets, if the project has all of the kit already. Its files may have been moved since.
    async fn earlier_import(&self, kit: &Kit) -> Result<Option<Vec<ProjectPath>>, Problem> {
        let (io, names) = (self.io, BTreeSet::from_iter(kit.assets.iter().map(ProjectPath::name)));
        let registered = self.known.keys().filter_map(|path| ProjectPath::new(path).ok());
        let mut namesakes = Vec::from_iter(registered.filter(|path| names.contains(path.name())));
        let mut graph = Graph::new(self.root.clone(), Purpose::Edit);
        let mut finder = graph.finder();
        let mut kinds = finder.kinds(io, &namesakes).await.into_iter();
        namesakes.retain(|_| kinds.next() == Some(Ok(Some(EntryKind::File))));
        graph.add_roots(io, &mut finder, namesakes).await?;

        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        graph.files().for_each(|file| by_name.entry(file.name()).or_default().push(file));
        let mut earlier = BTreeMap::new();
        for place in kit.layout.keys().filter(|place| !is_notice(place.name())) {
            let shared_steps = |file: &&&ProjectPath| {
                let steps = file.as_str().rsplit('/').zip(place.as_str().rsplit('/'));
                steps.take_while(|(one, other)| one == other).count()
            };
            let Some(file) =
                by_name.get(place.name()).and_then(|files| files.iter().max_by_key(shared_steps))
            else {
                return Ok(None);
            };
            earlier.insert(place, *file);
        }
        let places = |path: &ProjectPath| earlier.get(path).map_or(path, |file| *file).clone();
        for (place, file) in &earlier {
            let content = kit.content(io, &kit.layout[*place], &places).await?;
            if io.summarize(&content).await?
                != io.summarize(&[Part::file(self.root.folder().at(file))]).await?
            {
                return Ok(None);
            }
        }
        Ok(kit.assets.iter().map(|asset| earlier.get(asset).map(|file| (*file).clone())).collect())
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
