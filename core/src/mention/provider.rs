//! The provider for text that no other provider reads.

use std::ops::Range;

use super::bases::{after_cd, has_other_base, is_own_folder, near_end};
use super::candidates::{in_string_after, in_web_string, may_hold_candidates, respell};
use super::code::{self, Grammar};
use super::language::{Language, is_among, is_plan_or_manifest, is_text};
use super::literal::{Context, Literal};
use super::markup;
use crate::json::Place;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Provider, Reads, Scan, Splice, Subject, Syntax, TextFile};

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

    /// Reports the candidates in `file`, and returns their number. It stops at one more than [`MOST_CANDIDATES`].
    fn scan_literals(self, file: &TextFile<'_>, scan: &mut Scan<'_>) -> usize {
        let (text, mut count) = (file.text(), 0);
        let surroundings = Surroundings::new(text, self);
        self.literals(text, &mut |literal| {
            let written = &text[literal.range.clone()];
            if count > MOST_CANDIDATES || memchr::memchr3(b'.', b'/', b'\\', written.as_bytes()).is_none() {
                return;
            }
            let value = literal.decode(written);
            let mut found = match literal.context {
                Context::Web => in_web_string(&value.text),
                _ => in_string_after(surroundings.code_before(&literal), &value.text),
            };
            if literal.context == Context::Whole {
                found.retain(|(range, _)| range.start <= 1 && range.end == value.text.len());
            }
            for (range, reference) in found.into_iter().take(MOST_CANDIDATES + 1 - count) {
                let [start, end] =
                    [range.start, range.end].map(|at| literal.range.start + value.written_offset(at));
                if reference.syntax == Syntax::Godot
                    || !surroundings.is_elsewhere(&literal, start, &reference.name)
                {
                    scan.file_in_bytes(reference, file.place(start..end));
                    count += 1;
                }
            }
        });
        count
    }
}

/// What a file shows of the folders that its paths start from.
struct Surroundings<'a> {
    text: &'a str,
    language: Language,
    after_cd: Vec<Range<usize>>,
}

impl<'a> Surroundings<'a> {
    fn new(text: &'a str, language: Language) -> Self {
        let after_cd = match language {
            Language::Code(Grammar::Csv | Grammar::List) => Vec::new(),
            _ => after_cd(text, matches!(language, Language::Code(Grammar::Shell))),
        };
        Self { text, language, after_cd }
    }

    /// The text up to a string, if that is in a script.
    fn code_before(&self, literal: &Literal) -> &'a str {
        use Grammar::{C, JavaScript, Lua, Python, Rust};
        let is_script = matches!(self.language, Language::Code(C | JavaScript | Lua | Python | Rust));
        if is_script || literal.context == Context::JavaScript {
            &self.text[..literal.range.start]
        } else {
            ""
        }
    }

    fn is_after_cd(&self, offset: usize) -> bool {
        let next = self.after_cd.get(self.after_cd.partition_point(|range| range.end <= offset));
        next.is_some_and(|range| range.contains(&offset))
    }

    /// Whether a shell or a compiler would look in some other folder for the `name` that is written from `start` in `literal`.
    fn is_elsewhere(&self, literal: &Literal, start: usize, name: &str) -> bool {
        // A shader has no system headers.
        let is_header = name.rsplit_once('.').is_none_or(|(_, suffix)| is_among(suffix, "h hh hpp hxx inl"));
        if literal.quote == Some('>') && is_header {
            return true;
        }
        let Some(before) = near_end(&self.text[..start]).strip_suffix('/') else {
            return self.is_after_cd(start);
        };
        // As in `"$CDN"/art/a.png`.
        let follows_string =
            literal.quote.is_none() && start == literal.range.start + 1 && before.ends_with('"');
        follows_string && !is_own_folder(before.rsplit(char::is_whitespace).next().unwrap_or(before), name)
    }
}

/// Calls `visit` with each string in the `text` of a file, unless that is prose. It is passed the string's range, its value, and
/// whether a path in it may start from any folder.
pub(crate) fn strings(file_name: &str, text: &str, visit: &mut dyn FnMut(Range<usize>, &str, bool)) {
    let Some(language) = Language::of(file_name) else { return };
    let surroundings = Surroundings::new(text, *language);
    language.literals(text, &mut |literal| {
        if literal.context != Context::Whole && !literal.range.is_empty() {
            let value = literal.decode(&text[literal.range.clone()]).text;
            let is_adrift = value.contains('.') && has_other_base(surroundings.code_before(&literal), &value)
                || surroundings.is_after_cd(literal.range.end - 1);
            visit(literal.range.clone(), &value, is_adrift);
        }
    });
}

/// The ranges between the comments in the `text` of a script.
pub(crate) fn outside_comments(file_name: &str, text: &str) -> Vec<Range<usize>> {
    match Language::of(file_name) {
        Some(Language::Code(grammar)) => code::outside_comments(text, *grammar),
        _ => Vec::new(),
    }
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
        let count = if may_hold_candidates(file.text()) { self.scan_literals(&file, scan) } else { 0 };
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
