//! The exceptions to the rule that no reference brings in a hidden file.

use std::sync::Arc;

use crate::json::Value;
use crate::path::ProjectPath;
use crate::reference::{Glob, GlobSet};

/// The hidden files that the user has chosen to ship.
#[derive(Clone)]
pub(crate) enum Allowed {
    Known(Arc<GlobSet>),
    /// Those that the descriptor's plan spells. It is read only if a hidden file is met.
    ByPlan(String),
}

impl Default for Allowed {
    fn default() -> Self {
        Self::Known(Arc::default())
    }
}

fn items<'a>(value: Value<'a>, key: &str) -> impl Iterator<Item = Value<'a>> + use<'a> {
    value.field(key).into_iter().flat_map(Value::items)
}

fn path_in(value: Value<'_>) -> Option<ProjectPath> {
    ProjectPath::new(&value.as_str()?.replace('\\', "/")).ok()
}

impl Allowed {
    pub fn by_plan(plan: Value<'_>) -> Self {
        let mut globs = Vec::new();
        let has_dot = |path: &ProjectPath| path.is_hidden() || path.as_str().contains('{');
        for line in items(plan, "roots").chain(items(plan, "files")).filter_map(path_in).filter(has_dot) {
            globs.extend([Glob::exact(&line), Glob::below(&line), Glob::parse(line.as_str())]);
        }
        let lists = ["dependencies", "extensions"].into_iter().filter_map(|key| plan.field(key));
        let sidecars = lists.flat_map(Value::members).flat_map(|(_, list)| list.items()).filter_map(path_in);
        globs.extend(sidecars.filter(ProjectPath::is_hidden).map(|file| Glob::exact(&file)));
        Self::Known(Arc::new(globs.into_iter().flatten().collect()))
    }

    pub fn includes(&self, hidden: &ProjectPath) -> bool {
        matches!(self, Self::Known(globs) if globs.selecting(hidden).next().is_some())
    }

    pub fn by_manifest(manifest: Value<'_>) -> Self {
        let files = items(manifest, "files").filter_map(|file| path_in(file.field("path")?));
        Self::Known(Arc::new(
            files.filter(ProjectPath::is_hidden).flat_map(|file| Glob::exact(&file)).collect(),
        ))
    }
}
