//! Searching text.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::Input;
use rustc_hash::FxHashSet;

use super::built_paths::{self, Usage};
use super::index::{Holder, Index, LONGEST_FOLDERS, Matches, folders_ending, is_name_character};
use crate::graph::{GODOT_PRESETS, GODOT_PROJECT};
use crate::mention;
use crate::path::has_suffix;

/// How much code on each side of a string tells what it is for.
const CONTEXT: usize = 48;
/// What Godot writes before the path of a node in a scene.
const NODE_PATH_STARTS: [&str; 8] =
    ["NodePath(\"", "^\"", "_node(\"", "_or_null(\"", "Node(\"", " parent=\"", " from=\"", " to=\""];

/// The languages whose source files need no path to be used, each with the suffixes that may use them and their own.
const LINKED_BY_NAME: [(&str, &str); 7] = [
    ("cs", "cs"),
    ("java kt kts scala groovy", "java kt scala groovy"),
    ("c cc cpp cxx m mm h hh hpp hxx", "c cc cpp cxx m mm"),
    ("swift", "swift"),
    ("hx", "hx"),
    ("php", "php"),
    ("qml", "qml"),
];
const MOST_ADDED_SUFFIXES: usize = 32;

/// Something in a text that may name files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Clue {
    /// A file's name, with any folders before it. In a string, code may put more before it, and if it `is_adrift`
    /// the code shows that it does.
    Name { written: String, in_string: bool, is_adrift: bool },
    /// A string that code may add to.
    String(String, Usage),
    /// A module in an `import` statement.
    Module(String),
    /// A string in a file that adds these suffixes to names.
    Stem(String, Arc<str>),
    /// An identifier, and the suffixes of the files that may define it.
    Class(String, &'static str),
}

impl Clue {
    pub fn matches<'a>(&self, index: &'a Index, holder: &Holder) -> Matches<'a> {
        match self {
            Self::Name { written, in_string: true, is_adrift } => {
                let mut found = index.named(holder, written);
                if *is_adrift {
                    found.extend(index.anywhere(holder, written.trim_start_matches('/'), &str::is_empty));
                    // A file that is found both ways keeps the anchor which says more.
                    found.sort();
                    found.dedup_by_key(|(file, _)| *file);
                }
                found
            }
            Self::Name { written, .. } => built_paths::by_name(index.named(holder, written), written),
            Self::String(string, usage) => built_paths::matches(index, holder, string, *usage),
            Self::Module(name) => built_paths::module(index, holder, name),
            Self::Stem(stem, suffixes) => built_paths::with_stem(index, holder, stem, suffixes),
            Self::Class(name, suffixes) => {
                built_paths::by_name(built_paths::with_stem(index, holder, name, suffixes), name)
            }
        }
    }

    /// Whether it is in neither prose nor a comment.
    pub fn is_in_code(&self) -> bool {
        !matches!(self, Self::Name { in_string: false, .. })
    }
}

/// Returns the clues in the `text` of a file, in order. The range of a name leaves out its folders.
pub(super) fn clues(index: &Index, file_name: &str, text: &str) -> Vec<(Range<usize>, Clue)> {
    let mut clues = Vec::new();
    names(index, text, &mut |range, written| {
        let is_adrift = text[..range.end - written.len()].ends_with('}');
        clues.push((range, Clue::Name { written, in_string: false, is_adrift }));
    });
    let (name_count, mut next_name) = (clues.len(), 0);
    let is_table = [".csv", ".tsv"].iter().any(|suffix| has_suffix(file_name, suffix));
    mention::strings(file_name, text, &mut |range, value, has_other_base| {
        for (name, clue) in
            clues[next_name..name_count].iter_mut().take_while(|(name, _)| name.start < range.end)
        {
            if let Clue::Name { in_string, is_adrift, .. } = clue {
                *in_string = name.start >= range.start;
                *is_adrift |= has_other_base;
            }
            next_name += 1;
        }
        // A cell has no code around it, and a table may have millions.
        let is_plain_cell = is_table && memchr::memchr2(b'/', b'\\', value.as_bytes()).is_none();
        if !is_plain_cell && let Some(usage) = usage(file_name, text, range.clone(), value) {
            clues.push((range, Clue::String(value.into(), usage)));
        }
    });
    if mention::is_script(file_name) {
        imports(text, &mut |range, name| clues.push((range, Clue::Module(name))));
    }
    if mention::is_code(file_name) {
        stems(file_name, text, &mut clues);
        classes(file_name, text, &mut clues);
    }
    clues.sort_by_key(|(range, _)| range.start);
    clues
}

