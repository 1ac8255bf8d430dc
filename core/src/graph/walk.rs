//! Scans of a project's folders.

use super::finder::Need;
use super::mentions::ignored_by_git;
use super::open_root::has_descriptor;
use super::{Engine, Finder, Lookup, MANIFEST_NAME, Root};
use crate::document::DESCRIPTOR_NAME;
use crate::job::{Entry, EntryKind, Io};
use crate::path::{ProjectPath, has_suffix, is_ldtk_backup};
use crate::problem::{Code, Problem};
use crate::reference::{GlobSet, Providers, Reads};

/// What a scan wants.
pub(crate) trait Wanted: Sync {
    fn file(&self, path: &ProjectPath) -> bool;
    fn folder(&self, path: &ProjectPath) -> bool;

    /// Whether it asks for dot-folders of this name, which are otherwise passed over.
    fn spells(&self, _name: &str) -> bool {
        false
    }

    /// Whether it goes into this folder, which has a descriptor of its own. Names in there start from another root.
    fn other_project(&self, _: &ProjectPath) -> bool {
        false
    }

    /// Whether it goes into a folder that has these entries.
    fn enters(&self, _: &[Entry]) -> bool {
        true
    }
}

/// Every file at or below a folder.
struct Below<'a> {
    folder: &'a ProjectPath,
    /// If given, only the files that these read as documents are wanted.
    documents_of: Option<&'a Providers>,
}

impl Wanted for Below<'_> {
    fn file(&self, path: &ProjectPath) -> bool {
        let is_document = |providers: &Providers| {
            providers.for_file(path).is_some_and(|provider| provider.reads() == Reads::Document)
        };
        path.below(self.folder).is_some()
            && !path.name().starts_with("._")
            && self.documents_of.is_none_or(is_document)
    }

    fn folder(&self, path: &ProjectPath) -> bool {
        path.below(self.folder).is_some() || self.other_project(path)
    }

    fn other_project(&self, path: &ProjectPath) -> bool {
        self.folder.below(path).is_some()
    }
}

#[derive(Default)]
struct Level {
    files: Vec<ProjectPath>,
    folders: Vec<ProjectPath>,
    problems: Vec<Problem>,
}

impl Finder {
    /// The documents at or below `folder` that have a known or declared suffix, as [`Self::walk`] returns them.
    pub async fn by_suffix(
        &mut self,
        io: &Io,
        root: &Root,
        folder: &ProjectPath,
    ) -> (Vec<ProjectPath>, Vec<Problem>) {
        self.walk(io, &Below { folder, documents_of: Some(&root.rules.providers) }, &root.rules.ignore).await
    }

    /// Those, and every other file there.
    pub async fn files_below(
        &mut self,
        io: &Io,
        root: &Root,
        folder: &ProjectPath,
    ) -> (Vec<ProjectPath>, Vec<Problem>) {
        self.walk(io, &Below { folder, documents_of: None }, &root.rules.ignore).await
    }

    /// Why uses can't be known at or below `top`, if a folder that was listed there is the project of an engine that is not read.
    pub fn unread_engine(&self, top: &ProjectPath) -> Option<Problem> {
        let refusal = |folder: &ProjectPath| {
            let engine = Engine::of_folder(&self.listing(folder).ok()?.ok()?.entries)?;
            Some(engine.refusal()?.in_file(folder))
        };
        self.listed().filter(|folder| folder.below(top).is_some()).filter_map(refusal).min()
    }

