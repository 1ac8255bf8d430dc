//! Clips through `convert --target`. `judges/poses.sh` has three.js play them.

use scenekeep_tests::scratch::{Scratch, document};
use serde_json::{Value, json};

const KEYS: usize = 400;

/// A world that places a triangle twice. Each of its two clips has a wave, a straight line and a scale at rest.
fn project() -> Scratch {
    let times: Vec<_> = (0..KEYS).map(|key| key as f32 / 32.0).collect();
    let vectors =
        |vector: fn(f32) -> [f32; 3]| times.iter().flat_map(|time| vector(*time)).collect::<Vec<_>>();
    let arrays = [
        vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        times.clone(),
        vectors(|time| [time.sin(), 0.0, 0.0]),
        vectors(|time| [0.0, time, 0.0]),
        vectors(|_| [1.0; 3]),
    ];
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    for (array, (name, width)) in
        arrays.iter().zip([("VEC3", 3), ("SCALAR", 1), ("VEC3", 3), ("VEC3", 3), ("VEC3", 3)])
    {
        let count = array.len() / width;
        accessors.push(json!({"bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": name, "count": count}));
        bytes.extend(array.iter().flat_map(|number| number.to_le_bytes()));
    }
    (accessors[0]["min"], accessors[0]["max"]) = (json!([0, 0, 0]), json!([1, 1, 0]));
    (accessors[1]["min"], accessors[1]["max"]) = (json!([0]), json!([times[KEYS - 1]]));
    let channels = [(0, "translation"), (1, "translation"), (1, "scale")].into_iter().enumerate();
    let channels =
        Vec::from_iter(channels.map(
            |(sampler, (node, path))| json!({"sampler": sampler, "target": {"node": node, "path": path}}),
        ));
    let samplers = [2, 3, 4].map(|output| json!({"input": 1, "output": output}));
    let clips =
        ["Walk", "Wave"].map(|name| json!({"name": name, "channels": channels, "samplers": samplers}));
    let model = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"children": [1]}, {"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "animations": clips, "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}], "buffers": [{"uri": "a.bin", "byteLength": bytes.len()}]});
    let entities =
        ["first", "second"].map(|id| json!({"id": id, "components": {"mesh": {"asset": "a.gltf"}}}));
    let scratch = Scratch::with([("a.bin", bytes), ("a.gltf", model.to_string().into_bytes())]);
    scratch.write("a.world", document("world", 1, &format!("\"entities\": {}", json!(entities))));
    scratch
}

fn cook(scratch: &Scratch, arguments: &str) -> Value {
    assert_eq!(scratch.problems(&format!("convert {arguments} out.gltf")), [""; 0]);
    serde_json::from_str(&scratch.read("out.gltf")).unwrap()
}

fn each<'a>(json: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    json[key].as_array().unwrap().iter()
}

#[test]
fn clips_and_placements_share_the_few_keys_that_matter() {
    for target in ["plain", "web"] {
        let cooked = cook(&project(), &format!("--target {target} a.world"));
        let samplers = &cooked["animations"][0]["samplers"];
        assert_eq!(Vec::from_iter(each(&cooked, "animations").map(|clip| &clip["samplers"])), [samplers; 4]);
        let times = each(&cooked["animations"][0], "samplers")
            .map(|sampler| &cooked["accessors"][sampler["input"].as_u64().unwrap() as usize]);
        let [wave, line] = Vec::from_iter(times).try_into().unwrap();
        assert!(wave["count"].as_u64().unwrap() > 300 && line["count"] == 2);
        assert_eq!([&wave["max"][0], &line["max"][0]], [(KEYS - 1) as f64 / 32.0; 2]);
        assert_eq!(
            cooked["extensionsRequired"].to_string().contains("EXT_meshopt_compression"),
            target == "web"
        );
    }
}

#[test]
fn a_clip_is_kept_for_every_placement() {
    let cooked = cook(&project(), "--target web --clips Walk a.world");
    assert_eq!(
        Vec::from_iter(each(&cooked, "animations").map(|clip| &clip["name"])),
        ["Walk", "Walk (second)"]
    );
}

#[test]
fn an_unknown_clip_fails_and_lists_the_others() {
    let scratch = project();
    let result = scratch.json("convert --target web --clips Run a.world out.glb");
    assert_eq!(result["problems"][0]["message"], "there is no clip `Run`; the clips are `Walk`, `Wave`");
    assert!(!scratch.path("out.glb").exists());
}

#[test]
fn a_compressed_model_can_be_cooked_again_for_any_loader() {
    let scratch = project();
    assert_eq!(scratch.problems("convert --target web a.gltf web.glb"), [""; 0]);
    let cooked = cook(&scratch, "--target plain web.glb");
    assert!(!cooked.to_string().contains("meshopt"));
    assert_eq!((each(&cooked, "buffers").count(), each(&cooked, "animations").count()), (1, 2));
}
