//! Merging Godot's text files.
