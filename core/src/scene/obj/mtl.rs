//! The material library of an OBJ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use glam::DVec2;

use super::material::{Map, Material, image_of};
use super::names::{name_of, word};
use super::placement::{Coordinates, Layout, Tiles};
use super::textures::{Remap, Textures};
use crate::gltf::{Document, JsonRef, List};
use crate::limits::Limits;
use crate::scene::format::OutputFile;
use crate::scene::losses::{Losses, USE_GLTF};

/// A material that is in use.
pub(super) struct Entry<'a> {
    pub name: String,
    /// The texture coordinates that its faces are written with: those of its most visible map.
    pub coordinates: Coordinates,
    material: Material<'a>,
    /// The least and the greatest of those coordinates.
    bounds: Option<[DVec2; 2]>,
}

impl Entry<'_> {
    /// Notes texture coordinates that are written with it.
    pub fn cover(&mut self, uvs: &[DVec2]) {
        for uv in uvs.iter().filter(|uv| uv.is_finite()) {
            let [least, most] = self.bounds.unwrap_or([*uv; 2]);
            self.bounds = Some([least.min(*uv), most.max(*uv)]);
        }
    }
}

pub(super) struct Library<'a> {
    gltf: &'a Document,
    entries: Vec<Entry<'a>>,
    by_index: BTreeMap<Option<usize>, usize>,
    /// In lower case, since some readers ignore it.
    names: BTreeSet<String>,
    textures: Textures<'a>,
}

impl<'a> Library<'a> {
    pub fn new(gltf: &'a Document, limits: &'a Limits, stem: String) -> Self {
        let (entries, by_index, names) = Default::default();
        Self { gltf, entries, by_index, names, textures: Textures::new(gltf, limits, stem) }
    }

    /// Returns the entry of a material, or of the default one.
    pub fn entry(&mut self, index: Option<usize>) -> &mut Entry<'a> {
        let at = *self.by_index.entry(index).or_insert_with(|| {
            let json = index.and_then(|at| self.gltf.item(List::Materials, at)).unwrap_or(JsonRef::ABSENT);
            let wanted =
                Some(word(&name_of(json))).filter(|name| !name.is_empty()).unwrap_or("material".into());
            let mut name = wanted.clone();
            for number in self.entries.len().. {
                if self.names.insert(name.to_lowercase()) {
                    break;
                }
                name = format!("{wanted}.{number}");
            }
            let material = Material::new(self.gltf, json);
            let coordinates = material.maps.first().map(|map| Coordinates::of(map.info)).unwrap_or_default();
            self.entries.push(Entry { name, coordinates, material, bounds: None });
            self.entries.len() - 1
        });
        &mut self.entries[at]
    }

    /// Returns a map's statement, and whether its file has the changes that it asks for.
    fn statement(&mut self, map: &Map<'_>, entry: &Entry<'_>, losses: &mut Losses) -> Option<(String, bool)> {
        let mut lose = |what| losses.add(what, USE_GLTF, &entry.name);
        let Some(transform) = Coordinates::of(map.info).relative_to(entry.coordinates) else {
            lose(
                "OBJ has one set of coordinates, so maps are left out that use another, or are turned against the others",
            );
            return None;
        };
        let image = image_of(self.gltf, map.info);
        let mut layout = Layout::new(self.gltf, map.info, transform, entry.bounds.unwrap_or_default());
        if !layout.is_exact {
            lose("OBJ can't clamp a texture one way only, so these repeat both ways");
        }
        let changed = image.and_then(|at| self.textures.file(at, map.remap.clone(), layout.tiles));
        let is_changed = changed.is_some();
        // A colour map that can't be decoded is better as it is than absent.
        let file = changed.or_else(|| {
            layout.tiles = [Tiles::ONE; 2];
            self.textures.file(image.filter(|_| map.statement == "map_Kd")?, Remap::unchanged(), layout.tiles)
        });
        if file.is_none() {
            lose("textures that are not PNG or JPEG, or can't be decoded, are left out");
        }
        Some((format!("{} {}{}", map.statement, layout.options(), file?), is_changed))
    }

    /// Returns the library, which is called `name`, and its textures.
    pub fn into_files(mut self, name: &str, losses: &mut Losses) -> Vec<OutputFile> {
        let mut text = String::from("# Written by Scenekeep.\n");
        for entry in std::mem::take(&mut self.entries) {
            let (mut replaced, mut statements) = (BTreeMap::new(), Vec::new());
            for map in &entry.material.maps {
                let Some((statement, is_changed)) = self.statement(map, &entry, losses) else { continue };
                statements.push(statement);
                replaced.extend(map.replaces.clone().filter(|_| is_changed));
            }
            _ = writeln!(text, "\nnewmtl {}", entry.name);
            for (keyword, numbers) in &entry.material.values {
                let numbers = replaced.get(keyword).unwrap_or(numbers).iter();
                let numbers: Vec<_> = numbers.map(|number| (*number as f32).to_string()).collect();
                _ = writeln!(text, "{keyword} {}", numbers.join(" "));
            }
            statements.iter().for_each(|statement| _ = writeln!(text, "{statement}"));
            entry.material.losses.iter().for_each(|what| losses.add(what, USE_GLTF, &entry.name));
        }
        [OutputFile::new(name, text)].into_iter().chain(self.textures.files).collect()
    }
}
