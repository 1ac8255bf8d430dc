use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::is_absolute;

/// A path inside a project: relative to its root, separated by `/`, with no `.`, `..` or empty step.
///
/// The empty path is the root itself. Paths order by their bytes.
///
/// ```
/// use scenekeep_core::ProjectPath;
///
/// let world = ProjectPath::new("levels/main.world")?;
/// let brick = world.folder().join("../materials/brick.material")?;
/// assert_eq!(brick.as_str(), "materials/brick.material");
/// assert_eq!(brick.relative_to(&world.folder()), "../materials/brick.material");
/// assert!(world.folder().join("../../secret").is_err());
/// # Ok::<(), scenekeep_core::path::PathError>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectPath(Arc<str>);

/// Why some text is not a [`ProjectPath`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// It starts with `/` or a drive letter.
    #[error("it is absolute")]
    Absolute,
    /// Its `..` steps climb out of the root.
    #[error("it leads outside the project's root")]
    Outside,
    /// It holds `\`, which only Windows takes for a separator.
    #[error("it holds a backslash")]
    Backslash,
    /// It holds a NUL character.
    #[error("it holds a NUL character")]
    Nul,
}

impl ProjectPath {
    /// The root folder.
    pub fn root() -> Self {
        Self::default()
    }

    /// Reads a path that is relative to the root.
    pub fn new(text: &str) -> Result<Self, PathError> {
        Self::root().join(text)
    }

    /// Follows `relative` from this folder. `..` may climb as far as the root.
    pub fn join(&self, relative: &str) -> Result<Self, PathError> {
        if is_absolute(relative) {
            return Err(PathError::Absolute);
        }
        if relative.contains('\\') {
            return Err(PathError::Backslash);
        }
        if relative.contains('\0') {
            return Err(PathError::Nul);
        }
        let mut text = String::with_capacity(self.0.len() + 1 + relative.len());
        text.push_str(&self.0);
        for step in relative.split('/') {
            match step {
                "" | "." => {}
                ".." if text.is_empty() => return Err(PathError::Outside),
                ".." => text.truncate(text.rfind('/').unwrap_or(0)),
                name => {
                    if !text.is_empty() {
                        text.push('/');
                    }
                    text.push_str(name);
                }
            }
        }
        Ok(Self(text.into()))
    }

    /// The entry of this folder that a host listed as `name`.
    pub(crate) fn child(&self, name: &str) -> Self {
        Self(if self.is_root() { name.into() } else { [&self.0, "/", name].concat().into() })
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is the root itself.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this is a dot-file, or lies in a dot-folder.
    pub(crate) fn is_hidden(&self) -> bool {
        self.0.starts_with('.') || self.0.contains("/.")
    }

    /// The last step, which is empty for the root.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The folder that holds this path. The root's is the root.
    pub fn folder(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(folder, _)| folder).into())
    }

    /// The names from the root down.
    pub fn steps(&self) -> impl Iterator<Item = &str> {
        self.0.split('/').filter(|step| !step.is_empty())
    }

    /// The folders between the root and this path, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = Self> {
        self.0.match_indices('/').map(|(end, _)| Self(self.0[..end].into()))
    }

    /// The rest of this path below `folder`, which is empty for the folder itself.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        match self.0.strip_prefix(folder.as_str())? {
            rest if rest.is_empty() || folder.is_root() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    /// How a document in `folder` spells this path.
    pub fn relative_to(&self, folder: &Self) -> String {
        let shared = self.steps().zip(folder.steps()).take_while(|(a, b)| a == b).count();
        let up = folder.steps().skip(shared).map(|_| "..");
        up.chain(self.steps().skip(shared)).collect::<Vec<_>>().join("/")
    }
}

/// `paths` in levels from the root down, each in the order given. Nothing in a level holds anything else in it.
pub(crate) fn by_depth<'a>(paths: impl IntoIterator<Item = &'a ProjectPath>) -> Vec<Vec<&'a ProjectPath>> {
    let mut levels = BTreeMap::<usize, Vec<_>>::new();
    for path in paths {
        levels.entry(path.steps().count()).or_default().push(path);
    }
    levels.into_values().collect()
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { &self.0 })
    }
}

impl fmt::Debug for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Borrow<str> for ProjectPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl std::str::FromStr for ProjectPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        Self::new(text)
    }
}

impl Serialize for ProjectPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for ProjectPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::new(&text).map_err(|why| serde::de::Error::custom(format!("`{text}` is refused: {why}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> ProjectPath {
        ProjectPath::new(text).unwrap()
    }

    #[test]
    fn steps_are_normalised() {
        assert_eq!(path("./a//b/../c/").as_str(), "a/c");
        assert!(path("a/..").is_root());
    }

    #[test]
    fn nothing_leaves_the_root() {
        for (text, error) in [
            ("a/../../b", PathError::Outside),
            ("/etc/passwd", PathError::Absolute),
            ("C:/x", PathError::Absolute),
            ("c:x", PathError::Absolute),
            ("..\\x", PathError::Backslash),
            ("a\0", PathError::Nul),
        ] {
            assert_eq!(ProjectPath::new(text), Err(error), "{text}");
        }
    }

    #[test]
    fn below_respects_whole_steps() {
        assert_eq!(path("ab/c").below(&path("a")), None);
        assert_eq!(path("a/b/c").below(&path("a")), Some("b/c"));
        assert_eq!(path("a").below(&path("")), Some("a"));
    }

    #[test]
    fn a_relative_spelling_leads_back() {
        let all = ["", "a", "a/b", "a/b/c", "ab", "x/b"].map(path);
        for from in &all {
            for to in &all {
                assert_eq!(&from.join(&to.relative_to(from)).unwrap(), to);
            }
        }
    }
}
