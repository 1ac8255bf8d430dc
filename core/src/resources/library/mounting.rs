//! Mounting, unmounting and changes to a folder, and what they do to resources that are loaded.

use std::sync::Arc;

use crate::job::Step;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::resources::folder::is_at_or_below;
use crate::resources::mounts::{MountEntry, Opened, Store};
use crate::resources::packed::OpenPackage;
use crate::resources::{FolderScan, Key, Library, Mount, MountId, Name};

impl Library {
    /// Puts a package, a patch or a folder under `prefix`, above every earlier mount. What is loaded and now comes from
    /// here is reloaded. A patch needs its base to be mounted under the same prefix.
    pub fn mount(&mut self, prefix: &str, mount: Mount) -> Result<MountId, Problem> {
        let (prefix, id) = (crate::package::prefix(prefix)?, MountId(self.next_number()));
        let store = match mount.0 {
            Opened::Folder(folder) => Store::Folder(folder),
            Opened::Package(package, file, source) => {
                let stacks = self.mounts.0.iter().rev().filter_map(|entry| match &entry.store {
                    Store::Layer { packed, base, .. } if entry.prefix == prefix => Some((packed, *base)),
                    _ => None,
                });
                let fits =
                    |(packed, _): &(&Arc<OpenPackage>, _)| Some(packed.stack.top().build()) == package.base();
                // Where none fits, the newest says why not.
                let under = stacks.clone().find(fits).or(package.base().and(stacks.clone().next()));
                let (below, base) = under.map_or((None, id), |(packed, base)| (Some(packed.clone()), base));
                let packed = Arc::new(OpenPackage::new(package, (file, source), below, &self.default_root)?);
                Store::Layer { layer: packed.layer(), packed, base }
            }
        };
        self.mounts.0.push(MountEntry { id, folder: prefix.as_str().into(), prefix, store: store.clone() });
        if let Store::Layer { packed, base, .. } = store {
            self.mounts.restack(base, &packed);
        }
        self.reload_affected(|_| false);
        Ok(id)
    }

    /// Takes a mount away, with the patches on it. What was loaded from it is reloaded if another mount has it, and
    /// otherwise keeps its value.
    pub fn unmount(&mut self, id: MountId) -> Result<(), Problem> {
        let at = self.mounts.0.iter().position(|entry| entry.id == id).ok_or_else(|| {
            let hint = "Unmount it once. A patch is unmounted with its base.";
            Problem::error(Code::MissingFile, "there is no such mount", hint)
        })?;
        if let Store::Layer { packed, layer, base } = self.mounts.0.remove(at).store {
            let is_above = |entry: &MountEntry| match entry.store {
                Store::Layer { base: its_base, layer: its_layer, .. } => {
                    its_base == base && its_layer > layer
                }
                Store::Folder(_) => false,
            };
            self.mounts.0.retain(|entry| !is_above(entry));
            self.mounts.restack(base, packed.down_to(layer.saturating_sub(1)));
        }
        self.reload_affected(|_| false);
        Ok(())
    }

    /// Each mounted folder in which the virtual `path` would lie, and the path there.
    pub fn folders_over(&self, path: &str) -> Vec<(MountId, ProjectPath)> {
        let path = format!("/{}/", path.trim_matches('/')).replace("//", "/");
        let folders = self.mounts.0.iter().filter(|entry| matches!(entry.store, Store::Folder(_)));
        let inside = |entry: &MountEntry| match path.strip_prefix(&*entry.folder) {
            Some(rest) => ProjectPath::new(rest).ok(),
            None => entry.folder.starts_with(&path).then(ProjectPath::root),
        };
        folders.filter_map(|entry| Some((entry.id, inside(entry)?))).collect()
    }

    /// Where each mounted folder would have a file of this name.
    pub fn loose_files(&self, name: Name) -> Vec<HostPath> {
        let Name::Path(path) = name.normalized() else { return Vec::new() };
        let file = |entry: &MountEntry| match &entry.store {
            Store::Folder(folder) => Some(
                folder.root.location.folder.at(&ProjectPath::new(path.strip_prefix(&*entry.folder)?).ok()?),
            ),
            Store::Layer { .. } => None,
        };
        self.mounts.0.iter().filter_map(file).collect()
    }

    /// Looks again at some files and folders of a mounted folder. The work starts when the result is
    /// called, which needs no library. Run one scan of a folder at a time.
    pub fn rescan(
        &self,
        mount: MountId,
        paths: Vec<ProjectPath>,
    ) -> Option<impl FnOnce() -> Step<FolderScan> + Send + use<>> {
        let Store::Folder(folder) = self.mounts.0.iter().find(|entry| entry.id == mount)?.store.clone()
        else {
            return None;
        };
        let (options, paths) = (self.options.clone(), paths.into_iter().collect());
        Some(move || Step::start(async move |io| folder.rescan(&io, mount, paths, &options).await))
    }

    /// Takes in a scan, and reloads what came from the paths that it covers. Unchanged content makes no event.
    pub fn update(&mut self, scan: FolderScan) {
        let Some((folder, prefix)) = self.mounts.folder_mut(scan.mount) else { return };
        folder.update(&scan);
        self.reload_affected(|(name, origin)| {
            let Name::Path(path) = name else { return false };
            let inside = path.strip_prefix(&*prefix).filter(|_| origin == Some(scan.mount));
            inside
                .and_then(|inside| ProjectPath::new(inside).ok())
                .is_some_and(|inside| is_at_or_below(&scan.paths, &inside))
        });
    }

    /// Reloads each resource that another mount now answers for, and each that `is_changed`.
    fn reload_affected(&mut self, is_changed: impl Fn((&Name, Option<MountId>)) -> bool) {
        let keys: Vec<Key> = self.resources.keys().copied().collect();
        for key in keys {
            self.name_by_id(key);
            let resource = &self.resources[&key];
            let now = self.mounts.locate(&resource.name).map(|(entry, _)| entry.id);
            if now.is_some() && now != resource.origin || is_changed((&resource.name, resource.origin)) {
                self.read_again(key);
            }
        }
    }

    /// Names by its path a resource that was asked for by an id which nothing had then.
    fn name_by_id(&mut self, key: Key) {
        let resource = &self.resources[&key];
        let Name::Id(id) = resource.name else { return };
        let Ok(name) = self.mounts.by_id(id) else { return };
        let loader = self.choose_loader(&name, &resource.request);
        self.remove_name(key);
        self.by_name.entry(name.clone()).or_default().push(key);
        let resource = self.resource(key);
        (resource.name, resource.loader) = (name, loader);
    }
}
