//! The statements of an OBJ's geometry.

use std::fmt::Write;

use glam::{DMat4, DVec3};

use super::vertices::{Vertices, normal_matrix};
use crate::gltf::text::push_index;
use crate::model::color::linear_to_srgb;

pub(super) struct Faces {
    pub text: String,
    /// How many positions, texture coordinates and normals have been written.
    counts: [usize; 3],
}

impl Faces {
    pub fn new(text: String) -> Self {
        Self { text, counts: [0; 3] }
    }

    fn numbers(&mut self, keyword: &str, numbers: impl IntoIterator<Item = f64>) {
        self.text.push_str(keyword);
        for number in numbers {
            _ = match number.abs() {
                // Far from the origin, 32 bits would no longer hold a tenth of a millimetre.
                2048.0..1e11 => write!(self.text, " {}", (number * 1e4).round() / 1e4),
                1e-12..3e38 => write!(self.text, " {}", number as f32),
                // This also drops the long tails of what is zero but for rounding.
                _ => write!(self.text, " 0"),
            };
        }
        self.text.push('\n');
    }

    /// Writes one copy of a primitive in glTF's `mode`, and returns whether every index was that of a vertex.
    pub fn add(&mut self, vertices: &Vertices, mode: usize, matrix: DMat4) -> bool {
        let has_faces = mode >= 4;
        for (at, position) in vertices.positions.iter().enumerate() {
            let color = vertices.colors.get(at).into_iter().flat_map(|rgb| rgb.map(linear_to_srgb));
            self.numbers("v", matrix.transform_point3(*position).to_array().into_iter().chain(color));
        }
        let (uvs, normals) =
            if has_faces { (&vertices.uvs[..], &vertices.normals[..]) } else { (&[][..], &[][..]) };
        uvs.iter().for_each(|uv| self.numbers("vt", [uv.x, 1.0 - uv.y]));
        let to_world = normal_matrix(matrix);
        normals.iter().for_each(|normal| {
            self.numbers("vn", (to_world * *normal).try_normalize().unwrap_or(DVec3::Y).to_array())
        });

        let (added, indices) = ([vertices.positions.len(), uvs.len(), normals.len()], &vertices.indices);
        let (is_mirrored, mut is_valid) = (matrix.determinant() < 0.0, true);
        let mut put = |keyword, corners: &[usize]| is_valid &= self.element(keyword, corners, added);
        let mut triangle = |a, b, c| put('f', &if is_mirrored { [a, c, b] } else { [a, b, c] });
        match mode {
            4 => indices.chunks_exact(3).for_each(|face| triangle(face[0], face[1], face[2])),
            5 => indices
                .windows(3)
                .enumerate()
                .for_each(|(at, face)| triangle(face[0], face[1 + at % 2], face[2 - at % 2])),
            6.. => indices.windows(2).skip(1).for_each(|edge| triangle(edge[0], edge[1], indices[0])),
            0 => indices.chunks(1).for_each(|point| put('p', point)),
            1 => indices.chunks_exact(2).for_each(|line| put('l', line)),
            _ => {
                indices.windows(2).for_each(|line| put('l', line));
                if let (2, [first, .., last]) = (mode, &indices[..]) {
                    put('l', &[*last, *first]);
                }
            }
        }
        self.counts = std::array::from_fn(|at| self.counts[at] + added[at]);
        is_valid
    }

    fn element(&mut self, keyword: char, corners: &[usize], added: [usize; 3]) -> bool {
        if corners.iter().any(|corner| *corner >= added[0]) {
            return false;
        }
        // Strips are stitched with triangles that have no area, and readers refuse a face that repeats a vertex.
        if matches!(corners, [a, b, c] if a == b || b == c || a == c) {
            return true;
        }
        self.text.push(keyword);
        let fields = added.iter().rposition(|count| *count > 0).map_or(0, |last| last + 1);
        for corner in corners {
            for (field, count) in added.iter().enumerate().take(fields) {
                self.text.push(if field == 0 { ' ' } else { '/' });
                if *count > 0 {
                    push_index(&mut self.text, self.counts[field] + corner + 1);
                }
            }
        }
        self.text.push('\n');
        true
    }
}
