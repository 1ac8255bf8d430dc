//! Changing where a document is kept.

use std::collections::{BTreeMap, BTreeSet};

use super::prepared::Judge;
use super::transition::Transition;
use super::{Change, Prepared, Snapshot};
use crate::document::{Document, malformed};
use crate::graph::{Address, Places};
use crate::hash::Entropy;
use crate::job::Io;
use crate::json::{Json, Operation, Pointer, Tree};
use crate::path::{ProjectPath, fold};
use crate::problem::{Code, Error, Problem, Result, make_strict};
use crate::reference::{Base, Finding, ResourceId};

/// One entry of a document's `resources`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Alias {
    /// The document, which may itself be embedded.
    pub document: Address,
    /// The entry's key.
    pub name: String,
}

impl Alias {
    /// The entry `name` of a document, which a path is enough to give.
    pub fn new(document: impl Into<Address>, name: impl Into<String>) -> Self {
        Self { document: document.into(), name: name.into() }
    }

    pub(super) fn pointer(&self) -> Pointer {
        self.document.entry_pointer(&self.name)
    }
}

/// One undoable transaction that rebases a document's names and updates the open documents that use it.
///
/// Unsaved edits go with the document. A file that is left behind stays as it is on disk.
///
/// ```
/// use scenekeep_core::ProjectPath;
/// use scenekeep_core::workspace::{Alias, Relocation};
///
/// let glow = Alias::new(ProjectPath::new("levels/main.world")?, "glow");
/// let extract = Relocation::Extract { alias: glow, destination: "materials/glow.material".parse()? };
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Relocation {
    /// Keeps a resource inside the document that names it. It is refused if the file has other aliases.
    Embed(Alias),
    /// Gives an embedded resource a new file.
    Extract { alias: Alias, destination: ProjectPath },
    /// Gives a document a new path. To update closed documents too, use `project::move_path`.
    Move { document: ProjectPath, destination: ProjectPath, remove_old: bool },
    /// Replaces the document's other aliases of the same file with this one.
    Consolidate(Alias),
    /// Gives an alias an independent copy of its resource, with new ids: in a new file, or with `None` embedded.
    Copy { alias: Alias, destination: Option<ProjectPath>, entropy: Entropy },
}

/// A relocation as ordinary changes.
#[derive(Default)]
pub(super) struct Plan {
    pub label: String,
    pub changes: Vec<Change>,
    /// The files that documents came from.
    pub sources: Vec<ProjectPath>,
    /// A file that its document has left.
    pub left: Option<ProjectPath>,
    pub opened: Option<ProjectPath>,
    pub problems: Vec<Problem>,
}

impl Snapshot {
    pub(super) async fn relocate(
        self,
        io: &Io,
        relocation: Relocation,
        label: Option<String>,
    ) -> Result<Prepared> {
        let mut plan = match &relocation {
            Relocation::Embed(alias) => self.plan_embed(alias),
            Relocation::Extract { alias, destination } => self.plan_extract(alias, destination),
            Relocation::Move { document, destination, remove_old } => {
                self.plan_move(document, destination, *remove_old, None)
            }
            Relocation::Consolidate(alias) => self.plan_consolidate(alias),
            Relocation::Copy { alias, destination, entropy } => {
                self.plan_copy(alias, destination.as_ref(), Some(*entropy))
            }
        }?;
        plan.label = label.unwrap_or(plan.label);
        self.carry_out(io, plan).await
    }

    pub(super) async fn carry_out(self, io: &Io, mut plan: Plan) -> Result<Prepared> {
        if self.strict {
            make_strict(&mut plan.problems);
        }
        let (warnings, mut next) = (Error::unless_clean(plan.problems)?, self.clone());
        let mut entry = self.entry(plan.label, next.work_out(io, plan.changes).await?);
        if let Some(left) = plan.left.filter(|path| self.is_dirty(path)) {
            entry.files.push(Transition::new(&left, self.content(&left), self.saved_content(&left), None));
        }
        entry.opened[1] = plan.opened.unwrap_or_else(|| self.opened.clone());
        let mut prepared = next.stage(io, &self, entry, Judge::Relocation(plan.sources)).await?;
        prepared.revised.problems.extend(warnings);
        Ok(Prepared { is_exclusive: true, ..prepared })
    }

    pub(super) fn open_document(&self, path: &ProjectPath) -> Result<&Document, Problem> {
        self.document(path).ok_or_else(|| {
            let hint =
                "Name a document that the opened one uses. To move any other file, use `scenekeep mv`.";
            Problem::error(Code::MissingFile, "it is not an open document", hint).in_file(path)
        })
    }

