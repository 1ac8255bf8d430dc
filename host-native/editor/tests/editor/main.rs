//! Drives the editor by its buttons and keys, and looks at the files that come of it.

mod editing;
mod files;
mod user;
