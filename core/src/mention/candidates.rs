//! The parts of one string that may be paths.
//!
//! A *field* runs between characters that no portable file name holds. In a field, a name ends after each suffix. Spaces and
//! brackets may be inside a name or before it, so a few starts are tried for each end.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::bases::{has_other_base, is_own_folder, near_end};
use crate::reference::{Base, RES, Reference, Role, Syntax, Uid};

const LONGEST_PATH: usize = 1024;
const LONGEST_SUFFIX: usize = 24;
const LONGEST_PATH_WITHOUT_SUFFIX: usize = 160;
const SLASHES: [char; 2] = ['/', '\\'];

pub(super) type Candidates = Vec<(Range<usize>, Reference)>;

/// Returns each part of a decoded string that may be a file's path. Candidates may overlap.
///
/// A name has `/` between its steps and no leading `./`, however it is written. [`respell`] brings those back.
pub(crate) fn in_string(text: &str) -> Candidates {
    candidates(text, false)
}

/// The same for a string in a script, whose opening quote ends `code`. A path that the code joins to another folder is left out.
pub(crate) fn in_string_after(code: &str, text: &str) -> Candidates {
    let mut found = in_string(text);
    found.retain(|(range, reference)| {
        let is_first = matches!(&text[..range.start], "" | "/" | "\\");
        !is_first || reference.syntax == Syntax::Godot || !has_other_base(code, &reference.name)
    });
    found
}

/// The same for a string of a web page, where names are URLs and `/` is the root.
pub(super) fn in_web_string(text: &str) -> Candidates {
    candidates(text, true)
}

/// Returns `name` in the style of the one that it replaces, which was `written` so.
pub(crate) fn respell(written: &str, name: &str) -> String {
    let keeps_dot = (written.starts_with("./") || written.starts_with(".\\")) && !name.starts_with("../");
    let name = if keeps_dot { format!("./{name}") } else { name.into() };
    match written {
        _ if written.contains('/') => name,
        _ if written.contains("\\\\") => name.replace('/', "\\\\"),
        _ if written.contains('\\') => name.replace('/', "\\"),
        _ => name,
    }
}

/// Whether any string in `text` can hold a candidate, however it is escaped. A table of numbers can't, and needs no lexer.
pub(super) fn may_hold_candidates(text: &str) -> bool {
    let bytes = text.as_bytes();
    // With no early exit, this loop is vectorised.
    let has_letter_after_dot = |distance: usize| {
        let pairs = bytes.iter().zip(bytes.get(distance..).unwrap_or_default());
        pairs.fold(false, |found, (first, next)| found | (*first == b'.') & next.is_ascii_alphabetic())
    };
    // A suffix may start with one digit, as `.3ds` does.
    memchr::memchr3(b'/', b'\\', b'&', bytes).is_some() || has_letter_after_dot(1) || has_letter_after_dot(2)
}

fn candidates(text: &str, is_web: bool) -> Candidates {
    let (bytes, mut collector) = (text.as_bytes(), Collector { text, is_web, found: Vec::new() });
    if memchr::memchr3(b'.', b'/', b'\\', bytes).is_none() {
        return collector.found;
    }
    let end_of_field = |from| find_from(bytes, from, ends_field);
    let mut start = 0;
    while start < bytes.len() {
        let end = end_of_field(start);
        let scheme =
            start + text[start..end].trim_end_matches(|last: char| last.is_ascii_alphanumeric()).len();
        let is_drive = end - scheme == 1 && matches!(bytes[end..], [b':', b'/' | b'\\', ..]);
        if !is_drive && !bytes[end..].starts_with(b"://") {
            collector.field(start..end);
            start = end + 1;
            continue;
        }
        collector.field(start..scheme);
        start = match &text[scheme..end] {
            "res" => {
                let mut last = end_of_field(end + 1);
                // The next name's scheme is no part of this one.
                if bytes[last..].starts_with(b"://") {
                    last = text[..last].trim_end_matches(|last: char| last.is_ascii_alphanumeric()).len();
                }
                collector.res_path(scheme..last);
                last
            }
            "uid" => {
                let last = find_from(bytes, end + 3, |byte| !byte.is_ascii_alphanumeric());
                collector.uid(scheme..last);
                last
            }
            _ if is_drive => end_of_field(end + 1),
            _ => find_from(bytes, end, |byte| byte <= b' ' || b"\"'<>|;,)]".contains(&byte)),
        };
    }
    collector.found.sort_by_key(|(range, _)| range.start);
    collector.found
}

/// The offset of the first byte from `from` on that `is_wanted`, or else the end.
pub(super) fn find_from(bytes: &[u8], from: usize, is_wanted: impl Fn(u8) -> bool) -> usize {
    bytes[from..].iter().position(|byte| is_wanted(*byte)).map_or(bytes.len(), |offset| from + offset)
}

fn ends_field(byte: u8) -> bool {
    matches!(byte, ..b' ' | b'"' | b'<' | b'>' | b'|' | b';' | b'*' | b'?' | b'=' | b'{' | b'}' | b'`' | b':')
}

