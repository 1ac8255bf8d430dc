//! A throwaway copy of a project, to run a game on.

use std::collections::BTreeSet;

use super::ExportPlan;
use super::recipe::Line;
use super::select::select;
use super::source::Source;
use crate::graph::{Graph, Options, Purpose, Root};
use crate::job::{Request, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Problem, Result, Severity};
use crate::save::ReadLock;

/// Copies into the empty folder `into` what a game needs to run `world`: its closure, the descriptor, and all that
/// the project at `root` would export. It gives the problems as warnings, since a level with a missing texture can
/// still be played. Nothing is synced, and nothing in the copy is a link to the project.
///
/// Run it under [`Snapshot::overlay`](crate::workspace::Snapshot::overlay) to include unsaved edits.
#[doc(hidden)]
pub fn copy_for_play(
    root: HostPath,
    world: ProjectPath,
    into: HostPath,
    options: Options,
) -> Step<Result<Vec<Problem>>> {
    Step::start(async move |io| {
        let lock = ReadLock::take(&io, &root).await?;
        let mut project = Root::open(&io, root.clone(), &options).await?;
        let recipe = Source::Folder(root).recipe(&io, &mut project).await;
        let mut recipe =
            recipe.map_err(|problem| project.problems.push(problem)).ok().flatten().unwrap_or_default();
        let plan = project.descriptor().and_then(|descriptor| descriptor.export());
        recipe.files.extend(plan.map(|text| Line { text: text.into(), place: Default::default() }));
        let own = [Some(world.as_str()), project.descriptor_path().map(ProjectPath::as_str)];
        recipe.roots.extend(
            own.into_iter().flatten().map(|text| Line { text: text.into(), place: Default::default() }),
        );

        let mut graph = Graph::new(project, Purpose::Edit);
        let selection = select(&io, &mut graph, &recipe, None).await?;
        let mut plan = ExportPlan {
            graph,
            options,
            closure: selection.closure,
            grounds: selection.grounds,
            files: Vec::new(),
            problems: selection.problems,
        };
        plan.measure(&io, selection.files, &recipe.file).await?;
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
