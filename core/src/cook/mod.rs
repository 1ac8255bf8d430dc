//! Making models and levels small and quick to draw, for a [`Target`].

mod pipeline;
mod report;
mod settings;
pub(crate) mod textures;

pub(crate) use pipeline::{Prepared, Purpose, prepare};
pub use report::{Report, Totals};
pub use settings::{Settings, Target, TextureCodec};
