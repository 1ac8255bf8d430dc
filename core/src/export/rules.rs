//! A plan's rules, for what reads a project's loose files as its export would have them.

use super::source::Source;
use crate::graph::Root;
use crate::job::Io;
use crate::problem::Problem;

/// Gives `root` the providers, sidecar lists and limits of the plan that its descriptor names, and gives that file.
pub(crate) async fn adopt_plan(io: &Io, root: &mut Root) -> Result<Option<String>, Problem> {
    if root.descriptor().and_then(|descriptor| descriptor.export()).is_none() {
        return Ok(None);
    }
    Ok(Source::Folder(root.folder.clone()).recipe(io, root).await?.map(|recipe| recipe.file))
}
