//! A plan's `import`: globs, each with an importer and its options.

use std::collections::BTreeMap;

use super::importer::check_options;
use super::importers::Method;
use super::{CookOptions, Importers};
use crate::document::{Read, malformed};
use crate::export::CookMembers;
use crate::json::{Json, Place, Pointer, Tree, Value};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Glob, GlobSet};

/// What a rule calls the importer that takes files out of earlier rules.
const COPY: &str = "copy";

pub(super) struct Rule {
    pub text: String,
    pub place: Place,
    pub action: Action,
    /// For the importer.
    pub options: Json,
    pub cook: CookOptions,
    glob: Glob,
}

pub(super) enum Action {
    Import(Method),
    Copy,
    /// It names no importer, and only says how to cook what the target would.
    Cook,
}

/// How a file's rules say to cook it.
#[derive(Clone, PartialEq)]
pub(super) struct Override {
    /// The number of the last of them.
    pub rule: usize,
    pub cook: CookOptions,
}

/// Returns the rule that chooses the importer of a file that `matching` match. Later ones that only say how to cook add to it.
fn combine<'r>(rules: &'r [Rule], matching: &[usize]) -> Option<(&'r Rule, Override)> {
    let last = *matching.last()?;
    let (mut winner, mut cook) = (&rules[last], CookOptions::default());
    for rule in matching.iter().rev().map(|number| &rules[*number]) {
        cook = cook.or(&rule.cook);
        match rule.action {
            Action::Cook => continue,
            Action::Import(_) => winner = rule,
            Action::Copy => {}
        }
        break;
    }
    Some((winner, Override { rule: last, cook }))
}

/// For each file that a rule matches, the rule that chooses its importer, and how to cook it.
pub(super) type Winners<'a> = BTreeMap<&'a ProjectPath, (&'a Rule, Override)>;

/// Also returns, for each rule, whether it matches any of `files`.
pub(super) fn apply<'a>(
    rules: &'a [Rule],
    files: impl IntoIterator<Item = &'a ProjectPath>,
) -> (Winners<'a>, Vec<bool>) {
    let (mut globs, mut owners) = (GlobSet::default(), Vec::new());
    for (number, rule) in rules.iter().enumerate() {
        // A file may really be called `[old].png`.
        let path = ProjectPath::new(&rule.text).ok().filter(|_| Glob::is_pattern(&rule.text));
        for glob in path.and_then(|path| Glob::exact(&path).ok()).into_iter().chain([rule.glob.clone()]) {
            globs.push(glob);
            owners.push(number);
        }
    }
    let (mut winners, mut is_used) = (Winners::new(), vec![false; rules.len()]);
    for file in files {
        let matching: Vec<_> = globs.matching(file).map(|glob| owners[glob]).collect();
        matching.iter().for_each(|rule| is_used[*rule] = true);
        winners.extend(combine(rules, &matching).map(|winner| (file, winner)));
    }
    (winners, is_used)
}

impl Rule {
    /// Returns a rule that can be used, and what is wrong with its options. Pointers in a problem start at the rule.
    fn read(
        text: &str,
        rule: Value<'_>,
        place: Place,
        importers: &Importers,
    ) -> Result<(Self, Vec<Problem>), Problem> {
        let names = || {
            let names = importers.0.keys().map(String::as_str).chain([COPY]);
            names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        };
        let (cook, rest): (Vec<_>, Vec<_>) = rule.members().partition(|(key, _)| CookMembers::has_key(key));
        let action = match rule.field("importer").and_then(Value::as_str).as_deref() {
            Some(COPY) if !importers.0.contains_key(COPY) => Action::Copy,
            Some(name) => Action::Import(importers.0.get(name).cloned().ok_or_else(|| {
                let hint = format!(
                    "The importers are {}. One of your own needs checking and packing from Rust.",
                    names()
                );
                Problem::error(Code::Unsupported, format!("there is no importer `{name}`"), hint)
                    .at("/importer")
            })?),
            None if !cook.is_empty() => Action::Cook,
            None => {
                let hint = format!("Write {{\"importer\": \"texture\"}}. The importers are {}.", names());
                return Err(malformed(format!("the rule for `{text}` names no importer"), hint));
            }
        };
        let (options, problems) = match &action {
            // Every member is that importer's own to read.
            Action::Import(method @ Method::Custom(_)) => (rule.to_json(), method.check(rule)),
            Action::Import(method) => {
                let (cook, options) = (Json::object(cook)?, Json::object(rest)?);
                let problems =
                    [method.check(options.value()), check_options(cook.value(), &CookMembers::SHAPE)];
                (options, problems.concat())
            }
            Action::Copy => (Json::null(), Vec::new()),
            Action::Cook => (Json::null(), check_options(rule, &CookMembers::SHAPE)),
        };
        let is_ours = !matches!(action, Action::Import(Method::Custom(_)) | Action::Copy);
        let cook = if is_ours { CookOptions::read(rule) } else { CookOptions::default() };
        Ok((Self { text: text.into(), place, action, options, cook, glob: Glob::parse(text)? }, problems))
    }
}

/// The rules that can be used, in the order written. What is wrong with any goes into `problems`.
pub(super) fn read(plan: &Tree, importers: &Importers, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let (texts, values): (Vec<_>, Vec<_>) =
        plan.root().field("import").into_iter().flat_map(Value::members).unzip();
    let (mut rules, mut found, mut found_at) = (Vec::new(), Vec::new(), Vec::new());
    for ((text, &value), place) in texts.iter().zip(&values).zip(plan.places(&values)) {
        let own = match Rule::read(text, value, place, importers) {
            Ok((rule, own)) => {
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
