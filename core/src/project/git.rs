//! What a project needs in git's own files.

use std::collections::BTreeSet;

use crate::document::{DESCRIPTOR_NAME, Kind, VGE_LEVEL_SUFFIX, VGE_SUFFIX};
use crate::reference::{Declaration, Subject};

pub(super) const ATTRIBUTES: &str = ".gitattributes";
/// The attribute that names the merge driver.
pub(super) const USES_DRIVER: &str = "merge=scenekeep";
/// The attribute that names the diff driver.
pub(super) const USES_DIFF_DRIVER: &str = "diff=scenekeep";

/// The name and the content of `.gitignore` and of `.gitattributes`.
pub(super) type GitFiles = [(&'static str, Vec<u8>); 2];

pub(super) fn git_files<'a>(declared: impl IntoIterator<Item = &'a Declaration>, is_vge: bool) -> GitFiles {
    let mut attributes =
        String::from_iter(document_patterns(declared, is_vge).iter().map(|pattern| document_rule(pattern)));
    if is_vge {
        attributes += &format!("*{VGE_SUFFIX} binary\n");
    }
    [(".gitignore", ".scenekeep/\n*.bak\n*.corrupt\n".into()), (ATTRIBUTES, attributes.into())]
}

/// The line that has git compare and merge documents with the drivers. With `-text` it converts no line ends, so every clone has the same hashes.
pub(super) fn document_rule(pattern: &str) -> String {
    format!("{pattern} -text {USES_DIFF_DRIVER} {USES_DRIVER}\n")
}

/// Git's patterns for a project's documents.
pub(super) fn document_patterns<'a>(
    declared: impl IntoIterator<Item = &'a Declaration>,
    is_vge: bool,
) -> Vec<String> {
    let declared = declared.into_iter().filter_map(|declaration| match &declaration.subject {
        Subject::Suffix(suffix) if suffix.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) => {
            Some(suffix.as_str())
        }
        _ => None,
    });
    let ours = Kind::ALL.iter().map(|kind| kind.suffix()).chain(is_vge.then_some(VGE_LEVEL_SUFFIX));
    let pattern = |suffix: &str| format!("*{suffix}");
    let descriptor = (!is_vge).then(|| format!("/{DESCRIPTOR_NAME}"));
    ours.map(pattern).chain(declared.map(pattern)).chain(descriptor).collect()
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
