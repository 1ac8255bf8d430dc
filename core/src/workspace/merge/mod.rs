//! The three-way merge, by key and by id. Outside changes, drafts, undo and the git driver all use it.
//!
//! It makes a patch to our side, so the result keeps our layout and every byte that the other side did not change.

mod conflict;
mod driver;
mod lists;
mod markers;
mod values;

use std::collections::BTreeMap;

pub use conflict::{Conflict, Side};
pub use driver::{MergedFile, merge_documents, merge_files};

use super::snapshot::same;
use crate::document::Document;
use crate::graph::Content;
use crate::json::{Operation, Reversible};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::Finding;
use values::Merger;

/// The three inputs of a merge.
#[derive(Clone, Copy, Debug)]
pub struct Versions<T> {
    /// What both sides started from.
    pub base: T,
    /// The side that is merged into.
    pub ours: T,
    /// The other side.
    pub theirs: T,
}

impl<T> Versions<T> {
    fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Versions<U> {
        Versions { base: convert(self.base), ours: convert(self.ours), theirs: convert(self.theirs) }
    }
}

pub(super) struct Merged {
    pub content: Option<Content>,
    /// The patch that made it from ours, if one did.
    pub way: Option<Reversible>,
    pub conflicts: Vec<Conflict>,
}

/// Merges three versions of a file, where `None` is no file. `winner` gets its way in each conflict.
pub(super) fn merge_contents(
    path: &ProjectPath,
    versions: Versions<Option<&Content>>,
    winner: Side,
) -> Result<Merged, Problem> {
    let Versions { base, ours, theirs } = versions;
    let whole =
        |content: Option<&Content>, conflicts| Merged { content: content.cloned(), way: None, conflicts };
    if same(base, theirs) || same(ours, theirs) {
        return Ok(whole(ours, Vec::new()));
    }
    if same(base, ours) {
        return Ok(whole(theirs, Vec::new()));
    }
    let Versions { base, ours: Some(ours), theirs: Some(theirs) } = versions.map(|it| it?.document()) else {
        let conflict = Conflict::of_file(path, ours.is_some(), theirs.is_some());
        return Ok(whole(if winner == Side::Ours { ours } else { theirs }, vec![conflict]));
    };
    let merger = Merger::run(path, base, ours, theirs, winner);
    let (document, way) = ours.patched_reversibly(&merger.patch).map_err(|problem| problem.in_file(path))?;
    Ok(Merged { content: Some(Content::Document(document)), way: Some(way), conflicts: merger.conflicts })
}

/// A patch that turns `old` into a value equal to `new`, with the items of lists matched by their ids.
pub(super) fn difference(old: &Document, new: &Document) -> Vec<Operation> {
    Merger::run(&ProjectPath::root(), Some(old), old, new, Side::Theirs).patch
}

impl Merged {
    /// What is wrong with the merged document and with neither side: each change was sound, but not both together.
    /// Only the one document is looked at.
    pub fn flaws(
        &self,
        path: &ProjectPath,
        versions: Versions<Option<&Content>>,
        hint: &str,
    ) -> Vec<Problem> {
        let Some(merged) = self.content.as_ref().and_then(Content::document).filter(|_| self.way.is_some())
        else {
            return Vec::new();
        };
        let mut new = faults(merged);
        for side in [versions.ours, versions.theirs].into_iter().filter_map(|it| it?.document()) {
            faults(side).into_keys().for_each(|finding| _ = new.remove(finding));
        }
        if new.is_empty() {
            return Vec::new();
        }
        let mut found = merged.places(|finding| new.contains_key(finding));
        found.dedup_by(|(a, _), (b, _)| a == b);
        let problems = found.into_iter().map(|(finding, place)| {
            let cause = new.get(&finding).cloned().unwrap_or_default();
            let entity = match place.pointer.steps() {
                [list, at, ..] if list == "entities" => {
                    merged.value().get(list).and_then(|it| it.step(at)?.get("id")?.as_str())
                }
                _ => None,
            };
            let entity = entity.map(|id| format!(" in the entity `{id}`")).unwrap_or_default();
            let message = format!("the two sides' changes don't fit together{entity}: {cause}");
            Problem::error(Code::Conflict, message, hint).in_file(path).at(place.pointer)
        });
        problems.collect()
    }
}

/// The errors that show in a document with no look at another file, each with its cause.
fn faults(document: &Document) -> BTreeMap<&Finding, String> {
    // An external resource's format is in another file.
    let (mut formats, mut owners) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for finding in document.findings().keys() {
        match finding {
            Finding::Definition { scope, format } => _ = formats.insert(scope, Some(format.as_str())),
            Finding::External { scope, .. } => _ = formats.insert(scope, None),
            Finding::Id { scope, id } => owners.entry(id).or_default().push(scope),
            _ => {}
        }
    }
    let cause = |finding: &Finding| match finding {
        Finding::Fault(problem) => problem.is_error().then(|| problem.message.clone()),
        Finding::Alias { scope, format, .. } => {
            let alias = scope.last()?;
            let Some(found) = formats.get(scope) else {
                return Some(format!("`{alias}` is not a key of `resources`"));
            };
            let (wanted, found) = ((*format)?, (*found)?);
            (wanted != found).then(|| format!("`{alias}` must have the format `{wanted}`, but has `{found}`"))
        }
        Finding::Id { scope, id } => {
            let other = owners[id].iter().find(|other| **other != scope)?;
            Some(match other.last() {
                Some(alias) => format!("the resource `{alias}` has the same id, {id}"),
                None => format!("the document itself has the same id, {id}"),
            })
        }
        _ => None,
    };
    document.findings().keys().filter_map(|finding| Some((finding, cause(finding)?))).collect()
}
