//! One piece of a load, which owns all that it needs.

use std::sync::Arc;

use super::contents::{Contents, Referrer, Space};
use super::mounts::Store;
use super::packed::{self, Packed};
use super::{AnyValue, Input, Key, Loader, Name};
use crate::graph::Root;
use crate::job::{Io, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result};

/// Reading one file, or running one loader. Tasks may run on any thread, and finish in any order.
#[must_use = "its resource stays loading until it is completed"]
pub struct Task {
    pub(super) ticket: Ticket,
    pub(super) work: Work,
}

crate::debug_by_name!(Task);

/// Says which task a result is of.
#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    pub(super) key: Key,
    pub(super) round: u64,
}

/// What came of a task. [`Library::complete`](super::Library::complete) takes it.
pub struct Finished {
    pub(super) ticket: Ticket,
    pub(super) outcome: Result<Outcome>,
}

crate::debug_by_name!(Finished);

pub(super) enum Work {
    Known(Result<Outcome>),
    Read { from: Origin, path: ProjectPath, referrer: Option<Referrer> },
    Decode(Arc<Loader>, Input),
}

pub(super) enum Origin {
    Mounted(Store, Arc<str>),
    Package(Arc<Packed>),
    Unopened(HostPath, Arc<Root>),
}

pub(super) enum Outcome {
    /// A file, and others that were found in its folder.
    Read(Arc<Contents>, Vec<ProjectPath>),
    Decoded(AnyValue, Arc<Contents>),
}

impl Task {
    /// What to [fail](Ticket::fail) it with if it can't be run to its end.
    pub fn ticket(&self) -> Ticket {
        self.ticket
    }

    /// Does the work, as far as that goes without the host.
    pub fn start(self) -> Step<Finished> {
        let Self { ticket, work } = self;
        Step::start(async move |io| {
            let outcome = match work {
                Work::Known(outcome) => outcome,
                Work::Read { from, path, referrer } => {
                    read(&io, from, path, referrer).await.map_err(Error::from)
                }
                Work::Decode(loader, input) => {
                    (loader.load)(&input).map(|it| Outcome::Decoded(it, input.contents))
                }
            };
            Finished { ticket, outcome }
        })
    }
}

impl Ticket {
    /// The result of a task that broke, as when its loader panicked.
    pub fn fail(self, problem: Problem) -> Finished {
        Finished { ticket: self, outcome: Err(problem.into()) }
    }
}

async fn read(
    io: &Io,
    from: Origin,
    path: ProjectPath,
    referrer: Option<Referrer>,
) -> Result<Outcome, Problem> {
    let (packed, space) = match from {
        Origin::Mounted(Store::Folder(folder), prefix) => {
            let (contents, discovered) = folder.read(io, path, Space::Mounted(prefix), referrer).await?;
            return Ok(Outcome::Read(Arc::new(contents), discovered));
        }
        Origin::Mounted(Store::Layer { packed, .. }, prefix) => (packed, Space::Mounted(prefix)),
        Origin::Package(packed) => (packed.clone(), Space::Packed(packed)),
        Origin::Unopened(file, blank) => {
            let package = packed::open(io, &file, blank.limits).await?;
            let packed = Arc::new(Packed::new(package, (file, None), None, &blank)?);
            (packed.clone(), Space::Packed(packed))
        }
    };
    Ok(Outcome::Read(Arc::new(packed.read(io, path, space, referrer).await?), Vec::new()))
}

/// `error`, with the resource's name on each problem that is about the resource itself.
pub(super) fn blame(error: Error, name: &Name) -> Error {
    let own = name.to_string();
    let is_own = |path: &str| path.is_empty() || own.strip_suffix(path).is_some_and(|it| it.ends_with('/'));
    let named =
        error.into_problems().into_iter().map(|it| if is_own(&it.path) { it.in_file(&own) } else { it });
    let unnamed =
        || Problem::error(Code::Malformed, "the load failed", "Check the file.").in_file(&own).into();
    Error::unless_clean(named.collect()).err().unwrap_or_else(unnamed)
}
