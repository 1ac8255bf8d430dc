//! The three-way merge of an input into the document that it was exported from.

use super::last_import::History;
use super::renames::Renames;
use crate::document::Document;
use crate::graph::Graph;
use crate::job::Io;
use crate::json::Tree;
use crate::merge::{Versions, merge_structure};
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result};
use crate::scene::entities::Entities;
use crate::scene::losses::Losses;

/// The versions of the document. Their references all start from its place.
pub(super) struct Sides<'a> {
    /// As it was exported.
    pub base: Tree,
    /// As it is saved.
    pub current: &'a Document,
    /// As the input has it.
    pub incoming: Tree,
    /// As the same input had it when it was last converted.
    pub previous: Option<Tree>,
    /// Whether the input is known to be that one with further edits, so that what it no longer has was undone.
    pub is_continued: bool,
}

pub(super) struct Merged {
    /// In the layout of the saved document.
    pub result: Tree,
    /// The input's version, with the ids that its new entities have in the result.
    pub incoming: Tree,
    pub problems: Vec<Problem>,
}

/// Fails on any conflict. Unless `is_base_complete`, the base lacks the entities that were deleted from the input.
pub(super) async fn merge(
    io: &Io,
    graph: &Graph,
    path: &ProjectPath,
    sides: Sides<'_>,
    is_base_complete: bool,
) -> Result<Merged> {
    let document = |tree| Document::new(path, tree, graph.root.providers());
    let (base, current) = (document(sides.base), sides.current);
    let previous = sides.previous.map(document);
    let renames = Renames::find(io, graph, path, &base, previous.as_ref(), current).await;
    let (mut base, mut incoming) = (renames.apply(&base)?, renames.apply(&document(sides.incoming))?);

    let mut losses = Losses::default();
    if let Some(previous) = previous {
        let previous = &renames.apply(&previous)?;
        let history = History { base: &base, previous, current: current.tree(), incoming: &incoming };
        let with_known_ids = history.with_known_ids(sides.is_continued)?;
        let history = History { incoming: &with_known_ids, ..history };
        if sides.is_continued {
            base = previous.clone();
        } else {
            for id in history.taken_back() {
                let what = "the input no longer has the changes that it brought last time, and the document keeps them";
                losses.add(
                    what,
                    "To take them back, edit the document, or export it again and edit that.",
                    &id,
                );
            }
            base = history.later_base()?;
        }
        incoming = with_known_ids;
    }
    if !is_base_complete {
        let (saved, recorded, sent) =
            (Entities::of(current.value()), Entities::of(base.root()), Entities::of(incoming.root()));
        for (id, _) in saved.not_in(&recorded).filter(|(id, _)| sent.get(id).is_none()) {
            let what =
                "the record does not say whether these entities were deleted or are newer, so they are kept";
            losses.add(
                what,
                "To delete them, export the document again: its new record lists the entities.",
                id,
            );
        }
    }

    let hint = "Nothing was changed. Give both the same value and convert again, or force the document to be replaced.";
    let versions = Versions { base: &document(base), ours: current, theirs: &document(incoming.clone()) };
    let result = merge_structure(path, versions, ["the document", "the input"], hint)?;
    refuse_mass_removal(current, &result).map_err(|problem| Error::from(problem.in_file(path)))?;
    Ok(Merged { result: result.tree().clone(), incoming, problems: losses.into_problems(path).collect() })
}

/// An export of only the selected or visible objects looks like the deletion of all the others.
fn refuse_mass_removal(current: &Document, result: &Document) -> Result<(), Problem> {
    let (before, after) = (Entities::of(current.value()), Entities::of(result.value()));
    let (removed, all) = (before.not_in(&after).count(), before.len());
    if removed * 2 <= all {
        return Ok(());
    }
    Err(Problem::error(
        Code::DestinationExists,
        format!(
            "nothing was changed, because more than half of the entities would be removed ({removed} of {all})"
        ),
        "In Blender, export the whole scene, and not only what is selected or visible. If they should go, force the \
         document to be replaced, with a backup.",
    ))
}
