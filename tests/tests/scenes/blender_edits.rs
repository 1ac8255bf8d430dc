//! An artist's edits in Blender, read back.
