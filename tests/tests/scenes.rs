//! Scenes out and in. What needs the validator or Blender is in `judges/`.

mod scenes {
    mod blender_edits;
    mod command;
    mod fbx;
    mod foreign_gltf;
    mod hostile;
    mod obj;
    mod obj_and_fbx;
    mod placing;
    mod project;
    mod reading;
    mod round_trip;
    mod saving;
    mod writing;
}
