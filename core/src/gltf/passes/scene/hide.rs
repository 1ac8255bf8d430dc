//! What KHR_node_visibility hides. Most loaders ignore that extension, and would draw it.

use std::collections::BTreeSet;

use super::{ENTITY_ID, INSTANCING, LIGHTS};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonRef, List};
use crate::json::Type;
use crate::problem::{Code, Problem, Severity, first_of};

/// The member of a node's `extras` that says what its KHR_node_visibility does, for loaders that show only extras.
pub(super) const HIDDEN: &str = "hidden";

const VISIBILITY: &str = "KHR_node_visibility";
const DRAWING_MEMBERS: [&str; 3] = ["mesh", "skin", "weights"];
const DRAWING_EXTENSIONS: [&str; 5] =
    [LIGHTS, INSTANCING, "EXT_instance_features", "EXT_lights_ies", "MSFT_lod"];

/// Takes the meshes and lights off each hidden node and all below it, unless a clip or a script can show it. The nodes
/// stay, and it returns a note that names them.
pub(crate) fn strip_hidden(document: &mut Document) -> Option<Problem> {
    let mut hidden = hidden_nodes(document);
    if hidden.is_empty() || uses(document, "KHR_interactivity") {
        return None;
    }
    let channels = document.items(List::Animations).flat_map(|clip| clip.list("channels"));
    for (node, _) in channels.filter_map(target_of).filter(|(_, property)| property.contains(VISIBILITY)) {
        hidden.remove(&node);
    }
    let (stripped, names) = drawn_below(document, &hidden);
    for &index in &stripped {
        let node = &mut document.items_mut(List::Nodes)[index];
        let extensions =
            node.view().get("extensions").map(|all| all.without(&DRAWING_EXTENSIONS).unless_empty());
        *node = node.view().without(&DRAWING_MEMBERS).with("extensions", extensions);
    }
    drop_morph_channels(document, &stripped);
    let message =
        format!("what is hidden keeps its nodes, but not its meshes and lights: {}", first_of(&names)?);
    let hint = "If the game shows it later, keep what is hidden.";
    Some(Problem::new(Severity::Note, Code::NotCarried, message, hint))
}

/// Adds `"hidden": true` to the extras of each hidden node. It returns a note if any has something to draw.
pub(crate) fn mark_hidden(document: &mut Document) -> Option<Problem> {
    let hidden = hidden_nodes(document);
    for &index in &hidden {
        let node = &mut document.items_mut(List::Nodes)[index];
        let is_free = |extras: JsonRef<'_>| extras.type_of() == Type::Object && extras.get(HIDDEN).is_none();
        if node.view().get("extras").is_none_or(is_free) {
            node.entry("extras").set(HIDDEN, true);
        }
    }
    let names = first_of(&drawn_below(document, &hidden).1)?;
    let message = format!("a loader that lacks {VISIBILITY} draws what is hidden: {names}");
    let hint = "After loading, hide each node whose extras have `hidden`.";
    Some(Problem::new(Severity::Note, Code::Unsupported, message, hint))
}

fn uses(document: &Document, extension: &str) -> bool {
    document.root().list("extensionsUsed").any(|name| name.as_str().as_deref() == Some(extension))
}

fn hidden_nodes(document: &Document) -> BTreeSet<usize> {
    if !uses(document, VISIBILITY) {
        return BTreeSet::new();
    }
    let is_visible = |node: JsonRef<'_>| node.extension(VISIBILITY)?.get("visible")?.as_bool();
    let nodes = document.items(List::Nodes).enumerate();
    nodes.filter(|(_, node)| is_visible(*node) == Some(false)).map(|(index, _)| index).collect()
}

/// Returns the nodes at or below `hidden` that draw or light anything, and the names of the topmost hidden ones over those.
fn drawn_below(document: &Document, hidden: &BTreeSet<usize>) -> (BTreeSet<usize>, Vec<String>) {
    let (mut drawn, mut names) = (BTreeSet::new(), Vec::new());
    if hidden.is_empty() {
        return (drawn, names);
    }
    let (hierarchy, nodes) = (Hierarchy::of(document), Vec::from_iter(document.items(List::Nodes)));
    let draws = |index: &usize| {
        let node = nodes[*index];
        node.get("mesh").is_some() || DRAWING_EXTENSIONS.iter().any(|name| node.extension(name).is_some())
    };
    let reached = hierarchy.preorder(&hierarchy.parentless(), |node| !hidden.contains(&node));
    for top in reached.into_iter().filter(|node| hidden.contains(node)) {
        let below: Vec<_> = hierarchy.preorder(&[top], |_| true).into_iter().filter(draws).collect();
        if !below.is_empty() {
            let name = nodes[top].get("extras").and_then(|extras| extras.text(ENTITY_ID));
            names.push(
                name.or_else(|| nodes[top].text("name")).map_or_else(|| format!("node {top}"), String::from),
            );
        }
        drawn.extend(below);
    }
    (drawn, names)
}

/// The node that a channel animates, and the property.
fn target_of(channel: JsonRef<'_>) -> Option<(usize, String)> {
    let target = channel.get("target")?;
    let Some(pointer) = target.extension("KHR_animation_pointer") else {
        return Some((target.index("node")?, target.text("path")?.into()));
    };
    let pointer = pointer.text("pointer")?;
    let (node, property) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, property.into()))
}

/// Removes the channels that morph `nodes`, which glTF forbids once those have no mesh, and any clip that had no other.
fn drop_morph_channels(document: &mut Document, nodes: &BTreeSet<usize>) {
    let is_stale = |channel: JsonRef<'_>| {
        target_of(channel)
            .is_some_and(|(node, property)| nodes.contains(&node) && property.starts_with("weights"))
    };
    let mut is_kept = vec![true; document.count(List::Animations)];
    for (index, is_kept) in is_kept.iter_mut().enumerate() {
        if document.item(List::Animations, index).is_some_and(|clip| clip.list("channels").any(is_stale)) {
            let channels = document.items_mut(List::Animations)[index].entry("channels").items_mut();
            channels.retain(|channel| !is_stale(channel.view()));
            *is_kept = !channels.is_empty();
        }
    }
    document.retain(List::Animations, |index| is_kept[index]);
}
