//! Changing files in a graph, and telling what that broke.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;

use super::checks::Defect;
use super::load::BATCH;
use super::{Body, Content, Graph, Node, name_problems};
use crate::document::{is_vge_name, not_binary};
use crate::job::Io;
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Reads};

/// What an update touched.
#[derive(Default)]
pub(crate) struct Update {
    /// Files whose problems may differ.
    affected: BTreeSet<ProjectPath>,
    /// Files that were read from the host because something now names them.
    pub reached: BTreeSet<ProjectPath>,
    /// Why new files can't go where they were put.
    obstacles: Vec<Problem>,
}

impl Graph {
    /// What `bytes` are when they lie at `path`. Text that should be a document and is not JSON is refused.
    pub(crate) fn content(&self, path: &ProjectPath, bytes: Bytes) -> Result<Content, Problem> {
        let is_model = self.root.providers.for_file(path).is_some_and(|it| it.reads() != Reads::Document);
        if is_model {
            return Ok(Content::Bytes(bytes));
        }
        match self.body(path, bytes.clone()) {
            Body::Document(document) if is_vge_name(path.name()) && !document.tree().is_binary() => {
                Err(not_binary())
            }
            Body::Document(document) => {
                self.root.limits.allow(Limit::DocumentBytes, bytes.len() as u64, "bytes in one document")?;
                Ok(Content::Document(document))
            }
            Body::Scanned { places, .. } => match places.first() {
                Some((Finding::Fault(problem), _)) => Err(problem.clone()),
                _ => Ok(Content::Bytes(bytes)),
            },
            Body::Media { .. } => Ok(Content::Bytes(bytes)),
        }
    }

    fn body(&self, path: &ProjectPath, bytes: Bytes) -> Body {
        let size = bytes.len() as u64;
        self.root.body(&self.want(path, true), bytes, size)
    }

    /// Gives files new content, or with `None` removes them, whatever the host holds. Each must either be in the
    /// graph or not exist. It asks the host only if names are added, or files made or removed.
    pub(crate) async fn update(
        &mut self,
        io: &Io,
        changes: Vec<(ProjectPath, Option<Content>)>,
    ) -> Result<Update, Problem> {
        let bodies = changes.into_iter().map(|(path, content)| (path.clone(), self.body_of(&path, content)));
        self.replace(io, bodies.collect(), BTreeSet::new()).await
    }

    pub(crate) fn body_of(&self, path: &ProjectPath, content: Option<Content>) -> Option<Body> {
        content.map(|content| match content {
            Content::Document(document) => Body::Document(document),
            Content::Bytes(bytes) => self.body(path, bytes),
        })
    }

    /// Reads files from the host again. They must exist.
    pub(crate) async fn reread(&self, io: &Io, paths: &[ProjectPath]) -> Result<Vec<Body>, Problem> {
        let want = |path: &ProjectPath| {
            let body = self.nodes.get(path).map(|node| &node.body);
            let expects_document = !matches!(body, Some(Body::Media { sniffed: false }));
            self.want(path, expects_document)
        };
        let mut bodies = Vec::new();
        for batch in paths.chunks(BATCH) {
            bodies.extend(self.root.load(io, &batch.iter().map(want).collect::<Vec<_>>(), 0).await?);
        }
        Ok(bodies)
    }

