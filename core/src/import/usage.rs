//! What a project uses each image for, which tells how its values must be read.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::Graph;
use crate::path::ProjectPath;
use crate::reference::Finding;

/// The uses that were found. A slot of the user's own tells nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Uses {
    /// Shown as a colour.
    pub color: bool,
    /// Read as one number for each pixel.
    pub scalar: bool,
    /// Read as a number in each of several channels.
    pub channels: bool,
    /// Read as a terrain's heights, which must stay exact. That is also `scalar`.
    pub heights: bool,
    /// Read as directions.
    pub normal: bool,
}

impl Uses {
    pub fn is_data(self) -> bool {
        self.scalar || self.channels || self.normal
    }

    fn add(&mut self, pointer: &[String]) {
        let steps: Vec<_> = pointer.iter().map(String::as_str).collect();
        match steps[..] {
            [.., "textures", "baseColor" | "emissive"] => self.color = true,
            [.., "textures", "normal"] => self.normal = true,
            [.., "textures", "metallicRoughness"] => self.channels = true,
            [.., "textures", "occlusion"] | [.., "layers", _, "mask"] => self.scalar = true,
            [.., "heightmap"] => (self.scalar, self.heights) = (true, true),
            _ => {}
        }
    }
}

/// The uses of each of `files` that a document names. Each document is walked once.
pub(super) fn of<'a>(
    graph: &Graph,
    files: impl Iterator<Item = &'a ProjectPath>,
) -> BTreeMap<ProjectPath, Uses> {
    let files: BTreeSet<_> = files.collect();
    let users: BTreeSet<_> = files.iter().flat_map(|file| graph.consumers(file)).collect();
    let mut uses = BTreeMap::<_, Uses>::new();
    for node in users.iter().map(|user| graph.known(user)).filter(|node| node.document().is_some()) {
        let target = |finding: &Finding| match finding {
            Finding::Reference(reference) => {
                node.links.get(reference)?.target.clone().filter(|file| files.contains(file))
            }
            _ => None,
        };
        for (finding, place) in node.places(|finding| target(finding).is_some()) {
            if let Some(file) = target(&finding) {
                uses.entry(file).or_default().add(place.pointer.steps());
            }
        }
    }
    uses
}
