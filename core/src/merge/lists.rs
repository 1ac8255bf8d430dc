//! Merges lists whose items have ids.

use std::borrow::Cow;

use gix_imara_diff::Algorithm;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conflict::Extent;
use super::diff3::{Region, diff3};
use super::values::{Merger, Position, merge_presence};
use super::versions::{Side, Versions};
use crate::json::{Json, Operation, Pointer, Value};

pub(crate) struct Items<'v> {
    ids: Vec<Cow<'v, str>>,
    by_id: FxHashMap<Cow<'v, str>, (usize, Value<'v>)>,
}

impl<'v> Items<'v> {
    /// `None` unless every item has an id of its own.
    pub fn new(list: Option<Value<'v>>, key: &str) -> Option<Self> {
        let mut items = Self { ids: Vec::new(), by_id: FxHashMap::default() };
        for (at, item) in list.into_iter().flat_map(Value::items).enumerate() {
            let id = item.field(key).and_then(|id| id.as_str().or_else(|| id.as_number().map(Into::into)))?;
            items.by_id.insert(id.clone(), (at, item)).is_none().then_some(())?;
            items.ids.push(id);
        }
        Some(items)
    }

    pub fn get(&self, id: &str) -> Option<Value<'v>> {
        self.by_id.get(id).map(|(_, item)| *item)
    }

    pub fn index(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).map(|(index, _)| *index)
    }

    pub fn ids(&self, wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        self.ids.iter().map(|id| &**id).filter(|id| wanted(id)).collect()
    }
}

impl Merger<'_> {
    /// `None` if the list has no key, or is not fit to be merged by it.
    pub(super) fn list(
        &mut self,
        at: &Position,
        base: Option<Value<'_>>,
        ours: Value<'_>,
        theirs: Value<'_>,
    ) -> Option<()> {
        let key = self.ours.list_key(&at.pointer)?;
        let (base, ours, theirs) =
            (Items::new(base, &key)?, Items::new(Some(ours), &key)?, Items::new(Some(theirs), &key)?);
        let lists = Versions { base: &base, ours: &ours, theirs: &theirs };
        let item = |pointer: Pointer, id: &str| Position {
            pointer,
            entity: Some(id.into()),
            field: Pointer::root(),
        };

        let mut gone = FxHashSet::default();
        for id in [ours.ids(|id| theirs.get(id).is_none()), theirs.ids(|id| ours.get(id).is_none())].concat()
        {
            let versions = lists.map(|list| list.get(id));
            let conflict = || self.conflict(&item(at.pointer.clone(), id), versions, Extent::Value);
            if merge_presence(versions).unwrap_or_else(conflict).is_none() {
                gone.insert(id);
            }
        }
        let (common, leader) = self.common_order(at, lists);
        let sides = if leader == Side::Ours { [&ours, &theirs] } else { [&theirs, &ours] };
        let [mut first, second] = sides.map(|list| list.ids(|id| !gone.contains(id)));
        if !first.iter().filter(|id| base.get(id).is_some() && sides[1].get(id).is_some()).eq(&common) {
            first = interleave(&common, &first);
        }
        let order = interleave(&first, &second);

        // Whatever is not in the longest run that keeps our order is taken out and put in again.
        let places: Vec<_> = order.iter().filter_map(|id| Some(ours.by_id.get(*id)?.0)).collect();
        let staying = longest_increasing(&places);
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
            } else if self.conflict(&at, versions, Extent::Value).is_some_and(|chosen| chosen.is(theirs)) {
                // Two new things with one id are two things, so they are not blended.
                self.take(&at, ours, theirs);
            }
        }
        Some(())
    }

    /// The merged order of the items that all three have, and the side whose new items go first in each gap.
    fn common_order<'i>(&mut self, at: &Position, lists: Versions<&'i Items<'_>>) -> (Vec<&'i str>, Side) {
        let is_common =
            |id: &str| [lists.base, lists.ours, lists.theirs].iter().all(|list| list.get(id).is_some());
        let orders = lists.map(|list| list.ids(is_common));
        if orders.base == orders.theirs || orders.ours == orders.theirs {
            return (orders.ours, Side::Ours);
        }
        if orders.base == orders.ours {
            return (orders.theirs, Side::Theirs);
        }
        let regions = diff3(orders.as_ref().map(Vec::as_slice), Algorithm::Myers);
        let merged =
            regions.iter().map(Region::clean).collect::<Option<Vec<_>>>().map(|parts| parts.concat());
        // An item that the two sides moved to different places comes out twice.
        let is_permutation = |order: &Vec<&str>| {
            order.len() == orders.base.len() && FxHashSet::from_iter(order).len() == order.len()
        };
        if let Some(order) = merged.filter(is_permutation) {
            return (order, Side::Ours);
        }
        let shown = orders.as_ref().map(|ids| Json::new(ids).ok());
        self.conflict(at, shown.as_ref().map(|ids| ids.as_ref().map(Json::value)), Extent::Order);
        (if self.winner == Side::Ours { orders.ours } else { orders.theirs }, self.winner)
    }
}

/// The ids of `first` in order, with each that only `second` has after its neighbour there and after what only `first`
/// has in that gap.
fn interleave<'a>(first: &[&'a str], second: &[&'a str]) -> Vec<&'a str> {
    let [in_first, in_second] = [first, second].map(FxHashSet::from_iter);
    let (mut followers, mut neighbour) = (FxHashMap::<Option<&str>, Vec<&str>>::default(), None);
    for id in second {
        if in_first.contains(id) {
            neighbour = Some(*id);
        } else {
            followers.entry(neighbour).or_default().push(id);
        }
    }
    let (mut order, mut waiting) = (Vec::new(), followers.remove(&None).unwrap_or_default());
    for id in first {
        if in_second.contains(id) {
            order.extend(std::mem::replace(&mut waiting, followers.remove(&Some(*id)).unwrap_or_default()));
        }
        order.push(*id);
    }
    order.extend(waiting);
    order
}

/// The values of a longest increasing subsequence.
pub(crate) fn longest_increasing(values: &[usize]) -> FxHashSet<usize> {
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, value) in values.iter().enumerate() {
        let length = ends.partition_point(|end| values[*end] < *value);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    std::iter::successors(ends.last().copied(), |at| previous[*at]).map(|at| values[at]).collect()
}
