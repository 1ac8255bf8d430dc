//! The names of licences, credits and other files for people to read.

use super::has_suffix;

/// What such files are called, in any case and up to the first character that is no letter.
const NOTICES: [&str; 16] = [
    "attribution",
    "attributions",
    "authors",
    "changelog",
    "codeowners",
    "contributing",
    "copying",
    "copyright",
    "credits",
    "licence",
    "licences",
    "license",
    "licenses",
    "notice",
    "ofl",
    "readme",
];

pub(crate) fn is_notice(name: &str) -> bool {
    let is_text = !name.contains('.')
        || [".txt", ".rst", ".html", ".pdf"].iter().any(|suffix| has_suffix(name, suffix));
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    has_suffix(name, ".md")
        || is_text && words.any(|word| NOTICES.iter().any(|notice| word.eq_ignore_ascii_case(notice)))
}
