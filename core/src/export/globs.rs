//! Finds the files of all of a plan's folders and globs in one walk.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Finder, Wanted};
use crate::path::{ProjectPath, is_junk, normalized};
use crate::reference::{Glob, GlobSet};

/// Who looks into the folders that one pattern matches.
#[derive(Default)]
struct Searchers {
    /// The numbers of the globs.
    globs: Vec<usize>,
    /// Whether one of them has reached its base there, and is not only passing through.
    has_arrived: bool,
}

/// Globs, and the folders that must be listed to find their files.
pub(super) struct GlobSearch {
    pub files: GlobSet,
    folders: GlobSet,
    /// One for each of `folders`.
    searchers: Vec<Searchers>,
    /// The hidden and junk names that some glob spells.
    spelled: BTreeSet<String>,
}

impl GlobSearch {
    pub fn new(files: GlobSet) -> Self {
        let mut patterns = BTreeMap::<String, Searchers>::new();
        for (number, glob) in files.globs().iter().enumerate() {
            for (pattern, has_arrived) in glob.folder_patterns() {
                let searchers = patterns.entry(pattern).or_default();
                searchers.globs.push(number);
                searchers.has_arrived |= has_arrived;
            }
        }
        let parsed =
            patterns.into_iter().filter_map(|(text, searchers)| Some((Glob::parse(&text).ok()?, searchers)));
        let (folders, searchers): (Vec<_>, _) = parsed.unzip();
        let spelled = files.globs().iter().flat_map(Glob::spelled).cloned().collect();
        Self { files, folders: folders.into_iter().collect(), searchers, spelled }
    }

    /// The numbers of the globs that wanted the file or folder at `path`.
    pub fn wanting(&self, path: &ProjectPath) -> BTreeSet<usize> {
        if path.is_root() {
            return (0..self.files.globs().len()).collect();
        }
        let searchers = self.folders.matching(path).flat_map(|pattern| &self.searchers[pattern].globs);
        searchers.copied().chain(self.files.selecting(path)).collect()
    }

    /// The folders in which a new name could match, once `finder` has walked. Those on the way to a glob's base don't
    /// count, unless the way ends there.
    pub fn watched(&self, finder: &Finder) -> Vec<ProjectPath> {
        let ends = self.files.globs().iter().map(|glob| {
            let way = glob.base().folders().chain([glob.base().clone()]);
            way.take_while(|folder| finder.is_listed(folder)).last().unwrap_or_default()
        });
        let is_searched = |folder: &&ProjectPath| {
            !folder.is_root()
                && self.folders.matching(folder).any(|pattern| self.searchers[pattern].has_arrived)
        };
        ends.chain(finder.listed().filter(is_searched).cloned()).collect()
    }
}

impl Wanted for GlobSearch {
    fn file(&self, path: &ProjectPath) -> bool {
        self.files.selecting(path).next().is_some()
    }

    fn folder(&self, path: &ProjectPath) -> bool {
        (!is_junk(path.name()) || self.spells(path.name())) && self.folders.matches(path)
    }

    fn spells(&self, name: &str) -> bool {
        self.spelled.contains(&*normalized(name))
    }

    fn other_project(&self, _: &ProjectPath) -> bool {
        true
    }
}
