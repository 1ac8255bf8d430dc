//! Matches a glob as `globset` does, for WebAssembly, where its engine would add a tenth to the download.

use regex_lite::{Regex, RegexBuilder};

/// Runs the regular expression that `globset` makes of a glob.
#[derive(Clone)]
pub(super) struct SmallMatcher(Option<Regex>, globset::Glob);

impl SmallMatcher {
    pub fn new(glob: &globset::Glob) -> Self {
        let pattern = glob.regex().trim_start_matches("(?-u)");
        // The limits are those of `globset`, whose own matcher can't be made of a glob that is beyond them.
        let built = RegexBuilder::new(pattern).dot_matches_new_line(true).nest_limit(250).build();
        Self(built.ok(), glob.clone())
    }

    pub fn glob(&self) -> &globset::Glob {
        &self.1
    }

    pub fn is_match(&self, path: &str) -> bool {
        // The expression is over bytes, and this engine is over characters.
        let bytes: String = path.bytes().map(char::from).collect();
        self.0.as_ref().is_some_and(|regex| regex.is_match(&bytes))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(pieces), 0..5).prop_map(|pieces| pieces.concat())
    }

    const GLOB: &[&str] = &[
        "a", "ö", "/", "*", "*", "**", "**/", "?", "[a-c]", "[!ö]", "[]-]", "[&&~~]", "[[:a:]]", "{a,ö*}",
        "{a,}", "{,}", ".", "#", " ", "^$", "(", "-", "[ä-ü]",
    ];
    const PATH: &[&str] = &["a", "a", "b", "ö", "/", ".", "#", " ", "\n", "-", "]", "&", "("];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn it_agrees_with_globset(glob in text(GLOB), paths in prop::collection::vec(text(PATH), 40)) {
            let glob = globset::GlobBuilder::new(&glob).literal_separator(true).backslash_escape(false).build().unwrap();
            let (ours, theirs) = (SmallMatcher::new(&glob), glob.compile_matcher());
            prop_assert!(ours.0.is_some() && ours.glob() == theirs.glob());
            for path in paths {
                prop_assert_eq!(ours.is_match(&path), theirs.is_match(&path), "{}", path);
            }
        }
    }
}
