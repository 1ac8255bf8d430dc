//! All that a library knows of one resource.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::contents::{Contents, Referrer};
use super::{AnyValue, Key, Loader, MountId, Name};
use crate::problem::Error;

/// The work that a resource is at. It goes down this list, and back to `ToRead` for a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    ToRead,
    Reading,
    /// For the bytes of its sidecars. Those never wait for a loader, so files that name each other can't deadlock.
    Waiting,
    ToDecode,
    Decoding,
    Idle,
}

/// What a caller said of the loader.
#[derive(Clone, Default)]
pub(super) struct LoaderRequest {
    pub output: Option<(TypeId, &'static str)>,
    pub loader: Option<String>,
}

pub(super) struct Resource {
    pub name: Name,
    pub request: LoaderRequest,
    pub loader: Arc<Loader>,
    pub referrer: Option<Referrer>,

    pub handles: usize,
    pub internal_references: usize,
    /// Whether its dependencies are loaded.
    pub follows: bool,
    /// The dependencies of `contents`, in its order.
    pub needs: Vec<Key>,
    /// What it keeps alive: `needs`, and during a reload what its last good value needs.
    pub holds: BTreeSet<Key>,
    /// Those whose `holds` it is in.
    pub users: BTreeSet<Key>,
    /// Those whose loaders read its bytes.
    pub embedders: BTreeSet<Key>,
    /// Some of the sidecars that it is waiting for, so that the arrival of each other one costs no walk of them all.
    pub awaited: Vec<Key>,
    /// How many levels it is below the first resource that needed it as a sidecar.
    pub depth: u64,

    pub phase: Phase,
    /// LibraryChanges with each new piece of work, so that the result of an earlier one is known for what it is.
    pub generation: u64,
    /// The mount that it was last read from.
    pub origin: Option<MountId>,
    /// What the last read returned, unless that failed.
    pub contents: Option<Arc<Contents>>,
    /// Whether the loader has yet to see `contents` and the sidecars as they are.
    pub is_stale: bool,
    /// The last good value, and what it was made from.
    pub value: Option<(AnyValue, Arc<Contents>)>,
    /// Why the last load or reload failed.
    pub error: Option<Error>,
}

impl Resource {
    pub fn new(name: Name, request: LoaderRequest, loader: Arc<Loader>, referrer: Option<Referrer>) -> Self {
        Self {
            name,
            request,
            loader,
            referrer,
            handles: 0,
            internal_references: 0,
            follows: false,
            needs: Vec::new(),
            holds: BTreeSet::new(),
            users: BTreeSet::new(),
            embedders: BTreeSet::new(),
            awaited: Vec::new(),
            depth: 0,
            phase: Phase::Idle,
            generation: 0,
            origin: None,
            contents: None,
            is_stale: false,
            value: None,
            error: None,
        }
    }

    pub fn is_being_read(&self) -> bool {
        matches!(self.phase, Phase::ToRead | Phase::Reading)
    }

    pub fn is_asked_for(&self) -> bool {
        self.handles + self.internal_references > 0
    }

    pub fn has_failed(&self) -> bool {
        self.phase == Phase::Idle && self.value.is_none()
    }
}
