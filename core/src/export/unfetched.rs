//! Files that Git LFS has not fetched. Media is copied unread, so a pointer would ship in its place.

use std::ops::RangeInclusive;

use super::ExportPlan;
use crate::graph::Body;
use crate::job::Io;
use crate::json::lfs_pointer;
use crate::problem::Problem;

/// Its version, a SHA-256 and a size, with either kind of line end. Hardly any media is as small.
const POINTER_BYTES: RangeInclusive<u64> = 126..=160;

impl ExportPlan {
    /// An error for each file that nothing has looked into and that is only a pointer.
    pub(super) async fn unfetched(&self, io: &Io) -> Vec<Problem> {
        let is_unread =
            |path| self.graph.nodes.get(path).is_none_or(|it| matches!(it.body, Body::Media { .. }));
        let small = Vec::from_iter(
            self.files.iter().filter(|it| POINTER_BYTES.contains(&it.size) && is_unread(&it.path)),
        );
        let replies =
            io.read(small.iter().map(|it| (self.graph.root.folder.at(&it.path), 0..it.size)).collect()).await;
        // One that can't be read fails when it is copied.
        small
            .iter()
            .zip(replies)
            .filter_map(|(file, reply)| Some(lfs_pointer(&reply.ok()?.0)?.in_file(&file.path)))
            .collect()
    }
}
