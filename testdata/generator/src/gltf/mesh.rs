//! Shapes as flat-shaded triangles, with one primitive for each paint.

use std::collections::BTreeMap;

use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Mesh};

use super::{Model, Rig};
use crate::paint::{Paint, Pattern};
use crate::shape::{Face, Point, Shape};

#[derive(PartialEq)]
struct Vertex {
    position: Point,
    normal: Point,
}

impl Vertex {
    /// Projected along the nearest axis, so that courses of stone stay level and meet at corners.
    fn uv(&self) -> [f32; 2] {
        let [x, y, z] = self.position.map(|part| part / Pattern::METRES);
        match self.normal.map(f32::abs) {
            [_, up, _] if up > 0.9 => [x, z],
            [side, _, _] if side > 0.9 => [z, -y],
            _ => [x, -y],
        }
    }
}

impl Model {
    pub fn mesh(&mut self, name: &str, shape: &Shape, rig: Option<&Rig>) -> Index<Mesh> {
        let mut by_paint = BTreeMap::<_, Vec<_>>::new();
        for face in &shape.faces {
            by_paint.entry(face.paint.name).or_default().push(face);
        }
        let primitives = by_paint.values().map(|faces| self.primitive(faces[0].paint, faces, rig)).collect();
        self.root.push(Mesh {
            name: Some(name.into()),
            primitives,
            weights: None,
            extensions: None,
            extras: None,
        })
    }

    fn primitive(&mut self, paint: Paint, faces: &[&Face], rig: Option<&Rig>) -> Primitive {
        let (vertices, indices) = triangulate(faces);
        let target = Some(Target::ArrayBuffer);
        let positions: Vec<_> = vertices.iter().flat_map(|vertex| vertex.position).collect();
        let normals: Vec<_> = vertices.iter().flat_map(|vertex| vertex.normal).collect();
        let mut attributes = vec![
            (Semantic::Positions, self.bounded(Type::Vec3, &positions, target)),
            (Semantic::Normals, self.floats(Type::Vec3, &normals, target)),
        ];
        if paint.pattern.is_some() {
            let uvs: Vec<_> = vertices.iter().flat_map(Vertex::uv).collect();
            attributes.push((Semantic::TexCoords(0), self.floats(Type::Vec2, &uvs, target)));
        }
        if let Some(rig) = rig {
            let (joints, weights): (Vec<_>, Vec<_>) =
                vertices.iter().map(|vertex| rig.bind(vertex.position)).unzip();
            let joints = self.accessor(Type::Vec4, ComponentType::U8, joints.as_flattened(), target);
            attributes.push((Semantic::Joints(0), joints));
            attributes.push((Semantic::Weights(0), self.floats(Type::Vec4, weights.as_flattened(), target)));
        }
        let indices: Vec<_> = indices.into_iter().flat_map(u16::to_le_bytes).collect();
        Primitive {
            attributes: attributes.into_iter().map(|(name, accessor)| (Valid(name), accessor)).collect(),
            indices: Some(self.accessor(
                Type::Scalar,
                ComponentType::U16,
                &indices,
                Some(Target::ElementArrayBuffer),
            )),
            material: Some(self.material(paint)),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        }
    }
}

fn triangulate(faces: &[&Face]) -> (Vec<Vertex>, Vec<u16>) {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for face in faces {
        let normal = snap(face.normal());
        let mut index = |&corner: &Point| {
            let vertex = Vertex { position: snap(corner), normal };
            let index = vertices.iter().position(|known| *known == vertex).unwrap_or_else(|| {
                vertices.push(vertex);
                vertices.len() - 1
            });
            u16::try_from(index).expect("the models are small")
        };
        let fan: Vec<_> = face.corners.iter().map(&mut index).collect();
        indices.extend(fan[1..].array_windows().flat_map(|&[second, third]| [fan[0], second, third]));
    }
    (vertices, indices)
}

/// Lets neighbours share vertices. Adding zero removes -0, which `min` and `max` order differently by host.
fn snap(point: Point) -> Point {
    point.map(|part| (part * 4096.0).round() / 4096.0 + 0.0)
}
