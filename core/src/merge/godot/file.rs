//! One version of a file, cut into the pieces that are merged. Put together again, they are its text.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::godot::syntax::{self, Dialect, Property};
use crate::godot::value::{Atom, Value};
use crate::problem::{Code, Problem};

/// The kinds of section, in the order that a file has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// What comes before any tag.
    Preamble,
    Header,
    External,
    Internal,
    /// The main resource of a `.tres`.
    Resource,
    #[default]
    Node,
    Connection,
    Editable,
    Settings,
}

impl Kind {
    fn of(tag: &str, dialect: Dialect) -> Self {
        match tag {
            "" => Self::Preamble,
            _ if dialect == Dialect::Config => Self::Settings,
            "gd_scene" | "gd_resource" => Self::Header,
            "ext_resource" => Self::External,
            "sub_resource" => Self::Internal,
            "resource" => Self::Resource,
            "node" => Self::Node,
            "connection" => Self::Connection,
            "editable" => Self::Editable,
            _ => Self::Settings,
        }
    }

    /// The attributes that hold the path of a node that the section needs, apart from a node's parent.
    pub fn links(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["owner"],
            Self::Connection => &["from", "to"],
            Self::Editable => &["path"],
            _ => &[],
        }
    }
}

/// An attribute or a property.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Field<'a> {
    pub key: Cow<'a, str>,
    /// The blanks and comments before it.
    pub lead: &'a str,
    /// The key as it is written, up to the value.
    pub head: Cow<'a, str>,
    pub value: Cow<'a, str>,
    /// The rest of a property's last line.
    pub tail: &'a str,
}

impl Field<'_> {
    pub fn text(&self) -> String {
        [self.lead, &self.head, &self.value, self.tail].concat()
    }
}

pub(super) fn value_of<'f>(fields: &'f [Field<'_>], key: &str) -> Option<&'f str> {
    fields.iter().rev().find(|field| field.key == key).map(|field| &*field.value)
}

pub(crate) fn parsed(text: &str) -> Value<'_> {
    Value { text, start: 0 }
}

/// The kind and the id of each resource that a value uses.
pub(crate) fn uses(value: &str) -> impl Iterator<Item = (Kind, Value<'_>)> {
    parsed(value).atoms().filter_map(|atom| match atom {
        Atom::ExtResource(id) => Some((Kind::External, id)),
        Atom::SubResource(id) => Some((Kind::Internal, id)),
        _ => None,
    })
}

#[derive(Debug, Default)]
pub(crate) struct Section<'a> {
    pub kind: Kind,
    /// A node's name, a resource's id, or else the tag's first word.
    pub name: String,
    /// The blank lines before it.
    pub gap: &'a str,
    /// Any comments, and the tag up to its attributes.
    pub open: &'a str,
    pub attributes: Vec<Field<'a>>,
    /// From the last attribute to the first property.
    pub close: &'a str,
    pub properties: Vec<Field<'a>>,
    /// Whether the section before it is of the same kind.
    pub continues: bool,
    /// A node that has no text, and is known only from a path. It lies inside an instance.
    pub is_implied: bool,
    pub parent: Option<usize>,
    /// In order. An implied node is listed only if something is written below it.
    pub children: Vec<usize>,
    pub child_by_name: FxHashMap<String, usize>,
    /// The node that each of [`Kind::links`] names.
    pub links: Vec<Option<usize>>,
}

impl<'a> Section<'a> {
    pub fn attribute(&self, key: &str) -> Option<&str> {
        value_of(&self.attributes, key)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.attributes.iter().chain(&self.properties)
    }

    /// Whether it makes a node. Other node sections only override the properties of one inside an instance.
    pub fn makes_node(&self) -> bool {
        self.kind == Kind::Node
            && ["type", "instance", "instance_placeholder"].iter().any(|key| self.attribute(key).is_some())
    }
}

/// Why Godot would not load a file as it was meant.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Flaw {
    Fatal(String),
    /// Godot still loads the file, but renames a node or puts it elsewhere.
    Node(String),
}

