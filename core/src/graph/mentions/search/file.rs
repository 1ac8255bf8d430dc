//! The search of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use super::{BYTES_IN_FLIGHT, CodeLine, Found, HEAD, Method, Query};
use crate::graph::Node;
use crate::graph::mentions::Sighting;
use crate::graph::mentions::binary::BinarySearch;
use crate::graph::mentions::index::{Anchor, Holder, Index, Matches};
use crate::graph::mentions::text::{self, Clue};
use crate::mention;
use crate::path::{ProjectPath, fold};
use crate::reference::{Finding, Reference, Role, TextFile};
use crate::text::Encoding;

/// A longer piece would never fit into a batch.
const TEXT_PIECE: u64 = BYTES_IN_FLIGHT;
const BINARY_PIECE: u64 = 256 << 10;
/// How much of a long line is shown on each side of a name.
const EXCERPT: usize = 80;

pub(super) struct FileSearch<'a> {
    index: &'a Index,
    query: &'a Query<'a>,
    node: Option<&'a Node>,
    pub holder: Holder,
    /// Whether a move leaves its mentions as they are, so that they must be listed.
    pub is_third_party: bool,
    method: Method,
    /// What to read next. It is empty once the search is done.
    pub next: Range<u64>,
    binary: Option<BinarySearch<'a>>,
    /// The lines of text before `next`.
    lines_passed: u32,
    pub found: Found,
}

impl<'a> FileSearch<'a> {
    pub fn new(
        index: &'a Index,
        query: &'a Query<'a>,
        node: Option<&'a Node>,
        path: &ProjectPath,
        method: Method,
    ) -> Self {
        let (holder, found) = (index.holder(path), Found::default());
        Self {
            index,
            query,
            node,
            holder,
            is_third_party: false,
            method,
            next: 0..HEAD,
            binary: None,
            lines_passed: 0,
            found,
        }
    }

    /// Takes the bytes that were asked for, of a file of `size`. Binary files are searched only if there are `suffixes` to seek.
    pub fn feed(&mut self, bytes: &[u8], size: u64, suffixes: Option<&'a AhoCorasick>) {
        let (start, is_last) = (self.next.start, self.next.end >= size || bytes.is_empty());
        let is_binary = start == 0 && (self.method == Method::AsBinary || !mention::is_text(bytes));
        if is_binary && matches!(self.method, Method::AsBinary | Method::ByContent) {
            self.binary = suffixes.and_then(|suffixes| BinarySearch::new(self.index, suffixes, bytes).ok());
        }
        let taken = if let Some(binary) = &mut self.binary {
            let is_over = binary.feed(bytes).is_err() || is_last;
            if is_over {
                let written = binary.finish();
                self.note_binary_names(&written);
            }
            Some(bytes.len()).filter(|_| !is_over)
        } else if is_binary || start == 0 && mention::is_plan_or_manifest(bytes) {
            None
        } else if self.next == (0..HEAD) && !is_last {
            // Strings and comments are best told apart in a whole file.
            Some(0)
        } else {
            let length = if is_last { bytes.len() } else { whole_lines(bytes) };
            self.search_text(&bytes[..length], start as usize);
            Some(length).filter(|_| !is_last)
        };
        let piece = if self.binary.is_some() { BINARY_PIECE } else { TEXT_PIECE };
        self.next =
            taken.map_or(0..0, |length| start + length as u64..size.min(start + length as u64 + piece));
    }

    fn is_wanted(&self, (target, anchor): &(&ProjectPath, Anchor)) -> bool {
        **target != self.holder.path
            && (self.query.seeks)(target)
            && (self.query.matters)(&self.holder, target, *anchor)
    }

