//! Checking a project, and the reports about it.
//!
//! [`check()`] reports every problem that an export or a pack would meet, and [`fix()`] first fixes those that have only
//! one remedy. [`verify()`] and [`verify_packages`] check what was shipped. [`deps()`] says which files need which, and
//! [`excerpts`] finds the text around each problem.

mod deletable;
mod dependencies;
mod deps;
mod dot;
mod excerpt;
mod fix;
mod preflight;
mod report;
mod unused;
mod verify;

#[cfg(test)]
mod tests;

pub use dependencies::{Dependencies, Needs};
pub use deps::{Inquiry, deps};
pub use excerpt::{Excerpt, excerpts};
pub use fix::{Fixed, fix};
pub use preflight::{check, check_with};
pub use report::CheckReport;
pub use unused::plan_unused_removal;
pub use verify::{verify, verify_packages};