    /// As [`Self::update`], given bodies. Every name in the files of `namers` is looked for again.
    pub(crate) async fn replace(
        &mut self,
        io: &Io,
        changes: Vec<(ProjectPath, Option<Body>)>,
        mut namers: BTreeSet<ProjectPath>,
    ) -> Result<Update, Problem> {
        let mut update = Update::default();
        let (mut come_or_gone, mut created) = (Vec::new(), Vec::new());
        for (path, body) in changes {
            let old = self.nodes.get(&path).cloned();
            let mut new = body.map(|body| Node {
                body,
                links: old.as_ref().map(|old| old.links.clone()).unwrap_or_default(),
                referrer: old.as_ref().and_then(|old| old.referrer.clone()),
            });
            match (&old, &mut new) {
                (Some(old), Some(new))
                    if std::ptr::eq(old.findings(), new.findings()) || old.findings() == new.findings() => {}
                (Some(old), Some(new)) => {
                    if !old.references().eq(new.references()) {
                        let kept =
                            new.references().filter_map(|it| Some((it.clone(), old.links.get(it)?.clone())));
                        new.links = Arc::new(kept.collect());
                    }
                    if !outline(old).eq(outline(new)) {
                        update.affected.extend(self.consumers(&path));
                    }
                    update.affected.insert(path.clone());
                }
                (None, None) => {}
                _ => {
                    self.staged.insert_mut(path.clone(), new.is_some());
                    created.extend(new.is_some().then(|| path.clone()));
                    come_or_gone.push(path.clone());
                    update.affected.insert(path.clone());
                }
            }
            self.put(&path, new);
            self.allow_documents(&path)?;
        }
        if update.affected.is_empty() && namers.is_empty() {
            return Ok(update);
        }

        namers.extend(come_or_gone.iter().flat_map(|path| self.namers(path)).cloned());
        namers.retain(|path| self.nodes.contains_key(path));
        for path in namers {
            let node = Node { links: Arc::default(), ..self.nodes[&path].clone() };
            self.put(&path, Some(node));
            update.affected.insert(path);
        }
        let mut finder = self.finder();
        let frontier =
            update.affected.iter().filter(|path| self.nodes.contains_key(*path)).cloned().collect();
        update.reached.extend(self.link(io, &mut finder, frontier).await?);
        let named = update.affected.iter().flat_map(|path| self.dependencies(path));
        let near: BTreeSet<_> = named.chain(update.affected.iter().cloned()).collect();
        let adopted = self.settle_referrers(near);
        update.affected.extend(adopted.iter().cloned());
        update.reached.extend(self.link(io, &mut finder, adopted).await?);
        update.affected.extend(update.reached.iter().cloned());
        // Which of two twins is in use can change with any link.
        update
            .affected
            .extend(self.twins.iter().flat_map(|id| self.definitions(*id)).map(|it| it.path.clone()));

        let blocked = finder.obstacles(io, &created).await;
        let blocked =
            created.iter().cloned().zip(blocked).filter_map(|(path, problem)| Some((path, problem?)));
        let unportable =
            name_problems(&created).into_iter().filter(|(_, it)| it.code == Code::NonPortableName);
        update.obstacles = blocked.chain(unportable).map(|(path, problem)| problem.in_file(path)).collect();
        Ok(update)
    }

    /// The errors and warnings that `update` brought about, going from `before` to this graph. Documents of the files
    /// in `sources` have changed place, and bring their problems along under other paths and words.
    pub(crate) fn new_problems(
        &self,
        before: &Self,
        update: Update,
        sources: &[ProjectPath],
    ) -> Vec<Problem> {
        // A fault is new if it is in more places. Naming a missing file once more breaks nothing further.
        let weight = |graph: &Self, it: &Defect| match it.finding {
            Finding::Fault(_) => graph.nodes[&it.path].findings()[&it.finding],
            _ => 1,
        };
        let key =
            |it: &Defect| (it.path.clone(), it.problem.code, it.problem.severity, it.problem.message.clone());
        let affected: Vec<_> = update.affected.iter().collect();
        let old: BTreeMap<_, _> =
            before.defects(&affected).iter().map(|it| (key(it), weight(before, it))).collect();

        let mut defects = self.defects(&affected);
        defects.retain(|it| old.get(&key(it)).is_none_or(|was| weight(self, it) > *was));
        if !sources.is_empty() {
            let kind = |it: &Defect| (it.problem.code, it.problem.severity);
            let involved: Vec<_> = sources.iter().chain(&update.affected).collect();
            let inherited: BTreeSet<_> = before.defects(&involved).iter().map(kind).collect();
            defects.retain(|it| !inherited.contains(&kind(it)));
        }
        // A file that was only reached had its own problems on disk already. It blocks only if it can't be read
        // or clashes with the rest.
        defects.retain(|it| {
            let is_unreadable = matches!(it.finding, Finding::Fault(_)) && self.document(&it.path).is_none();
            let clashes = matches!(it.problem.code, Code::DuplicateId | Code::Cycle)
                && !matches!(it.finding, Finding::Fault(_));
            !update.reached.contains(&it.path) || is_unreadable || clashes
        });
        [update.obstacles, self.report(defects)].concat()
    }
}

/// What a file's consumers depend on: which documents it holds, and their ids.
fn outline(node: &Node) -> impl Iterator<Item = &Finding> {
    node.findings()
        .keys()
        .filter(|finding| matches!(finding, Finding::Definition { .. } | Finding::Id { .. }))
}
