//! Relocations of what one alias stands for.

use std::collections::BTreeSet;

use super::plan::{Plan, aliases_of, fresh_id, rebased_tree};
use crate::document::{Header, malformed};
use crate::graph::Address;
use crate::hash::Entropy;
use crate::json::{Json, Operation, Value};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result};
use crate::reference::Finding;
use crate::workspace::alias::Alias;
use crate::workspace::snapshot::Snapshot;
use crate::workspace::transaction::Change;

/// An alias's entry, and the document that it stands for.
pub(in crate::workspace) fn look_up_alias<'a>(
    snapshot: &'a Snapshot,
    alias: &Alias,
) -> Result<(Value<'a>, Address)> {
    let Some(entry) = snapshot.open_document(&alias.document.path)?.value().at(&alias.pointer()) else {
        let message = format!("`{}` is not a key of the `resources` of `{}`", alias.name, alias.document);
        return Err(alias.blame(malformed(message, "Correct the alias.")));
    };
    let resource = snapshot.graph.resource(&alias.document, &alias.name).ok_or_else(|| {
        let message = format!("the file of `{}` is missing or can't be read", alias.name);
        alias.blame(Problem::error(Code::MissingFile, message, "Restore the file, or correct its name."))
    })?;
    Ok((entry, resource))
}

pub(super) fn plan_embed(snapshot: &Snapshot, alias: &Alias) -> Result<Plan> {
    let (_, resource) = look_up_alias(snapshot, alias)?;
    if !resource.aliases.is_empty() {
        return Err(
            alias.blame(malformed(format!("`{}` is embedded already", alias.name), "Leave it as it is."))
        );
    }
    let file = resource.path;
    let mut others = aliases_of(snapshot, &file);
    others.retain(|other| {
        other != alias
            && (snapshot.graph.is_used(&other.document.path) || snapshot.is_dirty(&other.document.path))
    });
    if let Some(other) = others.first() {
        let message = format!(
            "`{file}` is also `{}` in `{}`, and one id can't be both embedded and in a file",
            other.name, other.document
        );
        let hint = if others.iter().all(|other| other.document == alias.document) {
            "Use `consolidate` to make the aliases one, or `copy` to embed an independent copy with a new id."
        } else {
            "Use `copy` to embed an independent copy with a new id. `consolidate` joins only one document's aliases."
        };
        return Err(alias.blame(Problem::error(Code::DuplicateId, message, hint)));
    }
    if file == snapshot.opened {
        let hint = "Use `copy` to embed an independent copy with a new id.";
        return Err(alias.blame(Problem::error(
            Code::DuplicateId,
            format!("`{file}` is the opened document"),
            hint,
        )));
    }
    Ok(Plan {
        label: format!("Embed {}", alias.name),
        left: Some(file),
        ..plan_copy(snapshot, alias, None, None)?
    })
}

pub(super) fn plan_extract(snapshot: &Snapshot, alias: &Alias, destination: &ProjectPath) -> Result<Plan> {
    if look_up_alias(snapshot, alias)?.1.aliases.is_empty() {
        let message = format!("`{}` has a file already", alias.name);
        return Err(alias.blame(malformed(message, "Use `move` or `copy` to give it another.")));
    }
    Ok(Plan {
        label: format!("Extract {}", alias.name),
        ..plan_copy(snapshot, alias, Some(destination), None)?
    })
}

/// Points an alias at its resource's content in a new file, or in its own entry.
pub(in crate::workspace) fn plan_copy(
    snapshot: &Snapshot,
    alias: &Alias,
    file: Option<&ProjectPath>,
    ids: Option<Entropy>,
) -> Result<Plan> {
    let ((entry, resource), holder) = (look_up_alias(snapshot, alias)?, &alias.document.path);
    let mut plan = Plan { label: format!("Copy {}", alias.name), ..Plan::default() };
    let tree = rebased_tree(snapshot, &resource, file.unwrap_or(holder), &Clone::clone, ids, &mut plan)?;
    let value = tree.root().at(&resource.pointer()).unwrap_or(tree.root());

    let at = |key| alias.pointer().child(key);
    let mut patch = Vec::new();
    let unwanted: &[_] = if let Some(file) = file {
        let bytes = if resource.aliases.is_empty() { tree.to_bytes() } else { value.canonical().into() };
        plan.changes.push(Change::bytes(file.clone(), bytes).creating());
        patch.push(Operation::Add {
            path: at("path"),
            value: Json::string(&file.relative_to(&holder.folder())),
        });
        let has_id = snapshot.graph.known(&resource.path).ids().any(|(scope, _)| *scope == resource.aliases);
        let id = ids
            .filter(|_| has_id)
            .map(|entropy| fresh_id(entropy, &[]))
            .or(Header::new(value).id().filter(|_| has_id));
        patch.extend(id.map(|id| Operation::Add { path: at("id"), value: Json::string(&id.to_string()) }));
        &["embedded"]
    } else {
        patch.push(Operation::Add { path: at("embedded"), value: value.to_json() });
        &["path", "id"]
    };
    let present = unwanted.iter().filter(|key| entry.get(key).is_some());
    patch.extend(present.map(|key| Operation::Remove { path: at(key) }));
    plan.changes.push(Change::patch(holder.clone(), patch));
    Ok(plan)
}

pub(super) fn plan_consolidate(snapshot: &Snapshot, alias: &Alias) -> Result<Plan> {
    let ((_, resource), holder) = (look_up_alias(snapshot, alias)?, &alias.document);
    let mut others =
        if resource.aliases.is_empty() { aliases_of(snapshot, &resource.path) } else { Vec::new() };
    others.retain(|other| other != alias && other.document == *holder);
    if others.is_empty() {
        let message = format!("`{holder}` has no other alias of `{resource}`");
        return Err(alias.blame(malformed(message, "There is nothing to consolidate.")));
    }
    let names: BTreeSet<_> = others.iter().map(|other| &other.name).collect();
    let is_other = |scope: &[String]| {
        scope.split_last().is_some_and(|(name, outer)| outer == holder.aliases && names.contains(name))
    };
    let document = snapshot.open_document(&holder.path)?;
    let uses = document.places(|finding| matches!(finding, Finding::Alias { scope, .. } if is_other(scope)));
    let value = Json::string(&alias.name);
    let mut patch: Vec<_> = uses
        .into_iter()
        .map(|(_, place)| Operation::Replace { path: place.pointer, value: value.clone() })
        .collect();
    patch.extend(others.iter().map(|other| Operation::Remove { path: other.pointer() }));

    // An extension that nothing covers may use the aliases that go.
    let unknown = document.places(
        |finding| matches!(finding, Finding::ShippingProblem(problem) if problem.code == Code::UnknownExtension),
    );
    let problems = unknown.into_iter().filter_map(|(finding, place)| match finding {
        Finding::ShippingProblem(problem)
            if place.pointer.starts_with(&holder.pointer().child("extensions")) =>
        {
            Some(place.mark(problem).in_file(&holder.path))
        }
        _ => None,
    });
    Ok(Plan {
        label: format!("Consolidate {}", alias.name),
        changes: vec![Change::patch(holder.path.clone(), patch)],
        sources: vec![holder.path.clone()],
        problems: problems.collect(),
        ..Plan::default()
    })
}
