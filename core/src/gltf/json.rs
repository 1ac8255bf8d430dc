//! The JSON of a glTF: parsed text that turns into editable values only where it is edited.
//!
//! Other people's JSON never goes through typed structures, which would round numbers and drop unknown members. Nor is
//! it patched as a [`Tree`](crate::json::Tree), which keeps a file's layout and revisions at a price that thousands of
//! small edits can't pay.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::text::{push_array, push_float, push_index, push_key, push_quoted};
use crate::document::Read;
use crate::json::{Json, Type, Value};
use crate::parallel;
use crate::problem::Problem;

/// An owned, editable JSON value. It is to [`JsonRef`] what `PathBuf` is to `Path`.
///
/// Make one with [`object!`] or `into`, read it through [`view`](Self::view), and edit it with [`set`](Self::set),
/// [`entry`](Self::entry) and [`items_mut`](Self::items_mut). An edit of a parsed value expands that one level, and
/// its children go on sharing the source's text.
#[derive(Clone, Default)]
pub(crate) enum JsonBuf {
    /// No value. glTF has no use for `null`, so a member that is set to this is removed.
    #[default]
    Absent,
    Bool(bool),
    Index(usize),
    /// It is written in the few digits that 32 bits need, and reads as those digits do.
    F32(f32),
    F64(f64),
    String(Box<str>),
    Array(Vec<JsonBuf>),
    Object(Vec<Member>),
    /// As it was read.
    Parsed(Json),
    Serialized(Box<Serialized>),
}

