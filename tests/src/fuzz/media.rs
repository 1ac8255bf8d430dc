//! The target for the heads and tails of images and sounds.

use scenekeep_core::{Code, Options};

use super::{assert_explained, at, project};

/// Any bytes either pass or are `malformed`. The name makes bytes with no signature a TGA.
pub(super) fn checked(bytes: &[u8]) {
    let plan = br#"{"format": "scenekeep.export", "version": 1, "files": ["x.tga"]}"#;
    let mut host = project(&[("plan.json", plan), ("x.tga", bytes)]);
    let report = scenekeep_core::check::check(at("plan.json"), Options::default()).run(&mut host);
    assert_explained(&report.problems);
    assert!(report.problems.iter().all(|problem| problem.code == Code::Malformed), "{:?}", report.problems);
}
