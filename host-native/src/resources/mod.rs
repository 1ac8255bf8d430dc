//! Loading a game's resources in the background, from packages and folders.
//!
//! [`Resources`] is the core's [`Library`] with threads, typed [`Handle`]s and a file watcher.

mod handle;
mod mounting;
mod settings;
mod shared;
mod waiting;

use std::any::Any;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

pub use handle::{Handle, Untyped, WeakHandle};
pub use scenekeep_core::resources::{
    ColorSpace, Counts, Event, EventKind, Key, Level, Library, LoadOptions, Loader, LoaderInput, Model,
    ModelImage, MountId, Name, Status, Texture,
};
pub use settings::{IntoName, Settings};
use shared::Shared;
pub use waiting::Loading;

/// A game's resources. Clones share them, and any thread may use one.
///
/// ```
/// use scenekeep::document::Document;
/// use scenekeep::resources::Resources;
///
/// # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
/// let resources = Resources::new();
/// resources.mount_folder("/Game/", project)?;
/// let world = resources.load::<Document>("/Game/levels/main.world");
/// assert!(world.wait()?.header().name().is_some());
/// assert!(world.is_loaded_with_dependencies());
///
/// drop(world);
/// resources.unload_all_unused();
/// assert!(resources.list().is_empty());
/// # Ok::<(), scenekeep::Error>(())
/// ```
#[derive(Clone)]
pub struct Resources(Arc<Owner>);

scenekeep_core::debug_by_name!(Resources);

/// When the last [`Resources`] goes, watching ends and what no handle reaches is freed. Handles go on working.
struct Owner {
    shared: Arc<Shared>,
    settings: Settings,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.shared.close();
    }
}

impl Default for Resources {
    fn default() -> Self {
        Self::with_settings(Settings::default())
    }
}

impl Resources {
    /// No mounts, the built-in loaders and the default settings. Threads start only when there is work.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same with other settings.
    pub fn with_settings(settings: Settings) -> Self {
        let library = Library::new(settings.options.clone(), settings.limits);
        Self(Arc::new(Owner { shared: Shared::new(library, settings.threads), settings }))
    }

    /// Adds a loader. It wins over earlier ones, for the loads that start from now on.
    pub fn add_loader(&self, loader: Loader) {
        self.0.shared.change(|library| library.add_loader(loader));
    }

    /// Loads a resource in the background, with its dependencies, and keeps an internal reference to it.
    ///
    /// `T` is [`Bytes`](crate::Bytes), `String`, [`Document`](crate::document::Document), [`Model`], [`Texture`] or
    /// what a loader of your own makes. The handle is valid at once, even if the name is wrong: it then fails.
    pub fn load<T: Any + Send + Sync>(&self, name: impl IntoName) -> Handle<T> {
        self.load_with(name, LoadOptions::default())
    }

    /// The same with options.
    pub fn load_with<T: Any + Send + Sync>(&self, name: impl IntoName, options: LoadOptions) -> Handle<T> {
        self.start(name.into_name(), &options, Library::load::<T>)
    }

    /// Loads with the loader that `options` names, or else with the file's usual one.
    pub fn load_untyped(&self, name: impl IntoName, options: LoadOptions) -> Handle<Untyped> {
        self.start(name.into_name(), &options, Library::load_untyped)
    }

    fn start<T>(
        &self,
        name: Name,
        options: &LoadOptions,
        load: fn(&mut Library, Name, &LoadOptions) -> Key,
    ) -> Handle<T> {
        self.is_mounted(&name);
        let handle =
            Handle::adopt(&self.0.shared, self.0.shared.change(|library| load(library, name, options)));
        if !options.is_asynchronous() {
            self.0.shared.block(handle.key(), true);
        }
        handle
    }

    /// A new handle to a resource that an event or [`list`](Self::list) names, unless it is gone.
    pub fn handle(&self, key: Key) -> Option<Handle<Untyped>> {
        Handle::add(&self.0.shared, key)
    }

    /// Releases one internal reference. It is false if the resource has none.
    pub fn release(&self, key: Key) -> bool {
        self.0.shared.change(|library| library.release(key))
    }

    /// Destroys every resource that no handle reaches, whatever its internal references, and says how many.
    pub fn unload_all_unused(&self) -> usize {
        self.0.shared.unload_all_unused()
    }

    /// Every resource that is loading, loaded or failed, oldest first.
    pub fn list(&self) -> Vec<(Key, Name)> {
        self.0.shared.read(|library| library.resources().map(|(key, name)| (key, name.clone())).collect())
    }

    /// Every event from now on, in order, until the receiver is dropped. A game drains it each frame with `try_iter`.
    pub fn events(&self) -> Receiver<Event> {
        let (sender, receiver) = channel();
        self.0.shared.subscribe(sender);
        receiver
    }
}
