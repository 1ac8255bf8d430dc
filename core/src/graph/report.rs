//! Working out where each problem is.

use std::collections::BTreeMap;

use super::Graph;
use super::checks::UnplacedProblem;
use crate::json::Place;
use crate::path::ProjectPath;
use crate::problem::{self, Problem};
use crate::reference::{Finding, Reference};

/// A model that is placed 10,000 times and missing is one problem, so only its first few places are listed.
const MOST_PLACES: usize = 10;

impl Graph {
    /// Everything that is wrong with the files that have been reached, in reading order.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems_with(Vec::new())
    }

    /// The graph's problems and `more`, each of which is blamed on a file's reference.
    pub(crate) fn problems_with(&self, more: Vec<(ProjectPath, Reference, Problem)>) -> Vec<Problem> {
        let mut found = self.unplaced_problems(&self.nodes.keys().collect::<Vec<_>>());
        found.extend(more.into_iter().map(|(path, reference, problem)| UnplacedProblem {
            path,
            finding: Finding::Reference(reference),
            problem,
        }));
        let mut problems = self.report(found);
        problems.extend(self.orphan_problems());
        problems.extend(self.root.problems.iter().cloned());
        problem::sort(&mut problems);
        problems
    }

    pub(super) fn report(&self, found: Vec<UnplacedProblem>) -> Vec<Problem> {
        let mut by_file = BTreeMap::<ProjectPath, BTreeMap<Finding, Vec<Problem>>>::new();
        for UnplacedProblem { path, finding, problem } in found {
            by_file.entry(path).or_default().entry(finding).or_default().push(problem);
        }
        let mut reported = Vec::new();
        for (path, mut by_finding) in by_file {
            let mut places = BTreeMap::<Finding, Vec<Place>>::new();
            for (finding, place) in self.nodes[&path].places(|finding| by_finding.contains_key(finding)) {
                places.entry(finding).or_default().push(place);
            }
            for (finding, places) in places {
                let mut problems = by_finding.remove(&finding).unwrap_or_default();
                // A warning adds nothing beside an error with the same words.
                problems.sort_by_key(|problem| {
                    (problem.code, problem.message.clone(), std::cmp::Reverse(problem.severity))
                });
                problems.dedup_by(|a, b| (a.code, &a.message) == (b.code, &b.message));
                for problem in problems {
                    reported.extend(
                        places
                            .iter()
                            .take(MOST_PLACES)
                            .map(|place| place.mark(problem.clone()).in_file(&path)),
                    );
                    if let Some(last) = reported.last_mut().filter(|_| places.len() > MOST_PLACES) {
                        last.message += &format!(" (and in {} more places)", places.len() - MOST_PLACES);
                    }
                }
            }
        }
        problem::sort(&mut reported);
        reported
    }
}
