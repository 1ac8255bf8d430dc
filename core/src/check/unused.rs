//! The files that nothing uses. People delete files by this answer, so it is refused unless every user could be read.

use std::collections::BTreeSet;

use super::Dependencies;
use super::deletable::is_content;
use crate::document::Kind;
use crate::export::{ExportPlan, ExportSource, PLAN_FORMATS, Plan};
use crate::graph::mentions::{ignored_by_git, possibly_used};
use crate::graph::{Body, Content, Finder, Graph, Options, Purpose, Root, companion_owner};
use crate::job::{Io, Step};
use crate::model::media::is_media_name;
use crate::output::BATCH_FILES;
use crate::path::{HostPath, ProjectPath, fold, has_suffix};
use crate::problem::{self, Code, Error, Problem, Result, Severity};
use crate::project::{Everything, RemovalPlan, without_idle_assets};
use crate::reference::{Reads, Role};
use crate::save::{ReadLock, SaveError};
use crate::workspace::{Overlay, ProjectScan};
use crate::{godot, maps};

/// A plan states its `format` within this many bytes.
const PLAN_HEAD: u64 = 64 << 10;

/// What is known to be in use, and what keeps the rest from being known.
#[derive(Default)]
struct Usage {
    files: BTreeSet<ProjectPath>,
    /// Names that find no one file, folded. Where two files differ only in case, either may be meant.
    unresolved: BTreeSet<String>,
    unreadable: Vec<Problem>,
}

/// Whether a file with this problem may name files that were not seen.
fn hides_names(problem: &Problem) -> bool {
    match problem.code {
        Code::UnknownExtension | Code::UndeclaredSidecars => true,
        Code::Malformed
        | Code::NewerFormat
        | Code::Unsupported
        | Code::LimitExceeded
        | Code::Io
        | Code::Locked => problem.is_error(),
        _ => false,
    }
}

impl Usage {
    /// Adds `files` of `graph` and all that they name. The graph's root is at `prefix` in the project.
    fn add(&mut self, graph: &Graph, files: &BTreeSet<ProjectPath>, prefix: &ProjectPath) {
        let prefixed = |path: &ProjectPath| prefix.child(path.as_str());
        // What a missing document or model uses is unknown too. It may only have been renamed.
        let mut lost = BTreeSet::new();
        for (path, node) in files.iter().filter_map(|path| graph.node(path).map(|node| (path, node))) {
            self.files.insert(prefixed(path));
            for (reference, link) in node.links.iter() {
                self.files.extend(link.target.iter().map(prefixed));
                if let Some(problem) = link.problem.as_ref().filter(|_| reference.is_uid()) {
                    lost.insert((path.as_str(), problem.message.as_str()));
                }
                let Some(wanted) = link.wanted.as_ref().filter(|_| link.target.is_none()) else { continue };
                self.unresolved.insert(fold(prefixed(wanted).as_str()).into());
                let names_files =
                    matches!(reference.role, Role::Document | Role::Model | Role::MaterialLibrary)
                        || graph.root.rules.providers.for_file(wanted).is_some()
                        || node.godot.is_some() && godot::provider_by_name(wanted.name()).is_some();
                if let Some(problem) = link.problem.as_ref().filter(|_| names_files) {
                    lost.insert((path.as_str(), problem.message.as_str()));
                }
            }
        }
        let is_unreadable = |problem: &Problem| {
            // Godot reads some binary resources that Scenekeep can't, so those are only warnings to a check.
            let is_unread_resource = problem.code == Code::Unsupported
                && graph.godot_project(&ProjectPath::root().child(&problem.path)).is_some();
            (hides_names(problem) || is_unread_resource) && files.contains(problem.path.as_str())
                || lost.contains(&(problem.path.as_str(), problem.message.as_str()))
        };
        let unreadable: Vec<_> = graph.problems().into_iter().filter(is_unreadable).collect();
        for problem in unreadable {
            let path = prefix.child(&problem.path);
            self.unreadable.push(problem.in_file(path));
        }
    }

