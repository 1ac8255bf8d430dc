//! Finding and opening a root: the nearest folder with a descriptor of either format or a manifest, else an engine's project.

use super::{Allowed, Engine, Finder, MANIFEST_NAME, Options, Purpose, Root, read_whole};
use crate::document::{
    DESCRIPTOR_NAME, Descriptor, Read, is_descriptor_name, is_vge_name, not_binary, problems_in,
};
use crate::job::{Entry, EntryKind, Failure, Io, Metadata};
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Severity};

fn vge_names(entries: &[Entry]) -> impl Iterator<Item = &str> {
    entries
        .iter()
        .filter(|entry| entry.kind != EntryKind::Folder && is_vge_name(&entry.name))
        .map(|entry| &*entry.name)
}

pub(super) fn has_descriptor(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| entry.kind != EntryKind::Folder && is_descriptor_name(&entry.name))
}

/// The top of the git work tree that holds `folder`. In a submodule or a linked work tree, `.git` is a file.
pub(crate) async fn work_tree(io: &Io, folder: &HostPath) -> Option<HostPath> {
    let folders: Vec<_> = std::iter::successors(Some(folder.clone()), HostPath::folder).collect();
    let listed = io.list_if_allowed(folders.clone()).await;
    let top = listed.iter().position(|entries| entries.iter().any(|entry| entry.name == ".git"))?;
    folders.into_iter().nth(top)
}

impl Root {
    /// The root for what lies in `folder`. Outside any project, that is the folder itself.
    pub(crate) async fn find(io: &Io, folder: HostPath, options: &Options) -> HostPath {
        Self::find_project(io, &folder, options).await.unwrap_or(folder)
    }

    /// The root for work that must know every user of a file. Outside any project, that is git's work tree if there is one.
    pub(crate) async fn find_for_users(io: &Io, folder: HostPath, options: &Options) -> HostPath {
        match Self::find_project(io, &folder, options).await {
            Some(root) => root,
            None => work_tree(io, &folder).await.unwrap_or(folder),
        }
    }

    /// Notes that only this folder was searched for users, if nothing showed that it is the top of a project.
    pub(crate) async fn note_if_guessed(&self, io: &Io, options: &Options) -> Option<Problem> {
        let folder = &self.location.folder;
        let is_in_project = io.aside(Self::find_project(io, folder, options)).await.is_some();
        if is_in_project || io.aside(work_tree(io, folder)).await.is_some() {
            return None;
        }
        let message = "only this folder was searched, because it is in no project and no git work tree";
        let hint = "If files outside it use what is in it, choose a root that holds them all.";
        Some(Problem::new(Severity::Note, Code::OutsideRoot, message, hint).in_file(folder))
    }

    /// Refuses to say who uses what is in `folder`, if that lies in the project of an engine whose references are not read.
    pub(crate) async fn refuse_unread_engine(&self, io: &Io, folder: &ProjectPath) -> Result<(), Problem> {
        let top = &self.location.folder;
        // A descriptor makes its folder a project of its own, whatever is above it.
        let is_own_project = self.root_files().next().is_some();
        let folders: Vec<_> = std::iter::successors(Some(top.at(folder)), HostPath::folder)
            .take_while(|folder| !is_own_project || folder.inside(top).is_some())
            .collect();
        let listed = io.list_if_allowed(folders.clone()).await;
        let refusal = |(folder, entries): (&HostPath, &Vec<Entry>)| {
            Some(Engine::of_folder(entries)?.refusal()?.in_file(folder))
        };
        folders.iter().zip(&listed).find_map(refusal).map_or(Ok(()), Err)
    }

