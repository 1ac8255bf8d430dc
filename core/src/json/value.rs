use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::container::Container;
use super::number::Decimal;
use super::source::{Source, Token};
use super::{Pointer, parse, pointer, string};
use crate::problem::Problem;

/// The six types of JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are JSON's own")]
pub enum Type {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// An owned JSON value. Cloning it shares its text. Read it through [`Json::value`].
///
/// ```
/// use scenekeep_core::json::Json;
///
/// let fare = Json::parse(r#"{"licence": 9007199254740993}"#)?;
/// assert_eq!(fare.value().get("licence").unwrap().as_u64(), Some(9007199254740993));
/// assert_eq!(Json::new(&[1.0, 2.5])?, Json::parse("[1, 2.5]")?);
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
#[derive(Clone)]
pub struct Json(pub(super) Node);

#[derive(Clone)]
pub(super) enum Node {
    Parsed(Arc<Source>, u32),
    Edited(Arc<Container>),
}

/// A borrowed JSON value. Two are equal when they mean the same, whatever their layout or key order.
#[derive(Clone, Copy)]
pub struct Value<'a>(pub(super) NodeRef<'a>);

#[derive(Clone, Copy)]
pub(super) enum NodeRef<'a> {
    Parsed(&'a Arc<Source>, u32),
    Edited(&'a Arc<Container>),
}

impl Json {
    /// Parses one value.
    pub fn parse(text: impl Into<String>) -> Result<Self, Problem> {
        Ok(Self(Node::Parsed(Arc::new(parse::parse(text.into())?), 0)))
    }

    /// The JSON form of anything that serde can write.
    pub fn new(value: &(impl serde::Serialize + ?Sized)) -> Result<Self, Problem> {
        Self::parse(serde_json::to_string(value).map_err(|error| {
            Problem::error(
                crate::problem::Code::Malformed,
                error.to_string(),
                "Pass a value that JSON can hold.",
            )
        })?)
    }

    /// A string.
    pub fn string(text: &str) -> Self {
        Self::parse(string::quote(text)).unwrap_or_else(|_| Self::null())
    }

    /// `null`.
    pub fn null() -> Self {
        Self::parse("null").expect("null is JSON")
    }

    /// An array of values. It fails only if it would nest too deep.
    pub fn array<'a>(items: impl IntoIterator<Item = Value<'a>>) -> Result<Self, Problem> {
        let items: Vec<_> = items.into_iter().map(Value::compact).collect();
        Self::parse(format!("[{}]", items.join(",")))
    }

    /// An object. It fails if a key is repeated or it would nest too deep.
    pub fn object<'a>(
        members: impl IntoIterator<Item = (impl AsRef<str>, Value<'a>)>,
    ) -> Result<Self, Problem> {
        let member = |key: &str, value: Value<'_>| format!("{}:{}", string::quote(key), value.compact());
        let members: Vec<_> = members.into_iter().map(|(key, value)| member(key.as_ref(), value)).collect();
        Self::parse(format!("{{{}}}", members.join(",")))
    }

    /// Borrows the value.
    pub fn value(&self) -> Value<'_> {
        Value(match &self.0 {
            Node::Parsed(source, token) => NodeRef::Parsed(source, *token),
            Node::Edited(container) => NodeRef::Edited(container),
        })
    }
}

impl<'a> Value<'a> {
    #[inline(always)]
    fn first_byte(self) -> u8 {
        match self.0 {
            NodeRef::Parsed(source, token) => source.first_byte(token),
            NodeRef::Edited(container) => container.source.first_byte(container.token),
        }
    }

    /// Which type of value this is.
    #[inline(always)]
    pub fn type_of(self) -> Type {
        match self.first_byte() {
            b'n' => Type::Null,
            b't' | b'f' => Type::Bool,
            b'"' => Type::String,
            b'[' => Type::Array,
            b'{' => Type::Object,
            _ => Type::Number,
        }
    }

