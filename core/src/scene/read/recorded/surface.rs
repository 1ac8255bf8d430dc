//! A mesh as what it draws: triangles, lines and points, whichever primitives they are in.

use glam::{DMat4, DVec3};

use crate::gltf::accessor::{self, Elements};
use crate::gltf::{Document, JsonRef};
use crate::limits::{Limit, Limits};

/// Attributes other than positions and normals: the name, the numbers that count, and how far one may be off.
pub(super) const ATTRIBUTES: [(&str, usize, f32); 5] = [
    ("TEXCOORD_0", 2, 1e-5),
    ("TEXCOORD_1", 2, 1e-5),
    ("TEXCOORD_2", 2, 1e-5),
    ("TEXCOORD_3", 2, 1e-5),
    ("COLOR_0", 4, 0.01),
];
/// The joints that Blender exports for a vertex.
const MOST_INFLUENCES: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: DVec3,
    /// Zero if there is none.
    pub normal: DVec3,
    /// A weighted sum of how the morph targets move it.
    pub morph: DVec3,
    /// A weighted sum of the marks of its joints, if it has weights that Blender hands back.
    pub skin: Option<DVec3>,
    /// Not a number where it has none.
    pub attributes: [[f32; 4]; ATTRIBUTES.len()],
}

#[derive(Clone, Copy)]
pub(super) struct Joint {
    /// The same in each file.
    pub number: usize,
    /// How it moves its vertices.
    pub matrix: DMat4,
}

#[derive(Default)]
pub(super) struct Surface {
    pub vertices: Vec<Vertex>,
    /// The corners and the material of each.
    pub triangles: Vec<([usize; 3], Option<usize>)>,
    pub lines: Vec<[usize; 2]>,
    pub points: Vec<usize>,
    pub has_attribute: [bool; ATTRIBUTES.len()],
    pub morph_targets: usize,
}

/// Whether a mesh has points, whether it has lines and whether it has faces.
pub(super) fn kinds_of(mesh: Option<JsonRef<'_>>) -> [bool; 3] {
    [0..=0, 1..=3, 4..=6].map(|modes| {
        let mut primitives = mesh.into_iter().flat_map(|mesh| mesh.list("primitives"));
        primitives.any(|primitive| modes.contains(&primitive.index("mode").unwrap_or(4)))
    })
}

