//! The targets for what a cache, or its server, sends.

use scenekeep_core::task::{action_result, is_entry_for};
use scenekeep_core::{Bytes, Digest};

/// The bytes get a right key and checksum, so that the parser goes past those. The entry fits no other key.
pub(super) fn entry(bytes: &[u8]) {
    let (key, other) = (Digest([1; 32]), Digest([2; 32]));
    assert!(!is_entry_for(key, &Bytes::copy_from_slice(bytes)));
    let checked = [&key.0, bytes].concat();
    let entry = Bytes::from([&Digest::of(&checked).0, &checked[..]].concat());
    assert!(!is_entry_for(other, &entry));
    if is_entry_for(key, &entry) {
        assert!(!is_entry_for(key, &entry.slice(..entry.len() - 1)));
    }
}

/// Whatever is read can be written and read again.
pub(super) fn action_result(bytes: &[u8]) {
    if let Some(entry) = action_result::read(bytes) {
        assert_eq!(action_result::read(&action_result::write(entry)), Some(entry));
    }
}
