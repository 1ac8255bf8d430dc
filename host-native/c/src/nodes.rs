//! The parts of a scene, as C reads them.

use std::ffi::c_char;
use std::ptr::null;

use scenekeep::ProjectPath;
use scenekeep::scene::{Drawing, FlatMaterial, ModelPart, Node};
use scenekeep_core::document::MeshShape;

use crate::text::Strings;

/// In place of an index, where there is none.
pub const SK_NONE: i64 = -1;

/// What a drawing is. Later releases may add kinds: skip those that you don't know.
pub type SkDrawingKind = i32;
/// The whole of the model at `path`. Its slots are the materials that replace the model's own, by `name`.
pub const SK_DRAWING_MODEL: SkDrawingKind = 1;
/// The same for the model's node `part`, with all below it.
pub const SK_DRAWING_MODEL_NODE: SkDrawingKind = 2;
/// The same for the model's mesh `part`.
pub const SK_DRAWING_MODEL_MESH: SkDrawingKind = 3;
/// A box of `size`, centred on the node.
pub const SK_DRAWING_BOX: SkDrawingKind = 4;
/// A sphere of `size`.
pub const SK_DRAWING_SPHERE: SkDrawingKind = 5;
/// A plane of `size`, in XZ and facing +Y.
pub const SK_DRAWING_PLANE: SkDrawingKind = 6;
/// A grid of `size` with the heightmap `path`. Its slots are its layers from the bottom: a material, and a mask as `path`.
pub const SK_DRAWING_TERRAIN: SkDrawingKind = 7;

/// A material or a file in a named place. What it lacks is NULL or `SK_NONE`. This struct never grows.
#[repr(C)]
pub struct SkSlot {
    /// The place.
    pub name: *const c_char,
    /// A file, from the root.
    pub path: *const c_char,
    /// An index for `sk_scene_material`.
    pub material: i64,
}

/// Something that a node draws.
#[repr(C)]
pub struct SkDrawing {
    /// What it is.
    pub kind: SkDrawingKind,
    /// A file from the root, or NULL.
    pub path: *const c_char,
    /// An index in the model, or `SK_NONE`.
    pub part: i64,
    /// The full extent of a shape or a terrain.
    pub size: [f64; 3],
    /// See the kind.
    pub slots: *const SkSlot,
    /// How many slots there are.
    pub slot_count: usize,
}

/// An entity, with prefabs expanded and overrides applied.
#[repr(C)]
pub struct SkNode {
    /// Its id after those of the instances that it is in, as in "house/lamp/bulb".
    pub id: *const c_char,
    /// Its name, or NULL.
    pub name: *const c_char,
    /// The file that defines it.
    pub document: *const c_char,
    /// The node that it moves with, which may come later, or `SK_NONE`.
    pub parent: i64,
    /// The node that places its prefab, or `SK_NONE`.
    pub instance: i64,
    /// The material that replaces every one it draws, or `SK_NONE`.
    pub material: i64,
    /// Relative to its parent, in metres.
    pub translation: [f64; 3],
    /// Relative to its parent, as x, y, z and w.
    pub rotation: [f64; 4],
    /// Relative to its parent.
    pub scale: [f64; 3],
    /// From its own space to the world's, column by column.
    pub world: [f64; 16],
    /// How many things it draws.
    pub drawing_count: usize,
    /// Whether it and all its parents are visible.
    pub shown: bool,
}

/// A material with its parents and overrides applied.
#[repr(C)]
pub struct SkMaterial {
    /// Its name, or else its alias.
    pub name: *const c_char,
    /// The file that holds the project's shader for it, or NULL.
    pub shader: *const c_char,
    /// The engine's shader for it, or NULL.
    pub engine_shader: *const c_char,
    /// The shader's inputs, as JSON.
    pub values: *const c_char,
    /// Each texture's slot as `name`, and its file.
    pub textures: *const SkSlot,
    /// How many textures there are.
    pub texture_count: usize,
}

