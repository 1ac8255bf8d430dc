//! Mounting, unmounting and changes to a folder, and what they do to resources that are loaded.

use std::sync::Arc;

use super::folder::{Folder, is_at_or_below};
use super::mounts::{Opened, Row, Store};
use super::packed::{self, Packed};
use super::{Key, Library, Mount, MountId, Name, Survey};
use crate::graph::Options;
use crate::job::Step;
use crate::limits::Limits;
use crate::package::{Package, Source};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};

impl Library {
    /// Puts a package, a patch or a folder under `prefix`, above every earlier mount. What is loaded and now comes from
    /// here is reloaded. A patch needs its base to be mounted under the same prefix.
    pub fn mount(&mut self, prefix: &str, mount: Mount) -> Result<MountId, Problem> {
        let (prefix, id) = (crate::package::prefix(prefix)?, MountId(self.number()));
        let store = match mount.0 {
            Opened::Folder(folder) => Store::Folder(folder),
            Opened::Package(package, file, source) => {
                let stacks = self.mounts.0.iter().rev().filter_map(|row| match &row.store {
                    Store::Layer { packed, base, .. } if row.prefix == prefix => Some((packed, *base)),
                    _ => None,
                });
                let fits =
                    |(packed, _): &(&Arc<Packed>, _)| Some(packed.stack.top().build()) == package.base();
                // Where none fits, the newest says why not.
                let under = stacks.clone().find(fits).or(package.base().and(stacks.clone().next()));
                let (below, base) = under.map_or((None, id), |(packed, base)| (Some(packed.clone()), base));
                let packed = Arc::new(Packed::new(package, (file, source), below, &self.blank)?);
                Store::Layer { layer: packed.layer(), packed, base }
            }
        };
        self.mounts.0.push(Row { id, folder: prefix.as_str().into(), prefix, store: store.clone() });
        if let Store::Layer { packed, base, .. } = store {
            self.mounts.restack(base, &packed);
        }
        self.follow_mounts(|_| false);
        Ok(id)
    }

    /// Takes a mount away, with the patches on it. What was loaded from it is reloaded if another mount has it, and
    /// otherwise keeps its value.
    pub fn unmount(&mut self, id: MountId) -> Result<(), Problem> {
        let at = self.mounts.0.iter().position(|row| row.id == id).ok_or_else(|| {
            let hint = "Unmount it once. A patch is unmounted with its base.";
            Problem::error(Code::MissingFile, "there is no such mount", hint)
        })?;
        if let Store::Layer { packed, layer, base } = self.mounts.0.remove(at).store {
            let is_above = |row: &Row| matches!(row.store, Store::Layer { base: its, layer: above, .. } if its == base && above > layer);
            self.mounts.0.retain(|row| !is_above(row));
            self.mounts.restack(base, packed.down_to(layer.saturating_sub(1)));
        }
        self.follow_mounts(|_| false);
        Ok(())
    }

    /// Each mounted folder in which the virtual `path` would lie, and the path there.
    pub fn folders_over(&self, path: &str) -> Vec<(MountId, ProjectPath)> {
        let path = format!("/{}/", path.trim_matches('/')).replace("//", "/");
        let folders = self.mounts.0.iter().filter(|row| matches!(row.store, Store::Folder(_)));
        let inside = |row: &Row| match path.strip_prefix(&*row.folder) {
            Some(rest) => ProjectPath::new(rest).ok(),
            None => row.folder.starts_with(&path).then(ProjectPath::root),
        };
        folders.filter_map(|row| Some((row.id, inside(row)?))).collect()
    }

    /// Where each mounted folder would have a file of this name.
    pub fn loose_files(&self, name: Name) -> Vec<HostPath> {
        let Name::Path(path) = name.normal() else { return Vec::new() };
        let file = |row: &Row| match &row.store {
            Store::Folder(folder) => {
                Some(folder.root.folder.at(&ProjectPath::new(path.strip_prefix(&*row.folder)?).ok()?))
            }
            Store::Layer { .. } => None,
        };
        self.mounts.0.iter().filter_map(file).collect()
    }

    /// Looks again at some files and folders of a mounted folder. The work starts when the result is
    /// called, which needs no library. Run one survey of a folder at a time.
    pub fn survey(
        &self,
        mount: MountId,
        paths: Vec<ProjectPath>,
    ) -> Option<impl FnOnce() -> Step<Survey> + Send + use<>> {
        let Store::Folder(folder) = self.mounts.0.iter().find(|row| row.id == mount)?.store.clone() else {
            return None;
        };
        let (options, paths) = (self.options.clone(), paths.into_iter().collect());
        Some(move || Step::start(async move |io| folder.survey(&io, mount, paths, &options).await))
    }

    /// Takes in a survey, and reloads what came from the paths that it covers. Unchanged content makes no event.
    pub fn update(&mut self, survey: Survey) {
        let Some((folder, prefix)) = self.mounts.folder_mut(survey.mount) else { return };
        folder.update(&survey);
        self.follow_mounts(|(name, origin)| {
            let Name::Path(path) = name else { return false };
            let inside = path.strip_prefix(&*prefix).filter(|_| origin == Some(survey.mount));
            inside
                .and_then(|it| ProjectPath::new(it).ok())
                .is_some_and(|it| is_at_or_below(&survey.paths, &it))
        });
    }

    /// Reloads each resource that another mount now answers for, and each that `is_changed`.
    fn follow_mounts(&mut self, is_changed: impl Fn((&Name, Option<MountId>)) -> bool) {
        let keys: Vec<Key> = self.resources.keys().copied().collect();
        for key in keys {
            self.name_by_id(key);
            let resource = &self.resources[&key];
            let now = self.mounts.locate(&resource.name).map(|(row, _)| row.id);
            if now.is_some() && now != resource.origin || is_changed((&resource.name, resource.origin)) {
                self.read_again(key);
            }
        }
    }

    /// Gives its path to a resource that was asked for by an id which nothing had then.
    fn name_by_id(&mut self, key: Key) {
        let resource = &self.resources[&key];
        let Name::Id(id) = resource.name else { return };
        let Ok(name) = self.mounts.by_id(id) else { return };
        let loader = self.choose(&name, &resource.wish);
        self.unlist(key);
        self.by_name.entry(name.clone()).or_default().push(key);
        let resource = self.resource(key);
        (resource.name, resource.loader) = (name, loader);
    }
}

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
            Ok(Self(Opened::Package(packed::open(&io, &file, limits).await?, file, None)))
        })
    }

    /// Lists a folder, and reads the id of each document in it. The providers of its descriptor and plan hold there.
    pub fn folder(folder: HostPath, options: Options) -> Step<Result<Self>> {
        Step::start(async move |io| Ok(Self(Opened::Folder(Folder::open(&io, folder, &options).await?))))
    }
}
