//! The three-way merge of sequences that git uses for lines.

use std::hash::Hash;
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, NoSliderHeuristic, Token};
use rustc_hash::FxHashMap;

use super::versions::Versions;

/// A range of the old sequence, and the range of the new one that takes its place.
#[derive(Clone, Debug)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// What differs between two sequences, in order.
pub(crate) fn hunks<T: Eq + Hash>(old: &[T], new: &[T], algorithm: Algorithm) -> Vec<Hunk> {
    let mut tokens = FxHashMap::default();
    let mut token = |item| {
        let next = Token(tokens.len() as u32);
        *tokens.entry(item).or_insert(next)
    };
    let [old, new] = [old, new].map(|items| items.iter().map(&mut token).collect::<Vec<_>>());
    let mut diff = Diff::default();
    diff.compute_with(algorithm, &old, &new, tokens.len() as u32);
    diff.postprocess_with(&old, &new, NoSliderHeuristic);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Hunk { old: widen(hunk.before), new: widen(hunk.after) }).collect()
}

/// The ranges of all three sequences that each change covers. Hunks of the two sides that overlap in the base are one
/// change, and so are those that only touch if `joins` holds for ours and theirs.
pub(super) fn changes(
    sides: [&[Hunk]; 2],
    joins: impl Fn(&Hunk, &Hunk) -> bool,
) -> Vec<Versions<Range<usize>>> {
    let (mut changes, mut next) = (Vec::new(), [0, 0]);
    // Where a place in the base is in a side, given that it is after the last hunk taken from that side.
    let locate = |side: usize, next: [usize; 2], at: usize| match sides[side][..next[side]].last() {
        Some(last) => at - last.old.end + last.new.end,
        None => at,
    };
    let order = |side: usize, next: [usize; 2]| {
        sides[side].get(next[side]).map(|hunk| (hunk.old.start, hunk.old.end, side))
    };
    while let Some((start, mut end, first)) = [0, 1].into_iter().filter_map(|side| order(side, next)).min() {
        let (starts, taken_from) = ([0, 1].map(|side| locate(side, next, start)), next);
        next[first] += 1;
        let belongs = |side: usize, next: [usize; 2], end: usize| {
            let Some(hunk) = sides[side].get(next[side]) else { return false };
            let other = sides[1 - side][taken_from[1 - side]..next[1 - side]].last();
            let touches = |other: &Hunk| {
                hunk.old.start == other.old.end
                    && if side == 0 { joins(hunk, other) } else { joins(other, hunk) }
            };
            hunk.old.start < end || other.is_some_and(touches)
        };
        while let Some(side) = [0, 1].into_iter().find(|side| belongs(*side, next, end)) {
            end = end.max(sides[side][next[side]].old.end);
            next[side] += 1;
        }
        let [ours, theirs] = [0, 1].map(|side| starts[side]..locate(side, next, end));
        changes.push(Versions { base: start..end, ours, theirs });
    }
    changes
}

/// A stretch of a merged sequence.
pub(super) enum Region<'a, T> {
    Clean(&'a [T]),
    Conflict { ours: &'a [T], theirs: &'a [T] },
}

impl<'a, T> Region<'a, T> {
    pub fn clean(&self) -> Option<&'a [T]> {
        match self {
            Self::Clean(items) => Some(items),
            Self::Conflict { .. } => None,
        }
    }
}

/// Merges three sequences. Changes that overlap or touch conflict, unless they are the same.
pub(super) fn diff3<T: Eq + Hash>(versions: Versions<&[T]>, algorithm: Algorithm) -> Vec<Region<'_, T>> {
    let Versions { base, ours, theirs } = versions;
    let [our_hunks, their_hunks] = [ours, theirs].map(|side| hunks(base, side, algorithm));
    let (mut regions, mut done) = (Vec::new(), 0);
    for change in changes([&our_hunks, &their_hunks], |_, _| true) {
        regions.push(Region::Clean(&base[done..change.base.start]));
        done = change.base.end;
        let (base, ours, theirs) = (&base[change.base], &ours[change.ours], &theirs[change.theirs]);
        regions.push(if base == theirs || ours == theirs {
            Region::Clean(ours)
        } else if base == ours {
            Region::Clean(theirs)
        } else {
            Region::Conflict { ours, theirs }
        });
    }
    regions.push(Region::Clean(&base[done..]));
    regions
}
