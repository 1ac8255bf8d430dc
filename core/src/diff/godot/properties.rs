//! Compares the attributes and the properties of two sections.

use std::collections::BTreeMap;

use super::values::{Fields, Pair, by_key};
use crate::diff::report::FieldDiff;
use crate::merge::Versions;
use crate::merge::godot::DERIVED;
use crate::merge::godot::file::{Field, Kind, parsed};
use crate::merge::godot::tracks::{Track, identities, track_of};

/// The old and the new version of a section, by their indices.
pub(super) type Sections = [Option<usize>; 2];

/// Keys with their values.
type Entries<'m> = Vec<(&'m str, &'m str)>;

/// What Godot writes for each track that was left at its defaults.
const TRACK_DEFAULTS: [(&str, &str); 4] =
    [("imported", "false"), ("enabled", "true"), ("interp", "1"), ("loop_wrap", "true")];

fn entries<'m>(fields: &'m [Field<'m>]) -> Entries<'m> {
    fields.iter().map(|field| (&*field.key, &*field.value)).collect()
}

/// Takes an animation's tracks out of its properties, if they are numbered as Godot needs. Their keys stay whole.
fn take_tracks<'m>(properties: &mut Entries<'m>) -> Vec<Entries<'m>> {
    let mut tracks = BTreeMap::<usize, Entries<'m>>::new();
    for (key, value) in properties.iter() {
        if let Some(number) = track_of(key).and_then(|(number, _)| number.parse().ok()) {
            tracks.entry(number).or_default().push((key, value));
        }
    }
    if !tracks.keys().copied().eq(0..tracks.len()) {
        return Vec::new();
    }
    properties.retain(|(key, _)| track_of(key).is_none());
    tracks.into_values().collect()
}

fn key_in_track(key: &str) -> &str {
    track_of(key).map_or(key, |(_, rest)| rest)
}

/// The names in a list whose order does not matter.
fn set_of(value: Option<&str>) -> Vec<String> {
    let mut names = Vec::from_iter(
        parsed(value.unwrap_or_default()).items().iter().map(|name| name.as_id().into_owned()),
    );
    names.sort();
    names
}

