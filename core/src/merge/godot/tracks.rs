//! Lists that are written as numbered properties, such as an animation's `tracks/0/path`. A number is no identity: it changes
//! when an earlier entry is removed, and both sides take the next one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{Field, value_of};
use crate::merge::versions::{Side, Version, Versions};

/// The key of the field that stands for all tracks among the other properties.
pub(super) const TRACKS: &str = "tracks/";

/// The properties that say how long another such list is.
const COUNTS: [&str; 4] = ["item_count", "tab_count", "point_count", "stream_count"];

/// The number of the track that a property belongs to, and the rest of its key.
pub(super) fn track_of(key: &str) -> Option<(&str, &str)> {
    key.strip_prefix(TRACKS)?.split_once('/').filter(|(number, _)| number.parse::<u32>().is_ok())
}

/// The properties of one track, with no number in their keys.
pub(super) type Track<'m> = Vec<Field<'m>>;

/// Takes the tracks out of `properties`, and leaves an empty field in their place.
pub(super) fn take_tracks<'m>(properties: &mut Vec<Field<'m>>) -> Vec<Track<'m>> {
    let (mut tracks, mut places) = (Vec::<Track<'m>>::new(), FxHashMap::default());
    for mut field in std::mem::take(properties) {
        let Some((number, key)) = track_of(&field.key).filter(|_| field.head.starts_with(&*field.key)) else {
            properties.push(field);
            continue;
        };
        if tracks.is_empty() {
            properties.push(Field { key: TRACKS.into(), ..Field::default() });
        }
        let place = *places.entry(number.to_owned()).or_insert(tracks.len());
        field.head = field.head[field.key.len() - key.len()..].to_owned().into();
        field.key = key.to_owned().into();
        tracks.resize_with(tracks.len().max(place + 1), Vec::new);
        tracks[place].push(field);
    }
    tracks
}

/// What each track animates. One that a side only pointed at something else counts as what it animated before.
pub(super) fn identities(tracks: &Versions<Vec<Track<'_>>>) -> Versions<Vec<String>> {
    let identity =
        |track: &Track<'_>| ["type", "path"].map(|key| value_of(track, key).unwrap_or_default()).concat();
    let mut all = tracks.as_ref().map(|tracks| Vec::from_iter(tracks.iter().map(identity)));
    let old = FxHashSet::from_iter(all.base.clone());
    for version in [Version::Ours, Version::Theirs] {
        let new = FxHashSet::from_iter(all[version].clone());
        for (at, (before, after)) in tracks.base.iter().zip(&tracks[version]).enumerate() {
            let is_same = ["type", "keys"].iter().all(|key| value_of(before, key) == value_of(after, key));
            if is_same && !new.contains(&all.base[at]) && !old.contains(&all[version][at]) {
                all[version][at] = all.base[at].clone();
            }
        }
    }
    all
}

/// The lists, such as a menu's items, in which the two sides' numbers may mean different entries. Each is given as the
/// start of the key that counts it: `item_` for `item_count` and `popup/item_0/text`.
pub(super) fn shifted_lists(properties: &Versions<Vec<Field<'_>>>) -> Vec<String> {
    let values = properties
        .as_ref()
        .map(|fields| FxHashMap::from_iter(fields.iter().map(|field| (&*field.key, &*field.value))));
    let is_shifted = |list: &&str| {
        let counts = values.as_ref().map(|values| values.get(&*format!("{list}count")).copied());
        let entries = properties.as_ref().map(|fields| {
            Vec::from_iter(
                fields
                    .iter()
                    .filter(|field| is_in_list(&field.key, list))
                    .map(|field| (&*field.key, &*field.value)),
            )
        });
        let shifts = |side: Side| {
            let rewrites = |(key, value): &(&str, &str)| values.base.get(key).is_some_and(|old| old != value);
            *counts.side(side) != counts.base
                && (*counts.side(side.other()) != counts.base || entries.side(side).iter().any(rewrites))
        };
        entries.changed_side().is_none() && (shifts(Side::Ours) || shifts(Side::Theirs))
    };
    let keys = properties.ours.iter().chain(&properties.theirs).map(|field| &*field.key);
    let counted = keys.filter(|key| COUNTS.contains(key)).filter_map(|key| key.strip_suffix("count"));
    FxHashSet::from_iter(counted).into_iter().filter(is_shifted).map(Into::into).collect()
}

pub(super) fn is_in_list(key: &str, list: &str) -> bool {
    key.split_once(list)
        .is_some_and(|(_, rest)| rest == "count" || rest.starts_with(|next: char| next.is_ascii_digit()))
}
