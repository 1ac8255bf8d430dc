//! A project as a workspace: the one whose opened document is the descriptor.

use super::scaffold::not_a_project;
use super::{Created, Scaffold, create};
use crate::graph::{Options, Root};
use crate::job::{EntryKind, Step};
use crate::path::HostPath;
use crate::problem::Error;
use crate::save::SaveError;
use crate::time::Moment;
use crate::workspace::WorkspaceState;

/// Returns the root of the project that holds `folder`. Outside any project, that is `folder` itself.
pub fn find_root(folder: HostPath, options: Options) -> Step<HostPath> {
    Step::start(async move |io| Root::find(&io, folder, &options).await)
}

/// Opens the project that holds `path`, a folder or a file. The workspace has the descriptor, the default level, the
/// assets and all that those need, and [`WorkspaceState::save_all`] saves it.
pub fn open(path: HostPath, options: Options) -> Step<Result<WorkspaceState, SaveError>> {
    Step::start(async move |io| {
        let (_, found) = io
            .follow(vec![path.clone()])
            .await
            .remove(0)
            .map_err(|failure| failure.problem("open it", &path))?;
        let start = path.folder().filter(|_| found.kind != EntryKind::Folder).unwrap_or(path);
        let folder = Root::find(&io, start, &options).await;
        let name = Root::descriptors_in(&io, &folder)
            .await
            .into_iter()
            .next()
            .ok_or_else(|| not_a_project(&folder))?;
        let workspace = WorkspaceState::read(&io, folder.child(&name), options).await?;
        if workspace.descriptor().is_none() {
            Error::unless_clean(workspace.graph().problems())?;
        }
        Ok(workspace)
    })
}

/// Saves a copy of the workspace's whole project in `folder`, with every staged change. The old folder stays as it is on
/// disk. To go on in the copy, use [`open_copy`]. It is refused while a draft has changes that are not applied.
pub fn save_as(
    workspace: &WorkspaceState,
    folder: HostPath,
    moment: Moment,
) -> Step<Result<Created, SaveError>> {
    if let Err(problem) = workspace.require_drafts_applied() {
        return Step::Done(Err(problem.into()));
    }
    let scaffold = Scaffold::default().starting_from(workspace.graph().root().folder().clone());
    workspace.overlay(create(folder, scaffold, workspace.options.clone(), moment))
}

/// Opens the workspace's document in the copy that [`save_as`] made, with the same options and validators.
pub fn open_copy(workspace: &WorkspaceState, copy: &Created) -> Step<Result<WorkspaceState, SaveError>> {
    let folder = copy.descriptor.join("..");
    workspace.succeeded_by(folder.at(workspace.opened()), workspace.options.clone().root(folder))
}
