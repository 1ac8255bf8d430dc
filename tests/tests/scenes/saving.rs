//! Converting onto a document is a save, and a three-way merge.

use scenekeep::scene::{self, ConvertInput, Format, Output, Settings};
use scenekeep::{HostPath, Options};
use scenekeep_tests::scratch::{Scratch, repository};
use scenekeep_tests::simulator::{MOMENT, Profile, ROOT, SaveTrial, Search, SimDisk};
use serde_json::{Value, json};

use super::project::*;

const DESCRIPTOR: &str = r#"{"format": "scenekeep.project", "version": 1, "name": "P"}"#;

/// In a layout that is not the canonical one.
const WORLD: &str = r#"{"format":"scenekeep.world","version":1,"id":"00000000-0000-4000-8000-000000000001","entities":[
	{"id":"crate","name":"Crate","components":{"transform":{"translation":[1.50,0,0]},"script":{"asset":"a.lua"}}},
	{"id":"barrel","name":"Barrel","components":{"quest":{"seed":18446744073709551615}}},
	{"id":"gate","name":"Gate"},
	{"id":"well","name":"Well","components":{"script":{"asset":"a.lua"}}}
]}
"#;

/// A project in `p`, whose level has been exported to `out.gltf` beside it.
struct Trip(Scratch);

impl Trip {
    fn new() -> Self {
        let scratch =
            Scratch::with([("p/scenekeep.json", DESCRIPTOR), ("p/main.world", WORLD), ("p/a.lua", "")]);
        assert_problems(&scratch.problems("convert p/main.world out.gltf"), &[]);
        Self(scratch)
    }

    /// Writes `back.gltf`: the export, edited.
    fn edit(&self, edit: impl FnOnce(&mut Value)) {
        let mut gltf = serde_json::from_str(&self.0.read("out.gltf")).unwrap();
        edit(&mut gltf);
        self.0.write("back.gltf", gltf.to_string());
    }

    fn send(&self, edit: impl FnOnce(&mut Value)) -> Value {
        self.edit(edit);
        self.0.json("convert back.gltf p/main.world --overwrite")
    }

    /// Asserts that `back.gltf` is refused for `cause`, and that no file changes.
    #[track_caller]
    fn assert_refused(&self, code: &str, cause: &str) {
        let before = self.0.files();
        let result = self.0.json("convert back.gltf p/main.world --overwrite");
        let error =
            &result["problems"].as_array().unwrap().iter().find(|problem| problem["severity"] == "error");
        let error = error.unwrap_or_else(|| panic!("{result}"));
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(cause), "{error}");
        assert!(self.0.files() == before);
    }

    fn world(&self) -> String {
        self.0.read("p/main.world")
    }

    fn entities(&self, path: &str) -> Vec<Value> {
        serde_json::from_value(serde_json::from_str::<Value>(&self.0.read(path)).unwrap()["entities"].take())
            .unwrap()
    }

    fn ids(&self) -> Vec<String> {
        self.entities("p/main.world").iter().map(|entity| entity["id"].as_str().unwrap().into()).collect()
    }
}

fn move_crate(gltf: &mut Value, x: f64) {
    gltf["nodes"][0]["translation"] = json!([x, 0, 0]);
}

fn add_node(gltf: &mut Value, node: Value) {
    let index = gltf["nodes"].as_array().unwrap().len();
    gltf["nodes"].as_array_mut().unwrap().push(node);
    gltf["scenes"][0]["nodes"].as_array_mut().unwrap().push(json!(index));
}

fn duplicate_crate(gltf: &mut Value, z: f64) {
    let copy = patched(gltf["nodes"][0].clone(), json!({"name": "Crate.001", "translation": [0, 0, z]}));
    add_node(gltf, copy);
}

/// Deletes the nodes after the first `count`.
fn keep(gltf: &mut Value, count: usize) {
    gltf["nodes"].as_array_mut().unwrap().truncate(count);
    gltf["scenes"][0]["nodes"].as_array_mut().unwrap().truncate(count);
}

/// Makes the scene's record one that does not list the entities.
fn unlist(gltf: &mut Value) {
    let record = &mut gltf["scenes"][0]["extras"]["scenekeep"];
    let parsed = serde_json::from_str(record.as_str().unwrap()).unwrap();
    *record = json!(patched(parsed, json!({"entities": null})).to_string());
}

