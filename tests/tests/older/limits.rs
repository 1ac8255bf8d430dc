//! Each limit passes at its edge, and one past it is refused by name, under a cap on memory.

use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Limit, Limits, Options, Workspace};
use scenekeep_tests::scratch::{Scratch, document};
use serde_json::{Value, json};

use super::models::x;

fn limit(scratch: &Scratch, key: &str, value: u64) {
    let descriptor =
        json!({"format": "scenekeep.project", "version": 1, "name": "Edge", "limits": {key: value}});
    scratch.write("scenekeep.json", descriptor.to_string());
}

fn problems(scratch: &Scratch, line: &str) -> Vec<Value> {
    let output = scratch.capped(line).arg("--json").output().unwrap();
    let object: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    object["problems"].as_array().unwrap().clone()
}

#[track_caller]
fn passes(scratch: &Scratch, line: &str) {
    assert_eq!(problems(scratch, line), [Value::Null; 0], "{line}");
}

#[track_caller]
fn refused(scratch: &Scratch, line: &str, words: &str) {
    let problems = problems(scratch, line);
    let names_it = |problem: &Value| {
        problem["code"] == "limit-exceeded" && problem["message"].as_str().unwrap().contains(words)
    };
    assert!(problems.iter().any(names_it), "{line} is not refused for {words}: {problems:?}");
}

/// `line` needs `key` to be `amount`. With one less, it changes no file.
#[track_caller]
fn edge(scratch: &Scratch, line: &str, key: &str, amount: usize) {
    limit(scratch, key, amount as u64 - 1);
    let before = scratch.files();
    refused(scratch, line, &format!("`{key}`"));
    assert!(scratch.files() == before, "{line} wrote something");
    limit(scratch, key, amount as u64);
    passes(scratch, line);
}