pub(crate) type Member = (Cow<'static, str>, JsonBuf);

/// A value that a fast path made as compact text. The serialiser takes it as it is. It is parsed only if it is read.
#[derive(Clone)]
pub(crate) struct Serialized {
    /// Values with commas between them.
    batch: Arc<str>,
    range: Range<usize>,
    parsed: OnceLock<Json>,
}

/// A borrowed JSON value, with the readings that glTF needs. A value of the wrong type reads as `None`, or as empty.
#[derive(Clone, Copy)]
pub(crate) enum JsonRef<'a> {
    Parsed(Value<'a>),
    Built(&'a JsonBuf),
}

/// Makes a [`JsonBuf`] object, as in `object! { "name": name, "mesh": 3 }`. A member that is `None` is left out.
macro_rules! object {
    ($($key:tt: $value:expr),* $(,)?) => {
        $crate::gltf::JsonBuf::object([$(($key, $crate::gltf::JsonBuf::from($value))),*])
    };
}
pub(crate) use object;

impl JsonBuf {
    pub fn object<const N: usize>(members: [(&'static str, Self); N]) -> Self {
        let mut present = Vec::with_capacity(N);
        for (key, value) in members {
            if !matches!(value, Self::Absent) {
                present.push((key.into(), value));
            }
        }
        Self::Object(present)
    }

    /// The value whose compact text is at `range` of `batch`.
    pub fn serialized(batch: Arc<str>, range: Range<usize>) -> Self {
        Self::Serialized(Box::new(Serialized { batch, range, parsed: OnceLock::new() }))
    }

    /// The same, unless it is an empty array or object, most of which glTF forbids.
    pub fn unless_empty(self) -> Self {
        if self.view().is_empty() { Self::Absent } else { self }
    }

    /// Parses the serialized ones among `values` in runs. If all will be read, that is far quicker than one by one.
    pub fn parse_together(values: &[Self]) {
        parallel::runs(values, |_, run| {
            let unparsed = Vec::from_iter(run.iter().filter_map(|value| match value {
                Self::Serialized(value) if value.parsed.get().is_none() => Some(value),
                _ => None,
            }));
            let mut text =
                String::with_capacity(unparsed.iter().map(|value| value.range.len() + 1).sum::<usize>() + 2);
            push_array(&mut text, &unparsed, |out, value| out.push_str(value.text()));
            // A run that nests too deep is left to be parsed value by value.
            let Ok(array) = Json::parse(text) else { return };
            for (value, item) in unparsed.into_iter().zip(array.value().items()) {
                _ = value.parsed.set(item.to_json());
            }
        });
    }

    pub fn view(&self) -> JsonRef<'_> {
        match self {
            Self::Parsed(json) => JsonRef::Parsed(json.value()),
            Self::Serialized(value) => {
                let parse = || Json::parse(value.text()).unwrap_or_else(|_| Json::null());
                JsonRef::Parsed(value.parsed.get_or_init(parse).value())
            }
            built => JsonRef::Built(built),
        }
    }

    /// The members of an object. Any other value becomes an empty object.
    pub fn members_mut(&mut self) -> &mut Vec<Member> {
        if !matches!(self, Self::Object(_)) {
            let members = self.view().members().map(|(key, value)| (key.into_owned().into(), value.into()));
            *self = Self::Object(members.collect());
        }
        let Self::Object(members) = self else { unreachable!("it was just made an object") };
        members
    }

    /// The items of an array. Any other value becomes an empty array.
    pub fn items_mut(&mut self) -> &mut Vec<Self> {
        if !matches!(self, Self::Array(_)) {
            *self = self.view().items().collect();
        }
        let Self::Array(items) = self else { unreachable!("it was just made an array") };
        items
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.view().get(key)?;
        self.members_mut().iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// A member to fill in. If there is none, it is added last.
    pub fn entry(&mut self, key: impl Into<Cow<'static, str>>) -> &mut Self {
        let (key, members) = (key.into(), self.members_mut());
        let position = members.iter().position(|(name, _)| *name == key).unwrap_or_else(|| {
            members.push((key, Self::Absent));
            members.len() - 1
        });
        &mut members[position].1
    }

    /// Sets a member in its place, or adds it last. `None` removes it.
    pub fn set(&mut self, key: &'static str, value: impl Into<Self>) {
        match value.into() {
            Self::Absent => _ = self.remove(key),
            value => *self.entry(key) = value,
        }
    }

    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl Into<Self>) -> Self {
        self.set(key, value);
        self
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        self.view().get(key)?;
        let members = self.members_mut();
        let position = members.iter().position(|(name, _)| name == key)?;
        Some(members.remove(position).1)
    }

    /// The same value in the form that the public API has. It fails only if it nests too deep.
    pub fn to_json(&self) -> Result<Json, Problem> {
        match self {
            Self::Parsed(json) => Ok(json.clone()),
            built => Json::parse(built.to_text()),
        }
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }

    /// Appends the value with no white space.
    pub fn write(&self, out: &mut String) {
        match self {
            Self::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
            Self::Index(index) => push_index(out, *index),
            Self::F32(number) if number.is_finite() => {
                out.push_str(zmij::Buffer::new().format_finite(*number));
            }
            Self::F32(_) | Self::Absent => out.push_str("null"),
            Self::F64(number) => push_float(out, *number),
            Self::String(text) => push_quoted(out, text),
            Self::Array(items) => push_array(out, items, |out, item| item.write(out)),
            Self::Object(members) => {
                out.push('{');
                for (key, value) in members {
                    push_key(out, key);
                    value.write(out);
                }
                out.push('}');
            }
            Self::Parsed(json) => JsonRef::Parsed(json.value()).write(out),
            Self::Serialized(value) => out.push_str(value.text()),
        }
    }
}

impl Serialized {
    pub(super) fn text(&self) -> &str {
        &self.batch[self.range.clone()]
    }

    /// Whether `next` comes right after it in one batch.
    pub(super) fn precedes(&self, next: &Self) -> bool {
        Arc::ptr_eq(&self.batch, &next.batch) && self.range.end + 1 == next.range.start
    }

    /// The text from this value up to and including `last`, which is itself or later in the same batch. It is not copied.
    pub(super) fn through(&self, last: &Self) -> Bytes {
        Bytes::from_owner(Arc::<[u8]>::from(self.batch.clone())).slice(self.range.start..last.range.end)
    }
}

impl<'a> JsonRef<'a> {
    /// What reads as nothing, whatever is asked of it.
    pub const ABSENT: Self = Self::Built(&JsonBuf::Absent);

    pub fn type_of(self) -> Type {
        match self {
            Self::Parsed(value) => value.type_of(),
            Self::Built(JsonBuf::Bool(_)) => Type::Bool,
            Self::Built(JsonBuf::Index(_) | JsonBuf::F32(_) | JsonBuf::F64(_)) => Type::Number,
            Self::Built(JsonBuf::String(_)) => Type::String,
            Self::Built(JsonBuf::Array(_)) => Type::Array,
            Self::Built(JsonBuf::Object(_)) => Type::Object,
            Self::Built(_) => Type::Null,
        }
    }

    /// The value in its source, unless it was built or edited.
    pub fn as_parsed(self) -> Option<Value<'a>> {
        match self {
            Self::Parsed(value) => Some(value),
            Self::Built(_) => None,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        match self {
            Self::Built(JsonBuf::Bool(value)) => Some(*value),
            _ => self.as_parsed()?.as_bool(),
        }
    }

    /// An index or a size. One too great for this machine is past the end of any list.
    pub fn as_index(self) -> Option<usize> {
        match self {
            Self::Built(JsonBuf::Index(index)) => Some(*index),
            _ => Some(self.as_parsed()?.as_u64()?.try_into().unwrap_or(usize::MAX)),
        }
    }

    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Built(JsonBuf::Index(index)) => Some(*index as f64),
            Self::Built(number @ JsonBuf::F32(_)) => number.to_text().parse().ok(),
            Self::Built(JsonBuf::F64(number)) => number.is_finite().then_some(*number),
            _ => self.as_parsed()?.as_f64(),
        }
    }

    /// An array of exactly `N` numbers.
    pub fn as_floats<const N: usize>(self) -> Option<[f64; N]> {
        match self {
            Self::Parsed(value) => Read::read(value),
            Self::Built(_) => self.items().map(Self::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok(),
        }
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Built(JsonBuf::String(text)) => Some(Cow::Borrowed(text)),
            _ => self.as_parsed()?.as_str(),
        }
    }

    /// How many items or members it has.
    pub fn len(self) -> usize {
        match self {
            Self::Parsed(value) => value.len(),
            Self::Built(JsonBuf::Array(items)) => items.len(),
            Self::Built(JsonBuf::Object(members)) => members.len(),
            Self::Built(_) => 0,
        }
    }

    pub fn is_empty(self) -> bool {
        self.entries().next().is_none()
    }

    pub fn get(self, key: &str) -> Option<Self> {
        match self {
            Self::Built(JsonBuf::Object(members)) => {
                members.iter().find(|(name, _)| name == key).map(|(_, value)| value.view())
            }
            _ => self.as_parsed()?.get(key).map(Self::Parsed),
        }
    }

    /// A member, unless it is `null`.
    pub fn field(self, key: &str) -> Option<Self> {
        self.get(key).filter(|value| value.type_of() != Type::Null)
    }

    pub fn item(self, index: usize) -> Option<Self> {
        match self {
            Self::Built(JsonBuf::Array(items)) => items.get(index).map(JsonBuf::view),
            _ => self.as_parsed()?.item(index).map(Self::Parsed),
        }
    }

    /// An object's members, or an array's items with empty keys.
    pub fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> + use<'a> {
        let (mut parsed, mut positions) = (self.as_parsed().map(Value::entries), 0..);
        std::iter::from_fn(move || match self {
            Self::Built(JsonBuf::Array(items)) => Some(("".into(), items.get(positions.next()?)?.view())),
            Self::Built(JsonBuf::Object(members)) => {
                members.get(positions.next()?).map(|(key, value)| (Cow::Borrowed(&**key), value.view()))
            }
            _ => parsed.as_mut()?.next().map(|(key, value)| (key, Self::Parsed(value))),
        })
    }

    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> + use<'a> {
        if self.type_of() == Type::Object { self } else { Self::ABSENT }.entries()
    }

    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        if self.type_of() == Type::Array { self } else { Self::ABSENT }.entries().map(|(_, item)| item)
    }

    /// A member that is an index or a size.
    pub fn index(self, key: &str) -> Option<usize> {
        self.get(key)?.as_index()
    }

    /// A member that is a number.
    pub fn number(self, key: &str) -> Option<f64> {
        self.get(key)?.as_f64()
    }

    /// A member that is an array of exactly `N` numbers.
    pub fn floats<const N: usize>(self, key: &str) -> Option<[f64; N]> {
        self.get(key)?.as_floats()
    }

    /// A member that is a string.
    pub fn text(self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.as_str()
    }

    /// The items of a member that is an array.
    pub fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).unwrap_or(Self::ABSENT).items()
    }

    /// The members of a member that is an object.
    pub fn map(self, key: &str) -> impl Iterator<Item = (Cow<'a, str>, Self)> + use<'a> {
        self.get(key).unwrap_or(Self::ABSENT).members()
    }

    /// The payload of an extension.
    pub fn extension(self, name: &str) -> Option<Self> {
        self.get("extensions")?.field(name)
    }

    /// A copy that lacks some members.
    pub fn without(self, keys: &[&str]) -> JsonBuf {
        let mut copy = JsonBuf::from(self);
        for key in keys {
            copy.remove(key);
        }
        copy
    }

    /// Appends the value with no white space.
    pub fn write(self, out: &mut String) {
        let value = match self {
            Self::Parsed(value) => value,
            Self::Built(value) => return value.write(out),
        };
        let start = out.len();
        value.write(&mut |piece| out.push_str(piece));
        // Most glTF has none to begin with.
        if out.as_bytes()[start..].iter().any(u8::is_ascii_whitespace) {
            out.truncate(start);
            out.push_str(&value.compact());
        }
    }
}

