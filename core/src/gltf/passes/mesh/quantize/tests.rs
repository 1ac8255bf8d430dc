use super::*;
use crate::gltf::accessor::{self, Format};
use crate::gltf::object;
use crate::gltf::passes::mesh::fixture::{Grid, attribute, copy_mesh, drawn, json, primitive};

const WEB: Quantize = Quantize { use_extension: true };

fn hill() -> Grid {
    Grid::new(3, |x, y| [x, y, x * y / 7.0])
}

/// Quantises, and checks an attribute's new type and that no number of it moved by more than `error`.
#[track_caller]
fn check(
    before: Document,
    options: Quantize,
    semantic: &str,
    component: ComponentType,
    error: f64,
) -> Document {
    let mut after = before.clone();
    quantize(&mut after, options);
    assert_eq!(attribute(&after, 0, semantic).index("componentType"), Some(component as usize));
    let [old, new] = [&before, &after].map(|document| drawn(document, 0, semantic).concat());
    assert!(old.iter().zip(&new).all(|(old, new)| (old - new).abs() <= error), "{old:?}\n{new:?}");
    after
}

/// The coarsest grid that all the positions of a mesh are on, in steps to the unit.
fn steps_per_unit(document: &Document, mesh: usize) -> u64 {
    let numbers = drawn(document, mesh, "POSITION").concat();
    let is_on_grid = |steps: &u64| numbers.iter().all(|number| (number * *steps as f64).fract() == 0.0);
    (0..60).map(|bits| 1 << bits).find(is_on_grid).unwrap()
}

#[test]
fn each_mesh_has_its_own_grid() {
    let mut document = hill().document();
    copy_mesh(&mut document, |document, primitive| {
        let small =
            Vec::from_iter(accessor::read(document, 0).unwrap().numbers.iter().map(|number| number / 1024.0));
        primitive
            .entry("attributes")
            .set("POSITION", accessor::write(document, &small, Format::floats(3), None));
    });
    let after = check(document.clone(), WEB, "POSITION", ComponentType::F32, 0.5 / 16_384.0);
    assert_eq!([0, 1].map(|mesh| steps_per_unit(&after, mesh)), [1 << 14, 1 << 24]);
    assert!(after.root().get("extensionsRequired").is_none());

    // As primitives of one mesh, both take the finer.
    let small = primitive(&document, 1).into();
    document.items_mut(List::Meshes)[0].entry("primitives").items_mut().push(small);
    assert_eq!(steps_per_unit(&check(document, WEB, "POSITION", ComponentType::F32, 1e-7), 0), 1 << 24);
}

#[test]
fn an_instanced_mesh_leaves_half_of_its_error_to_the_instances() {
    let mut document = hill().document();
    let instancing = object! { "EXT_mesh_gpu_instancing": object! {} };
    document.push(List::Nodes, object! { "mesh": 0usize, "extensions": instancing });
    quantize(&mut document, WEB);
    assert_eq!(steps_per_unit(&document, 0), 1 << 15);
}

#[test]
fn small_details_of_a_large_mesh_keep_their_shape() {
    let stretched = |along: f64| if along == 1.0 { 1000.0 } else { along / 10.0 };
    let field = Grid::new(3, |x, y| [stretched(x), stretched(y), 0.0]);
    check(field.document(), WEB, "POSITION", ComponentType::F32, 0.001);
}

#[test]
fn only_the_extension_rounds_positions_and_directions() {
    let shaded = || {
        hill()
            .with("NORMAL", |_, _| [0.6, 0.0, 0.8])
            .with("TANGENT", |_, _| [0.8, 0.0, -0.6, -1.0])
            .document()
    };
    for semantic in ["POSITION", "NORMAL", "TANGENT"] {
        let plain = check(shaded(), Quantize::default(), semantic, ComponentType::F32, 0.0);
        assert!(plain.root().get("extensionsUsed").is_none());
    }
    for semantic in ["NORMAL", "TANGENT"] {
        let web = check(shaded(), WEB, semantic, ComponentType::I16, 2e-5);
        assert_eq!(web.root().get("extensionsRequired").unwrap().to_string(), r#"["KHR_mesh_quantization"]"#);
    }
    check(hill().with("NORMAL", |_, _| [0.0; 3]).document(), WEB, "NORMAL", ComponentType::F32, 0.0);
}

#[test]
fn texture_coordinates_keep_what_would_show() {
    let mapped = |scale: f64| hill().with("TEXCOORD_0", move |x, y| [x * scale, y * scale]);
    check(mapped(1.0).document(), WEB, "TEXCOORD_0", ComponentType::U16, 1e-5);
    check(mapped(-50.0).document(), WEB, "TEXCOORD_0", ComponentType::F32, 1e-5);
    check(mapped(2.0).document(), Quantize::default(), "TEXCOORD_0", ComponentType::F32, 0.0);
    let tiled =
        r#"{"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [1, 100]}}}}"#;
    check(mapped(1.0).material(tiled).document(), WEB, "TEXCOORD_0", ComponentType::F32, 0.0);
    let mut pixel_art = mapped(1.0).material(r#"{"emissiveTexture": {"index": 0}}"#).document();
    pixel_art.push(List::Textures, json(r#"{"sampler": 0}"#));
    pixel_art.push(List::Samplers, json(r#"{"magFilter": 9728}"#));
    check(pixel_art, WEB, "TEXCOORD_0", ComponentType::F32, 0.0);
}

#[test]
fn colours_take_the_bits_that_they_need_and_custom_attributes_stay() {
    let painted = |semantic, red: f64| hill().with(semantic, move |_, _| [red, 0.0, 1.0]).document();
    check(painted("COLOR_0", 0.2), WEB, "COLOR_0", ComponentType::U8, 1e-7);
    check(painted("COLOR_0", 0.001), WEB, "COLOR_0", ComponentType::U16, 1e-5);
    check(painted("COLOR_0", 3.3), WEB, "COLOR_0", ComponentType::F32, 0.0);
    check(painted("_COLOR_0", 0.3), WEB, "_COLOR_0", ComponentType::F32, 0.0);
}

#[test]
fn weights_sum_to_one_and_none_vanishes() {
    let skinned = |last: f64| {
        let weighted = hill().with("WEIGHTS_0", |x, _| [x / 2.0, (1.0 - x) / 2.0, 0.5, 1e-7]);
        weighted.joints(move |_, _| [0.0, 1.0, 2.0, last]).document()
    };
    let document = check(skinned(255.0), WEB, "WEIGHTS_0", ComponentType::U16, 4e-5);
    for weights in drawn(&document, 0, "WEIGHTS_0") {
        assert_eq!(weights.iter().map(|weight| (weight * 65_535.0).round()).sum::<f64>(), 65_535.0);
        assert!(weights[3] > 0.0);
    }
    check(skinned(255.0), WEB, "JOINTS_0", ComponentType::U8, 0.0);
    check(skinned(256.0), WEB, "JOINTS_0", ComponentType::U16, 0.0);
}
