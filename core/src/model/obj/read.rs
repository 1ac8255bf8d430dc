//! The geometry of an OBJ: one mesh for each object or group, and one primitive for each of its materials.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::lines::{self, number};
use super::provider::{libraries, unescaped};
use super::{mtl, polygon};
use crate::gltf::{JsonBuf, List, object};
use crate::limits::{Limit, Limits};
use crate::model::builder::{Geometry, ModelBuilder, Topology};
use crate::model::color::srgb_to_linear;
use crate::model::loaded::{Model, Sidecars, not_carried};
use crate::path::ProjectPath;
use crate::problem::{Code, Position, Problem};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Normal {
    Given(usize),
    /// The mean of the faces around the position that are in this smoothing group.
    Smooth(u32),
    /// That of the face on this line.
    Flat(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: usize,
    uv: Option<usize>,
    normal: Normal,
}

/// The corners of one object that have one material and one topology.
type Parts = BTreeMap<(Option<usize>, Topology), Vec<Corner>>;

#[derive(Default)]
struct Pools {
    positions: Vec<[f32; 3]>,
    /// Empty, or as long as `positions` up to the last that has a colour.
    colors: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
}

impl Pools {
    fn corner(&self, word: &str, otherwise: Normal) -> Option<Corner> {
        let mut fields = word.split('/');
        let mut index = |length: usize| match fields.next().filter(|field| !field.is_empty()) {
            None => Some(None),
            Some(field) => {
                let written: isize = field.parse().ok()?;
                let index = if written < 0 {
                    length.checked_add_signed(written)
                } else {
                    written.unsigned_abs().checked_sub(1)
                };
                Some(index.filter(|index| *index < length))
            }
        };
        let (position, uv) = (index(self.positions.len())??, index(self.uvs.len())?);
        Some(Corner { position, uv, normal: index(self.normals.len())?.map_or(otherwise, Normal::Given) })
    }

    fn geometry(&self, corners: &[Corner], topology: Topology) -> Geometry {
        let mut sums = FxHashMap::<_, Vec3>::default();
        let lacks_normal = |corner: &Corner| !matches!(corner.normal, Normal::Given(_));
        for triangle in corners
            .chunks(3)
            .filter(|corners| topology == Topology::Triangles && corners.iter().any(lacks_normal))
        {
            let normal = polygon::normal(&[0, 1, 2].map(|at| self.positions[triangle[at].position].into()));
            triangle
                .iter()
                .for_each(|corner| *sums.entry((corner.position, corner.normal)).or_default() += normal);
        }
        let has_uvs = corners.iter().any(|corner| corner.uv.is_some());
        let (mut geometry, mut known) = (Geometry::default(), FxHashMap::default());
        for corner in corners {
            let index = *known.entry(*corner).or_insert_with(|| {
                geometry.positions.push(self.positions[corner.position]);
                if topology == Topology::Triangles {
                    geometry.normals.push(match corner.normal {
                        Normal::Given(index) => self.normals[index],
                        generated => sums[&(corner.position, generated)].into(),
                    });
                }
                if has_uvs {
                    geometry.uvs.push(corner.uv.map_or([0.0; 2], |index| self.uvs[index]));
                }
                if !self.colors.is_empty() {
                    geometry.colors.push(self.colors.get(corner.position).copied().unwrap_or([1.0; 4]));
                }
                geometry.positions.len() as u32 - 1
            });
            geometry.indices.push(index);
        }
        geometry
    }

    /// Takes in a `v`, `vt` or `vn`. One that can't be read still takes its number, so that the rest keep theirs.
    fn add(&mut self, keyword: &str, rest: &str) -> bool {
        let (mut numbers, mut count) = ([0.0; 6], 0);
        for (slot, number) in numbers.iter_mut().zip(rest.split_whitespace().map_while(number)) {
            (*slot, count) = (number, count + 1);
        }
        let [x, y, z, red, green, blue] = numbers;
        match keyword {
            "vt" => self.uvs.push([x, 1.0 - y]),
            "vn" => self.normals.push([x, y, z]),
            _ => {
                if count == 6 {
                    self.colors.resize(self.positions.len(), [1.0; 4]);
                    self.colors.push([linear(red), linear(green), linear(blue), 1.0]);
                }
                self.positions.push([x, y, z]);
            }
        }
        count >= if keyword == "vt" { 1 } else { 3 }
    }
}

/// Colours on vertices are sRGB in an OBJ.
fn linear(value: f32) -> f32 {
    srgb_to_linear(value.into()) as f32
}

pub(crate) fn read(
    path: &ProjectPath,
    bytes: &[u8],
    sidecars: &dyn Sidecars,
    limits: &Limits,
) -> Result<Model, Problem> {
    let (text, mut builder, mut materials) = (lines::decode(bytes), ModelBuilder::default(), BTreeMap::new());
    let mut opened = BTreeSet::new();
    for statement in lines::statements(&text).filter(|statement| statement.keyword() == "mtllib") {
        for name in
            libraries(statement.rest()).into_iter().map(unescaped).filter(|name| opened.insert(name.clone()))
        {
            match sidecars.fetch(path, &name, &mut builder.problems) {
                Ok((path, bytes)) => {
                    mtl::read((&path, &bytes), (sidecars, limits), &mut builder, &mut materials)
                }
                Err(problem) => builder.problems.push(problem),
            }
        }
    }

    let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
    let (mut pools, mut objects) = (Pools::default(), vec![(stem.to_owned(), Parts::new())]);
    let (mut material, mut smoothing, mut bad_lines, mut lost) = (None, None, Vec::new(), BTreeSet::new());
    for statement in lines::statements(&text) {
        let (keyword, rest) = (statement.keyword(), statement.rest());
        match keyword {
            "v" | "vt" | "vn" => {
                let is_read = pools.add(keyword, rest);
                if !is_read {
                    bad_lines.push(statement.line);
                }
            }
            "o" | "g" if !rest.is_empty() => {
                objects.pop_if(|(_, parts)| parts.is_empty());
                objects.push((rest.into(), Parts::new()));
                limits.allow(Limit::Entities, objects.len() as u64, "objects in one model")?;
            }
            "s" => {
                smoothing = if rest == "on" { Some(1) } else { rest.parse().ok().filter(|group| *group > 0) }
            }
            "usemtl" => {
                // What looks like part of the name is a comment if only the rest of it is a material.
                let bare = rest.split_once(" #").map(|(name, _)| name.trim_end());
                let rest = bare
                    .filter(|name| !materials.contains_key(rest) && materials.contains_key(*name))
                    .unwrap_or(rest);
                let known = materials.entry(rest.into());
                material = Some(*known.or_insert_with(|| builder.materials.push(mtl::named(rest))));
            }
            "f" | "l" | "p" => {
                let (topology, least) = match keyword {
                    "f" => (Topology::Triangles, 3),
                    "l" => (Topology::Lines, 2),
                    _ => (Topology::Points, 1),
                };
                let normal = smoothing.map_or(Normal::Flat(statement.line), Normal::Smooth);
                let corners: Option<Vec<_>> =
                    rest.split_whitespace().map(|word| pools.corner(word, normal)).collect();
                let (Some(corners), Some((_, parts))) =
                    (corners.filter(|corners| corners.len() >= least), objects.last_mut())
                else {
                    bad_lines.push(statement.line);
                    continue;
                };
                let part = parts.entry((material, topology)).or_default();
                match topology {
                    Topology::Triangles if corners.len() > 3 => {
                        let points: Vec<Vec3> =
                            corners.iter().map(|corner| pools.positions[corner.position].into()).collect();
                        part.extend(polygon::triangles(&points).as_flattened().iter().map(|at| corners[*at]));
                    }
                    Topology::Lines => part.extend(corners.windows(2).flatten()),
                    _ => part.extend(corners),
                }
            }
            "curv" | "curv2" | "surf" => _ = lost.insert("free-form curves and surfaces"),
            _ => {}
        }
    }
    if let Some(line) = bad_lines.first().copied() {
        let message = format!("this line can't be read, and is left out ({} such in all)", bad_lines.len());
        let problem = Problem::warning(Code::Malformed, message, "Export the model again, or restore it.");
        builder.problems.push(problem.on(Some(Position { line, column: 1 })));
    }
    let losses =
        lost.iter().map(|what| not_carried(format!("{what} are left out"), "Export the model as polygons."));
    builder.problems.extend(losses);

    // A scan may be nothing but vertices.
    if let [(_, parts)] = &mut objects[..]
        && parts.is_empty()
        && !pools.positions.is_empty()
    {
        let point = |position| Corner { position, uv: None, normal: Normal::Flat(0) };
        parts.insert((None, Topology::Points), (0..pools.positions.len()).map(point).collect());
    }
    let mut roots = Vec::new();
    for (name, parts) in objects.iter().filter(|(_, parts)| !parts.is_empty()) {
        let primitives = parts.iter().map(|(&(material, topology), corners)| {
            builder.primitive(pools.geometry(corners, topology), topology, material)
        });
        let mesh = object! { "name": name.as_str(), "primitives": primitives.collect::<JsonBuf>() };
        let mesh = builder.gltf.push(List::Meshes, mesh);
        roots.push(builder.gltf.push(List::Nodes, object! { "name": name.as_str(), "mesh": mesh }));
    }
    Ok(builder.finish(path, roots))
}
