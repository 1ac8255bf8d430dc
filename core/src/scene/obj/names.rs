//! Names in an OBJ and an MTL.

use crate::gltf::JsonRef;

/// A name as one word that no reader takes for a comment, a continued line or a new statement.
pub(super) fn word(name: &str) -> String {
    let is_safe =
        |letter: char| !letter.is_whitespace() && !letter.is_control() && !matches!(letter, '#' | '\\' | '"');
    name.chars().map(|letter| if is_safe(letter) { letter } else { '_' }).collect()
}

pub(super) fn name_of(item: JsonRef<'_>) -> String {
    item.text("name").unwrap_or_default().into()
}
