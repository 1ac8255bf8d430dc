//! Grows a graph level by level. Replies are handled in request order, so no result depends on scheduling.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::load::{BATCH, Want};
use super::node::Links;
use super::{Body, Finder, Graph, Link, Lookup, Node, Options, Purpose, Root};
use crate::job::{Io, Stage, Step};
use crate::limits::Limit;
use crate::model::provider_for;
use crate::parallel;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Problem, Result};
use crate::reference::{Reference, Role};

impl Graph {
    /// Reads the closure of one file. It takes no lock; the commands and a workspace do.
    pub fn open(file: HostPath, purpose: Purpose, options: Options) -> Step<Result<Self>> {
        Step::start(async move |io| {
            let folder = Root::find(&io, file.folder().unwrap_or_else(|| file.clone()), &options).await;
            Ok(Self::of_file(&io, Root::open(&io, folder, &options).await?, &file, purpose).await?)
        })
    }

    pub(crate) async fn of_file(
        io: &Io,
        root: Root,
        file: &HostPath,
        purpose: Purpose,
    ) -> Result<Self, Problem> {
        let mut graph = Self::new(root, purpose);
        let mut finder = graph.finder();
        let path = finder.find(io, &graph.root.location.place(io, file).await?).await?;
        graph.add_roots(io, &mut finder, vec![path]).await?;
        Ok(graph)
    }

    pub(crate) fn finder(&self) -> Finder {
        let mut finder = Finder::new(&self.root, self.purpose);
        finder.staged = self.staged.clone();
        finder
    }

    /// Adds files that the finder found, and all that they need.
    pub(crate) async fn add_roots(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        roots: Vec<ProjectPath>,
    ) -> Result<(), Problem> {
        Arc::make_mut(&mut self.roots).extend(roots.iter().cloned());
        self.reach(io, finder, roots).await.map(drop)
    }

    /// Adds documents that are not in the closure, so that they are checked too.
    pub(crate) async fn add_unreferenced(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        mut found: Vec<ProjectPath>,
    ) -> Result<(), Problem> {
        found.retain(|path| !self.nodes.contains_key(path));
        Arc::make_mut(&mut self.unreferenced).extend(found.iter().cloned());
        self.reach(io, finder, found).await.map(drop)
    }

    /// Loads those of `paths` that are new, and all that they need. It returns every file that it added.
    pub(crate) async fn reach(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        paths: Vec<ProjectPath>,
    ) -> Result<Vec<ProjectPath>, Problem> {
        let wants = paths.into_iter().map(|path| (path.clone(), self.want(&path, true)));
        let mut loaded = self.load(io, wants.collect()).await?;
        loaded.extend(self.link(io, finder, loaded.clone()).await?);
        Ok(loaded)
    }

    /// A file to load for its own sake, or again.
    pub(super) fn want(&self, path: &ProjectPath, expects_document: bool) -> Want {
        let is_scanned = matches!(self.nodes.get(path), Some(Node { body: Body::Scanned { .. }, .. }));
        let users = if is_scanned { self.consumers(path) } else { Vec::new() };
        let implied = (users.iter().flat_map(|user| self.nodes[user].links.iter()))
            .filter(|(_, link)| link.target.as_ref() == Some(path))
            .find_map(|(reference, _)| provider_for(reference.role));
        Want { path: path.clone(), expects_document, referrer: None, implied }
    }

