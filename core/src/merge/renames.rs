//! Decides whether a clean merge by lines may resolve what the merge by structure found in conflict.
//!
//! Lines see through a renamed key or id, where structure sees one item removed and another added. But lines can also
//! put an edit on the wrong one of two similar items, so they must agree with the structure wherever that is sure.

use super::lists::Items;
use crate::document::Document;
use crate::json::{Pointer, Type, Value};

/// Whether `by_lines` differs from the two `outcomes` of the merge by structure, one for each winner, only in their
/// conflicts and in items that `base` lacks.
pub(super) fn agrees(base: &Document, outcomes: [&Document; 2], by_lines: &Document) -> bool {
    let [ours, theirs] = outcomes.map(Document::value);
    agrees_at(outcomes[0], &Pointer::root(), [base.value(), ours, theirs, by_lines.value()])
}

/// `values` are the base, the two outcomes and the merge by lines.
fn agrees_at(document: &Document, at: &Pointer, values: [Value<'_>; 4]) -> bool {
    let [_, ours, theirs, by_lines] = values;
    if ours == theirs {
        return by_lines == ours;
    }
    if values.iter().any(|value| value.type_of() != ours.type_of()) {
        return false;
    }
    let entry_agrees = |step: &str, entries: [Option<Value<'_>>; 4]| match entries {
        [Some(base), Some(ours), Some(theirs), Some(by_lines)] => {
            agrees_at(document, &at.child(step), [base, ours, theirs, by_lines])
        }
        [_, ours, theirs, by_lines] => by_lines.is_some() == (ours.is_some() && theirs.is_some()),
    };
    if ours.type_of() == Type::Object {
        let mut keys = ours.members().chain(by_lines.members()).map(|(key, _)| key);
        return keys.all(|key| entry_agrees(&key, values.map(|object| object.get(&key))));
    }
    let key = document.list_key(at);
    let lists = values.map(|list| Items::new(Some(list), key.as_ref()?));
    let [Some(base), Some(ours), Some(theirs), by_lines] = &lists else { return true };
    let Some(by_lines) = by_lines else { return false };
    let mut ids = ours.ids(|_| true).into_iter().chain(by_lines.ids(|id| ours.get(id).is_none())).enumerate();
    ids.all(|(index, id)| {
        entry_agrees(&index.to_string(), [base, ours, theirs, by_lines].map(|list| list.get(id)))
    })
}
