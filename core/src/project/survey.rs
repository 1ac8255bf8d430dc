//! Reads every file of a project that can name another.

use std::collections::BTreeSet;

use crate::document::{Header, is_descriptor_name};
use crate::graph::{Body, Finder, Graph, MANIFEST_NAME, Purpose, Question, Root, Wanted, read_whole};
use crate::job::{EntryKind, Io};
use crate::json::Tree;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Declaration, Providers, Reads, Subject};

const PLAN_FORMATS: [&str; 2] = ["scenekeep.export", "blitz3d.resource-export"];

/// A whole project.
pub(crate) struct Survey {
    pub graph: Graph,
    /// The export plans whose paths start from this root.
    pub plans: Vec<(ProjectPath, Tree)>,
    /// Warnings of folders that could not be looked into.
    pub problems: Vec<Problem>,
}

struct Namers<'a>(&'a Providers);

impl Wanted for Namers<'_> {
    fn file(&self, path: &ProjectPath) -> bool {
        self.0.for_file(path).is_some() || has_suffix(path.as_str(), ".json") || self.0.has_added_formats()
    }

    fn folder(&self, _: &ProjectPath) -> bool {
        true
    }
}

impl Survey {
    /// What a scan finds, and those of `more` that can name a file even though a scan passes over them.
    pub async fn take(
        io: &Io,
        mut root: Root,
        finder: &mut Finder,
        more: &[ProjectPath],
    ) -> Result<Self, Problem> {
        let plans = adopt_plans(io, &mut root, finder).await?;
        let wanted = Namers(&root.providers);
        let (mut files, blocked) = finder.walk(io, &wanted, &root.ignore).await;
        let apart = other_roots(more);
        let is_ours = |path: &ProjectPath| !path.folders().any(|folder| apart.contains(&folder));
        files.extend(more.iter().filter(|path| wanted.file(path) && is_ours(path)).cloned());
        let mut graph = Graph::new(root, Purpose::Edit);
        graph.add_roots(io, finder, files).await?;
        let adopted = graph.settle_referrers(graph.files().cloned().collect::<Vec<_>>());
        graph.link(io, finder, adopted).await?;
        let problems = blocked.into_iter().map(|problem| problem.as_a(Severity::Warning)).collect();
        Ok(Self { graph, plans, problems })
    }
}

/// Gives `root` the rules of the project's plans, and gives those plans.
pub(crate) async fn adopt_plans(
    io: &Io,
    root: &mut Root,
    finder: &mut Finder,
) -> Result<Vec<(ProjectPath, Tree)>, Problem> {
    let named = root.descriptor().and_then(|it| it.export()).map(|name| Question::listed(&name));
    let named = finder.resolve(io, named.as_slice()).await.pop().and_then(|link| link.target);
    let (mut found, _) = finder.walk(io, &Namers(&Providers::none()), &root.ignore).await;
    found.retain(|path| Some(path) != named.as_ref());
    // Later rules win, so the plan that the descriptor names goes last.
    let plans = plans(io, root, found.into_iter().chain(named).collect()).await?;
    for (_, plan) in &plans {
        root.adopt(plan.root());
        let lists = |key| plan.root().field(key).into_iter().flat_map(|it| it.members());
        // A model that can be scanned is, whatever a plan says: its names must still be kept right.
        let is_opaque = |name: &str| {
            let provider = ProjectPath::new(name).ok().and_then(|it| root.providers.for_file(&it).cloned());
            provider.is_none_or(|it| it.reads() == Reads::Nothing)
        };
        let models = lists("dependencies").filter(|(name, _)| is_opaque(name));
        let subjects: Vec<_> = (models.map(|(name, list)| (Subject::Path(name.into()), list)))
            .chain(lists("extensions").map(|(name, list)| (Subject::Extension(name.into()), list)))
            .collect();
        for (subject, list) in subjects {
            let mut declaration = Declaration::new(subject);
            declaration.sidecars = list.items().filter_map(|it| it.as_str()).map(Into::into).collect();
            root.declare(declaration);
        }
    }
    Ok(plans)
}

/// The tree of a file that has names to rewrite.
pub(super) async fn tree_of(io: &Io, graph: &Graph, path: &ProjectPath) -> Result<Tree, Problem> {
    let (node, root) = (&graph.nodes[path], &graph.root);
    if let Body::Document(document) = &node.body {
        return Ok(document.tree().clone());
    }
    let tree = Tree::parse(read_whole(io, root.folder.at(path), &root.limits).await?)?;
    if node.digest() != Some(tree.digest()) {
        return Err(crate::save::conflict(path, false));
    }
    Ok(tree)
}

/// The folders of earlier exports and other projects among `files`. The hashes of the first must go on holding, and
/// names in the second start from another root.
fn other_roots(files: &[ProjectPath]) -> BTreeSet<ProjectPath> {
    let markers = files.iter().filter(|it| it.name() == MANIFEST_NAME || is_descriptor_name(it.name()));
    markers.map(ProjectPath::folder).filter(|it| !it.is_root()).collect()
}

/// Those of `candidates` that are plans for this root.
async fn plans(
    io: &Io,
    root: &Root,
    candidates: Vec<ProjectPath>,
) -> Result<Vec<(ProjectPath, Tree)>, Problem> {
    let mut plans = Vec::new();
    for batch in candidates.chunks(256) {
        let heads = io.read(batch.iter().map(|path| (root.folder.at(path), 0..64 << 10)).collect()).await;
        for (path, (head, _)) in batch.iter().zip(heads).filter_map(|(path, head)| Some((path, head.ok()?))) {
            let text = String::from_utf8_lossy(&head).replace('\0', "");
            if !PLAN_FORMATS.iter().any(|format| text.contains(format)) {
                continue;
            }
            let tree = read_whole(io, root.folder.at(path), &root.limits).await.and_then(Tree::parse);
            let tree = tree.map_err(|problem| problem.in_file(path))?;
            let named = tree.root().field("projectRoot").and_then(|it| it.as_str());
            let is_ours = named.is_none_or(|name| {
                root.folder.at(&path.folder()).join(&name.replace('\\', "/")) == root.folder
            });
            if is_ours && Header::new(tree.root()).format().is_some_and(|it| PLAN_FORMATS.contains(&&*it)) {
                plans.push((path.clone(), tree));
            }
        }
    }
    Ok(plans)
}

/// Every file and every folder at or below `folder`, hidden ones and backups too, each sorted.
pub(super) async fn contents(
    io: &Io,
    root: &Root,
    folder: &ProjectPath,
) -> Result<[Vec<ProjectPath>; 2], Problem> {
    let (mut files, mut folders, mut level) = (Vec::new(), Vec::new(), vec![folder.clone()]);
    while !level.is_empty() {
        let listed = io.list(level.iter().map(|path| root.folder.at(path)).collect()).await;
        for (folder, entries) in std::mem::take(&mut level).into_iter().zip(listed) {
            for entry in entries.map_err(|failure| failure.problem("list the folder", &folder))? {
                let path = folder.child(&entry.name);
                match entry.kind {
                    EntryKind::Folder => level.push(path),
                    EntryKind::File => files.push(path),
                    _ => return Err(not_plain(&path)),
                }
            }
            folders.push(folder);
        }
    }
    files.sort();
    folders.sort();
    Ok([files, folders])
}

pub(super) fn not_plain(path: &ProjectPath) -> Problem {
    let message = "it is a link or a device, and only ordinary files and folders are moved";
    Problem::error(Code::Unsupported, message, "Replace it with a copy, or remove it.").in_file(path)
}
