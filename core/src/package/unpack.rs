//! Taking a package apart: its list, one entry, or all of them.

use super::entry_reader::{EntryPart, EntryReader};
use super::package_set::{PackageInput, PackageSet, project_limits};
use super::{Entry, Stack};
use crate::graph::{MANIFEST_NAME, Options, name_problems};
use crate::hash::Entropy;
use crate::job::{Io, Part, Request, Stage, Step};
use crate::output::Staging;
use crate::output::{BATCH_BYTES, OutputTarget, OutputWriter};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Error, Problem, Result};

pub(super) async fn open(
    io: &Io,
    packages: Vec<PackageInput>,
    options: &Options,
) -> Result<PackageSet, Problem> {
    let limits = project_limits(io, &packages, options).await;
    PackageSet::open(io, packages, limits).await
}

/// Reads and checks the indices of a package and its patches, oldest first.
///
/// A patch may also be given alone. The stack then has only what the patch holds, without the dependencies that
/// have not changed.
pub fn list(packages: Vec<PackageInput>, options: Options) -> Step<Result<Stack>> {
    Step::start(async move |io| {
        let [alone] = &packages[..] else { return Ok(open(&io, packages, &options).await?.stack) };
        let package = alone.open(&io, project_limits(&io, &packages, &options).await).await?;
        let stack = Stack { layers: vec![package] };
        if stack.top().base().is_some() { stack.top().0.validate() } else { stack.validate() }?;
        Ok(stack)
    })
}

/// Copies one entry, whatever its size, and returns that size. No byte is written before all are known to be right.
pub fn cat(
    packages: Vec<PackageInput>,
    path: String,
    output: OutputTarget,
    options: Options,
    entropy: Entropy,
) -> Step<Result<u64>> {
    Step::start(async move |io| {
        let set = open(&io, packages, &options).await?;
        let entry = set.stack.find(&path)?;
        let mut writer = OutputWriter::new(&io, output, entropy).await;
        let copied = copy(&io, &set, entry, &mut writer).await;
        writer.close().await;
        Ok(copied.map(|()| entry.size())?)
    })
}

async fn copy(io: &Io, set: &PackageSet, entry: Entry<'_>, writer: &mut OutputWriter) -> Result<(), Problem> {
    writer
        .refuse_overwriting_input(&set.inputs.iter().map(|input| input.path().clone()).collect::<Vec<_>>())
        .await?;
    writer.begin().await?;
    // An entry that is too large to hold is read twice, so that its hash is known before any of it is written.
    let passes: &[_] =
        if entry.size() > BATCH_BYTES { &[Stage::Hashing, Stage::Writing] } else { &[Stage::Writing] };
    for &stage in passes {
        let mut reader = EntryReader::new(set, vec![entry], stage);
        while let Some(mut parts) = reader.next(io).await? {
            let bytes = parts.remove(0).bytes?;
            if stage == Stage::Writing {
                writer.queue([bytes]);
            }
            writer.flush_with(Vec::new()).await?;
        }
    }
    writer.publish().await
}

/// Writes every entry to a new folder, without the prefix, and returns the stack that it wrote. If it fails there is no
/// destination, and nothing is left beside it.
pub fn unpack(
    packages: Vec<PackageInput>,
    destination: HostPath,
    options: Options,
    entropy: Entropy,
) -> Step<Result<Stack>> {
    Step::start(async move |io| {
        let set = open(&io, packages, &options).await?;
        let paths = portable_paths(&set.stack)?;
        let mut staging = Staging::new(&io, &destination, entropy).await;
        let written = write_all(&io, &set, &paths, &mut staging).await;
        staging.close().await;
        Ok(written.map(|()| set.stack)?)
    })
}

/// The paths of a stack that has been checked, with the manifest last. Only names that mean the same on every system
/// pass: on some, others are devices, streams or a second way to one file.
pub(super) fn portable_paths(stack: &Stack) -> Result<Vec<ProjectPath>> {
    let mut paths: Vec<_> =
        stack.entries().iter().map(|entry| ProjectPath::root().child(entry.path())).collect();
    let problems =
        name_problems(&paths).into_iter().map(|(_, problem)| stack.top().0.corrupt(&problem.message));
    Error::unless_clean(problems.collect())?;
    paths.sort_by_key(|path| path.as_str() == MANIFEST_NAME);
    Ok(paths)
}

async fn write_all(
    io: &Io,
    set: &PackageSet,
    paths: &[ProjectPath],
    staging: &mut Staging,
) -> Result<(), Problem> {
    if staging.is_taken(paths.last().map_or("", ProjectPath::as_str)).await? {
        return Err(Staging::exists(&staging.destination));
    }
    staging.begin(paths).await?;
    let mut reader = EntryReader::new(set, set.stack.entries(), Stage::Writing);
    while let Some(parts) = reader.next(io).await? {
        let request = |EntryPart { entry, start, bytes }: &EntryPart<'_>| {
            let (path, bytes) = (staging.folder.child(entry.path()), bytes.clone()?);
            Ok::<_, Problem>(match start {
                0 => Request::write(path, Part::Bytes(bytes)),
                _ => Request::Append { path, pieces: vec![bytes] },
            })
        };
        let requests = parts.iter().map(request).collect::<Result<_, _>>()?;
        io.all(requests, &[])
            .await
            .map_err(|(at, failure)| failure.problem("write the file", parts[at].entry.path()))?;
    }
    staging.publish_folder(paths).await
}
