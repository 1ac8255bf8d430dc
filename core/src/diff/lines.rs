//! The comparison by lines.

use gix_imara_diff::Algorithm;

use crate::merge::hunks;

/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;

/// The hunks of a unified diff, as `diff -u` prints them.
pub(super) fn unified(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut text = String::new();
    let all = hunks(&old, &new, Algorithm::Myers);
    for group in all.chunk_by(|hunk, next| next.old.start - hunk.old.end <= 2 * CONTEXT) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (before, after) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let [from, to] = [first.old.start..last.old.end, first.new.start..last.new.end].map(|range| {
            let (start, count) = (range.start - before, before + range.len() + after);
            format!("{},{count}", start + usize::from(count > 0))
        });
        text += &format!("@@ -{from} +{to} @@\n");
        let mut done = first.old.start - before;
        for hunk in group {
            write_lines(" ", &old[done..hunk.old.start], &mut text);
            write_lines("-", &old[hunk.old.clone()], &mut text);
            write_lines("+", &new[hunk.new.clone()], &mut text);
            done = hunk.old.end;
        }
        write_lines(" ", &old[done..done + after], &mut text);
    }
    text
}

fn write_lines(sign: &str, lines: &[&str], text: &mut String) {
    for line in lines {
        text.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
    }
}
