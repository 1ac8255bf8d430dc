//! Worlds, prefabs and models to glTF, GLB and OBJ, and back to worlds.
//!
//! [`write()`] and [`read()`] take a [`Graph`](crate::Graph) and a map of bytes, and give the files to save. [`fetch()`] is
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

mod convert;
mod destination;
mod expand;
mod format;
mod gltf;
mod layers;
mod losses;
mod material;
mod obj;
mod outline;
mod read;
mod record;
mod resolved;
mod shapes;
mod sources;
mod tracks;
mod write;

pub use convert::{Input, Output, convert, convert_bytes};
pub use format::{Converted, Format, OutputFile, Settings};
pub use material::FlatMaterial;
pub use read::read;
pub use resolved::{Drawing, Layer, ModelPart, Node, Scene};
pub use sources::{Fetched, Files, fetch};
pub use write::write;

pub use crate::model::Pose;
