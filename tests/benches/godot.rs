//! `check` of a Godot project.

pub fn run() {}