    /// The projects below `top` that a scan has met and passed over, sorted. Earlier exports and what git ignores are none.
    pub async fn projects_below(&mut self, io: &Io, root: &Root, top: &ProjectPath) -> Vec<ProjectPath> {
        let is_project = |folder: &&ProjectPath| {
            let listing = self.listing(folder).ok().and_then(Result::ok);
            listing.is_some_and(|listing| {
                has_descriptor(&listing.entries) && listing.get(MANIFEST_NAME).is_none()
            })
        };
        let below = self.listed().filter(|folder| *folder != top && folder.below(top).is_some());
        let mut projects = Vec::from_iter(below.filter(is_project).cloned());
        projects.sort_unstable();
        let descriptors = Vec::from_iter(projects.iter().map(|folder| folder.child(DESCRIPTOR_NAME)));
        let mut ignored = ignored_by_git(io, root, self, &descriptors).await.into_iter();
        projects.retain(|_| ignored.next() == Some(false));
        projects
    }

    /// The documents, the descriptor and its plan: all of a project's text that is its users' work.
    pub async fn documents(
        &mut self,
        io: &Io,
        root: &Root,
        folder: &ProjectPath,
    ) -> Result<Vec<ProjectPath>, Problem> {
        let plan = root.descriptor().and_then(|descriptor| descriptor.export());
        let lookups: Vec<_> =
            [root.descriptor_path.as_str()].into_iter().chain(plan.as_deref()).map(Lookup::at_root).collect();
        let own = self.resolve(io, &lookups).await.into_iter().filter_map(|link| link.target);
        let mut all: Vec<_> = own.filter(|path| path.below(folder).is_some()).collect();
        let (found, blocked) = self.by_suffix(io, root, folder).await;
        if let Some(problem) =
            blocked.into_iter().find(|problem| matches!(problem.code, Code::Io | Code::Locked))
        {
            return Err(problem);
        }
        all.extend(found);
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    /// The wanted files, sorted, and what stood in the way of finding more.
    ///
    /// It passes over dot-folders, backups, damaged files that were set aside, earlier exports and what `ignore` matches,
    /// and over other projects unless they are wanted.
    pub async fn walk(
        &mut self,
        io: &Io,
        wanted: &impl Wanted,
        ignore: &GlobSet,
    ) -> (Vec<ProjectPath>, Vec<Problem>) {
        self.walk_from(io, &ProjectPath::root(), wanted, ignore).await
    }

    /// The same below a folder that has been found.
    pub async fn walk_from(
        &mut self,
        io: &Io,
        start: &ProjectPath,
        wanted: &impl Wanted,
        ignore: &GlobSet,
    ) -> (Vec<ProjectPath>, Vec<Problem>) {
        let (mut files, mut problems, mut folders) = (Vec::new(), Vec::new(), vec![start.clone()]);
        while !folders.is_empty() {
            let current = std::mem::take(&mut folders);
            for level in self
                .answer(io, &current, |finder, folder| finder.level(folder, folder == start, wanted, ignore))
                .await
            {
                files.extend(level.files);
                folders.extend(level.folders);
                problems.extend(level.problems);
            }
        }
        files.sort_unstable();
        (files, problems)
    }

    fn level(
        &self,
        folder: &ProjectPath,
        is_start: bool,
        wanted: &impl Wanted,
        ignore: &GlobSet,
    ) -> Result<Level, Need> {
        let mut level = Level::default();
        let listing = match self.listing(folder)? {
            Ok(listing) if is_start => listing,
            Ok(listing) if listing.get(MANIFEST_NAME).is_some() || !wanted.enters(&listing.entries) => {
                return Ok(level);
            }
            Ok(listing) if !wanted.other_project(folder) && has_descriptor(&listing.entries) => {
                return Ok(level);
            }
            Ok(listing) => listing,
            Err(problem) => return Ok(Level { problems: vec![problem], ..level }),
        };
        for entry in &listing.entries {
            let path = folder.child(&entry.name);
            let as_file = entry.kind != EntryKind::Folder
                && !is_spare(&entry.name)
                && path.as_str() != MANIFEST_NAME
                && wanted.file(&path);
            let as_folder = entry.kind != EntryKind::File
                && (!entry.name.starts_with('.') || wanted.spells(&entry.name))
                && !is_ldtk_backup(&entry.name)
                && wanted.folder(&path);
            if !(as_file || as_folder) || ignore.matches(&path) {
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
