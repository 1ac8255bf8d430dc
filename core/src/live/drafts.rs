//! The methods for drafts.

use super::call::{Answer, Call, Method, method};
use super::fault::{Fault, Rejection};
use super::news::revised;
use super::object::Object;
use crate::graph::Address;
use crate::workspace::{Action, Alias, DraftId, Scope, Transaction};

pub(super) const METHODS: &[Method] = &[
    method!("draft.open" Claimed ["document", "within"] open),
    method!("draft.edit" Claimed ["draft", "edits"] edit),
    method!("draft.scope" Claimed ["draft", "scope", "document", "within", "alias", "destination", "entity"] scope),
    method!("draft.apply" Claimed ["draft", "preview"] apply),
    method!("draft.close" Claimed ["draft"] close),
];

impl Call {
    pub fn draft(&self) -> Result<DraftId, Fault> {
        self.number("draft")?.map(DraftId).ok_or_else(|| self.wrong("draft", "the number of a draft"))
    }

    fn address(&self) -> Result<Address, Fault> {
        Ok(Address { path: self.path("document")?, aliases: self.texts("within")? })
    }
}

async fn open(call: &mut Call) -> Answer {
    let mut next = call.fork()?;
    let id = next.open_draft(call.address()?)?;
    let revision = next.draft(id)?.revision();
    call.conclude(next, &[])?;
    Ok(Object::outcome(&[]).with("draft", &id).with("revision", &revision))
}

async fn edit(call: &mut Call) -> Answer {
    let (mut next, id, mut news) = (call.fork()?, call.draft()?, Vec::new());
    for command in call.commands(&next)? {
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
                return Err(Rejection::Params
                    .because("a draft can't relocate", "Use `edit`, or give the draft a scope."));
            }
        };
        let prepared = call.run(job).await?;
        news.push(draft.accept(prepared)?);
    }
    let problems: Vec<_> = news.iter().flat_map(|it| it.problems.clone()).collect();
    let result = Object::outcome(&problems).with("revision", &next.draft(id)?.revision());
    call.conclude(next, &[])?;
    Ok(result.list("revisions", news.iter().map(revised)))
}

async fn scope(call: &mut Call) -> Answer {
    let alias = || Ok::<_, Fault>(Alias::new(call.address()?, call.needed("alias")?));
    let scope = match &*call.needed("scope")? {
        "shared" => Scope::Shared,
        "newFile" => Scope::NewFile { alias: alias()?, path: call.path("destination")? },
        "embedded" => Scope::Embedded(alias()?),
        "override" => Scope::Override { document: call.address()?, entity: call.needed("entity")? },
        _ => return Err(call.wrong("scope", "shared, newFile, embedded or override")),
    };
    let mut next = call.fork()?;
    next.draft_mut(call.draft()?)?.set_scope(scope);
    call.conclude(next, &[])
}

async fn apply(call: &mut Call) -> Answer {
    let (id, entropy) = (call.draft()?, call.moment.entropy);
    call.take(|workspace| workspace.apply_draft(id, entropy)).await
}

async fn close(call: &mut Call) -> Answer {
    let (mut next, id) = (call.fork()?, call.draft()?);
    next.draft(id)?;
    next.close_draft(id);
    call.conclude(next, &[])
}
