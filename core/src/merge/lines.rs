//! The merge by lines, and conflict markers as git writes them. It works on bytes, which need not be UTF-8.

use gix_imara_diff::Algorithm;

use super::diff3::{Region, diff3, hunks};
use super::versions::{Side, Versions};

/// The lines before our side of a conflict, between the sides, and after theirs.
pub(crate) const MARKERS: [&str; 3] = ["<<<<<<< ours", "=======", ">>>>>>> theirs"];
/// The histogram diff can take a pass over the text for each change, so it is tried only where that is affordable.
const MAX_HISTOGRAM_STEPS: usize = 100_000_000;

pub(super) enum LineMerge {
    Clean(Vec<u8>),
    /// The text has markers.
    Conflicted(Vec<u8>),
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

fn line_end(text: &[u8]) -> &'static [u8] {
    if text.windows(2).any(|pair| pair == b"\r\n") { b"\r\n" } else { b"\n" }
}

pub(super) fn merge_lines(texts: Versions<&[u8]>) -> LineMerge {
    let split = texts.map(lines);
    let merge = |algorithm| diff3(split.as_ref().map(Vec::as_slice), algorithm);
    let is_clean = |regions: &[Region<'_, _>]| regions.iter().all(|region| region.clean().is_some());
    // `git merge-file` lines texts up with the first algorithm and `git merge` with the second.
    let mut regions = merge(Algorithm::Myers);
    if !is_clean(&regions) && regions.len().saturating_mul(split.base.len()) <= MAX_HISTOGRAM_STEPS {
        regions = Some(merge(Algorithm::Histogram)).filter(|regions| is_clean(regions)).unwrap_or(regions);
    }
    let (mut text, line_end) = (Vec::new(), line_end(texts.ours));
    for region in &regions {
        match region {
            Region::Clean(lines) => text.extend(lines.concat()),
            Region::Conflict { ours, theirs } => write_marked(ours, theirs, line_end, &mut text),
        }
    }
    if is_clean(&regions) { LineMerge::Clean(text) } else { LineMerge::Conflicted(text) }
}

/// The merge by lines, with `side`'s lines wherever the two conflict.
pub(super) fn merge_lines_favoring(texts: Versions<&[u8]>, side: Side) -> Vec<u8> {
    let split = texts.map(lines);
    let kept = |region| match region {
        Region::Clean(lines) => lines,
        Region::Conflict { ours, theirs } => {
            if side == Side::Ours {
                ours
            } else {
                theirs
            }
        }
    };
    diff3(split.as_ref().map(Vec::as_slice), Algorithm::Myers)
        .into_iter()
        .flat_map(kept)
        .flat_map(|line| line.iter().copied())
        .collect()
}

/// The lines that two texts share, with both versions of the others between markers. Keeping the same side of every
/// pair gives that text.
pub(super) fn with_markers(ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    write_marked(&lines(ours), &lines(theirs), line_end(ours), &mut text);
    text
}

fn write_marked(ours: &[&[u8]], theirs: &[&[u8]], line_end: &[u8], text: &mut Vec<u8>) {
    let mut done = 0;
    for hunk in hunks(ours, theirs, Algorithm::Myers) {
        text.extend(ours[done..hunk.old.start].concat());
        done = hunk.old.end;
        for (marker, lines) in MARKERS.into_iter().zip([&ours[hunk.old], &theirs[hunk.new], &[]]) {
            text.extend([marker.as_bytes(), line_end, &lines.concat()].concat());
            if !text.ends_with(b"\n") {
                text.extend(line_end);
            }
        }
    }
    text.extend(ours[done..].concat());
}

/// `text` with one side of each conflict in it, and no markers.
pub(super) fn keep_side(text: &[u8], side: Side) -> Vec<u8> {
    let wanted = if side == Side::Ours { b'<' } else { b'=' };
    let (mut kept, mut section) = (Vec::new(), b'>');
    for line in lines(text) {
        match line.first_chunk::<7>() {
            Some(start @ [sign @ (b'<' | b'|' | b'=' | b'>'), ..]) if *start == [*sign; 7] => section = *sign,
            _ if section == b'>' || section == wanted => kept.extend(line),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::json::tests::seeded;

    proptest! {
        #![proptest_config(seeded(1024))]

        #[test]
        fn keeping_one_side_gives_that_text(ours in "([abc]\n){0,12}", theirs in "([abc]\n){0,12}") {
            let text = with_markers(ours.as_bytes(), theirs.as_bytes());
            prop_assert_eq!(keep_side(&text, Side::Ours), ours.as_bytes());
            prop_assert_eq!(keep_side(&text, Side::Theirs), theirs.as_bytes());
        }

        #[test]
        fn a_change_by_one_side_or_the_same_by_both_is_clean(old in "([abc]\n){0,12}a?", new in "([abc]\n){0,12}b?") {
            for (ours, theirs) in [(&old, &new), (&new, &old), (&new, &new)] {
                let merged = merge_lines(Versions { base: &old, ours, theirs }.map(String::as_bytes));
                prop_assert!(matches!(merged, LineMerge::Clean(text) if text == new.as_bytes()));
            }
        }
    }
}
