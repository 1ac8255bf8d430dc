//! The library's state, and starting a load. The other files here each hold one part of its behaviour.

mod counting;
mod mounting;
mod phases;
mod status;

use std::any::{Any, TypeId, type_name};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::contents::Referrer;
use super::mounts::Mounts;
use super::packed::OpenPackage;
use super::resource::{LoaderRequest, Phase, Resource};
use super::{Event, EventKind, Key, LibraryChanges, Loader, Name, built_in};
use crate::graph::{Options, Root};
use crate::limits::Limits;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::reference::Reads;

pub use status::{Counts, Status};

/// How to load. Everything is on by default.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadOptions {
    asynchronous: bool,
    dependencies: bool,
    keep: bool,
    loader: Option<String>,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { asynchronous: true, dependencies: true, keep: true, loader: None }
    }
}

impl LoadOptions {
    /// Whether the load returns at once. Otherwise a host that can block does so, until the work is done.
    #[must_use]
    pub fn asynchronous(self, asynchronous: bool) -> Self {
        Self { asynchronous, ..self }
    }

    /// Whether all that the resource needs is loaded too. A model's sidecars always are.
    #[must_use]
    pub fn dependencies(self, dependencies: bool) -> Self {
        Self { dependencies, ..self }
    }

    /// Whether the load adds an internal reference, which keeps the resource when it has no handle.
    #[must_use]
    pub fn keep(self, keep: bool) -> Self {
        Self { keep, ..self }
    }

    /// Chooses the loader by its name: `bytes`, `text`, `document`, `model`, `texture` or one of your own.
    #[must_use]
    pub fn loader(self, name: &str) -> Self {
        Self { loader: Some(name.into()), ..self }
    }

    /// Whether the load returns at once.
    pub fn is_asynchronous(&self) -> bool {
        self.asynchronous
    }
}

/// The state of a game's resources. It does no I/O and runs no loader: a host runs its [`Task`](super::Task)s.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::resources::{Library, LoadOptions, Mount, Name, Status};
/// use scenekeep_core::{HostPath, Limits, Options};
///
/// let mut host = MemoryHost::from_iter([("/game/hello.txt", "Hello")]);
/// let mut library = Library::new(Options::default(), Limits::default());
/// library.mount("/Game/", Mount::folder(HostPath::new("/game"), Options::default()).run(&mut host)?)?;
/// let hello = library.load::<String>(Name::Path("/Game/hello.txt".into()), &LoadOptions::default().keep(false));
/// while let Some(task) = library.next_task() {
///     library.complete(task.start().run(&mut host));
/// }
/// assert_eq!(library.status(hello), Status::Loaded);
/// assert_eq!(library.value(hello).unwrap().downcast_ref::<String>().unwrap(), "Hello");
/// library.drop_handle(hello);
/// assert_eq!(library.take_changes().events.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Library {
    options: Options,
    /// The rules that each package's own are added to.
    default_root: Arc<Root>,
    mounts: Mounts,
    /// Packages that were named by their files, while anything that was read from them is loaded.
    opened: BTreeMap<HostPath, Weak<OpenPackage>>,
    resources: BTreeMap<Key, Resource>,
    /// One file is a resource for each loader that it is asked of.
    by_name: FxHashMap<Name, Vec<Key>>,
    /// Keys that may have a task: first what a caller asked for, then dependencies.
    queues: [VecDeque<Key>; 2],
    changes: LibraryChanges,
    loaders: Vec<Arc<Loader>>,
    last_number: u64,
}

crate::debug_by_name!(Library);

impl Library {
    /// A library with the built-in loaders and no mounts. `options` holds providers and migrations of your own, and
    /// `limits` hold for packages. A folder has the limits of its descriptor.
    pub fn new(options: Options, limits: Limits) -> Self {
        let mut default_root = Root::bare(HostPath::new("/"), HostPath::new("/"), &options);
        default_root.rules.limits = limits;
        let (mounts, opened, resources, by_name, queues, changes) = Default::default();
        let (default_root, loaders) =
            (Arc::new(default_root), built_in::loaders().into_iter().map(Arc::new).collect());
        Self {
            options,
            default_root,
            mounts,
            opened,
            resources,
            by_name,
            queues,
            changes,
            loaders,
            last_number: 0,
        }
    }

    /// Adds a loader. It wins over earlier ones, for the loads that start from now on.
    pub fn add_loader(&mut self, loader: Loader) {
        self.loaders.push(Arc::new(loader));
    }

    /// Whether a mount holds the name. It loads nothing. For a package that is not mounted, it is `None`.
    pub fn exists(&self, name: Name) -> Option<bool> {
        match self.mounts.canonical_name(name.normalized()) {
            Name::Packed { package, path } => {
                Some(self.mounts.of_file(&package)?.1.stack.get(&path).is_some())
            }
            name => Some(self.mounts.locate(&name).is_some()),
        }
    }