/// What the structs of a scene point into.
#[derive(Default)]
pub(crate) struct Store {
    strings: Strings,
    slots: Vec<Vec<SkSlot>>,
}

fn index(index: Option<usize>) -> i64 {
    index.map_or(SK_NONE, |index| index as i64)
}

type Slot<'a> = (Option<&'a String>, Option<&'a ProjectPath>, Option<usize>);

impl Store {
    fn file(&mut self, path: Option<&ProjectPath>) -> *const c_char {
        self.strings.keep_any(path.map(ProjectPath::as_str))
    }

    fn slots<'a>(&mut self, slots: impl Iterator<Item = Slot<'a>>) -> (*const SkSlot, usize) {
        let slot = |(name, path, material): Slot<'a>| SkSlot {
            name: self.strings.keep_any(name),
            path: self.file(path),
            material: index(material),
        };
        let slots: Vec<_> = slots.map(slot).collect();
        let lent = (slots.as_ptr(), slots.len());
        self.slots.push(slots);
        lent
    }

    pub fn drawing(&mut self, drawing: &Drawing) -> SkDrawing {
        let (kind, path, part, size, (slots, slot_count)) = match drawing {
            Drawing::Model { path, part, materials, .. } => {
                let (kind, part) = match *part {
                    ModelPart::Node(node) => (SK_DRAWING_MODEL_NODE, Some(node)),
                    ModelPart::Mesh(mesh) => (SK_DRAWING_MODEL_MESH, Some(mesh)),
                    _ => (SK_DRAWING_MODEL, None),
                };
                (
                    kind,
                    Some(path),
                    part,
                    [0.0; 3],
                    self.slots(materials.iter().map(|slot| (Some(slot.0), None, Some(*slot.1)))),
                )
            }
            Drawing::Shape { shape, size, .. } => {
                let kinds = [
                    (MeshShape::Box, SK_DRAWING_BOX),
                    (MeshShape::Sphere, SK_DRAWING_SPHERE),
                    (MeshShape::Plane, SK_DRAWING_PLANE),
                ];
                (
                    kinds.iter().find(|kind| kind.0 == *shape).map_or(0, |kind| kind.1),
                    None,
                    None,
                    *size,
                    (null(), 0),
                )
            }
            Drawing::Terrain { heightmap, size, layers, .. } => {
                let layers =
                    self.slots(layers.iter().map(|layer| (None, layer.mask.as_ref(), layer.material)));
                (SK_DRAWING_TERRAIN, heightmap.as_ref(), None, *size, layers)
            }
            _ => (0, None, None, [0.0; 3], (null(), 0)),
        };
        SkDrawing { kind, path: self.file(path), part: index(part), size, slots, slot_count }
    }

    pub fn node(&mut self, node: &Node) -> SkNode {
        SkNode {
            id: self.strings.keep(&node.id),
            name: self.strings.keep_any(node.entity().name()),
            document: self.file(Some(&node.document.path)),
            parent: index(node.parent),
            instance: index(node.instance),
            material: index(node.material),
            translation: node.pose.translation,
            rotation: node.pose.rotation,
            scale: node.pose.scale,
            world: node.world,
            drawing_count: node.drawings.len(),
            shown: node.shown,
        }
    }

    pub fn material(&mut self, material: &FlatMaterial) -> SkMaterial {
        let (textures, texture_count) =
            self.slots(material.textures.iter().map(|slot| (Some(slot.0), Some(slot.1), None)));
        let values = Some(material.values().value()).filter(|values| !values.is_null());
        SkMaterial {
            name: self.strings.keep(&material.name),
            shader: self.file(material.shader.as_ref().map(|shader| &shader.path)),
            engine_shader: self.strings.keep_any(material.engine_shader.as_ref()),
            values: self.strings.keep(values.map_or("{}".into(), |values| values.compact())),
            textures,
            texture_count,
        }
    }
}
