//! Damaged and extravagant input gets an answer, and never a panic or all the memory.

use proptest::prelude::*;
use proptest::sample::Index;
use scenekeep_tests::scratch::{Scratch, files_of, repository};
use serde_json::{Value, json};

use super::project::*;
use super::round_trip::seeded;

/// Converts `x` every way. Whatever is written must itself be readable.
fn survives(project: Project, bytes: &[u8]) {
    let project = project.bytes("x.glb", bytes).placing(&["x.glb", "x.glb"]);
    for (from, to) in [("x.glb", "o.glb"), ("x.glb", "o.obj"), ("x.glb", "o.world"), ("main.world", "o.glb")]
    {
        if let Ok(converted) = project.try_convert(from, to) {
            let again = project.clone().bytes(to, converted.files[0].to_bytes()).try_convert(to, "again.glb");
            assert!(again.is_ok() || to == "o.obj", "{from} to {to}: {again:?}");
        }
    }
}

fn banner() -> Vec<u8> {
    std::fs::read(repository("testdata/courtyard/models/banner.glb")).unwrap()
}

fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.into());
    value
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, member)| pointers(member, &format!("{at}/{key}"), found));
    value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(key, item)| pointers(item, &format!("{at}/{key}"), found));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn cut_or_altered_bytes_never_panic(which in 0..4usize, end: Option<Index>, changes in prop::collection::vec(any::<(Index, u8)>(), 0..4)) {
        let obj = b"mtllib a.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\ns 1\nusemtl a\nf 1/1 2//1 -2 4\nl 1 2 3\np 1\n";
        let record = std::fs::read(repository("testdata/frozen/1/scenes/gate.gltf")).unwrap();
        let mut bytes = [banner(), super::obj_and_fbx::fbx(), obj.into(), record][which].clone();
        for (at, byte) in changes {
            // Changing a digit to a digit gets past the parser.
            let at = at.get_mut(&mut bytes);
            *at = if at.is_ascii_digit() { b'0' + byte % 10 } else { byte };
        }
        bytes.truncate(end.map_or(usize::MAX, |end| end.index(bytes.len())));
        survives(Project::new().bytes("a.mtl", &bytes), &bytes);
    }

    #[test]
    fn altered_values_never_panic(is_ours: bool, changes in prop::collection::vec(any::<(Index, Index)>(), 1..3)) {
        let mut project = Project::new().bytes("banner.glb", banner()).placing(&["banner.glb"]);
        let (mut json, mut places) = (project.gltf(if is_ours { "main.world" } else { "banner.glb" }).json, Vec::new());
        pointers(&json, "", &mut places);
        let values = json!([0, 1, 2, 3, 5121, -1, 0.5, 4294967295u32, u64::MAX, 1e300, null, "MAT3", "{}", [], [0, 0], {}, {"index": 0}]);
        for (place, value) in changes {
            json.pointer_mut(place.get(&places).as_str()).into_iter().for_each(|target| *target = value.get(values.as_array().unwrap()).clone());
        }
        survives(project, json.to_string().as_bytes());
    }
}

/// The problems of a conversion whose memory and time are capped.
fn capped(project: Project, from: &str, to: &str) -> String {
    let scratch = Scratch::with(project.0.iter().map(|(path, bytes)| (path.as_str(), bytes)));
    let output = scratch.capped(&format!("convert {from} {to}")).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert_eq!(files_of(&scratch.path("")).len(), project.0.len());
    String::from_utf8(output.stderr).unwrap()
}

/// `levels` prefabs, each of which places the next ten times. The last has `leaf`.
fn nest(levels: u32, leaf: Value) -> Project {
    let ten = |level: u32| {
        let entities = Vec::from_iter(
            (0..10).map(|at| json!({"id": at.to_string(), "components": {"prefab": {"resource": "next"}}})),
        );
        json!({"resources": {"next": {"path": format!("{}.prefab", level + 1)}}, "entities": entities})
    };
    let last = Project::new().json(&format!("{levels}.prefab"), document("prefab", 99, leaf));
    (0..levels).fold(last, |project, level| {
        project.json(&format!("{level}.prefab"), document("prefab", level, ten(level)))
    })
}

