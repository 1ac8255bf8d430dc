//! Giving a document a new path.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::{Plan, aliases_of, fresh_id, rebased_tree};
use crate::document::malformed;
use crate::hash::Entropy;
use crate::json::{Json, Operation, Pointer};
use crate::path::{ProjectPath, fold};
use crate::problem::{Code, Problem, Result};
use crate::reference::Base;
use crate::workspace::snapshot::Snapshot;
use crate::workspace::transaction::Change;

pub(in crate::workspace) fn plan_move(
    snapshot: &Snapshot,
    from: &ProjectPath,
    to: &ProjectPath,
    remove_old: bool,
    ids: Option<Entropy>,
) -> Result<Plan> {
    snapshot.open_document(from)?;
    if from == to {
        return Err(malformed("the document is there already", "Choose another path.").in_file(from).into());
    }
    if !remove_old && fold(from.as_str()) == fold(to.as_str()) && snapshot.saved_content(from).is_some() {
        let message = format!("`{from}` would be kept beside `{to}`, and Windows or macOS can't hold both");
        return Err(Problem::error(Code::CaseCollision, message, "Move it with `removeOld`.")
            .in_file(from)
            .into());
    }
    let places = |path: &ProjectPath| if path == from { to.clone() } else { path.clone() };
    let mut plan = Plan { label: format!("Move {}", from.name()), ..Plan::default() };
    let tree = rebased_tree(snapshot, &from.clone().into(), to, &places, ids, &mut plan)?;
    plan.changes.push(Change::bytes(to.clone(), tree.to_bytes()).creating());
    plan.opened = (*from == snapshot.opened).then(|| to.clone());
    if remove_old || snapshot.saved_content(from).is_none() {
        plan.changes.push(Change::delete(from.clone()));
    } else {
        plan.left = Some(from.clone());
    }

    // Names that start from their referrer change when that moves.
    let follows = |path: &ProjectPath| {
        snapshot.graph.known(path).references().any(|reference| reference.base == Base::Referrer)
    };
    let mut others: BTreeSet<_> = snapshot.graph.namers(from).cloned().collect();
    others.extend(snapshot.graph.dependencies(from).into_iter().filter(follows));
    // What an earlier move left behind goes on naming a file that stays.
    others.retain(|path| {
        path != from && (remove_old || snapshot.is_dirty(path) || snapshot.graph.is_used(path))
    });
    let mut patches = BTreeMap::new();
    for path in others {
        plan.problems.extend(snapshot.graph.rebasing_problems(&path, &Pointer::root(), &path, &places));
        let rewrite = snapshot.graph.rebasing(&path, &Pointer::root(), &path, &places);
        patches.insert(path.clone(), rewrite.patch().map_err(|problem| problem.in_file(&path))?);
    }
    for (alias, entropy) in aliases_of(snapshot, from).into_iter().filter_map(|alias| Some((alias, ids?))) {
        let (path, value) = (alias.pointer().child("id"), Json::string(&fresh_id(entropy, &[]).to_string()));
        if snapshot.open_document(&alias.document.path)?.value().at(&path).is_some() {
            patches
                .entry(alias.document.path)
                .and_modify(|patch| patch.push(Operation::Replace { path, value }));
        }
    }
    patches.retain(|_, patch| !patch.is_empty());
    plan.changes.extend(patches.into_iter().map(|(path, patch)| Change::patch(path, patch)));
    Ok(plan)
}
