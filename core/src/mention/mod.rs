//! Paths in the strings of scripts, and of other text that no provider reads.
//!
//! A scan can't see which files exist, so it reports candidates, and the graph keeps those that find one. `language` chooses
//! a grammar by a file's name, `code` and `markup` find its string literals, `literal` decodes them, and `candidates`
//! finds the paths in each. `bases` drops those that start from some other folder. What is less certain is left to the search in `graph::mentions`.
//!
//! One string may hold several paths, as `a.png;b.png` does, and a path may lie between tags. A move keeps
//! the string's encoding and escapes, and refuses a name that the string can't hold.

mod bases;
mod candidates;
mod code;
mod json;
mod language;
mod literal;
mod markup;
mod provider;

#[cfg(test)]
mod tests;

pub(crate) use bases::is_appended;
pub(crate) use candidates::{in_string, in_string_after, respell};
pub(crate) use json::scan_value;
pub(crate) use language::{SNIFFED, is_among, is_code, is_plan_or_manifest, is_script, is_skipped, is_text};
pub(crate) use provider::{outside_comments, provider_for, strings};
