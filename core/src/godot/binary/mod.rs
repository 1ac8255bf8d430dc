//! Scenes and resources in Godot's binary format, which has many suffixes: `.scn`, `.res`, `.mesh`, `.material` and more.
//!
//! The span of a name in a compressed file is one of its content, after decompression.

mod compression;
mod layout;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;

use self::compression::Compression;
use self::layout::{Layout, Text};
use super::literal::{Literal, Quoting};
use super::names::{Found, Names, lfs_problem, not_a_name, reference};
use super::resource::code_reader;
use crate::json::Place;
use crate::limits::{Limit, Limits};
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, Provider, Reads, Role, Scan, Splice, Subject, Uid, unwritable};

const MAGIC: &[u8; 4] = b"RSRC";
/// That of Godot 4.3 and later.
const LATEST_FORMAT: u32 = 6;

pub(super) fn has_magic(head: &[u8]) -> bool {
    // LabVIEW's files start with `RSRC` too, and go on with a line ending.
    head.starts_with(compression::MAGIC)
        || head.strip_prefix(MAGIC).is_some_and(|rest| matches!(rest, [0 | 1, 0, 0, 0 | 1, ..]))
}

/// Why the names in a file can't all be read.
enum Unreadable {
    Damaged,
    Unsupported(&'static str),
    Refused(Problem),
}

impl Unreadable {
    fn problem(self) -> Problem {
        match self {
            Self::Damaged => Problem::error(
                Code::Malformed,
                "this binary resource is damaged or cut short, so Godot can't load it",
                "Restore it from version control.",
            ),
            Self::Unsupported(cause) => Problem::warning(
                Code::Unsupported,
                format!("the names in this file can't be read: {cause}"),
                "If it is one of Godot's resources, save it again in Godot, as `.tres` or `.tscn`.",
            ),
            Self::Refused(problem) => problem,
        }
    }
}

/// A file after decompression. Offsets count from its start.
struct Content<'a> {
    bytes: Cow<'a, [u8]>,
    compression: Option<Compression>,
}

impl<'a> Content<'a> {
    fn new(file: &'a [u8], limits: &Limits) -> Result<Self, Unreadable> {
        if file.starts_with(compression::MAGIC) {
            let (compression, bytes) = compression::decompress(file, limits)?;
            Ok(Self { bytes: bytes.into(), compression: Some(compression) })
        } else if has_magic(file) {
            Ok(Self { bytes: file.into(), compression: None })
        } else {
            Err(Unreadable::Unsupported("it does not start as Godot's binary resources do"))
        }
    }

    fn layout(&self) -> Layout<'_> {
        Layout::new(&self.bytes, if self.compression.is_some() { 0 } else { MAGIC.len() })
    }
}

fn read(layout: &Layout<'_>) -> Vec<Found> {
    fn literal<'a>(string: &Text<'a>) -> Literal<'a> {
        Literal::new(string.text, string.start, Quoting::Raw)
    }
    let mut names = Names::default();
    if let Some((uid, range)) = layout.uid.clone() {
        names.note(Finding::Uid(uid), Some(range));
    }
    for (path, uid) in &layout.external {
        names.file_with_uid(&literal(path), uid.clone(), Role::File);
    }
    for property in &layout.properties {
        match code_reader(property.class, property.name) {
            Some(reader) => names.embedded(&literal(&property.string), reader),
            None => names.mentions(&literal(&property.string)),
        }
    }
    names.finish()
}

/// Reports a file whose layout is not known, and whatever in it looks like a path.
fn report_unreadable(cause: Unreadable, bytes: &[u8], scan: &mut Scan<'_>) {
    scan.problem_in_bytes(cause.problem());
    for start in memmem::find_iter(bytes, "res://") {
        let length = bytes[start..].iter().take(1024).take_while(|byte| **byte >= b' ').count();
        let path = str::from_utf8(&bytes[start..start + length]).unwrap_or_default();
        if let Some(reference) = reference(path, Role::Mention, Base::Root) {
            scan.file_in_bytes(reference, Place::default());
        }
    }
}

pub(super) struct BinaryResource;

