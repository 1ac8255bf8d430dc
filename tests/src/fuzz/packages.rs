//! Packages. Their checksums are put right first, from the specification in `core/src/package/format.rs` alone,
//! so that a change gets past them.

use scenekeep_core::hash::Hasher;
use scenekeep_core::job::MemoryHost;
use scenekeep_core::package;
use scenekeep_core::package::{PackageInput, Reader};
use scenekeep_core::{Bytes, Code, Digest, Limit, Limits, Options, Problem};

use super::{MOMENT, assert_explained, at};

/// The size of a package's footer.
pub const FOOTER: usize = 136;
const BASE: &[u8] = include_bytes!("../../../testdata/frozen/1/packages/base.skpack");
const DESCRIPTOR: &str =
    r#"{"format": "scenekeep.project", "version": 1, "name": "Fuzz", "limits": {"totalBytes": 16000000}}"#;

fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..width)?.iter().rev().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
}

fn put(bytes: &mut [u8], at: usize, field: &[u8]) {
    bytes[at..][..field.len()].copy_from_slice(field);
}

/// Writes the checksum of `range` at `at`.
fn seal(bytes: &mut [u8], range: std::ops::Range<usize>, at: usize) -> Option<()> {
    let crc = crc32fast::hash(bytes.get(range)?);
    bytes.get_mut(at..)?.get_mut(..4).map(|field| field.copy_from_slice(&crc.to_le_bytes()))
}

/// Where the footer and each table start, and how many rows each table has.
fn layout(bytes: &[u8]) -> Option<(usize, [usize; 6], [usize; 6])> {
    let footer = bytes.len().checked_sub(FOOTER)?;
    let (mut starts, mut counts, mut start) = ([0; 6], [0; 6], number(bytes, footer + 8, 8)?);
    for (table, width) in [60, 16, 4, 20, 4, 1].into_iter().enumerate() {
        (starts[table], counts[table]) = (start, number(bytes, footer + 40 + 4 * table, 4)?);
        start = start.checked_add(counts[table] * width).filter(|end| *end <= footer)?;
    }
    Some((footer, starts, counts))
}

fn rules(bytes: &[u8]) -> Option<&[u8]> {
    let (_, starts, counts) = layout(bytes)?;
    let end = |name: usize| number(bytes, starts[4] + 4 * name, 4);
    bytes[starts[5]..].get(end(counts[0])?..end(counts[0] + 1)?).filter(|rules| !rules.is_empty())
}

/// The package, after the frozen base if it is a patch.
fn stacked(bytes: &[u8]) -> Vec<Bytes> {
    let is_patch = bytes.last_chunk::<40>().is_some_and(|end| end[..32] != [0; 32]);
    is_patch.then_some(BASE).into_iter().chain([bytes]).map(Bytes::copy_from_slice).collect()
}

fn open(packages: &[Bytes]) -> Result<Reader, Problem> {
    let mut reader =
        Reader::new("base", packages[0].clone(), Limits::default().with(Limit::DecodedBytes, 16_000_000))?;
    packages[1..].iter().try_for_each(|patch| reader.add_patch("patch", patch.clone()))?;
    Ok(reader)
}

fn try_reseal(bytes: &mut [u8]) -> Option<()> {
    seal(bytes, 0..12, 12)?;
    let footer = bytes.len().checked_sub(FOOTER)?;
    seal(bytes, footer..footer + 132, footer + 132)?;
    let (_, starts, counts) = layout(bytes)?;
    for row in (0..counts[1]).map(|row| starts[1] + 16 * row) {
        let start = number(bytes, row, 8)?;
        seal(bytes, start..start.saturating_add(number(bytes, row + 8, 4)?), row + 12);
    }
    seal(bytes, starts[0]..footer, footer + 128)?;
    seal(bytes, footer..footer + 132, footer + 132)?;

    let (reader, mut hasher) = (open(&stacked(bytes)).ok()?, Hasher::default());
    let mut field = |bytes: &[u8]| hasher.update(&[&(bytes.len() as u32).to_le_bytes(), bytes].concat());
    field(reader.stack().prefix().as_bytes());
    field(rules(bytes).or(rules(BASE))?);
    let mut census = [0u64; 3];
    for entry in reader.stack().entries() {
        let id = entry.id().and_then(|id| u128::from_str_radix(&id.to_string().replace('-', ""), 16).ok());
        field(entry.path().as_bytes());
        field(entry.kind().as_bytes());
        field(id.map(u128::to_be_bytes).as_slice().as_flattened());
        field(&entry.size().to_le_bytes());
        field(&entry.digest().0);
        entry.dependencies().chain([""]).for_each(|path| field(path.as_bytes()));
        if entry.path() != scenekeep_core::graph::MANIFEST_NAME {
            census = [census[0] + 1, census[1].max(entry.size()), census[2].saturating_add(entry.size())];
        }
    }
    put(bytes, footer + 16, census.map(u64::to_le_bytes).as_flattened());
    put(bytes, footer + 64, &hasher.finish().0);
    seal(bytes, footer..footer + 132, footer + 132)
}

/// The package with every CRC, its totals and its build put right, as far as that can be done.
pub fn reseal(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    try_reseal(&mut bytes);
    bytes
}

/// A read gives what the index promised or a refusal; what `verify` passes can all be read; and `unpack` writes its
/// destination whole or nothing at all.
pub fn with_bytes(bytes: &[u8]) {
    let packages = stacked(&reseal(bytes));
    let inputs = || Vec::from_iter(packages.iter().map(|it| PackageInput::Bytes(at("a.skpack"), it.clone())));
    let mut host = MemoryHost::from_iter([("/project/scenekeep.json", DESCRIPTOR)]);
    let report = scenekeep_core::check::verify_packages(inputs(), Options::default()).run(&mut host);
    assert_explained(&report.problems);
    _ = package::list(inputs().split_off(packages.len() - 1), Options::default()).run(&mut host);
    let unpacked = package::unpack(inputs(), at("out"), Options::default(), MOMENT.entropy).run(&mut host);
    let written = unpacked.as_ref().map_or(0, |stack| stack.entries().len());
    assert_eq!((host.files("/").count(), host.files("/project/out").count()), (1 + written, written));
    assert!(unpacked.is_ok() || !report.is_ok());

    let Ok(reader) = open(&packages) else { return assert!(!report.is_ok()) };
    reader.stack().providers();
    for entry in reader.stack().entries() {
        _ = (entry.stored_size(), entry.id().map(|id| reader.stack().by_id(id)));
        let part = entry.reading_part(entry.size() / 2..u64::MAX).and_then(|it| reader.fetch(&it));
        match entry.reading().and_then(|it| reader.fetch(&it)) {
            Ok(whole) => {
                assert_eq!((whole.len() as u64, Digest::of(&whole)), (entry.size(), entry.digest()));
                assert!(part.map_or(!report.is_ok(), |part| part == whole[whole.len() / 2..]));
            }
            Err(problem) => assert!(
                problem.code == Code::LimitExceeded || problem.code == Code::Corrupt && !report.is_ok()
            ),
        }
    }
}
