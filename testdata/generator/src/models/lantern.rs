//! An open lantern that hangs from the origin. Its flame belongs to the prefab.

use crate::gltf::Model;
use crate::paint::IRON;
use crate::shape::Shape;
use crate::solids::lathe;

pub fn lantern() -> Model {
    let bar = lathe(IRON, 3, &[[0.018, -0.95], [0.018, -0.6]]).moved([0.12, 0.0, 0.12]);
    let shape = Shape::from_iter([
        lathe(IRON, 4, &[[0.0, -0.6], [0.26, -0.6], [0.02, -0.42], [0.02, 0.0]]),
        bar.around(4),
        lathe(IRON, 4, &[[0.0, -1.05], [0.21, -0.95], [0.0, -0.95]]),
    ]);
    Model::of([("Lantern", shape)])
}
