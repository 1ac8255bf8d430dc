//! Whether a set of files can lie together on every system.

use rustc_hash::{FxHashMap, FxHashSet};

use super::resolve::collision;
use crate::path::{ProjectPath, fold, unportable};
use crate::problem::{Code, Problem};

/// Each name among `files` and their folders that some system can't hold, or can't tell from another, with the
/// first file that it affects.
pub(crate) fn name_problems<'a>(
    files: impl IntoIterator<Item = &'a ProjectPath>,
) -> Vec<(ProjectPath, Problem)> {
    let (mut seen, mut by_fold) = (FxHashSet::default(), FxHashMap::default());
    let mut problems = Vec::new();
    for file in files {
        for path in file.folders().chain([file.clone()]).filter(|path| seen.insert(path.clone())) {
            if let Some(why) = unportable(path.name()) {
                let problem = Problem::error(
                    Code::NonPortableName,
                    format!("`{path}` can't be held everywhere: {why}"),
                    "Rename it.",
                );
                problems.push((file.clone(), problem));
            }
            // Keyed by the exact folder, so that two colliding folders are reported once and not per file.
            let first = by_fold
                .entry((path.folder(), fold(path.name()).into_owned()))
                .or_insert_with(|| path.clone());
            if *first != path {
                problems.push((file.clone(), collision(first, &path)));
            }
        }
    }
    problems
}
