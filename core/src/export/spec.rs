//! What to export, as a user's plan or a manifest says it.

use std::collections::BTreeSet;

use super::formats::{Plan, StoredManifest};
use crate::document::{Map, Read, check_version, problems_in};
use crate::graph::{Allowed, MANIFEST_NAME, Root};
use crate::json::{Place, Tree, Value};
use crate::problem::Problem;
use crate::reference::{Declaration, Subject};

/// A path or glob, and where it is written.
pub(crate) struct PathSpec {
    pub text: String,
    pub place: Place,
}

impl PathSpec {
    /// One that is written in no file.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), place: Place::default() }
    }
}

/// The paths and globs that say what ships, whatever kind of source they came from.
#[derive(Default)]
pub(crate) struct ExportSpec {
    /// The file that the pathspecs are in, as problems name it.
    pub file: String,
    /// What ships with all that it needs.
    pub roots: Vec<PathSpec>,
    /// What is only copied.
    pub files: Vec<PathSpec>,
    /// Those of `files` that an earlier export did read, because another file needs them.
    pub followed: BTreeSet<String>,
    /// Whether pathspecs are plain paths, even if they look like globs.
    pub literal: bool,
    /// The user's plan, if the pathspecs come from one.
    pub plan: Option<Tree>,
    pub problems: Vec<Problem>,
}

fn pathspecs<'a>(tree: &'a Tree, values: impl Iterator<Item = Value<'a>>) -> Vec<PathSpec> {
    let values: Vec<_> = values.collect();
    let placed = values.iter().zip(tree.places(&values));
    placed.filter_map(|(value, place)| Some(PathSpec { text: value.as_str()?.into(), place })).collect()
}

impl ExportSpec {
    /// An export of one file and all that it needs.
    pub fn of_file(path: &str) -> Self {
        let roots = vec![PathSpec::new(path)];
        Self { file: path.into(), roots, literal: true, ..Self::default() }
    }

    /// Reads a user's plan, and adds its rules to `root`.
    pub fn of_plan(tree: &Tree, file: String, root: &mut Root) -> Result<Self, Problem> {
        let plan = Plan::new(tree.root());
        check_version(tree.root()).map_err(|(at, problem)| tree.place(at).mark(problem).in_file(&file))?;
        root.rules.apply_settings(tree.root());
        root.rules.allowed_hidden = Allowed::by_plan(tree.root());
        for (lists, subject) in
            [(plan.dependencies(), Subject::Path as fn(_) -> _), (plan.extensions(), Subject::Extension)]
        {
            for (name, sidecars) in lists.iter().flat_map(Map::iter) {
                let mut declaration = Declaration::new(subject(name.into()));
                declaration.sidecars = sidecars.iter().map(Into::into).collect();
                root.rules.declare(declaration);
            }
        }
        let list = |key| pathspecs(tree, tree.root().field(key).into_iter().flat_map(Value::items));
        let problems =
            problems_in(tree, &Plan::SHAPE).into_iter().map(|problem| problem.in_file(&file)).collect();
        Ok(Self {
            roots: list("roots"),
            files: list("files"),
            followed: BTreeSet::new(),
            literal: false,
            plan: Some(tree.clone()),
            problems,
            file,
        })
    }

    /// Reads a manifest, to export an export again.
    pub fn of_manifest(tree: &Tree) -> Result<Self, Problem> {
        check_version(tree.root())
            .map_err(|(at, problem)| tree.place(at).mark(problem).in_file(MANIFEST_NAME))?;
        let list = |key| tree.root().field(key).into_iter().flat_map(Value::items);
        Ok(Self {
            file: MANIFEST_NAME.into(),
            roots: pathspecs(tree, list("roots")),
            files: pathspecs(tree, list("files").filter_map(|file| file.field("path"))),
            followed: (list("files").filter_map(|file| file.field("dependencies")).flat_map(Value::items))
                .filter_map(|path| Some(path.as_str()?.into()))
                .collect(),
            literal: true,
            plan: None,
            problems: problems_in(tree, &StoredManifest::SHAPE)
                .into_iter()
                .map(|problem| problem.in_file(MANIFEST_NAME))
                .collect(),
        })
    }
}
