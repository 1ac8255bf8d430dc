//! Inodes, folder entries, and the changes that are not durable yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use scenekeep::job::{Abilities, FailureKind};
use scenekeep::{Bytes, HostPath};
use scenekeep_core::path::fold;

/// The kind of system that is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    /// Linux.
    Posix,
    /// Names that differ only in case are one file, as on Windows and macOS.
    CaseFolding,
    /// The same, and a rename that only changes case succeeds and does nothing, as on FAT under Linux.
    Stubborn,
    /// No hard links, as on FAT.
    NoLinks,
    /// No links, and folders can't be renamed or synced. It promises nothing at a power cut.
    Browser,
}

impl Profile {
    /// Every profile but `Stubborn`, which differs only where case is changed.
    pub const ALL: [Self; 4] = [Self::Posix, Self::CaseFolding, Self::NoLinks, Self::Browser];

    fn folds_case(self) -> bool {
        matches!(self, Self::CaseFolding | Self::Stubborn)
    }

    pub(super) fn abilities(self) -> Abilities {
        let (native, mut abilities) = (self != Self::Browser, Abilities::NONE);
        (abilities.rename_folders, abilities.sync_folders) = (native, native);
        (abilities.links, abilities.sync_volume) = (native && self != Self::NoLinks, self == Self::Posix);
        abilities
    }
}

/// What a user would see: each file's bytes, and `None` for a folder.
pub type State = BTreeMap<String, Option<Bytes>>;

pub(super) type Id = usize;
pub(super) type Entries = Arc<BTreeMap<String, Id>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Data {
    Durable,
    Cached,
    /// A sync failed. Reads still show the bytes, and no later sync will write them.
    Dropped,
}

#[derive(Clone)]
pub(super) enum Inode {
    File {
        bytes: Bytes,
        data: Data,
    },
    /// `base` is what the folder held before the first change in the log.
    Folder {
        live: Entries,
        base: Entries,
    },
}

/// One atomic change to folders. A rename both removes and adds.
#[derive(Clone)]
pub(super) struct Change {
    pub inode: Id,
    pub removes: Vec<(Id, String)>,
    pub adds: Option<(Id, String)>,
    pub durable: bool,
}

impl Change {
    /// The folder whose sync makes the change durable. For a rename, only its destination's is trusted to.
    pub fn folder(&self) -> Id {
        self.adds.as_ref().unwrap_or_else(|| &self.removes[0]).0
    }
}

/// A simulated disk. It is a host, and cloning it is cheap.
#[derive(Clone)]
pub struct SimDisk {
    pub(super) profile: Profile,
    pub(super) inodes: Vec<Inode>,
    pub(super) log: Vec<Change>,
}

