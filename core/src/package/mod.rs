//! Packages: a game's files in one `.skpack`, and patches to it.
//!
//! A [`Writer`] makes one of resources in memory. A [`Reader`] reads one whose bytes are at hand. Below it, and for
//! callers who fetch bytes in their own time, an [`Opening`] reads the index, a [`Stack`] finds an [`Entry`], and a
//! [`Reading`] says which bytes that takes and checks them.

#[expect(dead_code, reason = "patches are not written yet")]
mod builder;
#[expect(dead_code, reason = "patches are not written yet")]
mod codec;
mod format;
mod index;
mod listing;
mod opening;
mod reader;
mod reading;
mod stack;
mod writer;

pub(crate) use builder::prefix;
pub use format::Storage;
pub use index::Package;
pub use opening::{Opened, Opening};
pub use reader::{Reader, Source};
pub use reading::{Need, Reading};
pub use stack::{Entry, Stack};
pub use writer::{Item, Writer};
