//! Finding and opening a root: the nearest folder with a descriptor of either format, or a manifest.

use super::{Allowed, Finder, MANIFEST_NAME, Options, Purpose, Root, read_whole};
use crate::document::{
    DESCRIPTOR_NAME, Descriptor, Read, is_descriptor_name, is_vge_name, not_binary, problems_in,
};
use crate::job::{Entry, EntryKind, FailureKind, Io};
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};

fn vge_names(entries: &[Entry]) -> impl Iterator<Item = &str> {
    entries
        .iter()
        .filter(|entry| entry.kind != EntryKind::Folder && is_vge_name(&entry.name))
        .map(|entry| &*entry.name)
}

pub(super) fn has_descriptor(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| entry.kind != EntryKind::Folder && is_descriptor_name(&entry.name))
}

impl Root {
    /// The root for what lies in `folder`.
    pub(crate) async fn find(io: &Io, folder: HostPath, options: &Options) -> HostPath {
        if let Some(root) = &options.root {
            return root.clone();
        }
        let folders: Vec<_> = std::iter::successors(Some(folder.clone()), HostPath::folder).collect();
        let root_files = folders
            .iter()
            .flat_map(|folder| [folder.child(DESCRIPTOR_NAME), folder.child(MANIFEST_NAME)])
            .collect();
        let found = io.inspect(root_files).await;
        let by_name = found
            .iter()
            .position(|found| matches!(found, Ok(Some(metadata)) if metadata.kind != EntryKind::Folder))
            .map(|at| at / 2);
        // A VGE descriptor may have any name, so the nearer folders are listed.
        let listed = io.list(folders[..by_name.unwrap_or(folders.len())].to_vec()).await;
        let by_suffix = listed
            .iter()
            .position(|listing| listing.as_ref().is_ok_and(|entries| vge_names(entries).next().is_some()));

        // What could not be seen further up makes no difference, nor does a folder that may only be passed through.
        let first = by_suffix.or(by_name);
        let nearer = first.unwrap_or(folders.len());
        let is_harmless =
            |kind| matches!(kind, FailureKind::NotFound | FailureKind::WrongKind | FailureKind::Denied);
        if found[..nearer * 2].iter().all(Result::is_ok)
            && listed[..nearer]
                .iter()
                .all(|listing| listing.as_ref().err().is_none_or(|failure| is_harmless(failure.kind)))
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
