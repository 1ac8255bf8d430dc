//! A whole conversion: finding the input's project, reading it, converting it and publishing the result.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;

use super::destination::{Origin, refuse_overwriting_document};
use super::fetch::{fetch_closure, wanted_by};
use super::read::{Project, Provenance, ReadWorld, read_world};
use super::save::{Mode, Target};
use super::sources::Sources;
use super::write::write_resolved;
use super::{ConvertSettings, Converted, Files, Format, OutputFile, Scene};
use crate::graph::{Graph, Options, Purpose, Root};
use crate::hash::Entropy;
use crate::job::{EntryKind, Io, MemoryHost, Step};
use crate::json::{Tree, looks_like_object};
use crate::model::{ModelFormat, ModelProvider};
use crate::output::Staging;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result, Severity, finalize};
use crate::reference::{Provider, Reads, Subject};
use crate::save::ReadLock;
use crate::time::Moment;
use crate::workspace::Snapshot;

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

/// Where the result goes. Sidecars go beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Output {
    /// Files that must not exist yet.
    New(HostPath),
    /// Files that replace any of the same names. What the conversion reads is not replaced, except that a model or a
    /// world may be converted in place.
    ///
    /// A world is merged into the document that is there, which the input must be an export of. That is a save, with
    /// a backup and a checkpoint.
    Overwrite(HostPath),
    /// The same, but a world replaces the document that is there, with no merge. It is still a save.
    Force(HostPath),
    /// Nowhere: the files are only returned, made as if they were to lie here.
    Unsaved(HostPath),
}

impl ConvertInput {
    fn path(&self) -> &HostPath {
        let (Self::File(path) | Self::Bytes(path, _) | Self::Stream(path, _)) = self;
        path
    }
}

impl Output {
    /// Where the result's first file goes.
    pub fn path(&self) -> &HostPath {
        let (Self::New(path) | Self::Overwrite(path) | Self::Force(path) | Self::Unsaved(path)) = self;
        path
    }

    /// `None` if nothing may be replaced.
    fn mode(&self) -> Option<Mode> {
        match self {
            Self::Overwrite(_) => Some(Mode::Merge),
            Self::Force(_) => Some(Mode::Replace),
            Self::New(_) | Self::Unsaved(_) => None,
        }
    }
}

/// Converts a world, a prefab or a model, and saves the result. If it fails, nothing is written.
pub fn convert(
    input: ConvertInput,
    output: Output,
    settings: impl Into<ConvertSettings>,
    options: Options,
    moment: Moment,
) -> Step<Result<Converted>> {
    convert_and_save(None, input, output, settings.into(), options, moment)
}

/// As [`convert`], but it reads the input as `snapshot` has it, with any edits that are still unsaved.
///
/// A document that it saves onto is the one on disk. A workspace that has it open merges that as an outside change.
pub fn convert_edited(
    snapshot: &Snapshot,
    input: ConvertInput,
    output: Output,
    settings: impl Into<ConvertSettings>,
    options: Options,
    moment: Moment,
) -> Step<Result<Converted>> {
    convert_and_save(Some(snapshot.clone()), input, output, settings.into(), options, moment)
}

