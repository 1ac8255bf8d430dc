//! Cooks textured models: for the web beside gltf-transform's `optimize`, and for the desktop.
//!
//! One model is generated. `SCENEKEEP_MODELS` may name a folder of real ones, each a `.glb` or a folder with a `.gltf`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use image::{Rgb, RgbImage};
use scenekeep::resources::{Model, Resources, Texture};
use scenekeep::{Bytes, Limits};
use scenekeep_tests::bench::{interleaved, memory_row, process, row, time_row};
use scenekeep_tests::scratch::{Scratch, repository};
use serde_json::{Value, json};

const PEER: &str = "gltf-transform 4.5.1";
const SIDE: u32 = 2048;
const BC5: u32 = 141;
const BC7_SRGB: u32 = 146;

/// The image in each slot of each material.
type Images = BTreeMap<String, Bytes>;

pub fn run() {
    let (scratch, peer) = (Scratch::empty(), install_peer());
    for (name, path) in [("A generated model".into(), generate(&scratch))].into_iter().chain(real_models()) {
        process(scratch.command("convert --no-record --force").arg(path).arg("plain.glb"));
        let glb = |file: &str| fs::read(scratch.path(file)).unwrap();
        let sources = images_of_glb(&glb("plain.glb"));
        web(&scratch, &peer, &name, &sources);
        desktop(&scratch, &name, &sources);
    }

    let plan = r#"{"format": "scenekeep.export", "version": 1, "files": ["color.png"], "import": {"*.png": {"importer": "texture"}}}"#;
    scratch.write("one.json", plan);
    let cores = std::thread::available_parallelism().unwrap().get();
    let pack = |threads: usize| {
        let mut pack = scratch.command("pack one.json one.skpack --target desktop --no-cache --overwrite");
        process(pack.env("RAYON_NUM_THREADS", threads.to_string()))
    };
    let [all, one] = interleaved(3, [&mut || pack(cores), &mut || pack(1)]);
    time_row(&format!("One texture to BC7, on {cores} cores"), all, "on one", one, 0.3 + 0.7 / cores as f64);
}

fn web(scratch: &Scratch, peer: &Path, name: &str, sources: &Images) {
    let mut optimize = scratch.launch(peer);
    optimize
        .args("optimize plain.glb theirs.glb --texture-compress webp".split(' '))
        .env("NODE_EXTRA_CA_CERTS", "");
    let cook = scratch.command("convert plain.glb ours.glb --target web --no-cache --force");
    let [our_cost, their_cost] = interleaved(3, [&mut || process(&cook), &mut || process(&optimize)]);
    let files = ["ours.glb", "theirs.glb"].map(|file| fs::read(scratch.path(file)).unwrap());
    let [ours, theirs] = files.each_ref().map(|glb| glb.len() as f64 / 1e3);
    row(
        &format!("{name}, cooked for the web"),
        &format!("{ours:.0} KB"),
        &format!("{PEER}: {theirs:.0} KB"),
        ours / theirs,
        1.0,
    );

    // The peer turns an image of one colour into a factor.
    let [ours, theirs] = files.map(|glb| images_of_glb(&glb));
    let errors = theirs.iter().filter_map(|(slot, theirs)| {
        let source = sources.get(slot).filter(|source| size(source) == size(theirs))?;
        Some([&ours[slot], theirs].map(|image| error(source, image, 3)))
    });
    let worst = errors.max_by(|[a, b], [c, d]| (a / b).total_cmp(&(c / d)));
    let [ours, theirs] = worst.expect("the peer keeps a texture at its size");
    row(
        "Its texture that compares worst: squared error",
        &decibels(ours),
        &format!("{PEER}: {}", decibels(theirs)),
        ours / theirs,
        1.0,
    );
    time_row("The time to cook it", our_cost, PEER, their_cost, 1.0);
}

