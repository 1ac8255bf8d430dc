//! JSON Merge Patches of entities.

use serde_json::{Map, Value, json};

use crate::gltf::{JsonBuf, JsonRef};
use crate::json::Type;
use crate::scene::properties;

pub(super) type Patch = Map<String, Value>;

/// A number that has been through 32 bits, in the few digits that those hold.
pub(super) fn short(number: f64) -> Value {
    match format!("{:.6e}", if number.abs() < 1e-7 { 0.0 } else { number }).parse().unwrap_or(number) {
        whole if whole.fract() == 0.0 && whole.abs() < 1e15 => json!(whole as i64),
        other => json!(other),
    }
}

pub(super) fn all_short(numbers: &[f64]) -> Value {
    numbers.iter().copied().map(short).collect()
}

/// Whether two numbers differ by more than `tolerance` times the greater.
pub(super) fn differs(one: f64, other: f64, tolerance: f64) -> bool {
    (one - other).abs() > tolerance * one.abs().max(other.abs()).max(1e-3)
}

/// Sets the member `key`, unless there is nothing to say of it.
pub(super) fn nest(patch: &mut Patch, key: &str, changes: Patch) {
    if !changes.is_empty() {
        patch.insert(key.into(), changes.into());
    }
}

pub(super) fn to_value(value: JsonRef<'_>) -> Value {
    serde_json::from_str(&value.to_string()).unwrap_or_default()
}

/// Equal, however the numbers are spelled.
fn is_equal(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_equal(one, other))
        }
        (Value::Object(one), Value::Object(other)) => between(one, other).is_empty(),
        _ => one == other,
    }
}

/// The patch that turns `was` into `now`.
pub(super) fn between(was: &Patch, now: &Patch) -> Patch {
    let mut patch: Patch =
        was.keys().filter(|key| !now.contains_key(*key)).map(|key| (key.clone(), Value::Null)).collect();
    for (key, new) in now {
        match (was.get(key), new) {
            (Some(Value::Object(old)), Value::Object(new)) => nest(&mut patch, key, between(old, new)),
            (Some(old), _) if is_equal(old, new) => {}
            _ => _ = patch.insert(key.clone(), new.clone()),
        }
    }
    patch
}

/// The patch from the custom properties of one node, mesh or material to another's.
pub(super) fn properties_patch(was: JsonRef<'_>, now: JsonRef<'_>) -> Patch {
    let is_mangled = |name: &str| {
        was.get("extras")
            .and_then(|all| all.get(name))
            .is_some_and(|value| !properties::survives(name, value))
    };
    let [old, new] = [was, now].map(|holder| {
        let kept =
            holder.map("extras").filter(|(name, _)| !properties::is_reserved(name) && !is_mangled(name));
        Patch::from_iter(kept.map(|(name, value)| (name.into(), to_value(value))))
    });
    between(&old, &new)
}

/// Makes the patch `first` also do what `second` does. Unlike applying a patch, it keeps each `null`.
pub(super) fn compose(first: &mut JsonBuf, second: JsonRef<'_>) {
    if first.view().type_of() != Type::Object || second.type_of() != Type::Object {
        *first = second.into();
        return;
    }
    for (key, value) in second.members() {
        compose(first.entry(key.into_owned()), value);
    }
}
