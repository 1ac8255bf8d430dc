//! An array or object that has been edited, with the white space around each entry.

use std::borrow::Cow;
use std::sync::Arc;

use rpds::RedBlackTreeMapSync;

use super::key_index::FEW_MEMBERS;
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
    /// The index that an object's member would have if none had been removed. Members are added only at the end, so
    /// ordinals rise through the object.
    pub ordinal: usize,
}

#[derive(Clone)]
pub(super) struct Container {
    pub source: Arc<Source>,
    /// The container that this one was made from.
    pub token: u32,
    pub entries: Chunk,
    /// The ordinal that each added or renamed key was last given. It may have been removed since.
    new_keys: RedBlackTreeMapSync<Box<str>, usize>,
    /// How many entries have been removed.
    removed: usize,
}

impl Container {
    /// An editable copy of `value`, which must be an array or an object.
    pub fn of(value: Value<'_>) -> Self {
        match value.0 {
            NodeRef::Edited(container) => Self::clone(container),
            NodeRef::Parsed(source, token) => {
                let entries = Chunk::new(vec![Piece::Run(0..source.len(token))]);
                Self { source: source.clone(), token, entries, new_keys: Default::default(), removed: 0 }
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

    /// The index of a member.
    pub fn find(&self, key: &str) -> Option<usize> {
        let len = if self.keyed() { self.entries.len } else { 0 };
        if len <= FEW_MEMBERS {
            return (0..len).find(|index| self.get(*index).0 == key);
        }
        let ordinal =
            self.new_keys.get(key).copied().or_else(|| self.source.member_index(self.token, key))?;
        let (mut low, mut high) = (ordinal.saturating_sub(self.removed), ordinal.min(len - 1));
        while low < high {
            let middle = low.midpoint(high);
            if self.ordinal(middle) < ordinal { low = middle + 1 } else { high = middle }
        }
        (low < len && self.get(low).0 == key).then_some(low)
    }

    fn ordinal(&self, index: usize) -> usize {
        match self.entries.get(index) {
            Slot::Original(index) => index,
            Slot::New(entry) => entry.ordinal,
        }
    }

    /// Makes the key of the member at `index` findable.
    fn index_key(&mut self, index: usize) {
        let (key, ordinal) = (self.get(index).0.into(), self.ordinal(index));
        self.new_keys.insert_mut(key, ordinal);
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
            ordinal: self.ordinal(index),
        }
    }

    pub fn set(&mut self, index: usize, entry: Entry) {
        self.entries = self.entries.splice(index, true, Some(entry));
    }

    pub fn rename(&mut self, index: usize, key: &str) {
        self.set(index, Entry { key: string::quote(key).into(), ..self.entry(index) });
        self.index_key(index);
    }

    /// Inserts `entry`, whose lead is what goes after a comma. In an object, `index` must be the end.
    pub fn insert(&mut self, index: usize, mut entry: Entry) {
        entry.ordinal = index + self.removed;
        if index == 0 {
            // The first entry's lead follows the bracket, not a comma, so it stays in first place.
            let mut first = self.entry(0);
            std::mem::swap(&mut first.lead, &mut entry.lead);
            self.set(0, first);
        }
        self.entries = self.entries.splice(index, false, Some(entry));
        if self.keyed() {
            self.index_key(index);
        }
    }

    pub fn remove(&mut self, index: usize) {
        if index == 0 && self.entries.len > 1 {
            self.set(1, Entry { lead: self.entry(0).lead, ..self.entry(1) });
        }
        self.removed += 1;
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
