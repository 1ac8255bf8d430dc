use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Whether `text` starts at the top of a disk on some system.
pub(crate) fn is_absolute(text: &str) -> bool {
    match text.as_bytes() {
        [b'/', ..] => true,
        [drive, b':', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

/// Whether `name` ends in `suffix`, in any case.
pub(crate) fn has_suffix(name: &str, suffix: &str) -> bool {
    let start = name.len().checked_sub(suffix.len());
    start.is_some_and(|start| name.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes()))
}

/// `text` in Unicode's composed form (NFC).
pub(crate) fn normalized(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// A key that is equal for two names which Windows or macOS would take for one file.
///
/// ```
/// use scenekeep_core::path::fold;
///
/// assert_eq!(fold("HÖHE.png"), fold("ho\u{308}he.PNG"));
/// ```
pub fn fold(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        // Through upper case, so that letters with two lower-case forms (σ and ς) meet.
        text.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// Why some system can't hold a file or folder called `name`, or `None` if all can.
pub(crate) fn unportable(name: &str) -> Option<String> {
    if let Some(bad) = name.chars().find(|c| *c < ' ' || r#"<>:"\|?*"#.contains(*c)) {
        return Some(format!("Windows does not allow {bad:?} in a name"));
    }
    if name.contains(char::REPLACEMENT_CHARACTER) {
        return Some("it is not valid Unicode".into());
    }
    if name.ends_with(['.', ' ']) {
        return Some("Windows drops a dot or space at the end of a name".into());
    }
    if name.len() > 255 {
        return Some(format!("it is {} bytes long, and most disks allow 255", name.len()));
    }
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ');
    if stem.len() > 7 {
        return None;
    }
    let stem = stem.to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    let device = matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|digit| digit.chars().count() == 1 && "123456789¹²³".contains(digit));
    device.then(|| format!("Windows keeps the name {stem} for a device"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_windows_cannot_hold_are_refused() {
        for name in
            ["aux.png", "NUL", "com1.tar.gz", "LPT²", "con .txt", "a:b", "why?", "dot.", "gap ", "a\tb"]
        {
            assert!(unportable(name).is_some(), "{name}");
        }
        assert!(unportable(&"é".repeat(128)).is_some());
    }

    #[test]
    fn ordinary_names_pass() {
        for name in
            ["auxiliary.png", "com10", "com", "old brick.png", "höhe.png", "10%.bin", ".gitignore", "#1"]
        {
            assert_eq!(unportable(name), None, "{name}");
        }
    }

    #[test]
    fn both_sigmas_fold_together() {
        assert_eq!(fold("ΟΔΟΣ"), fold("οδος"));
    }
}
