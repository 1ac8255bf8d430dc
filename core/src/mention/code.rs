//! Finds the literals in scripts, settings, tables and lists. It knows only enough of each language to pass over comments.

use std::ops::Range;

use super::candidates::find_from;
use super::literal::{Context, Escapes, Literal};

const LONGEST_REGEX: usize = 512;

/// The languages that write their comments and strings alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grammar {
    /// C and its kin, shaders and JSON.
    C,
    Rust,
    JavaScript,
    Lua,
    /// Also GDScript, Ruby and TOML.
    Python,
    Css,
    Shell,
    Yaml,
    Csv,
    /// INI, and any text of an unknown kind.
    Settings,
    /// Text that may be prose, or may have a path on each line.
    List,
}

impl Grammar {
    /// The characters that separate values, if those need no quotes.
    fn separators(self) -> Option<&'static [char]> {
        match self {
            Self::Shell => Some(&[' ', '\t']),
            Self::Yaml | Self::Settings => Some(&[]),
            Self::Csv => Some(&[',', '\t']),
            Self::List => Some(&['\t', ',', ';', '|', '=', '"']),
            _ => None,
        }
    }

    fn context(self) -> Context {
        match self {
            Self::JavaScript => Context::JavaScript,
            Self::Css => Context::Web,
            Self::List => Context::Whole,
            _ => Context::Plain,
        }
    }
}

/// Calls `visit` with each literal in a `range` of `text`, in order.
pub(super) fn literals(text: &str, range: Range<usize>, grammar: Grammar, visit: &mut dyn FnMut(Literal)) {
    let lexer = Lexer { text: &text[..range.end], grammar };
    let (bytes, mut at, mut unquoted) = (lexer.text.as_bytes(), range.start, range.start);
    while at < bytes.len() {
        let Some((end, literal)) = lexer.token(at) else {
            at += step(&bytes[at..]);
            continue;
        };
        lexer.unquoted_values(unquoted..at, visit);
        literal.into_iter().for_each(&mut *visit);
        (at, unquoted) = (end, end);
    }
    lexer.unquoted_values(unquoted..bytes.len(), visit);
}

/// The ranges between the comments in `text`.
pub(super) fn outside_comments(text: &str, grammar: Grammar) -> Vec<Range<usize>> {
    let (lexer, mut ranges, mut start, mut at) = (Lexer { text, grammar }, Vec::new(), 0, 0);
    while at < text.len() {
        at = match lexer.token(at) {
            Some((end, Some(_))) => end,
            Some((end, None)) => {
                ranges.push(start..at);
                start = end;
                end
            }
            None => at + step(&text.as_bytes()[at..]),
        };
    }
    ranges.push(start..text.len());
    ranges
}

/// How far to go where no token starts. Skipping what is escaped keeps a line of unclosed quotes from being read many times.
fn step(rest: &[u8]) -> usize {
    let passed = if matches!(rest, [b'\\', b'"' | b'\'' | b'\\', ..]) { 2 } else { 1 };
    find_from(rest, passed, |byte| byte == b'\\' || may_start_token(byte))
}

/// Whether [`Lexer::token`] can find anything at this byte, in some grammar.
fn may_start_token(byte: u8) -> bool {
    matches!(byte, b'/' | b'#' | b';' | b'-' | b'[' | b'<' | b'(' | b'"' | b'\'' | b'`')
}

/// Where a comment or a string ends, and the string.
type Token = (usize, Option<Literal>);

struct Lexer<'a> {
    text: &'a str,
    grammar: Grammar,
}