    /// Adds all that `plan` ships. Its root is at `prefix` in the project.
    fn add_export(&mut self, plan: &ExportPlan, prefix: &ProjectPath) {
        self.add(&plan.graph, &plan.closure, prefix);
        self.files.extend(plan.provenance.listed.iter().map(|path| prefix.child(path.as_str())));
        // A line of the plan that finds nothing may be meant for any file.
        let root = &plan.graph.root;
        let file = plan.provenance.plan.as_ref().map(|(_, file)| file.as_str());
        let is_in_plan = |problem: &&Problem| Some(problem.path.as_str()) == file && problem.is_error();
        let is_ambiguous = |problem: &&Problem| {
            hides_names(problem)
                || matches!(problem.code, Code::MissingFile | Code::CaseMismatch | Code::CaseCollision)
        };
        self.unreadable.extend(plan.problems.iter().filter(is_in_plan).filter(is_ambiguous).cloned());
        self.unreadable.extend(root.problems.iter().filter(|problem| problem.is_error()).cloned());
    }
}

/// Whether a file is in use though nothing names it: a level, the descriptor, or a document of somebody else's format,
/// which may be a level. One that can't be read is judged by its name.
fn is_entry_point(graph: &Graph, path: &ProjectPath) -> bool {
    let is_named_as_resource =
        || Kind::ALL.iter().any(|kind| *kind != Kind::World && has_suffix(path.name(), kind.suffix()));
    let node = graph.known(path);
    match &node.body {
        _ if maps::is_entry_point(path.name()) => true,
        Body::Document(document) => match document.kind() {
            Some(kind) => kind == Kind::World || has_suffix(path.name(), Kind::World.suffix()),
            None => !is_named_as_resource(),
        },
        _ if node.is_unknown() => false,
        _ => {
            let is_document = graph.provider(path).is_none_or(|provider| provider.reads() == Reads::Document);
            match graph.godot_project(path).filter(|_| !is_document) {
                Some(project) => project.is_entry_point(path, node),
                None => is_document && !is_named_as_resource(),
            }
        }
    }
}

/// Those of `files` that mention a plan's format.
async fn plan_candidates(io: &Io, root: &Root, files: &[ProjectPath]) -> Result<Vec<ProjectPath>, Problem> {
    let mut candidates = Vec::new();
    for batch in files.chunks(BATCH_FILES) {
        let heads =
            io.read(batch.iter().map(|path| (root.location.folder.at(path), 0..PLAN_HEAD)).collect()).await;
        for (path, reply) in batch.iter().zip(heads) {
            let (head, _) = reply.map_err(|failure| failure.problem("read the file", path))?;
            let text = String::from_utf8_lossy(&head).replace('\0', "");
            if PLAN_FORMATS.iter().any(|format| text.contains(format)) {
                candidates.push(path.clone());
            }
        }
    }
    Ok(candidates)
}

/// Adds the file at `path` and what it ships, if it is a plan.
async fn add_plan(
    io: &Io,
    usage: &mut Usage,
    root: &Root,
    path: &ProjectPath,
    options: &Options,
) -> Result<()> {
    let (file, mut options) = (root.location.folder.at(path), options.clone());
    let given_root = options.root.take();
    let (ExportSource::Plan(_, tree), mut folder) = ExportSource::identify(io, &file, &options).await? else {
        return Ok(());
    };
    usage.files.insert(path.clone());
    if Plan::new(tree.root()).project_root().is_none() {
        folder = given_root.unwrap_or(folder);
    }
    match folder.inside(&root.location.folder) {
        Some(prefix) => {
            usage.add_export(&ExportPlan::for_export(io, &file, &options.root(folder)).await?, &prefix)
        }
        None if root.location.folder.inside(&folder).is_some() => {
            let message = "the plan's root is above the project's, so what it ships is not read";
            let hint = "Choose that folder as the root, or add the plan to the descriptor's `ignore`.";
            usage.unreadable.push(Problem::error(Code::OutsideRoot, message, hint).in_file(path));
        }
        None => {}
    }
    Ok(())
}

fn refusal(folder: &HostPath, causes: Vec<Problem>) -> Error {
    let mut causes: Vec<_> = causes.into_iter().map(|problem| problem.as_a(Severity::Error)).collect();
    problem::sort(&mut causes);
    let code = causes.first().map_or(Code::Malformed, |cause| cause.code);
    let message = "no file is listed as unused, because what some files use could not be read";
    let hint =
        "Fix the other errors, or add a level or plan that no longer matters to the descriptor's `ignore`.";
    Error::from(Problem::error(code, message, hint).in_file(folder)).and(causes)
}

