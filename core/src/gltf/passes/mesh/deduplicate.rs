use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::materials::animated_items;
use super::stream::{Allowance, Stream};
use super::usage::{self, Usage};
use crate::gltf::extensions::Opaque;
use crate::gltf::text::push_quoted;
use crate::gltf::{Document, Image, JsonRef, List};
use crate::json::Type;

/// The options of [`deduplicate`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Deduplicate {
    /// Merges no meshes, materials or skins, for a model whose parts other files name.
    pub keep_indices: bool,
}

/// The members of an accessor that say where its numbers are and what they come to.
const STORAGE: [&str; 9] =
    ["bufferView", "byteOffset", "sparse", "componentType", "normalized", "type", "count", "min", "max"];

/// Merges equal accessors, images, samplers, textures, materials, meshes and skins into the first of each.
///
/// Items are equal if their content, names, extras and extensions are, wherever their bytes lie. One that a clip animates
/// by a pointer, or that an unknown extension may name, is never merged.
pub(crate) fn deduplicate(document: &mut Document, options: Deduplicate) {
    let (opaque, animated) = (Opaque::of(document), animated_items(document));
    // A list comes after those that it links to.
    let lists = [
        List::Accessors,
        List::Images,
        List::Samplers,
        List::Textures,
        List::Materials,
        List::Meshes,
        List::Skins,
    ];
    for list in lists {
        if options.keep_indices && matches!(list, List::Materials | List::Meshes | List::Skins) {
            continue;
        }
        let free = document.items(list).enumerate().skip(opaque.pinned(list));
        let free = free.filter(|(index, _)| !animated.contains(&(list, *index)));
        let firsts = match list {
            List::Accessors => {
                let (usages, mut allowance) = (usage::of_accessors(document), Allowance::of(document));
                let free = free.filter(|(_, accessor)| allowance.take([*accessor]));
                find_repeats(free, |index, accessor| accessor_key(document, accessor, usages[index]))
            }
            List::Images => find_repeats(free, |index, image| {
                let Image { bytes, mime } = document.image(index)?;
                Some((bytes, mime, canonical(image, &["bufferView", "uri", "mimeType"])))
            }),
            _ => find_repeats(free, |_, item| Some(canonical(item, &[]))),
        };
        if !firsts.is_empty() {
            document.merge(list, |index| firsts.get(&index).copied());
        }
    }
}

