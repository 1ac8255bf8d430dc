//! An entry of a document's `resources`.

use crate::graph::Address;
use crate::json::Pointer;
use crate::problem::{Error, Problem};

/// One entry of a document's `resources`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Alias {
    /// The document, which may itself be embedded.
    pub document: Address,
    /// The entry's key.
    pub name: String,
}

impl Alias {
    /// The entry `name` of a document, which a path is enough to give.
    pub fn new(document: impl Into<Address>, name: impl Into<String>) -> Self {
        Self { document: document.into(), name: name.into() }
    }

    pub(super) fn pointer(&self) -> Pointer {
        self.document.entry_pointer(&self.name)
    }

    pub(super) fn blame(&self, problem: Problem) -> Error {
        problem.in_file(&self.document.path).at(self.pointer()).into()
    }
}
