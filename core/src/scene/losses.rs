//! What an output lacks, grouped so that ten thousand lights are one line.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::not_carried;
use crate::problem::Problem;

/// The hint for what OBJ can't hold.
pub(super) const USE_GLTF: &str = "Convert to glb or gltf to keep this.";

/// How many names a warning lists.
const SHOWN: usize = 5;

struct Loss {
    what: String,
    hint: &'static str,
    count: usize,
    examples: Vec<String>,
}

#[derive(Default)]
pub(super) struct Losses {
    all: Vec<Loss>,
    known: FxHashMap<String, usize>,
}

impl Losses {
    /// Notes that `what` happened to the thing called `name`.
    pub fn add(&mut self, what: &str, hint: &'static str, name: &str) {
        let at = self.known.get(what).copied().unwrap_or_else(|| {
            self.known.insert(what.into(), self.all.len());
            self.all.push(Loss { what: what.into(), hint, count: 0, examples: Vec::new() });
            self.all.len() - 1
        });
        let (loss, name) = (&mut self.all[at], format!("`{name}`"));
        loss.count += 1;
        if loss.examples.len() < SHOWN && name.len() > 2 && !loss.examples.contains(&name) {
            loss.examples.push(name);
        }
    }

    /// One warning for each kind of loss, in the order met.
    pub fn into_problems(self, path: &impl std::fmt::Display) -> impl Iterator<Item = Problem> {
        self.all.into_iter().map(move |Loss { what, hint, count, examples }| {
            let message = match (examples.len(), examples.join(", ")) {
                (0, _) => format!("{what} ({count})"),
                (shown, names) if shown == count => format!("{what}: {names}"),
                (shown, names) => format!("{what}: {names} and {} more", count - shown),
            };
            not_carried(message, hint).in_file(path)
        })
    }
}

/// Drops every repeat of a problem, and keeps the order.
pub(super) fn without_repeats(mut problems: Vec<Problem>) -> Vec<Problem> {
    let mut seen = FxHashSet::default();
    problems.retain(|problem| seen.insert(problem.clone()));
    problems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(names: &[&str], message: &str) {
        let mut losses = Losses::default();
        names.iter().for_each(|name| losses.add("lost", "", name));
        assert_eq!(
            Vec::from_iter(losses.into_problems(&"a.world").map(|problem| problem.message.clone())),
            [message]
        );
    }

    #[test]
    fn one_warning_names_the_first_few() {
        check(&["a", "b"], "lost: `a`, `b`");
        check(&["a", "a", "b", "c", "d", "e", "f"], "lost: `a`, `b`, `c`, `d`, `e` and 2 more");
        check(&["", ""], "lost (2)");
    }
}