impl<'m> Fields<'_, 'm> {
    /// Compares the attributes, apart from those that name or place the section, and those that are `skipped`.
    pub fn attributes(&mut self, sections: Sections, kind: Kind, skipped: &[&str]) {
        let versions = self.versions;
        let lists = [0, 1].map(|at| {
            sections[at].map(|index| entries(&versions[at].section(index).attributes)).unwrap_or_default()
        });
        for (key, values) in by_key(&lists) {
            let is_same = match (kind, key) {
                (Kind::Node, "name" | "parent")
                | (Kind::External | Kind::Internal, "id")
                | (Kind::Connection, "from" | "to" | "signal" | "method")
                | (Kind::Editable, "path") => true,
                (Kind::Node, "groups" | "node_paths") => set_of(values[0]) == set_of(values[1]),
                (Kind::Node, "owner") => {
                    let [old, new] = [0, 1]
                        .map(|at| Some(versions[at].identity(versions[at].section(sections[at]?).links[0]?)));
                    old.is_some() && old == new
                }
                // Godot 4.6 gives one to every node that it saves.
                (Kind::Node, "unique_id") => values.contains(&None),
                _ => DERIVED.contains(&key) && key != "index",
            };
            if !is_same && !skipped.contains(&key) {
                self.compare(key, values, 0);
            }
        }
    }

    pub fn properties(&mut self, sections: Sections) {
        let versions = self.versions;
        let mut lists = [0, 1].map(|at| {
            sections[at].map(|index| entries(&versions[at].section(index).properties)).unwrap_or_default()
        });
        let tracks = lists.each_mut().map(take_tracks);
        for (key, values) in by_key(&lists) {
            self.property(sections, key, [key, key], values);
        }
        if tracks.iter().any(|tracks| !tracks.is_empty()) {
            self.tracks(sections, &tracks);
        }
        // Autoloads start in the order in which they are written.
        let is_autoload = |index| {
            versions[1].section(index).kind == Kind::Settings && versions[1].section(index).name == "autoload"
        };
        if sections[1].is_some_and(is_autoload) {
            self.order("", lists.each_ref().map(|list| list.iter().map(|(key, _)| *key).collect()));
        }
    }

    /// A path that only follows a node to its new name or place has not changed.
    fn property(&mut self, sections: Sections, field: &str, keys: [&str; 2], values: Pair<'_>) {
        if let ([Some(old_section), Some(new_section)], [Some(old), Some(new)]) = (sections, values)
            && old.contains("NodePath")
        {
            let old = self.versions[0].with_nodes(old_section, keys[0], old);
            if self.are_equal([&old, &self.versions[1].with_nodes(new_section, keys[1], new)]) {
                return;
            }
        }
        self.compare(field, values, 0);
    }

    /// Tracks are known by what they animate, since their numbers shift.
    fn tracks(&mut self, sections: Sections, tracks: &[Vec<Entries<'m>>; 2]) {
        let versions = self.versions;
        let [old, new] = [0, 1].map(|at| {
            let field = |(key, value): &(&'m str, &'m str)| {
                let value = sections[at]
                    .map_or((*value).into(), |section| versions[at].with_nodes(section, key, value));
                Field {
                    key: key_in_track(key).into(),
                    value: versions[at].meaning(&value).into(),
                    ..Field::default()
                }
            };
            Vec::from_iter(tracks[at].iter().map(|track| Track::from_iter(track.iter().map(field))))
        });
        let Versions { base, ours, .. } = identities(&Versions { base: old, ours: new, theirs: Vec::new() });
        // Several new tracks may animate one thing.
        let lists = [base, ours].map(|identities| {
            let mut seen = BTreeMap::<String, usize>::new();
            let numbered = |(index, identity): (usize, String)| {
                let count = seen.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
                (format!("{identity}{count}"), index)
            };
            Vec::from_iter(identities.into_iter().enumerate().map(numbered))
        });
        let name = |version: usize, index: usize| {
            let path = tracks[version][index].iter().find(|(key, _)| key_in_track(key) == "path");
            path.and_then(|(_, path)| parsed(path).items().pop())
                .map_or(index.to_string(), |path| path.text.into())
        };
        let rows = by_key(&lists);
        for (_, row) in &rows {
            let version = usize::from(row[1].is_some());
            let field = format!("tracks[{}]", name(version, row[version].unwrap_or_default()));
            self.track(sections, &field, [0, 1].map(|at| Some(&tracks[at][row[at]?])));
        }
        let kept: Vec<_> = rows.iter().filter_map(|(_, [old, new])| old.zip(*new)).collect();
        if !kept.is_sorted() {
            let order = [0, 1].map(|at| {
                Some(Vec::from_iter((0..tracks[at].len()).map(|index| name(at, index))).join(", "))
            });
            self.found.push(FieldDiff::new("tracks (order)", order));
        }
    }

    fn track(&mut self, sections: Sections, field: &str, tracks: [Option<&Entries<'m>>; 2]) {
        let lists = tracks.map(|track| {
            Vec::from_iter(track.into_iter().flatten().map(|entry| (key_in_track(entry.0), *entry)))
        });
        if tracks[1].is_none() {
            let class = lists[0]
                .iter()
                .find(|(key, _)| *key == "type")
                .map_or("".into(), |(_, (_, class))| parsed(class).as_id());
            return self.found.push(FieldDiff::new(field, [Some(format!("{class} track")), None]));
        }
        for (key, row) in by_key(&lists) {
            let (keys, values) =
                (row.map(|entry| entry.map_or("", |(key, _)| key)), row.map(|entry| Some(entry?.1)));
            let is_usual =
                key == "path" || values[1].is_some_and(|value| TRACK_DEFAULTS.contains(&(key, value)));
            if tracks[0].is_some() || !is_usual || lists[1].iter().all(|(key, _)| *key != "type") {
                self.property(sections, &format!("{field}/{key}"), keys, values);
            }
        }
    }
}
