//! Walks a value beside its shape, reporting every problem and every reference.

use std::fmt;

use super::{Extent, Read, Record, Shape, Unknown, hierarchy};
use crate::hash::Digest;
use crate::json::{Pointer, Tree, Type, Value, is_same_key};
use crate::mention;
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Finding, Providers, ResourceId, Scan};

/// A walk in progress.
pub struct Walk<'s, 'a> {
    pub(crate) scan: &'s mut Scan<'a>,
    /// Inside a merge patch, where what is absent comes from the thing patched.
    pub(crate) partial: bool,
}

/// What a message calls a value. It is worded only if there is a problem.
#[derive(Clone, Copy)]
enum Label<'k> {
    /// A key, or some words.
    Whole(&'k str),
    Item(&'k Label<'k>),
    Entry(&'k Label<'k>),
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(words) if words.contains(' ') => f.write_str(words),
            Self::Whole(key) => write!(f, "`{key}`"),
            Self::Item(list) => write!(f, "an item of {list}"),
            Self::Entry(map) => write!(f, "an entry of {map}"),
        }
    }
}

pub(crate) fn malformed(message: impl Into<String>, hint: impl Into<String>) -> Problem {
    Problem::error(Code::Malformed, message, hint)
}

/// Every problem of a file whose references are not followed, such as a plan or an edit.
pub(crate) fn problems_in(tree: &Tree, shape: &Shape) -> Vec<Problem> {
    let providers = Providers::none();
    let mut scan = Scan::new(&providers);
    Walk::new(&mut scan).check(shape, tree.root(), "the file");
    let problems =
        scan.into_places(tree, |_| true).into_iter().filter_map(|(finding, place)| match finding {
            Finding::Problem(problem) => Some(place.mark(problem)),
            _ => None,
        });
    problems.collect()
}

impl<'s, 'a> Walk<'s, 'a> {
    pub(crate) fn new(scan: &'s mut Scan<'a>) -> Self {
        Self { scan, partial: false }
    }

    pub(crate) fn malformed(
        &mut self,
        value: Value<'a>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.scan.problem(value, malformed(message, hint));
    }

    /// Checks `value`, which belongs to the field `key`.
    pub(crate) fn check(&mut self, shape: &Shape, value: Value<'a>, key: &str) {
        self.check_as(shape, value, Label::Whole(key));
    }

    fn check_as(&mut self, shape: &Shape, value: Value<'a>, label: Label<'_>) {
        if !fits(shape, value) {
            let message = format!("{label} must be {}, but it is {}", wanted(shape), found(value));
            return self.malformed(value, message, format!("Write {}.", wanted(shape)));
        }
        match shape {
            Shape::Settings => mention::scan_value(value, self.scan),
            Shape::File(role) => self.scan.file(value, *role),
            Shape::Alias(kind) => self.scan.alias_of(value, Some(kind.format()), false),
            Shape::Nested(kind) => self.scan.alias_of(value, Some(kind.format()), true),
            Shape::List(item) => {
                value.items().for_each(|entry| self.check_as(item, entry, Label::Item(&label)))
            }
            Shape::Map(_) if self.scan.skips(value) => {}
            Shape::Map(member) | Shape::Keyed(_, member) => {
                for (name, entry) in value.members().filter(|(_, entry)| !entry.is_null()) {
                    match shape {
                        Shape::Keyed(keys, _) if !keys.contains(&&*name) => {
                            self.unknown(Severity::Warning, &name, entry, keys.iter().copied());
                        }
                        _ => self.check_as(member, entry, Label::Entry(&label)),
                    }
                }
            }
            Shape::Record(record) => self.record(&record(), value),
            Shape::Patch(inner) => Walk { scan: self.scan, partial: true }.check_as(inner, value, label),
            Shape::Entities if self.scan.skipped.is_some_and(|skipped| skipped.is(value)) => {}
            Shape::Entities => drop(hierarchy::scan_entities(value, self.scan)),
            _ => {}
        }
    }

    fn record(&mut self, record: &Record, value: Value<'a>) {
        for (key, member) in value.members() {
            let keys = record.fields.iter().map(|field| field.key);
            match record.fields.iter().find(|field| is_same_key(field.key.as_bytes(), key.as_bytes())) {
                Some(_) if member.is_null() => {}
                Some(field) => self.check(&field.shape, member, field.key),
                None if key == "$schema" => {}
                None if record.unknown == Unknown::Keep => {
                    if let Some(meant) =
                        keys.into_iter().find(|known| is_slip(&key, known) && value.get(known).is_none())
                    {
                        let message = format!("`{key}` is kept, but means nothing to Scenekeep");
                        let hint = format!("Did you mean `{meant}`?");
                        self.scan.problem(member, malformed(message, hint).as_a(Severity::Note));
                    }
                }
                None if record.unknown == Unknown::Warn => {
                    self.unknown(Severity::Warning, &key, member, keys)
                }
                None => self.unknown(Severity::Error, &key, member, keys),
            }
        }
        for field in record.fields.iter().filter(|field| field.required) {
            if !self.partial && value.field(field.key).is_none() {
                let hint = format!("Add `{}`, which is {}.", field.key, wanted(&field.shape));
                self.malformed(value, format!("`{}` is missing", field.key), hint);
            }
        }
        (record.rule)(value, self);
    }