#[derive(Debug, Default)]
pub(crate) struct File<'a> {
    pub sections: Vec<Section<'a>>,
    /// What follows the last section.
    pub end: &'a str,
    pub root: Option<usize>,
    pub flaws: Vec<Flaw>,
    resources: [FxHashMap<String, usize>; 2],
}

impl<'a> File<'a> {
    /// `text` must be empty or end with a line feed.
    pub fn parse(text: &'a str, dialect: Dialect) -> Result<Self, Problem> {
        let (mut file, mut done) = (Self::default(), 0);
        for written in syntax::parse(text, dialect).map_err(|error| error.problem(text))? {
            let mut section = cut(text, &written, dialect, &mut done).ok_or_else(|| {
                Problem::error(Code::Unsupported, "it has two tags or properties on one line", "")
            })?;
            section.continues = file.sections.last().is_some_and(|last| last.kind == section.kind);
            file.add(section);
        }
        file.end = &text[done..];
        file.find_orphans();
        Ok(file)
    }

    fn add(&mut self, mut section: Section<'a>) {
        for (kind, id) in section.fields().flat_map(|field| uses(&field.value)) {
            if self.resource(kind, id).is_none() {
                self.flaws.push(Flaw::Fatal(format!("the id {} is used before it is declared", id.text)));
            }
        }
        let text_of = |key| section.attribute(key).map(|value| parsed(value).as_id().into_owned());
        let (id, name, parent) = (text_of("id"), text_of("name"), text_of("parent"));
        let links = section.kind.links().iter().map(|key| self.node_at(&text_of(key)?, false)).collect();
        section.links = links;
        if matches!(section.kind, Kind::External | Kind::Internal) {
            section.name = id.unwrap_or_default();
            let ids = &mut self.resources[usize::from(section.kind == Kind::Internal)];
            if ids.insert(section.name.clone(), self.sections.len()).is_some() {
                self.flaws.push(Flaw::Fatal(format!("two resources have the id {}", section.name)));
            }
        } else if section.kind == Kind::Node {
            section.name = name.unwrap_or_default();
            section.parent = parent.as_ref().and_then(|path| self.node_at(path, true));
            if parent.is_some() != self.root.is_some() {
                self.flaws
                    .push(Flaw::Fatal(format!("the node `{}` is not below the one root", section.name)));
            }
            self.add_node(section, true);
            return;
        }
        self.sections.push(section);
    }

    fn add_node(&mut self, node: Section<'a>, is_listed: bool) -> usize {
        let (index, parent, name) = (self.sections.len(), node.parent, node.name.clone());
        self.sections.push(node);
        self.root.get_or_insert(index);
        if let Some(parent) = parent.map(|parent| &mut self.sections[parent]) {
            if is_listed {
                parent.children.push(index);
            }
            if parent.child_by_name.insert(name, index).is_some() {
                self.flaws.push(Flaw::Node(format!("two nodes are called `{}`", self.path(index))));
            }
        }
        index
    }

