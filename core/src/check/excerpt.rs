//! The text around a problem, for showing it.

use std::collections::BTreeMap;

use crate::export::ExportSource;
use crate::graph::{Options, read_whole};
use crate::job::Step;
use crate::limits::Limits;
use crate::path::HostPath;
use crate::problem::{Position, Problem};
use crate::text::decode_lossy;

/// How many characters are kept before the place, and the most that are marked or kept after it.
const BEFORE: usize = 32;
const MARKED: usize = 80;
const AFTER: usize = 24;

/// A short piece of one line, however long that is. `…` stands for what is left out. It may hold control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// What comes before the problem's place.
    pub before: String,
    /// The string or word there. It is empty at the end of a line.
    pub marked: String,
    /// What follows that.
    pub after: String,
}

/// An excerpt for each of the `problems` of `source` that has a line and column, and whose file can still be read.
pub fn excerpts(source: HostPath, options: Options, problems: &[Problem]) -> Step<Vec<Option<Excerpt>>> {
    let (mut excerpts, mut by_file) = (vec![None; problems.len()], BTreeMap::<String, Vec<_>>::new());
    for (index, problem) in problems.iter().enumerate() {
        if let Some(position) = problem.position {
            by_file.entry(problem.path.clone()).or_default().push((position, index));
        }
    }
    Step::start(async move |io| {
        if by_file.is_empty() {
            return excerpts;
        }
        // A plan that can't be read has no root, and its problem names it in full.
        let root = ExportSource::identify(&io, &source, &options).await.map_or(source, |(_, root)| root);
        for (path, mut places) in by_file {
            let Ok(bytes) = read_whole(&io, root.join(&path), &Limits::default()).await else { continue };
            let text = decode_lossy(&bytes);
            let mut lines = lines(&text);
            let (mut number, mut line) = (0, None);
            places.sort_unstable();
            for (Position { line: wanted, column }, index) in places {
                if wanted > number {
                    (line, number) = (lines.nth((wanted - number - 1) as usize), wanted);
                }
                excerpts[index] = line.and_then(|line| Excerpt::of(line, column as usize));
            }
        }
        excerpts
    })
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// The first `most` characters of `text`, and the rest.
fn split(text: &str, most: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(most).map_or(text.len(), |(at, _)| at))
}

/// The length of the string or word that `text` starts with.
fn token_length(text: &str) -> usize {
    let mut escaped = false;
    let end = match text.strip_prefix('"') {
        Some(rest) => {
            let is_closing_quote = |c| {
                let is_closing = c == '"' && !escaped;
                escaped = c == '\\' && !escaped;
                is_closing
            };
            rest.find(is_closing_quote).map(|at| at + 2)
        }
        None if text.starts_with(['{', '[']) => Some(1),
        None => text.find(|c: char| c.is_whitespace() || ",]}".contains(c)),
    };
    end.unwrap_or(text.len()).max(split(text, 1).0.len())
}

impl Excerpt {
    fn of(line: &str, column: usize) -> Option<Self> {
        let (before, rest) = split(line, column.checked_sub(1)?);
        let before = before.trim_start();
        let start = before.char_indices().rev().nth(BEFORE - 1).map_or(0, |(at, _)| at);
        let (marked, rest) = rest.split_at(token_length(split(rest, MARKED).0));
        let (after, rest) = split(rest, AFTER);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        (!line.trim().is_empty()).then(|| Self {
            before: [dots(start > 0), &before[start..]].concat(),
            marked: marked.into(),
            after: [after, dots(!rest.is_empty())].concat(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Excerpt;

    #[track_caller]
    fn check(line: &str, column: usize, expected: &str) {
        let Excerpt { before, marked, after } = Excerpt::of(line, column).unwrap();
        assert_eq!(format!("{before}«{marked}»{after}"), expected);
    }

    #[test]
    fn one_string_or_word_is_marked() {
        check(r#"  "é": "a\"b\\", 1"#, 8, r#""é": «"a\"b\\"», 1"#);
        check("[1.5e3, 2]", 2, "[«1.5e3», 2]");
        check("[1.5e3, 2]", 1, "«[»1.5e3, 2]");
        check("[1,", 4, "[1,«»");
    }

    #[test]
    fn a_long_line_is_cut_on_both_sides() {
        let line = format!("{} x {}", "ü".repeat(99), "ö".repeat(99));
        check(&line, 101, &format!("…{} «x» {}…", "ü".repeat(31), "ö".repeat(23)));
    }
}
