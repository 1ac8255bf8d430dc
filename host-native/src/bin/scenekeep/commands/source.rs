//! A source that is left out is the current project.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::builder::TypedValueParser;
use scenekeep::{Disk, Options, host_path};
use scenekeep_core::project;

use super::res_path;

/// The default value of a source. No command line can hold it.
pub const OMITTED: &str = "\0";

/// The folder of the project that holds the current folder. Outside any project, it is the current folder.
pub fn current_project() -> PathBuf {
    project_for(&Options::default())
}

/// The same, unless `options` give a root.
pub fn project_for(options: &Options) -> PathBuf {
    let Ok(current) = host_path(".") else { return ".".into() };
    let root = Disk::new().run(project::find_root(current.clone(), options.clone()));
    if root == current { ".".into() } else { root.as_str().into() }
}

/// Parses a source whose default value is [`OMITTED`].
pub fn parser() -> impl TypedValueParser<Value = PathBuf> {
    res_path::parser().map(|path| if path == Path::new(OMITTED) { current_project() } else { path })
}

/// Makes `root` the default of every source in the commands of `program`.
pub fn defaulting_to(program: clap::Command, root: &Path) -> clap::Command {
    // Clap keeps only static defaults, and this is called once.
    let root: &'static OsStr = Box::leak(root.as_os_str().into());
    let with_default = |argument: clap::Arg| {
        let is_source = argument.get_default_values().iter().any(|value| *value == OMITTED);
        if is_source { argument.default_value(root) } else { argument }
    };
    program.mut_subcommands(|command| command.mut_args(with_default))
}

/// Whether a word is meant as a project's folder. A bare name of a folder in the current project, such as `levels`, is not.
fn means_folder(word: &str) -> bool {
    let is_own_subfolder = || {
        let root_of = |path| Disk::new().run(project::find_root(path, Options::default()));
        host_path(word).and_then(|folder| Ok(root_of(folder) == root_of(host_path(".")?))).unwrap_or(false)
    };
    word.contains(std::path::is_separator)
        || [".", ".."].contains(&word)
        || Path::new(word).is_dir() && !is_own_subfolder()
}

/// Splits `[DIR] WORD…`.
pub fn split_folder(words: &[String]) -> (PathBuf, &[String]) {
    match words {
        [first, rest @ ..] if means_folder(first) => (first.into(), rest),
        _ => (current_project(), words),
    }
}
