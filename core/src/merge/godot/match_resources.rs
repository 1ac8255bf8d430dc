//! Recognises a resource in another version, where it may have another id.

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{Kind, parsed, uses};
use super::pairs::{Half, Pairs};
use crate::godot::value::Atom;
use crate::reference::Uid;

/// Godot 4 gives a resource a random id and keeps it. Godot 3 counts, and gives the numbers out again.
fn has_lasting_id(half: &Half<'_>, index: usize) -> bool {
    half.trusts_ids && half.section(index).name.parse::<u64>().is_err()
}

fn uid(half: &Half<'_>, index: usize) -> Option<u64> {
    Uid::parse(&parsed(half.section(index).attribute("uid")?).as_str()?).map(Uid::bits)
}

/// A file's name without what a change of naming style alters, as from `BigTree.png` to `big_tree.png`.
fn plain_name(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The internal resources that a section uses. Each comes with its property's key, and its key in a dictionary.
fn slots(half: &Half<'_>, owner: usize) -> FxHashMap<(String, String), Vec<usize>> {
    let mut slots = FxHashMap::<_, Vec<_>>::default();
    for field in &half.section(owner).properties {
        let mut label = "";
        for atom in parsed(&field.value).atoms() {
            match atom {
                Atom::String(text) => label = text.text,
                Atom::SubResource(id) => {
                    let slot = slots.entry((field.key.to_string(), label.into())).or_default();
                    slot.extend(half.file.resource(Kind::Internal, id));
                }
                _ => {}
            }
        }
    }
    slots
}

impl<'m> Pairs<'m> {
    pub fn external_resources(&mut self) {
        let all = self.of_kind(Kind::External);
        let path = |half: &Half<'m>, index| half.section(index).attribute("path");
        self.in_order(&all, |half, index| {
            Some((uid(half, index), path(half, index), &half.section(index).name))
        });
        self.in_order(&all, |half, index| Some((uid(half, index), path(half, index))));
        self.in_order(&all, uid);
        self.in_order(&all, path);
        if !self.is_history {
            return;
        }
        // With no uid to go by, a file that was moved keeps its id. So may another that took its place, if ids don't last.
        let moved = self.unique(&all, |half, index| {
            let is_trusted = self.trusts_numbers || has_lasting_id(half, index);
            let name = if is_trusted { None } else { Some(plain_name(path(half, index)?)) };
            Some((&half.section(index).name, half.class(index), name))
        });
        for (old, new) in moved {
            if uid(&self.old, old).is_none() || uid(&self.new, new).is_none() {
                self.join(old, new);
            }
        }
    }

    /// Two sides may give one id to different things, so only an id that the base has counts.
    pub fn internal_resources_by_id(&mut self) {
        if self.is_history {
            self.in_order(&self.of_kind(Kind::Internal), |half, index| {
                has_lasting_id(half, index).then(|| (&half.section(index).name, half.class(index)))
            });
        }
    }

    pub fn number_resources(&mut self) {
        let mut numbers = FxHashMap::default();
        for (half, is_old) in [(&mut self.old, true), (&mut self.new, false)] {
            let file = half.file;
            for index in file.of_kind(Kind::External).chain(file.of_kind(Kind::Internal)) {
                let identity = match half.partners[index] {
                    Some(partner) => vec![(if is_old { index } else { partner }).to_string()],
                    None => {
                        let path = half.section(index).attribute("path").unwrap_or_default();
                        [vec![half.class(index), path.into()], half.properties(index, |_| true)].concat()
                    }
                };
                let next = numbers.len() + 1;
                half.numbers[index] = *numbers.entry(identity).or_insert(next);
            }
        }
    }

    /// Finds the internal resources whose ids say nothing, by who uses them and by their content.
    pub fn internal_resources_by_use(&mut self) {
        let (all, file) = (self.of_kind(Kind::Internal), self.old.file);
        self.in_order(&self.of_kind(Kind::Resource), |_, _| Some(()));
        let owners: Vec<_> = file.of_kind(Kind::Node).chain(file.of_kind(Kind::Resource)).collect();
        // Unchanged ones go first, so that an edited copy does not pass for the resource that it was made from.
        for allows_edits in [false, true] {
            owners.iter().for_each(|owner| self.used_by(*owner, allows_edits));
        }
        // A resource is declared before its users.
        let follow_uses =
            |pairs: &mut Self| all[0].iter().rev().for_each(|owner| pairs.used_by(*owner, true));
        follow_uses(self);
        if !self.is_history {
            return self.in_order(&all, |half, index| {
                has_lasting_id(half, index).then(|| (&half.section(index).name, half.numbers[index]))
            });
        }
        let by_content = |half: &Half<'_>, index| (!has_lasting_id(half, index)).then(|| half.numbers[index]);
        for (old, new) in self.unique(&all, by_content) {
            self.join(old, new);
        }
        follow_uses(self);
        let unused = [(&self.old, &all[0]), (&self.new, &all[1])].map(|(half, declared)| {
            let fields = half.file.sections.iter().flat_map(|section| &section.properties);
            let ids = fields.flat_map(|field| uses(&field.value));
            let used: FxHashSet<_> = ids.filter_map(|(kind, id)| half.file.resource(kind, id)).collect();
            declared.iter().copied().filter(|index| !used.contains(index)).collect()
        });
        self.in_order(&unused, |half, index| Some((&half.section(index).name, half.class(index))));
        if self.old.is_lenient {
            self.in_order(&all, |half, index| Some(half.numbers[index]));
        }
    }

    /// Pairs what `owner` uses with what its counterpart uses in the same place.
    fn used_by(&mut self, owner: usize, allows_edits: bool) {
        let Some(partner) = self.old.partners[owner] else { return };
        let mut new_slots = slots(&self.new, partner);
        let mut old_slots = Vec::from_iter(slots(&self.old, owner));
        old_slots.sort();
        for (slot, old) in old_slots {
            let used = [old, new_slots.remove(&slot).unwrap_or_default()];
            self.in_order(&used, |half, index| Some(half.numbers[index]));
            if !(allows_edits && self.is_history) {
                continue;
            }
            for [old, new] in self.groups(&used, |half, index| Some(half.class(index))) {
                let is_same_count = old.len() == new.len();
                for (old, new) in old.into_iter().zip(new) {
                    let ids_differ = has_lasting_id(&self.old, old) && has_lasting_id(&self.new, new);
                    if is_same_count && (self.old.is_lenient || !ids_differ) {
                        self.join(old, new);
                    }
                }
            }
        }
    }
}
