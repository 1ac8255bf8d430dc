//! Paths in the strings of a JSON document.

use super::in_string;
use crate::json::Value;
use crate::reference::{Finding, Scan};

/// Reports the paths that may be in the strings of `value`, at any depth.
pub(crate) fn scan_value<'a>(value: Value<'a>, scan: &mut Scan<'a>) {
    value.entries().for_each(|(_, child)| scan_value(child, scan));
    for (range, reference) in value.as_str().iter().flat_map(|text| in_string(text)) {
        scan.note_within(value, range, Finding::Reference(reference));
    }
}
