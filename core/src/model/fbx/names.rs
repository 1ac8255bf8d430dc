//! Text in an FBX. It should be UTF-8, but older programs wrote Windows-1252.
//!
//! ufbx puts U+FFFD in place of such bytes, and keeps the originals elsewhere.

use std::borrow::Cow;

use crate::text::decode_8_bit;

fn is_damaged(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}

/// Returns ufbx's reading of a string, or else ours of its `original` bytes.
pub(super) fn repaired<'a>(text: &'a str, original: &'a [u8]) -> Cow<'a, str> {
    if is_damaged(text) && !original.is_empty() { decode_8_bit(original) } else { text.into() }
}

/// The name by which to look for the file of a texture, a sound or a cache: the relative one, unless there is none.
macro_rules! file_name {
    ($file:expr) => {
        if $file.relative_filename.is_empty() {
            $crate::model::fbx::names::repaired(&$file.absolute_filename, &$file.raw_absolute_filename)
        } else {
            $crate::model::fbx::names::repaired(&$file.relative_filename, &$file.raw_relative_filename)
        }
    };
}
pub(super) use file_name;

/// Whether [`name`] and [`property_name`] need the scene to be loaded with `retain_dom`.
pub(super) fn needs_dom(scene: &ufbx::Scene) -> bool {
    scene.elements.iter().any(|element| {
        is_damaged(&element.name) || element.props.props.iter().any(|property| is_damaged(&property.name))
    })
}

pub(super) fn name(element: &ufbx::Element) -> Cow<'_, str> {
    let original = || {
        let values = element.dom_node.as_ref()?.values.iter();
        let label = values.map(|value| &*value.value_blob).find(|bytes| !bytes.is_empty())?;
        // A binary file has the class after the name, and a text file has it before.
        let find = |separator: &[u8]| memchr::memmem::find(label, separator);
        Some(match find(b"\0\x01") {
            Some(end) => &label[..end],
            None => &label[find(b"::").map_or(0, |start| start + 2)..],
        })
    };
    repaired(&element.name, original().unwrap_or_default())
}

pub(super) fn property_name<'a>(element: &'a ufbx::Element, property: &'a ufbx::Prop) -> Cow<'a, str> {
    let original = || {
        let lists = element.dom_node.as_ref().filter(|_| is_damaged(&property.name))?.children.iter();
        let mut names = lists.flat_map(|list| list.children.iter()).filter_map(|entry| entry.values.first());
        Some(&*names.find(|name| *name.value_str == *property.name)?.value_blob)
    };
    repaired(&property.name, original().unwrap_or_default())
}
