//! Writes two outcomes as one text, with conflict markers where they differ.
//!
//! A conflict holds whole properties or whole sections, and both places of a node that moved, so each can be settled by itself.

use gix_imara_diff::Algorithm;
use rustc_hash::FxHashMap;

use super::file::Field;
use crate::merge::diff3::{Hunk, hunks};
use crate::merge::lines::{MARKERS, with_markers};

/// Whole lines: a tag, a property or what lies between.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Piece {
    key: String,
    text: String,
    /// Whether it is a string, in which any mix of lines is sound.
    is_string: bool,
}

impl Piece {
    pub fn layout(text: &str) -> Self {
        Self { key: String::new(), text: text.into(), is_string: false }
    }

    pub fn property(field: &Field<'_>) -> Self {
        Self { key: field.key.to_string(), text: field.text(), is_string: field.value.starts_with('"') }
    }
}

/// The text of one section.
pub(super) struct Block {
    pub item: usize,
    /// A node's path.
    pub path: String,
    pub pieces: Vec<Piece>,
}

fn join(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| &*piece.text).collect()
}

pub(super) fn plain_text(blocks: &[Block]) -> String {
    blocks.iter().map(|block| join(&block.pieces)).collect()
}

#[derive(Default)]
struct Writer {
    text: String,
    /// The two sides of the conflict that is being gathered.
    sides: [String; 2],
}

impl Writer {
    fn conflict(&mut self, ours: &str, theirs: &str) {
        self.sides[0] += ours;
        self.sides[1] += theirs;
    }

    fn clean(&mut self, text: &str) {
        if !text.is_empty() {
            self.flush();
            self.text += text;
        }
    }

    /// Writes the conflict, without the lines that its sides start and end with alike.
    fn flush(&mut self) {
        let sides = std::mem::take(&mut self.sides);
        let [ours, theirs] = sides.each_ref().map(|side| Vec::from_iter(side.split_inclusive('\n')));
        let start = ours.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs).count();
        let ends = ours[start..].iter().rev().zip(theirs[start..].iter().rev());
        let end = ends.take_while(|(ours, theirs)| ours == theirs).count();
        self.text.extend(ours[..start].iter().copied());
        if ours != theirs {
            let middles = [&ours[start..ours.len() - end], &theirs[start..theirs.len() - end], &[]];
            for (marker, lines) in MARKERS.into_iter().zip(middles) {
                self.text.extend([marker, "\n"].into_iter().chain(lines.iter().copied()));
            }
        }
        self.text.extend(ours[ours.len() - end..].iter().copied());
    }

    fn section(&mut self, ours: &[Piece], theirs: &[Piece]) {
        let mut done = 0;
        for Hunk { old, new } in hunks(ours, theirs, Algorithm::Myers) {
            self.clean(&join(&ours[done..old.start]));
            done = old.end;
            match (&ours[old], &theirs[new]) {
                ([ours], [theirs]) if ours.is_string && theirs.is_string && ours.key == theirs.key => {
                    self.clean(&String::from_utf8_lossy(&with_markers(
                        ours.text.as_bytes(),
                        theirs.text.as_bytes(),
                    )));
                }
                (ours, theirs) => self.conflict(&join(ours), &join(theirs)),
            }
        }
        self.clean(&join(&ours[done..]));
    }
}

/// The runs of sections that differ, joined where they hold the same item.
fn differing_sections(ours: &[Block], theirs: &[Block]) -> Vec<Hunk> {
    let keys =
        [ours, theirs].map(|blocks| Vec::from_iter(blocks.iter().map(|block| (block.item, &block.path))));
    let found = hunks(&keys[0], &keys[1], Algorithm::Myers);
    let items =
        |hunk: &Hunk| ours[hunk.old.clone()].iter().chain(&theirs[hunk.new.clone()]).map(|block| block.item);
    let last: FxHashMap<_, _> =
        found.iter().enumerate().flat_map(|(at, hunk)| items(hunk).map(move |item| (item, at))).collect();
    let (mut joined, mut reach) = (Vec::<Hunk>::new(), 0);
    for (at, hunk) in found.iter().enumerate() {
        match joined.last_mut().filter(|_| at <= reach) {
            Some(open) => (open.old.end, open.new.end) = (hunk.old.end, hunk.new.end),
            None => joined.push(hunk.clone()),
        }
        reach = items(hunk).map(|item| last[&item]).fold(reach, usize::max);
    }
    joined
}

pub(super) fn marked_text(ours: &[Block], theirs: &[Block]) -> String {
    let (mut writer, mut done) = (Writer::default(), [0, 0]);
    let end = Hunk { old: ours.len()..ours.len(), new: theirs.len()..theirs.len() };
    for Hunk { old, new } in differing_sections(ours, theirs).into_iter().chain([end]) {
        for (ours, theirs) in ours[done[0]..old.start].iter().zip(&theirs[done[1]..new.start]) {
            writer.section(&ours.pieces, &theirs.pieces);
        }
        done = [old.end, new.end];
        writer.conflict(&plain_text(&ours[old]), &plain_text(&theirs[new]));
    }
    writer.flush();
    writer.text
}
