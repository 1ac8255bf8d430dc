//! The merge as git runs it: on one document, with no sight of any other file of either branch.

use bytes::Bytes;

use super::markers::marked;
use super::{Conflict, Side, Versions, merge_contents};
use crate::document::{Document, check_version};
use crate::graph::{Content, Options, Root, read_whole};
use crate::hash::Entropy;
use crate::job::{Io, Part, Request, Step};
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::Providers;

/// What came of merging one document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergedFile {
    /// The result, in our layout and encoding, with markers around both values of each conflict.
    pub bytes: Bytes,
    /// The values that both sides changed.
    pub conflicts: Vec<Conflict>,
    /// An error for each conflict, and for each fault that only the two sides' changes together make.
    pub problems: Vec<Problem>,
}

/// Merges three versions of the document at `path`, by key and by id. An empty base means that both sides added it.
///
/// ```
/// use scenekeep_core::reference::Providers;
/// use scenekeep_core::workspace::{Versions, merge_documents};
///
/// let versions = Versions { base: r#"{"a": 1, "b": 1}"#, ours: r#"{"a": 2, "b": 1}"#, theirs: r#"{"a": 1, "b": 2}"# };
/// let merged = merge_documents(&"tuning.json".parse()?, versions, &Providers::built_in())?;
/// assert_eq!(merged.bytes, r#"{"a": 2, "b": 2}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn merge_documents(
    path: &ProjectPath,
    versions: Versions<impl Into<Vec<u8>>>,
    providers: &Providers,
) -> Result<MergedFile> {
    let read = |side: &str, bytes: Vec<u8>| {
        let document = Tree::parse(bytes).map(|tree| Document::new(path, tree, providers));
        let checked =
            document.and_then(|it| match check_version(it.value()).map_err(|(_, problem)| problem) {
                Err(problem) if problem.code == Code::NewerFormat && it.kind().is_some() => Err(problem),
                _ => Ok(Content::Document(it)),
            });
        checked.map_err(|mut problem| {
            problem.message =
                format!("nothing was merged, because {side} can't be read: {}", problem.message);
            problem.in_file(path)
        })
    };
    let Versions { base, ours, theirs } = versions.map(Into::<Vec<u8>>::into);
    let base = (!base.trim_ascii().is_empty()).then(|| read("the base", base)).transpose()?;
    let (ours, theirs) = (read("our side", ours)?, read("their side", theirs)?);
    let versions = Versions { base: base.as_ref(), ours: Some(&ours), theirs: Some(&theirs) };

    let merged = merge_contents(path, versions, Side::Ours)?;
    let hint = "Keep one of the two between the markers, then `git add` the file.";
    let mut problems: Vec<_> =
        merged.conflicts.iter().map(|it| it.problem(["ours", "theirs"], hint)).collect();
    problems.extend(merged.flaws(
        path,
        versions,
        "Both sides' changes are in the file. Mend it, then `git add` it.",
    ));
    let result = merged.content.unwrap_or_else(|| ours.clone());
    let other = if merged.conflicts.is_empty() {
        None
    } else {
        merge_contents(path, versions, Side::Theirs)?.content
    };
    let bytes = match (result.document(), other.as_ref().and_then(Content::document)) {
        (Some(a), Some(b)) => a.tree().encoded(&marked(&a.tree().to_text(), &b.tree().to_text())).into(),
        _ => result.to_bytes(),
    };
    Ok(MergedFile { bytes, conflicts: merged.conflicts, problems })
}

/// Merges three files and replaces `ours` with the result, conflicts and all. `place` is where the document belongs,
/// which finds the project's providers. If a side can't be read, nothing is written.
pub fn merge_files(
    files: Versions<HostPath>,
    place: Option<HostPath>,
    options: Options,
    entropy: Entropy,
) -> Step<Result<MergedFile>> {
    Step::start(async move |io| {
        let place = place.unwrap_or_else(|| files.ours.clone());
        let mut folder = Root::find(&io, place.folder().unwrap_or_else(|| place.clone()), &options).await;
        // The document's folder may be one that the merge has yet to make.
        while let (Err(_), Some(above)) = (&io.locate(vec![folder.clone()]).await[0], folder.folder()) {
            folder = above;
        }
        let root = Root::open(&io, folder, &options).await?;
        let path = root.place(&io, &place).await.unwrap_or_else(|_| ProjectPath::root().child(place.name()));
        let read = async |file: &HostPath| read_whole(&io, file.clone(), &root.limits).await;
        let versions = Versions {
            base: read(&files.base).await?,
            ours: read(&files.ours).await?,
            theirs: read(&files.theirs).await?,
        };
        let old = versions.ours.clone();
        let merged = merge_documents(&path, versions, &root.providers)?;
        if merged.bytes != old {
            publish(&io, &files.ours, merged.bytes.clone(), entropy).await?;
        }
        Ok(merged)
    })
}

/// Git's temporary file is no part of a project, so it is replaced by a rename and with no journal.
async fn publish(io: &Io, file: &HostPath, bytes: Bytes, entropy: Entropy) -> Result<()> {
    let staged = file.join(&format!("../.scenekeep-merge-{}", entropy.name()));
    for request in [
        Request::Write { path: staged.clone(), parts: vec![Part::Bytes(bytes)], like: Some(file.clone()) },
        Request::SyncFile(staged.clone()),
        Request::Rename { from: staged.clone(), to: file.clone(), replace: true },
    ] {
        if let Err(failure) = io.one(request).await {
            _ = io.one(Request::Remove(staged)).await;
            return Err(Error::from(failure.problem("write the merged file", file)));
        }
    }
    Ok(())
}
