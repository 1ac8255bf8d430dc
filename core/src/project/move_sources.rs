//! What a move was asked to move, and where each path ends up.

use std::collections::{BTreeMap, BTreeSet};

use crate::document::{is_vge_name, malformed};
use crate::graph::{Finder, Root};
use crate::job::{EntryKind, Io};
use crate::path::{HostPath, ProjectPath, fold};
use crate::problem::{Code, Problem};

/// A move as the caller words it.
pub(super) struct MoveRequest {
    pub from: Vec<HostPath>,
    pub to: HostPath,
    /// Whether `to` is a folder to move into even if it does not exist yet.
    pub is_into: bool,
}

/// One file or folder that the caller named.
pub(super) struct Source {
    pub from: ProjectPath,
    pub to: ProjectPath,
    pub is_folder: bool,
}

/// The new path of everything that moves.
#[derive(Default)]
pub(super) struct PathMap {
    /// The files that move by themselves, and not as part of a folder.
    pub files: BTreeMap<ProjectPath, ProjectPath>,
    folders: Vec<(ProjectPath, ProjectPath)>,
}

impl PathMap {
    pub fn new(sources: &[Source]) -> Self {
        let mut map = Self::default();
        for Source { from, to, is_folder } in sources {
            if *is_folder {
                map.folders.push((from.clone(), to.clone()));
            } else {
                map.files.insert(from.clone(), to.clone());
            }
        }
        map
    }

    /// Returns where `path` will be.
    pub fn place(&self, path: &ProjectPath) -> ProjectPath {
        match self.folders.iter().find_map(|(from, to)| Some((to, path.below(from)?))) {
            Some((to, "")) => to.clone(),
            Some((to, rest)) => to.child(rest),
            None => self.files.get(path).unwrap_or(path).clone(),
        }
    }
}

impl MoveRequest {
    /// Finds each source and its new path, in the order given. One that is repeated, or lies in another, is left out.
    pub async fn sources(&self, io: &Io, root: &Root, finder: &mut Finder) -> Result<Vec<Source>, Problem> {
        let mut sources = Vec::new();
        for from in &self.from {
            sources.push(self.source(io, root, finder, from).await?);
        }
        let folders: BTreeSet<_> =
            sources.iter().filter(|source| source.is_folder).map(|source| source.from.clone()).collect();
        let mut seen = BTreeSet::new();
        sources.retain(|Source { from, .. }| {
            !from.folders().any(|folder| folders.contains(&folder)) && seen.insert(from.clone())
        });
        let mut taken = BTreeMap::new();
        for Source { from, to, .. } in &sources {
            if let Some(other) = taken.insert(to, from) {
                let message = format!("`{other}` and `{from}` would both become `{to}`");
                let hint = "Rename one of them, or move them into different folders.";
                return Err(Problem::error(Code::DestinationExists, message, hint).in_file(to));
            }
        }
        Ok(sources)
    }

    async fn source(
        &self,
        io: &Io,
        root: &Root,
        finder: &mut Finder,
        from: &HostPath,
    ) -> Result<Source, Problem> {
        let (from, mut to) = (root.location.place(io, from).await?, root.location.place(io, &self.to).await?);
        let (from, is_folder) = find_entry(io, root, finder, from).await?;
        let mut kind = async |path: &ProjectPath| kind_of(io, finder, path).await;
        let stays_descriptor = to.folder().is_root() && is_vge_name(from.name()) && is_vge_name(to.name());
        if from.is_root() || from == root.descriptor_path && (self.is_into || !stays_descriptor) {
            let message = "the root and its descriptor make the project, and can't move within it";
            let hint = "Move the whole project with your usual tools.";
            return Err(Problem::error(Code::Unsupported, message, hint).in_file(from));
        }
        if self.is_into || to != from && kind(&to).await? == Some(EntryKind::Folder) {
            to = to.child(from.name());
        }
        if to.below(&from).is_some() {
            let message = if to == from { "it is there already" } else { "it can't be moved into itself" };
            return Err(malformed(message, "Choose another path.").in_file(from));
        }
        if kind(&to).await?.is_some() {
            let hint = "Choose another path, or remove what is there. A move never replaces anything.";
            return Err(Problem::error(Code::DestinationExists, format!("`{to}` exists"), hint).in_file(to));
        }
        Ok(Source { from, to, is_folder })
    }
}

async fn kind_of(io: &Io, finder: &mut Finder, path: &ProjectPath) -> Result<Option<EntryKind>, Problem> {
    finder.kinds(io, std::slice::from_ref(path)).await.remove(0).map_err(|problem| problem.in_file(path))
}

/// Returns the ordinary file or folder that the caller means by `path`, and whether it is a folder.
pub(super) async fn find_entry(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    mut path: ProjectPath,
) -> Result<(ProjectPath, bool), Problem> {
    let found = kind_of(io, finder, &path).await?;
    if found.is_none() {
        let file = finder.find(io, &path).await;
        if let Some(folder) = finder.folder_like(&path).filter(|_| file.is_err()) {
            let message = format!("`{path}` differs in case from the folder `{folder}`");
            return Err(
                Problem::error(Code::CaseMismatch, message, format!("Write `{folder}`.")).in_file(path)
            );
        }
        path = file?;
    }
    let entry = io.inspect(vec![root.location.folder.at(&path)]).await.remove(0);
    if !path.is_root() && matches!(entry, Ok(Some(metadata)) if metadata.kind == EntryKind::Link) {
        return Err(not_plain(&path));
    }
    Ok((path, found == Some(EntryKind::Folder)))
}

/// Whether only the case or Unicode form of a name changes, which some file systems take for the same path.
pub(super) fn only_changes_case(from: &ProjectPath, to: &ProjectPath) -> bool {
    from.folder() == to.folder() && fold(from.name()) == fold(to.name())
}

/// Returns every file and every folder in `entries`, hidden ones and backups too, each sorted. Each entry says if it is a folder.
pub(super) async fn contents(
    io: &Io,
    root: &Root,
    entries: &[(ProjectPath, bool)],
) -> Result<[Vec<ProjectPath>; 2], Problem> {
    let paths = |folders| {
        entries.iter().filter(move |(_, is_folder)| *is_folder == folders).map(|(path, _)| path.clone())
    };
    let (mut files, mut folders, mut level) =
        (Vec::from_iter(paths(false)), Vec::new(), Vec::from_iter(paths(true)));
    while !level.is_empty() {
        let listed = io.list(level.iter().map(|path| root.location.folder.at(path)).collect()).await;
        for (folder, entries) in std::mem::take(&mut level).into_iter().zip(listed) {
            for entry in entries.map_err(|failure| failure.problem("list the folder", &folder))? {
                let path = folder.child(&entry.name);
                match entry.kind {
                    EntryKind::Folder => level.push(path),
                    EntryKind::File => files.push(path),
                    _ => return Err(not_plain(&path)),
                }
            }
            folders.push(folder);
        }
    }
    Ok([files, folders].map(|paths| Vec::from_iter(BTreeSet::from_iter(paths))))
}

fn not_plain(path: &ProjectPath) -> Problem {
    let message = "it is a link or a device, and only ordinary files and folders are moved or removed";
    Problem::error(Code::Unsupported, message, "Replace it with a copy, or use your usual tools.")
        .in_file(path)
}
