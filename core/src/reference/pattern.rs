use std::fmt;

use serde::{Serialize, Serializer};

use crate::json::{Pointer, Value};
use crate::problem::Problem;

/// A JSON Pointer in which `*` is any one step and `**` any number of steps, none included.
///
/// ```
/// use scenekeep_core::json::Json;
/// use scenekeep_core::reference::Pattern;
///
/// let quest = Json::parse(r#"{"steps": [{"voice": "a.wav"}, {"then": {"voice": "b.wav"}}]}"#)?;
/// assert_eq!(Pattern::parse("/steps/*/voice")?.find(quest.value()).len(), 1);
/// assert_eq!(Pattern::parse("/**/voice")?.find(quest.value()).len(), 2);
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern(Pointer);

impl Pattern {
    /// Reads a pattern.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        Pointer::parse(text).map(Self)
    }

    /// Each value below `root` that matches, once, in document order.
    pub fn find<'a>(&self, root: Value<'a>) -> Vec<Value<'a>> {
        let mut found = Vec::new();
        self.descend(root, vec![0], &mut found);
        found
    }

    /// Whether the place that `pointer` names matches.
    pub fn matches(&self, pointer: &Pointer) -> bool {
        let reached = pointer
            .steps()
            .iter()
            .fold(self.skipping(vec![0]), |at, step| self.skipping(self.after(&at, step)));
        reached.contains(&self.0.steps().len())
    }

    /// Follows every way of matching at once, so that several `**` cost no more than one.
    fn descend<'a>(&self, value: Value<'a>, at: Vec<usize>, found: &mut Vec<Value<'a>>) {
        let at = self.skipping(at);
        if at.contains(&self.0.steps().len()) {
            found.push(value);
        }
        let items = value.items().enumerate().map(|(index, item)| (index.to_string().into(), item));
        for (key, child) in value.members().chain(items) {
            let next = self.after(&at, &key);
            if !next.is_empty() {
                self.descend(child, next, found);
            }
        }
    }

    /// `at`, and the steps reached from there by letting `**` match nothing.
    fn skipping(&self, mut at: Vec<usize>) -> Vec<usize> {
        for (index, step) in self.0.steps().iter().enumerate() {
            if step == "**" && at.contains(&index) {
                at.push(index + 1);
            }
        }
        at.sort_unstable();
        at.dedup();
        at
    }

    fn after(&self, at: &[usize], key: &str) -> Vec<usize> {
        let next = |&index: &usize| match self.0.steps().get(index)?.as_str() {
            "**" => Some(index),
            step => (step == "*" || step == key).then_some(index + 1),
        };
        at.iter().filter_map(next).collect()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Json;

    #[test]
    fn patterns_find_each_value_once() {
        let json = Json::parse(r#"{"a": [{"f": 1}, {"a": {"f": 2}}], "f": 3}"#).unwrap();
        for (pattern, expected) in [
            ("/**/**/f", vec![1, 2, 3]),
            ("/**/a/**/f", vec![1, 2]),
            ("/a/0/f", vec![1]),
            ("/*/*/*/f", vec![2]),
            ("/b/*", vec![]),
        ] {
            let found = Pattern::parse(pattern).unwrap().find(json.value());
            assert_eq!(
                found.iter().map(|it| it.as_u64().unwrap()).collect::<Vec<_>>(),
                expected,
                "{pattern}"
            );
        }
    }

    #[test]
    fn patterns_match_pointers() {
        let pattern = Pattern::parse("/**/layers/*").unwrap();
        assert!(pattern.matches(&Pointer::parse("/layers/0").unwrap()));
        assert!(!pattern.matches(&Pointer::parse("/a/layers").unwrap()));
    }
}
