//! Reading a conversion's input, and all that it draws, from a host.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;

use super::fetch::{Fetched, fetch_closure, wanted_by};
use super::gltf::{Uncarried, build_document};
use super::losses::without_repeats;
use super::resolved::Scene;
use super::sources::{Files, Sources};
use crate::gltf::Document;
use crate::graph::{Graph, Options, Purpose, Root};
use crate::job::{EntryKind, Io};
use crate::json::{Tree, looks_like_object};
use crate::model::{ModelFormat, ModelProvider};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::{Provider, Reads, Subject};
use crate::save::ReadLock;

/// Enough of a file to tell what it is.
const HEAD: u64 = 64 << 10;

/// What is converted. Its format is told from its bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ConvertInput {
    /// A file.
    File(HostPath),
    /// Bytes, and where they lie for the sake of their references.
    Bytes(HostPath, Bytes),
    /// Bytes that are no file, so that a world can't refer to them. The path is only for their own references.
    Stream(HostPath, Bytes),
}

impl ConvertInput {
    pub(super) fn path(&self) -> &HostPath {
        let (Self::File(path) | Self::Bytes(path, _) | Self::Stream(path, _)) = self;
        path
    }
}

/// An input that has been read.
pub(super) struct Input {
    pub graph: Graph,
    pub source: ProjectPath,
    pub scene: Option<Scene>,
    /// The model itself, or what the scene draws.
    pub fetched: Fetched,
}

/// Reads `input` under its project's lock. A document gets its scene only `with_scene`.
pub(super) async fn read_input(
    io: &Io,
    input: &ConvertInput,
    options: &Options,
    with_scene: bool,
) -> Result<Input> {
    let file = input.path();
    let folder = Root::find(io, file.folder().unwrap_or_else(|| file.clone()), options).await;
    let read = || async {
        let (graph, source, files) = open(io, input, folder.clone(), options).await?;
        let is_document = graph.document(&source).is_some();
        let scene = (is_document && with_scene).then(|| Scene::resolve(&graph, &source)).transpose()?;
        let wanted = scene
            .as_ref()
            .map_or_else(|| BTreeSet::from_iter((!is_document).then(|| source.clone())), wanted_by);
        let fetched = fetch_closure(io, &graph, &wanted, files).await?;
        Ok::<_, Error>(Input { graph, source, scene, fetched })
    };
    ReadLock::around(io, &folder, read).await?
}

/// A model, or a world or prefab with all that it draws, as one valid glTF document.
pub(crate) struct Loaded {
    /// A model's is not packed, so its images keep their `uri`.
    pub gltf: Document,
    pub graph: Graph,
    pub source: ProjectPath,
    /// How many there are, with prefabs expanded. It is `None` for a model.
    pub entities: Option<usize>,
    pub files: Files,
    pub problems: Vec<Problem>,
}

/// Reads `file` as a conversion would, and writes nothing.
pub(crate) async fn load(io: &Io, file: &HostPath, options: &Options) -> Result<Loaded> {
    let Input { graph, source, scene, fetched } =
        read_input(io, &ConvertInput::File(file.clone()), options, true).await?;
    let (sources, mut problems) =
        (Sources { graph: &graph, files: &fetched.files }, fetched.problems.clone());
    let entities = scene.as_ref().map(|scene| scene.nodes.len());
    let gltf = match scene {
        Some(mut scene) => {
            problems.append(&mut scene.problems);
            build_document(sources, &source, scene, Uncarried::Ignored, &mut problems)
        }
        None => sources.model(&source).and_then(|mut model| {
            problems.append(&mut model.problems);
            model.validate(sources.limits()).map(|_| model.gltf)
        }),
    };
    let gltf = gltf.map_err(|problem| Error::from(problem).and(fetched.problems))?;
    Ok(Loaded { gltf, graph, source, entities, files: fetched.files, problems: without_repeats(problems) })
}

/// Has one file read as a document, whatever it is called.
struct DocumentAt(Subject);

impl Provider for DocumentAt {
    fn subjects(&self) -> Vec<Subject> {
        vec![self.0.clone()]
    }
}

