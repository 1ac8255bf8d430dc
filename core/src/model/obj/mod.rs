//! Wavefront OBJ, and its material libraries.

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