    /// The file of the document at `from`, with that document's names as they must be in the file `to`. With `ids`, it
    /// and those embedded in it have new ones.
    pub(super) fn carried(
        &self,
        from: &Address,
        to: &ProjectPath,
        places: Places<'_>,
        ids: Option<Entropy>,
        plan: &mut Plan,
    ) -> Result<Tree, Problem> {
        let (document, part) = (self.open_document(&from.path)?, from.pointer());
        let mut patch = self.graph.rebasing(&from.path, &part, to, places);
        plan.problems.extend(self.graph.rebasing_problems(&from.path, &part, to, places));
        plan.sources.push(from.path.clone());
        if let Some(entropy) = ids {
            let found = document
                .places(|it| matches!(it, Finding::Id { scope, .. } if scope.starts_with(&from.aliases)));
            for (finding, place) in found {
                let Finding::Id { scope, .. } = finding else { continue };
                let value = Json::string(&fresh_id(entropy, &scope[from.aliases.len()..]).to_string());
                let entry = Address { path: from.path.clone(), aliases: scope }.pointer();
                let expected = entry.split_last().map(|(entry, _)| entry.child("id"));
                let expected =
                    expected.filter(|it| it.starts_with(&part) && document.value().at(it).is_some());
                let paths = expected.into_iter().chain([place.pointer]);
                patch.extend(paths.map(|path| Operation::Replace { path, value: value.clone() }));
            }
        }
        document.tree().patched(&patch).map_err(|problem| problem.in_file(&from.path))
    }

    /// Every external entry in an open file that names `file`.
    pub(super) fn aliases_of(&self, file: &ProjectPath) -> Vec<Alias> {
        let mut aliases = Vec::new();
        for path in self.graph.consumers(file) {
            for finding in self.graph.nodes[&path].findings().keys() {
                if let Finding::External { scope, .. } = finding
                    && let Some((name, outer)) = scope.split_last()
                    && self.graph.entry(&path, scope) == Some(file.clone().into())
                {
                    aliases.push(Alias::new(Address { path: path.clone(), aliases: outer.to_vec() }, name));
                }
            }
        }
        aliases
    }

    pub(super) fn plan_move(
        &self,
        from: &ProjectPath,
        to: &ProjectPath,
        remove_old: bool,
        ids: Option<Entropy>,
    ) -> Result<Plan> {
        self.open_document(from)?;
        if from == to {
            return Err(malformed("the document is there already", "Choose another path.")
                .in_file(from)
                .into());
        }
        if !remove_old && fold(from.as_str()) == fold(to.as_str()) && self.saved_content(from).is_some() {
            let message =
                format!("`{from}` would be kept beside `{to}`, and Windows or macOS can't hold both");
            return Err(Problem::error(Code::CaseCollision, message, "Move it with `removeOld`.")
                .in_file(from)
                .into());
        }
        let places = |path: &ProjectPath| if path == from { to.clone() } else { path.clone() };
        let mut plan = Plan { label: format!("Move {}", from.name()), ..Plan::default() };
        let tree = self.carried(&from.clone().into(), to, &places, ids, &mut plan)?;
        plan.changes.push(Change::bytes(to.clone(), tree.to_bytes()).creating());
        plan.opened = (*from == self.opened).then(|| to.clone());
        match remove_old || self.saved_content(from).is_none() {
            true => plan.changes.push(Change::delete(from.clone())),
            false => plan.left = Some(from.clone()),
        }

        // Names that start from their referrer change when that moves.
        let follows =
            |path: &ProjectPath| self.graph.nodes[path].references().any(|it| it.base == Base::Referrer);
        let mut others: BTreeSet<_> = self.graph.namers(from).cloned().collect();
        others.extend(self.graph.dependencies(from).into_iter().filter(follows));
        // What an earlier move left behind goes on naming a file that stays.
        others.retain(|path| path != from && (remove_old || self.is_dirty(path) || self.graph.is_used(path)));
        let mut patches = BTreeMap::new();
        for path in others {
            plan.problems.extend(self.graph.rebasing_problems(&path, &Pointer::root(), &path, &places));
            patches.insert(path.clone(), self.graph.rebasing(&path, &Pointer::root(), &path, &places));
        }
        for (alias, entropy) in self.aliases_of(from).into_iter().filter_map(|alias| Some((alias, ids?))) {
            let (path, value) =
                (alias.pointer().child("id"), Json::string(&fresh_id(entropy, &[]).to_string()));
            if self.open_document(&alias.document.path)?.value().at(&path).is_some() {
                patches
                    .entry(alias.document.path)
                    .and_modify(|it| it.push(Operation::Replace { path, value }));
            }
        }
        patches.retain(|_, patch| !patch.is_empty());
        plan.changes.extend(patches.into_iter().map(|(path, patch)| Change::patch(path, patch)));
        Ok(plan)
    }
}

/// The id for the copy of the document that `aliases` lead to from the one being copied.
pub(super) fn fresh_id(entropy: Entropy, aliases: &[String]) -> ResourceId {
    let bytes = aliases.iter().flat_map(|alias| alias.bytes().map(u64::from).chain([256]));
    ResourceId::new(bytes.fold(entropy.derive(257), Entropy::derive))
}
