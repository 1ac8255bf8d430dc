//! Works out what each side did to a list with no key: which items it kept, edited, moved, added and removed.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use gix_imara_diff::Algorithm;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::diff3::{Hunk, hunks};
use super::ids::ID_KEYS;
use super::versions::{Side, Versions};
use crate::json::{Type, Value};

/// How many items ahead an edited item's new version is looked for.
const LOOKAHEAD: usize = 8;

/// An item that can be hashed. Items that mean the same are equal, whatever their layout.
#[derive(PartialEq)]
struct Item<'v> {
    fingerprint: u64,
    value: Value<'v>,
}

impl Eq for Item<'_> {}

impl Hash for Item<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.fingerprint);
    }
}

/// A hash that values share if they mean the same.
pub(crate) fn fingerprint(value: Value<'_>) -> u64 {
    let hasher = FxBuildHasher;
    match value.type_of() {
        Type::Null | Type::Bool => hasher.hash_one(value.as_bool()),
        // Adding zero makes -0 into 0.
        Type::Number => hasher.hash_one(value.as_f64().map(|number| (number + 0.0).to_bits())),
        Type::String => hasher.hash_one(value.as_str()),
        Type::Array => value.items().fold(1, |sum, item| hasher.hash_one((sum, fingerprint(item)))),
        Type::Object => value
            .members()
            .map(|(key, member)| hasher.hash_one((key, fingerprint(member))))
            .fold(2, u64::wrapping_add),
    }
}

/// The three lists' items, and for each a number that equal items share.
pub(super) struct Lists<'v> {
    pub values: Versions<Vec<Value<'v>>>,
    pub tokens: Versions<Vec<usize>>,
}

impl<'v> Lists<'v> {
    pub fn new(lists: Versions<Value<'v>>) -> Self {
        let values = lists.map(|list| list.items().collect::<Vec<_>>());
        // Each distinct item gets a number, so that the diff compares no values.
        #[expect(
            clippy::mutable_key_type,
            reason = "a value's only mutable part is a cache, which is not hashed"
        )]
        let mut numbers = FxHashMap::default();
        let mut number = |value| {
            let next = numbers.len();
            *numbers.entry(Item { fingerprint: fingerprint(value), value }).or_insert(next)
        };
        let tokens = values.as_ref().map(|list| list.iter().copied().map(&mut number).collect::<Vec<_>>());
        Self { values, tokens }
    }

    /// What we and they did to the base.
    pub fn edits(&self) -> [Vec<Hunk>; 2] {
        [Side::Ours, Side::Theirs].map(|side| {
            let hunks = hunks(&self.tokens.base, self.tokens.side(side), Algorithm::Myers);
            hunks
                .into_iter()
                .flat_map(|hunk| split(hunk, &self.values.base, self.values.side(side)))
                .collect()
        })
    }

    /// Where one side moved an item and the other edited it, makes that edit in the base and in the moved item, which
    /// leaves only the move. Returns the side, index, old value and new value of each such item.
    pub fn follow_moves(&mut self, edits: &[Vec<Hunk>; 2]) -> Vec<(Side, usize, Value<'v>, Value<'v>)> {
        let places = self.tokens.as_ref().map(|tokens| places(tokens));
        let mut followed = Vec::new();
        for (mover, moves, edits) in
            [(Side::Ours, &edits[0], &edits[1]), (Side::Theirs, &edits[1], &edits[0])]
        {
            let arrivals: FxHashSet<_> = moves.iter().flat_map(|hunk| hunk.new.clone()).collect();
            for edit in edits.iter().filter(|hunk| hunk.old.len() == 1 && hunk.new.len() == 1) {
                let (from, editor) = (edit.old.start, mover.other());
                let (old, new) = (self.values.base[from], self.values.side(editor)[edit.new.start]);
                let (old_token, new_token) =
                    (self.tokens.base[from], self.tokens.side(editor)[edit.new.start]);
                if let Some(&[to]) = places.side(mover).get(&old_token).map(Vec::as_slice)
                    && arrivals.contains(&to)
                    && places.base.get(&old_token).is_some_and(|found| found.len() == 1)
                    && !places.side(editor).contains_key(&old_token)
                    && !places.base.contains_key(&new_token)
                    && !places.side(mover).contains_key(&new_token)
                    && similarity(old, new).is_some_and(|kept| kept > 0 || old.is_empty())
                {
                    (self.values.base[from], self.values.side_mut(mover)[to]) = (new, new);
                    (self.tokens.base[from], self.tokens.side_mut(mover)[to]) = (new_token, new_token);
                    followed.push((mover, to, old, new));
                }
            }
        }
        followed
    }
}

/// What was done to `old` to make `new`. An item that was edited has a hunk of its own.
pub(crate) fn edits(old: Value<'_>, new: Value<'_>) -> Vec<Hunk> {
    let [edits, _] = Lists::new(Versions { base: old, ours: new, theirs: old }).edits();
    edits
}

/// The indices at which each token is.
pub(super) fn places(tokens: &[usize]) -> FxHashMap<usize, Vec<usize>> {
    let mut places = FxHashMap::<_, Vec<_>>::default();
    tokens.iter().enumerate().for_each(|(index, token)| places.entry(*token).or_default().push(index));
    places
}

/// How many entries `new` has kept of `old`, or `None` if it can't be an edit of it.
pub(super) fn similarity(old: Value<'_>, new: Value<'_>) -> Option<usize> {
    if old.type_of() != new.type_of() {
        return None;
    }
    let ids = ID_KEYS.iter().find_map(|key| old.field(key).zip(new.field(key)));
    if ids.is_some_and(|(old_id, new_id)| old_id != new_id) {
        return None;
    }
    Some(match old.type_of() {
        Type::Object => old.members().filter(|(key, member)| new.get(key) == Some(*member)).count(),
        _ => old.items().zip(new.items()).filter(|(old, new)| old == new).count(),
    })
}

/// Splits a hunk into one for each item that was edited, and others for the items that were added or removed between them.
fn split(hunk: Hunk, old: &[Value<'_>], new: &[Value<'_>]) -> Vec<Hunk> {
    let (mut parts, mut rest) = (Vec::new(), hunk.clone());
    let mut push = |old: Range<usize>, new: Range<usize>| {
        if old.len() == new.len() {
            parts.extend(old.zip(new).map(|(old, new)| Hunk { old: old..old + 1, new: new..new + 1 }));
        } else {
            parts.push(Hunk { old, new });
        }
    };
    let score = |from: usize, to: usize| similarity(old[from], new[to]).unwrap_or(0);
    for from in hunk.old.clone() {
        // Of equal candidates the first wins.
        let candidates = rest.new.clone().take(LOOKAHEAD).rev().map(|to| (score(from, to), to));
        let Some((best @ 1.., to)) = candidates.max_by_key(|(score, _)| *score) else { continue };
        if (from + 1..hunk.old.end).take(LOOKAHEAD).all(|rival| score(rival, to) <= best) {
            push(rest.old.start..from, rest.new.start..to);
            push(from..from + 1, to..to + 1);
            (rest.old.start, rest.new.start) = (from + 1, to + 1);
        }
    }
    push(rest.old, rest.new);
    parts
}
