//! A project as a workspace: the one whose opened document is the descriptor.

use super::{Created, Scaffold, create};
use crate::graph::{Options, Root};
use crate::job::{EntryKind, Step};
use crate::path::HostPath;
use crate::problem::{Code, Error, Problem};
use crate::save::SaveError;
use crate::time::Moment;
use crate::workspace::Workspace;

pub(super) fn not_a_project(folder: &HostPath) -> Problem {
    let hint = "Give a folder that has a scenekeep.json or a NAME.vge, or make one with `scenekeep new`.";
    Problem::error(Code::MissingFile, "the folder is not a project", hint).in_file(folder)
}

/// Opens the project that holds `path`, a folder or a file. The workspace has the descriptor, the default level, the
/// assets and all that those need, and [`Workspace::save_all`] saves it.
pub fn open(path: HostPath, options: Options) -> Step<Result<Workspace, SaveError>> {
    Step::start(async move |io| {
        let (_, found) =
            io.follow(vec![path.clone()]).await.remove(0).map_err(|it| it.problem("open it", &path))?;
        let start = path.folder().filter(|_| found.kind != EntryKind::Folder).unwrap_or(path);
        let folder = Root::find(&io, start, &options).await;
        let name = Root::descriptors_in(&io, &folder)
            .await
            .into_iter()
            .next()
            .ok_or_else(|| not_a_project(&folder))?;
        let workspace = Workspace::read(&io, folder.child(&name), options).await?;
        if workspace.descriptor().is_none() {
            Error::unless_clean(workspace.graph().problems())?;
        }
        Ok(workspace)
    })
}

/// Saves a copy of the workspace's whole project in `folder`, with every staged change. The old folder stays as it is on
/// disk. To go on in the copy, use [`open_copy`]. It is refused while a draft has changes that are not applied.
pub fn save_as(workspace: &Workspace, folder: HostPath, moment: Moment) -> Step<Result<Created, SaveError>> {
    if let Err(problem) = workspace.no_draft_waits() {
        return Step::Done(Err(problem.into()));
    }
    let scaffold = Scaffold::default().starting_from(workspace.graph().root().folder().clone());
    workspace.overlay(create(folder, scaffold, workspace.options.clone(), moment))
}

/// Opens the workspace's document in the copy that [`save_as`] made, with the same options and validators.
pub fn open_copy(workspace: &Workspace, copy: &Created) -> Step<Result<Workspace, SaveError>> {
    let folder = copy.descriptor.join("..");
    workspace.succeeded_by(folder.at(workspace.opened()), workspace.options.clone().root(folder))
}
