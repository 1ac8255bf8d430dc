//! Scripts and other text that no provider reads.

use scenekeep_core::{Options, project};

use super::{MOMENT, assert_explained, at, exports};

const NAMES: [&str; 12] = [
    "x.lua",
    "x.js",
    "x.py",
    "x.cs",
    "x.rs",
    "x.css",
    "x.sh",
    "x.yaml",
    "x.csv",
    "x.txt",
    "x.html",
    "x.unknown",
];

/// In any language, the file exports or is refused, and so does a move of the sound that it may name.
pub fn text(bytes: &[u8]) {
    let name = NAMES[bytes.len() % NAMES.len()];
    let mut host =
        super::project(&[(name, bytes), ("sounds/footstep.sound", b"{}"), ("sounds/step.wav", b"x")]);
    exports(&mut host, name);
    match project::move_path(at("sounds"), at("old sounds"), Options::default(), MOMENT).run(&mut host) {
        Ok(moved) => assert_explained(&moved.problems),
        Err(error) => assert_explained(error.problems()),
    }
}
