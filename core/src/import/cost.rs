//! What one file costs to draw.

use std::collections::BTreeSet;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::cook::{self, Measured, Part, PartKind, Totals};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, List};
use crate::scene::ModelPart;
use crate::texture;

/// The cost of a model or an image. Its `bytes` are not filled in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub totals: Totals,
    /// The draw calls and triangles of each mesh.
    meshes: Vec<[u64; 2]>,
    /// Those of each node with all below it.
    nodes: Vec<[u64; 2]>,
    /// An image's width and height.
    pub size: Option<(u32, u32)>,
    /// A model's meshes, images and clips.
    pub parts: Vec<Part>,
    pub(super) clips: BTreeSet<String>,
}

impl Cost {
    pub(super) fn of_image(file: &[u8]) -> Option<Self> {
        let totals = Totals { gpu_memory: texture::gpu_memory(file)?, ..Totals::default() };
        let size = texture::header(file).ok().map(|header| (header.width, header.height));
        Some(Self { totals, size, ..Self::default() })
    }

    pub(super) fn of_model(document: &Document) -> Self {
        let draws = |mesh| cook::mesh_draws(document, mesh);
        let meshes = Vec::from_iter(
            document.items(List::Meshes).map(draws).map(|mesh| [mesh.draw_calls, mesh.triangles]),
        );
        let own = document.items(List::Nodes).map(|node| meshes.get(node.index("mesh")?).copied());
        let (mut nodes, hierarchy) =
            (Vec::from_iter(own.map(Option::unwrap_or_default)), Hierarchy::of(document));
        for node in hierarchy.preorder(&hierarchy.parentless(), |_| true).into_iter().rev() {
            if let Some(parent) = hierarchy.parents[node] {
                nodes[parent] = [0, 1].map(|count| nodes[parent][count].saturating_add(nodes[node][count]));
            }
        }
        let Measured { totals, mut parts } = cook::measure(document);
        parts.retain(|part| !matches!(part.kind, PartKind::Json | PartKind::Other));
        let (totals, clips) = (Totals { bytes: 0, ..totals }, clip_names(document));
        Self { totals, meshes, nodes, size: None, parts, clips }
    }

    /// The draw calls and triangles of one placement.
    pub fn draws(&self, part: ModelPart) -> Totals {
        let [draw_calls, triangles] = match part {
            ModelPart::Whole => [self.totals.draw_calls, self.totals.triangles],
            ModelPart::Node(node) => self.nodes.get(node).copied().unwrap_or_default(),
            ModelPart::Mesh(mesh) => self.meshes.get(mesh).copied().unwrap_or_default(),
        };
        Totals { draw_calls, triangles, ..Totals::default() }
    }
}

/// The names by which a model's clips can be kept.
pub(super) fn clip_names(document: &Document) -> BTreeSet<String> {
    let clips = document.items(List::Animations).enumerate();
    clips
        .map(|(index, clip)| clip.text("name").map_or_else(|| format!("animation-{index}"), String::from))
        .collect()
}

/// A file's cost in the project, and in the package.
pub(crate) type Costs = [Cost; 2];

/// Returns a result with `value` after it, as JSON and that JSON's length, so that the cache keeps both.
pub(super) fn append(mut pieces: Vec<Bytes>, value: &impl Serialize) -> Bytes {
    let json = serde_json::to_vec(value).expect("it is plain data");
    let length = (json.len() as u64).to_le_bytes();
    pieces.extend([json.into(), Bytes::copy_from_slice(&length)]);
    pieces.concat().into()
}

/// Takes what [`append`] has joined apart.
pub(super) fn split<T: serde::de::DeserializeOwned>(joined: &Bytes) -> Option<(Bytes, T)> {
    let (rest, length) = joined.split_last_chunk()?;
    let (bytes, json) =
        rest.split_at(rest.len().checked_sub(usize::try_from(u64::from_le_bytes(*length)).ok()?)?);
    Some((joined.slice_ref(bytes), serde_json::from_slice(json).ok()?))
}
