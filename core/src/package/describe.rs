//! What a package's index says of a project's files.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::description::{Description, kind_by_name};
use crate::document::List;
use crate::export::{ExportPlan, Manifest};
use crate::graph::MANIFEST_NAME;
use crate::import::Imports;
use crate::path::ProjectPath;
use crate::reference::ResourceId;

/// One for each of the plan's files, and a last for the manifest.
pub(super) fn describe(plan: &ExportPlan, imports: &Imports) -> Vec<Description> {
    let graph = &plan.graph;
    let assets = graph.root.descriptor().and_then(|descriptor| descriptor.assets());
    let registered: BTreeMap<_, _> = (assets.iter().flat_map(List::iter))
        .filter_map(|asset| Some((ProjectPath::new(&asset.path()?).ok()?, ResourceId::parse(&asset.id()?)?)))
        .filter(|(_, id)| graph.definitions(*id).next().is_none())
        .collect();
    let mut taken = BTreeSet::new();
    let files = plan.files.iter().map(|file| {
        let (path, node) = (file.path.clone(), graph.node(&file.path));
        let own = node.and_then(|node| node.ids().find(|(scope, _)| scope.is_empty())).map(|(_, id)| id);
        let kind = match graph.document(&path) {
            Some(_) if imports.is_scene(&path) => "model".into(),
            Some(document) => document.header().format().map_or("document".into(), Into::into),
            None => kind_by_name(&path).into(),
        };
        let id = own.or(registered.get(&path).copied()).filter(|id| taken.insert(*id));
        Description { id, kind, dependencies: imports.dependencies(&path), path }
    });
    let (path, kind) = (ProjectPath::root().child(MANIFEST_NAME), "scenekeep.manifest".into());
    files.chain([Description { path, id: None, kind, dependencies: Vec::new() }]).collect()
}

/// The part of a manifest that a reader needs, so that mounting a package does not read all of it.
pub(super) fn rules_of(manifest: &Manifest) -> String {
    let inexact = manifest.files.iter().filter(|file| !file.resolved.is_empty());
    let files: Vec<_> = inexact.map(|file| json!({"path": file.path, "resolved": file.resolved})).collect();
    let mut rules = json!({"absent": manifest.absent, "files": files, "providers": manifest.providers});
    // An embedder may have turned on serde_json's `preserve_order`, which must not change the bytes.
    rules.sort_all_objects();
    rules.to_string()
}
