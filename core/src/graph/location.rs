//! Where a project is on its host.

use crate::job::Io;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};

/// A project's folder, as the caller named it and as it really is.
#[derive(Clone)]
pub(crate) struct Location {
    pub folder: HostPath,
    /// The folder with every link followed.
    pub real: HostPath,
}

impl Location {
    /// Refuses a folder inside the project for work that acts on all of it.
    pub(crate) async fn require_top(&self, io: &Io, folder: &HostPath) -> Result<(), Problem> {
        if self.place(io, folder).await?.is_root() {
            return Ok(());
        }
        let hint = format!("This acts on the whole project, so give its folder: {}", self.folder);
        Err(Problem::error(Code::Unsupported, "the folder is only a part of a project", hint).in_file(folder))
    }

    /// The path from the root of something that the caller named on the host.
    pub(crate) async fn place(&self, io: &Io, path: &HostPath) -> Result<ProjectPath, Problem> {
        if let Some(inside) = path.inside(&self.folder) {
            return Ok(inside);
        }
        // The caller may have reached the root and the file through different links.
        let folder = io.locate(Vec::from_iter(path.folder())).await.pop().and_then(Result::ok);
        folder.and_then(|folder| folder.child(path.name()).inside(&self.real)).ok_or_else(|| {
            let message = format!("it is outside the project's root, {}", self.folder);
            Problem::error(Code::OutsideRoot, message, "Choose a root that holds it.").in_file(path)
        })
    }
}