/// Returns, for each item whose key an earlier one has, the first that has it.
fn find_repeats<'a, K: Hash + Eq>(
    items: impl Iterator<Item = (usize, JsonRef<'a>)>,
    key: impl Fn(usize, JsonRef<'a>) -> Option<K>,
) -> FxHashMap<usize, usize> {
    let mut firsts = FxHashMap::default();
    let pairs =
        items.filter_map(|(index, item)| Some((index, *firsts.entry(key(index, item)?).or_insert(index))));
    pairs.filter(|(index, first)| index != first).collect()
}

fn accessor_key(document: &Document, accessor: JsonRef<'_>, usage: Usage) -> Option<impl Hash + Eq + use<>> {
    // With neither of these, its numbers may come from an extension.
    accessor.get("bufferView").or(accessor.get("sparse")).filter(|_| usage != Usage::Mixed)?;
    // We don't know what an extension asks of the view.
    let view = accessor.index("bufferView").filter(|_| usage == Usage::Other);
    let view = view.and_then(|view| document.item(List::BufferViews, view)).unwrap_or(JsonRef::ABSENT);
    let layout = (usage, view.index("target"), view.index("byteStride"), accessor.get("min").is_some());
    Some((layout, canonical(accessor, &STORAGE), Stream::read(document, accessor)?))
}

/// Returns text that is the same for objects that differ only in `ignored` members, in the order of their members, and in
/// how they spell numbers.
fn canonical(object: JsonRef<'_>, ignored: &[&str]) -> String {
    let mut text = String::new();
    push_canonical(object, ignored, &mut text);
    text
}

fn push_canonical(value: JsonRef<'_>, ignored: &[&str], out: &mut String) {
    match (value.type_of(), value.as_f64()) {
        (Type::Array | Type::Object, _) => {
            let mut entries = Vec::from_iter(value.entries().filter(|(key, _)| !ignored.contains(&&**key)));
            entries.sort_by(|(one, _), (other, _)| one.cmp(other));
            out.push(if value.type_of() == Type::Array { '[' } else { '{' });
            for (key, child) in entries {
                push_quoted(out, &key);
                if key == "extras" { child.write(out) } else { push_canonical(child, &[], out) }
            }
            out.push('}');
        }
        // A greater one may be an integer that 64 bits can't tell from the next.
        (_, Some(number)) if number.abs() < 1e15 => out.push_str(zmij::Buffer::new().format_finite(number)),
        _ => value.write(out),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `members` are those of a glTF, beside three views of which the first two are equal.
    #[track_caller]
    fn check(options: Deduplicate, members: &str, counts: &[(List, usize)]) -> Document {
        let views =
            [0, 4, 8].map(|offset| format!(r#"{{"buffer": 0, "byteOffset": {offset}, "byteLength": 4}}"#));
        let json = format!(r#"{{"bufferViews": [{}], {members}}}"#, views.join(","));
        let mut document = Document::parse(&json, &[b"samesameelse"]);
        deduplicate(&mut document, options);
        assert_eq!(Vec::from_iter(counts.iter().map(|(list, _)| (*list, document.count(*list)))), counts);
        document
    }

    fn accessors(views: [usize; 3]) -> String {
        let each = views.map(|view| {
            format!(r#"{{"bufferView": {view}, "type": "SCALAR", "componentType": 5126, "count": 1}}"#)
        });
        format!(r#""accessors": [{}]"#, each.join(","))
    }

    #[test]
    fn merging_one_list_makes_the_next_equal() {
        let members = accessors([0, 1, 2])
            + r#", "images": [{"bufferView": 0, "mimeType": "image/x-test"}, {"bufferView": 1, "mimeType": "image/x-test"}],
            "samplers": [{"wrapS": 1, "wrapT": 2}, {"wrapT": 2, "wrapS": 1}], "textures": [{"source": 0, "sampler": 0}, {"source": 1, "sampler": 1}],
            "materials": [{"normalTexture": {"index": 0, "scale": 2}}, {"normalTexture": {"index": 1, "scale": 2.0}}],
            "meshes": [{"primitives": [{"indices": 0, "material": 0}]}, {"primitives": [{"indices": 1, "material": 1}]}, {"primitives": [{"indices": 2}]}],
            "skins": [{"joints": [0]}, {"joints": [0]}], "nodes": [{"mesh": 1, "skin": 1}, {"mesh": 2}]"#;
        let counts = [
            (List::Accessors, 2),
            (List::Images, 1),
            (List::Textures, 1),
            (List::Materials, 1),
            (List::Meshes, 2),
        ];
        let document = check(Deduplicate::default(), &members, &counts);
        assert_eq!(document.root().get("nodes").unwrap().to_string(), r#"[{"mesh":0,"skin":0},{"mesh":1}]"#);
        let counts = [(List::Textures, 1), (List::Materials, 2), (List::Meshes, 3), (List::Skins, 2)];
        check(Deduplicate { keep_indices: true }, &members, &counts);
    }

    #[test]
    fn what_can_be_told_apart_stays_apart() {
        for members in [
            r#""materials": [{"name": "a"}, {"name": "b"}]"#,
            r#""materials": [{"extras": {"id": 9007199254740993}}, {"extras": {"id": 9007199254740992}}]"#,
            r#""materials": [{"extensions": {"ACME_glow": {}}}, {}]"#,
            r#""materials": [{}, {}], "extensions": {"ACME_decals": {"material": 1}}"#,
            r#""materials": [{}, {}], "animations": [{"channels": [{"target":
                {"extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}}}]}]"#,
        ] {
            check(Deduplicate::default(), members, &[(List::Materials, 2)]);
        }
    }

    #[test]
    fn an_accessor_keeps_to_one_purpose() {
        let members = accessors([0, 0, 1])
            + r#", "animations": [{"samplers": [{"input": 0, "output": 1}]}], "meshes": [{"primitives": [{"attributes": {"_A": 2}}]}]"#;
        check(Deduplicate::default(), &members, &[(List::Accessors, 3)]);
    }
}
