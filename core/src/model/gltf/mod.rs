//! glTF and GLB.

pub(crate) mod accessor;
pub(crate) mod binary;
mod check;
pub(crate) mod container;
mod data;
pub(crate) mod forest;
pub(crate) mod links;
pub(crate) mod optics;
mod provider;
pub(crate) mod template;

use crate::json::Value;
pub(crate) use check::Checked;
pub(super) use data::read;
pub(super) use provider::scan;
pub(crate) use provider::{each_extension, is_known};

/// What our files give as `asset.generator`. It has no version, so that a new release writes the same bytes.
pub(crate) const GENERATOR: &str = "Scenekeep";

/// The two names under which a buffer view may be compressed.
pub(crate) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The readings that glTF's JSON needs at every step.
pub(crate) trait Fields<'a>: Copy {
    /// A member that is an index or a size.
    fn index(self, key: &str) -> Option<usize>;
    /// The items of a member that is a list.
    fn list(self, key: &str) -> impl Iterator<Item = Value<'a>>;
    /// The payload of an extension.
    fn extension(self, name: &str) -> Option<Value<'a>>;
    /// A member that is a string.
    fn text(self, key: &str) -> Option<std::borrow::Cow<'a, str>>;
    /// A member that is a number.
    fn number(self, key: &str) -> Option<f64>;
}

/// `value` as an index. One too great for this machine is past the end of any list.
pub(crate) fn as_index(value: Value<'_>) -> Option<usize> {
    value.as_u64().map(|it| it.try_into().unwrap_or(usize::MAX))
}

impl<'a> Fields<'a> for Value<'a> {
    fn index(self, key: &str) -> Option<usize> {
        as_index(self.get(key)?)
    }

    fn list(self, key: &str) -> impl Iterator<Item = Value<'a>> {
        self.get(key).into_iter().flat_map(Value::items)
    }

    fn extension(self, name: &str) -> Option<Value<'a>> {
        self.get("extensions")?.field(name)
    }

    fn text(self, key: &str) -> Option<std::borrow::Cow<'a, str>> {
        self.get(key)?.as_str()
    }

    fn number(self, key: &str) -> Option<f64> {
        self.get(key)?.as_f64()
    }
}
