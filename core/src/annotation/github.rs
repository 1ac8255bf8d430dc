//! The workflow commands of GitHub Actions: `::error file=NAME,line=1::MESSAGE`.

use crate::path::ProjectPath;
use crate::problem::{Problem, Severity, plain};

/// The line for one problem. The log shows only the message, so that repeats the place.
pub(super) fn command(problem: &Problem, path: Option<&ProjectPath>) -> String {
    let name = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let mut properties = String::new();
    if let Some(path) = path {
        properties += &format!("file={},", escape_property(path.as_str()));
        if let Some(position) = problem.position {
            properties += &format!("line={},col={},", position.line, position.column);
        }
    }
    let mut place = path.map_or(&*problem.path, ProjectPath::as_str).to_owned();
    if let Some(position) = problem.position {
        place += &format!(":{}:{}", position.line, position.column);
    }
    let separator = if place.is_empty() { "" } else { ": " };
    // The runner prints a message to the log, where a line end or a terminal's escape would not stay text.
    let (cause, hint) = (plain(&format!("{place}{separator}{}", problem.message)), plain(&problem.hint));
    format!("::{name} {properties}title={}::{}\n", problem.code, escape_data(&format!("{cause}\n{hint}")))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
