//! The passes on clips.
