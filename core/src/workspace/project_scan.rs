//! Reads every file of a project that can name another.

use std::collections::BTreeSet;

use crate::document::{Header, is_descriptor_name};
use crate::graph::mentions::project_files;
use crate::graph::{Finder, Graph, Lookup, MANIFEST_NAME, Node, Purpose, Root, Wanted, read_whole};
use crate::job::Io;
use crate::json::{Tree, Value};
use crate::mention;
use crate::model::media::is_media_name;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Error, Problem, Severity};
use crate::reference::{Declaration, Pattern, Providers, Reads, Subject};
use crate::save::SavePlan;

const PLAN_FORMATS: [&str; 2] = ["scenekeep.export", "blitz3d.resource-export"];
/// Where a plan or the descriptor lists files that must exist. A folder or a glob takes whatever is there.
const LISTS: [&str; 5] =
    ["/roots/*", "/files/*", "/dependencies/*/*", "/extensions/*/*", "/providers/*/sidecars/*"];

/// A whole project, closed files included: for work that must know every use of a file, such as a move or a delete.
///
/// [`Self::read`] it under the read lock. If a save rests on it, [`Self::guard`] that save.
#[derive(Clone)]
pub(crate) struct ProjectScan {
    pub graph: Graph,
    /// Every file of the project that git does not ignore and that is not hidden, sorted. Drafts are among them.
    pub files: Vec<ProjectPath>,
    /// The export plans whose paths start from this root.
    pub plans: Vec<(ProjectPath, Tree)>,
    /// Warnings of folders that could not be looked into.
    pub problems: Vec<Problem>,
}

struct FilesWithNames<'a>(&'a Providers);

impl Wanted for FilesWithNames<'_> {
    fn file(&self, path: &ProjectPath) -> bool {
        self.0.for_file(path).is_some() || has_suffix(path.as_str(), ".json") || self.0.has_added_formats()
    }

    fn folder(&self, _: &ProjectPath) -> bool {
        true
    }
}

fn is_searched(path: &ProjectPath) -> bool {
    !path.is_hidden() && mention::provider_for(path.name()).is_some()
}

/// The files that may name others, and what stood in the way of finding more. `unignored` are those that git would track.
async fn files_with_names(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    unignored: &[ProjectPath],
) -> (Vec<ProjectPath>, Vec<Problem>) {
    let providers = &root.rules.providers;
    let (mut files, blocked) = finder.walk(io, &FilesWithNames(providers), &root.rules.ignore).await;
    if root.descriptor.is_none() {
        files.retain(|path| unignored.binary_search(path).is_ok());
    }
    // A draft that the descriptor ignores may be broken, so only those that are mere text are read.
    let is_text = |path: &&ProjectPath| providers.for_file(path).is_none() && is_searched(path);
    files.extend(unignored.iter().filter(is_text).cloned());
    (files, blocked)
}

impl ProjectScan {
    /// What a scan finds, and those of `more` that can name a file even though a scan passes over them.
    pub async fn read(
        io: &Io,
        mut root: Root,
        finder: &mut Finder,
        more: &[ProjectPath],
    ) -> Result<Self, Problem> {
        let plans = adopt_plans(io, &mut root, finder).await?;
        let all = project_files(io, &root, finder).await?;
        let (mut files, blocked) = files_with_names(io, &root, finder, &all).await;
        let wanted = FilesWithNames(&root.rules.providers);
        let apart = other_roots(more);
        let is_ours = |path: &ProjectPath| !path.folders().any(|folder| apart.contains(&folder));
        files.extend(
            more.iter().filter(|path| (wanted.file(path) || is_searched(path)) && is_ours(path)).cloned(),
        );
        let mut graph = Graph::new(root, Purpose::Edit);
        graph.reads_code = true;
        graph.add_roots(io, finder, files).await?;
        // Godot loads what git ignores too, such as add-ons that a tool installs.
        let seen_by_godot = graph.godot_projects().flat_map(|project| &project.files);
        let rest = seen_by_godot
            .filter(|path| !graph.contains(path) && !is_media_name(path.name()))
            .cloned()
            .collect();
        graph.add_roots(io, finder, rest).await?;
        let adopted = graph.choose_referrers(graph.files().cloned().collect::<Vec<_>>());
        graph.link(io, finder, adopted).await?;
        let problems = blocked.into_iter().map(|problem| problem.as_a(Severity::Warning)).collect();
        Ok(Self { graph, files: all, plans, problems })
    }

    /// Makes `save` a conflict if any file has come to hold other names since `root` was scanned.
    pub fn guard(&self, root: Root, save: &mut SavePlan) {
        let digests = self.graph.nodes().filter_map(|(path, node)| Some((path.clone(), node.digest()?)));
        save.depends
            .extend(digests.chain(self.plans.iter().map(|(path, plan)| (path.clone(), plan.digest()))));
        let scan = self.clone();
        save.require(move |io| {
            let (scan, root) = (scan.clone(), root.clone());
            Box::pin(async move { scan.refuse_new_names(io, root).await })
        });
    }

