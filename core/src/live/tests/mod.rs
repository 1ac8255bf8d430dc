//! The protocol as a client sees it, on a project in memory.

mod editing;
mod fixture;
mod rejections;
mod saving;
