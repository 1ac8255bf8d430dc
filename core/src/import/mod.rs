//! Turning sources into forms that are quick to load, so that importing is paid once.
//!
//! Packing runs a plan's `import` rules, cooks what its target may, and stores each result under its source's path. [`TextureImporter`] and
//! [`ModelImporter`] are built in, and an [`Importer`] of your own joins them in [`Importers`].
//!
//! ```
//! use scenekeep_core::import::{Importer, ModelImporter, Source};
//!
//! let obj = Source::new("wedge.obj".parse()?, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
//! assert!(ModelImporter.import(&obj)?.bytes.starts_with(b"glTF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cost;
mod importer;
mod importers;
mod model;
mod options;
mod pipeline;
mod plan;
mod reading;
mod rules;
mod targets;
mod texture;
mod usage;
mod work;

pub use crate::texture::ktx::{ColorSpace, Level, Texture};
pub(crate) use cost::{Cost, Costs};
pub use importer::{Imported, Importer, Source};
pub use importers::Importers;
pub use model::ModelImporter;
pub use options::CookOptions;
pub(crate) use pipeline::{Mode, Pipeline};
pub(crate) use plan::Imports;
pub use texture::TextureImporter;
