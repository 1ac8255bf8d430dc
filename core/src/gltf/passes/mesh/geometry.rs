//! The vertices that some primitives share, with their indices. The passes on vertices edit these.

use std::collections::BTreeMap;

use glam::Vec3;
use meshoptimizer_rs::{Limits, Workspace};

use super::materials::{Materials, Needs};
use super::stream::{Allowance, Stream};
use crate::gltf::accessor::{Layout, Target};
use crate::gltf::{Document, JsonBuf, JsonRef, List};
use crate::parallel;

pub(super) const POINTS: usize = 0;
const TRIANGLES: usize = 4;

/// The extensions of a mesh or a primitive that say nothing of its vertices. With any other it is left as it is.
const INDIFFERENT_EXTENSIONS: [&str; 3] = ["KHR_materials_variants", "KHR_xmp", "KHR_xmp_json_ld"];

/// An accessor, and what it is used as.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Role {
    /// Whether it is part of a morph target.
    pub is_delta: bool,
    pub semantic: String,
    accessor: usize,
}

pub(super) struct Attribute {
    pub role: Role,
    pub stream: Stream,
    is_changed: bool,
}

impl Attribute {
    pub fn set(&mut self, stream: Stream) {
        self.is_changed |= stream != self.stream;
        self.stream = stream;
    }
}

/// What one primitive draws, or several that differ in their materials.
pub(super) struct Part {
    pub mode: usize,
    /// They are in range. Those of a primitive that has none count up from zero.
    pub indices: Vec<u32>,
    pub needs: Needs,
    /// The mesh of each primitive, and its place in that.
    pub primitives: Vec<(usize, usize)>,
    accessor: Option<usize>,
    is_changed: bool,
}

impl Part {
    pub fn is_indexed(&self) -> bool {
        self.accessor.is_some() || self.is_changed
    }

    pub fn is_triangle_list(&self) -> bool {
        self.mode == TRIANGLES && self.indices.len().is_multiple_of(3)
    }

    pub fn set(&mut self, indices: Vec<u32>) {
        self.is_changed |= indices != self.indices;
        self.indices = indices;
    }
}

/// All the primitives that have one accessor for their positions. They are edited together, and so go on sharing it.
pub(super) struct Geometry {
    /// Those of every primitive and morph target. They have one length.
    pub attributes: Vec<Attribute>,
    pub parts: Vec<Part>,
    /// The most morph targets that a primitive has.
    pub targets: usize,
}

/// What the JSON says of a geometry.
#[derive(Default)]
struct Outline {
    roles: Vec<Role>,
    parts: BTreeMap<(Option<usize>, usize), Part>,
    targets: usize,
    has_extension: bool,
}

/// Returns the geometries that can be edited. It leaves out those with an extension that may depend on their vertices,
/// and those that are compressed or damaged.
pub(super) fn read(document: &Document) -> Vec<Geometry> {
    let (materials, mut outlines) = (Materials::of(document), BTreeMap::<usize, Outline>::new());
    let has_extension = |holder: JsonRef<'_>| {
        holder.map("extensions").any(|(name, _)| !INDIFFERENT_EXTENSIONS.contains(&&*name))
    };
    for (mesh_index, mesh) in document.items(List::Meshes).enumerate() {
        let mesh_has_extension = has_extension(mesh);
        for (place, primitive) in mesh.list("primitives").enumerate() {
            let Some(positions) = primitive.get("attributes").and_then(|all| all.index("POSITION")) else {
                continue;
            };
            let outline = outlines.entry(positions).or_default();
            outline.has_extension |= mesh_has_extension || has_extension(primitive);
            outline.targets = outline.targets.max(primitive.list("targets").count());
            let deltas = primitive.list("targets").flat_map(JsonRef::members).map(|member| (true, member));
            for (is_delta, (semantic, index)) in
                primitive.map("attributes").map(|member| (false, member)).chain(deltas)
            {
                let accessor = index.as_index().unwrap_or(usize::MAX);
                outline.roles.push(Role { is_delta, semantic: semantic.into(), accessor });
            }
            let (accessor, mode) = (primitive.index("indices"), primitive.index("mode").unwrap_or(TRIANGLES));
            let part = outline.parts.entry((accessor, mode)).or_insert_with(|| {
                let (indices, needs, primitives) = Default::default();
                Part { mode, indices, needs, primitives, accessor, is_changed: false }
            });
            part.needs |= materials.needs(primitive);
            part.primitives.push((mesh_index, place));
        }
    }
    let mut allowance = Allowance::of(document);
    outlines.retain(|positions, outline| {
        outline.roles.sort();
        outline.roles.dedup();
        let indices = outline.parts.values().map(|part| part.accessor.unwrap_or(*positions));
        let accessors = outline.roles.iter().map(|role| role.accessor).chain(indices);
        !outline.has_extension
            && allowance.take(accessors.filter_map(|index| document.item(List::Accessors, index)))
    });
    let outlines = outlines.into_iter().collect();
    parallel::map(outlines, |(positions, outline)| load(document, positions, outline))
        .into_iter()
        .flatten()
        .collect()
}

