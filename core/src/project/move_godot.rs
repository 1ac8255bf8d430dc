//! The moves that would put a file where its Godot project can't use it.

use std::collections::BTreeSet;

use super::move_checks::users;
use super::move_sources::Source;
use crate::graph::{Finder, GODOT_PRESETS, GODOT_PROJECT, GodotProject, Graph, Places};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::Syntax;

/// What Godot looks for only in a project's own folder.
const FIXED_FILES: [&str; 3] = [GODOT_PROJECT, "override.cfg", GODOT_PRESETS];

/// Some folders, of which the nearest above a file matters.
struct Folders(BTreeSet<ProjectPath>);

impl Folders {
    /// Where these will be, given that a file called `marker` makes a folder one of them.
    fn moved(&self, marker: &str, places: Places<'_>) -> Self {
        let markers = self.0.iter().map(|folder| places(&folder.child(marker)));
        Self(markers.filter(|file| file.name() == marker).map(|file| file.folder()).collect())
    }

    fn above(&self, file: &ProjectPath) -> Option<ProjectPath> {
        [ProjectPath::root()]
            .into_iter()
            .chain(file.folders())
            .filter(|folder| self.0.contains(folder))
            .last()
    }

    /// The nearest above `file` that lies inside its `project`.
    fn within(&self, project: &ProjectPath, file: &ProjectPath) -> Option<ProjectPath> {
        self.above(file).filter(|folder| folder.below(project).is_some_and(|rest| !rest.is_empty()))
    }
}

/// Returns what a move would break in the Godot projects of the graph. Each kind of error is given once for a source or folder.
pub(super) async fn godot_problems(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    sources: &[Source],
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Vec<Problem> {
    let projects =
        Folders(graph.files().filter(|file| file.name() == GODOT_PROJECT).map(ProjectPath::folder).collect());
    if projects.0.is_empty() {
        return Vec::new();
    }
    let is_fixed =
        |file: &&ProjectPath| FIXED_FILES.contains(&file.name()) && projects.0.contains(&file.folder());
    let fixed = sources.iter().map(|source| &source.from).filter(is_fixed).map(|file| {
        let message = "Godot looks for this file only under this name, in the project's own folder";
        Problem::error(Code::Unsupported, message, "Leave it, or move the project's whole folder.")
            .in_file(file)
    });
    let mut problems = Vec::from_iter(fixed);
    if problems.is_empty() {
        let new_projects = projects.moved(GODOT_PROJECT, places);
        problems.extend(leaving_project(graph, &new_projects, places, moves));
        problems.extend(newly_ignored(io, graph, finder, &new_projects, places, moves).await);
        problems
            .extend(moves.iter().filter_map(|(from, to)| unlisted_plugin(graph, &new_projects, from, to)));
    }
    problems
}

/// A name can't lead out of its project, and a uid or a class means nothing in another.
fn leaving_project(
    graph: &Graph,
    new_projects: &Folders,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Option<Problem> {
    moves.iter().find_map(|(from, to)| {
        let project = graph.godot_folder(from)?;
        let new_folder = |project: &ProjectPath| places(&project.child(GODOT_PROJECT)).folder();
        let leaves = new_projects.above(to) != Some(new_folder(project));
        let has_names = || graph.node(from).is_some_and(|node| node.references().any(|name| name.syntax == Syntax::Godot));
        // An outer project can name the files of one that is nested in it.
        let loses_it = |user: &ProjectPath| {
            graph.godot_folder(user).is_some_and(|top| from.below(top).is_some() && to.below(&new_folder(top)).is_none())
        };
        let breaks = if leaves {
            has_names() || graph.uid_of(from).is_some() || users(graph, from).next().is_some()
        } else {
            new_folder(project) != *project && users(graph, from).any(|user| loses_it(&user))
        };
        breaks.then(|| {
            let message = format!("`{to}` is outside the Godot project that this file belongs to, where its names, uid and users can't follow");
            let hint = "Choose a path in the same project, or move the project's whole folder.";
            Problem::error(Code::Unsupported, message, hint).in_file(from)
        })
    })
}

/// Godot does not import or export what lies below a `.gdignore`, and knows no uid or class there.
async fn newly_ignored(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    new_projects: &Folders,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Vec<Problem> {
    let files = graph.files().chain(moves.iter().flat_map(|(from, to)| [from, to])).collect();
    let ignored = Folders(finder.ignore_markers(io, files).await.iter().map(ProjectPath::folder).collect());
    let new_ignored = ignored.moved(GodotProject::IGNORE_MARKER, places);
    let will_ignore = |file: &ProjectPath| {
        let file = places(file);
        new_ignored.within(&new_projects.above(&file)?, &file)
    };
    let mut reported = BTreeSet::new();
    let problem = |file: &ProjectPath| {
        let project = graph.godot_folder(file)?;
        let folder = will_ignore(file)
            .filter(|folder| !reported.contains(folder) && ignored.within(project, file).is_none())?;
        let user = graph.consumers(file).into_iter().find(|user| will_ignore(user).is_none())?;
        let message = format!(
            "`{user}` uses it, and Godot neither imports nor exports what is in `{folder}`, which has a `.gdignore`"
        );
        reported.insert(folder);
        Some(
            Problem::error(Code::Unsupported, message, "Choose another folder, or remove the use first.")
                .in_file(file),
        )
    };
    graph.files().filter_map(problem).collect()
}

fn unlisted_plugin(
    graph: &Graph,
    new_projects: &Folders,
    from: &ProjectPath,
    to: &ProjectPath,
) -> Option<Problem> {
    let is_addon = |file: &ProjectPath, project: &ProjectPath| file.below(&project.child("addons")).is_some();
    let leaves = from.name() == "plugin.cfg"
        && is_addon(from, graph.godot_folder(from)?)
        && !is_addon(to, &new_projects.above(to)?);
    leaves.then(|| {
        let message = "Godot's project settings list only the plugins in `addons`, so this one can't be turned on or off there";
        Problem::warning(Code::NotCarried, message, "Keep the plugin below `addons`.").in_file(to)
    })
}
