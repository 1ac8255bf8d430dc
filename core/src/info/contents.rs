//! Where the bytes of many files go.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::graph::{Finder, Options, Purpose, Root};
use crate::job::Io;
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;

/// How many of the largest files are listed.
const LARGEST: usize = 20;

/// The files of a package, a folder or a level.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ContentsInfo {
    /// All of them by suffix, the most bytes first.
    pub groups: Vec<FileGroup>,
    /// The 20 that take the most room, in that order.
    pub largest: Vec<FileSize>,
}

/// The files that have one suffix.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileGroup {
    /// In lower case, with its dot. It is empty for the files that have none.
    pub suffix: String,
    /// How many there are.
    pub files: usize,
    /// The size of their content.
    pub bytes: u64,
}

/// One file's size.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileSize {
    /// Its path from the root.
    pub path: String,
    /// The size of its content.
    pub bytes: u64,
    /// The bytes that it takes in a package. Files with equal content share them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<u64>,
}

/// `files` has each one's path, size and any stored size.
pub(super) fn summarize<'a>(files: impl Iterator<Item = (&'a str, u64, Option<u64>)>) -> ContentsInfo {
    let (mut files, mut groups) = (Vec::from_iter(files), BTreeMap::<String, FileGroup>::new());
    for (path, bytes, _) in &files {
        let suffix = path.rfind(['.', '/']).map(|at| &path[at..]).filter(|end| end.starts_with('.'));
        let group = groups.entry(suffix.unwrap_or_default().to_lowercase()).or_default();
        (group.files, group.bytes) = (group.files + 1, group.bytes.saturating_add(*bytes));
    }
    let mut groups = Vec::from_iter(groups.into_iter().map(|(suffix, group)| FileGroup { suffix, ..group }));
    groups.sort_by_key(|group| Reverse(group.bytes));
    files.sort_by_key(|(_, bytes, stored)| Reverse(stored.unwrap_or(*bytes)));
    let largest = files.into_iter().take(LARGEST).map(|(path, bytes, stored)| FileSize {
        path: path.into(),
        bytes,
        stored,
    });
    ContentsInfo { groups, largest: largest.collect() }
}

/// The size of each file at or below `folder` that is part of its project, and what could not be read.
pub(super) async fn files_in(
    io: &Io,
    folder: &HostPath,
    options: &Options,
) -> Result<(Vec<(ProjectPath, u64)>, Vec<Problem>), Problem> {
    let root = Root::open(io, Root::of_folder(io, folder.clone(), options).await?, options).await?;
    let top = root.location.place(io, folder).await?;
    let (paths, mut problems) = Finder::new(&root, Purpose::Edit).files_below(io, &root, &top).await;
    let found = io.follow(paths.iter().map(|path| root.folder().at(path)).collect()).await;
    let mut sizes = Vec::new();
    for (path, found) in paths.into_iter().zip(found) {
        match found {
            Ok((_, metadata)) => sizes.push((path, metadata.size)),
            Err(failure) => problems.push(failure.problem("read the file", &path)),
        }
    }
    Ok((sizes, problems))
}
