//! What a glTF document costs to store and to draw, in all and part by part.

use super::report::{Part, PartKind, Totals};
use crate::gltf::extensions::MESHOPT;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonRef, List, links};
use crate::texture;

/// The costs of a document.
pub(crate) struct Measured {
    /// `bytes` is the size of the compact JSON, the buffers and the images, so a GLB's is a few more.
    pub totals: Totals,
    /// What `totals` is the sum of, the most bytes first.
    pub parts: Vec<Part>,
}

/// Measures a document. Draw calls and triangles are those of its scene in a loader that draws hidden nodes too.
pub(crate) fn measure(document: &Document) -> Measured {
    let mut storage = Storage::new(document);
    let part = |kind, noun: &str, index: usize, item: JsonRef<'_>, totals| {
        let name = item.text("name").or_else(|| item.text("uri").filter(|uri| !uri.starts_with("data:")));
        let name =
            name.filter(|name| !name.is_empty()).map_or_else(|| format!("{noun} {index}"), String::from);
        Part { kind, name, totals }
    };
    let mut parts = Vec::new();
    for (index, mesh) in document.items(List::Meshes).enumerate() {
        parts.push(part(PartKind::Mesh, "mesh", index, mesh, storage.take_linked(mesh, List::Meshes)));
    }
    add_draws(document, &mut storage, &mut parts);
    for (index, json) in document.items(List::Images).enumerate() {
        let image = document.image(index);
        let bytes = match json.index("bufferView") {
            Some(view) => storage.take_view(view),
            None => image.as_ref().map_or(0, |image| image.bytes.len() as u64),
        };
        storage.total += if json.get("bufferView").is_none() { bytes } else { 0 };
        let gpu_memory = image.and_then(|image| texture::gpu_memory(&image.bytes)).unwrap_or(0);
        parts.push(part(
            PartKind::Image,
            "image",
            index,
            json,
            Totals { bytes, gpu_memory, ..Totals::default() },
        ));
    }
    let binary = storage.total;
    let mut json = document.root().to_string().len() as u64;
    let mut used = 0;
    for (index, clip) in document.items(List::Animations).enumerate() {
        let (keys, text) = (storage.take_linked(clip, List::Animations).bytes, clip.to_string().len() as u64);
        (json, used) = (json.saturating_sub(text), used + text);
        parts.push(part(
            PartKind::Clip,
            "clip",
            index,
            clip,
            Totals { bytes: keys + text, ..Totals::default() },
        ));
    }
    let other = (binary + used).saturating_sub(parts.iter().map(|part| part.totals.bytes).sum());
    for (kind, name, bytes) in [(PartKind::Json, "JSON", json), (PartKind::Other, "other data", other)] {
        parts.push(Part { kind, name: name.into(), totals: Totals { bytes, ..Totals::default() } });
    }
    parts.retain(|part| part.totals != Totals::default());
    parts.sort_by_key(|part| std::cmp::Reverse(part.totals.bytes));
    let mut totals = Totals::default();
    parts.iter().for_each(|part| totals += part.totals);
    Measured { totals, parts }
}

/// The number of elements of the accessor that `index` names.
fn count(document: &Document, index: Option<JsonRef<'_>>) -> Option<u64> {
    document.item(List::Accessors, index?.as_index()?)?.index("count").map(|count| count as u64)
}

/// Returns the draw calls and triangles of one copy of a mesh.
pub(crate) fn mesh_draws(document: &Document, mesh: JsonRef<'_>) -> Totals {
    let mut totals = Totals::default();
    for primitive in mesh.list("primitives") {
        let positions = primitive.get("attributes").and_then(|attributes| attributes.get("POSITION"));
        let corners = count(document, primitive.get("indices").or(positions)).unwrap_or(0);
        let triangles = match primitive.index("mode").unwrap_or(4) {
            4 => corners / 3,
            5 | 6 => corners.saturating_sub(2),
            _ => 0,
        };
        totals += Totals { draw_calls: 1, triangles, ..Totals::default() };
    }
    totals
}

