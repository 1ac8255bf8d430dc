//! For hosts that share a cache over Bazel's HTTP protocol: the message at `/ac/KEY`, which names an entry in `/cas/`.
//!
//! It is an `ActionResult` of the Remote Execution API with one output file, in the wire format of Protocol Buffers. Servers
//! check that, and add fields of their own.
//!
//! ```
//! use scenekeep_core::job::Summary;
//! use scenekeep_core::task::action_result;
//!
//! let entry = Summary::of(b"an entry");
//! assert_eq!(action_result::read(&action_result::write(entry)), Some(entry));
//! ```

use crate::hash::Digest;
use crate::job::Summary;

// The numbers of fields in `ActionResult`, in `OutputFile` and in `Digest`.
const OUTPUT_FILES: u64 = 2;
const PATH: u64 = 1;
const DIGEST: u64 = 2;
const HASH: u64 = 1;
const SIZE_BYTES: u64 = 2;

// The wire types.
const VARINT: u64 = 0;
const I64: u64 = 1;
const LEN: u64 = 2;
const I32: u64 = 5;

/// Returns the message that names `entry`.
pub fn write(entry: Summary) -> Vec<u8> {
    let field = |number: u64, content: &[u8]| {
        [&varint(number << 3 | LEN), &varint(content.len() as u64), content].concat()
    };
    let hash = field(HASH, entry.digest.to_string().as_bytes());
    let digest = [hash, varint(SIZE_BYTES << 3 | VARINT), varint(entry.size)].concat();
    field(OUTPUT_FILES, &[field(PATH, b"entry"), field(DIGEST, &digest)].concat())
}

/// Returns the entry that `message` names, if it names one.
pub fn read(message: &[u8]) -> Option<Summary> {
    let digest = find(find(message, OUTPUT_FILES, LEN)?, DIGEST, LEN)?;
    Some(Summary {
        size: take_varint(&mut find(digest, SIZE_BYTES, VARINT)?)?,
        digest: Digest::parse(str::from_utf8(find(digest, HASH, LEN)?).ok()?)?,
    })
}

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn take_varint(rest: &mut &[u8]) -> Option<u64> {
    let length = 1 + rest.iter().take(10).position(|byte| *byte < 0x80)?;
    Some(rest.split_off(..length)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

/// Returns the content of the first field of this number and wire type.
fn find(mut rest: &[u8], number: u64, wire_type: u64) -> Option<&[u8]> {
    loop {
        let tag = take_varint(&mut rest)?;
        let length = match tag & 7 {
            VARINT => 1 + rest.iter().position(|byte| *byte < 0x80)?,
            I64 => 8,
            LEN => usize::try_from(take_varint(&mut rest)?).ok()?,
            I32 => 4,
            _ => return None,
        };
        let content = rest.split_off(..length)?;
        if tag == number << 3 | wire_type {
            return Some(content);
        }
    }
}
