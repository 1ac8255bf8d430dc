use std::fmt;

use serde::{Serialize, Serializer};

use crate::json::{Pointer, Value};
use crate::problem::{Code, Problem};

/// A JSON Pointer in which `*` is any one step and `**` any number of steps, none included.
///
/// `*[key=text]` is any one step to an object whose member `key` is the string `text`.
///
/// ```
/// use scenekeep_core::json::Json;
/// use scenekeep_core::reference::Pattern;
///
/// let quest = Json::parse(r#"{"steps": [{"voice": "a.wav"}, {"then": {"voice": "b.wav"}}]}"#)?;
/// assert_eq!(Pattern::parse("/steps/*/voice")?.find(quest.value()).len(), 1);
/// assert_eq!(Pattern::parse("/**/voice")?.find(quest.value()).len(), 2);
///
/// let fields = Json::parse(r#"[{"type": "file", "value": "a.png"}, {"type": "color", "value": "red"}]"#)?;
/// assert_eq!(Pattern::parse("/*[type=file]/value")?.find(fields.value()).len(), 1);
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern(Pointer);

impl Pattern {
    /// Reads a pattern.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let pointer = Pointer::parse(text)?;
        if let Some(step) =
            pointer.steps().iter().find(|step| step.starts_with("*[") && condition(step).is_none())
        {
            let hint = "Write it as `*[key=text]`, with `~1` for any `/` in it.";
            return Err(Problem::error(Code::Malformed, format!("`{step}` is not a condition"), hint));
        }
        Ok(Self(pointer))
    }

    /// Each value below `root` that matches, once, in document order.
    pub fn find<'a>(&self, root: Value<'a>) -> Vec<Value<'a>> {
        let mut found = Vec::new();
        self.descend(root, vec![0], &mut found);
        found
    }

    /// Whether the place that `pointer` names matches. With no value to look at, every condition is taken to hold.
    pub fn matches(&self, pointer: &Pointer) -> bool {
        let reached = pointer
            .steps()
            .iter()
            .fold(self.skipping(vec![0]), |at, step| self.skipping(self.after(&at, step, None)));
        reached.contains(&self.0.steps().len())
    }

    /// Follows every way of matching at once, so that several `**` cost no more than one.
    fn descend<'a>(&self, value: Value<'a>, at: Vec<usize>, found: &mut Vec<Value<'a>>) {
        let at = self.skipping(at);
        if at.contains(&self.0.steps().len()) {
            found.push(value);
        }
        // A map's tiles are lists of many numbers, which a pattern that ends in a key can't match.
        let ends_in_item =
            self.0.steps().last().is_some_and(|step| step.starts_with('*') || step.parse::<usize>().is_ok());
        let items = value.items().enumerate().filter(|(_, item)| ends_in_item || !item.is_empty());
        let items = items.map(|(index, item)| (index.to_string().into(), item));
        for (key, child) in value.members().chain(items) {
            let next = self.after(&at, &key, Some(child));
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

    fn after(&self, at: &[usize], key: &str, child: Option<Value<'_>>) -> Vec<usize> {
        let next = |&index: &usize| match self.0.steps().get(index)?.as_str() {
            "**" => Some(index),
            step => {
                let holds = |(member, text)| {
                    child.is_none_or(|child| {
                        child.get(member).and_then(Value::as_str).as_deref() == Some(text)
                    })
                };
                condition(step).map_or(step == "*" || step == key, holds).then_some(index + 1)
            }
        };
        at.iter().filter_map(next).collect()
    }
}

/// The key and the text of a step such as `*[type=file]`.
fn condition(step: &str) -> Option<(&str, &str)> {
    step.strip_prefix("*[")?.strip_suffix(']')?.split_once('=')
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
        let json = Json::parse(r#"{"a": [{"f": 1}, {"a": {"f": 2, "t": "x"}}], "f": 3}"#).unwrap();
        for (pattern, expected) in [
            ("/**/**/f", vec![1, 2, 3]),
            ("/**/a/**/f", vec![1, 2]),
            ("/a/0/f", vec![1]),
            ("/*/*/*/f", vec![2]),
            ("/b/*", vec![]),
            ("/**/*[t=x]/f", vec![2]),
            ("/a/*[t=x]/f", vec![]),
            ("/a/*[f=1]/f", vec![]),
        ] {
            let found = Pattern::parse(pattern).unwrap().find(json.value());
            assert_eq!(
                found.iter().map(|value| value.as_u64().unwrap()).collect::<Vec<_>>(),
                expected,
                "{pattern}"
            );
        }
    }

    #[test]
    fn patterns_match_pointers() {
        let pattern = Pattern::parse("/**/layers/*").unwrap();
        assert!(pattern.matches(&Pointer::parse("/layers/0").unwrap()));
        assert!(Pattern::parse("/layers/*[type]").is_err());
        assert!(!pattern.matches(&Pointer::parse("/a/layers").unwrap()));
    }
}
