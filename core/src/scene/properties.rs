//! An entity's `extras` component as its node's extras, which Blender shows as custom properties.

use std::borrow::Cow;

use crate::document::Entity;
use crate::gltf::JsonRef;
use crate::json::Type;

/// The starts of names that are ours or Blender's own.
const RESERVED: [&str; 5] = ["scenekeep", "cycles", "gltf2_", "glTF2", "_RNA"];
/// Bytes in the name of a custom property.
const LONGEST_NAME: usize = 63;

pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.iter().any(|start| name.starts_with(start))
}

/// Whether Blender hands a property back as it got it. It turns a 64-bit integer or a mixed list into text.
pub(super) fn survives(name: &str, value: JsonRef<'_>) -> bool {
    let is_scalar = |value: JsonRef<'_>| match value.type_of() {
        Type::Bool => true,
        Type::String => value.as_str().is_some_and(|text| !text.contains(['\0', '\u{fffd}'])),
        Type::Number => value.as_f64().is_some_and(|number| number.abs() <= f64::from(i32::MAX)),
        _ => false,
    };
    let is_like_first =
        |item: JsonRef<'_>| value.item(0).is_some_and(|first| first.type_of() == item.type_of());
    (1..=LONGEST_NAME).contains(&name.len())
        && !is_reserved(name)
        && match value.type_of() {
            Type::Array => {
                !value.is_empty() && value.items().all(|item| is_scalar(item) && is_like_first(item))
            }
            Type::Object => {
                !value.is_empty() && value.members().all(|(name, member)| survives(&name, member))
            }
            _ => is_scalar(value),
        }
}

/// The properties of `entity` that go on its node. The others are only in the record.
pub(super) fn exported(entity: Entity<'_>) -> impl Iterator<Item = (Cow<'_, str>, JsonRef<'_>)> {
    let components = JsonRef::from(entity.value()).get("components").unwrap_or(JsonRef::ABSENT);
    components.map("extras").filter(|(name, value)| survives(name, *value))
}
