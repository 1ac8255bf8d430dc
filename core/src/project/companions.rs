//! The files that Godot keeps beside another, and that so move with it: its `.import` and `.uid`, and what importing it generates.

use std::collections::BTreeMap;

use super::move_sources::PathMap;
use crate::graph::{Finder, GodotProject, Graph, Places, companion_owner};
use crate::job::{EntryKind, Io};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem};
use crate::reference::{Finding, ImportMode, Role};

/// The models from which Godot extracts images.
const MODELS: [&str; 4] = [".glb", ".gltf", ".fbx", ".blend"];

/// The old and new path of each file that follows one that moves by itself.
#[derive(Default)]
pub(super) struct Companions {
    pub present: BTreeMap<ProjectPath, ProjectPath>,
    /// Generated files are often not committed. Their names must follow all the same.
    pub absent: BTreeMap<ProjectPath, ProjectPath>,
}

fn with_suffix(file: &ProjectPath, suffix: &str) -> ProjectPath {
    file.folder().child(&format!("{}{suffix}", file.name()))
}

pub(super) fn import_of(file: &ProjectPath) -> ProjectPath {
    with_suffix(file, ".import")
}

fn stem(file: &ProjectPath) -> &str {
    file.name().rsplit_once('.').map_or(file.name(), |(stem, _)| stem)
}

/// Where the `companion` of a file belongs when that is at `owner`.
pub(super) fn beside(owner: &ProjectPath, companion: &ProjectPath) -> ProjectPath {
    with_suffix(owner, &companion.name()[stem(companion).len()..])
}

/// Where Godot will generate `file` once its source has moved, if it is named after the source, as `text.en.translation` is.
pub(super) fn regenerated(
    file: &ProjectPath,
    [source, new_source]: [&ProjectPath; 2],
) -> Option<ProjectPath> {
    let rest = file.name().strip_prefix(stem(source)).filter(|_| file.folder() == source.folder())?;
    rest.starts_with(['.', '_']).then(|| new_source.folder().child(&format!("{}{rest}", stem(new_source))))
}

/// The translations that the `.import` of `source` lists.
pub(super) fn translations<'a>(
    graph: &'a Graph,
    source: &ProjectPath,
) -> impl Iterator<Item = &'a ProjectPath> + use<'a> {
    let links = graph.node(&import_of(source)).into_iter().flat_map(|node| node.links.iter());
    links
        .filter(|(reference, _)| {
            reference.role == Role::Optional && has_suffix(&reference.name, ".translation")
        })
        .filter_map(|(_, link)| link.target.as_ref().or(link.wanted.as_ref()))
}

/// The images that Godot has extracted from `model`. It would extract them again at the model's new place.
fn extracted_images(graph: &Graph, model: &ProjectPath) -> Vec<ProjectPath> {
    let is_model = |file: &ProjectPath| MODELS.iter().any(|suffix| has_suffix(file.name(), suffix));
    if !is_model(model) {
        return Vec::new();
    }
    let start = model.folder().child(&format!("{}_", stem(model)));
    let imports = graph.files_from(&start).take_while(|file| file.as_str().starts_with(start.as_str()));
    let (mut images, mut rivals) = (Vec::new(), Vec::new());
    for (import, source) in imports.filter_map(|file| Some((file, companion_owner(file)?))) {
        if graph.known(import).findings().contains_key(&Finding::Import(ImportMode::Extracted)) {
            images.push(source);
        } else if is_model(&source) {
            rivals.push(format!("{}_", stem(&source)));
        }
    }
    // `tree_oak_bark.png` is from `tree_oak.glb`, not from `tree.glb`.
    images.retain(|image| !rivals.iter().any(|rival| image.name().starts_with(rival)));
    images
}

impl Companions {
    pub async fn of(io: &Io, graph: &Graph, finder: &mut Finder, moving: &PathMap) -> Self {
        let mut all = BTreeMap::new();
        for (from, to) in moving.files.iter().filter(|(from, _)| graph.godot_folder(from).is_some()) {
            let generated = translations(graph, from).cloned().chain(extracted_images(graph, from));
            let generated = generated.filter(|file| moving.place(file) == *file);
            let generated = generated.filter_map(|file| Some((regenerated(&file, [from, to])?, file)));
            for (to, from) in generated.chain([(to.clone(), from.clone())]) {
                all.extend(
                    GodotProject::COMPANION_SUFFIXES
                        .map(|suffix| (with_suffix(&from, suffix), with_suffix(&to, suffix))),
                );
                all.insert(from, to);
            }
        }
        all.retain(|from, to| moving.place(from) == *from && from != to);
        let kinds = finder.kinds(io, &Vec::from_iter(all.keys().cloned())).await;
        let mut companions = Self::default();
        for ((from, to), kind) in all.into_iter().zip(kinds) {
            let is_present = kind == Ok(Some(EntryKind::File));
            if is_present { &mut companions.present } else { &mut companions.absent }.insert(from, to);
        }
        companions
    }

    /// Returns why each companion that can't have its new path can't.
    pub async fn blocked_destinations(&self, io: &Io, graph: &Graph) -> Vec<Problem> {
        let (mut finder, targets) = (graph.finder(), Vec::from_iter(self.present.values().cloned()));
        let present = graph.finder().kinds(io, &targets).await;
        targets.iter().for_each(|target| finder.stage(target));
        let mut problems = Vec::new();
        for (((from, to), kind), problem) in
            self.present.iter().zip(present).zip(finder.creation_problems(io, &targets).await)
        {
            let taken = matches!(kind, Ok(Some(_))).then(|| {
                let message = format!("`{from}` has to go along, and `{to}` exists");
                Problem::error(
                    Code::DestinationExists,
                    message,
                    "Delete it if it was left behind, or choose another path.",
                )
            });
            problems.extend(taken.or(problem).map(|problem| problem.in_file(to)));
        }
        problems
    }
}

/// Returns an error for each companion that would leave its file. Godot would make another, with a new uid and default settings.
pub(super) async fn separations(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Vec<Problem> {
    let (mut companions, mut owners) = (Vec::new(), Vec::new());
    for (from, to) in moves.iter().filter(|(from, _)| graph.godot_folder(from).is_some()) {
        let source = graph.namers(from).filter_map(companion_owner).find(|source| {
            translations(graph, source).any(|file| file == from)
                && regenerated(from, [source, &places(source)]).is_some_and(|right| right != *to)
        });
        if let Some(owner) =
            source.or_else(|| companion_owner(from).filter(|owner| beside(&places(owner), from) != *to))
        {
            companions.push(from);
            owners.push(owner);
        }
    }
    let kinds = finder.kinds(io, &owners).await;
    let owned =
        companions.into_iter().zip(owners).zip(kinds).filter(|(_, kind)| *kind == Ok(Some(EntryKind::File)));
    let refusal = |((companion, owner), _)| {
        let message = format!("Godot keeps this file beside `{owner}`, and would make it there again");
        Problem::error(Code::Unsupported, message, format!("Move `{owner}`, which takes it along."))
            .in_file(companion)
    };
    owned.map(refusal).collect()
}