    fn note_binary_names(&mut self, written: &BTreeSet<String>) {
        let matches_of = |name: &str| -> Matches<'a> {
            let all = self.index.named(&self.holder, name);
            // The first letter may be the byte that gives the length.
            let shorter =
                name.get(1..).filter(|rest| rest.contains(['/', '\\']) && !rest.starts_with(['/', '\\']));
            let shorter = shorter.map(|rest| self.index.named(&self.holder, rest)).unwrap_or_default();
            let is_anchored =
                |matches: &Matches<'_>| matches.iter().any(|(_, anchor)| *anchor != Anchor::Unknown);
            if is_anchored(&shorter) && !is_anchored(&all) { shorter } else { all }
        };
        let all: Vec<_> = written.iter().map(|name| (name, matches_of(name))).collect();
        let has_folders = |name: &str| name.contains(['/', '\\']);
        // A bare name beside a path to a file of that name is only its label.
        let with_paths = all.iter().filter(|(name, _)| has_folders(name)).flat_map(|(_, matches)| matches);
        let labels: BTreeSet<_> = with_paths.map(|(target, _)| fold(target.name())).collect();
        let mut by_target = BTreeMap::new();
        for (name, matches) in all.iter().filter(|(name, _)| !labels.contains(&fold(name))) {
            by_target.extend(
                matches.iter().filter(|found| self.is_wanted(found)).map(|(target, _)| (*target, *name)),
            );
        }
        for (target, name) in by_target {
            let (file, target) = (self.holder.path.clone(), target.clone());
            self.found.targets.insert(target.clone());
            self.found.sightings.push(Sighting { file, target, position: None, excerpt: name.clone() });
        }
    }

    /// Searches a piece of text that starts at `offset` in its file.
    fn search_text(&mut self, bytes: &[u8], offset: usize) {
        let (file, name) = (TextFile::new(bytes), self.holder.path.name());
        let (text, document) = (file.text(), self.node.and_then(Node::document));
        let mut clues = text::clues(self.index, name, text);
        // A document's globs are rules for files, and no uses of them.
        clues.retain(|(_, clue)| {
            document.is_none() || !matches!(clue, Clue::String(string, _) if string.contains('*'))
        });

        // A folder that a provider reports is rewritten, although it is no target.
        let references =
            self.node.into_iter().flat_map(|node| node.links.iter().map(|(reference, _)| reference));
        let sources = references.filter(|reference| reference.role == Role::Source);
        let sources: BTreeSet<_> = sources.map(|reference| &*reference.name).collect();
        clues.retain(|(_, clue)| !matches!(clue, Clue::String(string, _) if sources.contains(&**string)));
        if self.method == Method::CodeOnly {
            clues.retain(|(_, clue)| clue.is_in_code());
        }

        // The same clues recur, and each may fit many files.
        let (resolved, mut memo) = (self.resolved_spans(), FxHashMap::default());
        // A document has no spans, but it has no comments either.
        let links = self.node.filter(|_| document.is_some()).into_iter().flat_map(|node| node.links.iter());
        let links = links.filter(|(reference, _)| self.is_kept_right(reference));
        let linked: BTreeSet<_> = links.filter_map(|(_, link)| link.target.as_ref()).collect();
        for (range, clue) in clues {
            let Range { start, end } = file.span(range.clone());
            let next = resolved.get(resolved.partition_point(|span| span.end <= offset + start));
            // The name of a header stands for its source file too.
            if next.is_some_and(|span| span.start < offset + end) && !matches!(clue, Clue::Class(..)) {
                continue;
            }
            let targets = memo.entry(clue).or_insert_with_key(|clue: &Clue| {
                let mut matches = clue.matches(self.index, &self.holder);
                if matches!(clue, Clue::Name { .. })
                    && matches.iter().any(|(target, _)| linked.contains(target))
                {
                    return BTreeSet::new();
                }
                matches.retain(|found| self.is_wanted(found));
                self.found.targets.extend(matches.iter().map(|(target, _)| (*target).clone()));
                // Only the lines of code need them all.
                let targets = matches.iter().map(|(target, _)| *target);
                if self.method == Method::CodeOnly {
                    targets.collect()
                } else {
                    BTreeSet::from_iter(targets.min())
                }
            });
            let Some(target) = targets.first().filter(|_| self.query.lists_lines) else { continue };
            let mut position = file.position(range.start);
            position.line += self.lines_passed;
            if self.method == Method::CodeOnly {
                let (lines, targets) =
                    (&mut self.found.code_lines, targets.iter().map(|target| (*target).clone()));
                match lines.last_mut().filter(|last| last.position.line == position.line) {
                    Some(last) => last.targets.extend(targets),
                    None => {
                        let file = self.holder.path.clone();
                        lines.push(CodeLine { file, position, targets: targets.collect() });
                    }
                }
            } else if self
                .found
                .sightings
                .last()
                .and_then(|last| last.position)
                .is_none_or(|last| last.line != position.line)
            {
                let (file, target, excerpt) =
                    (self.holder.path.clone(), (*target).clone(), excerpt(text, range.start));
                self.found.sightings.push(Sighting { file, target, position: Some(position), excerpt });
            }
        }
        self.lines_passed += file.position(text.len()).line - 1;
    }

    /// Whether a move rewrites such a name, if it finds a file.
    fn is_kept_right(&self, reference: &Reference) -> bool {
        !self.is_third_party || reference.role != Role::Mention
    }

    /// Where the file has names that the graph has resolved, in order.
    fn resolved_spans(&self) -> Vec<Range<usize>> {
        let Some(node) = self.node.filter(|node| node.document().is_none()) else { return Vec::new() };
        let is_resolved = |finding: &Finding| {
            finding
                .reference()
                .filter(|reference| self.is_kept_right(reference))
                .and_then(|reference| node.links.get(reference))
                .is_some_and(|link| link.target.is_some())
        };
        let mut spans: Vec<_> =
            node.places(is_resolved).into_iter().filter_map(|(_, place)| place.span).collect();
        spans.sort_by_key(|span| span.end);
        spans
    }
}

/// The length of the whole lines in a piece of text, or of the piece if it is all one line.
fn whole_lines(bytes: &[u8]) -> usize {
    let Some(last) = memchr::memrchr(b'\n', bytes) else { return bytes.len() };
    if Encoding::sniff(bytes).0.is_utf16() { bytes.len().min((last + 2) & !1) } else { last + 1 }
}

/// The line that holds `offset`, cut short if it is long.
fn excerpt(text: &str, offset: usize) -> String {
    let before = &text[text.ceil_char_boundary(offset.saturating_sub(EXCERPT))..offset];
    let after = &text[offset..text.floor_char_boundary(offset + EXCERPT)];
    let (before, after) = (before.rsplit(['\n', '\r']).next(), after.split(['\n', '\r']).next());
    before.into_iter().chain(after).collect::<String>().trim().into()
}
