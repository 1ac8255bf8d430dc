//! Wavefront OBJ, and its material libraries.

mod lines;
mod mtl;
mod polygon;
mod provider;
mod read;

pub(super) use mtl::MtlProvider;
pub(super) use provider::{encode_names, is_obj, scan};
pub(super) use read::read;
