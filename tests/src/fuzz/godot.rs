//! Godot's formats.
