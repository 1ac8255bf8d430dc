//! A whole conversion: finding the input's project, reading it, converting it and publishing the result.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;

use super::destination::Origin;
use super::read::read_as;
use super::sources::{Sources, fetch_closure, wanted_by};
use super::write::write_resolved;
use super::{Converted, Files, Format, Scene, Settings};
use crate::graph::{Graph, Options, Purpose, Root};
use crate::hash::Entropy;
use crate::job::{EntryKind, Io, MemoryHost, Step};
use crate::json::{Tree, looks_like_object};
use crate::model::{ModelFormat, ModelProvider};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result, Severity, make_strict};
use crate::reference::{Provider, Reads, Subject};
use crate::save::{ReadLock, Staging};

/// Enough of a file to tell what it is.
const HEAD: u64 = 64 << 10;

/// What is converted. Its format is told from its bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file.
    File(HostPath),
    /// Bytes, and where they lie for the sake of their references.
    Bytes(HostPath, Bytes),
    /// Bytes that are no file, so that a world can't refer to them. The path is only for their own references.
    Stream(HostPath, Bytes),
}

/// Where the result goes. Sidecars go beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Output {
    /// Files that must not exist yet.
    New(HostPath),
    /// Files that replace any of the same names. What the conversion reads is not replaced, except that a model or a
    /// world may be converted in place.
    Overwrite(HostPath),
    /// Nowhere: the files are only returned, made as if they were to lie here.
    Unsaved(HostPath),
}

/// Converts a world, a prefab or a model, and saves the result. If it fails, nothing is written.
pub fn convert(
    input: Input,
    output: Output,
    settings: Settings,
    options: Options,
    entropy: Entropy,
) -> Step<Result<Converted>> {
    Step::start(async move |io| {
        let (Output::New(destination) | Output::Overwrite(destination) | Output::Unsaved(destination)) =
            &output;
        let (mut converted, origin) = make(&io, &input, destination, settings, &options, entropy).await?;
        converted.inputs = origin.inputs(matches!(input, Input::File(_)));
        if matches!(output, Output::Overwrite(_)) {
            origin.spare(&io, &converted, settings.format, destination).await?;
        }
        if settings.format == Format::World && converted.ours && !matches!(output, Output::Unsaved(_)) {
            let strayed = origin.strayed(&io, &converted, destination).await;
            converted.problems.extend(strayed);
        }
        crate::parallel::discard(origin);
        if options.strict {
            make_strict(&mut converted.problems);
        }
        converted.problems = Error::unless_clean(converted.problems)?;
        if !matches!(output, Output::Unsaved(_)) {
            let files = converted.files.iter().map(|file| (file.name.clone(), file.parts.clone())).collect();
            let published = Staging::publish_files(
                &io,
                destination,
                files,
                matches!(output, Output::Overwrite(_)),
                entropy,
            )
            .await;
            published.map_err(|problem| Error::from(problem).and(converted.problems.clone()))?;
        }
        Ok(converted)
    })
}

/// Converts `source` for a caller who has no host. `files` is the project: its documents, models and images.
///
/// An error that still leaves a result, such as a missing model, is among the result's problems.
pub fn convert_bytes(
    files: &Files,
    source: &ProjectPath,
    destination: &ProjectPath,
    settings: Settings,
    entropy: Entropy,
) -> Result<Converted> {
    let (mut host, root) = (MemoryHost::default(), HostPath::new("/project"));
    files.iter().for_each(|(path, bytes)| host.insert(root.at(path).as_str(), bytes.clone()));
    let (input, destination) = (Input::File(root.at(source)), root.at(destination));
    let options = Options::default().root(root);
    Step::start(async move |io| make(&io, &input, &destination, settings, &options, entropy).await)
        .run(&mut host)
        .map(|(converted, _)| converted)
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
    let has = |key: &[u8]| head[..head.len().min(512)].windows(key.len()).any(|it| it == key);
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
    input: &Input,
    folder: HostPath,
    options: &Options,
) -> Result<(Graph, ProjectPath, Files), Problem> {
    let (Input::File(file) | Input::Bytes(file, _) | Input::Stream(file, _)) = input;
    let read = async |end| {
        let reply = io.read(vec![(file.clone(), 0..end)]).await.remove(0);
        reply.map(|(bytes, _)| bytes).map_err(|failure| failure.problem("read the file", file))
    };
    let mut root = Root::open(io, folder, options).await?;
    root.skips_digests = true;
    let path = root.place(io, file).await?;
    let (head, size) = match input {
        Input::Bytes(_, bytes) | Input::Stream(_, bytes) => (bytes.clone(), bytes.len() as u64),
        Input::File(_) => {
            match io.follow(vec![file.clone()]).await.remove(0).map_err(|it| it.problem("open it", file))? {
                (_, found) if found.kind == EntryKind::File => (read(HEAD).await?, found.size),
                (_, found) => {
                    let (message, hint) = match found.kind {
                        EntryKind::Folder => ("this is a folder", "Give a world, a prefab or a model."),
                        _ => ("this is a pipe or a device", "Give a file, or `-` for standard input."),
                    };
                    return Err(Problem::error(Code::Unsupported, message, hint).in_file(file));
                }
            }
        }
    };
    let is_named_so = root.providers.for_file(&path).is_some_and(|it| it.reads() == Reads::Document);
    let is_document = match is_document(&head, is_named_so) {
        Some(known) => known,
        None => {
            root.limits
                .allow(crate::limits::Limit::DocumentBytes, size, "bytes in one document")
                .map_err(|it| it.in_file(&path))?;
            let tree = Tree::parse(if head.len() as u64 == size { head.clone() } else { read(size).await? });
            tree.map_or(is_named_so, |it| {
                it.root().get("format").is_some() && it.root().get("asset").is_none()
            })
        }
    };
    let subject = Subject::Path(path.as_str().into());
    match (is_document, is_named_so) {
        (true, true) => {}
        (true, false) => root.providers.add(Arc::new(DocumentAt(subject))),
        (false, _) => root.providers.add(Arc::new(ModelProvider { subject, usual: ModelFormat::Obj })),
    }
    let (graph, path, files) = match input {
        Input::File(_) => {
            let graph = Graph::of_file(io, root, file, Purpose::Edit).await?;
            let path = graph.roots().next().cloned().unwrap_or(path);
            (graph, path, Files::new())
        }
        Input::Bytes(..) | Input::Stream(..) => {
            let mut graph = Graph::new(root, Purpose::Edit);
            let content = graph.content(&path, head.clone()).map_err(|it| it.in_file(&path))?;
            graph.roots = Arc::new(BTreeSet::from([path.clone()]));
            graph.update(io, vec![(path.clone(), Some(content))]).await?;
            (graph, path.clone(), Files::from([(path, head)]))
        }
    };
    let unreadable = (is_document && graph.document(&path).is_none())
        .then(|| graph.problems().into_iter().find(|it| it.path == path.as_str()));
    unreadable.flatten().map_or(Ok((graph, path, files)), Err)
}