impl Provider for BinaryResource {
    fn subjects(&self) -> Vec<Subject> {
        Vec::new()
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        if let Some(problem) = lfs_problem(bytes) {
            return scan.problem_in_bytes(problem);
        }
        let content = match Content::new(bytes, scan.limits) {
            Ok(content) => content,
            Err(cause) => return report_unreadable(cause, bytes, scan),
        };
        let layout = content.layout();
        if !layout.is_whole {
            let cause = match layout.version {
                (1 | 2, _) => Unreadable::Unsupported("Godot 2 or 1 saved it"),
                (_, format) if format > LATEST_FORMAT => Unreadable::Unsupported("a later Godot saved it"),
                _ => Unreadable::Damaged,
            };
            report_unreadable(cause, &content.bytes, scan);
            return scan.placed.extend(layout.uid.map(|(uid, _)| (Finding::Uid(uid), Place::default())));
        }
        for found in read(&layout) {
            let place = Place { span: found.range.clone(), ..Place::default() };
            found.report(place, scan);
        }
    }

    fn encode_names(&self, bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
        // The scan has held the file to the project's own limit.
        let limits = Limits::DEFAULT.with(Limit::DecodedBytes, u64::MAX);
        let content = Content::new(bytes, &limits).map_err(Unreadable::problem)?;
        let splices = splices(&content, names)?;
        let Some(compression) = content.compression else { return Ok(splices) };

        let (mut new, mut done) = (Vec::with_capacity(content.bytes.len()), 0);
        let first_name = names.first().map_or("", |(_, name)| name);
        for Splice { range, bytes } in splices {
            new.extend_from_slice(
                content.bytes.get(done..range.start).ok_or_else(|| not_a_name(first_name))?,
            );
            new.extend(bytes);
            done = range.end;
        }
        new.extend_from_slice(&content.bytes[done..]);
        let refusal =
            |error: std::io::Error| unwritable(first_name, &error.to_string(), "Move the file in Godot.");
        Ok(vec![Splice { range: 0..bytes.len(), bytes: compression.compress(&new).map_err(refusal)? }])
    }
}

/// Returns the splices of the content, in order: the names, the lengths of the strings that hold them, and the offsets that move.
fn splices(content: &Content<'_>, names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
    let layout = content.layout();
    let found = read(&layout);
    let rewritable = found.iter().filter(|found| found.is_rewritable());
    let by_span: FxHashMap<_, _> =
        rewritable.filter_map(|found| Some((found.range.clone()?, found))).collect();
    let strings = layout
        .external
        .iter()
        .map(|(path, _)| path)
        .chain(layout.properties.iter().map(|property| &property.string));
    let mut growth_by_string: BTreeMap<usize, i64> = strings.map(|string| (string.start, 0)).collect();
    let number = |range: Range<usize>, value: u64| {
        let mut bytes = value.to_le_bytes()[..range.len()].to_vec();
        if layout.is_big_endian {
            bytes.reverse();
        }
        Splice { range, bytes }
    };

    let (mut splices, new_names) = (Vec::new(), names.iter().cloned().collect());
    for (span, name) in names {
        let found = by_span.get(span).ok_or_else(|| not_a_name(name))?;
        if found.finding.reference().is_none() {
            splices.push(number(span.clone(), Uid::parse(name).ok_or_else(|| not_a_name(name))?.bits()));
            continue;
        }
        let (range, text) =
            found.edit(span.clone(), &String::from_utf8_lossy(&content.bytes[span.clone()]), &new_names);
        if let Some((_, growth)) = growth_by_string.range_mut(..=range.start).next_back() {
            *growth += text.len() as i64 - range.len() as i64;
        }
        splices.push(Splice { range, bytes: text.into() });
    }

    // How far the bytes after each string move.
    let (mut shifts, mut shift) = (BTreeMap::new(), 0);
    for (start, growth) in growth_by_string.into_iter().filter(|(_, growth)| *growth != 0) {
        let written = content.bytes[start - 4..start].try_into().unwrap_or_default();
        let length =
            if layout.is_big_endian { u32::from_be_bytes(written) } else { u32::from_le_bytes(written) };
        splices.push(number(start - 4..start, u64::from(length).wrapping_add_signed(growth)));
        shift += growth;
        shifts.insert(start as u64, shift);
    }
    for (at, offset) in &layout.offsets {
        if let Some((_, shift)) = shifts.range(..offset).next_back() {
            splices.push(number(*at..at + 8, offset.wrapping_add_signed(*shift)));
        }
    }
    splices.sort_by_key(|splice| splice.range.start);
    Ok(splices)
}
