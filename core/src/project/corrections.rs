//! The strings that `check --fix` has found a right value for.

use std::collections::BTreeMap;

use crate::graph::Graph;
use crate::json::{Place, Pointer};
use crate::path::ProjectPath;
use crate::problem::Code;
use crate::reference::Finding;

/// The right value of a string.
#[derive(Clone)]
pub(super) struct Correction {
    pub old: String,
    pub new: String,
    pub code: Code,
    pub reason: String,
}

impl Correction {
    pub fn new(old: impl ToString, new: impl ToString, code: Code, reason: impl Into<String>) -> Self {
        Self { old: old.to_string(), new: new.to_string(), code, reason: reason.into() }
    }
}

/// A place's pointer, and the start of any span.
type Order = (Pointer, Option<usize>);

/// By file and place. A later one for a place takes that of an earlier one.
#[derive(Default)]
pub(super) struct Corrections(pub BTreeMap<ProjectPath, BTreeMap<Order, (Place, Correction)>>);

impl Corrections {
    pub fn add(&mut self, path: &ProjectPath, place: Place, correction: Correction) {
        if correction.old != correction.new {
            let key = (place.pointer.clone(), place.span.as_ref().map(|span| span.start));
            self.0.entry(path.clone()).or_default().insert(key, (place, correction));
        }
    }

    /// Adds each of `corrections` wherever its finding is in the file at `path`.
    pub fn add_all(
        &mut self,
        graph: &Graph,
        path: &ProjectPath,
        mut corrections: BTreeMap<Finding, Correction>,
    ) {
        corrections.retain(|_, correction| correction.old != correction.new);
        let Some(node) = graph.node(path).filter(|_| !corrections.is_empty()) else { return };
        for (finding, place) in node.places(|finding| corrections.contains_key(finding)) {
            self.add(path, place, corrections[&finding].clone());
        }
    }
}
