//! The text of an OBJ or an MTL, which declares no encoding, as statements.

use std::borrow::Cow;

pub(super) use crate::model::loose::decode;

/// One line, with those that continue it.
pub(super) struct Statement<'a> {
    pub line: u32,
    text: Cow<'a, str>,
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        self.text.split([' ', '\t']).next().unwrap_or_default()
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
    let is_suffix = |it: &str| (3..=4).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_alphabetic());
    name.trim_end_matches('"').rsplit_once('.').is_some_and(|(_, suffix)| is_suffix(suffix))
}

pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text.split(end).map(str::trim).zip(1..);
    std::iter::from_fn(move || {
        let (first, line) = lines.find(|(text, _)| !text.is_empty() && !text.starts_with('#'))?;
        let mut text = Cow::from(first);
        while text.ends_with('\\') {
            let joined = text.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |it| it.0)]);
        }
        Some(Statement { line, text })
    })
}

/// A finite number. Some exporters write their locale's decimal comma.
pub(super) fn number(word: &str) -> Option<f32> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok().filter(|it: &f32| it.is_finite())
}

pub(super) fn unquoted(name: &str) -> &str {
    name.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(name)
}
