//! Godot's table of uids, `.godot/uid_cache.bin`. The editor goes by it before it has scanned the project, so with the old paths
//! its next start would fail to load the autoloads.

use super::move_save::Contents;
use crate::graph::{Finder, GODOT_PROJECT, Graph, Places, read_whole};
use crate::hash::Digest;
use crate::job::{EntryKind, Io, Part};
use crate::path::ProjectPath;
use crate::reference::RES;

const CACHE: &str = ".godot/uid_cache.bin";

/// Returns the new content of each table in which a path changes. One that can't be read is left for Godot to make again.
pub(super) async fn uid_caches(io: &Io, graph: &Graph, finder: &mut Finder, places: Places<'_>) -> Contents {
    let stays = |folder: &&ProjectPath| places(&folder.child(GODOT_PROJECT)).folder() == **folder;
    let folders = Vec::from_iter(graph.godot_projects().map(|project| &project.folder).filter(stays));
    let caches = Vec::from_iter(folders.iter().map(|folder| folder.child(CACHE)));
    let (kinds, mut contents) = (finder.kinds(io, &caches).await, Contents::new());
    for ((folder, cache), kind) in folders.into_iter().zip(caches).zip(kinds) {
        if kind != Ok(Some(EntryKind::File))
            || finder.link_target(&cache).is_some()
            || places(&cache) != cache
        {
            continue;
        }
        let Ok(old) = read_whole(io, graph.root.folder().at(&cache), graph.root.limits()).await else {
            continue;
        };
        let new_path = |path: &str| {
            let file = folder.join(path.strip_prefix(RES)?).ok()?;
            Some(format!("{RES}{}", places(&file).below(folder)?))
        };
        if let Some(new) = with_paths(&old, new_path).filter(|new| *new != old) {
            contents.insert(cache, (Digest::of(&old), vec![Part::Bytes(new.into())]));
        }
    }
    contents
}

/// The table is a 32-bit count, and for each file a 64-bit uid, a 32-bit length and its path.
fn with_paths(table: &[u8], new_path: impl Fn(&str) -> Option<String>) -> Option<Vec<u8>> {
    let (count, mut rest) = table.split_first_chunk::<4>()?;
    let mut new = count.to_vec();
    for _ in 0..u32::from_le_bytes(*count) {
        let (uid, entry) = rest.split_first_chunk::<8>()?;
        let (length, entry) = entry.split_first_chunk::<4>()?;
        let old;
        (old, rest) = entry.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let path = str::from_utf8(old).ok().and_then(&new_path).map_or(old.to_vec(), String::into_bytes);
        new.extend([&uid[..], &u32::try_from(path.len()).ok()?.to_le_bytes(), &path].concat());
    }
    rest.is_empty().then_some(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_rewritten_only_if_it_is_whole() {
        let (table, renamed) = (b"\x01\0\0\0uid uid \x01\0\0\0a", |path: &str| Some(path.repeat(2)));
        assert_eq!(with_paths(table, renamed).unwrap(), b"\x01\0\0\0uid uid \x02\0\0\0aa");
        assert!((0..table.len()).all(|length| with_paths(&table[..length], renamed).is_none()));
        assert_eq!(with_paths(&[0xff; 32], renamed), None);
    }
}