fn convert_and_save(
    snapshot: Option<Snapshot>,
    input: ConvertInput,
    output: Output,
    settings: ConvertSettings,
    options: Options,
    moment: Moment,
) -> Step<Result<Converted>> {
    Step::start(async move |io| {
        let destination = output.path();
        let conversion = match snapshot {
            Some(snapshot) => {
                let (input, destination, options) = (input.clone(), destination.clone(), options.clone());
                let settings = settings.clone();
                let job = Step::start(async move |io| {
                    convert_in_memory(&io, &input, &destination, &settings, &options, moment.entropy).await
                });
                io.run(snapshot.overlay(job)).await
            }
            None => convert_in_memory(&io, &input, destination, &settings, &options, moment.entropy).await,
        };
        let Conversion { mut converted, origin, world } = conversion?;
        converted.inputs = origin.inputs(matches!(input, ConvertInput::File(_)));
        let mut is_in_place = false;
        if let Some(mode) = output.mode() {
            is_in_place =
                origin.refuse_overwriting_input(&io, &converted, settings.output.format, destination).await?;
            if is_in_place && settings.cook.is_some() {
                let message =
                    "a cooked model may not replace its source, since cooking loses detail and renumbers it";
                let problem =
                    Problem::error(Code::DestinationExists, message, "Choose another name for the output.");
                return Err(problem.in_file(destination).into());
            }
            match &world {
                Some(world) => {
                    if let Some(target) = Target::open(&io, destination, &options).await? {
                        let saved = target.save(&io, world, input.path(), mode, &options, moment).await?;
                        return Ok(Converted { inputs: converted.inputs, ..saved });
                    }
                }
                None => refuse_overwriting_document(&io, destination, &options).await?,
            }
        }
        if world.is_some() && converted.ours && !matches!(output, Output::Unsaved(_)) {
            let warning = origin.warn_of_lost_files(&io, &converted, destination).await;
            converted.problems.extend(warning);
        }
        converted.problems = finalize(converted.problems, options.strict)?;
        let saved = if is_in_place {
            origin.save_in_place(&io, &converted.files, moment).await
        } else {
            crate::parallel::discard(origin);
            publish(&io, &converted.files, &output, moment.entropy).await.map_err(Error::from)
        };
        saved.map_err(|error| error.and(converted.problems.clone()))?;
        Ok(converted)
    })
}

async fn publish(io: &Io, files: &[OutputFile], output: &Output, entropy: Entropy) -> Result<(), Problem> {
    if matches!(output, Output::Unsaved(_)) {
        return Ok(());
    }
    let files = files.iter().map(|file| (file.name.clone(), file.parts.clone())).collect();
    Staging::publish_files(io, output.path(), files, output.mode().is_some(), entropy).await
}