    /// Starts to load a value of the type `T`, unless it is loaded or loading. One that failed is tried again. The
    /// caller holds one handle to the result.
    pub fn load<T: Any>(&mut self, name: Name, options: &LoadOptions) -> Key {
        self.start_load(name, Some((TypeId::of::<T>(), type_name::<T>())), options)
    }

    /// The same with the loader that `options` names, or else the file's usual one.
    pub fn load_untyped(&mut self, name: Name, options: &LoadOptions) -> Key {
        self.start_load(name, None, options)
    }

    fn start_load(
        &mut self,
        name: Name,
        output: Option<(TypeId, &'static str)>,
        options: &LoadOptions,
    ) -> Key {
        let (key, is_new) = self.get_or_create(
            name.normalized(),
            LoaderRequest { output, loader: options.loader.clone() },
            None,
        );
        let resource = self.resource(key);
        resource.handles += 1;
        resource.internal_references += usize::from(options.keep);
        if is_new {
            self.read_again(key);
        } else {
            // As a dependency it may be far back in the line.
            if matches!(resource.phase, Phase::ToRead | Phase::ToDecode) {
                self.queues[0].push_back(key);
            }
            self.retry(key, options.dependencies);
        }
        if options.dependencies {
            self.follow(key);
        }
        key
    }

    /// The resource of this name and loader, and whether it is new. A new one has no work yet.
    fn get_or_create(
        &mut self,
        name: Name,
        request: LoaderRequest,
        referrer: Option<Referrer>,
    ) -> (Key, bool) {
        let name = self.mounts.canonical_name(name);
        let loader = self.choose_loader(&name, &request);
        let mut known = self.by_name.get(&name).into_iter().flatten();
        if let Some(key) = known.find(|key| Arc::ptr_eq(&self.resources[key].loader, &loader)) {
            return (*key, false);
        }
        let key = Key(self.next_number());
        self.by_name.entry(name.clone()).or_default().push(key);
        self.resources.insert(key, Resource::new(name, request, loader, referrer));
        (key, true)
    }

    /// The newest loader that fits the request and claims the file, else the newest that fits.
    fn choose_loader(&self, name: &Name, request: &LoaderRequest) -> Arc<Loader> {
        let is_document = match self.mounts.locate(name) {
            Some((entry, path)) => entry.is_document(&path),
            None => self.is_unmounted_document(name),
        };
        let fits = |loader: &&Arc<Loader>| {
            let is_named = request.loader.as_deref().map(|name| name == &*loader.name);
            let has_type = |(output, _)| loader.output.map_or(is_named == Some(true), |made| made == output);
            is_named != Some(false) && request.output.is_none_or(has_type)
        };
        let mut fitting = self.loaders.iter().rev().filter(fits);
        let claiming = fitting.clone().find(|loader| loader.claims(name, is_document));
        let wanted = match (&request.loader, request.output) {
            (None, None) => return claiming.unwrap_or(&self.loaders[0]).clone(),
            (Some(name), None) => format!("is called `{name}`"),
            (None, Some((_, output))) => format!("makes a `{output}`"),
            (Some(name), Some((_, output))) => format!("that is called `{name}` makes a `{output}`"),
        };
        claiming.or_else(|| fitting.next()).cloned().unwrap_or_else(|| {
            let problem =
                Problem::error(Code::Unsupported, format!("no loader {wanted}"), "Add one before the load.");
            Arc::new(Loader::untyped("", move |_| Err(problem.clone().into())))
        })
    }

    fn is_unmounted_document(&self, name: &Name) -> bool {
        if let Name::Packed { package, path } = name
            && let Some((packed, path)) = self.package_at(package).zip(ProjectPath::new(path).ok())
        {
            return packed.is_document(&path);
        }
        let provider =
            self.default_root.rules.providers.for_file(&ProjectPath::root().child(name.file_name()));
        provider.is_some_and(|provider| provider.reads() == Reads::Document)
    }

    fn package_at(&self, file: &HostPath) -> Option<Arc<OpenPackage>> {
        self.mounts
            .of_file(file)
            .map(|(_, packed)| packed.clone())
            .or_else(|| self.opened.get(file)?.upgrade())
    }

    /// What has happened since the last call. A host calls it after every change, as it also frees memory.
    pub fn take_changes(&mut self) -> LibraryChanges {
        std::mem::take(&mut self.changes)
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn resource(&mut self, key: Key) -> &mut Resource {
        self.resources.get_mut(&key).expect("the library's own keys are of resources that exist")
    }

    fn emit(&mut self, kind: EventKind, key: Key) {
        let resource = &self.resources[&key];
        let error = resource.error.clone().filter(|_| kind == EventKind::Failed);
        self.changes.events.push(Event { kind, key, name: resource.name.clone(), error });
    }
}
