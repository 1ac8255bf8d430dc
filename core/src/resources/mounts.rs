//! The table of mounts: which of them answers for a name.

use std::sync::Arc;

use super::folder::Folder;
use super::packed::OpenPackage;
use super::{MountId, Name};
use crate::graph::Options;
use crate::job::Step;
use crate::limits::Limits;
use crate::package::{Package, PackageInput, Source};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::reference::ResourceId;

/// A package or a folder that has been opened, and that [`Library::mount`](super::Library::mount) takes.
pub struct Mount(pub(super) Opened);

crate::debug_by_name!(Mount);

impl Mount {
    /// Reads the index of a package or a patch whose bytes are at hand: in memory, or in a file that stays open.
    pub fn package(file: HostPath, source: impl Source + 'static, limits: Limits) -> Result<Self, Problem> {
        let package = Package::open(file.as_str(), &source, limits)?;
        Ok(Self(Opened::Package(package, file, Some(Arc::new(source)))))
    }

    /// Reads the index of a package or a patch. Its entries will be asked of the host by the file's path.
    ///
    /// ```
    /// use scenekeep_core::package::{Item, Writer};
    /// use scenekeep_core::resources::{Library, LoadOptions, Mount, Name};
    /// use scenekeep_core::{HostPath, Limits, Options, job::MemoryHost};
    ///
    /// let package = Writer::new().with(Item::new("hello.txt".parse()?, "Hello")).to_bytes()?;
    /// let mut host = MemoryHost::from_iter([("/a.skpack", package)]);
    /// let mut library = Library::new(Options::default(), Limits::default());
    /// library.mount("/Game/", Mount::package_file(HostPath::new("/a.skpack"), Limits::default()).run(&mut host)?)?;
    /// let hello = library.load::<String>(Name::Path("/Game/hello.txt".into()), &LoadOptions::default());
    /// while let Some(task) = library.next_task() {
    ///     library.complete(task.start().run(&mut host));
    /// }
    /// assert_eq!(library.value(hello).unwrap().downcast_ref::<String>().unwrap(), "Hello");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn package_file(file: HostPath, limits: Limits) -> Step<Result<Self, Problem>> {
        Step::start(async move |io| {
            Ok(Self(Opened::Package(PackageInput::File(file.clone()).open(&io, limits).await?, file, None)))
        })
    }

    /// Lists a folder, and reads the id of each document in it. The providers of its descriptor and plan hold there.
    pub fn folder(folder: HostPath, options: Options) -> Step<Result<Self>> {
        Step::start(async move |io| Ok(Self(Opened::Folder(Folder::open(&io, folder, &options).await?))))
    }
}

pub(super) enum Opened {
    Package(Package, HostPath, Option<Arc<dyn Source>>),
    Folder(Folder),
}

#[derive(Clone)]
pub(super) enum Store {
    Folder(Folder),
    /// One layer of a package and its patches. `packed` always holds all of them, so that a patch can remove a file
    /// from its base, while each layer answers at its own place in the order for only what it last changed.
    Layer {
        packed: Arc<OpenPackage>,
        layer: usize,
        base: MountId,
    },
}

pub(super) struct MountEntry {
    pub id: MountId,
    /// The prefix that it was mounted under: `/`, or such as `/Game/`.
    pub prefix: String,
    /// That and the package's own.
    pub folder: Arc<str>,
    pub store: Store,
}

impl MountEntry {
    fn holds(&self, path: &str) -> bool {
        match &self.store {
            Store::Folder(folder) => folder.files.contains_key(path),
            Store::Layer { packed, layer, .. } => {
                packed.stack.get(path).is_some_and(|entry| entry.layer() == *layer)
            }
        }
    }

    fn by_id(&self, id: ResourceId) -> Result<Option<String>, Problem> {
        let path = match &self.store {
            Store::Folder(folder) => folder.by_id(id)?.map(|path| path.as_str().to_owned()),
            Store::Layer { packed, .. } => packed.stack.by_id(id).map(|entry| entry.path().into()),
        };
        Ok(path.filter(|path| self.holds(path)).map(|path| format!("{}{path}", self.folder)))
    }

    pub fn is_document(&self, path: &ProjectPath) -> bool {
        match &self.store {
            Store::Folder(folder) => folder.files.get(path).is_some_and(|listed| listed.is_document),
            Store::Layer { packed, .. } => packed.is_document(path),
        }
    }
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Mounts(pub Vec<MountEntry>);

impl Mounts {
    /// The mount that answers for a virtual path, and the path in it.
    pub fn locate(&self, name: &Name) -> Option<(&MountEntry, ProjectPath)> {
        let Name::Path(path) = name else { return None };
        self.0.iter().rev().find_map(|entry| {
            let inside = path.strip_prefix(&*entry.folder).filter(|inside| entry.holds(inside))?;
            Some((entry, ProjectPath::new(inside).ok()?))
        })
    }

    /// The virtual path of the newest file with this id. A later mount that has a file there replaces it.
    pub fn by_id(&self, id: ResourceId) -> Result<Name, Problem> {
        let found = self.0.iter().rev().find_map(|entry| entry.by_id(id).transpose());
        found.unwrap_or_else(|| Err(self.missing("has this id"))).map(Name::Path)
    }

    pub fn missing(&self, what: &str) -> Problem {
        let mut folders: Vec<_> = self.0.iter().map(|entry| format!("`{}`", entry.folder)).collect();
        folders.sort_unstable();
        folders.dedup();
        let hint = match folders.len() {
            0 => "Mount a package or a folder first.".into(),
            _ => format!("Check the name. Case matters, and the mounts are at {}.", folders.join(", ")),
        };
        Problem::error(Code::MissingFile, format!("nothing that is mounted {what}"), hint)
    }

    /// The newest mount of a package's file, and the stack that ends in it.
    pub fn of_file(&self, file: &HostPath) -> Option<(&MountEntry, &Arc<OpenPackage>)> {
        self.0.iter().rev().find_map(|entry| match &entry.store {
            Store::Layer { packed, layer, .. } => {
                Some((entry, packed.down_to(*layer))).filter(|found| found.1.file == *file)
            }
            Store::Folder(_) => None,
        })
    }

    /// The name under which a file is one resource, however it was asked for.
    pub fn canonical_name(&self, name: Name) -> Name {
        let same = match &name {
            Name::Path(_) => None,
            Name::Id(id) => self.by_id(*id).ok(),
            Name::Packed { package, path } => self.of_file(package).and_then(|(entry, packed)| {
                let mounted = Name::Path(format!("{}{path}", entry.folder));
                let (Store::Layer { base: ours, .. }, Store::Layer { base, layer, .. }) =
                    (&entry.store, &self.locate(&mounted)?.0.store)
                else {
                    return None;
                };
                (base == ours && *layer <= packed.layer()).then_some(mounted)
            }),
        };
        same.unwrap_or(name)
    }

    /// Has every layer over `base` answer from `stack`.
    pub fn restack(&mut self, base: MountId, stack: &Arc<OpenPackage>) {
        for entry in &mut self.0 {
            if let Store::Layer { packed, base: its, .. } = &mut entry.store
                && *its == base
            {
                *packed = stack.clone();
                entry.folder =
                    format!("{}{}", entry.prefix, stack.stack.prefix().trim_start_matches('/')).into();
            }
        }
    }

    pub fn folder_mut(&mut self, id: MountId) -> Option<(&mut Folder, Arc<str>)> {
        self.0.iter_mut().find_map(|entry| match &mut entry.store {
            Store::Folder(folder) if entry.id == id => Some((folder, entry.folder.clone())),
            _ => None,
        })
    }
}
