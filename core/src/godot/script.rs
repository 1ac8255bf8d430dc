//! The files that GDScript and C# name.
//!
//! Only `preload` and `extends` are certain. Any other string may be an output, a probe or a pattern, so it is a mention.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Language, Token, tokens};
use super::literal::Literal;
use super::names::{Names, Operand, Spelling, reference};
use super::syntax::SyntaxError;
use crate::reference::{Base, Finding, Role};

/// No path is longer, and constants that are sums of each other would grow without bound.
const MAX_PATH: usize = 1024;
const MAX_OPERANDS: usize = 16;

/// Calls whose first argument is a path from the project's root.
const LOADERS: &[&str] = &[
    "load",
    "load_interactive",
    "load_threaded_request",
    "load_threaded_get",
    "change_scene",
    "change_scene_to_file",
    "Load",
    "ChangeScene",
    "ChangeSceneToFile",
];

pub(super) fn read_gdscript(text: &str, names: &mut Names) {
    let tokens = tokens(text, Language::GdScript);
    let script = Script::new(text, &tokens);
    script.read_strings(names);
    report_conflict(text, &tokens, names);

    let is_free =
        |index: usize| !matches!(script.before(index, 1), "." | "$" | "@" | "func" | "var" | "class_name");
    let words = tokens.iter().enumerate().filter(|(index, token)| {
        token.kind == Kind::Word && !token.text.as_bytes()[0].is_ascii_digit() && is_free(*index)
    });
    names.identifiers(words.map(|(_, token)| token.text).filter(|word| !is_reserved(word)));
    let mut pairs =
        tokens.windows(2).filter(|pair| pair[0].text == "class_name" && pair[1].kind == Kind::Word);
    if let Some([_, name]) = pairs.next() {
        names.note(Finding::GlobalName(name.text.into()), Some(name.start..name.end()));
    }
}

pub(super) fn read_csharp(text: &str, names: &mut Names) {
    let tokens = tokens(text, Language::CSharp);
    Script::new(text, &tokens).read_strings(names);
    report_conflict(text, &tokens, names);
}

/// Markers in a string or a comment may be what the script is about.
fn report_conflict(text: &str, tokens: &[Token<'_>], names: &mut Names) {
    let is_code = |offset: usize| tokens.binary_search_by_key(&offset, |token| token.start).is_ok();
    if let Some(conflict) = SyntaxError::conflict_where(text, is_code) {
        names.problem(conflict.problem(text), None);
    }
}

/// Whether a common word is one that no class can have for its name. Leaving these out only saves time.
#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "and" | "as" | "await" | "bool" | "class_name" | "const" | "elif" | "else" | "enum" | "extends" | "false" | "float"
            | "for" | "func" | "if" | "in" | "int" | "is" | "match" | "not" | "null" | "or" | "pass" | "preload" | "return"
            | "self" | "signal" | "static" | "true" | "var" | "void" | "while"
    )
}

struct Script<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    /// The constants that are strings. `None` if several scopes give one name different values.
    constants: FxHashMap<&'a str, Option<Vec<Operand>>>,
}

/// Strings and constants that are joined by `+` or `path_join`.
struct Sum {
    operands: Vec<Operand>,
    /// The index of the token after it.
    end: usize,
}

fn joined(operands: &[Operand]) -> String {
    operands.iter().map(|operand| &*operand.text).collect()
}

impl<'a> Script<'a> {
    fn new(text: &'a str, tokens: &'a [Token<'a>]) -> Self {
        let mut script = Self { text, tokens, constants: FxHashMap::default() };
        for index in (0..tokens.len()).filter(|index| tokens[*index].text == "const") {
            // `const A = `, `const A := `, `const A: String = ` and C#'s `const string A = `.
            let Some(equals) = (index + 2..index + 5).find(|equals| script.at(*equals) == "=") else {
                continue;
            };
            let name = script.at(if script.at(index + 1) == "string" { index + 2 } else { index + 1 });
            let sum = script.sum(equals + 1).filter(|sum| matches!(script.at(sum.end), "" | "\n" | ";"));
            let value = sum.map(|sum| sum.operands).filter(|operands| operands.len() < MAX_OPERANDS);
            let known = script.constants.entry(name).or_insert_with(|| value.clone());
            if known.as_deref().map(joined) != value.as_deref().map(joined) {
                *known = None;
            }
        }
        script
    }

    fn at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn before(&self, index: usize, distance: usize) -> &'a str {
        index.checked_sub(distance).map_or("", |index| self.at(index))
    }

