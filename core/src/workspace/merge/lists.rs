//! Merges lists whose items have ids.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::conflict::Extent;
use super::values::{At, Merger, survivor};
use super::{Side, Versions};
use crate::json::{Json, Operation, Pointer, Value};

struct Items<'v> {
    ids: Vec<Cow<'v, str>>,
    by_id: FxHashMap<Cow<'v, str>, (usize, Value<'v>)>,
}

impl<'v> Items<'v> {
    /// `None` unless every item has an id of its own.
    fn new(list: Option<Value<'v>>, key: &str) -> Option<Self> {
        let mut items = Self { ids: Vec::new(), by_id: FxHashMap::default() };
        for (at, item) in list.into_iter().flat_map(Value::items).enumerate() {
            let id = item.field(key).and_then(|id| id.as_str().or_else(|| id.as_number().map(Into::into)))?;
            items.by_id.insert(id.clone(), (at, item)).is_none().then_some(())?;
            items.ids.push(id);
        }
        Some(items)
    }

    fn get(&self, id: &str) -> Option<Value<'v>> {
        self.by_id.get(id).map(|(_, item)| *item)
    }

    fn ids(&self, wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        self.ids.iter().map(|id| &**id).filter(|id| wanted(id)).collect()
    }
}

impl Merger<'_> {
    /// `None` if the list has no key, or is not fit to be merged by it.
    pub(super) fn list(
        &mut self,
        at: &At,
        base: Option<Value<'_>>,
        ours: Value<'_>,
        theirs: Value<'_>,
    ) -> Option<()> {
        let key = self.ours.list_key(&at.pointer)?;
        let (base, ours, theirs) =
            (Items::new(base, &key)?, Items::new(Some(ours), &key)?, Items::new(Some(theirs), &key)?);
        let lists = Versions { base: &base, ours: &ours, theirs: &theirs };
        let item =
            |pointer: Pointer, id: &str| At { pointer, entity: Some(id.into()), field: Pointer::root() };

        let mut gone = FxHashSet::default();
        for id in [ours.ids(|id| theirs.get(id).is_none()), theirs.ids(|id| ours.get(id).is_none())].concat()
        {
            let versions = lists.map(|list| list.get(id));
            let conflict = || self.conflict(&item(at.pointer.clone(), id), versions, Extent::Value);
            if survivor(versions).unwrap_or_else(conflict).is_none() {
                gone.insert(id);
            }
        }
        let (first, second) =
            if self.leader(at, lists) == Side::Ours { (&ours, &theirs) } else { (&theirs, &ours) };
        let order = interleave(first, second, &gone);

        // Whatever is not in the longest run that keeps our order is taken out and put in again.
        let places: Vec<_> = order.iter().filter_map(|id| Some(ours.by_id.get(*id)?.0)).collect();
        let staying = longest_rising(&places);
        let leaving = (0..ours.ids.len()).rev().filter(|index| !staying.contains(index));
        self.patch.extend(leaving.map(|index| Operation::Remove { path: at.pointer.child(index) }));
        for (index, id) in order.into_iter().enumerate() {
            let versions = lists.map(|list| list.get(id));
            if ours.by_id.get(id).is_none_or(|(was, _)| !staying.contains(was)) {
                let value = versions.ours.or(versions.theirs)?.to_json();
                self.patch.push(Operation::Add { path: at.pointer.child(index), value });
            }
            let (Some(ours), Some(theirs)) = (versions.ours, versions.theirs) else { continue };
            if versions.base == Some(theirs) || ours == theirs {
                continue;
            }
            let at = item(at.pointer.child(index), id);
            if versions.base.is_some() {
                self.value(&at, versions.base, ours, theirs);
            } else if self.conflict(&at, versions, Extent::Value).is_some_and(|it| it.is(theirs)) {
                // Two new things with one id are two things, so they are not blended.
                self.take(&at, ours, theirs);
            }
        }
        Some(())
    }

    /// The side whose order counts for the items that all three have.
    fn leader(&mut self, at: &At, lists: Versions<&Items<'_>>) -> Side {
        let is_common =
            |id: &str| [lists.base, lists.ours, lists.theirs].iter().all(|list| list.get(id).is_some());
        let orders = lists.map(|list| list.ids(is_common));
        if orders.base == orders.theirs || orders.ours == orders.theirs {
            return Side::Ours;
        }
        if orders.base == orders.ours {
            return Side::Theirs;
        }
        let Versions { base, ours, theirs } = &orders.map(|ids| Json::new(&ids).ok());
        self.conflict(
            at,
            Versions { base, ours, theirs }.map(|it| it.as_ref().map(Json::value)),
            Extent::Order,
        );
        self.winner
    }
}

/// The ids of `first` in order, with each that only `second` has after its neighbour there and after what only `first`
/// has in that gap.
fn interleave<'a>(first: &'a Items<'_>, second: &'a Items<'_>, gone: &FxHashSet<&str>) -> Vec<&'a str> {
    let (mut followers, mut neighbour) = (FxHashMap::<Option<&str>, Vec<&str>>::default(), None);
    for id in second.ids(|id| !gone.contains(id)) {
        match first.get(id) {
            Some(_) => neighbour = Some(id),
            None => followers.entry(neighbour).or_default().push(id),
        }
    }
    let (mut order, mut waiting) = (Vec::new(), followers.remove(&None).unwrap_or_default());
    for id in first.ids(|id| !gone.contains(id)) {
        if second.get(id).is_some() {
            order.extend(std::mem::replace(&mut waiting, followers.remove(&Some(id)).unwrap_or_default()));
        }
        order.push(id);
    }
    order.extend(waiting);
    order
}

/// The values of a longest rising subsequence.
fn longest_rising(values: &[usize]) -> FxHashSet<usize> {
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, value) in values.iter().enumerate() {
        let length = ends.partition_point(|end| values[*end] < *value);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    std::iter::successors(ends.last().copied(), |at| previous[*at]).map(|at| values[at]).collect()
}
