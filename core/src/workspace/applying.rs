//! Merges drafts into a workspace.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Applied;
use super::merge::merge_contents;
use super::prepared::Judge;
use super::snapshot::same;
use super::transition::Transition;
use super::{Draft, DraftId, Prepared, Scope, Side, Snapshot, Versions};
use crate::document::malformed;
use crate::graph::Content;
use crate::hash::Entropy;
use crate::job::Io;
use crate::json::Operation;
use crate::path::ProjectPath;
use crate::problem::{Error, Result};

/// For each file, what it held when the draft began and what the draft wants it to hold.
type Proposal = BTreeMap<ProjectPath, [Option<Content>; 2]>;

impl Draft {
    async fn proposal(&self, io: &Io, entropy: Entropy) -> Result<Proposal> {
        let (mut fork, mut paths) = (Snapshot::clone(self), BTreeSet::from_iter(self.unapplied()));
        let copy = match &self.scope {
            Scope::NewFile { alias, path } => Some((alias, Some(path))),
            Scope::Embedded(alias) => Some((alias, None)).filter(|_| self.resource.aliases.is_empty()),
            Scope::Shared | Scope::Override { .. } => None,
        };
        if let Scope::NewFile { alias, .. } | Scope::Embedded(alias) = &self.scope
            && fork.look_up(alias)?.1 != self.resource
        {
            let message =
                format!("`{}` does not stand for `{}`, which the draft is of", alias.name, self.resource);
            return Err(malformed(message, "Choose an alias of that resource.")
                .in_file(&alias.document.path)
                .into());
        }
        if let Some((alias, file)) = copy {
            let plan = fork.plan_copy(alias, file, Some(entropy))?;
            paths.remove(&self.resource.path);
            paths.extend(plan.changes.iter().map(|change| change.path.clone()));
            fork = fork.carry_out(io, plan).await?.next;
        }
        let versions =
            |path: ProjectPath| (path.clone(), [self.base_content(&fork, &path), fork.content(&path)]);
        let mut proposal: Proposal = paths.into_iter().map(versions).collect();

        if let Scope::Override { document, entity } = &self.scope {
            let patch = self.overriding(document, entity)?;
            // The resource itself stays as it was, but the draft may have changed the file around it.
            let base = self.base.graph.value(&self.resource).filter(|_| !self.resource.aliases.is_empty());
            match (base, proposal.get_mut(&self.resource.path)) {
                (Some(base), Some([_, Some(Content::Document(new))])) => {
                    *new = new.patched(&[Operation::Replace {
                        path: self.resource.pointer(),
                        value: base.to_json(),
                    }])?;
                }
                _ => _ = proposal.remove(&self.resource.path),
            }
            let holder = self.origin.open_document(&document.path)?;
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
}

impl Snapshot {
    /// Merges `drafts`, each against its own base, as one transaction.
    pub(super) async fn apply_drafts(
        self,
        io: &Io,
        drafts: Vec<(DraftId, Draft)>,
        entropy: Entropy,
    ) -> Result<Prepared> {
        let (mut next, mut conflicts) = (self.clone(), Vec::new());
        let mut files = BTreeMap::<ProjectPath, Transition>::new();
        for (id, draft) in &drafts {
            for (path, [base, wanted]) in draft.proposal(io, entropy.derive(id.0)).await? {
                next.track(io, &path, true).await.map_err(|problem| problem.in_file(&path))?;
                let now = files.get(&path).map_or_else(|| next.content(&path), |file| file.after.clone());
                let versions = Versions { base: base.as_ref(), ours: now.as_ref(), theirs: wanted.as_ref() };
                let merged = merge_contents(&path, versions, Side::Ours)?;
                let other = if files.contains_key(&path) { "another draft" } else { "the workspace" };
                let hint = "Give the value one setting in both, or close the draft.";
                conflicts.extend(merged.conflicts.iter().map(|it| it.problem([other, "the draft"], hint)));
                if !same(now.as_ref(), merged.content.as_ref()) {
                    let step = Transition::new(&path, now, merged.content, merged.way);
                    files.insert(path.clone(), files.get(&path).map_or(step.clone(), |file| file.then(step)));
                }
            }
        }
        Error::unless_clean(conflicts)?;
        let label = match &drafts[..] {
            [(_, only)] => {
                format!("Apply {}", only.resource.aliases.last().map_or(only.resource.path.name(), |it| it))
            }
            _ => format!("Apply {} drafts", drafts.len()),
        };
        // A copy brings along the problems that its original had.
        let copies =
            drafts.iter().filter(|(_, it)| matches!(it.scope, Scope::NewFile { .. } | Scope::Embedded(_)));
        let judge = Judge::Relocation(copies.map(|(_, draft)| draft.resource.path.clone()).collect());
        let prepared = next.stage(io, &self, self.entry(label, files.into_values().collect()), judge).await?;
        let applied =
            drafts.into_iter().map(|(id, it)| Applied { id, fork: Snapshot::clone(&it), scope: it.scope });
        Ok(Prepared { applied: applied.collect(), ..prepared })
    }
}
