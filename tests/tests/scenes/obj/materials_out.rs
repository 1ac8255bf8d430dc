//! What a glTF's material becomes in an MTL.

use serde_json::{Value, json};

use super::images::*;
use crate::scenes::project::*;

struct Written {
    project: Project,
    obj: Obj,
}

impl Written {
    /// What follows `keyword` in the library.
    fn statement(&self, keyword: &str) -> Option<String> {
        self.project
            .text("out.mtl")
            .lines()
            .find_map(|line| Some(line.strip_prefix(keyword)?.strip_prefix(' ')?.into()))
    }

    fn channel(&self, keyword: &str, at: usize) -> Vec<u8> {
        let statement = self.statement(keyword).unwrap();
        channel(
            &self.project.0[&scenekeep::ProjectPath::new(statement.rsplit(' ').next().unwrap()).unwrap()],
            at,
        )
    }
}

/// Writes a triangle whose first UV set runs to 2, and whose second to 1. Its one texture has two pixels, and `sampler`.
#[track_caller]
fn check(material: Value, sampler: Value, warnings: &[&str]) -> Written {
    let uvs = |offset| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": "VEC2"});
    let model = triangle(json!({
        "buffers": [{"uri": "a.bin", "byteLength": 84}], "bufferViews": [{"buffer": 0, "byteLength": 84}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}, uvs(36), uvs(60)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2}, "material": 0}]}],
        "materials": [material], "samplers": [sampler], "textures": [{"source": 0, "sampler": 0}], "images": [{"uri": "a.png"}],
    }));
    let numbers = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 2., 0., 0., 2., 0., 0., 1., 0., 0., 1.];
    let image = png(2, &[[10, 20, 30, 100], [110, 120, 130, 200]]);
    let mut project =
        Project::new().bytes("a.bin", floats(&numbers)).bytes("a.png", image).json("a.gltf", model);
    let obj = project.obj("a.gltf");
    assert_problems(&obj.problems, &[&["second sets"], warnings].concat());
    Written { project, obj }
}

fn colored(info: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": patched(json!({"index": 0}), info)}})
}

#[test]
fn alpha_becomes_a_map_of_its_own() {
    for (mode, opacity) in [("BLEND", [50, 100]), ("MASK", [0, 255])] {
        let changes = json!({"alphaMode": mode, "alphaCutoff": 0.3, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5]}});
        let written = check(patched(colored(json!({})), changes), json!({}), &[]);
        assert_eq!([written.channel("map_d", 0), written.channel("map_d", 3)], [opacity; 2]);
        assert_eq!(
            (written.statement("d").unwrap(), written.channel("map_Kd", 3)),
            ("1".into(), vec![255; 2])
        );
    }
    assert_eq!(check(colored(json!({})), json!({}), &[]).statement("map_d"), None);
}

#[test]
fn packed_maps_are_taken_apart_with_their_factors() {
    let material = json!({
        "pbrMetallicRoughness": {"roughnessFactor": 0.5, "metallicRoughnessTexture": {"index": 0}},
        "occlusionTexture": {"index": 0}, "normalTexture": {"index": 0, "scale": 0.25},
        "emissiveFactor": [1, 0, 0], "emissiveTexture": {"index": 0},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}, "KHR_materials_ior": {"ior": 1.25}},
    });
    let written = check(material, json!({}), &[]);
    assert_eq!(
        ["map_Pr", "map_Pm", "map_Ka"].map(|keyword| written.channel(keyword, 0)),
        [[10, 60], [30, 130], [10, 110]]
    );
    assert_eq!([0, 1].map(|at| written.channel("map_Ke", at)), [[10, 110], [0, 0]]);
    let statements = ["Ke", "Ni", "map_Bump"].map(|keyword| written.statement(keyword).unwrap());
    assert_eq!(statements, ["4 4 4", "1.25", "-bm 0.25 out-2.png"]);
}

#[test]
fn wrapping_that_mtl_lacks_goes_into_the_image() {
    let (clamp, mirror) = (33071, 33648);
    for (sampler, set, options, reds) in [
        (json!({"wrapS": clamp, "wrapT": clamp}), 0, "-clamp on ", &[10, 110][..]),
        (json!({"wrapS": mirror}), 0, "-s 0.5 1 1 ", &[10, 110, 110, 10]),
        (json!({"wrapS": clamp}), 0, "-s 0.5 1 1 ", &[10, 110, 110, 110]),
        (json!({"wrapS": mirror}), 1, "", &[10, 110]),
    ] {
        let written = check(colored(json!({"texCoord": set})), sampler, &[]);
        assert_eq!(written.statement("map_Kd").unwrap(), format!("{options}out-1.png"));
        assert_eq!(written.channel("map_Kd", 0), reds);
    }
}

#[test]
fn the_first_maps_placement_goes_into_the_coordinates_and_the_others_follow() {
    let placed = |set, scale| {
        let transform = json!({"rotation": std::f64::consts::FRAC_PI_2, "scale": [scale, scale]});
        json!({"index": 0, "texCoord": set, "extensions": {"KHR_texture_transform": transform}})
    };
    let others = json!({"normalTexture": placed(1, 3), "occlusionTexture": placed(0, 1)});
    let written = check(patched(colored(placed(1, 1)), others), json!({}), &["one set of coordinates"]);
    assert_eq!(written.obj.coordinates, [[[0., 1.], [0., 2.], [1., 1.]]]);
    assert_eq!(written.statement("map_Bump").unwrap(), "-bm 1 -o 0 -2 0 -s 3 3 1 out-2.png");
    assert_eq!(written.statement("map_Ka"), None);
}
