//! The everyday operations on a project's files: importing, removing and restoring them, and the registry.

use super::Revised;
use crate::history::{FileVersion, RestoredFiles};
use crate::path::ProjectPath;
use crate::project::{ImportedFiles, RegisteredAsset, Removed};

requests! {
    pub(crate) struct NewRequest {
        /// The new document. Its suffix, such as `.world`, `.prefab` or `.material`, says which kind it is.
        pub path: String,
        /// By default it is the file's.
        pub name: Option<String>,
    }

    pub(crate) struct ImportRequest {
        /// Files and folders, anywhere on the host.
        pub files: Vec<String>,
        /// The project's folder for the copies.
        pub into: Option<String>,
        /// A folder in which sidecars may be anywhere.
        pub within: Option<String>,
        /// Changes nothing.
        #[serde(default)]
        pub preview: bool,
        /// Goes on although a model is damaged or lacks a sidecar.
        #[serde(default)]
        pub force: bool,
    }

    pub(crate) struct RmRequest {
        /// Files and folders.
        pub paths: Option<Vec<String>>,
        /// Removes what `deps` lists as unused, in place of `paths`.
        #[serde(default)]
        pub unused: bool,
        /// With `unused`, also removes the assets that only the registry names, but for levels and scripts.
        #[serde(default)]
        pub registered: bool,
        /// Changes nothing.
        #[serde(default)]
        pub preview: bool,
        /// Goes on although a file that can't be read may use what goes.
        #[serde(default)]
        pub force: bool,
    }

    pub(crate) struct RestoreRequest {
        /// Files, or folders that files were deleted from.
        pub paths: Vec<String>,
        /// The `id` of one of the file's versions. By default it is the newest that differs from the file.
        pub version: Option<String>,
    }

    pub(crate) struct VersionsRequest {
        /// A file, or a folder whose deleted files are wanted. By default it is the root.
        pub path: Option<String>,
    }

    pub(crate) struct RegistryRenameRequest {
        /// Its id, its path or its name.
        pub asset: String,
        pub name: String,
    }

    pub(crate) struct RegistryRemoveRequest {
        /// Its id, its path or its name.
        pub asset: String,
    }

    pub(crate) struct SaveProjectAsRequest {
        /// The folder for the copy.
        pub destination: String,
    }

    pub(crate) struct PlaceRequest {
        /// A model, a script, or a resource such as a prefab or a material.
        pub file: String,
        /// The level or prefab. By default it is the open document.
        pub document: Option<String>,
        /// The entity that gets the file. It is made if need be, by default under the file's name.
        pub entity: Option<String>,
    }
}

results! {
    /// The result of `import`.
    pub struct ImportResult {
        /// The new entries of the registry.
        registered: Vec<RegisteredAsset>,
        /// The entries of the files that were imported before.
        known: Vec<RegisteredAsset>,
        /// The new files.
        copied: Vec<ProjectPath>,
    }

    /// The result of `rm`.
    pub struct RmResult {
        removed: Vec<ProjectPath>,
        /// Those of `removed` that only went along with another, such as its `.import`.
        companions: Vec<ProjectPath>,
        /// The entries that left the registry.
        unregistered: Vec<RegisteredAsset>,
        /// The bytes in the files.
        size: u64,
    }

    /// The result of `restore`.
    pub struct RestoreResult {
        /// The version that each file has again.
        restored: Vec<FileVersion>,
        /// The files whose content was replaced. That content is now their newest stored version.
        replaced: Vec<ProjectPath>,
        /// The entries that are back in the registry.
        registered: Vec<RegisteredAsset>,
    }

    /// The result of `restore --list`.
    pub struct VersionsResult {
        /// A file's versions, newest first, or a folder's deleted files.
        pub versions: Vec<FileVersion>,
    }

    /// The result of `registry`.
    pub struct RegistryResult {
        /// Every entry, or the one that was renamed or removed.
        pub assets: Vec<RegisteredAsset>,
    }

    pub(crate) struct PlaceResult {
        #[serde(flatten)]
        pub revised: Revised,
        /// The id of the entity that got the file.
        pub entity: String,
    }
}

impl From<&ImportedFiles> for ImportResult {
    fn from(imported: &ImportedFiles) -> Self {
        let ImportedFiles { registered, known, copied, .. } = imported.clone();
        Self { registered, known, copied }
    }
}

impl From<&Removed> for RmResult {
    fn from(removed: &Removed) -> Self {
        let Removed { files, companions, unregistered, size, .. } = removed.clone();
        Self { removed: files, companions, unregistered, size }
    }
}

impl From<&RestoredFiles> for RestoreResult {
    fn from(restored: &RestoredFiles) -> Self {
        let RestoredFiles { restored, replaced, registered, .. } = restored.clone();
        Self { restored, replaced, registered }
    }
}
