//! Saving, when a client asks and by itself.

use std::time::Duration;

use super::call::{Answer, Call, Method, method};
use super::fault::Fault;
use super::news::revised;
use super::object::Object;
use super::state::{State, Task};
use crate::hash::Digest;
use crate::job::Step;
use crate::path::ProjectPath;
use crate::problem::Error;
use crate::save::checkpoint::Checkpoints;
use crate::save::{Direction, SaveError, recover};
use crate::workspace::{Autosave, Receipt, SaveScope, Workspace};

pub(super) const METHODS: &[Method] = &[
    method!("save" Claimed ["paths"] save),
    method!("saveAs" Claimed ["document", "destination", "replacing"] save_as),
    method!("autosave" Claimed ["on"] set_autosave),
    method!("flush" Claimed [] flush_all),
];
static AUTOSAVE: Method = method!("autosave" Open [] autosave);
static LOOK: Method = method!("look" Open [] look);

/// What the session does by itself: a reviewed save, then a look at outside changes, then an autosave.
pub(super) fn upkeep(state: &mut State, now: Duration) -> Option<Task> {
    let is_dirty = state.workspace.as_ref().is_some_and(|it| !it.dirty().is_empty());
    let keeping = &mut state.keeping;
    match keeping.ended.take() {
        Some(result) => keeping.policy.ended(now, result),
        None if !is_dirty && keeping.unfinished.is_none() || !keeping.autosaves => {
            keeping.policy.settled(now)
        }
        None => {}
    }
    if std::mem::take(&mut keeping.is_stalled) {
        keeping.look_at = now + Autosave::POLL * 2;
    }
    state.tell_status();
    if state.keeping.review.is_some() {
        return state.reviewed(now);
    }
    let keeping = &mut state.keeping;
    if !keeping.changed.is_empty() && now >= keeping.look_at {
        return Some(Task::own(&LOOK));
    }
    let is_due = std::mem::take(&mut keeping.flush) && is_dirty || keeping.policy.is_due(now);
    (keeping.autosaves && is_due).then(|| Task::own(&AUTOSAVE))
}

impl State {
    pub fn set_autosave(&mut self, is_on: bool) {
        (self.keeping.autosaves, self.keeping.flush) = (is_on, is_on && self.workspace.is_some());
    }

    pub fn own_task_ended(&mut self, method: &Method, answer: Answer) {
        match method.name {
            "autosave" => self.keeping.ended = Some(answer.map(drop).map_err(|fault| fault.error)),
            _ => self.keeping.is_stalled = answer.is_err(),
        }
    }
}

async fn look(call: &mut Call) -> Answer {
    let paths = std::mem::take(&mut call.state().keeping.changed);
    let looked = call.look_at(paths.iter().cloned().collect()).await;
    looked.inspect_err(|_| call.state().keeping.changed.extend(paths))?;
    Ok(Object::default())
}

/// Tells the workspace and the clients of a save.
fn learn(call: &Call, receipt: &Receipt) -> Answer {
    let mut next = call.fork()?;
    let news = next.saved(receipt);
    let result = Object::outcome(receipt.problems()).with("revision", &next.revision());
    call.state().advance(next, news.as_slice(), "save", call.now, call.client());
    let result = result.with("replaced", receipt.replaced()).raw("unreplaced", "[]");
    Ok(result.list("revisions", news.iter().map(revised)))
}

/// Finishes an autosave that stopped halfway. Running it again then writes nothing, and gives its receipt.
async fn finish_interrupted(call: &Call) -> Result<(), Fault> {
    let Some(saving) = call.state().keeping.unfinished.clone() else { return Ok(()) };
    call.run(recover(call.root(), Some(Direction::Finish), call.options())).await?;
    let result = call.run(saving.start(call.moment.derive(1))).await;
    if !result.as_ref().is_err_and(Autosave::must_finish) {
        call.state().keeping.unfinished = None;
    }
    learn(call, &result?).map(drop)
}

async fn commit(
    call: &mut Call,
    job: impl FnOnce(&Workspace) -> Step<Result<Receipt, SaveError>> + Send,
) -> Answer {
    finish_interrupted(call).await?;
    let workspace = call.workspace()?;
    let receipt = call.run_validated(&workspace, job).await?;
    learn(call, &receipt)
}

async fn save(call: &mut Call) -> Answer {
    let paths: Result<Vec<_>, _> = call.texts("paths")?.iter().map(|it| ProjectPath::new(it)).collect();
    let paths = paths.map_err(|_| call.wrong("paths", "paths from the root"))?;
    let (paths, moment) = (call.param("paths").map(|_| paths), call.moment);
    commit(call, |workspace| match paths {
        Some(paths) => workspace.save_files(paths, moment),
        None => workspace.saving(SaveScope::All).start(moment),
    })
    .await
}

async fn save_as(call: &mut Call) -> Answer {
    let document = match call.param("document") {
        Some(_) => call.path("document")?,
        None => call.workspace()?.opened().clone(),
    };
    let replacing = call.typed::<Digest>("replacing", "a SHA-256")?;
    let (destination, moment) = (call.place("destination")?, call.moment);
    commit(call, |workspace| workspace.save_as(&document, destination, replacing, moment)).await
}

async fn set_autosave(call: &mut Call) -> Answer {
    let is_on = call.flag("on")?.ok_or_else(|| call.wrong("on", "true or false"))?;
    call.state().set_autosave(is_on);
    Ok(Object::outcome(&[]))
}

async fn autosave(call: &mut Call) -> Answer {
    call.state().keeping.policy.began();
    flush(call).await.map(|()| Object::default())
}

async fn flush_all(call: &mut Call) -> Answer {
    flush(call).await?;
    Ok(Object::outcome(&[]).with("unsaved", &call.workspace().map(|it| it.unsaved()).unwrap_or_default()))
}

/// Saves now what autosave would have saved later. Without autosave it does nothing.
pub(super) async fn flush(call: &mut Call) -> Result<(), Fault> {
    if !call.state().keeping.autosaves || call.workspace().is_err() {
        return Ok(());
    }
    finish_interrupted(call).await?;
    let (workspace, moment) = (call.workspace()?, call.moment);
    if !workspace.dirty().is_empty() && call.state().keeping.policy.take_checkpoint(call.now) {
        // Its failure must not keep the save from being tried.
        let checkpoints = Checkpoints::new(call.root(), call.options());
        if call.run(checkpoints.create(None, moment.derive(2))).await.is_ok() {
            _ = call.run(checkpoints.prune(&[], moment.time)).await;
        }
    }
    let result = call.run_validated(&workspace, |it| it.autosaving().start(moment)).await;
    if result.as_ref().is_err_and(|error| error.is_own) {
        call.state().keeping.unfinished = Some(workspace.autosaving());
    }
    learn(call, &result?)?;
    workspace.left_by_autosave().map_or(Ok(()), |problem| Err(Error::from(problem).into()))
}
