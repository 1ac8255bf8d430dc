//! `-`, for standard input and output.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use scenekeep::job::{Failure, FailureKind};
use scenekeep::{Bytes, Code, Problem, Result};
use scenekeep_core::output::OutputTarget;

use crate::outcome::Outcome;

pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// For an argument that can't be a stream, so that `-` is not taken for a file's name.
pub fn file_only(text: &str) -> Result<PathBuf, &'static str> {
    if text == "-" { Err("this can't be a pipe; write ./- for a file of that name") } else { Ok(text.into()) }
}

pub fn standard_input() -> Result<Bytes, Problem> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|error| {
        Problem::error(Code::Io, format!("can't read standard input: {error}"), "Name a file.")
    })?;
    Ok(bytes.into())
}

/// Runs work that streams its result. If the reader goes away, the work stops and that is no failure.
pub fn to_standard_output(work: impl FnOnce(OutputTarget) -> Result<Outcome>) -> Outcome {
    let is_closed = Arc::new(AtomicBool::new(false));
    let seen = is_closed.clone();
    let result = work(OutputTarget::Stream(Box::new(move |pieces| {
        let mut stdout = io::stdout().lock();
        pieces.iter().try_for_each(|piece| stdout.write_all(piece)).and_then(|()| stdout.flush()).map_err(
            |error| {
                seen.store(error.kind() == ErrorKind::BrokenPipe, Ordering::Relaxed);
                Failure::new(FailureKind::Other, error.to_string())
            },
        )
    })));
    if is_closed.load(Ordering::Relaxed) { Outcome::default() } else { result.unwrap_or_else(Outcome::from) }
}
