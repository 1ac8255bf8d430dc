//! What an MTL's statements become.

use serde_json::{Value, json};

use super::images::*;
use crate::scenes::project::*;

const TRIANGLE: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";

fn project(library: &str) -> Project {
    Project::new()
        .bytes("a.obj", TRIANGLE)
        .bytes("a.mtl", library)
        .bytes("red.png", alphas(&[255, 255]))
        .bytes("leaf.png", alphas(&[0, 255]))
        .bytes("fade.png", alphas(&[60, 190]))
        .bytes("ramp.png", greys(&[60, 190]))
        .bytes("stencil.png", greys(&[0, 255]))
        .bytes("dot.png", greys(&[40]))
        .bytes("blue.png", png(1, &[[128, 128, 255, 255]]))
        .bytes("ridge.png", greys(&[0, 0, 255, 0]))
        .bytes("a.webp", "RIFF\x04\0\0\0WEBP")
}

/// The material of `statements` must have each value of `expected` at its pointer, with no warning.
#[track_caller]
fn check(statements: &str, expected: Value) -> Gltf {
    let gltf = project(&format!("newmtl m\n{}", statements.replace("; ", "\n"))).gltf("a.obj");
    assert_problems(&gltf.problems, &[]);
    for (pointer, value) in expected.as_object().unwrap() {
        let pointer = pointer.replace("pbr/", "pbrMetallicRoughness/").replace('@', "extensions/KHR_");
        let found = gltf.json["materials"][0].pointer(&format!("/{pointer}"));
        assert_eq!(found.unwrap_or(&Value::Null), value, "{pointer} of {statements}");
    }
    gltf
}

fn image<'a>(gltf: &'a Gltf, slot: &str) -> &'a [u8] {
    let material = &gltf.json["materials"][0];
    gltf.image(material.get(slot).unwrap_or(&material["pbrMetallicRoughness"][slot]))
}

#[test]
fn opacity_is_read_in_each_spelling() {
    for statements in ["d 0.25", "d -halo 0.25", "Tr 0.75", "d 0.25; Tr 0.1", "illum 4; Tf 0.25 0.25 0.25"] {
        check(statements, json!({"alphaMode": "BLEND", "pbr/baseColorFactor/3": 0.25}));
    }
    for statements in
        ["Tr 1", "illum 4; Tf 1 1 1", "illum 2; Tf 0.5", "d 1; Tr 0; Tf 1 1 1; Pr 1", "map_Kd fade.png"]
    {
        check(statements, json!({"alphaMode": "OPAQUE", "extensions": null}));
    }
    for (statements, mode, factor, alphas) in [
        ("map_Kd leaf.png", "MASK", 1.0, [0, 255]),
        ("d 0; map_Kd leaf.png; map_d leaf.png", "MASK", 1.0, [0, 255]),
        ("map_Kd red.png; map_d red.png", "OPAQUE", 1.0, [255, 255]),
        ("map_Kd fade.png; map_d fade.png", "BLEND", 1.0, [60, 190]),
        ("map_Kd red.png; map_d stencil.png", "MASK", 1.0, [0, 255]),
        ("d 0.5; map_Kd red.png; map_d stencil.png", "BLEND", 0.5, [0, 255]),
        ("map_d ramp.png", "BLEND", 1.0, [60, 190]),
        ("map_Kd red.png; map_Tr ramp.png", "BLEND", 1.0, [195, 65]),
        ("map_Kd red.png; map_d -imfchan r fade.png", "OPAQUE", 1.0, [255, 255]),
    ] {
        let gltf = check(
            statements,
            json!({"alphaMode": mode, "pbr/baseColorFactor/3": factor, "doubleSided": mode != "OPAQUE"}),
        );
        assert_eq!(channel(image(&gltf, "baseColorTexture"), 3), alphas, "{statements}");
        assert_eq!(gltf.count("images"), 1);
    }
}

#[test]
fn a_map_takes_the_place_of_its_value_and_is_carried_as_it_is() {
    let gltf =
        check("Kd 0 0 0; map_Kd leaf.png; map_d leaf.png", json!({"pbr/baseColorFactor": [1., 1., 1., 1.]}));
    assert_eq!(image(&gltf, "baseColorTexture"), alphas(&[0, 255]));
    let gltf =
        check("Pr 0.5; map_Pr ramp.png", json!({"pbr/roughnessFactor": 1.0, "pbr/metallicFactor": 0.0}));
    assert_eq!(image(&gltf, "metallicRoughnessTexture"), greys(&[60, 190]));
    check("Ke 0 0 0; map_Ke red.png", json!({"emissiveFactor": [1., 1., 1.]}));
    check("map_Kd -mm 0 0.5 red.png", json!({"pbr/baseColorFactor": [0.5, 0.5, 0.5, 1.]}));
    let gltf = check("map_Kd a.webp", json!({"alphaMode": "OPAQUE"}));
    assert_eq!(gltf.json["extensionsRequired"], json!(["EXT_texture_webp"]));
    assert_eq!(gltf.json["extensionsUsed"], json!(["EXT_texture_webp"]));
}

#[test]
fn roughness_and_metal_are_packed() {
    for (statements, roughness, metal) in [
        ("map_Pr ramp.png; map_Pm dot.png", &[60, 190][..], &[40, 40][..]),
        ("Pr 0.5; map_Pm ramp.png", &[255, 255], &[60, 190]),
        ("map_Ns ramp.png; Pm 1", &[195, 65], &[255, 255]),
        ("map_Pr dot.png; map_Pm -s 2 1 stencil.png", &[40; 4], &[0, 255, 0, 255]),
    ] {
        let gltf = check(statements, json!({}));
        let packed = image(&gltf, "metallicRoughnessTexture");
        assert_eq!([channel(packed, 1), channel(packed, 2)], [roughness, metal], "{statements}");
    }
    let gltf = project("# Blender 5.0\nnewmtl m\nmap_Ns ramp.png\nmap_refl stencil.png").gltf("a.obj");
    let packed = image(&gltf, "metallicRoughnessTexture");
    assert_eq!([channel(packed, 1), channel(packed, 2)], [[60, 190], [0, 255]]);
}

