use glam::DVec3;

use super::*;
use crate::gltf::{Buffer, container, object};
use crate::json::Tree;

/// Each is a grid of 3 by 3 vertices, a metre apart, whose middle is raised. Red grows along X, and green along Y.
const TENTS: [&[u8]; 4] = [
    include_bytes!("../../../../../testdata/seeds/tent-draco.glb"),
    include_bytes!("../../../../../testdata/seeds/tent-draco-sequential.glb"),
    include_bytes!("../../../../../testdata/seeds/tent-meshopt.glb"),
    include_bytes!("../../../../../testdata/seeds/tent-meshopt-khr.glb"),
];

fn open(glb: &[u8]) -> Document {
    let tree = Tree::parse(container::json(glb).unwrap()).unwrap();
    let chunk = glb[container::binary_range(glb).unwrap().unwrap()].to_vec();
    Document::new(
        JsonRef::from(tree.root()).into(),
        vec![Buffer::from(bytes::Bytes::from(chunk))],
        BTreeMap::new(),
    )
}

#[test]
fn each_encoding_gives_the_same_mesh() {
    for glb in TENTS {
        let mut document = open(glb);
        assert_eq!(decompress(&mut document, &Limits::default()), Ok(Vec::new()));
        assert!(!document.root().to_string().contains("_compression"));
        let primitive = document.item(List::Meshes, 0).unwrap().list("primitives").next().unwrap();
        let read = |index: Option<usize>| accessor::read(&document, index.unwrap()).unwrap();
        let [positions, colors] =
            ["POSITION", "COLOR_0"].map(|name| read(primitive.get("attributes").unwrap().index(name)));
        let [scale, ..] = document.item(List::Nodes, 0).unwrap().floats("scale").unwrap_or([1.0; 3]);
        let position = |at: usize| DVec3::from(positions.get::<3>(at)) * scale;
        for at in 0..9 {
            let (DVec3 { x, y, z }, color) = (position(at), DVec3::from(colors.get::<3>(at)));
            assert!((z - (x * y).round() % 2.0 / 2.0).abs() < 1e-3, "{x} {y} {z}");
            assert!(color.abs_diff_eq(DVec3::new(x * 100.0, y * 100.0, 51.0) / 255.0, 0.01), "{color}");
        }
        let area = |corners: &[f64]| {
            let [a, b, c] = [0, 1, 2].map(|at| position(corners[at] as usize));
            ((b - a).cross(c - a).z * 50.0).round() / 100.0
        };
        assert_eq!(Vec::from_iter(read(primitive.index("indices")).numbers.chunks(3).map(area)), [0.5; 8]);
    }
}

#[test]
fn a_change_to_any_byte_is_decoded_or_reported() {
    for glb in TENTS {
        for at in container::binary_range(glb).unwrap().unwrap() {
            for change in [1, 0x80, 0xff] {
                let mut changed = glb.to_vec();
                changed[at] ^= change;
                let mut document = open(&changed);
                let problems = decompress(&mut document, &Limits::default()).unwrap();
                assert_eq!(problems.is_empty(), !is_compressed(&document), "byte {at}");
            }
        }
    }
}

#[test]
fn draco_data_that_does_not_fit_its_other_attributes_is_damaged() {
    let mut document = open(TENTS[0]);
    let short = accessor::write(&mut document, &[0.0f32; 4], Format::floats(2), None);
    let primitive = &mut document.items_mut(List::Meshes)[0].entry("primitives").items_mut()[0];
    primitive.entry("attributes").set("TEXCOORD_1", short);
    let problems = decompress(&mut document, &Limits::default()).unwrap();
    assert_eq!(problems[0].message, "the Draco data of mesh 0 is damaged");
}

/// A document whose one accessor is these four-byte colours, compressed.
fn with_meshopt(colors: &[u8], alter: impl FnOnce(&mut Vec<u8>)) -> Document {
    let count = colors.len() / 4;
    let mut bytes =
        codec::encode_vertex_buffer(colors, count, 4, Default::default(), &mut Workspace::default()).unwrap();
    alter(&mut bytes);
    let mut document = Document::parse(r#"{"extensionsRequired": ["KHR_meshopt_compression"]}"#, &[]);
    let length = bytes.len();
    let (buffer, offset) = document.append(bytes.into(), 0);
    let source = object! { "buffer": buffer, "byteOffset": offset, "byteLength": length, "count": count, "byteStride": 4, "mode": "ATTRIBUTES" };
    let view = object! { "buffer": 1, "byteLength": colors.len(), "extensions": object! { "KHR_meshopt_compression": source } };
    document.push(List::BufferViews, view);
    document
}

#[test]
fn a_meshopt_view_gets_its_bytes_and_the_extension_goes() {
    let colors = [1, 2, 3, 4, 250, 0, 3, 9];
    let mut document = with_meshopt(&colors, |_| {});
    assert!(is_compressed(&document));
    assert_eq!(decompress(&mut document, &Limits::default()), Ok(Vec::new()));
    assert_eq!(document.view_bytes(0).unwrap(), colors[..]);
    assert!(!document.root().to_string().contains("meshopt"));
}

#[test]
fn damaged_data_stays_compressed_and_is_reported() {
    let mut document = with_meshopt(&[7; 8], |bytes| bytes.truncate(5));
    let problems = decompress(&mut document, &Limits::default()).unwrap();
    assert_eq!(problems[0].message, "the meshopt data of buffer view 0 is damaged");
    assert!(is_compressed(&document));
}

#[test]
fn the_size_is_held_to_the_limit_before_anything_is_decoded() {
    let limits = Limits::default().with(Limit::DecodedBytes, 7);
    assert_eq!(
        decompress(&mut with_meshopt(&[7; 8], |_| {}), &limits).unwrap_err().code,
        Code::LimitExceeded
    );
}
