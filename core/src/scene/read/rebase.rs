//! Keeps a document's references true when it is read into another folder.

use crate::document::Document;
use crate::json::{Json, Operation, Tree};
use crate::path::{ProjectPath, is_absolute};
use crate::problem::Problem;
use crate::reference::{Base, Finding, Providers};

/// Stands for the model that is being read until the world's place is known. No file has such a name.
pub(super) const THIS_MODEL: &str = "\0this model";

/// `tree`, which lay at `from`, as it must be at `to`. `model` takes the place of [`THIS_MODEL`].
pub(super) fn rebased(
    tree: Tree,
    from: &ProjectPath,
    to: &ProjectPath,
    providers: &Providers,
    model: Option<&str>,
) -> Result<Tree, Problem> {
    let document = Document::new(from, tree, providers);
    let respelled = |finding: &Finding| match finding {
        Finding::Reference(it) if it.name == THIS_MODEL => model.map(String::from),
        Finding::Reference(it) if from.folder() != to.folder() && !it.fixed && it.base == Base::Document => {
            let name = Some(it.name.replace('\\', "/"))
                .filter(|name| !is_absolute(name) && !name.contains("://"))?;
            Some(from.folder().join(&name).map_or_else(
                // It leads out of the root, and must lead to the same place.
                |_| format!("{}/{name}", from.folder().relative_to(&to.folder())),
                |target| target.relative_to(&to.folder()),
            ))
        }
        _ => None,
    };
    if !document.findings().keys().any(|it| respelled(it).is_some()) {
        return Ok(document.tree().clone());
    }
    let places = document.places(|it| respelled(it).is_some()).into_iter();
    let patch = places.filter_map(|(it, place)| {
        Some(Operation::Replace { path: place.pointer, value: Json::string(&respelled(&it)?) })
    });
    document.tree().patched(&patch.collect::<Vec<_>>())
}
