//! Making models and levels small and quick to draw, for a [`Target`].

mod measure;
mod pipeline;
mod report;
mod settings;
pub(crate) mod textures;

pub(crate) use measure::{Measured, measure};
pub(crate) use pipeline::cook;
#[allow(unused_imports)]
pub(crate) use pipeline::{Prepared, Purpose, prepare};
pub use report::{Part, PartKind, Report, Totals};
pub use settings::{Settings, Target, TextureCodec};
