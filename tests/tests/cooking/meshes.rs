//! Cooking meshes, through the program.

use std::fmt::Write;
use std::fs;

use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

/// An OBJ of a rolling square of `side` by `side` quads.
fn hills(side: u32) -> String {
    let mut text = String::new();
    for at in 0..(side + 1) * (side + 1) {
        let [x, z] = [at % (side + 1), at / (side + 1)].map(|step| f64::from(step) / f64::from(side));
        writeln!(text, "v {x} {} {z}", (x * 7.0).sin() * (z * 5.0).cos() / 10.0).unwrap();
    }
    for at in (0..side * side).map(|quad| quad + quad / side + 1) {
        writeln!(text, "f {at} {} {} {}", at + side + 1, at + side + 2, at + 1).unwrap();
    }
    text
}

/// The three numbers of each `v` line of an OBJ.
fn vertices(obj: &str) -> Vec<Vec<f64>> {
    let numbers = |line: &str| line.split(' ').take(3).map(|number| number.parse().unwrap()).collect();
    obj.lines().filter_map(|line| line.strip_prefix("v ")).map(numbers).collect()
}

/// Runs the program within little time and memory.
#[track_caller]
fn check(scratch: &Scratch, line: &str) {
    let output = scratch.capped(line).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

#[test]
fn a_cooked_mesh_decodes_to_nearly_the_same_vertices() {
    let scratch = Scratch::with([("hills.obj", hills(12))]);
    for (target, error) in [("web", 1.0 / 16_384.0), ("plain", 1e-7)] {
        check(&scratch, &format!("convert hills.obj {target}.glb --target {target}"));
        check(&scratch, &format!("convert {target}.glb {target}.obj"));
        let cooked = vertices(&scratch.read(&format!("{target}.obj")));
        for vertex in vertices(&hills(12)) {
            let distance =
                |other: &Vec<f64>| vertex.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
            assert!(cooked.iter().any(|other| distance(other) <= error), "{target} lost {vertex:?}");
        }
    }
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    let scratch = Scratch::courtyard();
    let [one, four] = ["1", "4"].map(|threads| {
        let line = format!("convert courtyard/models/tower.glb {threads}.glb --target web --simplify 0.01");
        assert!(scratch.command(&line).env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        fs::read(scratch.path(&format!("{threads}.glb"))).unwrap()
    });
    assert!(one == four);
}

#[test]
fn a_small_file_that_describes_gigabytes_of_zeros_is_not_unpacked() {
    let zeros = json!({"type": "VEC3", "componentType": 5126, "count": 3_000_000, "min": [0, 0, 0], "max": [0, 0, 0]});
    let each = |item: fn(usize) -> Value| Vec::from_iter((0..200).map(item));
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": each(Value::from)}],
        "nodes": each(|index| json!({"mesh": index})),
        "meshes": each(|index| json!({"primitives": [{"attributes": {"POSITION": index, "NORMAL": index}}]})),
        "accessors": vec![zeros; 200],
    });
    let scratch = Scratch::with([("zeros.gltf", gltf.to_string())]);
    check(&scratch, "convert zeros.gltf zeros.glb --target web");
    assert!(fs::metadata(scratch.path("zeros.glb")).unwrap().len() < 100_000);
}

#[test]
fn skins_that_share_millions_of_matrices_do_not_each_unpack_them() {
    let zeros = |kind: &str, count: usize| json!({"type": kind, "componentType": 5126, "count": count});
    let positions =
        json!({"type": "VEC3", "componentType": 5126, "count": 3, "min": [0, 0, 0], "max": [0, 0, 0]});
    let times = json!({"type": "SCALAR", "componentType": 5126, "count": 1, "min": [0], "max": [0]});
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..200)}],
        "nodes": Vec::from_iter((0..200).map(|index| json!({"mesh": 0, "skin": index}))),
        "skins": vec![json!({"joints": [0], "inverseBindMatrices": 3}); 200],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{"samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "accessors": [positions, times, zeros("VEC3", 1), zeros("MAT4", 10_000_000)],
    });
    let scratch = Scratch::with([("skins.gltf", gltf.to_string())]);
    check(&scratch, "convert skins.gltf skins.glb --target web");
    assert!(fs::metadata(scratch.path("skins.glb")).unwrap().len() < 100_000);
}
