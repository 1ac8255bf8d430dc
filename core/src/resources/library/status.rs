//! What can be asked of a resource.

use crate::problem::{Code, Error, Problem};
use crate::resources::resource::{Phase, Resource};
use crate::resources::{AnyValue, Key, Library, Name};

/// How far a load has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// There is no value yet.
    Loading,
    /// There is a value. It stays so through a reload, even one that fails.
    Loaded,
    /// There is no value, for these reasons. A change to the file or the mounts, or another load, tries again.
    Failed(Error),
}

/// What keeps a resource alive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Handles to it.
    pub handles: usize,
    /// Internal references that loads added and that have not been released.
    pub internal: usize,
    /// Resources that need it directly.
    pub users: usize,
}

fn combined<'a>(resources: impl Iterator<Item = &'a Resource>) -> Status {
    let (mut any, mut problems) = (false, Vec::new());
    for resource in resources.inspect(|_| any = true).filter(|resource| resource.value.is_none()) {
        if resource.phase != Phase::Idle {
            return Status::Loading;
        }
        problems.extend(resource.error.iter().flat_map(Error::problems).cloned());
    }
    if !any {
        problems.push(Problem::error(Code::MissingFile, "the resource has been destroyed", "Load it again."));
    }
    Error::unless_clean(problems).map_or_else(Status::Failed, |_| Status::Loaded)
}

impl Library {
    /// How far the resource itself has come.
    pub fn status(&self, key: Key) -> Status {
        combined(self.resources.get(&key).into_iter())
    }

    /// How far it has come with all that it needs. It fails only when nothing is left loading, with every reason.
    /// If it was loaded without its dependencies, they don't count.
    pub fn status_with_dependencies(&self, key: Key) -> Status {
        combined(self.closure(key).iter().map(|key| &self.resources[key]))
    }

    /// How many of the resource and its dependencies have loaded or failed, and how many are known so far.
    pub fn progress(&self, key: Key) -> (usize, usize) {
        let all = self.closure(key);
        let is_done = |resource: &Resource| resource.value.is_some() || resource.has_failed();
        (all.iter().filter(|key| is_done(&self.resources[key])).count(), all.len())
    }

    /// The resources whose tasks stand between this one and its rest, reloads included, nearest first. Each will be
    /// [progressed](crate::resources::LibraryChanges::progressed).
    pub fn busy(&self, key: Key, dependencies: bool) -> Vec<Key> {
        let Some(resource) = self.resources.get(&key) else { return Vec::new() };
        let has_task = |resource: &Resource| !matches!(resource.phase, Phase::Idle | Phase::Waiting);
        let (mut keys, counts): (_, &dyn Fn(&Resource) -> bool) = match resource.phase {
            _ if dependencies => (self.closure(key), &has_task),
            Phase::Waiting => (self.closure(key), &Resource::is_being_read),
            _ => (vec![key], &has_task),
        };
        keys.retain(|key| counts(&self.resources[key]));
        keys
    }

    /// The last good value.
    pub fn value(&self, key: Key) -> Option<AnyValue> {
        Some(self.resources.get(&key)?.value.as_ref()?.0.clone())
    }

    /// Why the last load or reload failed, if it did.
    pub fn error(&self, key: Key) -> Option<&Error> {
        self.resources.get(&key)?.error.as_ref()
    }

    /// The resource's name, which is a virtual path wherever it has one.
    pub fn name(&self, key: Key) -> Option<&Name> {
        Some(&self.resources.get(&key)?.name)
    }

    /// The resources that it needs directly, sorted by path.
    pub fn dependencies(&self, key: Key) -> &[Key] {
        self.resources.get(&key).map_or(&[], |resource| &resource.needs)
    }

    /// What a name that the resource's file writes, such as `../models/gate.glb`, stands for. It needs the value.
    pub fn resolve(&self, key: Key, written: &str) -> Option<Name> {
        let (_, contents) = self.resources.get(&key)?.value.as_ref()?;
        Some(contents.name_of(contents.find(written)?))
    }

    /// What keeps it alive. All are 0 once it is gone.
    pub fn counts(&self, key: Key) -> Counts {
        let counts = |resource: &Resource| Counts {
            handles: resource.handles,
            internal: resource.internal_references,
            users: resource.users.len(),
        };
        self.resources.get(&key).map(counts).unwrap_or_default()
    }

    /// Every resource, oldest first.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = (Key, &Name)> {
        self.resources.iter().map(|(key, resource)| (*key, &resource.name))
    }
}
