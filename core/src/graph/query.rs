use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::Links;
use super::{GodotProject, Link, Node, Purpose, Root};
use crate::document::{Document, Header};
use crate::json::{Pointer, Value};
use crate::path::{ProjectPath, fold};
use crate::reference::{Provider, Reference, ResourceId, Role};

/// Where a document is: in a file of its own, or embedded in one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// The file.
    pub path: ProjectPath,
    /// The aliases that lead down to an embedded document. It is empty for the file's own.
    pub aliases: Vec<String>,
}

/// One file naming another. They sort by the folded name, so that all who name a file in any case are together.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    folded: Box<str>,
    by: ProjectPath,
    /// The file that it found, if that is followed.
    uses: Option<ProjectPath>,
}

/// The closure of some roots. Cloning it is cheap.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Graph, HostPath, Options, Purpose};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "old%20brick.png"}]}"#),
///     ("/kit/old brick.png", "…"),
/// ]);
/// let graph = Graph::open(HostPath::new("/kit/gate.gltf"), Purpose::Ship, Options::default()).run(&mut host)?;
/// assert_eq!(graph.consumers(&"old brick.png".parse()?), ["gate.gltf".parse()?]);
/// assert!(graph.problems().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Graph {
    pub(crate) root: Arc<Root>,
    pub(crate) purpose: Purpose,
    pub(super) nodes: RedBlackTreeMapSync<ProjectPath, Node>,
    pub(crate) roots: Arc<BTreeSet<ProjectPath>>,
    /// Documents that a scan of the folder found outside the closure.
    pub(super) unreferenced: Arc<BTreeSet<ProjectPath>>,
    /// Files that exist (true) or don't (false) whatever the host says.
    pub(crate) staged: RedBlackTreeMapSync<ProjectPath, bool>,
    /// Whether text is searched for mentions, those are followed, and Godot projects are read as such. An editor's graph does none
    /// of that, so that it stays quick and no mention can refuse an edit.
    pub(crate) reads_code: bool,
    /// Files that ship as they are, which a mention is no reason to read.
    pub(crate) copied: Arc<BTreeSet<ProjectPath>>,
    pub(super) godot: Arc<BTreeMap<ProjectPath, Arc<GodotProject>>>,
    /// Made when it is first asked for, since checking a sound project never asks. From then on it is kept in step.
    edges: OnceLock<RedBlackTreeSetSync<Edge>>,
    definitions: RedBlackTreeSetSync<(ResourceId, Address)>,
    /// Ids with more than one definition.
    pub(super) duplicate_ids: RedBlackTreeSetSync<ResourceId>,
    pub(super) document_count: u64,
    pub(super) document_bytes: u64,
}

crate::debug_by_name!(Graph);

impl Address {
    /// Where the entry `alias` of the document's `resources` is in its file.
    pub(crate) fn entry_pointer(&self, alias: &str) -> Pointer {
        self.pointer().child("resources").child(alias)
    }

    /// Where the document is in its file.
    pub fn pointer(&self) -> Pointer {
        self.aliases.iter().flat_map(|alias| ["resources", alias, "embedded"]).collect()
    }
}

impl From<ProjectPath> for Address {
    fn from(path: ProjectPath) -> Self {
        Self { path, aliases: Vec::new() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)?;
        self.aliases.iter().try_for_each(|alias| write!(f, "#{alias}"))
    }
}

fn edges_from<'a>(path: &'a ProjectPath, node: &'a Node) -> impl Iterator<Item = Edge> {
    let edge =
        |named: &ProjectPath, uses| Edge { folded: fold(named.as_str()).into(), by: path.clone(), uses };
    let implied = node.implied().iter().map(move |file| edge(file, Some(file.clone())));
    let named = node.links.iter().flat_map(move |(reference, link): (_, &Link)| {
        let uses = link.followed(reference).cloned();
        let also_wanted = link.wanted.as_ref().filter(|_| link.wanted != link.target);
        let named = link
            .target
            .iter()
            .map(move |target| (target, uses.clone()))
            .chain(also_wanted.map(|wanted| (wanted, None)));
        named.map(move |(named, uses)| edge(named, uses))
    });
    named.chain(implied)
}

impl Graph {
    pub(crate) fn new(root: Root, purpose: Purpose) -> Self {
        let (nodes, roots, unreferenced, staged, definitions, duplicate_ids) = Default::default();
        // An editor should not wait for it at its first edit.
        let edges = if purpose == Purpose::Edit {
            OnceLock::from(RedBlackTreeSetSync::default())
        } else {
            OnceLock::new()
        };
        let root = Arc::new(root);
        Self {
            root,
            purpose,
            nodes,
            roots,
            unreferenced,
            staged,
            reads_code: purpose == Purpose::Ship,
            copied: Arc::default(),
            godot: Arc::default(),
            edges,
            definitions,
            duplicate_ids,
            document_count: 0,
            document_bytes: 0,
        }
    }