fn desktop(scratch: &Scratch, name: &str, sources: &Images) {
    scratch.write("plan.json", r#"{"format": "scenekeep.export", "version": 1, "roots": ["plain.glb"]}"#);
    let cost =
        process(&scratch.command("pack plan.json model.skpack --target desktop --no-cache --overwrite"));
    let resources = Resources::new();
    resources.mount_package("/", scratch.path("model.skpack")).unwrap();
    let model = resources.load::<Model>("plain.glb").wait().unwrap();
    let cooked = images(&serde_json::from_str(&model.json().compact()).unwrap(), |index| {
        model.image(index).unwrap().bytes
    });
    for (what, format, channels, goal) in
        [("colour as BC7", BC7_SRGB, 3, 46.0), ("normals as BC5", BC5, 2, 54.0)]
    {
        let of_format = cooked.iter().filter(|(_, image)| read(image).vk_format == format);
        if let Some(worst) =
            of_format.map(|(slot, image)| error(&sources[slot], image, channels)).reduce(f64::max)
        {
            let most = 65025.0 / 10f64.powf(goal / 10.0);
            row(
                &format!("{name}, {what}: squared error"),
                &decibels(worst),
                &format!("the budget: {goal} dB"),
                worst / most,
                1.0,
            );
        }
    }
    memory_row(cost, 512.0);
}

fn install_peer() -> PathBuf {
    let judges = PathBuf::from(std::env::var_os("SCENEKEEP_JUDGES").expect("tests/bench sets it"));
    let script = ". tests/judges/setup; . tests/judges/tools; need_npm @gltf-transform/cli 4.5.1";
    process(Command::new("bash").args(["-c", script]).current_dir(repository("")));
    judges.join("npm/node_modules/.bin/gltf-transform")
}

fn real_models() -> BTreeMap<String, PathBuf> {
    let list =
        |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let top = std::env::var_os("SCENEKEEP_MODELS")
        .into_iter()
        .flat_map(|folder| list(fs::canonicalize(folder).unwrap()));
    let files = top.flat_map(|path| list(path.clone()).chain([path]));
    let models =
        files.filter(|path| path.extension().is_some_and(|suffix| suffix == "glb" || suffix == "gltf"));
    models.map(|path| (path.file_stem().unwrap().to_string_lossy().into(), path)).collect()
}

/// Writes a model of painted, rusting plates, and returns its path.
fn generate(scratch: &Scratch) -> PathBuf {
    let mut random = fastrand::Rng::with_seed(1);
    let lattice: Vec<_> = (0..256 * 256).map(|_| random.f32() - 0.5).collect();
    let smooth = |x: f32, y: f32| {
        let at =
            |right: usize, down: usize| lattice[(y as usize + down) % 256 * 256 + (x as usize + right) % 256];
        let mix = |from: f32, to: f32, at: f32| from + (to - from) * at * at * (3.0 - 2.0 * at);
        mix(mix(at(0, 0), at(1, 0), x.fract()), mix(at(0, 1), at(1, 1), x.fract()), y.fract())
    };
    let cloud = |x: u32, y: u32| -> f32 {
        [197.0, 61.0, 19.0, 7.0f32]
            .iter()
            .map(|cell| smooth(x as f32 / cell, y as f32 / cell) * (cell / 197.0).sqrt())
            .sum()
    };
    let rust = |x: u32, y: u32| (cloud(x + 5000, y) * 6.0).clamp(0.0, 1.0);
    let seam = |at: u32| (f32::from((at % 300).abs_diff(150) as u8) / 8.0).min(1.0);
    let height = |x: u32, y: u32| cloud(x, y) * 6.0 + seam(x).min(seam(y)) * 3.0;
    let save = |name: &str, texel: &dyn Fn(u32, u32) -> [f32; 3]| {
        let image =
            RgbImage::from_fn(SIDE, SIDE, |x, y| Rgb(texel(x, y).map(|value| (value * 255.0).round() as u8)));
        image.save(scratch.path(name)).unwrap();
    };
    save("color.png", &|x, y| {
        let (rust, shade) = (rust(x, y), 0.8 + 0.3 * cloud(x, y));
        [(0.3, 0.55), (0.45, 0.3), (0.5, 0.2)].map(|(paint, iron)| (paint + (iron - paint) * rust) * shade)
    });
    save("packed.png", &|x, y| {
        [0.5 + 0.5 * seam(x).min(seam(y)), 0.4 + 0.4 * rust(x, y) + 0.1 * cloud(x, y), 0.5 - 0.5 * rust(x, y)]
    });
    save("normal.png", &|x, y| {
        let normal = [height(x, y) - height(x + 1, y), height(x, y + 1) - height(x, y), 1.0];
        let length = normal.iter().map(|part| part * part).sum::<f32>().sqrt();
        normal.map(|part| part / length * 0.5 + 0.5)
    });

    scratch.write("plates.bin", [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat());
    let gltf = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"normalTexture": {"index": 2}, "occlusionTexture": {"index": 1},
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}}}],
        "textures": [{"source": 0}, {"source": 1}, {"source": 2}],
        "images": [{"uri": "color.png"}, {"uri": "packed.png"}, {"uri": "normal.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}], "buffers": [{"uri": "plates.bin", "byteLength": 36}]});
    scratch.write("plates.gltf", gltf.to_string());
    scratch.path("plates.gltf")
}

fn images_of_glb(glb: &[u8]) -> Images {
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let gltf: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    images(&gltf, |index| {
        let view = &gltf["bufferViews"][number(&gltf["images"][index]["bufferView"])];
        Bytes::copy_from_slice(&glb[end + 8 + number(&view["byteOffset"])..][..number(&view["byteLength"])])
    })
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn images(gltf: &Value, image: impl Fn(usize) -> Bytes) -> Images {
    let mut images = Images::new();
    for material in gltf["materials"].as_array().unwrap() {
        let members =
            [material, &material["pbrMetallicRoughness"]].into_iter().filter_map(Value::as_object).flatten();
        for (slot, info) in members.filter(|(key, _)| key.ends_with("Texture")) {
            let texture = &gltf["textures"][number(&info["index"])];
            let holder = texture["extensions"]
                .as_object()
                .and_then(|payloads| payloads.values().next())
                .unwrap_or(texture);
            images.insert(format!("{} {slot}", material["name"]), image(number(&holder["source"])));
        }
    }
    images
}

fn read(file: &Bytes) -> Texture {
    Texture::read(file, &Limits::default()).unwrap()
}

fn size(file: &Bytes) -> (u32, u32) {
    let texture = read(file);
    (texture.width(), texture.height())
}

/// The mean squared error of the first `channels`, between two images of one size whose sides are multiples of four.
fn error(source: &Bytes, cooked: &Bytes, channels: usize) -> f64 {
    let (source, cooked) = (image::load_from_memory(source).unwrap().into_rgba8(), read(cooked));
    let mut texels = cooked.levels[0].bytes.to_vec();
    if let BC5 | BC7_SRGB = cooked.vk_format {
        let variant = if cooked.vk_format == BC5 {
            CompressionVariant::BC5
        } else {
            CompressionVariant::BC7(BC7Settings::alpha_basic())
        };
        texels = vec![0; source.len()];
        decompress_blocks_as_rgba8(
            variant,
            source.width(),
            source.height(),
            &cooked.levels[0].bytes,
            &mut texels,
        );
    }
    let pairs =
        source.chunks(4).zip(texels.chunks(4)).flat_map(|(one, other)| one.iter().zip(other).take(channels));
    pairs.map(|(one, other)| f64::from(one.abs_diff(*other)).powi(2)).sum::<f64>()
        / (source.len() / 4 * channels) as f64
}

fn decibels(error: f64) -> String {
    format!("{:.2} dB", 10.0 * (65025.0 / error).log10())
}
