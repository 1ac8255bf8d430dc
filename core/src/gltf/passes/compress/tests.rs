use super::{compress, join_views};
use crate::gltf::accessor::{self, ComponentType, Format, Target};
use crate::gltf::passes::decompress;
use crate::gltf::validate::validate;
use crate::gltf::{Document, JsonBuf, JsonRef, List, object};
use crate::limits::Limits;

const COUNT: usize = 600;

fn shorts(width: usize) -> Format {
    let mut format = Format::new(ComponentType::I16, width);
    format.normalized = true;
    format
}

type Element = fn(f64) -> [f64; 4];

/// A document with `json`, and an accessor of `COUNT` elements for each of `accessors`.
fn document(json: &str, accessors: &[(Format, Element)]) -> Document {
    let mut document = Document::parse(json, &[]);
    for (format, element) in accessors {
        let numbers = (0..COUNT).flat_map(|index| element(index as f64).into_iter().take(format.width));
        accessor::write(&mut document, &Vec::from_iter(numbers), *format, None);
    }
    document
}

/// Compresses a document. It returns each accessor's mode and filter, with the greatest change of any of its numbers.
fn check(original: &Document) -> Vec<(String, f64)> {
    let mut compressed = original.clone();
    compress(&mut compressed);
    assert!(validate(&compressed, &Limits::default()).unwrap().scene_graph_error.is_none());
    let mut decoded = compressed.clone();
    assert_eq!(decompress(&mut decoded, &Limits::default()), Ok(Vec::new()));
    let describe = |(index, json): (usize, JsonRef<'_>)| {
        let view = compressed.item(List::BufferViews, json.index("bufferView").unwrap()).unwrap();
        let source = view.extension("EXT_meshopt_compression").unwrap_or(JsonRef::ABSENT);
        if source.text("mode").as_deref() == Some("ATTRIBUTES") {
            let start = source.index("byteOffset").unwrap();
            assert_eq!(compressed.buffers()[0].slice(start..start + 1).unwrap(), [0xa0][..]);
        }
        let [old, new] =
            [original, &decoded].map(|document| accessor::read(document, index).unwrap().numbers);
        assert_eq!(old.len(), new.len());
        let change = old.iter().zip(new).map(|(old, new)| (old - new).abs()).fold(0.0, f64::max);
        (source.text("filter").or(source.text("mode")).unwrap_or_default().into_owned(), change)
    };
    compressed.items(List::Accessors).enumerate().map(describe).collect()
}

fn turn(index: f64) -> [f64; 4] {
    [0.0, libm::sin(index / 1000.0), 0.0, libm::cos(index / 1000.0)]
}

#[test]
fn vertices_and_indices_come_back() {
    let json = r#"{"meshes": [{"primitives": [{"indices": 4, "targets": [{"NORMAL": 3}],
        "attributes": {"POSITION": 0, "_HEAT": 1, "NORMAL": 2, "COLOR_0": 6}}, {"attributes": {"POSITION": 0}, "indices": 5, "mode": 1}]}]}"#;
    let direction = |index: f64| [libm::sin(index / 100.0), 0.0, -libm::cos(index / 100.0), 0.0];
    let bytes = |width| Format::new(ComponentType::U8, width);
    let (names, changes): (Vec<_>, Vec<_>) = check(&document(
        json,
        &[
            (Format::floats(3), |index| [index / 64.0, -index, 0.0, 0.0]),
            (Format::floats(1), |index| [1e-20 + (index / 100.0).floor(); 4]),
            (shorts(3), direction),
            (shorts(3), direction),
            (Format::new(ComponentType::U16, 1), |index| [index; 4]),
            (bytes(1), |index| [index % 200.0; 4]),
            (bytes(3), |index| [index % 200.0; 4]),
        ],
    ))
    .into_iter()
    .unzip();
    assert_eq!(
        names,
        ["EXPONENTIAL", "ATTRIBUTES", "OCTAHEDRAL", "ATTRIBUTES", "TRIANGLES", "INDICES", "ATTRIBUTES"]
    );
    assert!(changes[2] < 0.25f64.to_radians());
    assert_eq!(changes.iter().filter(|change| **change > 0.0).count(), 1);
}

