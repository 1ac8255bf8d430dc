use std::f64::consts::FRAC_PI_2;

use serde_json::{Value, json};

use super::{Fbx, Gltf};

const COLOR_MAP: &str = "/materials/0/pbrMetallicRoughness/baseColorTexture";
const GREY: &str = "64,64,64,255.png";
/// The class ids by which ufbx knows 3ds Max's Physical Material.
const PHYSICAL: &str = "3dsMax|ClassIDa int 1030429932; 3dsMax|ClassIDb int -559038463";

/// Asserts values of a material, which has `maps` as a file, its properties and a slot each. `pbr/` is short for
/// `pbrMetallicRoughness/`.
#[track_caller]
fn check(mut fbx: Fbx, own: &str, maps: &[[&str; 3]], expected: Value) -> Gltf {
    let material = fbx.material(if own.contains(PHYSICAL) { "unknown" } else { "phong" }, own);
    for [file, own, slot] in maps {
        fbx.texture(file, own, (material, slot));
    }
    let gltf = fbx.read();
    for (path, value) in expected.as_object().unwrap() {
        gltf.check(json!({format!("/materials/0/{}", path.replace("pbr/", "pbrMetallicRoughness/")): value}));
    }
    gltf
}

#[test]
fn transparency_is_read_in_each_exporters_spelling() {
    for (fbx, own, alpha) in [
        (Fbx::default(), "TransparentColor Color 1,1,1; TransparencyFactor Number 0.75", 0.25),
        (Fbx::default(), "TransparentColor Color 0.75,0.75,0.75; TransparencyFactor Number 1", 0.25),
        (Fbx::default(), "TransparencyFactor Number 0.75", 0.25),
        (
            Fbx::default(),
            "TransparentColor Color 1,1,1; TransparencyFactor Number 0; Opacity double 0.25",
            0.25,
        ),
        (Fbx::from_blender(), "TransparentColor Color 0.1,0.2,0.3; TransparencyFactor Number 0.75", 0.25),
        (Fbx::default(), "TransparentColor Color 0,0,0; TransparencyFactor Number 1", 1.0),
        (Fbx::default(), "TransparentColor Color 1,1,1; TransparencyFactor Number 0", 1.0),
        (Fbx::default(), "TransparentColor Color 1,1,1; TransparencyFactor Number 1", 1.0),
    ] {
        let mode = if alpha < 1.0 { "BLEND" } else { "OPAQUE" };
        check(fbx, own, &[], json!({"pbr/baseColorFactor/3": alpha, "alphaMode": mode}));
    }
}

#[test]
fn opacity_comes_from_its_map_or_from_a_cut_out_colour_map() {
    for slot in ["TransparentColor", "TransparencyFactor"] {
        let expected = json!({"alphaMode": "BLEND", "pbr/baseColorFactor/3": 1});
        let gltf = check(Fbx::default(), "Opacity double 0", &[[GREY, "", slot]], expected);
        assert_eq!(gltf.pixels(COLOR_MAP)[3], 64);
    }
    check(
        Fbx::default(),
        "",
        &[["0,99,0,255 0,0,0,0.png", "", "DiffuseColor"]],
        json!({"alphaMode": "MASK"}),
    );
}

#[test]
fn a_map_replaces_its_colour_and_keeps_its_weight() {
    let own = "DiffuseColor Color 0,0,0; DiffuseFactor Number 0.8; EmissiveColor Color 0,0,0; EmissiveFactor Number 3";
    let expected = json!({
        "pbr/baseColorFactor": [0.8, 0.8, 0.8, 1],
        "emissiveFactor": [1, 1, 1],
        "extensions/KHR_materials_emissive_strength/emissiveStrength": 3,
    });
    check(Fbx::default(), own, &[[GREY, "", "DiffuseColor"], [GREY, "", "EmissiveColor"]], expected);
}

#[test]
fn a_missing_map_leaves_a_surface_neither_black_nor_glowing() {
    let maps = [["gone.png", "", "DiffuseColor"], ["gone.png", "", "EmissiveColor"]];
    let expected = json!({"pbr/baseColorFactor": [1, 1, 1, 1], "emissiveFactor": [0, 0, 0]});
    let gltf =
        check(Fbx::default(), "DiffuseColor Color 0,0,0; EmissiveColor Color 0.5,0.5,0.5", &maps, expected);
    assert_eq!(gltf.warnings(), ["no `gone.png`"]);
}

