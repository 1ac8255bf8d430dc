//! Models under entities: stored once, renumbered, and whole or not at all.

use serde_json::{Value, json};

use super::project::*;

/// A model with some of every list, so that each index of a model placed after it moves.
fn crowd() -> Value {
    triangle(json!({
        "nodes": [{"mesh": 0, "camera": 0}], "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "materials": [{"name": "Crowd"}], "textures": [{"source": 0}], "images": [{"uri": "other.png"}],
        "extensionsUsed": ["KHR_lights_punctual", "KHR_materials_variants", "KHR_xmp_json_ld", "EXT_lights_ies"],
        "extensions": {
            "KHR_lights_punctual": {"lights": [{"type": "point"}]}, "KHR_xmp_json_ld": {"packets": [{"by": "crowd"}]},
            "KHR_materials_variants": {"variants": [{"name": "Night"}, {"name": "Wet"}]},
            "EXT_lights_ies": {"lights": [{"bufferView": 0}]},
        },
    }))
}

/// The glTF of a world that places the crowd and then `model` twice.
fn after_crowd(model: Value) -> Gltf {
    let project = Project::new().bytes("a.png", PNG).bytes("other.png", OTHER_PNG).bytes("lamp.ies", "IESNA");
    project
        .json("crowd.gltf", crowd())
        .json("a.gltf", model)
        .placing(&["crowd.gltf", "a.gltf", "a.gltf"])
        .gltf("main.world")
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

#[test]
fn a_model_is_stored_once_and_so_is_an_image_that_two_models_have() {
    let textured = |uri| triangle(json!({"textures": [{"source": 0}], "images": [{"uri": uri}]}));
    let mut project = Project::new()
        .bytes("a.png", PNG)
        .bytes("b.png", PNG)
        .json("a.gltf", textured("a.png"))
        .json("b.gltf", textured("b.png"));
    project.convert("b.gltf", "b.glb");
    let gltf = project.placing(&["a.gltf", "b.glb", "a.gltf", "a.gltf"]).gltf("main.world");
    assert_eq!(["nodes", "meshes", "accessors", "images"].map(|list| gltf.count(list)), [8, 2, 4, 1]);
    assert_eq!(gltf.bin.windows(PNG.len()).filter(|window| *window == PNG).count(), 1);
}

#[test]
fn each_placement_has_its_own_joints_and_animations_over_shared_accessors() {
    let gltf = after_crowd(triangle(json!({
        "scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0, "skin": 0}, {"name": "Bone"}], "skins": [{"joints": [1]}],
        "animations": [{"name": "Walk", "samplers": [{"input": 1, "output": 0}], "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}}]}],
    })));
    for (at, name) in ["Walk", "Walk (e2)"].into_iter().enumerate() {
        let (bone, animation) = (&gltf.json["nodes"][at + 1]["children"][1], &gltf.json["animations"][at]);
        assert_eq!(&gltf.item("skins", &gltf.part(at + 1)["skin"])["joints"][0], bone);
        assert_eq!((&animation["channels"][0]["target"]["node"], &animation["name"]), (bone, &json!(name)));
        assert_eq!(animation["samplers"], json!([{"input": 3, "output": 2}]));
    }
    assert_eq!([gltf.count("accessors"), gltf.count("meshes")], [4, 2]);
}

#[test]
fn texture_transforms_root_extensions_and_animation_pointers_are_renumbered() {
    let reference = json!({"index": 0, "texCoord": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2], "texCoord": 0}}});
    let pointer = |to: &str| json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": to}}}});
    let gltf = after_crowd(triangle(json!({
        "nodes": [{"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}, "KHR_xmp_json_ld": {"packet": 0}, "EXT_lights_ies": {"light": 0},
            "MSFT_lod": {"ids": [1]}, "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}, {"name": "Far"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0,
            "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}}]}],
        "materials": [{"name": "Pulsing", "extensions": {"ACME_materials_fur": {"furTexture": reference}}, "extras": {"myTexture": {"index": 0}}}, {"name": "Soaked"}],
        "textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}], "images": [{"uri": "a.png"}],
        "animations": [{"samplers": [{"input": 1, "output": 0}], "channels": [
            pointer("/materials/0/emissiveFactor"), pointer("/extensions/KHR_lights_punctual/lights/0/color"), pointer("/nodes/0/scale")]}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot"}]}, "KHR_xmp_json_ld": {"packets": [{"by": "a"}]},
            "KHR_materials_variants": {"variants": [{"name": "Wet"}]}, "EXT_lights_ies": {"lights": [{"uri": "lamp.ies"}]}},
    })));
    assert_problems(&gltf.problems, &[]);
    let root = &gltf.json["extensions"];
    for at in [1, 2] {
        let (node, number) = (gltf.part(at), &gltf.json["nodes"][at]["children"][0]);
        let (own, primitive, material) = (&node["extensions"], gltf.primitive(node), gltf.material(node));
        let light = &own["KHR_lights_punctual"]["light"];
        assert_eq!(root["KHR_lights_punctual"]["lights"][index(light)]["type"], "spot");
        assert_eq!(root["KHR_xmp_json_ld"]["packets"][index(&own["KHR_xmp_json_ld"]["packet"])]["by"], "a");
        assert_eq!(
            root["EXT_lights_ies"]["lights"][index(&own["EXT_lights_ies"]["light"])]["uri"],
            "data:application/x-ies-lm-63;base64,SUVTTkE="
        );
        assert_eq!(gltf.item("nodes", &own["MSFT_lod"]["ids"][0])["name"], "Far");
        assert_eq!(own["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"], 2);
        let mapping = &primitive["extensions"]["KHR_materials_variants"]["mappings"][0];
        assert_eq!(
            (&gltf.item("materials", &mapping["material"])["name"], &mapping["variants"]),
            (&json!("Soaked"), &json!([1]))
        );
        assert_eq!(
            material["extensions"]["ACME_materials_fur"]["furTexture"],
            patched(reference.clone(), json!({"index": 1}))
        );
        assert_eq!(material["extras"], json!({"myTexture": {"index": 0}}));
        let expected = [
            format!("/materials/{}/emissiveFactor", primitive["material"]),
            format!("/extensions/KHR_lights_punctual/lights/{light}/color"),
            format!("/nodes/{number}/scale"),
        ];
        assert_eq!(
            gltf.json["animations"][at - 1]["channels"],
            json!(expected.iter().map(|target| pointer(target)).collect::<Vec<_>>())
        );
    }
    assert_eq!(
        gltf.bytes("images", &gltf.json["textures"][1]["extensions"]["KHR_texture_basisu"]["source"]),
        PNG
    );
    // What an animation changes can't be shared.
    assert_ne!(gltf.primitive(gltf.part(1))["material"], gltf.primitive(gltf.part(2))["material"]);
}

#[test]
fn compressed_data_is_carried_as_it_is() {
    let packed = json!({"buffer": 0, "byteOffset": 36, "byteLength": 12, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"});
    let gltf = after_crowd(triangle(json!({
        "extensionsRequired": ["EXT_meshopt_compression"],
        "buffers": [{"uri": "triangle.bin", "byteLength": 48}, {"byteLength": 36, "extensions": {"EXT_meshopt_compression": {"fallback": true}}}],
        "bufferViews": [{"buffer": 1, "byteLength": 36, "extensions": {"EXT_meshopt_compression": packed}}, {"buffer": 0, "byteOffset": 12, "byteLength": 12}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": {"KHR_draco_mesh_compression": {"bufferView": 1, "attributes": {"POSITION": 0}}}}]}],
    })));
    let primitive = gltf.primitive(gltf.part(1));
    let view =
        gltf.item("bufferViews", &gltf.item("accessors", &primitive["attributes"]["POSITION"])["bufferView"]);
    assert_eq!(gltf.range(&view["extensions"]["EXT_meshopt_compression"]), floats(&[0., 1., 2.]));
    assert_eq!(
        gltf.item("buffers", &view["buffer"]),
        &json!({"byteLength": 36, "extensions": {"EXT_meshopt_compression": {"fallback": true}}})
    );
    let draco = &primitive["extensions"]["KHR_draco_mesh_compression"];
    assert_eq!(gltf.range(gltf.item("bufferViews", &draco["bufferView"])), floats(&[1., 0., 0.]));
    assert_eq!(
        (&draco["attributes"], &gltf.json["extensionsRequired"]),
        (&json!({"POSITION": 0}), &json!(["EXT_meshopt_compression"]))
    );
}

#[test]
fn an_unknown_extension_is_kept_where_no_index_moves_and_otherwise_named() {
    let extensions =
        json!({"ACME_label": {"text": "Gate", "mass": 0.5, "price": 900}, "ACME_collider": {"mesh": 0}});
    let model = triangle(
        json!({"extensionsUsed": ["ACME_label", "ACME_collider"], "nodes": [{"mesh": 0, "extensions": extensions}]}),
    );
    let gltf = after_crowd(model.clone());
    assert_eq!(gltf.part(1)["extensions"], patched(extensions, json!({"ACME_collider": null})));
    assert!(!gltf.json.to_string().contains("ACME_collider"));
    assert_problems(
        &gltf.problems,
        &["Warning not-carried a.gltf: the extension `ACME_collider` is left out"],
    );

    let required = after_crowd(patched(model.clone(), json!({"extensionsRequired": ["ACME_collider"]})));
    assert_problems(
        &required.problems,
        &["Error unsupported a.gltf: the model requires the extension `ACME_collider`"],
    );

    let text = patched(model, json!({"extras": "BIG"}))
        .to_string()
        .replace("\"BIG\"", "[18446744073709551616,0.10000000000000000001]");
    let mut project = Project::new().bytes("a.gltf", &text);
    let alone = project.gltf("a.gltf");
    assert_eq!(alone.json["nodes"], serde_json::from_str::<Value>(&text).unwrap()["nodes"]);
    assert!(
        alone.problems.is_empty()
            && project.text("out.gltf").contains("[18446744073709551616,0.10000000000000000001]")
    );
}

#[test]
fn metadata_schemas_merge_unless_they_clash() {
    let with = |class: &str, kind: &str| {
        let schema = json!({"id": "s", "classes": {class: {"properties": {"p": {"type": kind}}}}});
        let tables = json!([{"class": class, "count": 3, "properties": {"p": {"values": 1}}}]);
        let features =
            json!({"EXT_mesh_features": {"featureIds": [{"featureCount": 3, "propertyTable": 0}]}});
        triangle(
            json!({"extensions": {"EXT_structural_metadata": {"schema": schema, "propertyTables": tables}},
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": features}]}]}),
        )
    };
    let project = Project::new()
        .json("a.gltf", with("tree", "SCALAR"))
        .json("b.gltf", with("rock", "SCALAR"))
        .json("c.gltf", with("tree", "STRING"));
    let gltf = project.placing(&["a.gltf", "b.gltf", "c.gltf"]).gltf("main.world");
    let metadata = &gltf.json["extensions"]["EXT_structural_metadata"];
    assert_eq!(Vec::from_iter(metadata["schema"]["classes"].as_object().unwrap().keys()), ["rock", "tree"]);
    let tables = [0, 1, 2].map(|at| {
        gltf.primitive(gltf.part(at))["extensions"]["EXT_mesh_features"]["featureIds"][0]["propertyTable"]
            .as_u64()
    });
    assert_eq!(tables, [Some(0), Some(1), None]);
    assert_eq!(
        gltf.range(gltf.item("bufferViews", &metadata["propertyTables"][1]["properties"]["p"]["values"])),
        floats(&[0., 1., 2.])
    );
    assert_problems(&gltf.problems, &["c.gltf: the extension `EXT_structural_metadata` is left out"]);
}

#[test]
fn a_bad_model_is_an_empty_node_and_leaves_nothing_behind() {
    let clean =
        Project::new().json("good.gltf", triangle(json!({}))).placing(&["good.gltf"]).gltf("main.world");
    for (changes, problem) in [
        (json!({"buffers": [{"uri": "gone.bin", "byteLength": 48}]}), "missing-file"),
        (json!({"buffers": [{"uri": "triangle.bin", "byteLength": 64}]}), "should have 64 bytes"),
        (json!({"buffers": [{"uri": "../triangle.bin", "byteLength": 48}]}), "outside-root"),
        (
            json!({"bufferViews": [{"buffer": 0, "byteLength": 35}, {"buffer": 0, "byteLength": 12}]}),
            "not inside its buffer view",
        ),
        (json!({"nodes": [{"mesh": 7}]}), "names 7 of `meshes`"),
        (json!({"nodes": [{"children": [1]}, {"children": [0]}]}), "cycle"),
        (json!({"nodes": [{"children": [1, 1]}, {}]}), "two parents"),
        (json!({"asset": {"version": "1.0"}}), "unsupported"),
    ] {
        let project =
            Project::new().json("good.gltf", triangle(json!({}))).json("bad.gltf", triangle(changes));
        let gltf = project.placing(&["bad.gltf", "good.gltf", "bad.gltf"]).gltf("main.world");
        assert_problems(&gltf.problems, &[problem]);
        assert!(gltf.problems[0].starts_with("Error") && gltf.json["nodes"][0]["children"].is_null());
        assert_eq!(
            (gltf.count("nodes"), &gltf.json["meshes"], &gltf.bin),
            (4, &clean.json["meshes"], &clean.bin)
        );
    }
}

#[test]
fn a_missing_texture_is_a_warning_and_one_pixel() {
    let model = triangle(
        json!({"textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}], "images": [{"uri": "gone.webp"}]}),
    );
    let gltf = Project::new().json("a.gltf", model).gltf("a.gltf");
    assert_problems(&gltf.problems, &["Warning missing-file a.gltf: `gone.webp`"]);
    assert_eq!(gltf.json["textures"], json!([{"extensions": {}, "source": 0}]));
    assert!(gltf.image(&json!({"index": 0})).starts_with(b"\x89PNG"));
}

#[test]
fn a_part_brings_only_what_it_draws() {
    let model = triangle(
        json!({"scenes": [{"nodes": [0]}], "nodes": [{"children": [1]}, {"name": "Door", "mesh": 0, "scale": [2, 2, 2]}]}),
    );
    let entities = [json!({"node": 1}), json!({"mesh": 0}), json!({"mesh": 5})]
        .map(|part| json!({"id": part.to_string(), "components": {"mesh": patched(part, json!({"asset": "a.gltf"}))}}));
    let gltf = Project::new().json("a.gltf", model).world(json!(entities)).gltf("main.world");
    assert_eq!((&gltf.part(0)["scale"], &gltf.json["nodes"][1]["mesh"]), (&json!([2, 2, 2]), &json!(0)));
    assert_eq!([gltf.count("nodes"), gltf.count("accessors"), gltf.bin.len()], [4, 1, 36]);
    assert_problems(&gltf.problems, &["nothing is drawn for the index 5", "item 5 of the model's `meshes`"]);
}

#[test]
fn uris_are_read_escaped_or_not_and_written_escaped() {
    let buffers = json!([{"uri": "old%20one.bin", "byteLength": 4}, {"uri": "10%.bin", "byteLength": 4}, {"uri": "data:;base64,Y2NjYw==", "byteLength": 4}]);
    let views = [0, 1, 2].map(|at| json!({"buffer": at, "byteLength": 4}));
    let model = json!({"asset": {"version": "2.0"}, "buffers": buffers, "bufferViews": views});
    let mut project =
        Project::new().bytes("old one.bin", "aaaa").bytes("10%.bin", "bbbb").json("a.gltf", model);
    let out = project.convert("a.gltf", "out/10%.gltf");
    assert_eq!(out.files.iter().map(|file| &file.name).collect::<Vec<_>>(), ["10%.gltf", "10%.bin"]);
    assert_eq!(project.value("out/10%.gltf")["buffers"][0]["uri"], "10%25.bin");
    let gltf = project.gltf("out/10%.gltf");
    assert_eq!([0, 1, 2].map(|at| gltf.range(&gltf.json["bufferViews"][at])), [b"aaaa", b"bbbb", b"cccc"]);
}
