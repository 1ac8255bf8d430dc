//! Names in OBJ, MTL and GLB files, as `mv`, `check --fix`, `export` and `pack` rewrite them.

use scenekeep::Digest;
use scenekeep_tests::scratch::{Scratch, document, glb};
use serde_json::{Value, json};

const DESCRIPTOR: &str =
    r#"{"format": "scenekeep.project", "version": 1, "name": "Kit", "defaultLevel": "main.world"}"#;

fn level(model: &str) -> String {
    document(
        "world",
        1,
        &format!(r#""entities": [{{"id": "a", "components": {{"mesh": {{"asset": "{model}"}}}}}}]"#),
    )
}

/// Three models that share a texture. The cart has one of its own too.
fn kit() -> Scratch {
    Scratch::with([
        ("scenekeep.json", DESCRIPTOR.into()),
        ("main.world", level("kit/crate.glb").into_bytes()),
        ("kit/crate.glb", glb("Textures/colormap.png")),
        ("kit/barrel.glb", glb("Textures/colormap.png")),
        ("kit/cart.obj", b"mtllib cart.mtl\r\nv 0 0 0\r\n".into()),
        ("kit/cart.mtl", b"newmtl a\r\nmap_Kd Textures/colormap.png\r\nmap_Ks Own/cart.png\r\n".into()),
        ("kit/Textures/colormap.png", b"media".into()),
        ("kit/Own/cart.png", b"media".into()),
    ])
}

fn manifest(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.read("out/scenekeep-manifest.json")).unwrap()
}

#[test]
fn a_kits_shared_texture_moves() {
    let scratch = kit();
    let moved = scratch.json("mv kit/Textures/colormap.png maps/palette.png");
    assert_eq!(moved["rewritten"], json!(["kit/barrel.glb", "kit/cart.mtl", "kit/crate.glb"]));
    assert_eq!(scratch.files()["kit/crate.glb"], glb("../maps/palette.png"));
    assert_eq!(
        scratch.read("kit/cart.mtl"),
        "newmtl a\r\nmap_Kd ../maps/palette.png\r\nmap_Ks Own/cart.png\r\n"
    );
}

#[test]
fn several_models_move_in_one_save_with_their_private_sidecars() {
    let scratch = kit();
    insta::assert_snapshot!(scratch.run("mv kit/crate.glb kit/cart.obj props"));
    assert_eq!(scratch.names("kit"), ["Textures", "barrel.glb"]);
    assert_eq!(scratch.files()["props/crate.glb"], glb("../kit/Textures/colormap.png"));
    for source in [".", "props/cart.obj"] {
        assert_eq!(scratch.problems(&format!("check {source}")), [""; 0]);
    }
}

#[test]
fn one_source_that_cannot_move_stops_them_all() {
    let scratch = kit();
    scratch.write("more/crate.glb", glb("../kit/Textures/colormap.png"));
    scratch.write("kit/old.mtl", b"# caf\xE9\nmap_Kd Own/cart.png\n");
    let before = scratch.files();
    assert_eq!(
        scratch.problems("mv kit/crate.glb more/crate.glb props"),
        ["error destination-exists props/crate.glb"]
    );
    assert_eq!(scratch.problems("mv kit/crate.glb kit/Own/cart.png 木"), ["error unsupported kit/old.mtl"]);
    assert_eq!(scratch.files(), before);
}

#[test]
fn a_checkpoint_follows_a_model_that_was_renamed_and_rewritten() {
    let scratch = kit();
    scratch.json("checkpoint create . before");
    scratch.json("mv kit/crate.glb props/box.glb");
    scratch.json("checkpoint restore . before");
    assert_eq!(scratch.read("main.world"), level("props/box.glb"));
}

/// The kit, with names that worked only on the artist's machine.
fn careless_kit() -> Scratch {
    let scratch = kit();
    scratch.write("kit/cart.obj", "mtllib CART.mtl\n");
    scratch.write("kit/cart.mtl", "map_Kd -s 2 2 Textures\\colormap.png\nmap_Ks C:\\Users\\ann\\wood.png\n");
    scratch.write("kit/crate.glb", glb("Textures\\colormap.png"));
    scratch.write("kit/wood.png", "media");
    let plan =
        json!({"format": "scenekeep.export", "version": 1, "roots": ["kit/cart.obj", "kit/crate.glb"]});
    scratch.write("plan.json", plan.to_string());
    scratch
}