#[test]
fn the_pixels_decide_between_heights_and_normals() {
    let gltf = check("bump blue.png -bm 0.25", json!({"normalTexture/scale": 0.25}));
    assert_eq!(image(&gltf, "normalTexture"), png(1, &[[128, 128, 255, 255]]));
    for statements in ["bump ridge.png", "norm ridge.png", "disp ridge.png"] {
        // Each side of the ridge leans away from it.
        assert_eq!(channel(image(&check(statements, json!({})), "normalTexture"), 0), [128, 37, 128, 218]);
    }
    // Green is up, so it is high above a ridge that lies across.
    let across = png(1, &[0, 0, 255, 0].map(|grey| [grey, grey, grey, 255]));
    let gltf = project("newmtl m\nbump across.png").bytes("across.png", across).gltf("a.obj");
    assert_eq!(channel(image(&gltf, "normalTexture"), 1), [128, 218, 128, 37]);
}

#[test]
fn heights_are_added_to_normals() {
    for statements in [
        "norm blue.png; bump ridge.png",
        "map_bump blue.png; bump ridge.png",
        "bump ridge.png; map_bump blue.png",
    ] {
        assert_eq!(channel(image(&check(statements, json!({})), "normalTexture"), 0), [128, 37, 128, 218]);
    }
    let gltf = check("norm blue.png; bump -bm 0 ridge.png", json!({"normalTexture/scale": 1.0}));
    assert_eq!(channel(image(&gltf, "normalTexture"), 0), [128; 4]);
}

#[test]
fn further_values_become_extensions() {
    check("Ks 0.5 0.5 0.5; Ni 1; illum 2", json!({"extensions": null}));
    check(
        "Ke 4 2 0",
        json!({"emissiveFactor": [1., 0.5, 0.], "@materials_emissive_strength/emissiveStrength": 4.0}),
    );
    check(
        "Ks 0.25 0 0",
        json!({"@materials_specular": {"specularFactor": 0.5, "specularColorFactor": [1., 0., 0.]}}),
    );
    check("Ka 0.5 0.5 0.5; illum 3", json!({"pbr/metallicFactor": 0.5}));
    check(
        "Pr 0; Tf 0.5 0.5 0.5; Ni 1.25; Pc 1; Pcr 0.25; Ps 0.5; aniso 0.75",
        json!({
            "@materials_transmission/transmissionFactor": 0.5, "@materials_ior/ior": 1.25,
            "@materials_clearcoat": {"clearcoatFactor": 1.0, "clearcoatRoughnessFactor": 0.25},
            "@materials_sheen/sheenColorFactor": [0.5, 0.5, 0.5], "@materials_anisotropy/anisotropyStrength": 0.75,
        }),
    );
    check(
        "Kd 0 0 0; Tf 1 0.5 0; illum 7",
        json!({"pbr/baseColorFactor": [1., 0.5, 0., 1.], "@materials_transmission/transmissionFactor": 1.0}),
    );
    check("map_Ka red.png; map_Kd red.png", json!({"occlusionTexture": null}));
    let gltf = check(
        "map_Ka -clamp on -o 0.5 0.25 ramp.png",
        json!({"occlusionTexture/@texture_transform/offset": [0.5, -0.25]}),
    );
    assert_eq!(gltf.json["samplers"], json!([{"wrapS": 33071, "wrapT": 33071}]));
}

#[test]
fn a_packed_image_is_made_once_and_an_unused_one_never() {
    let maps = "map_Pr ramp.png\nmap_Pm stencil.png";
    let library = format!("newmtl m\n{maps}\nnewmtl n\nKd 1 0 0\n{maps}\nnewmtl unused\nmap_Kd red.png");
    let gltf = project(&library).bytes("a.obj", format!("{TRIANGLE}usemtl n\nf 3/1 2/1 1/1")).gltf("a.obj");
    assert_eq!(["materials", "textures", "images"].map(|list| gltf.count(list)), [2, 1, 1]);
}

#[test]
fn a_material_is_found_in_another_case_and_keeps_the_name_that_appearances_know() {
    let gltf = project("newmtl M\nKd 1 0 0").gltf("a.obj");
    let material = &gltf.json["materials"][0];
    assert_eq!(
        (&material["name"], &material["pbrMetallicRoughness"]["baseColorFactor"][1]),
        (&json!("m"), &json!(0.0))
    );
}

#[test]
fn what_is_not_carried_is_reported() {
    for (library, warning) in [
        ("newmtl other", "no library defines these materials, so they are white: `m`"),
        ("newmtl m\nrefl -type sphere red.png\ndecal red.png", "left out: `decal`, `refl`"),
        ("newmtl m\nbump ramp.png\nmap_bump ridge.png", "`ramp.png` of `m` can't be added to `ridge.png`"),
        ("newmtl m\nnorm blue.png\ndisp ridge.png", "left out: `disp`"),
        ("newmtl m\nmap_Kd red.png\nmap_d a.obj", "the texture `a.obj` is left out"),
        (
            "newmtl m\nmap_Pr ramp.png\nmap_Pm -s 0.7 1.3 stencil.png",
            "one texture for `ramp.png` and `stencil.png`",
        ),
    ] {
        assert_problems(&project(library).gltf("a.obj").problems, &[warning]);
    }
}
