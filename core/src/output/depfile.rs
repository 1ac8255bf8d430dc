//! The list of an output's inputs that Make and Ninja read.
//!
//! The inputs are the sources, the descriptor, the plan, the bases, and each folder in which a new file could
//! match a glob or be one that is missing.
//!
//! A name that the two tools can't both read, such as one with `;`, `=` or `&`, is a warning, and makes the
//! output always out of date. Unless it is told the tool, the program escapes brackets when Make runs it, or
//! when the name as a glob could match another file. A deleted input whose name has `%` stops Make: delete
//! the depfile then.

use std::collections::BTreeSet;

use crate::problem::{Code, Problem};

/// Stands for a name that can't be written. No file has it, so the output is always made again.
const ALWAYS_OUT_OF_DATE: &str = "scenekeep-always-out-of-date";

/// `name` in the one spelling that both read, if it has one. Only Make reads `\[`.
fn escaped(name: &str) -> Option<String> {
    let is_plain = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "+,/_.~(){}%@[]!-".contains(c);
    // To Make, `a(b)` is a member of an archive and `~a` a home folder. To Ninja, a last colon ends a target.
    if name.is_empty() || name.ends_with([')', ':', ' ']) || name.starts_with('~') {
        return None;
    }
    let escape = |c| match c {
        ' ' | '#' | ':' | '[' => Some(format!("\\{c}")),
        '$' => Some("$$".into()),
        c => is_plain(c).then(|| c.into()),
    };
    name.chars().map(escape).collect()
}

/// A rule that makes `target` depend on `inputs`, and a warning for each name that Make or Ninja would misread.
/// Names are as the build tool should see them, with `/`. An input that is later deleted does not stop the build.
///
/// To Make a `[` starts a glob, so it is written as `\[`. Ninja has no such escape, and finds that rule always out of
/// date: for Ninja alone, replace each `\[` in the text with `[`.
///
/// ```
/// let (text, warnings) = scenekeep_core::output::depfile("out.glb", ["old brick.png"]);
/// assert_eq!((&*text, warnings.len()), ("out.glb: \\\n  old\\ brick.png\n\nold\\ brick.png:\n", 0));
/// ```
pub fn depfile(target: &str, inputs: impl IntoIterator<Item = impl AsRef<str>>) -> (String, Vec<Problem>) {
    let mut problems = Vec::new();
    let mut escape = |name: &str, outcome: &str| {
        escaped(name).unwrap_or_else(|| {
            let message = format!("Make and Ninja have no common spelling for this name, so {outcome}");
            problems.push(Problem::warning(Code::NonPortableName, message, "Rename it.").in_file(name));
            ALWAYS_OUT_OF_DATE.into()
        })
    };
    let mut text = escape(target, "the depfile is of no use") + ":";
    let escape_input = |name: &str| escape(name, "the output will be made again in every build");
    let names: BTreeSet<_> =
        inputs.into_iter().collect::<Vec<_>>().iter().map(AsRef::as_ref).map(escape_input).collect();
    text.extend(names.iter().map(|name| format!(" \\\n  {name}")));
    text += "\n\n";
    // As a target, a name with `%` is a pattern to Make, and Ninja does not know its escape.
    text.extend(names.iter().filter(|name| !name.contains('%')).map(|name| format!("{name}:\n")));
    (text, problems)
}

/// Whether `text` is as [`depfile`] writes it: one rule with no recipe, and then nothing but its inputs.
pub fn is_depfile(text: &str) -> bool {
    let Some((rule, rest)) = text.split_once("\n\n") else { return false };
    let mut names = rule.split(" \\\n  ");
    let is_rule = names.next().is_some_and(|target| target.ends_with(':') && !target.contains('\n'));
    let inputs: BTreeSet<_> = names.collect();
    is_rule && rest.lines().all(|line| line.strip_suffix(':').is_some_and(|name| inputs.contains(name)))
}
