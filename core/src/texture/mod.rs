//! Pixels: decoding, resizing, the encoders and KTX2. [`cook::textures`](crate::cook::textures) chooses among them.
//!
//! | File | Job |
//! |---|---|
//! | `usage` | What an image's values stand for. |
//! | `decode` | An image file's header and pixels. |
//! | `texels`, `resize`, `mipmaps`, `alpha` | Filtering. |
//! | `portable` | PNG and JPEG. |
//! | `webp` | WebP, with a conversion to YUV of our own. |
//! | `blocks`, `basis`, `ktx` | BC4, BC5 and BC7, Basis Universal, and their container. |
//! | `progress` | Spreading rows over threads, and reporting them. |

mod alpha;
#[cfg(feature = "basis")]
pub(crate) mod basis;
pub(crate) mod blocks;
mod decode;
pub(crate) mod ktx;
mod mipmaps;
pub(crate) mod portable;
mod progress;
pub(crate) mod resize;
pub(crate) mod texels;
mod usage;
#[cfg(feature = "webp")]
pub(crate) mod webp;

pub(crate) use decode::{FileFormat, Header, decode, gpu_memory, header};
pub(crate) use progress::Progress;
pub(crate) use usage::{Alpha, Role, Usage};
