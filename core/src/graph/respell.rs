//! Rewriting the names in a file, and nothing else in it.

use std::collections::BTreeMap;

use super::{Graph, Link};
use crate::json::{Json, Operation};
use crate::path::ProjectPath;
use crate::reference::{Finding, Reference};

impl Graph {
    /// The patch that gives each name in a file the spelling that `spell` chooses. It is given the reference, what that
    /// found and the folder that it starts from. Names that can't be rewritten are passed over.
    pub(crate) fn respelling(
        &self,
        path: &ProjectPath,
        spell: impl Fn(&Reference, &Link, &ProjectPath) -> Option<String>,
    ) -> Vec<Operation> {
        let Some(node) = self.nodes.get(path) else { return Vec::new() };
        let rewritable = node.links.iter().filter(|(reference, _)| !reference.fixed);
        let spelled = rewritable.filter_map(|(it, link)| {
            Some((it, spell(it, link, &node.base(path, it)).filter(|name| *name != it.name)?))
        });
        let names: BTreeMap<_, _> =
            spelled.map(|(it, name)| (Finding::Reference(it.clone()), Json::string(&name))).collect();
        if names.is_empty() {
            return Vec::new();
        }
        let places = node.places(|finding| names.contains_key(finding)).into_iter();
        places
            .map(|(finding, place)| Operation::Replace {
                path: place.pointer,
                value: names[&finding].clone(),
            })
            .collect()
    }
}
