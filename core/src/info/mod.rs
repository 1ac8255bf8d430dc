//! What a model, a level, an image, a package or a folder holds, and what it costs.

mod bounds;
mod contents;
mod file;
mod image;
mod scene;

pub use self::bounds::Bounds;
pub use self::contents::{ContentsInfo, FileGroup, FileSize};
pub use self::file::{Info, InfoKind, info};
pub use self::image::ImageInfo;
pub use self::scene::{ClipInfo, MaterialInfo, SceneInfo};
