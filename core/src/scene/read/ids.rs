//! Readable ids for new entities.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::hash::Entropy;

/// The hexadecimal digits at the end of a random id.
const RANDOM_DIGITS: usize = 8;

pub(super) fn slug(name: &str) -> String {
    let words: Vec<_> =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "node".into() } else { words.join("-").to_lowercase() }
}

/// Hands out the ids of a new document: `lamp`, `lamp-2` and so on.
#[derive(Default)]
pub(super) struct Ids {
    taken: BTreeSet<String>,
    /// The next number to try after each stem.
    counts: FxHashMap<String, usize>,
}

impl Ids {
    pub fn fresh(&mut self, name: &str) -> String {
        let stem = slug(name);
        let count = self.counts.entry(stem.clone()).or_insert(0);
        loop {
            *count += 1;
            let id = if *count == 1 { stem.clone() } else { format!("{stem}-{count}") };
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}

/// An id such as `lamp-3fa91c07`, for an entity that joins a document to which other branches may be adding too.
pub(super) fn random_id(name: &str, entropy: Entropy) -> String {
    let slug = slug(name);
    let is_random =
        |end: &str| end.len() == RANDOM_DIGITS && end.bytes().all(|digit| digit.is_ascii_hexdigit());
    let stem = slug.rsplit_once('-').filter(|(_, end)| is_random(end)).map_or(&*slug, |(stem, _)| stem);
    format!("{stem}-{}", &entropy.name()[..RANDOM_DIGITS])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_of_a_copy_of_a_copy_is_no_longer() {
        let copy = random_id("Park 2", Entropy([1; 16]).derive(0));
        let second = random_id(&copy, Entropy([1; 16]).derive(1));
        assert!(copy.starts_with("park-2-") && second.starts_with("park-2-") && copy != second);
        assert_eq!((copy.len(), second.len()), (15, 15));
    }
}