impl SimDisk {
    /// A disk on which `files` are durable. Their paths start from [`ROOT`](super::ROOT).
    pub fn new(
        profile: Profile,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Bytes>)>,
    ) -> Self {
        let mut disk = Self {
            profile,
            inodes: vec![Inode::Folder { live: Arc::default(), base: Arc::default() }],
            log: Vec::new(),
        };
        _ = disk.create(&HostPath::new(super::ROOT), None);
        files.into_iter().for_each(|(path, bytes)| disk.put(path.as_ref(), Some(bytes.into())));
        disk.quiesce();
        disk
    }

    /// Another program durably writes a file in place, keeping its time, or with `None` deletes it.
    pub fn put(&mut self, path: &str, bytes: Option<Bytes>) {
        let (path, start) = (HostPath::new(super::ROOT).join(path), self.log.len());
        let folders: Vec<_> = std::iter::successors(path.folder(), HostPath::folder).collect();
        folders.iter().rev().for_each(|folder| _ = self.create(folder, None));
        match bytes {
            Some(bytes) => {
                let id = self.find(&path).or_else(|_| self.create(&path, Some(bytes.clone()))).unwrap();
                self.inodes[id] = Inode::File { bytes, data: Data::Durable };
            }
            None => _ = self.unlink(&path),
        }
        self.log[start..].iter_mut().for_each(|change| change.durable = true);
        self.compact();
    }

    /// Everything below `folder`, by its path from there.
    pub fn state(&self, folder: &str) -> State {
        let mut state = State::new();
        let mut waiting =
            Vec::from_iter(self.find(&HostPath::new(folder)).ok().map(|id| (String::new(), id)));
        while let Some((prefix, folder)) = waiting.pop() {
            for (name, id) in self.entries(folder).into_iter().flat_map(|entries| entries.iter()) {
                state.insert(format!("{prefix}{name}"), self.bytes(*id).ok().cloned());
                if self.entries(*id).is_ok() {
                    waiting.push((format!("{prefix}{name}/"), *id));
                }
            }
        }
        state
    }

    /// The project's own files and folders.
    pub fn project(&self) -> State {
        let mut state = self.state(super::ROOT);
        state.retain(|path, _| !path.starts_with(".scenekeep"));
        state
    }

    pub(super) fn entries(&self, id: Id) -> Result<&Entries, FailureKind> {
        if let Inode::Folder { live, .. } = &self.inodes[id] { Ok(live) } else { Err(FailureKind::WrongKind) }
    }

    pub(super) fn bytes(&self, id: Id) -> Result<&Bytes, FailureKind> {
        if let Inode::File { bytes, .. } = &self.inodes[id] { Ok(bytes) } else { Err(FailureKind::WrongKind) }
    }

    /// The entry of a folder that `name` opens, as it is listed.
    pub(super) fn entry(&self, folder: Id, name: &str) -> Result<(&String, Id), FailureKind> {
        let entries = self.entries(folder).map_err(|_| FailureKind::NotFound)?;
        let folded =
            || entries.iter().find(|(listed, _)| self.profile.folds_case() && fold(listed) == fold(name));
        entries
            .get_key_value(name)
            .or_else(folded)
            .map(|(listed, id)| (listed, *id))
            .ok_or(FailureKind::NotFound)
    }

    pub(super) fn find(&self, path: &HostPath) -> Result<Id, FailureKind> {
        path.as_str()
            .split('/')
            .filter(|step| !step.is_empty())
            .try_fold(0, |folder, name| Ok(self.entry(folder, name)?.1))
    }

    pub(super) fn parent(&self, path: &HostPath) -> Result<Id, FailureKind> {
        let folder = self.find(&path.folder().ok_or(FailureKind::Exists)?)?;
        self.entries(folder).map(|_| folder).map_err(|_| FailureKind::NotFound)
    }

    pub(super) fn link(&mut self, path: &HostPath, inode: Id) -> Result<(), FailureKind> {
        let folder = self.parent(path)?;
        if self.entry(folder, path.name()).is_ok() {
            return Err(FailureKind::Exists);
        }
        self.record(Change {
            inode,
            removes: Vec::new(),
            adds: Some((folder, path.name().into())),
            durable: false,
        });
        Ok(())
    }

    /// Makes a file, or with `None` a folder.
    pub(super) fn create(&mut self, path: &HostPath, bytes: Option<Bytes>) -> Result<Id, FailureKind> {
        self.link(path, self.inodes.len())?;
        let folder = || Inode::Folder { live: Arc::default(), base: Arc::default() };
        self.inodes.push(bytes.map_or_else(folder, |bytes| Inode::File { bytes, data: Data::Cached }));
        Ok(self.inodes.len() - 1)
    }

    pub(super) fn unlink(&mut self, path: &HostPath) -> Result<(), FailureKind> {
        let folder = self.parent(path)?;
        let (name, inode) = self.entry(folder, path.name())?;
        self.record(Change { inode, removes: vec![(folder, name.clone())], adds: None, durable: false });
        Ok(())
    }

    pub(super) fn record(&mut self, change: Change) {
        apply(&mut self.inodes, self.profile, &change, false);
        self.log.push(Change { durable: self.profile == Profile::Browser, ..change });
        self.compact();
    }

    /// Folds the durable start of the log into the folders.
    pub(super) fn compact(&mut self) {
        let durable = self.log.iter().take_while(|change| change.durable).count();
        self.log.drain(..durable).for_each(|change| apply(&mut self.inodes, self.profile, &change, true));
    }
}

/// Applies a change to the folders' live entries, or to their base.
pub(super) fn apply(inodes: &mut [Inode], profile: Profile, change: &Change, to_base: bool) {
    let mut edit = |folder: Id, edit: &dyn Fn(&mut BTreeMap<String, Id>)| {
        if let Inode::Folder { live, base } = &mut inodes[folder] {
            edit(Arc::make_mut(if to_base { base } else { live }));
        }
    };
    let same = |a: &str, b: &str| a == b || profile.folds_case() && fold(a) == fold(b);
    for (folder, name) in &change.removes {
        edit(*folder, &|entries| {
            entries.retain(|listed, inode| !(*inode == change.inode && same(listed, name)))
        });
    }
    if let Some((folder, name)) = &change.adds {
        edit(*folder, &|entries| {
            entries.retain(|listed, _| !same(listed, name));
            entries.insert(name.clone(), change.inode);
        });
    }
}
