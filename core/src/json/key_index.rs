//! Finds a member of a large parsed object without reading the others.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxBuildHasher;

/// An object of up to this many members is searched from its start.
pub(super) const FEW_MEMBERS: usize = 32;

/// Building the index costs about as much as this many searches, so an object that is seldom asked never gets one.
const SEARCHES_BEFORE_INDEXING: u32 = 8;

#[derive(Default)]
pub(super) struct KeyIndex {
    searches: AtomicU32,
    /// The hash of each key and its member's index, sorted.
    hashes: OnceLock<Box<[(u32, u32)]>>,
}

fn hash(key: &str) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

impl KeyIndex {
    /// Counts a search, and returns whether the object is now searched often enough to use the index.
    pub fn is_worth_using(&self) -> bool {
        self.hashes.get().is_some()
            || self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_BEFORE_INDEXING
    }

    /// The members whose keys hash as `key` does. `keys` are all the object's, and are read only the first time.
    pub fn candidates<'a>(
        &self,
        key: &str,
        keys: impl Iterator<Item = Cow<'a, str>>,
    ) -> impl Iterator<Item = usize> {
        let hashes = self.hashes.get_or_init(|| {
            let mut hashes: Box<[_]> = keys.map(|name| hash(&name)).zip(0..).collect();
            hashes.sort_unstable();
            hashes
        });
        let wanted = hash(key);
        let first = hashes.partition_point(|(found, _)| *found < wanted);
        hashes[first..].iter().take_while(move |(found, _)| *found == wanted).map(|(_, at)| *at as usize)
    }
}
