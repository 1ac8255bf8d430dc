//! What the readers of Godot's formats find, and how each name is spelled where it stands.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::value::{Value, escape, escaped_character, unescape};
use crate::json::Place;
use crate::mention;
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, Reference, Role, Scan, Syntax, Uid, unwritable};

/// The kind of string that a name stands in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Quoting {
    /// None, or one that has no escapes.
    #[default]
    Raw,
    /// One in this quote, with backslashes for escapes.
    Escaped(char),
}

/// A string that is part of an expression, perhaps through a constant.
#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub text: String,
    /// Its content, if that is written inside the expression.
    pub written: Option<(Range<usize>, Quoting)>,
}

/// How a new name takes the place of an old one.
#[derive(Clone, Debug)]
pub(super) enum Spelling {
    /// It is written over the old one.
    InPlace(Quoting),
    /// The old one is a sum of strings, which starts with `head`. The last string changes if that is enough.
    Sum { head: String, last: Operand },
    /// The old one is the default of this setting, which is not written.
    Default(&'static str),
    /// It is the source of a `.import`, so the names of its cached files change with it.
    ImportSource,
    /// It can't, because the old one is not written as it is.
    Fixed,
}

/// A finding, with its range in the text that was read.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub finding: Finding,
    /// `None` if it has no one place.
    pub range: Option<Range<usize>>,
    pub spelling: Spelling,
    /// Whether it is in code that is itself in a string.
    pub is_embedded: bool,
}

/// A string's text, and the way back to where each part of it is written.
#[derive(Clone, Debug)]
pub(super) struct Literal<'a> {
    pub text: Cow<'a, str>,
    pub quoting: Quoting,
    start: usize,
    /// For each escape, where it ends in `text` and in what was read.
    escapes: Vec<(usize, usize)>,
}

impl<'a> Literal<'a> {
    /// The string whose `content` is written at `start`.
    pub fn new(content: &'a str, start: usize, quoting: Quoting) -> Self {
        let (mut text, mut escapes, mut done) = (String::new(), Vec::new(), 0);
        while quoting != Quoting::Raw
            && let Some(length) = memchr::memchr(b'\\', &content.as_bytes()[done..])
        {
            let (character, escape_length) = escaped_character(&content[done + length..]);
            text.push_str(&content[done..done + length]);
            text.push(character);
            done += length + escape_length;
            escapes.push((text.len(), start + done));
        }
        let text = if escapes.is_empty() { content.into() } else { (text + &content[done..]).into() };
        Self { text, quoting, start, escapes }
    }

    /// A string of a scene or a config file.
    pub fn of(value: Value<'a>) -> Option<Self> {
        value.content().map(|content| Self::new(content.text, content.start, Quoting::Escaped('"')))
    }

    /// Returns where a range of the text is written.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        let offset = |in_text: usize| {
            let passed = self.escapes.partition_point(|(end, _)| *end <= in_text);
            let (from, written) = passed.checked_sub(1).map_or((0, self.start), |last| self.escapes[last]);
            written + in_text - from
        };
        offset(range.start)..offset(range.end)
    }

    /// Where all of it is written.
    pub fn range(&self) -> Range<usize> {
        self.locate(0..self.text.len())
    }
}

/// Returns the reference for a whole name, unless that is empty or outside any project, as `user://` is. A suffix for a part
/// of the file, as in `level.tscn::Mesh_1`, is cut off.
pub(super) fn reference(name: &str, role: Role, base: Base) -> Option<Reference> {
    let name = name.find("::").map_or(name, |end| &name[..end]);
    let uid = Uid::parse(name);
    let is_in_project = name.starts_with("res://") || uid.is_some() || !name.contains("://");
    let reference = || Reference { base, syntax: Syntax::Godot, uid, ..Reference::new(name, role) };
    (is_in_project && !name.is_empty()).then(reference)
}

/// Collects what one file holds.
#[derive(Debug, Default)]
pub(super) struct Names {
    found: Vec<Found>,
    identifiers: BTreeSet<String>,
}

impl Names {
    pub fn push(&mut self, finding: Finding, range: Option<Range<usize>>, spelling: Spelling) {
        self.found.push(Found { finding, range, spelling, is_embedded: false });
    }

    /// Something that is never rewritten.
    pub fn note(&mut self, finding: Finding, range: Option<Range<usize>>) {
        self.push(finding, range, Spelling::InPlace(Quoting::Raw));
    }

    pub fn problem(&mut self, problem: Problem, range: Option<Range<usize>>) {
        self.note(Finding::Problem(problem), range);
    }

    /// The name of `reference` is written from `start` in the text of `literal`.
    pub fn part(&mut self, literal: &Literal<'_>, start: usize, reference: Reference) {
        let range = literal.locate(start..start + reference.name.len());
        self.push(Finding::Reference(reference), Some(range), Spelling::InPlace(literal.quoting));
    }

    /// The whole string is a name.
    pub fn file(&mut self, literal: &Literal<'_>, role: Role, base: Base) {
        if let Some(reference) = reference(&literal.text, role, base) {
            self.part(literal, 0, reference);
        }
    }

