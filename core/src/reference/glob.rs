use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

use super::glob_syntax::expand_braces;
use crate::path::{ProjectPath, is_junk, normalized};
use crate::problem::{Code, Problem};

/// A pattern over paths from the root. `*` stays within one name, and `**` spans folders. Case matters.
#[derive(Clone)]
pub(crate) struct Glob {
    whole: Matcher,
    base: ProjectPath,
    /// The hidden and junk names that it spells in full.
    spelled: Vec<String>,
    /// Its last steps that themselves look hidden or like junk, such as `.*` and `*.orig`.
    explicit: Vec<Matcher>,
}

/// A glob whose regular expression is compiled when it is first needed. That of a path or a folder never is.
#[derive(Clone)]
struct Matcher {
    glob: globset::Glob,
    is_literal: bool,
    is_folder: bool,
    compiled: OnceLock<GlobMatcher>,
}

impl Matcher {
    fn new(text: &str) -> Result<Self, globset::Error> {
        // Both options are set because their defaults differ between platforms.
        let glob = GlobBuilder::new(text).literal_separator(true).backslash_escape(false).build()?;
        let is_folder = text.strip_suffix("/**").is_some_and(|folder| !Glob::is_pattern(folder));
        Ok(Self { glob, is_literal: !Glob::is_pattern(text), is_folder, compiled: OnceLock::new() })
    }

    fn text(&self) -> &str {
        self.glob.glob()
    }

    fn is_match(&self, path: &str) -> bool {
        if self.is_literal {
            return path == self.text();
        }
        if self.is_folder {
            return path.starts_with(self.text().trim_end_matches('*'));
        }
        #[cfg(target_family = "wasm")]
        let compile = || self.glob.compile_matcher();
        #[cfg(not(target_family = "wasm"))]
        let compile = || self.glob.compile_matcher();
        self.compiled.get_or_init(compile).is_match(path)
    }
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
}

/// Whether wildcards skip a file or folder of this name.
fn is_skipped(name: &str) -> bool {
    is_hidden(name) || is_junk(name)
}

impl Glob {
    /// Whether `text` is more than a plain path.
    pub fn is_pattern(text: &str) -> bool {
        text.contains(['*', '?', '[', '{'])
    }

    /// The glob that matches everything in `folder`, whatever its name holds.
    pub fn below(folder: &ProjectPath) -> Result<Self, Problem> {
        Self::of_path(folder, "/**")
    }

    /// The glob that matches only `file`, whatever its name holds.
    pub fn exact(file: &ProjectPath) -> Result<Self, Problem> {
        Self::of_path(file, "")
    }

    fn of_path(path: &ProjectPath, rest: &str) -> Result<Self, Problem> {
        let spelled =
            path.steps().filter(|name| is_skipped(name)).map(|name| normalized(name).into()).collect();
        Ok(Self { base: path.clone(), spelled, ..Self::parse(&(globset::escape(path.as_str()) + rest))? })
    }

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let slashed = text.replace('\\', "/");
        let steps: Vec<_> = slashed.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let whole = Matcher::new(&normalized(&steps.join("/"))).map_err(|error| {
            let hint = "Use `*`, `**`, `?`, `[a-z]` and `{a,b}`. Write `[[]` for a bracket.";
            Problem::error(Code::Malformed, format!("`{text}` is not a glob: {}", error.kind()), hint)
        })?;
        let fixed: Vec<_> = steps.into_iter().take_while(|step| !Self::is_pattern(step)).collect();
        let (mut spelled, mut explicit) = (Vec::new(), Vec::new());
        for variant in expand_braces(whole.text()).unwrap_or_default() {
            let names = variant.split('/').filter(|step| is_skipped(step) && !Self::is_pattern(step));
            spelled.extend(names.map(String::from));
            let last = variant.rsplit('/').next().filter(|step| is_skipped(step));
            explicit.extend(last.and_then(|step| Matcher::new(step).ok()));
        }
        Ok(Self { whole, base: ProjectPath::root().child(&fixed.join("/")), spelled, explicit })
    }

    /// The pattern, with single slashes and in composed form.
    pub fn text(&self) -> &str {
        self.whole.text()
    }

    /// The steps before the first wildcard.
    pub fn base(&self) -> &ProjectPath {
        &self.base
    }

    /// The hidden and junk names that it spells in full.
    pub fn spelled(&self) -> &[String] {
        &self.spelled
    }

    pub fn matches(&self, path: &ProjectPath) -> bool {
        self.whole.is_match(&normalized(path.as_str()))
    }

    /// Whether it asks for each hidden or junk name in the path of `file`. As in a shell, a wildcard does not stand for
    /// a leading dot. A folder must be spelled in full, so that `.*/**` can't take `.git`.
    pub fn admits(&self, file: &ProjectPath) -> bool {
        let path = normalized(file.as_str());
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let is_spelled = |name: &str| self.spelled.iter().any(|spelled| spelled == name);
        let is_asked_for = |is_of_kind: fn(&str) -> bool| {
            !is_of_kind(name)
                || self.explicit.iter().any(|last| is_of_kind(last.text()) && last.is_match(name))
        };
        folder.split('/').all(|step| !is_skipped(step) || is_spelled(step))
            && (is_spelled(name) || is_asked_for(is_hidden) && is_asked_for(is_junk))
    }

    /// Patterns that together match each folder in which something could match, and for each, whether its folders are
    /// at or below the base.
    pub fn folder_patterns(&self) -> Vec<(String, bool)> {
        let steps: Vec<_> = self.text().split('/').collect();
        // A step that is no glob by itself opens braces that hold a slash.
        let spans = |step: &str| step == "**" || Self::is_pattern(step) && Matcher::new(step).is_err();
        let spanning = steps.iter().position(|step| spans(step));
        let base_depth = self.base.steps().count();
        let mut patterns: Vec<_> = (1..=spanning.unwrap_or(steps.len() - 1))
            .map(|depth| (steps[..depth].join("/"), depth >= base_depth))
            .collect();
        if let Some(depth) = spanning {
            patterns.push(([&steps[..depth], &["**"]].concat().join("/"), true));
        }
        patterns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_and_junk_names_must_be_spelled() {
        for (glob, file, is_admitted) in [
            ("**", "a/.env", false),
            ("**/.*", "a/.env", true),
            ("**/.*", "a/.env~", false),
            ("**/.*", ".git/.keep", false),
            (".*/**", ".git/config", false),
            ("{*,.htaccess}", ".env", false),
            ("{*,.htaccess}", ".htaccess", true),
            ("{.well-known,web}/*", ".well-known/key", true),
            (".well-known/**", ".well-known/.env", false),
            ("**/*.lua", "__MACOSX/a.lua", false),
            ("*.orig", "a.orig", true),
        ] {
            let (parsed, path) = (Glob::parse(glob).unwrap(), file.parse().unwrap());
            assert!(parsed.matches(&path), "{glob} {file}");
            assert_eq!(parsed.admits(&path), is_admitted, "{glob} {file}");
        }
    }
}
