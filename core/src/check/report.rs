use std::collections::BTreeMap;

use crate::problem::{self, Error, Problem, has_errors};

/// What a check or a verification found. These jobs always have a result: what stops one early is a problem here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckReport {
    /// How many files were looked at.
    pub files: usize,
    /// How many files of each suffix are in a format that no provider knows, so that a wrong name in one goes unnoticed.
    pub unread: BTreeMap<String, usize>,
    /// Every problem, by file and then by place.
    pub problems: Vec<Problem>,
}

impl CheckReport {
    pub(super) fn new(files: usize, problems: Vec<Problem>, strict: bool) -> Self {
        let mut problems = problem::finalize(problems, strict).unwrap_or_else(Error::into_problems);
        problem::sort(&mut problems);
        Self { files, problems, ..Self::default() }
    }

    /// Whether there are no errors.
    pub fn is_ok(&self) -> bool {
        !has_errors(&self.problems)
    }
}

impl From<Error> for CheckReport {
    fn from(error: Error) -> Self {
        Self { problems: error.into_problems(), ..Self::default() }
    }
}
