//! From a recipe's lines to the files that ship, and what is wrong with that set.

use std::collections::{BTreeMap, BTreeSet};

use super::PACKAGE_SUFFIX;
use super::recipe::{Line, Recipe};
use crate::graph::{Finder, Graph, Link, MANIFEST_NAME, Question, name_problems};
use crate::job::Io;
use crate::json::{Place, Tree};
use crate::path::{ProjectPath, has_suffix, is_absolute};
use crate::problem::{self, Code, Problem};
use crate::reference::{Glob, Reference, Role};

/// The files that ship.
pub(super) struct Selection {
    /// The roots and all that they need.
    pub closure: BTreeSet<ProjectPath>,
    /// The closure and the files that are only copied.
    pub files: BTreeSet<ProjectPath>,
    pub grounds: Grounds,
    pub problems: Vec<Problem>,
}

/// What a selection rests on, besides the graph.
#[derive(Clone, Default)]
pub(super) struct Grounds {
    /// The user's plan, and its path from the root or else on the host.
    pub plan: Option<(Tree, String)>,
    /// The files that are only copied.
    pub listed: BTreeSet<ProjectPath>,
    /// The folders in which a new name could match a glob.
    pub globbed: BTreeSet<ProjectPath>,
}

/// The folders that `glob`, written as `wanted`, was looked for in. Those on the way to its first wildcard don't count,
/// unless the way ends there.
fn globbed(finder: &Finder, glob: &Glob, wanted: &ProjectPath) -> Vec<ProjectPath> {
    let fixed = wanted.steps().take_while(|step| finder.is_folder(wanted) || !Glob::is_pattern(step));
    let fixed = fixed.fold(ProjectPath::root(), |folder, step| folder.child(step));
    let start = finder.listed().filter(|folder| fixed.below(folder).is_some()).max();
    let inside = finder.listed().filter(|folder| folder.below(&fixed).is_some() && glob.reaches_into(folder));
    start.into_iter().chain(inside).cloned().collect()
}

/// An earlier build that lies among the sources would make each build twice the size of the last.
fn stray_package(line: &Line, files: &[ProjectPath]) -> Option<Problem> {
    let is_package = |name: &str| has_suffix(name, PACKAGE_SUFFIX);
    let file = files.iter().find(|file| is_package(file.name())).filter(|_| !is_package(&line.text))?;
    let hint = "Write packages elsewhere, or add them to the descriptor's `ignore`, and list by its name each one that should ship.";
    Some(Problem::warning(Code::Unsupported, format!("`{}` takes in the package `{file}`", line.text), hint))
}

/// The files that `lines` name, each with the first line that does.
async fn expand(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    recipe: &Recipe,
    lines: &[Line],
    (grounds, problems): (&mut Grounds, &mut Vec<Problem>),
) -> BTreeMap<ProjectPath, Place> {
    let mut found = BTreeMap::new();
    let questions: Vec<_> = lines.iter().map(|line| Question::listed(&line.text)).collect();
    let mut links = finder.resolve(io, &questions).await;
    let is_plain = |(question, link): &(&Question, &mut Link)| {
        !Glob::is_pattern(&question.reference.name)
            && link.wanted.as_ref().is_some_and(|it| finder.folder_like(it).is_none())
    };
    let plain =
        questions.iter().zip(&mut links).filter(is_plain).map(|(it, link)| (None, it, link)).collect();
    finder.suggest(io, &graph.root, plain).await;
    for (line, link) in lines.iter().zip(links) {
        let blame = |problem: Problem| line.place.mark(problem).in_file(&recipe.file);
        // A file may really be called `[old].png`, so a line is a glob only if no file has its name.
        let glob = match &link.wanted {
            _ if recipe.literal || link.target.is_some() || is_absolute(&line.text) => None,
            Some(wanted) if finder.is_folder(wanted) => Some(Glob::below(wanted)),
            Some(wanted) if Glob::is_pattern(&line.text) => Some(Glob::parse(wanted.as_str())),
            Some(wanted) => finder.folder_like(wanted).map(|folder| {
                let message = format!("`{}` differs in case from the folder `{folder}`", line.text);
                Err(Problem::error(Code::CaseMismatch, message, format!("Write `{folder}`.")))
            }),
            None => None,
        };
        let files = match glob {
            Some(Ok(glob)) => {
                let (files, blocked) = finder.walk(io, &glob, &graph.root.ignore).await;
                grounds.globbed.extend(link.wanted.iter().flat_map(|wanted| globbed(finder, &glob, wanted)));
                if files.is_empty() && blocked.is_empty() {
                    let hint = "Correct the glob, or remove it. Case matters.";
                    problems.push(blame(Problem::warning(
                        Code::MissingFile,
                        format!("`{}` matches no file", line.text),
                        hint,
                    )));
                }
                problems.extend(blocked.into_iter().chain(stray_package(line, &files)).map(blame));
                files
            }
            Some(Err(problem)) => {
                problems.push(blame(problem));
                Vec::new()
            }
            None => {
                problems.extend(link.problem.map(blame));
                Vec::from_iter(link.target)
            }
        };
        for file in files {
            found.entry(file).or_insert_with(|| line.place.clone());
        }
    }
    found
}

