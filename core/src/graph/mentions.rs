//! The search of a whole project for what may name a file, but less surely than a reference.
