//! Merges one section, field by field.
//!
//! Each version is first put in the result's terms: its ids, names and paths. What still differs was changed by a side.

use rustc_hash::FxHashSet;

use super::disputes::{Disputes, Subject};
use super::file::{Field, Kind, parsed, value_of};
use super::items::{DERIVED, Items};
use super::node_paths::NodePaths;
use super::numbered::{is_in_list, shifted_lists};
use super::order::align;
use super::tracks::{TRACKS, Track, identities, take_tracks, text_of};
use super::tree::Tree;
use super::values::ValueMerge;
use crate::godot::value::escape;
use crate::merge::versions::{Side, Version, Versions};

/// The attributes and the settings that are sets of names.
const SETS: [&str; 6] = [
    "groups",
    "node_paths",
    "enabled",
    "translations",
    "locale/translations",
    "locale/translations_pot_files",
];

/// A section of the result.
#[derive(Default)]
pub(super) struct Merged<'m> {
    pub item: usize,
    pub open: &'m str,
    pub attributes: Vec<Field<'m>>,
    pub close: &'m str,
    pub properties: Vec<Field<'m>>,
}

/// What kind of fields are merged.
#[derive(Clone, Copy)]
struct Context<'c> {
    item: usize,
    kind: Kind,
    is_tag: bool,
    /// Whether a field that only one side has is that side's change. If both sides made the thing, leaving one out is a choice too.
    blends: bool,
    /// See [`shifted_lists`].
    shifted: &'c [String],
}

pub(super) struct SectionMerge<'m> {
    pub items: &'m Items<'m>,
    pub paths: &'m NodePaths<'m>,
    pub tree: Tree<'m>,
    pub disputes: Disputes<'m>,
}

fn set_text(field: &mut Field<'_>, text: &str) {
    if parsed(&field.value).as_id() != text {
        field.value = format!("\"{}\"", escape(text)).into();
    }
}

impl<'m> SectionMerge<'m> {
    /// Merges an item that at least one side has written.
    pub fn section(&mut self, item: usize) -> Merged<'m> {
        let sections = self.items.written(item);
        let Some(model) = sections.ours_or_theirs() else { return Merged::default() };
        let kind = model.kind;
        let mut attributes = Versions::from_fn(|version| self.attributes(item, version));
        let mut properties = Versions::from_fn(|version| self.properties(item, version));
        // Settings that are not written have their defaults, whether or not their section is.
        if (sections.ours.is_none() || sections.theirs.is_none()) && kind != Kind::Settings {
            let side = if sections.ours.is_some() { Side::Ours } else { Side::Theirs };
            let [attributes, properties] =
                [attributes.side_mut(side), properties.side_mut(side)].map(std::mem::take);
            return Merged { item, open: model.open, attributes, close: model.close, properties };
        }
        if kind == Kind::External {
            keep_uid_with_path(&mut attributes);
        }
        let is_thing =
            model.makes_node() || matches!(kind, Kind::Internal | Kind::Resource | Kind::Connection);
        let context =
            Context { item, kind, is_tag: true, blends: sections.base.is_some() || !is_thing, shifted: &[] };
        let attributes = self.fields(context, &attributes);

        let tracks = Versions::from_fn(|version| take_tracks(&mut properties[version]));
        let context = Context { is_tag: false, ..context };
        let mut properties =
            self.fields(Context { shifted: &shifted_lists(&properties), ..context }, &properties);
        let place = properties.iter().position(|field| field.key == TRACKS);
        let place = place.map_or(properties.len()..properties.len(), |at| at..at + 1);
        properties.splice(place, self.tracks(context, &tracks));

