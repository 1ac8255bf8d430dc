use std::fmt;

use crate::path::{HostPath, ProjectPath};
use crate::reference::ResourceId;

/// What a resource is asked for by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Name {
    /// A virtual path, such as `/Game/levels/main.world`. The first `/` may be left out.
    Path(String),
    /// A file in a package, which need not be mounted.
    Packed {
        /// The package's file.
        package: HostPath,
        /// The path in it, without its prefix.
        path: String,
    },
    /// A document's id, or the one that the descriptor assigns to a file.
    Id(ResourceId),
}

impl Name {
    /// Reads a UUID as an id, `dir/a.skpack/name` as a file in a package, and anything else as a virtual path. `locate`
    /// says where the package's part of the text is on the host.
    ///
    /// ```
    /// use scenekeep_core::HostPath;
    /// use scenekeep_core::resources::Name;
    ///
    /// let name = Name::parse("dlc/a.skpack/levels/main.world", |file| HostPath::new("/game").join(file));
    /// assert_eq!(name.to_string(), "/game/dlc/a.skpack/levels/main.world");
    /// ```
    pub fn parse(text: &str, locate: impl FnOnce(&str) -> HostPath) -> Self {
        const SUFFIX: &[u8] = b".skpack";
        let ends_package = |window: &[u8]| {
            window[..SUFFIX.len()].eq_ignore_ascii_case(SUFFIX) && b"/\\".contains(&window[SUFFIX.len()])
        };
        match text.as_bytes().windows(SUFFIX.len() + 1).position(ends_package).map(|at| at + SUFFIX.len()) {
            Some(end) => {
                Self::Packed { package: locate(&text[..end]), path: text[end + 1..].replace('\\', "/") }
            }
            None => ResourceId::parse(text).map_or_else(|| Self::Path(text.into()), Self::Id),
        }
    }

    /// The one spelling of this name. Text that is no path stays as it is, and finds nothing.
    pub(super) fn normalized(self) -> Self {
        let plain = |text: &str| ProjectPath::new(text.trim_start_matches('/')).ok();
        match self {
            Self::Path(text) => Self::Path(plain(&text).map_or(text, |path| format!("/{path}"))),
            Self::Packed { package, path } => {
                Self::Packed { package, path: plain(&path).map_or(path, |path| path.as_str().into()) }
            }
            id => id,
        }
    }

    /// The last step, which tells the loader.
    pub(super) fn file_name(&self) -> &str {
        match self {
            Self::Path(path) | Self::Packed { path, .. } => path.rsplit('/').next().unwrap_or(path),
            Self::Id(_) => "",
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(path),
            Self::Packed { package, path } => write!(f, "{package}/{path}"),
            Self::Id(id) => id.fmt(f),
        }
    }
}

/// One resource, from its load until it is destroyed. A key keeps nothing alive, is never 0 and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

/// One mount, until it is unmounted. It is never 0 and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MountId(pub u64);
