//! Makes a merged document valid in favour of one side, where the two sides' changes don't fit together.
//!
//! Only those of the other side's changes are taken back that an error comes from.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lists::Items;
use super::validate::new_findings;
use crate::document::Document;
use crate::json::{Json, Operation, Pointer, Value};
use crate::reference::Finding;

/// Taking one change back can leave another without its footing. Real documents need two or three rounds.
const MAX_ROUNDS: usize = 16;

/// Returns `merged` with no error that `winner` and `loser` both lack, or `None` if no way to that was found.
pub(super) fn repaired(mut merged: Document, winner: &Document, loser: &Document) -> Option<Document> {
    let mut revived = FxHashSet::default();
    for _ in 0..MAX_ROUNDS {
        let errors = new_findings(&merged, [winner, loser]);
        if errors.is_empty() {
            return Some(merged);
        }
        let mut patch = mend_hierarchy(&merged, winner).unwrap_or_default();
        if patch.is_empty() {
            let mut mend =
                Mend { merged: &merged, winner, loser, revived: &mut revived, wanted: Default::default() };
            errors.iter().for_each(|(finding, place, _)| _ = mend.error(finding, &place.pointer));
            patch = mend.patch();
        }
        merged = merged.patched_reversibly(Some(&patch).filter(|patch| !patch.is_empty())?).ok()?.0;
    }
    None
}

fn entities(document: &Document) -> Option<Items<'_>> {
    Items::new(document.value().field("entities"), "id")
        .filter(|_| document.kind().is_some_and(|kind| kind.has_entities()))
}

fn parent_of<'v>(entities: &Items<'v>, id: &str) -> Option<Cow<'v, str>> {
    entities.get(id)?.field("parent")?.as_str().filter(|parent| !parent.is_empty())
}

fn entity_at(index: usize) -> Pointer {
    Pointer::from_iter(["entities"]).child(index)
}

/// What sets the value at `path`, which is there unless `old` is `None`, or removes it.
fn set(path: Pointer, old: Option<Value<'_>>, new: Option<Value<'_>>) -> Operation {
    match (old, new.map(Value::to_json)) {
        (_, None) => Operation::Remove { path },
        (None, Some(value)) => Operation::Add { path, value },
        (Some(_), Some(value)) => Operation::Replace { path, value },
    }
}

/// One step towards a hierarchy in which each entity leads to a top one. First the parents that the loser removed come back.
/// Then a stranded entity gets the winner's parent, and last, one that only the loser has is removed.
fn mend_hierarchy(merged: &Document, winner: &Document) -> Option<Vec<Operation>> {
    let (merged, winner) = (entities(merged)?, entities(winner)?);
    let ids = merged.ids(|_| true);
    let mut missing = FxHashSet::default();
    for id in &ids {
        let mut parent = parent_of(&merged, id);
        while let Some(id) = parent.filter(|id| merged.get(id).is_none() && winner.get(id).is_some()) {
            parent = if missing.insert(id.clone()) { parent_of(&winner, &id) } else { None };
        }
    }
    if !missing.is_empty() {
        let (mut places, mut next) = (Vec::new(), 0);
        for id in winner.ids(|_| true) {
            next = merged.index(id).map_or(next, |index| index + 1);
            if missing.contains(id) {
                places.push((next, id));
            }
        }
        places.sort_by_key(|(index, _)| *index);
        return Some(
            places.into_iter().rev().map(|(index, id)| set(entity_at(index), None, winner.get(id))).collect(),
        );
    }

    let stranded = stranded(&merged, &winner);
    let moved = stranded
        .iter()
        .filter(|id| winner.get(id).is_some() && parent_of(&winner, id) != parent_of(&merged, id));
    let move_back = |id: &&str| {
        let [old, new] = [&merged, &winner].map(|entities| entities.get(id)?.get("parent"));
        Some(set(entity_at(merged.index(id)?).child("parent"), old, new))
    };
    let patch: Vec<_> = moved.filter_map(move_back).collect();
    if !patch.is_empty() {
        return Some(patch);
    }
    let added = stranded.iter().rev().filter(|id| winner.get(id).is_none());
    added.map(|id| Some(Operation::Remove { path: entity_at(merged.index(id)?) })).collect()
}

