use std::any::{Any, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::{Arc, Weak};
use std::time::Duration;

use scenekeep_core::resources::{AnyValue, Counts, Key, Library, LoadOptions, Name, Status};
use scenekeep_core::{Code, Error, Problem, Result};

use super::shared::Shared;

/// The type of a handle whose value may be of any type. Waiting for one returns this, and [`Handle::value`] the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Untyped;

/// Keeps a resource and all that it needs alive. It is valid at once, and stays so through reloads.
///
/// `handle.await` does what [`wait`](Self::wait) does, on any executor.
///
/// ```
/// use scenekeep::document::Document;
/// use scenekeep::resources::{Resources, Texture};
///
/// # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
/// let resources = Resources::new();
/// resources.mount_folder("/", project)?;
/// let terrain = resources.load::<Document>("terrain/hills.terrain");
/// let name = terrain.wait()?.value().get("heightmap").and_then(|name| name.as_str()).unwrap().into_owned();
/// let heights = terrain.dependency::<Texture>(&name).unwrap();
/// assert_eq!(heights.get().unwrap().width(), 65);
/// # Ok::<(), scenekeep::Error>(())
/// ```
pub struct Handle<T> {
    pub(super) shared: Arc<Shared>,
    key: Key,
    value: PhantomData<fn() -> T>,
}

/// Names a resource without keeping it alive.
pub struct WeakHandle<T> {
    shared: Weak<Shared>,
    key: Key,
    value: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    /// Takes over a handle that the library has counted.
    pub(super) fn adopt(shared: &Arc<Shared>, key: Key) -> Self {
        Self { shared: shared.clone(), key, value: PhantomData }
    }

    pub(super) fn add(shared: &Arc<Shared>, key: Key) -> Option<Self> {
        let is_alive = shared.lock().library.add_handle(key);
        is_alive.then(|| Self::adopt(shared, key))
    }

    /// What events call the resource.
    pub fn key(&self) -> Key {
        self.key
    }

    /// The resource's name, which is a virtual path wherever it has one.
    pub fn name(&self) -> Name {
        self.shared.read(|library| library.name(self.key).cloned()).expect("a handle keeps its resource")
    }

    /// How far the resource itself has come.
    pub fn status(&self) -> Status {
        self.shared.read(|library| library.status(self.key))
    }

    /// How far it has come with all that it needs. It fails only when nothing is left loading, with every reason.
    pub fn status_with_dependencies(&self) -> Status {
        self.shared.read(|library| library.status_with_dependencies(self.key))
    }

    /// Whether it has a value.
    pub fn is_loaded(&self) -> bool {
        self.status() == Status::Loaded
    }

    /// Whether it and all that it needs have values.
    pub fn is_loaded_with_dependencies(&self) -> bool {
        self.status_with_dependencies() == Status::Loaded
    }

    /// How many of it and its dependencies have loaded or failed, and how many are known so far.
    pub fn progress(&self) -> (usize, usize) {
        self.shared.read(|library| library.progress(self.key))
    }

    /// Why its last load or reload failed, if that did.
    pub fn error(&self) -> Option<Error> {
        self.shared.read(|library| library.error(self.key).cloned())
    }

    /// The last good value, with no type.
    pub fn value(&self) -> Option<AnyValue> {
        self.shared.read(|library| library.value(self.key))
    }

    /// Blocks for at most `timeout`, and says whether the resource and its dependencies have all loaded or failed.
    pub fn wait_for(&self, timeout: Duration) -> bool {
        self.shared.block_for(self.key, timeout)
    }

    /// What keeps the resource alive.
    pub fn counts(&self) -> Counts {
        self.shared.read(|library| library.counts(self.key))
    }

    /// Releases one internal reference. It is false if the resource has none.
    pub fn release(&self) -> bool {
        self.shared.change(|library| library.release(self.key))
    }

    /// The resources that it needs directly, sorted by path.
    pub fn dependencies(&self) -> Vec<Handle<Untyped>> {
        let keys = self.shared.read(|library| library.dependencies(self.key).to_vec());
        keys.into_iter().filter_map(|key| Handle::add(&self.shared, key)).collect()
    }

    /// What a name that its file writes, such as `../models/gate.glb`, stands for. It needs the value.
    pub fn resolve(&self, written: &str) -> Option<Name> {
        self.shared.read(|library| library.resolve(self.key, written))
    }

    /// A handle to what such a name stands for, which is loaded if it is not yet. It adds no internal reference.
    pub fn dependency<U: Any + Send + Sync>(&self, written: &str) -> Option<Handle<U>> {
        let load = |library: &mut Library| {
            Some(library.load::<U>(library.resolve(self.key, written)?, &LoadOptions::default().keep(false)))
        };
        self.shared.change(load).map(|key| Handle::adopt(&self.shared, key))
    }

    /// A weak handle to the same resource.
    pub fn downgrade(&self) -> WeakHandle<T> {
        WeakHandle { shared: Arc::downgrade(&self.shared), key: self.key, value: PhantomData }
    }

    /// Another handle, of another type. If the value is not of that type, `get` returns `None` and waiting fails.
    pub fn cast<U>(&self) -> Handle<U> {
        self.shared.lock().library.add_handle(self.key);
        Handle::adopt(&self.shared, self.key)
    }
}

impl<T: Any + Send + Sync> Handle<T> {
    /// The last good value. What it returns never changes: after a reload, ask again.
    pub fn get(&self) -> Option<Arc<T>> {
        self.value()?.downcast().ok().or_else(|| (Arc::new(Untyped) as AnyValue).downcast().ok())
    }

    /// Blocks until the resource and its dependencies are loaded, or until nothing more can be. It waits for reloads too.
    pub fn wait(&self) -> Result<Arc<T>> {
        self.block(true)
    }

    /// Blocks until the resource itself is loaded or has failed.
    pub fn wait_without_dependencies(&self) -> Result<Arc<T>> {
        self.block(false)
    }

    fn block(&self, dependencies: bool) -> Result<Arc<T>> {
        loop {
            self.shared.block(self.key, dependencies);
            if let Some(outcome) = self.outcome(dependencies) {
                return outcome;
            }
        }
    }

    /// `None` if work has started again.
    pub(super) fn outcome(&self, dependencies: bool) -> Option<Result<Arc<T>>> {
        let mistyped = || {
            let message = format!("its value is not a `{}`", type_name::<T>());
            Problem::error(Code::Unsupported, message, "Load it with that type.").in_file(self.name()).into()
        };
        match if dependencies { self.status_with_dependencies() } else { self.status() } {
            Status::Loading => None,
            Status::Loaded => Some(self.get().ok_or_else(mistyped)),
            Status::Failed(error) => Some(Err(error)),
        }
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        self.shared.change(|library| library.drop_handle(self.key));
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        self.cast()
    }
}

impl<T, U> PartialEq<Handle<U>> for Handle<T> {
    fn eq(&self, other: &Handle<U>) -> bool {
        self.key == other.key && Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.name())
    }
}

impl<T> WeakHandle<T> {
    /// What events call the resource.
    pub fn key(&self) -> Key {
        self.key
    }

    /// A handle, unless the resource has been destroyed. A later load of the same name is another resource.
    pub fn upgrade(&self) -> Option<Handle<T>> {
        Handle::add(&self.shared.upgrade()?, self.key)
    }
}

impl<T> Clone for WeakHandle<T> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), ..*self }
    }
}

impl<T> fmt::Debug for WeakHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WeakHandle({})", self.key.0)
    }
}
