//! Where the results of importing and cooking are kept, so that only what has changed is made again.

pub use scenekeep_core::task::Counts;

pub use crate::disk::Cache;