impl Lexer<'_> {
    /// The comment or string that starts at `at`.
    fn token(&self, at: usize) -> Option<Token> {
        use Grammar::{C, Css, Csv, JavaScript, List, Lua, Python, Rust, Settings, Shell, Yaml};
        let (before, rest) = self.text.as_bytes().split_at(at);
        let starts_word = || before.last().is_none_or(u8::is_ascii_whitespace);
        let line_comment = || Some((self.line_end(at), None));
        match (self.grammar, rest) {
            (C | Rust | JavaScript, [b'/', b'/', ..]) | (Python, [b'#', ..]) => line_comment(),
            (Shell | Yaml | Settings | List, [b'#', ..])
            | (Settings | List | Css, [b'/', b'/', ..])
            | (Settings, [b';', ..] | [b'-', b'-', b' ', ..])
                if starts_word() =>
            {
                line_comment()
            }
            (Csv, [b'#', ..]) if matches!(before.last(), None | Some(b'\n' | b'\r')) => line_comment(),
            (C | Rust | JavaScript | Css, [b'/', b'*', ..]) => Some((self.up_to(at + 2, "*/").0, None)),
            (Settings, [b'/', b'*', ..]) if starts_word() => Some((self.up_to(at + 2, "*/").0, None)),
            (Lua, [b'-', b'-', ..]) => {
                self.long_bracket(at + 2).map(|(end, _)| (end, None)).or_else(line_comment)
            }
            (Lua, [b'[', ..]) => self.long_bracket(at),
            (JavaScript, [b'/', ..]) => self.regex(at),
            (C, [b'<', ..]) if before.trim_ascii_end().ends_with(b"include") => {
                self.quoted(at, b'>', Escapes::None)
            }
            (Css, [b'(', ..])
                if before.ends_with(b"url")
                    && !matches!(rest[1..].trim_ascii_start(), [b'"' | b'\'', ..]) =>
            {
                Some(self.up_to(at + 1, ")"))
            }
            (Rust, [b'\'', b'"', b'\'', ..]) => Some((at + 3, None)),
            (List, _) | (Rust | Csv, [b'\'', ..]) => None,
            (_, [b'"' | b'\'', ..]) | (C | JavaScript, [b'`', ..]) => self.string(at),
            _ => None,
        }
    }

    fn string(&self, at: usize) -> Option<Token> {
        use Grammar::{C, Csv, Python, Rust, Settings, Shell, Yaml};
        let (before, rest) = self.text.as_bytes().split_at(at);
        let quote = rest[0];
        let follows_word = before.last().is_some_and(u8::is_ascii_alphanumeric);
        let is_raw = matches!(before, [.., b'r' | b'R'] | [.., b'r' | b'R', b'b' | b'f']);
        match (self.grammar, quote) {
            // An apostrophe, or inches.
            (Csv | Settings | Yaml, _) if follows_word => None,
            (Csv, _) | (Yaml, b'\'') => self.quoted(at, quote, Escapes::Doubled),
            (Settings, _) | (Shell, b'\'') => self.quoted(at, quote, Escapes::None),
            (C, b'`') => Some(self.up_to(at + 1, "`")),
            (C, b'"') if matches!(before, [.., b'@'] | [.., b'@', b'$']) => {
                self.quoted(at, quote, Escapes::Doubled)
            }
            (C, b'"') if before.ends_with(b"R") => {
                let open = at + rest.iter().take(18).position(|byte| *byte == b'(')?;
                Some(self.up_to(open + 1, &format!("){}\"", &self.text[at + 1..open])))
            }
            (C | Python, _) if rest.starts_with(&[quote; 3]) => {
                let (end, literal) = self.up_to(at + 3, &self.text[at..at + 3]);
                let escapes = if self.grammar == C || is_raw { Escapes::None } else { Escapes::Backslash };
                let literal = literal.filter(|_| self.grammar == C || !starts_statement(before));
                Some((end, literal.map(|literal| Literal { escapes, ..literal })))
            }
            (Python, _) if is_raw => self.quoted(at, quote, Escapes::None),
            (Rust, _) => {
                let hashes = before.iter().rev().take_while(|byte| **byte == b'#').count();
                if before[..at - hashes].ends_with(b"r") {
                    Some(self.up_to(at + 1, &format!("\"{}", "#".repeat(hashes))))
                } else {
                    self.quoted(at, quote, Escapes::Backslash)
                }
            }
            _ => self.quoted(at, quote, Escapes::Backslash),
        }
    }

    /// The string that opens at `at`. Unless it may span lines, a quote that its line does not close opens none.
    fn quoted(&self, at: usize, quote: u8, escapes: Escapes) -> Option<Token> {
        let spans_lines = quote == b'`' || matches!(self.grammar, Grammar::Rust | Grammar::Csv);
        let (bytes, mut end) = (self.text.as_bytes(), at + 1);
        loop {
            end += match bytes[end..] {
                [b'\\', b'\r', b'\n', ..] if escapes == Escapes::Backslash => 3,
                [b'\\', _, ..] if escapes == Escapes::Backslash => 2,
                [first, second, ..] if escapes == Escapes::Doubled && [first, second] == [quote; 2] => 2,
                [byte, ..] if byte == quote => break,
                [] | [b'\n' | b'\r', ..] if !spans_lines => return (quote == b'>').then_some((end, None)),
                [] => return Some((end, None)),
                _ => 1,
            };
        }
        let (range, context) = (at + 1..end, self.grammar.context());
        Some((end + 1, Some(Literal { range, quote: Some(quote.into()), escapes, context })))
    }

    /// The text from `start` up to `close`, with no escapes. If that never comes, the rest of the file is no string.
    fn up_to(&self, start: usize, close: &str) -> Token {
        match self.text[start..].find(close) {
            Some(length) => {
                let literal = Literal::unquoted(start..start + length, self.grammar.context());
                (start + length + close.len(), Some(literal))
            }
            None => (self.text.len(), None),
        }
    }

    /// Lua's `[[…]]` or `[=[…]=]`.
    fn long_bracket(&self, at: usize) -> Option<Token> {
        let rest = self.text[at..].strip_prefix('[')?;
        let level = &rest[..rest.len() - rest.trim_start_matches('=').len()];
        rest[level.len()..].starts_with('[').then(|| self.up_to(at + level.len() + 2, &format!("]{level}]")))
    }

    /// A regular expression, whose quotes open no string. It is told from a division by what comes before.
    fn regex(&self, at: usize) -> Option<Token> {
        let (before, rest) = self.text.as_bytes().split_at(at);
        let before = before.trim_ascii_end();
        if !before.last().is_none_or(|last| b"(,=:[!&|?{;".contains(last)) && !before.ends_with(b"return") {
            return None;
        }
        let (mut length, mut in_class) = (1, false);
        while length < LONGEST_REGEX {
            match rest.get(length)? {
                b'\n' | b'\r' => break,
                b'\\' => length += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => return Some((at + length + 1, None)),
                _ => {}
            }
            length += 1;
        }
        None
    }

    fn line_end(&self, at: usize) -> usize {
        find_from(self.text.as_bytes(), at, |byte| matches!(byte, b'\n' | b'\r'))
    }

    fn unquoted_values(&self, range: Range<usize>, visit: &mut dyn FnMut(Literal)) {
        let Some(separators) = self.grammar.separators() else { return };
        let mut line_start = range.start;
        for line in self.text[range].split(['\n', '\r']) {
            let mut start = line_start;
            line_start += line.len() + 1;
            if matches!(self.grammar, Grammar::Settings | Grammar::List) && is_sentence(line) {
                continue;
            }
            for value in line.split(separators) {
                let end = start + value.trim_end().len();
                visit(Literal::unquoted(end - value.trim().len()..end, self.grammar.context()));
                start += value.len() + 1;
            }
        }
    }
}

/// Whether a Python string after `before` is a docstring.
fn starts_statement(before: &[u8]) -> bool {
    let code = before.trim_ascii_end();
    code.is_empty()
        || before[code.len()..].iter().any(|byte| matches!(byte, b'\n' | b'\r'))
            && !matches!(code, [.., b'(' | b'[' | b',' | b'\\'])
}

fn is_sentence(line: &str) -> bool {
    line.trim_end().ends_with(['.', '!', '?']) && line.trim().contains(' ') && !line.contains('=')
}
