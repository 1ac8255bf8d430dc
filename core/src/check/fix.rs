//! A check that first fixes what it can.
//!
//! Of documents with one id, the original is the only one left after these tests, each of which narrows the
//! field. File times are no evidence, since a checkout sets them.
//!
//! 1. An entry or asset names it and expects the id.
//! 2. Neither it nor its folder has a file manager's name for a copy of another: `a copy`, `a - Copy`, `a
//!    (1)`, `Copy of a`.
//! 3. Something uses it. This does not count while an entry looks for the id in vain, since the original may
//!    have been moved.
//!
//! Of Godot files with one uid, it is the one whose `.import` gives its own path, else the one not named as a
//! copy, else the one whose path is written beside the uid.
//!
//! A name that finds nothing stays while a document of its kind can't be read, since that may be the one that
//! was moved.

use super::CheckReport;
use super::preflight::report;
use crate::export::{ExportPlan, ExportSource};
use crate::graph::Options;
use crate::job::Step;
use crate::package::Settings;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{self, Result};
use crate::project::{Fix, plan_fixes};
use crate::save::{SaveError, commit};
use crate::time::Moment;

/// What was fixed, and what is still wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixed {
    /// Each string that changed, by file.
    pub fixes: Vec<Fix>,
    /// The check of the fixed files.
    pub report: CheckReport,
}

/// Fixes, as one save, each problem of a [check](super::check()) that has only one remedy, and checks again. Nothing
/// but the fixed strings changes. `docs/projects.md` lists what is fixed.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time, check};
///
/// let bell = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "clips": ["Bell.wav"]}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", bell), ("/game/bell.wav", "RIFF")]);
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// let fixed = check::fix(HostPath::new("/game"), Options::default(), moment).run(&mut host)?;
/// assert_eq!(fixed.fixes[0].new, "bell.wav");
/// assert!(fixed.report.problems.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fix(source: HostPath, options: Options, moment: Moment) -> Step<Result<Fixed, SaveError>> {
    Step::start(async move |io| {
        let mut plan = ExportPlan::for_check(&io, &source, &options).await?;
        let (kind, root) = ExportSource::identify(&io, &source, &options).await?;
        let checked = match kind {
            ExportSource::Folder(folder) => folder,
            _ => source.clone(),
        };
        let is_checked = |path: &ProjectPath| root.at(path).inside(&checked).is_some();
        let (save, fixes, notes) =
            plan_fixes(&io, plan.graph.clone(), is_checked, &options, moment.entropy.derive(1)).await?;
        if !fixes.is_empty() {
            commit(&io, save, moment).await?;
            plan = ExportPlan::for_check(&io, &source, &options).await?;
        }
        // The fixes are saved by now, so they are reported even if the check is cancelled.
        let mut report =
            report(&io, plan, &Settings::default(), &options).await.unwrap_or_else(CheckReport::from);
        report.problems.extend(notes);
        problem::sort(&mut report.problems);
        Ok(Fixed { fixes, report })
    })
}
