//! Dependencies in Graphviz's language.

use std::collections::{BTreeMap, BTreeSet};

use super::Dependencies;
use crate::problem::is_command;

/// `text` as a label that shows just that. In one, Graphviz reads `\` as an escape and `&` as the start of an entity.
fn label(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".into(),
        _ if is_command(c) || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            format!("\\\\u{{{:x}}}", u32::from(c))
        }
        _ => c.into(),
    });
    // A missing name may be of any length, and Graphviz refuses very long strings.
    format!("\"{}\"", escaped.take(1024).collect::<String>())
}

impl Dependencies {
    /// The graph for Graphviz's `dot`. Arrows point at what is needed, starts are bold, and missing files are red and dashed.
    pub fn to_dot(&self) -> String {
        let numbers: BTreeMap<_, _> = self.files.keys().zip(0usize..).collect();
        let starts = BTreeSet::from_iter(&self.starts);
        let mut text = String::from(
            "digraph dependencies {\n  rankdir=LR;\n  node [shape=box, fontname=\"sans-serif\"];\n",
        );
        for (number, (path, needs)) in self.files.iter().enumerate() {
            let style = if starts.contains(path) { ", style=bold" } else { "" };
            text += &format!("  n{number} [label={}{style}];\n", label(path.as_str()));
            text.extend(
                needs
                    .uses
                    .iter()
                    .filter_map(|used| numbers.get(used))
                    .map(|used| format!("  n{number} -> n{used};\n")),
            );
            for (index, name) in needs.missing.iter().enumerate() {
                let node = format!("n{number}_{index}");
                text += &format!(
                    "  {node} [label={}, style=dashed, color=red];\n  n{number} -> {node};\n",
                    label(name)
                );
            }
        }
        text + "}\n"
    }
}

#[cfg(test)]
mod tests {
    use super::label;

    #[test]
    fn names_stay_text() {
        assert_eq!(
            ["\"]; x -> y; //", "<b>&lt;</b>", "\\N\\", "a\nb"].map(label),
            [r#""\"]; x -> y; //""#, r#""<b>&amp;lt;</b>""#, r#""\\N\\""#, r#""a\\u{a}b""#]
        );
    }
}