/// Reads what `recipe` ships into `graph`. With `scanned`, every document below that folder is checked too.
pub(super) async fn select(
    io: &Io,
    graph: &mut Graph,
    recipe: &Recipe,
    scanned: Option<&ProjectPath>,
) -> Result<Selection, Problem> {
    let (mut finder, mut problems) = (graph.finder(), recipe.problems.clone());
    let mut grounds =
        Grounds { plan: recipe.plan.clone().map(|plan| (plan, recipe.file.clone())), ..Grounds::default() };
    let roots = expand(io, graph, &mut finder, recipe, &recipe.roots, (&mut grounds, &mut problems)).await;
    let mut listed =
        expand(io, graph, &mut finder, recipe, &recipe.files, (&mut grounds, &mut problems)).await;
    grounds.listed = listed.keys().cloned().collect();
    graph.add_roots(io, &mut finder, roots.keys().cloned().collect()).await?;
    let closure: BTreeSet<_> = graph.files().cloned().collect();
    let files: BTreeSet<_> = closure.iter().chain(listed.keys()).cloned().collect();
    listed.extend(roots);

    if let Some(folder) = scanned {
        let root = graph.root.clone();
        // Nothing says which of a plain folder's models matter, so all do.
        let (mut documents, blocked) = match root.markers().next() {
            Some(_) => finder.by_suffix(io, &root, folder).await,
            None => finder.documents_and_models(io, &root, folder).await,
        };
        if documents.is_empty() && files.is_empty() && problems.is_empty() && root.problems.is_empty() {
            let hint =
                "A folder below it that has a descriptor is a project of its own, so give that folder.";
            let problem =
                Problem::warning(Code::MissingFile, "the folder has no document and no model", hint);
            problems.extend(root.markers().next().is_none().then(|| problem.in_file(root.folder.at(folder))));
        }
        // A plan may leave the descriptor out, and an export may hold it without what it names.
        documents
            .extend(root.descriptor_path().filter(|_| folder.is_root() && root.manifest.is_none()).cloned());
        // What the export does not reach can't break it.
        problems.extend(blocked.into_iter().map(|problem| problem.as_a(problem::Severity::Warning)));
        graph.add_strays(io, &mut finder, documents).await?;
    }

    graph.suggest(io, &mut finder).await;

    let manifest = ProjectPath::root().child(MANIFEST_NAME);
    let mut named = name_problems([&manifest].into_iter().chain(&files));
    if files.contains(&manifest) {
        let problem = Problem::error(
            Code::CaseCollision,
            format!("an export writes its own `{MANIFEST_NAME}`"),
            "Leave the file out.",
        );
        named.push((manifest, problem));
    }
    let mut blamed = left_out(graph, &closure, &files);
    for (file, problem) in named {
        match (first_mention(graph, &file), listed.get(&file)) {
            (Some((by, reference)), _) => blamed.push((by, reference, problem)),
            (None, place) => {
                problems.push(place.cloned().unwrap_or_default().mark(problem).in_file(&recipe.file))
            }
        }
    }
    problems.extend(graph.problems_with(blamed));
    Ok(Selection { closure, files, grounds, problems })
}

fn first_mention(graph: &Graph, file: &ProjectPath) -> Option<(ProjectPath, Reference)> {
    let by = graph.consumers(file).into_iter().next()?;
    let (reference, _) =
        graph.nodes[&by].links.iter().find(|(_, link)| link.target.as_ref() == Some(file))?;
    Some((by.clone(), reference.clone()))
}

/// Warns of each string in an undeclared component that names a file which does not ship.
fn left_out(
    graph: &Graph,
    closure: &BTreeSet<ProjectPath>,
    files: &BTreeSet<ProjectPath>,
) -> Vec<(ProjectPath, Reference, Problem)> {
    let links = closure.iter().flat_map(|path| {
        graph.nodes[path].links.iter().map(move |(reference, link)| (path, reference, link))
    });
    let warnings = links.filter(|(_, reference, _)| reference.role == Role::Guess).filter_map(
        |(path, reference, link)| {
            let file = link.target.as_ref().filter(|file| !files.contains(*file))?;
            let message = format!(
                "a component that no provider covers seems to name `{file}`, which the export leaves out"
            );
            let hint = "If it does, declare a provider for the component, or list the file in the plan.";
            Some((path.clone(), reference.clone(), Problem::warning(Code::NotCarried, message, hint)))
        },
    );
    warnings.collect()
}
