//! What a file of a Godot project needs without spelling its path.

use super::project::{GodotProject, described_by, folder_start};
use crate::graph::{GODOT_PRESETS, GODOT_PROJECT, Node};
use crate::model::media::is_media_name;
use crate::path::{ProjectPath, has_suffix};
use crate::reference::{Finding, ImportMode};

/// Godot loads every extension, and compiles all C# into one assembly whose classes use each other freely.
const ALWAYS_LOADED: [&str; 6] = [".gdextension", ".cs", ".csproj", ".sln", ".slnx", ".props"];
/// A script that has a class name and extends one of these is registered when the game starts.
const SELF_REGISTERING: [&str; 2] = ["ResourceFormatLoader", "ResourceFormatSaver"];
/// People and test runners start a script that extends one of these.
const RUN_BY_HAND: [&str; 4] = ["EditorScript", "GdUnitTestSuite", "GutTest", "MainLoop"];
/// Importing such a file may write its images and other parts beside it.
pub(super) const MODELS: [&str; 7] = [".blend", ".dae", ".escn", ".fbx", ".glb", ".gltf", ".obj"];
const STORED_RESOURCES: [&str; 4] = [".anim", ".material", ".mesh", ".tres"];
/// Godot imports these, and Scenekeep can't tell which images they name.
const OPAQUE_MODELS: [&str; 2] = [".blend", ".dae"];

pub(super) fn has_any_suffix(path: &ProjectPath, suffixes: &[&str]) -> bool {
    suffixes.iter().any(|suffix| has_suffix(path.as_str(), suffix))
}

impl GodotProject {
    /// The files that the one at `path`, whose names are resolved, needs besides those. They are sorted.
    pub(in crate::graph) fn implied(&self, path: &ProjectPath, node: &Node) -> Vec<ProjectPath> {
        let mut files: Vec<_> = self.companions(path).chain(self.classes_used(node)).collect();
        files.extend(self.generated.get(path));
        let is_in_addon = path.below(&self.folder).is_some_and(|rest| rest.starts_with("addons/"));
        for (reference, link) in node.links.iter() {
            // An add-on that builds on `res://` alone is a tool for any project, and needs no file of this one.
            let may_take_all = reference.is_res_path() && !is_in_addon;
            let starts = link.prefixes.iter().filter(|start| may_take_all || !self.is_whole(start));
            files.extend(starts.flat_map(|start| self.starting_with(start)));
            if !reference.role.is_followed() {
                continue;
            }
            // Which of several files with one uid Godot takes depends on what its editor has seen before.
            files.extend(
                reference.uid.map(|uid| self.owners(uid)).filter(|all| all.len() > 1).unwrap_or_default(),
            );
            if let (None, Some(wanted)) = (&link.target, &link.wanted) {
                files.extend(self.source_of(wanted).or_else(|| self.source_of_cached(wanted)));
            }
        }
        match path.name() {
            GODOT_PROJECT => files.extend(self.files.iter().filter(|file| self.is_always_needed(file))),
            // A plugin finds its own files from its script's path, or by listing its folders.
            "plugin.cfg" if !self.is_whole(folder_start(path)) => {
                files.extend(self.starting_with(folder_start(path)))
            }
            _ if !has_any_suffix(path, &MODELS) => {}
            _ => files.extend(self.images_of_model(path).into_iter().chain(self.resources_of_model(path))),
        }
        // Presets may hold the passwords of signing keys.
        files.retain(|file| *file != path && file.name() != GODOT_PRESETS && !self.is_orphan(file));
        files.sort_unstable();
        files.dedup();
        files.into_iter().cloned().collect()
    }

    /// Whether a file that a provider reads is in use though nothing may name it. With no main scene, any scene or script may be.
    pub fn is_entry_point(&self, path: &ProjectPath, node: &Node) -> bool {
        let mut words = node.findings().keys().filter_map(Finding::identifiers);
        let is_run_by_hand = words.any(|words| RUN_BY_HAND.iter().any(|base| words.contains(*base)));
        let may_be_the_product = !self.has_main_scene && described_by(path).is_none();
        self.file(path).is_some() && (path.name() == GODOT_PROJECT || is_run_by_hand || may_be_the_product)
    }

    /// Whether every path of the project starts so.
    fn is_whole(&self, start: &str) -> bool {
        start.len() <= self.folder.as_str().len() + usize::from(!self.folder.is_root())
    }

    /// The scripts whose class names the code in `node` uses.
    pub(super) fn classes_used<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a ProjectPath> {
        let words = node.findings().keys().filter_map(Finding::identifiers).flatten();
        words.filter_map(|word| self.classes.get(word)).flatten()
    }

    fn is_always_needed(&self, file: &ProjectPath) -> bool {
        let findings = self.bodies[file].findings();
        let registers_itself = || {
            let mut words = findings.keys().filter_map(Finding::identifiers);
            words.any(|words| SELF_REGISTERING.iter().any(|base| words.contains(*base)))
                && findings.keys().any(|finding| matches!(finding, Finding::GlobalName(_)))
        };
        let is_filtered_in = || {
            let presets = self.presets.iter().filter(|preset| !preset.include_patterns().is_empty());
            presets.into_iter().any(|preset| {
                let path = self.res_path(file);
                preset.includes(&path) && !preset.excludes(&path)
            })
        };
        has_any_suffix(file, &ALWAYS_LOADED)
            || file.below(&self.folder) == Some("override.cfg")
            || registers_itself()
            || self.is_imported_as(file, ImportMode::Keep)
            || is_filtered_in()
    }

    fn is_imported_as(&self, file: &ProjectPath, mode: ImportMode) -> bool {
        self.companions(file)
            .any(|companion| self.bodies[companion].findings().contains_key(&Finding::Import(mode)))
    }

    fn resources_of_model(&self, model: &ProjectPath) -> Vec<&ProjectPath> {
        let stem = model.as_str().rsplit_once('.').map(|(stem, _)| stem);
        let Some(stem) = stem.filter(|_| self.is_imported_as(model, ImportMode::StoresResources)) else {
            return Vec::new();
        };
        let (beside, own) = (folder_start(model), format!("{stem}/"));
        let is_stored = |file: &&ProjectPath| {
            [beside, &own].contains(&folder_start(file)) && has_any_suffix(file, &STORED_RESOURCES)
        };
        self.starting_with(beside).iter().filter(is_stored).collect()
    }

    fn images_of_model(&self, model: &ProjectPath) -> Vec<&ProjectPath> {
        if has_any_suffix(model, &OPAQUE_MODELS) {
            return self
                .starting_with(folder_start(model))
                .iter()
                .filter(|file| is_media_name(file.name()))
                .collect();
        }
        let stem = model.as_str().rsplit_once('.');
        let alike = stem.map_or(&[][..], |(stem, _)| self.starting_with(&format!("{stem}_")));
        let may_be_extracted = |file: &ProjectPath| {
            self.is_imported_as(file, ImportMode::Extracted) || self.companions(file).next().is_none()
        };
        alike.iter().filter(|file| is_media_name(file.name()) && may_be_extracted(file)).collect()
    }
}
