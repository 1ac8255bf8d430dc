//! Lists of problems, from the library and from callbacks.

use std::ffi::c_char;
use std::ptr::{null, null_mut};

use scenekeep::{Code, Problem, Severity};

use crate::SkStatus;
use crate::boundary::{Failure, attempt, free, invalid, item, object, object_mut, optional, or, text};
use crate::text::Strings;

/// How much a problem matters. There will be no more than these three.
pub type SkSeverity = i32;
/// The work is refused.
pub const SK_SEVERITY_ERROR: SkSeverity = 0;
/// The work goes on, but the result may not be what was meant.
pub const SK_SEVERITY_WARNING: SkSeverity = 1;
/// Worth knowing.
pub const SK_SEVERITY_NOTE: SkSeverity = 2;

const SEVERITIES: [(SkSeverity, Severity); 3] = [
    (SK_SEVERITY_ERROR, Severity::Error),
    (SK_SEVERITY_WARNING, Severity::Warning),
    (SK_SEVERITY_NOTE, Severity::Note),
];

/// One thing that is wrong. No string is NULL.
#[repr(C)]
pub struct SkProblem {
    /// Its kind, such as "missing-file".
    pub code: *const c_char,
    /// The cause.
    pub message: *const c_char,
    /// The way out.
    pub hint: *const c_char,
    /// The file, or "".
    pub path: *const c_char,
    /// The place in it, as a JSON Pointer.
    pub pointer: *const c_char,
    /// The line, from 1, or 0.
    pub line: u32,
    /// The column, from 1, or 0.
    pub column: u32,
    /// How much it matters.
    pub severity: SkSeverity,
}

/// A list of problems.
#[derive(Default)]
pub struct SkProblems {
    pub(crate) all: Vec<Problem>,
    views: Vec<SkProblem>,
    strings: Strings,
}

impl SkProblems {
    pub(crate) fn new(problems: Vec<Problem>) -> Self {
        let mut list = Self::default();
        problems.into_iter().for_each(|problem| list.push(problem));
        list
    }

    fn push(&mut self, problem: Problem) {
        let (line, column) = problem.position.map_or((0, 0), |position| (position.line, position.column));
        self.views.push(SkProblem {
            code: self.strings.keep(problem.code.as_str()),
            message: self.strings.keep(&problem.message),
            hint: self.strings.keep(&problem.hint),
            path: self.strings.keep(&problem.path),
            pointer: self.strings.keep(&problem.pointer),
            line,
            column,
            severity: SEVERITIES
                .iter()
                .find(|pair| pair.1 == problem.severity)
                .map_or(SK_SEVERITY_ERROR, |pair| pair.0),
        });
        self.all.push(problem);
    }
}

/// How many problems there are. NULL has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_problems_count(problems: *const SkProblems) -> usize {
    or(0, || Ok(object(problems)?.all.len()))
}

/// A problem, or NULL past the end. It lasts until the list is freed or added to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_problems_get(problems: *const SkProblems, index: usize) -> *const SkProblem {
    or(null(), || Ok(item(&object(problems)?.views, index)))
}

/// Adds to the list that a callback was given. `code` is one of those in docs/problems.md, and NULL is "malformed".
/// `hint`, `path` and `pointer` may be NULL. A wrong argument adds an error that says so, so that no veto is lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_problems_add(
    problems: *mut SkProblems,
    severity: SkSeverity,
    code: *const c_char,
    message: *const c_char,
    hint: *const c_char,
    path: *const c_char,
    pointer: *const c_char,
) -> SkStatus {
    let read = || {
        let severity = SEVERITIES.iter().find(|pair| pair.0 == severity).map(|pair| pair.1);
        let severity = severity.ok_or_else(|| invalid("`severity` is none of the three".into()))?;
        let code = optional(code, "code")?.unwrap_or(Code::Malformed.as_str());
        let code = Code::parse(code).ok_or_else(|| invalid(format!("there is no code `{code}`")))?;
        let problem =
            Problem::new(severity, code, text(message, "message")?, optional(hint, "hint")?.unwrap_or(""));
        Ok(problem
            .in_file(optional(path, "path")?.unwrap_or(""))
            .at(optional(pointer, "pointer")?.unwrap_or("")))
    };
    attempt(null_mut(), || {
        let list = object_mut(problems)?;
        let problem = read().inspect_err(|failure: &Failure| {
            failure.1.iter().for_each(|problem| list.push(problem.clone()))
        })?;
        list.push(problem);
        Ok(Vec::new())
    })
}

/// Frees a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_problems_free(problems: *mut SkProblems) {
    free(problems);
}
