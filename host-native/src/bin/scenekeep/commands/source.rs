//! A source that is left out is the current project.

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

/// Splits `[DIR] WORD…`. The first word is the project's folder if it is a folder or is written as a path.
pub fn split_folder(words: &[String]) -> (PathBuf, &[String]) {
    match words {
        [first, rest @ ..] if first.contains(std::path::is_separator) || Path::new(first).is_dir() => {
            (first.into(), rest)
        }
        _ => (current_project(), words),
    }
}