/// Whether a file that starts with `head` is one of our documents. `None` if it takes all of the file to tell.
fn is_document(head: &[u8], is_named_so: bool) -> Option<bool> {
    let has = |key: &[u8]| head[..head.len().min(512)].windows(key.len()).any(|window| window == key);
    match (looks_like_object(head), has(b"\"format\""), has(b"\"asset\"")) {
        (false, ..) => Some(is_named_so && ModelFormat::of(head).is_none()),
        (true, true, _) if is_named_so => Some(true),
        (true, false, true) if !is_named_so && has(b"\"version\"") => Some(false),
        _ => None,
    }
}

/// The graph of the input, its path there, and its bytes if it is a model and they have been read.
async fn open(
    io: &Io,
    input: &ConvertInput,
    folder: HostPath,
    options: &Options,
) -> Result<(Graph, ProjectPath, Files), Problem> {
    let file = input.path();
    let read = async |end| {
        let reply = io.read(vec![(file.clone(), 0..end)]).await.remove(0);
        reply.map(|(bytes, _)| bytes).map_err(|failure| failure.problem("read the file", file))
    };
    let mut root = Root::open(io, folder, options).await?;
    root.skips_digests = true;
    let path = root.location.place(io, file).await?;
    let (head, size) = match input {
        ConvertInput::Bytes(_, bytes) | ConvertInput::Stream(_, bytes) => (bytes.clone(), bytes.len() as u64),
        ConvertInput::File(_) => {
            match io
                .follow(vec![file.clone()])
                .await
                .remove(0)
                .map_err(|failure| failure.problem("open it", file))?
            {
                (_, found) if found.kind == EntryKind::File => (read(HEAD).await?, found.size),
                (_, found) => {
                    let (message, hint) = match found.kind {
                        EntryKind::Folder => ("this is a folder", "Give a world, a prefab or a model."),
                        _ => ("this is a pipe or a device", "Give a file, or stream its bytes."),
                    };
                    return Err(Problem::error(Code::Unsupported, message, hint).in_file(file));
                }
            }
        }
    };
    let is_named_so =
        root.rules.providers.for_file(&path).is_some_and(|provider| provider.reads() == Reads::Document);
    let is_document = match is_document(&head, is_named_so) {
        Some(known) => known,
        None => {
            root.rules
                .limits
                .allow(crate::limits::Limit::DocumentBytes, size, "bytes in one document")
                .map_err(|problem| problem.in_file(&path))?;
            let tree = Tree::parse(if head.len() as u64 == size { head.clone() } else { read(size).await? });
            tree.map_or(is_named_so, |tree| {
                tree.root().get("format").is_some() && tree.root().get("asset").is_none()
            })
        }
    };
    let subject = Subject::Path(path.as_str().into());
    match (is_document, is_named_so) {
        (true, true) => {}
        (true, false) => root.rules.providers.add(Arc::new(DocumentAt(subject))),
        (false, _) => {
            root.rules.providers.add(Arc::new(ModelProvider { subject, default_format: ModelFormat::Obj }))
        }
    }
    let (graph, path, files) = match input {
        ConvertInput::File(_) => {
            let graph = Graph::of_file(io, root, file, Purpose::Edit).await?;
            let path = graph.roots().next().cloned().unwrap_or(path);
            (graph, path, Files::new())
        }
        ConvertInput::Bytes(..) | ConvertInput::Stream(..) => {
            let mut graph = Graph::new(root, Purpose::Edit);
            let content = graph.content(&path, head.clone()).map_err(|problem| problem.in_file(&path))?;
            graph.roots = Arc::new(BTreeSet::from([path.clone()]));
            graph.update(io, vec![(path.clone(), Some(content))]).await?;
            (graph, path.clone(), Files::from([(path, head)]))
        }
    };
    let unreadable = (is_document && graph.document(&path).is_none())
        .then(|| graph.problems().into_iter().find(|problem| problem.path == path.as_str()));
    unreadable.flatten().map_or(Ok((graph, path, files)), Err)
}
