//! Packages: a game's files in one `.skpack`, and patches to it.
//!
//! [`pack()`] makes one of a project, and a [`Writer`] of resources in memory. [`list`], [`cat`], [`unpack()`] and
//! [`verify()`] are the commands' jobs.
//!
//! A [`Reader`] reads one whose bytes are at hand. Below it, and for
//! callers who fetch bytes in their own time, an [`Opening`] reads the index, a [`Stack`] finds an [`Entry`], and a
//! [`Reading`] says which bytes that takes and checks them.

mod builder;
mod check;
mod codec;
mod describe;
mod drain;
mod format;
mod index;
mod listing;
mod opening;
mod pack;
mod pour;
mod reader;
mod reading;
mod settings;
mod shelf;
mod stack;
mod unpack;
mod verify;
mod writer;

pub use crate::export::outlet::{Output, Stream};
pub(crate) use builder::prefix;
pub use format::Storage;
pub use index::Package;
pub use opening::{Opened, Opening};
pub use pack::pack;
pub use reader::{Reader, Source};
pub use reading::{Need, Reading};
pub use settings::{Packed, Settings};
pub use shelf::Input;
pub use stack::{Entry, Stack};
pub use unpack::{cat, list, unpack};
pub use verify::verify;
pub use writer::{Item, Writer};
