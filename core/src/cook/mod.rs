//! Making models and levels small and quick to draw, for a [`Target`].
//!
//! A conversion or a package cooks when it is given [`Settings`], and returns a [`Report`]. [`Model`] runs single passes.

mod measure;
mod model;
mod pipeline;
mod report;
mod settings;
pub(crate) mod textures;

pub use self::model::Model;
pub(crate) use measure::{Measured, measure, mesh_draws};
pub(crate) use pipeline::{Purpose, cook, prepare};
pub use report::{Part, PartKind, Report, Totals};
pub use settings::{Settings, Target, TextureCodec};
