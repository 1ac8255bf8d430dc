//! Changing files in a graph, and telling what that broke.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::checks::UnplacedProblem;
use super::load::BATCH;
use super::{Body, Content, Graph, Links, Node, Want, name_problems};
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
    blocked: Vec<Problem>,
}

impl Graph {
    /// What `bytes` are when they lie at `path`. Text that should be a document and is not JSON is refused.
    pub(crate) fn content(&self, path: &ProjectPath, bytes: Bytes) -> Result<Content, Problem> {
        let is_model = self
            .root
            .rules
            .providers
            .for_file(path)
            .is_some_and(|provider| provider.reads() != Reads::Document);
        if is_model {
            return Ok(Content::Bytes(bytes));
        }
        match self.body(path, bytes.clone()) {
            Body::Document(document) if is_vge_name(path.name()) && !document.tree().is_binary() => {
                Err(not_binary())
            }
            Body::Document(document) => {
                self.root.rules.limits.allow(
                    Limit::DocumentBytes,
                    bytes.len() as u64,
                    "bytes in one document",
                )?;
                Ok(Content::Document(document))
            }
            Body::Scanned { places, .. } => match places.first() {
                Some((Finding::Problem(problem), _)) => Err(problem.clone()),
                _ => Ok(Content::Bytes(bytes)),
            },
            Body::Media { .. } => Ok(Content::Bytes(bytes)),
        }
    }

    fn body(&self, path: &ProjectPath, bytes: Bytes) -> Body {
        let size = bytes.len() as u64;
        self.root.body(&Want { sniffed: None, ..self.want(path, true) }, bytes, size)
    }

    /// Sets the content of files, or with `None` removes them, whatever the host holds. Each must either be in the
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
            let expects_document = self.nodes.get(path).and_then(|node| node.body.unknown()).unwrap_or(true);
            Want { sniffed: None, ..self.want(path, expects_document) }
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
            let mut new = body.map(|body| match old.clone() {
                Some(old) => Node { body, ..old },
                None => Node { godot: self.godot_folder(&path).cloned(), ..Node::new(body, None) },
            });
            match (&old, &mut new) {
                (Some(old), Some(new))
                    if std::ptr::eq(old.findings(), new.findings()) || old.findings() == new.findings() => {}
                (Some(old), Some(new)) => {
                    if !old.references().eq(new.references()) {
                        let kept = new.references().filter_map(|reference| {
                            Some((reference.clone(), old.links.get(reference)?.clone()))
                        });
                        new.links = kept.collect();
                    }
                    if !outline(old).eq(outline(new)) {
                        update.affected.extend(self.consumers(&path));
                    }
                    update.affected.insert(path.clone());
                }
                (None, None) => {}
                _ => {
                    self.staged.insert_mut(path.clone(), new.is_some());
                    if new.is_some() {
                        created.push(path.clone());
                    }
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
            let node = Node { links: Links::default(), ..self.nodes[&path].clone() };
            self.put(&path, Some(node));
            update.affected.insert(path);
        }
        let mut finder = self.finder();
        let frontier =
            update.affected.iter().filter(|path| self.nodes.contains_key(*path)).cloned().collect();
        update.reached.extend(self.link(io, &mut finder, frontier).await?);
        let named = update.affected.iter().flat_map(|path| self.dependencies(path));
        let near: BTreeSet<_> = named.chain(update.affected.iter().cloned()).collect();
        let adopted = self.choose_referrers(near);
        update.affected.extend(adopted.iter().cloned());
        update.reached.extend(self.link(io, &mut finder, adopted).await?);
        update.affected.extend(update.reached.iter().cloned());
        // Which of two documents with one id is in use can change with any link.
        update.affected.extend(
            self.duplicate_ids
                .iter()
                .flat_map(|id| self.definitions(*id))
                .map(|address| address.path.clone()),
        );

        let blocked = finder.creation_problems(io, &created).await;
        let blocked =
            created.iter().cloned().zip(blocked).filter_map(|(path, problem)| Some((path, problem?)));
        let unportable =
            name_problems(&created).into_iter().filter(|(_, problem)| problem.code == Code::NonPortableName);
        update.blocked = blocked.chain(unportable).map(|(path, problem)| problem.in_file(path)).collect();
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
        // A problem in a file's own content is new if it is in more places. Naming a missing file once more breaks nothing further.
        let weight = |graph: &Self, unplaced: &UnplacedProblem| match unplaced.finding {
            Finding::Problem(_) => graph.nodes[&unplaced.path].findings()[&unplaced.finding],
            _ => 1,
        };
        let key = |unplaced: &UnplacedProblem| {
            (
                unplaced.path.clone(),
                unplaced.problem.code,
                unplaced.problem.severity,
                unplaced.problem.message.clone(),
            )
        };
        let affected: Vec<_> = update.affected.iter().collect();
        let old: BTreeMap<_, _> = before
            .unplaced_problems(&affected)
            .iter()
            .map(|unplaced| (key(unplaced), weight(before, unplaced)))
            .collect();

        let mut found = self.unplaced_problems(&affected);
        found.retain(|unplaced| old.get(&key(unplaced)).is_none_or(|was| weight(self, unplaced) > *was));
        if !sources.is_empty() {
            let kind = |unplaced: &UnplacedProblem| (unplaced.problem.code, unplaced.problem.severity);
            let involved: Vec<_> = sources.iter().chain(&update.affected).collect();
            let inherited: BTreeSet<_> = before.unplaced_problems(&involved).iter().map(kind).collect();
            found.retain(|unplaced| !inherited.contains(&kind(unplaced)));
        }
        // A file that was only reached had its own problems on disk already. It blocks only if it can't be read
        // or clashes with the rest.
        found.retain(|unplaced| {
            let is_unreadable =
                matches!(unplaced.finding, Finding::Problem(_)) && self.document(&unplaced.path).is_none();
            let clashes = matches!(unplaced.problem.code, Code::DuplicateId | Code::Cycle)
                && !matches!(unplaced.finding, Finding::Problem(_));
            !update.reached.contains(&unplaced.path) || is_unreadable || clashes
        });
        [update.blocked, self.report(found)].concat()
    }
}

/// What a file's consumers depend on: which documents it holds, and their ids.
fn outline(node: &Node) -> impl Iterator<Item = &Finding> {
    node.findings()
        .keys()
        .filter(|finding| matches!(finding, Finding::Definition { .. } | Finding::Id { .. }))
}
