//! Material libraries.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{self, Statement, number};
use crate::document::AlphaMode;
use crate::json::lfs_pointer;
use crate::limits::Limits;
use crate::model::builder::Builder;
use crate::model::surface::Surface;
use crate::model::{Sidecars, loose, not_carried};
use crate::path::ProjectPath;
use crate::reference::{Provider, Reads, Reference, Role, Scan, Subject};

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
        for statement in lines::statements(&lines::decode(bytes)) {
            let Some(map) = Map::read(&statement) else { continue };
            let reference = Reference { or_from_referrer: true, ..loose::reference(map.name, Role::File) };
            super::note(scan, reference, statement.line);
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
        let start_of = |word: &str| word.as_ptr().addr() - rest.as_ptr().addr();
        let (mut words, mut name) = (rest.split_whitespace().peekable(), None);
        let mut map = Self { name: "", offset: [0.0; 2], scale: [1.0; 2] };
        let mut is_after_unknown = false;
        while let Some(word) = words.next() {
            match &*word.to_ascii_lowercase() {
                "-blendu" | "-blendv" | "-clamp" | "-boost" | "-bm" | "-type" | "-texres" | "-imfchan"
                | "-colorspace" | "-cc" => _ = words.next(),
                "-mm" => (0..2).for_each(|_| _ = words.next_if(|it| number(it).is_some())),
                option @ ("-o" | "-s" | "-t") => {
                    let numbers =
                        std::iter::from_fn(|| words.next_if(|it| number(it).is_some()).and_then(number));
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
    builder: &mut Builder,
    names: &mut BTreeMap<String, usize>,
) {
    builder.problems.extend(lfs_pointer(bytes).map(|problem| problem.in_file(path)));
    let (mut current, mut has_roughness, mut has_opacity, mut lost) = (None, false, false, BTreeSet::new());
    for statement in lines::statements(&lines::decode(bytes)) {
        let keyword = statement.keyword().to_ascii_lowercase();
        if keyword == "newmtl" {
            (current, has_roughness, has_opacity) = (Some(builder.surfaces.len()), false, false);
            names.entry(statement.rest().into()).or_insert(builder.surfaces.len());
            builder.surfaces.push(plain(statement.rest()));
        }
        let Some(at) = current else { continue };
        if let Some(map) = Map::read(&statement) {
            let slot = match &*keyword {
                "map_kd" => 0,
                "norm" | "map_kn" => 1,
                // Blender writes its normal maps so. Other programs mean a height map, and give no `-bm`.
                "map_bump" if statement.rest().starts_with("-bm") => 1,
                "map_ke" => 4,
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
            let shift = [[u, 1.0 - v - scale[1]], scale];
            builder.surfaces[at].textures[slot] = texture;
            builder.surfaces[at].shifts[slot] = (shift != [[0.0; 2], [1.0; 2]]).then_some(shift);
            continue;
        }
        let surface = &mut builder.surfaces[at];
        let numbers: Vec<_> = statement.rest().split_whitespace().filter_map(number).map(f64::from).collect();
        let Some(first) = numbers.first().copied() else { continue };
        let colour: [f64; 3] = std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(first));
        match &*keyword {
            "kd" => surface.base_color[..3].copy_from_slice(&colour),
            "ke" => surface.emissive = colour,
            "d" => (surface.base_color[3], has_opacity) = (first, true),
            // Old exporters write `Tr 1` for an opaque material, and nobody means one that can't be seen.
            "tr" if !has_opacity && first < 1.0 => surface.base_color[3] = 1.0 - first,
            "ns" if !has_roughness => surface.roughness = 1.0 - (first.clamp(0.0, 1000.0) / 1000.0).sqrt(),
            "pr" => (surface.roughness, has_roughness) = (first, true),
            "pm" => surface.metallic = first,
            _ => {}
        }
        surface.alpha_mode = if surface.base_color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    }
    if !lost.is_empty() {
        let message =
            format!("these maps have no slot in glTF, and are left out: {}", Vec::from_iter(lost).join(", "));
        builder.problems.push(not_carried(message, "Bake them into the colour or normal map.").in_file(path));
    }
}

/// A material of which only the name is known.
pub(super) fn plain(name: &str) -> Surface {
    Surface { name: Some(name.into()), metallic: 0.0, ..Surface::default() }
}
