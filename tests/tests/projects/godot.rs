//! Checking, listing and exporting a Godot project.
