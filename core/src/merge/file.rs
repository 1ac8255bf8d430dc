//! Merges three versions of a file: by structure where that works, and by lines where it doesn't.

use super::conflict::{Conflict, Extent, FIT_TOGETHER, KEEP_ONE, MergedFile};
use super::contents::merge_contents;
use super::godot;
use super::ids::duplicate_ids;
use super::lines::{LineMerge, keep_side, merge_lines, merge_lines_favoring, with_markers};
use super::renames::agrees;
use super::repair::repaired;
use super::validate::new_errors;
use super::versions::{Side, Versions};
use crate::document::{Document, check_version};
use crate::graph::Content;
use crate::json::{Tree, decode_text};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity, has_errors};
use crate::reference::Providers;
use crate::text::Encoding;

const RENUMBER: &str =
    "Keep the same side of every pair of markers, then add the other side's item again in its editor.";
const BINARY: &str = "The file is binary, so it now only shows the two sides as text. Take one with `git checkout --ours` or `--theirs`, then make the other's change again.";

/// Merges three versions of the document at `path`, by key, by id and by position. An empty base means that both sides
/// added it. Godot's scenes, resources and settings are merged by node, resource and property. If a version can't be read,
/// they are merged by lines.
///
/// ```
/// use scenekeep_core::reference::Providers;
/// use scenekeep_core::merge::{Versions, merge_documents};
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
    merge_documents_favoring(path, versions, providers, None)
}

/// As [`merge_documents`], but the `favored` side wins each conflict, which is then a note. Every other change of both sides
/// is kept. If that can't make a valid file, the conflicts stay errors.
pub fn merge_documents_favoring(
    path: &ProjectPath,
    versions: Versions<impl Into<Vec<u8>>>,
    providers: &Providers,
    favored: Option<Side>,
) -> Result<MergedFile> {
    let files = versions.map(Into::<Vec<u8>>::into);
    if let Some(dialect) = godot::dialect_of(path, [&files.ours, &files.theirs]) {
        return Ok(godot::merge(path, files, dialect, favored));
    }
    let trees = files.as_ref().map(|bytes| Tree::parse(bytes.clone()));
    let documents = trees.map(|tree| tree.map(|tree| Document::new(path, tree, providers)));
    let merge = FileMerge { path, providers, files, documents };
    let merged = merge.by_structure().unwrap_or_else(|cause| merge.by_lines(*cause));
    Ok(match favored.filter(|_| has_errors(&merged.problems)) {
        Some(side) => merged.settled(side, merge.settle(side)),
        None => merged,
    })
}

struct FileMerge<'a> {
    path: &'a ProjectPath,
    providers: &'a Providers,
    files: Versions<Vec<u8>>,
    documents: Versions<Result<Document, Problem>>,
}

/// Why a merge by structure had no result.
enum Fallback {
    /// Its result was invalid.
    Invalid(Vec<Conflict>, Vec<Problem>),
    /// It could not be done.
    Impossible(Problem),
}

/// A file's text as UTF-8, or its bytes if it has none.
fn text_of(file: &[u8]) -> (Vec<u8>, Encoding) {
    decode_text(file.to_vec())
        .map_or_else(|_| (file.to_vec(), Encoding::Utf8), |(text, encoding)| (text.into(), encoding))
}

/// The document, unless it is unreadable or of a newer format. `name` is what to call it.
fn readable(name: &str, document: &Result<Document, Problem>) -> Result<Content, Box<Fallback>> {
    let checked = document.clone().and_then(|document| match check_version(document.value()) {
        Err((_, problem)) if problem.code == Code::NewerFormat && document.kind().is_some() => Err(problem),
        _ => Ok(Content::Document(document)),
    });
    checked.map_err(|mut problem| {
        problem.message =
            format!("the file was merged by lines, because {name} can't be read: {}", problem.message);
        problem.hint = "Check the project after the merge.".into();
        // The place is in that version, not in the result.
        Box::new(Fallback::Impossible(problem.on(None)))
    })
}

