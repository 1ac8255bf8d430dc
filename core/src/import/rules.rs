//! A plan's `import`: globs, each with an importer and its options.

use std::sync::Arc;

use super::{Importer, Importers};
use crate::document::{Shape, malformed, problems_in};
use crate::json::{Json, Place, Pointer, Tree, Value};
use crate::path::{ProjectPath, normalized};
use crate::problem::{Code, Problem};
use crate::reference::Glob;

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

impl Rule {
    /// A file may really be called `[old].png`.
    pub fn matches(&self, path: &ProjectPath) -> bool {
        self.glob.matches(path) || normalized(&self.text) == normalized(path.as_str())
    }

    fn read(plan: &Tree, text: &str, rule: Value<'_>, importers: &Importers) -> Result<Self, Problem> {
        let place = plan.place(rule);
        let names = || {
            let names = importers.0.keys().map(String::as_str).chain([COPY]);
            names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        };
        let Some((at, name)) = rule.field("importer").and_then(|at| Some((at, at.as_str()?))) else {
            let hint = format!("Write {{\"importer\": \"texture\"}}. The importers are {}.", names());
            return Err(place.mark(malformed(format!("the rule for `{text}` names no importer"), hint)));
        };
        let importer = importers.0.get(&*name).cloned();
        if importer.is_none() && name != COPY {
            let hint = format!("The importers are {}. One of your own needs packing from Rust.", names());
            let problem = Problem::error(Code::Unsupported, format!("there is no importer `{name}`"), hint);
            return Err(plan.place(at).mark(problem));
        }
        let glob = Glob::parse(text).map_err(|problem| place.mark(problem))?;
        Ok(Self { text: text.into(), place, importer, options: rule.to_json(), glob })
    }
}

/// The rules that can be used, in the order written. What is wrong with any goes into `problems`.
pub(super) fn read(plan: &Tree, importers: &Importers, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (text, value) in plan.root().field("import").into_iter().flat_map(Value::members) {
        match Rule::read(plan, &text, value, importers) {
            Ok(rule) => {
                let placed = |problem: Problem| {
                    let at = Pointer::parse(&problem.pointer).ok().and_then(|pointer| value.at(&pointer));
                    plan.place(at.unwrap_or(value)).mark(problem)
                };
                problems.extend(rule.importer.iter().flat_map(|it| it.check(value)).map(placed));
                rules.push(rule);
            }
            Err(problem) => problems.push(problem),
        }
    }
    rules
}

/// What is wrong with the options of one of our importers.
pub(super) fn check_options(options: Value<'_>, shape: &Shape) -> Vec<Problem> {
    if options.is_null() {
        return Vec::new();
    }
    let problems = Tree::parse(options.compact()).map_or_else(|it| vec![it], |it| problems_in(&it, shape));
    problems.into_iter().map(|problem| problem.on(None)).collect()
}
