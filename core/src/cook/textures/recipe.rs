//! How one image is encoded, and the task that does it.

use bytes::Bytes;
use image::DynamicImage;

use crate::cook::{Settings, Target, TextureCodec};
use crate::limits::{Limit, Limits};
use crate::model::media;
use crate::problem::{Code, Problem, Severity};
use crate::task::{Key, Output, Task};
use crate::texture::{self, FileFormat, Header, Progress, Usage, blocks, portable, resize};

/// It must go up whenever an encoder, a filter or a choice among them starts to make other bytes.
pub(crate) const VERSION: u32 = 2;
/// The longest side that a WebP can have.
const WEBP_SIDE: u32 = 16_383;
/// Bytes for each texel: of the source as it is decoded and as RGBA, and of the encoder that needs the most.
const DECODING_COST: u64 = 8;
const ENCODING_COST: u64 = 12;

/// What an image is encoded as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    /// What it is already.
    Source,
    /// PNG or JPEG.
    Portable,
    WebP,
    /// BC4, BC5 or BC7.
    Blocks,
    Basis,
}

impl Codec {
    /// Returns the one that the settings ask for. It fails if they name one that this build lacks.
    pub fn of(settings: &Settings, is_packaged: bool) -> Result<Self, Problem> {
        Ok(match (settings.textures, settings.target) {
            (Some(TextureCodec::Keep), _) => Self::Source,
            (Some(TextureCodec::Basis), _) if cfg!(feature = "basis") => Self::Basis,
            (Some(TextureCodec::Basis), _) => return Err(no_encoder("Basis Universal", "basis")),
            (None, Target::Web) => Self::WebP,
            (None, Target::Desktop) if is_packaged => Self::Blocks,
            (None, Target::Desktop | Target::Plain) => Self::Portable,
        })
    }

    /// Whether a GPU reads it compressed, in a colour space that the file states.
    fn is_for_gpu(self) -> bool {
        matches!(self, Self::Blocks | Self::Basis)
    }
}

fn no_encoder(format: &str, feature: &str) -> Problem {
    let hint =
        format!("Build Scenekeep with the Cargo feature `{feature}`, or keep the textures as they are.");
    Problem::error(Code::Unsupported, format!("this build has no encoder for {format}"), hint)
}

/// All that an image's result depends on, but for its bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub codec: Codec,
    pub usage: Usage,
    pub max_size: u32,
    /// Whether a KTX2 has every smaller level.
    pub mipmaps: bool,
    /// Whether blocks are compressed with zstd. By default they are if it pays.
    pub compress: Option<bool>,
}

impl Recipe {
    pub fn new(codec: Codec, usage: Usage, max_size: Option<u32>) -> Self {
        // Whoever uploads a PNG can choose a colour space for each use.
        let codec = if usage.is_also_data && codec.is_for_gpu() { Codec::Source } else { codec };
        Self { codec, usage, max_size: max_size.unwrap_or(u32::MAX), mipmaps: true, compress: None }
    }

    /// Returns the task that encodes a PNG, JPEG, WebP, BMP or TGA, or `None` if that stays as it is. So it does if the
    /// task's result is empty.
    pub fn task(mut self, file: Bytes, limits: &Limits) -> Result<Option<Task>, Problem> {
        if let Some(cut_short) = media::problem_in("", &file) {
            return Err(cut_short);
        }
        let (format, header) = (FileFormat::of(&file), texture::header(&file)?);
        let size = self.size(header);
        let is_resized = size != (header.width, header.height);
        self.codec = match (self.codec, format) {
            (Codec::Source, _) | (Codec::WebP, FileFormat::WebP) if !is_resized => return Ok(None),
            (Codec::Portable, FileFormat::Png | FileFormat::Jpeg) if !is_resized => return Ok(None),
            (Codec::WebP, _) if size.0.max(size.1) > WEBP_SIDE => {
                return Self { codec: Codec::Portable, ..self }.task(file, limits);
            }
            (Codec::Source, FileFormat::WebP) => Codec::WebP,
            (Codec::Source, _) => Codec::Portable,
            (codec, _) => codec,
        };
        if self.codec == Codec::WebP && !cfg!(feature = "webp") {
            return Err(no_encoder("WebP", "webp"));
        }
        let decoding = header.texels().saturating_mul(DECODING_COST);
        limits.allow(Limit::DecodedBytes, decoding, "bytes made from one image")?;
        // A limit that changes no size changes no key.
        let Self { codec, usage, max_size: _, mipmaps, compress } = self;
        let mut key = Key::new("cook texture", VERSION)
            .with(&file)
            .with(format!("{:?}", (codec, usage, size, mipmaps, compress)));
        if codec == Codec::Basis {
            key = key.with(std::env::consts::ARCH).with(std::env::consts::OS);
        }
        let limits = *limits;
        Ok(Some(Task {
            key: Some(key.finish()),
            memory: decoding.max(u64::from(size.0) * u64::from(size.1) * ENCODING_COST),
            work: Box::new(move |monitor| Ok(self.run(&file, header, &limits, Progress::new(monitor))?)),
        }))
    }

