//! Counts the text that a patch writes, before it is written.
//!
//! A short patch can write a great deal: each `copy` of a list into itself doubles it, and indentation multiplies a
//! deep value. Text that a later step replaces counts too, because undo keeps it.

use rustc_hash::FxHashMap;

use super::layout::Style;
use super::{Json, Type, Value, quote};
use crate::limits::{Limit, Limits};
use crate::problem::{Code, Problem};

/// A value of fewer bytes is quicker to measure again than to remember.
const SMALL: u64 = 4096;

/// The size of a value as [`Style::lay_out`] writes it with no indentation.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    bytes: u64,
    line_breaks: u64,
    pub depth: usize,
}

impl Size {
    /// The bytes when every line is indented by `indent` more.
    pub fn indented(self, indent: usize) -> u64 {
        self.bytes.saturating_add(self.line_breaks.saturating_mul(indent as u64))
    }
}

pub(super) struct Budget {
    limits: Option<Limits>,
    spent: u64,
    /// Large values by their identity and by whether they are on one line. Holding each keeps its identity unique.
    measured: FxHashMap<((usize, u32), bool), (Size, Json)>,
}

impl Budget {
    /// A budget of `documentBytes`.
    pub fn new(limits: &Limits) -> Self {
        Self { limits: Some(*limits), ..Self::largest() }
    }

    /// A budget of as much as a JSON text can hold.
    pub fn largest() -> Self {
        Self { limits: None, spent: 0, measured: FxHashMap::default() }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.spent = self.spent.saturating_add(bytes);
        if let Some(limits) = &self.limits {
            limits.allow(Limit::DocumentBytes, self.spent, "bytes written by one patch")?;
        }
        if self.spent > u32::MAX.into() {
            let message = "the patch writes more than 4 GiB, which is the most that a JSON text holds";
            return Err(Problem::error(Code::LimitExceeded, message, "Split the document."));
        }
        Ok(())
    }

    /// A large value is read once, however many times a dry run has shared it.
    pub fn measure(&mut self, value: Value<'_>, style: &Style) -> Size {
        if !matches!(value.type_of(), Type::Array | Type::Object) {
            return Size { bytes: value.text_len(), ..Size::default() };
        }
        let id = (value.identity(), style.newline.is_empty());
        if let Some((size, _)) = self.measured.get(&id) {
            return *size;
        }
        let (breaks, mut size) = (style.breaks(value), Size { bytes: 2, line_breaks: 0, depth: 1 });
        for (index, (key, entry)) in value.entries().enumerate() {
            let inner = self.measure(entry, style);
            let mut around = usize::from(index > 0);
            if breaks {
                around += style.newline.len() + style.unit.len();
            } else if index > 0 {
                around += style.space.len();
            }
            if value.type_of() == Type::Object {
                around += quote(&key).len() + ":".len() + style.space.len();
            }
            size.bytes =
                size.bytes.saturating_add(inner.indented(style.unit.len())).saturating_add(around as u64);
            size.line_breaks += inner.line_breaks + u64::from(breaks);
            size.depth = size.depth.max(inner.depth + 1);
        }
        if breaks {
            size.bytes = size.bytes.saturating_add(style.newline.len() as u64);
            size.line_breaks += 1;
        }
        if size.bytes >= SMALL {
            self.measured.insert(id, (size, value.to_json()));
        }
        size
    }
}