impl FileMerge<'_> {
    fn by_structure(&self) -> Result<MergedFile, Box<Fallback>> {
        let ours = readable("our side", &self.documents.ours)?;
        let theirs = readable("their side", &self.documents.theirs)?;
        let from =
            |base: Option<&Content>| self.merge(Versions { base, ours: Some(&ours), theirs: Some(&theirs) });
        let cause = match readable("the base", &self.documents.base) {
            Ok(base) => return from(Some(&base)),
            Err(cause) => cause,
        };
        let (text, _) = text_of(&self.files.base);
        if text.trim_ascii().is_empty() {
            return from(None);
        }
        // In a criss-cross merge, git makes the base by merging the common ancestors, and leaves their conflicts in it.
        // If the result is the same whichever side of those is taken, they don't matter.
        let [first, second] = [Side::Ours, Side::Theirs].map(|side| {
            let base = Document::parse(self.path, keep_side(&text, side), self.providers);
            from(Some(&readable("the base", &base).ok()?)).ok()
        });
        first
            .zip(second)
            .filter(|(first, second)| first.bytes == second.bytes)
            .map(|(first, _)| first)
            .ok_or(cause)
    }

    fn merge(&self, versions: Versions<Option<&Content>>) -> Result<MergedFile, Box<Fallback>> {
        let run = |winner| merge_contents(self.path, versions, winner).map_err(Fallback::Impossible);
        let merged = run(Side::Ours)?;
        let mut problems = self.problems_of(&merged.conflicts);
        problems.extend(merged.new_errors(self.path, versions, FIT_TOGETHER));
        if problems.is_empty() {
            return Ok(MergedFile::clean(
                merged.content.map(|content| content.to_bytes()).unwrap_or_default(),
            ));
        }
        if merged.conflicts.is_empty()
            || merged.conflicts.iter().any(|conflict| conflict.extent == Extent::Id)
        {
            return Err(Fallback::Invalid(merged.conflicts, problems).into());
        }
        let other = run(Side::Theirs)?.content;
        let outcomes = [&merged.content, &other].map(|content| content.as_ref().and_then(Content::document));
        let [Some(ours), Some(theirs)] = outcomes else {
            return Err(Fallback::Invalid(merged.conflicts, problems).into());
        };
        if merged.conflicts.iter().all(Conflict::depends_on_matching)
            && let Some(base) = versions.base.and_then(Content::document)
            && let LineMerge::Clean(text) = self.merge_lines()
            && let Ok(by_lines) = self.validate(&text)
            && agrees(base, [ours, theirs], &by_lines)
        {
            return Ok(MergedFile::clean(self.encode(text)));
        }
        let [ours, theirs] = [ours, theirs].map(|document| document.tree().to_text());
        if ours == theirs {
            return Err(Fallback::Invalid(merged.conflicts, problems).into());
        }
        Ok(self.conflicted(with_markers(ours.as_bytes(), theirs.as_bytes()), merged.conflicts, problems))
    }

    fn by_lines(&self, cause: Fallback) -> MergedFile {
        let (conflicts, mut problems) = match cause {
            Fallback::Invalid(conflicts, problems) => (conflicts, problems),
            Fallback::Impossible(problem) => {
                (Vec::new(), vec![problem.as_a(Severity::Warning).in_file(self.path)])
            }
        };
        let [ours, theirs] = [&self.files.ours, &self.files.theirs].map(|file| text_of(file).0);
        if ours == theirs {
            return MergedFile::clean(self.files.ours.clone());
        }
        let error = |message| Problem::error(Code::Conflict, message, KEEP_ONE).in_file(self.path);
        let is_invalid = problems.iter().any(Problem::is_error);
        let text = match self.merge_lines() {
            LineMerge::Conflicted(text) if is_invalid => text,
            LineMerge::Clean(_) if is_invalid => with_markers(&ours, &theirs),
            LineMerge::Conflicted(text) => {
                problems.push(error("both sides changed the same lines"));
                text
            }
            LineMerge::Clean(text) => {
                // A file that never was JSON is merged as git would merge it.
                let is_plain_text = self.documents.as_ref().all().iter().all(|document| document.is_err())
                    && !self.is_binary();
                match self.validate(&text) {
                    Err(errors) if !is_plain_text => problems.extend(errors),
                    _ => return MergedFile { problems, ..MergedFile::clean(self.encode(text)) },
                }
                with_markers(&ours, &theirs)
            }
        };
        self.conflicted(text, conflicts, problems)
    }

    /// The result if `side` wins each conflict, unless that is invalid.
    fn settle(&self, side: Side) -> Option<Vec<u8>> {
        let contents = self.documents.as_ref().map(|document| readable("", document).ok());
        let has_base = contents.base.is_some() || text_of(&self.files.base).0.trim_ascii().is_empty();
        let [winner, loser] =
            [side, side.other()].map(|side| contents.side(side).as_ref().filter(|_| has_base)?.document());
        let (Some(winner), Some(loser)) = (winner, loser) else { return self.settle_by_lines(side) };
        let merged = merge_contents(self.path, contents.as_ref().map(Option::as_ref), side).ok()?;
        // With two items under one id, it has only the winner's changes.
        merged.conflicts.iter().all(|conflict| conflict.extent != Extent::Id).then_some(())?;
        Some(repaired(merged.content?.document()?.clone(), winner, loser)?.tree().to_bytes())
    }

    fn settle_by_lines(&self, side: Side) -> Option<Vec<u8>> {
        let is_unread = |document: &Result<Document, Problem>| document.is_err();
        if self.is_binary() && is_unread(&self.documents.ours) {
            return Some(self.files.side(side).clone());
        }
        let texts = self.files.as_ref().map(|file| text_of(file).0);
        let text = merge_lines_favoring(texts.as_ref().map(Vec::as_slice), side);
        let is_plain_text = self.documents.as_ref().all().into_iter().all(is_unread);
        (is_plain_text || self.validate(&text).is_ok()).then(|| self.encode(text))
    }

    fn merge_lines(&self) -> LineMerge {
        let texts = self.files.as_ref().map(|file| text_of(file).0);
        merge_lines(texts.as_ref().map(Vec::as_slice))
    }

    /// The document that a clean merge by lines produced, or what is wrong with it and with neither side.
    fn validate(&self, text: &[u8]) -> Result<Document, Vec<Problem>> {
        let invalid = |cause: &str| {
            let message = format!("the two sides' lines don't make a valid file: {cause}");
            vec![Problem::error(Code::Conflict, message, FIT_TOGETHER).in_file(self.path)]
        };
        if self.is_binary() {
            return Err(invalid("it is binary"));
        }
        let merged =
            Document::parse(self.path, text, self.providers).map_err(|problem| invalid(&problem.message))?;
        let sides: Vec<_> = [&self.documents.ours, &self.documents.theirs].into_iter().flatten().collect();
        let mut errors = new_errors(self.path, &merged, sides.iter().copied(), FIT_TOGETHER);
        errors.extend(self.problems_of(&duplicate_ids(self.path, &merged, sides)));
        if errors.is_empty() { Ok(merged) } else { Err(errors) }
    }

    fn problems_of(&self, conflicts: &[Conflict]) -> Vec<Problem> {
        let hint = |conflict: &Conflict| if conflict.extent == Extent::Id { RENUMBER } else { KEEP_ONE };
        conflicts.iter().map(|conflict| conflict.problem(["ours", "theirs"], hint(conflict))).collect()
    }

    /// Whether our side is a binary VGE descriptor, or other bytes that are no text.
    fn is_binary(&self) -> bool {
        match &self.documents.ours {
            Ok(document) => document.tree().is_binary(),
            Err(_) => text_of(&self.files.ours).0.contains(&0),
        }
    }

    /// `text` in our side's encoding, or as UTF-8 if that is binary.
    fn encode(&self, text: Vec<u8>) -> Vec<u8> {
        let (_, encoding) = text_of(&self.files.ours);
        match String::from_utf8(text) {
            Ok(text) => [encoding.bom(), &encoding.encode(&text)].concat(),
            Err(error) => error.into_bytes(),
        }
    }

    fn conflicted(&self, text: Vec<u8>, conflicts: Vec<Conflict>, mut problems: Vec<Problem>) -> MergedFile {
        if self.is_binary() {
            problems
                .iter_mut()
                .filter(|problem| problem.is_error())
                .for_each(|error| error.hint = BINARY.into());
        }
        MergedFile { bytes: self.encode(text).into(), conflicts, problems }
    }
}
