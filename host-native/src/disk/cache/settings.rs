//! Where a cache is.

use std::path::PathBuf;

use etcetera::BaseStrategy;
#[cfg(feature = "remote-cache")]
use scenekeep_core::Problem;

#[cfg(feature = "remote-cache")]
use super::address::Address;

/// Where a [`Disk`](crate::Disk) keeps what importing and cooking make, so that only what has changed is made again.
///
/// Several processes may share one. Whatever goes wrong with it costs time and one note, and changes no output.
///
/// ```
/// use scenekeep::cache::Cache;
/// use scenekeep::package::Settings;
/// use scenekeep::{Disk, Options};
///
/// # let scratch = tempfile::tempdir()?;
/// # let at = |name: &str| scratch.path().join(name);
/// std::fs::write(at("wedge.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
/// let plan = r#"{"format": "scenekeep.export", "version": 1, "roots": ["wedge.obj"], "target": "web"}"#;
/// std::fs::write(at("plan.json"), plan)?;
///
/// let mut disk = Disk::new().cache(Cache::new().folder(at("cache")));
/// let mut pack = |name| disk.pack(at("plan.json"), at(name), Settings::default(), Options::default());
/// assert_eq!(pack("cold.skpack")?.cache.encoded, 1);
/// assert_eq!(pack("warm.skpack")?.cache.encoded, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Cache {
    pub(super) folder: Option<PathBuf>,
    pub(super) max_size: u64,
    #[cfg(feature = "remote-cache")]
    pub(super) server: Option<Address>,
    #[cfg(feature = "remote-cache")]
    pub(super) token: Option<String>,
    #[cfg(feature = "remote-cache")]
    pub(super) uploads: bool,
}

// It may hold credentials.
scenekeep_core::debug_by_name!(Cache);

impl Default for Cache {
    fn default() -> Self {
        let folders = etcetera::base_strategy::choose_native_strategy();
        Self {
            folder: folders.ok().map(|folders| folders.cache_dir().join("scenekeep")),
            max_size: 5 << 30,
            #[cfg(feature = "remote-cache")]
            server: None,
            #[cfg(feature = "remote-cache")]
            token: None,
            #[cfg(feature = "remote-cache")]
            uploads: false,
        }
    }
}

impl Cache {
    /// The cache that the program uses: up to 5 GiB in the user's cache folder, if the user has one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the entries below `folder`, which is made when it is needed. Nothing else there is touched.
    #[must_use]
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Sets how many bytes the folder may hold. Past that, the entries that were used longest ago are removed.
    #[must_use]
    pub fn max_size(mut self, bytes: u64) -> Self {
        self.max_size = bytes;
        self
    }
}

#[cfg(feature = "remote-cache")]
impl Cache {
    /// Asks a server of Bazel's HTTP cache protocol for what the folder lacks. The URL may hold a user and a password.
    pub fn server(mut self, url: &str) -> Result<Self, Problem> {
        self.server = Some(Address::parse(url)?);
        Ok(self)
    }

    /// Sends the server a bearer token.
    #[must_use]
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.token = Some(token.into());
        self
    }

    /// Sets whether the server is given the entries that it lacks. By default it is only read.
    #[must_use]
    pub fn upload(mut self, uploads: bool) -> Self {
        self.uploads = uploads;
        self
    }
}
