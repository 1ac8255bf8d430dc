//! The three versions side by side. An *item* is one node, resource or other section, in all the versions that have it.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{Field, File, Kind, Section, parsed, uses};
use super::order::merge_order;
use super::pairs::Pairs;
use crate::godot::value::Value;
use crate::merge::versions::{Side, Version, Versions};

/// The attributes that Godot works out by itself, so that a change to one is nobody's edit.
pub(crate) const DERIVED: [&str; 7] =
    ["load_steps", "unique_id", "index", "parent_id_path", "owner_uid_path", "from_uid_path", "to_uid_path"];

pub(super) struct Items<'m> {
    pub files: Versions<&'m File<'m>>,
    /// Each item's section in each version.
    places: Vec<Versions<Option<usize>>>,
    /// Each section's item.
    pub of: Versions<Vec<usize>>,
    /// The id of each resource in the result, as it is written.
    pub ids: FxHashMap<usize, String>,
    by_id: FxHashMap<(Kind, String), usize>,
    /// The internal resources that one side deleted and the other edited, with the deleted ones that hold them.
    pub contested: FxHashSet<usize>,
}

impl<'m> Items<'m> {
    /// See [`Pairs::trusts_numbers`].
    pub fn new(files: Versions<&'m File<'m>>, trusts_numbers: bool) -> Self {
        let [ours, theirs] = [files.ours, files.theirs].map(|side| {
            let mut pairs = Pairs { trusts_numbers, ..Pairs::new(files.base, side, true) };
            pairs.find_all();
            pairs
        });
        let mut places: Vec<_> = (0..files.base.sections.len())
            .map(|at| Versions {
                base: Some(at),
                ours: ours.old.partners[at],
                theirs: theirs.old.partners[at],
            })
            .collect();
        let mut added = Pairs::new(files.ours, files.theirs, false);
        for (ours, theirs) in places.iter().filter_map(|place| place.ours.zip(place.theirs)) {
            added.join(ours, theirs);
        }
        added.old.is_free.clone_from(&ours.new.is_free);
        added.new.is_free.clone_from(&theirs.new.is_free);
        added.find_all();
        for at in (0..files.ours.sections.len()).filter(|at| ours.new.is_free[*at]) {
            places.push(Versions { base: None, ours: Some(at), theirs: added.old.partners[at] });
        }
        for at in (0..files.theirs.sections.len()).filter(|at| added.new.is_free[*at]) {
            places.push(Versions { base: None, ours: None, theirs: Some(at) });
        }
        let mut of = files.map(|file| vec![0; file.sections.len()]);
        for (item, place) in places.iter().enumerate() {
            for version in Version::ALL {
                if let Some(at) = place[version] {
                    of[version][at] = item;
                }
            }
        }
        let (ids, by_id, contested) = Default::default();
        let mut items = Self { files, places, of, ids, by_id, contested };
        items.assign_ids(Kind::External);
        items.assign_ids(Kind::Internal);
        items.find_contested();
        items
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn place(&self, item: usize, version: Version) -> Option<usize> {
        self.places[item][version]
    }

    pub fn sections(&self, item: usize) -> Versions<Option<&'m Section<'m>>> {
        Versions::from_fn(|version| self.places[item][version].map(|at| &self.files[version].sections[at]))
    }

    /// The same, without implied nodes.
    pub fn written(&self, item: usize) -> Versions<Option<&'m Section<'m>>> {
        self.sections(item).map(|section| section.filter(|section| !section.is_implied))
    }

    pub fn parent(&self, item: usize, version: Version) -> Option<usize> {
        self.sections(item)[version]?.parent.map(|parent| self.of[version][parent])
    }

    /// The nodes that an item's section names in a version.
    pub fn links(&self, item: usize, version: Version) -> impl Iterator<Item = usize> {
        let links =
            self.sections(item)[version].into_iter().flat_map(|section| section.links.iter().flatten());
        links.map(move |node| self.of[version][*node])
    }

    /// The items of a kind that either side has, in their merged order.
    pub fn of_kind(&self, kind: Kind) -> Vec<usize> {
        let lists = Versions::from_fn(|version| {
            Vec::from_iter(self.files[version].of_kind(kind).map(|at| self.of[version][at]))
        });
        merge_order(lists.as_ref().map(Vec::as_slice), Side::Ours).0
    }

    /// The side that still has an item which the other side deleted.
    pub fn keeper(&self, item: usize) -> Option<Side> {
        match self.written(item).map(|section| section.is_some()).all() {
            [true, true, false] => Some(Side::Ours),
            [true, false, true] => Some(Side::Theirs),
            _ => None,
        }
    }

    /// A resource keeps our id, unless only they changed it. Where two want one id, ours keeps it.
    fn assign_ids(&mut self, kind: Kind) {
        let mut all = self.of_kind(kind);
        all.sort_by_key(|item| self.keeper(*item).is_some());
        all.extend(self.files.base.of_kind(kind));
        let written = |items: &Self, item| items.sections(item).map(|section| section?.attribute("id"));
        type Choice<'m> = fn(Versions<Option<&'m str>>) -> Option<&'m str>;
        let choices: [Choice<'m>; 3] = [
            |ids| ids.ours.filter(|_| ids.ours != ids.base || ids.theirs == ids.base),
            |ids| ids.theirs.filter(|_| ids.ours.is_some() || ids.base.is_none()),
            |ids| ids.ours.or(ids.theirs).or(ids.base),
        ];
        for choice in choices {
            for item in &all {
                if let Some(id) = choice(written(self, *item)) {
                    self.claim_id(kind, *item, id);
                }
            }
        }
        let declared = self.files.all().into_iter().flat_map(|file| &file.sections);
        let numbers =
            declared.filter(|section| section.kind == kind).map(|section| section.name.parse::<u32>());
        let (mut number, mut suffixes) = (numbers.flatten().max().map_or(0, u64::from), FxHashMap::default());
        for item in all {
            let old = written(self, item).all().into_iter().flatten().last().unwrap_or("0");
            while !self.ids.contains_key(&item) {
                let id = if let Some(start) = old.strip_suffix('"') {
                    let suffix = suffixes.entry(old).and_modify(|suffix| *suffix += 1).or_insert(2);
                    format!("{start}_{suffix}\"")
                } else {
                    number += 1;
                    number.to_string()
                };
                self.claim_id(kind, item, &id);
            }
        }
    }

