//! What each target makes of an image.

use std::io::Cursor;

use block_compression::{BC7Settings, CompressionVariant};
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, Rgb, Rgba, RgbaImage};
use scenekeep::resources::{Model, Resources, Texture};
use scenekeep::{Bytes, Digest, Limits};
use scenekeep_tests::scratch::{Scratch, document};
use serde_json::{Value, json};

const COLOR: &str = r#"{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}"#;
const NORMAL: &str = r#"{"normalTexture": {"index": 0}}"#;
const OCCLUSION: &str = r#"{"occlusionTexture": {"index": 0}}"#;
const PACKED: &str = r#"{"occlusionTexture": {"index": 0}, "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}}"#;

/// Smooth, with a little grain. Neither side is even.
fn photo() -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(1);
    RgbaImage::from_fn(77, 67, |x, y| {
        let grain = random.u32(..4);
        Rgba([x * 2 + grain, y * 2 + grain, 200 - x + grain, 255].map(|value| value as u8))
    })
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    encoded(image, ImageFormat::Png)
}

/// `a.gltf`, a triangle with this material and this image, and a plan that ships it.
fn project(material: &str, image: &[u8], edit: impl FnOnce(&mut Value)) -> Scratch {
    let mut gltf = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [serde_json::from_str::<Value>(material).unwrap()],
        "textures": [{"source": 0}], "images": [{"uri": "a.png", "name": "paint"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}], "buffers": [{"uri": "a.bin", "byteLength": 36}]});
    edit(&mut gltf);
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat();
    let plan = r#"{"format": "scenekeep.export", "version": 1, "roots": ["a.gltf"]}"#;
    Scratch::with([
        ("a.gltf", gltf.to_string().as_bytes()),
        ("a.bin", &corners),
        ("a.png", image),
        ("plan.json", plan.as_bytes()),
    ])
}

/// A cooked model's JSON and its image.
struct Cooked {
    json: Value,
    image: Bytes,
}

fn convert(scratch: &Scratch, flags: &str) -> Cooked {
    let result = scratch.json(&format!("convert a.gltf out.glb --force {flags}"));
    assert_eq!(result["ok"], true, "{result}");
    let glb = Bytes::from(std::fs::read(scratch.path("out.glb")).unwrap());
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    let view = &json["bufferViews"][json["images"][0]["bufferView"].as_u64().unwrap() as usize];
    let [offset, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
    assert!(glb.len() - end < length + 200, "the old image is gone");
    Cooked { image: glb.slice(end + 8 + offset..).slice(..length), json }
}

fn cook(material: &str, image: &[u8], flags: &str) -> Bytes {
    convert(&project(material, image, |_| {}), flags).image
}

fn pack(scratch: &Scratch, flags: &str) -> Resources {
    let result = scratch.json(&format!("pack plan.json out.skpack --overwrite {flags}"));
    assert_eq!(result["ok"], true, "{result}");
    let resources = Resources::new();
    resources.mount_package("/", scratch.path("out.skpack")).unwrap();
    resources
}

fn read(file: &Bytes) -> Texture {
    Texture::read(file, &Limits::default()).unwrap()
}

/// The largest level, whatever its format.
fn pixels(texture: &Texture) -> RgbaImage {
    let (width, height, bytes) = (texture.width(), texture.height(), &texture.levels[0].bytes);
    let variant = match texture.vk_format {
        139 => CompressionVariant::BC4,
        141 => CompressionVariant::BC5,
        145 | 146 => CompressionVariant::BC7(BC7Settings::alpha_basic()),
        _ => return RgbaImage::from_raw(width, height, bytes.to_vec()).unwrap(),
    };
    let mut padded = RgbaImage::new(width.next_multiple_of(4), height.next_multiple_of(4));
    block_compression::decode::decompress_blocks_as_rgba8(
        variant,
        padded.width(),
        padded.height(),
        bytes,
        &mut padded,
    );
    image::imageops::crop_imm(&padded, 0, 0, width, height).to_image()
}

fn decibels(texture: &Texture, source: &RgbaImage, channels: usize) -> f64 {
    let image = pixels(texture);
    assert_eq!(image.dimensions(), source.dimensions());
    let pairs = image
        .pixels()
        .zip(source.pixels())
        .flat_map(|(one, other)| one.0.into_iter().zip(other.0).take(channels));
    let error: f64 = pairs.map(|(one, other)| f64::from(one.abs_diff(other)).powi(2)).sum();
    10.0 * (65025.0 * (source.pixels().len() * channels) as f64 / error).log10()
}

#[test]
fn the_web_gets_a_small_lossy_webp_through_its_extension() {
    let source = png(photo());
    for material in [COLOR, NORMAL] {
        let Cooked { json, image } = convert(&project(material, &source, |_| {}), "--target web");
        assert_eq!(json["textures"], json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]));
        assert_eq!(json["images"][0]["mimeType"], "image/webp");
        assert!(json["extensionsRequired"].as_array().unwrap().contains(&json!("EXT_texture_webp")));
        assert!(image.len() < source.len() / 10 && decibels(&read(&image), &photo(), 3) > 40.0);
    }
    // If this changes, so must the version in the cache's keys.
    assert_eq!(&Digest::of(&cook(COLOR, &source, "--target web")).to_string()[..12], "76fb4d7dcb3c");
}

