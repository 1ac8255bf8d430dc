//! What is carried from FBX.
