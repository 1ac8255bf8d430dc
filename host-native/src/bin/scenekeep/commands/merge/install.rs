//! The part of setting up the merge and diff drivers that runs git.

use std::env;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use scenekeep::save::SaveError;
use scenekeep::{Code, Disk, Options, Problem, Severity, host_path, moment};
use scenekeep_core::project::merge_setup::{
    DIFF_DRIVER_ARGUMENTS, DIFF_DRIVER_KEY, DRIVER_ARGUMENTS, DRIVER_KEY, GODOT_PATTERNS, GitState,
    MergeSetup, folder_that_names_driver,
};

use crate::outcome::{Outcome, counted};
use crate::print::plain;

const PROGRAM: &str = "scenekeep";

fn run_git(folder: &Path, arguments: &[&str]) -> Result<Output, Problem> {
    Command::new("git").arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output().map_err(|error| {
        Problem::error(
            Code::ProgramFailed,
            format!("git can't be run: {error}"),
            "Install git, and put it on the PATH.",
        )
    })
}

/// Returns what git printed, without the last line end.
fn git(folder: &Path, arguments: &[&str], hint: &str) -> Result<String, Problem> {
    let output = run_git(folder, arguments)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n']).into());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let message = format!("git says: {}", said.lines().next().unwrap_or_default());
    Err(Problem::error(Code::ProgramFailed, message, hint).in_file(folder.display()))
}

fn git_state(setup: &MergeSetup) -> Result<GitState, Problem> {
    let (folder, hint) = (Path::new(setup.folder.as_str()), "Repair the repository, and try again.");
    let patterns = GODOT_PATTERNS.map(|pattern| format!(":(glob)**/{pattern}"));
    let mut list = vec!["ls-files", "--cached", "--others", "--exclude-standard", "--"];
    list.extend(patterns.iter().map(String::as_str));

    // The user's own attributes file is left out, since other clones don't have it.
    let samples = setup.samples();
    let mut ask = vec!["-c", "core.attributesFile=/dev/null", "check-attr", "-z", "merge", "diff", "--"];
    ask.extend(samples.iter().map(String::as_str));
    let answer = git(folder, &ask, hint)?;
    let fields: Vec<_> = answer.split('\0').collect();
    let drivers = |wanted: &str| {
        let all = fields.as_chunks().0.iter().filter(|[_, attribute, _]| *attribute == wanted);
        let named = all.filter(|[_, _, driver]| !matches!(*driver, "unspecified" | "set"));
        named.map(|[file, _, driver]| (file.to_string(), driver.to_string())).collect()
    };
    Ok(GitState {
        has_godot_files: !git(folder, &list, hint)?.is_empty(),
        drivers: drivers("merge"),
        diff_drivers: drivers("diff"),
    })
}

/// What git's shell should call this program: its name if that finds it, and else its whole path.
fn program() -> String {
    let file = format!("{PROGRAM}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    let is_on_path =
        env::split_paths(&path).any(|folder| folder.is_absolute() && folder.join(&file).is_file());
    match env::current_exe().ok().and_then(|own| host_path(own).ok()) {
        Some(own) if !is_on_path => format!("'{}'", own.as_str().replace('\'', r"'\''")),
        _ => PROGRAM.into(),
    }
}

/// Whether a driver's command is one that `--install` writes, for a program that is no longer there.
fn is_stale(command: &str, arguments: &str) -> bool {
    let Some(called) = command.strip_suffix(arguments) else { return command.trim().is_empty() };
    match called.strip_prefix('\'').and_then(|path| path.strip_suffix('\'')) {
        Some(path) => called.replace("%%", "%") != program() && !Path::new(path).is_file(),
        None => called == PROGRAM && program() != PROGRAM,
    }
}

/// Sets a driver's command, unless git has one that works. Returns whether it did.
fn configure(folder: &Path, key: &str, program: &str, arguments: &str) -> Result<bool, Problem> {
    if git(folder, &["config", "--get", key], "").is_ok_and(|command| !is_stale(&command, arguments)) {
        return Ok(false);
    }
    let command = [program, arguments].concat();
    git(folder, &["config", "--local", key, &command], "Make git's configuration writable.").map(|_| true)
}

pub(super) fn install(disk: &mut Disk, folder: &Path, options: Options) -> Result<Outcome, SaveError> {
    let outside = "Run this in a git work tree. `git init` makes one.";
    let work_tree = host_path(git(folder, &["rev-parse", "--show-toplevel"], outside)?)?;
    // Git's own answer has no links in it.
    let inside = work_tree.join(&git(folder, &["rev-parse", "--show-prefix"], outside)?);
    let setup = disk.run(MergeSetup::find(inside, work_tree, options))?;
    let state = git_state(&setup)?;
    let mut installed = disk.run(setup.install(state, moment()))?;

    let file = plain(&installed.attributes);
    let mut text = match installed.added.len() {
        0 => format!("{file} needs no change.\n"),
        count => format!("Added {} to {file}. Commit it.\n", counted(count, "line")),
    };
    // Git expands `%` in a merge driver's command, and not in a diff driver's.
    let set_merge = configure(folder, DRIVER_KEY, &program().replace('%', "%%"), DRIVER_ARGUMENTS)?;
    let set_diff = configure(folder, DIFF_DRIVER_KEY, &program(), DIFF_DRIVER_ARGUMENTS)?;
    text += if set_merge || set_diff {
        "Set up the merge and diff drivers in this clone. Each other clone needs `scenekeep merge --install` once.\n"
    } else {
        "This clone has the drivers already.\n"
    };
    Ok(Outcome::new(std::mem::take(&mut installed.problems), text).with(installed))
}

/// A note if the attributes at `source` name the driver and git has none, in this clone's configuration or the user's.
pub fn missing_driver(disk: &mut Disk, source: &Path) -> Option<Problem> {
    let folder = disk.run(folder_that_names_driver(host_path(source).ok()?))?;
    let folder = Path::new(folder.as_str());
    // Status 1 means that there is no such key. That is also all git says of a repository that it refuses to read.
    let is_missing = run_git(folder, &["config", "--get", DRIVER_KEY]).ok()?.status.code() == Some(1)
        && git(folder, &["rev-parse", "--git-dir"], "").is_ok();
    let message =
        "git's attributes name the merge driver, but this clone has not set it up, so git merges by lines";
    is_missing
        .then(|| Problem::new(Severity::Note, Code::Unsupported, message, "Run `scenekeep merge --install`."))
}