    /// The node at a path from the root. Any that the file lacks on the way are implied.
    fn node_at(&mut self, path: &str, is_listed: bool) -> Option<usize> {
        let mut node = self.root?;
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            node = self.sections[node].child_by_name.get(name).copied().unwrap_or_else(|| {
                let (name, parent) = (name.into(), Some(node));
                self.add_node(Section { name, parent, is_implied: true, ..Section::default() }, is_listed)
            });
        }
        Some(node)
    }

    fn find_orphans(&mut self) {
        let mut is_in_instance = vec![false; self.sections.len()];
        for (index, node) in self.sections.iter().enumerate() {
            let is_below = node.parent.is_some_and(|parent| is_in_instance[parent]);
            is_in_instance[index] = is_below || node.attribute("instance").is_some();
            let is_first = node.parent.is_some_and(|parent| !self.sections[parent].is_implied);
            if node.is_implied && is_first && !is_below {
                self.flaws.push(Flaw::Node(format!("there is no node `{}`", self.path(index))));
            }
        }
    }

    /// The section that declares an id. The last of several wins, as in Godot.
    pub fn resource(&self, kind: Kind, id: Value<'_>) -> Option<usize> {
        self.resources[usize::from(kind == Kind::Internal)].get(&*id.as_id()).copied()
    }

    /// `value` with the id of each resource in it replaced. `new_id` gets `None` for one that is not declared.
    pub fn with_ids<'v, T: AsRef<str>>(
        &self,
        value: &'v str,
        new_id: impl Fn(Option<usize>) -> T,
    ) -> Cow<'v, str> {
        let (mut text, mut done) = (String::new(), 0);
        for (kind, id) in uses(value) {
            text.extend([&value[done..id.start], new_id(self.resource(kind, id)).as_ref()]);
            done = id.range().end;
        }
        if done == 0 { value.into() } else { (text + &value[done..]).into() }
    }

    pub fn of_kind(&self, kind: Kind) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.sections.len()).filter(move |index| self.sections[*index].kind == kind)
    }

    /// A node's path from the root.
    pub fn path(&self, node: usize) -> String {
        path_from_root(node, |node| Some((self.sections[node].parent?, &*self.sections[node].name)))
    }

    /// The number in the header: 2 in Godot 3, and 3 or more in Godot 4.
    pub fn format(&self) -> Option<u32> {
        self.sections[self.of_kind(Kind::Header).next()?].attribute("format")?.parse().ok()
    }
}

/// `place` returns a node's parent and its own name, or `None` for the root.
pub(super) fn path_from_root<'n>(node: usize, place: impl Fn(usize) -> Option<(usize, &'n str)>) -> String {
    let places = std::iter::successors(place(node), |(parent, _)| place(*parent));
    let mut names: Vec<_> = places.map(|(_, name)| name).collect();
    names.reverse();
    if names.is_empty() { ".".into() } else { names.join("/") }
}

/// The length of the blank lines at the start of `text`.
fn blank_lines(text: &str) -> usize {
    text[..text.len() - text.trim_ascii_start().len()].rfind('\n').map_or(0, |at| at + 1)
}

/// Takes a section's text, starting at `done`. Returns `None` if something starts on the line where another thing ends.
fn cut<'a>(
    text: &'a str,
    written: &syntax::Section<'a>,
    dialect: Dialect,
    done: &mut usize,
) -> Option<Section<'a>> {
    let mut take = |end: usize| text.get(std::mem::replace(done, end)..end);
    let line_end = |from: usize| text[from..].find('\n').map(|length| from + length + 1);
    let kind = Kind::of(written.name, dialect);
    let mut section = Section { kind, name: written.name.into(), ..Section::default() };
    let field = |property: &Property<'a>, lead| Field {
        key: property.key(),
        lead,
        head: text[property.written_key.start..property.value.start].into(),
        value: property.value.text.into(),
        tail: "",
    };
    let tag = &written.tag;
    if !tag.is_empty() {
        let name_end = match dialect {
            Dialect::Config => tag.end - 1,
            Dialect::Resource => tag.start + text[tag.clone()].find(written.name)? + written.name.len(),
        };
        let before = take(name_end).filter(|before| before.len() >= name_end - tag.start)?;
        (section.gap, section.open) = before.split_at(blank_lines(before));
        for attribute in &written.attributes {
            section.attributes.push(field(attribute, take(attribute.written_key.start)?));
            take(attribute.value.range().end);
        }
        let end = line_end(tag.end)?;
        section.close =
            take(if written.properties.is_empty() { end } else { end + blank_lines(&text[end..]) })?;
    }
    for property in &written.properties {
        let (lead, end) = (take(property.written_key.start)?, property.value.range().end);
        take(end);
        section.properties.push(Field { tail: take(line_end(end)?)?, ..field(property, lead) });
    }
    Some(section)
}
