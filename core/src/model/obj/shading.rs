//! What the statements of one MTL material mean.
//!
//! The format describes a Phong renderer of 1995, and each exporter has bent it. Where they disagree, the rule names
//! the program whose files it is for.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use super::lines::Writer;
use super::mtl::MapOptions;
use crate::model::Sidecars;
use crate::model::material::{Bump, Channel, Input, Map, SourceMaterial};
use crate::path::ProjectPath;
use crate::problem::Problem;

pub(super) struct NamedMap {
    /// As it is written.
    pub keyword: String,
    pub name: String,
    pub options: MapOptions,
}

impl NamedMap {
    /// Whether the file's own name has `word`.
    fn mentions(&self, word: &str) -> bool {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase().contains(word)
    }
}

/// One `newmtl`, by keywords in lower case. Those of maps are without `map_`, which marks the earlier of two spellings.
pub(super) struct Definition {
    pub library: ProjectPath,
    pub writer: Writer,
    /// A single number is there three times.
    pub values: BTreeMap<String, [f64; 3]>,
    pub maps: BTreeMap<String, NamedMap>,
}

impl Definition {
    /// A keyword that comes again replaces its map, but `bump` and `map_bump` may each have one.
    pub fn add_map(&mut self, map: NamedMap) {
        let keyword = map.keyword.to_ascii_lowercase();
        let bare = keyword.trim_start_matches("map_");
        if let Some(older) = self.maps.remove(bare)
            && !older.keyword.eq_ignore_ascii_case(&keyword)
            && older.name != map.name
        {
            self.maps.insert(format!("map_{bare}"), older);
        }
        self.maps.insert(bare.into(), map);
    }
}

pub(super) struct Shading<'a> {
    definition: &'a Definition,
    sidecars: &'a dyn Sidecars,
    problems: &'a mut Vec<Problem>,
    /// The keywords of the maps that have been dealt with.
    taken: BTreeSet<&'a str>,
}

fn mean(color: [f64; 3]) -> f64 {
    color.iter().sum::<f64>() / 3.0
}

fn brightest(color: [f64; 3]) -> f64 {
    color.into_iter().fold(0.0, f64::max)
}

/// Returns `map` with its values run between `from` and `to`, in place of 0 and 1.
fn between(map: Map, from: f64, to: f64) -> Map {
    Map { levels: map.levels.map(|level| from + (to - from) * level), ..map }
}

impl<'a> Shading<'a> {
    pub fn new(
        definition: &'a Definition,
        sidecars: &'a dyn Sidecars,
        problems: &'a mut Vec<Problem>,
    ) -> Self {
        Self { definition, sidecars, problems, taken: BTreeSet::new() }
    }

    fn color(&self, keyword: &str) -> Option<[f64; 3]> {
        self.definition.values.get(keyword).copied()
    }

    fn number(&self, keyword: &str) -> Option<f64> {
        self.color(keyword).map(|numbers| numbers[0])
    }

