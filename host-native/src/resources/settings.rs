use std::path::{Path, PathBuf};

use scenekeep_core::resources::Name;
use scenekeep_core::{HostPath, Limits, Options, ResourceId};

use crate::system::host_path;

/// What can be chosen about [`Resources`](super::Resources).
#[derive(Clone)]
pub struct Settings {
    pub(super) options: Options,
    pub(super) limits: Limits,
    pub(super) threads: usize,
    pub(super) hot_reload: bool,
}

scenekeep_core::debug_by_name!(Settings);

impl Default for Settings {
    fn default() -> Self {
        // Loads wait for the disk, and a few large ones must not take every thread.
        let threads = std::thread::available_parallelism().map_or(4, |cores| cores.get().max(4));
        Self { options: Options::default(), limits: Limits::default(), threads, hot_reload: true }
    }
}

impl Settings {
    /// Sets providers and migrations of your own.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Sets the limits that packages are read under. A folder has those of its descriptor.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets how many threads may load at once, at least one. The default is one for each core, and at least four.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Whether mounted folders are watched, and what changes in them is reloaded. It is on by default.
    #[must_use]
    pub fn hot_reload(self, hot_reload: bool) -> Self {
        Self { hot_reload, ..self }
    }
}

/// What a resource can be asked for by: a virtual path, a physical one such as `dlc/a.skpack/name`, or an id.
pub trait IntoName {
    /// The name. A relative path to a package starts from the working directory.
    fn into_name(self) -> Name;
}

macro_rules! names {
    ($($type:ty: |$value:ident| $name:expr;)*) => {$(
        impl IntoName for $type {
            fn into_name(self) -> Name {
                let $value = self;
                $name
            }
        }
    )*};
}

names! {
    Name: |name| name;
    &Name: |name| name.clone();
    ResourceId: |id| Name::Id(id);
    &str: |text| Name::parse(text, |file| host_path(file).unwrap_or_else(|_| HostPath::new(file)));
    &String: |text| text.as_str().into_name();
    String: |text| text.as_str().into_name();
    &Path: |path| path.to_string_lossy().as_ref().into_name();
    PathBuf: |path| path.as_path().into_name();
}