    /// Whether this is `null`.
    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.first_byte() == b'n'
    }

    /// The boolean, if this is one.
    pub fn as_bool(self) -> Option<bool> {
        (self.type_of() == Type::Bool).then(|| self.first_byte() == b't')
    }

    /// The number exactly as it is written, if this is one.
    #[inline]
    pub fn as_number(self) -> Option<&'a str> {
        match self.0 {
            NodeRef::Parsed(source, token) if self.type_of() == Type::Number => Some(source.text_of(token)),
            _ => None,
        }
    }

    /// The nearest `f64`, if this is a number within its range.
    pub fn as_f64(self) -> Option<f64> {
        match self.as_number()? {
            text if let [digit] = text.as_bytes() => Some(f64::from(digit - b'0')),
            text => text.parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }

    /// Whether [`Self::as_f64`] returns a number. A short one with no exponent can't overflow, so few are converted.
    pub(crate) fn is_finite(self) -> bool {
        let NodeRef::Parsed(source, token) = self.0 else { return false };
        let Token { start, end, link } = source.tape[token as usize];
        self.type_of() == Type::Number && (link == 0 && end - start < 300 || self.as_f64().is_some())
    }

    /// The number, if it is whole and fits. `1.0` and `1e3` are whole.
    pub fn as_u64(self) -> Option<u64> {
        let text = self.as_number()?;
        text.parse().ok().or_else(|| Decimal::new(text).whole()?.try_into().ok())
    }

    /// The number, if it is whole and fits.
    pub fn as_i64(self) -> Option<i64> {
        Decimal::new(self.as_number()?).whole()?.try_into().ok()
    }

    /// The string, if this is one. It is borrowed unless it holds escapes.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        match self.0 {
            NodeRef::Parsed(source, token) if source.first_byte(token) == b'"' => Some(source.string(token)),
            _ => None,
        }
    }

    /// How many items or members this holds.
    pub fn len(self) -> usize {
        match self.0 {
            NodeRef::Parsed(source, token) => source.len(token),
            NodeRef::Edited(container) => container.entries.len,
        }
    }

    /// Whether this holds no items or members.
    pub fn is_empty(self) -> bool {
        self.entries().next().is_none()
    }

    /// An object's member.
    pub fn get(self, key: &str) -> Option<Self> {
        match self.0 {
            NodeRef::Parsed(source, token) => Some(Self(NodeRef::Parsed(source, source.member(token, key)?))),
            NodeRef::Edited(container) => Some(container.get(container.find(key)?).1),
        }
    }

    /// The index of an object's member.
    pub(super) fn position(self, key: &str) -> Option<usize> {
        match self.0 {
            NodeRef::Parsed(source, token) => source.member_index(token, key),
            NodeRef::Edited(container) => container.find(key),
        }
    }

    /// An object's member, unless it is `null`, which counts as absent.
    pub fn field(self, key: &str) -> Option<Self> {
        self.get(key).filter(|value| !value.is_null())
    }

    /// An array's item, in constant time.
    pub fn item(self, index: usize) -> Option<Self> {
        (self.type_of() == Type::Array && index < self.len()).then(|| match self.0 {
            NodeRef::Parsed(source, token) => Self(NodeRef::Parsed(source, source.entry(token, index))),
            NodeRef::Edited(container) => container.get(index).1,
        })
    }

    /// The member or item that one step of a pointer names.
    pub fn step(self, step: &str) -> Option<Self> {
        if self.type_of() == Type::Array { self.item(pointer::index(step)?) } else { self.get(step) }
    }

    /// The value that `pointer` names, starting here.
    pub fn at(self, pointer: &Pointer) -> Option<Self> {
        pointer.steps().iter().try_fold(self, |value, step| value.step(step))
    }

    #[inline(always)]
    pub(super) fn parsed_entry(source: &'a Arc<Source>, first: u32, keyed: bool) -> (Cow<'a, str>, Self) {
        let key = if keyed { source.string(first) } else { Cow::Borrowed("") };
        (key, Self(NodeRef::Parsed(source, first + u32::from(keyed))))
    }

    /// An owned value that shares this one's text.
    pub fn to_json(self) -> Json {
        Json(match self.0 {
            NodeRef::Parsed(source, token) => Node::Parsed(source.clone(), token),
            NodeRef::Edited(container) => Node::Edited(container.clone()),
        })
    }

    /// Whether both are the very same node, which two revisions share. It takes constant time.
    pub(crate) fn is(self, other: Value<'_>) -> bool {
        self.identity() == other.identity()
    }

    pub(super) fn identity(self) -> (usize, u32) {
        match self.0 {
            NodeRef::Parsed(source, token) => (Arc::as_ptr(source).addr(), token),
            NodeRef::Edited(container) => (Arc::as_ptr(container).addr(), 0),
        }
    }

    /// The length of the value's text, as it is laid out in its document.
    pub(crate) fn text_len(self) -> u64 {
        let mut length = 0;
        self.write(&mut |piece| length += piece.len() as u64);
        length
    }

    /// Passes the value's text, as it is laid out in its document, to `out` in pieces.
    pub(crate) fn write(self, out: &mut dyn FnMut(&'a str)) {
        match self.0 {
            NodeRef::Parsed(source, token) => out(source.text_of(token)),
            NodeRef::Edited(container) => container.write(out),
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.compact())
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}
