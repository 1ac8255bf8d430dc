//! Going through an array or an object.

use std::borrow::Cow;

use super::value::NodeRef;
use super::{Type, Value};

/// The values in a container, or with `KEYED` those and their keys.
struct Entries<'a, const KEYED: bool> {
    container: NodeRef<'a>,
    is_object: bool,
    /// Tokens of a parsed container, and indices of an edited one.
    next: u32,
    end: u32,
}

impl<'a, const KEYED: bool> Entries<'a, KEYED> {
    /// There are none unless `value` is of the type `only`, if that is given.
    #[inline(always)]
    fn of(value: Value<'a>, only: Option<Type>) -> Self {
        let (next, end) = match value.0 {
            NodeRef::Parsed(source, token) => (token + 1, source.after(token)),
            NodeRef::Edited(container) => (0, container.entries.len as u32),
        };
        let found = value.type_of();
        let end = if only.is_none() || only == Some(found) { end } else { 0 };
        Self { container: value.0, is_object: found == Type::Object, next, end }
    }

    /// Where the next entry is.
    #[inline(always)]
    fn step(&mut self) -> Option<u32> {
        let at = self.next;
        if at >= self.end {
            return None;
        }
        self.next = match self.container {
            NodeRef::Parsed(source, _) => source.next_entry(at, self.is_object),
            NodeRef::Edited(_) => at + 1,
        };
        Some(at)
    }
}

impl<'a> Iterator for Entries<'a, false> {
    type Item = Value<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let at = self.step()?;
        Some(match self.container {
            NodeRef::Parsed(source, _) => Value(NodeRef::Parsed(source, at + u32::from(self.is_object))),
            NodeRef::Edited(container) => container.get(at as usize).1,
        })
    }
}

impl<'a> Iterator for Entries<'a, true> {
    type Item = (Cow<'a, str>, Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let at = self.step()?;
        Some(match self.container {
            NodeRef::Parsed(source, _) => Value::parsed_entry(source, at, self.is_object),
            NodeRef::Edited(container) => container.get(at as usize),
        })
    }
}

impl<'a> Value<'a> {
    /// An array's items. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        Entries::<false>::of(self, Some(Type::Array))
    }

    /// An object's members, in the order written. Anything else has none.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> + use<'a> {
        Entries::<true>::of(self, Some(Type::Object))
    }

    /// An object's members, or an array's items with empty keys.
    pub fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> + use<'a> {
        Entries::<true>::of(self, None)
    }
}
