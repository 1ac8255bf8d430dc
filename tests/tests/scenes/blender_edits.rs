//! An artist's edits in Blender, read back. The edits are made to the glTF's JSON, as Blender would make them.

use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

use super::project::*;

const BLENDER: &str = "Khronos glTF Blender I/O v5.0.21";
const POSITIONS: [f32; 12] = [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.];
const UVS: [f32; 8] = [0., 0., 1., 0., 1., 1., 0., 1.];

/// A project in `p` whose level has been exported, and the glTF that will be sent back.
struct Trip {
    scratch: Scratch,
    entities: Value,
    gltf: Value,
}

/// Gives `gltf` the mesh `name`, with its numbers in a file of their own, and returns its index.
fn add_mesh(scratch: &Scratch, gltf: &mut Value, name: &str, lists: [&[f32]; 2], indices: [u32; 6]) -> usize {
    let bytes =
        [floats(lists[0]), floats(lists[1]), indices.iter().flat_map(|index| index.to_le_bytes()).collect()];
    scratch.write(&format!("p/{name}.bin"), bytes.concat());
    let buffer =
        push(gltf, "buffers", json!({"uri": format!("{name}.bin"), "byteLength": bytes.concat().len()}));
    let (mut offset, mut accessors) = (0, Vec::new());
    for (bytes, (kind, width, code)) in
        bytes.iter().zip([("VEC3", 3, 5126), ("VEC2", 2, 5126), ("SCALAR", 1, 5125)])
    {
        let view = push(
            gltf,
            "bufferViews",
            json!({"buffer": buffer, "byteOffset": offset, "byteLength": bytes.len()}),
        );
        let accessor = json!({"bufferView": view, "componentType": code, "count": bytes.len() / 4 / width, "type": kind});
        let bounds = if width == 3 { json!({"min": [0, 0, 0], "max": [1, 1, 1]}) } else { json!({}) };
        accessors.push(push(gltf, "accessors", patched(accessor, bounds)));
        offset += bytes.len();
    }
    let attributes = json!({"POSITION": accessors[0], "TEXCOORD_0": accessors[1]});
    push(
        gltf,
        "meshes",
        json!({"name": name, "primitives": [{"attributes": attributes, "indices": accessors[2], "material": 0}]}),
    )
}

fn push(holder: &mut Value, list: &str, item: Value) -> usize {
    let mut items = holder[list].as_array().cloned().unwrap_or_default();
    items.push(item);
    holder[list] = items.into();
    holder[list].as_array().unwrap().len() - 1
}

fn merge(target: &mut Value, patch: Value) {
    *target = patched(target.take(), patch);
}

impl Trip {
    /// The entities can draw `quad.gltf`, which has a texture, or `pair.gltf`, which has that mesh twice. They can use
    /// the materials `red`, `blue` and `glow`, and the prefabs `lamp` and `bench`.
    fn new(entities: Value) -> Self {
        let material = |number, name, color| {
            document("material", number, json!({"name": name, "values": {"baseColor": color}}))
        };
        let prefab =
            |number, entities| json!({"embedded": document("prefab", number, json!({"entities": entities}))});
        let resources = json!({
            "red": {"path": "red.material"}, "blue": {"embedded": material(3, "Blue", [0, 0, 1, 1])},
            "glow": {"embedded": document("material", 6, json!({"name": "Glow", "engineShader": "unlit"}))},
            "lamp": prefab(4, json!([quad("post"), {"id": "bulb", "components": {"light": {"range": 4}}}])),
            "bench": prefab(5, json!([quad("seat")])),
        });
        let scratch = Scratch::with([
            (
                "p/scenekeep.json",
                json!({"format": "scenekeep.project", "version": 1, "name": "P"}).to_string(),
            ),
            ("p/red.material", material(2, "Red", [1, 0, 0, 1]).to_string()),
            (
                "p/main.world",
                document("world", 1, json!({"resources": resources, "entities": entities})).to_string(),
            ),
        ]);
        let mut model = json!({
            "asset": {"version": "2.0"}, "nodes": [{"name": "Quad", "mesh": 0, "translation": [0, 1, 0]}],
            "materials": [{"name": "Wood", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}], "images": [{"uri": "wood.png"}],
        });
        add_mesh(&scratch, &mut model, "quad", [&POSITIONS, &UVS], [0, 1, 2, 0, 2, 3]);
        scratch.write("p/wood.png", PNG);
        scratch.write("p/quad.gltf", model.to_string());
        push(&mut model, "nodes", json!({"name": "Other", "mesh": 0}));
        scratch.write("p/pair.gltf", model.to_string());
        let mut problems = scratch.problems("convert p/main.world p/out.gltf");
        problems.retain(|problem| !problem.contains("castsShadow"));
        assert_problems(&problems, &[]);
        let mut gltf: Value = serde_json::from_str(&scratch.read("p/out.gltf")).unwrap();
        gltf["asset"]["generator"] = json!(BLENDER);
        Self { scratch, entities, gltf }
    }

