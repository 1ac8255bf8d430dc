//! Paths as Godot's editor copies them.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

/// Parses a path, in which `res://` is the Godot project that holds the current folder.
pub fn parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        let Some(rest) = path.to_str().and_then(|text| text.strip_prefix("res://")) else { return Ok(path) };
        let current = std::env::current_dir().unwrap_or_default();
        let project = current.ancestors().find(|folder| folder.join("project.godot").is_file());
        let project = project.ok_or("the current folder is in no Godot project, so give the file's own path");
        project.map(|project| project.join(rest.trim_start_matches('/')))
    })
}
