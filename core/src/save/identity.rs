//! Telling whether two files are versions of one document.

use crate::json::Value;
use crate::reference::ResourceId;

/// A document's `id` of any type, as JSON in lower case.
pub(crate) fn id_of(document: Value<'_>) -> Option<String> {
    document.field("id").map(|id| id.compact().to_ascii_lowercase())
}

/// Whether damaged JSON could be the document whose [`id_of`] is `id`: it has that id, or shows none.
pub(crate) fn may_have_id(damaged: &[u8], id: &str) -> bool {
    let text = String::from_utf8_lossy(damaged).replace('\0', "").to_ascii_lowercase();
    let first = text
        .split_once("\"id\"")
        .and_then(|(_, rest)| rest.split('"').nth(1).filter(|_| rest.matches('"').count() > 1));
    first.is_none() || text.contains(id) || first.is_some_and(|shown| ResourceId::parse(shown).is_none())
}
