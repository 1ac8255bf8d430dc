//! A model in memory, with a method for each pass.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::pipeline::Purpose;
use super::{Settings, Totals, measure, textures};
use crate::gltf::passes::{self, animation, compress, mesh, scene};
use crate::gltf::{Document, JsonBuf, List, serialize};
use crate::limits::Limits;
use crate::model::{self, Sidecars, or_in_file};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity};
use crate::task::{Monitor, Task};

/// A model as one glTF document, for running passes of your own choice. A [`Target`](super::Target) runs them in the
/// order of these methods.
///
/// A pass leaves what it does not understand as it was. Those that replace data leave the old for [`prune`](Self::prune),
/// and its bytes for [`join_views`](Self::join_views) or [`compress`](Self::compress).
///
/// ```
/// use scenekeep_core::Limits;
/// use scenekeep_core::cook::Model;
/// use scenekeep_core::scene::Files;
///
/// let quad = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
/// let files = Files::from([("quad.obj".parse()?, quad.into())]);
///
/// let mut model = Model::read(&"quad.obj".parse()?, &files, &Limits::default())?;
/// model.weld().quantize(true).reorder(true).prune().compress().minify();
/// assert_eq!(model.totals().triangles, 2);
/// assert!(model.to_glb()?.starts_with(b"glTF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Model {
    pub(super) document: Document,
    pub(super) purpose: Purpose,
    pub(super) limits: Limits,
    pub(super) problems: Vec<Problem>,
}

crate::debug_by_name!(Model);

impl Sidecars for BTreeMap<ProjectPath, Bytes> {
    fn fetch(
        &self,
        by: &ProjectPath,
        name: &str,
        _: &mut Vec<Problem>,
    ) -> Result<(ProjectPath, Bytes), Problem> {
        let found = by.folder().join(name).ok().and_then(|path| Some((self.get(&path)?.clone(), path)));
        found.map(|(bytes, path)| (path, bytes)).ok_or_else(|| missing(name).in_file(by))
    }
}

fn missing(name: &str) -> Problem {
    Problem::error(Code::MissingFile, format!("`{name}` is not among the files given"), "Add it to them.")
}

/// Reading and writing.
impl Model {
    pub(super) fn new(mut document: Document, purpose: Purpose, limits: &Limits) -> Self {
        if document.count(List::Nodes) > 0 {
            JsonBuf::parse_together(document.items_mut(List::Nodes));
        }
        Self { document, purpose, limits: *limits, problems: Vec::new() }
    }

    /// Reads the glTF, GLB, OBJ or FBX at `path`, and decodes any Draco or meshopt data. `files` has it and its sidecars.
    pub fn read(path: &ProjectPath, files: &BTreeMap<ProjectPath, Bytes>, limits: &Limits) -> Result<Self> {
        let read = model::read(path, files.get(path).ok_or_else(|| missing(path.as_str()))?, files, limits)?;
        read.validate(limits)?;
        let mut model = Self { problems: read.problems, ..Self::new(read.gltf, Purpose::Standalone, limits) };
        model.problems.extend(passes::pack_buffers(&mut model.document));
        passes::embed_images(&mut model.document);
        model.decompress().map_err(|problem| or_in_file(problem, path))?;
        Ok(model)
    }

    pub(super) fn decompress(&mut self) -> Result<(), Problem> {
        if !passes::is_compressed(&self.document) {
            return Ok(());
        }
        let damaged = passes::decompress(&mut self.document, &self.limits)?;
        damaged.into_iter().next().map_or(Ok(()), |problem| Err(problem.as_a(Severity::Error)))
    }

    /// What it costs now.
    pub fn totals(&self) -> Totals {
        measure(&self.document).totals
    }

    /// What reading it and the passes so far have left out.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Returns it as a GLB.
    pub fn to_glb(&self) -> Result<Bytes> {
        Ok(crate::job::joined(&serialize::to_glb(&mut self.document.clone())?))
    }

    pub(super) fn plan_textures(&self, settings: &Settings) -> Result<(textures::TexturePlan, Vec<Task>)> {
        textures::plan(&self.document, settings, self.purpose == Purpose::Packaged, &self.limits)
    }

    fn run(&mut self, pass: impl FnOnce(&mut Document)) -> &mut Self {
        pass(&mut self.document);
        self
    }

    /// These passes start by reading every node, and a large level often has no clip.
    fn run_on_clips(&mut self, pass: fn(&mut Document)) -> &mut Self {
        if self.document.count(List::Animations) == 0 { self } else { self.run(pass) }
    }
}

