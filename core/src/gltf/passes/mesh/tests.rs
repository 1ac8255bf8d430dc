//! What must hold when the passes run one after the other, on any mesh.

use glam::DVec3;
use proptest::prelude::*;

use super::fixture::{Grid, drawn, triangles};
use super::*;
use crate::gltf::passes::compress::join_views;
use crate::gltf::validate::validate;
use crate::gltf::{Document, List};
use crate::json::tests::seeded;
use crate::limits::Limits;

/// Runs every pass that loses nothing, and returns a document that has been seen to be valid.
fn tidy(mut document: Document) -> Document {
    weld(&mut document);
    reorder(&mut document, Reorder { for_size: true });
    prune(&mut document, Prune::default());
    deduplicate(&mut document, Deduplicate::default());
    join_views(&mut document);
    assert!(validate(&document, &Limits::default()).is_ok());
    document
}

/// A grid of 16 vertices with these positions and morph targets, which `indices` draw.
fn mesh(streams: &[Vec<[f64; 3]>], indices: Vec<u32>) -> Document {
    let at = |x: f64, y: f64| (x * 3.0 + y * 12.0).round() as usize;
    let mut grid = Grid::new(3, |x, y| streams[0][at(x, y)]);
    for deltas in &streams[1..] {
        grid = grid.target(|x, y| deltas[at(x, y)]);
    }
    grid.indices = indices;
    grid.document()
}

fn indices(vertices: u32) -> impl Strategy<Value = Vec<u32>> {
    prop::collection::vec(prop::array::uniform3(0..vertices), 1..20).prop_map(Vec::into_flattened)
}

fn streams(number: impl Strategy<Value = f64>) -> impl Strategy<Value = Vec<Vec<[f64; 3]>>> {
    prop::collection::vec(prop::collection::vec(prop::array::uniform3(number), 16), 1..5)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_same_triangles_are_drawn(streams in streams((0..2).prop_map(f64::from)), indices in indices(16)) {
        let (before, semantics) = (mesh(&streams, indices), &["POSITION", "0", "1", "2"][..streams.len()]);
        prop_assert_eq!(triangles(&tidy(before.clone()), 0, semantics), triangles(&before, 0, semantics));
    }

    #[test]
    fn no_position_moves_far(mut streams in streams(-1.0..1.0), indices in indices(16), bits in -30..30, offset in 0.0..500.0) {
        streams[0].iter_mut().for_each(|position| position[0] += offset);
        streams.iter_mut().flatten().flatten().for_each(|number| *number = libm::scalbn(*number, bits));
        let before = mesh(&streams, indices);
        let mut after = before.clone();
        quantize(&mut after, Quantize { use_extension: true });
        let points = |document, semantic| Vec::from_iter(drawn(document, 0, semantic).iter().map(|xyz| DVec3::from_slice(xyz)));
        let [min, max] = [DVec3::min, DVec3::max].map(|pick| points(&before, "POSITION").into_iter().reduce(pick).unwrap());
        let farthest = |semantic| {
            let pairs = points(&before, semantic).into_iter().zip(points(&after, semantic));
            pairs.map(|(old, new)| old.distance(new)).fold(0.0, f64::max)
        };
        let error: f64 = ["POSITION", "0", "1", "2"].into_iter().take(streams.len()).map(farthest).sum();
        prop_assert!(error <= (max - min).max_element() / 16_384.0);
    }

    #[test]
    fn no_bytes_cause_a_panic(
        numbers in prop::collection::vec(prop::sample::select(&[0.0_f32, 1.0, -0.0, 1e-45, f32::MAX, f32::MIN, f32::NAN][..]), 1..5),
        indices in indices(17),
        length in 1..60_usize,
        mode in prop::sample::select(&[0, 1, 4, 4, 4, 5, 9][..]),
    ) {
        let grid = Grid::new(3, |_, _| [0.0; 3]).with("NORMAL", |_, _| [0.0; 3]).with("WEIGHTS_0", |_, _| [0.0; 4]);
        let mut grid = grid.with("TEXCOORD_0", |_, _| [0.0; 2]).joints(|_, _| [0.0; 4]).set("mode", &mode.to_string());
        grid.indices = indices.into_iter().take(length).collect();
        let mut document = grid.document();
        let bytes: Vec<u8> = numbers.into_iter().cycle().take(64).flat_map(f32::to_le_bytes).collect();
        let view = document.add_view(bytes.into());
        document.items_mut(List::Accessors)[..4].iter_mut().for_each(|accessor| accessor.set("bufferView", view));
        simplify(&mut document, Simplify { error: 0.1 });
        quantize(&mut document, Quantize { use_extension: true });
        tidy(document);
    }
}
