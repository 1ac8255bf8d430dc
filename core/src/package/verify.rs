//! Checks every byte of a package and its patches.

use super::entry_reader::EntryReader;
use super::format::HEADER_SIZE;
use super::index::Index;
use super::package_set::{PackageInput, PackageSet, project_limits};
use super::unpack::portable_paths;
use super::{Stack, Storage};
use crate::graph::{MANIFEST_NAME, Options};
use crate::job::{Io, Stage};
use crate::limits::Limits;
use crate::output::BATCH_BYTES;
use crate::problem::{Code, Problem, Result, Severity};

/// Returns how many files the build has, besides its manifest, and what is wrong with it. What comes before an add-on is
/// only asked for the add-on's dependencies.
pub(crate) async fn verify(
    io: &Io,
    packages: Vec<PackageInput>,
    options: &Options,
) -> Result<(usize, Vec<Problem>)> {
    let limits = project_limits(io, &packages, options).await;
    let (mut mounted, mut inputs) = (Vec::new(), Vec::new());
    for input in packages {
        if !inputs.is_empty() && is_add_on(io, &input, limits).await {
            mounted.push(PackageSet::open(io, std::mem::take(&mut inputs), limits).await?.stack);
        }
        inputs.push(input);
    }
    let set = PackageSet::open(io, inputs, limits).await?;
    mounted.retain(|base| base.prefix() == set.stack.prefix());
    let (stack, mut entries) = (&set.stack, set.stack.entries());
    let files = portable_paths(stack)?.iter().filter(|path| path.as_str() != MANIFEST_NAME).count();
    let mut problems = missing_dependencies(stack, &mounted);

    // Entries that are one content in one place are read once.
    let place = |entry: &super::Entry<'_>| {
        (
            entry.layer(),
            entry.record.first_chunk,
            entry.record.origin,
            entry.record.method,
            entry.size(),
            entry.digest(),
        )
    };
    entries.sort_by_key(place);
    entries.dedup_by_key(|entry| place(entry));
    let claims_stored = entries.iter().filter(|entry| entry.storage() == Storage::Stored);
    for entry in claims_stored.filter(|entry| entry.stored_size() != entry.size()) {
        problems.push(entry.index().corrupt(format!("`{}` is not stored as it says", entry.path())));
    }
    let mut reader = EntryReader::new(&set, entries, Stage::Hashing);
    while let Some(parts) = reader.next(io).await? {
        problems.extend(parts.into_iter().filter_map(|part| part.bytes.err()));
    }
    for (package, input) in stack.layers().iter().zip(&set.inputs) {
        let is_reported =
            problems.iter().any(|problem| problem.code == Code::Corrupt && problem.path == package.name());
        if !is_reported {
            problems.extend(first_damaged_chunk(io, &package.0, input).await?);
        }
    }
    Ok((files, problems))
}

async fn is_add_on(io: &Io, input: &PackageInput, limits: Limits) -> bool {
    let alone = PackageSet::open(io, vec![input.clone()], limits).await;
    alone.is_ok_and(|set| set.stack.get(MANIFEST_NAME).is_none())
}

/// A packed project stands alone. An add-on, or a resource that was saved by itself, may need another package. Unless some are
/// `mounted`, that is one warning.
fn missing_dependencies(stack: &Stack, mounted: &[Stack]) -> Vec<Problem> {
    let is_whole = stack.get(MANIFEST_NAME).is_some() || !mounted.is_empty();
    let severity = if is_whole { Severity::Error } else { Severity::Warning };
    let is_held = |path: &str| mounted.iter().chain([stack]).any(|stack| stack.get(path).is_some());
    let lack = if mounted.is_empty() {
        "the package does not hold"
    } else {
        "neither the add-on nor its base holds"
    };
    let missing = stack.entries().into_iter().filter_map(|entry| {
        let needed = entry.dependencies().find(|path| !is_held(path))?;
        let message = format!("it needs `{needed}`, which {lack}");
        let hint = "Pack that too, or mount a package that holds it under the same prefix.";
        Some(Problem::new(severity, Code::MissingFile, message, hint).in_file(entry.path()))
    });
    let mut problems = Vec::from_iter(missing);
    if !is_whole && problems.len() > 1 {
        let others = problems.drain(1..).count();
        problems[0].message += &format!(". It also lacks what {others} more of its files need");
    }
    problems
}

/// Looks at what reading entries does not: the padding, and content that a patch has replaced.
async fn first_damaged_chunk(
    io: &Io,
    index: &Index,
    input: &PackageInput,
) -> Result<Option<Problem>, Problem> {
    let (mut chunks, mut start) =
        ((0..index.footer.chunk_count).map(|at| index.chunk(at)).peekable(), HEADER_SIZE);
    loop {
        io.check_cancelled()?;
        io.report(Stage::Hashing, start, index.footer.index_start);
        let batch: Vec<_> =
            std::iter::from_fn(|| chunks.next_if(|chunk| chunk.offset < start + BATCH_BYTES)).collect();
        let Some(end) = batch.last().map(|last| last.end()) else { return Ok(None) };
        let whole = start..end;
        let (bytes, _) = input.read(io, vec![whole]).await?.remove(0);
        let mut rest = &bytes[..];
        for chunk in batch {
            let padding = rest.split_off(..(chunk.offset - start) as usize);
            let is_clean = padding.is_some_and(|padding| padding.iter().all(|byte| *byte == 0));
            if !is_clean || rest.split_off(..chunk.length as usize).map(crc32fast::hash) != Some(chunk.crc) {
                return Ok(Some(
                    index.corrupt(format!("its bytes from {start} to {} are damaged", chunk.end())),
                ));
            }
            start = chunk.end();
        }
    }
}
