//! The export, made again, for the file that comes back to be compared with.
//!
//! The record has the text of every document that the export was made from, and a checksum of every other file. So an
//! export costs no look at any mesh, and a file that has changed since is never taken for an edit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;

use super::super::Export;
use super::moved::Moved;
use super::project::Project;
use crate::document;
use crate::gltf::{Document, List, passes};
use crate::graph::{Content, Graph, Purpose};
use crate::job::Io;
use crate::json::{Tree, Value};
use crate::path::ProjectPath;
use crate::problem::Result;
use crate::scene::fetch::{fetch_closure, wanted_by};
use crate::scene::gltf::{Uncarried, build_document};
use crate::scene::record::{SceneRecord, checksum};
use crate::scene::sources::Sources;
use crate::scene::{Drawing, Files, Scene};

pub(super) struct Baseline {
    pub scene: Scene,
    /// Each node of the scene is the node of the same index here.
    pub gltf: Document,
    /// The models and images as they were, by the paths that they have now.
    pub files: Files,
    /// Whether the record lists what the export was made from. The first release's don't.
    pub is_vouched_for: bool,
    /// The models and heightmaps that are not known to be as they were, with all that they need.
    changed: BTreeSet<ProjectPath>,
}

fn by_path(map: Option<Value<'_>>) -> impl Iterator<Item = (ProjectPath, Value<'_>)> {
    map.into_iter().flat_map(Value::members).filter_map(|(path, value)| Some((path.parse().ok()?, value)))
}

impl Baseline {
    /// `returned` is the file that came back.
    pub async fn make(
        io: &Io,
        project: &Project,
        export: &Export,
        record: SceneRecord<'_>,
        returned: &Document,
    ) -> Result<Self> {
        let mut graph = Graph::new(project.root.clone(), Purpose::Edit);
        graph.roots = Arc::new(BTreeSet::from([export.path.clone()]));
        let mut trees = BTreeMap::new();
        for (path, value) in Vec::from_iter(by_path(record.documents())) {
            trees.insert(path, Tree::parse(value.compact())?);
        }
        trees.insert(export.path.clone(), export.base.clone());
        let documents = Vec::from_iter(trees.into_iter().map(|(path, tree)| {
            let document = document::Document::new(&path, tree, project.root.providers());
            (path, Some(Content::Document(document)))
        }));
        graph.update(io, documents).await?;

        let checksums: BTreeMap<_, _> =
            by_path(record.files()).filter_map(|(path, sum)| Some((path, sum.as_u64()?))).collect();
        let Moved { as_exported: moved, current: mut files } =
            Moved::find(io, project, &graph, &checksums).await.unwrap_or_default();
        if !moved.is_empty() {
            let staged =
                moved.iter().map(|(path, bytes)| (path.clone(), Some(Content::Bytes(bytes.clone()))));
            let staged = Vec::from_iter(staged);
            graph.update(io, staged).await?;
        }

        let scene = Scene::resolve(&graph, &export.path)?;
        let wanted = wanted_by(&scene);
        let mut fetched = fetch_closure(io, &graph, &wanted, moved.clone()).await?.files;
        // An image that was repainted since is most likely in the file that came back, as it was.
        let images = (0..returned.count(List::Images)).filter_map(|index| returned.image(index));
        let images =
            BTreeMap::from_iter(images.map(|image| (u64::from(checksum(&image.bytes)), image.bytes)));
        for (path, bytes) in &mut fetched {
            if let Some(old) = checksums.get(path).and_then(|sum| images.get(sum)) {
                *bytes = old.clone();
            }
        }
        let is_same =
            |(path, bytes): &(&ProjectPath, &Bytes)| checksums.get(*path) == Some(&checksum(bytes).into());
        let same = BTreeSet::from_iter(fetched.iter().filter(is_same).map(|(path, _)| path));
        let changed =
            wanted.iter().filter(|path| !graph.closure([*path]).iter().all(|file| same.contains(file)));
        let changed = changed.cloned().collect();

        let sources = Sources { graph: &graph, files: &fetched };
        let mut gltf = build_document(
            sources,
            &export.path,
            scene.clone(),
            Uncarried::RecordedInNodes,
            &mut Vec::new(),
        )?;
        if passes::is_compressed(&gltf) {
            // What stays compressed is reported with the entity that draws it.
            _ = passes::decompress(&mut gltf, sources.limits());
        }
        gltf.make_contiguous();
        files.extend(fetched.into_iter().filter(|(path, _)| !moved.contains_key(path)));
        Ok(Self { scene, gltf, files, is_vouched_for: record.files().is_some(), changed })
    }

    /// Whether the node at `index` is known to draw here what it drew in the export.
    pub fn is_exact(&self, index: usize) -> bool {
        let node = &self.scene.nodes[index];
        let is_changed = |drawing: &Drawing| match drawing {
            Drawing::Model { path, .. } | Drawing::Terrain { heightmap: Some(path), .. } => {
                self.changed.contains(path)
            }
            _ => false,
        };
        let components = [node.summary.mesh, node.summary.appearance, node.summary.terrain];
        self.is_vouched_for
            && node.drawings.len() == components.into_iter().filter(|has| *has).count()
            && !node.drawings.iter().any(is_changed)
    }
}
