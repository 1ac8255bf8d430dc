//! Checks an export against its manifest.

use std::collections::BTreeSet;

use super::Report;
use super::copy::batches;
use super::manifest::StoredManifest;
use super::recipe::Recipe;
use super::select::select;
use crate::document::List;
use crate::graph::{Finder, Graph, MANIFEST_NAME, Options, Purpose, Question, Root};
use crate::job::{Io, Stage, Step};
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{self, Code, Error, Problem, Result, make_strict};
use crate::reference::Glob;

const AGAIN: &str = "Export again, or fetch the export again.";

/// Checks every hash of the export in `folder`, and that it holds all that its roots need.
pub fn verify(folder: HostPath, options: Options) -> Step<Report> {
    Step::start(async move |io| {
        let verified = async {
            let root = Root::open(&io, folder, &options).await?;
            let mut report = content(&io, &root, &manifest_of(&root)?).await?;
            report.problems.extend(closure_problems(&io, root).await?);
            if options.strict {
                make_strict(&mut report.problems);
            }
            problem::sort(&mut report.problems);
            Ok::<_, Error>(report)
        };
        verified.await.unwrap_or_else(Report::from)
    })
}

fn manifest_of(root: &Root) -> Result<Tree> {
    if let Some(manifest) = &root.manifest {
        return Ok(manifest.clone());
    }
    Error::unless_clean(
        root.problems.iter().filter(|problem| problem.path == MANIFEST_NAME).cloned().collect(),
    )?;
    let message = format!("the folder has no `{MANIFEST_NAME}`, so it is not an export");
    Err(Problem::error(Code::MissingFile, message, "Give the folder that `export` wrote.")
        .in_file(&root.folder)
        .into())
}

/// What is wrong with the graph of the export at `root`, by its manifest alone.
pub(super) async fn closure_problems(io: &Io, root: Root) -> Result<Vec<Problem>> {
    let recipe = Recipe::of_manifest(&manifest_of(&root)?)?;
    let mut selection = select(io, &mut Graph::new(root, Purpose::Ship), &recipe, None).await?;
    let listed: BTreeSet<_> = recipe.files.iter().map(|line| &*line.text).collect();
    for path in selection.closure.iter().filter(|path| !listed.contains(path.as_str())) {
        let problem =
            Problem::error(Code::Corrupt, "the file is needed, but the manifest does not list it", AGAIN);
        selection.problems.push(problem.in_file(path));
    }
    Ok(selection.problems)
}

/// Compares the files with their hashes. Those that are missing are the closure's to report.
async fn content(io: &Io, root: &Root, manifest: &Tree) -> Result<Report> {
    let stored = StoredManifest::new(manifest.root()).files();
    let expected: Vec<_> = stored
        .iter()
        .flat_map(List::iter)
        .filter_map(|it| Some((it.path()?, it.size()?, it.sha256()?)))
        .collect();
    let mut finder = Finder::new(root, Purpose::Ship);
    let links = finder
        .resolve(io, &expected.iter().map(|(path, ..)| Question::listed(path)).collect::<Vec<_>>())
        .await;
    let present: Vec<_> = links
        .into_iter()
        .zip(&expected)
        .filter_map(|(link, (_, size, digest))| Some((link.target?, *size, *digest)))
        .collect();

    let sizes: Vec<_> = present.iter().map(|(_, size, _)| *size).collect();
    let (mut problems, mut done, total) =
        (Vec::new(), 0u64, sizes.iter().fold(0u64, |sum, size| sum.saturating_add(*size)));
    for batch in batches(&sizes) {
        io.report(Stage::Hashing, done, total);
        let paths = batch.iter().map(|at| root.folder.at(&present[*at].0)).collect();
        let replies = io.cancellable(io.digest(paths)).await?;
        for (at, reply) in batch.into_iter().zip(replies) {
            let (path, size, digest) = &present[at];
            done = done.saturating_add(*size);
            match reply {
                Ok(Some(found)) if (found.size, found.digest) == (*size, *digest) => {}
                Ok(_) => problems.push(
                    Problem::error(Code::Corrupt, "its size or SHA-256 is not the manifest's", AGAIN)
                        .in_file(path),
                ),
                Err(failure) => problems.push(failure.problem("read the file", path)),
            }
        }
    }

    let listed: BTreeSet<_> = present.iter().map(|(path, ..)| path).collect();
    let (all, _) = finder.walk(io, &Glob::below(&ProjectPath::root())?, &[]).await;
    for extra in all.iter().filter(|path| !listed.contains(path)) {
        problems.push(
            Problem::warning(Code::Corrupt, "the manifest does not list this file", "Remove it.")
                .in_file(extra),
        );
    }
    Ok(Report { files: expected.len(), problems })
}
