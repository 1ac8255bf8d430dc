//! Searching text.

use std::ops::Range;

use aho_corasick::Input;
use rustc_hash::FxHashMap;

use super::built_paths::{self, Usage};
use super::index::{Holder, Index, Matches, folders_ending, is_name_character};
use crate::mention;

/// How much code on each side of a string tells what it is for.
const CONTEXT: usize = 48;

/// Something in a text that may name files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Clue {
    /// A file's name, with any folders before it.
    Name(String),
    /// A string that code may add to.
    String(String, Usage),
    /// A module in an `import` statement.
    Module(String),
}

impl Clue {
    pub fn matches<'a>(&self, index: &'a Index, holder: &Holder) -> Matches<'a> {
        match self {
            Self::Name(written) => index.named(holder, written),
            Self::String(string, usage) => built_paths::matches(index, holder, string, *usage),
            Self::Module(name) => built_paths::module(index, holder, name),
        }
    }
}

/// What each clue in one file came to, since the same ones recur.
pub(super) type Memo<T> = FxHashMap<Clue, T>;

/// Calls `visit` with each file's name in `text`, and the range of the name without its folders.
pub(super) fn names(index: &Index, text: &str, visit: &mut dyn FnMut(Range<usize>, Clue)) {
    let mut from = 0;
    while let Some(hit) = index.names().and_then(|names| names.find(Input::new(text).range(from..))) {
        let (before, name, after) = (&text[..hit.start()], &text[hit.range()], &text[hit.end()..]);
        let follows_escape = before.ends_with("\\n") || before.ends_with("\\t");
        let goes_on = after
            .strip_prefix('.')
            .unwrap_or(after)
            .starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_');
        // Some languages put no space between words.
        if before.ends_with(|last: char| last.is_ascii() && is_name_character(last)) && !follows_escape
            || goes_on
        {
            from = hit.start() + 1;
            continue;
        }
        from = hit.end();
        let folders = folders_ending(before);
        let before_path = &before[..before.len() - folders.len()];
        let is_address =
            ["http:", "https:"].iter().any(|scheme| before_path.ends_with(scheme)) && !folders.contains(' ');
        if !is_address && (name.contains('.') || !folders.is_empty() && !after.starts_with('/')) {
            visit(hit.range(), Clue::Name([folders, name].concat()));
        }
    }
}

/// Calls `visit` with each string in the `text` of a file that may be a part of a path, and with each module that it imports.
pub(super) fn built_paths(file_name: &str, text: &str, visit: &mut dyn FnMut(Range<usize>, Clue)) {
    let is_line_end = ['\n', '\r'];
    mention::strings(file_name, text, &mut |range, value| {
        let before = &text[text.ceil_char_boundary(range.start.saturating_sub(CONTEXT))..range.start];
        let after = &text[range.end..text.floor_char_boundary(range.end + CONTEXT)];
        let usage = Usage::between(before.rsplit(is_line_end).next().unwrap_or(before), after);
        if usage.as_folder
            || usage.as_module
            || value.contains(['/', '\\', '.'])
            || value.ends_with(['_', '-'])
        {
            visit(range, Clue::String(value.into(), usage));
        }
    });
    if !mention::is_script(file_name) {
        return;
    }
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let mut words =
            line.split([' ', '\t', ',', ';', '(', ')', '\r', '\n']).filter(|word| !word.is_empty());
        let mut add = |name: String| visit(start..start + line.len(), Clue::Module(name));
        match words.find(|word| *word != "pub") {
            Some("import" | "mod") if !line.contains(['"', '\'']) => words.for_each(|name| add(name.into())),
            Some("from") => {
                let package = words.next().unwrap_or_default();
                add(package.into());
                words.skip(1).for_each(|name| add(format!("{package}.{name}")));
            }
            _ => {}
        }
        start += line.len();
    }
}
