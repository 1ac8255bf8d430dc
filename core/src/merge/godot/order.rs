//! Merges the order of things that have an identity.

use std::hash::Hash;

use gix_imara_diff::Algorithm;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::merge::diff3::{Region, diff3, hunks};
use crate::merge::versions::{Side, Version, Versions};

/// Returns all that either side lists, and whether the sides disagree about the order, in which case it is `winner`'s.
/// What only one side has stays after its neighbour, or at the end, and ours goes first.
pub(super) fn merge_order<T: Copy + Eq + Hash>(lists: Versions<&[T]>, winner: Side) -> (Vec<T>, bool) {
    if lists.ours == lists.theirs {
        return (lists.ours.to_vec(), false);
    }
    let members = lists.map(|list| FxHashSet::from_iter(list.iter().copied()));
    let is_shared = |each: &T| members.ours.contains(each) && members.theirs.contains(each);
    let shared = lists.map(|list| Vec::from_iter(list.iter().copied().filter(is_shared)));
    let agreed = shared_order(&shared, &members.base);
    let is_conflict = agreed.is_none();
    let frame = agreed.unwrap_or_else(|| shared.side(winner).clone());

    let mut followers = FxHashMap::<Option<T>, Vec<T>>::default();
    for version in [Version::Ours, Version::Theirs] {
        // What the other side moved does not take its new neighbours along.
        let moves = hunks(&shared[version], &frame, Algorithm::Myers);
        let moved: FxHashSet<_> = moves.into_iter().flat_map(|hunk| &shared[version][hunk.old]).collect();
        let mut neighbour = None;
        for each in lists[version] {
            if !is_shared(each) {
                followers.entry(neighbour).or_default().push(*each);
            } else if shared[version].last() == Some(each) {
                neighbour = frame.last().copied();
            } else if !moved.contains(each) {
                neighbour = Some(*each);
            }
        }
    }
    let mut order = followers.remove(&None).unwrap_or_default();
    for each in frame {
        order.push(each);
        order.extend(followers.remove(&Some(each)).unwrap_or_default());
    }
    (order, is_conflict)
}

fn shared_order<T: Copy + Eq + Hash>(shared: &Versions<Vec<T>>, old: &FxHashSet<T>) -> Option<Vec<T>> {
    let keeps_order = |side: &[T]| side.iter().filter(|each| old.contains(each)).eq(&shared.base);
    match (keeps_order(&shared.ours), keeps_order(&shared.theirs)) {
        _ if shared.ours == shared.theirs => return Some(shared.ours.clone()),
        (true, false) => return Some(shared.theirs.clone()),
        (false, true) => return Some(shared.ours.clone()),
        _ => {}
    }
    let regions = diff3(shared.as_ref().map(Vec::as_slice), Algorithm::Myers);
    let order = regions.iter().map(Region::clean).collect::<Option<Vec<_>>>()?.concat();
    // What the two sides moved to different places comes out twice.
    (order.len() == shared.ours.len() && FxHashSet::from_iter(&order).len() == order.len()).then_some(order)
}

/// Lines up three lists by their keys. Returns, in merged order, where each key that a side has is in each list, and
/// whether the sides disagree about that order. A key that is repeated goes with the same repeat.
pub(super) fn align<K: Eq + Hash>(
    keys: &Versions<Vec<K>>,
    winner: Side,
) -> (Vec<Versions<Option<usize>>>, bool) {
    let counted = keys.as_ref().map(|keys| {
        let mut seen = FxHashMap::default();
        Vec::from_iter(
            keys.iter().map(|key| (key, *seen.entry(key).and_modify(|count| *count += 1).or_insert(0))),
        )
    });
    let places = counted.as_ref().map(|keys| FxHashMap::from_iter(keys.iter().zip(0..)));
    let (order, is_conflict) = merge_order(counted.as_ref().map(Vec::as_slice), winner);
    (order.iter().map(|key| places.as_ref().map(|places| places.get(key).copied())).collect(), is_conflict)
}
