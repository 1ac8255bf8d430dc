//! Material libraries.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{self, Statement, number};
use crate::document::AlphaMode;
use crate::gltf::material::{BASE_COLOR, EMISSIVE, NORMAL, PbrMaterial};
use crate::json::lfs_pointer;
use crate::limits::Limits;
use crate::model::builder::ModelBuilder;
use crate::model::{Sidecars, common, not_carried};
use crate::path::ProjectPath;
use crate::reference::{Provider, Reads, Reference, Role, Scan, Subject, TextFile};

pub(crate) struct MtlProvider;

impl Provider for MtlProvider {
    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::Suffix(".mtl".into())]
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        lfs_pointer(bytes).into_iter().for_each(|problem| scan.problem_in_bytes(problem));
        let file = TextFile::new(bytes);
        for statement in lines::statements(file.text()) {
            let Some(map) = Map::read(&statement) else { continue };
            let reference =
                Reference { or_from_referrer: true, ..common::loose_reference(map.name, Role::File) };
            super::provider::note(scan, reference, map.name, &statement, &file);
        }
    }
}

/// A statement that names a texture.
struct Map<'a> {
    name: &'a str,
    offset: [f32; 2],
    scale: [f32; 2],
}

impl<'a> Map<'a> {
    fn read(statement: &'a Statement<'_>) -> Option<Self> {
        let keyword = statement.keyword().to_ascii_lowercase();
        let rest = lines::names_map(&keyword).then(|| statement.rest())?;
        let start_of = |word: &str| lines::offset_of(word, rest);
        let (mut words, mut name) = (rest.split_whitespace().peekable(), None);
        let mut map = Self { name: "", offset: [0.0; 2], scale: [1.0; 2] };
        let mut is_after_unknown = false;
        while let Some(word) = words.next() {
            match &*word.to_ascii_lowercase() {
                "-blendu" | "-blendv" | "-clamp" | "-boost" | "-bm" | "-type" | "-texres" | "-imfchan"
                | "-colorspace" | "-cc" => _ = words.next(),
                "-mm" => (0..2).for_each(|_| _ = words.next_if(|word| number(word).is_some())),
                option @ ("-o" | "-s" | "-t") => {
                    let numbers =
                        std::iter::from_fn(|| words.next_if(|word| number(word).is_some()).and_then(number));
                    for (axis, number) in numbers.take(3).enumerate() {
                        match (option, axis) {
                            ("-o", ..2) => map.offset[axis] = number,
                            ("-s", ..2) => map.scale[axis] = number,
                            _ => {}
                        }
                    }
                }
                // Nothing says how many arguments an unknown option has, so only the last word is the name.
                _ if name.is_none()
                    && (is_after_unknown || word.starts_with('-'))
                    && words.peek().is_some() =>
                {
                    is_after_unknown = true
                }
                _ => name.get_or_insert(start_of(word)..0).end = start_of(word) + word.len(),
            }
        }
        Some(Self { name: lines::unquoted(&rest[name?]), ..map }).filter(|map| !map.name.is_empty())
    }
}

/// Reads the materials of the library at `path` into `builder`, and notes each one's index under its name.
pub(super) fn read(
    (path, bytes): (&ProjectPath, &[u8]),
    (sidecars, limits): (&dyn Sidecars, &Limits),
    builder: &mut ModelBuilder,
    names: &mut BTreeMap<String, usize>,
) {
    builder.problems.extend(lfs_pointer(bytes).map(|problem| problem.in_file(path)));
    let (mut current, mut has_roughness, mut has_opacity, mut lost) = (None, false, false, BTreeSet::new());
    for statement in lines::statements(&lines::decode(bytes)) {
        let keyword = statement.keyword().to_ascii_lowercase();
        if keyword == "newmtl" {
            let number = builder.materials.push(named(statement.rest()));
            (current, has_roughness, has_opacity) = (Some(number), false, false);
            names.entry(statement.rest().into()).or_insert(number);
        }
        let Some(current) = current else { continue };
        if let Some(map) = Map::read(&statement) {
            let slot = match &*keyword {
                "map_kd" => BASE_COLOR,
                "norm" | "map_kn" => NORMAL,
                // Blender writes its normal maps so. Other programs mean a height map, and give no `-bm`.
                "map_bump" if statement.rest().starts_with("-bm") => NORMAL,
                "map_ke" => EMISSIVE,
                _ => {
                    lost.insert(format!("`{}`", statement.keyword()));
                    continue;
                }
            };
            let texture = match sidecars.fetch(path, map.name, &mut builder.problems) {
                Ok((_, bytes)) => builder.texture(map.name, bytes, limits),
                Err(problem) => {
                    builder.problems.push(problem);
                    None
                }
            };
            let ([u, v], scale) = (map.offset.map(f64::from), map.scale.map(f64::from));
            // V runs the other way in glTF.
            let transform = [[u, 1.0 - v - scale[1]], scale];
            let material = &mut builder.materials.materials[current];
            material.textures[slot] = texture;
            material.texture_transforms[slot] = (transform != [[0.0; 2], [1.0; 2]]).then_some(transform);
            continue;
        }
        let material = &mut builder.materials.materials[current];
        let numbers: Vec<_> = statement.rest().split_whitespace().filter_map(number).map(f64::from).collect();
        let Some(first) = numbers.first().copied() else { continue };
        let color: [f64; 3] = std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(first));
        match &*keyword {
            "kd" => material.base_color[..3].copy_from_slice(&color),
            "ke" => material.emissive = color,
            "d" => (material.base_color[3], has_opacity) = (first, true),
            // Old exporters write `Tr 1` for an opaque material, and nobody means one that can't be seen.
            "tr" if !has_opacity && first < 1.0 => material.base_color[3] = 1.0 - first,
            "ns" if !has_roughness => material.roughness = 1.0 - (first.clamp(0.0, 1000.0) / 1000.0).sqrt(),
            "pr" => (material.roughness, has_roughness) = (first, true),
            "pm" => material.metallic = first,
            _ => {}
        }
        material.alpha_mode = if material.base_color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    }
    if !lost.is_empty() {
        let message =
            format!("these maps have no slot in glTF, and are left out: {}", Vec::from_iter(lost).join(", "));
        builder.problems.push(not_carried(message, "Bake them into the colour or normal map.").in_file(path));
    }
}

/// A material of which only the name is known.
pub(super) fn named(name: &str) -> PbrMaterial {
    PbrMaterial { name: Some(name.into()), metallic: 0.0, ..PbrMaterial::default() }
}
