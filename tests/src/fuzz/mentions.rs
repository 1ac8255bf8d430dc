//! The search for paths in strings and unknown files.
