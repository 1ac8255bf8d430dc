//! Compression with meshopt.
