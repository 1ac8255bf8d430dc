//! The importer `texture`. The `ktx2` crate's reader, which the product does not use, is the judge of the container.

use image::{GrayImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use ktx2::{Format, Reader, TransferFunction};
use scenekeep::import::{Imported, Importer, Source, TextureImporter};
use scenekeep::json::Json;
use scenekeep::{Bytes, Code, Digest, Limit, Limits, Result};
use scenekeep_core::import::Texture;
use scenekeep_tests::scratch::repository;

use super::fixture::{encoded, png};

const RAW: &str = r#"{"compress": false}"#;
const COMPRESSED: &str = r#"{"compress": true}"#;

fn import(file: impl Into<Bytes>, options: &str) -> Result<Imported> {
    TextureImporter
        .import(&Source::new("a.png".parse().unwrap(), file).with_options(Json::parse(options).unwrap()))
}

fn levels(file: Vec<u8>, options: &str) -> Vec<Vec<u8>> {
    let bytes = import(file, options).unwrap().bytes;
    let reader = Reader::new(&bytes).unwrap();
    let inflate = |level: ktx2::Level<'_>| match reader.header().supercompression_scheme {
        Some(_) => zstd::bulk::decompress(level.data, level.uncompressed_byte_length as usize).unwrap(),
        None => level.data.to_vec(),
    };
    let theirs: Vec<_> = reader.levels().map(inflate).collect();
    let ours = Texture::read(&bytes, &Limits::default()).unwrap().levels;
    assert!(ours.iter().map(|level| &level.bytes[..]).eq(theirs.iter().map(Vec::as_slice)));
    theirs
}

fn pair(pixels: [[u8; 4]; 2]) -> Vec<u8> {
    png(RgbaImage::from_fn(2, 1, |x, _| Rgba(pixels[x as usize])))
}

fn noise(width: u32, height: u32) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(u64::from(width * 100 + height));
    RgbaImage::from_fn(width, height, |_, _| Rgba([(); 4].map(|()| random.u8(..))))
}

