//! The pure core of Scenekeep.
