//! `check`: all that an export or a pack would meet, with nothing written.

use super::CheckReport;
use crate::export::ExportPlan;
use crate::graph::Options;
use crate::job::{Io, Step};
use crate::package::{Settings, dry_run};
use crate::parallel;
use crate::path::HostPath;
use crate::problem::Result;

/// Reports every problem that an export or a pack of `source` would meet. Given a folder, it checks every document in it.
///
/// It runs the plan's `import` rules with the built-in importers. [`check_with`] takes your own.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Code, HostPath, Options, check};
///
/// let bell = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "clips": ["Bell.wav"]}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", bell), ("/game/bell.wav", "RIFF")]);
/// let report = check::check(HostPath::new("/game/bell.sound"), Options::default()).run(&mut host);
/// assert_eq!(report.problems[0].code, Code::CaseMismatch);
/// assert_eq!(report.problems[0].hint, "Write `bell.wav`.");
/// ```
pub fn check(source: HostPath, options: Options) -> Step<CheckReport> {
    check_with(source, Settings::default(), options)
}

/// As [`check()`], with the importers of `settings`.
pub fn check_with(source: HostPath, settings: Settings, options: Options) -> Step<CheckReport> {
    Step::start(async move |io| {
        let checked = async {
            let plan = ExportPlan::for_report(&io, &source, &options).await?;
            report(&io, plan, &settings, &options).await
        };
        checked.await.unwrap_or_else(CheckReport::from)
    })
}

pub(super) async fn report(
    io: &Io,
    plan: ExportPlan,
    settings: &Settings,
    options: &Options,
) -> Result<CheckReport> {
    let packing_problems = dry_run(io, &plan, settings).await?;
    let files = plan.graph.file_count().max(plan.files.len());
    let unread = plan.unread_kinds(io).await;
    parallel::discard(plan.graph);
    Ok(CheckReport {
        unread,
        ..CheckReport::new(files, [plan.problems, packing_problems].concat(), options.strict)
    })
}
