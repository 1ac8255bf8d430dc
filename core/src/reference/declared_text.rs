//! Regular expressions that find names in any text format.

use regex::{Regex, RegexBuilder};
use serde::{Serialize, Serializer};

use super::{Base, Reference, Role, Scan, TextFile};
use crate::json::lfs_pointer;
use crate::problem::{Code, Problem};

/// A regular expression, each of whose groups captures a file's name.
#[derive(Clone, Debug)]
pub(crate) struct NameRegex(Regex);

impl NameRegex {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let regex = RegexBuilder::new(text).multi_line(true).crlf(true).build().map_err(|error| {
            // The lines before the last draw the expression with a mark under it.
            let cause = error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
            let hint = "Correct it. Each backslash is written twice in JSON, and there is no look-around or back-reference.";
            Problem::error(Code::Malformed, format!("`{text}` is not a regular expression: {cause}"), hint)
        })?;
        if regex.captures_len() < 2 {
            let hint = "Put parentheses around the part that is the file's name.";
            return Err(Problem::error(Code::Malformed, format!("`{text}` captures nothing"), hint));
        }
        Ok(Self(regex))
    }
}

impl PartialEq for NameRegex {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Eq for NameRegex {}

impl Serialize for NameRegex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.as_str())
    }
}

/// Reports the names that `regexes` capture. Of captures that overlap, the first and then the longest counts.
pub(super) fn scan_text(regexes: &[NameRegex], base: Base, bytes: &[u8], scan: &mut Scan<'_>) {
    if let Some(problem) = lfs_pointer(bytes) {
        return scan.problem_in_bytes(problem);
    }
    let (file, mut names) = (TextFile::new(bytes), Vec::new());
    for captures in regexes.iter().flat_map(|regex| regex.0.captures_iter(file.text())) {
        names.extend(captures.iter().skip(1).flatten().filter(|name| !name.is_empty()));
    }
    names.sort_by_key(|name| (name.start(), std::cmp::Reverse(name.end())));
    names.dedup_by(|next, kept| next.start() < kept.end());
    for name in names {
        scan.file_in_bytes(
            Reference { base, ..Reference::new(name.as_str(), Role::File) },
            file.place(name.range()),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reference::Providers;

    #[track_caller]
    fn check(regexes: &[&str], text: &str, expected: &[&str]) {
        let (providers, regexes) =
            (Providers::none(), Vec::from_iter(regexes.iter().map(|text| NameRegex::parse(text).unwrap())));
        let mut scan = Scan::new(&providers);
        scan_text(&regexes, Base::Document, text.as_bytes(), &mut scan);
        assert_eq!(
            Vec::from_iter(scan.placed.iter().map(|(_, place)| &text[place.span.clone().unwrap()])),
            expected
        );
    }

    #[test]
    fn each_group_is_a_name_on_each_line_however_it_ends() {
        check(&["^load (.*)$"], "load a b.png\r\n# load c\nload \nload d", &["a b.png", "d"]);
        check(&[r#"(\S+) -> (\S+)|"([^"]*)""#], "a -> b \"c\"", &["a", "b", "c"]);
        check(&[r"(\w+\.(png|jpg))", r"(\w+\.png)"], "a.png b.jpg", &["a.png", "b.jpg"]);
    }

    #[test]
    fn a_wrong_expression_is_refused_with_its_cause() {
        for (text, cause) in
            [("(a", "unclosed group"), ("a.png", "captures nothing"), ("(?<=a)(b)", "look-around")]
        {
            let problem = NameRegex::parse(text).unwrap_err();
            assert!(problem.message.contains(cause) && !problem.message.contains('\n'), "{problem}");
        }
    }
}
