//! The comparison of two versions of a file.

use scenekeep_core::diff::{FileDiff, FileStatus, diff_documents};
use scenekeep_core::reference::Providers;

fn run(old: Option<&[u8]>, new: Option<&[u8]>) -> FileDiff {
    diff_documents(&"main.world".parse().unwrap(), old, new, &Providers::built_in())
}

/// Compares `bytes` with no file, and with versions that lack some lines or have other digits.
pub(super) fn diff(bytes: &[u8]) {
    assert_eq!(
        (run(None, Some(bytes)).status, run(Some(bytes), None).status),
        (FileStatus::Added, FileStatus::Removed)
    );
    let lines = bytes.split_inclusive(|byte| *byte == b'\n').enumerate();
    let thinned = lines.filter(|(at, _)| *at == 0 || !(at + bytes.len()).is_multiple_of(13));
    let thinned: Vec<u8> = thinned.flat_map(|(_, line)| line).copied().collect();
    let renumbered: Vec<u8> = bytes.iter().map(|byte| if *byte == b'2' { b'1' } else { *byte }).collect();
    for other in [thinned, renumbered] {
        for diff in [run(Some(bytes), Some(&other)), run(Some(&other), Some(bytes))] {
            let says_how = !diff.changes.is_empty() || diff.note.is_some();
            assert_eq!(says_how, diff.status == FileStatus::Changed);
            assert_eq!(other == bytes, diff.status == FileStatus::Identical);
        }
    }
}
