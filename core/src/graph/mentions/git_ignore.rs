//! The rules of `.gitignore` files.

use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::text;

/// The rules that hold in one folder. Cloning is cheap.
#[derive(Clone, Default)]
pub(super) struct GitIgnore(Vec<Arc<RuleFile>>);

struct RuleFile {
    /// What goes before a path from the project's root, if the file lies above that.
    above: String,
    /// How much of such a path is the file's own folder, if it lies below.
    below: usize,
    globs: GlobSet,
    rules: Vec<Rule>,
}

struct Rule {
    is_negated: bool,
    needs_folder: bool,
}

impl GitIgnore {
    /// Adds the rules of a file in `folder`, which is a path from the root. They win over all earlier ones.
    pub fn add(&mut self, folder: &str, bytes: &[u8]) {
        self.push(String::new(), folder.len() + usize::from(!folder.is_empty()), bytes);
    }

    /// Adds the rules of a file in a folder from which the path `to_root` leads to the root.
    pub fn add_above(&mut self, to_root: &str, bytes: &[u8]) {
        self.push(if to_root.is_empty() { String::new() } else { format!("{to_root}/") }, 0, bytes);
    }

    fn push(&mut self, above: String, below: usize, bytes: &[u8]) {
        let (mut globs, mut rules) = (GlobSetBuilder::new(), Vec::new());
        for line in text::decode(bytes).lines().filter(|line| !line.starts_with('#')) {
            let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') };
            let pattern = line.strip_prefix('!').unwrap_or(line);
            let path = pattern.strip_suffix('/').unwrap_or(pattern);
            let depth = if path.contains('/') { "" } else { "**/" };
            // Git has no braces.
            let glob = [depth, path.trim_start_matches('/')].concat().replace('{', "\\{").replace('}', "\\}");
            let glob = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build();
            if let Some(glob) = glob.ok().filter(|_| !path.is_empty()) {
                globs.add(glob);
                rules.push(Rule { is_negated: pattern != line, needs_folder: path != pattern });
            }
        }
        self.0.extend(globs.build().map(|globs| Arc::new(RuleFile { above, below, globs, rules })));
    }

    /// Whether git ignores what is at `path`, given that it does not ignore the folder there.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let decisive = self.0.iter().rev().find_map(|file| {
            let matches = file.globs.matches([&file.above, &path[file.below..]].concat());
            let mut rules = matches.into_iter().rev().map(|index| &file.rules[index]);
            rules.find(|rule| is_folder || !rule.needs_folder)
        });
        decisive.is_some_and(|rule| !rule.is_negated)
    }
}
