use std::f64::consts::FRAC_PI_2;

use serde_json::{Value, json};

use super::{Fbx, Gltf};

const COLOR_MAP: &str = "/materials/0/pbrMetallicRoughness/baseColorTexture";
const GREY: &str = "64,64,64,255.png";
/// The class ids by which ufbx knows 3ds Max's Physical Material.
const PHYSICAL: &str = "3dsMax|ClassIDa int 1030429932; 3dsMax|ClassIDb int -559038463";

const OPENPBR: &str = "3dsMax|ClassIDa int -246079949; 3dsMax|ClassIDb int 939201335";
const GLTF_MATERIAL: &str = "3dsMax|ClassIDa int 943849874; 3dsMax|ClassIDb int 1174294043";

/// Returns the properties of a shader of 3ds Max that has `own` in `group`.
fn shader(class: &str, group: &str, own: &str) -> String {
    class.to_owned() + &format!("; {own}").replace("; ", &format!("; 3dsMax|{group}|"))
}

/// Asserts values of a material, which has `maps` as a file, its properties and a slot each. `pbr/` is short for
/// `pbrMetallicRoughness/`.
#[track_caller]
fn check(mut fbx: Fbx, own: &str, maps: &[[&str; 3]], expected: Value) -> Gltf {
    let material = fbx.material(if own.contains("ClassID") { "unknown" } else { "phong" }, own);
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
        check(
            fbx,
            own,
            &[],
            json!({"pbr/baseColorFactor/3": alpha, "alphaMode": mode, "doubleSided": alpha < 1.0}),
        );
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
        json!({"alphaMode": "MASK", "doubleSided": true}),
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
    let own = shader(PHYSICAL, "Parameters", parameters);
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
fn a_coats_colour_tints_what_is_under_it() {
    let own = shader(
        PHYSICAL,
        "Parameters",
        "base_color Color 1,1,0.5; coating Number 0.5; coat_color Color 1,0,0",
    );
    for (maps, color) in [
        (&[][..], [1.0, 0.5, 0.25, 1.0]),
        (&[[GREY, "", "3dsMax|Parameters|base_color_map"]], [1.0, 0.5, 0.5, 1.0]),
    ] {
        assert_eq!(
            check(Fbx::default(), &own, maps, json!({"pbr/baseColorFactor": color})).warnings(),
            [""; 0]
        );
    }
}

#[test]
fn the_black_beside_a_map_that_is_left_out_darkens_nothing() {
    let own = "base_color Color 1,1,1; coating Number 1; coat_color Color 0,0,0; transparency Number 1; trans_color Color 0,0,0";
    let maps = ["3dsMax|Parameters|coat_color_map", "3dsMax|Parameters|trans_color_map"]
        .map(|slot| [GREY, "", slot]);
    check(
        Fbx::default(),
        &shader(PHYSICAL, "Parameters", own),
        &maps,
        json!({"pbr/baseColorFactor": [1, 1, 1, 1]}),
    );
}

#[test]
fn a_volume_keeps_its_colour_and_its_dispersion() {
    let glass = "transparency Number 1; trans_color Color 0,1,0; trans_depth Number 50; dispersion Number 40";
    let open_glass = "transmission_weight Number 1; transmission_color Color 0,1,0; transmission_depth Number 50; \
        transmission_dispersion_scale Number 0.25; transmission_dispersion_abbe_number Number 10";
    for own in [shader(PHYSICAL, "Parameters", glass), shader(OPENPBR, "Parameters", open_glass)] {
        let expected = json!({
            "extensions/KHR_materials_volume/attenuationColor": [0, 1, 0],
            "extensions/KHR_materials_volume/attenuationDistance": 0.5,
            "extensions/KHR_materials_dispersion/dispersion": 0.5,
        });
        check(Fbx::default(), &own, &[], expected);
    }
    let stated = "enableTransmission bool 1; transmission Number 1; enableVolume bool 1; volumeThickness Number 2; \
        volumeDistance Number 3; volumeColor Color 0,1,0";
    let expected = json!({
        "extensions/KHR_materials_volume/attenuationColor": [0, 1, 0],
        "extensions/KHR_materials_volume/attenuationDistance": 3,
        "extensions/KHR_materials_volume/thicknessFactor": 2,
    });
    let map = [GREY, "", "3dsMax|extension|volumeThicknessMap"];
    let gltf = check(Fbx::default(), &shader(GLTF_MATERIAL, "extension", stated), &[map], expected);
    assert_eq!(gltf.pixels("/materials/0/extensions/KHR_materials_volume/thicknessTexture")[1], 64);
}

#[test]
fn the_physical_materials_anisotropy_was_once_a_ratio() {
    for (own, strength, rotation) in [
        ("anisotropy Number 1", json!(null), json!(null)),
        ("anisotropy Number 4", json!(0.75), json!(0)),
        ("anisotropy Number 0.25", json!(0.75), json!(FRAC_PI_2)),
        ("anisotropy Number 0; dispersion Number 0", json!(null), json!(null)),
        ("anisotropy Number 0.25; dispersion Number 0", json!(0.25), json!(0)),
    ] {
        let expected = json!({
            "extensions/KHR_materials_anisotropy/anisotropyStrength": strength,
            "extensions/KHR_materials_anisotropy/anisotropyRotation": rotation,
        });
        let gltf = check(Fbx::default(), &shader(PHYSICAL, "Parameters", own), &[], expected);
        // glTF demands one, or tangents.
        assert_eq!(gltf.json["materials"][0].get("normalTexture").is_some(), !strength.is_null());
    }
}

#[test]
fn the_physical_material_has_sheen_and_a_thin_film() {
    let own =
        "sheen Number 0.5; sheen_color Color 1,0,0; thin_film Number 0.25; thin_film_thickness Number 300";
    let expected = json!({
        "extensions/KHR_materials_sheen/sheenColorFactor": [0.5, 0, 0],
        "extensions/KHR_materials_iridescence/iridescenceFactor": 0.25,
        "extensions/KHR_materials_iridescence/iridescenceThicknessMaximum": 300,
    });
    check(Fbx::default(), &shader(PHYSICAL, "Parameters", own), &[], expected);
}

#[test]
fn what_gltf_lacks_of_a_shader_is_named() {
    let own = "transparency Number 1; dispersion Number 40; coating Number 1; coat_ior Number 2";
    assert_eq!(
        check(Fbx::default(), &shader(PHYSICAL, "Parameters", own), &[], json!({})).warnings(),
        ["these parts of `Paint` are left out: dispersion with no depth, the coat's index of refraction"]
    );
}

#[test]
fn heights_are_added_to_a_normal_map() {
    let ridge = "0,0,0,255 0,0,0,255 255,255,255,255 0,0,0,255.png";
    let maps = [["128,128,255,255.png", "", "NormalMap"], [ridge, "", "Bump"]];
    let gltf = check(Fbx::default(), "", &maps, json!({}));
    let reds = Vec::from_iter(gltf.pixels("/materials/0/normalTexture").into_iter().step_by(4));
    assert_eq!((reds, gltf.warnings()), (vec![128, 37, 128, 218], vec![]));
}

#[test]
fn a_map_with_no_slot_is_named() {
    let gltf = check(Fbx::default(), "", &[["sky.png", "", "ReflectionColor"]], json!({}));
    assert_eq!(gltf.warnings(), ["these textures have no slot in glTF, and are left out: `sky.png`"]);
}