fn material(number: u32, parent: &str) -> String {
    document("material", number, &format!(r#""parent": "p", "resources": {{"p": {{"path": "{parent}"}}}}"#))
}

#[test]
fn the_defaults_are_the_documented_ones() {
    let expected =
        [200_000, 512 << 20, 2 << 30, 1_000_000, 64 << 30, 1 << 40, 256, 5_000_000, 2 << 30, 1024, 256 << 20];
    assert_eq!(Vec::from_iter(Limit::ALL.iter().map(|limit| Limits::default().get(*limit))), expected);
}

#[test]
fn an_export_holds_to_each_of_its_limits() {
    let (child, parent) =
        (material(1, "b.material"), document("material", 2, r#""textures": {"a": "a.png"}"#));
    let both = child.len() + parent.len();
    let edges = [
        ("documents", 2),
        ("documentBytes", child.len()),
        ("workspaceBytes", both),
        ("files", 3),
        ("fileBytes", 1000),
        ("totalBytes", both + 1000),
        ("depth", 2),
    ];
    for (key, amount) in edges {
        let scratch =
            Scratch::with([("a.material", &child), ("b.material", &parent), ("a.png", &"x".repeat(1000))]);
        edge(&scratch, "export a.material out", key, amount);
        // A plan's limits win over the descriptor's.
        let plan = json!({"format": "scenekeep.export", "version": 1, "roots": ["a.material"], "limits": {key: amount - 1}});
        scratch.write("plan.json", plan.to_string());
        refused(&scratch, "check plan.json", &format!("`{key}`"));
    }
}

#[test]
fn an_edit_holds_to_each_of_its_limits() {
    let (old, new) = (document("material", 1, ""), document("material", 2, r#""name": "A longer one""#));
    let create = json!({"path": "b.material", "revision": 0, "source": new});
    let grow = json!({"path": "a.material", "patch": [{"op": "replace", "path": "/version", "value": 1.0}]});
    let paint = json!({"path": "a.png", "bytes": "AAAA"});
    for (key, amount, change) in [
        ("documents", 2, &create),
        ("documentBytes", new.len(), &create),
        ("documentBytes", old.len() + ".0".len(), &grow),
        ("workspaceBytes", old.len() + new.len(), &create),
        ("decodedBytes", 1000, &paint),
    ] {
        let edits =
            json!({"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": [change]})
                .to_string();
        let scratch =
            Scratch::with([("a.material", &old), ("edits.json", &edits), ("a.png", &"x".repeat(1000))]);
        edge(&scratch, "edit a.material edits.json", key, amount);
    }
}

#[test]
fn entities_are_counted_with_prefabs_and_models_expanded() {
    let placing = |component: Value| json!([{"id": "a", "components": component}, {"id": "b", "components": component}]);
    let world = format!(
        r#""resources": {{"p": {{"path": "a.prefab"}}}}, "entities": {}"#,
        placing(json!({"prefab": {"resource": "p"}}))
    );
    let scratch = Scratch::with([
        ("main.world", document("world", 1, &world)),
        ("a.prefab", document("prefab", 2, &format!(r#""entities": {}"#, placing(json!({}))))),
        ("a.gltf", json!({"asset": {"version": "2.0"}, "nodes": [{}, {}, {}]}).to_string()),
    ]);
    edge(&scratch, "convert main.world 1.glb", "entities", 2 + 2 * 2);
    edge(&scratch, "convert a.gltf 2.world", "entities", 3);
    scratch.write(
        "a.prefab",
        document("prefab", 2, &format!(r#""entities": {}"#, placing(json!({"mesh": {"asset": "a.gltf"}})))),
    );
    edge(&scratch, "convert main.world 3.glb", "entities", 2 + 2 * 2 * (1 + 3));
}

#[test]
fn decoded_bytes_hold_for_an_accessor_an_image_and_a_compressed_model() {
    let accessors = json!([{"componentType": 5126, "count": 10_000, "type": "VEC3"}]);
    // 100 by 100 grey pixels, each row of which is one run.
    let tga = [&[0, 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100, 0, 100, 0, 8, 32][..], &[128 + 99, 7].repeat(100)]
        .concat();
    let names = ["a.tga".into()];
    let hills = r#""resources": {"t": {"path": "a.terrain"}}, "entities": [{"id": "a", "components": {"terrain": {"resource": "t"}}}]"#;
    let scratch = Scratch::with([
        ("a.gltf", json!({"asset": {"version": "2.0"}, "accessors": accessors}).to_string().into_bytes()),
        ("a.terrain", document("terrain", 1, r#""heightmap": "a.tga""#).into()),
        ("a.world", document("world", 2, hills).into()),
        ("a.tga", tga),
        ("a.x", x("tzip", &names)),
    ]);
    edge(&scratch, "convert a.gltf 1.glb", "decodedBytes", 10_000 * 3 * size_of::<f64>());
    // Each pixel of a heightmap becomes a vertex and two triangles.
    edge(&scratch, "convert a.world 2.glb", "decodedBytes", 100 * 100 * (32 + 2 * 12));
    edge(&scratch, "check a.x", "decodedBytes", x("txt ", &names).len() - 16);
}

#[test]
fn a_compressed_model_that_claims_gigabytes_costs_nothing() {
    let claiming = |blocks| [&b"xof 0303bzip0032\0\0\0\0"[..], &b"\0\x80\x02\0CK".repeat(blocks)].concat();
    let scratch = Scratch::with([("at.x", claiming(1 << 16)), ("past.x", claiming((1 << 16) + 1))]);
    assert_eq!(problems(&scratch, "check at.x")[0]["code"], "malformed");
    refused(&scratch, "check past.x", "`decodedBytes`");
}

#[test]
fn the_history_keeps_exactly_what_fits() {
    let history = |key: &str, value: u64, edits: u32| {
        let scratch = Scratch::with([("a.material", document("material", 1, ""))]);
        limit(&scratch, key, value);
        let mut workspace = Workspace::open(scratch.path("a.material"), Options::default()).unwrap();
        for shade in 0..edits {
            let source = document("material", 1, &format!(r#""name": "{shade:04}""#));
            workspace
                .edit(Transaction::new("Paint").with(Change::bytes("a.material".parse().unwrap(), source)))
                .unwrap();
        }
        (workspace.history().undo_labels().len(), workspace.history().bytes())
    };
    assert_eq!([1024, 1025].map(|edits| history("depth", 1, edits).0), [1024; 2]);
    let (_, bytes) = history("historyEntries", 3, 3);
    assert_eq!([3, 2].map(|most| history("historyEntries", most, 3).0), [3, 2]);
    assert_eq!([bytes, bytes - 1].map(|most| history("historyBytes", most, 3).0), [3, 2]);
}

#[test]
fn dependencies_go_256_deep_by_default() {
    let scratch = Scratch::with(
        (0..257).map(|at| (format!("{at}.material"), material(at, &format!("{}.material", at + 1)))),
    );
    scratch.write("257.material", document("material", 257, ""));
    passes(&scratch, "check 1.material");
    refused(&scratch, "check 0.material", "`depth`");
}

#[test]
fn json_nests_128_deep() {
    let nested = |depth: usize| {
        document("world", 1, &format!(r#""data": {}{}"#, "[".repeat(depth - 1), "]".repeat(depth - 1)))
    };
    let scratch = Scratch::with([
        ("at.world", nested(128)),
        ("past.world", nested(129)),
        ("far.world", nested(1_000_000)),
    ]);
    passes(&scratch, "export at.world out");
    refused(&scratch, "check past.world", "128 deep");
    refused(&scratch, "check far.world", "128 deep");
}

/// The files are sparse, so they take no room.
#[test]
#[cfg(target_os = "linux")]
fn the_default_sizes_are_refused_without_being_read() {
    let scratch = Scratch::with([(
        "plan.json",
        r#"{"format": "scenekeep.export", "version": 1, "roots": [], "files": ["*.bin"]}"#,
    )]);
    let sized =
        |name: &str, size: u64| std::fs::File::create(scratch.path(name)).unwrap().set_len(size).unwrap();
    (0..16).for_each(|at| sized(&format!("{at}.bin"), 64 << 30));
    passes(&scratch, "check plan.json");
    sized("more.bin", 1);
    refused(&scratch, "check plan.json", "`totalBytes`");
    sized("0.bin", (64 << 30) + 1);
    refused(&scratch, "check plan.json", "`fileBytes`");
    for name in ["a.world", "a.json", "a.obj", "a.b3d"] {
        sized(name, (512 << 20) + 1);
        refused(&scratch, &format!("check {name}"), "`documentBytes`");
    }
}
