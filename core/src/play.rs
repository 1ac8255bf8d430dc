//! A throwaway copy of a project, to run a game on.

use std::collections::BTreeSet;

use crate::export::{ExportPlan, ExportSource, PathSpec};
use crate::graph::{Graph, Options, Purpose, Root};
use crate::job::{Request, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Problem, Result, Severity};
use crate::save::ReadLock;

/// Copies into the empty folder `into` what a game needs to run `world`: its closure, the descriptor, and all that
/// the project at `root` would export. It returns the problems as warnings, since a level with a missing texture can
/// still be played. Nothing is synced, and nothing in the copy is a link to the project.
///
/// Run it under [`Snapshot::overlay`](crate::workspace::Snapshot::overlay) to include unsaved edits.
pub fn copy_for_play(
    root: HostPath,
    world: ProjectPath,
    into: HostPath,
    options: Options,
) -> Step<Result<Vec<Problem>>> {
    Step::start(async move |io| {
        let lock = ReadLock::take(&io, &root).await?;
        let mut project = Root::open(&io, root.clone(), &options).await?;
        let read = ExportSource::Folder(root).spec(&io, &mut project).await;
        let spec = read.unwrap_or_else(|problem| {
            project.problems.push(problem);
            None
        });
        let mut spec = spec.unwrap_or_default();
        let plan_file = project.descriptor().and_then(|descriptor| descriptor.export());
        spec.files.extend(plan_file.as_deref().map(PathSpec::new));
        spec.roots.push(PathSpec::new(world.as_str()));
        spec.roots.extend(project.descriptor_path().map(|path| PathSpec::new(path.as_str())));
        let plan =
            ExportPlan::from_spec(&io, Graph::new(project, Purpose::Edit), &spec, None, &options).await?;
        lock.release(&io).await;

        for folder in plan.files.iter().flat_map(|file| file.path.folders()).collect::<BTreeSet<_>>() {
            io.one(Request::MakeFolder(into.at(&folder)))
                .await
                .map_err(|failure| failure.problem("make the copy", &into))?;
        }
        plan.transfer(&io, Some(&into)).await?;
        Ok(plan.problems.into_iter().map(|problem| problem.as_a(Severity::Warning)).collect())
    })
}
