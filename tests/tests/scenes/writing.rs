//! What a world's own entities become.

use scenekeep::scene::{self, Drawing, Format, Scene, Settings};
use scenekeep::{Graph, HostPath, Options, ProjectPath, Purpose};
use scenekeep_tests::scratch::{files_of, in_memory, repository};
use serde_json::json;

use super::project::*;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn an_override_reaches_into_nested_instances_and_its_names_are_its_holders() {
    let lamp = json!({"entities": [{"id": "bulb", "components": {"light": {"intensity": 1, "range": 4}, "mesh": {"asset": "part.gltf"}}}]});
    let house = json!({"resources": {"lamp": {"path": "lamp.prefab"}}, "entities": [{"id": "lamp", "components": {
        "prefab": {"resource": "lamp", "overrides": {"bulb": {"components": {"light": {"intensity": 2, "color": [1, 0, 0]}}}}}}}]});
    let change = json!({"lamp/bulb": {"components": {"light": {"intensity": 3, "range": null}, "mesh": {"asset": "part.gltf"}}}});
    let world = json!({"resources": {"house": {"path": "kit/house.prefab"}}, "entities": [
        {"id": "plain", "components": {"prefab": {"resource": "house"}}},
        {"id": "changed", "components": {"prefab": {"resource": "house", "overrides": change}}}]});
    let gltf = Project::new()
        .json("part.gltf", triangle(json!({"nodes": [{"name": "Beside the world"}]})))
        .json("kit/part.gltf", json!({"asset": {"version": "2.0"}, "nodes": [{"name": "In the kit"}]}))
        .json("kit/lamp.prefab", document("prefab", 2, lamp))
        .json("kit/house.prefab", document("prefab", 3, house))
        .json("main.world", document("world", 1, world))
        .gltf("main.world");
    assert_problems(&gltf.problems, &[]);
    assert_eq!([&gltf.part(4)["name"], &gltf.part(5)["name"]], ["In the kit", "Beside the world"]);
    assert_eq!(
        gltf.json["extensions"]["KHR_lights_punctual"]["lights"],
        json!([{"type": "point", "color": [1., 0., 0.], "intensity": 2., "range": 4.}, {"type": "point", "color": [1., 0., 0.], "intensity": 3.}])
    );
}

#[test]
fn a_material_takes_from_its_parent_and_its_overrides() {
    let base = json!({"name": "Base", "values": {"metallic": 0, "roughness": 0.5}, "textures": {"baseColor": "a.png", "detail": "a.png"}});
    let child = json!({"resources": {"base": {"path": "kit/base.material"}}, "parent": "base", "values": {"emissive": [4, 2, 0]}});
    let overrides = json!({"values": {"roughness": 0.25}, "textures": {"normal": "a.png"}});
    let entity = |id| json!({"id": id, "components": {"mesh": {"shape": "box"}, "material": {"resource": "child", "overrides": overrides}}});
    let world = json!({"resources": {"child": {"embedded": document("material", 3, child)}}, "entities": [entity("a"), entity("b")]});
    let gltf = Project::new()
        .bytes("kit/a.png", PNG)
        .bytes("a.png", OTHER_PNG)
        .json("kit/base.material", document("material", 2, base))
        .json("main.world", document("world", 1, world))
        .gltf("main.world");
    let material = gltf.material(&gltf.json["nodes"][1]);
    let values = &material["pbrMetallicRoughness"];
    assert_eq!([&values["metallicFactor"], &values["roughnessFactor"]], [0.0, 0.25]);
    assert_eq!(
        [gltf.image(&values["baseColorTexture"]), gltf.image(&material["normalTexture"])],
        [PNG, OTHER_PNG]
    );
    assert_eq!((&material["name"], &material["emissiveFactor"]), (&json!("child"), &json!([1., 0.5, 0.])));
    assert_eq!(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 4.0);
    assert_eq!([gltf.count("materials"), gltf.count("meshes")], [1, 1]);
    assert_problems(&gltf.problems, &["no texture slot `detail`"]);
}

