use globset::GlobBuilder;
#[cfg(not(target_family = "wasm"))]
use globset::GlobMatcher;

#[cfg(target_family = "wasm")]
use super::small_matcher::SmallMatcher as GlobMatcher;
use crate::path::{ProjectPath, normalized};
use crate::problem::{Code, Problem};

/// A pattern over paths from the root. `*` stays within one name, and `**` spans folders. Case matters.
#[derive(Clone)]
pub(crate) struct Glob {
    whole: GlobMatcher,
    /// One for each step, as far as the first that can span folders.
    leading: Vec<GlobMatcher>,
    spans: bool,
}

fn compile(text: &str) -> Result<GlobMatcher, globset::Error> {
    // Both options are set because their defaults differ between platforms.
    let glob = GlobBuilder::new(text).literal_separator(true).backslash_escape(false).build()?;
    #[cfg(target_family = "wasm")]
    return Ok(GlobMatcher::new(&glob));
    #[cfg(not(target_family = "wasm"))]
    Ok(glob.compile_matcher())
}

impl Glob {
    /// Whether `text` is more than a plain path.
    pub fn is_pattern(text: &str) -> bool {
        text.contains(['*', '?', '[', '{'])
    }

    /// The glob that matches everything in `folder`, whatever its name holds.
    pub fn below(folder: &ProjectPath) -> Result<Self, Problem> {
        Self::parse(&format!("{}/**", globset::escape(folder.as_str())))
    }

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let plain = normalized(text).replace('\\', "/");
        let steps: Vec<_> = plain.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let whole = compile(&steps.join("/")).map_err(|error| {
            let hint = "Use `*`, `**`, `?`, `[a-z]` and `{a,b}`. Write `[[]` for a bracket.";
            Problem::error(Code::Malformed, format!("`{text}` is not a glob: {}", error.kind()), hint)
        })?;
        let leading: Vec<_> =
            steps.iter().map_while(|step| compile(step).ok().filter(|_| *step != "**")).collect();
        Ok(Self { whole, spans: leading.len() < steps.len(), leading })
    }

    pub fn matches(&self, path: &ProjectPath) -> bool {
        self.whole.is_match(&*normalized(path.as_str()))
    }

    /// Whether its last step spells a leading dot. As in a shell, a wildcard does not stand for one.
    pub fn wants_dot_files(&self) -> bool {
        let text = self.whole.glob().glob();
        let last = text.rsplit('/').next().unwrap_or(text);
        last.starts_with('.') || last.starts_with('{') && (last.contains("{.") || last.contains(",."))
    }

    /// Whether anything inside `folder` could match.
    pub fn reaches_into(&self, folder: &ProjectPath) -> bool {
        (self.spans || folder.steps().count() < self.leading.len())
            && folder.steps().zip(&self.leading).all(|(name, step)| step.is_match(&*normalized(name)))
    }
}