impl fmt::Display for JsonRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}

impl<'a> From<Value<'a>> for JsonRef<'a> {
    fn from(value: Value<'a>) -> Self {
        Self::Parsed(value)
    }
}

macro_rules! conversions {
    ($($value:ident: $type:ty => $json:expr,)*) => {$(
        impl From<$type> for JsonBuf {
            fn from($value: $type) -> Self {
                $json
            }
        }
    )*};
}

conversions! {
    value: bool => Self::Bool(value),
    index: usize => Self::Index(index),
    number: f32 => Self::F32(number),
    number: f64 => Self::F64(number),
    text: &str => Self::String(text.into()),
    text: String => Self::String(text.into()),
    value: Value<'_> => Self::Parsed(value.to_json()),
    value: JsonRef<'_> => match value {
        JsonRef::Parsed(value) => value.into(),
        JsonRef::Built(value) => value.clone(),
    },
}

impl<T: Into<Self>> From<Option<T>> for JsonBuf {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for JsonBuf {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for JsonBuf {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Self>> FromIterator<T> for JsonBuf {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, edit: impl FnOnce(&mut JsonBuf), after: &str) {
        let mut parsed = JsonBuf::Parsed(Json::parse(before).unwrap());
        edit(&mut parsed);
        assert_eq!(parsed.to_text(), after);
    }

