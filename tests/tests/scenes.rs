//! Scenes out and in. What needs the validator or Blender is in `judges/`.

mod scenes {
    mod command;
    mod grafting;
    mod hostile;
    mod obj;
    mod older;
    mod project;
    mod reading;
    mod round_trip;
    mod writing;
}
