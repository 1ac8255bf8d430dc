//! A world as it is drawn.

use std::collections::{BTreeMap, BTreeSet};

use super::summary::Summary;
use crate::document::{Entity, MaterialValues, MeshShape};
use crate::graph::Address;
use crate::json::Json;
use crate::model::Pose;
use crate::path::ProjectPath;
use crate::problem::Problem;

/// A world or prefab with its instances expanded, its materials flattened and its transforms multiplied out.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::scene::Scene;
/// use scenekeep_core::{Graph, HostPath, Options, Purpose};
///
/// let world = r#"{"format": "scenekeep.world", "version": 1, "id": "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11", "entities": [
///     {"id": "bulb", "parent": "post", "components": {"transform": {"translation": [0, 2, 0]}}},
///     {"id": "post", "visible": false, "components": {"transform": {"translation": [5, 0, 0]}}}]}"#;
/// let mut host = MemoryHost::from_iter([("/game/main.world", world)]);
/// let graph = Graph::open(HostPath::new("/game/main.world"), Purpose::Edit, Options::default()).run(&mut host)?;
/// let scene = Scene::resolve(&graph, &"main.world".parse()?)?;
/// assert_eq!(scene.nodes[0].world[12..15], [5.0, 2.0, 0.0]);
/// assert!(!scene.nodes[0].shown);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The document's own entities, in its order, and then those of each instance.
    pub nodes: Vec<Node>,
    /// Each distinct material that is drawn.
    pub materials: Vec<FlatMaterial>,
    /// What could not be resolved, in the order met.
    pub problems: Vec<Problem>,
    /// The files of the documents that it was made from.
    pub(super) documents: BTreeSet<ProjectPath>,
}

/// One entity of a [`Scene`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The entity's id, after those of the instances that it is in, as in `house/lamp/bulb`.
    pub id: String,
    /// The document that defines it.
    pub document: Address,
    /// The index of the node that it moves with. Parents form no loop.
    pub parent: Option<usize>,
    /// The index of the node that places its prefab, unless it is the document's own.
    pub instance: Option<usize>,
    /// Its place relative to its parent.
    pub pose: Pose,
    /// From its own space to the world's, column by column.
    pub world: [f64; 16],
    /// Whether it and all its parents are visible.
    pub shown: bool,
    /// What it draws.
    pub drawings: Vec<Drawing>,
    /// The index of the material that replaces every one it draws.
    pub material: Option<usize>,
    pub(super) entity: Json,
    /// The patches that made `entity`, each with the document that holds it. The last wins.
    pub(super) overrides: Vec<(Address, Json)>,
    pub(super) summary: Summary,
}

impl Node {
    /// The entity with every override applied: its name, light, camera, animation and any other component.
    pub fn entity(&self) -> Entity<'_> {
        Entity::new(self.entity.value())
    }

    /// The document that wrote the value at `steps` of the entity, which is the one that its files and aliases start from.
    pub(super) fn author_of(&self, steps: &[String]) -> &Address {
        let has_it =
            |patch: &Json| steps.iter().try_fold(patch.value(), |value, step| value.step(step)).is_some();
        self.overrides.iter().rfind(|(_, patch)| has_it(patch)).map_or(&self.document, |(author, _)| author)
    }
}

/// A material that needs no other to be understood.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlatMaterial {
    /// Its name, or else its alias.
    pub name: String,
    /// The project's shader that draws it.
    pub shader: Option<Address>,
    /// The engine's shader that draws it.
    pub engine_shader: Option<String>,
    /// The file in each slot, where that was found.
    pub textures: BTreeMap<String, ProjectPath>,
    pub(super) values: Json,
}

impl FlatMaterial {
    /// The shader's inputs.
    pub fn values(&self) -> MaterialValues<'_> {
        MaterialValues::new(self.values.value())
    }
}

/// Something that a node draws. Materials are indices into [`Scene::materials`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Drawing {
    /// A model, or a part of one.
    #[non_exhaustive]
    Model {
        /// Its file.
        path: ProjectPath,
        /// How much of it.
        part: ModelPart,
        /// For a material's name in the model, the one that an appearance puts in its place.
        materials: BTreeMap<String, usize>,
    },
    /// A shape, centred on the node. A plane lies in XZ and faces +Y.
    #[non_exhaustive]
    Shape {
        /// Which.
        shape: MeshShape,
        /// Its full size.
        size: [f64; 3],
    },
    /// A grid with one vertex for each pixel, centred in X and Z. Row 0 is at -Z, black at 0 and white at `size[1]`.
    #[non_exhaustive]
    Terrain {
        /// The image. Without one the terrain is flat.
        heightmap: Option<ProjectPath>,
        /// Its full size.
        size: [f64; 3],
        /// From the bottom up.
        layers: Vec<Layer>,
    },
}

/// One material on a terrain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// Its index among the scene's materials.
    pub material: Option<usize>,
    /// The image that says where it shows.
    pub mask: Option<ProjectPath>,
}

/// How much of a model is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModelPart {
    /// Its scene.
    Whole,
    /// One node, with its own transform and all below it.
    Node(usize),
    /// One mesh.
    Mesh(usize),
}