#[test]
fn bumps_have_their_strength_and_heights_become_normals() {
    let expected = json!({"normalTexture/scale": 0.25});
    let gltf = check(Fbx::default(), "BumpFactor double 0.25", &[[GREY, "", "Bump"]], expected);
    assert_eq!(gltf.pixels("/materials/0/normalTexture"), [128, 128, 255, 255]);
}

#[test]
fn shininess_is_a_phong_exponent_but_blenders_is_a_roughness() {
    check(Fbx::default(), "ShininessExponent Number 510", &[], json!({"pbr/roughnessFactor": 0.25}));
    let (own, map) =
        ("ShininessExponent Number 64; ReflectionFactor Number 0.5", [GREY, "", "ShininessExponent"]);
    check(Fbx::from_blender(), own, &[], json!({"pbr/roughnessFactor": 0.2, "pbr/metallicFactor": 0.5}));
    for (fbx, roughness) in [(Fbx::default(), 191), (Fbx::from_blender(), 64)] {
        let gltf = check(fbx, own, &[map], json!({"pbr/roughnessFactor": 1}));
        assert_eq!(gltf.pixels("/materials/0/pbrMetallicRoughness/metallicRoughnessTexture")[1], roughness);
    }
}

#[test]
fn each_map_has_its_own_placement() {
    let placed = r#"UVSet KString "atlas"; WrapModeU enum 1; Scaling Vector 4,2,1; Rotation Vector 0,0,90"#;
    let expected = json!({
        "pbr/baseColorTexture/texCoord": 1,
        "pbr/baseColorTexture/extensions/KHR_texture_transform/rotation": FRAC_PI_2,
        "pbr/baseColorTexture/extensions/KHR_texture_transform/scale": [4, 2],
        "emissiveTexture/texCoord": 0,
        "emissiveTexture/extensions": null,
    });
    let gltf =
        check(Fbx::default(), "", &[[GREY, placed, "DiffuseColor"], [GREY, "", "EmissiveColor"]], expected);
    gltf.check(json!({"/samplers/0/wrapS": 33071}));

    let inverted = [GREY, "Scaling Vector 0.25,0.5,1; Rotation Vector 0,0,-0.5", "DiffuseColor"];
    let expected = json!({
        "pbr/baseColorTexture/extensions/KHR_texture_transform/rotation": 0.5,
        "pbr/baseColorTexture/extensions/KHR_texture_transform/scale": [4, 2],
    });
    check(Fbx::from_blender(), "", &[inverted], expected);
}

#[test]
fn layers_are_flattened() {
    let mut fbx = Fbx::default();
    let material = fbx.material("phong", "");
    let layered = fbx.add_to(
        "LayeredTexture::Dirt",
        "BlendModes: 4,2,4\nAlphas: 1,1,0.5\n",
        (material, "DiffuseColor"),
    );
    for file in ["200,100,0,255.png", "255,255,255,255 0,0,0,255.png", "0,0,200,255 0,0,200,0.png"] {
        fbx.texture(file, "", (layered, ""));
    }
    let gltf = fbx.read();
    assert_eq!((gltf.pixels(COLOR_MAP), gltf.warnings()), (vec![100, 50, 100, 255, 0, 0, 0, 255], vec![]));
}

#[test]
fn a_pbr_shader_keeps_its_layers() {
    let parameters = "base_color Color 1,0,0; metalness Number 0.5; roughness Number 0.75; roughness_inv bool 1; \
        transparency Number 0.5; trans_color Color 0,0,1; trans_ior Number 1.33; coating Number 1; \
        emission Number 1; emit_color Color 1,1,1; emit_luminance Number 3000";
    let own = format!("{PHYSICAL}; 3dsMax|Parameters|{}", parameters.replace("; ", "; 3dsMax|Parameters|"));
    let expected = json!({
        "pbr/baseColorFactor": [0.5, 0, 0.5, 1],
        "pbr/metallicFactor": 0.5,
        "pbr/roughnessFactor": 0.25,
        "extensions/KHR_materials_transmission/transmissionFactor": 0.5,
        "extensions/KHR_materials_ior/ior": 1.33,
        "extensions/KHR_materials_clearcoat/clearcoatFactor": 1,
        "extensions/KHR_materials_emissive_strength/emissiveStrength": 2,
    });
    check(Fbx::default(), &own, &[], expected);
}

#[test]
fn a_map_with_no_slot_is_named() {
    let gltf = check(Fbx::default(), "", &[["sky.png", "", "ReflectionColor"]], json!({}));
    assert_eq!(gltf.warnings(), ["these textures have no slot in glTF, and are left out: `sky.png`"]);
}