        let open = self.layout(item, sections.map(|section| section.map(|section| section.open)));
        let close = self.layout(item, sections.map(|section| section.map(|section| section.close)));
        Merged { item, open, attributes, close, properties }
    }

    /// Merges text that holds no value. Only comments can conflict.
    pub fn layout(&mut self, item: usize, texts: Versions<Option<&'m str>>) -> &'m str {
        let (Some(ours), Some(theirs)) = (texts.ours, texts.theirs) else {
            return texts.ours_or_theirs().unwrap_or_default();
        };
        let side =
            texts.changed_side().unwrap_or_else(|| match [ours, theirs].map(|text| text.contains(';')) {
                [true, true] => {
                    let comments = texts.map(|text| text.map(|text| text.trim().into()));
                    self.disputes.add(item, Subject::Field(";".into(), comments))
                }
                [false, true] => Side::Theirs,
                _ => Side::Ours,
            });
        if side == Side::Ours { ours } else { theirs }
    }

    fn renumbered(&self, version: Version, field: &'m Field<'m>) -> Field<'m> {
        let (key, head) = ((&*field.key).into(), (&*field.head).into());
        Field { key, head, value: self.items.renumber(version, &field.value), ..*field }
    }

    fn attributes(&self, item: usize, version: Version) -> Vec<Field<'m>> {
        let Some(section) = self.items.written(item)[version] else { return Vec::new() };
        let mut fields: Vec<_> =
            section.attributes.iter().map(|field| self.renumbered(version, field)).collect();
        let parent = self.tree.place(item).map(|(parent, _)| self.tree.path(parent));
        if section.kind == Kind::Node && parent.is_some() != section.attribute("parent").is_some() {
            fields.retain(|field| field.key != "parent");
            if parent.is_some() {
                let at = fields.iter().take_while(|field| field.key == "name" || field.key == "type").count();
                fields.insert(
                    at,
                    Field { key: "parent".into(), lead: " ", head: "parent=".into(), ..Field::default() },
                );
            }
        }
        for field in &mut fields {
            let link = section
                .kind
                .links()
                .iter()
                .position(|key| field.key == *key)
                .and_then(|at| section.links[at]);
            let text = match (section.kind, &*field.key) {
                (Kind::External | Kind::Internal, "id") => {
                    field.value = self.items.ids[&item].as_str().into();
                    continue;
                }
                (Kind::Node, "name") => self.tree.name(item).map(Into::into),
                (Kind::Node, "parent") => parent.clone(),
                (Kind::Node, "index") => self.tree.indices.get(&item).map(ToString::to_string),
                _ => link
                    .map(|at| self.items.of[version][at])
                    .filter(|node| self.tree.has(*node))
                    .map(|node| self.tree.path(node)),
            };
            if let Some(text) = text {
                set_text(field, &text);
            }
        }
        fields
    }

    fn properties(&self, item: usize, version: Version) -> Vec<Field<'m>> {
        let written = self.items.written(item)[version].into_iter().flat_map(|section| &section.properties);
        let mut fields: Vec<_> = written.map(|field| self.renumbered(version, field)).collect();
        fields.iter_mut().for_each(|field| self.paths.follow_moves(item, version, field, &self.tree));
        fields
    }

    fn fields(&mut self, context: Context<'_>, lists: &Versions<Vec<Field<'m>>>) -> Vec<Field<'m>> {
        if lists.ours == lists.theirs {
            return lists.ours.clone();
        }
        let keys = lists.as_ref().map(|fields| Vec::from_iter(fields.iter().map(|field| &*field.key)));
        let mut merged = Vec::new();
        for row in align(&keys, Side::Ours).0 {
            let fields = Versions::from_fn(|version| row[version].map(|at| &lists[version][at]));
            let Some(model) = fields.ours_or_theirs() else { continue };
            let values = fields.map(|field| field.map(|field| &*field.value));
            if let Some(value) = self.value(context, &model.key, values) {
                let lead = self.layout(context.item, fields.map(|field| field.map(|field| field.lead)));
                let tail = self.layout(context.item, fields.map(|field| field.map(|field| field.tail)));
                merged.push(Field {
                    key: model.key.clone(),
                    lead,
                    head: model.head.clone(),
                    value: value.into(),
                    tail,
                });
            }
        }
        merged
    }

    fn value(&mut self, context: Context<'_>, key: &str, values: Versions<Option<&str>>) -> Option<String> {
        let mut merge = ValueMerge::new(self.items, self.disputes.winner);
        let is_clash = !context.blends || context.shifted.iter().any(|list| is_in_list(key, list));
        let value = if values.ours == values.theirs || key == TRACKS {
            values.ours_or_theirs().map(Into::into)
        } else if context.is_tag && DERIVED.contains(&key) {
            values.side(values.changed_side().unwrap_or(Side::Ours)).map(Into::into)
        } else if context.kind == Kind::Header && key == "format" {
            [values.ours, values.theirs]
                .into_iter()
                .flatten()
                .max_by_key(|format| format.parse::<u32>().ok())
                .map(Into::into)
        } else if SETS.contains(&key)
            && (context.is_tag || context.kind == Kind::Settings)
            && values.ours_or_theirs().is_some_and(|value| value.ends_with([']', ')']))
        {
            merge.set(values)
        } else if is_clash {
            merge.conflict(values)
        } else {
            merge.merge(values, 0)
        };
        if merge.has_conflict {
            self.disputes
                .add(context.item, Subject::Field(key.into(), values.map(|value| value.map(Into::into))));
        }
        value
    }

    /// Returns the properties of the merged tracks. Each key starts with what its track animates.
    fn tracks(&mut self, context: Context<'_>, tracks: &Versions<Vec<Track<'m>>>) -> Vec<Field<'m>> {
        let (mut fields, mut number, identities) = (Vec::new(), 0, identities(tracks));
        for row in align(&identities, Side::Ours).0 {
            let versions = Versions::from_fn(|version| row[version].map(|at| &tracks[version][at]));
            let identity = Versions::from_fn(|version| row[version].map(|at| &identities[version][at]));
            let identity = identity.ours_or_theirs().cloned().unwrap_or_default();
            let track = if versions.ours.is_some() && versions.theirs.is_some() {
                let context = Context { blends: versions.base.is_some(), ..context };
                self.fields(context, &versions.map(|track| track.cloned().unwrap_or_default()))
            } else {
                let texts = versions.map(|track| track.map(text_of));
                let merge = ValueMerge::new(self.items, self.disputes.winner);
                let side = merge.changed_side(texts.as_ref().map(Option::as_deref)).unwrap_or_else(|| {
                    let paths = versions.map(|track| Some(value_of(track?, "path")?.into()));
                    self.disputes.add(context.item, Subject::Field("tracks".into(), paths))
                });
                let Some(track) = versions.side(side) else { continue };
                track.to_vec()
            };
            fields.extend(track.into_iter().map(|field| Field {
                key: format!("{identity}{}", field.key).into(),
                head: format!("{TRACKS}{number}/{}", field.head).into(),
                ..field
            }));
            number += 1;
        }
        fields
    }
}