    fn size(self, header: Header) -> (u32, u32) {
        let (width, height) = resize::fit((header.width, header.height), self.max_size);
        // KHR_texture_basisu allows only whole blocks.
        let whole = |side: u32| (side.div_ceil(4).min(self.max_size / 4)).max(1) * 4;
        if self.codec == Codec::Basis { (whole(width), whole(height)) } else { (width, height) }
    }

    fn run(
        self,
        file: &[u8],
        header: Header,
        limits: &Limits,
        progress: Progress<'_>,
    ) -> Result<Output, Problem> {
        let (format, size, mut problems) = (FileFormat::of(file), self.size(header), Vec::new());
        let is_resized = size != (header.width, header.height);
        let encode = |usage: Usage, problems: &mut Vec<Problem>, progress: Progress<'_>| {
            let mut image = texture::decode(file, DECODING_COST, limits, problems)?;
            progress.advance(if is_resized { 0.1 } else { 0.2 })?;
            if is_resized {
                image = resize::resize(image, size, usage, progress.part(0.1))?;
            }
            Self { usage, ..self }.encode(image, file, header, progress.part(0.8))
        };
        let mut encoded = encode(self.usage, &mut problems, progress)?;
        if self.codec.is_for_gpu() || encoded.len() < file.len() {
            return Ok(Output { bytes: encoded.into(), problems });
        }
        if is_resized && !header.is_lossy {
            // Averaging has made new colours from a few. Picking among the texels makes none.
            let picked =
                encode(Usage { is_nearest: true, ..self.usage }, &mut Vec::new(), progress.part(0.0))?;
            if picked.len() <= file.len() {
                encoded = picked;
            }
        }
        let is_readable = self.codec == Codec::WebP || format != FileFormat::WebP;
        if is_readable && !is_resized {
            return Ok(Output { bytes: Bytes::new(), problems });
        }
        if encoded.len() > file.len() {
            let cause = if is_readable {
                "at its smaller size"
            } else {
                "as a PNG, since not every loader reads WebP"
            };
            let message = format!("it grows from {} to {} bytes {cause}", file.len(), encoded.len());
            let hint = "To avoid that, keep the textures as they are, at their own size.";
            problems.push(Problem::new(Severity::Note, Code::Unsupported, message, hint));
        }
        Ok(Output { bytes: encoded.into(), problems })
    }

    #[cfg_attr(
        not(all(feature = "webp", feature = "jpeg")),
        allow(unused_variables, reason = "only those read the source")
    )]
    fn encode(
        self,
        image: DynamicImage,
        file: &[u8],
        header: Header,
        progress: Progress<'_>,
    ) -> Result<Vec<u8>, Problem> {
        let levels = |image: DynamicImage| {
            let top = image.into_rgba8();
            if self.mipmaps {
                resize::with_mipmaps(top, self.usage, progress.part(0.1))
            } else {
                Ok(vec![top])
            }
        };
        match self.codec {
            Codec::Blocks => {
                blocks::encode(levels(image)?, self.usage.role, self.compress, progress.part(0.9))
            }
            #[cfg(feature = "basis")]
            Codec::Basis => texture::basis::encode(&levels(image)?, self.usage, progress.part(0.9)),
            #[cfg(feature = "webp")]
            Codec::WebP => texture::webp::encode(image.into_rgba8(), self.usage, header.is_lossy, progress),
            #[cfg(feature = "jpeg")]
            _ if FileFormat::of(file) == FileFormat::Jpeg => portable::jpeg(image, file.len()),
            _ => portable::png(image),
        }
    }
}
