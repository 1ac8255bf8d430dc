use std::fmt;
use std::sync::Arc;

use super::ProjectPath;

/// An absolute path on a host, separated by `/`: `/work/town`, `C:/work/town` or `//server/share/town`.
///
/// ```
/// use scenekeep_core::HostPath;
///
/// let plan = HostPath::new("/work/town/export.json");
/// assert_eq!(plan.folder().unwrap().join("../out").as_str(), "/work/out");
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostPath(Arc<str>);

/// The length of the start that `..` can't remove.
fn anchor(text: &str) -> usize {
    match text.as_bytes() {
        [b'/', b'/', rest, ..] if *rest != b'/' => {
            text.match_indices('/').nth(3).map_or(text.len(), |(at, _)| at)
        }
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => 3,
        [b'/', ..] => 1,
        _ => 0,
    }
}

impl HostPath {
    /// Reads a path and resolves its `.` and `..` steps. One that is not absolute starts from `/`.
    pub fn new(text: &str) -> Self {
        Self("/".into()).join(text)
    }

    /// Follows `other` from this folder. An absolute `other` replaces it.
    pub fn join(&self, other: &str) -> Self {
        let (start, rest) = match anchor(other) {
            0 => (self.as_str(), other),
            length => other.split_at(length),
        };
        let floor = anchor(start);
        let mut text = start.to_owned();
        for step in rest.split('/') {
            match step {
                "" | "." => {}
                ".." => text.truncate(text.rfind('/').unwrap_or(0).max(floor)),
                name => {
                    if !text.ends_with('/') {
                        text.push('/');
                    }
                    text.push_str(name);
                }
            }
        }
        Self(text.into())
    }

    /// Where `path` lies when this folder is the root. The result is always at or below this folder.
    pub fn at(&self, path: &ProjectPath) -> Self {
        if path.is_root() { self.clone() } else { self.child(path.as_str()) }
    }

    /// The entry of this folder that a host listed as `name`.
    pub(crate) fn child(&self, name: &str) -> Self {
        Self([self.0.trim_end_matches('/'), "/", name].concat().into())
    }

    /// The folder that holds this path, unless it is at the top.
    pub fn folder(&self) -> Option<Self> {
        Some(self.join("..")).filter(|folder| folder != self)
    }

    /// The last step.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// This path relative to `root`, if it lies at or below it.
    pub fn inside(&self, root: &Self) -> Option<ProjectPath> {
        match self.0.strip_prefix(root.0.trim_end_matches('/'))? {
            "" => Some(ProjectPath::root()),
            rest => rest.strip_prefix('/').map(|rest| ProjectPath::root().child(rest)),
        }
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for HostPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for HostPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn climbing_stops_at_the_anchor() {
        for (text, top) in [("/a/b", "/"), ("C:/a", "C:/"), ("//server/share/a", "//server/share")] {
            let reached = HostPath::new(text).join("../../../..");
            assert_eq!(reached.as_str(), top);
            assert_eq!(reached.folder(), None);
        }
    }

    #[test]
    fn inside_respects_whole_steps() {
        let root = HostPath::new("/work/town");
        assert_eq!(HostPath::new("/work/township/a").inside(&root), None);
        assert_eq!(root.join("a/b").inside(&root).unwrap().as_str(), "a/b");
        assert_eq!(root.inside(&HostPath::new("/")).unwrap().as_str(), "work/town");
    }
}
