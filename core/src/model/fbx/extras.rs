//! User properties as `extras`.

use std::collections::BTreeMap;

use ufbx::{PropFlags, PropType};

use super::names::{property_name, repaired};
use crate::gltf::JsonBuf;
use crate::json::Json;

/// What exporters mark as the user's, though they made it for themselves.
const BOOKKEEPING: [&str; 5] =
    ["currentUVSet", "lockInfluenceWeights", "filmboxTypeID", "MaxHandle", "IsNull"];
const BOOKKEEPING_PREFIXES: [&str; 3] = ["Maya|", "3dsMax|", "mr displacement"];

/// The text of 3ds Max's "User Defined" box, whose lines are `key = value`.
const MAX_USER_TEXT: &str = "UDP3DSMAX";

pub(super) fn is_user_property(property: &ufbx::Prop) -> bool {
    property.flags.has_any(PropFlags::USER_DEFINED)
        && !BOOKKEEPING.contains(&&*property.name)
        && !BOOKKEEPING_PREFIXES.iter().any(|prefix| property.name.starts_with(prefix))
}

fn value(property: &ufbx::Prop) -> Option<JsonBuf> {
    let ufbx::Vec4 { x, y, z, w } = property.value_vec4;
    let numbers = |numbers: &[f64]| numbers.iter().all(|number| number.is_finite()).then(|| numbers.to_vec());
    let text = repaired(&property.value_str, &property.value_blob);
    Some(match property.type_ {
        PropType::Boolean => (property.value_int != 0).into(),
        PropType::Integer => {
            // An enumeration lists its labels.
            let label = usize::try_from(property.value_int).ok().and_then(|index| text.split('~').nth(index));
            match label.filter(|label| !label.is_empty()) {
                Some(label) => label.into(),
                None => JsonBuf::Parsed(Json::parse(property.value_int.to_string()).ok()?),
            }
        }
        PropType::String | PropType::DateTime => (*text).into(),
        PropType::Vector
        | PropType::Color
        | PropType::Translation
        | PropType::Rotation
        | PropType::Scaling => numbers(&[x, y, z])?.into(),
        PropType::ColorWithAlpha => numbers(&[x, y, z, w])?.into(),
        PropType::Unknown if !text.is_empty() => (*text).into(),
        PropType::Number | PropType::Distance | PropType::Unknown => numbers(&[x])?[0].into(),
        PropType::Compound | PropType::Blob | PropType::Reference => return None,
    })
}

/// Returns the `extras` of the glTF item that is made of `element`.
pub(super) fn extras(element: &ufbx::Element) -> JsonBuf {
    let mut members = BTreeMap::new();
    for property in element.props.props.iter().filter(|property| is_user_property(property)) {
        if property.name == MAX_USER_TEXT {
            let text = repaired(&property.value_str, &property.value_blob);
            let text = text.replace("&cr;", "\r").replace("&lf;", "\n");
            for line in text.lines().filter(|line| !line.trim().is_empty()) {
                let (key, value) = line.split_once('=').unwrap_or((line, ""));
                members.insert(key.trim().to_owned(), value.trim().into());
            }
        } else if let Some(value) = value(property) {
            members.insert(property_name(element, property).into_owned(), value);
        }
    }
    JsonBuf::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect()).unless_empty()
}
