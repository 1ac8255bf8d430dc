//! What a command came to, before it is printed.

use scenekeep::export::CheckReport;
use scenekeep::save::SaveError;
use scenekeep::{Bytes, Error, Problem, Severity};
use scenekeep_core::annotation::{Format, Repository};
use scenekeep_core::api;
use scenekeep_core::api::{CheckResult, SavedFiles};
use scenekeep_core::check::Excerpt;

#[derive(Default)]
pub struct Outcome {
    pub problems: Vec<Problem>,
    /// The source around each of the first problems.
    pub excerpts: Vec<Option<Excerpt>>,
    /// The result for people, on standard output.
    pub text: String,
    /// Writes the object for `--json`, once the problems are final.
    pub to_json: Option<Box<dyn FnOnce(Vec<Problem>) -> String>>,
    /// How to print the problems for a CI system, in place of the usual way.
    pub annotations: Option<(Repository, Format)>,
    /// A file for standard output, from a command that is piped.
    pub piped: Vec<Bytes>,
    /// Whether the command line was wrong.
    pub is_misuse: bool,
}

impl Outcome {
    pub fn new(problems: Vec<Problem>, text: impl Into<String>) -> Self {
        Self { problems, text: text.into(), ..Self::default() }
    }

    /// Sets what `--json` adds to `ok` and `problems`: one of the types in [`api`].
    pub fn with(mut self, result: impl serde::Serialize + 'static) -> Self {
        self.to_json = Some(Box::new(|problems| api::Outcome::new(problems, result).to_json()));
        self
    }

    /// The outcome of a command line that makes no sense.
    pub fn misuse(problem: Problem) -> Self {
        Self { is_misuse: true, ..problem.into() }
    }

    /// The outcome of looking at some files, as in "Checked 3 files: 1 error."
    pub fn of_report(verb: &str, report: CheckReport) -> Self {
        let count = |severity| report.problems.iter().filter(|problem| problem.severity == severity).count();
        let errors = count(Severity::Error);
        let counts =
            [(errors, "error"), (count(Severity::Warning), "warning"), (count(Severity::Note), "note")];
        let found: Vec<_> = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        let found = if found.is_empty() { "no problems".into() } else { found.join(", ") };
        let was_stopped = report.files == 0 && errors > 0;
        let mut text = if was_stopped {
            String::new()
        } else {
            format!("{verb} {}: {found}.\n", counted(report.files, "file"))
        };
        if !report.unread.is_empty() {
            let kinds = report.unread.iter().map(|(suffix, count)| format!("{count} {suffix}"));
            text +=
                &crate::print::plain(&format!("Not checked inside: {}.", Vec::from_iter(kinds).join(", ")));
            text.push('\n');
        }
        let result = CheckResult::from(&report);
        Self::new(report.problems, text).with(result)
    }
}

/// `count` and `noun`, in the plural where need be.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self::new(error.into_problems(), "")
    }
}

impl From<Problem> for Outcome {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}

impl From<SaveError> for Outcome {
    fn from(error: SaveError) -> Self {
        let files = SavedFiles::from(&error);
        Self::from(error.error).with(files)
    }
}
