//! Finds the errors that only the two sides' changes together make.

use std::collections::BTreeMap;

use crate::document::Document;
use crate::json::Place;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::Finding;

/// Each place where `merged` has an error that none of `sides` has, with its cause.
pub(super) fn new_findings<'a>(
    merged: &Document,
    sides: impl IntoIterator<Item = &'a Document>,
) -> Vec<(Finding, Place, String)> {
    let mut new = local_errors(merged);
    for side in sides {
        local_errors(side).into_keys().for_each(|finding| _ = new.remove(finding));
    }
    if new.is_empty() {
        return Vec::new();
    }
    let with_cause = |(finding, place)| {
        let cause = new.get(&finding).cloned().unwrap_or_default();
        (finding, place, cause)
    };
    merged.places(|finding| new.contains_key(finding)).into_iter().map(with_cause).collect()
}

/// The errors that `merged` has and none of `sides` has.
pub(super) fn new_errors<'a>(
    path: &ProjectPath,
    merged: &Document,
    sides: impl IntoIterator<Item = &'a Document>,
    hint: &str,
) -> Vec<Problem> {
    let mut found = new_findings(merged, sides);
    found.dedup_by(|(a, ..), (b, ..)| a == b);
    let problems = found.into_iter().map(|(_, place, cause)| {
        let entity = match place.pointer.steps() {
            [list, at, ..] if list == "entities" => {
                merged.value().get(list).and_then(|entities| entities.step(at)?.get("id")?.as_str())
            }
            _ => None,
        };
        let entity = entity.map(|id| format!(" in the entity `{id}`")).unwrap_or_default();
        let message = format!("the two sides' changes don't fit together{entity}: {cause}");
        Problem::error(Code::Conflict, message, hint).in_file(path).at(place.pointer)
    });
    problems.collect()
}

/// The errors that show in a document with no look at another file, each with its cause.
fn local_errors(document: &Document) -> BTreeMap<&Finding, String> {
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
        Finding::Problem(problem) => problem.is_error().then(|| problem.message.clone()),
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
