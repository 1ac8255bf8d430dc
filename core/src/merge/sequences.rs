//! Merges lists that have no key: diff3 over their items, going into an item that both sides edited.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::conflict::Extent;
use super::diff3::{Hunk, changes};
use super::matching::{Lists, places, similarity};
use super::values::{Merger, Position};
use super::versions::{Side, Versions};
use crate::json::{Json, Operation, Type, Value};

/// Whether lists of numbers are versions of a vector, colour, quaternion or matrix. Half of each side's is nobody's intent.
fn is_vector(lists: Versions<Value<'_>>) -> bool {
    let lengths = lists.map(Value::len).all();
    lengths.iter().all(|length| *length <= 4) || [[9; 3], [12; 3], [16; 3]].contains(&lengths)
}

impl Merger<'_> {
    /// `None` if the list is one value.
    pub(super) fn sequence(&mut self, at: &Position, lists: Versions<Value<'_>>) -> Option<()> {
        if lists.all().into_iter().flat_map(Value::items).all(|item| item.type_of() == Type::Number) {
            return (!is_vector(lists)).then(|| self.numbers(at, lists));
        }
        let mut items = Lists::new(lists);
        let mut edits = items.edits();
        let followed = items.follow_moves(&edits);
        if !followed.is_empty() {
            edits = items.edits();
        }
        let (Lists { values, tokens }, [our_edits, their_edits]) = (items, edits);

        // Where one side inserts next to the other's new items, nothing says which go first or whether they are the same.
        let adds_items = |hunk: &Hunk, items: &[Value<'_>]| match (hunk.old.len(), hunk.new.len()) {
            (1, 1) => similarity(values.base[hunk.old.start], items[hunk.new.start]).unwrap_or(0) == 0,
            (_, added) => added > 0,
        };
        let joins = |ours: &Hunk, theirs: &Hunk| {
            (ours.old.len() != ours.new.len() || theirs.old.len() != theirs.new.len())
                && adds_items(ours, &values.ours)
                && adds_items(theirs, &values.theirs)
        };
        let changes = changes([&our_edits, &their_edits], joins);
        if moves_conflict(&tokens, &changes) {
            self.whole_list_conflict(at, lists);
            return Some(());
        }
        for (_, index, old, new) in followed.into_iter().filter(|(side, ..)| *side == Side::Ours) {
            self.take(&at.child(index), old, new);
        }
        let (mut index, mut ours_done) = (0, 0);
        for change in changes {
            index += change.ours.start - ours_done;
            ours_done = change.ours.end;
            index += self.change(at, index, slices(&values, &change), slices(&tokens, &change));
        }
        Some(())
    }

    /// Merges one run of items, which starts at `index` of the result. Returns how many items it comes to.
    fn change(
        &mut self,
        at: &Position,
        index: usize,
        items: Versions<&[Value<'_>]>,
        tokens: Versions<&[usize]>,
    ) -> usize {
        let Versions { base, ours, theirs } = items;
        if tokens.base == tokens.theirs || tokens.ours == tokens.theirs {
            return ours.len();
        }
        if let ([base], [ours], [theirs]) = (base, ours, theirs)
            && (tokens.base == tokens.ours
                || [ours, theirs].iter().all(|side| similarity(*base, **side).is_some()))
        {
            self.value(&at.child(index), Some(*base), *ours, *theirs);
            return 1;
        }
        let wanted = if tokens.base == tokens.ours {
            theirs
        } else if removes_all(tokens) {
            &[]
        } else {
            let shown = items.map(|items| Json::array(items.iter().copied()).ok());
            self.conflict(at, shown.as_ref().map(|list| list.as_ref().map(Json::value)), Extent::Items);
            if self.winner == Side::Ours {
                return ours.len();
            }
            theirs
        };
        // Additions go first: a list that is emptied on the way would lose its layout.
        for (offset, item) in wanted.iter().enumerate() {
            self.patch.push(Operation::Add { path: at.pointer.child(index + offset), value: item.to_json() });
        }
        self.patch
            .extend(ours.iter().map(|_| Operation::Remove { path: at.pointer.child(index + wanted.len()) }));
        wanted.len()
    }

    fn whole_list_conflict(&mut self, at: &Position, lists: Versions<Value<'_>>) {
        self.conflict(at, lists.map(Some), Extent::Items);
        if self.winner == Side::Theirs {
            self.take(at, lists.ours, lists.theirs);
        }
    }

    /// In a grid of tiles or heights a number's position is its identity, so a diff, which may slide them, won't do.
    fn numbers(&mut self, at: &Position, lists: Versions<Value<'_>>) {
        let Versions { base, ours, theirs } = lists;
        if base.len() != ours.len() || base.len() != theirs.len() {
            return self.whole_list_conflict(at, lists);
        }
        for (index, ((base, ours), theirs)) in base.items().zip(ours.items()).zip(theirs.items()).enumerate()
        {
            if base == theirs || ours == theirs {
                continue;
            }
            let (at, cell) = (at.child(index), Versions { base, ours, theirs }.map(Some));
            if base == ours || self.conflict(&at, cell, Extent::Value).is_some_and(|chosen| chosen.is(theirs))
            {
                self.take(&at, ours, theirs);
            }
        }
    }
}

fn slices<'a, T>(lists: &'a Versions<Vec<T>>, ranges: &Versions<Range<usize>>) -> Versions<&'a [T]> {
    let Versions { base, ours, theirs } = ranges.clone();
    Versions { base: &lists.base[base], ours: &lists.ours[ours], theirs: &lists.theirs[theirs] }
}

/// Whether one side moved an item that the other removed or moved elsewhere, so that it would come back or come twice.
fn moves_conflict(tokens: &Versions<Vec<usize>>, changes: &[Versions<Range<usize>>]) -> bool {
    let places = tokens.as_ref().map(|tokens| places(tokens));
    let mut one_sided =
        changes.iter().map(|change| slices(tokens, change)).flat_map(|Versions { base, ours, theirs }| {
            if base == theirs || ours == theirs {
                ours
            } else if base == ours {
                theirs
            } else {
                &[]
            }
        });
    let mut seen = FxHashSet::default();
    one_sided.any(|token| match places.as_ref().map(|places| places.get(token).map_or(0, Vec::len)).all() {
        [1, 1, 0] | [1, 0, 1] => true,
        [1, 1, 1] => !seen.insert(token),
        _ => false,
    })
}

/// Whether both sides only removed items from a run. Their removals overlap, so together they remove it all.
fn removes_all(tokens: Versions<&[usize]>) -> bool {
    [tokens.ours, tokens.theirs].iter().all(|side| {
        let mut base = tokens.base.iter();
        side.len() < base.len() && side.iter().all(|item| base.any(|old| old == item))
    })
}