/// Converts `source` for a caller who has no host. `files` is the project: its documents, models and images.
///
/// An error that still leaves a result, such as a missing model, is among the result's problems.
pub fn convert_bytes(
    files: &Files,
    source: &ProjectPath,
    destination: &ProjectPath,
    settings: impl Into<ConvertSettings>,
    entropy: Entropy,
) -> Result<Converted> {
    let (mut host, root) = (MemoryHost::default(), HostPath::new("/project"));
    files.iter().for_each(|(path, bytes)| host.insert(root.at(path).as_str(), bytes.clone()));
    let (input, destination) = (ConvertInput::File(root.at(source)), root.at(destination));
    let (options, settings) = (Options::default().root(root), settings.into());
    Step::start(async move |io| {
        convert_in_memory(&io, &input, &destination, &settings, &options, entropy).await
    })
    .run(&mut host)
    .map(|conversion| conversion.converted)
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

/// A conversion that has not been saved.
struct Conversion {
    converted: Converted,
    origin: Origin,
    /// What the result was made from, if it is a world.
    world: Option<ReadWorld>,
}

async fn convert_in_memory(
    io: &Io,
    input: &ConvertInput,
    destination: &HostPath,
    settings: &ConvertSettings,
    options: &Options,
    entropy: Entropy,
) -> Result<Conversion> {
    settings.check()?;
    let file = input.path();
    let folder = Root::find(io, file.folder().unwrap_or_else(|| file.clone()), options).await;
    let load = || async {
        let (graph, source, files) = open(io, input, folder.clone(), options).await?;
        let is_document = graph.document(&source).is_some();
        let scene = (is_document && !settings.output.format.is_document())
            .then(|| Scene::resolve(&graph, &source))
            .transpose()?;
        let wanted = scene
            .as_ref()
            .map_or_else(|| BTreeSet::from_iter((!is_document).then(|| source.clone())), wanted_by);
        let fetched = fetch_closure(io, &graph, &wanted, files).await?;
        Ok::<_, Error>((graph, source, scene, fetched))
    };
    let (graph, source, scene, fetched) = ReadLock::around(io, &folder, load).await??;
    let sources = Sources { graph: &graph, files: &fetched.files };
    let warnings = graph.root.problems.iter().map(|problem| problem.clone().as_a(Severity::Warning));
    let warnings: Vec<_> = warnings.chain(fetched.problems.iter().cloned()).collect();
    let with_cause = |error: Error| error.and(fetched.problems.clone());
    let (converted, world) = if settings.output.format.is_document() {
        let read = read_for(io, sources, (input, &source), destination, options, entropy).await;
        let (mut world, place) = read.map_err(with_cause)?;
        if settings.output.format == Format::Prefab {
            world.make_prefab(&place, entropy)?;
        }
        world.problems.splice(..0, warnings);
        (world.converted(&place, graph.root.providers())?, Some(world))
    } else {
        let mut converted = write_resolved(io, sources, &source, scene, destination.name(), settings)
            .await
            .map_err(with_cause)?;
        converted.problems.splice(..0, warnings);
        (converted, None)
    };
    Ok(Conversion {
        converted,
        world,
        origin: Origin { graph, source, fetched: fetched.files.into_keys().collect() },
    })
}

/// Reads a world for `destination`, which may be in another project or in none. It also returns its path from its root.
async fn read_for(
    io: &Io,
    sources: Sources<'_>,
    (input, source): (&ConvertInput, &ProjectPath),
    destination: &HostPath,
    options: &Options,
    entropy: Entropy,
) -> Result<(ReadWorld, ProjectPath)> {
    let (root, folder) = (&sources.graph.root, destination.folder().unwrap_or_else(|| destination.clone()));
    let its_root = Root::find(io, folder.clone(), options).await;
    let has_project = its_root != folder || !Root::descriptors_in(io, &folder).await.is_empty();
    let place = destination.inside(&its_root).filter(|_| has_project).or(root
        .location
        .place(io, destination)
        .await
        .ok());
    let place = place.unwrap_or_else(|| ProjectPath::root().child(destination.name()));

    let model = root.location.folder.at(source);
    let common = std::iter::successors(Some(folder.clone()), HostPath::folder)
        .find_map(|above| model.inside(&above).zip(destination.inside(&above)));
    let asset = common.map_or_else(|| model.to_string(), |(model, world)| model.relative_to(&world.folder()));
    let mut project = Project {
        root: Root::clone(root),
        destination: destination.inside(&its_root).unwrap_or_else(|| place.clone()),
    };
    if its_root != root.location.folder && sources.graph.document(source).is_none() {
        // A folder that can't be opened has no files to compare with, and saving into it will say why.
        let bare = || Root::bare(its_root.clone(), its_root.clone(), options);
        project.root = Root::open(io, its_root.clone(), options).await.unwrap_or_else(|_| bare());
        project.root.skips_digests = true;
    }
    let mut world = read_world(io, sources, source, asset, &project, entropy).await?;
    // A sidecar is named after its content. One that is there came from an earlier conversion, and is somebody's now.
    let sidecars = Vec::from_iter(world.sidecars.iter().map(|file| folder.child(&file.name)));
    if !sidecars.is_empty() {
        let mut found = io.inspect(sidecars).await.into_iter();
        world.sidecars.retain(|_| !matches!(found.next(), Some(Ok(Some(_)))));
    }
    let Provenance::ThirdParty(asset) = &world.provenance else { return Ok((world, place)) };
    if matches!(input, ConvertInput::Stream(..)) {
        let message = "the world would draw its meshes from the input, which is not a file";
        let hint = "Name the model's file, or say where it will lie.";
        return Err(Problem::error(Code::Unsupported, message, hint).into());
    }
    if model.inside(&its_root).is_none() {
        let message = format!("the world draws `{asset}`, which is outside its root");
        let hint = "Copy the model into the world's project and convert it there, or open the world with a wider root.";
        world.problems.push(Problem::warning(Code::OutsideRoot, message, hint).in_file(destination));
    }
    Ok((world, place))
}
