//! `scenekeep-manifest.json`. It has no time or machine path in it, so one project always has the same manifest.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::formats::MANIFEST_FORMAT;
use super::plan::{ExportPlan, portable_name};
use super::planned_file::PlannedFile;
use crate::graph::{Graph, Link, hashed_name};
use crate::hash::Digest;
use crate::job::Summary;
use crate::json::Json;
use crate::limits::{Limit, Limits};
use crate::path::{ProjectPath, is_absolute};
use crate::problem::Problem;
use crate::reference::{Declaration, Finding, Reference, Role, Subject};

/// A manifest, and the warnings met on the way to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The files, with their hashes.
    pub manifest: Manifest,
    /// Warnings.
    pub problems: Vec<Problem>,
}

/// What an export holds. Every export stores one, and [`collect`](super::collect) returns one without writing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    #[cfg_attr(feature = "schema", schemars(extend("const" = MANIFEST_FORMAT)))]
    format: &'static str,
    version: u64,
    /// The files whose dependencies were followed, sorted.
    pub roots: Vec<ProjectPath>,
    /// Every file but the manifest, sorted by the bytes of its path.
    pub files: Vec<ManifestFile>,
    /// The declared providers, so that the export can be checked and loaded alone.
    pub providers: Vec<Declaration>,
    /// The shaders that materials expect the engine to supply, sorted.
    pub engine_shaders: Vec<String>,
    /// Names that models write and that are known to be missing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    limits: BTreeMap<&'static str, u64>,
}

/// One file of an export.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ManifestFile {
    /// Its path from the root.
    pub path: ProjectPath,
    /// Its size in bytes.
    pub size: u64,
    /// Its SHA-256.
    pub sha256: Digest,
    /// The SHA-256 of its source, which differs only if names in it were rewritten.
    pub source_sha256: Digest,
    /// The files that it needs directly, sorted.
    pub dependencies: Vec<ProjectPath>,
    /// What each name was found to be that is not right as it ships. A name that is absolute or leads out of the root is
    /// written as `sha256:` and the name's SHA-256.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub resolved: BTreeMap<String, ProjectPath>,
}

impl Manifest {
    /// The manifest as an export stores it.
    pub fn to_json(&self) -> String {
        Json::new(self)
            .map_or_else(|_| serde_json::to_string(self).unwrap_or_default(), |json| json.value().canonical())
    }

    /// The manifest of `plan`, whose sources were read as `sources`.
    pub(crate) fn new(plan: &ExportPlan, sources: impl Iterator<Item = Summary>) -> Self {
        let (graph, root) = (&plan.graph, &plan.graph.root);
        let nodes = || plan.closure.iter().map(|path| graph.known(path));
        let files = plan.files.iter().zip(sources).map(|(file, source)| {
            let shipped = file.rewritten.as_ref().map_or(source, |rewritten| rewritten.summary);
            ManifestFile {
                path: file.path.clone(),
                size: shipped.size,
                sha256: shipped.digest,
                source_sha256: source.digest,
                dependencies: graph.dependencies(&file.path),
                resolved: resolved(graph, file),
            }
        });

        // A list of sidecars may spell a path in a way that only this machine finds, or name a file that doesn't ship.
        let listed = nodes()
            .flat_map(|node| node.links.iter())
            .filter(|(reference, _)| **reference == Reference::at_root(&reference.name));
        let found: BTreeMap<_, _> =
            listed.filter_map(|(reference, link)| Some((&reference.name, link.target.as_ref()?))).collect();
        let providers = root
            .rules
            .declared
            .values()
            .filter(|declared| !matches!(&declared.subject, Subject::Path(path) if is_absolute(path)))
            .map(|declared| {
                let mut declaration = declared.clone();
                declaration.sidecars =
                    declared.sidecars.iter().filter_map(|name| Some(found.get(name)?.to_string())).collect();
                declaration
            });
        let shaders: BTreeSet<_> = (nodes().flat_map(|node| node.findings().keys()))
            .filter_map(
                |finding| if let Finding::EngineShader(name) = finding { Some(name.clone()) } else { None },
            )
            .collect();
        let raised =
            Limit::ALL.iter().filter(|limit| root.rules.limits.get(**limit) > Limits::default().get(**limit));
        Self {
            format: MANIFEST_FORMAT,
            version: 1,
            roots: graph.roots().cloned().collect(),
            files: files.collect(),
            providers: providers.collect(),
            engine_shaders: shaders.into_iter().collect(),
            absent: absent(plan),
            limits: raised.map(|limit| (limit.key(), root.rules.limits.get(*limit))).collect(),
        }
    }
}

/// A name in a model, as it ships.
struct ShippedName<'a> {
    written: &'a Reference,
    link: &'a Link,
    /// What was written in its place.
    new: Option<String>,
    is_machine_path: bool,
}

fn shipped_names<'a>(graph: &'a Graph, file: &'a PlannedFile) -> impl Iterator<Item = ShippedName<'a>> {
    let model = graph.node(&file.path).filter(|node| node.document().is_none());
    model.into_iter().flat_map(move |node| {
        let links = node.links.iter().filter(|(_, link)| link.inexact || link.target.is_none());
        links.map(move |(written, link)| {
            let base = node.base_used(&file.path, written, link);
            let new = portable_name(written, link, &base)
                .filter(|_| file.rewritten.is_some() && !written.read_only);
            ShippedName { written, link, new, is_machine_path: written.is_machine_path(&base) }
        })
    })
}

/// Returns what each name in a model was found to be, where it still is not right as written.
fn resolved(graph: &Graph, file: &PlannedFile) -> BTreeMap<String, ProjectPath> {
    let earlier = graph.root.rules.resolved.range((file.path.clone(), String::new())..);
    let earlier = earlier.take_while(|((path, _), _)| *path == file.path);
    let mut resolved = BTreeMap::new();
    for ShippedName { written, link, new, is_machine_path } in shipped_names(graph, file) {
        let Some(target) = link.target.clone() else { continue };
        match new {
            // It is still a name from the referrer's folder.
            Some(new) if link.from_referrer => _ = resolved.insert(new, target),
            None if written.role.is_followed() && *written != Reference::at_root(&written.name) => {
                resolved.insert(manifest_key(&written.name, is_machine_path), target);
            }
            _ => {}
        }
    }
    // The project may itself be an export.
    resolved.extend(earlier.map(|((_, name), target)| {
        let is_machine_path = Reference::new(name, Role::File).is_machine_path(&file.path.folder());
        (manifest_key(name, is_machine_path), target.clone())
    }));
    resolved
}

/// Returns the names that are known to be missing, as the models in the export write them.
fn absent(plan: &ExportPlan) -> Vec<String> {
    let rules = &plan.graph.root.rules;
    if rules.absent.is_empty() {
        return Vec::new();
    }
    let mut listed = rules.absent.clone();
    listed.retain(|name| !Reference::new(name, Role::File).is_absolute());
    let mut shipped = BTreeSet::new();
    for name in plan.files.iter().flat_map(|file| shipped_names(&plan.graph, file)) {
        let written = &name.written.name;
        if name.link.target.is_some() || !rules.is_absent(written) {
            continue;
        }
        listed.remove(written);
        shipped.insert(name.new.unwrap_or_else(|| manifest_key(written, name.is_machine_path)));
    }
    listed.union(&shipped).cloned().collect()
}

fn manifest_key(name: &str, is_machine_path: bool) -> String {
    if is_machine_path { hashed_name(name) } else { name.into() }
}