/// Takes off the sorted `list` all that a file which stays would miss, so that deleting the rest breaks no name.
fn drop_what_is_still_named(graph: &Graph, unignored: &[ProjectPath], list: &mut Vec<ProjectPath>) {
    let is_listed = |path: &ProjectPath| list.binary_search(path).is_ok();
    let starts = graph.nodes().filter(|(path, node)| {
        !is_listed(path) || node.is_unknown() && unignored.binary_search(path).is_ok()
    });
    let mut waiting: Vec<_> = starts.map(|(path, _)| path).collect();
    let mut needed = BTreeSet::new();
    while let Some(path) = waiting.pop() {
        let Some(node) = graph.node(path) else { continue };
        // Code that no provider reads may be started in ways that are not seen, so what it mentions stays even if it is listed.
        let implied = if !is_listed(path) || needed.contains(path) { node.implied() } else { &[] };
        let named = node.links.values().filter_map(|link| link.target.as_ref()).chain(implied);
        waiting.extend(named.filter(|file| is_listed(file) && needed.insert(*file)));
    }
    list.retain(|path| !needed.contains(path));
}

/// Works out the removal of the files that [`Inquiry::Unused`](super::Inquiry::Unused) lists for `source`, and writes nothing.
/// [`Options::remove_registered`] adds those that only the registry needs.
pub fn plan_unused_removal(source: HostPath, options: Options) -> Step<Result<RemovalPlan, SaveError>> {
    Step::start(async move |io| {
        let (root, mut answer) = unused(&io, &source, &options).await?;
        if options.removes_registered {
            let read = || async {
                let opened = Root::open(&io, root.clone(), &options).await?;
                Ok::<_, Problem>((without_idle_assets(&io, &opened).await?, opened))
            };
            if let (Some(descriptor), opened) = ReadLock::around(&io, &root, read).await?? {
                let content = Some(Content::Bytes(descriptor.to_bytes().into()));
                let mut overlay = Overlay::new(&opened, [(opened.descriptor_path.clone(), content)].into());
                let options = options.clone();
                let again = Step::start(async move |io| unused(&io, &source, &options).await);
                (_, answer) = io.run_with(again, &mut overlay).await?;
            }
        }
        let mut plan = RemovalPlan::of_unused(&io, &root, &answer.starts, &options).await?;
        // The notes say how far the search went. The rest is for a check to report.
        plan.removed
            .problems
            .extend(answer.problems.into_iter().filter(|problem| problem.severity == Severity::Note));
        Ok(plan)
    })
}

