//! What keeps a resource alive: a handle, an internal reference, or a living resource that needs it.
//!
//! The last is decided by reaching, not by counting, so resources that name each other still go.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::resources::resource::Resource;
use crate::resources::{EventKind, Key, Library};

impl Library {
    /// Adds a handle, as cloning one or upgrading a weak one does. It is false if the resource is gone.
    pub fn add_handle(&mut self, key: Key) -> bool {
        self.resources.get_mut(&key).map(|resource| resource.handles += 1).is_some()
    }

    /// Releases a handle. It is false if the resource has none.
    pub fn drop_handle(&mut self, key: Key) -> bool {
        self.count_down(key, |resource| &mut resource.handles)
    }

    /// Releases one internal reference. It is false if the resource has none.
    pub fn release(&mut self, key: Key) -> bool {
        self.count_down(key, |resource| &mut resource.internal_references)
    }

    /// Destroys every resource that no handle reaches, whatever its internal references, and says how many.
    pub fn unload_all_unused(&mut self) -> usize {
        let held = self.resources.iter().filter(|(_, resource)| resource.handles > 0).map(|(key, _)| *key);
        let used: FxHashSet<_> = self.reach(held, |resource| &resource.holds, |_| true).into_iter().collect();
        let unused: Vec<_> = self.resources.keys().copied().filter(|key| !used.contains(key)).collect();
        self.destroy(&unused);
        unused.len()
    }

    fn count_down(&mut self, key: Key, count: fn(&mut Resource) -> &mut usize) -> bool {
        let Some(count) = self.resources.get_mut(&key).map(count).filter(|count| **count > 0) else {
            return false;
        };
        *count -= 1;
        self.collect(vec![key]);
        true
    }

    pub(super) fn release_old_dependencies(&mut self, key: Key) {
        let resource = self.resource(key);
        let needs: BTreeSet<_> = resource.needs.iter().copied().collect();
        let old: Vec<_> = resource.holds.difference(&needs).copied().collect();
        resource.holds = needs;
        old.iter().for_each(|need| _ = self.resource(*need).users.remove(&key));
        self.collect(old);
    }

    /// Destroys what has nothing left to keep it, among `starts` and all that they need.
    ///
    /// Everything outside that set was alive and still is, so whatever in it has a user outside stays, with its needs.
    fn collect(&mut self, starts: Vec<Key>) {
        let candidates =
            self.reach(starts, |resource| &resource.holds, |key| !self.resources[&key].is_asked_for());
        let inside: FxHashSet<_> = candidates.iter().copied().collect();
        let is_needed = |key: &Key| self.resources[key].users.iter().any(|user| !inside.contains(user));
        let needed = candidates.iter().copied().filter(is_needed);
        let alive: FxHashSet<_> =
            self.reach(needed, |resource| &resource.holds, |key| inside.contains(&key)).into_iter().collect();
        self.destroy(&Vec::from_iter(candidates.into_iter().filter(|key| !alive.contains(key))));
    }

    fn destroy(&mut self, keys: &[Key]) {
        for key in keys {
            self.emit(EventKind::Destroyed, *key);
            self.remove_name(*key);
            let Some(resource) = self.resources.remove(key) else { continue };
            for need in &resource.holds {
                self.resources.get_mut(need).into_iter().for_each(|need| _ = need.users.remove(key));
            }
            self.changes.progressed.push(*key);
            self.changes.freed.push(Arc::new(resource));
        }
    }

    pub(super) fn remove_name(&mut self, key: Key) {
        let name = &self.resources[&key].name;
        let Some(keys) = self.by_name.get_mut(name) else { return };
        keys.retain(|other| *other != key);
        if keys.is_empty() {
            self.by_name.remove(name);
        }
    }

    /// The resource, and then all that it needs, nearest first.
    pub(super) fn closure(&self, key: Key) -> Vec<Key> {
        self.reach([key], |resource| &resource.needs, |key| self.resources.contains_key(&key))
    }

    fn reach<'a, Edges: IntoIterator<Item = &'a Key>>(
        &'a self,
        starts: impl IntoIterator<Item = Key>,
        edges: impl Fn(&'a Resource) -> Edges,
        enters: impl Fn(Key) -> bool,
    ) -> Vec<Key> {
        let mut seen = FxHashSet::default();
        let mut is_next = |key: &Key| enters(*key) && seen.insert(*key);
        let (mut reached, mut at) = (Vec::from_iter(starts.into_iter().filter(&mut is_next)), 0);
        while let Some(resource) = reached.get(at).map(|key| &self.resources[key]) {
            reached.extend(edges(resource).into_iter().copied().filter(&mut is_next));
            at += 1;
        }
        reached
    }
}