    fn named(&self, keyword: &str) -> Option<&'a NamedMap> {
        self.definition.maps.get(keyword)
    }

    fn illum(&self) -> Option<u8> {
        self.number("illum").map(|model| model as u8)
    }

    /// Returns a map, which is read from `channel` unless it names another.
    fn map_of(&mut self, keyword: &'a str, channel: Channel) -> Option<Map> {
        let NamedMap { name, options, .. } = self.named(keyword)?;
        self.taken.insert(keyword);
        let fetched = self.sidecars.fetch(&self.definition.library, name, self.problems);
        let (_, bytes) = fetched.map_err(|problem| self.problems.push(problem)).ok()?;
        let ([base, gain], channel) = (options.base_and_gain, options.channel.unwrap_or(channel));
        Some(Map {
            placement: options.placement(),
            channel,
            levels: [base, base + gain],
            ..Map::new(name, bytes)
        })
    }

    fn map(&mut self, keyword: &'a str) -> Option<Map> {
        self.map_of(keyword, Channel::Luminance)
    }

    /// Returns a channel of the maps that hold three values, as DirectX's tools write them.
    fn packed(&mut self, in_rma: Channel, in_orm: Channel) -> Option<Map> {
        self.map_of("rma", in_rma).or_else(|| self.map_of("orm", in_orm))
    }

    /// Returns the value and the map of one keyword.
    fn input(&mut self, keyword: &'a str) -> Input<f64> {
        Input { value: self.number(keyword).unwrap_or(0.0), map: self.map(keyword) }
    }

    fn opacity(&mut self) -> Input<f64> {
        // Old exporters write `Tr 1` for an opaque material, and nobody means one that can't be seen.
        let by_transparency = self.number("tr").map(|clear| if clear < 1.0 { 1.0 - clear } else { 1.0 });
        // Maya writes neither, and its opacity as the filter.
        let by_filter =
            self.color("tf").map(mean).filter(|opacity| self.illum() == Some(4) && *opacity > 0.0);
        let mut value = self.number("d").or(by_transparency).or(by_filter).unwrap_or(1.0);
        // Blender up to 2.79 writes `d 0` beside a map.
        if value <= 0.0 && ["d", "opacity", "tr"].iter().any(|keyword| self.named(keyword).is_some()) {
            value = 1.0;
        }
        let channel = Channel::AlphaOrLuminance;
        let map = self.map_of("d", channel).or_else(|| self.map_of("opacity", channel));
        let map = map.or_else(|| self.map_of("tr", channel).map(|map| between(map, 1.0, 0.0)));
        Input { value, map: map.map(|map| between(map, 0.0, value)) }
    }

    fn roughness(&mut self) -> Input<f64> {
        let of_exponent =
            self.number("ns").map(|exponent| 1.0 - (exponent.clamp(0.0, 1000.0) / 1000.0).sqrt());
        let map = self.map("pr").or_else(|| self.packed(Channel::Red, Channel::Green));
        // The exponent's map is one of gloss, but Blender puts roughness there.
        let is_roughness =
            |named: &NamedMap| self.definition.writer == Writer::Blender || named.mentions("rough");
        let map = match self.named("ns") {
            Some(named) if map.is_none() && is_roughness(named) => self.map("ns"),
            _ => map.or_else(|| self.map("ns").map(|map| between(map, 1.0, of_exponent.unwrap_or(0.0)))),
        };
        self.taken.insert("ns");
        Input { value: self.number("pr").or(of_exponent).unwrap_or(1.0), map }
    }

    fn metallic(&mut self) -> Input<f64> {
        // Without the PBR statements, Blender writes metal as the ambient colour of a reflecting material, and as `map_refl`.
        let reflects = matches!(self.illum(), Some(3 | 5 | 8))
            || self.illum() == Some(6) && self.definition.writer == Writer::Blender;
        let value = self.number("pm").or(self.color("ka").map(mean).filter(|_| reflects)).unwrap_or(0.0);
        let is_metal = self.named("refl").is_some_and(|named| {
            !named.options.is_environment
                && (self.definition.writer == Writer::Blender || named.mentions("metal"))
        });
        let map = self.map("pm").or_else(|| self.packed(Channel::Green, Channel::Blue));
        Input { value, map: map.or_else(|| self.map(is_metal.then_some("refl")?)) }
    }

    /// Returns the first two maps of normals or bumps. Beside one of those, displacement is the same surface again.
    fn bumps(&mut self) -> [Option<Bump>; 2] {
        let mut chosen = Vec::<(&str, &NamedMap)>::new();
        for keyword in ["norm", "normal", "kn", "bump", "map_bump", "disp"] {
            let Some(named) = self.named(keyword) else { continue };
            // Exporters name one file under several keywords, so that each reader finds it.
            if chosen.iter().any(|(_, other)| other.name == named.name) {
                self.taken.insert(keyword);
            } else if chosen.is_empty() || chosen.len() == 1 && keyword != "disp" {
                chosen.push((keyword, named));
            }
        }
        [0, 1].map(|at| {
            let (keyword, named) = *chosen.get(at)?;
            // Only Blender spells it `map_Bump`, and always means normals.
            let is_named_normal = ["norm", "normal", "kn"].contains(&keyword)
                || named.keyword == "map_Bump"
                || named.mentions("norm");
            Some(Bump { map: self.map(keyword)?, strength: named.options.strength, is_named_normal })
        })
    }

    fn occlusion(&mut self) -> Option<Map> {
        // Any other map of ambient light than the colour's own says where that light does not reach.
        let is_color =
            self.named("ka").zip(self.named("kd")).is_some_and(|(ambient, color)| ambient.name == color.name);
        if is_color {
            self.taken.insert("ka");
        }
        let map = self.map("ao").or_else(|| self.packed(Channel::Blue, Channel::Red));
        map.or_else(|| self.map((!is_color).then_some("ka")?))
    }

    /// As in Blender, `Ks 0.5` is the reflection that the index of refraction gives.
    fn add_specular(&mut self, material: &mut SourceMaterial) {
        let has_highlight = !matches!(self.illum(), Some(0 | 1));
        let color = self.color("ks").unwrap_or([if has_highlight { 0.5 } else { 0.0 }; 3]);
        let (level, map) = (brightest(color), self.map("ks"));
        material.specular = if map.is_some() { 1.0 } else { 2.0 * level }.into();
        material.specular_color = Input {
            value: if level > 0.0 { color.map(|channel| channel / level) } else { [1.0; 3] },
            map: map.map(|map| Map { tint: [2.0; 3], ..map }),
        };
    }

    /// Adds what passes through a surface, and what a mirror reflects.
    fn add_ray_tracing(&mut self, material: &mut SourceMaterial) {
        let is_pbr = ["pr", "pm", "ps", "pc"].iter().any(|keyword| self.number(keyword).is_some());
        // 3ds Max writes its opacity as the filter too, always with `Tr`.
        let transmits = is_pbr && self.number("tr").is_none()
            || matches!(self.illum(), Some(6 | 7)) && material.opacity.value >= 1.0;
        let filter = self.color("kt").or(self.color("tf").filter(|_| transmits));
        material.transmission = Input { value: filter.map_or(0.0, mean), map: self.map("tf") };
        // In glTF, glass and mirrors take their colour from the base colour, where a ray tracer leaves that black.
        if !is_pbr && material.base_color.map.is_none() && brightest(material.base_color.value) < 0.05 {
            let reflected = self
                .color("ks")
                .filter(|color| mean(*color) > 0.5 && matches!(self.illum(), Some(3 | 5 | 8)));
            if let Some(filter) = filter.filter(|filter| brightest(*filter) > 0.0) {
                (material.base_color.value, material.transmission.value) = (filter, 1.0);
            } else if let Some(reflected) = reflected {
                (material.base_color.value, material.metallic.value) = (reflected, 1.0);
            }
        }
        // `Ni 1` is the format's default, and in glTF would take all reflection from an opaque surface.
        let is_meant = |ior: &f64| *ior > 1.0 || material.transmission.value > 0.0;
        material.ior = self.number("ni").filter(is_meant).unwrap_or(material.ior);
    }

    /// Returns the material, and the keywords of the maps that it lacks.
    pub fn material(mut self, name: &str) -> (SourceMaterial, Vec<String>) {
        // Maya writes `Kd 0 0 0` beside a map, which is no colour to fall back on.
        let color = self.color("kd").filter(|color| brightest(*color) > 0.0 || self.named("kd").is_none());
        let glow = self.color("ke").filter(|color| brightest(*color) > 0.0);
        let mut material = SourceMaterial {
            base_color: Input { value: color.unwrap_or([1.0; 3]), map: self.map("kd") },
            opacity: self.opacity(),
            metallic: self.metallic(),
            roughness: self.roughness(),
            emission: Input {
                value: glow.unwrap_or_default(),
                map: self.map("ke").map(|map| Map { tint: glow.unwrap_or([1.0; 3]), ..map }),
            },
            occlusion: self.occlusion(),
            clearcoat: self.input("pc"),
            clearcoat_roughness: self.input("pcr"),
            sheen_color: Input { value: self.color("ps").unwrap_or_default(), map: self.map("ps") },
            // MTL has no word for it, and this is Blender's.
            sheen_roughness: 0.5.into(),
            anisotropy: self.input("aniso"),
            anisotropy_rotation: self.number("anisor").unwrap_or(0.0) * TAU,
            // Other programs write `illum 0` for materials that they light.
            unlit: self.illum() == Some(0) && self.definition.writer == Writer::Scenekeep,
            ..SourceMaterial::named(name)
        };
        [material.normal, material.second_bump] = self.bumps();
        self.add_specular(&mut material);
        self.add_ray_tracing(&mut material);
        let lost = self.definition.maps.iter().filter(|(keyword, _)| !self.taken.contains(keyword.as_str()));
        (material, lost.map(|(_, map)| format!("`{}`", map.keyword)).collect())
    }
}
