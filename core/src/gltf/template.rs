//! An item as text with a hole for each index, so that a renumbered copy is little more than a copy of its bytes.

use super::json::JsonRef;
use super::links::{LinkCursor, Target, split_pointer};
use super::list::List;
use super::text::{push_index, push_key};
use crate::json::{Type, quote};

#[derive(Clone, Copy)]
pub(crate) struct Hole {
    offset: usize,
    pub list: List,
    pub index: usize,
}

/// The fast form of [`remap`](super::links::remap), for an item that is copied for each placement of a model.
///
/// Make it once, [`fill`](Self::fill) it for each copy, and add the text to a document with
/// [`JsonBuf::serialized`](super::JsonBuf::serialized).
#[derive(Default)]
pub(crate) struct Template {
    text: String,
    pub holes: Vec<Hole>,
}

impl Template {
    /// The template of a validated value.
    pub fn new(value: JsonRef<'_>, schema: impl Into<LinkCursor>) -> Self {
        let mut template = Self { text: String::with_capacity(96), holes: Vec::new() };
        template.push(value, Some(schema.into()));
        template
    }

    /// Appends the text, with what `new_index` returns in each hole.
    pub fn fill(&self, out: &mut String, mut new_index: impl FnMut(List, usize) -> usize) {
        let mut done = 0;
        for hole in &self.holes {
            out.push_str(&self.text[done..hole.offset]);
            push_index(out, new_index(hole.list, hole.index));
            done = hole.offset;
        }
        out.push_str(&self.text[done..]);
    }

    /// About how long a copy is.
    pub fn size(&self) -> usize {
        self.text.len() + 4 * self.holes.len()
    }

    fn push(&mut self, value: JsonRef<'_>, schema: Option<LinkCursor>) {
        let Some(schema) = schema else { return value.write(&mut self.text) };
        match (schema.target(), value.type_of()) {
            (Some(Target::Index(list)), _) if let Some(index) = value.as_index() => {
                self.push_hole(list, index)
            }
            (Some(Target::Pointer), _)
                if let Some(pointer) = value.as_str()
                    && let Some((list, Some(index), property)) = split_pointer(&pointer) =>
            {
                self.text.extend(["\"", &list.pointer(), "/"]);
                self.push_hole(list, index);
                self.text.extend(["/", &quote(property)[1..]]);
            }
            (None, Type::Array) => {
                self.text.push('[');
                for (position, item) in value.items().enumerate() {
                    if position > 0 {
                        self.text.push(',');
                    }
                    self.push(item, schema.step(""));
                }
                self.text.push(']');
            }
            (None, Type::Object) => {
                self.text.push('{');
                for (key, member) in value.members() {
                    push_key(&mut self.text, &key);
                    self.push(member, schema.step(&key));
                }
                self.text.push('}');
            }
            _ => value.write(&mut self.text),
        }
    }

    fn push_hole(&mut self, list: List, index: usize) {
        self.holes.push(Hole { offset: self.text.len(), list, index });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gltf::links::remap;
    use crate::json::Json;

    /// Both ways of copying `item` must add 10 to each index, and change nothing else.
    #[track_caller]
    fn check(list: List, item: &str, expected: &str) {
        let (item, mut filled) = (Json::parse(item).unwrap(), String::new());
        Template::new(item.value().into(), list).fill(&mut filled, |_, index| index + 10);
        assert_eq!(filled, expected);
        assert_eq!(remap(item.value().into(), list, |_, index| index + 10).to_text(), expected);
    }

    #[test]
    fn a_copy_has_new_indices() {
        check(
            List::Nodes,
            r#"{"children": [1, 2.0], "scale": [1, 2.50, 3], "extras": {"mesh": 1}, "mesh": 0}"#,
            r#"{"children":[11,12],"scale":[1,2.50,3],"extras":{"mesh":1},"mesh":10}"#,
        );
        check(
            List::Meshes,
            r#"{"primitives": [{"attributes": {"extras": 1}, "extras": {"indices": 1}}]}"#,
            r#"{"primitives":[{"attributes":{"extras":11},"extras":{"indices":1}}]}"#,
        );
        check(
            List::Materials,
            r#"{"extensions": {"ACME_materials_fur": {"furTexture": {"index": 1, "texCoord": 1}, "index": 1}}}"#,
            r#"{"extensions":{"ACME_materials_fur":{"furTexture":{"index":11,"texCoord":1},"index":1}}}"#,
        );
        check(
            List::Animations,
            r#"{"channels": [{"target": {"extensions": {"KHR_animation_pointer": {"pointer": "/cameras/2/a"}}}}]}"#,
            r#"{"channels":[{"target":{"extensions":{"KHR_animation_pointer":{"pointer":"/cameras/12/a"}}}}]}"#,
        );
    }
}
