//! A small animated document for the tests.

use super::clips::{Clips, Keys};
use crate::gltf::accessor::{self, Format};
use crate::gltf::animation::AnimationBuilder;
use crate::gltf::{Document, List};

#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    pub node: usize,
    /// A node's property, or a JSON Pointer.
    pub path: &'a str,
    pub interpolation: &'a str,
    pub times: &'a [f64],
    pub output: &'a [f64],
}

pub(super) const fn linear<'a>(path: &'a str, times: &'a [f64], output: &'a [f64]) -> Track<'a> {
    Track { node: 0, path, interpolation: "LINEAR", times, output }
}

/// Node 0 is a cube of a metre. Node 1 holds such a cube from 100 metres away. Node 2 is empty.
pub(super) fn animated(clips: &[&[Track<'_>]]) -> Document {
    let json = r#"{"nodes": [{"mesh": 0}, {"children": [3]}, {}, {"mesh": 0, "translation": [100, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "materials": [{}]}"#;
    let mut document = Document::parse(json, &[]);
    accessor::write(&mut document, &[-0.5, -0.5, -0.5, 0.5, 0.5, 0.5], Format::floats(3), None);
    for tracks in clips {
        let mut clip = AnimationBuilder::default();
        for &Track { node, path, interpolation, times, output } in *tracks {
            let width = match path {
                "translation" | "scale" => 3,
                "rotation" => 4,
                _ => 1,
            };
            let keys = [(times, 1), (output, width)]
                .map(|(numbers, width)| accessor::write(&mut document, numbers, Format::floats(width), None));
            if path.starts_with('/') {
                clip.add_pointer(&mut document, path.into(), keys, Some(interpolation));
            } else {
                clip.add_channel(node, path, keys, Some(interpolation));
            }
        }
        document.push(List::Animations, clip.finish("clip").unwrap());
    }
    document
}

pub(super) fn first_keys(document: &Document) -> Keys {
    Clips::of(document).unwrap().keys.pop_first().unwrap().1
}
