//! Shapes as glTF files.

mod buffer;
mod material;
mod mesh;
mod rig;

use gltf_json::{Asset, Buffer, Index, Mesh, Node, Root, Scene, serialize};

use crate::shape::{Point, Shape};
pub use rig::{Clip, Rig};

/// A glTF file in the making, with one buffer and one scene.
#[derive(Default)]
pub struct Model {
    root: Root,
    buffer: Vec<u8>,
    scene: Vec<Index<Node>>,
}

impl Model {
    /// A model with one node and one mesh for each part. Documents name them by index, so the order matters.
    pub fn of<const N: usize>(parts: [(&str, Shape); N]) -> Self {
        let mut model = Self::default();
        for (name, shape) in parts {
            let mesh = model.mesh(name, &shape, None);
            model.show(Node { name: Some(name.into()), mesh: Some(mesh), ..Node::default() });
        }
        model
    }

    pub fn place(&mut self, mesh: Index<Mesh>, at: Point, scale: f32) {
        // Centimetres are plenty, and keep the JSON short.
        let round = |value: f32| (value * 100.0).round() / 100.0;
        let (translation, scale) = (Some(at.map(round)), Some([round(scale); 3]));
        self.show(Node { mesh: Some(mesh), translation, scale, ..Node::default() });
    }

    fn show(&mut self, node: Node) {
        self.scene.push(self.root.push(node));
    }

    /// The JSON, and the buffer that must be saved beside it as `buffer_name`.
    pub fn into_gltf(self, buffer_name: &str) -> (Vec<u8>, Vec<u8>) {
        let (root, buffer) = self.finish(Some(buffer_name));
        let mut json = serialize::to_vec_pretty(&root).expect("glTF objects are valid JSON");
        json.push(b'\n');
        (json, buffer)
    }

    pub fn into_glb(self) -> Vec<u8> {
        let (root, buffer) = self.finish(None);
        let mut json = root.to_vec().expect("glTF objects are valid JSON");
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let chunks = [&word(json.len())[..], b"JSON", &json, &word(buffer.len()), b"BIN\0", &buffer].concat();
        [&b"glTF"[..], &word(2), &word(12 + chunks.len()), &chunks].concat()
    }

    fn finish(self, uri: Option<&str>) -> (Root, Vec<u8>) {
        let Self { mut root, buffer, scene } = self;
        root.asset = Asset { generator: Some(env!("CARGO_PKG_NAME").into()), ..Asset::default() };
        root.scene = Some(root.push(Scene { nodes: scene, name: None, extensions: None, extras: None }));
        root.push(Buffer {
            byte_length: buffer.len().into(),
            uri: uri.map(Into::into),
            name: None,
            extensions: None,
            extras: None,
        });
        (root, buffer)
    }
}
