//! The methods that change the workspace. Each works on a copy, which becomes the session's only if all goes well.

use super::call::{Answer, Call, Method, method};
use super::fault::{Fault, Rejection};
use super::news::revised;
use super::object::Object;
use super::saving::flush;
use crate::job::Step;
use crate::path::ProjectPath;
use crate::problem::Result;
use crate::workspace::{Action, Command, Prepared, Revised, Side, Workspace};

pub(super) const METHODS: &[Method] = &[
    method!("open" Claimed ["document", "source", "discard"] open),
    method!("close" Claimed ["discard"] close),
    method!("edit" Claimed ["edits", "preview"] edit),
    method!("undo" Claimed ["preview"] |call| replay(call, Action::Undo)),
    method!("redo" Claimed ["preview"] |call| replay(call, Action::Redo)),
    method!("resolve" Claimed ["path", "side", "preview"] resolve),
    method!("refresh" Open [] refresh),
];

impl Call {
    /// A copy of the workspace, to change.
    pub fn fork(&self) -> Result<Workspace, Fault> {
        Ok(Workspace::clone(&*self.workspace()?))
    }

    /// The commands in `edits`.
    pub fn commands(&self, workspace: &Workspace) -> Result<Vec<Command>, Fault> {
        let edits =
            self.param("edits").ok_or_else(|| self.wrong("edits", "an envelope or a list of them"))?;
        let folder = workspace.opened().folder();
        Command::from_envelopes(edits.compact(), "edits", &folder, self.moment.entropy)
            .map_err(|error| Rejection::Params.with(error))
    }

    /// Makes `next` the session's workspace, unless only a preview was asked for.
    pub fn conclude(&self, next: Workspace, news: &[Revised]) -> Answer {
        let problems: Vec<_> = news.iter().flat_map(|it| it.problems.clone()).collect();
        let result = Object::outcome(&problems).with("revision", &next.revision());
        if !self.is("preview")? {
            self.state().advance(next, news, "edit", self.now, self.client());
        }
        Ok(result.list("revisions", news.iter().map(revised)))
    }

    pub async fn take(&self, job: impl FnOnce(&Workspace) -> Step<Result<Prepared>> + Send) -> Answer {
        let mut next = self.fork()?;
        let prepared = self.run(job(&next)).await?;
        let news = next.accept(prepared)?;
        self.conclude(next, &[news])
    }

    /// Takes in what other programs did at or below `paths`. With no workspace, there is nothing to do.
    pub async fn look_at(&self, paths: Vec<ProjectPath>) -> Result<Option<Revised>, Fault> {
        let Ok(mut next) = self.fork() else { return Ok(None) };
        let (before, prepared) = (next.revision(), self.run(next.refresh(paths)).await?);
        let news = Some(next.accept(prepared)?).filter(|it| it.revision != before || !it.problems.is_empty());
        self.state().advance(next, news.as_slice(), "outside", self.now, None);
        Ok(news)
    }
}

/// Fails if leaving the open workspace would lose anything, unless the client says to discard it.
async fn let_go(call: &mut Call) -> Result<(), Fault> {
    if call.is("discard")? || call.workspace().is_err() {
        return Ok(());
    }
    flush(call).await?;
    Ok(call.workspace()?.all_saved("Save it first, or give `\"discard\": true`.")?)
}

async fn open(call: &mut Call) -> Answer {
    let (document, source) = (call.root().at(&call.path("document")?), call.text("source")?);
    let_go(call).await?;
    let job = match source {
        Some(source) => Workspace::create(document, source, call.options()),
        None => Workspace::open(document, call.options()),
    };
    let mut workspace = call.run(job).await?;
    if let Ok(last) = call.workspace() {
        workspace = workspace.after(&last);
    }
    let result = Object::despite(&workspace.graph().problems());
    let mut state = call.state();
    state.adopt(Some(workspace), call.now, call.client());
    Ok(result.and(&state.opened()))
}

async fn close(call: &mut Call) -> Answer {
    let_go(call).await?;
    call.state().adopt(None, call.now, call.client());
    Ok(Object::outcome(&[]))
}

async fn edit(call: &mut Call) -> Answer {
    let (mut next, mut news) = (call.fork()?, Vec::new());
    for command in call.commands(&next)? {
        let prepared = call.run(next.prepare(command)).await?;
        news.push(next.accept(prepared)?);
    }
    call.conclude(next, &news)
}

async fn replay(call: &mut Call, action: Action) -> Answer {
    call.take(|workspace| workspace.prepare(action.into())).await
}

async fn resolve(call: &mut Call) -> Answer {
    let side = call.choice("side", &[("ours", Side::Ours), ("theirs", Side::Theirs)])?;
    let (path, side) = (call.path("path")?, side.ok_or_else(|| call.wrong("side", "ours or theirs"))?);
    call.take(|workspace| workspace.resolve(&path, side)).await
}

async fn refresh(call: &mut Call) -> Answer {
    call.workspace()?;
    let news = call.look_at(vec![ProjectPath::root()]).await?;
    let result = Object::outcome(news.as_ref().map_or(&[][..], |it| &it.problems));
    Ok(result.with("revision", &call.workspace()?.revision()))
}
