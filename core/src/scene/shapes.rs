//! The meshes that need no model: shapes and terrain.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::document::MeshShape;
use crate::gltf::{List, object};
use crate::limits::Limits;
use crate::model::builder::{Geometry, ModelBuilder, Topology};
use crate::model::{Model, pixels};
use crate::path::ProjectPath;
use crate::problem::Problem;

/// Eight numbers and six indices.
const BYTES_PER_VERTEX: u64 = 56;
const SPHERE_RINGS: usize = 16;
const SPHERE_SEGMENTS: usize = 32;

/// Adds a grid whose `vertex` returns a position and a normal. Seen from the front, columns run right and rows run down.
fn grid(
    geometry: &mut Geometry,
    [columns, rows]: [usize; 2],
    vertex: impl Fn([usize; 2], [f64; 2]) -> [DVec3; 2],
) {
    let start = geometry.positions.len();
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let along = [column as f64 / (columns - 1) as f64, row as f64 / (rows - 1) as f64];
        let [position, normal] = vertex([column, row], along);
        geometry.positions.push(position.as_vec3().into());
        geometry.normals.push(normal.normalize_or_zero().as_vec3().into());
        geometry.uvs.push(along.map(|fraction| fraction as f32));
        if row > 0 && column > 0 {
            let here = start + row * columns + column;
            let corners = [here - columns - 1, here - 1, here, here - columns - 1, here, here - columns];
            geometry.indices.extend(corners.map(|corner| corner as u32));
        }
    }
}

/// A model of one mesh, which has no material.
fn model(name: &str, geometry: Geometry, path: &ProjectPath) -> Model {
    let mut builder = ModelBuilder::default();
    let primitive = builder.primitive(geometry, Topology::Triangles, None);
    builder.gltf.push(List::Meshes, object! { "name": name, "primitives": [primitive] });
    builder.finish(path, Vec::new())
}

pub(super) fn shape(shape: MeshShape, size: [f64; 3], path: &ProjectPath) -> Model {
    let (mut geometry, size) = (Geometry::default(), DVec3::from(size));
    let mut face = |normal: DVec3, down: DVec3, depth: f64| {
        let at =
            |[u, v]: [f64; 2]| (normal * depth + normal.cross(down) * (u - 0.5) + down * (v - 0.5)) * size;
        grid(&mut geometry, [2, 2], |_, along| [at(along), normal]);
    };
    match shape {
        MeshShape::Plane => face(DVec3::Y, DVec3::Z, 0.0),
        MeshShape::Box => {
            [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z]
                .into_iter()
                .for_each(|normal| face(normal, DVec3::NEG_Y, 0.5));
            face(DVec3::Y, DVec3::Z, 0.5);
            face(DVec3::NEG_Y, DVec3::NEG_Z, 0.5);
        }
        MeshShape::Sphere => {
            grid(&mut geometry, [SPHERE_SEGMENTS + 1, SPHERE_RINGS + 1], |_, [u, v]| {
                let (radius, height) = libm::sincos(v * PI);
                let out = DVec3::new(radius * libm::sin(u * TAU), height, radius * libm::cos(u * TAU));
                [out * size / 2.0, out / size.max(DVec3::splat(1e-9))]
            });
            // Beside each pole, one triangle of every cell has no area.
            let (row, all) = (2 * SPHERE_SEGMENTS, 2 * SPHERE_SEGMENTS * SPHERE_RINGS);
            let has_area = |at: usize| !(at < row && at % 2 == 1 || at >= all - row && at.is_multiple_of(2));
            let kept = geometry.indices.chunks(3).enumerate().filter(|(at, _)| has_area(*at));
            geometry.indices = kept.flat_map(|(_, corners)| corners).copied().collect();
        }
    }
    model(shape.as_str(), geometry, path)
}

pub(super) fn terrain(
    heightmap: Option<&[u8]>,
    size: [f64; 3],
    path: &ProjectPath,
    limits: &Limits,
) -> Result<Model, Problem> {
    let image = heightmap
        .map(|bytes| pixels::decode(bytes, BYTES_PER_VERTEX, limits, &mut Vec::new()))
        .transpose()?
        .map(|image| image.into_luma16());
    let pixels = image.as_ref().map_or([1, 1], |image| [image.width() as usize, image.height() as usize]);
    let [columns, rows] = pixels.map(|count| count.max(2));
    let point = |column: usize, row: usize| {
        let (column, row) = (column.min(columns - 1), row.min(rows - 1));
        let [x, y] =
            [(column, pixels[0]), (row, pixels[1])].map(|(at, most)| at.min(most.saturating_sub(1)) as u32);
        let height = image
            .as_ref()
            .and_then(|image| image.get_pixel_checked(x, y))
            .map_or(0.0, |pixel| f64::from(pixel[0]) / 65535.0);
        DVec3::new(column as f64 / (columns - 1) as f64 - 0.5, height, row as f64 / (rows - 1) as f64 - 0.5)
            * DVec3::from(size)
    };
    let mut geometry = Geometry::default();
    grid(&mut geometry, [columns, rows], |[column, row], _| {
        let across = point(column + 1, row) - point(column.saturating_sub(1), row);
        [point(column, row), (point(column, row + 1) - point(column, row.saturating_sub(1))).cross(across)]
    });
    Ok(model("terrain", geometry, path))
}