async fn make(
    io: &Io,
    input: &Input,
    destination: &HostPath,
    settings: Settings,
    options: &Options,
    entropy: Entropy,
) -> Result<(Converted, Origin)> {
    let (Input::File(file) | Input::Bytes(file, _) | Input::Stream(file, _)) = input;
    let folder = Root::find(io, file.folder().unwrap_or_else(|| file.clone()), options).await;
    let gather = || async {
        let (graph, source, files) = open(io, input, folder.clone(), options).await?;
        let is_document = graph.document(&source).is_some();
        let scene = (is_document && settings.format != Format::World)
            .then(|| Scene::resolve(&graph, &source))
            .transpose()?;
        let wanted = scene
            .as_ref()
            .map_or_else(|| BTreeSet::from_iter((!is_document).then(|| source.clone())), wanted_by);
        let fetched = fetch_closure(io, &graph, &wanted, files).await?;
        Ok::<_, Error>((graph, source, scene, fetched))
    };
    let (graph, source, scene, fetched) = ReadLock::around(io, &folder, gather).await??;
    let sources = Sources { graph: &graph, files: &fetched.files };
    let converted = match settings.format {
        Format::World => read_to(io, sources, (input, &source), destination, options, entropy).await,
        _ => write_resolved(sources, &source, scene, destination.name(), settings),
    };
    let mut converted = converted.map_err(|error| error.and(fetched.problems.clone()))?;
    converted.problems.splice(
        ..0,
        graph.root.problems.iter().map(|it| it.clone().as_a(Severity::Warning)).chain(fetched.problems),
    );
    Ok((converted, Origin { graph, source, fetched: fetched.files.into_keys().collect() }))
}

/// Reads a world for `destination`, which may be in another project or in none.
async fn read_to(
    io: &Io,
    sources: Sources<'_>,
    (input, source): (&Input, &ProjectPath),
    destination: &HostPath,
    options: &Options,
    entropy: Entropy,
) -> Result<Converted> {
    let (root, folder) = (&sources.graph.root, destination.folder().unwrap_or_else(|| destination.clone()));
    let its_root = Root::find(io, folder.clone(), options).await;
    let in_own_project = destination.inside(&its_root).filter(|_| its_root != folder);
    let place = in_own_project.or(root.place(io, destination).await.ok());
    let place = place.unwrap_or_else(|| ProjectPath::root().child(destination.name()));

    let model = root.folder.at(source);
    let common = std::iter::successors(Some(folder.clone()), HostPath::folder)
        .find_map(|it| model.inside(&it).zip(destination.inside(&it)));
    let asset = common.map_or_else(|| model.to_string(), |(model, world)| model.relative_to(&world.folder()));
    let (mut converted, names_model) = read_as(sources, source, &place, &asset, entropy)?;
    if names_model && matches!(input, Input::Stream(..)) {
        let message = "the world would draw its meshes from the input, which is not a file";
        let hint = "Name the model's file, or say where it will lie with `--as`.";
        return Err(Problem::error(Code::Unsupported, message, hint).into());
    }
    if names_model && model.inside(&its_root).is_none() {
        let message = format!("the world draws `{asset}`, which is outside its root");
        let hint = "Copy the model into the world's project and convert it there, or give later commands a wider `--root`.";
        converted.problems.push(Problem::warning(Code::OutsideRoot, message, hint).in_file(destination));
    }
    Ok(converted)
}
