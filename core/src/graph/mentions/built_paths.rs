//! The files that code may reach by adding to a string: a folder, the start of a name, its end, a format pattern or a module.

use super::index::{Anchor, Holder, Index, Matches};
use crate::mention;
use crate::path::{fold, has_suffix, normalized};
use crate::reference::RES;

const LONGEST_STRING: usize = 256;
/// The files that stand for their folder as a module.
const FOLDER_MODULES: [&str; 4] = ["/init.", "/__init__.", "/index.", "/mod."];

/// What TypeScript imports as each suffix of JavaScript's.
const TYPESCRIPT_SOURCES: [(&str, &str); 4] =
    [(".js", "ts tsx d.ts"), (".jsx", "tsx"), (".mjs", "mts d.mts"), (".cjs", "cts d.cts")];

/// What the code around a string shows that a single word in it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Usage {
    pub as_folder: bool,
    pub as_module: bool,
    /// It is added to something.
    pub as_ending: bool,
}

impl Usage {
    /// Judges by the code on the string's line.
    pub fn between(before: &str, after: &str) -> Self {
        let as_ending = mention::is_appended(before);
        let before = before.to_ascii_lowercase().replace("direction", "");
        let has_any = |words: &[&str]| words.iter().any(|word| before.contains(word));
        let is_joined = after.trim_start_matches(['"', '\'', ')', ' ', '+', '.']).starts_with('/');
        Self {
            as_folder: is_joined || has_any(&["dir", "folder", "path", "combine"]),
            as_module: has_any(&["require", "import", "include", "dofile"]),
            as_ending,
        }
    }
}

/// The files that may be meant by a string that is not a file's whole path.
pub(super) fn matches<'a>(index: &'a Index, holder: &Holder, string: &str, usage: Usage) -> Matches<'a> {
    let path = string.trim().strip_prefix(RES).unwrap_or(string.trim()).replace('\\', "/");
    if path.len() > LONGEST_STRING || path.contains("://") {
        return Matches::new();
    }
    // A placeholder at the start may stand for the root.
    let path = match placeholders(&path) {
        Some((0, _)) => path.split_once('/').map_or(&*path, |(_, rest)| rest),
        _ => &path,
    };
    let path = path.trim_start_matches("./").trim_start_matches('/');
    let is_name = |text: &str| text.contains(char::is_alphanumeric);
    let find = |start: &str, accepts: &dyn Fn(&str) -> bool| {
        let anchored = index.anchored(holder, start, accepts);
        let found = if anchored.is_empty() { index.anywhere(holder, start, accepts) } else { anchored };
        in_same_case(found, start)
    };

    if let Some((first, end)) = placeholders(path) {
        let (head, tail) = (&path[..first], fold(&path[end..]));
        let is_telling = is_name(head) && (head.contains('/') || tail.contains('.'));
        return if is_telling {
            by_name(find(head, &|rest| rest.ends_with(&*tail)), head)
        } else if is_name(head) {
            Matches::new()
        } else {
            ending(index, holder, &path[end..])
        };
    }
    if !is_name(path) {
        return Matches::new();
    }
    if path.ends_with('/') || path.ends_with(['_', '-']) && path.len() > 3 {
        return by_name(find(path, &|_| true), path);
    }
    let has_folder = string.contains(['/', '\\']);
    let mut found = Matches::new();
    for (suffix, sources) in TYPESCRIPT_SOURCES.iter().filter(|(suffix, _)| has_suffix(path, suffix)) {
        let start = &path[..path.len() - suffix.len() + 1];
        found = in_same_case(index.anchored(holder, start, &|rest| mention::is_among(rest, sources)), start);
    }
    if found.is_empty() && usage.as_ending && !has_folder {
        found = ending(index, holder, path);
    }
    if !found.is_empty() {
        return found;
    }
    if has_folder {
        // A whole path is the business of the search for names.
        if !find(path, &str::is_empty).is_empty() {
            return found;
        }
        found = find(path, &is_module_ending);
    } else if usage.as_module || path.contains('.') {
        found = module(index, holder, path);
    }
    if found.is_empty() && (has_folder || usage.as_folder) {
        found = find(&format!("{path}/"), &|_| true);
    }
    if found.is_empty() && path.contains('/') {
        found = in_same_case(index.anchored(holder, path, &|_| true), path);
    }
    found
}