#[test]
fn an_appearance_swaps_materials_by_name_and_leaves_other_placements_alone() {
    let model = triangle(
        json!({"materials": [{"name": "Skin"}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}]}),
    );
    let gold = document("material", 3, json!({"name": "Gold", "textures": {"baseColor": "a.png"}}));
    let statue = json!({"resources": {"gold": {"embedded": gold}}, "model": "a.gltf", "materials": {"Skin": "gold", "Hair": "gold"}});
    let world = json!({"resources": {"statue": {"embedded": document("appearance", 2, statue)}}, "entities": [
        {"id": "statue", "components": {"appearance": {"resource": "statue"}}}, {"id": "man", "components": {"mesh": {"asset": "a.gltf"}}}]});
    let gltf = Project::new()
        .bytes("a.png", PNG)
        .json("a.gltf", model)
        .json("main.world", document("world", 1, world))
        .gltf("main.world");
    assert_eq!([0, 1].map(|at| &gltf.material(gltf.part(at))["name"]), ["Gold", "Skin"]);
    assert_eq!(gltf.primitive(gltf.part(0))["attributes"], gltf.primitive(gltf.part(1))["attributes"]);
    // A texture on a mesh with no coordinates would make the file invalid.
    assert!(gltf.material(gltf.part(0))["pbrMetallicRoughness"]["baseColorTexture"].is_null());
    assert_problems(&gltf.problems, &["no material `Hair`", "no texture coordinates"]);
}

#[test]
fn shapes_are_centred_and_face_outwards() {
    for (shape, triangles, height) in [("box", 12, 2.0), ("sphere", 960, 2.0), ("plane", 2, 0.0)] {
        let obj = Project::new()
            .world(json!([{"id": "a", "components": {"mesh": {"shape": shape, "size": [2, 4, 6]}}}]))
            .obj("main.world");
        assert_eq!(
            (obj.triangles.len(), obj.bounds()),
            (triangles, [-1.0, -height, -3.0, 1.0, height, 3.0]),
            "{shape}"
        );
        for ((winding, corners), normals) in obj.windings().iter().zip(&obj.triangles).zip(&obj.normals) {
            assert!(dot(winding, &normals[0]) > 0.0, "{shape}");
            assert!(
                dot(winding, if shape == "plane" { &[0.0, 1.0, 0.0] } else { &corners[0] }) > 0.0,
                "{shape}"
            );
        }
    }
}

#[test]
fn a_terrain_has_row_zero_at_the_back_and_white_at_its_full_height() {
    // A grey TGA of 2 by 2, stored from the top, that is white at the top right.
    let heights = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 8, 32, 0, 255, 0, 0];
    let hills = document("terrain", 2, json!({"heightmap": "h.tga", "size": [10, 3, 20]}));
    let world = json!({"resources": {"hills": {"embedded": hills}}, "entities": [{"id": "a", "components": {"terrain": {"resource": "hills"}}}]});
    let obj = Project::new()
        .bytes("h.tga", heights)
        .json("main.world", document("world", 1, world))
        .obj("main.world");
    assert_eq!(obj.triangles[1], [[-5., 0., -10.], [5., 0., 10.], [5., 3., -10.]]);
    // OBJ's V runs the other way from glTF's.
    assert_eq!(obj.coordinates[1], [[0., 1.], [1., 0.], [1., 1.]]);
    assert!(obj.windings().iter().all(|normal| normal[1] > 0.0));
}