    fn unknown<'k>(
        &mut self,
        severity: Severity,
        key: &str,
        value: Value<'a>,
        known: impl Iterator<Item = &'k str>,
    ) {
        let known: Vec<_> = known.collect();
        let hint = match crate::problem::nearest(key, known.iter().copied()) {
            Some(near) => format!("Did you mean `{near}`?"),
            None => format!("The keys here are {}.", quoted(known.into_iter(), "and")),
        };
        self.scan.problem(value, malformed(format!("`{key}` is not a known key"), hint).as_a(severity));
    }
}

fn fits(shape: &Shape, value: Value<'_>) -> bool {
    match shape {
        Shape::Any => true,
        Shape::Bool => value.as_bool().is_some(),
        Shape::Number { min, max } => value.as_f64().is_some_and(|number| (*min..=*max).contains(&number)),
        Shape::Whole => value.as_u64().is_some(),
        Shape::Text | Shape::File(_) | Shape::Alias(_) | Shape::Nested(_) => value.type_of() == Type::String,
        Shape::Uuid => ResourceId::read(value).is_some(),
        Shape::Sha256 => Digest::read(value).is_some(),
        Shape::Pointer => Pointer::read(value).is_some(),
        Shape::Choice(choices) => value.as_str().is_some_and(|text| choices.contains(&&*text)),
        Shape::Numbers(least, most) => {
            let count = value.items().try_fold(0, |count, item| item.is_finite().then_some(count + 1));
            value.type_of() == Type::Array && count.is_some_and(|count| (*least..=*most).contains(&count))
        }
        Shape::Extent => Extent::read(value).is_some_and(|Extent(size)| size.iter().all(|side| *side >= 0.0)),
        Shape::List(_) | Shape::Entities => value.type_of() == Type::Array,
        Shape::Object
        | Shape::Settings
        | Shape::Map(_)
        | Shape::Keyed(..)
        | Shape::Record(_)
        | Shape::Patch(_) => value.type_of() == Type::Object,
    }
}

fn quoted<'k>(words: impl Iterator<Item = &'k str>, joint: &str) -> String {
    let mut words: Vec<_> = words.map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {joint} {last}", words.join(", ")) }
}

fn wanted(shape: &Shape) -> String {
    match shape {
        Shape::Any => "any value".into(),
        Shape::Bool => "true or false".into(),
        Shape::Number { min, max } if max.is_finite() => format!("a number from {min} to {max}"),
        Shape::Number { min, .. } if min.is_finite() => format!("a number of at least {min}"),
        Shape::Number { .. } => "a number".into(),
        Shape::Whole => "a whole number of at least 0".into(),
        Shape::Text => "a string".into(),
        Shape::Uuid => "a UUID, such as `uuidgen` prints".into(),
        Shape::Sha256 => "a SHA-256 in 64 hexadecimal digits".into(),
        Shape::Pointer => "a JSON Pointer, such as `/values/roughness`".into(),
        Shape::Choice(choices) => quoted(choices.iter().copied(), "or"),
        Shape::Numbers(least, most) if least == most => format!("a list of {least} numbers"),
        Shape::Numbers(least, most) => format!("a list of {least} or {most} numbers"),
        Shape::Extent => "a size such as [1, 2, 1], with no negative side".into(),
        Shape::File(_) => "a file's path".into(),
        Shape::Alias(kind) | Shape::Nested(kind) => format!("the alias of a {} in `resources`", kind.name()),
        Shape::List(_) | Shape::Entities => "a list".into(),
        Shape::Object
        | Shape::Settings
        | Shape::Map(_)
        | Shape::Keyed(..)
        | Shape::Record(_)
        | Shape::Patch(_) => "an object".into(),
    }
}

fn found(value: Value<'_>) -> String {
    match value.type_of() {
        Type::Object => "an object".into(),
        Type::Array if value.len() > 6 => format!("a list of {} items", value.len()),
        _ => {
            let text = value.compact();
            text.char_indices().nth(48).map_or_else(|| text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
        }
    }
}

/// Whether an engine's own key is more likely one of ours with a slip of the finger. A plural is a word of its own.
fn is_slip(key: &str, known: &str) -> bool {
    known.len() >= 5
        && key.len().abs_diff(known.len()) <= 1
        && key.as_bytes()[0].eq_ignore_ascii_case(&known.as_bytes()[0])
        && !key.starts_with(known)
        && !known.starts_with(key)
        && strsim::osa_distance(key, known) == 1
}
