//! The names that editors, sync clients and file managers leave among a user's files.

use super::has_suffix;

const NAMES: [&str; 10] = [
    "Thumbs.db",
    "ehthumbs.db",
    "ehthumbs_vista.db",
    "desktop.ini",
    "Icon\r",
    "__MACOSX",
    "$RECYCLE.BIN",
    "System Volume Information",
    "@eaDir",
    "scenekeep-cache",
];
const SUFFIXES: [&str; 8] =
    ["~", ".orig", ".rej", ".swp", ".swo", ".blend@", "-autosave.kra", ":Zone.Identifier"];
/// Dropbox and Nextcloud, Dropbox for a clash of case, Syncthing, and Seafile.
const CONFLICT_MARKS: [&str; 4] = ["conflicted copy", "(case conflict", ".sync-conflict-", "(sfconflict "];

/// Whether a file or folder of this name is an editor's backup, a sync client's conflict copy or a file manager's cache.
pub(crate) fn is_junk(name: &str) -> bool {
    let is_blender_backup = name.ends_with(|last: char| last.is_ascii_digit())
        && has_suffix(name.trim_end_matches(|last: char| last.is_ascii_digit()), ".blend");
    let is_emacs_autosave = name.len() > 2 && name.starts_with('#') && name.ends_with('#');
    let is_office_lock = name.starts_with("~$");
    is_blender_backup
        || is_emacs_autosave
        || is_office_lock
        || NAMES.iter().any(|junk| name.eq_ignore_ascii_case(junk))
        || SUFFIXES.iter().any(|suffix| has_suffix(name, suffix))
        || is_conflict_copy(name)
        || is_ldtk_backup(name)
}

/// Whether a folder is one of LDtk's backups: `UUID_2026-01-31_23-59-59`, perhaps with more after it. The paths in its files start
/// from the project's own folder, so they lead nowhere.
pub(crate) fn is_ldtk_backup(name: &str) -> bool {
    const SHAPE: &str = "00000000-0000-0000-0000-000000000000_0000-00-00_00-00-00";
    let fits =
        |(wanted, found): (u8, u8)| if wanted == b'0' { found.is_ascii_hexdigit() } else { found == wanted };
    name.len() >= SHAPE.len() && SHAPE.bytes().zip(name.bytes()).all(fits)
}

fn is_conflict_copy(name: &str) -> bool {
    if !name.as_bytes().windows(8).any(|word| word.eq_ignore_ascii_case(b"conflict")) {
        return false;
    }
    let name = name.to_ascii_lowercase();
    // ownCloud writes `a_conflict-20260101-120000.png`.
    let starts_with_date = |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count() == 8;
    CONFLICT_MARKS.iter().any(|mark| name.contains(mark))
        || name.split("_conflict-").skip(1).any(starts_with_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junk_is_told_from_names_that_only_resemble_it() {
        for name in [
            "a.lua~",
            "#a.lua#",
            "a.lua.ORIG",
            "hero.blend12",
            "~$notes.docx",
            "thumbs.db",
            "5d3c2f10-c640-11ed-8430-2fb0d7a3c6a1_2026-01-31_23-59-59_crash",
            "a (Ann's conflicted copy 2026-01-01).lua",
            "a.sync-conflict-20260101-120000-ABCDEFG.lua",
            "a_conflict-20260101-120000.png",
        ] {
            assert!(is_junk(name), "{name}");
        }
        for name in
            ["hero.blend", "#", "#1.png", "origin.lua", "conflict.world", "war_conflict-2.ogg", "thumbs.png"]
        {
            assert!(!is_junk(name), "{name}");
        }
    }
}
