//! The passes on vertices and indices, and on what is repeated or unused.
//!
//! | Pass | Job |
//! |---|---|
//! | [`prune`] | Removes what nothing uses. |
//! | [`deduplicate`] | Merges equal items. |
//! | [`weld`] | Merges equal vertices. |
//! | [`simplify`] | Removes triangles, within an error. |
//! | [`quantize`] | Stores attributes in fewer bits. |
//! | [`reorder`] | Sorts triangles and vertices for the GPU's caches. |
//!
//! That is also their best order. None changes a node's transform or children. The four on vertices add accessors and
//! leave the old ones unused, so `prune` and `deduplicate` run again after them.
//!
//! Each takes a validated document, and leaves alone whatever it can't read or does not understand.

mod deduplicate;
mod extent;
#[cfg(test)]
mod fixture;
mod geometry;
mod materials;
mod prune;
mod quantize;
mod reorder;
mod simplify;
mod stream;
#[cfg(test)]
mod tests;
mod usage;
mod weld;

pub(crate) use deduplicate::{Deduplicate, deduplicate};
pub(crate) use prune::{Prune, prune};
pub(crate) use quantize::{Quantize, quantize};
pub(crate) use reorder::{Reorder, reorder};
pub(crate) use simplify::{Simplify, simplify};
pub(crate) use stream::Allowance;
pub(crate) use weld::weld;