/// The root, and the files of the project that `source`, the descriptor, every level and every plan all do without.
pub(super) async fn unused(
    io: &Io,
    source: &HostPath,
    options: &Options,
) -> Result<(HostPath, Dependencies)> {
    let (kind, nearest) = ExportSource::identify(io, source, options).await?;
    let is_plan = matches!(kind, ExportSource::Plan(..));
    let asked = if let ExportSource::Folder(folder) = kind { folder } else { nearest.clone() };
    let nearest = Root::open(io, nearest, options).await?;
    nearest.refuse_unread_engine(io, &nearest.location.place(io, &asked).await?).await?;
    let export = ExportPlan::for_deps(io, source, options).await?;
    let folder = &export.graph.root.location.folder;
    // Users are sought in all of git's work tree, but only the folder that was asked about is judged.
    let scope = export.graph.root.location.place(io, &asked).await?;
    let read = || async {
        let root = Root::open(io, folder.clone(), options).await?;
        let mut finder = Finder::new(&root, Purpose::Edit);
        let (mut files, blocked) =
            finder.walk(io, &Everything { other_projects: false }, &root.rules.ignore).await;
        // `format` decides what a file is, so a level or a plan may have any name.
        let is_unclassified = |path: &&ProjectPath| {
            !path.is_hidden() && !is_media_name(path.name()) && root.rules.providers.for_file(path).is_none()
        };
        let others: Vec<_> = files.iter().filter(is_unclassified).cloned().collect();
        let plans = plan_candidates(io, &root, &others).await?;
        // The source may be a plan outside the project, whose providers count too.
        let ProjectScan { mut graph, files: unignored, .. } =
            ProjectScan::read(io, (*export.graph.root).clone(), &mut finder, &[]).await?;
        if root.descriptor.is_some() {
            graph.add_roots(io, &mut finder, others).await?;
        } else {
            finder.unread_engine(&scope).map_or(Ok(()), Err)?;
            files.retain(|path| unignored.binary_search(path).is_ok());
        }
        Ok::<_, Problem>((finder, files, unignored, blocked, plans, graph))
    };
    let (mut finder, mut files, unignored, blocked, plans, graph) =
        ReadLock::around(io, folder, read).await??;

    let (mut usage, top) = (Usage::default(), ProjectPath::root());
    usage
        .unreadable
        .extend(blocked.into_iter().filter(|problem| matches!(problem.code, Code::Io | Code::Locked)));
    usage.add_export(&export, &top);
    usage.files.insert(graph.root.descriptor_path.clone());
    let entry_points = graph.files().filter(|path| is_entry_point(&graph, path));
    usage.add(&graph, &graph.closure(entry_points), &top);

    let own_plan = export.provenance.plan.as_ref().map(|(_, file)| file.as_str());
    usage.files.extend(own_plan.and_then(|file| ProjectPath::new(file).ok()));
    // The descriptor's plan may have any name and be anywhere, and it must be there.
    let named_plan = graph.root.descriptor().and_then(|descriptor| descriptor.export());
    if named_plan.is_some() && named_plan.as_deref() != own_plan {
        usage.add_export(&ExportPlan::for_export(io, folder, options).await?, &top);
    }
    for path in plans.iter().filter(|path| Some(path.as_str()) != own_plan) {
        add_plan(io, &mut usage, &graph.root, path, options).await?;
    }
    if !usage.unreadable.is_empty() {
        return Err(refusal(folder, usage.unreadable));
    }

    // Beside a Godot project, nothing says what the rest of a repository is for.
    let is_only_godot = graph.root.descriptor.is_none() && graph.godot_projects().next().is_some();
    files.retain(|path| {
        path.below(&scope).is_some()
            && is_content(&graph, path)
            && !usage.files.contains(path)
            && !usage.unresolved.contains(&*fold(path.as_str()))
            && (!is_only_godot || graph.godot_project(path).is_some())
    });
    drop_what_is_still_named(&graph, &unignored, &mut files);
    let doubtful = possibly_used(io, &graph, &files).await?;
    files.retain(|path| !doubtful.contains(path) || companion_owner(path).is_some());
    drop_what_is_still_named(&graph, &unignored, &mut files);

    // A link needs its target, and perhaps other links on the way there.
    let used = Vec::from_iter(usage.files.iter().cloned());
    finder.kinds(io, &used).await;
    let linked: BTreeSet<_> = used.iter().filter_map(|path| finder.link_target(path)).collect();
    files.retain(|path| !linked.contains(finder.link_target(path).unwrap_or(path)));
    // What git ignores is a tool's or one person's, and could not be brought back.
    let mut ignored = ignored_by_git(io, &graph.root, &mut finder, &files).await.into_iter();
    files.retain(|_| ignored.next() == Some(false));
    let listed = BTreeSet::from_iter(files.iter().cloned());
    files.retain(|path| match (companion_owner(path), graph.godot_project(path)) {
        (Some(owner), Some(project)) => listed.contains(&owner) || project.is_orphan(path),
        _ => true,
    });
    let mut problems = export.problems;
    problems.retain(|problem| problem.code != Code::NotCarried);
    if !scope.is_root() {
        let message = "only the files in this folder were judged";
        let hint = format!("For the whole project, give its folder: {}", graph.root.folder());
        problems.push(Problem::new(Severity::Note, Code::NotCarried, message, hint).in_file(&scope));
    } else if !is_plan {
        problems.extend(graph.root.note_if_guessed(io, options).await);
    }
    let among = Dependencies::among(&graph, &files.iter().cloned().collect(), false);
    Ok((folder.clone(), Dependencies { starts: files, problems, ..among }))
}