    #[test]
    fn an_edit_keeps_the_order_and_the_text_of_all_else() {
        check(
            r#"{"seed": 9007199254740993, "mesh": 1, "x": [1.50, 1e400, "\u00e9", null]}"#,
            |node| node.set("mesh", 7),
            r#"{"seed":9007199254740993,"mesh":7,"x":[1.50,1e400,"\u00e9",null]}"#,
        );
        check(r#"{"a": 1, "b": null}"#, |node| node.set("a", None::<usize>), r#"{"b":null}"#);
        check("{}", |node| node.entry("children").items_mut().push(2.into()), r#"{"children":[2]}"#);
    }

    #[test]
    fn a_float_reads_as_it_is_written() {
        let numbers = [0.0, -0.0, 1.0, -2.5, 1e-7, 1e16, 0.1 + 0.2, f64::MAX, f64::NAN, f64::INFINITY];
        assert_eq!(JsonBuf::from(numbers).to_text(), serde_json::to_string(&numbers).unwrap());
        assert_eq!(JsonBuf::from(0.3f32).to_text(), "0.3");
        assert_eq!(JsonBuf::from([0.3f32]).view().as_floats(), Some([0.3]));
    }

    #[test]
    fn values_that_are_parsed_together_read_as_they_do_alone() {
        let batch = Arc::<str>::from(r#"{"mesh":1},[2],{"mesh":3}"#);
        let [first, second, third] =
            [0..10, 11..14, 15..25].map(|range| JsonBuf::serialized(batch.clone(), range));
        second.view();
        let values = [first, object! { "mesh": 7usize }, second, third];
        JsonBuf::parse_together(&values);
        assert_eq!(
            values.each_ref().map(|value| value.view().index("mesh")),
            [Some(1), Some(7), None, Some(3)]
        );
    }

    #[test]
    fn a_serialized_value_can_be_read_and_edited() {
        let mut node = JsonBuf::serialized(r#"{"mesh":1},{"mesh":2}"#.into(), 11..21);
        assert_eq!(node.view().index("mesh"), Some(2));
        node.set("name", "b");
        assert_eq!(node.to_text(), r#"{"mesh":2,"name":"b"}"#);
    }
}