    /// Resolves each reference of `frontier` that has no link yet, and loads what those reach, to the end.
    pub(crate) async fn link(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        frontier: Vec<ProjectPath>,
    ) -> Result<Vec<ProjectPath>, Problem> {
        // A glob or a scan finds a file as soon as the one that names it. If its names depend on that one, it waits.
        let (mut waiting, ready): (Vec<_>, Vec<_>) = frontier.into_iter().partition(|path| {
            let node = &self.nodes[path];
            node.referrer.is_none()
                && node.links.is_empty()
                && node.references().any(Reference::depends_on_referrer)
        });
        let mut added = self.link_all(io, finder, ready).await?;
        while !waiting.is_empty() {
            let adopt = |path: &mut ProjectPath| {
                let referrer = self.consumers(path).into_iter().find(|user| user != path);
                let node = referrer.map(|user| Node { referrer: Some(user), ..self.nodes[&*path].clone() });
                node.map(|node| self.put(path, Some(node))).is_some()
            };
            let adopted: Vec<_> = waiting.extract_if(.., adopt).collect();
            let next = if adopted.is_empty() { std::mem::take(&mut waiting) } else { adopted };
            added.extend(self.link_all(io, finder, next).await?);
        }
        Ok(added)
    }

    async fn link_all(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        mut frontier: Vec<ProjectPath>,
    ) -> Result<Vec<ProjectPath>, Problem> {
        let mut added = Vec::new();
        for depth in 1.. {
            let wants = self.link_level(io, finder, &frontier).await;
            let Some(first) = wants.keys().next() else { break };
            self.root
                .rules
                .limits
                .allow(Limit::Depth, depth, "levels of dependencies")
                .map_err(|problem| problem.in_file(first))?;
            frontier = self.load(io, wants).await?;
            added.extend(frontier.iter().cloned());
        }
        Ok(added)
    }

    async fn link_level(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        frontier: &[ProjectPath],
    ) -> BTreeMap<ProjectPath, Want> {
        let mut wants = BTreeMap::<ProjectPath, Want>::new();
        // In parts, so that the lookups and answers of a wide level are not all in memory at once.
        for part in frontier.chunks(4 * BATCH) {
            let asked = parallel::runs(part, |_, run| {
                let ask = |path| {
                    let node = &self.nodes[path];
                    node.unlinked().map(move |reference| (path, node, reference))
                };
                Vec::from_iter(
                    run.iter()
                        .flat_map(ask)
                        .map(|(path, node, reference)| self.lookup(path, node, reference)),
                )
            });
            let counts: Vec<_> = asked.iter().map(Vec::len).collect();
            let mut answers =
                finder.resolve_references(io, &Vec::from_iter(asked.into_iter().flatten())).await.into_iter();
            let answers = counts.into_iter().map(|count| Vec::from_iter(answers.by_ref().take(count)));
            let linked =
                parallel::map(part.chunks(parallel::RUN).zip(answers).collect(), |(run, answers)| {
                    let mut answers = answers.into_iter();
                    Vec::from_iter(
                        run.iter().filter_map(|path| Some((path, self.linked(path, &mut answers)?))),
                    )
                });
            for (path, (links, wanted)) in linked.into_iter().flatten() {
                for want in wanted {
                    let Want { expects_document, implied, .. } = want;
                    let first = wants.entry(want.path.clone()).or_insert(want);
                    first.expects_document |= expects_document;
                    first.implied = first.implied.or(implied);
                }
                self.set_links(path, links);
            }
        }
        wants
    }

    /// A file's links with the next `answers` added, and the files that those bring in. `None` if it lacks no link.
    fn linked(
        &self,
        path: &ProjectPath,
        answers: &mut impl Iterator<Item = Link>,
    ) -> Option<(Links, Vec<Want>)> {
        let node = &self.nodes[path];
        node.unlinked().next()?;
        let (mut links, mut wants) = ((*node.links).clone(), Vec::new());
        for (reference, mut link) in node.unlinked().zip(answers) {
            if link.target.is_none()
                && node.document().is_none()
                && self.root.rules.is_absent(&reference.name)
            {
                link.problem = None;
            }
            let want = link.target.clone().filter(|_| reference.role.is_followed()).map(|target| Want {
                path: target,
                expects_document: reference.role == Role::Document,
                referrer: Some(path.clone()),
                implied: provider_for(reference.role),
            });
            wants.extend(want.filter(|want| self.lacks(want)));
            links.insert(reference.clone(), link);
        }
        Some((Arc::new(links), wants))
    }

