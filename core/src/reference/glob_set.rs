//! Matching a path against many globs, in a time that does not grow with their number.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Glob;
use super::glob_syntax::{expand_braces, literals};
use crate::path::{ProjectPath, normalized};

/// Globs, numbered in the order given.
///
/// `globset`'s own set runs most globs as one regular expression, whose cost grows with their number and which has a
/// limit on its size. Here each glob is filed under a piece of text that its matches must hold, and is tried only on
/// paths that hold it.
#[derive(Clone, Default)]
pub(crate) struct GlobSet {
    globs: Vec<Glob>,
    index: OnceLock<Trie>,
}

/// Pieces of text, and the globs filed under each. Node 0 is the empty piece.
#[derive(Clone, Default)]
struct Trie {
    edges: FxHashMap<(usize, u8), usize>,
    globs: FxHashMap<usize, Vec<usize>>,
}

impl Trie {
    fn new(globs: &[Glob]) -> Self {
        let mut variants = Vec::new();
        for (number, glob) in globs.iter().enumerate() {
            let expanded = expand_braces(glob.text()).unwrap_or_else(|| vec!["**".into()]);
            variants.extend(expanded.iter().map(|variant| (number, literals(variant))));
        }
        let mut counts = FxHashMap::<&str, usize>::default();
        for piece in variants.iter().flat_map(|(_, pieces)| pieces) {
            *counts.entry(piece).or_default() += 1;
        }
        let mut trie = Self::default();
        for (number, pieces) in &variants {
            let rarest = pieces.iter().min_by_key(|piece| (counts[piece.as_str()], Reverse(piece.len())));
            let mut node = 0;
            for byte in rarest.into_iter().flat_map(|piece| piece.bytes()) {
                let unused = trie.edges.len() + 1;
                node = *trie.edges.entry((node, byte)).or_insert(unused);
            }
            trie.globs.entry(node).or_default().push(*number);
        }
        trie
    }

    /// The globs that are filed under some piece of `path`, in order.
    fn candidates(&self, path: &str) -> Vec<usize> {
        let mut found = self.globs.get(&0).cloned().unwrap_or_default();
        for start in 0..path.len() {
            let mut node = 0;
            for byte in &path.as_bytes()[start..] {
                let Some(next) = self.edges.get(&(node, *byte)) else { break };
                node = *next;
                found.extend(self.globs.get(&node).into_iter().flatten());
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl GlobSet {
    pub fn push(&mut self, glob: Glob) {
        self.globs.push(glob);
        self.index.take();
    }

    pub fn globs(&self) -> &[Glob] {
        &self.globs
    }

    fn candidates(&self, path: &ProjectPath) -> Vec<usize> {
        if self.globs.is_empty() {
            return Vec::new();
        }
        self.index.get_or_init(|| Trie::new(&self.globs)).candidates(&normalized(path.as_str()))
    }

    /// The numbers of the globs that match `path`, in order.
    pub fn matching(&self, path: &ProjectPath) -> impl Iterator<Item = usize> {
        self.candidates(path).into_iter().filter(move |number| self.globs[*number].matches(path))
    }

    pub fn matches(&self, path: &ProjectPath) -> bool {
        self.matching(path).next().is_some()
    }

    /// The numbers of the globs that match `file` and [admit](Glob::admits) it, in order.
    pub fn selecting(&self, file: &ProjectPath) -> impl Iterator<Item = usize> {
        self.matching(file).filter(move |number| self.globs[*number].admits(file))
    }
}

impl FromIterator<Glob> for GlobSet {
    fn from_iter<I: IntoIterator<Item = Glob>>(globs: I) -> Self {
        Self { globs: globs.into_iter().collect(), index: OnceLock::new() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(pieces), 1..6).prop_map(|pieces| pieces.concat())
    }

    const GLOB: &[&str] = &[
        "a",
        "b",
        "ö",
        "/",
        "*",
        "/**",
        "**/",
        "?",
        "[a-c]",
        "[]a]",
        "[!]]",
        "[{]",
        "{a,b/a}",
        "{a,{b,ö*}}",
        "{a,}",
        ",",
    ];
    const PATH: &[&str] = &["a", "a", "b", "ö", "/", "/", "]", "{", ","];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn it_agrees_with_globset(globs in prop::collection::vec(text(GLOB), 6), paths in prop::collection::vec(text(PATH), 40)) {
            let set: GlobSet = globs.iter().filter_map(|glob| Glob::parse(glob).ok()).collect();
            let compile = |glob: &Glob| globset::GlobBuilder::new(glob.text()).literal_separator(true).build().unwrap().compile_matcher();
            let theirs: Vec<_> = set.globs().iter().map(compile).collect();
            for path in paths.iter().filter_map(|path| ProjectPath::new(path).ok()).filter(|path| !path.is_root()) {
                let expected: Vec<_> = (0..theirs.len()).filter(|number| theirs[*number].is_match(path.as_str())).collect();
                prop_assert_eq!(set.matching(&path).collect::<Vec<_>>(), expected, "{}", path);
            }
        }
    }

    #[test]
    fn a_path_is_tried_against_few_of_many_globs() {
        for (glob, path) in [
            ("d/N/**", "d/1234/a.lua"),
            ("**/*.extN", "d/a.ext1234"),
            ("levels/*/partN_*.png", "levels/a/part1234_b.png"),
            ("{aN,bN}/*", "b1234/c"),
        ] {
            let set: GlobSet = (0..2000)
                .map(|number| Glob::parse(&glob.replace('N', &number.to_string())).unwrap())
                .collect();
            let path = path.parse().unwrap();
            assert!(set.candidates(&path).len() <= 4, "{glob}");
            assert_eq!(set.matching(&path).collect::<Vec<_>>(), [1234]);
        }
    }
}
