//! Reports each node, resource and other section that differs.

use rustc_hash::FxHashMap;

use super::properties::Sections;
use super::values::Fields;
use super::version::{Version, text_of};
use crate::diff::order::moved;
use crate::diff::report::{FieldDiff, ItemDiff, ItemKind, ItemStatus};
use crate::merge::godot::file::{File, Kind, uses};
use crate::merge::godot::pairs::Pairs;

/// The order of the report: what a person edited comes before the resources that it uses.
const KINDS: [Kind; 9] = [
    Kind::Preamble,
    Kind::Header,
    Kind::Settings,
    Kind::Resource,
    Kind::Node,
    Kind::Connection,
    Kind::Editable,
    Kind::Internal,
    Kind::External,
];

struct Comparison<'m> {
    versions: [Version<'m>; 2],
    /// For each version, the first section that uses each resource, with the property's key.
    users: [FxHashMap<usize, (usize, &'m str)>; 2],
    /// For each version, what [`inherited_before`] returned.
    indices: [FxHashMap<usize, i64>; 2],
    /// The sections of the new version that changed places with their siblings, each with the one that it now follows.
    reordered: FxHashMap<usize, Option<usize>>,
}

pub(super) fn compare<'m>(old: &'m File<'m>, new: &'m File<'m>) -> Vec<ItemDiff> {
    let by_id = compare_as(old, new, true);
    // If resources have swapped ids, matching them by their users gives the shorter report.
    let was_replaced = |field: &FieldDiff| field.old.as_ref().is_some_and(|old| old.contains("SubResource"));
    if !by_id.iter().flat_map(|item| &item.fields).any(was_replaced) {
        return by_id;
    }
    let length = |items: &Vec<ItemDiff>| items.iter().map(|item| 1 + item.fields.len()).sum::<usize>();
    std::cmp::min_by_key(by_id, compare_as(old, new, false), length)
}

fn compare_as<'m>(old: &'m File<'m>, new: &'m File<'m>, trusts_ids: bool) -> Vec<ItemDiff> {
    let pairs = Pairs::lenient(old, new, trusts_ids);
    let versions = Version::both(&pairs);
    let (users, indices) = ([old, new].map(first_users), [old, new].map(inherited_before));
    let comparison = Comparison { reordered: reordered(&versions), versions, users, indices };
    let sections = |kind| {
        let removed = old.of_kind(kind).filter(|index| pairs.old.partners[*index].is_none());
        let others = new.of_kind(kind).map(|index| [pairs.new.partners[index], Some(index)]);
        removed.map(|index| [Some(index), None]).chain(others)
    };
    KINDS.into_iter().flat_map(sections).filter_map(|sections| comparison.section(sections)).collect()
}

fn first_users<'m>(file: &'m File<'m>) -> FxHashMap<usize, (usize, &'m str)> {
    let mut users = FxHashMap::default();
    for (index, section) in file.sections.iter().enumerate() {
        for field in &section.properties {
            for resource in uses(&field.value).filter_map(|(kind, id)| file.resource(kind, id)) {
                users.entry(resource).or_insert((index, &*field.key));
            }
        }
    }
    users
}

/// For each node with an `index`, how many siblings from another scene come before it. Unlike the `index`, that stays the same
/// when this scene adds or removes a sibling.
fn inherited_before(file: &File<'_>) -> FxHashMap<usize, i64> {
    let mut counts = FxHashMap::default();
    for parent in &file.sections {
        let mut own_before = 0;
        for child in &parent.children {
            if let Ok(index) = text_of(&file.sections[*child], "index").parse::<i32>() {
                counts.insert(*child, i64::from(index) - own_before);
            }
            own_before += i64::from(file.sections[*child].makes_node());
        }
    }
    counts
}