/// The entities, in order, whose parents lead into a cycle or to one that is gone. What the winner left dangling is not.
fn stranded<'i>(merged: &'i Items<'_>, winner: &Items<'_>) -> Vec<&'i str> {
    let (mut children, mut waiting) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for id in merged.ids(|_| true) {
        match parent_of(merged, id) {
            Some(parent) if merged.get(&parent).is_some() => {
                children.entry(parent.into_owned()).or_default().push(id)
            }
            parent if parent.is_none() || parent == parent_of(winner, id) => waiting.push(id),
            _ => {}
        }
    }
    let mut reached = FxHashSet::default();
    while let Some(id) = waiting.pop() {
        reached.insert(id);
        waiting.extend(children.remove(id).unwrap_or_default());
    }
    merged.ids(|id| !reached.contains(id))
}

/// One round of mending the errors that are not about the hierarchy.
struct Mend<'m, 'd> {
    merged: &'d Document,
    winner: &'d Document,
    loser: &'d Document,
    /// The loser's resources that earlier rounds brought back. If one is missing again, it can't stay.
    revived: &'m mut FxHashSet<String>,
    /// The new value of each place, or `None` to remove it.
    wanted: BTreeMap<Pointer, Option<Value<'d>>>,
}

impl<'d> Mend<'_, 'd> {
    fn error(&mut self, finding: &Finding, at: &Pointer) -> Option<()> {
        let alias = match finding {
            Finding::Alias { scope, .. } => scope.first(),
            _ => None,
        };
        let resource = alias.map(|alias| (alias, Pointer::from_iter(["resources", alias.as_str()])));
        // A resource that is in use stays declared, as in Godot's files.
        if let Some((alias, place)) =
            resource.clone().filter(|(_, place)| self.merged.value().at(place).is_none())
        {
            let is_first = self.wanted.contains_key(&place) || self.revived.insert(alias.to_string());
            let kept = self.winner.value().at(&place).or(self.loser.value().at(&place).filter(|_| is_first));
            if kept.is_some() {
                self.wanted.insert(place, kept);
                return Some(());
            }
        }
        let (place, winning) = self.part_at(at)?;
        if self.merged.value().at(&place) != winning {
            self.wanted.insert(place, winning);
        } else if let Some((_, place)) = resource {
            self.wanted.insert(place.clone(), Some(self.winner.value().at(&place)?));
        }
        Some(())
    }

    /// The component, resource or other part that holds `at`, and the winner's version of it.
    fn part_at(&self, at: &Pointer) -> Option<(Pointer, Option<Value<'d>>)> {
        let steps = at.steps();
        let depth = if steps.first()? == "entities" { 4 } else { 2 };
        let place = Pointer::from_iter(&steps[..depth.min(steps.len())]);
        let value = match place.steps() {
            [list, index, rest @ ..] if list == "entities" => {
                let id = self.merged.value().get(list)?.step(index)?.get("id")?.as_str()?;
                self.winner.entity(&id).and_then(|entity| entity.value().at(&Pointer::from_iter(rest)))
            }
            _ => self.winner.value().at(&place),
        };
        Some((place, value))
    }

    fn patch(self) -> Vec<Operation> {
        let (document, resources) = (self.merged.value(), Pointer::from_iter(["resources"]));
        let mut patch = Vec::new();
        if document.at(&resources).is_none() && self.wanted.keys().any(|place| place.starts_with(&resources))
        {
            let empty = Json::parse("{}").ok();
            patch.extend(empty.map(|value| Operation::Add { path: resources, value }));
        }
        let changes = self.wanted.into_iter().rev().map(|(place, new)| (document.at(&place), place, new));
        patch
            .extend(changes.filter(|(old, _, new)| old != new).map(|(old, place, new)| set(place, old, new)));
        patch
    }
}
