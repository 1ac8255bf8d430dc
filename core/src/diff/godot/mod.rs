//! Compares Godot's scenes, resources and settings.
//!
//! `sections` reports each node, resource and other section, `properties` their fields, and `values` goes inside one field.
//! Each reads a file through its `version`, which puts resources and nodes in terms that both files share.

mod properties;
mod sections;
mod values;
mod version;

use super::report::{FieldDiff, ItemDiff, ItemKind, ItemStatus};
use crate::godot::syntax::Dialect;
use crate::merge::godot::file::{File, Flaw};
use crate::problem::{Code, Problem};
use crate::text::{Encoding, decode};

/// An error is what is wrong with each version.
pub(super) fn compare(
    files: [Option<&[u8]>; 2],
    dialect: Dialect,
) -> Result<Vec<ItemDiff>, [Option<Problem>; 2]> {
    let texts = files.map(|file| decode(file.unwrap_or_default()).replace("\r\n", "\n") + "\n");
    let parsed = match texts.each_ref().map(|text| File::parse(text, dialect)) {
        [Ok(old), Ok(new)] => [old, new],
        parsed => return Err(parsed.map(Result::err)),
    };
    let mut changes = sections::compare(&parsed[0], &parsed[1]);
    if let [Some(old), Some(new)] = files.map(|file| file.map(encoding))
        && old != new
    {
        let fields = vec![FieldDiff::new("(encoding)", [old, new].map(|name| Some(name.into())))];
        changes.insert(0, ItemDiff { fields, ..ItemDiff::new(ItemStatus::Changed, ItemKind::File, "") });
    }
    // The same sections in another order may not load.
    if changes.is_empty() && parsed[0].flaws.len() != parsed[1].flaws.len() {
        let problem = |(Flaw::Fatal(message) | Flaw::Node(message)): &Flaw| {
            Problem::error(Code::Malformed, message, "")
        };
        return Err(parsed.each_ref().map(|file| file.flaws.first().map(problem)));
    }
    Ok(changes)
}

/// Godot reads only plain UTF-8, so to save a file in another way changes it.
fn encoding(bytes: &[u8]) -> &'static str {
    match Encoding::sniff(bytes).0 {
        Encoding::Utf8 if str::from_utf8(bytes).is_ok() => "UTF-8",
        Encoding::Utf8 => "not Unicode",
        Encoding::Utf8WithBom => "UTF-8 with a byte order mark",
        Encoding::Utf16Le | Encoding::Utf16Be => "UTF-16",
    }
}