    fn lookup(&self, path: &ProjectPath, node: &Node, reference: &Reference) -> Lookup {
        match self.root.rules.recorded_target(path, &reference.name) {
            Some(target) => Lookup::at_root(target.as_str()),
            None => node.lookup(path, reference),
        }
    }

    /// Whether a file has yet to be loaded, or looked into now that more is known of what it is.
    fn lacks(&self, want: &Want) -> bool {
        self.nodes.get(&want.path).is_none_or(|node| match node.body {
            // The host does not have the bytes of a staged file.
            Body::Media { .. } if want.implied.is_some() => !self.staged.contains_key(&want.path),
            Body::Media { sniffed } => want.expects_document && !sniffed,
            _ => false,
        })
    }

    async fn load(
        &mut self,
        io: &Io,
        wants: BTreeMap<ProjectPath, Want>,
    ) -> Result<Vec<ProjectPath>, Problem> {
        let wants: Vec<_> = wants.into_values().filter(|want| self.lacks(want)).collect();
        let (root, known) = (self.root.clone(), (self.nodes.size() + wants.len()) as u64);
        if let Some(last) = wants.last() {
            root.rules
                .limits
                .allow(Limit::Files, known, "files")
                .map_err(|problem| problem.in_file(&last.path))?;
        }
        for batch in wants.chunks(BATCH) {
            io.check_cancelled()?;
            io.report(Stage::Reading, self.nodes.size() as u64, known);
            for (want, body) in batch.iter().zip(root.load(io, batch, self.document_bytes).await?) {
                self.put(
                    &want.path,
                    Some(Node { body, links: Arc::default(), referrer: want.referrer.clone() }),
                );
                self.allow_documents(&want.path)?;
            }
        }
        Ok(wants.into_iter().map(|want| want.path).collect())
    }

    pub(super) fn allow_documents(&self, last: &ProjectPath) -> Result<(), Problem> {
        let limits = &self.root.rules.limits;
        let allowed = limits.allow(Limit::Documents, self.document_count, "documents");
        allowed
            .and(limits.allow(Limit::WorkspaceBytes, self.document_bytes, "bytes of documents"))
            .map_err(|problem| problem.in_file(last))
    }

    /// Chooses a referrer that is in use for each of `paths` whose names start from one and that has none. It returns those
    /// files, whose names must be [linked](Self::link) again.
    pub(crate) fn choose_referrers(
        &mut self,
        paths: impl IntoIterator<Item = ProjectPath>,
    ) -> Vec<ProjectPath> {
        let mut changed = Vec::new();
        for path in paths {
            let follows = |node: &&Node| node.references().any(Reference::depends_on_referrer);
            let Some(node) = self.nodes.get(&path).filter(follows).cloned() else { continue };
            let mut users = self.consumers(&path);
            users.retain(|user| *user != path && self.is_used(user));
            if !users.is_empty() && node.referrer.as_ref().is_none_or(|referrer| !users.contains(referrer)) {
                self.put(
                    &path,
                    Some(Node { links: Arc::default(), referrer: users.into_iter().next(), ..node }),
                );
                changed.push(path);
            }
        }
        changed
    }

    /// Forgets every file that the roots don't need.
    pub(crate) fn prune(&mut self) {
        let needed = self.closure(self.roots.iter());
        let others: Vec<_> = self.files().filter(|path| !needed.contains(*path)).cloned().collect();
        others.iter().for_each(|path| self.put(path, None));
    }

    /// Whether anything that matters needs the file: a root, or another document of a scanned folder.
    pub(crate) fn is_used(&self, path: &ProjectPath) -> bool {
        let (mut seen, mut waiting) = (BTreeSet::from([path.clone()]), vec![path.clone()]);
        while let Some(next) = waiting.pop() {
            if self.roots.contains(&next) || next != *path && self.unreferenced.contains(&next) {
                return true;
            }
            waiting
                .extend(self.consumers(&next).into_iter().filter(|consumer| seen.insert(consumer.clone())));
        }
        false
    }
}
