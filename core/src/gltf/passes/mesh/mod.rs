//! The passes on vertices and indices, and on what is repeated or unused.
