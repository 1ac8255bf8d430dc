//! The numbered positions, texture coordinates, normals and colours of an OBJ, and the geometry that faces make of them.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::lines::number;
use super::polygon;
use crate::model::builder::{Geometry, Topology};
use crate::model::color::srgb_to_linear;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Normal {
    Given(usize),
    /// The mean of the faces around the position that are in this smoothing group, whatever their material or group.
    Smooth(u32),
    /// That of the face on this line.
    Flat(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Corner {
    pub position: usize,
    pub uv: Option<usize>,
    pub normal: Normal,
}

#[derive(Default)]
pub(super) struct Vertices {
    pub positions: Vec<DVec3>,
    /// In sRGB, as far as the last position that has one.
    colors: Vec<Option<[f32; 4]>>,
    /// Whether a colour has shown that they run to 255.
    has_byte_colors: bool,
    /// ZBrush's colours since the last position.
    paint: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    smooth_normals: FxHashMap<(usize, u32), Vec3>,
    flat_normals: FxHashMap<u32, Vec3>,
}

impl Vertices {
    /// Takes in a `v`, `vt` or `vn`. One that can't be read still takes its number, so that the rest keep theirs.
    pub fn add(&mut self, keyword: &str, rest: &str) -> bool {
        let (mut numbers, mut count) = ([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], 0);
        for (slot, number) in numbers.iter_mut().zip(rest.split_whitespace().map_while(number)) {
            (*slot, count) = (number, count + 1);
        }
        let [x, y, z, color @ ..] = numbers.map(|number| number as f32);
        match keyword {
            "vt" => self.uvs.push([x, 1.0 - y]),
            "vn" => self.normals.push([x, y, z]),
            _ => {
                self.apply_paint();
                if count >= 6 && color.iter().all(|channel| *channel >= 0.0) {
                    self.has_byte_colors |= color.iter().all(|channel| channel.fract() == 0.0)
                        && color.iter().any(|channel| *channel > 8.0);
                    self.colors.resize(self.positions.len(), None);
                    self.colors.push(Some(color));
                }
                self.positions.push(DVec3::from_slice(&numbers));
            }
        }
        count >= if keyword == "vt" { 1 } else { 3 }
    }

    /// Takes in a line of ZBrush's paint: eight hexadecimal digits for each vertex, of mask, red, green and blue.
    pub fn add_paint(&mut self, digits: &str) -> bool {
        let color = |at: usize| {
            let [_, red, green, blue] = u32::from_str_radix(digits.get(at..at + 8)?, 16).ok()?.to_be_bytes();
            Some([red, green, blue, u8::MAX].map(|channel| f32::from(channel) / 255.0))
        };
        let colors: Vec<_> = (0..digits.len()).step_by(8).map(color).collect();
        self.paint.extend(colors.iter().map(|color| color.unwrap_or([1.0; 4])));
        colors.iter().all(Option::is_some)
    }

    /// Gives a finished block of paint to the positions before it.
    pub fn apply_paint(&mut self) {
        if !self.paint.is_empty() {
            self.colors.resize(self.positions.len(), None);
            let first = self.positions.len().saturating_sub(self.paint.len());
            self.colors[first..]
                .iter_mut()
                .zip(self.paint.drain(..))
                .for_each(|(color, paint)| *color = Some(paint));
        }
    }

    pub fn corner(&self, word: &str, otherwise: Normal) -> Option<Corner> {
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
        let normal = index(self.normals.len())?.filter(|index| self.normals[*index] != [0.0; 3]);
        Some(Corner { position, uv, normal: normal.map_or(otherwise, Normal::Given) })
    }

    /// Counts a face, whose corners are at `points`, towards the normals that the file does not give.
    pub fn add_face(&mut self, corners: &[Corner], points: &[DVec3]) {
        if corners.iter().all(|corner| matches!(corner.normal, Normal::Given(_))) {
            return;
        }
        let (normal, count) = (polygon::normal(points).normalize_or_zero(), corners.len());
        for (at, corner) in corners.iter().enumerate() {
            match corner.normal {
                Normal::Given(_) => {}
                Normal::Flat(line) => _ = self.flat_normals.insert(line, normal.as_vec3()),
                Normal::Smooth(group) => {
                    let [next, last] = [1, count - 1].map(|step| points[(at + step) % count] - points[at]);
                    // Weighing by the angle gives one normal however the faces around a position are divided.
                    let angle = libm::atan2(next.cross(last).length(), next.dot(last));
                    *self.smooth_normals.entry((corner.position, group)).or_default() +=
                        (normal * angle).as_vec3();
                }
            }
        }
    }

    fn linear_color(&self, position: usize) -> Option<[f32; 4]> {
        let [red, green, blue, alpha] = (*self.colors.get(position)?)?;
        let white = if self.has_byte_colors { 255.0 } else { 1.0 };
        let linear = |channel: f32| srgb_to_linear(f64::from(channel / white)) as f32;
        Some([linear(red), linear(green), linear(blue), if alpha > 1.0 { alpha / white } else { alpha }])
    }

    /// Returns the geometry of `corners`, with positions from `origin`.
    pub fn geometry(&self, corners: &[Corner], topology: Topology, origin: DVec3) -> Geometry {
        let has_uvs = corners.iter().any(|corner| corner.uv.is_some());
        let has_colors =
            corners.iter().any(|corner| self.colors.get(corner.position).is_some_and(Option::is_some));
        let (mut geometry, mut shared) = (Geometry::default(), FxHashMap::default());
        // No other face can use a flat corner, so those are remembered for one face only.
        let (mut face, mut of_face) = (0, FxHashMap::default());
        for corner in corners {
            let known = match corner.normal {
                Normal::Flat(line) if topology == Topology::Triangles => {
                    if line != face {
                        (face, of_face) = (line, FxHashMap::default());
                    }
                    &mut of_face
                }
                _ => &mut shared,
            };
            let index = *known.entry(*corner).or_insert_with(|| {
                geometry.positions.push((self.positions[corner.position] - origin).as_vec3().into());
                if topology == Topology::Triangles {
                    geometry.normals.push(match corner.normal {
                        Normal::Given(index) => self.normals[index],
                        Normal::Smooth(group) => self.smooth_normals[&(corner.position, group)].into(),
                        Normal::Flat(line) => self.flat_normals[&line].into(),
                    });
                }
                if has_uvs {
                    geometry.uvs.push(corner.uv.map_or([0.0, 1.0], |index| self.uvs[index]));
                }
                if has_colors {
                    geometry.colors.push(self.linear_color(corner.position).unwrap_or([1.0; 4]));
                }
                geometry.positions.len() as u32 - 1
            });
            geometry.indices.push(index);
        }
        geometry
    }
}
