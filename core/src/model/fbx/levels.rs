//! Groups of levels of detail, as MSFT_lod.
//!
//! The finest level stays its group's child, and lists the others. They are nobody's children, so a loader that does not
//! know the extension draws the finest alone.

use rustc_hash::FxHashMap;
use ufbx::LodDisplay;

use super::load::index_of;
use super::numbers::rounded;
use crate::gltf::{Document, JsonBuf, object};

/// What a child of a group is.
enum Level {
    /// The level that is drawn up close. `thresholds` is a member of its `extras`, which says when the next takes over.
    Finest {
        coarser: Vec<usize>,
        thresholds: (&'static str, Vec<f64>),
    },
    Coarser,
    /// One that is always or never drawn.
    Fixed {
        is_visible: bool,
    },
}

/// The children of every group, by their indices.
pub(super) struct Levels(FxHashMap<usize, Level>);

/// For each node, whether it or a descendant is a skin's bone.
fn holds_bones(scene: &ufbx::Scene) -> Vec<bool> {
    let mut holds = vec![false; scene.nodes.len()];
    for cluster in &scene.skin_clusters {
        let mut next = cluster.bone_node.as_deref();
        while let Some(node) = next.filter(|node| !holds[index_of(node)]) {
            holds[index_of(node)] = true;
            next = node.parent.as_deref();
        }
    }
    holds
}

/// When each level of `coarser` takes over: a share of the screen as MSFT_lod has it, or else a distance in metres.
fn thresholds(scene: &ufbx::Scene, group: &ufbx::LodGroup, coarser: &[f64]) -> (&'static str, Vec<f64>) {
    let scaled = |factor: f64| coarser.iter().map(move |threshold| rounded(threshold * factor));
    if group.relative_distances {
        ("MSFT_screencoverage", scaled(0.01).chain([0.0]).collect())
    } else {
        ("lodDistances", scaled(scene.metadata.geometry_scale).collect())
    }
}

impl Levels {
    pub fn of(scene: &ufbx::Scene) -> Self {
        let (mut levels, holds_bones) = (FxHashMap::default(), holds_bones(scene));
        for node in &scene.nodes {
            let Some(group) = node.attrib.as_deref().and_then(ufbx::as_lod_group) else { continue };
            let children = node.scale_helper.as_deref().unwrap_or(node).children.iter();
            let children = children.filter(|child| !child.is_geometry_transform_helper);
            let (mut finest, mut coarser, mut starts) = (None, Vec::new(), Vec::new());
            for (position, child) in children.enumerate() {
                let (index, level) = (index_of(child), group.lod_levels.get(position));
                let level = match level.map_or(LodDisplay::UseLod, |level| level.display) {
                    LodDisplay::UseLod if finest.is_none() => {
                        finest = Some(index);
                        continue;
                    }
                    // A skin's joints must stay in the scene.
                    LodDisplay::UseLod if !holds_bones[index] => {
                        coarser.push(index);
                        starts.push(level.map_or(0.0, |level| level.distance));
                        Level::Coarser
                    }
                    display => Level::Fixed { is_visible: display == LodDisplay::Show },
                };
                levels.insert(index, level);
            }
            if let Some(finest) = finest {
                levels
                    .insert(finest, Level::Finest { coarser, thresholds: thresholds(scene, group, &starts) });
            }
        }
        Self(levels)
    }

    pub fn is_coarser(&self, node: usize) -> bool {
        matches!(self.0.get(&node), Some(Level::Coarser))
    }

    /// Whether a level is visible. Its own property says only which level the artist's viewport showed last.
    pub fn is_visible(&self, node: usize) -> Option<bool> {
        Some(!matches!(self.0.get(&node)?, Level::Fixed { is_visible: false }))
    }

    /// Lists the coarser levels in the `json` of a node, if it is a finest one.
    pub fn describe(&self, node: usize, json: &mut JsonBuf, gltf: &mut Document) {
        if let Some(Level::Finest { coarser, thresholds: (key, thresholds) }) = self.0.get(&node)
            && !coarser.is_empty()
        {
            gltf.use_extension("MSFT_lod");
            json.entry("extensions").set("MSFT_lod", object! { "ids": coarser.clone() });
            json.entry("extras").set(key, thresholds.clone());
        }
    }
}