    /// The project that the graph is in.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The files that the closure started from.
    pub fn roots(&self) -> impl Iterator<Item = &ProjectPath> {
        self.roots.iter()
    }

    /// Every file that has been reached, sorted.
    pub fn files(&self) -> impl Iterator<Item = &ProjectPath> {
        self.nodes.keys()
    }

    /// The files that sort at or after `start`.
    pub(crate) fn files_from(&self, start: &ProjectPath) -> impl Iterator<Item = &ProjectPath> + use<'_> {
        self.nodes.range(start.clone()..).map(|(path, _)| path)
    }

    pub(crate) fn file_count(&self) -> usize {
        self.nodes.size()
    }

    pub(crate) fn contains(&self, path: &ProjectPath) -> bool {
        self.nodes.contains_key(path)
    }

    /// What is known of one file.
    pub(crate) fn node(&self, path: &ProjectPath) -> Option<&Node> {
        self.nodes.get(path)
    }

    /// Like [`Self::node`], for a path that came from this graph.
    pub(crate) fn known(&self, path: &ProjectPath) -> &Node {
        &self.nodes[path]
    }

    /// What is known of each file, in the order of their paths.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (&ProjectPath, &Node)> {
        self.nodes.iter()
    }

    /// The provider that scanned a file which is not a document.
    pub(crate) fn provider(&self, path: &ProjectPath) -> Option<&dyn Provider> {
        self.root.provider(&self.want(path, false))
    }

    /// The document in a file.
    pub fn document(&self, path: &ProjectPath) -> Option<&Document> {
        self.nodes.get(path)?.document()
    }

    /// The top value of a document, embedded or not.
    pub fn value(&self, address: &Address) -> Option<Value<'_>> {
        let embedded = |value, alias: &String| Header::new(value).resources()?.get(alias)?.embedded();
        address.aliases.iter().try_fold(self.document(&address.path)?.value(), embedded)
    }

    /// The document that `alias` stands for in the document at `address`.
    pub fn resource(&self, address: &Address, alias: &str) -> Option<Address> {
        self.entry(&address.path, &address.aliases.iter().cloned().chain([alias.to_owned()]).collect())
    }

    /// The document that the entry of `resources` at `scope` stands for.
    pub(crate) fn entry(&self, path: &ProjectPath, scope: &Vec<String>) -> Option<Address> {
        let node = self.nodes.get(path)?;
        if node.format(scope).is_some() {
            return Some(Address { path: path.clone(), aliases: scope.clone() });
        }
        let target =
            node.links.get(&Reference::new(node.external(scope)?, Role::Document))?.target.clone()?;
        self.document(&target).map(|_| target.into())
    }

    /// The file that `name` stands for where the file at `path` writes it.
    pub fn target(&self, path: &ProjectPath, name: &str) -> Option<&ProjectPath> {
        self.nodes.get(path)?.links.named(name).find_map(|link| link.target.as_ref())
    }

    /// The files that a file needs directly, sorted.
    pub fn dependencies(&self, path: &ProjectPath) -> Vec<ProjectPath> {
        let all: BTreeSet<_> = self.nodes.get(path).into_iter().flat_map(Node::dependencies).collect();
        all.into_iter().cloned().collect()
    }

    /// The files that need a file directly, sorted.
    pub fn consumers(&self, path: &ProjectPath) -> Vec<ProjectPath> {
        self.edges_to(path)
            .filter(|edge| edge.uses.as_ref() == Some(path))
            .map(|edge| edge.by.clone())
            .collect()
    }

    /// The files that name `path`, in any case and whether or not they found it.
    pub(crate) fn namers(&self, path: &ProjectPath) -> impl Iterator<Item = &ProjectPath> + use<'_> {
        self.edges_to(path).map(|edge| &edge.by)
    }

    /// The files that name anything at or below `path`, in any case.
    pub(crate) fn namers_below(&self, path: &ProjectPath) -> BTreeSet<ProjectPath> {
        let prefix: Box<str> =
            if path.is_root() { "".into() } else { format!("{}/", fold(path.as_str())).into() };
        let below = self.edges().range(Edge { folded: prefix.clone(), ..Edge::default() }..);
        let below = below.take_while(|edge| edge.folded.starts_with(&*prefix)).map(|edge| &edge.by);
        below.chain(self.namers(path)).cloned().collect()
    }

    fn edges(&self) -> &RedBlackTreeSetSync<Edge> {
        self.edges.get_or_init(|| self.nodes.iter().flat_map(|(path, node)| edges_from(path, node)).collect())
    }

    fn edges_to(&self, path: &ProjectPath) -> impl Iterator<Item = &Edge> + use<'_> {
        let folded: Box<str> = fold(path.as_str()).into();
        self.edges()
            .range(Edge { folded: folded.clone(), ..Edge::default() }..)
            .take_while(move |edge| edge.folded == folded)
    }

    /// Every document that has this id. More than one is a problem.
    pub(crate) fn definitions(&self, id: ResourceId) -> impl Iterator<Item = &Address> {
        self.definitions
            .range((id, Address::default())..)
            .take_while(move |(other, _)| *other == id)
            .map(|(_, address)| address)
    }

    /// The ids that more than one document has.
    pub(crate) fn shared_ids(&self) -> impl Iterator<Item = ResourceId> {
        self.duplicate_ids.iter().copied()
    }

    /// `starts` and all that they need, directly or not.
    pub fn closure<'a>(&self, starts: impl IntoIterator<Item = &'a ProjectPath>) -> BTreeSet<ProjectPath> {
        let mut waiting: Vec<_> = starts.into_iter().cloned().collect();
        let mut reached: BTreeSet<_> = waiting.iter().cloned().collect();
        while let Some(path) = waiting.pop() {
            let needed = self.nodes.get(&path).into_iter().flat_map(Node::dependencies);
            waiting.extend(needed.filter(|next| reached.insert((*next).clone())).cloned());
        }
        reached
    }

    /// Replaces the links of a node, and the files that it implies.
    pub(super) fn set_links(
        &mut self,
        path: &ProjectPath,
        links: Links,
        implied: Option<Arc<[ProjectPath]>>,
    ) {
        let Some(node) = self.nodes.get_mut(path) else { return };
        if let Some(index) = self.edges.get_mut() {
            edges_from(path, node).for_each(|edge| _ = index.remove_mut(&edge));
        }
        (node.links, node.implied) = (links, implied);
        if let Some(index) = self.edges.get_mut() {
            edges_from(path, node).for_each(|edge| index.insert_mut(edge));
        }
    }

    /// Sets or removes a node, and keeps the indices in step.
    pub(super) fn put(&mut self, path: &ProjectPath, new: Option<Node>) {
        let old = self.nodes.get(path).cloned();
        let address = |scope: &Vec<String>| Address { path: path.clone(), aliases: scope.clone() };
        let size = |node: &Node| node.document().map(|document| document.tree().size_as_read());
        let has_same_edges =
            |old: &Node, new: &Node| old.links.is_shared_with(&new.links) && old.implied == new.implied;
        if let Some(index) = self.edges.get_mut()
            && !matches!((&old, &new), (Some(old), Some(new)) if has_same_edges(old, new))
        {
            old.iter().flat_map(|node| edges_from(path, node)).for_each(|edge| _ = index.remove_mut(&edge));
            new.iter().flat_map(|node| edges_from(path, node)).for_each(|edge| index.insert_mut(edge));
        }
        let has_same_ids =
            |old: &Node, new: &Node| std::ptr::eq(old.findings(), new.findings()) || old.ids().eq(new.ids());
        if !matches!((&old, &new), (Some(old), Some(new)) if has_same_ids(old, new)) {
            old.iter()
                .flat_map(Node::ids)
                .for_each(|(scope, id)| _ = self.definitions.remove_mut(&(id, address(scope))));
            new.iter()
                .flat_map(Node::ids)
                .for_each(|(scope, id)| self.definitions.insert_mut((id, address(scope))));
            for (_, id) in old.iter().chain(&new).flat_map(Node::ids) {
                if self.definitions(id).nth(1).is_some() {
                    self.duplicate_ids.insert_mut(id);
                } else {
                    self.duplicate_ids.remove_mut(&id);
                }
            }
        }
        let (was, is) = (old.as_ref().and_then(size), new.as_ref().and_then(size));
        self.document_count = self.document_count + u64::from(is.is_some()) - u64::from(was.is_some());
        self.document_bytes = self.document_bytes + is.unwrap_or(0) - was.unwrap_or(0);
        match new {
            Some(node) => self.nodes.insert_mut(path.clone(), node),
            None => _ = self.nodes.remove_mut(path),
        }
    }
}
