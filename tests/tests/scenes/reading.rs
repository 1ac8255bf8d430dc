//! Somebody else's scene as a world, and ours after somebody has edited it.

use scenekeep::Code;
use serde_json::{Value, json};

use super::project::*;

#[test]
fn the_format_comes_from_the_bytes() {
    let mut project = Project::new().json("a.gltf", triangle(json!({}))).placing(&["a.gltf"]);
    let glb = project.convert("a.gltf", "a.glb").files[0].to_bytes();
    let (gltf, world) = (project.text("a.gltf"), project.text("main.world"));
    for bytes in [&glb[..], gltf.as_bytes(), world.as_bytes(), b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"] {
        for name in ["x.fbx", "x.world", "x.png", "x"] {
            assert_eq!(
                project.clone().bytes(name, bytes).obj(name).triangles,
                [[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]]],
                "{name}"
            );
        }
    }
    assert!(
        project.clone().bytes("x.glb", b"").try_convert("x.glb", "x.world").unwrap_err().has(Code::Malformed)
    );
    for bytes in [&b"Dear reader,\n"[..], PNG, b"{\"name\": 1}"] {
        assert!(
            project
                .clone()
                .bytes("x.glb", bytes)
                .try_convert("x.glb", "x.world")
                .unwrap_err()
                .has(Code::Unsupported)
        );
    }
}

