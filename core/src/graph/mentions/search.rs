//! Reads a project's files in pieces, with a cap on the bytes in flight, and searches them on several threads.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Sighting;
use super::binary::BinarySearch;
use super::files::files_and_tooling;
use super::index::{Anchor, Holder, Index, Matches};
use super::text::{self, Clue};
use crate::document::Kind;
use crate::graph::{Body, Graph, Node};
use crate::job::{FailureKind, Io};
use crate::mention;
use crate::parallel;
use crate::path::{ProjectPath, fold, has_suffix};
use crate::problem::Problem;
use crate::reference::{Finding, Reads, TextFile};
use crate::text::Encoding;

const HEAD: u64 = 32 << 10;
const PIECE: u64 = 8 << 20;
const BYTES_IN_FLIGHT: u64 = 32 << 20;
/// How much of a long line is shown on each side of a name.
const EXCERPT: usize = 80;

pub(super) struct Query<'a> {
    /// The files to search, if not all.
    pub holders: Option<&'a [ProjectPath]>,
    /// Whether it matters that a holder names a target from some folder.
    pub wants: &'a (dyn Fn(&Holder, &ProjectPath, Anchor) -> bool + Sync),
    /// Whether the files of git and CI are searched too. A move can break them, but they use nothing.
    pub reads_tooling: bool,
    pub lists_lines: bool,
}

#[derive(Default)]
pub(super) struct Found {
    pub targets: BTreeSet<ProjectPath>,
    pub sightings: Vec<Sighting>,
}

/// How a file is searched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    /// A provider reads it, but there may be comments and parts of paths in its text.
    TextOnly,
    /// It is a model that can't be scanned.
    AsBinary,
    ByContent,
}

fn method(graph: &Graph, path: &ProjectPath) -> Option<Method> {
    let providers = &graph.root.rules.providers;
    let is_model =
        |path: &ProjectPath| providers.for_file(path).is_some_and(|provider| provider.has_sidecars());
    let is_shader =
        |path: &ProjectPath| graph.document(path).is_some_and(|user| user.kind() == Some(Kind::Shader));
    // Vertices and a shader's bytecode load nothing.
    let is_buffer = || {
        has_suffix(path.name(), ".bin") && graph.namers(path).any(|user| is_model(user) || is_shader(user))
    };
    let is_godot_companion = [".import", ".uid"].iter().any(|suffix| has_suffix(path.name(), suffix));
    if mention::is_skipped(path.name()) || is_godot_companion || is_buffer() {
        return None;
    }
    match (providers.for_file(path).map(|provider| provider.reads()), graph.node(path).map(|node| &node.body))
    {
        (Some(Reads::Nothing), _) => Some(Method::AsBinary),
        (Some(_), Some(_)) if is_model(path) => None,
        (Some(_), _) if !is_model(path) => Some(Method::TextOnly),
        (_, Some(Body::Document(_) | Body::Scanned { .. })) => Some(Method::TextOnly),
        _ => Some(Method::ByContent),
    }
}

/// Those of `files` that no provider reads and that are not text.
pub(super) async fn unknown_binaries(
    io: &Io,
    graph: &Graph,
    files: &[ProjectPath],
) -> Result<Vec<ProjectPath>, Problem> {
    let (mut binaries, mut unsure) = (Vec::new(), Vec::new());
    for file in files {
        match method(graph, file) {
            Some(Method::AsBinary) => binaries.push(file.clone()),
            Some(Method::ByContent) if graph.root.rules.providers.for_file(file).is_none() => {
                unsure.push(file)
            }
            _ => {}
        }
    }
    for batch in unsure.chunks((BYTES_IN_FLIGHT / HEAD) as usize) {
        io.check_cancelled()?;
        let heads =
            io.read(batch.iter().map(|file| (graph.root.location.folder.at(file), 0..HEAD)).collect()).await;
        // A file that can't be read is reported by whatever loads or copies it.
        let found = batch
            .iter()
            .zip(heads)
            .filter(|(_, head)| head.as_ref().is_ok_and(|(head, _)| !mention::is_text(head)));
        binaries.extend(found.map(|(file, _)| (*file).clone()));
    }
    Ok(binaries)
}

