//! What the plans of all relocations are made of.

use crate::graph::{Address, Places};
use crate::hash::Entropy;
use crate::json::{Json, Operation, Tree};
use crate::path::ProjectPath;
use crate::problem::{Problem, Result};
use crate::reference::{Finding, ResourceId};
use crate::workspace::alias::Alias;
use crate::workspace::snapshot::Snapshot;
use crate::workspace::transaction::Change;

/// A relocation as ordinary changes.
#[derive(Default)]
pub(in crate::workspace) struct Plan {
    pub label: String,
    pub changes: Vec<Change>,
    /// The files that documents came from.
    pub sources: Vec<ProjectPath>,
    /// A file that its document has left.
    pub left: Option<ProjectPath>,
    pub opened: Option<ProjectPath>,
    pub problems: Vec<Problem>,
}

/// The file of the document at `from`, with that document's names as they must be in the file `to`. With `ids`, it
/// and those embedded in it have new ones.
pub(in crate::workspace) fn rebased_tree(
    snapshot: &Snapshot,
    from: &Address,
    to: &ProjectPath,
    places: Places<'_>,
    ids: Option<Entropy>,
    plan: &mut Plan,
) -> Result<Tree, Problem> {
    let (document, part) = (snapshot.open_document(&from.path)?, from.pointer());
    let mut patch = snapshot.graph.rebasing(&from.path, &part, to, places).patch()?;
    plan.problems.extend(snapshot.graph.rebasing_problems(&from.path, &part, to, places));
    plan.sources.push(from.path.clone());
    if let Some(entropy) = ids {
        let found = document.places(
            |finding| matches!(finding, Finding::Id { scope, .. } if scope.starts_with(&from.aliases)),
        );
        for (finding, place) in found {
            let Finding::Id { scope, .. } = finding else { continue };
            let value = Json::string(&fresh_id(entropy, &scope[from.aliases.len()..]).to_string());
            let entry = Address { path: from.path.clone(), aliases: scope }.pointer();
            let expected = entry.split_last().map(|(entry, _)| entry.child("id"));
            let expected = expected
                .filter(|pointer| pointer.starts_with(&part) && document.value().at(pointer).is_some());
            let paths = expected.into_iter().chain([place.pointer]);
            patch.extend(paths.map(|path| Operation::Replace { path, value: value.clone() }));
        }
    }
    document.tree().patched(&patch).map_err(|problem| problem.in_file(&from.path))
}

/// Every external entry in an open file that names `file`.
pub(super) fn aliases_of(snapshot: &Snapshot, file: &ProjectPath) -> Vec<Alias> {
    let mut aliases = Vec::new();
    for path in snapshot.graph.consumers(file) {
        for finding in snapshot.graph.known(&path).findings().keys() {
            if let Finding::External { scope, .. } = finding
                && let Some((name, outer)) = scope.split_last()
                && snapshot.graph.entry(&path, scope) == Some(file.clone().into())
            {
                aliases.push(Alias::new(Address { path: path.clone(), aliases: outer.to_vec() }, name));
            }
        }
    }
    aliases
}

/// The id for the copy of the document that `aliases` lead to from the one being copied.
pub(super) fn fresh_id(entropy: Entropy, aliases: &[String]) -> ResourceId {
    let bytes = aliases.iter().flat_map(|alias| alias.bytes().map(u64::from).chain([256]));
    ResourceId::new(bytes.fold(entropy.derive(257), Entropy::derive))
}
