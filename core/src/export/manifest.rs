//! `scenekeep-manifest.json`. It has no time or machine path in it, so one project always gives one manifest.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::ExportPlan;
use super::recipe::{Recipe, lines};
use crate::document::{List, Map, ProviderEntry, Read, Shape, Text, check_version, problems_in, view};
use crate::graph::MANIFEST_NAME;
use crate::hash::Digest;
use crate::job::Summary;
use crate::json::{Json, Tree, Value};
use crate::limits::{Limit, Limits};
use crate::path::{ProjectPath, is_absolute};
use crate::problem::Problem;
use crate::reference::{Declaration, Finding, Reference, Subject};

const FORMAT: &str = "scenekeep.manifest";

/// What an export holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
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
    /// What each name was found to be that is not right as written, in a file that is never rewritten.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub resolved: BTreeMap<String, ProjectPath>,
}

view! {
    /// What an export holds.
    pub(super) struct StoredManifest {
        /// Always `scenekeep.manifest`.
        format "format" required: Text<'a> = Shape::Choice(&[FORMAT]),
        /// The version of the format.
        version "version" required: u64,
        /// The files whose dependencies were followed.
        roots "roots" required: List<'a, Text<'a>>,
        /// Every file but the manifest, sorted by the bytes of its path.
        files "files" required: List<'a, StoredFile<'a>>,
        /// The declared providers.
        providers "providers": List<'a, ProviderEntry<'a>>,
        /// The shaders that materials expect the engine to supply.
        engine_shaders "engineShaders": List<'a, Text<'a>>,
        /// Names that models write and that are known to be missing.
        absent "absent": List<'a, Text<'a>>,
        /// The limits that the project had raised.
        limits "limits": Map<'a, u64> = Shape::Keyed(Limit::KEYS, &Shape::Whole),
    }

    /// One file of an export.
    pub(super) struct StoredFile {
        /// Its path from the root.
        path "path" required: Text<'a>,
        /// Its size in bytes.
        size "size" required: u64,
        /// Its SHA-256.
        sha256 "sha256" required: Digest,
        /// The SHA-256 of its source.
        source_sha256 "sourceSha256": Digest,
        /// The files that it needs directly.
        dependencies "dependencies": List<'a, Text<'a>>,
        /// What each name was found to be that is not right as written.
        resolved "resolved": Map<'a, Text<'a>>,
    }
}

impl Manifest {
    /// The manifest as an export stores it.
    pub fn to_json(&self) -> String {
        Json::new(self)
            .map_or_else(|_| serde_json::to_string(self).unwrap_or_default(), |json| json.value().canonical())
    }

    /// The manifest of `plan`, whose sources were read as `sources`.
    pub(super) fn new(plan: &ExportPlan, sources: impl Iterator<Item = Summary>) -> Self {
        let (graph, root) = (&plan.graph, &plan.graph.root);
        let nodes = || plan.closure.iter().map(|path| &graph.nodes[path]);
        let files = plan.files.iter().zip(sources).map(|(file, source)| {
            let shipped = file.rewritten.as_deref().map_or(source, Summary::of);
            let links = graph.nodes.get(&file.path).into_iter().flat_map(|node| node.links.iter());
            let baked = links.filter(|(it, link)| {
                it.fixed && it.role.is_followed() && **it != Reference::listed(&it.name) && link.inexact
            });
            let recorded = root
                .resolved
                .range((file.path.clone(), String::new())..)
                .take_while(|((path, _), _)| *path == file.path);
            let resolved = baked.filter_map(|(it, link)| Some((it.name.clone(), link.target.clone()?)));
            ManifestFile {
                path: file.path.clone(),
                size: shipped.size,
                sha256: shipped.digest,
                source_sha256: source.digest,
                dependencies: graph.dependencies(&file.path),
                resolved: resolved
                    .chain(recorded.map(|((_, name), to)| (name.clone(), to.clone())))
                    .collect(),
            }
        });

        // A list of sidecars may spell a path in a way that only this machine finds, or name a file that doesn't ship.
        let listed =
            nodes().flat_map(|node| node.links.iter()).filter(|(it, _)| **it == Reference::listed(&it.name));
        let found: BTreeMap<_, _> =
            listed.filter_map(|(it, link)| Some((&it.name, link.target.as_ref()?))).collect();
        let providers = root
            .declared
            .values()
            .filter(|it| !matches!(&it.subject, Subject::Path(path) if is_absolute(path)))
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
            Limit::ALL.iter().filter(|limit| root.limits.get(**limit) > Limits::default().get(**limit));
        Self {
            format: FORMAT,
            version: 1,
            roots: graph.roots().cloned().collect(),
            files: files.collect(),
            providers: providers.collect(),
            engine_shaders: shaders.into_iter().collect(),
            absent: root.absent.iter().cloned().collect(),
            limits: raised.map(|limit| (limit.key(), root.limits.get(*limit))).collect(),
        }
    }
}

impl Recipe {
    /// The recipe that exports an export again.
    pub(super) fn of_manifest(tree: &Tree) -> Result<Self, Problem> {
        check_version(tree.root())
            .map_err(|(at, problem)| tree.place(at).mark(problem).in_file(MANIFEST_NAME))?;
        let list = |key| tree.root().field(key).into_iter().flat_map(Value::items);
        Ok(Self {
            file: MANIFEST_NAME.into(),
            roots: lines(tree, list("roots")),
            files: lines(tree, list("files").filter_map(|file| file.field("path"))),
            literal: true,
            plan: None,
            problems: problems_in(tree, &StoredManifest::SHAPE)
                .into_iter()
                .map(|it| it.in_file(MANIFEST_NAME))
                .collect(),
        })
    }
}
