//! From two files' bytes to their difference: by structure where that works, and by lines where it doesn't.

use bytes::Bytes;

use super::lines::unified;
use super::report::{FileDiff, FileStatus, ItemDiff};
use super::{document, godot};
use crate::document::Document;
use crate::graph::{Options, read_whole};
use crate::job::{Io, Step};
use crate::json::{Tree, decode_text};
use crate::limits::{Limit, Limits};
use crate::merge::godot::dialect_of;
use crate::merge::project_of;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Problem, Result};
use crate::reference::Providers;
use crate::text::decode;

/// One of the two versions that are compared.
#[derive(Clone, Debug)]
pub enum DiffInput {
    /// A file.
    File(HostPath),
    /// A file's content.
    Bytes(Bytes),
    /// There is no such version: the file was added or deleted.
    Absent,
}

impl DiffInput {
    async fn read(self, io: &Io, limits: &Limits) -> Result<Option<Bytes>, Problem> {
        match self {
            Self::File(file) => read_whole(io, file, limits).await.map(Some),
            Self::Bytes(bytes) => {
                limits.allow(Limit::DocumentBytes, bytes.len() as u64, "bytes in one file")?;
                Ok(Some(bytes))
            }
            Self::Absent => Ok(None),
        }
    }
}

/// Reads two versions of a file and compares them as [`diff_documents`] does. `place` is where the file belongs, which finds
/// its project's providers.
pub fn diff_files(
    old: DiffInput,
    new: DiffInput,
    place: HostPath,
    options: Options,
) -> Step<Result<FileDiff>> {
    Step::start(async move |io| {
        let (root, path) = project_of(&io, &place, &options).await?;
        let (old, new) = (old.read(&io, root.limits()).await?, new.read(&io, root.limits()).await?);
        Ok(diff_documents(&path, old.as_deref(), new.as_deref(), root.providers()))
    })
}

/// Compares two versions of the document, or Godot scene, resource or settings, at `path`. `None` is no file.
///
/// ```
/// use scenekeep_core::diff::diff_documents;
/// use scenekeep_core::reference::Providers;
///
/// let (old, new) = (br#"{"speed": 1, "jump": 2}"#, br#"{"jump": 3, "speed": 1.0}"#);
/// let diff = diff_documents(&"tuning.json".parse()?, Some(old), Some(new), &Providers::built_in());
/// let [jump] = &diff.changes[0].fields[..] else { panic!("only one field differs") };
/// assert_eq!((&*jump.field, jump.new.as_deref()), ("/jump", Some("3")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff_documents(
    path: &ProjectPath,
    old: Option<&[u8]>,
    new: Option<&[u8]>,
    providers: &Providers,
) -> FileDiff {
    let status = match (old, new) {
        _ if old == new => return FileDiff::new(FileStatus::Identical),
        (None, _) => FileStatus::Added,
        (_, None) => FileStatus::Removed,
        _ => FileStatus::Changed,
    };
    let files = [old, new];
    let changes = match dialect_of(path, files.map(Option::unwrap_or_default)) {
        Some(dialect) => godot::compare(files, dialect),
        None => compare_documents(path, files, providers),
    };
    match changes {
        Ok(changes) if changes.is_empty() && status == FileStatus::Changed => {
            FileDiff::new(FileStatus::Equivalent)
        }
        Ok(changes) => FileDiff { changes, ..FileDiff::new(status) },
        Err(unreadable) => by_lines(files.map(Option::unwrap_or_default), status, &unreadable),
    }
}

/// An error is what is wrong with each version.
fn compare_documents(
    path: &ProjectPath,
    files: [Option<&[u8]>; 2],
    providers: &Providers,
) -> Result<Vec<ItemDiff>, [Option<Problem>; 2]> {
    let read = |bytes: &[u8]| Tree::parse(bytes).map(|tree| Document::new(path, tree, providers));
    match files.map(|file| file.map(read).transpose()) {
        [Ok(old), Ok(new)] => Ok(document::compare([old.as_ref(), new.as_ref()])),
        documents => Err(documents.map(Result::err)),
    }
}

fn by_lines(files: [&[u8]; 2], status: FileStatus, unreadable: &[Option<Problem>; 2]) -> FileDiff {
    let mut texts =
        files.map(|file| decode_text(file.to_vec()).map_or_else(|_| decode(file).into(), |(text, _)| text));
    let noted = |note: &str| FileDiff { note: Some(note.into()), ..FileDiff::new(status) };
    if texts.iter().any(|text| text.contains('\0')) {
        return noted("not compared: the content is binary");
    }
    if texts[0] == texts[1] {
        return noted(if status == FileStatus::Changed {
            "only the encoding differs"
        } else {
            "the file is empty"
        });
    }
    if texts.iter().all(|text| text.matches('\n').count() == text.matches("\r\n").count()) {
        texts = texts.map(|text| text.replace("\r\n", "\n"));
    }
    let cause = |(version, problem): (&str, &Option<Problem>)| {
        let problem = problem.as_ref()?;
        let line = problem.position.map(|at| format!(" at line {}", at.line)).unwrap_or_default();
        Some(format!(
            "compared by lines, because the {version} version can't be read{line}: {}",
            problem.message
        ))
    };
    let note = ["old", "new"].into_iter().zip(unreadable).rev().find_map(cause);
    FileDiff { lines: Some(unified(&texts[0], &texts[1])), note, ..FileDiff::new(status) }
}
