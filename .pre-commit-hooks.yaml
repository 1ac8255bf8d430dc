- id: scenekeep-check
  name: scenekeep check
  description: Reports missing files, wrong case and other problems of a 3D project. It needs `scenekeep` on the PATH.
  entry: scenekeep check
  language: system
  # A file breaks when another is deleted or renamed, so the whole project is checked at every commit.
  pass_filenames: false
  always_run: true
