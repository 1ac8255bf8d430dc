//! Basis Universal in a KTX2, as KHR_texture_basisu allows it.

use basisu_c_sys::extra::types::Extent3d;
use basisu_c_sys::extra::{
    BasisuEncoder, BasisuEncoderParams, SourceImage, SourceImageFormat, basisu_encoder_init,
};
use basisu_c_sys::{BasisTextureFormat, common};
use image::RgbaImage;

use super::{Progress, Role, Usage, portable};
use crate::problem::{Code, Problem};

/// Where the header has the offset of the data format descriptor, and where that has its colour primaries.
const DESCRIPTOR_OFFSET: usize = 48;
const PRIMARIES: usize = 13;

/// Returns a KTX2 of `levels`, which come largest first. The sides of the largest are multiples of four.
///
/// ETC1S is a quarter of the size, but has one hue for each block. So numbers in several channels get UASTC, and so
/// do pixel art and palettes. The encoder has no way to report progress or to stop.
pub(crate) fn encode(levels: &[RgbaImage], usage: Usage, progress: Progress<'_>) -> Result<Vec<u8>, Problem> {
    let failed = |cause: &dyn std::fmt::Display| {
        let message = format!("the image can't be encoded as Basis Universal: {cause}");
        Problem::error(Code::Unsupported, message, "Make it smaller, or keep the textures as they are.")
    };
    let is_smooth = !usage.is_nearest && (usage.role == Role::Color || portable::is_grey(&levels[0]));
    let format = if is_smooth { BasisTextureFormat::Etc1s } else { BasisTextureFormat::UastcLdr4x4 };
    let mut parameters = match usage.role {
        Role::Color => BasisuEncoderParams::new_with_srgb_defaults(format),
        _ => BasisuEncoderParams::new_with_linear_defaults(format),
    };
    if usage.is_nearest {
        parameters.quality_level = common::BU_QUALITY_MAX;
    }
    basisu_encoder_init();
    let mut encoder = BasisuEncoder::new();
    for (number, level) in (0..).zip(levels) {
        let size = Extent3d { width: level.width(), height: level.height(), depth_or_array_layers: 1 };
        let image = SourceImage { data: level, format: SourceImageFormat::Rgba8, size };
        encoder.set_image_slice(number, image).map_err(|error| failed(&error))?;
    }
    progress.advance(0.0)?;
    // Its bytes depend on the number of its threads.
    let parameters = parameters.with_removed_flags(common::BU_COMP_FLAGS_THREADED);
    let mut file = encoder.compress(parameters).map_err(|error| failed(&error))?;
    progress.advance(1.0)?;

    // The extension asks that numbers have no primaries.
    let descriptor =
        file.get(DESCRIPTOR_OFFSET..).and_then(<[u8]>::first_chunk).map(|at| u32::from_le_bytes(*at));
    let primaries = descriptor.and_then(|descriptor| file.get_mut(descriptor as usize + PRIMARIES));
    *primaries.ok_or_else(|| failed(&"it has no descriptor"))? = u8::from(usage.role == Role::Color);
    Ok(file)
}
