//! The text of an OBJ or an MTL, which declares no encoding, as statements.

use std::borrow::Cow;
use std::ops::Range;

pub(super) use crate::text::decode;

/// ZBrush writes the colours of vertices in comments that start so. They are read as statements.
pub(super) const POLYPAINT: &str = "#MRGB";

/// The programs whose files mean something of their own, and say who wrote them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writer {
    Blender,
    Scenekeep,
    Other,
}

impl Writer {
    pub fn of(text: &str) -> Self {
        match text.trim_start() {
            text if text.starts_with("# Blender") => Self::Blender,
            text if text.starts_with("# Written by Scenekeep") => Self::Scenekeep,
            _ => Self::Other,
        }
    }
}

/// One line, with those that continue it.
pub(super) struct Statement<'a> {
    pub line: u32,
    text: Cow<'a, str>,
    /// Where `text` starts in the file's text.
    start: usize,
    /// Where each line that continues it starts: in `text`, and in the file's text.
    continuations: Vec<(usize, usize)>,
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        self.text.split([' ', '\t']).next().unwrap_or_default()
    }

    /// Returns where `part`, a slice of this statement, is in the file's text.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let start = offset_of(part, &self.text);
        let in_file = |at: usize, inside: usize| {
            let line = self.continuations.iter().rfind(|(joined, _)| *joined <= inside);
            line.map_or(self.start + at, |(joined, in_file)| in_file + (at - joined))
        };
        let end = start + part.len();
        in_file(start, start)..in_file(end, end.saturating_sub(1).max(start))
    }

    /// What follows the keyword. A `#` starts a comment only after a space, since names may hold one.
    ///
    /// 3ds Max writes names such as `Material #25`, so in a name it needs a space after it too, unless it follows a
    /// file's suffix.
    pub fn rest(&self) -> &str {
        let rest = &self.text[self.keyword().len()..];
        let is_comment = |at: &usize| {
            let (before, after) = (&rest[..*at], &rest[at + 1..]);
            let is_in_name = || match &*self.keyword().to_ascii_lowercase() {
                "o" | "g" | "usemtl" | "newmtl" => true,
                keyword => (keyword == "mtllib" || names_map(keyword)) && !ends_in_suffix(before.trim_end()),
            };
            before.ends_with([' ', '\t'])
                && !before.trim().is_empty()
                && (after.chars().next().is_none_or(char::is_whitespace) || !is_in_name())
        };
        rest[..rest.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(rest.len())].trim()
    }
}

/// Whether a keyword, in lower case, is that of a texture.
pub(super) fn names_map(keyword: &str) -> bool {
    keyword.starts_with("map_") && keyword != "map_aat"
        || ["bump", "disp", "decal", "refl", "norm"].contains(&keyword)
}

fn ends_in_suffix(name: &str) -> bool {
    let is_suffix = |suffix: &str| {
        (3..=4).contains(&suffix.len()) && suffix.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    name.trim_end_matches('"').rsplit_once('.').is_some_and(|(_, suffix)| is_suffix(suffix))
}

pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text.split(end).map(str::trim).zip(1..);
    let is_statement =
        |text: &str| !text.is_empty() && (!text.starts_with('#') || text.starts_with(POLYPAINT));
    std::iter::from_fn(move || {
        let (first, line) = lines.find(|(text, _)| is_statement(text))?;
        let (mut whole, mut continuations) = (Cow::from(first), Vec::new());
        while whole.ends_with('\\') {
            let joined = whole.to_mut();
            joined.pop();
            joined.push(' ');
            if let Some((next, _)) = lines.next() {
                continuations.push((joined.len(), offset_of(next, text)));
                joined.push_str(next);
            }
        }
        Some(Statement { line, text: whole, start: offset_of(first, text), continuations })
    })
}

/// Returns where `part`, a slice of `whole`, starts.
pub(super) fn offset_of(part: &str, whole: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// A number that is finite in 32 bits. Some exporters write their locale's decimal comma.
pub(super) fn number(word: &str) -> Option<f64> {
    let number: f64 = word.parse().or_else(|_| word.replace(',', ".").parse()).ok()?;
    (number as f32).is_finite().then_some(number)
}

pub(super) fn unquoted(name: &str) -> &str {
    name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(name)
}
