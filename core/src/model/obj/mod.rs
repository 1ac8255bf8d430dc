//! Wavefront OBJ, and its material libraries.
//!
//! An object with several groups becomes their parent. Smoothing crosses materials, and `usemtl` finds a name
//! in any case. Beside a colour map, vertex colours are the second set. Coordinates too far out for 32 bits
//! get a further mesh, centred on its node.
//!
//! | In the MTL, with its `map_` | In glTF |
//! |---|---|
//! | `Kd`, `Ke`; `map_Ka` | Colour, emission; occlusion. |
//! | `d`, `Tr`, Maya's `Tf` | Opacity. A colour map's cut-out counts even if nothing names it. |
//! | `Pr` or `Ns`; `Pm` or Blender's `Ka` and `map_refl` | Roughness; metal. |
//! | `norm`, `bump` or `disp`, with `-bm` | Normals. The pixels tell heights from normals. |
//! | `Ks` (0.5 is neutral), `Ni`, `Tf`, `Pc`, `Pcr`, `Ps`, `aniso`, `anisor` | Material extensions. |
//! | `-o`, `-s`, `-clamp`, `-mm`, `-imfchan` | Applied. |

mod library;
mod lines;
mod mtl;
mod objects;
mod polygon;
mod provider;
mod read;
mod shading;
mod vertices;

pub(super) use mtl::MtlProvider;
pub(super) use provider::{encode_names, is_obj, scan};
pub(super) use read::read;
