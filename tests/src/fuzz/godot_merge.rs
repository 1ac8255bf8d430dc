//! The merge of Godot's files.

use scenekeep_core::merge::{MergedFile, Versions, merge_documents};
use scenekeep_core::reference::Providers;

fn run(base: &[u8], ours: &[u8], theirs: &[u8]) -> MergedFile {
    let versions = Versions { base, ours, theirs };
    merge_documents(&"main.tscn".parse().unwrap(), versions, &Providers::built_in()).unwrap()
}

/// `bytes` without some of its lines or paragraphs, as one side might leave it.
fn thinned(bytes: &[u8], by_paragraph: bool, step: usize) -> Vec<u8> {
    let mut part = 0;
    let is_kept = |line: &&[u8]| {
        part += usize::from(!by_paragraph || line.starts_with(b"["));
        part < 2 || !(part + bytes.len()).is_multiple_of(step)
    };
    bytes.split_inclusive(|byte| *byte == b'\n').filter(is_kept).flatten().copied().collect()
}

pub(super) fn merge(bytes: &[u8]) {
    let (ours, theirs) = (thinned(bytes, true, 7), thinned(bytes, false, 11));
    assert_eq!(run(&ours, &ours, bytes).bytes, bytes);
    let orders: [[&[u8]; 3]; 4] =
        [[bytes, &ours, &theirs], [&ours, &theirs, bytes], [&theirs, bytes, &ours], [b"", bytes, &theirs]];
    for [base, ours, theirs] in orders {
        let merged = run(base, ours, theirs);
        if merged.problems.iter().any(|problem| problem.is_error()) {
            assert!(String::from_utf8_lossy(&merged.bytes).replace('\0', "").contains("<<<<<<<"));
        }
    }
}
