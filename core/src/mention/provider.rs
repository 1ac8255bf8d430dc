//! The provider for text that no other provider reads.

use std::ops::Range;

use super::candidates::{in_string, in_web_string, respell};
use super::code::{self, Grammar};
use super::language::{Language, is_plan_or_manifest, is_text};
use super::literal::{Context, Literal};
use super::markup;
use crate::json::Place;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Provider, Reads, Scan, Splice, Subject, TextFile};

/// More text than this is data. It is still searched, in pieces.
const MOST_BYTES: u64 = 128 << 20;
/// Each candidate is kept in the graph.
const MOST_CANDIDATES: usize = 250_000;

impl Language {
    fn literals(self, text: &str, visit: &mut dyn FnMut(Literal)) {
        let grammar = match (self, text.trim_start().as_bytes()) {
            (Self::Xml, _) | (Self::Unknown, [b'<', ..]) => return markup::literals(text, false, visit),
            (Self::Html, _) => return markup::literals(text, true, visit),
            (Self::Code(grammar), _) => grammar,
            (Self::Unknown, [b'{', ..]) => Grammar::C,
            (Self::Unknown, [b'[', rest @ ..]) if matches!(rest.trim_ascii_start(), [b'"' | b'{', ..]) => {
                Grammar::C
            }
            (Self::Unknown, _) => Grammar::Settings,
        };
        code::literals(text, 0..text.len(), grammar, visit);
    }
}

/// Calls `visit` with the range and the value of each string in the `text` of a file, unless that is prose.
pub(crate) fn strings(file_name: &str, text: &str, visit: &mut dyn FnMut(Range<usize>, &str)) {
    let Some(language) = Language::of(file_name) else { return };
    language.literals(text, &mut |literal| {
        if literal.context != Context::Whole && !literal.range.is_empty() {
            visit(literal.range.clone(), &literal.decode(&text[literal.range.clone()]).text);
        }
    });
}

/// The provider for a file that no other covers, unless it has no strings. It reads nothing of a binary file.
pub(crate) fn provider_for(file_name: &str) -> Option<&'static dyn Provider> {
    Some(Language::of(file_name)?)
}

impl Provider for Language {
    fn subjects(&self) -> Vec<Subject> {
        Vec::new()
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn needs(&self, head: &[u8]) -> u64 {
        if is_text(head) { MOST_BYTES } else { 0 }
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        if !is_text(bytes) || is_plan_or_manifest(bytes) {
            return;
        }
        let file = TextFile::new(bytes);
        let (text, mut count) = (file.text(), 0);
        self.literals(text, &mut |literal| {
            let written = &text[literal.range.clone()];
            if count > MOST_CANDIDATES || memchr::memchr3(b'.', b'/', b'\\', written.as_bytes()).is_none() {
                return;
            }
            let value = literal.decode(written);
            let mut found = match literal.context {
                Context::Web => in_web_string(&value.text),
                _ => in_string(&value.text),
            };
            if literal.context == Context::Whole {
                found.retain(|(range, _)| range.start <= 1 && range.end == value.text.len());
            }
            for (range, reference) in found.into_iter().take(MOST_CANDIDATES + 1 - count) {
                let [start, end] =
                    [range.start, range.end].map(|at| literal.range.start + value.written_offset(at));
                scan.file_in_bytes(reference, file.place(start..end));
                count += 1;
            }
        });
        if count > MOST_CANDIDATES || scan.file_size() > MOST_BYTES {
            let problem = Problem::warning(
                Code::LimitExceeded,
                "this text is too large to be read to its end for the paths in it",
                "If the rest names files, list them under its path in the export plan's `dependencies`.",
            );
            scan.placed.push((Finding::ShippingProblem(problem), Place::default()));
        }
    }

    fn encode_names(&self, bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
        let file = TextFile::new(bytes);
        let (mut names, mut splices) = (names.iter().peekable(), Vec::new());
        self.literals(file.text(), &mut |literal| {
            let end = file.span(literal.range.clone()).end;
            while let Some((span, name)) = names.next_if(|(span, _)| span.end <= end) {
                let written = file.text_at(span.clone());
                let old = literal.decode(&written).text;
                let is_module = literal.context == Context::JavaScript && old.starts_with("../");
                let name = respell(if is_module { "./" } else { &old }, name);
                splices.push(file.splice(span.clone(), &literal.encode(&name)));
            }
        });
        splices.into_iter().collect()
    }
}
