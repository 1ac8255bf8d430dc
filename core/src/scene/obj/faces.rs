//! The statements of an OBJ's geometry.

use std::fmt::Write;

use glam::{DMat4, DVec3};

use super::vertices::{Vertices, normal_matrix};
use crate::model::picture::srgb;
use crate::model::text::push_index;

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
        for number in numbers.into_iter().map(|it| it as f32) {
            // This also drops the long tails of what is zero but for rounding.
            _ = write!(
                self.text,
                " {}",
                if number.is_finite() && number.abs() > 1e-12 { number } else { 0.0 }
            );
        }
        self.text.push('\n');
    }

    /// Writes one copy of a primitive in glTF's `mode`, and says whether every index was that of a vertex.
    pub fn add(&mut self, vertices: &Vertices, mode: usize, matrix: DMat4) -> bool {
        let has_faces = mode >= 4;
        for (at, position) in vertices.positions.iter().enumerate() {
            let colour = vertices.colours.get(at).into_iter().flat_map(|it| it.map(srgb));
            self.numbers("v", matrix.transform_point3(*position).to_array().into_iter().chain(colour));
        }
        let (coordinates, normals) =
            if has_faces { (&vertices.coordinates[..], &vertices.normals[..]) } else { (&[][..], &[][..]) };
        coordinates.iter().for_each(|it| self.numbers("vt", [it.x, 1.0 - it.y]));
        let turn = normal_matrix(matrix);
        normals
            .iter()
            .for_each(|it| self.numbers("vn", (turn * *it).try_normalize().unwrap_or(DVec3::Y).to_array()));

        let (added, indices) =
            ([vertices.positions.len(), coordinates.len(), normals.len()], &vertices.indices);
        let (is_mirrored, mut is_sound) = (matrix.determinant() < 0.0, true);
        let mut put = |keyword, corners: &[usize]| is_sound &= self.element(keyword, corners, added);
        let mut triangle = |a, b, c| put('f', &if is_mirrored { [a, c, b] } else { [a, b, c] });
        match mode {
            4 => indices.chunks_exact(3).for_each(|it| triangle(it[0], it[1], it[2])),
            5 => indices
                .windows(3)
                .enumerate()
                .for_each(|(at, it)| triangle(it[0], it[1 + at % 2], it[2 - at % 2])),
            6.. => indices.windows(2).skip(1).for_each(|it| triangle(it[0], it[1], indices[0])),
            0 => indices.chunks(1).for_each(|it| put('p', it)),
            1 => indices.chunks_exact(2).for_each(|it| put('l', it)),
            _ => {
                indices.windows(2).for_each(|it| put('l', it));
                if let (2, [first, .., last]) = (mode, &indices[..]) {
                    put('l', &[*last, *first]);
                }
            }
        }
        self.counts = std::array::from_fn(|at| self.counts[at] + added[at]);
        is_sound
    }

    fn element(&mut self, keyword: char, corners: &[usize], added: [usize; 3]) -> bool {
        if corners.iter().any(|it| *it >= added[0]) {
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
