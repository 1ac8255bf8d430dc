//! A folder of loose files, with the list of them that a package would have as its index.

use std::collections::BTreeSet;
use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::MountId;
use crate::document::DESCRIPTOR_NAME;
use crate::export::adopt_plan;
use crate::graph::{Content, Finder, Graph, MANIFEST_NAME, Options, Purpose, Root, Wanted};
use crate::job::{EntryKind, Io};
use crate::limits::Limit;
use crate::parallel;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::{Finding, Reads, ResourceId};

/// How many documents are in memory at once while their ids are read.
const BATCH: usize = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct ListedFile {
    id: Option<ResourceId>,
    pub is_document: bool,
}

/// Cloning is cheap, so each task has the list as it was.
#[derive(Clone)]
pub(super) struct Folder {
    pub root: Arc<Root>,
    pub files: RedBlackTreeMapSync<ProjectPath, ListedFile>,
    ids: RedBlackTreeSetSync<(ResourceId, ProjectPath)>,
    /// The export plan, whose providers hold here as they would in a package.
    plan: Option<String>,
}

/// What is now at some paths of a mounted folder. [`Library::update`](super::Library::update) takes it.
pub struct FolderScan {
    pub(super) mount: MountId,
    pub(super) paths: BTreeSet<ProjectPath>,
    rules: (Arc<Root>, Option<String>),
    /// `None` for a file that is gone.
    found: Vec<(ProjectPath, Option<ListedFile>)>,
}

crate::debug_by_name!(FolderScan);

struct Below<'a>(&'a BTreeSet<ProjectPath>);

/// Whether `path` is one of `paths`, or in one.
pub(super) fn is_at_or_below(paths: &BTreeSet<ProjectPath>, path: &ProjectPath) -> bool {
    paths.contains(path)
        || paths.contains(&ProjectPath::root())
        || path.folders().any(|folder| paths.contains(&folder))
}

impl Wanted for Below<'_> {
    fn file(&self, path: &ProjectPath) -> bool {
        is_at_or_below(self.0, path)
    }

    fn folder(&self, path: &ProjectPath) -> bool {
        self.file(path)
            || self.0.range(path.child("")..).next().is_some_and(|next| next.below(path).is_some())
    }

    fn other_project(&self, _: &ProjectPath) -> bool {
        true
    }
}

async fn rules(io: &Io, folder: HostPath, options: &Options) -> Result<(Arc<Root>, Option<String>)> {
    let mut root = Root::open(io, folder, options).await?;
    let plan = adopt_plan(io, &mut root).await?;
    Error::unless_clean(std::mem::take(&mut root.problems))?;
    Ok((Arc::new(root), plan))
}

impl Folder {
    pub async fn open(io: &Io, folder: HostPath, options: &Options) -> Result<Self> {
        let folder = Root::of_folder(io, folder.clone(), &options.clone().root(folder)).await?;
        let ((root, plan), (files, ids)) = (rules(io, folder, options).await?, Default::default());
        let mut folder = Self { root, files, ids, plan };
        let found = folder.scan(io, &BTreeSet::from([ProjectPath::root()])).await;
        found.into_iter().for_each(|(path, listed)| folder.put(path, listed));
        Ok(folder)
    }

    pub async fn rescan(
        mut self,
        io: &Io,
        mount: MountId,
        mut paths: BTreeSet<ProjectPath>,
        options: &Options,
    ) -> FolderScan {
        let markers = [DESCRIPTOR_NAME, MANIFEST_NAME].into_iter().chain(self.plan.as_deref());
        let is_changed = markers
            .filter_map(|marker| ProjectPath::new(marker).ok())
            .any(|marker| is_at_or_below(&paths, &marker));
        // While the descriptor or the plan is broken, the last good rules stay.
        if is_changed && let Ok(rules) = rules(io, self.root.location.folder.clone(), options).await {
            ((self.root, self.plan), paths) = (rules, BTreeSet::from([ProjectPath::root()]));
        }
        let found = self.scan(io, &paths).await;
        FolderScan { mount, paths, rules: (self.root, self.plan), found }
    }

    pub fn update(&mut self, scan: &FolderScan) {
        (self.root, self.plan) = scan.rules.clone();
        scan.found.iter().for_each(|(path, listed)| self.put(path.clone(), *listed));
    }

    /// Adds a file that a scan passes over, such as an ignored one, now that something is known to name it.
    pub fn discover(&mut self, path: ProjectPath) {
        if !self.files.contains_key(&path) {
            let listed = self.by_name(&path);
            self.put(path, Some(listed));
        }
    }

