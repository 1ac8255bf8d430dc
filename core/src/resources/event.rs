use super::{AnyValue, Key, Name};
use crate::problem::Error;

/// What happened to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// It has its first value. Its dependencies may still be loading.
    Loaded,
    /// It has a new value, and its handles return that.
    Modified,
    /// It is gone. This comes once for each resource, and last, whether or not it ever loaded.
    Destroyed,
    /// A load or a reload failed. Any earlier value stays.
    Failed,
}

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What it was.
    pub kind: EventKind,
    /// The resource.
    pub key: Key,
    /// Its name.
    pub name: Name,
    /// Why it failed.
    pub error: Option<Error>,
}

/// What has happened since the host last asked.
#[derive(Default)]
#[non_exhaustive]
pub struct LibraryChanges {
    /// The events, in order.
    pub events: Vec<Event>,
    /// Resources whose work has moved on, so that whoever waits for one should look again.
    pub progressed: Vec<Key>,
    /// What the library has let go of. A value's destructor may use the library, so drop these outside any lock on it.
    pub freed: Vec<AnyValue>,
}

crate::debug_by_name!(LibraryChanges);
