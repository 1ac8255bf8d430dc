//! What an entity's components draw.

use std::collections::BTreeMap;

use super::Expansion;
use super::layered::Layered;
use crate::document::{Appearance, Kind, Mesh, Terrain};
use crate::problem::Severity;
use crate::scene::summary::Summary;
use crate::scene::{Drawing, Layer, ModelPart};

impl Expansion<'_> {
    /// What `entity` draws, and the material that it draws all of it in.
    pub(super) fn drawings(&mut self, entity: &Layered, has: Summary) -> (Vec<Drawing>, Option<usize>) {
        let drawings = [
            has.mesh.then(|| self.mesh(entity)),
            has.appearance.then(|| self.appearance(entity)),
            has.terrain.then(|| self.terrain(entity)),
        ]
        .map(Option::flatten);
        let mut all = Vec::with_capacity(drawings.iter().flatten().count());
        all.extend(drawings.into_iter().flatten());
        if all.is_empty() || !has.material {
            return (all, None);
        }
        let alias = entity.name(&["components", "material", "resource"]);
        let overrides = entity.part(&["components", "material", "overrides"]);
        (all, self.material(alias.as_ref().map(|(by, alias)| (*by, &**alias)), overrides))
    }

    fn mesh(&mut self, entity: &Layered) -> Option<Drawing> {
        let mesh = Mesh::new(entity.get(&["components", "mesh"])?);
        let Some((by, name)) = entity.name(&["components", "mesh", "asset"]) else {
            return Some(Drawing::Shape {
                shape: mesh.shape()?,
                size: mesh.size().map_or([1.0; 3], |extent| extent.0),
            });
        };
        let index = |number: u64| number.try_into().unwrap_or(usize::MAX);
        let part =
            mesh.node().map(index).map(ModelPart::Node).or(mesh.mesh().map(index).map(ModelPart::Mesh));
        let path = self.file(by, &name, Severity::Error)?;
        Some(Drawing::Model { path, part: part.unwrap_or(ModelPart::Whole), materials: BTreeMap::new() })
    }

    fn appearance(&mut self, entity: &Layered) -> Option<Drawing> {
        let (by, alias) = entity.name(&["components", "appearance", "resource"])?;
        let address = self.resource(by, &alias, Kind::Appearance)?;
        let appearance = Appearance::new(self.graph.value(&address)?);
        let path =
            self.file(&address, &appearance.model().filter(|name| !name.is_empty())?, Severity::Error)?;
        let swaps = appearance.materials().into_iter().flat_map(|materials| materials.iter());
        let materials = swaps
            .filter_map(|(name, alias)| Some((name.into(), self.material(Some((&address, &alias)), None)?)));
        Some(Drawing::Model { path, part: ModelPart::Whole, materials: materials.collect() })
    }

    fn terrain(&mut self, entity: &Layered) -> Option<Drawing> {
        let (by, alias) = entity.name(&["components", "terrain", "resource"])?;
        let address = self.resource(by, &alias, Kind::Terrain)?;
        let terrain = Terrain::new(self.graph.value(&address)?);
        let heightmap = match terrain.heightmap().filter(|name| !name.is_empty()) {
            Some(name) => Some(self.file(&address, &name, Severity::Error)?),
            None => None,
        };
        let layers = terrain.layers().into_iter().flat_map(|layers| layers.iter()).map(|layer| {
            let material = layer.material().and_then(|alias| self.material(Some((&address, &alias)), None));
            let mask = layer.mask().filter(|name| !name.is_empty());
            Layer { material, mask: mask.and_then(|name| self.file(&address, &name, Severity::Warning)) }
        });
        Some(Drawing::Terrain {
            heightmap,
            size: terrain.size().map_or([1.0; 3], |extent| extent.0),
            layers: layers.collect(),
        })
    }
}
