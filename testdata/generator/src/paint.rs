//! The palette, shared so that the models look like one place.

/// A material of a model. Appearances swap materials by `name`.
#[derive(Clone, Copy, PartialEq)]
pub struct Paint {
    pub name: &'static str,
    /// Linear, as glTF wants it.
    pub color: [f32; 3],
    pub roughness: f32,
    pub metallic: f32,
    pub pattern: Option<Pattern>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    CutStone,
    Emblem,
}

impl Pattern {
    /// The side of the square that one repeat covers.
    pub const METRES: f32 = 2.0;
}

const fn matte(name: &'static str, color: [f32; 3]) -> Paint {
    Paint { name, color, roughness: 0.9, metallic: 0.0, pattern: None }
}

pub const MASONRY: Paint = Paint { pattern: Some(Pattern::CutStone), ..matte("masonry", [0.8, 0.56, 0.31]) };
pub const STONE: Paint = matte("stone", [0.8, 0.7, 0.53]);
pub const PLASTER: Paint = matte("plaster", [0.8, 0.5, 0.26]);
pub const BRICK: Paint = matte("brick", [0.55, 0.21, 0.11]);
pub const TILES: [Paint; 3] = [
    matte("tile", [0.52, 0.14, 0.06]),
    matte("pale tile", [0.62, 0.21, 0.09]),
    matte("dark tile", [0.42, 0.11, 0.055]),
];
pub const FLAGSTONES: [Paint; 3] = [
    matte("flagstone", [0.66, 0.49, 0.29]),
    matte("pale flagstone", [0.73, 0.57, 0.36]),
    matte("dark flagstone", [0.58, 0.41, 0.24]),
];
pub const EARTH: Paint = matte("earth", [0.24, 0.16, 0.1]);
pub const WOOD: Paint = matte("wood", [0.14, 0.065, 0.03]);
pub const SHUTTER: Paint = matte("shutter", [0.03, 0.17, 0.19]);
pub const IRON: Paint = Paint { roughness: 0.5, ..matte("iron", [0.025, 0.022, 0.022]) };
pub const BRONZE: Paint = Paint { roughness: 0.4, metallic: 0.6, ..matte("bronze", [0.8, 0.5, 0.16]) };
pub const WATER: Paint = Paint { roughness: 0.1, ..matte("water", [0.05, 0.4, 0.5]) };
pub const FOAM: Paint = Paint { roughness: 0.2, ..matte("foam", [0.6, 0.85, 0.92]) };
pub const NEEDLES: Paint = matte("needles", [0.045, 0.13, 0.04]);
pub const LEAVES: Paint = matte("leaves", [0.13, 0.27, 0.04]);
pub const FRUIT: Paint = matte("fruit", [0.95, 0.32, 0.02]);
pub const BLOSSOM: Paint = matte("blossom", [0.75, 0.07, 0.22]);
pub const CLOTH: Paint = Paint { pattern: Some(Pattern::Emblem), ..matte("cloth", [1.0; 3]) };
