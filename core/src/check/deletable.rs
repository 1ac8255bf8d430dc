//! Which files may be called unused at all. Many in a repository serve people or tools, and no game ever names those.

use crate::graph::{Graph, companion_owner};
use crate::model::media::is_media_name;
use crate::path::{ProjectPath, has_suffix};
use crate::reference::Reads;

/// What such files are called, in any case and up to the first character that is no letter.
const NOTICES: [&str; 16] = [
    "attribution",
    "attributions",
    "authors",
    "changelog",
    "codeowners",
    "contributing",
    "copying",
    "copyright",
    "credits",
    "licence",
    "licences",
    "license",
    "licenses",
    "notice",
    "ofl",
    "readme",
];

/// JSON that tools read, in whatever folder it is.
const TOOL_SETTINGS: [&str; 5] =
    ["config.json", "jsconfig.json", "package-lock.json", "package.json", "tsconfig.json"];

fn is_notice(name: &str) -> bool {
    let is_text = !name.contains('.')
        || [".txt", ".rst", ".html", ".pdf"].iter().any(|suffix| has_suffix(name, suffix));
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    has_suffix(name, ".md")
        || is_text && words.any(|word| NOTICES.iter().any(|notice| word.eq_ignore_ascii_case(notice)))
}

/// Whether `path` is content of a game, which is of no use unless something leads to it.
///
/// Below a descriptor, all is but notices and dot-files. Elsewhere only what is known for an asset is.
pub(super) fn is_content(graph: &Graph, path: &ProjectPath) -> bool {
    if path.name().starts_with('.') || is_notice(path.name()) {
        return false;
    }
    let is_read = graph.node(path).is_some_and(|node| !node.is_unknown());
    // Nobody can tell whether a model in an authoring format is the source of another.
    let is_source_art =
        graph.root.rules.providers.for_file(path).is_some_and(|provider| provider.reads() == Reads::Nothing);
    let is_asset = (is_read || is_media_name(path.name())) && !is_source_art;
    let Some(project) = graph.godot_project(path) else {
        return graph.root.descriptor.is_some() || is_asset;
    };
    if project.file(path).is_none() {
        return false;
    }
    if let Some(owner) = companion_owner(path) {
        return project.is_orphan(path) || companion_owner(&owner).is_none() && is_content(graph, &owner);
    }
    let is_settings = [".godot", ".cfg", ".json"].iter().any(|suffix| has_suffix(path.name(), suffix));
    if is_settings && path.folder() == project.folder || TOOL_SETTINGS.contains(&path.name()) {
        return false;
    }
    is_asset || has_suffix(path.name(), ".json") || !is_source_art && !graph.companions(path).is_empty()
}