/// The files whose names end with `end`, which code adds to something. A suffix alone would fit too many, and a whole name is the
/// business of the search for names.
fn ending<'a>(index: &'a Index, holder: &Holder, end: &str) -> Matches<'a> {
    let is_telling = end.rsplit_once('.').is_some_and(|(stem, _)| stem.contains(char::is_alphanumeric));
    if !is_telling || end.contains('/') || !index.anywhere(holder, end, &str::is_empty).is_empty() {
        return Matches::new();
    }
    in_same_case(index.ending(holder, end), end)
}

/// The suffix that a string adds to a name which comes from elsewhere, as `".png"` and `"%s.png"` do.
pub(super) fn added_suffix(string: &str, usage: Usage) -> Option<&str> {
    let suffix = match placeholders(string) {
        // A glob builds no path, and a pattern that starts with a name has its own matches.
        Some((first, _)) if string.contains('*') || string[..first].contains(char::is_alphanumeric) => {
            return None;
        }
        Some((_, end)) => &string[end..],
        None => Some(string).filter(|_| usage.as_ending)?,
    };
    let is_suffix = |rest: &str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
    suffix.strip_prefix('.').filter(|rest| is_suffix(rest))
}

/// The files whose path ends with `stem`, a dot and one of `suffixes`, which spaces separate.
pub(super) fn with_stem<'a>(index: &'a Index, holder: &Holder, stem: &str, suffixes: &str) -> Matches<'a> {
    let start = format!("{stem}.");
    in_same_case(index.anywhere(holder, &start, &|rest| mention::is_among(rest, suffixes)), &start)
}

/// The scripts that a dotted module name may mean.
pub(super) fn module<'a>(index: &'a Index, holder: &Holder, name: &str) -> Matches<'a> {
    let path = name.trim_start_matches('.').replace('.', "/");
    let mut found =
        if path.is_empty() { Matches::new() } else { index.anywhere(holder, &path, &is_module_ending) };
    found.retain(|(file, _)| mention::is_script(file.name()));
    in_same_case(found, &path)
}

/// A part of a path is too weak a clue if its case is wrong too. Nodes and classes are often named after their files.
fn in_same_case<'a>(mut found: Matches<'a>, part: &str) -> Matches<'a> {
    let part = normalized(part.trim_start_matches("../"));
    found.retain(|(file, _)| normalized(file.as_str()).contains(&*part));
    found
}

/// Marks the files that were found by the start of their name alone.
pub(super) fn by_name<'a>(mut found: Matches<'a>, written: &str) -> Matches<'a> {
    if !written.contains(['/', '\\']) {
        for (_, anchor) in found.iter_mut().filter(|(_, anchor)| *anchor == Anchor::Unknown) {
            *anchor = Anchor::Any;
        }
    }
    found
}

/// Whether a module's path may go on so.
fn is_module_ending(rest: &str) -> bool {
    let suffix = FOLDER_MODULES.iter().chain(&["."]).find_map(|start| rest.strip_prefix(start));
    suffix.is_some_and(|suffix| !suffix.contains(['/', '.']))
}

/// Where the first placeholder starts and the last one ends: `%02d`, `{name}`, `${name}`, `#{name}`, `$name` or `*`.
fn placeholders(path: &str) -> Option<(usize, usize)> {
    let first = path.find(['%', '{', '$', '*'])?;
    let last = path.rfind(['%', '}', '$', '*']).unwrap_or(path.len() - 1).max(first);
    let rest = path.get(last + 1..)?;
    let tail = match path.as_bytes()[last] {
        b'%' => rest.trim_start_matches(|width: char| width.is_ascii_digit()).get(1..).unwrap_or_default(),
        b'$' => rest.trim_start_matches(|name: char| name.is_alphanumeric() || name == '_'),
        _ => rest,
    };
    Some((path[..first].trim_end_matches('#').len(), path.len() - tail.len()))
}
