//! What a project needs in git's own files.

use std::collections::BTreeSet;

use crate::document::{DESCRIPTOR_NAME, Kind, VGE_LEVEL_SUFFIX, VGE_SUFFIX};
use crate::reference::{Declaration, Subject};

/// The name and the content of `.gitignore` and of `.gitattributes`.
pub(super) type GitFiles = [(&'static str, Vec<u8>); 2];

pub(super) fn git_files<'a>(declared: impl IntoIterator<Item = &'a Declaration>, is_vge: bool) -> GitFiles {
    let declared = declared.into_iter().filter_map(|declaration| match &declaration.subject {
        Subject::Suffix(suffix) if suffix.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) => {
            Some(suffix.as_str())
        }
        _ => None,
    });
    let ours = Kind::ALL.iter().map(|kind| kind.suffix()).chain(is_vge.then_some(VGE_LEVEL_SUFFIX));
    // With `-text` git converts no line ends, so every clone has the same hashes.
    let merged = |suffix: &str| format!("*{suffix} -text merge=scenekeep\n");
    let mut attributes: String = ours.map(merged).chain(declared.map(merged)).collect();
    attributes += &if is_vge {
        format!("*{VGE_SUFFIX} binary\n")
    } else {
        format!("/{DESCRIPTOR_NAME} -text merge=scenekeep\n")
    };
    [(".gitignore", ".scenekeep/\n*.bak\n*.corrupt\n".into()), (".gitattributes", attributes.into())]
}

/// `old`, and after it those lines of `wanted` that it lacks, with its own line ends.
pub(super) fn with_lines(old: &[u8], wanted: &[u8]) -> Vec<u8> {
    let (text, wanted, mut new) =
        (String::from_utf8_lossy(old), String::from_utf8_lossy(wanted), old.to_vec());
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let present: BTreeSet<_> = text.lines().map(str::trim).collect();
    for line in wanted.lines().filter(|line| !present.contains(line.trim())) {
        let gap = if new.last().is_some_and(|last| *last != b'\n') { end } else { "" };
        new.extend([gap, line, end].concat().bytes());
    }
    new
}
