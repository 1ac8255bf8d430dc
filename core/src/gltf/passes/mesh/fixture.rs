//! Meshes for tests, and reading back what they draw.

use crate::gltf::accessor::{self, ComponentType, Format, Target};
use crate::gltf::{Document, JsonBuf, JsonRef, List, object};
use crate::json::Json;

/// A square of quads, whose attributes are functions of two coordinates from 0 to 1.
pub(super) struct Grid {
    side: u32,
    document: Document,
    primitive: JsonBuf,
    pub indices: Vec<u32>,
}

impl Grid {
    pub fn new(side: u32, position: impl Fn(f64, f64) -> [f64; 3]) -> Self {
        let corners = (0..side * side).map(|quad| quad + quad / side);
        let indices =
            corners.flat_map(|at| [at, at + 1, at + side + 1, at + 1, at + side + 2, at + side + 1]);
        let grid =
            Self { side, document: Document::default(), primitive: object! {}, indices: indices.collect() };
        grid.with("POSITION", position)
    }

    fn write<const N: usize>(
        &mut self,
        component: ComponentType,
        value: impl Fn(f64, f64) -> [f64; N],
    ) -> usize {
        let (side, across) = (f64::from(self.side), self.side + 1);
        let values = (0..across * across)
            .flat_map(|at| value(f64::from(at % across) / side, f64::from(at / across) / side));
        accessor::write(
            &mut self.document,
            &Vec::from_iter(values),
            Format::new(component, N),
            Some(Target::Vertices),
        )
    }

    pub fn with<const N: usize>(
        mut self,
        semantic: &'static str,
        value: impl Fn(f64, f64) -> [f64; N],
    ) -> Self {
        let accessor = self.write(ComponentType::F32, value);
        self.primitive.entry("attributes").set(semantic, accessor);
        self
    }

    pub fn joints(mut self, value: impl Fn(f64, f64) -> [f64; 4]) -> Self {
        let accessor = self.write(ComponentType::U16, value);
        self.primitive.entry("attributes").set("JOINTS_0", accessor);
        self
    }

    pub fn target(mut self, delta: impl Fn(f64, f64) -> [f64; 3]) -> Self {
        let accessor = self.write(ComponentType::F32, delta);
        self.primitive.entry("targets").items_mut().push(object! { "POSITION": accessor });
        self
    }

    /// Sets a member of the primitive.
    pub fn set(mut self, key: &'static str, value: &str) -> Self {
        self.primitive.set(key, json(value));
        self
    }

    pub fn material(mut self, material: &str) -> Self {
        self.document.push(List::Materials, json(material));
        self.set("material", "0")
    }

    /// A document that has it as its one mesh.
    pub fn document(mut self) -> Document {
        let format = Format::new(ComponentType::U32, 1);
        let indices = accessor::write(&mut self.document, &self.indices, format, Some(Target::Indices));
        self.document.push(List::Meshes, object! { "primitives": [self.primitive.with("indices", indices)] });
        self.document.push(List::Nodes, object! { "mesh": 0 });
        self.document
    }
}

pub(super) fn json(text: &str) -> JsonBuf {
    JsonBuf::Parsed(Json::parse(text).unwrap())
}

/// The first primitive of a mesh.
pub(super) fn primitive(document: &Document, mesh: usize) -> JsonRef<'_> {
    document.item(List::Meshes, mesh).unwrap().list("primitives").next().unwrap()
}

/// The accessor of an attribute. One whose name is a number is that morph target's positions.
fn accessor_index(document: &Document, mesh: usize, semantic: &str) -> usize {
    let primitive = primitive(document, mesh);
    let index = match semantic.parse() {
        Ok(target) => primitive.list("targets").nth(target).unwrap().index("POSITION"),
        Err(_) => primitive.get("attributes").unwrap().index(semantic),
    };
    index.unwrap()
}

pub(super) fn attribute<'a>(document: &'a Document, mesh: usize, semantic: &str) -> JsonRef<'a> {
    document.item(List::Accessors, accessor_index(document, mesh, semantic)).unwrap()
}

/// An attribute's value at each corner that a mesh draws, in order.
pub(super) fn drawn(document: &Document, mesh: usize, semantic: &str) -> Vec<Vec<f64>> {
    let elements = accessor::read(document, accessor_index(document, mesh, semantic)).unwrap();
    let vertices = Vec::from_iter(elements.numbers.chunks(elements.width).map(<[f64]>::to_vec));
    let Some(indices) = primitive(document, mesh).index("indices") else { return vertices };
    accessor::read(document, indices)
        .unwrap()
        .numbers
        .iter()
        .map(|index| vertices[*index as usize].clone())
        .collect()
}

/// The triangles of a mesh with these attributes, in an order that does not depend on the mesh's.
pub(super) fn triangles(document: &Document, mesh: usize, semantics: &[&str]) -> Vec<Vec<u64>> {
    let attributes = Vec::from_iter(semantics.iter().map(|semantic| drawn(document, mesh, semantic)));
    let corner = |nth: usize| {
        attributes.iter().flat_map(move |values| values[nth].iter().map(|number| number.to_bits()))
    };
    let starts = (0..attributes[0].len()).step_by(3);
    let mut triangles =
        Vec::from_iter(starts.map(|start| Vec::from_iter((start..start + 3).flat_map(corner))));
    triangles.sort();
    triangles
}

/// Adds a mesh with the first's primitive, changed by `edit`.
pub(super) fn copy_mesh(document: &mut Document, edit: impl FnOnce(&mut Document, &mut JsonBuf)) {
    let mut copy = JsonBuf::from(primitive(document, 0));
    edit(document, &mut copy);
    let mesh = document.push(List::Meshes, object! { "primitives": [copy] });
    document.push(List::Nodes, object! { "mesh": mesh });
}
