//! An item of a glTF as text with a hole for each index, so that a copy under other numbers is little more than a
//! copy of its bytes.

use std::collections::BTreeSet;

use super::as_index;
use super::links::{List, PerList, Rule};
use crate::json::{Type, Value, quote};
use crate::model::text::{push_comma, push_index, push_key, push_value};

#[derive(Clone, Copy)]
pub(crate) struct Hole {
    at: usize,
    pub list: List,
    pub index: usize,
}

#[derive(Default)]
pub(crate) struct Template {
    text: String,
    pub holes: Vec<Hole>,
}

impl Template {
    /// Appends the text, with what `number` gives in each hole.
    pub fn fill(&self, out: &mut String, mut number: impl FnMut(List, usize) -> usize) {
        let mut done = 0;
        for hole in &self.holes {
            out.push_str(&self.text[done..hole.at]);
            push_index(out, number(hole.list, hole.index));
            done = hole.at;
        }
        out.push_str(&self.text[done..]);
    }

    /// About how long a copy is.
    pub fn size(&self) -> usize {
        self.text.len() + 4 * self.holes.len()
    }
}

/// Makes the templates of one glTF.
pub(crate) struct Cutter<'a> {
    pub lengths: PerList<usize>,
    /// Extensions that are left out.
    pub dropped: &'a BTreeSet<String>,
}

/// One template in the making.
struct Cut<'a> {
    cutter: &'a Cutter<'a>,
    template: Template,
    in_material: bool,
}

impl Cutter<'_> {
    /// The template of an object that is, or is in, an item of `list`, without the members in `omitted`. The error says
    /// which index leads nowhere.
    pub fn cut(
        &self,
        object: Value<'_>,
        list: List,
        rule: Option<&Rule>,
        omitted: &[&str],
    ) -> Result<Template, String> {
        if object.type_of() != Type::Object {
            return Err("is not an object".into());
        }
        let template = Template { text: String::with_capacity(96), holes: Vec::new() };
        let mut cut = Cut { cutter: self, template, in_material: list == List::Materials };
        cut.object(object, "", rule, omitted)?;
        Ok(cut.template)
    }
}

impl Cut<'_> {
    fn hole(&mut self, list: List, index: Option<usize>, written: Value<'_>) -> Result<(), String> {
        let length = self.cutter.lengths[list as usize];
        let Some(index) = index.filter(|index| *index < length) else {
            let shown: String = written.compact().chars().take(60).collect();
            return Err(format!("names {shown} of `{}`, which has {length}", list.place().1));
        };
        self.template.holes.push(Hole { at: self.template.text.len(), list, index });
        Ok(())
    }

    fn value(&mut self, value: Value<'_>, key: &str, rule: Option<&Rule>) -> Result<(), String> {
        match (rule.and_then(|rule| rule.list), value.type_of()) {
            (Some(list), _) => self.hole(list, as_index(value), value)?,
            (None, Type::Object) => self.object(value, key, rule, &[])?,
            (None, Type::Array) => {
                self.template.text.push('[');
                for (at, item) in value.items().enumerate() {
                    self.template.text.extend((at > 0).then_some(','));
                    self.value(item, key, rule.and_then(|rule| rule.step("")))?;
                }
                self.template.text.push(']');
            }
            (None, _) if rule.is_some() => return Err(format!("has a `{key}` of the wrong type")),
            (None, _) => push_value(&mut self.template.text, value),
        }
        Ok(())
    }

    fn object(
        &mut self,
        object: Value<'_>,
        name: &str,
        rule: Option<&Rule>,
        omitted: &[&str],
    ) -> Result<(), String> {
        self.template.text.push('{');
        for (key, member) in object.members().filter(|(key, _)| !omitted.contains(&&**key)) {
            let (rule, dropped) = (rule.and_then(|rule| rule.step(&key)), self.cutter.dropped);
            let is_gone = |list: List| !dropped.is_empty() && dropped.contains(list.place().0);
            if name == "extensions" && dropped.contains(&*key)
                || rule.and_then(|it| it.list).is_some_and(is_gone)
            {
                continue;
            }
            push_key(&mut self.template.text, &key);
            match (name, &*key) {
                (_, "extras") => push_value(&mut self.template.text, member),
                ("KHR_animation_pointer", "pointer") => self.pointer(member)?,
                (_, "index") if self.in_material && (name.ends_with("Texture") || name == "texture") => {
                    self.hole(List::Textures, as_index(member), member)?;
                }
                _ => self.value(member, &key, rule)?,
            }
        }
        self.template.text.push('}');
        Ok(())
    }

    /// An animated property's JSON Pointer, such as `/materials/2/emissiveFactor`.
    fn pointer(&mut self, value: Value<'_>) -> Result<(), String> {
        let text = value.as_str().unwrap_or_default();
        let split = |list: &List| {
            Some((*list, text.strip_prefix(&list.pointer())?.strip_prefix('/')?.split_once('/')?))
        };
        let Some((list, (index, rest))) = List::ALL.iter().find_map(split) else {
            push_value(&mut self.template.text, value);
            return Ok(());
        };
        self.template.text.extend(["\"", &list.pointer(), "/"]);
        self.hole(list, index.parse().ok(), value)?;
        self.template.text.extend(["/", &quote(rest)[1..]]);
        Ok(())
    }
}

/// Appends a list of indices.
pub(crate) fn push_indices(out: &mut String, indices: impl IntoIterator<Item = usize>) {
    out.push('[');
    for index in indices {
        push_comma(out);
        push_index(out, index);
    }
    out.push(']');
}
