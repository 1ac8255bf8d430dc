//! Unicode's canonical forms. The crate's own iterators would also link its compatibility tables, which are a
//! twentieth of the WebAssembly module.

use unicode_normalization::char::{canonical_combining_class as class, compose, decompose_canonical};

/// NFD.
pub(super) fn decomposed(text: impl Iterator<Item = char>) -> Vec<char> {
    let mut all = Vec::new();
    text.for_each(|whole| decompose_canonical(whole, |part| all.push(part)));
    all.split_mut(|it| class(*it) == 0).for_each(|marks| marks.sort_by_key(|it| class(*it)));
    all
}

/// NFC.
pub(super) fn composed(text: impl Iterator<Item = char>) -> String {
    let (mut all, mut starter) = (Vec::<char>::new(), None);
    for next in decomposed(text) {
        // A mark reaches the last starter only past marks of a lower class.
        let reaches = |at: &usize| *at + 1 == all.len() || class(all[all.len() - 1]) < class(next);
        match starter.filter(reaches).and_then(|at| Some((at, compose(all[at], next)?))) {
            Some((at, both)) => all[at] = both,
            None => {
                starter = if class(next) == 0 { Some(all.len()) } else { starter };
                all.push(next);
            }
        }
    }
    all.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    fn agrees(text: &str) {
        assert!(decomposed(text.chars()).into_iter().eq(text.nfd()), "{text:?}");
        assert!(composed(text.chars()).chars().eq(text.nfc()), "{text:?}");
    }

    #[test]
    fn each_character_agrees_with_the_crate() {
        agrees(&String::from_iter('\0'..'\u{30000}'));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn letters_and_marks_in_any_order_agree_with_the_crate(
            text in "[aeoAsαω\u{1100}\u{1161}\u{11a8}가ậᾂ\u{212b}\u{300}\u{301}\u{302}\u{307}\u{313}\u{31b}\u{323}\u{327}\u{344}\u{345}\u{5b4}\u{9c7}\u{9be}\u{f73}]{0,8}"
        ) {
            agrees(&text);
        }
    }
}
