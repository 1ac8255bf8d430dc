//! A workspace's first snapshot.

use std::sync::Arc;

use super::snapshot::{Snapshot, Tracked};
use crate::graph::{Content, Graph, Options, Purpose, Root};
use crate::job::Io;
use crate::path::HostPath;
use crate::problem::{Problem, Result};
use crate::save::{ReadLock, SaveError};

/// Stages each migrated document in the current version of its format, so that the next save writes it.
pub(super) async fn with_migrations_staged(mut snapshot: Snapshot, io: &Io) -> Result<Snapshot, Problem> {
    let mut changes = Vec::new();
    for (path, older) in snapshot.graph.files().filter_map(|path| {
        Some((path, snapshot.graph.document(path).filter(|document| document.is_migrated())?))
    }) {
        let [staged, saved] =
            [older.upgraded(), older.clone()].map(|document| Some(Content::Document(document)));
        changes.push((path.clone(), staged.clone()));
        snapshot.tracked.insert_mut(path.clone(), Tracked { staged, saved });
    }
    snapshot.graph.update(io, changes).await?;
    Ok(snapshot)
}

/// A workspace for `document` with nothing in it, not even that.
pub(super) async fn blank_snapshot(
    io: &Io,
    document: &HostPath,
    options: &Options,
) -> Result<Snapshot, SaveError> {
    let folder = Root::find(io, document.folder().unwrap_or_else(|| document.clone()), options).await;
    let root = ReadLock::around(io, &folder, || Root::open(io, folder.clone(), options)).await??;
    let opened = root.location.place(io, document).await?;
    let mut graph = Graph::new(root, Purpose::Edit);
    graph.roots = Arc::new([opened.clone()].into());
    Ok(Snapshot::new(graph, opened, options))
}
