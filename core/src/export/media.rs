//! Looks at the files that are copied unread, so that a broken one does not ship: an empty or cut-short image or sound,
//! or the pointer to a file that Git LFS has not fetched.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use bytes::Bytes;

use super::planned_file::PlannedFile;
use crate::graph::{Body, Graph, Node, Root};
use crate::job::Io;
use crate::json::{is_about_lfs_pointer, lfs_pointer};
use crate::limits::Limit;
use crate::model::media::{self, Ending, Verdict};
use crate::output::BATCH_FILES;
use crate::parallel;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::reference::Reads;

/// Its version, a SHA-256 and a size, with either kind of line end.
const LFS_POINTER_BYTES: RangeInclusive<u64> = 126..=160;

/// Whether the start of a file could show that it is broken.
fn is_worth_inspecting(file: &PlannedFile) -> bool {
    LFS_POINTER_BYTES.contains(&file.size) || media::is_media_name(file.path.name())
}

/// What is wrong with the media that ships.
pub(super) async fn problems(io: &Io, graph: &Graph, files: &[PlannedFile]) -> Result<Vec<Problem>, Problem> {
    let files = files.iter().filter(|file| is_worth_inspecting(file));
    inspect_unread(io, graph, files.map(|file| &file.path).collect()).await
}

/// Opens the other files that ship, since no copy follows that would find an unreadable one, and looks at the media of
/// documents that don't ship.
pub(super) async fn problems_only_a_check_finds(
    io: &Io,
    graph: &Graph,
    files: &[PlannedFile],
) -> Result<Vec<Problem>, Problem> {
    let others = files.iter().filter(|file| !is_worth_inspecting(file)).map(|file| &file.path);
    let is_searched = |node: &Node| node.is_unknown() && matches!(node.body, Body::Scanned { .. });
    let others = others.filter(|path| !graph.node(path).is_some_and(is_searched));
    let ships = |path: &ProjectPath| files.binary_search_by(|file| file.path.cmp(path)).is_ok();
    let unshipped = graph.files().filter(|path| media::is_media_name(path.name()) && !ships(path));
    inspect_unread(io, graph, others.chain(unshipped).collect()).await
}

/// Makes one note of the Git LFS pointers in Godot projects. A checkout that is only for checking often leaves media unfetched.
pub(super) fn excuse_lfs_pointers(graph: &Graph, problems: &mut Vec<Problem>) {
    let is_excused = |problem: &mut Problem| {
        is_about_lfs_pointer(problem)
            && graph.godot_project(&ProjectPath::root().child(&problem.path)).is_some()
    };
    let pointers: BTreeSet<_> =
        problems.extract_if(.., is_excused).map(|problem| problem.path.clone()).collect();
    if let Some(first) = pointers.first() {
        let message = match pointers.len() - 1 {
            0 => "the file is a Git LFS pointer, so its content was not checked".into(),
            more => {
                format!("this file and {more} more are Git LFS pointers, so their content was not checked")
            }
        };
        problems.push(
            Problem::new(Severity::Note, Code::Unsupported, message, "Run `git lfs pull`.").in_file(first),
        );
    }
}

async fn inspect_unread(
    io: &Io,
    graph: &Graph,
    mut paths: Vec<&ProjectPath>,
) -> Result<Vec<Problem>, Problem> {
    let root = &graph.root;
    let is_opaque =
        |path| root.rules.providers.for_file(path).is_some_and(|provider| provider.reads() == Reads::Nothing);
    paths.retain(|path| graph.node(path).is_none_or(|node| node.is_unknown() || is_opaque(path)));
    let mut problems = Vec::new();
    for batch in paths.chunks(BATCH_FILES) {
        io.check_cancelled()?;
        problems.extend(inspect(io, root, batch).await?);
    }
    Ok(problems)
}

/// A file that must be judged by its end.
struct Undecided<'a> {
    path: &'a ProjectPath,
    head: Bytes,
    size: u64,
    ending: &'static Ending,
}

impl Undecided<'_> {
    fn tail(&self) -> Range<u64> {
        self.size.saturating_sub(self.ending.tail)..self.size
    }
}

async fn inspect(io: &Io, root: &Root, paths: &[&ProjectPath]) -> Result<Vec<Problem>, Problem> {
    let wanted = |path: &ProjectPath| {
        if media::is_media_name(path.name()) { media::HEAD } else { *LFS_POINTER_BYTES.end() }
    };
    let heads =
        io.read(paths.iter().map(|path| (root.location.folder.at(path), 0..wanted(path))).collect()).await;
    let (mut problems, mut undecided) = (Vec::new(), Vec::new());
    for (&path, reply) in paths.iter().zip(heads) {
        let (head, size) = match reply {
            Ok(read) => read,
            Err(failure) => {
                problems.push(failure.problem("read the file", path));
                continue;
            }
        };
        if LFS_POINTER_BYTES.contains(&size) {
            problems.extend(lfs_pointer(&head).map(|problem| problem.in_file(path)));
        }
        if !media::is_media_name(path.name()) {
            continue;
        }
        if head.len() as u64 >= size {
            problems.extend(media::problem_in(path.name(), &head).map(|problem| problem.in_file(path)));
            continue;
        }
        match media::inspect(path.name(), &head, size) {
            Verdict::Passed => {}
            Verdict::CutShort(format) => problems.push(media::cut_short(format, size).in_file(path)),
            Verdict::ByEnd(ending) => undecided.push(Undecided { path, head, size, ending }),
        }
    }

    let tails = io
        .read(undecided.iter().map(|file| (root.location.folder.at(file.path), file.tail())).collect())
        .await;
    let suspects = parallel::map(undecided.into_iter().zip(tails).collect(), |(file, reply)| {
        let has_end = reply.is_ok_and(|(tail, _)| (file.ending.has_end)(&file.head, &tail));
        (!has_end).then_some(file)
    });
    // One at a time, since each is held whole.
    let fits = |file: &Undecided<'_>| file.size <= root.rules.limits.get(Limit::DecodedBytes);
    for Undecided { path, size, ending, .. } in suspects.into_iter().flatten().filter(fits) {
        io.check_cancelled()?;
        match io.read(vec![(root.location.folder.at(path), 0..size)]).await.remove(0) {
            Ok((file, _)) if (ending.is_cut)(&file) => {
                problems.push(media::cut_short(ending.format, size).in_file(path))
            }
            Ok(_) => {}
            Err(failure) => problems.push(failure.problem("read the file", path)),
        }
    }
    Ok(problems)
}
