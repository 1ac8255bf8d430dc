//! Worlds, prefabs and models to glTF, GLB and OBJ, and back to worlds.
//!
//! [`write()`] and [`read()`] take a [`Graph`](crate::Graph) and a map of bytes, and return the files to save. [`fetch()`] is
//! the job that fills that map. [`convert`] does all of it for a caller who has a host, and [`convert_bytes`] for one
//! who has only bytes. [`Scene`] is a world with its prefabs expanded, which is what an editor draws.
//!
//! ```
//! use scenekeep_core::scene::{self, Files, Format, Settings};
//! use scenekeep_core::{Entropy, json::Tree};
//!
//! let world = r#"{"format": "scenekeep.world", "version": 1, "id": "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11",
//!     "entities": [{"id": "crate", "components": {"mesh": {"shape": "box"}, "loot": {"seed": 9007199254740993}}}]}"#;
//! let (main, glb, entropy) = ("main.world".parse()?, "main.glb".parse()?, Entropy([7; 16]));
//! let mut files = Files::from([("main.world".parse()?, world.into())]);
//! let out = scene::convert_bytes(&files, &main, &glb, Settings::new(Format::Glb), entropy)?;
//!
//! files.insert(glb.clone(), out.files[0].to_bytes());
//! let back = scene::convert_bytes(&files, &glb, &main, Settings::new(Format::World), entropy)?;
//! assert!(back.ours);
//! assert_eq!(back.files[0].to_bytes(), Tree::parse(world)?.root().canonical());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod convert;
mod destination;
mod entities;
mod expand;
mod fetch;
mod format;
mod gltf;
mod load;
mod losses;
mod obj;
mod properties;
mod read;
mod record;
mod resolved;
mod save;
mod shapes;
mod sources;
mod summary;
mod tracks;
mod write;

pub use changes::{Changes, EntityChange};
pub use convert::{Output, convert, convert_bytes, convert_edited};
pub use fetch::{Fetched, fetch};
pub use format::{ConvertSettings, Converted, Format, OutputFile, Settings};
pub use load::ConvertInput;
pub(crate) use load::{Loaded, load};
pub use read::read;
pub use resolved::{Drawing, FlatMaterial, Layer, ModelPart, Node, Scene};
pub use sources::Files;
pub use write::write;
pub(crate) use write::{named_files, to_document};

pub use crate::model::Pose;
