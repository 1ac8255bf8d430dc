//! Packages: a game's files in one `.skpack`, and patches to it.
//!
//! [`pack()`] makes one of a project, and a [`Writer`] of resources in memory. [`list`], [`cat`] and [`unpack()`] take
//! one apart.
//!
//! A [`Reader`] reads one whose bytes are at hand. Below it, and for
//! callers who fetch bytes in their own time, an [`Opening`] reads the index, a [`Stack`] finds an [`Entry`], and a
//! [`Reading`] says which bytes that takes and checks them.

mod budgets;
mod builder;
mod codec;
mod content_writer;
mod costs;
mod describe;
mod description;
mod dry_run;
mod entry_reader;
mod format;
mod index;
mod moved_content;
mod opening;
mod pack;
mod package_set;
mod reader;
mod reading;
mod settings;
mod stack;
mod unpack;
mod validate;
mod verify;
mod writer;

#[cfg(test)]
mod tests;

pub use crate::output::{OutputTarget, StreamCallback};
pub(crate) use builder::prefix;
pub(crate) use dry_run::dry_run;
pub use format::Storage;
pub use index::Package;
pub use opening::{Opened, Opening};
pub use pack::pack;
pub use package_set::PackageInput;
pub use reader::{Reader, Source};
pub use reading::{Need, Reading};
pub use settings::{Packed, Settings};
pub use stack::{Entry, Stack};
pub use unpack::{cat, list, unpack};
pub(crate) use verify::verify;
pub use writer::{Item, Writer};