#[test]
fn what_a_lossy_webp_would_ruin_is_exact() {
    let mut random = fastrand::Rng::with_seed(2);
    let palette = RgbaImage::from_fn(80, 80, |_, _| Rgba([random.u8(..4) * 8, 90, 90, 255]));
    let noise = RgbaImage::from_fn(80, 80, |_, _| Rgba([random.u8(..), random.u8(..), 0, 255]));
    let tiny = image::imageops::crop_imm(&photo(), 0, 0, 32, 32).to_image();
    for (source, filter) in [(palette, 9729), (noise, 9729), (tiny, 9729), (photo(), 9728)] {
        let scratch = project(COLOR, &png(source.clone()), |gltf| {
            (gltf["samplers"], gltf["textures"][0]["sampler"]) = (json!([{"magFilter": filter}]), json!(0));
        });
        let image = convert(&scratch, "--target web").image;
        assert!(image.starts_with(b"RIFF") && pixels(&read(&image)) == source);
    }
}

#[test]
fn a_map_with_few_values_is_lossy_only_if_they_are_a_materials_faint_grain() {
    let mut random = fastrand::Rng::with_seed(3);
    let grain = RgbaImage::from_fn(128, 128, |x, _| Rgba([255, 200 + x as u8 / 8 + random.u8(..4), 0, 255]));
    let scratch = project(PACKED, &png(grain.clone()), |_| {});
    let image = convert(&scratch, "--target web").image;
    assert!(image.len() < 1000 && decibels(&read(&image), &grain, 3) > 40.0, "{} bytes", image.len());

    let mut inlaid = grain.clone();
    (0..128).for_each(|x| inlaid[(x, 64)][2] = 255);
    assert!(pixels(&read(&cook(PACKED, &png(inlaid.clone()), "--target web"))) == inlaid);

    let plan = json!({"format": "scenekeep.export", "version": 1, "files": ["a.png"],
        "import": {"a.png": {"importer": "texture", "colorSpace": "linear"}}});
    scratch.write("plan.json", plan.to_string());
    let texture = pack(&scratch, "--target web").load::<Texture>("a.png").wait().unwrap();
    assert!(pixels(&texture) == grain);
}

#[test]
fn alpha_is_exact_and_the_colour_under_it_stays_where_it_may_show() {
    let mut source = photo();
    source.enumerate_pixels_mut().for_each(|(x, y, texel)| texel[3] = if x < 48 { 0 } else { (x + y) as u8 });
    let blend = COLOR.replacen('{', r#"{"alphaMode": "BLEND", "#, 1);
    let [opaque, blended] =
        [COLOR, &blend].map(|material| read(&cook(material, &png(source.clone()), "--target web")));
    assert!(decibels(&opaque, &source, 3) > 40.0);
    for (texel, original) in pixels(&blended).pixels().zip(source.pixels()) {
        assert_eq!(texel[3], original[3]);
        assert!((0..3).all(|channel| texel[channel].abs_diff(original[channel]) < 20));
    }
}

#[test]
fn deep_and_grey_images_keep_their_values() {
    let grey = GrayImage::from_fn(77, 67, |x, y| Luma([(x + y) as u8]));
    let deep = DynamicImage::from(photo()).into_rgb16();
    for source in [DynamicImage::from(grey), deep.into()] {
        let cooked = read(&cook(COLOR, &png(source.clone()), "--target web"));
        assert!(decibels(&cooked, &source.into_rgba8(), 3) > 40.0);
    }
    let stripes = ImageBuffer::from_fn(64, 64, |x, y| Rgb([0x1000 + (x % 2 * 2 + y / 2 * 64) as u16; 3]));
    let halved = cook(PACKED, &png(stripes), "--target plain --max-texture-size 32");
    assert_eq!(image::load_from_memory(&halved).unwrap().as_luma16().unwrap()[(0, 0)], Luma([0x1001]));
}

#[test]
fn an_image_stays_if_nothing_is_gained_or_its_use_is_unknown() {
    let mut jpeg = Vec::new();
    let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 20);
    let mut random = fastrand::Rng::with_seed(4);
    GrayImage::from_fn(64, 64, |_, _| Luma([random.u8(..)])).write_with_encoder(encoder).unwrap();
    let own =
        r#"{"extensions": {"MY_own": {"lookupTexture": {"index": 0}}}, "emissiveTexture": {"index": 0}}"#;
    for (material, source, flags) in [
        (COLOR, jpeg, "--target web"),
        (COLOR, png(photo()), "--target plain"),
        (COLOR, png(photo()), "--target desktop"),
        (COLOR, png(photo()), "--target web --textures keep"),
        (own, png(photo()), "--target web --max-texture-size 8"),
    ] {
        let Cooked { json, image } = convert(&project(material, &source, |_| {}), flags);
        assert!(image == source && json["textures"] == json!([{"source": 0}]), "{flags}");
    }
}

