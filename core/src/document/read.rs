//! The types that accessors return.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::Shape;
use crate::hash::Digest;
use crate::json::{Pointer, Type, Value};
use crate::reference::{Pattern, ResourceId};

/// A string in a document. It is borrowed unless it holds escapes.
pub type Text<'a> = Cow<'a, str>;

/// Something that a JSON value can be read as. Only this crate implements it.
pub trait Read<'a>: Sized {
    #[doc(hidden)]
    const SHAPE: Shape;

    /// Reads `value`, if it has the right form.
    fn read(value: Value<'a>) -> Option<Self>;
}

macro_rules! read {
    ($($type:ty: $shape:expr, |$value:ident| $read:expr;)*) => {$(
        impl<'a> Read<'a> for $type {
            const SHAPE: Shape = $shape;

            fn read($value: Value<'a>) -> Option<Self> {
                $read
            }
        }
    )*};
}

read! {
    Value<'a>: Shape::Any, |value| Some(value);
    bool: Shape::Bool, |value| value.as_bool();
    f64: Shape::NUMBER, |value| value.as_f64();
    u64: Shape::Whole, |value| value.as_u64();
    Text<'a>: Shape::Text, |value| value.as_str();
    ResourceId: Shape::Uuid, |value| ResourceId::parse(&value.as_str()?);
    Digest: Shape::Sha256, |value| Digest::parse(&value.as_str()?);
    Pointer: Shape::Pointer, |value| Pointer::parse(&value.as_str()?).ok();
    Pattern: Shape::Pointer, |value| Pattern::parse(&value.as_str()?).ok();
    Color: Shape::Numbers(3, 4), |value| {
        Read::read(value).or_else(|| Read::read(value).map(|[r, g, b]: [f64; 3]| [r, g, b, 1.0])).map(Color)
    };
    Extent: Shape::Extent, |value| {
        let flat = || Read::read(value).map(|[x, z]: [f64; 2]| [x, 0.0, z]);
        Read::read(value).or_else(flat).or_else(|| value.as_f64().map(|all| [all; 3])).map(Extent)
    };
}

impl<'a, const N: usize> Read<'a> for [f64; N] {
    const SHAPE: Shape = Shape::Numbers(N, N);

    fn read(value: Value<'a>) -> Option<Self> {
        let (mut numbers, mut items) = ([0.0; N], value.items());
        for number in &mut numbers {
            *number = items.next()?.as_f64()?;
        }
        items.next().is_none().then_some(numbers)
    }
}

/// A linear colour and its alpha, which is 1 where only three numbers are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f64; 4]);

/// A full size along X, Y and Z, in metres. `[x, z]` has no height, and one number stands for all three.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent(pub [f64; 3]);

/// A list in a document. Items of the wrong form are passed over.
#[derive(Clone, Copy, Debug)]
pub struct List<'a, T>(Value<'a>, PhantomData<T>);

/// An object whose keys are the user's. Members that are `null` or of the wrong form are passed over.
#[derive(Clone, Copy, Debug)]
pub struct Map<'a, T>(Value<'a>, PhantomData<T>);

impl<'a, T: Read<'a>> List<'a, T> {
    /// The items, in order.
    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T> {
        self.0.items().filter_map(T::read)
    }

    /// One item.
    pub fn get(&self, index: usize) -> Option<T> {
        T::read(self.0.item(index)?)
    }

    /// The list as it is in the tree.
    pub fn value(&self) -> Value<'a> {
        self.0
    }
}

impl<'a, T: Read<'a>> Map<'a, T> {
    /// The members, in the order written.
    pub fn iter(&self) -> impl Iterator<Item = (Text<'a>, T)> + use<'a, T> {
        self.0
            .members()
            .filter(|(_, value)| !value.is_null())
            .filter_map(|(key, value)| Some((key, T::read(value)?)))
    }

    /// One member.
    pub fn get(&self, key: &str) -> Option<T> {
        T::read(self.0.field(key)?)
    }

    /// The object as it is in the tree.
    pub fn value(&self) -> Value<'a> {
        self.0
    }
}

impl<'a, T: Read<'a>> Read<'a> for List<'a, T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    fn read(value: Value<'a>) -> Option<Self> {
        (value.type_of() == Type::Array).then_some(Self(value, PhantomData))
    }
}

impl<'a, T: Read<'a>> Read<'a> for Map<'a, T> {
    const SHAPE: Shape = Shape::Map(&T::SHAPE);

    fn read(value: Value<'a>) -> Option<Self> {
        (value.type_of() == Type::Object).then_some(Self(value, PhantomData))
    }
}
