//! Holding a package to its plan's `budgets`.

use std::cmp::Reverse;

use super::costs::{Breakdown, Shares, sum};
use crate::cook::Totals;
use crate::export::ExportPlan;
use crate::json::{Tree, Value};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, first_of};

/// How many contributors a problem names.
const NAMED: usize = 5;
/// The budgets that take measuring models and images.
const DRAWING: [&str; 3] = ["drawCalls", "triangles", "gpuMemory"];

/// The user's plan and its file's name, if there is one.
pub(super) struct Budgets<'a>(Option<(&'a Tree, &'a str)>);

impl<'a> Budgets<'a> {
    pub fn of(plan: &'a ExportPlan) -> Self {
        Self(plan.rules().0)
    }

    fn get(&self, key: &str) -> Option<Value<'a>> {
        self.0?.0.root().field("budgets")?.field(key)
    }

    pub fn limit_drawing(&self) -> bool {
        DRAWING.iter().any(|key| self.get(key).is_some())
    }

    pub fn limit_package(&self) -> bool {
        self.get("packageBytes").is_some()
    }

    /// Whether the files must be looked at one by one.
    pub fn limit_files(&self) -> bool {
        self.limit_drawing() || self.get("bytes").is_some()
    }

    /// Returns an error for each budget that is exceeded. It is given the package's size, and what each file takes of that.
    pub fn problems(
        &self,
        breakdown: &Breakdown,
        (size, stored): (u64, Vec<(ProjectPath, u64)>),
    ) -> Vec<Problem> {
        let stored = stored.iter().map(|(path, size)| (path.as_str(), *size)).collect();
        let mut problems =
            Vec::from_iter(self.hold("packageBytes", ("the package takes", "bytes"), size, stored));
        let mut hold = |key, words, shares: &Shares, pick: fn(Totals) -> u64| {
            let each = shares.iter().map(|(name, [_, after])| (name.as_str(), pick(*after))).collect();
            problems.extend(self.hold(key, words, pick(sum(shares)[1]), each));
        };
        hold("bytes", ("the files take", "bytes"), &breakdown.files, |totals| totals.bytes);
        hold("gpuMemory", ("the files take", "bytes of GPU memory"), &breakdown.files, |totals| {
            totals.gpu_memory
        });
        let subjects = Vec::from_iter(breakdown.levels.keys().map(|level| match level {
            Some(path) => format!("`{path}` has"),
            None => "the models that no level places have".into(),
        }));
        for (subject, shares) in subjects.iter().zip(breakdown.levels.values()) {
            hold("drawCalls", (subject, "draw calls"), shares, |totals| totals.draw_calls);
            hold("triangles", (subject, "triangles"), shares, |totals| totals.triangles);
        }
        if let Some(files) = first_of(&breakdown.unmeasured).filter(|_| self.limit_drawing()) {
            let message = format!("the budgets for drawing leave out {files}, which can't be measured");
            let hint = "Use glTF, OBJ, FBX and common image formats, and list models in the plan's `roots`.";
            problems.extend(self.0.map(|(_, file)| {
                Problem::warning(Code::Unsupported, message, hint).in_file(file).at("/budgets")
            }));
        }
        problems
    }

    fn hold(
        &self,
        key: &str,
        (subject, unit): (&str, &str),
        total: u64,
        mut each: Vec<(&str, u64)>,
    ) -> Option<Problem> {
        let ((plan, file), at) = (self.0?, self.get(key)?);
        let most = at.as_u64().filter(|most| total > *most)?;
        each.retain(|(_, share)| *share > 0);
        each.sort_by_key(|(_, share)| Reverse(*share));
        let largest =
            Vec::from_iter(each.iter().take(NAMED).map(|(name, share)| format!("`{name}` ({share})")));
        let mut message = format!("{subject} {total} {unit}, and the budget is {most}");
        if !largest.is_empty() {
            message += &format!(". The most come from {}", largest.join(", "));
        }
        let hint = format!("Make those smaller or leave them out, or raise `budgets.{key}`.");
        Some(plan.place(at).mark(Problem::error(Code::OverBudget, message, hint)).in_file(file))
    }
}
