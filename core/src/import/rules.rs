//! A plan's `import`: globs, each with an importer and its options.

use std::sync::Arc;

use super::{Importer, Importers};
use crate::document::malformed;
use crate::json::{Json, Place, Pointer, Tree, Value};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Glob, GlobSet};

/// What a rule calls the importer that takes files out of earlier rules.
const COPY: &str = "copy";

pub(super) struct Rule {
    pub text: String,
    pub place: Place,
    /// `None` leaves the file as it is.
    pub importer: Option<Arc<dyn Importer>>,
    pub options: Json,
    glob: Glob,
}

/// For each of `files` that a rule matches, the number of the last such rule, and for each rule, whether it matches any.
pub(super) fn apply<'a>(
    rules: &[Rule],
    files: impl IntoIterator<Item = &'a ProjectPath>,
) -> (Vec<(&'a ProjectPath, usize)>, Vec<bool>) {
    let (mut globs, mut owners) = (GlobSet::default(), Vec::new());
    for (number, rule) in rules.iter().enumerate() {
        // A file may really be called `[old].png`.
        let path = ProjectPath::new(&rule.text).ok().filter(|_| Glob::is_pattern(&rule.text));
        for glob in path.and_then(|path| Glob::exact(&path).ok()).into_iter().chain([rule.glob.clone()]) {
            globs.push(glob);
            owners.push(number);
        }
    }
    let (mut winners, mut is_used) = (Vec::new(), vec![false; rules.len()]);
    for file in files {
        let matching: Vec<_> = globs.matching(file).map(|glob| owners[glob]).collect();
        matching.iter().for_each(|rule| is_used[*rule] = true);
        winners.extend(matching.last().map(|rule| (file, *rule)));
    }
    (winners, is_used)
}

impl Rule {
    /// Pointers in a problem start at the rule.
    fn read(text: &str, rule: Value<'_>, place: Place, importers: &Importers) -> Result<Self, Problem> {
        let names = || {
            let names = importers.0.keys().map(String::as_str).chain([COPY]);
            names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        };
        let Some(name) = rule.field("importer").and_then(Value::as_str) else {
            let hint = format!("Write {{\"importer\": \"texture\"}}. The importers are {}.", names());
            return Err(malformed(format!("the rule for `{text}` names no importer"), hint));
        };
        let importer = importers.0.get(&*name).cloned();
        if importer.is_none() && name != COPY {
            let hint = format!(
                "The importers are {}. One of your own needs checking and packing from Rust.",
                names()
            );
            let problem = Problem::error(Code::Unsupported, format!("there is no importer `{name}`"), hint);
            return Err(problem.at("/importer"));
        }
        let glob = Glob::parse(text)?;
        Ok(Self { text: text.into(), place, importer, options: rule.to_json(), glob })
    }
}

/// The rules that can be used, in the order written. What is wrong with any goes into `problems`.
pub(super) fn read(plan: &Tree, importers: &Importers, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let (texts, values): (Vec<_>, Vec<_>) =
        plan.root().field("import").into_iter().flat_map(Value::members).unzip();
    let (mut rules, mut found, mut found_at) = (Vec::new(), Vec::new(), Vec::new());
    for ((text, &value), place) in texts.iter().zip(&values).zip(plan.places(&values)) {
        let own = match Rule::read(text, value, place, importers) {
            Ok(rule) => {
                let own = rule.importer.iter().flat_map(|importer| importer.check(value)).collect();
                rules.push(rule);
                own
            }
            Err(problem) => vec![problem],
        };
        for problem in own {
            found_at.push(
                Pointer::parse(&problem.pointer).ok().and_then(|pointer| value.at(&pointer)).unwrap_or(value),
            );
            found.push(problem);
        }
    }
    problems
        .extend(plan.places(&found_at).into_iter().zip(found).map(|(place, problem)| place.mark(problem)));
    rules
}
