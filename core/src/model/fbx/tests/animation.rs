use serde_json::{Value, json};

use super::{Fbx, Gltf, assert_near};

/// Asserts the times and the values of the channel whose pointer or path is `target`.
#[track_caller]
fn check(gltf: &Gltf, target: &str, times: Value, values: Value) {
    let channels = gltf.json["animations"][0]["channels"].as_array().expect("no animation");
    let is_it = |channel: &&Value| {
        channel["target"]["path"] == target
            || channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"] == target
    };
    let sampler = &channels.iter().find(is_it).unwrap_or_else(|| panic!("{channels:?}"))["sampler"];
    assert_near(&gltf.numbers(&format!("/animations/0/samplers/{sampler}/input")), &times, "the times");
    assert_near(&gltf.numbers(&format!("/animations/0/samplers/{sampler}/output")), &values, "the values");
    assert!(!target.starts_with('/') || gltf.json.pointer(target).is_some(), "{target} is not defined");
}

#[test]
fn keyed_visibility_reaches_the_children_that_follow() {
    let mut fbx = Fbx::default();
    let (parent, _) = fbx.mesh("Parent", "Visibility Visibility 1", "", 0);
    let (child, _) = fbx.mesh("Child", "Visibility Visibility 1", "", parent);
    fbx.mesh("Free", "Visibility+Inheritance bool 0", "", parent);
    fbx.key((parent, "Visibility"), "1,0,1,1");
    fbx.key((child, "Visibility"), "1,1,1,0");
    let gltf = fbx.read();
    check(&gltf, "/nodes/4/extensions/KHR_node_visibility/visible", json!([0, 1, 2]), json!([1, 0, 1]));
    check(&gltf, "/nodes/2/extensions/KHR_node_visibility/visible", json!([0, 1, 2, 3]), json!([1, 0, 1, 0]));
    gltf.check(json!({"/nodes/1/extensions": null, "/nodes/3/extensions": null, "/nodes/4/mesh": 0}));
}

#[test]
fn keys_that_change_nothing_need_no_extension() {
    let mut fbx = Fbx::default();
    let (node, _) = fbx.mesh("Thing", "Visibility Visibility 1", "", 0);
    let light = fbx.attribute("Light", "LightType enum 1; Intensity Number 100");
    fbx.key((node, "Visibility"), "1,1");
    fbx.key((light, "Intensity"), "100,100");
    fbx.read().check(json!({"/extensionsUsed": ["KHR_lights_punctual"]}));
}

#[test]
fn lights_and_cameras_are_keyed_in_gltfs_terms() {
    let mut fbx = Fbx::default();
    let light = fbx.attribute("Light", "LightType enum 1; Intensity Number 100");
    let camera = fbx.attribute("Camera", "ApertureMode enum 2; FieldOfView Number 90");
    fbx.key((light, "Intensity"), "100,0");
    fbx.key((camera, "FieldOfView"), "90,45");
    let gltf = fbx.read();
    check(&gltf, "/extensions/KHR_lights_punctual/lights/0/intensity", json!([0, 1]), json!([683, 0]));
    let angles = [90.0, 45.0].map(f64::to_radians);
    check(&gltf, "/cameras/0/perspective/yfov", json!([0, 1]), json!(angles));
    assert_eq!(gltf.warnings(), [""; 0]);
}

#[test]
fn a_material_fades_and_its_texture_scrolls() {
    let mut fbx = Fbx::default();
    let material =
        fbx.material("phong", "TransparentColor Color 1,1,1; TransparencyFactor Number 0; Opacity double 1");
    let texture = fbx.texture("9,9,9,255.png", "Translation Vector 0,0,0", (material, "DiffuseColor"));
    fbx.key((material, "TransparencyFactor"), "0,1");
    fbx.key((texture, "Translation"), "0,2");
    let (gltf, pbr) = (fbx.read(), "/materials/0/pbrMetallicRoughness");
    check(&gltf, &format!("{pbr}/baseColorFactor"), json!([0, 1]), json!([1, 1, 1, 1, 1, 1, 1, 0]));
    let offset = format!("{pbr}/baseColorTexture/extensions/KHR_texture_transform/offset");
    check(&gltf, &offset, json!([0, 1]), json!([0, 0, 2, 0]));
    gltf.check(json!({"/materials/0/alphaMode": "BLEND"}));
}

#[test]
fn a_channel_passes_through_its_in_between() {
    let mut fbx = Fbx::default();
    let (_, geometry) = fbx.mesh("Face", "", "", 0);
    let channel = fbx.channel(geometry, "Jaw", &[("Half", "25", "0,0,1"), ("Open", "100", "0,0,2")]);
    fbx.key((channel, "DeformPercent"), "0,100,175");
    check(&fbx.read(), "weights", json!([0, 0.25, 1, 2]), json!([0, 0, 0, 1, 1, 0, 2, -1]));
}

#[test]
fn keys_that_gltf_has_no_place_for_are_named() {
    let mut fbx = Fbx::default();
    let node = fbx.node("Door", "*creak Number 0", 0);
    fbx.key((node, "creak"), "0,1");
    assert_eq!(
        fbx.read().warnings(),
        ["glTF can't animate these, so their keys are left out: `creak` of `Door`"]
    );
}
