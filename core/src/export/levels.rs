//! Levels. A game loads them by code, so nothing need name one for it to matter.

use std::collections::BTreeSet;

use crate::document::{Kind, VGE_LEVEL_SUFFIX};
use crate::graph::{Finder, GODOT_PROJECT, Graph, Purpose, Root, Wanted, read_whole};
use crate::job::Io;
use crate::json::Tree;
use crate::maps;
use crate::path::{ProjectPath, has_suffix, is_junk};
use crate::problem::{Code, Problem};

/// What the files are called from which other tools' games start: Godot's settings, and the maps and projects of Tiled and LDtk.
const FOREIGN_STARTS: [&str; 6] = [GODOT_PROJECT, ".tmx", ".tmj", ".world", ".tiled-project", ".ldtk"];

fn is_foreign_start(path: &ProjectPath) -> bool {
    FOREIGN_STARTS.iter().any(|suffix| has_suffix(path.name(), suffix))
}

/// Where to start asking about a `folder` that is no project: the Godot projects in it, or failing those its levels and maps.
/// It is refused if the folder holds the project of an engine that is not read.
pub(super) async fn starts_in(
    io: &Io,
    root: &Root,
    folder: &ProjectPath,
) -> Result<Vec<ProjectPath>, Problem> {
    let mut finder = Finder::new(root, Purpose::Ship);
    let (mut files, _) = finder.files_below(io, root, folder).await;
    finder.unread_engine(folder).map_or(Ok(()), Err)?;
    let has_godot = files.iter().any(|path| path.name() == GODOT_PROJECT);
    files.retain(|path| if has_godot { path.name() == GODOT_PROJECT } else { is_foreign_start(path) });
    Ok(files)
}

/// Those of `starts` that list the levels of a whole game: Tiled's worlds and LDtk's projects.
pub(super) async fn games_among(io: &Io, root: &Root, starts: &[ProjectPath]) -> Vec<ProjectPath> {
    let mut games = Vec::new();
    for path in starts {
        let is_game = if has_suffix(path.name(), ".world") {
            let bytes = read_whole(io, root.location.folder.at(path), &root.rules.limits).await;
            bytes.and_then(Tree::parse).is_ok_and(|tree| maps::is_tiled(tree.root()))
        } else {
            has_suffix(path.name(), ".ldtk")
        };
        if is_game {
            games.push(path.clone());
        }
    }
    games
}

/// A warning for each map among `starts` that does not ship.
pub(super) fn maps_left_out(starts: &[ProjectPath], closure: &BTreeSet<ProjectPath>) -> Vec<Problem> {
    let is_map = |path: &&ProjectPath| [".tmx", ".tmj"].iter().any(|suffix| has_suffix(path.name(), suffix));
    let message = "this map is left out, because no world leads to it";
    let hint = "Add it to a world in Tiled, or give a plan whose `roots` list what ships.";
    let left_out = starts.iter().filter(is_map).filter(|map| !closure.contains(*map));
    left_out.map(|map| Problem::warning(Code::NotCarried, message, hint).in_file(map)).collect()
}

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
