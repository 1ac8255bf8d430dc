//! Comparing values by what they mean.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::number::Decimal;
use super::{Operation, Pointer, Type, Value};

fn by_key(object: Value<'_>) -> FxHashMap<Cow<'_, str>, Value<'_>> {
    object.members().collect()
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (*self, *other);
        if a.is(b) {
            return true;
        }
        match a.type_of() {
            kind if kind != b.type_of() => false,
            Type::Null | Type::Bool => a.as_bool() == b.as_bool(),
            Type::String => a.as_str() == b.as_str(),
            Type::Number => {
                a.as_number() == b.as_number()
                    || a.as_number().map(Decimal::new) == b.as_number().map(Decimal::new)
            }
            _ if a.len() != b.len() => false,
            Type::Array => a.items().eq(b.items()),
            _ if a.members().zip(b.members()).all(|((x, _), (y, _))| x == y) => {
                a.members().zip(b.members()).all(|((_, x), (_, y))| x == y)
            }
            _ => {
                let theirs = by_key(b);
                a.members().all(|(key, value)| theirs.get(&key) == Some(&value))
            }
        }
    }
}

/// A patch that turns `old` into a value equal to `new`. What two revisions share is not read.
///
/// ```
/// use scenekeep_core::json::{Json, diff};
///
/// let patch = diff(Json::parse(r#"{"a": [1, 2, 3]}"#)?.value(), Json::parse(r#"{"a": [1, 3]}"#)?.value());
/// assert_eq!(patch.len(), 1);
/// assert_eq!(patch[0].path().to_string(), "/a/1");
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
pub fn diff(old: Value<'_>, new: Value<'_>) -> Vec<Operation> {
    let mut patch = Vec::new();
    if old != new {
        differing(old, new, Pointer::root(), &mut patch);
    }
    patch
}

fn differing(old: Value<'_>, new: Value<'_>, path: Pointer, patch: &mut Vec<Operation>) {
    match (old.type_of(), new.type_of()) {
        (Type::Object, Type::Object) => {
            let (before, after) = (by_key(old), by_key(new));
            let gone = old.members().filter(|(key, _)| !after.contains_key(key));
            patch.extend(gone.map(|(key, _)| Operation::Remove { path: path.child(key) }));
            for (key, value) in new.members() {
                match before.get(&key) {
                    Some(was) if *was == value => {}
                    Some(was) => differing(*was, value, path.child(key), patch),
                    None => patch.push(Operation::Add { path: path.child(key), value: value.to_json() }),
                }
            }
        }
        (Type::Array, Type::Array) => {
            let (before, after): (Vec<_>, Vec<_>) = (old.items().collect(), new.items().collect());
            let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
            let (before, after) = (&before[start..], &after[start..]);
            let end = before.iter().rev().zip(after.iter().rev()).take_while(|(a, b)| a == b).count();
            let (before, after) = (&before[..before.len() - end], &after[..after.len() - end]);
            for (offset, value) in after.iter().enumerate() {
                match before.get(offset) {
                    Some(was) if was == value => {}
                    Some(was) => differing(*was, *value, path.child(start + offset), patch),
                    None => patch
                        .push(Operation::Add { path: path.child(start + offset), value: value.to_json() }),
                }
            }
            let surplus = (after.len()..before.len()).rev();
            patch.extend(surplus.map(|offset| Operation::Remove { path: path.child(start + offset) }));
        }
        _ => patch.push(Operation::Replace { path, value: new.to_json() }),
    }
}
