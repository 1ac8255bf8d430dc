//! An animation's tracks, which are written as `tracks/0/path`. The number is no identity: it changes when an earlier track is
//! removed, and both sides take the next one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{Field, value_of};
use crate::merge::versions::{Version, Versions};

/// The key of the field that stands for all tracks among the other properties.
pub(super) const TRACKS: &str = "tracks/";

/// The number of the track that a property belongs to, and the rest of its key.
pub(crate) fn track_of(key: &str) -> Option<(&str, &str)> {
    key.strip_prefix(TRACKS)?.split_once('/').filter(|(number, _)| number.parse::<u32>().is_ok())
}

/// The properties of one track, with no number in their keys.
pub(crate) type Track<'m> = Vec<Field<'m>>;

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

/// A text for each track that it shares with the same track in the other versions.
pub(crate) fn identities(tracks: &Versions<Vec<Track<'_>>>) -> Versions<Vec<String>> {
    let targets = targets(tracks);
    Versions::from_fn(|version| {
        let origins =
            origins([Version::Base, version].map(|version| (&*targets[version], &*tracks[version])));
        targets[version].iter().zip(origins).map(|(target, origin)| format!("{target}{origin:?}")).collect()
    })
}

/// For each track of the second version, its place in the first. Several may have one target, as those that call methods do.
/// Then the unchanged ones are paired first, and the others only if there are as many as before.
fn origins(versions: [(&[String], &[Track<'_>]); 2]) -> Vec<Option<usize>> {
    let mut by_target = FxHashMap::<_, [Vec<usize>; 2]>::default();
    for (half, (targets, _)) in versions.iter().enumerate() {
        targets
            .iter()
            .enumerate()
            .for_each(|(at, target)| by_target.entry(target).or_default()[half].push(at));
    }
    let [(_, old_tracks), (_, new_tracks)] = versions;
    let mut origins = vec![None; new_tracks.len()];
    for [mut old, mut new] in by_target.into_values() {
        if old.len() > 1 || new.len() > 1 {
            let mut by_text = FxHashMap::<_, Vec<_>>::default();
            old.iter().rev().for_each(|at| by_text.entry(text_of(&old_tracks[*at])).or_default().push(*at));
            for at in &new {
                origins[*at] = by_text.get_mut(&text_of(&new_tracks[*at])).and_then(Vec::pop);
            }
            new.retain(|at| origins[*at].is_none());
            old = by_text.into_values().flatten().collect();
            old.sort_unstable();
        }
        if old.len() == new.len() {
            old.into_iter().zip(new).for_each(|(old, new)| origins[new] = Some(old));
        }
    }
    origins
}

pub(super) fn text_of(track: &Track<'_>) -> String {
    track.iter().map(Field::text).collect()
}

/// What each track animates. One that a side only pointed at something else counts as what it animated before.
fn targets(tracks: &Versions<Vec<Track<'_>>>) -> Versions<Vec<String>> {
    let target =
        |track: &Track<'_>| ["type", "path"].map(|key| value_of(track, key).unwrap_or_default()).concat();
    let mut all = tracks.as_ref().map(|tracks| Vec::from_iter(tracks.iter().map(target)));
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