    /// The string at `index`, or those that make the constant there.
    fn operands(&self, index: usize) -> Option<Vec<Operand>> {
        let token = self.tokens.get(index).filter(|token| token.text.len() <= MAX_PATH)?;
        match token.kind {
            Kind::Word if self.before(index, 1) != "." => self.constants.get(token.text)?.clone(),
            Kind::String { has_holes: false, .. } => {
                let literal = token.literal()?;
                Some(vec![Operand {
                    range: literal.range(),
                    quoting: literal.quoting,
                    text: literal.text.into(),
                }])
            }
            _ => None,
        }
    }

    fn is_join(&self, index: usize) -> bool {
        self.at(index) == "."
            && matches!(self.at(index + 1), "path_join" | "plus_file" | "PathJoin" | "PlusFile")
    }

    /// Whether the string that ends before `index` is a pattern that is filled in there.
    fn is_format(&self, index: usize) -> bool {
        self.at(index) == "%" || (self.at(index), self.at(index + 1)) == (".", "format")
    }

    /// The longest sum that starts at `index`.
    fn sum(&self, index: usize) -> Option<Sum> {
        let mut sum = Sum { operands: self.operands(index)?, end: index + 1 };
        while sum.operands.len() < MAX_OPERANDS {
            // A method binds more tightly than `+`, but joining a path to the last operand or to the sum gives the same.
            let is_join = self.is_join(sum.end) && self.at(sum.end + 4) == ")";
            let next = if is_join { sum.end + 3 } else { sum.end + 1 };
            let is_whole = || {
                self.is_join(next + 1) || self.is_format(next + 1) || !matches!(self.at(next + 1), "." | "[")
            };
            let is_added = self.at(sum.end) == "+" && is_whole();
            let Some(operands) = (is_join || is_added).then(|| self.operands(next)).flatten() else { break };
            if is_join && !joined(&sum.operands).ends_with('/') && !joined(&operands).starts_with('/') {
                let range = self.tokens[next].start..self.tokens[next].start;
                sum.operands.push(Operand { text: "/".into(), range, ..Operand::default() });
            }
            sum.operands.extend(operands);
            sum.end = next + 1 + usize::from(is_join);
        }
        Some(sum)
    }

    /// What the code around it expects of an expression from `index` to `end`, if that must be a path.
    fn expectation(&self, index: usize, end: usize) -> Option<(Role, Base)> {
        let is_argument = self.before(index, 1) == "(" && matches!(self.at(end), ")" | ",");
        match (self.before(index, 3), self.before(index, 2), self.before(index, 1)) {
            (.., "extends") if self.tokens[index].kind != Kind::Word => Some((Role::File, Base::Document)),
            (owner, "preload", _) if is_argument && owner != "." => Some((Role::File, Base::Document)),
            ("@", "icon", _) if is_argument => Some((Role::Optional, Base::Document)),
            ("class_name", _, ",") => Some((Role::Optional, Base::Document)),
            _ => (is_argument && self.is_loaded(index)).then_some((Role::Mention, Base::Root)),
        }
    }

    /// Whether a call that loads a resource has its first argument at `index`.
    fn is_loaded(&self, index: usize) -> bool {
        // C#'s `GD.Load<Texture>(`.
        let distance = if self.before(index, 2) == ">" { 5 } else { 2 };
        self.before(index, 1) == "(" && LOADERS.contains(&self.before(index, distance))
    }

    /// Whether the string at `index` is added to the script's own folder.
    fn follows_own_folder(&self, index: usize) -> bool {
        let wanted = ["get_script", "(", ")", ".", "resource_path", ".", "get_base_dir", "(", ")", "+"];
        wanted.iter().rev().zip(1..).all(|(text, distance)| self.before(index, distance) == *text)
    }

    fn goes_on(&self, sum: &Sum) -> bool {
        self.at(sum.end) == "+" || self.is_join(sum.end) || self.is_format(sum.end)
    }

    /// A constant that holds a folder follows a move of that folder, unless the script builds paths on it that are not known.
    fn read_folder_constants(&self, names: &mut Names) {
        let names_file = |path: &str| path.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let mut folders = BTreeMap::new();
        for (name, operands) in &self.constants {
            if let Some([folder]) = operands.as_deref()
                && folder
                    .text
                    .strip_prefix("res://")
                    .is_some_and(|path| !path.is_empty() && !path.contains(['%', '{']))
                && !names_file(&folder.text)
            {
                folders.insert(*name, folder);
            }
        }
        for (index, token) in self.tokens.iter().enumerate() {
            let is_declared = || matches!(self.before(index, 1), "const" | "string");
            let is_whole = |sum: Sum| !self.goes_on(&sum) && names_file(&joined(&sum.operands));
            if folders.contains_key(token.text) && !is_declared() && !self.sum(index).is_some_and(is_whole) {
                folders.remove(token.text);
            }
        }
        for Operand { text, range, quoting } in folders.into_values() {
            if let Some(folder) = reference(text, Role::Source, Base::Root) {
                names.push(Finding::Reference(folder), Some(range.clone()), Spelling::InPlace(*quoting));
            }
        }
    }

