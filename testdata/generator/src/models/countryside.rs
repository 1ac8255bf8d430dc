//! Trees and farms that stand on the terrain: many nodes that share three meshes.

use crate::gltf::Model;
use crate::landscape::height;
use crate::noise::{chance, mix};
use crate::paint::{LEAVES, NEEDLES, STONE, TILES, WOOD};
use crate::shape::{Shape, polar};
use crate::solids::{block, clump, foliage, lathe, prism};

pub fn countryside() -> Model {
    let mut model = Model::default();
    let cypress = foliage(NEEDLES, 4, 5, &[[0.2, -0.3], [0.7, 1.2], [0.5, 3.2], [0.0, 5.5]]);
    let cypress = model.mesh("Cypress", &cypress, None);
    let oak = Shape::from_iter([
        lathe(WOOD, 4, &[[0.25, -0.4], [0.15, 1.2]]),
        clump(LEAVES, 6, 1.6).moved([0.0, 2.1, 0.0]),
    ]);
    let oak = model.mesh("Oak", &oak, None);
    let farm = model.mesh("Farm", &farm(), None);
    for grove in 0..44 {
        let [x, _, z] = polar(mix(34.0, 105.0, chance(11, grove, 0)), 0.0, grove as f32 / 44.0);
        let mut stand = |mesh, x, z, scale| model.place(mesh, [x, height(x, z), z], scale);
        for tree in 0..4 {
            let (along, scale) = (tree as f32, mix(0.6, 1.05, chance(12, grove, tree)));
            if grove % 2 == 0 {
                stand(cypress, x + 2.0 * along, z - 0.8 * along, scale);
            } else if tree < 3 {
                stand(oak, x + 3.0 * along, z + 8.0 * chance(13, grove, tree), scale);
            }
        }
        if grove % 4 == 2 && libm::hypotf(x, z) > 55.0 {
            stand(farm, x - 4.0, z + 1.0, 0.8);
        }
    }
    model
}

/// Its walls reach below the origin, so that it does not hang over a slope.
fn farm() -> Shape {
    Shape::from_iter([
        block(STONE, [-1.8, -1.5, -2.8], [1.8, 2.4, 2.8]),
        prism(TILES[0], &[[-2.2, 2.4], [2.2, 2.4], [0.0, 3.6]], -3.1, 3.1),
    ])
    .turned(0.2)
}
