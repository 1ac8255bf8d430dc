//! The table of mounts: which of them answers for a name.

use std::sync::Arc;

use super::Name;
use super::folder::Folder;
use super::packed::Packed;
use crate::package::{Package, Source};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::reference::ResourceId;

/// A package or a folder that has been opened, and that [`Library::mount`](super::Library::mount) takes.
pub struct Mount(pub(super) Opened);

crate::debug_by_name!(Mount);

pub(super) enum Opened {
    Package(Package, HostPath, Option<Arc<dyn Source>>),
    Folder(Folder),
}

/// One mount, until it is unmounted. It is never 0 and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MountId(pub u64);

#[derive(Clone)]
pub(super) enum Store {
    Folder(Folder),
    /// One layer of a package and its patches. `packed` always holds all of them, so that a patch can remove a file
    /// from its base, while each layer answers at its own place in the order for only what it last changed.
    Layer {
        packed: Arc<Packed>,
        layer: usize,
        base: MountId,
    },
}

pub(super) struct Row {
    pub id: MountId,
    /// The prefix that it was mounted under: `/`, or such as `/Game/`.
    pub prefix: String,
    /// That and the package's own.
    pub folder: Arc<str>,
    pub store: Store,
}

impl Row {
    fn holds(&self, path: &str) -> bool {
        match &self.store {
            Store::Folder(folder) => folder.files.contains_key(path),
            Store::Layer { packed, layer, .. } => {
                packed.stack.get(path).is_some_and(|it| it.layer() == *layer)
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
pub(super) struct Mounts(pub Vec<Row>);

impl Mounts {
    /// The mount that answers for a virtual path, and the path in it.
    pub fn locate(&self, name: &Name) -> Option<(&Row, ProjectPath)> {
        let Name::Path(path) = name else { return None };
        self.0.iter().rev().find_map(|row| {
            let inside = path.strip_prefix(&*row.folder).filter(|inside| row.holds(inside))?;
            Some((row, ProjectPath::new(inside).ok()?))
        })
    }

    /// The virtual path of the newest file with this id. A later mount that has a file there replaces it.
    pub fn by_id(&self, id: ResourceId) -> Result<Name, Problem> {
        let found = self.0.iter().rev().find_map(|row| row.by_id(id).transpose());
        found.unwrap_or_else(|| Err(self.missing("has this id"))).map(Name::Path)
    }

    pub fn missing(&self, what: &str) -> Problem {
        let mut folders: Vec<_> = self.0.iter().map(|row| format!("`{}`", row.folder)).collect();
        folders.sort_unstable();
        folders.dedup();
        let hint = match folders.len() {
            0 => "Mount a package or a folder first.".into(),
            _ => format!("Check the name. Case matters, and the mounts are at {}.", folders.join(", ")),
        };
        Problem::error(Code::MissingFile, format!("nothing that is mounted {what}"), hint)
    }

    /// The newest mount of a package's file, and the stack that ends in it.
    pub fn of_file(&self, file: &HostPath) -> Option<(&Row, &Arc<Packed>)> {
        self.0.iter().rev().find_map(|row| match &row.store {
            Store::Layer { packed, layer, .. } => {
                Some((row, packed.down_to(*layer))).filter(|it| it.1.file == *file)
            }
            Store::Folder(_) => None,
        })
    }

    /// The name under which a file is one resource, however it was asked for.
    pub fn settle(&self, name: Name) -> Name {
        let same = match &name {
            Name::Path(_) => None,
            Name::Id(id) => self.by_id(*id).ok(),
            Name::Packed { package, path } => self.of_file(package).and_then(|(row, packed)| {
                let mounted = Name::Path(format!("{}{path}", row.folder));
                let (Store::Layer { base: ours, .. }, Store::Layer { base, layer, .. }) =
                    (&row.store, &self.locate(&mounted)?.0.store)
                else {
                    return None;
                };
                (base == ours && *layer <= packed.layer()).then_some(mounted)
            }),
        };
        same.unwrap_or(name)
    }

    /// Has every layer over `base` answer from `stack`.
    pub fn restack(&mut self, base: MountId, stack: &Arc<Packed>) {
        for row in &mut self.0 {
            if let Store::Layer { packed, base: its, .. } = &mut row.store
                && *its == base
            {
                *packed = stack.clone();
                row.folder = format!("{}{}", row.prefix, stack.stack.prefix().trim_start_matches('/')).into();
            }
        }
    }

    pub fn folder_mut(&mut self, id: MountId) -> Option<(&mut Folder, Arc<str>)> {
        self.0.iter_mut().find_map(|row| match &mut row.store {
            Store::Folder(folder) if row.id == id => Some((folder, row.folder.clone())),
            _ => None,
        })
    }
}
