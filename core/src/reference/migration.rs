//! Bringing older documents up to date, one version at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::json::{Json, Operation, Pointer, Tree, Value};
use crate::problem::{Code, Problem};

/// Returns the patch that takes a document to the next version, or says why it can't.
pub(crate) type Step = Arc<dyn Fn(Value<'_>) -> Result<Vec<Operation>, String> + Send + Sync>;

/// For each format, the step from each version. The current version is the one after the last step's.
#[derive(Clone, Default)]
pub(crate) struct Migrations(Arc<BTreeMap<String, BTreeMap<u64, Step>>>);

impl Migrations {
    pub fn add(&mut self, format: &str, from: u64, step: Step) {
        Arc::make_mut(&mut self.0).entry(format.into()).or_default().insert(from, step);
    }

    /// `tree` with its document, and each one embedded in it, at the current version. `None` if they all are already.
    pub fn apply(&self, tree: &Tree) -> Result<Option<Tree>, Problem> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let (mut current, mut waiting) = (tree.clone(), vec![Pointer::root()]);
        while let Some(at) = waiting.pop() {
            while let Some(patch) = current
                .root()
                .at(&at)
                .map_or(Ok(None), |document| self.step(document))
                .map_err(|problem| problem.at(at.child("version")))?
            {
                current = current
                    .patched(&patch.into_iter().map(|operation| operation.under(&at)).collect::<Vec<_>>())?;
            }
            let resources = current.root().at(&at).and_then(|document| document.field("resources"));
            let embedded = resources
                .into_iter()
                .flat_map(Value::members)
                .filter(|(_, entry)| entry.field("embedded").is_some());
            waiting.extend(embedded.map(|(alias, _)| at.child("resources").child(alias).child("embedded")));
        }
        Ok((!current.root().is(tree.root())).then_some(current))
    }

    /// The patch that takes `document` one version on, unless it is current.
    fn step(&self, document: Value<'_>) -> Result<Option<Vec<Operation>>, Problem> {
        let format = document.field("format").and_then(Value::as_str).unwrap_or_default();
        let Some(steps) = self.0.get(&*format) else { return Ok(None) };
        let latest = steps.keys().last().map_or(1, |last| last.saturating_add(1));
        // Formats often gain a `version` only with their second.
        let version = document.field("version").map_or(Some(1), Value::as_u64);
        let version = version.ok_or_else(|| {
            Problem::error(Code::Malformed, "`version` must be a whole number", "Correct it.")
        })?;
        if version > latest {
            let message =
                format!("this is version {version} of `{format}`, and this program reads up to {latest}");
            return Err(Problem::error(
                Code::NewerFormat,
                message,
                "Update the program. The file is left as it is.",
            ));
        }
        if version == latest {
            return Ok(None);
        }
        let patch = steps
            .get(&version)
            .map_or_else(|| Err("no migration starts from it".into()), |step| step(document));
        let mut patch = patch.map_err(|cause| {
            let message = format!("version {version} of `{format}` can't be brought up to date: {cause}");
            Problem::error(
                Code::Unsupported,
                message,
                "Open it with the program that wrote it. The file is left as it is.",
            )
        })?;
        patch.push(Operation::Add {
            path: Pointer::root().child("version"),
            value: Json::new(&(version + 1))?,
        });
        Ok(Some(patch))
    }
}
