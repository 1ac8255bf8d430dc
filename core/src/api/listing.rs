//! `files`: the method that lists a project, and the notification that keeps the list current.

use crate::path::ProjectPath;
use crate::time::Time;

results! {
    pub(crate) struct FilesResult {
        /// Sorted by path.
        pub files: Vec<ProjectFile>,
    }

    pub(crate) struct ProjectFile {
        pub path: ProjectPath,
        pub size: u64,
        /// When it was last written, in milliseconds since 1970.
        pub modified: Time,
    }

    /// How the files on disk differ from what clients were last told.
    #[derive(Default)]
    pub(crate) struct FilesChanged {
        pub added: Vec<ProjectFile>,
        pub modified: Vec<ProjectFile>,
        pub removed: Vec<ProjectPath>,
    }
}