    /// The string `path` is a name, and the `uid` that is written at a range goes with it.
    pub fn file_with_uid(&mut self, path: &Literal<'_>, uid: Option<(Uid, Range<usize>)>, role: Role) {
        let Some(mut reference) = reference(&path.text, role, Base::Document) else { return };
        if let Some((uid, range)) = uid {
            reference.uid = Some(uid);
            self.note(Finding::UidBeside { name: reference.name.clone(), uid }, Some(range));
        }
        self.part(path, 0, reference);
    }

    /// The string may hold any number of names, or none.
    pub fn mentions(&mut self, literal: &Literal<'_>) {
        if memchr::memchr2(b'.', b'/', literal.text.as_bytes()).is_none() {
            return;
        }
        for (range, reference) in mention::in_string(&literal.text) {
            let finding = Finding::Reference(Reference { syntax: Syntax::Godot, ..reference });
            self.push(finding, Some(literal.locate(range)), Spelling::InPlace(literal.quoting));
        }
    }

    /// The string is code, which `read` reads.
    pub fn embedded(&mut self, code: &Literal<'_>, read: fn(&str, &mut Self)) {
        let first = self.found.len();
        read(&code.text, self);
        for found in &mut self.found[first..] {
            found.range = found.range.take().map(|range| code.locate(range));
            found.is_embedded = code.quoting != Quoting::Raw;
            if let Spelling::Sum { last: Operand { written: Some((range, _)), .. }, .. } = &mut found.spelling
            {
                *range = code.locate(range.clone());
            }
        }
    }

    /// Words that may be the names of global classes.
    pub fn identifiers<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) {
        let distinct: FxHashSet<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        self.identifiers.extend(distinct.into_iter().map(String::from));
    }

    pub fn finish(mut self) -> Vec<Found> {
        let identifiers = std::mem::take(&mut self.identifiers);
        if !identifiers.is_empty() {
            self.note(Finding::Identifiers(identifiers), None);
        }
        self.found
    }
}

/// The uid that a string holds, and where it is written.
pub(super) fn uid_in(literal: &Literal<'_>) -> Option<(Uid, Range<usize>)> {
    Some((Uid::parse(&literal.text)?, literal.range()))
}

impl Quoting {
    fn escape(self, name: &str) -> String {
        match self {
            Self::Raw => name.into(),
            Self::Escaped(quote) => name.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")),
        }
    }
}

impl Found {
    /// Whether [`Self::edit`] applies to it.
    pub fn is_rewritable(&self) -> bool {
        matches!(self.finding, Finding::Reference(_) | Finding::Uid(_) | Finding::UidBeside { .. })
            && !matches!(self.spelling, Spelling::Fixed)
    }

    pub fn report(self, mut place: Place, scan: &mut Scan<'_>) {
        if !self.is_rewritable() {
            place.span = None;
        }
        match self.finding {
            Finding::Reference(reference) => scan.file_in_bytes(reference, place),
            Finding::Problem(problem) => {
                let position = problem.position.or(place.position);
                scan.problem_in_bytes(problem.on(position));
            }
            finding => scan.placed.push((finding, place)),
        }
    }

    /// Returns the range to replace, and its new text, so that `name` stands here. `range` is its own, and holds `old`.
    pub fn edit(&self, range: Range<usize>, old: &str, name: &str) -> (Range<usize>, String) {
        // A mention is reported without its `./` and backslashes, which the new name keeps.
        let is_respelled = |reference: &Reference| {
            reference.role == Role::Mention
                && (old.strip_prefix("./") == Some(&reference.name) || old.contains('\\'))
        };
        let (range, text) = match &self.spelling {
            Spelling::InPlace(quoting) if self.finding.reference().is_some_and(is_respelled) => {
                let layers = usize::from(self.is_embedded) + usize::from(*quoting != Quoting::Raw);
                let old = (0..layers).fold(old.to_owned(), |old, _| unescape(&old).into());
                (range, quoting.escape(&mention::respell(&old, name)))
            }
            Spelling::InPlace(quoting) => (range, quoting.escape(name)),
            Spelling::Sum { head, last } => match (name.strip_prefix(head), &last.written) {
                (Some(rest), Some((range, quoting))) => (range.clone(), quoting.escape(rest)),
                _ => (range, format!("\"{}\"", escape(name))),
            },
            Spelling::Default(_) | Spelling::ImportSource | Spelling::Fixed => (range, escape(name)),
        };
        (range, if self.is_embedded { escape(&text) } else { text })
    }
}

/// The refusal of a span that the scan did not report.
pub(super) fn not_a_name(name: &str) -> Problem {
    unwritable(name, "the old name is not where it was", "Try again.")
}

/// The problem with a file that only stands in for its content.
pub(super) fn lfs_problem(bytes: &[u8]) -> Option<Problem> {
    let message = "the names in this file can't be read: it is a Git LFS pointer";
    bytes
        .starts_with(b"version https://git-lfs")
        .then(|| Problem::warning(Code::Unsupported, message, "Run `git lfs pull`."))
}
