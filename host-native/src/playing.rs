//! Running a game on a temporary copy of a snapshot.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use scenekeep_core::play::copy_for_play;
use scenekeep_core::workspace::Revision;
use scenekeep_core::{Code, Problem, Result};

use crate::{Workspace, host_path};

/// A program that is running on a copy. Dropping it ends the program and removes the copy.
///
/// The program starts in the copy. `SCENEKEEP_ROOT` is that folder, `SCENEKEEP_WORLD` the opened document's path from
/// it, and `SCENEKEEP_REVISION` the revision that was copied.
#[derive(Debug)]
pub struct Playing {
    child: Child,
    program: String,
    log: PathBuf,
    revision: Revision,
    problems: Vec<Problem>,
    copy: PlayFolder,
}

#[derive(Debug)]
struct PlayFolder(tempfile::TempDir);

impl Workspace {
    /// Flushes, and runs `program` on a temporary copy of the project with this workspace's edits in it, saved or not.
    /// Its error output goes to `engine.log` in `log_folder`, such as the application's [data folder](crate::data_folder).
    ///
    /// The copy shares nothing with the project, but it is no sandbox: the program has the user's rights.
    pub fn play(&mut self, mut program: Command, log_folder: impl AsRef<Path>) -> Result<Playing> {
        // A save that fails is shown by the status, and is no reason not to play.
        _ = self.flush();
        let failed = |action: &str, path: &Path, error: io::Error, hint| {
            let code = if error.kind() == io::ErrorKind::NotFound { Code::MissingFile } else { Code::Io };
            Problem::error(code, format!("can't {action}: {error}"), hint).in_file(path.display())
        };
        let mut builder = tempfile::Builder::new();
        // The temporary folder is open to every user of the machine, and the project may not be.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let copy = builder.prefix("scenekeep-play-").tempdir();
        let copy = PlayFolder(copy.map_err(|error| {
            failed("make the copy", &std::env::temp_dir(), error, "Check the temporary folder.")
        })?);
        let (root, world, folder) =
            (self.graph().root().folder().clone(), self.opened().clone(), copy.0.path());
        let job = copy_for_play(root, world.clone(), host_path(folder)?, self.state.options().clone());
        let problems = self.disk.run(self.state.overlay(job))?;

        let log = log_folder.as_ref().join("engine.log");
        let file = fs::create_dir_all(log_folder).and_then(|()| File::create(&log));
        program.stderr(
            file.map_err(|error| failed("write the log", &log, error, "Choose another folder for it."))?,
        );
        program
            .current_dir(folder)
            .env("PWD", folder)
            .env("SCENEKEEP_ROOT", folder)
            .env("SCENEKEEP_WORLD", world.as_str());
        let name = PathBuf::from(program.get_program());
        let child = program.env("SCENEKEEP_REVISION", self.revision().to_string()).spawn();
        let child = child.map_err(|error| {
            failed("run the program", &name, error, "Check its path, and that it may be run.")
        })?;
        Ok(Playing {
            child,
            program: name.display().to_string(),
            log,
            revision: self.revision(),
            problems,
            copy,
        })
    }
}

impl Playing {
    /// The revision that is being played.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The copy's root.
    pub fn folder(&self) -> &Path {
        self.copy.0.path()
    }

    /// The file that takes the program's error output.
    pub fn log(&self) -> &Path {
        &self.log
    }

    /// Warnings about what was copied.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// `None` while the program runs. If it ends in any way but success, that is the problem `program-failed`.
    pub fn ended(&mut self) -> Option<Result<(), Problem>> {
        let how = match self.child.try_wait().transpose()? {
            Ok(status) if status.success() => return Some(Ok(())),
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        let message = format!("`{}` failed while playing revision {} ({how})", self.program, self.revision);
        Some(Err(Problem::error(Code::ProgramFailed, message, "Its error output is in this file.")
            .in_file(self.log.display())))
    }

    /// Waits for the program to end, and removes the copy.
    pub fn wait(mut self) -> Result<(), Problem> {
        _ = self.child.wait();
        self.ended().unwrap_or(Ok(()))
    }
}

impl Drop for Playing {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for PlayFolder {
    /// The program may have left folders that it can't be removed from.
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            let mut waiting = vec![self.0.path().to_owned()];
            while let Some(folder) = waiting.pop() {
                _ = fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                waiting.extend(
                    entries
                        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                        .map(|entry| entry.path()),
                );
            }
        }
    }
}
