//! Explains why a text is not JSON.

use super::MAX_DEPTH;
use super::source::position_in;
use crate::problem::{Code, Problem};

/// What the parser wanted where it stopped.
pub(super) enum Expected {
    Value,
    Key,
    NewKey(String),
    Colon,
    CommaOr(u8),
    Quote,
    Escape,
    Number,
    End,
    Shallower,
    Smaller,
}

const RESTORE: &str = "Restore the file from version control or a backup.";

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";

/// The problem with a file that Git LFS has not fetched, if `bytes` are such.
pub(crate) fn lfs_pointer(bytes: &[u8]) -> Option<Problem> {
    let message = "the file is a Git LFS pointer, not the content";
    bytes
        .starts_with(LFS_POINTER.as_bytes())
        .then(|| Problem::error(Code::Malformed, message, "Run `git lfs pull`."))
}

/// Whether [`lfs_pointer`] made `problem`.
pub(crate) fn is_about_lfs_pointer(problem: &Problem) -> bool {
    lfs_pointer(LFS_POINTER.as_bytes()).is_some_and(|pointer| pointer.message == problem.message)
}

/// Whether bytes that are not JSON are damaged. An unfinished merge or a Git LFS pointer is not.
pub(crate) fn is_damage(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).replace('\0', "");
    conflict_markers(&text).is_none() && !text.starts_with(LFS_POINTER)
}

pub(super) fn diagnose(text: &str, offset: usize, expected: Expected) -> Problem {
    if let Some(problem) = lfs_pointer(text.as_bytes()) {
        return problem.on(Some(position_in(text.as_bytes(), 0)));
    }
    let code = match expected {
        Expected::Shallower | Expected::Smaller => Code::LimitExceeded,
        _ => Code::Malformed,
    };
    let (offset, problem) = conflict_markers(text).unwrap_or_else(|| {
        let (offset, message, hint) = cause(text, offset, expected);
        (offset, Problem::error(code, message, hint))
    });
    problem.on(Some(position_in(text.as_bytes(), offset)))
}

/// The offset of the first marker that a merge left in `text`, and the problem. A marker can't start a line of valid JSON or
/// XML, and explains every other error in the file.
pub(crate) fn conflict_markers(text: &str) -> Option<(usize, Problem)> {
    let starts_line = |at: &usize| *at == 0 || text[..*at].ends_with(['\n', '\r']);
    let offset = text.match_indices("<<<<<<<").map(|(at, _)| at).find(starts_line)?;
    let hint = "Finish the merge: keep one side between `<<<<<<<` and `>>>>>>>`, and remove the markers.";
    Some((offset, Problem::error(Code::Malformed, "the file holds git conflict markers", hint)))
}

fn cause(text: &str, offset: usize, expected: Expected) -> (usize, String, &'static str) {
    let (before, rest) = (text[..offset].trim_end(), &text[offset..]);
    let here = |message: &str, hint| (offset, message.to_owned(), hint);
    let Some(next) = rest.chars().next() else {
        return here(
            if before.is_empty() { "the file is empty" } else { "the file ends too early" },
            RESTORE,
        );
    };
    let wanted = match expected {
        Expected::Smaller => return here("a JSON text holds at most 4 GiB", "Split the document."),
        Expected::Shallower => {
            return here(&format!("JSON nests at most {MAX_DEPTH} deep"), "Flatten the data.");
        }
        Expected::NewKey(key) => {
            return here(&format!("the key `{key}` is repeated in one object"), "Keep one of the two.");
        }
        _ if rest.starts_with("\0\0") => return here("the file holds zero bytes, as after a crash", RESTORE),
        _ if next == '\0' => {
            return here("the file looks like UTF-16 with no byte order mark", "Save it as UTF-8.");
        }
        Expected::Quote if matches!(next, '\n' | '\r') => {
            return here(
                "a string is not closed on its line",
                "Add the closing `\"`, or write a line break as `\\n`.",
            );
        }
        Expected::Quote => {
            return here(&format!("a string holds the control character {next:?}"), "Write it as an escape.");
        }
        Expected::Escape => {
            let shown: String = rest.chars().take(2).collect();
            return here(
                &format!("`{shown}` is not a valid escape"),
                "In a path, use `/`. Elsewhere, write a backslash as `\\\\`.",
            );
        }
        Expected::Number => {
            return here("this is not a JSON number", "Write numbers as in `0.5`, `-12` or `1e-3`.");
        }
        _ if rest.starts_with("//") || rest.starts_with("/*") || next == '#' => {
            return here("JSON has no comments", "Remove the comment.");
        }
        Expected::Value | Expected::Key if matches!(next, ']' | '}') && before.ends_with(',') => {
            return (before.len() - 1, "JSON allows no trailing comma".into(), "Remove the comma.");
        }
        Expected::Value | Expected::Key if "'“”‘’".contains(next) => {
            return here(&format!("a string is quoted with {next}"), "Use straight double quotes: \".");
        }
        Expected::Value if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
            return here("JSON has no NaN or Infinity", "Write a finite number.");
        }
        Expected::Value => "a value".into(),
        Expected::Key => "a key in double quotes".into(),
        Expected::Colon => "`:`".into(),
        Expected::CommaOr(close) => format!("`,` or `{}`", close as char),
        Expected::End => "the end of the file".to_owned(),
    };
    here(&format!("expected {wanted}, but found {next:?}"), "Fix the JSON at this place.")
}
