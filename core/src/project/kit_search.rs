//! Finding the files of a kit: those that were selected, and those that its names have lost.

use super::copy_set::Everything;
use super::registry::kind_of;
use crate::graph::{Finder, Lookup};
use crate::job::Io;
use crate::model::media::is_media_name;
use crate::path::{HostPath, ProjectPath, is_junk, is_notice};
use crate::problem::Problem;
use crate::reference::{GlobSet, Reference};

/// How many folders above the given one a kit's sidecars may lie, as `Textures` does for `Models/GLB/gate.glb`.
const MOST_CLIMBS: usize = 2;
/// How many of a lost name's last steps are tried.
const LONGEST_TAIL: usize = 4;

/// Files of one folder, or with no `names` all that is in it.
pub(super) struct Selection {
    pub folder: HostPath,
    pub names: Vec<String>,
}

/// The files of a selection.
#[derive(Default)]
pub(super) struct Selected {
    pub content: Vec<ProjectPath>,
    /// Licences and their like, which are copied and not registered.
    pub notices: Vec<ProjectPath>,
    pub others: Vec<ProjectPath>,
    pub problems: Vec<Problem>,
}

/// The widest folder whose files `folder` may bring in when it is in no project.
pub(super) async fn widened(io: &Io, folder: &HostPath) -> HostPath {
    let mut root = folder.clone();
    for _ in 0..MOST_CLIMBS {
        match root.folder().filter(|_| !root.name().starts_with('.')) {
            Some(above) if !io.list_if_allowed(vec![above.clone()]).await[0].is_empty() => root = above,
            _ => break,
        }
    }
    root
}

pub(super) async fn select(
    io: &Io,
    finder: &mut Finder,
    base: &ProjectPath,
    names: &[String],
) -> Result<Selected, Problem> {
    let mut selected = Selected::default();
    for name in names {
        selected.content.push(finder.find(io, &base.child(name)).await?);
    }
    if names.is_empty() {
        let (files, blocked) =
            finder.walk_from(io, base, &Everything { other_projects: false }, &GlobSet::default()).await;
        selected.problems = blocked;
        let is_litter = |file: &ProjectPath| file.name().starts_with('.') || file.steps().any(is_junk);
        for file in files.into_iter().filter(|file| !is_litter(file)) {
            match kind_of(file.name()) {
                "file" if is_notice(file.name()) => selected.notices.push(file),
                "file" if !is_media_name(file.name()) => selected.others.push(file),
                _ => selected.content.push(file),
            }
        }
    }
    selected.content.sort();
    selected.content.dedup();
    Ok(selected)
}

/// Looks for the end of a name that finds nothing, and for its file in a `textures` folder, from the holder's folder upwards.
pub(super) async fn find_nearby(
    io: &Io,
    finder: &mut Finder,
    base: &ProjectPath,
    holder: &ProjectPath,
    reference: &Reference,
) -> Option<ProjectPath> {
    let steps = reference.steps();
    let in_textures = format!("textures/{}", steps.last()?);
    let mut lookups = Vec::new();
    for folder in [ProjectPath::root()].into_iter().chain(holder.folders()).collect::<Vec<_>>().iter().rev() {
        // Above the kit, a bare name is as likely to be that of some other download.
        let shortest = if folder.below(base).is_some() { 1 } else { 2 };
        let tails = (shortest..=steps.len().min(LONGEST_TAIL))
            .rev()
            .map(|length| steps[steps.len() - length..].join("/"));
        lookups.extend(
            tails.chain([in_textures.clone()]).map(|tail| Lookup::at_root(folder.child(&tail).as_str())),
        );
    }
    finder
        .resolve(io, &lookups)
        .await
        .into_iter()
        .find_map(|link| link.target.filter(|file| !file.is_hidden()))
}
