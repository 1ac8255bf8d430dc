//! Taking a package apart: its list, one entry, or all of them.

use super::drain::{Drain, Piece};
use super::shelf::{Input, Shelf, limits_around};
use super::{Entry, Stack};
use crate::export::{Outlet, Output, PORTION};
use crate::graph::{MANIFEST_NAME, Options, name_problems};
use crate::hash::Entropy;
use crate::job::{Io, Part, Request, Stage, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Error, Problem, Result};
use crate::save::Staging;

pub(super) async fn open(io: &Io, packages: Vec<Input>, options: &Options) -> Result<Shelf, Problem> {
    let limits = limits_around(io, &packages, options).await;
    Shelf::open(io, packages, limits).await
}

/// Reads and checks the indices of a package and its patches, oldest first.
///
/// A patch may also be given alone. The stack then has only what the patch holds, without the dependencies that
/// have not changed.
pub fn list(packages: Vec<Input>, options: Options) -> Step<Result<Stack>> {
    Step::start(async move |io| {
        let [alone] = &packages[..] else { return Ok(open(&io, packages, &options).await?.stack) };
        let package = alone.open(&io, limits_around(&io, &packages, &options).await).await?;
        let stack = Stack { layers: vec![package] };
        if stack.top().base().is_some() { stack.top().0.check() } else { stack.check() }?;
        Ok(stack)
    })
}

/// Copies one entry, whatever its size, and gives that size. No byte is written before all are known to be right.
pub fn cat(
    packages: Vec<Input>,
    path: String,
    output: Output,
    options: Options,
    entropy: Entropy,
) -> Step<Result<u64>> {
    Step::start(async move |io| {
        let shelf = open(&io, packages, &options).await?;
        let entry = shelf.stack.find(&path)?;
        let mut outlet = Outlet::new(&io, output, entropy).await;
        let copied = copy(&io, &shelf, entry, &mut outlet).await;
        outlet.close().await;
        Ok(copied.map(|()| entry.size())?)
    })
}

async fn copy(io: &Io, shelf: &Shelf, entry: Entry<'_>, outlet: &mut Outlet) -> Result<(), Problem> {
    outlet.spare(&shelf.inputs.iter().map(|input| input.path().clone()).collect::<Vec<_>>()).await?;
    outlet.begin().await?;
    for stage in (entry.size() > PORTION).then_some(Stage::Hashing).into_iter().chain([Stage::Writing]) {
        let mut drain = Drain::new(shelf, vec![entry], stage);
        while let Some(mut pieces) = drain.next(io).await? {
            outlet.put(Some(pieces.remove(0).bytes?).filter(|_| stage == Stage::Writing));
            outlet.flush_with(Vec::new()).await?;
        }
    }
    outlet.publish().await
}

/// Writes every entry to a new folder, without the prefix, and gives the stack that it wrote. If it fails there is no
/// destination, and nothing is left beside it.
pub fn unpack(
    packages: Vec<Input>,
    destination: HostPath,
    options: Options,
    entropy: Entropy,
) -> Step<Result<Stack>> {
    Step::start(async move |io| {
        let shelf = open(&io, packages, &options).await?;
        let paths = portable_paths(&shelf.stack)?;
        let mut staging = Staging::new(&io, &destination, entropy).await;
        let written = write_all(&io, &shelf, &paths, &mut staging).await;
        staging.close().await;
        Ok(written.map(|()| shelf.stack)?)
    })
}

/// The paths of a stack that has been checked, with the manifest last. Only names that mean the same on every system
/// pass: on some, others are devices, streams or a second way to one file.
pub(super) fn portable_paths(stack: &Stack) -> Result<Vec<ProjectPath>> {
    let mut paths: Vec<_> = stack.entries().iter().map(|it| ProjectPath::root().child(it.path())).collect();
    let problems =
        name_problems(&paths).into_iter().map(|(_, problem)| stack.top().0.corrupt(&problem.message));
    Error::unless_clean(problems.collect())?;
    paths.sort_by_key(|path| path.as_str() == MANIFEST_NAME);
    Ok(paths)
}

async fn write_all(
    io: &Io,
    shelf: &Shelf,
    paths: &[ProjectPath],
    staging: &mut Staging,
) -> Result<(), Problem> {
    if staging.is_taken(paths.last().map_or("", ProjectPath::as_str)).await? {
        return Err(Staging::exists(&staging.destination));
    }
    staging.begin(paths).await?;
    let mut drain = Drain::new(shelf, shelf.stack.entries(), Stage::Writing);
    while let Some(pieces) = drain.next(io).await? {
        let request = |Piece { entry, start, bytes }: &Piece<'_>| {
            let (path, bytes) = (staging.folder.child(entry.path()), bytes.clone()?);
            Ok::<_, Problem>(match start {
                0 => Request::write(path, Part::Bytes(bytes)),
                _ => Request::Append { path, pieces: vec![bytes] },
            })
        };
        let requests = pieces.iter().map(request).collect::<Result<_, _>>()?;
        io.all(requests, &[])
            .await
            .map_err(|(at, it)| it.problem("write the file", pieces[at].entry.path()))?;
    }
    staging.publish_folder(paths).await
}