#[track_caller]
fn assert_portable(scratch: &Scratch, folder: &str) {
    assert_eq!(scratch.read(&format!("{folder}kit/cart.obj")), "mtllib cart.mtl\n");
    assert_eq!(
        scratch.read(&format!("{folder}kit/cart.mtl")),
        "map_Kd -s 2 2 Textures/colormap.png\nmap_Ks wood.png\n"
    );
    assert_eq!(scratch.files()[&format!("{folder}kit/crate.glb")], glb("Textures/colormap.png"));
}

#[test]
fn fix_writes_the_names_that_were_found() {
    let scratch = careless_kit();
    assert_eq!(scratch.json("check plan.json --fix")["mended"].as_array().unwrap().len(), 4);
    assert_portable(&scratch, "");
    assert_eq!(scratch.problems("check plan.json"), [""; 0]);
}

#[test]
fn every_output_ships_portable_names_and_no_machine_path() {
    let scratch = careless_kit();
    for line in [
        "export plan.json out",
        "export plan.json a.zip",
        "pack plan.json a.skpack",
        "unpack a.skpack unpacked",
    ] {
        scratch.json(line);
    }
    assert_portable(&scratch, "out/");
    assert_portable(&scratch, "unpacked/");
    assert_eq!(
        scratch.json("export plan.json b.zip")["manifest"],
        scratch.json("export plan.json again")["manifest"]
    );
    assert!(!manifest(&scratch).to_string().contains("resolved"));
    assert_eq!(scratch.problems("verify out"), [""; 0]);
}

#[test]
fn an_absent_machine_path_ships_as_its_base_name() {
    let gone = r"C:\Users\ann\gone.png";
    let plan =
        json!({"format": "scenekeep.export", "version": 1, "roots": ["a.obj"], "absent": [gone, "null"]});
    let library = format!("map_Kd {gone}\nmap_Ks null\n");
    let scratch =
        Scratch::with([("plan.json", &*plan.to_string()), ("a.obj", "mtllib a.mtl"), ("a.mtl", &library)]);
    scratch.json("export plan.json out");
    assert_eq!(scratch.read("out/a.mtl"), "map_Kd gone.png\nmap_Ks null\n");
    assert_eq!(manifest(&scratch)["absent"], json!(["gone.png", "null"]));
}

#[test]
fn a_name_that_cannot_be_written_ships_as_it_is_unless_it_is_absolute() {
    let library = b"map_Kd ann\\caf\xE9.png\n";
    let scratch =
        Scratch::with([("a.obj", &b"mtllib a.mtl"[..]), ("a.mtl", library), ("cafe\u{301}.png", b"media")]);
    scratch.json("export a.obj out");
    assert_eq!(scratch.files()["out/a.mtl"], library);
    assert_eq!(manifest(&scratch)["files"][0]["resolved"], json!({"ann\\café.png": "cafe\u{301}.png"}));
    assert_eq!(scratch.problems("check out"), [""; 0]);

    scratch.write("a.mtl", b"map_Kd C:\\ann\\caf\xE9.png\n");
    let problems = scratch.problems("export a.obj again");
    assert!(problems.iter().any(|problem| problem.starts_with("error unsupported")), "{problems:?}");
    assert!(!scratch.path("again").exists());
}

#[test]
fn a_manifest_that_records_a_name_in_full_is_still_read() {
    let (name, library) = (r"D:\maps\old.png", r"map_Kd D:\maps\old.png");
    let file = |path: &str, bytes: &str| json!({"path": path, "size": bytes.len(), "sha256": Digest::of(bytes.as_bytes())});
    let mut files = [file("a.mtl", library), file("maps/old.png", "media")];
    files[0]["resolved"] = json!({name: "maps/old.png"});
    files[0]["dependencies"] = json!(["maps/old.png"]);
    let stored =
        json!({"format": "scenekeep.manifest", "version": 1, "roots": ["a.mtl"], "files": files}).to_string();
    let scratch =
        Scratch::with([("scenekeep-manifest.json", &*stored), ("a.mtl", library), ("maps/old.png", "media")]);
    assert_eq!(scratch.problems("verify ."), [""; 0]);
}
