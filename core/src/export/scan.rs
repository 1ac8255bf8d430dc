//! What a check of a folder reads besides the export.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Finder, Graph, Node};
use crate::job::Io;
use crate::model::media::is_media_name;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Severity, first_of};
use crate::reference::{Reads, Syntax};
use crate::{maps, mention};

/// How many files there are of each suffix.
pub(crate) type Kinds = BTreeMap<String, usize>;

/// Adds to `graph` the files below `folder` that are checked though nothing may use them. It returns the folder's other files,
/// and warnings. `has_content` if the check has anything to say even without them.
pub(super) async fn read_folder(
    io: &Io,
    graph: &mut Graph,
    finder: &mut Finder,
    folder: &ProjectPath,
    has_content: bool,
) -> Result<(Vec<ProjectPath>, Vec<Problem>), Problem> {
    let root = graph.root.clone();
    let is_project = root.root_files().next().is_some();
    let (mut files, mut problems) = finder.files_below(io, &root, folder).await;
    graph.read_godot_projects(io, finder, &Vec::from_iter(&files)).await?;

    let reads = |path: &ProjectPath| root.rules.providers.for_file(path).map(|provider| provider.reads());
    let is_checked = |path: &ProjectPath| match (graph.godot_project(path), reads(path)) {
        (Some(project), _) if project.file(path).is_some() => true,
        (godot, Some(Reads::Document)) => is_project || godot.is_none(),
        // Nothing says which of a plain folder's models matter, so all do.
        (None, Some(Reads::Bytes)) => !is_project || maps::is_entry_point(path.name()),
        _ => false,
    };
    let mut checked: Vec<_> = files.extract_if(.., |path| is_checked(path)).collect();
    files.retain(|path| graph.godot_project(path).is_none());
    // What the export does not reach can't break it, and a link to a file that is not checked does not matter.
    let matters = |problem: &Problem| {
        let path = ProjectPath::root().child(&problem.path);
        matches!(problem.code, Code::Io | Code::Locked | Code::DirectoryLink) || is_checked(&path)
    };
    problems = problems.into_iter().filter(matters).map(|problem| problem.as_a(Severity::Warning)).collect();
    let is_empty = checked.is_empty() && !has_content;
    // The check of a whole project claims nothing of the others that it holds.
    let is_whole_project = is_project && folder.is_root();
    let projects = if is_whole_project { Vec::new() } else { finder.projects_below(io, &root, folder).await };
    if let Some(projects) = first_of(&projects) {
        // A hook or a CI job that runs at the top of a repository must not pass for having read nothing.
        let severity = if is_empty { Severity::Error } else { Severity::Warning };
        let message = format!("the projects in folders below this one are not checked: {projects}");
        let problem = Problem::new(severity, Code::Unsupported, message, "Give each project's own folder.");
        problems.push(problem.in_file(root.location.folder.at(folder)));
    } else if is_empty && !is_project && root.problems.is_empty() {
        let hint = if finder.unread_engine(folder).is_some() {
            "The assets of Unity and Unreal are not read, so check those in the engine."
        } else if files.iter().any(|file| mention::is_script(file.name())) {
            "A string in a script that finds no file is never a problem, so there is nothing here to check."
        } else {
            "Give the folder of a project, or one that holds documents or models."
        };
        let problem = Problem::warning(Code::MissingFile, "the folder has no document and no model", hint);
        problems.push(problem.in_file(root.location.folder.at(folder)));
    }
    // A plan may leave the descriptor out, and an export may hold it without what it names.
    checked.extend(root.descriptor_path().filter(|_| folder.is_root() && root.manifest.is_none()).cloned());
    graph.add_unreferenced(io, finder, checked).await?;
    files.retain(|path| !graph.contains(path));
    Ok((files, problems))
}

/// The files, in `graph` or among `others`, that may name files and whose format no provider knows.
pub(super) fn unread_files(graph: &Graph, others: &[ProjectPath]) -> Vec<ProjectPath> {
    let is_opaque = |path: &ProjectPath| {
        graph.root.rules.providers.for_file(path).is_some_and(|provider| provider.reads() == Reads::Nothing)
    };
    let buffers = graph
        .nodes()
        .flat_map(|(_, node)| node.links.iter())
        .filter(|(reference, _)| reference.syntax == Syntax::Uri);
    let buffers: BTreeSet<_> = buffers.filter_map(|(_, link)| link.target.as_ref()).collect();
    let is_inert = |path: &ProjectPath| {
        is_media_name(path.name()) || has_suffix(path.name(), ".svg") || buffers.contains(path)
    };
    let is_unread = |path: &ProjectPath, node: Option<&Node>| {
        let is_unknown =
            node.map_or_else(|| graph.root.rules.providers.for_file(path).is_none(), Node::is_unknown);
        is_unknown && !is_inert(path) && mention::provider_for(path.name()).is_some() || is_opaque(path)
    };
    let files =
        graph.nodes().map(|(path, node)| (path, Some(node))).chain(others.iter().map(|path| (path, None)));
    let unread = files.filter(|(path, node)| is_unread(path, *node) && !path.is_hidden());
    unread.map(|(path, _)| path.clone()).collect()
}
