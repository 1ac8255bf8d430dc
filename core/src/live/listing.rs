//! The files of the project on disk. Once a client has listed them, every client is told what changes.

use std::collections::{BTreeMap, BTreeSet};

use super::call::{Call, Method, Reply, method};
use super::error::RpcError;
use crate::api::{FilesChanged, FilesResult, NoParams, NoResult, Outcome, ProjectFile};
use crate::graph::{Finder, Purpose, Root, Wanted};
use crate::job::{EntryKind, Metadata};
use crate::path::{HostPath, ProjectPath, is_junk};
use crate::problem::Problem;

/// What clients were last told.
pub(super) struct Listing {
    root: HostPath,
    files: BTreeMap<ProjectPath, Metadata>,
    /// The files and folders that may have changed since.
    pub outdated: BTreeSet<ProjectPath>,
}

/// The task that follows what a watcher reports.
pub(super) static UPDATE: Method = method!("files", ReadOnly, NoParams, NoResult, update);

/// The files at or below some paths, but for hidden ones and other programs' litter.
struct Below {
    paths: BTreeSet<ProjectPath>,
    ancestors: BTreeSet<ProjectPath>,
}

impl Below {
    fn covers(&self, path: &ProjectPath) -> bool {
        self.paths.contains(&ProjectPath::root())
            || self.paths.contains(path)
            || path.folders().any(|folder| self.paths.contains(&folder))
    }
}

impl Wanted for Below {
    fn file(&self, path: &ProjectPath) -> bool {
        self.covers(path) && !path.is_hidden() && !is_junk(path.name())
    }

    fn folder(&self, path: &ProjectPath) -> bool {
        (self.covers(path) || self.ancestors.contains(path)) && !is_junk(path.name())
    }
}

fn listed((path, metadata): (&ProjectPath, &Metadata)) -> ProjectFile {
    ProjectFile { path: path.clone(), size: metadata.size, modified: metadata.modified }
}

/// Looks again at `paths`, tells clients of any difference, and returns what stood in the way.
async fn relist(call: &Call, mut paths: BTreeSet<ProjectPath>) -> Result<Vec<Problem>, RpcError> {
    let root = Root::open(&call.io, call.root(), &call.options()).await?;
    let has_moved = call.state().listing.as_ref().is_none_or(|listing| listing.root != *root.folder());
    // The descriptor says what is ignored.
    if has_moved || root.descriptor_path().is_some_and(|descriptor| paths.contains(descriptor)) {
        paths.insert(ProjectPath::root());
    }
    let wanted = Below { ancestors: paths.iter().flat_map(ProjectPath::folders).collect(), paths };
    let (files, problems) =
        Finder::new(&root, Purpose::Edit).walk(&call.io, &wanted, &root.rules.ignore).await;
    let found = call.io.follow(files.iter().map(|path| root.folder().at(path)).collect()).await;
    call.io.check_cancelled()?;
    let found: BTreeMap<_, _> = (files.into_iter().zip(found))
        .filter_map(|(path, found)| Some((path, found.ok()?.1)))
        .filter(|(_, metadata)| metadata.kind == EntryKind::File)
        .collect();

    let mut state = call.state();
    let Some(listing) = &mut state.listing else {
        state.listing =
            Some(Listing { root: root.folder().clone(), files: found, outdated: BTreeSet::new() });
        return Ok(problems);
    };
    listing.root = root.folder().clone();
    let changed = listing.replace(&wanted.paths, found);
    if !(changed.added.is_empty() && changed.modified.is_empty() && changed.removed.is_empty()) {
        state.notify(&changed, None);
    }
    Ok(problems)
}

impl Listing {
    /// Makes `found` all that is at or below `paths`.
    fn replace(
        &mut self,
        paths: &BTreeSet<ProjectPath>,
        found: BTreeMap<ProjectPath, Metadata>,
    ) -> FilesChanged {
        let mut changed = FilesChanged::default();
        for path in paths {
            let first = if path.is_root() { path.clone() } else { path.child("") };
            let below =
                self.files.range(first..).map(|(file, _)| file).take_while(|file| file.below(path).is_some());
            let gone = Vec::from_iter(below.chain([path]).filter(|file| !found.contains_key(*file)).cloned());
            changed.removed.extend(gone.into_iter().filter(|file| self.files.remove(file).is_some()));
        }
        for (path, metadata) in found {
            let (file, version) =
                (listed((&path, &metadata)), (metadata.size, metadata.modified, metadata.stamp));
            match self.files.insert(path, metadata) {
                None => changed.added.push(file),
                Some(old) if (old.size, old.modified, old.stamp) != version => changed.modified.push(file),
                Some(_) => {}
            }
        }
        changed
    }
}

/// Tells clients of every difference on disk, if one has listed the files.
pub(super) async fn refresh(call: &Call) -> Result<(), RpcError> {
    let is_listed = call.state().listing.is_some();
    if is_listed {
        relist(call, BTreeSet::from([ProjectPath::root()])).await?;
    }
    Ok(())
}

pub(super) async fn files(call: &mut Call, _: NoParams) -> Reply<FilesResult> {
    let problems = relist(call, BTreeSet::from([ProjectPath::root()])).await?;
    let files = call.state().listing.iter().flat_map(|listing| &listing.files).map(listed).collect();
    Ok(Outcome::with_warnings(problems, FilesResult { files }))
}

async fn update(call: &mut Call, _: NoParams) -> Reply<NoResult> {
    let outdated = call.state().listing.as_mut().map(|listing| std::mem::take(&mut listing.outdated));
    relist(call, outdated.unwrap_or_default()).await?;
    Ok(Outcome::clean(NoResult {}))
}
