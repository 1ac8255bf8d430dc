//! Writing unsaved work outside its project, when it can't be saved and its program is ending.

use std::fmt::Write as _;
use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use scenekeep_core::session::{UnsavedFile, unsaved_files};
use scenekeep_core::workspace::WorkspaceState;
use scenekeep_core::{Code, Moment, Problem};

use crate::moment;

/// Returns the path for a new rescue folder in `parent`.
pub(crate) fn new_rescue_folder(parent: &Path, now: Moment) -> PathBuf {
    let mut name = format!("unsaved-{}-", now.time.to_string().replace([':', ' '], "-"));
    for byte in &now.entropy.0[..6] {
        _ = write!(name, "{byte:02x}");
    }
    parent.join(name)
}

/// Writes what `workspace` and its drafts have not saved to a new folder in `parent`, or failing that in the system's
/// temporary folder. It returns an error for each file, which says where it is.
pub(crate) fn rescue(workspace: &WorkspaceState, parent: &Path) -> Vec<Problem> {
    let files = unsaved_files(workspace);
    let mut report = write_files(&files, &new_rescue_folder(parent, moment()));
    if !report.is_complete {
        let second = write_files(&files, &new_rescue_folder(&std::env::temp_dir(), moment()));
        if second.is_complete {
            report.lines.clear();
        }
        report.lines.extend(second.lines);
    }
    let problem = |line| {
        let message = format!("the session ended with unsaved work; {line}");
        Problem::error(Code::Conflict, message, "Copy what you need of it into the project.")
    };
    report.lines.into_iter().map(problem).collect()
}

pub(crate) struct RescueReport {
    /// What became of each file.
    pub lines: Vec<String>,
    is_complete: bool,
}

pub(crate) fn write_files(files: &[UnsavedFile], folder: &Path) -> RescueReport {
    let mut report = RescueReport { lines: Vec::new(), is_complete: true };
    for file in files {
        let (path, copy) = (&file.path, folder.join(file.rescue_path()));
        let written = file.content.as_ref().map(|content| write_private(&copy, &content.to_bytes()));
        report.is_complete &= !matches!(written, Some(Err(_)));
        report.lines.push(match written {
            Some(Ok(())) => format!("kept aside: {path}, as {}", copy.display()),
            Some(Err(error)) => format!("LOST: {path}: {error}"),
            None => format!("not deleted: {path}"),
        });
    }
    report
}

/// Writes a file that only this user can read, since the project's own permissions don't guard it there.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (mut folders, mut options) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    if let Some(folder) = path.parent() {
        folders.recursive(true).create(folder)?;
    }
    let mut file = options.write(true).create(true).truncate(true).open(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}
