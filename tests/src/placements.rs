//! The benchmarks' worlds of many placements, and gltf-transform as their peer. They need the corpus, and Node.

use std::process::Command;

use serde_json::json;

use crate::scratch::{Scratch, document, repository};

/// The peer's name in a table.
pub const PEER: &str = "gltf-transform 4.5.1";
const PACKAGES: [&str; 3] = ["core", "extensions", "functions"];

/// Writes a world of `count` placements that take turns at `models`.
pub fn world(scratch: &Scratch, name: &str, models: &[String], count: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let entities = (0..count).map(|at| {
        let (translation, turn) = ([at % 100 * 2, 0, at / 100 * 2], random.f64() * std::f64::consts::PI);
        let transform = json!({"translation": translation, "rotation": [0.0, turn.sin(), 0.0, turn.cos()]});
        let components = json!({"transform": transform, "mesh": {"asset": models[at % models.len()]}});
        json!({"id": format!("e{at}"), "name": format!("Piece {at}"), "components": components})
    });
    let text = document("world", 1, &format!("\"entities\": {}", json!(entities.collect::<Vec<_>>())));
    scratch
        .write(&format!("town/{name}.world"), scenekeep::json::Tree::parse(text).unwrap().root().canonical());
}

/// Thirty models of the town in `scratch`.
pub fn kit(scratch: &Scratch) -> Vec<String> {
    let models = |kit: &'static str| {
        let names = scratch
            .names(&format!("town/models/{kit}"))
            .into_iter()
            .filter(|it| it.ends_with(".gltf") || it.ends_with(".glb"));
        names.map(move |name| format!("models/{kit}/{name}"))
    };
    let kit: Vec<_> = models("kaykit").chain(models("kenney")).take(30).collect();
    assert_eq!(kit.len(), 30);
    kit
}

/// The peer's command that converts `input` to `out/out.glb`. The peer is installed if need be.
pub fn peer(scratch: &Scratch, input: &str) -> Command {
    let judges = std::path::PathBuf::from(std::env::var_os("SCENEKEEP_JUDGES").expect("tests/bench sets it"))
        .join("npm");
    if !PACKAGES.iter().all(|name| judges.join("node_modules/@gltf-transform").join(name).exists()) {
        let packages = PACKAGES.map(|name| format!("@gltf-transform/{name}@4.5.1"));
        assert!(
            Command::new("npm")
                .args(["install", "--silent", "--prefix"])
                .arg(&judges)
                .args(packages)
                .status()
                .unwrap()
                .success()
        );
    }
    let mut peer = node(scratch, "tests/judges/gltf-transform.cjs", input);
    peer.env("NODE_PATH", judges.join("node_modules"));
    peer
}

/// A script of the repository that converts `input` to `out/out.glb`.
pub fn node(scratch: &Scratch, script: &str, input: &str) -> Command {
    let mut node = Command::new("node");
    node.arg(repository(script)).args([input, "out/out.glb"]).current_dir(scratch.path(""));
    // Where this is set, as behind a proxy, every start of Node spends a tenth of a second on certificates.
    node.env("NODE_EXTRA_CA_CERTS", "");
    node
}
