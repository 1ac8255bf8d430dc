//! New and edited meshes as model files of their own, beside the world.
//!
//! A file is named after its content, so the same mesh is the same file however often it is sent, and none is replaced.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use glam::DMat4;
use rustc_hash::FxHashMap;

use super::super::ids::slug;
use super::super::rebase::BESIDE;
use super::names::unnumbered;
use super::pose::Tolerance;
use crate::gltf::extensions::each_extension;
use crate::gltf::{Document, JsonBuf, JsonRef, List, links, object, serialize};
use crate::hash::Digest;
use crate::model::Pose;
use crate::path::ProjectPath;
use crate::reference::Syntax;
use crate::scene::{Files, OutputFile};

pub(super) struct NewFiles<'a> {
    /// The validated document that the meshes are in.
    source: &'a Document,
    /// Images among these are referred to, and not copied.
    project: &'a Files,
    folder: ProjectPath,
    files: BTreeMap<Digest, OutputFile>,
    /// The model of each list of meshes and their matrices.
    models: FxHashMap<Vec<(usize, [u64; 16])>, Option<String>>,
    images: FxHashMap<usize, Option<ProjectPath>>,
}

impl<'a> NewFiles<'a> {
    pub fn new(source: &'a Document, project: &'a Files, folder: ProjectPath) -> Self {
        let (files, models, images) = Default::default();
        Self { source, project, folder, files, models, images }
    }

    pub fn into_files(self) -> Vec<OutputFile> {
        let mut files = Vec::from_iter(self.files.into_values());
        files.sort_by(|one, other| one.name.cmp(&other.name));
        files
    }

    /// Returns how a world names the model of these meshes, or `None` if their bytes can't be read. A new file is called
    /// after the entity `id`, or else after its first mesh.
    pub fn model(&mut self, meshes: &[(usize, DMat4)], id: Option<&str>) -> Option<String> {
        let key = Vec::from_iter(
            meshes.iter().map(|(mesh, matrix)| (*mesh, matrix.to_cols_array().map(f64::to_bits))),
        );
        if let Some(known) = self.models.get(&key) {
            return known.clone();
        }
        let name = meshes.first().and_then(|(mesh, _)| self.source.item(List::Meshes, *mesh)?.text("name"));
        let bytes = self.extract(meshes).and_then(|mut gltf| serialize::to_glb(&mut gltf).ok());
        let file = bytes.map(|parts| {
            self.add(id.or(name.as_deref()).unwrap_or("mesh"), "glb", crate::job::joined(&parts))
        });
        self.models.entry(key).or_insert(file.map(|file| format!("{BESIDE}{file}"))).clone()
    }

    /// Adds a file, unless one has the same bytes, and returns its name.
    fn add(&mut self, name: &str, suffix: &str, bytes: Bytes) -> String {
        let digest = Digest::of(&bytes);
        let stem: String = slug(unnumbered(name)).chars().take(40).collect();
        let name = format!("{}-{}.{suffix}", stem.trim_end_matches('-'), &digest.to_string()[..8]);
        self.files.entry(digest).or_insert_with(|| OutputFile::new(&name, bytes)).name.clone()
    }

    /// The file of an image: the project's, or else a new one.
    fn image(&mut self, index: usize) -> Option<ProjectPath> {
        if let Some(known) = self.images.get(&index) {
            return known.clone();
        }
        let (image, name) = (self.source.image(index)?, self.source.item(List::Images, index)?.text("name"));
        let path = match self.project.iter().find(|(_, bytes)| **bytes == image.bytes) {
            Some((path, _)) => path.clone(),
            None => {
                let suffix = slug(image.mime.rsplit(['/', '.']).next()?);
                let file = self.add(name.as_deref().unwrap_or("texture"), &suffix, image.bytes);
                self.folder.child(&file)
            }
        };
        self.images.entry(index).or_insert(Some(path)).clone()
    }

    /// A document of only these meshes, and what they link to.
    fn extract(&mut self, meshes: &[(usize, DMat4)]) -> Option<Document> {
        let (source, mut copier) = (self.source, Copier::default());
        for (mesh, matrix) in meshes {
            let (node, pose) =
                (object! { "mesh": copier.index(List::Meshes, *mesh) }, Pose::of_matrix(*matrix));
            let node = match Tolerance::default() {
                exact if exact.same_matrix(*matrix, DMat4::IDENTITY) => node,
                exact if exact.same_matrix(*matrix, pose.to_matrix()) => pose.added_to(node),
                _ => node.with("matrix", matrix.to_cols_array()),
            };
            copier.gltf.push(List::Nodes, node);
        }
        copier.gltf.push(List::Scenes, object! { "nodes": (0..meshes.len()).collect::<JsonBuf>() });
        copier.gltf.root_mut().set("scene", 0usize);
        while let Some((list, index, new)) = copier.pending.pop() {
            let item = source.item(list, index)?;
            let item = match list {
                List::Meshes => unbound(item),
                List::Images => {
                    let uri = Syntax::Uri.format_path(&self.image(index)?, &self.folder);
                    item.without(&["bufferView", "mimeType"]).with("uri", uri)
                }
                List::BufferViews if item.get("extensions").is_some() => return None,
                List::BufferViews => {
                    let (buffer, offset) = copier.gltf.append(source.view_bytes(index)?, 0);
                    copier.gltf.items_mut(list)[new] =
                        JsonBuf::from(item).with("buffer", buffer).with("byteOffset", offset);
                    continue;
                }
                _ => item.into(),
            };
            let item = links::remap(item.view(), list, |list, index| copier.index(list, index));
            copier.gltf.items_mut(list)[new] = item;
        }
        let (mut gltf, mut used) = (copier.gltf, BTreeSet::new());
        each_extension(gltf.root(), &mut |name, _| _ = used.insert(name.to_owned()));
        let required = source.root().list("extensionsRequired").filter_map(JsonRef::as_str);
        // This one changes no JSON, only what the accessors may hold.
        let required =
            Vec::from_iter(required.filter(|name| used.contains(&**name) || name == "KHR_mesh_quantization"));
        gltf.use_extensions(used.iter().map(String::as_str));
        gltf.require_extensions(required.iter().map(|name| &**name));
        gltf.sort_root();
        Some(gltf)
    }
}

/// A mesh without its name, which would set equal copies apart, and without what ties it to a skin or to variants.
fn unbound(mesh: JsonRef<'_>) -> JsonBuf {
    let mut mesh = mesh.without(&["name"]);
    for primitive in mesh.entry("primitives").items_mut() {
        let attributes = primitive.entry("attributes").members_mut();
        attributes.retain(|(name, _)| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
        let extensions = primitive
            .view()
            .get("extensions")
            .map(|all| all.without(&["KHR_materials_variants"]).unless_empty());
        primitive.set("extensions", extensions);
    }
    mesh
}

#[derive(Default)]
struct Copier {
    gltf: Document,
    indices: FxHashMap<(List, usize), usize>,
    /// Items that have a new index but no content yet.
    pending: Vec<(List, usize, usize)>,
}

impl Copier {
    fn index(&mut self, list: List, index: usize) -> usize {
        *self.indices.entry((list, index)).or_insert_with(|| {
            let new = self.gltf.push(list, JsonBuf::Absent);
            self.pending.push((list, index, new));
            new
        })
    }
}
