//! Whole projects: an editor's File menu and its asset browser, and the questions that need no workspace.

use std::path::Path;

use scenekeep_core::check::{self, Dependencies, Fixed, Inquiry};
use scenekeep_core::project::{
    self, AssetImport, Created, ImportPlan, ImportSettings, ImportedFiles, NewAsset, NewDocument,
    RegisteredAsset, Scaffold,
};
use scenekeep_core::save::SaveError;
use scenekeep_core::workspace::Revised;
use scenekeep_core::{Options, ProjectPath, Result};

use crate::system::host_paths;
use crate::{Disk, Workspace, entropy, host_path, moment};

impl Disk {
    /// Makes a project in `folder`, which may exist and hold other files.
    pub fn new_project(
        &mut self,
        folder: impl AsRef<Path>,
        scaffold: Scaffold,
        options: Options,
    ) -> Result<Created, SaveError> {
        self.run(project::create(host_path(folder)?, scaffold, options, moment()))
    }

    /// Makes an empty document in the project that holds `file`, of the kind that its suffix names.
    pub fn new_document(
        &mut self,
        file: impl AsRef<Path>,
        name: Option<&str>,
        options: Options,
    ) -> Result<NewDocument, SaveError> {
        self.run(project::create_document(host_path(file)?, name.map(Into::into), options, moment()))
    }

    /// Copies files and folders into the project that holds `folder`, with their sidecars, and registers them, in one save.
    pub fn import_files(
        &mut self,
        folder: impl AsRef<Path>,
        files: &[impl AsRef<Path>],
        settings: ImportSettings,
        options: Options,
    ) -> Result<ImportedFiles, SaveError> {
        self.run(project::import_files(host_path(folder)?, host_paths(files)?, settings, options, moment()))
    }

    /// What [`Self::import_files`] would do. It writes nothing.
    pub fn plan_import(
        &mut self,
        folder: impl AsRef<Path>,
        files: &[impl AsRef<Path>],
        settings: ImportSettings,
        options: Options,
    ) -> Result<ImportPlan, SaveError> {
        self.run(project::plan_import(host_path(folder)?, host_paths(files)?, settings, options, entropy()))
    }

    /// The registry of the project that holds `folder`.
    pub fn assets(
        &mut self,
        folder: impl AsRef<Path>,
        options: Options,
    ) -> Result<Vec<RegisteredAsset>, SaveError> {
        self.run(project::list_assets(host_path(folder)?, options))
    }

    /// Gives an asset another name, and saves. `asset` is its id, its path from the root or its name.
    pub fn rename_asset(
        &mut self,
        folder: impl AsRef<Path>,
        asset: &str,
        name: &str,
        options: Options,
    ) -> Result<RegisteredAsset, SaveError> {
        self.run(project::rename_asset(host_path(folder)?, asset.into(), name.into(), options, moment()))
    }

    /// Takes an asset out of the registry, and saves. Its file stays.
    pub fn unregister_asset(
        &mut self,
        folder: impl AsRef<Path>,
        asset: &str,
        options: Options,
    ) -> Result<RegisteredAsset, SaveError> {
        self.run(project::unregister_asset(host_path(folder)?, asset.into(), options, moment()))
    }

    /// Fixes, as one save, each problem of a [check](Self::check) that has only one remedy, and checks again.
    pub fn fix(&mut self, source: impl AsRef<Path>, options: Options) -> Result<Fixed, SaveError> {
        self.run(check::fix(host_path(source)?, options, moment()))
    }

    /// Says what `source` needs, who needs it, why a file ships with it, or what it leaves unused.
    pub fn deps(
        &mut self,
        source: impl AsRef<Path>,
        inquiry: Inquiry,
        options: Options,
    ) -> Result<Dependencies> {
        self.run(check::deps(host_path(source)?, inquiry, options))
    }
}

impl Workspace {
    /// Makes a project in `folder`, and opens it.
    ///
    /// ```
    /// use scenekeep::project::{NewAsset, Scaffold};
    /// use scenekeep::{Options, Workspace, host_path};
    ///
    /// # let scratch = tempfile::tempdir()?;
    /// # let games = scratch.path();
    /// # let tower = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard/models/tower.glb");
    /// let mut project = Workspace::new_project(games.join("Arena"), Scaffold::default(), Options::default())?;
    /// let (tower, _) = project.import_asset(NewAsset::new(host_path(tower)?))?;
    /// project.rename_asset(&tower.id, "Watchtower")?;
    /// project.save_all()?;
    ///
    /// let project = Workspace::open_project(games.join("Arena"), Options::default())?;
    /// assert_eq!(project.asset(&tower.id).and_then(|asset| asset.name()).unwrap(), "Watchtower");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new_project(
        folder: impl AsRef<Path>,
        scaffold: Scaffold,
        options: Options,
    ) -> Result<Self, SaveError> {
        Disk::new().new_project(&folder, scaffold, options.clone())?;
        Self::open_project(&folder, options.root(host_path(&folder)?))
    }

    /// Opens the project that holds `path`, a folder or a file: its descriptor, its default level, its assets and all that
    /// those need. [`save_all`](Self::save_all) saves it.
    pub fn open_project(path: impl AsRef<Path>, options: Options) -> Result<Self, SaveError> {
        let mut disk = Disk::new();
        let state = disk.run(project::open(host_path(path)?, options))?;
        Ok(Self::new(state, disk))
    }

    /// Saves a copy of the whole project in `folder`, with every staged change, and goes on there with a new history. The
    /// old folder stays as it was last saved. Autosave and the validators stay, and the watch ends.
    pub fn save_project_as(&mut self, folder: impl AsRef<Path>) -> Result<Created, SaveError> {
        self.exclusively(|workspace| {
            let (state, disk) = (&workspace.state, &mut workspace.disk);
            let created = disk.run(project::save_as(state, host_path(folder)?, moment()))?;
            workspace.shared.session.open(disk.run(project::open_copy(state, &created))?);
            Ok(created)
        })
    }

    /// Stages a copy of a file and its sidecars, and its entry in the registry, as one entry of the history.
    pub fn import_asset(&mut self, asset: NewAsset) -> Result<(AssetImport, Revised)> {
        self.sync();
        let import = self.disk.run(self.state.importing_asset(asset, entropy()))?;
        let revised = self.edit(import.transaction.clone())?;
        Ok((import, revised))
    }

    /// Stages `file` as a component of an entity of a level or a prefab, and returns the entity's id. With no `entity`, or one that
    /// the document lacks, the entity is made.
    pub fn place(
        &mut self,
        document: &ProjectPath,
        file: &ProjectPath,
        entity: Option<&str>,
    ) -> Result<(String, Revised)> {
        self.sync();
        let placement =
            self.disk.run(self.state.placing(document.clone(), file.clone(), entity.map(Into::into)))?;
        Ok((placement.entity, self.edit(placement.transaction)?))
    }

    /// Stages another id for an entity. Its children follow, and so do the overrides that name it anywhere in the project.
    pub fn rename_entity(&mut self, document: &ProjectPath, id: &str, new_id: &str) -> Result<Revised> {
        self.edit(self.renaming_entity(document, id, new_id)?)
    }

    /// Stages another name for an asset. Its id and its file stay.
    pub fn rename_asset(&mut self, id: &str, name: &str) -> Result<Revised> {
        self.edit(self.renaming_asset(id, name)?)
    }

    /// Stages the removal of an asset from the registry. Its file stays.
    pub fn remove_asset(&mut self, id: &str) -> Result<Revised> {
        self.edit(self.removing_asset(id)?)
    }
}