impl Surface {
    /// Reads a mesh of a validated document, moved by the `joints` of its skin. It returns `None` if that is compressed or too large.
    pub fn read(gltf: &Document, mesh: JsonRef<'_>, joints: &[Joint], limits: &Limits) -> Option<Self> {
        let mut surface = Self::default();
        for primitive in mesh.list("primitives") {
            let (mode, attributes) = (primitive.index("mode").unwrap_or(4), primitive.get("attributes")?);
            if attributes.get("POSITION").is_none() {
                continue;
            }
            if primitive.extension("KHR_draco_mesh_compression").is_some() {
                return None;
            }
            let read = |holder: JsonRef<'_>, name: &str| {
                holder.index(name).and_then(|index| accessor::read(gltf, index))
            };
            let (positions, normals, start) =
                (read(attributes, "POSITION")?, read(attributes, "NORMAL"), surface.vertices.len());
            let count = positions.count();
            let elements = surface.triangles.len() + surface.lines.len() + surface.points.len();
            let size = (start + count) as u64 * size_of::<Vertex>() as u64 + elements as u64 * 40;
            let skin = Vec::from_iter((0..2).filter(|_| !joints.is_empty()).map_while(|set| {
                read(attributes, &format!("JOINTS_{set}")).zip(read(attributes, &format!("WEIGHTS_{set}")))
            }));
            limits.allow(Limit::DecodedBytes, size, "bytes in one mesh").ok()?;
            let matrix_at = |at: usize| {
                let (mut sum, mut total) = (DMat4::ZERO, 0.0);
                for (joint, weight) in influences(at, &skin, joints) {
                    (sum, total) = (sum + joint.matrix * weight, total + weight);
                }
                if total > 0.0 {
                    sum / total
                } else {
                    joints.first().map_or(DMat4::IDENTITY, |joint| joint.matrix)
                }
            };
            surface.vertices.extend((0..count).map(|at| (at, matrix_at(at))).map(|(at, matrix)| Vertex {
                position: matrix.transform_point3(positions.get(at).into()),
                normal: normals.as_ref().map_or(DVec3::ZERO, |normals| {
                    matrix.transform_vector3(normals.get(at).into()).normalize_or_zero()
                }),
                morph: DVec3::ZERO,
                skin: mark_of(influences(at, &skin, joints)),
                attributes: [[f32::NAN; 4]; ATTRIBUTES.len()],
            }));
            let vertices = &mut surface.vertices[start..];
            for (slot, (name, width, _)) in ATTRIBUTES.into_iter().enumerate() {
                let Some(values) = read(attributes, name) else { continue };
                surface.has_attribute[slot] = true;
                for (vertex, value) in vertices.iter_mut().zip(values.numbers.chunks(values.width)) {
                    vertex.attributes[slot]
                        .iter_mut()
                        .zip(value)
                        .take(width)
                        .for_each(|(kept, number)| *kept = *number as f32);
                }
            }
            let targets = primitive.list("targets").filter_map(|target| read(target, "POSITION"));
            for (count, offsets) in (1..).zip(targets) {
                surface.morph_targets = surface.morph_targets.max(count);
                for (at, vertex) in vertices.iter_mut().enumerate() {
                    vertex.morph +=
                        matrix_at(at).transform_vector3(offsets.get(at).into()) * (1.0 + 1.0 / count as f64);
                }
            }
            let indices: Vec<usize> = match primitive.index("indices") {
                Some(index) => {
                    accessor::read(gltf, index)?.numbers.into_iter().map(|index| index as usize).collect()
                }
                None => (0..count).collect(),
            };
            if indices.iter().any(|index| *index >= count) {
                return None;
            }
            let indices = Vec::from_iter(indices.into_iter().map(|index| start + index));
            surface.add(mode, &indices, primitive.index("material"));
        }
        Some(surface)
    }

    fn add(&mut self, mode: usize, indices: &[usize], material: Option<usize>) {
        let count = indices.len();
        let line = |at: usize| [indices[at], indices[(at + 1) % count]];
        let triangle = |corners: [usize; 3]| (corners.map(|corner| indices[corner]), material);
        let steps = 0..count.saturating_sub(2);
        match mode {
            0 => self.points.extend(indices),
            1 => self.lines.extend((0..count / 2).map(|at| line(2 * at))),
            2 => self.lines.extend((0..count).map(line)),
            3 => self.lines.extend((0..count.saturating_sub(1)).map(line)),
            4 => self.triangles.extend((0..count / 3).map(|at| triangle([3 * at, 3 * at + 1, 3 * at + 2]))),
            5 => self.triangles.extend(steps.map(|at| triangle([at, at + 1 + at % 2, at + 2 - at % 2]))),
            _ => self.triangles.extend(steps.map(|at| triangle([at + 1, at + 2, 0]))),
        }
    }

    pub fn corners(&self, triangle: usize) -> [&Vertex; 3] {
        self.triangles[triangle].0.map(|corner| &self.vertices[corner])
    }
}

/// The joints that move a vertex, each with its weight. `sets` are the joints and the weights of its primitive.
fn influences(
    vertex: usize,
    sets: &[(Elements, Elements)],
    joints: &[Joint],
) -> impl Iterator<Item = (Joint, f64)> {
    let all = sets
        .iter()
        .flat_map(move |(slots, weights)| slots.get::<4>(vertex).into_iter().zip(weights.get::<4>(vertex)));
    all.filter(|(_, weight)| *weight > 0.0)
        .filter_map(|(slot, weight)| Some((*joints.get(slot as usize)?, weight)))
}

fn mark_of(influences: impl Iterator<Item = (Joint, f64)>) -> Option<DVec3> {
    let (mut met, mut sum, mut total) = (Vec::new(), DVec3::ZERO, 0.0);
    for (Joint { number, .. }, weight) in influences {
        if met.len() == MOST_INFLUENCES || met.contains(&number) {
            return None;
        }
        met.push(number);
        // Irrational steps spread the joints' marks evenly through the unit cube.
        let mark = (DVec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * number as f64).fract();
        (sum, total) = (sum + mark * weight, total + weight);
    }
    (total > 0.0).then(|| sum / total)
}
