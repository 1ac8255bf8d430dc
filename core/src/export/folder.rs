//! Writes an export as a folder.

use super::Exported;
use super::plan::{ExportPlan, unless_refused};
use super::standalone::standalone_problems;
use crate::graph::{MANIFEST_NAME, Root};
use crate::hash::Entropy;
use crate::job::{Io, Part, Request};
use crate::output::Staging;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Error, Result};

/// Carries out `plan`, or adds to its error whatever is wrong with the destination, so that all comes in one run.
pub(super) async fn write(
    io: &Io,
    plan: Result<ExportPlan>,
    destination: &HostPath,
    entropy: Entropy,
) -> Result<Exported> {
    let mut staging = Staging::new(io, destination, entropy).await;
    let refusal = match staging.is_taken(MANIFEST_NAME).await {
        Ok(false) => None,
        Ok(true) => Some(Staging::exists(destination)),
        Err(problem) => Some(problem),
    };
    let result = async { build(io, unless_refused(plan, refusal)?, &mut staging).await }.await;
    staging.close().await;
    result
}

async fn build(io: &Io, plan: ExportPlan, staging: &mut Staging) -> Result<Exported> {
    let manifest_path = ProjectPath::root().child(MANIFEST_NAME);
    let files: Vec<_> =
        plan.files.iter().map(|file| file.path.clone()).chain([manifest_path.clone()]).collect();
    staging.begin(&files).await?;
    let manifest = plan.transfer(io, Some(&staging.folder)).await?;
    let written = io
        .one(Request::write(staging.folder.at(&manifest_path), Part::Bytes(manifest.to_json().into())))
        .await;
    written.map_err(|failure| failure.problem("write the file", &manifest_path))?;

    // The staged files must stand alone, with nothing but what the manifest says.
    let ExportPlan { options, problems, graph, .. } = plan;
    drop(graph);
    let mut errors = standalone_problems(io, Root::open(io, staging.folder.clone(), &options).await?).await?;
    errors.retain(|problem| problem.is_error());
    for problem in &mut errors {
        problem.message = format!("in the staged export, {}", problem.message);
    }
    Error::unless_clean(errors)?;

    staging.publish_folder(&files).await?;
    Ok(Exported { manifest, problems })
}
