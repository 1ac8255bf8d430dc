//! An array or object that has been edited, with the white space around each entry.

use std::borrow::Cow;
use std::sync::Arc;

use super::pieces::{Chunk, Piece, Slot};
use super::source::Source;
use super::string;
use super::value::{Json, Node, NodeRef, Value};

/// An entry that is not in the original text. It is written as `lead key colon value trail`.
#[derive(Clone)]
pub(super) struct Entry {
    pub lead: Box<str>,
    /// The key with its quotes, or nothing in an array.
    pub key: Box<str>,
    pub colon: Box<str>,
    pub value: Json,
    /// The space before the comma that follows.
    pub trail: Box<str>,
}

#[derive(Clone)]
pub(super) struct Container {
    pub source: Arc<Source>,
    /// The container that this one was made from.
    pub token: u32,
    pub entries: Chunk,
    /// Where the last edit was.
    cursor: usize,
}

impl Container {
    /// An editable copy of `value`, which must be an array or an object.
    pub fn of(value: Value<'_>) -> Self {
        match value.0 {
            NodeRef::Edited(container) => Self::clone(container),
            NodeRef::Parsed(source, token) => {
                let entries = Chunk::new(vec![Piece::Run(0..source.len(token))]);
                Self { source: source.clone(), token, entries, cursor: 0 }
            }
        }
    }

    pub fn into_json(self) -> Json {
        Json(Node::Edited(Arc::new(self)))
    }

    pub fn keyed(&self) -> bool {
        self.source.first_byte(self.token) == b'{'
    }

    /// The key, which is empty in an array, and the value at `index`.
    pub fn get(&self, index: usize) -> (Cow<'_, str>, Value<'_>) {
        match self.entries.get(index) {
            Slot::Original(index) => {
                Value::parsed_entry(&self.source, self.source.entry(self.token, index), self.keyed())
            }
            Slot::New(entry) if entry.key.is_empty() => ("".into(), entry.value.value()),
            Slot::New(entry) => (string::read(&entry.key, entry.key.contains('\\')), entry.value.value()),
        }
    }

    /// The index of a member. The search starts at the last edit, since a long patch mostly goes in the file's order.
    pub fn find(&self, key: &str) -> Option<usize> {
        let start = self.cursor.min(self.entries.len);
        (start..self.entries.len).chain(0..start).find(|index| self.keyed() && self.get(*index).0 == key)
    }

    /// A copy of the entry at `index`, with its white space.
    pub fn entry(&self, index: usize) -> Entry {
        let source = &self.source;
        let first = match self.entries.get(index) {
            Slot::New(entry) => return entry.clone(),
            Slot::Original(index) => source.entry(self.token, index),
        };
        let token = first + u32::from(self.keyed());
        let (start, value) = (source.span(first).start, source.span(token));
        let key_end = if self.keyed() { source.span(first).end } else { start };
        Entry {
            lead: source.text[source.space_before(start)..start].into(),
            key: source.text[start..key_end].into(),
            colon: source.text[key_end..value.start].into(),
            value: Json(Node::Parsed(source.clone(), token)),
            trail: source.text[value.end..source.space_until_comma(value.end)].into(),
        }
    }

    pub fn set(&mut self, index: usize, entry: Entry) {
        self.cursor = index;
        self.entries = self.entries.splice(index, true, Some(entry));
    }

    /// Inserts `entry`, whose lead is what goes after a comma.
    pub fn insert(&mut self, index: usize, mut entry: Entry) {
        if index == 0 {
            // The first entry's lead follows the bracket, not a comma, so it stays in first place.
            let mut first = self.entry(0);
            std::mem::swap(&mut first.lead, &mut entry.lead);
            self.set(0, first);
        }
        self.entries = self.entries.splice(index, false, Some(entry));
    }

    pub fn remove(&mut self, index: usize) {
        if index == 0 && self.entries.len > 1 {
            self.set(1, Entry { lead: self.entry(0).lead, ..self.entry(1) });
        }
        self.cursor = index;
        self.entries = self.entries.splice(index, true, None);
    }

    /// Passes the container's text to `out`, in order.
    pub fn write<'a>(&'a self, out: &mut dyn FnMut(&'a str)) {
        let (source, keyed) = (&*self.source, self.keyed());
        let whole = source.span(self.token);
        out(&source.text[whole.start..=whole.start]);
        let mut comma = "";
        self.entries.each(&mut |piece| {
            out(std::mem::replace(&mut comma, ","));
            match piece {
                Piece::Run(run) => {
                    let start = source.span(source.entry(self.token, run.start)).start;
                    let end = source.span(source.entry(self.token, run.end - 1) + u32::from(keyed)).end;
                    out(&source.text[source.space_before(start)..source.space_until_comma(end)]);
                }
                Piece::New(entry) => {
                    [&entry.lead, &entry.key, &entry.colon].into_iter().for_each(|text| out(text));
                    entry.value.value().write(out);
                    out(&entry.trail);
                }
                Piece::Chunk(_) => {}
            }
        });
        let bracket = whole.end - 1;
        let start = if self.entries.len == 0 { bracket } else { source.space_before(bracket) };
        out(&source.text[start..whole.end]);
    }
}
