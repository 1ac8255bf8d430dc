//! `scene`: a world as it is drawn.

use std::collections::BTreeMap;

use super::common::{RawJson, WholeNumber};
use crate::document::MeshShape;
use crate::path::ProjectPath;
use crate::scene::{Drawing, FlatMaterial, ModelPart, Node, Scene};
use crate::workspace::Revision;

requests! {
    pub(crate) struct SceneRequest {
        /// A world or a prefab of the workspace. By default, the opened document.
        pub document: Option<String>,
        /// Shows the scene with this draft's edits.
        pub draft: Option<WholeNumber>,
    }
}

results! {
    /// A world or prefab with its instances expanded, its materials flattened and its transforms multiplied out.
    pub(crate) struct SceneResult {
        revision: Revision,
        /// The document's own entities, in its order, and then those of each instance.
        nodes: Vec<SceneNode>,
        materials: Vec<SceneMaterial>,
    }

    struct SceneNode {
        /// The entity's id, after those of the instances that it is in, as in `house/lamp/bulb`.
        id: String,
        /// The file that defines it.
        document: ProjectPath,
        /// The aliases that lead from there to an embedded prefab.
        within: Vec<String>,
        /// The index of the node that it moves with.
        parent: Option<usize>,
        /// The index of the node that places its prefab.
        instance: Option<usize>,
        /// From its own space to the world's: sixteen numbers, column by column.
        world: Vec<f64>,
        /// Whether it and all its parents are visible.
        shown: bool,
        drawings: Vec<SceneDrawing>,
        /// The index of the material that replaces every one that it draws.
        material: Option<usize>,
        /// The entity with every override applied.
        entity: RawJson,
    }

    #[serde(tag = "type")]
    enum SceneDrawing {
        /// A model: all of its scene, or one node or mesh by its index.
        Model {
            path: ProjectPath,
            node: Option<usize>,
            mesh: Option<usize>,
            /// For a material's name in the model, the index of the one that replaces it.
            materials: BTreeMap<String, usize>,
        },
        /// A box, a sphere or a plane, centred on the node. A plane lies in XZ and faces +Y.
        Shape { shape: &'static str, size: Vec<f64> },
        /// A grid with one vertex for each pixel, centred in X and Z. Row 0 is at -Z.
        Terrain { heightmap: Option<ProjectPath>, size: Vec<f64>, layers: Vec<TerrainLayer> },
    }

    struct TerrainLayer {
        material: Option<usize>,
        mask: Option<ProjectPath>,
    }

    struct SceneMaterial {
        name: String,
        /// The file of the project's shader that draws it.
        shader: Option<ProjectPath>,
        /// The aliases that lead from there to an embedded shader.
        shader_within: Vec<String>,
        engine_shader: Option<String>,
        textures: BTreeMap<String, ProjectPath>,
        values: RawJson,
    }
}

impl SceneResult {
    pub fn new(revision: Revision, scene: &Scene) -> Self {
        Self {
            revision,
            nodes: scene.nodes.iter().map(SceneNode::from).collect(),
            materials: scene.materials.iter().map(SceneMaterial::from).collect(),
        }
    }
}

impl From<&Node> for SceneNode {
    fn from(node: &Node) -> Self {
        Self {
            id: node.id.clone(),
            document: node.document.path.clone(),
            within: node.document.aliases.clone(),
            parent: node.parent,
            instance: node.instance,
            world: node.world.into(),
            shown: node.shown,
            drawings: node.drawings.iter().cloned().map(SceneDrawing::from).collect(),
            material: node.material,
            entity: node.entity().value().into(),
        }
    }
}

impl From<Drawing> for SceneDrawing {
    fn from(drawing: Drawing) -> Self {
        match drawing {
            Drawing::Model { path, part, materials } => {
                let (node, mesh) = match part {
                    ModelPart::Whole => (None, None),
                    ModelPart::Node(node) => (Some(node), None),
                    ModelPart::Mesh(mesh) => (None, Some(mesh)),
                };
                Self::Model { path, node, mesh, materials }
            }
            Drawing::Shape { shape, size } => {
                Self::Shape { shape: MeshShape::as_str(shape), size: size.into() }
            }
            Drawing::Terrain { heightmap, size, layers } => {
                let layers = layers
                    .into_iter()
                    .map(|layer| TerrainLayer { material: layer.material, mask: layer.mask });
                Self::Terrain { heightmap, size: size.into(), layers: layers.collect() }
            }
        }
    }
}

impl From<&FlatMaterial> for SceneMaterial {
    fn from(material: &FlatMaterial) -> Self {
        Self {
            name: material.name.clone(),
            shader: material.shader.as_ref().map(|shader| shader.path.clone()),
            shader_within: material.shader.iter().flat_map(|shader| shader.aliases.clone()).collect(),
            engine_shader: material.engine_shader.clone(),
            textures: material.textures.clone(),
            values: material.values().value().into(),
        }
    }
}
