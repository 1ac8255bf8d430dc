//! A whole conversion: finding the input's project, reading it, converting it and publishing the result.

use super::destination::{Origin, refuse_overwriting_document};
use super::load::{ConvertInput, Input, read_input};
use super::read::{Project, Provenance, ReadWorld, read_world};
use super::save::{Mode, Target};
use super::sources::Sources;
use super::write::write_resolved;
use super::{ConvertSettings, Converted, Files, Format, OutputFile};
use crate::graph::{Options, Root};
use crate::hash::Entropy;
use crate::job::{Io, MemoryHost, Step};
use crate::output::Staging;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result, Severity, finalize};
use crate::time::Moment;
use crate::workspace::Snapshot;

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
    let Input { graph, source, scene, fetched } =
        read_input(io, input, options, !settings.output.format.is_document()).await?;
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
