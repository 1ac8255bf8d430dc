//! New names for a file, each with the location where it goes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Finding, Reference};
use crate::json::{Json, Operation, Place, Pointer, Tree};
use crate::problem::{Code, Problem};

/// Where a name is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NameLocation {
    /// A string in a document.
    Pointer(Pointer),
    /// A range of bytes in any other file.
    Span { start: usize, end: usize },
}

impl From<&Place> for NameLocation {
    fn from(place: &Place) -> Self {
        match place.span {
            Some(Range { start, end }) => Self::Span { start, end },
            None => Self::Pointer(place.pointer.clone()),
        }
    }
}

/// Bytes that take the place of a range of a file. [`Provider::encode_names`](super::Provider::encode_names) returns them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The range of the old file.
    pub range: Range<usize>,
    /// What replaces it.
    pub bytes: Vec<u8>,
}

/// The strings to change in one file.
///
/// Moving, fixing, copying and exporting differ only in the names that they choose. Each builds one of these, and
/// `Graph::rewrite` turns it into the file's new content. For a tree that is already in memory, [`Self::apply`] does.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rewrite(pub BTreeMap<NameLocation, String>);

impl Rewrite {
    /// Puts each of `names` wherever its reference is written, as [`Self::edits`] finds that.
    pub fn of<'a>(
        names: impl IntoIterator<Item = (&'a Reference, String)>,
        places: impl FnOnce(&dyn Fn(&Finding) -> bool) -> Vec<(Finding, Place)>,
    ) -> Self {
        Self(Self::edits(names, places).into_iter().map(|(place, name)| ((&place).into(), name)).collect())
    }

    /// Returns each of `names` with every place where its reference is written, unless that is baked in. `places` is asked
    /// where the findings that pass a test are, and only if a name changes.
    pub fn edits<'a>(
        names: impl IntoIterator<Item = (&'a Reference, String)>,
        places: impl FnOnce(&dyn Fn(&Finding) -> bool) -> Vec<(Finding, Place)>,
    ) -> Vec<(Place, String)> {
        let names: BTreeMap<_, _> = names
            .into_iter()
            .filter(|(reference, name)| !reference.read_only && reference.name != *name)
            .collect();
        if names.is_empty() {
            return Vec::new();
        }
        let new_name = |finding: &Finding| names.get(finding.reference()?);
        let places = places(&|finding| new_name(finding).is_some());
        places.into_iter().filter_map(|(finding, place)| Some((place, new_name(&finding)?.clone()))).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The changes as a JSON Patch. It fails if the file is not a document.
    pub fn patch(&self) -> Result<Vec<Operation>, Problem> {
        let replace = |(location, text): (&NameLocation, &String)| match location {
            NameLocation::Pointer(path) => {
                Ok(Operation::Replace { path: path.clone(), value: Json::string(text) })
            }
            NameLocation::Span { .. } => Err(Problem::error(
                Code::Unsupported,
                "a name in this file would have to change, and an edit changes only documents",
                "Save, then move the file as a path of the project.",
            )),
        };
        self.0.iter().map(replace).collect()
    }

    /// Returns a document's tree with the new strings.
    pub fn apply(&self, tree: &Tree) -> Result<Tree, Problem> {
        if self.is_empty() { Ok(tree.clone()) } else { tree.patched(&self.patch()?) }
    }

    /// The new names of a file that is not a document, in the order of their spans.
    pub fn spans(&self) -> Vec<(Range<usize>, &str)> {
        let spans = self.0.iter().filter_map(|(location, name)| match *location {
            NameLocation::Span { start, end } => Some((start..end, name.as_str())),
            NameLocation::Pointer(_) => None,
        });
        spans.collect()
    }
}

/// The refusal of a name that a file can't hold.
pub(crate) fn unwritable(name: &str, cause: &str, hint: &str) -> Problem {
    Problem::error(
        Code::Unsupported,
        format!("the name `{name}` can't be written in this file: {cause}"),
        hint,
    )
}