/// A uid wins over a path. So if one side gave a resource another path and uid, the other's uid, which is the old file's, must go.
fn keep_uid_with_path(attributes: &mut Versions<Vec<Field<'_>>>) {
    let [paths, uids] = ["path", "uid"].map(|key| attributes.as_ref().map(|fields| value_of(fields, key)));
    let mover = paths.changed_side().filter(|_| paths.ours != paths.theirs);
    if let Some(mover) = mover.filter(|side| uids.base.is_none() || *uids.side(*side) != uids.base) {
        *attributes.side_mut(mover.other()) = attributes.base.clone();
    }
}

/// Gives a new `unique_id` to each node of theirs that has the id of another node.
pub(super) fn separate_unique_ids(items: &Items<'_>, nodes: &mut [Merged<'_>]) {
    let id_of = |node: &Merged<'_>| {
        let is_own = items.written(node.item).ours_or_theirs()?.makes_node();
        value_of(&node.attributes, "unique_id")?.parse::<u32>().ok().filter(|_| is_own)
    };
    let mut taken = FxHashSet::from_iter(nodes.iter().filter_map(id_of));
    let is_ours = |node: &Merged<'_>| {
        let ours = items.written(node.item).ours;
        ours.is_some_and(|ours| ours.attribute("unique_id") == value_of(&node.attributes, "unique_id"))
    };
    let ours = FxHashSet::from_iter(nodes.iter().filter(|node| is_ours(node)).filter_map(id_of));
    let mut next = 0;
    for node in nodes {
        let Some(id) = id_of(node).filter(|id| ours.contains(id) && !is_ours(node)) else { continue };
        next = next.max(id);
        while !taken.insert(next) {
            next = next % i32::MAX.unsigned_abs() + 1;
        }
        for field in node.attributes.iter_mut().filter(|field| field.key == "unique_id") {
            field.value = next.to_string().into();
        }
    }
}