/// Adds what each node of the scene draws to the part of its mesh.
fn add_draws(document: &Document, storage: &mut Storage, meshes: &mut [Part]) {
    let each: Vec<_> = document.items(List::Meshes).map(|mesh| mesh_draws(document, mesh)).collect();
    let (hierarchy, nodes) = (Hierarchy::of(document), Vec::from_iter(document.items(List::Nodes)));
    for node in hierarchy.preorder(&hierarchy.roots, |_| true).into_iter().map(|index| nodes[index]) {
        let Some(mesh) = node.index("mesh").filter(|mesh| *mesh < each.len()) else { continue };
        let mut instances = 1;
        for (_, accessor) in
            node.extension("EXT_mesh_gpu_instancing").unwrap_or(JsonRef::ABSENT).map("attributes")
        {
            instances = count(document, Some(accessor)).unwrap_or(0);
            meshes[mesh].totals += storage.take_accessor(accessor.as_index().unwrap_or(usize::MAX));
        }
        meshes[mesh].totals +=
            Totals { triangles: each[mesh].triangles.saturating_mul(instances), ..each[mesh] };
    }
}

/// The bytes of a document that no part has taken yet.
struct Storage {
    total: u64,
    /// As stored, so perhaps compressed.
    views: Vec<u64>,
    /// Each has its share of its views, and its size once it is decoded.
    accessors: Vec<Totals>,
}

impl Storage {
    fn new(document: &Document) -> Self {
        let stored = |view: JsonRef<'_>| {
            let range = MESHOPT.into_iter().find_map(|name| view.extension(name)).unwrap_or(view);
            range.index("byteLength").unwrap_or(0) as u64
        };
        let views: Vec<_> = document.items(List::BufferViews).map(stored).collect();
        let view_of =
            |holder: Option<JsonRef<'_>>| holder?.index("bufferView").filter(|view| *view < views.len());
        let (mut decoded, mut sizes) = (vec![0u128; views.len()], Vec::new());
        for accessor in document.items(List::Accessors) {
            let (view, size) = (view_of(Some(accessor)), decoded_size(accessor).unwrap_or(0));
            view.into_iter().for_each(|view| decoded[view] += u128::from(size));
            let sparse = ["indices", "values"]
                .map(|key| view_of(accessor.get("sparse").and_then(|sparse| sparse.get(key))));
            sizes.push((view, size, sparse));
        }
        let mut left = views.clone();
        let accessors = sizes.into_iter().map(|(view, size, sparse)| {
            let share =
                view.map_or(0, |view| u128::from(views[view]) * u128::from(size) / decoded[view].max(1));
            let sparse = sparse.into_iter().flatten().filter(|view| decoded[*view] == 0);
            let bytes =
                sparse.fold(share as u64, |sum, view| sum.saturating_add(std::mem::take(&mut left[view])));
            Totals { bytes, gpu_memory: size, ..Totals::default() }
        });
        let accessors = accessors.collect();
        let buffers = document.buffers().iter().filter(|buffer| !buffer.is_placeholder());
        Self { total: buffers.map(|buffer| buffer.length()).sum(), views: left, accessors }
    }

    fn take_view(&mut self, view: usize) -> u64 {
        self.views.get_mut(view).map_or(0, std::mem::take)
    }

    fn take_accessor(&mut self, accessor: usize) -> Totals {
        self.accessors.get_mut(accessor).map(std::mem::take).unwrap_or_default()
    }

    /// Takes the accessors and views that an item of `list` uses.
    fn take_linked(&mut self, item: JsonRef<'_>, list: List) -> Totals {
        let mut totals = Totals::default();
        _ = links::visit(item, list, |link| {
            match (link.list, link.index) {
                (List::Accessors, Some(accessor)) => totals += self.take_accessor(accessor),
                (List::BufferViews, Some(view)) => {
                    totals += Totals { bytes: self.take_view(view), ..Totals::default() }
                }
                _ => {}
            }
            Ok(())
        });
        totals
    }
}

/// The bytes of an accessor's elements. A vector's are a multiple of four, as those of a vertex attribute must be.
fn decoded_size(accessor: JsonRef<'_>) -> Option<u64> {
    let component: u64 = match accessor.index("componentType")? {
        5120 | 5121 => 1,
        5122 | 5123 => 2,
        _ => 4,
    };
    let element = match accessor.text("type")?.split_at_checked(3)? {
        ("VEC", width) => (component * u64::from(width.parse::<u8>().ok()?)).next_multiple_of(4),
        ("MAT", side) => component * u64::from(side.parse::<u8>().ok()?).pow(2),
        _ => component,
    };
    element.checked_mul(accessor.index("count")? as u64)
}
