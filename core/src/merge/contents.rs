//! Merges documents that are in memory.

use super::conflict::Conflict;
use super::ids::duplicate_ids;
use super::validate::new_errors;
use super::values::Merger;
use super::versions::{Side, Versions};
use crate::document::Document;
use crate::graph::{Content, same};
use crate::json::{Operation, Reversible};
use crate::path::ProjectPath;
use crate::problem::{Error, Problem, Result};

pub(crate) struct Merged {
    pub content: Option<Content>,
    /// The patch that made it from ours, if one did.
    pub patch: Option<Reversible>,
    pub conflicts: Vec<Conflict>,
}

impl Merged {
    /// What is wrong with the merged document and with neither side: each change was sound, but not both together.
    /// Only the one document is looked at.
    pub fn new_errors(
        &self,
        path: &ProjectPath,
        versions: Versions<Option<&Content>>,
        hint: &str,
    ) -> Vec<Problem> {
        let Some(merged) = self.content.as_ref().and_then(Content::document).filter(|_| self.patch.is_some())
        else {
            return Vec::new();
        };
        let sides = [versions.ours, versions.theirs].into_iter().filter_map(|side| side?.document());
        new_errors(path, merged, sides, hint)
    }
}

/// Merges three versions of a file, where `None` is no file. `winner` wins each conflict.
pub(crate) fn merge_contents(
    path: &ProjectPath,
    versions: Versions<Option<&Content>>,
    winner: Side,
) -> Result<Merged, Problem> {
    let Versions { base, ours, theirs } = versions;
    let whole =
        |content: Option<&Content>, conflicts| Merged { content: content.cloned(), patch: None, conflicts };
    if same(base, theirs) || same(ours, theirs) {
        return Ok(whole(ours, Vec::new()));
    }
    if same(base, ours) {
        return Ok(whole(theirs, Vec::new()));
    }
    let Versions { base, ours: Some(ours), theirs: Some(theirs) } =
        versions.map(|content| content?.document())
    else {
        let conflict = Conflict::of_file(path, ours.is_some(), theirs.is_some());
        return Ok(whole(if winner == Side::Ours { ours } else { theirs }, vec![conflict]));
    };
    let merger = Merger::run(path, base, ours, theirs, winner);
    let (document, patch) =
        ours.patched_reversibly(&merger.patch).map_err(|problem| problem.in_file(path))?;
    let duplicates = duplicate_ids(path, &document, [ours, theirs]);
    if !duplicates.is_empty() {
        // Anything else that a side changed may refer to its item by that id, so no mix of the two sides is safe.
        return Ok(whole(*versions.side(winner), [duplicates, merger.conflicts].concat()));
    }
    Ok(Merged { content: Some(Content::Document(document)), patch: Some(patch), conflicts: merger.conflicts })
}

/// A patch that turns `old` into a value equal to `new`, with the items of lists matched by their ids.
pub(crate) fn difference(old: &Document, new: &Document) -> Vec<Operation> {
    Merger::run(&ProjectPath::root(), Some(old), old, new, Side::Theirs).patch
}

/// Our document with their changes, in our layout. It fails with every conflict, in which `names` are those of our side
/// and theirs.
pub(crate) fn merge_structure(
    path: &ProjectPath,
    Versions { base, ours, theirs }: Versions<&Document>,
    names: [&str; 2],
    hint: &str,
) -> Result<Document> {
    let merger = Merger::run(path, Some(base), ours, theirs, Side::Ours);
    let refuse = |conflicts: &[Conflict]| {
        Error::unless_clean(conflicts.iter().map(|conflict| conflict.problem(names, hint)).collect())
    };
    refuse(&merger.conflicts)?;
    let merged = ours.patched(&merger.patch).map_err(|problem| problem.in_file(path))?;
    refuse(&duplicate_ids(path, &merged, [ours, theirs]))?;
    Ok(merged)
}
