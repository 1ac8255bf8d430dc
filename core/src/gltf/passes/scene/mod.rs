//! The passes on nodes.
