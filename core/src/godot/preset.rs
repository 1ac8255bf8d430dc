//! `export_presets.cfg`, which says what Godot's own exporter ships.

use std::collections::{BTreeMap, BTreeSet};

use super::literal::Literal;
use super::names::{Names, reference};
use super::resource::{read_value, sections};
use super::syntax::{Dialect, Section, parse_leniently};
use crate::reference::{Base, Role};

/// One of a project's export presets. Its methods take paths that start with `res://`.
#[derive(Clone, Debug)]
pub(crate) struct Preset {
    pub name: String,
    pub selection: Selection,
    include: Vec<String>,
    exclude: Vec<String>,
    /// For a file, or a folder with a final `/`, whether it ships.
    customized: BTreeMap<String, bool>,
}

/// Which resources a preset starts from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    AllResources,
    /// These, the autoloads, and their dependencies.
    Only(Vec<String>),
    AllExcept(Vec<String>),
    /// Those that are marked, or lie in a marked folder, and their dependencies.
    Customized,
}

/// Returns the presets in the bytes of an `export_presets.cfg`.
pub(crate) fn presets(bytes: &[u8]) -> Vec<Preset> {
    let text = crate::text::decode(bytes);
    parse_leniently(&text, Dialect::Config)
        .0
        .iter()
        .filter(|section| is_preset(section))
        .map(Preset::new)
        .collect()
}

fn is_preset(section: &Section<'_>) -> bool {
    section.name.strip_prefix("preset.").is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Preset {
    fn new(section: &Section<'_>) -> Self {
        let text = |key| section.property(key).and_then(|value| value.as_str()).unwrap_or_default();
        let patterns = |key| {
            let list = text(key).to_lowercase();
            list.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()).map(String::from).collect()
        };
        let files = || {
            let files = section.property("export_files").into_iter().flat_map(|files| files.strings());
            Vec::from_iter(files.map(|file| file.as_id().into_owned()).collect::<BTreeSet<_>>())
        };
        let selection = match &*text("export_filter") {
            "scenes" | "resources" => Selection::Only(files()),
            "exclude" => Selection::AllExcept(files()),
            "customized" => Selection::Customized,
            _ => Selection::AllResources,
        };
        let modes = section.property("customized_files").into_iter().flat_map(|files| files.entries());
        Self {
            name: text("name").into(),
            selection,
            include: patterns("include_filter"),
            exclude: patterns("exclude_filter"),
            customized: modes.map(|(path, mode)| (path.as_id().into(), mode.as_id() != "remove")).collect(),
        }
    }

    /// Whether the selection has a resource, before its dependencies are added and the filters apply.
    pub fn selects(&self, path: &str) -> bool {
        let lists = |files: &[String]| files.binary_search_by(|file| file.as_str().cmp(path)).is_ok();
        match &self.selection {
            Selection::AllResources => true,
            Selection::Only(files) => lists(files),
            Selection::AllExcept(files) => !lists(files),
            Selection::Customized => {
                let folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
                [path].into_iter().chain(folders).find_map(|path| self.customized.get(path)) == Some(&true)
            }
        }
    }

    /// The patterns of its `include_filter`, in lower case.
    pub fn include_patterns(&self) -> &[String] {
        &self.include
    }

    /// Whether a filter adds the file.
    pub fn includes(&self, path: &str) -> bool {
        any_matches(self.include.iter().map(String::as_str).chain(["*.ico", "*.icns"]), path)
    }

    /// Whether a filter takes the file away, which wins.
    pub fn excludes(&self, path: &str) -> bool {
        any_matches(self.exclude.iter().map(String::as_str), path)
    }
}

fn any_matches<'a>(mut patterns: impl Iterator<Item = &'a str>, path: &str) -> bool {
    let path = path.to_lowercase();
    let short = path.strip_prefix("res://").unwrap_or(&path);
    patterns.any(|pattern| matches(pattern, &path) || matches(pattern, short))
}

/// Godot's wildcards: `*` is any text, and `?` any character but a dot. Nothing else is special, unlike in a glob.
fn matches(pattern: &str, path: &str) -> bool {
    let (mut pattern, mut path) = (pattern.chars(), path.chars());
    let mut last_star = None;
    loop {
        let before = path.clone();
        match (pattern.next(), path.next()) {
            (None, None) => return true,
            (Some('*'), _) => {
                path = before;
                last_star = Some((pattern.clone(), path.clone()));
            }
            (Some(wanted), Some(found)) if wanted == found || (wanted == '?' && found != '.') => {}
            _ => {
                let Some((after_star, rest)) = &mut last_star else { return false };
                if rest.next().is_none() {
                    return false;
                }
                (pattern, path) = (after_star.clone(), rest.clone());
            }
        }
    }
}

/// The files that a preset lists follow a move, but are not used by being listed. Its options name icons and the like.
pub(super) fn read(text: &str, names: &mut Names) {
    for section in &sections(text, Dialect::Config, names).0 {
        for property in &section.properties {
            let paths =
                property.value.strings().filter_map(Literal::of).filter(|path| path.text.contains("://"));
            match property.written_key.text {
                "export_files" | "customized_files" => {
                    paths.for_each(|path| names.file(&path, Role::Source, Base::Root))
                }
                "include_filter" | "exclude_filter" => {
                    Literal::of(property.value).iter().for_each(|filter| read_filter(filter, names));
                }
                _ if is_preset(section) => {}
                _ => read_value(property.value, names, |_, _| {}),
            }
        }
    }
}

/// A pattern names one file, or starts with a folder.
fn read_filter(filter: &Literal<'_>, names: &mut Names) {
    let mut start = 0;
    for item in filter.text.split(',') {
        let pattern = item.trim();
        let fixed = match pattern.find(['*', '?']) {
            Some(wildcard) => &pattern[..pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1)],
            None => pattern,
        };
        if let Some(reference) = reference(fixed, Role::Source, Base::Root).filter(|_| fixed != "res://") {
            names.part(filter, start + item.len() - item.trim_start().len(), reference);
        }
        start += item.len() + 1;
    }
}
