use std::collections::BTreeMap;
use std::ops::Range;

use super::{Base, Finding, Providers, Reference, ResourceId, Role, Scope, Subject, Syntax};
use crate::json::{Place, Tree, Value, quote};
use crate::limits::Limits;
use crate::problem::{Code, Problem};

/// Collects what a [`Provider`](super::Provider) meets in one file.
pub struct Scan<'a> {
    pub(crate) providers: &'a Providers,
    pub(crate) scope: Scope,
    pub(crate) syntax: Syntax,
    pub(crate) file_size: u64,
    /// The name of the file whose bytes are being scanned, without its folder.
    pub(crate) file_name: &'a str,
    pub(crate) limits: &'a Limits,
    /// A list of entities that the caller scans by itself.
    pub(crate) skipped: Option<Value<'a>>,
    /// A `resources` that is known not to have changed.
    pub(crate) skipped_resources: Option<Value<'a>>,
    pub(crate) found: Vec<(Finding, Value<'a>)>,
    /// For each of `found` that is only a part of a string, its index and that part of the decoded string.
    parts: BTreeMap<usize, Range<usize>>,
    /// What was met in bytes, where there is no value to point at.
    pub(crate) placed: Vec<(Finding, Place)>,
}

crate::debug_by_name!(Scan<'a>);

impl<'a> Scan<'a> {
    pub(crate) fn new(providers: &'a Providers) -> Self {
        let (scope, syntax, found, parts, placed) = Default::default();
        Self {
            providers,
            scope,
            syntax,
            file_size: 0,
            file_name: "",
            limits: &Limits::DEFAULT,
            skipped: None,
            skipped_resources: None,
            found,
            parts,
            placed,
        }
    }

    /// A scan in the same place that has met nothing yet.
    pub(crate) fn branch(&self) -> Self {
        let (found, parts, placed) = Default::default();
        Self { scope: self.scope.clone(), found, parts, placed, ..*self }
    }

    /// Takes in what a [branch](Self::branch) met.
    pub(crate) fn absorb(&mut self, branch: Self) {
        self.parts.extend(branch.parts.into_iter().map(|(index, part)| (self.found.len() + index, part)));
        self.found.extend(branch.found);
        self.placed.extend(branch.placed);
    }

    /// `value` names a file, relative to the file that holds it. `null` and `""` name nothing.
    pub fn file(&mut self, value: Value<'a>, role: Role) {
        self.file_from(value, role, Base::Document);
    }

    /// `value` names a file, relative to `base`.
    pub fn file_from(&mut self, value: Value<'a>, role: Role, base: Base) {
        if let Some(name) = self.name(value, "a file's path") {
            let reference = Reference { base, syntax: self.syntax, ..Reference::new(name, role) };
            if !(self.syntax == Syntax::Uri
                && reference.name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("data:")))
            {
                self.note(value, Finding::Reference(reference));
            }
        }
    }

    /// `value` is a key of its document's `resources`.
    pub fn alias(&mut self, value: Value<'a>) {
        self.alias_of(value, None, false);
    }

    /// `value` is its document's id.
    pub fn id(&mut self, value: Value<'a>) {
        match value.as_str().and_then(|text| ResourceId::parse(&text)) {
            Some(id) => self.note(value, Finding::Id { scope: self.scope.clone(), id }),
            None => self.problem(
                value,
                Problem::error(
                    Code::Malformed,
                    "a document's id must be a UUID",
                    "Write a new one, such as `uuidgen` prints.",
                ),
            ),
        }
    }

    /// Something is wrong with `value`. The scan fills in the file and the place.
    pub fn problem(&mut self, value: Value<'a>, problem: Problem) {
        self.note(value, Finding::Problem(problem));
    }

    /// The size of the whole file whose first bytes are being scanned.
    pub fn file_size(&self) -> u64 {
        self.file_size
    }

    /// Bytes name a file at `place`. The name can be rewritten only if the place has a span.
    pub fn file_in_bytes(&mut self, reference: Reference, place: Place) {
        let reference = Reference { read_only: place.span.is_none(), ..reference };
        self.placed.push((Finding::Reference(reference), place));
    }

    /// Something is wrong with the bytes. The scan fills in the file.
    pub fn problem_in_bytes(&mut self, problem: Problem) {
        let place = Place { position: problem.position, ..Place::default() };
        self.placed.push((Finding::Problem(problem), place));
    }

    pub(crate) fn note(&mut self, value: Value<'a>, finding: Finding) {
        self.found.push((finding, value));
    }

    /// Notes what a `part` of the decoded string `value` is. That part becomes the span of the finding's place.
    pub(crate) fn note_within(&mut self, value: Value<'a>, part: Range<usize>, finding: Finding) {
        self.parts.insert(self.found.len(), part);
        self.note(value, finding);
    }

    pub(crate) fn skips(&self, resources: Value<'_>) -> bool {
        self.skipped_resources.is_some_and(|skipped| skipped.is(resources))
    }

    /// The scope of the resource that is called `alias` here.
    pub(crate) fn scope_of(&self, alias: &str) -> Scope {
        self.scope.iter().cloned().chain([alias.to_owned()]).collect()
    }

    pub(crate) fn alias_of(&mut self, value: Value<'a>, format: Option<&'static str>, nests: bool) {
        if let Some(alias) = self.name(value, "an alias") {
            self.note(value, Finding::Alias { scope: self.scope_of(&alias), format, nests });
        }
    }

    fn name(&mut self, value: Value<'a>, what: &str) -> Option<String> {
        if value.as_str().is_none() && !value.is_null() {
            let hint = "Write a string, or narrow the provider's pattern.";
            self.problem(value, Problem::error(Code::Malformed, format!("{what} must be a string"), hint));
        }
        value.as_str().filter(|name| !name.is_empty()).map(Into::into)
    }

    /// Hands the payload of the extension `name` to its provider.
    pub(crate) fn extension(&mut self, name: &str, payload: Value<'a>) {
        if let Some(provider) = self.providers.added(&Subject::Extension(name.into())) {
            self.note(payload, Finding::Extension(name.into()));
            return provider.scan(payload, self);
        }
        let problem = Problem::error(
            Code::UnknownExtension,
            format!("nothing says which files the extension `{name}` names"),
            format!(
                "Add {{\"extension\": {}, \"files\": []}} to `providers` in scenekeep.json, with a pattern for each file it names.",
                quote(name)
            ),
        );
        self.note(payload, Finding::ShippingProblem(problem));
    }

    /// The findings for which `wanted` holds, each with its place in `tree`, which was scanned.
    pub(crate) fn into_places(self, tree: &Tree, wanted: impl Fn(&Finding) -> bool) -> Vec<(Finding, Place)> {
        let found = self.found.into_iter().enumerate().filter(|(_, (finding, _))| wanted(finding));
        let (findings, values): (Vec<_>, Vec<_>) =
            found.map(|(index, (finding, value))| ((index, finding), value)).unzip();
        let placed = findings.into_iter().zip(tree.places(&values));
        let with_span =
            |((index, finding), place)| (finding, Place { span: self.parts.get(&index).cloned(), ..place });
        placed.map(with_span).collect()
    }
}
