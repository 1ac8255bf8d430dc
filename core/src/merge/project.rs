//! The project whose providers apply to versions of a file that lie elsewhere, as git's temporary files do.

use crate::graph::{Options, Root};
use crate::job::Io;
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;

/// The project that holds `place`, and the path in it. Neither the file nor its folder need exist.
pub(crate) async fn project_of(
    io: &Io,
    place: &HostPath,
    options: &Options,
) -> Result<(Root, ProjectPath), Problem> {
    let mut folder = Root::find(io, place.folder().unwrap_or_else(|| place.clone()), options).await;
    while let (Err(_), Some(above)) = (&io.locate(vec![folder.clone()]).await[0], folder.folder()) {
        folder = above;
    }
    let root = Root::open(io, folder, options).await?;
    let path =
        root.location.place(io, place).await.unwrap_or_else(|_| ProjectPath::root().child(place.name()));
    Ok((root, path))
}
