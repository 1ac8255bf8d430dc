//! The jobs that hash and write an export.

use super::plan::ExportPlan;
use super::select::PACKAGE_SUFFIX;
use super::{Exported, folder, zip};
use crate::graph::Options;
use crate::hash::Entropy;
use crate::job::{Io, Step};
use crate::path::{HostPath, has_suffix};
use crate::problem::{Code, Problem, Result};

/// The manifest that an export of `source` would have. It writes nothing.
pub fn collect(source: HostPath, options: Options) -> Step<Result<Exported>> {
    Step::start(async move |io| {
        let plan = ExportPlan::for_export(&io, &source, &options).await?.finalize()?;
        Ok(Exported { manifest: plan.transfer(&io, None).await?, problems: plan.problems })
    })
}

/// Exports `source` as a new folder, or as a zip if the name ends in `.zip`. If it fails there is no destination,
/// and nothing is left beside it.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Options, export};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "gate.bin"}]}"#),
///     ("/kit/gate.bin", "…"),
///     ("/kit/unused.bin", "…"),
/// ]);
/// let (source, destination) = (HostPath::new("/kit/gate.gltf"), HostPath::new("/out"));
/// export::export(source, destination, Options::default(), Entropy([7; 16])).run(&mut host)?;
/// assert!(host.get("/out/gate.bin").is_some() && host.get("/out/unused.bin").is_none());
/// # Ok::<(), scenekeep_core::Error>(())
/// ```
pub fn export(
    source: HostPath,
    destination: HostPath,
    options: Options,
    entropy: Entropy,
) -> Step<Result<Exported>> {
    Step::start(async move |io| {
        let plan = ExportPlan::for_export(&io, &source, &options).await.and_then(ExportPlan::finalize);
        write(&io, plan, &destination, entropy).await
    })
}

async fn write(
    io: &Io,
    plan: Result<ExportPlan>,
    destination: &HostPath,
    entropy: Entropy,
) -> Result<Exported> {
    let is = |suffix| has_suffix(destination.name(), suffix);
    if [PACKAGE_SUFFIX, ".glb", ".gltf", ".obj"].into_iter().any(is) {
        let hint = if is(PACKAGE_SUFFIX) {
            "To make a package, pack the project."
        } else {
            "To write a level as a scene, convert it."
        };
        return Err(Problem::error(Code::Unsupported, "an export is a folder or a zip", hint)
            .in_file(destination)
            .into());
    }
    if is(".zip") {
        zip::write(io, plan, destination, entropy).await
    } else {
        folder::write(io, plan, destination, entropy).await
    }
}