    fn put(&mut self, path: ProjectPath, listed: Option<ListedFile>) {
        if let Some(id) = self.files.get(&path).and_then(|old| old.id) {
            self.ids.remove_mut(&(id, path.clone()));
        }
        listed
            .and_then(|listed| listed.id)
            .into_iter()
            .for_each(|id| self.ids.insert_mut((id, path.clone())));
        match listed {
            Some(listed) => self.files.insert_mut(path, listed),
            None => _ = self.files.remove_mut(&path),
        }
    }

    /// The file with this id. Nobody can tell which of two was meant.
    pub fn by_id(&self, id: ResourceId) -> Result<Option<ProjectPath>, Problem> {
        let mut files =
            self.ids.range((id, ProjectPath::root())..).take_while(|pair| pair.0 == id).map(|pair| &pair.1);
        match (files.next(), files.next()) {
            (Some(first), Some(second)) => {
                let message = format!("`{first}` and `{second}` both have this id");
                Err(Problem::error(Code::DuplicateId, message, "Give the copy a new id, or load by path."))
            }
            (Some(only), None) => Ok(Some(only.clone())),
            _ => {
                let assets = self.root.descriptor().and_then(|descriptor| descriptor.value().field("assets"));
                let has_id = |text: &str| ResourceId::parse(text) == Some(id);
                let mut assets = assets.into_iter().flat_map(|assets| assets.items());
                let asset = assets
                    .find(|asset| asset.field("id").and_then(|id| id.as_str()).is_some_and(|id| has_id(&id)));
                let path = asset.and_then(|asset| ProjectPath::new(&asset.field("path")?.as_str()?).ok());
                Ok(path.filter(|path| self.files.get(path).is_some_and(|listed| listed.id.is_none())))
            }
        }
    }

    fn by_name(&self, path: &ProjectPath) -> ListedFile {
        let provider = self.root.rules.providers.for_file(path);
        ListedFile {
            id: None,
            is_document: provider.is_some_and(|provider| provider.reads() == Reads::Document),
        }
    }

    /// What is at and below `paths`.
    async fn scan(&self, io: &Io, paths: &BTreeSet<ProjectPath>) -> Vec<(ProjectPath, Option<ListedFile>)> {
        let mut finder = Finder::new(&self.root, Purpose::Edit);
        let (mut present, _) = finder.walk(io, &Below(paths), &self.root.rules.ignore).await;
        let known = paths.iter().flat_map(|path| {
            let first = if path.is_root() { path.clone() } else { path.child("") };
            self.files.range(first..).map(|(file, _)| file).take_while(move |file| file.below(path).is_some())
        });
        let unseen: Vec<_> =
            known.chain(paths).filter(|path| present.binary_search(path).is_err()).cloned().collect();
        let (kinds, mut found) = (finder.kinds(io, &unseen).await, Vec::new());
        for (path, kind) in unseen.into_iter().zip(kinds) {
            if kind == Ok(Some(EntryKind::File)) { present.push(path) } else { found.push((path, None)) }
        }

        let may_be_document = |path: &ProjectPath| {
            self.by_name(path).is_document
                || has_suffix(path.name(), ".json") && self.root.rules.providers.has_added_formats()
        };
        let (documents, media): (Vec<_>, Vec<_>) = present.into_iter().partition(may_be_document);
        found.extend(media.into_iter().map(|path| (path, Some(ListedFile::default()))));
        let (graph, most) = (
            Graph::new((*self.root).clone(), Purpose::Edit),
            self.root.rules.limits.get(Limit::DocumentBytes),
        );
        for batch in documents.chunks(BATCH) {
            let read = io
                .read(batch.iter().map(|path| (self.root.location.folder.at(path), 0..most)).collect())
                .await;
            found.extend(parallel::map(batch.iter().zip(read).collect(), |(path, reply)| {
                let listed = match reply.ok().and_then(|(bytes, _)| graph.content(path, bytes).ok()) {
                    Some(Content::Document(document)) => {
                        let id = document.findings().keys().find_map(|finding| match finding {
                            Finding::Id { scope, id } if scope.is_empty() => Some(*id),
                            _ => None,
                        });
                        ListedFile { id, is_document: true }
                    }
                    // A file that is broken for now keeps its id.
                    _ => self.files.get(path).copied().unwrap_or_else(|| self.by_name(path)),
                };
                (path.clone(), Some(listed))
            }));
        }
        found
    }
}
