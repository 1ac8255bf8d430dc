//! Scans of a project's folders.

use super::finder::Need;
use super::{Finder, MANIFEST_NAME};
use crate::job::{EntryKind, Io};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem};
use crate::reference::Glob;

/// What a scan wants.
pub(crate) trait Wanted: Sync {
    fn file(&self, path: &ProjectPath) -> bool;
    fn folder(&self, path: &ProjectPath) -> bool;
}

impl Wanted for Glob {
    fn file(&self, path: &ProjectPath) -> bool {
        self.matches(path)
    }

    fn folder(&self, path: &ProjectPath) -> bool {
        self.reaches_into(path)
    }
}

#[derive(Default)]
struct Level {
    files: Vec<ProjectPath>,
    folders: Vec<ProjectPath>,
    problems: Vec<Problem>,
}

impl Finder {
    /// The wanted files, sorted, and what stood in the way of finding more.
    ///
    /// It passes over dot-folders, backups, damaged files that were set aside, earlier exports and what `ignore` matches.
    pub async fn walk(
        &mut self,
        io: &Io,
        wanted: &impl Wanted,
        ignore: &[Glob],
    ) -> (Vec<ProjectPath>, Vec<Problem>) {
        let (mut files, mut problems, mut folders) = (Vec::new(), Vec::new(), vec![ProjectPath::root()]);
        while !folders.is_empty() {
            let current = std::mem::take(&mut folders);
            for level in
                self.answer(io, &current, |finder, folder| finder.level(folder, wanted, ignore)).await
            {
                files.extend(level.files);
                folders.extend(level.folders);
                problems.extend(level.problems);
            }
        }
        files.sort_unstable();
        (files, problems)
    }

    fn level(&self, folder: &ProjectPath, wanted: &impl Wanted, ignore: &[Glob]) -> Result<Level, Need> {
        let mut level = Level::default();
        let listing = match self.listing(folder)? {
            Ok(listing) if folder.is_root() || listing.get(MANIFEST_NAME).is_none() => listing,
            Ok(_) => return Ok(level),
            Err(problem) => return Ok(Level { problems: vec![problem], ..level }),
        };
        for entry in &listing.entries {
            let path = folder.child(&entry.name);
            let as_file = entry.kind != EntryKind::Folder
                && !is_spare(&entry.name)
                && path.as_str() != MANIFEST_NAME
                && wanted.file(&path);
            let as_folder =
                entry.kind != EntryKind::File && !entry.name.starts_with('.') && wanted.folder(&path);
            if !(as_file || as_folder) || ignore.iter().any(|glob| glob.matches(&path)) {
                continue;
            }
            match self.follow(path.clone(), entry.kind)? {
                Ok((_, EntryKind::Folder)) => level.folders.push(path),
                Ok(_) if as_file => level.files.push(path),
                Err(problem) if if problem.code == Code::DirectoryLink { as_folder } else { as_file } => {
                    level.problems.push(problem.in_file(path));
                }
                _ => {}
            }
        }
        Ok(level)
    }
}

fn is_spare(name: &str) -> bool {
    has_suffix(name, ".bak") || has_suffix(name, ".corrupt")
}
