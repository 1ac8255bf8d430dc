//! What to export, as a user's plan or a manifest says it.

use crate::document::{List, Map, ProviderEntry, Read, Shape, Text, check_version, problems_in, view};
use crate::graph::Root;
use crate::json::{Place, Tree, Value};
use crate::limits::Limit;
use crate::problem::Problem;
use crate::reference::{Declaration, Subject};

pub(super) const PLAN_FORMATS: &[&str] = &["scenekeep.export", "blitz3d.resource-export"];

view! {
    /// Says which files ship. Every path but `projectRoot` starts from the project's root.
    pub(super) struct Plan, unknown Warn {
        /// Always `scenekeep.export`.
        format "format" required: Text<'a> = Shape::Choice(PLAN_FORMATS),
        /// The version of the format.
        version "version" required: u64,
        /// The project's root, relative to the plan.
        project_root "projectRoot": Text<'a>,
        /// Paths and globs of files that ship with all that they need.
        roots "roots": List<'a, Text<'a>>,
        /// Paths and globs of files that are copied as they are.
        files "files": List<'a, Text<'a>>,
        /// For a file, its sidecars, in place of scanning it. An empty list means none.
        dependencies "dependencies": Map<'a, List<'a, Text<'a>>>,
        /// For an extension, the files that it needs. An empty list means none.
        extensions "extensions": Map<'a, List<'a, Text<'a>>>,
        /// Names, as models write them, that are known to be missing.
        absent "absent": List<'a, Text<'a>>,
        /// For a glob, how packing imports the files that it matches. An export does not use it.
        import "import": Value<'a> = Shape::Object,
        /// Providers that add to the descriptor's, and win.
        providers "providers": List<'a, ProviderEntry<'a>>,
        /// Limits that differ from the descriptor's.
        limits "limits": Map<'a, u64> = Shape::Keyed(Limit::KEYS, &Shape::Whole),
    }
}

/// A path or glob, and where it is written.
pub(super) struct Line {
    pub text: String,
    pub place: Place,
}

#[derive(Default)]
pub(super) struct Recipe {
    /// The file that the lines are in, as problems name it.
    pub file: String,
    pub roots: Vec<Line>,
    pub files: Vec<Line>,
    /// Whether lines are plain paths, even if they look like globs.
    pub literal: bool,
    /// The user's plan, if the lines come from one.
    pub plan: Option<Tree>,
    pub problems: Vec<Problem>,
}

pub(super) fn lines<'a>(tree: &'a Tree, values: impl Iterator<Item = Value<'a>>) -> Vec<Line> {
    let values: Vec<_> = values.collect();
    let placed = values.iter().zip(tree.places(&values));
    placed.filter_map(|(value, place)| Some(Line { text: value.as_str()?.into(), place })).collect()
}

impl Recipe {
    /// An export of one file and all that it needs.
    pub fn of_file(path: &str) -> Self {
        let roots = vec![Line { text: path.into(), place: Place::default() }];
        Self { file: path.into(), roots, literal: true, ..Self::default() }
    }

    /// Reads a user's plan, and gives `root` its rules.
    pub fn of_plan(tree: &Tree, file: String, root: &mut Root) -> Result<Self, Problem> {
        let plan = Plan::new(tree.root());
        check_version(tree.root()).map_err(|(at, problem)| tree.place(at).mark(problem).in_file(&file))?;
        root.adopt(tree.root());
        for (lists, subject) in
            [(plan.dependencies(), Subject::Path as fn(_) -> _), (plan.extensions(), Subject::Extension)]
        {
            for (name, sidecars) in lists.iter().flat_map(Map::iter) {
                let mut declaration = Declaration::new(subject(name.into()));
                declaration.sidecars = sidecars.iter().map(Into::into).collect();
                root.declare(declaration);
            }
        }
        let list = |key| lines(tree, tree.root().field(key).into_iter().flat_map(Value::items));
        let problems =
            problems_in(tree, &Plan::SHAPE).into_iter().map(|problem| problem.in_file(&file)).collect();
        Ok(Self {
            roots: list("roots"),
            files: list("files"),
            literal: false,
            plan: Some(tree.clone()),
            problems,
            file,
        })
    }
}
