//! The operations that describe and compare files.
