//! Writing a new project's files.

use std::collections::BTreeMap;

use super::git::{GitFiles, with_lines};
use crate::graph::{Root, read_whole};
use crate::hash::Digest;
use crate::job::{EntryKind, Io, Part, Request};
use crate::limits::Limits;
use crate::output::Staging;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem};
use crate::save::{FileChange, SaveError, SavePlan, commit};
use crate::time::Moment;

/// A project that has been made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Created {
    /// Its descriptor.
    pub descriptor: HostPath,
    /// The files that were written, sorted.
    pub files: Vec<ProjectPath>,
    /// Warnings.
    pub problems: Vec<Problem>,
}

/// What a new project holds.
pub(super) struct Blueprint {
    pub descriptor: (ProjectPath, Vec<Part>),
    pub files: BTreeMap<ProjectPath, Vec<Part>>,
    /// Folders in the root that are made even if they are empty.
    pub folders: Vec<ProjectPath>,
    /// Where the folder has such a file already, it gains the lines that it lacks. An empty one is left out.
    pub git: GitFiles,
    pub problems: Vec<Problem>,
}

/// A new folder is staged and published. In one that exists, the files are one journalled save.
pub(super) async fn write_project(
    io: &Io,
    folder: &HostPath,
    blueprint: Blueprint,
    moment: Moment,
) -> Result<Created, SaveError> {
    let Blueprint { descriptor, files, folders, git, problems } = blueprint;
    let lines = Vec::from_iter(git.into_iter().filter(|(_, content)| !content.is_empty()));
    // A copy that lacks what could not be read would pass for a whole one.
    io.take_failed_read().map_or(Ok(()), Err)?;
    let (name, mut files) = (descriptor.0.clone(), Vec::from_iter(files));
    let mut staging = Staging::new(io, folder, moment.entropy).await;
    let written = async {
        if staging.is_taken(name.as_str()).await? {
            files.push(descriptor);
            return Ok(commit(io, joining(io, folder, files, lines).await?, moment).await?.replaced);
        }
        let whole =
            |(name, lines): (_, Vec<u8>)| (ProjectPath::root().child(name), vec![Part::Bytes(lines.into())]);
        files.extend(lines.into_iter().map(whole).chain([descriptor]));
        Ok::<_, SaveError>(publish(io, &mut staging, files).await?)
    };
    let written = written.await;
    staging.close().await;
    let mut files = written?;
    files.sort();
    // Empty folders hold no work, so one that can't be made is done without.
    io.batch(folders.iter().map(|empty| Request::MakeFolder(folder.at(empty))).collect()).await;
    Ok(Created { descriptor: folder.at(&name), files, problems })
}

async fn publish(
    io: &Io,
    staging: &mut Staging,
    files: Vec<(ProjectPath, Vec<Part>)>,
) -> Result<Vec<ProjectPath>, Problem> {
    let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
    staging.begin(&paths).await?;
    for batch in files.chunks(256) {
        let writes = batch.iter().map(|(path, parts)| Request::Write {
            path: staging.folder.at(path),
            parts: parts.clone(),
            like: None,
        });
        io.cancellable(io.all(writes.collect(), &[]))
            .await?
            .map_err(|(at, failure)| failure.problem("copy the file", &batch[at].0))?;
    }
    staging.publish_folder(&paths).await.map(|()| paths)
}

/// The save that adds a project's files to a folder that exists.
async fn joining(
    io: &Io,
    folder: &HostPath,
    files: Vec<(ProjectPath, Vec<Part>)>,
    lines: Vec<(&str, Vec<u8>)>,
) -> Result<SavePlan, Error> {
    let taken = |message: &str| {
        Problem::error(
            Code::DestinationExists,
            message,
            "Choose another folder. A new project replaces nothing.",
        )
    };
    if !matches!(&io.follow(vec![folder.clone()]).await[0], Ok((_, found)) if found.kind == EntryKind::Folder)
    {
        return Err(taken("it exists, and is not a folder").in_file(folder).into());
    }
    if let Some(name) = Root::descriptors_in(io, folder).await.first() {
        return Err(taken("the folder is a project already").in_file(folder.child(name)).into());
    }
    let found = io.inspect(files.iter().map(|(path, _)| folder.at(path)).collect()).await;
    let clashes = files.iter().zip(found).filter(|(_, found)| matches!(found, Ok(Some(_))));
    Error::unless_clean(
        clashes.map(|((path, _), _)| taken("the file exists").in_file(folder.at(path))).collect(),
    )?;

    let mut plan = SavePlan::new(folder.clone());
    plan.backups = false;
    plan.changes.extend(files.into_iter().map(|(path, content)| FileChange::Create { path, content }));
    for (name, lines) in lines {
        let (path, file) = (ProjectPath::root().child(name), folder.child(name));
        let old = match io.inspect(vec![file.clone()]).await[0] {
            Ok(None) => None,
            _ => Some(read_whole(io, file, &Limits::default()).await?),
        };
        let content =
            vec![Part::Bytes(old.as_ref().map(|old| with_lines(old, &lines)).unwrap_or(lines).into())];
        plan.changes.push(match old {
            Some(old) => FileChange::Replace { path, old: Digest::of(&old), content },
            None => FileChange::Create { path, content },
        });
    }
    Ok(plan)
}
