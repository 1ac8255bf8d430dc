//! The Static Analysis Results Interchange Format, version 2.1.0. Numbers are the sections of the OASIS standard.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};

/// All but the slash and what RFC 3986 calls unreserved.
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<'a> {
    runs: [Run<'a>; 1],
    version: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    column_kind: &'static str,
    invocations: [Value; 1],
    #[serde(serialize_with = "serialize_results")]
    results: Vec<(&'a Problem, ProjectPath)>,
    tool: Value,
}

/// A log of one run. Code scanning refuses a result with no file, so such a problem is a notification (3.20.21).
pub(super) fn log<'a>(problems: impl Iterator<Item = (&'a Problem, Option<ProjectPath>)>) -> String {
    let (mut results, mut notifications, mut codes) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut is_successful = true;
    for (problem, path) in problems {
        let Some(path) = path else {
            is_successful &= !problem.is_error();
            let place = if problem.path.is_empty() { String::new() } else { format!("{}: ", problem.path) };
            notifications.push(json!({
                "descriptor": {"id": problem.code},
                "level": level(problem.severity),
                "message": message(&format!("{place}{}\n{}", problem.message, problem.hint)),
            }));
            continue;
        };
        codes.insert(problem.code);
        results.push((problem, path));
    }
    let rule = |code: Code| json!({"id": code, "shortDescription": message(code.description())});
    let rules = Vec::from_iter(codes.into_iter().map(rule));
    let run = Run {
        column_kind: "unicodeCodePoints",
        invocations: [
            json!({"executionSuccessful": is_successful, "toolExecutionNotifications": notifications}),
        ],
        results,
        tool: json!({"driver": {"name": "Scenekeep", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
    };
    serde_json::to_string_pretty(&Log { runs: [run], version: "2.1.0" }).expect("every key is a string")
        + "\n"
}

/// Makes one result at a time, since a tree of them all takes many times the memory of their text.
fn serialize_results<S: Serializer>(
    results: &[(&Problem, ProjectPath)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(results.iter().map(|(problem, path)| {
        json!({
            "ruleId": problem.code,
            "level": level(problem.severity),
            "message": message(&format!("{}\n{}", problem.message, problem.hint)),
            "locations": [location(problem, path)],
        })
    }))
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

/// Braces mark placeholders (3.11.5), and `[text](target)` is a link (3.11.6).
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": text})
}

fn location(problem: &Problem, path: &ProjectPath) -> Value {
    let uri = utf8_percent_encode(path.as_str(), RESERVED).to_string();
    let mut location =
        json!({"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}}});
    if let Some(position) = problem.position {
        location["physicalLocation"]["region"] =
            json!({"startLine": position.line, "startColumn": position.column});
    }
    if !problem.pointer.is_empty() {
        location["logicalLocations"] = json!([{"fullyQualifiedName": problem.pointer}]);
    }
    location
}
