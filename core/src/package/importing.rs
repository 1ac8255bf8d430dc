//! Runs a plan's importers over its files, a few at a time.

use super::Settings;
use crate::export::ExportPlan;
use crate::import::{Imported, Imports};
use crate::job::{Io, Stage};
use crate::output::BATCH_BYTES;
use crate::parallel;
use crate::problem::Problem;

/// How many files are imported side by side, at most.
const BATCH: usize = 8;

pub(super) fn imports_of(plan: &ExportPlan, settings: &Settings) -> Imports {
    let (rules, listed) = plan.rules();
    let rules = rules.filter(|(tree, _)| tree.root().field("import").is_some());
    let files = rules.iter().flat_map(|_| &plan.files).map(|file| file.path.clone()).collect();
    Imports::new(&plan.graph, &files, listed, rules, &settings.importers)
}

/// Imports the first few of `rest`, which are the numbers of the plan's files that are left of `total`, and removes them.
/// A file that fails only adds to `problems`, so that every failure is reported in one run.
pub(super) async fn import_batch(
    io: &Io,
    plan: &ExportPlan,
    imports: &Imports,
    (rest, total): (&mut &[usize], usize),
    problems: &mut Vec<Problem>,
) -> Result<Vec<(usize, Imported)>, Problem> {
    io.check_cancelled()?;
    io.report(Stage::Reading, (total - rest.len()) as u64, total as u64);
    let (mut sources, mut held) = (Vec::new(), 0);
    while held < BATCH_BYTES
        && sources.len() < BATCH
        && let Some(&number) = rest.split_off_first()
    {
        let source = imports.source(io, &plan.files[number].path).await;
        held += source
            .iter()
            .flat_map(|source| source.files().values())
            .map(|file| file.len() as u64)
            .sum::<u64>();
        sources.push((number, source));
    }
    let results = parallel::map(sources, |(number, source)| {
        (number, source.and_then(|source| imports.import(&source)))
    });
    let mut batch = Vec::new();
    for (number, result) in results {
        match result {
            Ok(mut imported) => {
                problems.append(&mut imported.problems);
                batch.push((number, imported));
            }
            Err(error) => problems.extend(error.into_problems()),
        }
    }
    Ok(batch)
}