/// Order matters among the nodes that a scene makes under one parent, and among the connections of one signal.
fn reordered([old, new]: &[Version<'_>; 2]) -> FxHashMap<usize, Option<usize>> {
    let mut groups = FxHashMap::<_, Vec<usize>>::default();
    for (index, section) in new.file.sections.iter().enumerate() {
        if section.makes_node() {
            groups.entry((section.parent, None)).or_default().push(index);
        } else if section.kind == Kind::Connection {
            groups.entry((section.links[0], section.attribute("signal"))).or_default().push(index);
        }
    }
    let origin = |index: &usize| {
        let parent = new.section(*index).parent.and_then(|parent| new.partners[parent]);
        new.partners[*index].filter(|partner| old.section(*partner).parent == parent)
    };
    let mut found = FxHashMap::default();
    for siblings in groups.into_values() {
        for at in moved(&Vec::from_iter(siblings.iter().map(origin))) {
            found.insert(siblings[at], at.checked_sub(1).map(|previous| siblings[previous]));
        }
    }
    found
}

impl Comparison<'_> {
    fn section(&self, sections: Sections) -> Option<ItemDiff> {
        let version = usize::from(sections[1].is_some());
        let index = sections[version]?;
        let section = self.versions[version].section(index);
        // Settings that are not written have their defaults, and a node inside an instance is there without its override.
        let is_always_there = matches!(section.kind, Kind::Preamble | Kind::Settings)
            || (section.kind == Kind::Node && !section.makes_node() && !self.is_in_removed_node(sections));
        let status = if is_always_there { ItemStatus::Changed } else { ItemStatus::of(&sections) };
        if section.is_implied && status != ItemStatus::Changed {
            return None;
        }

        let are_roots =
            (0..2).all(|at| sections[at].is_some() && sections[at] == self.versions[at].file.root);
        let is_moved =
            section.kind == Kind::Node && !are_roots && self.versions[version].has_other_place(index);
        let [old_index, new_index] = [0, 1].map(|at| self.indices[at].get(&sections[at]?));
        let skipped: &[&str] = match status {
            ItemStatus::Added if section.kind == Kind::External => &["type", "path", "uid"],
            ItemStatus::Added if section.kind != Kind::Header => &["type", "instance"],
            _ if old_index.is_some() && old_index == new_index => &["index"],
            _ => &[],
        };
        let mut fields = Fields { versions: &self.versions, found: Vec::new() };
        if are_roots {
            fields.compare(
                "name",
                [0, 1].map(|at| self.versions[at].section(sections[at]?).attribute("name")),
                0,
            );
        }
        if status != ItemStatus::Removed {
            fields.attributes(sections, section.kind, skipped);
            fields.properties(sections);
        }
        // Godot writes where a node stands along with any override of it.
        let is_override_of_one = is_always_there
            && (0..2).any(|at| sections[at].is_none_or(|index| self.versions[at].section(index).is_implied));
        if is_override_of_one && section.kind == Kind::Node && fields.found.len() > 1 {
            fields.found.retain(|field| field.field != "index");
        }
        let previous = self.reordered.get(&index).filter(|_| version == 1);
        let mut item = ItemDiff {
            old_name: sections[0].filter(|_| is_moved).map(|old| self.name(0, old)),
            now_after: previous.map(|previous| previous.map(|index| self.name(1, index)).unwrap_or_default()),
            fields: fields.found,
            ..ItemDiff::new(status, item_kind(section.kind), "")
        };
        if item.is_unchanged() {
            return None;
        }
        (item.name, item.label) = (self.name(version, index), self.label(version, index));
        Some(item)
    }

    /// Whether a node is only in the old version, below one that was removed.
    fn is_in_removed_node(&self, sections: Sections) -> bool {
        let ([Some(node), None], old) = (sections, &self.versions[0]) else { return false };
        let mut above = std::iter::successors(Some(node), |node| old.section(*node).parent);
        above.find(|node| old.section(*node).makes_node()).is_some_and(|maker| old.partners[maker].is_none())
    }

    fn name(&self, version: usize, index: usize) -> String {
        let (file, section) = (self.versions[version].file, self.versions[version].section(index));
        let text = |key| text_of(section, key);
        match section.kind {
            Kind::Preamble | Kind::Header | Kind::Resource => String::new(),
            Kind::Node => file.path(index),
            Kind::Internal | Kind::Settings => section.name.clone(),
            Kind::External => text("path").into(),
            Kind::Connection => {
                format!("{}:{} to {}:{}", text("from"), text("signal"), text("to"), text("method"))
            }
            Kind::Editable => format!("editable {}", text("path")),
        }
    }

    fn label(&self, version: usize, index: usize) -> Option<String> {
        let (file, section) = (self.versions[version].file, self.versions[version].section(index));
        let class = text_of(section, "type");
        let label: String = match section.kind {
            Kind::Node if !section.makes_node() => "override".into(),
            Kind::Node if class.is_empty() => {
                let (kind, id) = uses(section.attribute("instance")?).next()?;
                text_of(&file.sections[file.resource(kind, id)?], "path").into()
            }
            Kind::Node | Kind::External => class.into(),
            Kind::Internal => match self.holder(version, index) {
                Some(holder) => format!("{class} in {holder}"),
                None => class.into(),
            },
            Kind::Resource => text_of(&file.sections[file.of_kind(Kind::Header).next()?], "type").into(),
            _ => return None,
        };
        // The root's path does not say its name.
        let label = if file.root == Some(index) { format!("{}: {label}", section.name) } else { label };
        Some(label).filter(|label| !label.is_empty())
    }

    /// The node and property through which a resource is first used, as in `Door/Shape:shape`.
    fn holder(&self, version: usize, resource: usize) -> Option<String> {
        const MAX_STEPS: usize = 8;
        let users = &self.users[version];
        let chain = std::iter::successors(users.get(&resource), |(user, _)| users.get(user));
        let (user, key) = chain
            .take(MAX_STEPS)
            .find(|(user, _)| self.versions[version].section(*user).kind != Kind::Internal)?;
        let name = self.name(version, *user);
        Some(if name.is_empty() { (*key).into() } else { format!("{name}:{key}") })
    }
}

fn item_kind(kind: Kind) -> ItemKind {
    match kind {
        Kind::Preamble | Kind::Header => ItemKind::File,
        Kind::Internal | Kind::Resource => ItemKind::Resource,
        Kind::External => ItemKind::Dependency,
        Kind::Node => ItemKind::Node,
        Kind::Connection => ItemKind::Connection,
        Kind::Editable | Kind::Settings => ItemKind::Section,
    }
}
