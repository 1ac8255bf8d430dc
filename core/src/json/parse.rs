//! Checks a text against JSON's grammar and builds its tape.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::diagnose::{Expected, diagnose};
use super::source::{Large, STRIDE, Source, Token, is_space};
use super::word_scan::{after_plain, after_spaces};
use super::{MAX_DEPTH, string};
use crate::problem::Problem;

type Parsed<T> = Result<T, (usize, Expected)>;

/// Objects up to this size are searched for repeated keys pair by pair.
const FEW_KEYS: usize = 12;

pub(super) fn parse(text: String) -> Result<Source, Problem> {
    if u32::try_from(text.len()).is_err() {
        return Err(diagnose(&text, 0, Expected::Smaller));
    }
    let tape = Vec::with_capacity(text.len() / 8 + 1);
    let mut parser = Parser { text: &text, at: 0, tape, large: FxHashMap::default(), entries: Vec::new() };
    let whole = parser.value(0).and_then(|()| match parser.peek() {
        None => Ok(()),
        Some(_) => Err((parser.at, Expected::End)),
    });
    if let Err((offset, expected)) = whole {
        return Err(diagnose(&text, offset, expected));
    }
    let Parser { tape, large, .. } = parser;
    Ok(Source { text, tape: tape.into(), large, checkpoints: Default::default() })
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    tape: Vec<Token>,
    large: FxHashMap<u32, Large>,
    /// The first token of each entry of every container that is still open.
    entries: Vec<u32>,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.byte() {
                Some(byte) if is_space(byte) => self.at = after_spaces(self.text.as_bytes(), self.at + 1),
                other => return other,
            }
        }
    }

    /// Passes over digits, and counts them.
    #[inline(always)]
    fn digits(&mut self) -> usize {
        let (bytes, mut end) = (self.text.as_bytes(), self.at);
        while end < bytes.len() && bytes[end].is_ascii_digit() {
            end += 1;
        }
        end - std::mem::replace(&mut self.at, end)
    }

    #[inline(always)]
    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found =
            self.byte().is_some_and(|byte| matches!(*any_of, [one] | [one, _] | [_, one] if one == byte));
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn push(&mut self, start: usize, link: u32) {
        self.tape.push(Token { start: start as u32, end: self.at as u32, link });
    }

    fn value(&mut self, depth: usize) -> Parsed<()> {
        match self.peek() {
            Some(b'"') => self.string(),
            Some(b'[' | b'{') if depth == MAX_DEPTH => Err((self.at, Expected::Shallower)),
            Some(b'[') => self.container(b']', depth),
            Some(b'{') => self.container(b'}', depth),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ => {
                let (start, rest) = (self.at, &self.text[self.at..]);
                let word = ["true", "false", "null"].into_iter().find(|word| rest.starts_with(word));
                self.at += word.ok_or((start, Expected::Value))?.len();
                self.push(start, 0);
                Ok(())
            }
        }
    }

    fn container(&mut self, close: u8, depth: usize) -> Parsed<()> {
        let (token, first) = (self.tape.len(), self.entries.len());
        self.push(self.at, 0);
        self.at += 1;
        let mut more = self.peek() != Some(close);
        while more {
            self.entries.push(self.tape.len() as u32);
            if close == b'}' {
                self.key()?;
            }
            self.value(depth + 1)?;
            more = self.peek() != Some(close);
            if more && !self.eat(b",") {
                return Err((self.at, Expected::CommaOr(close)));
            }
        }
        self.at += 1;
        (self.tape[token].end, self.tape[token].link) = (self.at as u32, self.tape.len() as u32);

        let entries = &self.entries[first..];
        if let Some(key) = (close == b'}').then(|| self.repeated(entries)).flatten() {
            return Err((self.tape[key as usize].start as usize, Expected::NewKey(self.name(key).into())));
        }
        if entries.len() > STRIDE {
            let marks = entries.iter().copied().step_by(STRIDE).collect();
            self.large.insert(token as u32, Large { len: entries.len(), marks, keys: Default::default() });
        }
        self.entries.truncate(first);
        Ok(())
    }

    fn key(&mut self) -> Parsed<()> {
        if self.peek() != Some(b'"') {
            return Err((self.at, Expected::Key));
        }
        self.string()?;
        self.peek();
        if self.eat(b":") { Ok(()) } else { Err((self.at, Expected::Colon)) }
    }

    fn name(&self, key: u32) -> Cow<'a, str> {
        let Token { start, end, link } = self.tape[key as usize];
        string::read(&self.text[start as usize..end as usize], link != 0)
    }

    fn repeated(&self, keys: &[u32]) -> Option<u32> {
        if keys.len() > FEW_KEYS {
            let mut seen = FxHashSet::with_capacity_and_hasher(keys.len(), Default::default());
            return keys.iter().copied().find(|key| !seen.insert(self.name(*key)));
        }
        let same = |a: u32, b: u32| {
            let (x, y) = (self.tape[a as usize], self.tape[b as usize]);
            (x.end - x.start == y.end - y.start || x.link | y.link != 0) && self.name(a) == self.name(b)
        };
        (1..keys.len()).find(|&at| keys[..at].iter().any(|&key| same(key, keys[at]))).map(|at| keys[at])
    }

    fn string(&mut self) -> Parsed<()> {
        let (start, mut escaped) = (self.at, false);
        self.at += 1;
        loop {
            self.at = after_plain(self.text.as_bytes(), self.at);
            match self.byte() {
                Some(b'"') => break,
                Some(b'\\') => {
                    let escape = string::escape(&self.text.as_bytes()[self.at..]);
                    self.at += escape.ok_or((self.at, Expected::Escape))?.1;
                    escaped = true;
                }
                _ => return Err((self.at, Expected::Quote)),
            }
        }
        self.at += 1;
        self.push(start, escaped.into());
        Ok(())
    }

    fn number(&mut self) -> Parsed<()> {
        let start = self.at;
        self.eat(b"-");
        let mut valid = if self.eat(b"0") { self.digits() == 0 } else { self.digits() > 0 };
        if self.eat(b".") {
            valid &= self.digits() > 0;
        }
        let has_exponent = self.eat(b"eE");
        if has_exponent {
            self.eat(b"+-");
            valid &= self.digits() > 0;
        }
        self.push(start, has_exponent.into());
        if valid { Ok(()) } else { Err((start, Expected::Number)) }
    }
}
