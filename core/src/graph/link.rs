//! A name to resolve, and what came of it.

use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{Reference, Role};

/// A reference, and the folder that it starts from.
pub(crate) struct Lookup {
    pub base: ProjectPath,
    /// Where to start if nothing is found from `base`.
    pub other_base: Option<ProjectPath>,
    pub reference: Reference,
}

impl Lookup {
    /// A path from the root, as a plan or a caller gives it.
    pub fn at_root(name: &str) -> Self {
        Self { base: ProjectPath::root(), other_base: None, reference: Reference::new(name, Role::File) }
    }
}

/// What came of resolving one reference.
#[derive(Clone, Debug, Default)]
pub(crate) struct Link {
    pub target: Option<ProjectPath>,
    /// Where the name points as written, so that a file made there later is noticed.
    pub wanted: Option<ProjectPath>,
    /// Whether it took more than the name as written to find the target.
    pub inexact: bool,
    /// Whether the name found its target only when it was tried from the referrer's folder.
    pub from_referrer: bool,
    pub problem: Option<Problem>,
}