#[test]
fn an_untouched_trip_changes_no_byte_and_saves_nothing() {
    let trip = Trip::new();
    trip.0.replace("p/main.world", r#""name":"Gate""#, r#""name":"Door""#);
    let before = trip.world();
    assert_eq!(trip.send(|_| {})["changes"]["checkpoint"], Value::Null);
    assert_eq!(
        (trip.world(), trip.0.names("p")),
        (before, ["a.lua", "main.world", "scenekeep.json"].map(String::from).into())
    );
}

#[test]
fn both_sides_edits_survive_in_the_documents_layout_with_a_backup_and_a_checkpoint() {
    let trip = Trip::new();
    trip.0.replace("p/main.world", r#""name":"Crate""#, r#""name":"Box""#);
    trip.0.replace("p/main.world", r#"{"id":"gate","name":"Gate"}"#, r#"{"id":"later"}"#);
    trip.0.write("p/main.world.bak", WORLD);
    let before = trip.world();
    trip.edit(|gltf| {
        move_crate(gltf, 7.0);
        keep(gltf, 3);
    });
    let printed = trip.0.run("convert back.gltf p/main.world --overwrite");
    assert!(
        printed.contains(
            "\nchanged crate: /components/transform/translation\nremoved well\nSaved p/main.world."
        ),
        "{printed}"
    );
    let well = ",\n\t{\"id\":\"well\",\"name\":\"Well\",\"components\":{\"script\":{\"asset\":\"a.lua\"}}}";
    assert_eq!(trip.world(), before.replace("1.50", "7").replace(well, ""));
    assert_eq!(trip.0.read("p/main.world.bak"), before);

    let checkpoint = trip.0.json("checkpoint list p")["checkpoints"][0]["id"].take();
    trip.0.json(&format!("checkpoint restore p {}", checkpoint.as_str().unwrap()));
    assert_eq!(trip.world(), before);
}

#[test]
fn a_true_conflict_changes_nothing() {
    let trip = Trip::new();
    trip.0.replace("p/main.world", "1.50", "3");
    trip.edit(|gltf| move_crate(gltf, 7.0));
    trip.assert_refused("conflict", "the document has [3,0,0], and the input has [7,0,0]");

    trip.0.replace("p/main.world", r#""Well""#, r#""Deep well""#);
    trip.edit(|gltf| keep(gltf, 3));
    trip.assert_refused("conflict", "the entity `well`");
}

#[test]
fn changes_that_are_invalid_only_together_change_nothing() {
    let trip = Trip::new();
    trip.0.replace("p/main.world", r#"{"id":"gate","#, r#"{"id":"gate","parent":"well","#);
    trip.edit(|gltf| keep(gltf, 3));
    trip.assert_refused("malformed", "well");
}

#[test]
fn files_that_were_moved_since_stay_moved_for_deleted_and_duplicated_entities_too() {
    let trip = Trip::new();
    for line in ["mv p/a.lua p/scripts/b.lua", "mv p/main.world p/levels/first.world"] {
        assert_problems(&trip.0.problems(line), &[]);
    }
    trip.edit(|gltf| {
        keep(gltf, 3);
        duplicate_crate(gltf, 2.0);
    });
    assert_problems(&trip.0.problems("convert back.gltf p/levels/first.world --overwrite"), &[]);
    let scripts = trip
        .entities("p/levels/first.world")
        .into_iter()
        .map(|mut entity| entity["components"]["script"]["asset"].take());
    assert_eq!(Value::from_iter(scripts), json!(["../scripts/b.lua", "../scripts/b.lua", null, null]));
}

#[test]
fn a_duplicate_keeps_its_file_when_the_original_was_given_another() {
    let trip = Trip::new();
    trip.0.write("p/other.lua", "");
    trip.0.replace("p/main.world", "a.lua", "other.lua");
    assert_eq!(trip.send(|gltf| duplicate_crate(gltf, 2.0))["ok"], true);
    assert_eq!(trip.entities("p/main.world")[1]["components"]["script"]["asset"], "a.lua");
}

#[test]
fn a_record_that_lists_no_entities_keeps_whatever_might_be_newer() {
    let trip = Trip::new();
    trip.0.replace("p/main.world", r#"{"id":"gate","#, r#"{"id":"later"},{"id":"gate","#);
    let result = trip.send(|gltf| {
        unlist(gltf);
        move_crate(gltf, 7.0);
        keep(gltf, 3);
    });
    assert!(result["problems"][0]["message"].as_str().unwrap().ends_with("are kept: `later`, `well`"));
    assert_eq!(trip.ids(), ["crate", "barrel", "later", "gate", "well"]);
    assert!(trip.world().contains("[7,0,0]"));
}

#[test]
fn the_first_record_format_merges_into_its_world() {
    let sample = |name| std::fs::read(repository("testdata/frozen/1/scenes").join(name)).unwrap();
    let scratch = Scratch::with(["gate.glb", "gate.world"].map(|name| (name, sample(name))));
    scratch.replace("gate.world", "\n  \"entities\": [", "\n  \"entities\": [{\"id\": \"later\"},");
    let before = scratch.read("gate.world");
    assert_problems(&scratch.problems("convert gate.glb gate.world --overwrite"), &["warning not-carried"]);
    assert_eq!(scratch.read("gate.world"), before);
}

#[test]
fn an_input_that_is_no_export_of_the_document_is_refused() {
    let trip = Trip::new();
    trip.edit(|gltf| gltf["scenes"][0]["extras"] = json!({}));
    trip.assert_refused("destination-exists", "has no record");
    trip.edit(|gltf| keep(gltf, 1));
    trip.assert_refused("destination-exists", "(3 of 4)");

    trip.0.write("p/other.world", document("world", 2, json!({"entities": [{"id": "tree"}]})).to_string());
    trip.0.json("convert p/other.world other.gltf");
    let other: Value = serde_json::from_str(&trip.0.read("other.gltf")).unwrap();
    trip.edit(|gltf| gltf["scenes"][0]["extras"] = other["scenes"][0]["extras"].clone());
    trip.assert_refused("id-mismatch", "the record of another document, `other.world`");
    for change in [unlist, |_: &mut Value| {}] {
        trip.edit(|gltf| {
            change(gltf);
            add_node(gltf, other["nodes"][0].clone());
        });
        trip.assert_refused("id-mismatch", "mixes exports: the node `tree`");
    }
    for line in [
        "convert p/other.world p/main.world --overwrite",
        "convert p/other.world p/main.world --to glb --force",
    ] {
        assert_problems(&trip.0.problems(line), &["error destination-exists"]);
    }
    assert_eq!(trip.world(), WORLD);
}

#[test]
fn force_replaces_the_document_but_for_its_id_and_keeps_a_copy() {
    let trip = Trip::new();
    trip.0.write(
        "p/plain.gltf",
        json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "A"}]})
            .to_string(),
    );
    let changes = trip.0.json("convert p/plain.gltf p/main.world --force")["changes"].take();
    assert_eq!(
        (&changes["added"], &changes["removed"]),
        (&json!(["a"]), &json!(["crate", "barrel", "gate", "well"]))
    );
    assert!(trip.world().contains("000000000001"));
    assert_eq!(trip.0.read("p/main.world.bak"), WORLD);

    trip.0.write("p/main.world", "<<<<<<< only here");
    trip.edit(|_| {});
    trip.assert_refused("malformed", "no document that can be read");
    let checkpoint = trip.0.json("convert back.gltf p/main.world --force")["changes"]["checkpoint"].take();
    assert_eq!(trip.ids(), ["crate", "barrel", "gate", "well"]);
    trip.0.json(&format!("checkpoint restore p {}", checkpoint.as_str().unwrap()));
    assert_eq!(trip.world(), "<<<<<<< only here");

    trip.0.write("p/main.world", WORLD.replace("\"version\":1", "\"version\":2"));
    assert_problems(&trip.0.problems("convert back.gltf p/main.world --force"), &["error newer-format"]);
}

#[test]
fn one_duplicate_gets_another_id_on_each_branch() {
    let trip = Trip::new();
    let ids = [(); 2].map(|()| {
        trip.0.write("p/main.world", WORLD);
        trip.send(|gltf| duplicate_crate(gltf, 2.0));
        trip.ids().remove(1)
    });
    assert!(ids[0] != ids[1] && ids.iter().all(|id| id.starts_with("crate-")), "{ids:?}");
}

#[test]
fn one_scene_is_sent_back_again_and_again() {
    let trip = Trip::new();
    let send = |x, z| {
        trip.send(|gltf| {
            move_crate(gltf, x);
            duplicate_crate(gltf, z);
        })
    };
    send(7.0, 2.0);
    let ids = trip.ids();
    assert_eq!(send(7.0, 2.0)["changes"]["checkpoint"], Value::Null);
    trip.0.replace("p/main.world", r#""name":"Crate.001""#, r#""name":"Crate.001","visible":false"#);
    assert_eq!(send(8.0, 3.0)["problems"], json!([]));
    let entities = trip.entities("p/main.world");
    let places = [0, 1].map(|at| entities[at]["components"]["transform"]["translation"].clone());
    assert_eq!(
        (trip.ids(), places, &entities[1]["visible"]),
        (ids, [json!([8, 0, 0]), json!([0, 0, 3])], &json!(false))
    );

    // This may be a fresh import of the export, so what was sent before stays.
    let before = trip.world();
    let result = trip.send(|gltf| gltf["nodes"][2]["name"] = json!("Door"));
    assert!(
        result["problems"][0]["message"]
            .as_str()
            .unwrap()
            .contains("the document keeps them: `crate`, `crate-")
    );
    assert_eq!(trip.world(), before.replace("\"Gate\"", "\"Door\""));

    send(8.0, 3.0);
    trip.0.replace("p/main.world", "[8,0,0]", "[5,0,0]");
    trip.edit(|gltf| move_crate(gltf, 9.0));
    trip.assert_refused("conflict", "the entity `crate`");
}

#[test]
fn the_record_holds_no_machine_path_and_the_document_keeps_its_own() {
    let trip = Trip::new();
    let root = scenekeep::host_path(trip.0.path("p")).unwrap();
    trip.0.replace("p/main.world", "a.lua", &format!("{root}/a.lua"));
    trip.0.replace("p/main.world", "\"a.lua", r#""C:\\Users\\somebody\\b.lua"#);
    let before = trip.world();
    trip.0.json("convert p/main.world out.gltf --overwrite");
    let gltf = trip.0.read("out.gltf");
    assert!(!gltf.contains(root.as_str()) && !gltf.contains("somebody") && gltf.contains("b.lua"));
    assert_eq!(trip.send(|gltf| move_crate(gltf, 7.0))["ok"], true);
    assert_eq!(trip.world(), before.replace("1.50", "7"));
}

#[test]
fn a_level_in_its_projects_top_folder_is_not_rebased_by_where_the_input_lies() {
    let trip = Trip::new();
    assert_problems(&trip.0.problems("convert out.gltf p/copy.world"), &[]);
    assert_eq!(trip.entities("p/copy.world"), trip.entities("p/main.world"));
}

#[test]
fn the_saves_survive_crashes_and_failures() {
    let trip = Trip::new();
    let model = triangle(json!({"buffers": [{"uri": "model.bin", "byteLength": 48}]}));
    // The new mesh becomes a file of its own, in the same save.
    trip.edit(|gltf| {
        move_crate(gltf, 7.0);
        for list in ["meshes", "accessors", "bufferViews", "buffers"] {
            gltf[list] = model[list].clone();
        }
        add_node(gltf, json!({"name": "Ramp", "mesh": 0}));
    });
    let model = model.to_string();
    let files = [
        ("scenekeep.json", DESCRIPTOR),
        ("main.world", WORLD),
        ("a.lua", ""),
        ("back.gltf", &trip.0.read("back.gltf")),
        ("model.gltf", &model),
        ("model.bin", &"\0".repeat(52)),
    ]
    .map(|(path, text)| (path, text.to_owned()));
    for (from, to, format) in
        [("back.gltf", "main.world", Format::World), ("model.gltf", "model.gltf", Format::Gltf)]
    {
        for profile in Profile::ALL {
            let save = || {
                let (input, output) = (HostPath::new(ROOT).join(from), HostPath::new(ROOT).join(to));
                scene::convert(
                    ConvertInput::File(input),
                    Output::Overwrite(output),
                    Settings::new(format),
                    Options::default(),
                    MOMENT,
                )
            };
            let trial = SaveTrial::new(SimDisk::new(profile, files.clone()), save);
            assert!(trial.saved().contains_key(&format!("{to}.bak")));
            let mut tally = trial
                .crashes(Search::seeded(3, 1), 0)
                .unwrap_or_else(|why| panic!("{to}, {profile:?}: {why}"));
            if profile == Profile::ALL[0] {
                tally += trial.failures(Search::seeded(2, 1)).unwrap_or_else(|why| panic!("{to}: {why}"));
            }
            println!("converting onto {to}, {profile:?}: {tally}, none lost");
        }
    }
}
