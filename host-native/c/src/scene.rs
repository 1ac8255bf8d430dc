//! A world as it is drawn.

use std::ffi::c_char;
use std::ptr::{null, null_mut};

use scenekeep::scene::Scene;
use scenekeep::{Code, Problem, Severity};

use crate::SkStatus;
use crate::boundary::{attempt, free, into_raw, item, object, or, path, result};
use crate::nodes::{SkDrawing, SkMaterial, SkNode, Store};
use crate::problems::SkProblems;
use crate::session::SkSession;
use crate::text::owned;

/// A world or prefab at one revision. It never changes, and may outlast its session.
pub struct SkScene {
    scene: Scene,
    revision: u64,
    nodes: Vec<SkNode>,
    drawings: Vec<Vec<SkDrawing>>,
    materials: Vec<SkMaterial>,
    _store: Store,
}

/// Resolves an open world or prefab, with its unsaved edits, on the calling thread. `document` is from the root, and
/// NULL is the one that was opened. What could not be resolved is left out, with a warning. A callback may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_resolve(
    session: *const SkSession,
    document: *const c_char,
    scene: *mut *mut SkScene,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, workspace) = (result(scene)?, object(session)?.0.session().workspace());
        let workspace = workspace
            .ok_or_else(|| Problem::error(Code::Unsupported, "no document is open", "Call `open` first."))?;
        let document =
            if document.is_null() { workspace.opened().clone() } else { path(document, "document")? };
        let (scene, mut store) = (Scene::resolve(workspace.graph(), &document)?, Store::default());
        let warnings = scene
            .problems
            .iter()
            .map(|problem| problem.clone().as_a(problem.severity.min(Severity::Warning)))
            .collect();
        *out = into_raw(SkScene {
            revision: workspace.revision().0,
            nodes: scene.nodes.iter().map(|node| store.node(node)).collect(),
            drawings: scene
                .nodes
                .iter()
                .map(|node| node.drawings.iter().map(|drawing| store.drawing(drawing)).collect())
                .collect(),
            materials: scene.materials.iter().map(|material| store.material(material)).collect(),
            scene,
            _store: store,
        });
        Ok(warnings)
    })
}

/// The workspace's revision that the scene shows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_revision(scene: *const SkScene) -> u64 {
    or(0, || Ok(object(scene)?.revision))
}

/// How many nodes there are: the document's own entities in order, and then those of each instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_node_count(scene: *const SkScene) -> usize {
    or(0, || Ok(object(scene)?.nodes.len()))
}

/// A node, or NULL past the end. Like drawings and materials, it lasts as long as the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_node(scene: *const SkScene, node: usize) -> *const SkNode {
    or(null(), || Ok(item(&object(scene)?.nodes, node)))
}

/// A node's entity as JSON, with its light, camera and every other component, or NULL past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_entity(scene: *const SkScene, node: usize) -> *mut c_char {
    or(null_mut(), || {
        Ok(owned(object(scene)?.scene.nodes.get(node).map(|node| node.entity().value().compact())))
    })
}

/// One of a node's drawings, or NULL past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_drawing(
    scene: *const SkScene,
    node: usize,
    index: usize,
) -> *const SkDrawing {
    or(null(), || Ok(object(scene)?.drawings.get(node).map_or(null(), |drawings| item(drawings, index))))
}

/// How many distinct materials are drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_material_count(scene: *const SkScene) -> usize {
    or(0, || Ok(object(scene)?.materials.len()))
}

/// A material, or NULL for `SK_NONE` or past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_material(scene: *const SkScene, index: i64) -> *const SkMaterial {
    or(null(), || Ok(item(&object(scene)?.materials, usize::try_from(index).unwrap_or(usize::MAX))))
}

/// Frees a scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_scene_free(scene: *mut SkScene) {
    free(scene);
}
