//! What a value must look like.

use super::{Kind, Walk};
use crate::json::Value;
use crate::reference::Role;

/// The form of a field's value.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "it is public only because `Read` names it, and can't be named from outside")]
pub enum Shape {
    Any,
    Object,
    /// An object of the game's own, whose strings may mention files.
    Settings,
    Bool,
    Number {
        min: f64,
        max: f64,
    },
    Whole,
    Text,
    Uuid,
    Sha256,
    Pointer,
    Choice(&'static [&'static str]),
    /// A list of this many numbers at least and at most.
    Numbers(usize, usize),
    Extent,
    File(Role),
    Alias(Kind),
    /// An alias whose target becomes part of its user.
    Nested(Kind),
    List(&'static Shape),
    Map(&'static Shape),
    /// An object with these keys and no others.
    Keyed(&'static [&'static str], &'static Shape),
    Record(fn() -> Record),
    /// A JSON Merge Patch of something: nothing in it is required.
    Patch(&'static Shape),
    Entities,
}

crate::debug_by_name!(Shape);

impl Shape {
    pub(crate) const NUMBER: Self = Self::Number { min: f64::NEG_INFINITY, max: f64::INFINITY };
    pub(crate) const NOT_NEGATIVE: Self = Self::Number { min: 0.0, max: f64::INFINITY };
    pub(crate) const FRACTION: Self = Self::Number { min: 0.0, max: 1.0 };
}

/// An object with known fields.
#[derive(Clone, Copy)]
pub struct Record {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) fields: &'static [Field],
    pub(crate) unknown: Unknown,
    /// What can't be said field by field.
    pub(crate) rule: for<'a> fn(Value<'a>, &mut Walk<'_, 'a>),
}

crate::debug_by_name!(Record);

pub(crate) struct Field {
    pub key: &'static str,
    pub doc: &'static str,
    pub shape: Shape,
    pub required: bool,
}

/// What becomes of a key that a record does not know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unknown {
    Keep,
    Warn,
    Refuse,
}