    fn through_extension(mut self) -> Self {
        self.gltf["asset"]["extras"] = json!({"scenekeepSession": "1"});
        self
    }

    fn index(&self, name: &str) -> usize {
        self.gltf["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap()
    }

    fn node(&mut self, name: &str) -> &mut Value {
        let index = self.index(name);
        &mut self.gltf["nodes"][index]
    }

    /// The node that a click on an entity selects.
    fn clicked(&mut self, name: &str) -> &mut Value {
        let index = self.node(name)["children"].as_array().unwrap().last().unwrap().as_u64().unwrap();
        &mut self.gltf["nodes"][index as usize]
    }

    fn add(&mut self, parent: Option<&str>, node: Value) {
        let index = json!(push(&mut self.gltf, "nodes", node));
        match parent {
            Some(parent) => push(self.node(parent), "children", index),
            None => push(&mut self.gltf["scenes"][0], "nodes", index),
        };
    }

    /// Takes the clicked node out of the scene.
    fn take(&mut self, name: &str) -> Value {
        let node = self.clicked(name).clone();
        self.node(name)["children"].as_array_mut().unwrap().pop();
        node
    }

    fn reshape(&mut self, name: &str, lists: [&[f32]; 2], indices: [u32; 6]) {
        self.clicked(name)["mesh"] = json!(add_mesh(&self.scratch, &mut self.gltf, "sent", lists, indices));
    }

    fn light(&mut self, index: usize) -> &mut Value {
        &mut self.gltf["extensions"]["KHR_lights_punctual"]["lights"][index]
    }

    fn send(&self) -> (Value, Vec<String>) {
        self.scratch.write("p/back.gltf", self.gltf.to_string());
        let result = self.scratch.json("convert p/back.gltf p/main.world --overwrite");
        let problems = result["problems"]
            .as_array()
            .unwrap()
            .iter()
            .map(|problem| format!("{} {}", problem["severity"], problem["message"]));
        (
            serde_json::from_str::<Value>(&self.scratch.read("p/main.world")).unwrap()["entities"].take(),
            problems.collect(),
        )
    }

    /// Sends it, and asserts that each entity has its patch in `changes` and no other, and that there are these problems.
    /// An entity that was added is under its name.
    #[track_caller]
    fn check(&self, changes: Value, problems: &[&str]) {
        let (entities, found) = self.send();
        let by_id = |entities: &Value| {
            let keyed = entities.as_array().unwrap().iter().map(|entity| {
                let is_new = self.entities.as_array().unwrap().iter().all(|old| old["id"] != entity["id"]);
                let key = entity[if is_new { "name" } else { "id" }].as_str().unwrap().to_owned();
                let mut members = entity.as_object().unwrap().clone();
                members.retain(|member, _| member != "id" && !(is_new && member == "name"));
                (key, members.into())
            });
            Value::Object(keyed.collect())
        };
        assert_problems(&found, problems);
        assert_eq!(by_id(&entities), patched(by_id(&self.entities), changes));
    }

    fn models(&self) -> Vec<String> {
        self.scratch.names("p").into_iter().filter(|name| name.contains('-')).collect()
    }
}

fn entity(id: &str, components: Value) -> Value {
    json!({"id": id, "components": components})
}

fn quad(id: &str) -> Value {
    entity(id, json!({"mesh": {"asset": "quad.gltf"}}))
}

fn with(components: Value) -> Value {
    json!({"components": components})
}

fn at(translation: [i32; 3]) -> Value {
    with(json!({"transform": {"translation": translation}}))
}

fn hidden() -> Value {
    json!({"extensions": {"KHR_node_visibility": {"visible": false}}})
}

#[test]
fn what_is_done_to_an_only_mesh_is_done_to_its_entity_and_its_children_stay_put() {
    let child = |id, parent| json!({"id": id, "parent": parent});
    let lit = patched(quad("lit"), with(json!({"light": {}})));
    let mut trip = Trip::new(json!([
        quad("a"),
        child("tag", "a"),
        quad("b"),
        quad("c"),
        child("heir", "c"),
        quad("d"),
        lit
    ]));
    merge(trip.clicked("a"), json!({"translation": [5, 1, 0], "name": "Door", "extras": {"locked": true}}));
    let copy = patched(trip.clicked("b").clone(), json!({"name": "Quad.009", "translation": [0, 1, 3]}));
    trip.add(Some("b"), copy);
    trip.take("c");
    trip.take("lit");
    merge(trip.clicked("d"), hidden());
    trip.gltf["extensionsUsed"] = json!(["KHR_node_visibility"]);
    let changes = json!({
        "a": patched(at([5, 0, 0]), json!({"name": "Door", "components": {"extras": {"locked": true}}})), "tag": at([-5, 0, 0]),
        "Quad.009": patched(at([0, 0, 3]), with(json!({"mesh": {"asset": "quad.gltf"}}))),
        "c": null, "heir": {"parent": null}, "d": {"visible": false}, "lit": with(json!({"mesh": null})),
    });
    trip.check(changes.clone(), &[]);
    trip.check(changes, &[]);
}

#[test]
fn an_only_mesh_that_gets_another_parent_takes_its_entity_along() {
    let mut trip = Trip::new(json!([
        patched(quad("a"), with(json!({"loot": 3}))),
        patched(json!({"id": "shelf"}), at([4, 0, 0]))
    ]));
    let mesh = patched(trip.take("a"), json!({"translation": [-4, 1, 0]}));
    trip.add(Some("shelf"), mesh);
    trip.check(json!({"a": patched(at([-4, 0, 0]), json!({"parent": "shelf"}))}), &[]);
}

#[test]
fn an_instances_only_mesh_stands_for_the_instance() {
    let bench = entity("bench", json!({"prefab": {"resource": "bench"}}));
    let mut trip = Trip::new(json!([bench, {"id": "other"}]));
    trip.clicked("seat")["translation"] = json!([2, 1, 0]);
    trip.check(json!({"bench": at([2, 0, 0])}), &[]);
    let mut trip = Trip::new(trip.entities);
    trip.take("seat");
    trip.check(json!({"bench": null}), &[]);
}

#[test]
fn edits_inside_an_instance_are_overrides() {
    let mut trip =
        Trip::new(json!([entity("lamp", json!({"prefab": {"resource": "lamp"}}))])).through_extension();
    merge(trip.clicked("post"), patched(hidden(), json!({"translation": [2, 1, 0]})));
    merge(trip.light(0), json!({"range": null, "intensity": 7}));
    let (entities, problems) = trip.send();
    let overrides = json!({"post": patched(at([2, 0, 0]), json!({"visible": false})), "bulb": with(json!({"light": {"range": null, "intensity": 7}}))});
    assert_eq!((&entities[0]["components"]["prefab"]["overrides"], problems), (&overrides, vec![]));
}

#[test]
fn lenses_lights_and_properties_come_back_and_what_blender_drops_stays() {
    let mut trip = Trip::new(json!([
        entity("eye", json!({"camera": {"yfov": 0.5, "aspectRatio": 1}})),
        entity("map", json!({"camera": {"type": "orthographic", "xmag": 2, "ymag": 4}})),
        entity("bulb", json!({"light": {"type": "point", "range": 5}})),
        {"id": "chest", "visible": false, "components": {"extras": {"gold": 1, "old": "x", "seed": u64::MAX}}},
    ]));
    merge(
        &mut trip.gltf["cameras"][0]["perspective"],
        json!({"yfov": 1.25, "aspectRatio": 1.78, "zfar": 1e12}),
    );
    merge(&mut trip.gltf["cameras"][1]["orthographic"], json!({"xmag": 8, "ymag": 4.5}));
    merge(
        trip.light(0),
        json!({"type": "spot", "range": null, "spot": {"innerConeAngle": 0, "outerConeAngle": 0.5}}),
    );
    merge(trip.node("chest"), json!({"extensions": null, "extras": {"gold": 2, "old": null}}));
    trip.gltf["extensionsUsed"] = json!(["KHR_lights_punctual"]);
    let changes = json!({
        "eye": with(json!({"camera": {"yfov": 1.25}})), "map": with(json!({"camera": {"xmag": 4, "ymag": 8}})),
        "bulb": with(json!({"light": {"type": "spot", "outerConeAngle": 0.5}})), "chest": with(json!({"extras": {"gold": 2, "old": null}})),
    });
    trip.check(changes, &[]);
}

#[test]
fn the_white_lights_of_blender_5_1_0_are_no_edit() {
    let light = |kind| entity(kind, json!({"light": {"type": kind, "color": [1, 0.5, 0], "intensity": 3}}));
    let mut trip = Trip::new(json!([light("directional"), light("point")]));
    trip.gltf["asset"]["generator"] = json!("Khronos glTF Blender I/O v5.1.18");
    merge(trip.light(0), json!({"color": [1, 1, 1], "intensity": 683}));
    merge(trip.light(1), json!({"color": [1, 1, 1], "intensity": 6}));
    trip.check(json!({"point": with(json!({"light": {"intensity": 6}}))}), &["\"note\" \"Blender 5.1.0"]);
}

#[test]
fn a_materials_values_are_overrides_and_a_change_to_its_file_is_no_edit() {
    let painted = |id, color| entity(id, json!({"mesh": {"shape": "box"}, "material": {"resource": color}}));
    let mut trip = Trip::new(json!([
        painted("a", "red"),
        painted("b", "blue"),
        entity("c", json!({"mesh": {"shape": "plane"}}))
    ]));
    trip.gltf["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = json!(0.25);
    trip.gltf["meshes"][2]["primitives"][0]["material"] = json!(1);
    trip.scratch.replace("p/red.material", "[1,0,0,1]", "[0.5,0,0,1]");
    let rough = json!({"material": {"overrides": {"values": {"roughness": 0.25}}}});
    trip.check(json!({"a": with(rough), "c": with(json!({"material": {"resource": "blue"}}))}), &[]);
}

#[test]
fn a_lit_material_in_place_of_an_unlit_one_is_lit() {
    let mut trip =
        Trip::new(json!([entity("a", json!({"mesh": {"shape": "box"}, "material": {"resource": "glow"}}))]));
    let gold = json!({"name": "Gold", "pbrMetallicRoughness": {"baseColorFactor": [1, 0.75, 0, 1]}});
    trip.gltf["meshes"][0]["primitives"][0]["material"] = json!(push(&mut trip.gltf, "materials", gold));
    let material = json!({"resource": null, "overrides": {"values": {"baseColor": [1, 0.75, 0, 1]}}});
    trip.check(json!({"a": with(json!({"material": material}))}), &[]);
}

#[test]
fn a_mesh_that_is_only_split_and_reordered_is_untouched() {
    let mut trip = Trip::new(json!([quad("a")]));
    let positions = [1., 1., 0., 0., 1.0000001, 0., 0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 0., 0.];
    let uvs = [1., 1., 1e-7, 1., 0., 0., 1., 0., 1., 1., 0., 0.];
    trip.reshape("a", [&positions, &uvs], [0, 1, 2, 3, 4, 5]);
    trip.check(json!({}), &[]);
}

#[test]
fn an_edited_mesh_becomes_one_small_file_that_shares_the_projects_texture() {
    let (mut moved, mut slid) = (POSITIONS, UVS);
    (moved[11], slid[0]) = (0.0001, 0.001);
    let quads = [0, 1, 2, 0, 2, 3];
    for (positions, uvs, indices) in
        [(moved, UVS, quads), (POSITIONS, slid, quads), (POSITIONS, UVS, [0, 1, 2, 0, 3, 2])]
    {
        let mut trip = Trip::new(json!([quad("a"), quad("b")]));
        let source = trip.scratch.read("p/quad.gltf");
        trip.reshape("a", [&positions, &uvs], indices);
        trip.send();
        let models = trip.models();
        assert!(models.len() == 1 && models[0].starts_with("a-"), "{models:?}");
        trip.check(json!({"a": with(json!({"mesh": {"asset": models[0]}}))}), &[]);
        let model = String::from_utf8_lossy(&trip.scratch.files()[&format!("p/{}", models[0])]).into_owned();
        assert!(
            model.contains(r#""uri":"wood.png""#) && model.contains(r#""translation":[0.0,1.0,0.0]"#),
            "{model}"
        );
        assert_eq!((trip.models(), trip.scratch.read("p/quad.gltf")), (models, source));
        assert_problems(&trip.scratch.problems("convert p/main.world again.glb"), &[]);
    }
}

#[test]
fn a_new_object_gets_a_model_and_its_new_texture_a_file() {
    let mut trip = Trip::new(json!([quad("a")]));
    let mesh = add_mesh(&trip.scratch, &mut trip.gltf, "sign", [&POSITIONS, &UVS], [0, 1, 2, 0, 2, 3]);
    trip.scratch.write("p/sent.png", OTHER_PNG);
    let image = push(&mut trip.gltf, "images", json!({"uri": "sent.png", "name": "Letters"}));
    let texture = push(&mut trip.gltf, "textures", json!({"source": image}));
    let material = push(&mut trip.gltf, "materials", json!({"emissiveTexture": {"index": texture}}));
    trip.gltf["meshes"][mesh]["primitives"][0]["material"] = json!(material);
    trip.add(Some("Quad"), json!({"name": "Sign", "mesh": mesh}));
    trip.send();
    let files = trip.models();
    assert!(
        files.len() == 2 && files[0].starts_with("letters-") && files[1].starts_with("sign-"),
        "{files:?}"
    );
    let components = json!({"mesh": {"asset": files[1]}, "transform": {"translation": [0.0, 1.0, 0.0]}});
    trip.check(json!({"Sign": {"parent": "a", "components": components}}), &[]);
    assert_problems(&trip.scratch.problems("convert p/main.world again.glb"), &[]);
}

#[test]
fn a_model_that_was_changed_since_is_never_replaced_and_one_that_was_moved_is_found() {
    let mut moved = POSITIONS;
    moved[11] = 0.5;
    let trip = Trip::new(json!([quad("a")]));
    add_mesh(&trip.scratch, &mut json!({}), "quad", [&moved, &UVS], [0, 1, 2, 0, 2, 3]);
    trip.check(json!({}), &["files that were changed since the export"]);

    let trip = Trip::new(json!([quad("a")]));
    assert_eq!(trip.scratch.json("mv p/quad.gltf p/tile.gltf")["ok"], true);
    trip.check(json!({"a": with(json!({"mesh": {"asset": "tile.gltf"}}))}), &[]);
}

#[test]
fn a_file_that_changes_between_two_sends_takes_no_edit_back() {
    let mut moved = POSITIONS;
    moved[11] = 0.5;
    let mut trip = Trip::new(json!([quad("a"), quad("b")])).through_extension();
    trip.reshape("a", [&moved, &UVS], [0, 1, 2, 0, 2, 3]);
    trip.scratch.write("p/wood.png", OTHER_PNG);
    trip.send();
    let models = trip.models();
    assert_eq!(models.len(), 1, "the repainted texture is the project's, and is not copied");
    let changes = json!({"a": with(json!({"mesh": {"asset": models[0]}}))});
    trip.check(changes.clone(), &[]);
    trip.scratch.replace("p/quad.gltf", "\"2.0\"", "\"2.0\",\"copyright\":\"Ours\"");
    trip.check(changes, &["files that were changed since the export", "the document keeps them: `a`"]);
}

#[test]
fn every_other_difference_is_reported() {
    let check = |edit: fn(&mut Trip), problem| {
        let pair = entity("pair", json!({"mesh": {"asset": "pair.gltf"}}));
        let mut trip = Trip::new(json!([pair, entity("lamp", json!({"prefab": {"resource": "lamp"}}))]))
            .through_extension();
        edit(&mut trip);
        trip.check(json!({}), &[problem]);
    };
    check(|trip| trip.node("Other")["translation"] = json!([1, 0, 0]), "a part of a model was moved");
    check(|trip| _ = trip.take("pair"), "were deleted, and stay: `pair`");
    check(|trip| merge(trip.node("Other"), hidden()), "hidden or shown");
    check(|trip| trip.node("Other")["name"] = json!("Lid"), "new names or custom properties");
    check(|trip| _ = trip.take("post"), "were deleted, and stay: `post`");
    check(|trip| _ = trip.take("lamp"), "deleted from these instances");
    check(|trip| trip.gltf["materials"][0]["pbrMetallicRoughness"] = json!({}), "textures");
    check(|trip| trip.gltf["materials"][0]["extras"] = json!({"wet": 1}), "custom properties");
    check(|trip| trip.gltf["meshes"][0]["weights"] = json!([1]), "shape keys");
    check(|trip| trip.gltf["scenes"][0]["extras"]["fog"] = json!(1), "the scene's custom properties");
    let animate = |trip: &mut Trip| {
        trip.scratch.write("p/keys.bin", floats(&[0., 1., 0., 0., 0., 0., 5., 0.]));
        let buffer = push(&mut trip.gltf, "buffers", json!({"uri": "keys.bin", "byteLength": 32}));
        let view = push(&mut trip.gltf, "bufferViews", json!({"buffer": buffer, "byteLength": 32}));
        let [input, output] = [(0, "SCALAR"), (8, "VEC3")].map(|(offset, kind)| {
            let accessor = json!({"bufferView": view, "byteOffset": offset, "componentType": 5126, "count": 2, "type": kind});
            push(&mut trip.gltf, "accessors", accessor)
        });
        let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
        trip.gltf["animations"] =
            json!([{"samplers": [{"input": input, "output": output}], "channels": [channel]}]);
    };
    check(animate, "animation");
}

#[test]
fn the_extension_can_take_an_edit_back_and_a_later_edit_on_disk_is_no_conflict() {
    let mut trip = Trip::new(json!([quad("a"), quad("b")])).through_extension();
    trip.node("a")["translation"] = json!([1, 0, 0]);
    merge(trip.node("b"), hidden());
    trip.check(json!({"a": at([1, 0, 0]), "b": {"visible": false}}), &[]);
    trip.scratch.replace("p/main.world", "[1,0,0]", "[2,0,0]");
    merge(trip.node("b"), json!({"extensions": null}));
    trip.check(json!({"a": at([2, 0, 0])}), &[]);
}

#[test]
fn a_model_or_a_texture_is_followed_to_another_folder_and_sent_work_stays() {
    let mut moved = POSITIONS;
    moved[11] = 0.5;
    for (line, asset) in
        [("mv p/quad.gltf p/far/tile.gltf", "far/tile.gltf"), ("mv p/wood.png p/far/oak.png", "quad.gltf")]
    {
        let mut trip = Trip::new(json!([quad("a"), quad("b"), quad("c")])).through_extension();
        trip.reshape("c", [&moved, &UVS], [0, 1, 2, 0, 2, 3]);
        trip.send();
        assert_eq!(trip.scratch.json(line)["ok"], true);
        trip.send();
        trip.clicked("a")["translation"] = json!([5, 1, 0]);
        let (entities, problems) = trip.send();
        assert_problems(&problems, &[]);
        let drawn = with(json!({"mesh": {"asset": asset}}));
        assert_eq!(entities[0], patched(patched(quad("a"), drawn.clone()), at([5, 0, 0])));
        assert_eq!(entities[1], patched(quad("b"), drawn));
        assert!(entities[2]["components"]["mesh"]["asset"].as_str().unwrap().starts_with("c-"), "{entities}");
        assert_problems(&trip.scratch.problems("convert p/main.world again.glb"), &[]);
    }
}

#[test]
fn a_model_that_was_replaced_and_then_moved_is_not_taken_for_its_replacement() {
    let mut trip = Trip::new(json!([entity("a", json!({"mesh": {"asset": "pair.gltf", "node": 1}}))]))
        .through_extension();
    trip.reshape("a", [&POSITIONS, &UVS], [0, 1, 2, 0, 3, 2]);
    trip.send();
    assert_eq!(trip.scratch.json("mv p/wood.png p/oak.png")["ok"], true);
    let (entities, problems) = trip.send();
    assert_problems(&problems, &[]);
    assert!(trip.models().iter().any(|model| entities[0]["components"]["mesh"] == json!({"asset": model})));
    assert_eq!(trip.scratch.json("mv p/pair.gltf p/two.gltf")["ok"], true);
    assert_eq!([trip.send().0, trip.send().0], [entities.clone(), entities]);
}

#[test]
fn a_new_object_keeps_its_id_when_it_is_renamed() {
    let ids = |trip: &Trip| {
        trip.send().0.as_array().unwrap().iter().map(|entity| entity["id"].clone()).collect::<Vec<_>>()
    };
    let mut trip = Trip::new(json!([quad("a")]));
    trip.add(None, json!({"name": "Cube", "translation": [1, 0, 0]}));
    let first = ids(&trip);
    trip.node("Cube")["name"] = json!("Door");
    assert_eq!(ids(&trip), first);

    let mut trip = Trip::new(json!([quad("a")])).through_extension();
    for (name, seed) in [("One", "1"), ("Two", "2")] {
        trip.add(None, json!({"name": name}));
        let node = trip.index(name).to_string();
        trip.gltf["asset"]["extras"]["scenekeepSeeds"][node] = json!(seed);
    }
    let first = ids(&trip);
    merge(trip.node("One"), json!({"name": "Door", "translation": [1, 0, 0]}));
    trip.node("Two")["name"] = json!("One");
    assert_eq!(ids(&trip), first);
}

#[test]
fn what_is_remembered_of_old_sends_is_cleared_away() {
    let mut trip = Trip::new(json!([quad("a")])).through_extension();
    let day = std::time::Duration::from_secs(24 * 60 * 60);
    for (days, left) in [(29, 26), (31, 20)] {
        for number in 0..25 {
            let path = format!("p/.scenekeep/import-{number:064}");
            trip.scratch.write(&path, "");
            let file = std::fs::File::options().write(true).open(trip.scratch.path(&path)).unwrap();
            file.set_modified(std::time::SystemTime::now() - day * days).unwrap();
        }
        trip.node("a")["translation"] = json!([days, 0, 0]);
        trip.check(json!({"a": at([days as i32, 0, 0])}), &[]);
        let names = trip.scratch.names("p/.scenekeep");
        assert_eq!(names.iter().filter(|name| name.starts_with("import-")).count(), left);
    }
}

#[test]
fn an_edited_mesh_keeps_the_unknown_members_of_its_component() {
    let mut trip = Trip::new(json!([entity(
        "a",
        json!({"mesh": {"asset": "pair.gltf", "node": 1, "castsShadow": false}})
    )]));
    trip.reshape("a", [&POSITIONS, &UVS], [0, 1, 2, 0, 3, 2]);
    let mesh = trip.send().0[0]["components"]["mesh"].take();
    assert_eq!(mesh, json!({"asset": trip.models()[0], "castsShadow": false}));
}

#[test]
fn a_material_that_is_removed_or_gets_a_texture_keeps_its_values() {
    let entities =
        json!([entity("a", json!({"mesh": {"shape": "box"}, "material": {"resource": "red"}})), quad("b")]);
    let mut trip = Trip::new(entities.clone());
    let red = trip.gltf["materials"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|material| material["name"] == "Red")
        .unwrap();
    merge(
        &mut red["pbrMetallicRoughness"],
        json!({"baseColorFactor": null, "baseColorTexture": {"index": 0}}),
    );
    trip.check(json!({}), &["textures"]);
    let mut trip = Trip::new(entities);
    let mesh = trip.node("a")["mesh"].as_u64().unwrap() as usize;
    merge(&mut trip.gltf["meshes"][mesh]["primitives"][0], json!({"material": null}));
    trip.check(json!({}), &["lost a material"]);
}

#[test]
fn a_prefab_is_written_when_asked_for_and_makes_the_trip() {
    let mut trip = Trip::new(json!([quad("a")]));
    for line in [
        "convert p/quad.gltf p/a.prefab",
        "convert p/main.world p/b.prefab",
        "convert p/out.gltf p/c.json --to prefab",
    ] {
        assert_problems(&trip.scratch.problems(line), &[]);
        let prefab: Value =
            serde_json::from_str(&trip.scratch.read(line.split(' ').nth(2).unwrap())).unwrap();
        assert!(
            prefab["format"] == "scenekeep.prefab" && prefab["id"] != scenekeep_tests::scratch::id(1),
            "{prefab}"
        );
    }
    trip.scratch.json("convert p/b.prefab p/b.gltf");
    trip.gltf = serde_json::from_str(&trip.scratch.read("p/b.gltf")).unwrap();
    trip.clicked("a")["translation"] = json!([3, 1, 0]);
    trip.scratch.write("p/b.gltf", trip.gltf.to_string());
    let changed = trip.scratch.json("convert p/b.gltf p/b.prefab --overwrite")["changes"]["changed"].take();
    assert_eq!(changed, json!([{"id": "a", "fields": ["/components/transform/translation"]}]));
}