    /// The root of the project that holds `folder`, if one does.
    pub(crate) async fn find_project(io: &Io, folder: &HostPath, options: &Options) -> Option<HostPath> {
        if let Some(root) = &options.root {
            return Some(root.clone());
        }
        let folders: Vec<_> = std::iter::successors(Some(folder.clone()), HostPath::folder).collect();
        let root_files: Vec<_> = folders
            .iter()
            .flat_map(|folder| [folder.child(DESCRIPTOR_NAME), folder.child(MANIFEST_NAME)])
            .collect();
        let nearest = |found: &[Result<Option<Metadata>, Failure>]| {
            let is_file = |found: &Result<_, _>| matches!(found, &Ok(Some(Metadata { kind, .. })) if kind != EntryKind::Folder);
            found.iter().position(is_file).map(|at| at / 2)
        };
        // What can't be seen further up makes no difference. Only a nearer failure must count as a failed read.
        let mut found = io.aside(io.inspect(root_files.clone())).await;
        if found[..nearest(&found).unwrap_or(folders.len()) * 2].iter().any(Result::is_err) {
            found = io.inspect(root_files).await;
        }
        let by_name = nearest(&found);
        // A VGE descriptor may have any name, so the nearer folders are listed.
        let listed = io.list_if_allowed(folders[..by_name.unwrap_or(folders.len())].to_vec()).await;
        let by_suffix = listed.iter().position(|entries| vge_names(entries).next().is_some());
        let by_engine = || listed.iter().position(|entries| Engine::of_folder(entries).is_some());
        folders.into_iter().nth(by_suffix.or(by_name).or_else(by_engine)?)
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

    /// The root for a folder that the caller named, which must be there: a slip must not select the project above it.
    pub(crate) async fn of_folder(io: &Io, folder: HostPath, options: &Options) -> Result<HostPath, Problem> {
        let found = io.follow(vec![folder.clone()]).await.remove(0);
        if found.map_err(|failure| failure.problem("open the project's folder", &folder))?.1.kind
            != EntryKind::Folder
        {
            return Err(Problem::error(
                Code::MissingFile,
                "it is not a folder",
                "Give the project's folder.",
            )
            .in_file(&folder));
        }
        Ok(Self::find(io, folder, options).await)
    }

    /// Reads the descriptor and the manifest in `folder`, where there are any.
    pub(crate) async fn open(io: &Io, folder: HostPath, options: &Options) -> Result<Self, Problem> {
        let real = io.locate(vec![folder.clone()]).await.remove(0);
        let real = real.map_err(|failure| failure.problem("open the project's folder", &folder))?;
        let mut root = Self::bare(folder, real, options);

        let names = Self::descriptors_in(io, &root.location.folder).await;
        if let Some(name) = names.first() {
            root.descriptor_path = ProjectPath::root().child(name);
            root.descriptor = root.read_root_file(io, name).await;
            if is_vge_name(name) && root.descriptor.as_ref().is_some_and(|tree| !tree.is_binary()) {
                root.problems.push(not_binary().in_file(name));
            }
        }
        if let [first, second, ..] = &names[..] {
            let message = format!("`{first}` is a descriptor too, and a project has only one");
            let hint = "Move one of the two out of the folder, or change its suffix.";
            root.problems.push(Problem::error(Code::Unsupported, message, hint).in_file(second));
        }
        root.manifest = root.read_root_file(io, MANIFEST_NAME).await;
        if let Some(tree) = root.descriptor.clone() {
            let problems = match crate::document::check_version(tree.root()) {
                Ok(()) => problems_in(&tree, &Descriptor::SHAPE),
                Err((at, problem)) => vec![tree.place(at).mark(problem)],
            };
            root.problems.extend(problems.into_iter().map(|problem| problem.in_file(&root.descriptor_path)));
            root.rules.apply_settings(tree.root());
        }
        if let Some(tree) = root.manifest.clone() {
            root.rules.apply_settings(tree.root());
        }
        root.rules.allowed_hidden = match root.export_manifest() {
            Some(manifest) => Allowed::by_manifest(manifest.root()),
            None => {
                let plan = root.descriptor().and_then(Descriptor::export);
                plan.map(|name| Allowed::ByPlan(name.into())).unwrap_or_default()
            }
        };
        Ok(root)
    }

    async fn read_root_file(&mut self, io: &Io, name: &str) -> Option<Tree> {
        let path = ProjectPath::root().child(name);
        let kind = io
            .inspect(vec![self.location.folder.at(&path)])
            .await
            .remove(0)
            .transpose()?
            .map(|metadata| metadata.kind);
        let read = async {
            if kind.map_err(|failure| failure.problem("read the file", &path))? != EntryKind::File {
                Finder::new(self, Purpose::Edit).find(io, &path).await?;
            }
            Tree::parse(read_whole(io, self.location.folder.at(&path), &self.rules.limits).await?)
        };
        read.await.map_err(|problem| self.problems.push(problem.in_file(&path))).ok()
    }
}