#[test]
fn exploding_nests_are_refused_before_they_are_made() {
    for levels in [7, 40] {
        assert!(capped(nest(levels, json!({})), "0.prefab", "out.glb").contains("the limit `entities`"));
    }
    let crowd = json!({"asset": {"version": "2.0"}, "nodes": vec![json!({}); 10_000]});
    let project =
        nest(3, json!({"entities": [{"id": "a", "components": {"mesh": {"asset": "crowd.gltf"}}}]}))
            .json("crowd.gltf", crowd);
    assert!(capped(project, "0.prefab", "out.glb").contains("the limit `entities`"));
}

#[test]
fn loops_are_refused() {
    let back = json!({"resources": {"top": {"path": "0.prefab"}}, "entities": [{"id": "a", "components": {"prefab": {"resource": "top"}}}]});
    assert!(capped(nest(2, back), "0.prefab", "out.glb").contains("[cycle]"));
    let ring: Vec<_> = (0..50_000).map(|at| json!({"children": [(at + 1) % 50_000]})).collect();
    assert!(
        capped(Project::new().json("a.gltf", triangle(json!({"nodes": ring}))), "a.gltf", "out.obj")
            .contains("[cycle]")
    );
}

#[test]
fn huge_counts_are_refused_before_they_are_believed() {
    let sparse = |count: u64| json!([{"componentType": 5126, "count": count, "type": "VEC3"}]);
    let copies =
        json!([{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}]);
    for changes in [
        json!({"accessors": sparse(u64::MAX)}),
        json!({"accessors": sparse(80_000_000)}),
        json!({"accessors": sparse(100_000), "nodes": copies}),
    ] {
        assert!(
            capped(Project::new().json("a.gltf", triangle(changes)), "a.gltf", "out.obj")
                .contains("the limit `decodedBytes`")
        );
    }
    // A TGA that claims 20,000 by 20,000 pixels.
    let hills = document("terrain", 2, json!({"heightmap": "h.tga"}));
    let world = json!({"resources": {"hills": {"embedded": hills}}, "entities": [{"id": "a", "components": {"terrain": {"resource": "hills"}}}]});
    let project = Project::new().bytes("h.tga", [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 78, 32, 78, 8, 32]);
    assert!(
        capped(project.json("main.world", document("world", 1, world)), "main.world", "out.glb")
            .contains("the limit `decodedBytes`")
    );
}

#[test]
fn a_chain_of_nodes_may_be_deeper_than_the_stack() {
    let chain = (1..30_000).map(|at| json!({"children": [at]})).chain([json!({"mesh": 0})]);
    let mut project = Project::new()
        .json("a.gltf", triangle(json!({"nodes": chain.collect::<Vec<_>>()})))
        .placing(&["a.gltf"]);
    assert_eq!(project.obj("main.world").triangles.len(), 1);
    project.convert("a.gltf", "deep.world");
    assert_eq!(project.obj("deep.world").triangles.len(), 1);
}

#[test]
fn a_raised_limit_ends_in_a_refusal() {
    let descriptor = r#"{"format": "scenekeep.project", "version": 1, "name": "P", "limits": {"entities": 1e18, "depth": 1e6}}"#;
    for (levels, instances, expected) in [
        (10, 10, &["error limit-exceeded"][..]),
        (8, 10, &["error limit-exceeded"]),
        (16, 10, &["error limit-exceeded"]),
        (3000, 1, &[]),
    ] {
        let prefab = |level: u32| {
            let place = |at| json!({"id": format!("e{at}"), "components": {"prefab": {"resource": "p"}}});
            let resources = json!({"p": {"path": format!("{}.prefab", level + 1)}});
            let fields =
                json!({"resources": resources, "entities": Vec::from_iter((0..instances).map(place))});
            (
                format!("{level}.prefab"),
                document("prefab", level, if level == levels { json!({}) } else { fields }).to_string(),
            )
        };
        let scratch = scenekeep_tests::scratch::Scratch::with((0..=levels).map(prefab));
        scratch.write("scenekeep.json", descriptor);
        assert_problems(&scratch.problems("convert 0.prefab out.glb --no-record"), expected);
    }
}
