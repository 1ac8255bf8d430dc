//! The passes on clips and their keys, in the order in which they should run.
//!
//! | Pass | Changes |
//! |---|---|
//! | [`keep_clips`] | Which clips there are. |
//! | [`drop_rest_channels`] | Which channels they have. |
//! | [`drop_redundant_keys`], [`quantize_keys`] | The keys, within the bounds that `tolerance` works out. |
//! | [`share_keys`] | Only which accessors and samplers hold the keys. |
//!
//! No pass moves a key in time, or changes when a clip starts or ends. They leave the accessors that they replace for
//! pruning. A clip that has an extension of its own keeps its channels and samplers, which that may name.

mod clips;
mod drop_redundant_keys;
mod drop_rest_channels;
mod keep_clips;
mod quantize_keys;
mod share_keys;
#[cfg(test)]
mod testing;
mod tolerance;

pub(super) use clips::has_half_turn;
pub(crate) use drop_redundant_keys::drop_redundant_keys;
pub(crate) use drop_rest_channels::drop_rest_channels;
pub(crate) use keep_clips::keep_clips;
pub(crate) use quantize_keys::quantize_keys;
pub(crate) use share_keys::share_keys;
