//! The methods for drafts.

use super::call::{Call, Reply};
use super::editing::{commands, commit, fork, revised, take_step};
use super::error::{RpcCode, RpcError};
use super::params::{project_path, required};
use crate::api::{
    DraftApplyRequest, DraftCloseRequest, DraftEditRequest, DraftOpenRequest, DraftOpenResult, DraftScope,
    DraftScopeRequest, Outcome, Revised,
};
use crate::graph::Address;
use crate::workspace::{Action, Alias, DraftId, Scope, Transaction};

pub(super) async fn open(call: &mut Call, request: DraftOpenRequest) -> Reply<DraftOpenResult> {
    let mut next = fork(call)?;
    let draft =
        next.open_draft(Address { path: project_path(&request.document)?, aliases: request.within })?;
    let revision = next.draft(draft)?.revision();
    commit(call, next, &[]);
    Ok(Outcome::clean(DraftOpenResult { draft, revision }))
}

pub(super) async fn edit(call: &mut Call, request: DraftEditRequest) -> Reply<Revised> {
    let (mut next, id, mut steps) = (fork(call)?, DraftId(request.draft.0), Vec::new());
    for command in commands(call, &next, &request.edits)? {
        let draft = next.draft_mut(id)?;
        draft.expect(command.expected_revision)?;
        let job = match command.action {
            Action::Edit { changes, gesture } => {
                let label = command.label.unwrap_or_default();
                draft.edit(Transaction { label, expected_revision: None, gesture, changes })
            }
            Action::Undo => draft.undo(),
            Action::Redo => draft.redo(),
            Action::Relocate(_) => {
                let hint = "Use `edit`, or give the draft a scope.";
                return Err(RpcError::new(RpcCode::InvalidParams, "a draft can't relocate", hint));
            }
        };
        let prepared = call.run(job).await?;
        steps.push(draft.accept(prepared)?);
    }
    let outcome = revised(next.draft(id)?.revision(), &steps);
    commit(call, next, &[]);
    Ok(outcome)
}

pub(super) async fn scope(call: &mut Call, request: DraftScopeRequest) -> Reply<Revised> {
    let address = || -> Result<_, RpcError> {
        let path = project_path(required(request.document.as_deref(), "document")?)?;
        Ok(Address { path, aliases: request.within.clone() })
    };
    let scope = match request.scope {
        DraftScope::Shared => Scope::Shared,
        DraftScope::NewFile => Scope::NewFile {
            alias: Alias::new(address()?, required(request.alias, "alias")?),
            path: project_path(&required(request.destination, "destination")?)?,
        },
        DraftScope::Embedded => Scope::Embedded(Alias::new(address()?, required(request.alias, "alias")?)),
        DraftScope::Override => {
            Scope::Override { document: address()?, entity: required(request.entity, "entity")? }
        }
    };
    let mut next = fork(call)?;
    next.draft_mut(DraftId(request.draft.0))?.set_scope(scope);
    Ok(commit(call, next, &[]))
}

pub(super) async fn apply(call: &mut Call, request: DraftApplyRequest) -> Reply<Revised> {
    let (id, entropy) = (DraftId(request.draft.0), call.moment.entropy);
    take_step(call, request.preview, |workspace| workspace.apply_draft(id, entropy)).await
}

pub(super) async fn close(call: &mut Call, request: DraftCloseRequest) -> Reply<Revised> {
    let (mut next, id) = (fork(call)?, DraftId(request.draft.0));
    next.draft(id)?;
    next.close_draft(id);
    Ok(commit(call, next, &[]))
}
