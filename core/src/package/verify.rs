//! Checks every byte of a package and its patches.

use super::drain::Drain;
use super::format::HEADER;
use super::index::Index;
use super::shelf::Input;
use super::unpack::{open, portable_paths};
use super::{Stack, Storage};
use crate::export::{PORTION, Report};
use crate::graph::{MANIFEST_NAME, Options};
use crate::job::{Io, Stage, Step};
use crate::problem::{self, Code, Error, Problem, Severity, make_strict};

/// Checks the indices, every stored byte, every entry's SHA-256, and that each dependency is there.
pub fn verify(packages: Vec<Input>, options: Options) -> Step<Report> {
    Step::start(async move |io| {
        let verified = async {
            let shelf = open(&io, packages, &options).await?;
            let (stack, mut entries) = (&shelf.stack, shelf.stack.entries());
            let files = portable_paths(stack)?.iter().filter(|path| path.as_str() != MANIFEST_NAME).count();
            let mut problems = missing_dependencies(stack);

            // Entries that are one content in one place are read once.
            let place = |it: &super::Entry<'_>| {
                (
                    it.layer(),
                    it.record.first_chunk,
                    it.record.origin,
                    it.record.method,
                    it.size(),
                    it.digest(),
                )
            };
            entries.sort_by_key(place);
            entries.dedup_by_key(|it| place(it));
            let claims_stored = entries.iter().filter(|it| it.storage() == Storage::Stored);
            for entry in claims_stored.filter(|it| it.stored_size() != it.size()) {
                problems.push(entry.index().corrupt(format!("`{}` is not stored as it says", entry.path())));
            }
            let mut drain = Drain::new(&shelf, entries, Stage::Hashing);
            while let Some(pieces) = drain.next(&io).await? {
                problems.extend(pieces.into_iter().filter_map(|piece| piece.bytes.err()));
            }
            for (package, input) in stack.layers().iter().zip(&shelf.inputs) {
                let is_blamed =
                    problems.iter().any(|it| it.code == Code::Corrupt && it.path == package.name());
                if !is_blamed {
                    problems.extend(first_stray_byte(&io, &package.0, input).await?);
                }
            }
            if options.strict {
                make_strict(&mut problems);
            }
            problem::sort(&mut problems);
            Ok::<_, Error>(Report { files, problems })
        };
        verified.await.unwrap_or_else(Report::from)
    })
}

/// A packed project stands alone. A resource that was saved by itself may need another package.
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
async fn first_stray_byte(io: &Io, index: &Index, input: &Input) -> Result<Option<Problem>, Problem> {
    let (mut chunks, mut start) = ((0..index.footer.chunks).map(|at| index.chunk(at)).peekable(), HEADER);
    loop {
        io.go_on()?;
        io.report(Stage::Hashing, start, index.footer.index_start);
        let batch: Vec<_> = std::iter::from_fn(|| chunks.next_if(|it| it.offset < start + PORTION)).collect();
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
