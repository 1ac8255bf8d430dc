//! A check that first mends what it can.

use super::source::Source;
use super::{ExportPlan, Report};
use crate::graph::Options;
use crate::job::Step;
use crate::path::{HostPath, ProjectPath};
use crate::problem;
use crate::project::{Mend, mending};
use crate::save::{SaveError, commit};
use crate::time::Moment;

/// What was mended, and what is still wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixed {
    /// Each string that changed, by file.
    pub mends: Vec<Mend>,
    /// The check of the mended files.
    pub report: Report,
}

/// Mends, as one save, each problem of a [check](super::check) that has only one remedy, and checks again. Nothing but
/// the mended strings changes. `docs/projects.md` lists what is mended, and on what evidence.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time, export};
///
/// let bell = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "clips": ["Bell.wav"]}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", bell), ("/game/bell.wav", "RIFF")]);
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// let fixed = export::fix(HostPath::new("/game"), Options::default(), moment).run(&mut host)?;
/// assert_eq!(fixed.mends[0].new, "bell.wav");
/// assert!(fixed.report.problems.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fix(source: HostPath, options: Options, moment: Moment) -> Step<Result<Fixed, SaveError>> {
    Step::start(async move |io| {
        let mut plan = ExportPlan::make(&io, &source, &options, true).await?;
        let (kind, root) = Source::identify(&io, &source, &options).await?;
        let checked = match kind {
            Source::Folder(folder) => folder,
            _ => source.clone(),
        };
        let is_checked = |path: &ProjectPath| root.at(path).inside(&checked).is_some();
        let (save, mends, notes) =
            mending(&io, plan.graph.clone(), is_checked, moment.entropy.derive(1)).await?;
        if !mends.is_empty() {
            commit(&io, save, moment).await?;
            plan = ExportPlan::make(&io, &source, &options, true).await?;
        }
        let mut report = plan.into_report();
        report.problems.extend(notes);
        problem::sort(&mut report.problems);
        Ok(Fixed { mends, report })
    })
}