    /// Looks at the files that have no digest to compare: new ones, and those that were read only in part.
    async fn refuse_new_names(&self, io: &Io, mut root: Root) -> Result<(), Error> {
        let (mut finder, graph) = (Finder::new(&root, Purpose::Edit), &self.graph);
        let known: BTreeSet<_> = self.plans.iter().map(|(path, _)| path).collect();
        let plans = adopt_plans(io, &mut root, &mut finder).await?;
        let mut changed: Vec<_> =
            plans.into_iter().map(|(path, _)| path).filter(|path| !known.contains(path)).collect();

        let all = project_files(io, &root, &mut finder).await?;
        let (mut files, _) = files_with_names(io, &root, &mut finder, &all).await;
        files.retain(|path| !graph.contains(path));
        files.extend(graph.nodes().filter(|(_, node)| node.digest().is_none()).map(|(path, _)| path.clone()));
        for (path, body) in files.iter().zip(self.graph.reread(io, &files).await?) {
            let now = Node::new(body, None);
            if graph.node(path).map_or(!now.findings().is_empty(), |old| old.findings() != now.findings()) {
                changed.push(path.clone());
            }
        }
        let conflict = |path| {
            let message = "another program has saved this file since the project was read";
            Problem::error(Code::Conflict, message, "Try again.").in_file(path)
        };
        Error::unless_clean(changed.into_iter().map(conflict).collect()).map(drop)
    }
}

/// Gives `root` the rules of the project's plans, and returns those plans.
pub(crate) async fn adopt_plans(
    io: &Io,
    root: &mut Root,
    finder: &mut Finder,
) -> Result<Vec<(ProjectPath, Tree)>, Problem> {
    let named =
        root.descriptor().and_then(|descriptor| descriptor.export()).map(|name| Lookup::at_root(&name));
    let named = finder.resolve(io, named.as_slice()).await.pop().and_then(|link| link.target);
    let (mut found, _) = finder.walk(io, &FilesWithNames(&Providers::none()), &root.rules.ignore).await;
    found.retain(|path| Some(path) != named.as_ref());
    // Later rules win, so the plan that the descriptor names goes last.
    let plans = plans(io, root, found.into_iter().chain(named).collect()).await?;
    for (_, plan) in &plans {
        root.rules.apply_settings(plan.root());
        let lists = |key| plan.root().field(key).into_iter().flat_map(|object| object.members());
        // A model that can be scanned is, whatever a plan says: its names must still be kept right.
        let is_opaque = |name: &str| {
            let provider =
                ProjectPath::new(name).ok().and_then(|path| root.rules.providers.for_file(&path).cloned());
            provider.is_none_or(|provider| provider.reads() == Reads::Nothing)
        };
        let models = lists("dependencies").filter(|(name, _)| is_opaque(name));
        let subjects: Vec<_> = (models.map(|(name, list)| (Subject::Path(name.into()), list)))
            .chain(lists("extensions").map(|(name, list)| (Subject::Extension(name.into()), list)))
            .collect();
        for (subject, list) in subjects {
            let mut declaration = Declaration::new(subject);
            declaration.sidecars = list.items().filter_map(|item| item.as_str()).map(Into::into).collect();
            root.rules.declare(declaration);
        }
    }
    Ok(plans)
}

/// The folders of earlier exports and other projects among `files`. The hashes of the first must go on holding, and
/// names in the second start from another root.
fn other_roots(files: &[ProjectPath]) -> BTreeSet<ProjectPath> {
    let markers = files.iter().filter(|file| file.name() == MANIFEST_NAME || is_descriptor_name(file.name()));
    markers.map(ProjectPath::folder).filter(|folder| !folder.is_root()).collect()
}

/// Whether `tree`, which lies at `path`, is a plan whose paths start from `root`.
pub(super) fn is_plan(root: &Root, path: &ProjectPath, tree: &Tree) -> bool {
    let named = tree.root().field("projectRoot").and_then(Value::as_str);
    named.is_none_or(|name| {
        root.location.folder.at(&path.folder()).join(&name.replace('\\', "/")) == root.location.folder
    }) && Header::new(tree.root()).format().is_some_and(|format| PLAN_FORMATS.contains(&&*format))
}

/// Each line of a plan or a descriptor that may spell a file, with its path.
pub(super) fn listed_files(tree: &Tree) -> Vec<(Value<'_>, ProjectPath)> {
    let patterns = LISTS.into_iter().filter_map(|list| Pattern::parse(list).ok());
    let lines = patterns.flat_map(|pattern| pattern.find(tree.root()));
    lines
        .filter_map(|line| Some((line, ProjectPath::new(&line.as_str()?.replace('\\', "/")).ok()?)))
        .collect()
}

/// Those of `candidates` that are plans for this root.
async fn plans(
    io: &Io,
    root: &Root,
    candidates: Vec<ProjectPath>,
) -> Result<Vec<(ProjectPath, Tree)>, Problem> {
    let mut plans = Vec::new();
    for batch in candidates.chunks(256) {
        let heads =
            io.read(batch.iter().map(|path| (root.location.folder.at(path), 0..64 << 10)).collect()).await;
        for (path, (head, _)) in batch.iter().zip(heads).filter_map(|(path, head)| Some((path, head.ok()?))) {
            let text = String::from_utf8_lossy(&head).replace('\0', "");
            if !PLAN_FORMATS.iter().any(|format| text.contains(format)) {
                continue;
            }
            let tree =
                read_whole(io, root.location.folder.at(path), &root.rules.limits).await.and_then(Tree::parse);
            let tree = tree.map_err(|problem| problem.in_file(path))?;
            if is_plan(root, path, &tree) {
                plans.push((path.clone(), tree));
            }
        }
    }
    Ok(plans)
}
