//! The fuzz targets, on their seeds, on what the fuzzer has found, and on seeded alterations of both.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use scenekeep_tests::fuzz::TARGETS;
use scenekeep_tests::scratch::repository;

/// Larger seeds take too long in a debug build.
const LARGEST: usize = 16 << 10;

#[test]
fn every_target_holds_for_its_seeds_and_findings() {
    for target in TARGETS {
        let seeds = target.seeds(&repository("testdata"));
        assert!(!seeds.is_empty(), "{} has no seed in testdata", target.name);
        seeds.iter().for_each(|seed| (target.run)(seed));
    }
}

#[test]
fn every_target_holds_for_altered_seeds() {
    for target in TARGETS {
        let mut seeds = target.seeds(&repository("testdata"));
        seeds.retain(|seed| seed.len() <= LARGEST);
        if seeds.is_empty() {
            continue;
        }
        let config = ProptestConfig {
            cases: 96,
            rng_seed: RngSeed::Fixed(6),
            failure_persistence: None,
            ..Default::default()
        };
        let changes = prop::collection::vec((0..6u8, any::<(Index, Index, u8)>()), 1..4);
        let outcome = TestRunner::new(config).run(&(any::<Index>(), changes), |(seed, changes)| {
            let mut bytes = seed.get(&seeds).clone();
            for (kind, (at, from, byte)) in changes {
                let (at, from) = (at.index(bytes.len() + 1), from.index(bytes.len() + 1));
                let next =
                    |wanted: fn(&u8) -> bool| bytes[at..].iter().position(wanted).map(|offset| at + offset);
                // Changing a digit to a digit, or a letter to a letter, gets past the parser.
                match (kind, next(u8::is_ascii_digit), next(u8::is_ascii_lowercase)) {
                    (0, ..) => bytes.truncate(at),
                    (1, ..) => {
                        _ = bytes.splice(
                            at..at,
                            bytes[from..].iter().take(byte.into()).copied().collect::<Vec<_>>(),
                        )
                    }
                    (2 | 3, Some(digit), _) => bytes[digit] = b'0' + byte % 10,
                    (4, _, Some(letter)) => bytes[letter] = b'a' + byte % 26,
                    _ => bytes.get_mut(at).into_iter().for_each(|slot| *slot = byte),
                }
            }
            (target.run)(&bytes);
            Ok(())
        });
        assert_eq!(outcome.err().map(|error| error.to_string()), None, "{}", target.name);
    }
}
