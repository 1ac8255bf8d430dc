//! From a value back to its place. Scans carry no pointers; they are worked out here when one is needed.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::value::NodeRef;
use super::{Pointer, Tree, Type, Value};
use crate::problem::{Position, Problem};

/// Where a value lies in its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The path to it.
    pub pointer: Pointer,
    /// Its line and column, unless the file has been patched since it was read.
    pub position: Option<Position>,
    /// Its bytes, if it is a name that can be rewritten in a file that is not a document.
    pub span: Option<Range<usize>>,
}

impl Place {
    /// The place of a name that is located by its bytes.
    pub fn of_span(span: Range<usize>, position: Option<Position>) -> Self {
        Self { span: Some(span), position, ..Self::default() }
    }

    /// `problem`, tied to this place.
    pub(crate) fn mark(&self, problem: Problem) -> Problem {
        problem.at(&self.pointer).on(self.position)
    }
}

impl Tree {
    /// The place of each of `values`, found in one walk. A value from another tree gets the root's place.
    pub(crate) fn places(&self, values: &[Value<'_>]) -> Vec<Place> {
        let mut wanted: FxHashMap<_, _> = values.iter().map(|value| (value.identity(), None)).collect();
        let mut missing = wanted.len();
        walk(self.root(), &mut Vec::new(), &mut |value, trail| {
            if let Some(slot @ None) = wanted.get_mut(&value.identity()) {
                let step = |(key, index): &Step<'_>| {
                    index.map_or_else(|| key.to_string(), |index| index.to_string())
                };
                *slot = Some(trail.iter().map(step).collect());
                missing -= 1;
            }
            missing > 0
        });
        let place = |value: &Value<'_>| Place {
            pointer: wanted[&value.identity()].clone().unwrap_or_default(),
            position: self.position(*value),
            span: None,
        };
        values.iter().map(place).collect()
    }

    /// The place of one value.
    pub fn place(&self, value: Value<'_>) -> Place {
        self.places(&[value]).pop().unwrap_or_default()
    }

    /// The range of the parsed text that holds `value`, unless a patch made it.
    pub(crate) fn text_range(&self, value: Value<'_>) -> Option<Range<usize>> {
        match value.0 {
            NodeRef::Parsed(source, token) if self.is_pristine() => Some(source.span(token)),
            _ => None,
        }
    }

    fn position(&self, value: Value<'_>) -> Option<Position> {
        match value.0 {
            NodeRef::Parsed(source, token) if self.is_pristine() && !self.is_binary() => {
                Some(source.position(source.span(token).start))
            }
            _ => None,
        }
    }
}

type Step<'a> = (Cow<'a, str>, Option<usize>);

/// Visits `value` and all below it while `visit` returns true.
fn walk<'a>(
    value: Value<'a>,
    trail: &mut Vec<Step<'a>>,
    visit: &mut impl FnMut(Value<'a>, &[Step<'a>]) -> bool,
) -> bool {
    let is_array = value.type_of() == Type::Array;
    visit(value, trail)
        && value.entries().enumerate().all(|(index, (key, child))| {
            trail.push((key, is_array.then_some(index)));
            let check_cancelled = walk(child, trail, visit);
            trail.pop();
            check_cancelled
        })
}
