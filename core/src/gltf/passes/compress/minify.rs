use std::collections::BTreeSet;

use crate::gltf::extensions::Opaque;
use crate::gltf::text::push_array;
use crate::gltf::{Document, JsonBuf, JsonRef, List};
use crate::json::Type;

/// What becomes of a member.
#[derive(Clone, Copy)]
enum Rule {
    /// It goes if it has this text.
    Default(&'static str),
    /// It goes if it is these numbers, and is otherwise written in fewer digits.
    Numbers(&'static [f64]),
    /// It goes. No loader hands it to a game.
    Unneeded,
}

/// The list, the path from one of its items, in which `*` is any item, and the rule.
const RULES: &[(List, &[&str], Rule)] = {
    use List::*;
    use Rule::*;
    const PBR: &str = "pbrMetallicRoughness";
    const IDENTITY: [f64; 16] = glam::DMat4::IDENTITY.to_cols_array();
    &[
        (Nodes, &["translation"], Numbers(&[0.0; 3])),
        (Nodes, &["rotation"], Numbers(&[0.0, 0.0, 0.0, 1.0])),
        (Nodes, &["scale"], Numbers(&[1.0; 3])),
        (Nodes, &["matrix"], Numbers(&IDENTITY)),
        (Animations, &["samplers", "*", "interpolation"], Default("\"LINEAR\"")),
        (Meshes, &["primitives", "*", "mode"], Default("4")),
        (Materials, &[PBR, "baseColorFactor"], Numbers(&[1.0; 4])),
        (Materials, &[PBR, "metallicFactor"], Numbers(&[1.0])),
        (Materials, &[PBR, "roughnessFactor"], Numbers(&[1.0])),
        (Materials, &[PBR, "baseColorTexture", "texCoord"], Default("0")),
        (Materials, &[PBR, "metallicRoughnessTexture", "texCoord"], Default("0")),
        (Materials, &["normalTexture", "texCoord"], Default("0")),
        (Materials, &["normalTexture", "scale"], Numbers(&[1.0])),
        (Materials, &["occlusionTexture", "texCoord"], Default("0")),
        (Materials, &["occlusionTexture", "strength"], Numbers(&[1.0])),
        (Materials, &["emissiveTexture", "texCoord"], Default("0")),
        (Materials, &["emissiveFactor"], Numbers(&[0.0; 3])),
        (Materials, &["alphaMode"], Default("\"OPAQUE\"")),
        (Materials, &["alphaCutoff"], Numbers(&[0.5])),
        (Materials, &["doubleSided"], Default("false")),
        (Samplers, &["wrapS"], Default("10497")),
        (Samplers, &["wrapT"], Default("10497")),
        (Accessors, &["name"], Unneeded),
        (Accessors, &["byteOffset"], Default("0")),
        (Accessors, &["normalized"], Default("false")),
        (Accessors, &["min"], Numbers(&[])),
        (Accessors, &["max"], Numbers(&[])),
        (BufferViews, &["name"], Unneeded),
        (BufferViews, &["byteOffset"], Default("0")),
    ]
};

/// Shortens the JSON. Defaults go, with the names of accessors and views and the bounds that glTF does not require, and a
/// 32-bit float gets no more digits than it needs. Extras and extensions keep their text.
pub(crate) fn minify(document: &mut Document) {
    remove_optional_bounds(document);
    for &(list, path, rule) in RULES {
        if document.count(list) > 0 {
            document.items_mut(list).iter_mut().for_each(|item| apply(item, path, rule));
        }
    }
}

fn remove_optional_bounds(document: &mut Document) {
    if document.count(List::Accessors) == 0 {
        return;
    }
    let primitives = document.items(List::Meshes).flat_map(|mesh| mesh.list("primitives"));
    let positions = primitives
        .flat_map(|primitive| primitive.list("targets").chain(primitive.get("attributes")))
        .filter_map(|attributes| attributes.index("POSITION"));
    let samplers = document.items(List::Animations).flat_map(|animation| animation.list("samplers"));
    let required: BTreeSet<_> =
        positions.chain(samplers.filter_map(|sampler| sampler.index("input"))).collect();
    let pinned = Opaque::of(document).pinned(List::Accessors);
    for (index, accessor) in document.items_mut(List::Accessors).iter_mut().enumerate().skip(pinned) {
        if !required.contains(&index) {
            accessor.remove("min");
            accessor.remove("max");
        }
    }
}

fn apply(holder: &mut JsonBuf, path: &[&'static str], rule: Rule) {
    match *path {
        [] => {}
        ["*", ref rest @ ..] => holder.items_mut().iter_mut().for_each(|item| apply(item, rest, rule)),
        [key] => {
            if let Some(new) = holder.view().get(key).and_then(|value| shorter(value, rule)) {
                holder.set(key, new);
            }
        }
        [key, ref rest @ ..] => holder.get_mut(key).into_iter().for_each(|inner| apply(inner, rest, rule)),
    }
}

/// Returns what replaces a value, if anything does.
fn shorter(value: JsonRef<'_>, rule: Rule) -> Option<JsonBuf> {
    let default = match rule {
        Rule::Default(text) => return (value.to_string() == text).then_some(JsonBuf::Absent),
        Rule::Unneeded => return Some(JsonBuf::Absent),
        Rule::Numbers(default) => default,
    };
    let (single, mut text) = (value.as_f64(), String::new());
    let numbers: Vec<_> =
        value.items().map(JsonRef::as_f64).chain(single.map(Some)).collect::<Option<_>>()?;
    if numbers == default {
        return Some(JsonBuf::Absent);
    }
    match (single, value.type_of()) {
        (Some(number), _) => push_short(&mut text, number),
        (None, Type::Array) => push_array(&mut text, numbers, push_short),
        _ => return None,
    }
    let length = text.len();
    Some(JsonBuf::serialized(text.into(), 0..length))
}

/// A number that is a 32-bit float gets the digits that say which, unless those are a millionth off for a loader that reads 64.
fn push_short(out: &mut String, number: f64) {
    let (mut buffer, narrow) = (zmij::Buffer::new(), number as f32);
    let is_near = |digits: &str| digits.parse().is_ok_and(|read: f64| (read - number).abs() < 1e-6);
    let digits = if f64::from(narrow) == number && is_near(buffer.format(narrow)) {
        buffer.format(narrow + 0.0)
    } else {
        buffer.format(number)
    };
    out.push_str(digits.strip_suffix(".0").unwrap_or(digits));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str) {
        let mut document = Document::parse(before, &[]);
        minify(&mut document);
        document.assert_json(after);
    }

    #[test]
    fn defaults_go_and_extras_keep_their_text() {
        check(
            r#"{"nodes": [{"name": "a", "scale": [1.0, 1, 1], "extras": {"scale": [1.0, 1, 1]}}],
                "materials": [{"pbrMetallicRoughness": {"metallicFactor": 1.0, "roughnessFactor": 0.0}, "doubleSided": false}],
                "animations": [{"samplers": [{"interpolation": "LINEAR"}, {"interpolation": "STEP"}]}]}"#,
            r#"{"nodes": [{"name": "a", "extras": {"scale": [1.0, 1, 1]}}],
                "materials": [{"pbrMetallicRoughness": {"roughnessFactor": 0}}],
                "animations": [{"samplers": [{}, {"interpolation": "STEP"}]}]}"#,
        );
    }

    #[test]
    fn only_digits_that_say_nothing_go() {
        check(
            r#"{"nodes": [{"scale": [0.10000000149011612, -2.0, -0.0], "translation": [0.12345678901234, 1000000.125, 1e300]}]}"#,
            r#"{"nodes": [{"scale": [0.1, -2, 0], "translation": [0.12345678901234, 1000000.125, 1e+300]}]}"#,
        );
    }

    #[test]
    fn positions_and_times_keep_their_bounds() {
        let users = r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "targets": [{"POSITION": 2}]}]}],
            "animations": [{"samplers": [{"input": 3, "output": 4}]}]"#;
        let bounded = [r#"{"name": "a", "max": [1.0]}"#; 5].join(",");
        check(
            &format!(r#"{{{users}, "accessors": [{bounded}]}}"#),
            &format!(
                r#"{{{users}, "accessors": [{{"max": [1]}}, {{}}, {{"max": [1]}}, {{"max": [1]}}, {{}}]}}"#
            ),
        );
    }
}
