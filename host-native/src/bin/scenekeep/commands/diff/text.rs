//! A comparison, written for a reviewer.

use std::env;
use std::io::{self, IsTerminal};

use scenekeep_core::diff::{FieldDiff, FileDiff, FileStatus, ItemDiff, ItemKind, ItemStatus};
use scenekeep_core::merge::{excerpt, excerpts};

use crate::print::plain;

/// How many characters of a value are shown.
const WIDTH: usize = 100;
/// Two values share a line if together they are no longer than this.
const ONE_LINE: usize = 70;

const BOLD: u8 = 1;
const RED: u8 = 31;
const GREEN: u8 = 32;
const YELLOW: u8 = 33;
const CYAN: u8 = 36;

pub struct Style {
    has_colour: bool,
    width: usize,
}

impl Style {
    pub fn for_standard_output(is_full: bool) -> Self {
        // Git sets this when its output, and so ours, goes to a pager on a terminal.
        let is_seen = io::stdout().is_terminal() || env::var_os("GIT_PAGER_IN_USE").is_some();
        let has_colour = is_seen && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { has_colour, width: if is_full { usize::MAX } else { WIDTH } }
    }

    /// Text from a user's file, made safe for a terminal, in a colour.
    fn paint(&self, colour: u8, text: &str) -> String {
        let text = Vec::from_iter(text.split('\t').map(plain)).join("\t");
        if self.has_colour { format!("\x1b[{colour}m{text}\x1b[0m") } else { text }
    }

    pub fn heading(&self, lines: &str) -> String {
        lines.lines().map(|line| self.paint(BOLD, line) + "\n").collect()
    }

    pub fn file(&self, diff: &FileDiff) -> String {
        let mut text = match diff.status {
            FileStatus::Identical => "No changes.\n".into(),
            FileStatus::Equivalent => "No changes in meaning. Only the way it is written differs.\n".into(),
            _ => diff.note.iter().map(|note| format!("Note: {}\n", plain(note))).collect::<String>(),
        };
        for item in &diff.changes {
            text += &self.item(item);
            text.extend(item.fields.iter().map(|field| self.field(field)));
        }
        text.extend(diff.lines.iter().map(|lines| self.lines(lines, "")));
        text
    }

    fn item(&self, item: &ItemDiff) -> String {
        let (sign, colour) = match item.status {
            ItemStatus::Added => ("+", GREEN),
            ItemStatus::Removed => ("-", RED),
            ItemStatus::Changed => ("~", YELLOW),
        };
        let noun = match item.kind {
            ItemKind::File => "file",
            ItemKind::Entity => "entity",
            ItemKind::Node => "node",
            ItemKind::Resource => "resource",
            ItemKind::Dependency => "dependency",
            ItemKind::Connection => "connection",
            ItemKind::Section => "section",
            _ => "item",
        };
        let mut line = format!("{sign} {noun} {}", item.name).trim_end_matches(' ').to_owned();
        line.extend(item.label.iter().map(|label| format!(" ({})", excerpt(label, self.width))));
        line.extend(item.old_name.iter().map(|name| format!(", was {name}")));
        match item.now_after.as_deref() {
            Some("") => line += ", now first",
            Some(previous) => line += &format!(", now after {previous}"),
            None => {}
        }
        self.paint(colour, &line) + "\n"
    }

    fn field(&self, field: &FieldDiff) -> String {
        let name = if field.field.is_empty() { "(all)".into() } else { plain(&field.field) };
        if let Some(old_name) = &field.old_field {
            return format!("    ~ {name}, was {}\n", plain(old_name));
        }
        let whole = |sign: &str, colour, value: &str| {
            format!("    {}\n", self.paint(colour, &format!("{sign} {name}: {}", excerpt(value, self.width))))
        };
        match (&field.old, &field.new, &field.lines) {
            (Some(old), None, _) => whole("-", RED, old),
            (old, _, Some(lines)) => {
                format!(
                    "    {} {name}:\n{}",
                    if old.is_some() { "~" } else { "+" },
                    self.lines(lines, "        ")
                )
            }
            (None, new, None) => whole("+", GREEN, new.as_deref().unwrap_or_default()),
            (Some(old), Some(new), None) if old.len() + new.len() <= ONE_LINE => {
                format!("    ~ {name}: {} -> {}\n", self.paint(RED, old), self.paint(GREEN, new))
            }
            (Some(old), Some(new), None) => {
                let [old, new] = excerpts([old, new], self.width);
                let [old, new] =
                    [self.paint(RED, &format!("- {old}")), self.paint(GREEN, &format!("+ {new}"))];
                format!("    ~ {name}:\n        {old}\n        {new}\n")
            }
        }
    }

    /// The hunks of a unified diff. Those of a string, which are indented, need no word on how it ends.
    fn lines(&self, hunks: &str, indent: &str) -> String {
        let line = |line: &str| {
            let colour = match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                Some('@') => CYAN,
                _ => 0,
            };
            format!("{indent}{}\n", self.paint(colour, line))
        };
        hunks
            .split_terminator('\n')
            .filter(|line| indent.is_empty() || !line.starts_with('\\'))
            .map(line)
            .collect()
    }
}