    fn read_strings(&self, names: &mut Names) {
        self.read_folder_constants(names);
        let mut index = 0;
        while let Some(token) = self.tokens.get(index) {
            let may_start = match token.kind {
                Kind::String { .. } => true,
                Kind::Word => !self.constants.is_empty(),
                Kind::Sign | Kind::LineEnd => false,
            };
            match may_start.then(|| self.sum(index)).flatten() {
                Some(sum) => {
                    self.read_sum(index, &sum, names);
                    index = sum.end;
                }
                None => {
                    if let Some(literal) = token.literal() {
                        self.read_pattern(index, &literal, names);
                    }
                    index += 1;
                }
            }
        }
    }

    /// Reads an interpolated string, or one that is too long to be a path.
    fn read_pattern(&self, index: usize, literal: &Literal<'_>, names: &mut Names) {
        match literal.text.find('{').filter(|_| literal.text.starts_with("res://")) {
            Some(hole) if self.may_build_on(index, &literal.text[..hole], &literal.text) => {
                if let Some(prefix) = reference(&literal.text[..hole], Role::Prefix, Base::Root) {
                    names.part(literal, 0, prefix);
                }
            }
            _ => names.mentions(literal),
        }
    }

    /// Whether the paths that start with `prefix` should count as needed. Tools build on the bare root to write files, and that
    /// would be every file.
    fn may_build_on(&self, index: usize, prefix: &str, pattern: &str) -> bool {
        let names_resource =
            || [".tscn", ".scn", ".tres", ".res", ".gd"].iter().any(|suffix| pattern.ends_with(suffix));
        prefix != "res://" || self.is_loaded(index) || names_resource()
    }

    fn read_sum(&self, index: usize, sum: &Sum, names: &mut Names) {
        let (text, literal) =
            (joined(&sum.operands), self.tokens[index].literal().filter(|_| sum.end == index + 1));
        let is_lone_constant = sum.end == index + 1 && literal.is_none();
        let is_path = text.starts_with("res://");
        let goes_on = self.goes_on(sum);

        if goes_on && (is_path || self.is_loaded(index)) {
            let hole = text.find(['%', '{']).filter(|_| self.is_format(sum.end));
            let mut prefix = text[..hole.unwrap_or(text.len())].to_owned();
            if self.is_join(sum.end) && !prefix.ends_with('/') {
                prefix.push('/');
            }
            // `"res://a.tscn" + ", and more"` may be a whole path, so the string is read for those too.
            let is_mentioned = hole.is_none() && !prefix.ends_with('/');
            if self.may_build_on(index, &prefix, &text)
                && let Some(reference) = reference(&prefix, Role::Prefix, Base::Root)
            {
                match &literal {
                    Some(literal) if literal.text.starts_with(&reference.name) => {
                        names.part(literal, 0, reference)
                    }
                    _ => self.push_sum(index, sum, Finding::Reference(reference), false, names),
                }
            }
            if let Some(literal) = literal.filter(|_| is_mentioned) {
                names.mentions(&literal);
            }
            return;
        }
        if let Some(literal) = &literal
            && let Some(rest) =
                literal.text.strip_prefix('/').filter(|_| !goes_on && self.follows_own_folder(index))
            && let Some(reference) = reference(rest, Role::Mention, Base::Document)
        {
            return names.part(literal, 1, reference);
        }
        let expected =
            self.expectation(index, sum.end).filter(|(role, _)| !is_lone_constant || *role == Role::File);
        let is_joined_path = is_path && literal.is_none() && !is_lone_constant;
        let role = if text.ends_with('/') { Role::Prefix } else { Role::Mention };
        match (expected.or(is_joined_path.then_some((role, Base::Root))), &literal) {
            (Some((role, base)), Some(literal)) => names.file(literal, role, base),
            (Some((role, base)), None) => {
                if let Some(reference) = reference(&text, role, base) {
                    let is_whole = reference.name == text && role != Role::Prefix;
                    self.push_sum(index, sum, Finding::Reference(reference), is_whole, names);
                }
            }
            (None, None) if text.starts_with("user://") => {}
            (None, _) => {
                self.tokens[index..sum.end]
                    .iter()
                    .filter_map(Token::literal)
                    .for_each(|part| names.mentions_after(&self.text[..part.range().start], &part));
            }
        }
    }

    fn push_sum(&self, index: usize, sum: &Sum, finding: Finding, is_whole: bool, names: &mut Names) {
        let range = self.tokens[index].start..self.tokens[sum.end - 1].end();
        let spelling = if is_whole { Spelling::Sum(sum.operands.clone()) } else { Spelling::Fixed };
        names.push(finding, Some(range), spelling);
    }
}
