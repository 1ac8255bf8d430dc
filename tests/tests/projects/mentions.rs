//! Paths in scripts, settings and unknown files.
