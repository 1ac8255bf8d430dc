use super::{Code, Problem, Severity, has_errors};

/// No result is possible. It holds every problem that was met, and at least one of them is an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .problems.iter().filter(|problem| problem.is_error()).map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Error {
    problems: Vec<Problem>,
}

/// A result whose error is a list of problems.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Decides whether work goes ahead. It returns the warnings and notes, or fails with every problem if one is an error.
///
/// This is the only place where `strict` makes warnings errors. A job calls it once its problems are all known, and
/// before it writes anything.
pub fn finalize(mut problems: Vec<Problem>, strict: bool) -> Result<Vec<Problem>> {
    for problem in &mut problems {
        if strict && problem.severity == Severity::Warning {
            problem.severity = Severity::Error;
        }
    }
    Error::unless_clean(problems)
}

impl Error {
    /// Passes `problems` through if none is an error, and otherwise fails with all of them.
    pub fn unless_clean(problems: Vec<Problem>) -> Result<Vec<Problem>> {
        if has_errors(&problems) { Err(Self { problems }) } else { Ok(problems) }
    }

    /// Every problem, warnings included.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Takes the problems out.
    pub fn into_problems(self) -> Vec<Problem> {
        self.problems
    }

    /// Whether one of the errors has this code.
    pub fn has(&self, code: Code) -> bool {
        self.problems.iter().any(|problem| problem.code == code && problem.is_error())
    }

    /// The same error with further problems after its own.
    #[must_use]
    pub(crate) fn and(mut self, more: impl IntoIterator<Item = Problem>) -> Self {
        self.problems.extend(more);
        self
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem.as_a(Severity::Error)] }
    }
}
