//! The declarations from which accessors, validation, references and schemas all come.
//!
//! Plans and edits are declared so too, because a serde reader stops at the first error. Serde is for what only machines touch.

/// Declares a view of an object.
///
/// A field is `accessor "key" [required]: Type [= Shape]`, and its shape defaults to its type's. After the name may
/// come `unknown Warn` or `unknown Refuse`, and `rule f` for checks that span fields.
macro_rules! view {
    (@or $default:expr;) => { $default };
    (@or $default:expr; $given:expr) => { $given };
    // Only schemas show these, and a browser would download them all.
    (@doc $($line:literal)+) => { if cfg!(target_family = "wasm") { "" } else { concat!($($line),+) } };
    (@required required) => { true };
    (@required) => { false };
    ($(
        $(#[doc = $doc:literal])+
        $vis:vis struct $name:ident $(, unknown $unknown:ident)? $(, rule $rule:path)? {
            $($(#[doc = $field_doc:literal])+ $accessor:ident $key:literal $($required:ident)?: $type:ty $(= $shape:expr)?,)*
        }
    )*) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug)]
        $vis struct $name<'a>($crate::json::Value<'a>);

        #[allow(dead_code, reason = "a view that the crate keeps to itself may leave fields to validation alone")]
        impl<'a> $name<'a> {
            const FIELDS: &'static [$crate::document::Field] = &[$($crate::document::Field {
                key: $key,
                doc: $crate::document::view!(@doc $($field_doc)+),
                shape: $crate::document::view!(@or <$type as $crate::document::Read<'a>>::SHAPE; $($shape)?),
                required: $crate::document::view!(@required $($required)?),
            }),*];

            /// Views `value`. If it is not an object, every field is absent.
            pub fn new(value: $crate::json::Value<'a>) -> Self {
                Self(value)
            }

            /// The object as it is in the tree, unknown fields included.
            pub fn value(self) -> $crate::json::Value<'a> {
                self.0
            }

            $(
                $(#[doc = $field_doc])+
                pub fn $accessor(self) -> Option<$type> {
                    $crate::document::Read::read(self.0.field($key)?)
                }
            )*
        }

        impl<'a> $crate::document::Read<'a> for $name<'a> {
            const SHAPE: $crate::document::Shape = $crate::document::Shape::Record(|| $crate::document::Record {
                name: stringify!($name),
                doc: $crate::document::view!(@doc $($doc)+),
                fields: $name::FIELDS,
                unknown: $crate::document::view!(@or $crate::document::Unknown::Keep; $($crate::document::Unknown::$unknown)?),
                rule: $crate::document::view!(@or |_, _| {}; $($rule)?),
            });

            fn read(value: $crate::json::Value<'a>) -> Option<Self> {
                (value.type_of() == $crate::json::Type::Object).then_some(Self(value))
            }
        }
    )*};
}

/// Declares an enum that is written as one of a few strings.
macro_rules! choice {
    ($($(#[doc = $doc:literal])+ $vis:vis enum $name:ident { $($variant:ident $text:literal),* $(,)? })*) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        $vis enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        #[allow(dead_code, reason = "a choice that the crate keeps to itself may only be read")]
        impl $name {
            /// The value as it is written.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl<'a> $crate::document::Read<'a> for $name {
            const SHAPE: $crate::document::Shape = $crate::document::Shape::Choice(&[$($text),*]);

            fn read(value: $crate::json::Value<'a>) -> Option<Self> {
                match &*value.as_str()? {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    )*};
}

pub(crate) use {choice, view};
