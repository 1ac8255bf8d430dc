//! Cooks 100 textures with an empty cache, with a full one, and after one has changed.

use std::fs;

use image::RgbImage;
use scenekeep_tests::bench::{interleaved, memory_row, process, time_row};
use scenekeep_tests::scratch::{Scratch, corpus};
use scenekeep_tests::textures::PLAN;

const SOURCES: [&str; 3] = [
    "generator/Material_MetallicRoughness/Textures/BaseColor_Plane.png",
    "samples/NormalTangentTest/glTF/NormalTangentTest_Normal.png",
    "samples/NormalTangentTest/glTF/NormalTangentTest_OcclusionRoughnessMetallic.png",
];
const SIDE: u32 = 1024;

pub fn run() {
    let sources = SOURCES.map(|path| image::open(corpus(&format!("gltf/{path}"))).unwrap().into_rgb8());
    let scratch = Scratch::with([("plan.json", PLAN.replace("tga", "png"))]);
    // Each shift makes another texture.
    let write = |number: u32, shift: u32| {
        let source = &sources[number as usize % sources.len()];
        let texel = |x: u32, y: u32| *source.get_pixel((x + 7 * shift) % source.width(), y % source.height());
        RgbImage::from_fn(SIDE, SIDE, texel).save(scratch.path(&format!("{number}.png"))).unwrap();
    };
    (0..100).for_each(|number| write(number, number));

    for (target, shift) in [("desktop", 100), ("web", 101)] {
        let line =
            |out: &str| format!("pack plan.json {out}.skpack --overwrite --target {target} --cache cache");
        let mut cold = || {
            _ = fs::remove_dir_all(scratch.path("cache"));
            process(&scratch.command(&line("cold")))
        };
        let [cold, warm] = interleaved(1, [&mut cold, &mut || process(&scratch.command(&line("warm")))]);
        assert!(
            fs::read(scratch.path("cold.skpack")).unwrap() == fs::read(scratch.path("warm.skpack")).unwrap()
        );
        write(0, shift);
        assert_eq!(scratch.json(&line("warm"))["cache"], serde_json::json!({"cached": 99, "encoded": 1}));

        time_row(
            &format!("Cook 100 textures for `{target}` again"),
            warm,
            "with an empty cache",
            cold,
            1.0 / 20.0,
        );
        memory_row(cold, 512.0);
    }
}
