//! Grows a graph level by level. Replies are handled in request order, so no result depends on scheduling.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::engine::GODOT_PRESETS;
use super::load::{BATCH, Want};
use super::{Finder, Graph, Link, Links, Lookup, Node, Options, Purpose, Root, companion_owner};
use crate::job::{Io, Step};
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
        graph.add_file(io, file).await?;
        Ok(graph)
    }

    /// Adds a file of the host as a root, and all that it needs.
    pub(crate) async fn add_file(&mut self, io: &Io, file: &HostPath) -> Result<(), Problem> {
        let mut finder = self.finder();
        let path = finder.find(io, &self.root.location.place(io, file).await?).await?;
        self.add_roots(io, &mut finder, vec![path]).await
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
        let wants = paths.into_iter().map(|path| (path.clone(), self.new_want(&path, true)));
        let mut loaded = self.load(io, finder, wants.collect()).await?;
        loaded.extend(self.link(io, finder, loaded.clone()).await?);
        Ok(loaded)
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
            frontier = self.load(io, finder, wants).await?;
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
            for (path, (node, wanted)) in linked.into_iter().flatten() {
                for want in wanted {
                    let Want { expects_document, implied, .. } = want;
                    let first = wants.entry(want.path.clone()).or_insert(want);
                    first.expects_document |= expects_document;
                    first.implied = first.implied.or(implied);
                }
                self.set_links(path, node.links, node.implied);
            }
        }
        wants
    }

    /// A file's node with the next `answers` added, and the files that those bring in. `None` if it lacks no link.
    fn linked(
        &self,
        path: &ProjectPath,
        answers: &mut impl Iterator<Item = Link>,
    ) -> Option<(Node, Vec<Want>)> {
        let node = &self.nodes[path];
        let project = node.godot.as_ref().and_then(|folder| self.godot.get(folder));
        if project.is_none() {
            node.unlinked().next()?;
        }
        let (mut links, mut wants) = (Vec::new(), Vec::new());
        for (reference, mut link) in node.unlinked().zip(answers) {
            match project {
                Some(project) => link = project.resolve(reference, &node.base(path, reference), link),
                None if reference.is_res_path() && matches!(reference.role, Role::Mention | Role::Prefix) => {
                    link = Link::default();
                }
                None => {}
            }
            link.unread |= reference.role == Role::Mention
                && link
                    .target
                    .as_ref()
                    .is_some_and(|target| !self.reads_code || self.copied.contains(target));
            if link.target.is_none()
                && node.document().is_none()
                && self.root.rules.is_absent(&reference.name)
            {
                link.problem = None;
            }
            let want = link.followed(reference).map(|target| Want {
                referrer: Some(path.clone()),
                implied: provider_for(reference.role),
                ..self.new_want(target, reference.role == Role::Document)
            });
            wants.extend(want.filter(|want| self.lacks(want)));
            links.push((reference.clone(), link));
        }
        let mut node = Node { links: node.links.with(links), ..node.clone() };
        let mut implied = project.map(|project| project.implied(path, &node)).unwrap_or_default();
        implied.extend(
            node.links.values().filter(|_| self.reads_code).flat_map(|link| link.matches.iter().cloned()),
        );
        node.implied = (!implied.is_empty()).then(|| implied.into());
        let implied = node.implied().iter().filter(|file| !self.contains(file));
        wants.extend(implied.map(|file| self.new_want(file, false)));
        Some((node, wants))
    }

    fn lookup(&self, path: &ProjectPath, node: &Node, reference: &Reference) -> Lookup {
        match self.root.rules.recorded_target(path, &reference.name) {
            Some(target) => Lookup::at_root(target.as_str()),
            None => node.lookup(path, reference),
        }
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
                    Some(Node { links: Links::default(), referrer: users.into_iter().next(), ..node }),
                );
                changed.push(path);
            }
        }
        changed
    }

    /// Makes a file of a Godot project need those of `files` that the project's game could load, and returns them. They have yet to
    /// be [reached](Self::reach).
    pub(crate) fn add_implied<'a>(
        &mut self,
        path: &ProjectPath,
        files: impl Iterator<Item = &'a ProjectPath>,
    ) -> Vec<ProjectPath> {
        let Some(project) = self.godot_project(path) else { return Vec::new() };
        let is_loadable = |file: &&ProjectPath| {
            project.file(*file).is_some() && companion_owner(file).is_none() && file.name() != GODOT_PRESETS
        };
        let (node, added) = (self.known(path), Vec::from_iter(files.filter(is_loadable).cloned()));
        let implied = BTreeSet::from_iter(node.implied().iter().chain(&added).cloned());
        self.set_links(path, node.links.clone(), Some(implied.into_iter().collect()));
        added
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