#[test]
fn the_container_is_laid_out_as_ktx2_asks() {
    let image = noise(13, 6);
    let bytes = import(png(image.clone()), RAW).unwrap().bytes;
    let reader = Reader::new(&bytes).unwrap();
    let header = reader.header();
    assert_eq!((header.format, header.type_size), (Some(Format::R8G8B8A8_SRGB), 1));
    assert_eq!((header.pixel_width, header.pixel_height, header.face_count), (13, 6, 1));
    assert_eq!(
        (reader.transfer_function(), reader.is_alpha_premultiplied()),
        (Some(TransferFunction::SRGB), Some(false))
    );
    assert_eq!(reader.key_value_data().collect::<Vec<_>>(), [("KTXwriter", &b"Scenekeep\0"[..])]);
    let levels: Vec<_> = reader
        .levels()
        .map(|level| (level.data.as_ptr().addr() - bytes.as_ptr().addr(), level.data))
        .collect();
    assert_eq!(levels.iter().map(|level| level.1.len() / 4).collect::<Vec<_>>(), [13 * 6, 6 * 3, 3, 1]);
    assert!(levels.windows(2).all(|pair| pair[1].0 + pair[1].1.len() == pair[0].0 && pair[1].0 % 4 == 0));
    assert_eq!(levels[0].1, image.as_raw());
    assert_eq!(self::levels(png(image.clone()), COMPRESSED), self::levels(png(image.clone()), RAW));
    assert_eq!(self::levels(png(image), r#"{"mipmaps": false}"#).len(), 1);
}

#[test]
fn colours_are_averaged_as_light_and_numbers_as_numbers() {
    let chequer = || pair([[0, 0, 0, 255], [255; 4]]);
    assert_eq!(levels(chequer(), "{}")[1], [188, 188, 188, 255]);
    assert_eq!(levels(chequer(), r#"{"colorSpace": "linear"}"#)[1], [128, 128, 128, 255]);
    let tilted = pair([[218, 128, 218, 255], [37, 128, 218, 255]]);
    assert_eq!(levels(tilted, r#"{"normalMap": true}"#)[1], [128, 128, 255, 255]);
}

#[test]
fn what_is_transparent_adds_no_colour_and_keeps_its_own() {
    assert_eq!(levels(pair([[255, 0, 0, 254], [0, 255, 0, 0]]), "{}")[1], [255, 0, 0, 127]);
    assert_eq!(levels(pair([[9, 99, 200, 0]; 2]), "{}")[1], [9, 99, 200, 0]);
    assert_eq!(
        levels(pair([[200, 0, 0, 254], [0, 200, 0, 0]]), r#"{"colorSpace": "linear"}"#)[1],
        [100, 100, 0, 127]
    );
}

#[test]
fn every_flat_colour_survives_every_level() {
    for value in 0..=255 {
        let pixel = [value, 255 - value, value / 2, value];
        let all = levels(png(RgbaImage::from_pixel(7, 5, Rgba(pixel))), "{}").concat();
        assert!(all.chunks(4).all(|texel| texel == pixel), "{pixel:?}");
    }
}

#[test]
fn odd_sizes_keep_the_mean_and_do_not_shift() {
    for (width, height) in (1..=11).flat_map(|width| [1, 2, 7, 10].map(|height| (width, height))) {
        let image = noise(width, height);
        let mean = |texels: &[u8]| {
            texels.iter().step_by(4).map(|value| f64::from(*value)).sum::<f64>() * 4.0 / texels.len() as f64
        };
        let all = levels(png(image.clone()), r#"{"colorSpace": "linear"}"#);
        assert!(all.iter().all(|level| (mean(level) - mean(&image)).abs() <= 0.501), "{width} by {height}");
        let turned = levels(png(image::imageops::rotate180(&image)), r#"{"colorSpace": "linear"}"#);
        for (level, turned) in all.iter().zip(&turned) {
            let mut pairs = level.chunks(4).zip(turned.chunks(4).rev());
            assert!(pairs.all(|(a, b)| a[0].abs_diff(b[0]) <= 1), "{width} by {height}");
        }
    }
}

#[test]
fn sixteen_bits_are_kept() {
    let deep = || png(ImageBuffer::from_fn(2, 1, |x, _| Luma([[1001u16, 32769][x as usize]])));
    let texel = |value: u16| [value, value, value, 65535].map(u16::to_le_bytes).concat();
    assert_eq!(
        levels(deep(), r#"{"colorSpace": "linear"}"#),
        [[texel(1001), texel(32769)].concat(), texel(16885)]
    );
    assert_eq!(levels(deep(), "{}")[0], [texel(77), texel(14029)].concat());
}

/// The bytes are part of every package that imports, so a change to them must be meant.
#[test]
fn the_bytes_are_fixed() {
    let digest = |path, options| {
        Digest::of(&import(std::fs::read(repository(path)).unwrap(), options).unwrap().bytes).to_string()
    };
    let paths = ["testdata/courtyard/textures/moss.png", "testdata/courtyard/terrain/heights.png"];
    insta::assert_snapshot!(paths.map(|path| digest(path, COMPRESSED)).join("\n"));
    insta::assert_snapshot!("by_default", paths.map(|path| digest(path, "{}")).join("\n"));
}

#[test]
fn a_jpeg_is_imported_and_a_cut_one_is_not_silent() {
    let smooth = RgbImage::from_fn(64, 48, |x, y| Rgb([x as u8 * 4, y as u8 * 5, 90]));
    let file = encoded(smooth.clone(), ImageFormat::Jpeg);
    assert_eq!(import(file.clone(), "{}").unwrap().problems, []);
    let top = levels(file.clone(), "{}").remove(0);
    assert!(top.chunks(4).zip(smooth.pixels()).all(|(a, b)| (0..3).all(|at| a[at].abs_diff(b[at]) < 12)));
    let grey = levels(encoded(GrayImage::from_pixel(9, 9, Luma([77])), ImageFormat::Jpeg), "{}");
    assert_eq!(grey[3], [77, 77, 77, 255]);

    let cut = import(file[..file.len() - 150].to_vec(), "{}");
    assert_eq!(
        cut.map_or_else(|error| error.into_problems(), |imported| imported.problems)[0].code,
        Code::Malformed
    );
}

#[test]
fn too_large_an_image_is_refused() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let source = Source::new("a".parse().unwrap(), encoded(RgbImage::new(100, 100), format));
        let limited = source.with_limits(Limits::default().with(Limit::DecodedBytes, 100_000));
        assert!(TextureImporter.import(&limited).unwrap_err().has(Code::LimitExceeded));
    }
}

#[test]
fn no_damage_to_an_image_or_a_ktx2_panics() {
    let [ktx2, raw] = ["{}", RAW].map(|options| import(png(noise(5, 3)), options).unwrap().bytes.to_vec());
    let limits = Limits::default().with(Limit::DecodedBytes, 20_000);
    for file in [ktx2, raw, png(noise(5, 3)), encoded(RgbImage::new(8, 8), ImageFormat::Jpeg)] {
        let mut refused = 0;
        for (at, value) in (0..file.len()).flat_map(|at| [(at, 0), (at, 3), (at, 255)]) {
            let mut damaged = file.clone();
            damaged[at] = value;
            damaged.truncate(if value == 3 { at } else { file.len() });
            match Texture::read(&damaged.into(), &limits) {
                Ok(texture) => assert!(!texture.levels.is_empty()),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 50);
    }
}
