//! What a record says of the document as it was exported.

use std::collections::BTreeMap;

use super::rebase::rebased;
use crate::gltf::JsonBuf;
use crate::hash::Digest;
use crate::json::{Tree, Value};
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::Providers;
use crate::scene::record::{NodeRecord, SceneRecord};

pub(in crate::scene) struct Export {
    /// The document as it was.
    pub base: Tree,
    /// Where it was, from its project's root.
    pub path: ProjectPath,
    /// Whether `base` has every entity. If the scene's record does not list them, it has those whose nodes are left.
    pub is_complete: bool,
    /// The name of a node whose record belongs to another export than the scene's does.
    pub mixed_node: Option<String>,
    /// Of the scene's record. It tells this export from one of another version of the document.
    pub digest: Digest,
    /// What our Blender extension calls the scene that the input was sent from.
    pub session: Option<String>,
    /// Whether some edits of the input could not be told, so that an edit which it seems to lack may still be there.
    pub is_partly_compared: bool,
}

/// Returns a recorded document, whose own list is empty or absent, with `entities`.
pub(super) fn with_entities(document: Value<'_>, entities: Vec<JsonBuf>) -> Result<Tree, Problem> {
    let mut document = JsonBuf::from(document);
    if !entities.is_empty() {
        document.set("entities", entities);
    }
    Tree::parse(document.to_text())
}

impl Export {
    /// `nodes` are the name and the record of each node that is an entity.
    pub(super) fn new<'a>(
        scene: SceneRecord<'a>,
        document: Value<'a>,
        path: ProjectPath,
        nodes: impl Iterator<Item = (String, NodeRecord<'a>)>,
    ) -> Result<Self, Problem> {
        let listed = scene.entities();
        let mut entities: BTreeMap<_, _> = (0..).zip(listed.into_iter().flat_map(Value::items)).collect();
        let mut mixed_node = None;
        for (name, record) in nodes {
            let (Some(index), Some(entity)) = (record.index(), record.value().get("entity")) else {
                continue;
            };
            if listed.is_none() {
                entities.entry(index).or_insert(entity);
            }
            if entities.get(&index) != Some(&entity) {
                mixed_node.get_or_insert(name);
            }
        }
        let base = with_entities(document, entities.into_values().map(JsonBuf::from).collect())?;
        let digest = Digest::of(scene.value().compact().as_bytes());
        Ok(Self {
            base,
            path,
            is_complete: listed.is_some(),
            mixed_node,
            digest,
            session: None,
            is_partly_compared: false,
        })
    }

    /// The document as it was, with its references starting from `destination`.
    pub fn placed_at(&self, destination: &ProjectPath, providers: &Providers) -> Result<Tree, Problem> {
        rebased(self.base.clone(), &self.path, destination, providers)
    }
}
