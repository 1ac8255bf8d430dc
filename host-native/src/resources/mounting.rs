//! Mounting from the disk, and hot reload.

use std::path::Path;
use std::sync::{Arc, Weak};

use scenekeep_core::package::{Package, Source, Stack};
use scenekeep_core::resources::{Mount, MountId, Name};
use scenekeep_core::{HostPath, ProjectPath, Result};

use super::shared::Shared;
use super::{IntoName, Resources};
use crate::system::host_path;
use crate::{Disk, PackageFile, Watcher};

impl Resources {
    /// Puts a package or a patch under a virtual prefix, which goes before the package's own. A later mount wins.
    ///
    /// A patch needs its base, and the patches before it, mounted under the same prefix. The file stays open, so
    /// packing over it does not disturb the game.
    pub fn mount_package(&self, prefix: &str, file: impl AsRef<Path>) -> Result<MountId> {
        self.mount_source(prefix, host_path(&file)?, PackageFile::open(file)?)
    }

    /// The same for a package whose bytes are in memory, or are yours to fetch. `file` is what it is called.
    pub fn mount_source(
        &self,
        prefix: &str,
        file: HostPath,
        source: impl Source + 'static,
    ) -> Result<MountId> {
        let mount = Mount::package(file, source, self.0.settings.limits)?;
        Ok(self.0.shared.change(|library| library.mount(prefix, mount))?)
    }

    /// Puts a folder of loose files under a virtual prefix, and watches it unless hot reload is off.
    pub fn mount_folder(&self, prefix: &str, folder: impl AsRef<Path>) -> Result<MountId> {
        let (shared, settings) = (&self.0.shared, &self.0.settings);
        // The watcher starts first, so that no change falls between it and the listing.
        let weak = Arc::downgrade(shared);
        let watcher = settings.hot_reload.then(|| Watcher::new(&folder, move || reload_changed(&weak)));
        let mount = Disk::new().run(Mount::folder(host_path(&folder)?, settings.options.clone()))?;
        let watcher = watcher.transpose()?;
        let id = shared.change(|library| library.mount(prefix, mount))?;
        shared.watchers().extend(watcher.map(|watcher| (id, watcher)));
        reload_changed(&Arc::downgrade(shared));
        Ok(id)
    }

    /// Takes a mount away, with the patches on it. What was loaded from it is reloaded if another mount has it, and
    /// otherwise keeps its value.
    pub fn unmount(&self, mount: MountId) -> Result<()> {
        let watcher = self.0.shared.watchers().remove(&mount);
        drop(watcher);
        Ok(self.0.shared.change(|library| library.unmount(mount))?)
    }

    /// Looks again at a virtual file or folder in the mounted folders, and starts to reload what has changed there. It is
    /// what the watcher does, for where there is none.
    pub fn refresh(&self, path: &str) {
        let shared = &self.0.shared;
        let folders = shared.read(|library| library.folders_over(path));
        if !folders.is_empty() {
            let _one_at_a_time = shared.watchers();
            folders.into_iter().for_each(|(mount, path)| shared.rescan(mount, vec![path]));
        }
    }

    /// Whether there is a resource of this name. It loads nothing.
    pub fn exists(&self, name: impl IntoName) -> bool {
        let name = name.into_name();
        let in_unmounted = || {
            let Name::Packed { package, path } = &name else { return None };
            let source = PackageFile::open(package.as_str()).ok()?;
            let stack =
                Package::open(package.as_str(), &source, self.0.settings.limits).and_then(Stack::new).ok()?;
            Some(stack.get(ProjectPath::new(path).ok()?.as_str()).is_some())
        };
        self.is_mounted(&name).or_else(in_unmounted).unwrap_or(false)
    }

    /// A file that was written a moment ago counts, though the watcher has yet to report it.
    pub(super) fn is_mounted(&self, name: &Name) -> Option<bool> {
        let ask = || self.0.shared.read(|library| library.exists(name.clone()));
        let is_on_disk = || {
            let files = self.0.shared.read(|library| library.loose_files(name.clone()));
            files.iter().any(|file| Path::new(file.as_str()).is_file())
        };
        match (ask(), name) {
            (Some(false), Name::Path(path)) if is_on_disk() => {
                self.refresh(path);
                ask()
            }
            (known, _) => known,
        }
    }
}

fn reload_changed(shared: &Weak<Shared>) {
    let Some(shared) = shared.upgrade() else { return };
    for (mount, watcher) in &*shared.watchers() {
        shared.rescan(*mount, watcher.changed());
    }
}

impl Shared {
    fn rescan(self: &Arc<Self>, mount: MountId, paths: Vec<ProjectPath>) {
        if !paths.is_empty()
            && let Some(start) = self.read(|library| library.rescan(mount, paths))
        {
            let scan = Disk::new().run(start());
            self.change(|library| library.update(scan));
        }
    }
}
