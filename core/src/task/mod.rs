//! Long, pure computations, such as encoding a texture. They run side by side, report progress, stop on a cancel, and
//! have their results cached.
//!
//! The cache is the host's: one with the [ability](crate::job::Abilities) `cache` stores entries by their keys, and need not
//! look into them. The core checks every entry that it is given.

pub mod action_result;
mod entry;
mod monitor;
mod queue;
mod runner;
#[cfg(test)]
mod tests;
mod work;

pub use entry::is_entry_for;
pub(crate) use monitor::Monitor;
pub(crate) use queue::Pending;
pub use runner::Counts;
pub(crate) use runner::{Runner, background, run_all};
pub(crate) use work::{Key, Output, Task};
