//! Lays a value out as text: canonically, compactly, or in the style of the file that it goes into.

use std::borrow::Cow;

use super::source::is_space;
use super::string::quote;
use super::{Type, Value, minify};

/// The white space that a file uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Style {
    /// Empty in a file that is all on one line.
    pub newline: &'static str,
    pub unit: String,
    /// What follows a colon, and a comma within a line.
    pub space: &'static str,
}

impl Style {
    pub fn canonical() -> Self {
        Self { newline: "\n", unit: "  ".into(), space: " " }
    }

    /// The style of a value, given its text, told from how that starts.
    pub fn of(text: &str) -> Self {
        let head = &text.as_bytes()[..text.len().min(4096)];
        let Some(colon) = head.windows(2).position(|pair| pair == b"\":") else {
            return Self::canonical();
        };
        let space = if head.get(colon + 2).copied().is_some_and(is_space) { " " } else { "" };
        let Some(end) = head.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else {
            return Self { newline: "", unit: String::new(), space };
        };
        let newline =
            ["\r\n", "\r"].into_iter().find(|newline| text[end..].starts_with(newline)).unwrap_or("\n");
        let unit =
            text[end..].trim_start_matches(['\r', '\n']).chars().take_while(|c| matches!(c, ' ' | '\t'));
        Self { newline, unit: unit.collect(), space }
    }

    /// The same style for a value that must stay within its line.
    pub fn on_one_line(&self) -> Self {
        Self { newline: "", unit: String::new(), space: self.space }
    }

    /// The text of `value` when it starts on a line that is indented by `indent`.
    pub fn lay_out(&self, value: Value<'_>, indent: &str) -> String {
        let mut text = String::new();
        self.write(value, &mut indent.to_owned(), &mut text);
        text
    }

    /// Whether each entry of `container` gets a line of its own.
    pub fn breaks(&self, container: Value<'_>) -> bool {
        let is_object = container.type_of() == Type::Object;
        !self.newline.is_empty()
            && container.entries().any(|(_, entry)| is_object || entry.type_of() != Type::Number)
    }

    fn write(&self, value: Value<'_>, indent: &mut String, text: &mut String) {
        let (open, close) = match value.type_of() {
            Type::Array => ('[', ']'),
            Type::Object => ('{', '}'),
            _ => return value.write(&mut |piece| text.push_str(piece)),
        };
        let breaks = self.breaks(value);
        let outer = indent.len();
        indent.push_str(&self.unit);
        text.push(open);
        for (index, (key, entry)) in value.entries().enumerate() {
            if index > 0 {
                text.extend([",", if breaks { "" } else { self.space }]);
            }
            if breaks {
                text.extend([self.newline, indent]);
            }
            if open == '{' {
                text.extend([&quote(&key), ":", self.space]);
            }
            self.write(entry, indent, text);
        }
        indent.truncate(outer);
        if breaks {
            text.extend([self.newline, indent]);
        }
        text.push(close);
    }
}

impl Value<'_> {
    /// The value as a canonical document: two spaces, LF, a final newline, keys in the order read, a list of
    /// numbers on one line, and every number as it was written.
    pub fn canonical(self) -> String {
        Style::canonical().lay_out(self, "") + "\n"
    }

    /// The value with no white space.
    pub fn compact(self) -> String {
        let mut text = Cow::Borrowed("");
        self.write(&mut |piece| text += piece);
        minify(&text, false, &mut Vec::new()).into()
    }
}
