//! One piece of a load, which owns all that it needs.

use std::sync::Arc;

use super::contents::{Contents, Referrer, SearchScope};
use super::mounts::Store;
use super::packed::OpenPackage;
use super::{AnyValue, Key, Loader, LoaderInput, Name};
use crate::graph::Root;
use crate::job::{Io, Step};
use crate::package::PackageInput;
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
    pub(super) generation: u64,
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
    Decode(Arc<Loader>, LoaderInput),
}

pub(super) enum Origin {
    Mounted(Store, Arc<str>),
    Package(Arc<OpenPackage>),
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
                    (loader.load)(&input).map(|value| Outcome::Decoded(value, input.contents))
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
    let (packed, scope) = match from {
        Origin::Mounted(Store::Folder(folder), prefix) => {
            let (contents, discovered) =
                folder.read(io, path, SearchScope::Mounted(prefix), referrer).await?;
            return Ok(Outcome::Read(Arc::new(contents), discovered));
        }
        Origin::Mounted(Store::Layer { packed, .. }, prefix) => (packed, SearchScope::Mounted(prefix)),
        Origin::Package(packed) => (packed.clone(), SearchScope::Packed(packed)),
        Origin::Unopened(file, default_root) => {
            let package = PackageInput::File(file.clone()).open(io, default_root.rules.limits).await?;
            let packed = Arc::new(OpenPackage::new(package, (file, None), None, &default_root)?);
            (packed.clone(), SearchScope::Packed(packed))
        }
    };
    Ok(Outcome::Read(Arc::new(packed.read(io, path, scope, referrer).await?), Vec::new()))
}

/// `error`, with the resource's name on each problem that is about the resource itself.
pub(super) fn with_resource_name(error: Error, name: &Name) -> Error {
    let own = name.to_string();
    let is_own =
        |path: &str| path.is_empty() || own.strip_suffix(path).is_some_and(|folder| folder.ends_with('/'));
    let named = error
        .into_problems()
        .into_iter()
        .map(|problem| if is_own(&problem.path) { problem.in_file(&own) } else { problem });
    let unnamed =
        || Problem::error(Code::Malformed, "the load failed", "Check the file.").in_file(&own).into();
    Error::unless_clean(named.collect()).err().unwrap_or_else(unnamed)
}