#[test]
fn a_third_party_scene_becomes_entities_that_draw_the_same() {
    let model = triangle(json!({
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [{"name": "Big Hall", "matrix": [0, 2, 0, 0, 2, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1], "children": [1], "camera": 0},
            {"name": "Big Hall", "mesh": 0, "translation": [1, 0, 0], "extras": {"door": true}, "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"mesh": 0, "translation": [0, 0, 5], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 9, "spot": {"outerConeAngle": 0.5}}]}},
        "animations": [{"name": "Grow", "samplers": [{"input": 1, "output": 0}], "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}}]}],
    }));
    let mut project = Project::new().json("hall.gltf", model);
    let read = project.convert("hall.gltf", "levels/hall.world");
    assert!(!read.ours && read.problems.is_empty());
    let entities = &project.value("levels/hall.world")["entities"];
    assert_eq!(entities[0]["components"]["transform"]["scale"], json!([-2., 2., 2.]));
    assert_eq!(
        entities[0]["components"]["camera"],
        json!({"type": "perspective", "yfov": 0.7, "znear": 0.1})
    );
    let track = json!({"clip": "Grow", "property": "scale", "interpolation": "linear", "times": [0., 1., 2.], "values": [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]]});
    let components = json!({"transform": {"translation": [1., 0., 0.]}, "mesh": {"asset": "../hall.gltf", "mesh": 0},
        "light": {"type": "spot", "intensity": 9, "outerConeAngle": 0.5}, "animation": {"tracks": [track]}, "extras": {"door": true}});
    assert_eq!(
        entities[1],
        json!({"id": "big-hall-2", "name": "Big Hall", "parent": "big-hall", "components": components})
    );
    assert_eq!(entities[2]["components"], json!({"mesh": {"asset": "../hall.gltf", "node": 2}}));
    let (direct, again) = (project.obj("hall.gltf"), project.obj("levels/hall.world"));
    assert_eq!((direct.triangles.len(), direct.triangles), (4, again.triangles));
}

#[test]
fn a_skinned_model_is_placed_whole() {
    let mut project = Project::courtyard();
    assert_problems(&brief(&project.convert("models/banner.glb", "banner.world")), &["Note not-carried"]);
    assert_eq!(
        project.value("banner.world")["entities"],
        json!([{"id": "banner", "name": "banner", "components": {"mesh": {"asset": "models/banner.glb"}}}])
    );
}

#[test]
fn a_scene_with_bad_nodes_still_opens_and_its_good_ones_still_draw() {
    let nodes =
        json!([{"mesh": 0}, {"mesh": 9}, {"scale": "big"}, 7, {"children": [5, 99]}, {"children": [4]}]);
    let mut project =
        Project::new().json("a.gltf", triangle(json!({"scenes": [{"nodes": [0, 1, 2, 3]}], "nodes": nodes})));
    let problems = brief(&project.convert("a.gltf", "a.world"));
    assert_problems(
        &problems,
        &[
            "node 4 has a child",
            "Warning cycle",
            "node 1 has a mesh",
            "node 2 has a transform",
            "node 3 is not",
        ],
    );
    assert_eq!(project.value("a.world")["entities"].as_array().unwrap().len(), 6);
    let obj = project.obj("a.world");
    assert!(
        obj.triangles.len() == 1
            && obj.problems.iter().all(|problem| problem.starts_with("Warning not-carried"))
    );
}

fn entities() -> Value {
    json!([{"id": "wall", "name": "Wall", "components": {"transform": {"translation": [0.1, 0, 0], "scale": [1, -1, 1]}, "mesh": {"asset": "a.gltf"}}},
        {"id": "gate", "parent": "wall", "components": {"lock": 18446744073709551615u64}}, {"id": "sun", "components": {"light": {}}}])
}

/// The entities that come back when the glTF of [`entities`] is edited, and the problems.
fn edited(edit: impl FnOnce(&mut Value)) -> (Value, Vec<String>) {
    let mut project = Project::new().json("a.gltf", triangle(json!({}))).world(entities());
    let mut json = project.gltf("main.world").json;
    edit(&mut json);
    let mut project = project.json("out.gltf", json);
    let problems = brief(&project.convert("out.gltf", "back.world"));
    (project.value("back.world")["entities"].take(), problems)
}

#[test]
fn what_an_editor_alters_by_itself_is_no_change() {
    let (back, problems) = edited(|gltf| {
        let refactored = json!({"name": "Wall.002", "translation": [f64::from(0.1f32), 0, 0], "scale": [-1, -1, -1], "rotation": [0, 1, 0, 0]});
        gltf["nodes"][0] = patched(gltf["nodes"][0].take(), refactored);
        gltf["scenes"][0]["nodes"] = json!([2, 0]);
    });
    assert_eq!((back, problems), (entities(), vec![]));
}

#[test]
fn an_edit_changes_only_its_own_field() {
    let (back, problems) = edited(|gltf| {
        gltf["nodes"][0]["scale"] = json!([2, -1, 1]);
        gltf["nodes"][0]["children"] = json!([3]);
        let copy = patched(gltf["nodes"][1].clone(), json!({"name": "gate.001"}));
        gltf["nodes"].as_array_mut().unwrap().push(copy);
        gltf["scenes"][0]["nodes"] = json!([4, 0, 1, 2]);
    });
    let mut expected = entities();
    expected[0]["components"]["transform"]["scale"][0] = json!(2);
    expected[1] = patched(expected[1].take(), json!({"parent": null}));
    assert!(back[2]["id"].as_str().unwrap().starts_with("gate-"));
    let copy = patched(expected[1].clone(), json!({"id": back[2]["id"], "name": "gate.001"}));
    expected.as_array_mut().unwrap().insert(2, copy);
    assert_eq!((back, problems), (expected, vec![]));
}

#[test]
fn what_cannot_come_back_is_reported() {
    let (back, problems) = edited(|gltf| {
        gltf["meshes"][0]["extras"] = json!({"soft": true});
        gltf["nodes"][2] = json!({});
        gltf["scenes"][0]["nodes"] = json!([0]);
    });
    assert_eq!(back, entities());
    assert_problems(&problems, &["no light at all", "custom properties of meshes"]);
    assert_problems(&edited(|gltf| gltf["scenes"][0]["extras"] = json!({})).1, &["its scene has none"]);
    assert_problems(
        &edited(|gltf| gltf["scenes"][0]["extras"]["scenekeep"] = json!("{")).1,
        &["its record is damaged"],
    );
}

#[test]
fn a_move_inside_an_instance_is_an_override_and_a_deletion_there_is_reported() {
    let sample =
        std::fs::read(scenekeep_tests::scratch::repository("testdata/frozen/1/scenes/gate.gltf")).unwrap();
    let edited = |node: usize, change| {
        let mut json: Value = serde_json::from_slice(&sample).unwrap();
        json["nodes"][node] = patched(json["nodes"][node].take(), change);
        let mut project = Project::new().json("a.gltf", json);
        let problems = brief(&project.convert("a.gltf", "a.world"));
        (project.value("a.world")["entities"][1]["components"]["prefab"]["overrides"].take(), problems)
    };
    let moved = json!({"translation": [0, 3, 0]});
    assert_eq!(edited(2, moved.clone()), (json!({"top": {"components": {"transform": moved}}}), vec![]));
    assert_problems(&edited(1, json!({"children": [0]})).1, &["deleted from these instances"]);
}

#[test]
fn an_animated_entity_of_an_instance_may_be_left_at_its_first_key_and_any_other_move_is_an_override() {
    let track = json!({"property": "translation", "times": [0, 1], "values": [[0, 2, 0], [0, 4, 0]]});
    let lift = json!([{"id": "lift", "components": {"animation": {"tracks": [track]}}}]);
    let overrides = |translation: Value, problems: &[&str]| {
        let prefab = scenekeep_tests::scratch::document("prefab", 2, &format!("\"entities\": {lift}"));
        let world = r#""resources": {"p": {"path": "a.prefab"}}, "entities": [{"id": "a", "components": {"prefab": {"resource": "p"}}}]"#;
        let world = scenekeep_tests::scratch::document("world", 1, world);
        let mut project = Project::new().bytes("a.prefab", prefab).bytes("main.world", world);
        let mut json = project.gltf("main.world").json;
        json["nodes"][1]["translation"] = translation;
        let mut project = project.json("out.gltf", json);
        assert_problems(&brief(&project.convert("out.gltf", "back.world")), problems);
        project.value("back.world")["entities"][0]["components"]["prefab"]["overrides"].take()
    };
    assert_eq!(overrides(json!([0, 2, 0]), &[]), Value::Null);
    assert_eq!(
        overrides(json!([7, 0, 0]), &["overrides the transform"]),
        json!({"lift": {"components": {"transform": {"translation": [7, 0, 0]}}}})
    );
}

#[test]
fn without_the_record_a_worlds_settings_and_extensions_are_listed_as_lost() {
    let fields = r#""settings": {"gravity": 9.8}, "extensions": {"example.notes": {}}"#;
    let project = Project::new().bytes("main.world", scenekeep_tests::scratch::document("world", 1, fields));
    let settings = scenekeep::scene::Settings::new(scenekeep::scene::Format::Glb).record(false);
    let problems = brief(&project.convert_with("main.world", "out.glb", settings).unwrap());
    assert_problems(
        &problems,
        &["`settings` are left out: `gravity`", "`extensions` are left out: `example.notes`"],
    );
}

#[test]
fn the_first_record_format_stays_readable_and_a_later_one_is_refused() {
    let sample = |name| {
        std::fs::read_to_string(scenekeep_tests::scratch::repository("testdata/frozen/1/scenes").join(name))
            .unwrap()
    };
    let mut project = Project::new().bytes("a.gltf", sample("gate.gltf"));
    assert!(project.convert("a.gltf", "gate.world").ours);
    assert_eq!(project.text("gate.world"), sample("gate.world"));
    let later = sample("gate.gltf").replace(r#"{\"version\":1"#, r#"{\"version\":2"#);
    assert!(
        project.bytes("a.gltf", later).try_convert("a.gltf", "b.world").unwrap_err().has(Code::NewerFormat)
    );
}

#[test]
fn a_duplicate_or_a_new_parent_inside_an_instance_is_reported_and_is_no_override() {
    let table = json!({"entities": [{"id": "top"}, {"id": "leg"}, {"id": "foot", "parent": "leg"}]});
    let place = |id| json!({"id": id, "components": {"prefab": {"resource": "table"}}});
    let entities = json!([place("t1"), place("t2")]);
    let world =
        json!({"resources": {"table": {"embedded": document("prefab", 2, table)}}, "entities": entities});
    let mut project = Project::new().json("main.world", document("world", 1, world));
    // The nodes are t1 and t2, and then the top, leg and foot of each.
    let exported = project.gltf("main.world").json;
    let edited = |moved: usize, children: &[(usize, &[usize])]| {
        let mut json = exported.clone();
        json["nodes"].as_array_mut().unwrap().extend((moved == 8).then(|| exported["nodes"][2].clone()));
        json["nodes"][moved]["translation"] = json!([0, -1, 0]);
        children.iter().for_each(|(at, list)| json["nodes"][*at]["children"] = json!(list));
        let mut project = project.clone().json("out.gltf", json);
        let problems = brief(&project.convert("out.gltf", "back.world"));
        (project.value("back.world")["entities"].take(), problems)
    };
    for (back, problems) in [
        edited(8, &[(0, &[2, 3, 8])]),
        edited(8, &[(0, &[8, 2, 3])]),
        edited(3, &[(0, &[2]), (2, &[3])]),
        edited(4, &[(0, &[2, 3, 4]), (3, &[])]),
        edited(3, &[(0, &[2]), (1, &[5, 6, 3])]),
        edited(3, &[(0, &[2, 6]), (1, &[5, 3])]),
    ] {
        assert_eq!(back, entities);
        assert!(problems[0].contains("duplicated or got another parent"), "{problems:?}");
    }
    let (back, problems) = edited(7, &[]);
    let moved = json!({"foot": {"components": {"transform": {"translation": [0, -1, 0]}}}});
    assert_eq!((&back[1]["components"]["prefab"]["overrides"], problems), (&moved, vec![]));
}

#[test]
fn animation_that_a_bad_node_costs_is_reported() {
    let model = triangle(json!({
        "nodes": [{"mesh": 0, "children": [9]}],
        "animations": [{"samplers": [{"input": 1, "output": 0}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}],
    }));
    let problems = brief(&Project::new().json("a.gltf", model).convert("a.gltf", "a.world"));
    assert_problems(&problems, &["node 0 has a child", "Warning not-carried a.gltf: all animation"]);
}

#[test]
fn a_hash_in_an_objs_name_is_no_comment() {
    let obj = "mtllib a #1.mtl #ours\nv 0 0 0 #first\nv 1 0 0\nv 0 1 0\no Box #2 # a box\n\
        usemtl Material #25\nf 1 2 3 #4\nvt 0 0\nusemtl Material #26 #\nf 1/1 2/1 3/1\nusemtl red #warm\nf 1 2 3";
    let mtl =
        "newmtl Material #25\nKd 1 0 0 #red\nnewmtl Material #26\nmap_Kd wall #2.png #bricks\nnewmtl red";
    let mut project = Project::new().bytes("a.obj", obj).bytes("a #1.mtl", mtl).bytes("wall #2.png", PNG);
    let gltf = project.gltf("a.obj");
    assert_problems(&gltf.problems, &[]);
    assert_eq!(gltf.json["nodes"][0]["name"], "Box #2");
    assert_eq!([0, 1].map(|at| &gltf.json["materials"][at]["name"]), ["Material #25", "Material #26"]);
    assert_eq!((gltf.count("images"), gltf.count("materials")), (1, 3));
    assert_eq!(gltf.json["materials"][2]["name"], "red");
}

#[test]
fn a_year_in_a_name_is_a_rename() {
    assert_eq!(edited(|gltf| gltf["nodes"][0]["name"] = json!("Wall.2024")).0[0]["name"], "Wall.2024");
}

#[test]
fn a_world_in_a_prefabs_name_is_reported() {
    let settings = scenekeep::scene::Settings::new(scenekeep::scene::Format::World);
    let read = Project::new()
        .json("a.gltf", triangle(json!({})))
        .convert_with("a.gltf", "a.prefab", settings)
        .unwrap();
    assert_problems(&brief(&read), &["the result is a world"]);
}
