//! `mv` and `check --fix` in a Godot project.