#[test]
fn a_resized_image_keeps_its_format_and_does_not_grow() {
    let mut random = fastrand::Rng::with_seed(3);
    let dots = png(GrayImage::from_fn(77, 67, |_, _| Luma([random.u8(..2) * 255])));
    let dots = cook(COLOR, &dots, "--target plain --max-texture-size 76").to_vec();
    let jpeg = encoded(DynamicImage::from(photo()).into_rgb8(), ImageFormat::Jpeg);
    for source in [png(photo()), jpeg, dots] {
        let image = cook(COLOR, &source, "--target plain --max-texture-size 70");
        assert!(image[..3] == source[..3] && image.len() <= source.len());
        assert_eq!((read(&image).width(), read(&image).height()), (70, 61));
    }
}

#[test]
fn a_webp_is_not_encoded_again_and_plain_gets_its_pixels_as_a_png() {
    let webp = cook(COLOR, &png(photo()), "--target web");
    let scratch = project(COLOR, &webp, |_| {});
    assert_eq!(convert(&scratch, "--target web").image, webp);
    let Cooked { json, image } = convert(&scratch, "--target plain");
    assert!(image.starts_with(b"\x89PNG") && read(&image) == read(&webp));
    assert!(!json.to_string().contains("webp"), "{json}");
    assert!(
        scratch
            .run("convert a.gltf grown.glb --target plain")
            .contains("as a PNG, since not every loader reads WebP")
    );
}

#[test]
fn a_damaged_image_and_a_missing_encoder_are_named() {
    let mut damaged = png(photo());
    damaged[60..200].fill(0xff);
    let scratch = project(COLOR, &damaged, |_| {});
    let problem = &scratch.json("convert a.gltf out.glb --target web")["problems"][0];
    assert_eq!(
        [&problem["severity"], &problem["path"], &problem["pointer"]],
        ["error", "a.gltf", "/images/0"]
    );
    assert!(problem["message"].as_str().unwrap().starts_with("image 0 (`paint`): "), "{problem}");

    scratch.write("a.png", png(photo()));
    let result = scratch.json("convert a.gltf out.glb --target web --textures basis");
    assert!(
        result["ok"] == true || result["problems"][0]["hint"].as_str().unwrap().contains("feature `basis`")
    );
}

#[test]
fn a_packaged_model_holds_blocks_that_suit_each_slot() {
    for (material, format, channels, least) in
        [(COLOR, 146, 3, 45.0), (PACKED, 145, 3, 45.0), (NORMAL, 141, 2, 54.0), (OCCLUSION, 139, 1, 54.0)]
    {
        let scratch = project(material, &png(photo()), |_| {});
        let resources = pack(&scratch, "--target desktop");
        let model = resources.load::<Model>("a.gltf").wait().unwrap();
        assert!(model.problems().is_empty());
        let json: Value = serde_json::from_str(&model.json().compact()).unwrap();
        assert_eq!(json["textures"], json!([{"extensions": {"SCENEKEEP_texture_ktx2": {"source": 0}}}]));
        let file = model.image(0).unwrap().bytes;
        let (texture, reader) = (read(&file), ktx2::Reader::new(&file).unwrap());
        assert_eq!((texture.vk_format, texture.levels.len()), (format, 7));
        assert_eq!(reader.transfer_function() == Some(ktx2::TransferFunction::SRGB), material == COLOR);
        let decibels = decibels(&texture, &photo(), channels);
        assert!(decibels > least, "{format}: {decibels}");
    }
}

#[test]
fn a_materials_image_is_cooked_and_a_heightmap_stays_exact() {
    let heights = ImageBuffer::from_fn(70, 70, |x, y| Luma([(x * 700 + y) as u16]));
    let scratch = Scratch::with([
        ("a.material", document("material", 1, r#""textures": {"normal": "normal.png"}"#).into_bytes()),
        ("a.terrain", document("terrain", 2, r#""heightmap": "heights.png""#).into_bytes()),
        (
            "plan.json",
            r#"{"format": "scenekeep.export", "version": 1, "roots": ["a.material", "a.terrain"]}"#.into(),
        ),
        ("normal.png", png(photo())),
        ("heights.png", png(heights.clone())),
    ]);
    for (target, format) in [("desktop", 141), ("web", 37)] {
        let resources = pack(&scratch, &format!("--target {target} --max-texture-size 40"));
        let [normal, terrain] =
            ["normal.png", "heights.png"].map(|name| resources.load::<Texture>(name).wait().unwrap());
        assert_eq!((normal.vk_format, normal.width(), normal.height()), (format, 40, 35));
        let texels = terrain.levels[0].bytes.chunks(terrain.levels[0].bytes.len() / heights.len());
        assert!(texels.map(|texel| u16::from_le_bytes([texel[0], texel[1]])).eq(heights.iter().copied()));
    }
}
