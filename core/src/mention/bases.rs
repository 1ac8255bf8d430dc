//! What the code around a path shows about the folder that it starts from.
//!
//! `join(home, "config.json")` does not name the project's `config.json`, but `join(ROOT, "config.json")` does. A base is taken for
//! the root or the file's own folder only if every word in it says so.

use std::ops::Range;

use super::language::is_among;

/// How much code is read to judge one path.
const CONTEXT: usize = 120;

/// Words for the root or the file's own folder. `0` is a shell's `$0`.
const OWN_FOLDERS: &str = "__file__ __dirname 0 root project repo workspace toplevel game script here manifest pwd cwd getcwd curdir";
/// Words that may stand for any folder, so they count only before a path that has folders of its own.
const LIKELY_ROOTS: &str = "base source top app plugin addon";
const NEUTRAL_WORDS: &str = "dir directory folder path dirname abspath realpath resolve parent current get new return str \
    to string self this os process env love filesystem cmake list cargo bash github git rev parse show resource";
/// Functions that add to the path that they are called on.
const JOINING_METHODS: &str = "join joinpath pathjoin plusfile child withfilename appendingpathcomponent";
/// Functions that add each argument to those before it.
const JOINING_FUNCTIONS: &str = "join joinpath pathjoin combine resolve path file";
const COMPARISONS: &str =
    "endswith startswith beginswith hassuffix contains includes indexof match equals strcmp strstr";

/// The words of each identifier in `code`.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let identifiers = code.split(|character: char| !character.is_alphanumeric() && character != '_');
    identifiers.flat_map(|identifier| {
        let mut rest = identifier;
        std::iter::from_fn(move || {
            if is_among(rest, OWN_FOLDERS) {
                return Some(std::mem::take(&mut rest));
            }
            rest = rest.trim_start_matches('_');
            let ends_word =
                |pair: &[u8]| pair[1] == b'_' || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
            let word;
            (word, rest) =
                rest.split_at(rest.as_bytes().windows(2).position(ends_word).map_or(rest.len(), |at| at + 1));
            Some(word).filter(|word| !word.is_empty())
        })
    })
}

fn has_folders(name: &str) -> bool {
    name.trim_start_matches(['/', '\\']).contains(['/', '\\'])
}

/// Whether `base`, which code puts before `name`, reads as the root or the file's own folder.
pub(super) fn is_own_folder(base: &str, name: &str) -> bool {
    let is_own =
        |word: &str| is_among(word, OWN_FOLDERS) || has_folders(name) && is_among(word, LIKELY_ROOTS);
    let is_known =
        |word| [OWN_FOLDERS, LIKELY_ROOTS, NEUTRAL_WORDS].iter().any(|known| is_among(word, known));
    words(base).any(is_own) && words(base).all(is_known)
}

/// The end of `code` that is read.
pub(super) fn near_end(code: &str) -> &str {
    &code[code.ceil_char_boundary(code.len().saturating_sub(CONTEXT))..]
}

/// Splits `code` after its last unclosed bracket, or after the last of `separators` outside brackets.
fn split_expression<'a>(code: &'a str, separators: &[u8]) -> (&'a str, &'a str) {
    let mut depth = 0;
    let is_boundary = |byte: u8| {
        depth += i32::from(b")]}".contains(&byte)) - i32::from(b"([{".contains(&byte));
        depth < 0 || depth == 0 && separators.contains(&byte)
    };
    code.split_at(code.bytes().rposition(is_boundary).map_or(0, |at| at + 1))
}

fn last_operand(code: &str) -> &str {
    split_expression(code.trim_end(), b",;=\n\r").1
}

/// Splits off the identifier that ends `code`.
fn split_identifier(code: &str) -> (&str, &str) {
    code.split_at(code.trim_end_matches(|last: char| last.is_ascii_alphanumeric() || last == '_').len())
}

/// Returns `code` without the quote that ends it, and without such a prefix as `r` or `@`.
fn before_quote(code: &str) -> Option<&str> {
    let code = near_end(code).strip_suffix(['"', '\'', '`'])?.trim_end_matches(['@', '$', '#']);
    let (rest, prefix) = split_identifier(code);
    Some(if is_among(prefix, "r f b u l u8 rf fr") { rest } else { code })
}

/// What an operator at the end of `code` adds to.
fn left_operand(code: &str) -> Option<&str> {
    let (line, code) = (code.trim_end_matches([' ', '\t']), code.trim_end());
    let left = ["+", "..", " ."].iter().find_map(|operator| code.strip_suffix(operator));
    let left = left.or_else(|| line.strip_suffix('/'))?;
    (!left.ends_with(['+', '.', '*', '/'])).then(|| last_operand(left))
}

