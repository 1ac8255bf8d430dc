use std::f64::consts::PI;

use serde_json::json;

use super::{Fbx, Gltf, array, properties};

const HIDDEN: &str = "Visibility Visibility 0";

#[test]
fn nodes_and_polygon_meshes_keep_their_numbers_and_what_is_new_comes_last() {
    let mut fbx = Fbx::from_blender();
    let wire = fbx.node("Wire", "", 0);
    fbx.add(
        "Geometry::",
        "Mesh",
        &(array("Vertices", "0,0,0,1,0,0") + &array("PolygonVertexIndex", "0,-2")),
        wire,
    );
    let (collider, _) = fbx.mesh("Collider", HIDDEN, "", 0);
    fbx.mesh("Crate", "Lcl+Translation Vector 0,200,0", "", collider);
    let group = fbx.node("Rock", "", 0);
    fbx.add("NodeAttribute::", "LodGroup", "", group);
    fbx.mesh("Near", "", "", group);
    fbx.mesh("Far", "", "", group);
    let gltf = fbx.read();
    let names = |list: &str| {
        gltf.json[list].as_array().unwrap().iter().map(|item| item["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names("nodes"), ["thing", "Wire", "Collider", "Rock", "Crate", "Near", "Far", "Collider"]);
    assert_eq!(names("meshes"), ["Collider", "Crate", "Near", "Far", "Wire"]);
    gltf.check(json!({"/nodes/4/translation": [0, 2, 0], "/nodes/2/children": [4, 7], "/meshes/4/primitives/0/mode": 1}));
}

#[test]
fn a_hidden_node_hides_the_children_that_follow_it() {
    for (mut fbx, expected) in [(Fbx::default(), &["Free"][..]), (Fbx::from_blender(), &["Child", "Free"])] {
        let (parent, _) = fbx.mesh("Parent", HIDDEN, "", 0);
        let (child, _) = fbx.mesh("Child", "", "", parent);
        fbx.mesh("Free", "Visibility+Inheritance bool 0", "", child);
        let gltf = fbx.read();
        assert_eq!(gltf.drawn(), expected);
        gltf.check(json!({"/extensionsUsed": ["KHR_node_visibility"], "/extensionsRequired": null}));
    }
}

#[test]
fn only_the_finest_level_of_detail_is_in_the_scene() {
    for (unit, key, thresholds) in
        [(0, "lodDistances", json!([0.5])), (1, "MSFT_screencoverage", json!([0.5, 0]))]
    {
        let mut fbx = Fbx::default();
        let group = fbx.node("Rock", "", 0);
        let own = format!(
            "ThresholdsUsedAsPercentage bool {unit}; Thresholds|Level0 Distance 50; DisplayLevels|Level2 enum 1; \
             DisplayLevels|Level3 enum 2"
        );
        fbx.add("NodeAttribute::", "LodGroup", &properties(&own), group);
        for (name, own) in [("Near", HIDDEN), ("Far", ""), ("Always", ""), ("Never", "")] {
            fbx.mesh(name, own, "", group);
        }
        let gltf = fbx.read();
        assert_eq!(gltf.drawn(), ["Near", "Always"]);
        gltf.check(
            json!({"/nodes/2/extensions/MSFT_lod/ids": [3], format!("/nodes/2/extras/{key}"): thresholds}),
        );
    }
}

#[test]
fn user_properties_are_extras() {
    let mut fbx = Fbx::default();
    let own = r#"*team KString "guards"; *health int -75; *boss Bool 1; *speed Number 0.5,0,9; *home Vector 1,2,3;
        *mood Enum 1, "calm~angry"; *currentUVSet KString "map1"; *UDP3DSMAX KString "loot = gold&cr;&lf;static""#;
    let body = properties(&own.replace("&cr;&lf;", "#")).replace('#', "&cr;&lf;");
    fbx.add("Model::Spawn", "Null", &body, 0);
    let extras = json!({
        "boss": true, "health": -75, "home": [1.0, 2.0, 3.0], "loot": "gold", "mood": "angry", "speed": 0.5, "static": "",
        "team": "guards",
    });
    fbx.read().check(json!({"/nodes/1/extras": extras}));
}

#[test]
fn text_in_windows_1252_is_read() {
    let mut fbx = Fbx::default();
    fbx.node("Tür", r#"*größe KString "groß""#, 0);
    let material = fbx.material("phong", "");
    fbx.texture("höhe.png", "", (material, "DiffuseColor"));
    let gltf = Gltf::of(&encoding_rs::WINDOWS_1252.encode(&fbx.text()).0);
    gltf.check(
        json!({"/nodes/1/name": "Tür", "/nodes/1/extras": {"größe": "groß"}, "/images/0/name": "höhe.png"}),
    );
}

#[test]
fn lights_are_in_lux_and_candela() {
    let cone = "LightType enum 2; DecayType enum 2; InnerAngle Number 60; OuterAngle Number 40";
    for (mut fbx, own, expected) in [
        (Fbx::default(), "LightType enum 1; Intensity Number 200", json!({"intensity": 1366})),
        (Fbx::from_blender(), "DecayType enum 2; Intensity Number 10000", json!({"intensity": 5435.14})),
        (Fbx::default(), "DecayType enum 2; Intensity Number 1000000", json!({"intensity": 683})),
        (Fbx::default(), "DecayType enum 2; CastLight bool 0", json!({"intensity": 0})),
        (
            Fbx::default(),
            "DecayType enum 2; EnableFarAttenuation bool 1; FarAttenuationEnd Number 500",
            json!({"range": 5}),
        ),
        (Fbx::default(), cone, json!({"spot/innerConeAngle": PI / 9.0, "spot/outerConeAngle": PI / 6.0})),
    ] {
        fbx.attribute("Light", own);
        let gltf = fbx.read();
        for (key, value) in expected.as_object().unwrap() {
            gltf.check(json!({format!("/extensions/KHR_lights_punctual/lights/0/{key}"): value}));
        }
        assert_eq!(gltf.warnings(), [""; 0]);
    }
}

#[test]
fn a_white_light_from_blender_does_not_take_the_templates_grey() {
    let mut fbx = Fbx::from_blender();
    fbx.attribute("Light", "");
    let template = format!(
        "Definitions: {{\nObjectType: \"NodeAttribute\" {{\nPropertyTemplate: \"FbxLight\" {{\n{}}}\n}}\n}}\nObjects:",
        properties("Color Color 0.8,0.8,0.8")
    );
    let gltf = Gltf::of(fbx.text().replace("Objects:", &template).as_bytes());
    gltf.check(json!({"/extensions/KHR_lights_punctual/lights/0/color": [1, 1, 1]}));
}

#[test]
fn what_gltf_lacks_is_named() {
    let mut fbx = Fbx::default();
    fbx.attribute("Light", "LightType enum 3; DecayType enum 1");
    fbx.attribute("Camera", "FilmOffsetX Number 0.1");
    let expected =
        ["the shapes of area lights", "falloffs of light other than the inverse square", "lens shifts"];
    assert_eq!(fbx.read().warnings(), expected.map(|what| format!("{what} are left out (1)")));
}