#[test]
fn tracks_visibility_lights_and_cameras_are_carried_within_gltfs_rules() {
    let track = json!({"clip": "turn", "property": "rotation", "interpolation": "step", "times": [0, 2], "values": [[0, 0, 0, 2], [0, 1, 0, 0]]});
    let components = json!({"animation": {"tracks": [track, track]}, "transform": {"rotation": [0, 0, 0, 0]},
        "camera": {"yfov": 60, "znear": 0}, "light": {"type": "spot", "color": [2, 1, 0], "outerConeAngle": 0.5, "innerConeAngle": 0.5}});
    let gltf = Project::new()
        .world(json!([{"id": "a", "visible": false, "components": components}]))
        .gltf("main.world");
    let (animation, light) =
        (&gltf.json["animations"][0], &gltf.json["extensions"]["KHR_lights_punctual"]["lights"][0]);
    assert_eq!(animation["channels"], json!([{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]));
    assert_eq!([&animation["name"], &animation["samplers"][0]["interpolation"]], ["turn", "STEP"]);
    assert_eq!(
        gltf.bytes("accessors", &animation["samplers"][0]["output"]),
        floats(&[0., 0., 0., 1., 0., 1., 0., 0.])
    );
    assert_eq!((&light["color"], &light["intensity"]), (&json!([1., 0.5, 0.]), &json!(2.0)));
    assert!(light["spot"]["innerConeAngle"].as_f64() < Some(0.5));
    assert_eq!(gltf.json["cameras"][0]["perspective"]["znear"], 0.1);
    assert_eq!(gltf.json["nodes"][0]["extensions"]["KHR_node_visibility"], json!({"visible": false}));
    assert!(gltf.json["extensionsRequired"].is_null() && gltf.json["nodes"][0]["rotation"].is_null());
    assert_problems(&gltf.problems, &["values that glTF does not allow", "repeat a property"]);
}

#[test]
fn without_the_record_nothing_of_ours_ships_and_the_rest_is_listed() {
    let mut project = Project::new()
        .world(json!([{"id": "a", "components": {"loot": 1}}, {"id": "b", "components": {"loot": 2}}]));
    project.convert("main.world", "recorded.gltf");
    let mut project = project.json(
        "other.world",
        document(
            "world",
            2,
            json!({"entities": [{"id": "c", "components": {"mesh": {"asset": "recorded.gltf"}}}]}),
        ),
    );
    for (from, problems) in
        [("main.world", &["`loot` is left out: `a`, `b`"][..]), ("recorded.gltf", &[]), ("other.world", &[])]
    {
        let out = project.convert_with(from, "out.gltf", Settings::new(Format::Gltf).record(false)).unwrap();
        assert!(!String::from_utf8_lossy(&out.files[0].to_bytes()).contains("scenekeep"), "{from}");
        assert_problems(&brief(&out), problems);
    }
    // The records of a placed export are not the entities of the world that places it.
    project.convert("other.world", "other.glb");
    project.convert("other.glb", "back.world");
    assert_eq!(project.value("back.world"), project.value("other.world"));
}

#[test]
fn an_editor_resolves_fetches_and_writes_in_steps() {
    let mut host = in_memory(files_of(&repository("testdata/courtyard")));
    let graph = Graph::open(HostPath::new("/project/levels/main.world"), Purpose::Edit, Options::default())
        .run(&mut host)
        .unwrap();
    let path: ProjectPath = "levels/main.world".parse().unwrap();
    let scene = Scene::resolve(&graph, &path).unwrap();
    assert_eq!(scene.problems, []);
    assert!(
        scene.nodes.iter().any(|node| node.id.matches('/').count() == 3
            && !node.shown
            && node.entity().visible().is_none())
    );
    assert!(
        scene
            .nodes
            .iter()
            .flat_map(|node| &node.drawings)
            .any(|drawing| matches!(drawing, Drawing::Terrain { layers, .. } if layers.len() == 2))
    );

    let mut files = scene::fetch(graph.clone(), path.clone()).run(&mut host).unwrap().files;
    assert!(
        files.contains_key(&ProjectPath::new("models/arcade.bin").unwrap())
            && files.keys().all(|path| !path.as_str().ends_with(".wav"))
    );
    let write =
        |files: &_| scene::write(&graph, &path, files, "out.glb", Settings::new(Format::Glb)).unwrap();
    assert_eq!(write(&files), Project::courtyard().convert("levels/main.world", "out.glb"));
    files.remove(&ProjectPath::new("models/tower.glb").unwrap());
    let errors: Vec<_> =
        brief(&write(&files)).into_iter().filter(|problem| problem.starts_with("Error")).collect();
    assert_problems(&errors, &["missing-file models/tower.glb"]);
}

#[test]
fn a_texture_that_is_cut_short_is_reported() {
    let mut project = Project::courtyard();
    let whole = project.0[&scenekeep::ProjectPath::new("textures/cut stone.png").unwrap()].clone();
    project = project.bytes("textures/cut stone.png", &whole[..whole.len() / 2]);
    let problems = project.gltf("prefabs/arcade.prefab").problems;
    assert_problems(&problems, &["Warning malformed textures/cut stone.png: the PNG file is cut short"]);
}
