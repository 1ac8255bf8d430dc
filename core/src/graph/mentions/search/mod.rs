//! Reads a project's files in pieces, with a cap on the bytes in flight, and searches them on several threads.

mod file;
mod third_party;

use std::collections::{BTreeSet, VecDeque};

use file::FileSearch;
pub(crate) use third_party::ThirdParty;

use super::Sighting;
use super::files::files_and_tooling;
use super::index::{Anchor, Holder, Index};
use crate::document::Kind;
use crate::graph::load::BATCH;
use crate::graph::{Body, Graph};
use crate::job::{FailureKind, Io};
use crate::mention;
use crate::parallel;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Position, Problem};
use crate::reference::Reads;

const HEAD: u64 = 32 << 10;
const BYTES_IN_FLIGHT: u64 = 8 << 20;

pub(super) struct Query<'a> {
    /// The files to search, if not all.
    pub holders: Option<&'a [ProjectPath]>,
    /// Whether a file's name is sought at all.
    pub seeks: &'a (dyn Fn(&ProjectPath) -> bool + Sync),
    /// Whether it matters that a holder names such a target from some folder.
    pub matters: &'a (dyn Fn(&Holder, &ProjectPath, Anchor) -> bool + Sync),
    /// Whether the files of git and CI are searched too. A move can break them, but they use nothing.
    /// The mentions in third-party code, which a move leaves as they are, are then found too.
    pub reads_tooling: bool,
    pub lists_lines: bool,
}

impl<'a> Query<'a> {
    /// Asks for each line that may name one of the files that are sought.
    pub fn seeking(seeks: &'a (dyn Fn(&ProjectPath) -> bool + Sync)) -> Self {
        Self { holders: None, seeks, matters: &|_, _, _| true, reads_tooling: false, lists_lines: true }
    }
}

#[derive(Default)]
pub(super) struct Found {
    pub targets: BTreeSet<ProjectPath>,
    pub sightings: Vec<Sighting>,
    code_lines: Vec<CodeLine>,
}

/// A line of code that may name files.
#[derive(Clone, Debug)]
pub(crate) struct CodeLine {
    pub file: ProjectPath,
    pub position: Position,
    pub targets: BTreeSet<ProjectPath>,
}

/// How a file is searched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    /// A provider reads it, but there may be comments and parts of paths in its text.
    TextOnly,
    /// It is a script, and its comments don't count.
    CodeOnly,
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
    let head = mention::SNIFFED as u64;
    for batch in unsure.chunks(BATCH) {
        io.check_cancelled()?;
        let heads =
            io.read(batch.iter().map(|file| (graph.root.location.folder.at(file), 0..head)).collect()).await;
        // A file that can't be read is reported by whatever loads or copies it.
        let found = batch
            .iter()
            .zip(heads)
            .filter(|(_, head)| head.as_ref().is_ok_and(|(head, _)| !mention::is_text(head)));
        binaries.extend(found.map(|(file, _)| (*file).clone()));
    }
    Ok(binaries)
}

/// Returns the lines of the scripts among `files` whose code may name files that don't ship, in order. With no script, nothing is
/// read.
pub(crate) async fn named_by_code(
    io: &Io,
    graph: &Graph,
    files: &[ProjectPath],
    ships: &(dyn Fn(&ProjectPath) -> bool + Sync),
) -> Result<Vec<CodeLine>, Problem> {
    let scripts: Vec<_> = files.iter().filter(|file| mention::is_code(file.name())).cloned().collect();
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let seeks = |target: &ProjectPath| !ships(target);
    let query = Query { holders: Some(&scripts), ..Query::seeking(&seeks) };
    let mut lines = run_with(io, graph, &query, |_, _| Some(Method::CodeOnly)).await?.code_lines;
    lines.sort_by(|a, b| (&a.file, a.position).cmp(&(&b.file, b.position)));
    Ok(lines)
}

pub(super) async fn run(io: &Io, graph: &Graph, query: &Query<'_>) -> Result<Found, Problem> {
    run_with(io, graph, query, method).await
}

async fn run_with(
    io: &Io,
    graph: &Graph,
    query: &Query<'_>,
    method: fn(&Graph, &ProjectPath) -> Option<Method>,
) -> Result<Found, Problem> {
    let mut files = files_and_tooling(io, &graph.root, &mut graph.finder()).await?;
    let tooling: Vec<_> = files.extract_if(.., |file| file.is_hidden()).collect();
    let own = BTreeSet::from_iter(files);
    let index = Index::new(Vec::from_iter(BTreeSet::from_iter(own.iter().chain(graph.files()).cloned())));
    let suffixes = index.encoded_suffixes(query.seeks);
    // What is in use is the project's, whatever git says.
    let in_use = graph.files().filter(|path| !own.contains(*path) && graph.namers(path).next().is_some());
    let files: Vec<_> = own.iter().chain(in_use).cloned().collect();
    let start = |path| Some(FileSearch::new(&index, query, graph.node(path), path, method(graph, path)?));
    let mut waiting: VecDeque<_> = query.holders.unwrap_or(&files).iter().filter_map(start).collect();

    if query.reads_tooling {
        let third_party = ThirdParty::find(io, graph).await;
        for search in &mut waiting {
            search.is_third_party = third_party.holds(&search.holder.path);
        }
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
            search.feed(&bytes, size, suffixes.as_ref());
            search
        });
        for search in searched {
            if search.next.is_empty() {
                found.targets.extend(search.found.targets);
                found.sightings.extend(search.found.sightings);
                found.code_lines.extend(search.found.code_lines);
            } else {
                waiting.push_front(search);
            }
        }
    }
    found.sightings.sort_by(|a, b| (&a.file, a.position).cmp(&(&b.file, b.position)));
    Ok(found)
}