/// Whether the string whose opening quote ends `code` is added to something.
pub(crate) fn is_appended(code: &str) -> bool {
    before_quote(code).is_some_and(|code| left_operand(code).is_some() || code.trim_end().ends_with("+="))
}

/// Whether `code`, which ends with a string's opening quote, suggests that the `name` at the start of that string is in some
/// other folder.
pub(super) fn has_other_base(code: &str, name: &str) -> bool {
    let Some(code) = before_quote(code) else { return false };
    if let Some(base) = left_operand(code) {
        return !is_own_folder(base, name);
    }
    let code = code.trim_end();
    if !code.ends_with(['(', ',']) {
        return (code.ends_with("==") || code.ends_with("!=")) && !has_folders(name);
    }
    let (call, arguments) = split_expression(code, b";");
    let Some((receiver, function)) = call.strip_suffix('(').map(split_identifier) else { return false };
    let function = function.replace('_', "");
    if is_among(&function, COMPARISONS) {
        return !has_folders(name);
    }
    if arguments.trim().is_empty() {
        let base =
            receiver.strip_suffix(['.', ':']).map(last_operand).filter(|base| !base.ends_with("os.path"));
        return is_among(&function, JOINING_METHODS) && base.is_some_and(|base| !is_own_folder(base, name));
    }
    let follows_folder = !arguments.ends_with("\",")
        && words(arguments).last().is_some_and(|word| is_among(word, "dir directory folder"));
    (follows_folder || is_among(&function, JOINING_FUNCTIONS)) && !is_own_folder(arguments, name)
}

/// The ranges of `text` in which a `cd` has left for some other folder, in order.
///
/// In a script it lasts until the next. In a string, a subshell or a Makefile's recipe it lasts for its line, and in an indented
/// block for that block.
pub(super) fn after_cd(text: &str, is_shell: bool) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    if !text.contains("cd ") && !text.contains("pushd ") {
        return ranges;
    }
    // Where a lasting one starts, and the indentation that it lasts for.
    let (mut open, mut start): (Option<(usize, usize)>, _) = (None, 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let (indent, end) = (line.len() - line.trim_start().len(), start + line.len());
        let ended = open.take_if(|(_, least)| indent < *least && indent < line.len());
        ranges.extend(ended.map(|(from, _)| from..start));
        let mut for_line = None;
        for (at, target, is_chained) in folder_changes(line) {
            let is_recipe = line.starts_with('\t') && !text.starts_with("#!");
            let lasts = at == indent && !is_recipe && (is_shell || !target.contains(['=', '(']));
            if !lasts && !is_chained {
                continue;
            }
            let earlier = if lasts { open.take().map(|(from, _)| from) } else { for_line.take() };
            ranges.extend(earlier.map(|from| from..start + at));
            let returns = target.chars().all(|character| ".-/".contains(character)) && target != "/";
            if returns || target.contains(['$', '%']) && is_own_folder(target, "") {
                continue;
            }
            if lasts {
                open = Some((start + at, if is_shell { 0 } else { indent }));
            } else if open.is_none() {
                for_line = Some(start + at);
            }
        }
        ranges.extend(for_line.map(|from| from..end));
        start = end;
    }
    ranges.extend(open.map(|(from, _)| from..text.len()));
    ranges
}

/// Each `cd`, `pushd` and `popd` in a line: its offset, its folder, and whether another command follows.
fn folder_changes(line: &str) -> impl Iterator<Item = (usize, &str, bool)> {
    memchr::memchr_iter(b'd', line.as_bytes()).filter_map(move |last| {
        let (before, after) = line.split_at(last + 1);
        let before = ["cd", "pushd", "popd"].iter().find_map(|command| before.strip_suffix(command))?;
        let is_word = (before.is_empty()
            || before.ends_with([' ', '\t', '(', '"', '\'', '`', ';', '&', '@']))
            && after.chars().next().is_none_or(char::is_whitespace);
        if !is_word {
            return None;
        }
        let after = &after[..after.floor_char_boundary(CONTEXT)];
        let (target, rest) = after.split_at(after.find(['&', ';', '|']).unwrap_or(after.len()));
        // Many games have a variable of this name.
        let is_code =
            target.trim_start().starts_with(['=', '<', '>', '+', '*', '!']) || target.starts_with(" - ");
        (!is_code).then(|| (before.len(), target.trim(), rest.starts_with(['&', ';'])))
    })
}
