//! What went wrong, where, and the way out.

mod code;
mod error;

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::Serialize;

pub use code::Code;
pub use error::{Error, Result, finalize};

/// Text from a user's files, with anything that a terminal would obey spelled out.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if is_command(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Whether a display obeys this character rather than shows it: a control character, or a change of the text's direction.
pub(crate) fn is_command(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// The work goes on, but the result may not be what was meant.
    Warning,
    /// The work is refused.
    Error,
}

/// A place in a text. Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// One thing that is wrong. It dereferences to its [`Details`].
///
/// ```
/// use scenekeep_core::{Code, Problem};
///
/// let problem = Problem::error(Code::MissingFile, "`a.png` does not exist", "Restore the file.")
///     .in_file("materials/brick.material")
///     .at("/textures/baseColor");
/// assert_eq!(problem.code, Code::MissingFile);
/// assert!(problem.is_error());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Problem(Box<Details>);

/// The fields of a [`Problem`], which boxes them so that a `Result` stays small.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Details {
    /// The kind of problem.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// The file: relative to the project's root if it lies there, else as the host names it.
    pub path: String,
    /// The place in the file, as a JSON Pointer. It is empty for the whole file.
    pub pointer: String,
    /// The same place as a line and column, where the file has them.
    #[serde(flatten)]
    pub position: Option<Position>,
    /// The cause.
    pub message: String,
    /// The way out.
    pub hint: String,
}

impl Problem {
    /// A problem that is not yet tied to a file.
    pub fn new(severity: Severity, code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        let (path, pointer) = Default::default();
        Self(Box::new(Details { code, severity, path, pointer, position: None, message, hint }))
    }

    /// A problem that refuses the work.
    pub fn error(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message, hint)
    }

    /// A problem that lets the work go on.
    pub fn warning(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message, hint)
    }

    /// Names the file.
    #[must_use]
    pub fn in_file(mut self, path: impl fmt::Display) -> Self {
        self.path = path.to_string();
        self
    }

    /// The problem of work that was cancelled before it changed anything.
    pub fn cancelled() -> Self {
        Self::error(Code::Cancelled, "cancelled; nothing was changed", "Run it again to finish.")
    }

    /// The problem of work on a list of files that is empty.
    pub(crate) fn no_file_given() -> Self {
        Self::error(Code::MissingFile, "no file was given", "Name a file or a folder.")
    }

    /// Names the place in the file.
    #[must_use]
    pub fn at(mut self, pointer: impl fmt::Display) -> Self {
        self.pointer = pointer.to_string();
        self
    }

    /// Sets the line and column.
    #[must_use]
    pub fn on(mut self, position: Option<Position>) -> Self {
        self.position = position;
        self
    }

    /// The same problem at another severity.
    #[must_use]
    pub fn as_a(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Whether it refuses the work.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Whether any of `problems` refuses the work.
pub fn has_errors(problems: &[Problem]) -> bool {
    problems.iter().any(Problem::is_error)
}

/// Puts problems in reading order, by file and then by place, and drops repeats.
pub(crate) fn sort(problems: &mut Vec<Problem>) {
    problems.sort_by(|a, b| (&a.path, a.position, &a.pointer, a).cmp(&(&b.path, b.position, &b.pointer, b)));
    problems.dedup();
}

impl Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Problem {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            f.write_str(&self.path)?;
            if let Some(Position { line, column }) = self.position {
                write!(f, ":{line}:{column}")?;
            }
            f.write_str(": ")?;
        }
        write!(f, "{} [{}]", self.message, self.code)
    }
}

impl std::error::Error for Problem {}

/// The one of `known` that `word` is most likely a typo of. Names that differ only in their numbers are not typos.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 255;
    let folded = word.to_lowercase();
    let most = (folded.split('.').next()?.chars().count() / 3).clamp(1, 3);
    let is_letter = |c: &char| !c.is_ascii_digit();
    let distance = |other: &'a str| {
        let lower = (word.len() <= LONGEST && other.len().abs_diff(word.len()) <= 2 * most)
            .then(|| other.to_lowercase())?;
        let is_sibling =
            lower != folded && lower.chars().filter(is_letter).eq(folded.chars().filter(is_letter));
        (!is_sibling)
            .then(|| (strsim::osa_distance(&folded, &lower), other))
            .filter(|(distance, _)| *distance <= most)
    };
    let mut near: Vec<_> = known.into_iter().filter_map(distance).collect();
    near.sort_unstable();
    near.dedup();
    match near[..] {
        [(first, _), (second, _), ..] if first == second => None,
        _ => near.first().map(|(_, name)| *name),
    }
}

/// Names the first of `files` and counts the rest, for a message. It returns `None` if there is none.
pub(crate) fn first_of(files: &[impl fmt::Display]) -> Option<String> {
    match files {
        [] => None,
        [only] => Some(format!("`{only}`")),
        [first, rest @ ..] => Some(format!("`{first}` and {} more", rest.len())),
    }
}

/// A loop as a message shows it, `a → b → a`. It starts from its least member, so one loop has one wording.
pub(crate) fn ring(members: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 24;
    let names: Vec<_> = members.iter().map(AsRef::as_ref).collect();
    let start = (0..names.len()).min_by_key(|at| names[*at]).unwrap_or(0);
    let shown = names.iter().cycle().skip(start).take(names.len().min(SHOWN)).copied();
    let rest = (names.len() > SHOWN).then_some("…");
    shown.chain(rest).chain(names.get(start).copied()).collect::<Vec<_>>().join(" → ")
}
