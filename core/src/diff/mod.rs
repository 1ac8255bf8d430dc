//! What changed between two versions of a document or a Godot scene.
