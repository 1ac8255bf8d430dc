use super::string::quote;
use super::{Json, Type, Value};

/// `target` with a JSON Merge Patch (RFC 7386) applied: objects merge, `null` removes, all else replaces.
///
/// ```
/// use scenekeep_core::json::{Json, merge_patch};
///
/// let values = Json::parse(r#"{"metallic": 1, "roughness": 0.9}"#)?;
/// let overrides = Json::parse(r#"{"metallic": null, "roughness": 0.2}"#)?;
/// assert_eq!(merge_patch(values.value(), overrides.value()).value().compact(), r#"{"roughness":0.2}"#);
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
pub fn merge_patch(target: Value<'_>, patch: Value<'_>) -> Json {
    let mut text = String::new();
    write(Some(target), patch, &mut text);
    // The result nests no deeper than its inputs, so only a text past 4 GiB could fail.
    Json::parse(text).unwrap_or_else(|_| patch.to_json())
}

fn write(target: Option<Value<'_>>, patch: Value<'_>, text: &mut String) {
    if patch.type_of() != Type::Object {
        return patch.write(&mut |piece| text.push_str(piece));
    }
    let mut changes: rustc_hash::FxHashMap<_, _> = patch.members().collect();
    let existing = target.into_iter().flat_map(Value::members);
    let mut members: Vec<_> = existing.map(|(key, old)| (changes.remove(&key), key, Some(old))).collect();
    members.extend(
        patch.members().filter(|(key, _)| changes.contains_key(key)).map(|(key, new)| (Some(new), key, None)),
    );

    let mut comma = "";
    text.push('{');
    for (change, key, old) in members.into_iter().filter(|(change, ..)| !change.is_some_and(Value::is_null)) {
        text.extend([std::mem::replace(&mut comma, ","), &quote(&key), ":"]);
        match (change, old) {
            (Some(change), _) => write(old, change, text),
            (None, old) => old.into_iter().for_each(|old| old.write(&mut |piece| text.push_str(piece))),
        }
    }
    text.push('}');
}
