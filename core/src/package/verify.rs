//! Checks every byte of a package and its patches.

use super::entry_reader::EntryReader;
use super::format::HEADER_SIZE;
use super::index::Index;
use super::package_set::PackageInput;
use super::unpack::{open, portable_paths};
use super::{Stack, Storage};
use crate::graph::{MANIFEST_NAME, Options};
use crate::job::{Io, Stage};
use crate::output::BATCH_BYTES;
use crate::problem::{Code, Problem, Result, Severity};

/// Returns how many files the build has, besides its manifest, and what is wrong with it.
pub(crate) async fn verify(
    io: &Io,
    packages: Vec<PackageInput>,
    options: &Options,
) -> Result<(usize, Vec<Problem>)> {
    let set = open(io, packages, options).await?;
    let (stack, mut entries) = (&set.stack, set.stack.entries());
    let files = portable_paths(stack)?.iter().filter(|path| path.as_str() != MANIFEST_NAME).count();
    let mut problems = missing_dependencies(stack);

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

/// A packed project stands alone. An add-on, or a resource that was saved by itself, may need another package.
fn missing_dependencies(stack: &Stack) -> Vec<Problem> {
    let severity = if stack.get(MANIFEST_NAME).is_some() { Severity::Error } else { Severity::Warning };
    let missing = stack.entries().into_iter().filter_map(|entry| {
        let needed = entry.dependencies().find(|path| stack.get(path).is_none())?;
        let message = format!("it needs `{needed}`, which the package does not hold");
        let hint = "Pack that too, or mount a package that holds it under the same prefix.";
        Some(Problem::new(severity, Code::MissingFile, message, hint).in_file(entry.path()))
    });
    missing.collect()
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
