//! The files that make a folder a root: a descriptor of either format, or a manifest.

use super::{MANIFEST_NAME, Options, Root};
use crate::document::{DESCRIPTOR_NAME, is_descriptor_name, is_vge_name};
use crate::job::{Entry, EntryKind, FailureKind, Io};
use crate::path::HostPath;

fn vge_names(entries: &[Entry]) -> impl Iterator<Item = &str> {
    entries.iter().filter(|it| it.kind != EntryKind::Folder && is_vge_name(&it.name)).map(|it| &*it.name)
}

pub(super) fn has_descriptor(entries: &[Entry]) -> bool {
    entries.iter().any(|it| it.kind != EntryKind::Folder && is_descriptor_name(&it.name))
}

impl Root {
    /// The root for what lies in `folder`.
    pub(crate) async fn find(io: &Io, folder: HostPath, options: &Options) -> HostPath {
        if let Some(root) = &options.root {
            return root.clone();
        }
        let folders: Vec<_> = std::iter::successors(Some(folder.clone()), HostPath::folder).collect();
        let markers =
            folders.iter().flat_map(|it| [it.child(DESCRIPTOR_NAME), it.child(MANIFEST_NAME)]).collect();
        let found = io.inspect(markers).await;
        let by_name = found
            .iter()
            .position(|it| matches!(it, Ok(Some(marker)) if marker.kind != EntryKind::Folder))
            .map(|at| at / 2);
        // A VGE descriptor may have any name, so the nearer folders are listed.
        let listed = io.list(folders[..by_name.unwrap_or(folders.len())].to_vec()).await;
        let by_suffix =
            listed.iter().position(|it| it.as_ref().is_ok_and(|it| vge_names(it).next().is_some()));

        // What could not be seen further up makes no difference, nor does a folder that may only be passed through.
        let first = by_suffix.or(by_name);
        let nearer = first.unwrap_or(folders.len());
        let is_harmless =
            |kind| matches!(kind, FailureKind::NotFound | FailureKind::WrongKind | FailureKind::Denied);
        if found[..nearer * 2].iter().all(Result::is_ok)
            && listed[..nearer].iter().all(|it| it.as_ref().err().is_none_or(|it| is_harmless(it.kind)))
        {
            io.take_failed_read();
        }
        first.map_or(folder, |at| folders[at].clone())
    }

    /// The names of the descriptors in `folder`. Where there is a `scenekeep.json`, no other counts.
    pub(crate) async fn descriptors_in(io: &Io, folder: &HostPath) -> Vec<String> {
        if !matches!(io.inspect(vec![folder.child(DESCRIPTOR_NAME)]).await[0], Ok(None)) {
            return vec![DESCRIPTOR_NAME.into()];
        }
        vge_names(&io.list(vec![folder.clone()]).await.remove(0).unwrap_or_default())
            .map(Into::into)
            .collect()
    }
}
