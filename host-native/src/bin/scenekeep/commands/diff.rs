mod text;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use scenekeep::{Code, Problem, Result, host_path};
use scenekeep_core::api::DiffResult;
use scenekeep_core::diff::{DiffInput, FileDiff, diff_files};

use super::Context;
use super::pipes::{is_stream, standard_input};
use crate::outcome::Outcome;
use crate::print::plain;

pub(super) use text::Style;

/// What git gives for a version that does not exist, on Windows too.
const NO_FILE: &str = "/dev/null";

/// Show what changed between two versions of a document or a Godot scene, by entity, node and field
///
/// Layout, the order of keys and the ids of Godot's resources are no change. What can't be parsed is compared by lines. The
/// exit status is 0 whether or not they differ. It also takes the arguments that git gives a diff driver, and
/// `scenekeep merge --install` sets that up.
#[derive(clap::Args)]
#[command(override_usage = "scenekeep diff [OPTIONS] <OLD> <NEW>")]
pub struct Diff {
    /// The old version, or `-` for standard input
    old: PathBuf,
    /// The new version, or `-`
    new: Option<PathBuf>,
    /// The rest of git's arguments
    #[arg(hide = true)]
    from_git: Vec<OsString>,
    /// Print long values whole, and not only where they first differ
    #[arg(long)]
    full: bool,
}

fn input(path: &Path) -> Result<DiffInput, Problem> {
    if path == Path::new(NO_FILE) {
        return Ok(DiffInput::Absent);
    }
    if is_stream(path) {
        return standard_input().map(DiffInput::Bytes);
    }
    match path.metadata() {
        Ok(found) if found.is_dir() => {
            let hint = "Give two files. `scenekeep checkpoint compare` compares versions of a whole project.";
            Err(Problem::error(Code::Unsupported, "it is a folder", hint).in_file(path.display()))
        }
        // A pipe, as from `<(git show HEAD:main.world)`.
        Ok(found) if !found.is_file() => {
            std::fs::read(path).map(|bytes| DiffInput::Bytes(bytes.into())).map_err(|error| {
                Problem::error(Code::Io, format!("can't read it: {error}"), "Name a file.")
                    .in_file(path.display())
            })
        }
        _ => host_path(path).map(DiffInput::File),
    }
}

fn compare(Context { mut disk, options }: Context, [old, new]: [&Path; 2], place: &Path) -> Result<FileDiff> {
    disk.run(diff_files(input(old)?, input(new)?, host_path(place)?, options))
}

impl Diff {
    pub fn run(&self, context: Context) -> Outcome {
        let style = Style::for_standard_output(self.full);
        let is_under_git = std::env::var_os("GIT_DIFF_PATH_COUNTER").is_some();
        match (&self.new, &self.from_git[..]) {
            (Some(new), []) if !(is_stream(&self.old) && is_stream(new)) => {
                let place = if new.is_file() || !self.old.is_file() { new } else { &self.old };
                compare(context, [&self.old, new], place).map_or_else(Outcome::from, |diff| {
                    Outcome::new(Vec::new(), style.file(&diff)).with(DiffResult::from(diff))
                })
            }
            // A rename or a copy adds the new path, and git's lines about it.
            (Some(old), [_, old_mode, new, _, new_mode, renamed @ ..]) if renamed.len() <= 2 => {
                let paths = [&*self.old, renamed.first().map_or(&*self.old, Path::new)];
                // `-` is a file's name here.
                let files = [old, Path::new(new)]
                    .map(|file| Path::new(if is_stream(file) { "." } else { "" }).join(file));
                // An error would make git stop before the other files.
                let diff = compare(context, [&files[0], &files[1]], paths[1])
                    .unwrap_or_else(|error| FileDiff::unread(&error.problems()[0]));
                let header = git_header(paths, [old_mode, new_mode]);
                Outcome::new(Vec::new(), style.heading(&header) + &style.file(&diff))
                    .with(DiffResult::from(diff))
            }
            (None, _) if is_under_git => {
                Outcome::new(Vec::new(), format!("* Unmerged path {}\n", plain(&self.old.to_string_lossy())))
            }
            _ => {
                let hint = "Run `scenekeep diff OLD NEW`. `git diff` compares a file with its last commit.";
                Outcome::misuse(Problem::error(Code::Malformed, "`diff` takes two files", hint))
            }
        }
    }
}

fn git_header(paths: [&Path; 2], modes: [&OsString; 2]) -> String {
    let [old, new] = paths.map(|path| plain(&path.to_string_lossy()));
    let header = format!("diff --scenekeep a/{old} b/{new}\n");
    match modes.map(|mode| plain(&mode.to_string_lossy())).each_ref().map(String::as_str) {
        [".", mode] => header + &format!("new file mode {mode}\n"),
        [mode, "."] => header + &format!("deleted file mode {mode}\n"),
        [old, new] if old != new => header + &format!("old mode {old}\nnew mode {new}\n"),
        _ => header,
    }
}
