//! Levels. A game loads them by code, so nothing need name one for it to matter.

use std::collections::BTreeSet;

use crate::document::{Kind, VGE_LEVEL_SUFFIX};
use crate::graph::{Graph, Wanted};
use crate::job::Io;
use crate::path::{ProjectPath, has_suffix, is_junk};
use crate::problem::{Code, Problem};

struct Levels;

impl Wanted for Levels {
    fn file(&self, path: &ProjectPath) -> bool {
        let name = path.name();
        (has_suffix(name, Kind::World.suffix()) || has_suffix(name, VGE_LEVEL_SUFFIX))
            && !name.starts_with('.')
            && !is_junk(name)
    }

    fn folder(&self, path: &ProjectPath) -> bool {
        !is_junk(path.name())
    }
}

/// A warning for each level of the project that does not ship.
pub(super) async fn levels_left_out(io: &Io, graph: &Graph, closure: &BTreeSet<ProjectPath>) -> Vec<Problem> {
    let root = &graph.root;
    let hint = if root.descriptor.as_ref().is_some_and(|descriptor| descriptor.is_binary()) {
        "Add it to the descriptor's assets, or give a plan that lists it as the source."
    } else {
        "Set the descriptor's `export` to a plan whose `roots` list what ships, or add the level to `assets`."
    };
    let message = "this level is left out, because the descriptor names no plan and does not lead to it";
    let (levels, _) = graph.finder().walk(io, &Levels, &root.rules.ignore).await;
    let left_out = levels.into_iter().filter(|level| !closure.contains(level));
    left_out.map(|level| Problem::warning(Code::NotCarried, message, hint).in_file(level)).collect()
}
