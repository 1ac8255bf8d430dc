//! What the two sides disagree about, and how that is worded.

use super::file::Kind;
use super::items::Items;
use crate::json::{Json, Pointer};
use crate::merge::conflict::{Conflict, Extent, describe};
use crate::merge::versions::{Side, Version, Versions};
use crate::path::ProjectPath;

pub(super) enum Subject {
    /// A property or an attribute, with its values.
    Field(String, Versions<Option<String>>),
    /// The item itself, which only this side still has.
    Deleted(Side),
    /// A node's name or parent.
    Place,
    /// A node that has the name of a sibling from the other side.
    Namesake,
    /// The order of a node's children.
    Order,
}

pub(super) struct Disputes<'m> {
    items: &'m Items<'m>,
    /// The side whose version is taken in each.
    pub winner: Side,
    found: Vec<(usize, Subject)>,
}

impl<'m> Disputes<'m> {
    pub fn new(items: &'m Items<'m>, winner: Side) -> Self {
        Self { items, winner, found: Vec::new() }
    }

    /// Notes a dispute about an item, and returns the winner.
    pub fn add(&mut self, item: usize, subject: Subject) -> Side {
        self.found.push((item, subject));
        self.winner
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Each dispute, with a sentence about it.
    pub fn conflicts(&self, path: &ProjectPath) -> Vec<(Conflict, String)> {
        self.found.iter().map(|(item, subject)| self.conflict(path, *item, subject)).collect()
    }

    /// What a version calls an item, and what sort of thing that is.
    fn name(&self, item: usize, version: Version) -> Option<(&'static str, String)> {
        let (file, at) = (self.items.files[version], self.items.place(item, version)?);
        let section = &file.sections[at];
        let text = |key| section.attribute(key).unwrap_or_default().trim_matches('"');
        Some(match section.kind {
            Kind::Node if section.parent.is_none() => ("node", section.name.clone()),
            Kind::Node => ("node", file.path(at)),
            Kind::External => ("external resource", text("path").into()),
            Kind::Internal => ("resource", section.name.clone()),
            Kind::Connection => {
                ("connection", format!("{}.{} to {}", text("from"), text("signal"), text("method")))
            }
            _ => ("section", section.name.clone()),
        })
    }

    fn conflict(&self, path: &ProjectPath, item: usize, subject: &Subject) -> (Conflict, String) {
        let names = Versions::from_fn(|version| self.name(item, version));
        let (noun, name) = names.ours.clone().or(names.theirs.clone()).unwrap_or_default();
        let thing = if name.is_empty() { "the file".into() } else { format!("the {noun} `{name}`") };
        let (field, values) = match subject {
            Subject::Field(key, values) => (Pointer::root().child(key), values.clone()),
            _ => (Pointer::root(), names.map(|name| name.map(|(_, name)| name))),
        };
        let [ours, theirs] = describe([values.ours.as_deref(), values.theirs.as_deref()]);
        let message = match subject {
            Subject::Field(key, _) => {
                format!("both sides changed `{key}` of {thing}: ours {ours}, and theirs {theirs}")
            }
            Subject::Deleted(Side::Ours) => {
                format!("theirs deleted {thing}, and ours changed it or has a new use for it")
            }
            Subject::Deleted(Side::Theirs) => {
                format!("ours deleted {thing}, and theirs changed it or has a new use for it")
            }
            Subject::Place => format!(
                "the sides disagree about the name or parent of {thing}: ours {ours}, and theirs {theirs}"
            ),
            Subject::Namesake => format!("each side has a different node in the place of {thing}"),
            Subject::Order => format!("both sides changed the order of the children of {thing}"),
        };
        let Versions { base, ours, theirs } = values.map(|value| value.as_deref().map(Json::string));
        let (path, pointer, entity) = (path.clone(), Pointer::root(), Some(name));
        (Conflict { path, pointer, entity, field, base, ours, theirs, extent: Extent::Value }, message)
    }
}
