//! A file as it was read, and what the names in it stand for.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use super::Name;
use super::packed::OpenPackage;
use crate::document::Document;
use crate::graph::{Finder, Lookup, Purpose, Root};
use crate::job::{MemoryHost, Step};
use crate::path::ProjectPath;
use crate::reference::{Reference, Role, Syntax};

/// Where a file's dependencies are looked for.
#[derive(Clone)]
pub(super) enum SearchScope {
    /// Among the mounts, below this virtual folder.
    Mounted(Arc<str>),
    /// In a package that was named by its file, and then among the mounts.
    Packed(Arc<OpenPackage>),
}

/// The file that first needed another, and what it took that one for.
#[derive(Clone)]
pub(super) struct Referrer {
    pub path: ProjectPath,
    pub role: Role,
}

pub(super) struct Contents {
    pub bytes: Bytes,
    /// Its path in its package or folder.
    pub path: ProjectPath,
    pub scope: SearchScope,
    pub root: Arc<Root>,
    /// Paths like its own, sorted.
    pub dependencies: Vec<ProjectPath>,
    /// What it takes a dependency for, where that decides how a loose one is scanned.
    pub roles: BTreeMap<ProjectPath, Role>,
    pub referrer: Option<Referrer>,
    /// The document, if finding the dependencies took parsing it.
    pub document: Option<Document>,
}

impl Contents {
    pub fn name_of(&self, path: &ProjectPath) -> Name {
        match &self.scope {
            SearchScope::Mounted(folder) => Name::Path(format!("{folder}{path}")),
            SearchScope::Packed(packed) if packed.stack.get(path.as_str()).is_some() => {
                Name::Packed { package: packed.file.clone(), path: path.as_str().into() }
            }
            SearchScope::Packed(packed) => Name::Path(format!("{}{path}", packed.stack.prefix())),
        }
    }

    pub fn as_referrer_of(&self, path: &ProjectPath) -> Referrer {
        Referrer { path: self.path.clone(), role: self.roles.get(path).copied().unwrap_or_default() }
    }

    /// Whether loading this would make the value that loading `other` made.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.dependencies.iter(), other.dependencies.iter());
        self.bytes == other.bytes
            && ours.map(|path| self.name_of(path)).eq(theirs.map(|path| other.name_of(path)))
    }

    /// The dependency that `name` stands for. It looks at nothing else, so the answer is the same loose or packed.
    pub fn find(&self, name: &str) -> Option<&ProjectPath> {
        let known =
            |path: &ProjectPath| Some(&self.dependencies[self.dependencies.binary_search(path).ok()?]);
        if let Some(recorded) = self.root.rules.recorded_target(&self.path, name).and_then(known) {
            return Some(recorded);
        }
        let referrer = self.referrer.as_ref().map(|referrer| referrer.path.folder());
        let bases: Vec<_> =
            [self.path.folder()].into_iter().chain(referrer).chain([ProjectPath::root()]).collect();
        let as_written = bases.iter().find_map(|base| known(&base.join(name).ok()?));
        if as_written.is_some() && !name.contains('%') {
            return as_written;
        }

        let is_gltf =
            [".gltf", ".glb"].iter().any(|suffix| crate::path::has_suffix(self.path.name(), suffix));
        let ask = |syntax| {
            let reference = Reference { syntax, ..Reference::new(name, Role::File) };
            bases.iter().map(move |base| Lookup {
                base: base.clone(),
                other_base: None,
                reference: reference.clone(),
            })
        };
        let lookups: Vec<_> =
            ask(if is_gltf { Syntax::Uri } else { Syntax::Path }).chain(ask(Syntax::LegacyPath)).collect();
        let mut finder = Finder::new(&self.root, Purpose::Edit);
        self.dependencies.iter().for_each(|path| finder.stage(path));
        let links =
            Step::start(async move |io| finder.resolve(&io, &lookups).await).run(&mut MemoryHost::default());
        links.iter().find_map(|link| known(link.target.as_ref()?))
    }
}
