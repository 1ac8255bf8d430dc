use std::path::PathBuf;

use scenekeep::export::Fixed;
use scenekeep::host_path;
use scenekeep_core::annotation::{self, Format};
use scenekeep_core::api::FixResult;

use super::Context;
use super::merge::missing_driver;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// Further problems are listed without their source.
const MOST_EXCERPTS: usize = 100;

#[derive(clap::Args)]
pub struct Check {
    /// A plan, a document, a model or a project's folder [default: the current project]
    #[arg(default_value = super::source::OMITTED, hide_default_value = true, value_parser = super::source::parser())]
    pub(super) source: PathBuf,
    /// First fix wrong case, backslashes, absolute paths, the ids of copies, stale uids and the names of moved files, as one save
    #[arg(long)]
    fix: bool,
    /// With --fix, also relink each missing file that has exactly one candidate of its name
    #[arg(long, requires = "fix")]
    accept_suggestions: bool,
    /// Print the problems for a CI system, with paths from the top of the repository
    #[arg(long, conflicts_with = "json")]
    format: Option<ReportFormat>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportFormat {
    /// Annotations for GitHub Actions
    Github,
    /// A SARIF 2.1.0 log
    Sarif,
}

fn fixed(fixed: Fixed) -> Outcome {
    let result = FixResult::from(&fixed);
    let Fixed { fixes, report, .. } = fixed;
    let mut text = String::new();
    for fix in &fixes {
        let (path, pointer, old, new) = (&fix.path, &fix.pointer, &fix.old, &fix.new);
        let place = if pointer.is_empty() { String::new() } else { format!(" at {pointer}") };
        text += &plain(&format!("Fixed {path}{place}: `{old}` is now `{new}` ({})", fix.reason));
        text.push('\n');
    }
    let files = fixes.chunk_by(|a, b| a.path == b.path).count();
    text += &match fixes.len() {
        0 => "Nothing was fixed.\n".into(),
        count => format!("Fixed {} in {}.\n", counted(count, "value"), counted(files, "file")),
    };
    let mut outcome = Outcome::of_report("Checked", report);
    outcome.text.insert_str(0, &text);
    outcome.with(result)
}

impl Check {
    pub fn run(&self, Context { mut disk, options }: Context, json: bool) -> Outcome {
        let note = missing_driver(&mut disk, &self.source);
        let mut outcome = if self.fix {
            let options = options.clone().accept_suggestions(self.accept_suggestions);
            disk.fix(&self.source, options).map_or_else(Outcome::from, |mut done| {
                done.report.problems.extend(note);
                fixed(done)
            })
        } else {
            let mut report = disk.check(&self.source, options.clone());
            report.problems.extend(note);
            Outcome::of_report("Checked", report)
        };
        let (Ok(source), Ok(working_folder)) = (host_path(&self.source), host_path(".")) else {
            return outcome;
        };
        if let Some(format) = self.format {
            let format = match format {
                ReportFormat::Github => Format::Github,
                ReportFormat::Sarif => Format::Sarif,
            };
            outcome.annotations =
                Some((disk.run(annotation::repository(source, working_folder, options)), format));
        } else if !json {
            let first = &outcome.problems[..outcome.problems.len().min(MOST_EXCERPTS)];
            outcome.excerpts = disk.run(scenekeep_core::check::excerpts(source, options, first));
        }
        outcome
    }
}
