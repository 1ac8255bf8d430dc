//! The merge as git runs it: on one document, with no sight of any other file of either branch.

use crate::graph::{Options, read_whole};
use crate::hash::Entropy;
use crate::job::{Part, Step};
use crate::merge::{MARKERS, MergedFile, Side, Versions, merge_documents_favoring, project_of};
use crate::output::Staging;
use crate::path::HostPath;
use crate::problem::{Code, Result};

/// Merges three files and replaces `ours` with the result, conflicts and all. `place` is where the document belongs,
/// which finds the project's providers. If a file is past `documentBytes`, that is an error, and `ours` gets the whole of
/// both sides between markers.
///
/// `ours` is git's temporary file and no part of a project, so it is replaced as an output is, with no journal.
pub fn merge_files(
    files: Versions<HostPath>,
    place: Option<HostPath>,
    options: Options,
    entropy: Entropy,
) -> Step<Result<MergedFile>> {
    merge_files_favoring(files, place, None, options, entropy)
}

/// As [`merge_files`], but the `favored` side wins each conflict.
pub fn merge_files_favoring(
    files: Versions<HostPath>,
    place: Option<HostPath>,
    favored: Option<Side>,
    options: Options,
    entropy: Entropy,
) -> Step<Result<MergedFile>> {
    Step::start(async move |io| {
        let place = place.unwrap_or_else(|| files.ours.clone());
        let (root, path) = project_of(&io, &place, &options).await?;
        let read = async |file: &HostPath| read_whole(&io, file.clone(), &root.rules.limits).await;
        let versions = match (read(&files.base).await, read(&files.ours).await, read(&files.theirs).await) {
            (Ok(base), Ok(ours), Ok(theirs)) => Versions { base, ours, theirs },
            (Err(problem), ..) | (_, Err(problem), _) | (.., Err(problem)) => {
                if problem.code == Code::LimitExceeded {
                    Staging::replace_file(&io, &files.ours, both_sides(&files), entropy).await?;
                }
                return Err(problem.into());
            }
        };
        let old = versions.ours.clone();
        let merged = merge_documents_favoring(&path, versions, &root.rules.providers, favored)?;
        if merged.bytes != old {
            Staging::replace_file(&io, &files.ours, vec![Part::Bytes(merged.bytes.clone())], entropy).await?;
        }
        Ok(merged)
    })
}

/// One conflict that holds both files, which the host copies without loading them.
fn both_sides(files: &Versions<HostPath>) -> Vec<Part> {
    let [start, middle, end] = MARKERS;
    let text = |text: String| Part::Bytes(text.into());
    vec![
        text(format!("{start}\n")),
        Part::file(files.ours.clone()),
        text(format!("\n{middle}\n")),
        Part::file(files.theirs.clone()),
        text(format!("\n{end}\n")),
    ]
}