/// The offset after each suffix in `field` that ends a name.
fn name_ends(field: &str) -> impl Iterator<Item = usize> {
    let bytes = field.as_bytes();
    memchr::memchr_iter(b'.', bytes).filter_map(move |dot| {
        let end = find_from(bytes, dot + 1, |byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        let suffix = &field[dot + 1..end];
        // Other digits after a dot are a number's.
        let is_suffix = suffix.starts_with(|first: char| first.is_ascii_alphabetic())
            || ["3ds", "3dm", "3mf", "3gp", "7z"].iter().any(|known| suffix.eq_ignore_ascii_case(known));
        let goes_on = match bytes[end..] {
            [b'/' | b'\\' | b'-' | b'~', ..] => true,
            [b'.', next, ..] => next.is_ascii_alphanumeric(),
            _ => false,
        };
        let has_stem = dot > 0 && !matches!(bytes[dot - 1], b'/' | b'\\');
        // A table of people's addresses is no list of files.
        let is_domain = ["com", "org", "edu", "gov"].contains(&suffix);
        (is_suffix && !is_domain && has_stem && !goes_on && suffix.len() <= LONGEST_SUFFIX).then_some(end)
    })
}

/// Where a name that ends with `text` may start, in order.
fn name_starts(text: &str) -> [usize; 4] {
    let mut depth = 0;
    let is_open = |(_, byte): &(usize, u8)| {
        depth += i32::from(matches!(byte, b')' | b']')) - i32::from(matches!(byte, b'(' | b'['));
        depth < 0
    };
    let bracketed = text.bytes().enumerate().rev().find(is_open).map_or(0, |(at, _)| at + 1);
    let listed = text.rfind([']', ',', '\'']).map_or(0, |at| at + 1).max(bracketed);
    // What follows a folder is in that folder, spaces and all.
    let first_step = text[listed..].find(SLASHES).map_or(text.len(), |at| listed + at);
    let word = text[..first_step].rfind(' ').map_or(0, |at| at + 1).max(listed);
    [0, bracketed, listed, word]
}

/// Where the first `printf` conversion in `text` starts.
fn conversion(text: &str) -> Option<usize> {
    let is_conversion = |at: &usize| {
        text[at + 1..]
            .trim_start_matches(|width: char| width.is_ascii_digit())
            .starts_with(['s', 'd', 'i', 'x'])
    };
    memchr::memchr_iter(b'%', text.as_bytes()).find(is_conversion)
}

struct Collector<'a> {
    text: &'a str,
    is_web: bool,
    found: Candidates,
}

impl Collector<'_> {
    fn field(&mut self, field: Range<usize>) {
        let text = &self.text[field.clone()];
        let mut previous = 0;
        for (count, end) in name_ends(text).enumerate() {
            let first = self.found.len();
            // The first suffix may only have been a dot in this name.
            if count == 1 {
                self.path(field.start..field.start + end, first);
            }
            let rest = match count {
                0 => &text[..end],
                _ => text[previous..end].trim_start_matches([' ', ',', ')', ']', '\'', '+', '&']),
            };
            for start in name_starts(rest) {
                self.path(field.start + end - rest.len() + start..field.start + end, first);
            }
            previous = end;
        }
        let is_whole_string = text.len() == self.text.len() && text.len() <= LONGEST_PATH_WITHOUT_SUFFIX;
        if previous == 0
            && is_whole_string
            && text.contains(SLASHES)
            && !text.ends_with(['/', '\\', '.', ' '])
        {
            self.path(field, 0);
        }
    }

    /// Adds a candidate. Those from `first` on are longer ones with the same end.
    fn path(&mut self, range: Range<usize>, first: usize) {
        let mut written = self.text[range.clone()].trim_start();
        if written.len() > LONGEST_PATH {
            return;
        }
        // A variable may stand for the root, as in `$GAME/sounds/step.wav`.
        let braced = near_end(&self.text[..range.end - written.len()]).strip_suffix('}');
        let mut variable = braced.and_then(|before| before.rsplit('{').next());
        if let Some(slash) = written.find(SLASHES)
            && (written.starts_with('$') || conversion(written) == Some(0))
        {
            (variable, written) = (Some(&written[..slash]), &written[slash..]);
        }
        if variable.is_some_and(|variable| !is_own_folder(variable, written)) {
            return;
        }
        let is_rooted = written.starts_with(SLASHES);
        written = &written[usize::from(is_rooted)..];
        let start = range.end - written.len();
        // What goes before a bare name is then likely to be a folder.
        let is_built = is_rooted && !self.is_web || self.text[..start].ends_with(['}', '*', '?']);
        let is_repeat = self.found[first..].iter().any(|(other, _)| other.start == start);
        if is_repeat || written.starts_with(SLASHES) || is_built && !written.contains(SLASHES) {
            return;
        }
        let name = written.replace("\\\\", "/").replace('\\', "/");
        let name = if self.is_web { percent_decode_str(&name).decode_utf8_lossy().into() } else { name };
        let mut reference = Reference::new(name.strip_prefix("./").unwrap_or(&name), Role::Mention);
        reference.part_of = self.found[first..].last().map(|(_, longer)| longer.name.clone());
        if self.is_web && is_rooted {
            reference.base = Base::Root;
        }
        self.found.push((start..range.end, reference));
    }

    fn res_path(&mut self, field: Range<usize>) {
        let text = &self.text[field.clone()];
        let prefix = match name_ends(text).next() {
            Some(end) => conversion(&text[..end]),
            None => {
                conversion(text).or_else(|| text.find(['[', '\'', ',', '$'])).or(Some(text.trim_end().len()))
            }
        };
        if let Some(end) = prefix.filter(|end| *end > RES.len()) {
            self.godot(field.start..field.start + end, Role::Prefix);
        }
        for end in name_ends(text).take(2) {
            self.godot(field.start..field.start + end, Role::Mention);
        }
    }

    fn uid(&mut self, range: Range<usize>) {
        if Uid::parse(&self.text[range.clone()]).is_some() {
            self.godot(range, Role::Mention);
        }
    }

    fn godot(&mut self, range: Range<usize>, role: Role) {
        let name = &self.text[range.clone()];
        if name.len() <= LONGEST_PATH {
            let (syntax, uid) = (Syntax::Godot, Uid::parse(name));
            self.found.push((range, Reference { syntax, uid, ..Reference::new(name, role) }));
        }
    }
}
