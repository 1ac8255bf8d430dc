//! Code that lies in a project but is not its own. A move lists the mentions there, and does not rewrite them.

use std::collections::BTreeSet;

use crate::graph::Graph;
use crate::job::Io;
use crate::mention;
use crate::path::ProjectPath;
use crate::reference::{Rewrite, Role};

/// The folders that package managers fill.
const PACKAGE_FOLDERS: &str = "node_modules bower_components lua_modules site-packages";

/// The installed packages and nested git repositories that hold files of a graph.
pub(crate) struct ThirdParty(BTreeSet<ProjectPath>);

impl ThirdParty {
    pub async fn find(io: &Io, graph: &Graph) -> Self {
        let holders = graph.nodes().filter(|(_, node)| node.mentioned().next().is_some());
        let folders: BTreeSet<_> = holders.flat_map(|(path, _)| path.folders()).collect();
        let marks: Vec<_> = folders.iter().map(|folder| folder.child(".git")).collect();
        let found = folders.into_iter().zip(graph.finder().kinds(io, &marks).await);
        let found = found.filter(|(folder, mark)| {
            matches!(mark, Ok(Some(_))) || mention::is_among(folder.name(), PACKAGE_FOLDERS)
        });
        Self(found.map(|(folder, _)| folder).collect())
    }

    pub(super) fn holds(&self, path: &ProjectPath) -> bool {
        !self.0.is_empty() && path.folders().any(|folder| self.0.contains(&folder))
    }

    /// Returns the `rewrite` of the file at `path`, without the changes to its mentions if it is third-party code.
    pub fn sparing(&self, graph: &Graph, path: &ProjectPath, mut rewrite: Rewrite) -> Rewrite {
        if !rewrite.is_empty() && self.holds(path) {
            let mentions = graph.renaming(path, |reference, link, _| {
                (reference.role == Role::Mention && link.target.is_some()).then(String::new)
            });
            rewrite.0.retain(|location, _| !mentions.0.contains_key(location));
        }
        rewrite
    }
}
