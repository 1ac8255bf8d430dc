//! What the readers of Godot's formats find, and how each name is spelled where it stands.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::literal::{Literal, Quoting};
use super::value::{escape, unescape};
use crate::json::{Place, lfs_pointer};
use crate::mention;
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, Reference, Role, Scan, Syntax, Uid, unwritable};

/// A string that is part of a sum.
#[derive(Clone, Debug, Default)]
pub(super) struct Operand {
    pub text: String,
    /// Its content, which may be in the declaration of a constant.
    pub range: Range<usize>,
    pub quoting: Quoting,
}

/// The new name for each range of the text that gets one.
pub(super) type NewNames<'a> = FxHashMap<Range<usize>, &'a str>;

/// How a new name takes the place of an old one.
#[derive(Clone, Debug)]
pub(super) enum Spelling {
    /// It is written over the old one.
    InPlace(Quoting),
    /// The old one is a sum of strings. The last changes if that is enough, and otherwise one string replaces the sum.
    Sum(Vec<Operand>),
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
        self.mentions_after("", literal);
    }

    /// The same for a string whose opening quote ends `code`, which may show that a name is in some other folder.
    pub fn mentions_after(&mut self, code: &str, literal: &Literal<'_>) {
        if memchr::memchr2(b'.', b'/', literal.text.as_bytes()).is_none() {
            return;
        }
        for (range, reference) in mention::in_string_after(code, &literal.text) {
            let finding = Finding::Reference(Reference { syntax: Syntax::Godot, ..reference });
            self.push(finding, Some(literal.locate(range)), Spelling::InPlace(literal.quoting));
        }
    }

    /// The string is code, which `read` reads.
    pub fn embedded(&mut self, code: &Literal<'_>, read: fn(&str, &mut Self)) {
        let first = self.found.len();
        read(&code.text, self);
        let mut inner = self.found.split_off(first);
        // The file around it has reported any conflict, with the right line.
        inner.retain(|found| !matches!(found.finding, Finding::Problem(_)));
        for mut found in inner {
            found.range = found.range.take().map(|range| code.locate(range));
            found.is_embedded = code.quoting != Quoting::Raw;
            if let Spelling::Sum(operands) = &mut found.spelling {
                operands.iter_mut().for_each(|operand| operand.range = code.locate(operand.range.clone()));
            }
            self.found.push(found);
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

    /// Returns the range to replace and its new text, so that it has its new name. `range` is its own, and holds `old`.
    pub fn edit(&self, range: Range<usize>, old: &str, new_names: &NewNames<'_>) -> (Range<usize>, String) {
        let name = new_names[&range];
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
            Spelling::Sum(operands) => edit_sum(operands, range, new_names),
            Spelling::Default(_) | Spelling::ImportSource | Spelling::Fixed => (range, escape(name)),
        };
        (range, if self.is_embedded { escape(&text) } else { text })
    }
}

fn edit_sum(operands: &[Operand], range: Range<usize>, new_names: &NewNames<'_>) -> (Range<usize>, String) {
    // The constants that it builds on may get new values at the same time.
    let value = |operands: &[Operand]| {
        String::from_iter(
            operands.iter().map(|operand| *new_names.get(&operand.range).unwrap_or(&&*operand.text)),
        )
    };
    let name = new_names[&range];
    if value(operands) == name {
        return (range.start..range.start, String::new());
    }
    if let Some((last, head)) = operands.split_last()
        && range.contains(&last.range.start)
        && let Some(rest) = name.strip_prefix(&value(head))
        && (rest.starts_with('/') || value(head).ends_with('/'))
    {
        return (last.range.clone(), last.quoting.escape(rest));
    }
    (range, format!("\"{}\"", escape(name)))
}

/// The refusal of a span that the scan did not report.
pub(super) fn not_a_name(name: &str) -> Problem {
    unwritable(name, "the old name is not where it was", "Try again.")
}

/// The problem with a file that only stands in for its content.
pub(super) fn lfs_problem(bytes: &[u8]) -> Option<Problem> {
    let message = "the names in this file can't be read: it is a Git LFS pointer";
    lfs_pointer(bytes).map(|pointer| Problem::warning(Code::Unsupported, message, &pointer.hint))
}
