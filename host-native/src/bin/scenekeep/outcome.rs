//! What a command came to, before it is printed.

use scenekeep::export::{Excerpt, Report};
use scenekeep::save::SaveError;
use scenekeep::{Bytes, Error, Problem, Severity};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Outcome {
    pub problems: Vec<Problem>,
    /// The source around each of the first problems.
    pub excerpts: Vec<Option<Excerpt>>,
    /// The result for people, on standard output.
    pub text: String,
    /// What `--json` adds to `ok` and `problems`.
    pub fields: Vec<(&'static str, Value)>,
    /// A file for standard output, from a command that is piped.
    pub piped: Vec<Bytes>,
    /// Whether the command line was at fault.
    pub is_misuse: bool,
}

impl Outcome {
    pub fn new(problems: Vec<Problem>, text: impl Into<String>) -> Self {
        Self { problems, text: text.into(), ..Self::default() }
    }

    pub fn with(mut self, key: &'static str, value: Value) -> Self {
        self.fields.push((key, value));
        self
    }

    /// The outcome of looking at some files, as in "Checked 3 files: 1 error."
    pub fn of_report(verb: &str, report: Report) -> Self {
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
        let text = if was_stopped {
            String::new()
        } else {
            format!("{verb} {}: {found}.\n", counted(report.files, "file"))
        };
        Self::new(report.problems, text).with("files", json!(report.files))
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
        Self::from(error.error)
            .with("replaced", json!(error.replaced))
            .with("unreplaced", json!(error.unreplaced))
    }
}
