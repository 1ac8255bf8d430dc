//! The files that a shader includes.

use memchr::memmem;

use super::literal::{Literal, Quoting};
use super::names::Names;
use super::syntax::SyntaxError;
use crate::reference::{Base, Role};

pub(super) fn read(text: &str, names: &mut Names) {
    if let Some(conflict) = SyntaxError::conflict_in(text) {
        names.problem(conflict.problem(text), None);
    }
    if memmem::find(text.as_bytes(), b"include").is_none() {
        return;
    }
    let code = without_comments(text);
    // For each open `#if`, whether its lines may be skipped. Those inside a guard against double inclusion are not.
    let (mut conditions, mut skippable) = (Vec::new(), 0usize);
    let (mut start, mut guard) = (0, None);
    for line in code.split_inclusive('\n') {
        start += line.len();
        let Some(directive) = line.trim_start().strip_prefix('#').map(str::trim_start) else { continue };
        let (word, rest) = directive.split_at(directive.bytes().take_while(u8::is_ascii_alphabetic).count());
        match word {
            "if" | "ifdef" | "ifndef" => {
                conditions.push(true);
                skippable += 1;
            }
            "define" if guard == Some(rest.trim()) => {
                conditions.pop();
                conditions.push(false);
                skippable -= 1;
            }
            "endif" => skippable -= usize::from(conditions.pop() == Some(true)),
            "include" => {
                if let Some(quoted) = rest.trim_start().strip_prefix('"')
                    && let Some(length) = quoted.find('"')
                {
                    let start = start - quoted.len();
                    let role = if skippable > 0 { Role::Optional } else { Role::File };
                    names.file(&Literal::new(&quoted[..length], start, Quoting::Raw), role, Base::Document);
                }
            }
            _ => {}
        }
        guard = (word == "ifndef").then(|| rest.trim());
    }
}

/// Returns the text with a space for each byte of a comment, so that offsets hold.
fn without_comments(mut text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some(start) = text.find(['"', '/']) {
        code.push_str(&text[..start]);
        text = &text[start..];
        let (length, is_comment) = match text.as_bytes() {
            [b'/', b'/', ..] => (text.find('\n').unwrap_or(text.len()), true),
            [b'/', b'*', ..] => (text[2..].find("*/").map_or(text.len(), |length| length + 4), true),
            [b'"', ..] => (text[1..].find(['"', '\n']).map_or(text.len(), |length| length + 2), false),
            _ => (1, false),
        };
        if is_comment {
            code.extend(text.bytes().take(length).map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            code.push_str(&text[..length]);
        }
        text = &text[length..];
    }
    code + text
}
