//! Loads imported textures from a package, verified and with all their levels, beside decoding their PNGs.
//!
//! Seven textures of the corpus, 1,024 and 2,048 pixels a side, with the default import, and with `"compress":
//! true`. Each is loaded through `Resources`, checked against its SHA-256 and inflated with all its levels. The
//! peer reads the PNG and decodes it to one level of RGBA.
//!
//! It also cooks textured models. The word `load` or `cook` in `SCENEKEEP_BENCH_ONLY` selects one part.

mod cooking;

use std::fs;

use scenekeep::package::Settings;
use scenekeep::resources::{LoadOptions, Resources, Texture};
use scenekeep::{Disk, Options};
use scenekeep_tests::bench::{interleaved, time_row, timed};
use scenekeep_tests::scratch::{Scratch, corpus};

/// Painted and baked textures of 1,024 and 2,048 pixels a side.
const TEXTURES: [&str; 7] = [
    "generator/Material/Textures/Normal_Plane.png",
    "generator/Material/Textures/Emissive_Plane.png",
    "generator/Material_MetallicRoughness/Textures/BaseColor_Plane.png",
    "generator/Material_MetallicRoughness/Textures/MetallicRoughness_Plane.png",
    "generator/Node_Attribute/Textures/BaseColor_Nodes.png",
    "samples/NormalTangentTest/glTF/NormalTangentTest_Normal.png",
    "samples/NormalTangentTest/glTF/NormalTangentTest_OcclusionRoughnessMetallic.png",
];

pub fn run() {
    let only = std::env::var("SCENEKEEP_BENCH_ONLY").ok();
    for (name, part) in [("load", load as fn()), ("cook", cooking::run)] {
        if only.as_ref().is_none_or(|only| only.contains(name)) {
            part();
        }
    }
}

fn load() {
    let names: Vec<_> = (0..TEXTURES.len()).map(|at| format!("{at}.png")).collect();
    let scratch =
        Scratch::with(names.iter().zip(TEXTURES.map(|it| fs::read(corpus(&format!("gltf/{it}"))).unwrap())));
    let plan = r#"{"format": "scenekeep.export", "version": 1, "files": ["*.png"], "import": {"*.png": {"importer": "texture"}}}"#;

    for (label, option) in [("by default", ""), ("always compressed", r#", "compress": true"#)] {
        scratch.write("plan.json", plan.replace(r#""texture""#, &format!(r#""texture"{option}"#)));
        let (package, resources) = (scratch.path(&format!("{label}.skpack")), Resources::new());
        Disk::new()
            .pack(scratch.path("plan.json"), &package, Settings::default(), Options::default())
            .unwrap();
        resources.mount_package("/", &package).unwrap();

        let load = |name: &String| {
            resources.load_with::<Texture>(name, LoadOptions::default().keep(false)).wait().unwrap()
        };
        let decode = |name: &String| {
            image::load_from_memory(&fs::read(scratch.path(name)).unwrap()).unwrap().into_rgba8()
        };
        for name in &names {
            let texture = load(name);
            assert!(texture.levels.len() > 10 && texture.levels[0].bytes == *decode(name));
        }
        let each = |name| interleaved(9, [&mut || timed(|| load(name)), &mut || timed(|| decode(name))]);
        let mut costs: Vec<_> = names.iter().map(each).collect();
        costs.iter().for_each(|[ours, peer]| {
            eprintln!("{label}: {:.2} ms, {:.2} ms", ours.seconds * 1e3, peer.seconds * 1e3)
        });
        costs.sort_by(|a, b| (a[0].seconds / a[1].seconds).total_cmp(&(b[0].seconds / b[1].seconds)));
        let name = format!("Load an imported texture, {label}, with mipmaps: the median of {}", names.len());
        for (name, [ours, peer]) in
            [(&*name, costs[costs.len() / 2]), ("The worst of them", costs[costs.len() - 1])]
        {
            time_row(name, ours, "decoding its PNG", peer, 1.0 / 1.5);
        }
    }
}
