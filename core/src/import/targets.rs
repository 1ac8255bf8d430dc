//! Which files a target cooks when no rule names an importer.
//!
//! A cooked file keeps its name and changes its format. That suits whatever follows our documents and tells formats by their
//! bytes. It would break Godot, a map editor, or a script that opens the file by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::importers::Method;
use super::texture::is_cookable;
use super::usage::{self, Uses};
use crate::cook::Target;
use crate::document::Kind;
use crate::graph::Graph;
use crate::path::{ProjectPath, has_suffix};
use crate::reference::Role;

/// Whether the name is that of a model which can be read.
pub(super) fn is_model(path: &ProjectPath) -> bool {
    [".gltf", ".glb", ".obj", ".fbx"].iter().any(|suffix| has_suffix(path.name(), suffix))
}

pub(super) fn is_scene(graph: &Graph, path: &ProjectPath) -> bool {
    graph.document(path).and_then(|document| document.kind()).is_some_and(Kind::has_entities)
}

/// Whether the file is the descriptor or one of our kinds.
fn is_ours(graph: &Graph, path: &ProjectPath) -> bool {
    *path == graph.root.descriptor_path
        || graph.document(path).is_some_and(|document| document.kind().is_some())
}

/// Who opens the files that ship.
pub(super) struct Readers<'a> {
    graph: &'a Graph,
    listed: &'a BTreeSet<ProjectPath>,
    roots: BTreeSet<&'a ProjectPath>,
    /// What code mentions, or may build the path of.
    pub named_by_code: BTreeSet<ProjectPath>,
    /// What a component, a slot or an extension of the game's own names.
    named_by_game: BTreeSet<ProjectPath>,
    uses: BTreeMap<ProjectPath, Uses>,
}

impl<'a> Readers<'a> {
    pub fn new(graph: &'a Graph, files: &BTreeSet<ProjectPath>, listed: &'a BTreeSet<ProjectPath>) -> Self {
        let (mut named_by_code, mut prefixes, mut named_by_game) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for (path, node) in files.iter().filter_map(|path| Some((path, graph.node(path)?))) {
            for (reference, link) in node.links.iter() {
                named_by_code.extend(link.target.iter().filter(|_| reference.role == Role::Mention).cloned());
                named_by_code.extend(link.matches.iter().cloned());
                prefixes.extend(link.prefixes.iter().map(String::as_str));
            }
            if *path != graph.root.descriptor_path && is_ours(graph, path) {
                let places = node.places(|finding| finding.reference().is_some());
                let foreign = places.iter().filter(|(_, place)| is_the_games_own(place.pointer.steps()));
                named_by_game.extend(
                    foreign.filter_map(|(finding, _)| node.links.get(finding.reference()?)?.target.clone()),
                );
            }
        }
        for prefix in prefixes {
            let from_here = files.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
            named_by_code.extend(from_here.take_while(|path| path.as_str().starts_with(prefix)).cloned());
        }
        named_by_code.retain(|path| files.contains(path));
        let uses = usage::of(graph, files.iter().filter(|path| is_cookable(path)));
        Self { graph, listed, roots: graph.roots().collect(), named_by_code, named_by_game, uses }
    }

    /// How `target` cooks the file, if it may.
    pub fn method(&self, path: &ProjectPath, target: Target) -> Option<Method> {
        let graph = self.graph;
        graph.node(path).filter(|node| node.godot.is_none() && !self.listed.contains(path))?;
        let users = graph.consumers(path);
        if is_scene(graph, path) {
            // No engine of the web reads a world, so the levels that a game starts become glTF.
            let is_started = self.roots.contains(path)
                || self.named_by_code.contains(path)
                || users.contains(&graph.root.descriptor_path);
            return (target == Target::Web && is_started).then_some(Method::Scene);
        }
        if self.named_by_code.contains(path) || self.named_by_game.contains(path) {
            return None;
        }
        if is_model(path) {
            return users.iter().all(|user| is_ours(graph, user)).then_some(Method::Model);
        }
        // Whether a model still needs the image is known only once every model has its importer.
        let is_for_us = users.iter().all(|user| is_ours(graph, user) || graph.document(user).is_none());
        let has_use = self.uses.get(path).is_some_and(|uses| *uses != Uses::default());
        (is_for_us && has_use).then_some(Method::Texture)
    }
}

/// Whether a name at these steps of one of our documents is there for the game's own code.
fn is_the_games_own(steps: &[String]) -> bool {
    let component = steps.iter().rposition(|step| step == "components").and_then(|at| steps.get(at + 1));
    let is_custom_slot = matches!(steps, [.., textures, slot] if textures == "textures"
        && !["baseColor", "emissive", "normal", "metallicRoughness", "occlusion"].contains(&slot.as_str()));
    is_custom_slot
        || steps.first().is_some_and(|step| step == "extensions")
        || component.is_some_and(|name| !["mesh", "material"].contains(&name.as_str()))
}
