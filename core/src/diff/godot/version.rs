//! One of the two files, with its values in terms that the other shares.

use std::borrow::Cow;

use crate::merge::godot::file::{File, Kind, Section, parsed, uses};
use crate::merge::godot::node_paths::{origins, paths_in};
use crate::merge::godot::pairs::{Half, Pairs};

pub(super) struct Version<'m> {
    pub file: &'m File<'m>,
    other: &'m File<'m>,
    /// Each section's counterpart in the other file.
    pub partners: &'m [Option<usize>],
    is_new: bool,
    /// The node that each section's paths start from. It is empty if no node has another path than it had.
    origins: Vec<Option<usize>>,
}

/// The text of a tag's attribute, without quotes.
pub(super) fn text_of<'s>(section: &'s Section<'_>, key: &str) -> Cow<'s, str> {
    parsed(section.attribute(key).unwrap_or_default()).as_id()
}

impl<'m> Version<'m> {
    /// The old version and the new.
    pub fn both(pairs: &'m Pairs<'m>) -> [Self; 2] {
        let version = |own: &'m Half<'m>, other, is_new| Self {
            file: own.file,
            other,
            partners: &own.partners,
            is_new,
            origins: Vec::new(),
        };
        let mut both =
            [version(&pairs.old, pairs.new.file, false), version(&pairs.new, pairs.old.file, true)];
        if both[1].file.of_kind(Kind::Node).any(|node| both[1].has_other_place(node)) {
            both.iter_mut().for_each(|version| version.origins = origins(version.file));
        }
        both
    }

    pub fn section(&self, index: usize) -> &'m Section<'m> {
        &self.file.sections[index]
    }

    /// Whether a node has another name or parent in the other file.
    pub fn has_other_place(&self, node: usize) -> bool {
        self.partners[node].is_some_and(|partner| {
            let (own, other) = (self.section(node), &self.other.sections[partner]);
            own.name != other.name || own.parent.map(|parent| self.partners[parent]) != other.parent.map(Some)
        })
    }

    /// A text that a section shares with its counterpart and no other.
    pub fn identity(&self, index: usize) -> String {
        match self.partners[index] {
            _ if self.is_new => format!("#new{index}"),
            Some(partner) => format!("#new{partner}"),
            None => format!("#old{index}"),
        }
    }

    /// The section as the new file has it, if it does.
    fn latest(&self, index: usize) -> &'m Section<'m> {
        self.partners[index]
            .filter(|_| !self.is_new)
            .map_or(self.section(index), |partner| &self.other.sections[partner])
    }

    /// `value` with the id of each resource that is declared replaced.
    fn with_resources(&self, value: &str, name: impl Fn(usize) -> String) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for (kind, id) in uses(value) {
            if let Some(resource) = self.file.resource(kind, id) {
                text.extend([&value[done..id.start], &name(resource)]);
                done = id.range().end;
            }
        }
        text + &value[done..]
    }

    /// A text that two values share if they mean the same, apart from the order of a dictionary's keys.
    pub fn meaning(&self, value: &str) -> String {
        let identity = |resource| match self.latest(resource) {
            // A file may be declared twice.
            file if file.kind == Kind::External => {
                format!("#file({:?},{:?})", text_of(file, "path"), text_of(file, "uid"))
            }
            _ => self.identity(resource),
        };
        parsed(&self.with_resources(value, identity)).normalized()
    }

    /// The value of a section's property, with the identity of each node in place of the path to it.
    pub fn with_nodes<'v>(&self, section: usize, key: &str, value: &'v str) -> Cow<'v, str> {
        if self.origins.is_empty() {
            return value.into();
        }
        let (mut text, mut done) = (String::new(), 0);
        for path in paths_in(self.file, &self.origins, section, key, value) {
            text.extend([&value[done..path.range.start], &self.identity(path.target)]);
            done = path.range.end;
        }
        (text + &value[done..]).into()
    }

    /// A value for people: on one line, with a file's path in place of its id, and the ids that the new file has.
    pub fn shown(&self, value: &str) -> String {
        let name = |resource| match self.section(resource) {
            file if file.kind == Kind::External => file.attribute("path").or(file.attribute("uid")),
            _ => self.latest(resource).attribute("id"),
        };
        let text = self.with_resources(value, |resource| name(resource).unwrap_or_default().into());
        let (mut line, mut done) = (String::new(), 0);
        for string in parsed(&text).strings() {
            line.extend(
                [&text[done..string.start].replace('\n', " "), &string.text.replace('\n', "\\n")]
                    .map(String::as_str),
            );
            done = string.range().end;
        }
        line + &text[done..].replace('\n', " ")
    }
}
