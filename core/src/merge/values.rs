//! Merges values and objects, and hands lists on.

use rustc_hash::FxHashMap;

use super::conflict::{Conflict, Extent};
use super::versions::{Side, Versions};
use crate::document::Document;
use crate::json::{Operation, Pointer, Type, Value, diff};
use crate::path::ProjectPath;

/// A place in the merged document, also as a person would name it.
#[derive(Clone, Default)]
pub(super) struct Position {
    pub pointer: Pointer,
    pub entity: Option<String>,
    pub field: Pointer,
}

impl Position {
    pub fn child(&self, step: impl std::fmt::Display) -> Self {
        Self {
            pointer: self.pointer.child(&step),
            entity: self.entity.clone(),
            field: self.field.child(&step),
        }
    }
}

pub(super) struct Merger<'a> {
    path: &'a ProjectPath,
    pub ours: &'a Document,
    pub winner: Side,
    /// What turns ours into the result.
    pub patch: Vec<Operation>,
    pub conflicts: Vec<Conflict>,
}

/// What becomes of a member or an item that at least one side does not have. `None` is a conflict.
pub(super) fn merge_presence<'v>(versions: Versions<Option<Value<'v>>>) -> Option<Option<Value<'v>>> {
    let Versions { base, ours, theirs } = versions;
    if base == theirs || ours == theirs { Some(ours) } else { (base == ours).then_some(theirs) }
}

impl<'a> Merger<'a> {
    pub fn run(
        path: &'a ProjectPath,
        base: Option<&Document>,
        ours: &'a Document,
        theirs: &Document,
        winner: Side,
    ) -> Self {
        let mut merger = Self { path, ours, winner, patch: Vec::new(), conflicts: Vec::new() };
        merger.value(&Position::default(), base.map(Document::value), ours.value(), theirs.value());
        merger
    }

    /// Notes a conflict, and returns the winner's value.
    pub fn conflict<'v>(
        &mut self,
        at: &Position,
        versions: Versions<Option<Value<'v>>>,
        extent: Extent,
    ) -> Option<Value<'v>> {
        let (Position { pointer, entity, field }, path) = (at.clone(), self.path.clone());
        let Versions { base, ours, theirs } = versions.map(|value| value.map(Value::to_json));
        self.conflicts.push(Conflict { path, pointer, entity, field, base, ours, theirs, extent });
        if self.winner == Side::Ours { versions.ours } else { versions.theirs }
    }

    pub fn value(&mut self, at: &Position, base: Option<Value<'_>>, ours: Value<'_>, theirs: Value<'_>) {
        if base == Some(theirs) || ours == theirs {
            return;
        }
        let kind = Some(ours.type_of()).filter(|kind| *kind == theirs.type_of());
        let like = base.filter(|base| Some(base.type_of()) == kind);
        match kind {
            Some(Type::Object) => return self.object(at, like, ours, theirs),
            Some(Type::Array) if self.list(at, like, ours, theirs).is_some() => return,
            _ => {}
        }
        if let (Some(Type::Array), Some(base)) = (kind, like)
            && base != ours
            && self.sequence(at, Versions { base, ours, theirs }).is_some()
        {
            return;
        }
        let versions = Versions { base, ours: Some(ours), theirs: Some(theirs) };
        if base == Some(ours)
            || self.conflict(at, versions, Extent::Value).is_some_and(|chosen| chosen.is(theirs))
        {
            self.take(at, ours, theirs);
        }
    }

    pub fn take(&mut self, at: &Position, ours: Value<'_>, theirs: Value<'_>) {
        self.patch.extend(diff(ours, theirs).into_iter().map(|step| step.under(&at.pointer)));
    }

    fn object(&mut self, at: &Position, base: Option<Value<'_>>, ours: Value<'_>, theirs: Value<'_>) {
        let members = Versions { base, ours: Some(ours), theirs: Some(theirs) }
            .map(|object| object.into_iter().flat_map(Value::members).collect::<FxHashMap<_, _>>());
        let new = theirs.members().filter(|(key, _)| !members.ours.contains_key(key));
        // Additions go first: an object that is emptied on the way would lose its layout.
        for (key, _) in new.chain(ours.members()) {
            let Versions { base, ours, theirs } = &members;
            let versions = Versions { base, ours, theirs }.map(|side| side.get(&key).copied());
            if versions.base == versions.theirs {
                continue;
            }
            let at = at.child(&key);
            if let (Some(ours), Some(theirs)) = (versions.ours, versions.theirs) {
                self.value(&at, versions.base, ours, theirs);
                continue;
            }
            match (
                versions.ours,
                merge_presence(versions).unwrap_or_else(|| self.conflict(&at, versions, Extent::Value)),
            ) {
                (None, Some(value)) => {
                    self.patch.push(Operation::Add { path: at.pointer, value: value.to_json() })
                }
                (Some(_), None) => self.patch.push(Operation::Remove { path: at.pointer }),
                _ => {}
            }
        }
    }
}