    fn claim_id(&mut self, kind: Kind, item: usize, id: &str) {
        if !self.ids.contains_key(&item) && self.resource(kind, parsed(id)).is_none() {
            self.by_id.insert((kind, parsed(id).as_id().into()), item);
            self.ids.insert(item, id.into());
        }
    }

    fn resource(&self, kind: Kind, id: Value<'_>) -> Option<usize> {
        self.by_id.get(&(kind, id.as_id().into())).copied()
    }

    /// The resources that a value of the result uses.
    pub fn used_in(&self, value: &str) -> impl Iterator<Item = usize> {
        uses(value).filter_map(|(kind, id)| self.resource(kind, id))
    }

    /// Whether dropping this value of the result would drop an edit to a resource in it.
    pub fn holds_edit(&self, value: &str) -> bool {
        !self.contested.is_empty() && self.used_in(value).any(|resource| self.contested.contains(&resource))
    }

    /// A version's value with the ids of the result. One that was never declared must not find another resource.
    pub fn renumber<'v>(&self, version: Version, value: &'v str) -> Cow<'v, str> {
        let id = |resource: Option<usize>| self.ids.get(&self.of[version][resource?]).map(String::as_str);
        self.files[version].with_ids(value, |resource| id(resource).unwrap_or("\"(unknown)\""))
    }

    /// Whether a side added an item, or changed anything in it that a person sets.
    pub fn is_edited(&self, item: usize, side: Side) -> bool {
        let (sections, version) = (self.written(item), Version::from(side));
        let (Some(base), Some(new)) = (sections.base, sections[version]) else {
            return sections[version].is_some();
        };
        let content = |version, section: &'m Section<'m>| {
            let is_content = |field: &&Field<'_>| {
                let key = &*field.key;
                !DERIVED.contains(&key)
                    && !["id", "parent"].contains(&key)
                    && !section.kind.links().contains(&key)
            };
            let fields = section.attributes.iter().filter(is_content).chain(&section.properties);
            let mut values: Vec<_> =
                fields.map(|field| (&field.key, self.renumber(version, &field.value))).collect();
            values.sort();
            values
        };
        let values = content(version, new);
        self.parent(item, Version::Base) != self.parent(item, version)
            || values != content(Version::Base, base)
            || values.iter().any(|(_, value)| self.holds_edit(value))
    }

    fn find_contested(&mut self) {
        for side in [Side::Ours, Side::Theirs] {
            let file = self.files[side.into()];
            for at in file.of_kind(Kind::Internal) {
                let item = self.of[side.into()][at];
                if self.keeper(item) == Some(side) && self.is_edited(item, side) {
                    self.contested.insert(item);
                }
            }
        }
    }
}