pub(super) async fn run(io: &Io, graph: &Graph, query: &Query<'_>) -> Result<Found, Problem> {
    let mut files = files_and_tooling(io, &graph.root, &mut graph.finder()).await?;
    let tooling: Vec<_> = files.extract_if(.., |file| file.is_hidden()).collect();
    let own = BTreeSet::from_iter(files);
    let index = Index::new(Vec::from_iter(BTreeSet::from_iter(own.iter().chain(graph.files()).cloned())));
    // What is in use is the project's, whatever git says.
    let in_use = graph.files().filter(|path| !own.contains(*path) && graph.namers(path).next().is_some());
    let files: Vec<_> = own.iter().chain(in_use).cloned().collect();
    let start = |path| Some(FileSearch::new(&index, query, graph.node(path), path, method(graph, path)?));
    let mut waiting: VecDeque<_> = query.holders.unwrap_or(&files).iter().filter_map(start).collect();

    if query.reads_tooling {
        waiting
            .extend(tooling.iter().map(|path| FileSearch::new(&index, query, None, path, Method::TextOnly)));
    }

    let mut found = Found::default();
    while !waiting.is_empty() {
        io.check_cancelled()?;
        let mut bytes_asked = 0;
        let has_room = |search: &&FileSearch<'_>| {
            bytes_asked += search.next.end - search.next.start;
            bytes_asked <= BYTES_IN_FLIGHT
        };
        let count = waiting.iter().take_while(has_room).count();
        let batch: Vec<_> = waiting.drain(..count).collect();
        let reads = batch
            .iter()
            .map(|search| (graph.root.location.folder.at(&search.holder.path), search.next.clone()));
        let (replies, mut pieces) = (io.read(reads.collect()).await, Vec::new());
        for (search, reply) in batch.into_iter().zip(replies) {
            match reply {
                Ok(piece) => pieces.push((search, piece)),
                Err(failure) if failure.kind == FailureKind::NotFound => {}
                Err(failure) => return Err(failure.problem("read the file", &search.holder.path)),
            }
        }
        let searched = parallel::map(pieces, |(mut search, (bytes, size))| {
            search.feed(&bytes, size);
            search
        });
        for search in searched {
            if search.next.is_empty() {
                found.targets.extend(search.found.targets);
                found.sightings.extend(search.found.sightings);
            } else {
                waiting.push_front(search);
            }
        }
    }
    found.sightings.sort_by(|a, b| (&a.file, a.position).cmp(&(&b.file, b.position)));
    Ok(found)
}

/// The search of one file.
struct FileSearch<'a> {
    index: &'a Index,
    query: &'a Query<'a>,
    node: Option<&'a Node>,
    holder: Holder,
    method: Method,
    /// What to read next. It is empty once the search is done.
    next: Range<u64>,
    binary: Option<BinarySearch<'a>>,
    /// The lines of text before `next`.
    lines_passed: u32,
    found: Found,
}

impl<'a> FileSearch<'a> {
    fn new(
        index: &'a Index,
        query: &'a Query<'a>,
        node: Option<&'a Node>,
        path: &ProjectPath,
        method: Method,
    ) -> Self {
        let (holder, found) = (index.holder(path), Found::default());
        Self { index, query, node, holder, method, next: 0..HEAD, binary: None, lines_passed: 0, found }
    }

    /// Takes the bytes that were asked for, of a file of `size`.
    fn feed(&mut self, bytes: &[u8], size: u64) {
        let (start, is_last) = (self.next.start, self.next.end >= size || bytes.is_empty());
        let is_binary = start == 0 && (self.method == Method::AsBinary || !mention::is_text(bytes));
        if is_binary && self.method != Method::TextOnly {
            self.binary = BinarySearch::new(self.index, bytes).ok();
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
        self.next =
            taken.map_or(0..0, |length| start + length as u64..size.min(start + length as u64 + PIECE));
    }

    fn is_wanted(&self, (target, anchor): &(&ProjectPath, Anchor)) -> bool {
        **target != self.holder.path && (self.query.wants)(&self.holder, target, *anchor)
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

        // The same clues recur, and each may fit many files.
        let (resolved, mut memo) = (self.resolved_spans(), FxHashMap::default());
        // A document has no spans, but it has no comments either.
        let links = self.node.filter(|_| document.is_some()).into_iter().flat_map(|node| node.links.values());
        let linked: BTreeSet<_> = links.filter_map(|link| link.target.as_ref()).collect();
        for (range, clue) in clues {
            let Range { start, end } = file.span(range.clone());
            let next = resolved.get(resolved.partition_point(|span| span.end <= offset + start));
            if next.is_some_and(|span| span.start < offset + end) {
                continue;
            }
            let target = memo.entry(clue).or_insert_with_key(|clue: &Clue| {
                let mut matches = clue.matches(self.index, &self.holder);
                if matches!(clue, Clue::Name { .. })
                    && matches.iter().any(|(target, _)| linked.contains(target))
                {
                    return None;
                }
                matches.retain(|found| self.is_wanted(found));
                self.found.targets.extend(matches.iter().map(|(target, _)| (*target).clone()));
                matches.iter().map(|(target, _)| *target).min()
            });
            let Some(target) = target.filter(|_| self.query.lists_lines) else { continue };
            let mut position = file.position(range.start);
            position.line += self.lines_passed;
            if self
                .found
                .sightings
                .last()
                .and_then(|last| last.position)
                .is_none_or(|last| last.line != position.line)
            {
                let (file, target, excerpt) =
                    (self.holder.path.clone(), target.clone(), excerpt(text, range.start));
                self.found.sightings.push(Sighting { file, target, position: Some(position), excerpt });
            }
        }
        self.lines_passed += file.position(text.len()).line - 1;
    }

    /// Where the file has names that the graph has resolved, in order.
    fn resolved_spans(&self) -> Vec<Range<usize>> {
        let Some(node) = self.node.filter(|node| node.document().is_none()) else { return Vec::new() };
        let is_resolved = |finding: &Finding| {
            finding
                .reference()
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
