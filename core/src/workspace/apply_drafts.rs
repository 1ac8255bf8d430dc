//! Merges drafts into a workspace.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::edit::track;
use super::overrides::override_patch;
use super::prepared::{Applied, Prepared};
use super::relocation::prepare_plan;
use super::relocation::{look_up_alias, plan_copy};
use super::revise::{Validation, stage};
use super::scope::{DraftId, Scope};
use super::snapshot::Snapshot;
use super::transition::Transition;
use crate::document::malformed;
use crate::graph::{Content, same};
use crate::hash::Entropy;
use crate::job::Io;
use crate::json::Operation;
use crate::merge::{Side, Versions, merge_contents};
use crate::path::ProjectPath;
use crate::problem::{Error, Result};

/// For each file, what it held when the draft began and what the draft wants it to hold.
type Proposal = BTreeMap<ProjectPath, [Option<Content>; 2]>;

async fn proposal(draft: &Draft, io: &Io, entropy: Entropy) -> Result<Proposal> {
    let (mut fork, mut paths) = (Snapshot::clone(draft), BTreeSet::from_iter(draft.unapplied()));
    let copy = match &draft.scope {
        Scope::NewFile { alias, path } => Some((alias, Some(path))),
        Scope::Embedded(alias) => Some((alias, None)).filter(|_| draft.resource.aliases.is_empty()),
        Scope::Shared | Scope::Override { .. } => None,
    };
    if let Scope::NewFile { alias, .. } | Scope::Embedded(alias) = &draft.scope
        && look_up_alias(&fork, alias)?.1 != draft.resource
    {
        let message =
            format!("`{}` does not stand for `{}`, which the draft is of", alias.name, draft.resource);
        return Err(malformed(message, "Choose an alias of that resource.")
            .in_file(&alias.document.path)
            .into());
    }
    if let Some((alias, file)) = copy {
        let plan = plan_copy(&fork, alias, file, Some(entropy))?;
        paths.remove(&draft.resource.path);
        paths.extend(plan.changes.iter().map(|change| change.path.clone()));
        fork = prepare_plan(fork, io, plan).await?.next;
    }
    let versions =
        |path: ProjectPath| (path.clone(), [draft.base_content(&fork, &path), fork.content(&path)]);
    let mut proposal: Proposal = paths.into_iter().map(versions).collect();

    if let Scope::Override { document, entity } = &draft.scope {
        let patch = override_patch(draft, document, entity)?;
        // The resource itself stays as it was, but the draft may have changed the file around it.
        let base = draft.base.graph.value(&draft.resource).filter(|_| !draft.resource.aliases.is_empty());
        match (base, proposal.get_mut(&draft.resource.path)) {
            (Some(base), Some([_, Some(Content::Document(new))])) => {
                *new = new.patched(&[Operation::Replace {
                    path: draft.resource.pointer(),
                    value: base.to_json(),
                }])?;
            }
            _ => _ = proposal.remove(&draft.resource.path),
        }
        let holder = draft.origin.open_document(&document.path)?;
        let (old, mut new) =
            (Content::Document(holder.clone()), Some(Content::Document(holder.patched(&patch)?)));
        if let Some([base, own]) = proposal.get(&document.path) {
            let versions = Versions { base: base.as_ref(), ours: new.as_ref(), theirs: own.as_ref() };
            new = merge_contents(&document.path, versions, Side::Ours)?.content;
        }
        proposal.insert(document.path.clone(), [Some(old), new]);
    }
    Ok(proposal)
}

/// Merges `drafts`, each against its own base, as one transaction.
pub(super) async fn apply_drafts(
    snapshot: Snapshot,
    io: &Io,
    drafts: Vec<(DraftId, Draft)>,
    entropy: Entropy,
) -> Result<Prepared> {
    let (mut next, mut conflicts) = (snapshot.clone(), Vec::new());
    let mut files = BTreeMap::<ProjectPath, Transition>::new();
    for (id, draft) in &drafts {
        for (path, [base, wanted]) in proposal(draft, io, entropy.derive(id.0)).await? {
            track(&mut next, io, &path, true).await.map_err(|problem| problem.in_file(&path))?;
            let wanted = if draft.rule_changes == snapshot.rule_changes {
                wanted
            } else {
                next.rescanned(&path, wanted)
            };
            let now = files.get(&path).map_or_else(|| next.content(&path), |file| file.after.clone());
            let versions = Versions { base: base.as_ref(), ours: now.as_ref(), theirs: wanted.as_ref() };
            let merged = merge_contents(&path, versions, Side::Ours)?;
            let other = if files.contains_key(&path) { "another draft" } else { "the workspace" };
            let hint = "Give the value one setting in both, or close the draft.";
            conflicts
                .extend(merged.conflicts.iter().map(|conflict| conflict.problem([other, "the draft"], hint)));
            if !same(now.as_ref(), merged.content.as_ref()) {
                let step = Transition::new(&path, now, merged.content, merged.patch);
                files.insert(path.clone(), files.get(&path).map_or(step.clone(), |file| file.then(step)));
            }
        }
    }
    Error::unless_clean(conflicts)?;
    let label = match &drafts[..] {
        [(_, only)] => {
            format!("Apply {}", only.resource.aliases.last().map_or(only.resource.path.name(), |alias| alias))
        }
        _ => format!("Apply {} drafts", drafts.len()),
    };
    // A copy brings along the problems that its original had.
    let copies =
        drafts.iter().filter(|(_, draft)| matches!(draft.scope, Scope::NewFile { .. } | Scope::Embedded(_)));
    let validation = Validation::Relocation(copies.map(|(_, draft)| draft.resource.path.clone()).collect());
    let prepared =
        stage(next, io, &snapshot, snapshot.entry(label, files.into_values().collect()), validation).await?;
    let applied = drafts.into_iter().map(|(id, draft)| Applied {
        id,
        fork: Snapshot::clone(&draft),
        scope: draft.scope,
    });
    Ok(Prepared { applied: applied.collect(), ..prepared })
}
