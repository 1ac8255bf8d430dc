//! Which files may be called unused at all. Many in a repository serve people or tools, and no game ever names those.

use crate::graph::{Graph, companion_owner};
use crate::model::media::is_media_name;
use crate::path::{ProjectPath, has_suffix, is_notice};
use crate::reference::Reads;

/// What the files of compilers and package managers are called, in whatever folder they are.
const TOOL_NAMES: &str = "Cargo.toml CMakeLists.txt CMakePresets.json Dockerfile GNUmakefile Makefile SConstruct SCsub build.rs \
    build.zig go.mod go.sum jsconfig.json justfile makefile meson.build package-lock.json package.json pnpm-lock.yaml pom.xml \
    pyproject.toml requirements.txt tsconfig.json";
const TOOL_SUFFIXES: &str = ".cmake .csproj .gradle .gradle.kts .lock .rockspec .sln .slnx .vcxproj";

fn serves_a_tool(path: &ProjectPath) -> bool {
    TOOL_NAMES.split(' ').any(|name| name == path.name())
        || TOOL_SUFFIXES.split(' ').any(|suffix| has_suffix(path.name(), suffix))
        || path.steps().any(|step| step == "node_modules")
}

/// Whether `path` is content of a game, which is of no use unless something leads to it.
///
/// Below a descriptor, all is but notices, dot-files and the files of tools. Elsewhere only what is known for an asset is.
pub(super) fn is_content(graph: &Graph, path: &ProjectPath) -> bool {
    if path.name().starts_with('.') || is_notice(path.name()) || serves_a_tool(path) {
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
    if is_settings && path.folder() == project.folder || path.name() == "config.json" {
        return false;
    }
    is_asset || has_suffix(path.name(), ".json") || !is_source_art && !graph.companions(path).is_empty()
}
