//! What lies on the way to a save's files.

use std::collections::{BTreeMap, BTreeSet};

use super::journal::{Journal, Operation};
use super::store::Store;
use crate::job::{EntryKind, Metadata};
use crate::path::{ProjectPath, by_depth};
use crate::problem::{Code, Error, Problem};

/// What exists of some paths and of the folders above them, the root included.
pub(super) type Found = BTreeMap<ProjectPath, Metadata>;

impl Store<'_> {
    /// Looks at `paths` from the root down, so that no link is ever gone through, and refuses any link on the way.
    pub async fn look(&self, paths: Vec<ProjectPath>) -> Result<Found, Problem> {
        let folders: BTreeSet<_> = paths.iter().flat_map(ProjectPath::folders).collect();
        let levels = by_depth(paths.iter().chain(&folders).collect::<BTreeSet<_>>());
        let root = self.io.follow(vec![self.root.clone()]).await.remove(0);
        let mut found = Found::from([(
            ProjectPath::root(),
            root.map_err(|it| it.problem("open the project's folder", &self.root))?.1,
        )]);
        for mut level in levels {
            level.retain(|path| found.contains_key(&path.folder()));
            let replies = self.io.inspect(level.iter().map(|path| self.root.at(path)).collect()).await;
            for (path, reply) in level.into_iter().zip(replies) {
                let Some(metadata) = reply.map_err(|failure| failure.problem("look at it", path))? else {
                    continue;
                };
                if folders.contains(path) && metadata.kind != EntryKind::Folder {
                    let (code, cause) = match metadata.kind {
                        EntryKind::Link => {
                            (Code::DirectoryLink, "is a link, and a save never goes through one")
                        }
                        _ => (Code::DestinationExists, "is a file, where a folder is needed"),
                    };
                    return Err(Problem::error(
                        code,
                        format!("`{path}` {cause}"),
                        "Replace it with a real folder.",
                    )
                    .in_file(path));
                }
                found.insert(path.clone(), metadata);
            }
        }
        Ok(found)
    }

    /// Looks at the files that a journal changes, and refuses any that is a link.
    pub async fn look_at_targets(&self, journal: &Journal) -> Result<Found, Problem> {
        let targets: Vec<_> =
            journal.operations.iter().flat_map(Operation::paths).chain(&journal.folders).cloned().collect();
        let found = self.look(targets.clone()).await?;
        match targets.iter().find(|path| found.get(*path).is_some_and(|it| it.kind == EntryKind::Link)) {
            Some(link) => {
                let message = "it is a symbolic link, and saving would break the link";
                Err(Problem::error(
                    Code::Unsupported,
                    message,
                    "Edit the file that it leads to, or replace it with a copy.",
                )
                .in_file(link))
            }
            None => Ok(found),
        }
    }

    /// Refuses now what would fail later, and lists in `journal` the folders that must be made.
    pub async fn preflight(&self, journal: &mut Journal) -> Result<(), Error> {
        let found = self.look_at_targets(journal).await?;
        let volume = found[&ProjectPath::root()].volume;
        let (mut problems, mut folders) = (BTreeSet::new(), BTreeSet::new());
        for operation in &journal.operations {
            for path in operation.paths() {
                let nearest = path.folders().filter(|it| found.contains_key(it)).last().unwrap_or_default();
                let own = found.get(path);
                if own.is_some_and(|it| it.read_only) && operation.kept().is_some() {
                    let hint = "Make it writable, or check it out of version control.";
                    problems.insert(Problem::error(Code::Io, "the file is read-only", hint).in_file(path));
                }
                if found[&nearest].read_only {
                    problems.insert(
                        Problem::error(Code::Io, "the folder is read-only", "Make it writable.")
                            .in_file(&nearest),
                    );
                }
                if found[&nearest].volume != volume {
                    let message = "it is on another file system than the project's root, so it can't be changed atomically";
                    problems.insert(
                        Problem::error(Code::Unsupported, message, "Keep the project on one file system.")
                            .in_file(path),
                    );
                }
                if own.is_some_and(|it| it.kind == EntryKind::Folder)
                    && matches!(operation, Operation::Respell { .. })
                    && !self.abilities.rename_folders
                {
                    problems.insert(
                        Problem::error(
                            Code::Unsupported,
                            "this host can't rename a folder",
                            "Move its files instead.",
                        )
                        .in_file(path),
                    );
                }
            }
            if let Operation::Create { path, .. } | Operation::Move { path, .. } = operation {
                folders.extend(path.folders().filter(|folder| !found.contains_key(folder)));
            }
        }
        journal.folders = folders.into_iter().collect();
        Error::unless_clean(problems.into_iter().collect()).map(drop)
    }

    /// A conflict for each of the journal's dependencies that no longer has its content.
    pub async fn changed_dependencies(
        &self,
        journal: &Journal,
        place: impl Fn(&ProjectPath) -> ProjectPath,
    ) -> Result<Vec<Problem>, Problem> {
        let paths: Vec<_> = journal.depends.keys().map(place).collect();
        let found = self.look(paths.clone()).await?;
        let links: Vec<_> = paths
            .iter()
            .filter(|path| found.get(*path).is_some_and(|it| it.kind == EntryKind::Link))
            .collect();
        if !links.is_empty() {
            let mut real = self
                .io
                .locate(links.iter().map(|path| self.root.at(path)).chain([self.root.clone()]).collect())
                .await;
            let root = real.pop().and_then(Result::ok).unwrap_or_else(|| self.root.clone());
            if let Some(at) =
                real.iter().position(|target| target.as_ref().is_ok_and(|it| it.inside(&root).is_none()))
            {
                return Err(Problem::error(
                    Code::OutsideRoot,
                    "it is a link that leads outside the root",
                    "Replace it with a copy.",
                )
                .in_file(links[at]));
            }
        }
        let digests = self.digests(paths.iter().map(|path| self.root.at(path)).collect()).await?;
        let changed =
            paths.iter().zip(journal.depends.values()).zip(digests).filter(|((_, was), is)| !is.holds(**was));
        Ok(changed.map(|((path, _), is)| super::survey::conflict(path, is.is_absent())).collect())
    }
}