/// Adds each string as a file's stem, if `clues` show that the code adds a suffix to names.
fn stems(file_name: &str, text: &str, clues: &mut Vec<(Range<usize>, Clue)>) {
    let added = clues.iter().filter_map(|(_, clue)| match clue {
        Clue::String(string, usage) => built_paths::added_suffix(string, *usage),
        _ => None,
    });
    let suffixes = Vec::from_iter(BTreeSet::from_iter(added).into_iter().take(MOST_ADDED_SUFFIXES));
    let suffixes: Arc<str> = suffixes.join(" ").into();
    if suffixes.is_empty() {
        return;
    }
    mention::strings(file_name, text, &mut |range, value, _| {
        if value.len() <= LONGEST_FOLDERS && value.ends_with(char::is_alphanumeric) {
            clues.push((range, Clue::Stem(value.into(), suffixes.clone())));
        }
    });
}

/// Adds the first use of each identifier, in a language where that is all it takes to use a file.
fn classes(file_name: &str, text: &str, clues: &mut Vec<(Range<usize>, Clue)>) {
    let suffix = file_name.rsplit_once('.').map_or("", |(_, suffix)| suffix);
    let Some((_, sources)) = LINKED_BY_NAME.iter().find(|(users, _)| mention::is_among(suffix, users)) else {
        return;
    };
    let mut seen = FxHashSet::default();
    for code in mention::outside_comments(file_name, text) {
        let mut start = code.start;
        for word in text[code]
            .split(|character: char| character.is_ascii() && !character.is_alphanumeric() && character != '_')
        {
            if !word.is_empty() && seen.insert(word) {
                clues.push((start..start + word.len(), Clue::Class(word.into(), sources)));
            }
            start += word.len() + 1;
        }
    }
}

fn names(index: &Index, text: &str, visit: &mut dyn FnMut(Range<usize>, String)) {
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
        let is_address = ["http:", "https:", "user:"].iter().any(|scheme| before_path.ends_with(scheme))
            && !folders.contains(' ');
        if !is_address && (name.contains('.') || !folders.is_empty() && !after.starts_with('/')) {
            visit(hit.range(), [folders, name].concat());
        }
    }
}

/// How the string at `range` is used, if it may be a part of a path.
fn usage(file_name: &str, text: &str, range: Range<usize>, value: &str) -> Option<Usage> {
    let before = &text[text.ceil_char_boundary(range.start.saturating_sub(CONTEXT))..range.start];
    let before = before.rsplit(['\n', '\r']).next().unwrap_or(before);
    let usage = Usage::between(before, &text[range.end..text.floor_char_boundary(range.end + CONTEXT)]);
    let is_likely =
        usage.as_folder || usage.as_module || value.contains(['/', '\\', '.']) || value.ends_with(['_', '-']);
    let is_node_path = NODE_PATH_STARTS.iter().any(|start| before.ends_with(start))
        || has_suffix(file_name, ".gd") && before.ends_with("$\"");
    // The folders and globs in Godot's settings are for its editor.
    let is_setting = [GODOT_PROJECT, GODOT_PRESETS].contains(&file_name);
    (is_likely && !is_node_path && !is_setting).then_some(usage)
}

/// Calls `visit` with each module that Python or Rust imports, and the range of its line.
fn imports(text: &str, visit: &mut dyn FnMut(Range<usize>, String)) {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let mut words =
            line.split([' ', '\t', ',', ';', '(', ')', '\r', '\n']).filter(|word| !word.is_empty());
        let mut add = |name: String| visit(start..start + line.len(), name);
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