#[test]
fn only_rotations_whose_signs_mean_nothing_are_filtered() {
    let json = r#"{"nodes": [{}], "animations": [{
        "samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 2, "interpolation": "CUBICSPLINE"}, {"input": 0, "output": 3}],
        "channels": [{"sampler": 0, "target": {"path": "rotation"}}, {"sampler": 1, "target": {"path": "rotation"}},
            {"sampler": 2, "target": {"path": "rotation"}}]}]}"#;
    let half_turn = |index: f64| if index < 9.0 { [0.0, 0.0, 0.0, 1.0] } else { [0.0, -1.0, 0.0, 0.0] };
    let times = |index: f64| [index / 30.0; 4];
    let results = check(&document(
        json,
        &[(Format::floats(1), times), (shorts(4), turn), (shorts(4), turn), (shorts(4), half_turn)],
    ));
    assert!(results[1].0 == "QUATERNION" && results[1].1 < 1.5 / 32767.0);
    assert_eq!([0, 2, 3].map(|index| results[index].1), [0.0; 3]);
}

#[test]
fn the_fallback_buffer_holds_every_view_and_no_bytes() {
    let mut document =
        document("{}", &[(Format::floats(1), |_| [1.0; 4]), (Format::floats(2), |_| [1.0; 4])]);
    compress(&mut document);
    assert_eq!(
        document.root().list("buffers").nth(1).unwrap().to_string(),
        r#"{"extensions":{"EXT_meshopt_compression":{"fallback":true}},"byteLength":7200}"#
    );
    assert_eq!(
        document.root().get("extensionsRequired").unwrap().to_string(),
        r#"["EXT_meshopt_compression"]"#
    );
}

#[test]
fn what_would_not_shrink_needs_no_extension() {
    let mut document = Document::default();
    accessor::write(&mut document, &[1.0; 9], Format::floats(3), Some(Target::Vertices));
    assert_eq!(check(&document), [(String::new(), 0.0)]);
    compress(&mut document);
    assert!(!document.root().to_string().contains("meshopt"));
}

#[test]
fn joining_undoes_interleaving_and_drops_unused_bytes() {
    let json = r#"{"buffers": [{"name": "a"}], "images": [{"bufferView": 2, "mimeType": "image/png"}],
        "bufferViews": [{"buffer": 0, "byteLength": 8, "byteStride": 4, "target": 34962}, {"buffer": 0, "byteOffset": 8, "byteLength": 8},
            {"buffer": 0, "byteOffset": 16, "byteLength": 3}],
        "accessors": [{"bufferView": 0, "type": "VEC2", "componentType": 5121, "count": 2},
            {"bufferView": 0, "byteOffset": 2, "type": "VEC2", "componentType": 5121, "count": 2},
            {"type": "SCALAR", "componentType": 5121, "count": 3,
                "sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 1, "byteOffset": 1}}}]}"#;
    let mut document = Document::parse(json, &[b"abABcdCD\x01sunusedpng"]);
    join_views(&mut document);
    assert_eq!(
        document.buffers()[0].to_bytes().unwrap(),
        "png\0\0\0\0\0\x01\0\0\0s\0\0\0ab\0\0cd\0\0AB\0\0CD\0\0"
    );
    assert_eq!(document.item(List::Images, 0).unwrap().index("bufferView"), Some(0));
    assert_eq!(document.view_bytes(0).unwrap(), "png");
    let numbers = [1, 2].map(|index| accessor::read(&document, index).unwrap().numbers);
    assert_eq!(numbers, [vec![65.0, 66.0, 67.0, 68.0], vec![0.0, 115.0, 0.0]]);
}

#[test]
fn a_view_that_an_unknown_extension_may_name_keeps_its_index() {
    let with_extension = |payload: JsonBuf| {
        let mut document =
            document("{}", &[(Format::floats(1), |_| [1.0; 4]), (Format::floats(1), |_| [2.0; 4])]);
        document.add_view("sound".into());
        document.root_mut().entry("extensions").set("ACME_audio", payload);
        let before = document.clone();
        compress(&mut document);
        [0, 1, 2].map(|view| document.view_bytes(view) == before.view_bytes(view))
    };
    assert_eq!(with_extension(object! { "data": 2, "channels": 1 }), [false, false, true]);
    assert_eq!(with_extension(object! { "bufferViews": [1] }), [false, true, false]);
    assert_eq!(with_extension(object! { "buffer": 0, "byteOffset": 8 }), [true; 3]);
}

#[test]
fn accessors_that_overlap_many_times_are_not_copied() {
    let mut document = document("{}", &[(Format::floats(1), |_| [1.0; 4])]);
    let accessor = document.items_mut(List::Accessors)[0].clone();
    document.items_mut(List::Accessors).resize(100, accessor);
    join_views(&mut document);
    assert_eq!(document.buffers()[0].length(), 4 * COUNT as u64);
}