/// The passes.
impl Model {
    /// Removes every clip but those named. It fails if a name is no clip's.
    pub fn keep_clips(&mut self, names: &[impl AsRef<str>]) -> Result<&mut Self, Problem> {
        let names: Vec<_> = names.iter().map(|name| name.as_ref().to_owned()).collect();
        let ids =
            self.document.items(List::Nodes).filter_map(|node| node.get("extras")?.text(scene::ENTITY_ID));
        let ids: BTreeSet<String> = ids.map(String::from).collect();
        self.problems.extend(animation::keep_clips(&mut self.document, &names, |id| ids.contains(id))?);
        Ok(self)
    }

    /// Takes the meshes and lights off what KHR_node_visibility hides for good.
    pub fn strip_hidden(&mut self) -> &mut Self {
        self.problems.extend(scene::strip_hidden(&mut self.document));
        self
    }

    /// Adds `hidden` to the extras of each node that KHR_node_visibility hides.
    pub fn mark_hidden(&mut self) -> &mut Self {
        self.problems.extend(scene::mark_hidden(&mut self.document));
        self
    }

    /// Removes the channels of each property that no clip takes from its rest pose.
    pub fn drop_rest_channels(&mut self) -> &mut Self {
        self.run_on_clips(animation::drop_rest_channels)
    }

    /// Removes each key that its neighbours reproduce.
    pub fn drop_redundant_keys(&mut self) -> &mut Self {
        self.run_on_clips(animation::drop_redundant_keys)
    }

    /// Rounds the values of keys so that they compress well.
    pub fn quantize_keys(&mut self) -> &mut Self {
        self.run_on_clips(animation::quantize_keys)
    }

    /// Stores equal keys once, across clips and placements.
    pub fn share_keys(&mut self) -> &mut Self {
        self.run_on_clips(animation::share_keys)
    }

    /// Merges equal meshes, materials, textures, images, skins and accessors.
    pub fn deduplicate(&mut self) -> &mut Self {
        let keep_indices = self.purpose == Purpose::Packaged;
        self.run(|document| mesh::deduplicate(document, mesh::Deduplicate { keep_indices }))
    }

    /// Draws the copies of a mesh that stand still at once, and requires EXT_mesh_gpu_instancing for that.
    pub fn instance(&mut self) -> &mut Self {
        self.run(scene::instance)
    }

    /// Removes the meshes, materials, images, attributes and accessors that nothing uses. Every node stays.
    pub fn prune(&mut self) -> &mut Self {
        let keep_indices = self.purpose == Purpose::Packaged;
        self.run(|document| mesh::prune(document, mesh::Prune { keep_indices }))
    }

    /// Merges equal vertices.
    pub fn weld(&mut self) -> &mut Self {
        self.run(mesh::weld)
    }

    /// Removes triangles while a mesh's surface moves by at most `error`, which is a fraction of its extent.
    pub fn simplify(&mut self, error: f32) -> &mut Self {
        self.run(|document| mesh::simplify(document, mesh::Simplify { error }))
    }

    /// Stores vertices in fewer bits. Unless it may `use_extension` KHR_mesh_quantization, positions and normals stay exact.
    pub fn quantize(&mut self, use_extension: bool) -> &mut Self {
        self.run(|document| mesh::quantize(document, mesh::Quantize { use_extension }))
    }

    /// Joins a mesh's primitives of one material, and the meshes of sibling nodes that have no names or extras.
    pub fn join(&mut self) -> &mut Self {
        self.run(scene::join)
    }

    /// Sorts triangles and vertices for the GPU's caches, or `for_size` so that they compress better.
    pub fn reorder(&mut self, for_size: bool) -> &mut Self {
        self.run(|document| mesh::reorder(document, mesh::Reorder { for_size }))
    }

    /// Scales and encodes the images as `settings` say, one after the other and with no cache.
    pub fn encode_textures(&mut self, settings: &Settings) -> Result<&mut Self> {
        settings.check()?;
        let (plan, tasks) = self.plan_textures(settings)?;
        let outputs = tasks.into_iter().map(|task| (task.work)(&Monitor::default())).collect();
        self.problems.extend(plan.apply(&mut self.document, outputs)?);
        Ok(self)
    }

    /// Puts the accessors into a few buffer views, and drops the bytes that nothing uses.
    pub fn join_views(&mut self) -> &mut Self {
        self.run(compress::join_views)
    }

    /// Does the same, and compresses the views with EXT_meshopt_compression. No pass can read them afterwards.
    pub fn compress(&mut self) -> &mut Self {
        self.run(compress::compress)
    }

    /// Shortens the JSON. Extras and extensions keep their text.
    pub fn minify(&mut self) -> &mut Self {
        self.run(compress::minify)
    }
}