fn load(document: &Document, positions: usize, outline: Outline) -> Option<Geometry> {
    let stream_of = |index| {
        Stream::read(
            document,
            document.item(List::Accessors, index).filter(|json| json.get("extensions").is_none())?,
        )
    };
    let layout =
        Layout::of(document.item(List::Accessors, positions)?).filter(|layout| layout.format.width == 3)?;
    let count = u32::try_from(layout.count).ok()?;
    let attributes = outline.roles.into_iter().map(|role| {
        let stream = stream_of(role.accessor).filter(|stream| stream.count() == layout.count)?;
        Some(Attribute { role, stream, is_changed: false })
    });
    let parts = outline.parts.into_values().map(|part| {
        let indices = match part.accessor {
            Some(index) => stream_of(index).filter(|stream| stream.format.width == 1)?.integers()?,
            None => (0..count).collect(),
        };
        indices.iter().all(|index| *index < count).then_some(Part { indices, ..part })
    });
    let (attributes, parts) = (attributes.collect::<Option<_>>()?, parts.collect::<Option<_>>()?);
    let geometry = Geometry { attributes, parts, targets: outline.targets };
    // A file whose JSON has one name twice can have two.
    let is_position =
        |attribute: &&Attribute| !attribute.role.is_delta && attribute.role.semantic == "POSITION";
    (geometry.attributes.iter().filter(is_position).count() == 1).then_some(geometry)
}

/// Applies `edit` to each geometry, side by side, and writes what it changed into the document.
pub(super) fn edit<T: Send>(
    document: &mut Document,
    geometries: Vec<(Geometry, T)>,
    edit: impl Fn(&mut Geometry, T) + Send + Sync,
) {
    let edited = parallel::map(geometries, |(mut geometry, argument)| {
        edit(&mut geometry, argument);
        geometry
    });
    edited.into_iter().for_each(|geometry| geometry.write(document));
}

/// The same for every geometry of the document.
pub(super) fn edit_all(document: &mut Document, edit: impl Fn(&mut Geometry) + Send + Sync) {
    let geometries = read(document).into_iter().map(|geometry| (geometry, ())).collect();
    self::edit(document, geometries, |geometry, ()| edit(geometry));
}

impl Geometry {
    pub fn vertex_count(&self) -> usize {
        self.attributes[0].stream.count()
    }

    /// An attribute that is not a morph target's.
    pub fn attribute(&self, semantic: &str) -> Option<&Stream> {
        let is_it = |attribute: &&Attribute| !attribute.role.is_delta && attribute.role.semantic == semantic;
        self.attributes.iter().find(is_it).map(|attribute| &attribute.stream)
    }

    pub fn positions(&self) -> Vec<Vec3> {
        let numbers = self.attribute("POSITION").map(Stream::floats).unwrap_or_default();
        numbers.as_chunks().0.iter().copied().map(Vec3::from_array).collect()
    }

    /// Keeps only `vertices`, in that order. The indices are the caller's to change.
    pub fn select_vertices(&mut self, vertices: &[u32]) {
        for attribute in &mut self.attributes {
            attribute.set(attribute.stream.select(vertices));
        }
    }

    /// Puts the vertices in the order in which they are first drawn, and drops those that never are.
    pub fn sort_vertices_by_use(&mut self) {
        let mut numbering = Numbering::new(self.vertex_count());
        for part in &mut self.parts {
            part.set(numbering.apply(&part.indices));
        }
        self.select_vertices(&numbering.take());
    }

    fn write(self, document: &mut Document) {
        let mut written = BTreeMap::new();
        for Attribute { role, stream, .. } in
            self.attributes.into_iter().filter(|attribute| attribute.is_changed)
        {
            let accessor =
                stream.write(document, Some(role.accessor), Target::Vertices, role.semantic == "POSITION");
            written.insert(role, accessor);
        }
        let relink = |holder: &mut JsonBuf, is_delta| {
            for (semantic, index) in holder.members_mut() {
                let accessor = index.view().as_index().unwrap_or(usize::MAX);
                if let Some(new) = written.get(&Role { is_delta, semantic: semantic.to_string(), accessor }) {
                    *index = (*new).into();
                }
            }
        };
        for part in self.parts.into_iter().filter(|part| part.is_changed || !written.is_empty()) {
            let write =
                || Stream::of_indices(&part.indices).write(document, part.accessor, Target::Indices, false);
            let indices = part.is_changed.then(write).or(part.accessor);
            for (mesh, place) in part.primitives {
                let primitive =
                    &mut document.items_mut(List::Meshes)[mesh].entry("primitives").items_mut()[place];
                primitive.set("indices", indices);
                relink(primitive.entry("attributes"), false);
                if let Some(targets) = primitive.get_mut("targets") {
                    targets.items_mut().iter_mut().for_each(|target| relink(target, true));
                }
            }
        }
    }
}

/// Numbers vertices in the order of their first use.
pub(super) struct Numbering {
    numbers: Vec<u32>,
    used: Vec<u32>,
}

impl Numbering {
    const UNUSED: u32 = u32::MAX;

    pub fn new(vertex_count: usize) -> Self {
        Self { numbers: vec![Self::UNUSED; vertex_count], used: Vec::new() }
    }

    /// Returns the new number of each index.
    pub fn apply(&mut self, indices: &[u32]) -> Vec<u32> {
        let number_of = |index: &u32| {
            let number = &mut self.numbers[*index as usize];
            if *number == Self::UNUSED {
                *number = self.used.len() as u32;
                self.used.push(*index);
            }
            *number
        };
        indices.iter().map(number_of).collect()
    }

    /// Returns the vertex that each number stands for, and starts again from zero.
    pub fn take(&mut self) -> Vec<u32> {
        self.used.iter().for_each(|vertex| self.numbers[*vertex as usize] = Self::UNUSED);
        std::mem::take(&mut self.used)
    }
}

/// Room for one call of meshoptimizer, which gives up after `steps` for each index. Its time is quadratic in the number
/// of triangles around one vertex.
pub(super) fn workspace(indices: &[u32], steps: u64) -> Workspace {
    Workspace::new(Limits { max_bytes: usize::MAX, max_work: steps * (indices.len() as u64 + 1024) })
}
