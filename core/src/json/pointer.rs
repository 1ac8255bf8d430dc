use std::fmt;

use crate::problem::{Code, Problem};

/// A JSON Pointer (RFC 6901).
///
/// ```
/// use scenekeep_core::json::Pointer;
///
/// let pointer = Pointer::parse("/overrides")?.child("house/lamp");
/// assert_eq!(pointer.to_string(), "/overrides/house~1lamp");
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointer(Vec<String>);

impl Pointer {
    /// The whole document.
    pub fn root() -> Self {
        Self::default()
    }

    /// Reads a pointer such as `/entities/0/name`.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let refuse = |hint| Problem::error(Code::Malformed, format!("`{text}` is not a JSON Pointer"), hint);
        if !text.is_empty() && !text.starts_with('/') {
            return Err(refuse("Start it with `/`, as in `/values/roughness`."));
        }
        if text.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
            return Err(refuse("In a key, write `~` as `~0` and `/` as `~1`."));
        }
        Ok(text.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect())
    }

    /// The keys and indices, unescaped.
    pub fn steps(&self) -> &[String] {
        &self.0
    }

    /// One step further down.
    #[must_use]
    pub fn child(&self, step: impl fmt::Display) -> Self {
        self.0.iter().cloned().chain([step.to_string()]).collect()
    }

    /// `rest`, starting from here.
    #[must_use]
    pub fn join(&self, rest: &Self) -> Self {
        Self([self.steps(), rest.steps()].concat())
    }

    /// The pointer to the container, and the last step. The whole document has neither.
    pub(crate) fn split_last(&self) -> Option<(Self, &str)> {
        self.0.split_last().map(|(last, parent)| (Self(parent.to_vec()), &**last))
    }

    /// Whether this names `other` or something inside it.
    pub fn starts_with(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

/// The array index that a step spells. A sign or a leading zero spells none.
pub(super) fn index(step: &str) -> Option<usize> {
    (step == "0" || step.starts_with(|first| matches!(first, '1'..='9'))).then(|| step.parse().ok())?
}

impl<S: Into<String>> FromIterator<S> for Pointer {
    fn from_iter<I: IntoIterator<Item = S>>(steps: I) -> Self {
        Self(steps.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| write!(f, "/{}", step.replace('~', "~0").replace('/', "~1")))
    }
}
