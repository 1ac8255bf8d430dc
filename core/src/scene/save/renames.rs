//! Files that were moved since an export, whose old names the record and the input still have.

use std::collections::BTreeMap;

use crate::document::{Document, Entity};
use crate::graph::{Graph, Lookup};
use crate::job::Io;
use crate::json::Tree;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{Base, Finding, Reference};

/// The new name for each old one.
pub(super) struct Renames(BTreeMap<Reference, String>);

/// The id of the entity that holds a reference, if one does, and the steps from there.
type Holder = (Option<String>, Vec<String>);

fn references(document: &Document) -> BTreeMap<Holder, Reference> {
    let places = document.places(|finding| matches!(finding, Finding::Reference(name) if !name.read_only));
    let held = places.into_iter().filter_map(|(finding, place)| {
        let Finding::Reference(reference) = finding else { return None };
        let holder = match place.pointer.steps() {
            [list, index, inside @ ..] if list == "entities" => {
                (Some(Entity::new(document.value().get(list)?.step(index)?).id()?.into()), inside.to_vec())
            }
            steps => (None, steps.to_vec()),
        };
        Some((holder, reference))
    });
    held.collect()
}

/// Whether `new` is a model that was made from an edit of `old`, such as `crate-5c1e09ab.glb`. It is no rename, even if `old` is gone.
fn is_replacement(old: &str, new: &str) -> bool {
    let digest = new.strip_suffix(".glb").and_then(|stem| stem.rsplit_once('-')).map(|(_, digest)| digest);
    digest.is_some_and(|digest| {
        digest.len() == 8 && digest.bytes().all(|digit| digit.is_ascii_hexdigit()) && !old.contains(digest)
    })
}

impl Renames {
    /// Where `current` has another name than `base` had in the same place, and the old name finds nothing any more or
    /// finds the same file, the file was renamed. Otherwise somebody chose another file, which is an edit. `previous` is what the input
    /// sent last, and may name further files.
    pub async fn find(
        io: &Io,
        graph: &Graph,
        path: &ProjectPath,
        base: &Document,
        previous: Option<&Document>,
        current: &Document,
    ) -> Self {
        let now = references(current);
        let respelled =
            previous.into_iter().chain([base]).flat_map(references).filter_map(|(holder, old)| {
                let new = now
                    .get(&holder)
                    .filter(|new| new.name != old.name && !is_replacement(&old.name, &new.name))?;
                Some((old, new.name.clone()))
            });
        let candidates: BTreeMap<_, _> = respelled.collect();
        let lookup = |reference: &Reference| Lookup {
            base: if reference.base == Base::Root { ProjectPath::root() } else { path.folder() },
            other_base: None,
            reference: reference.clone(),
        };
        let lookups: Vec<_> = candidates.keys().map(lookup).collect();
        let links = graph.finder().resolve(io, &lookups).await;
        let renamed = candidates
            .into_iter()
            .zip(links)
            .filter(|((_, new), old)| old.target.is_none() || old.target.as_ref() == graph.target(path, new));
        Self(renamed.map(|(rename, _)| rename).collect())
    }

    /// `document` with the new names.
    pub fn apply(&self, document: &Document) -> Result<Tree, Problem> {
        document.renamed(|reference| self.0.get(reference).cloned())
    }
}
