use std::io::Read;

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};

use super::{Finding, check, describe, name_of, renamed, rewritten, scan};

/// Godot saved these. The first holds a value of every type before its path, and the last is big-endian.
const PLAIN: &[u8] = include_bytes!("../../../../testdata/godot/resources/loot.res");
const COMPRESSED: &[u8] = include_bytes!("../../../../testdata/godot/levels/cave.scn");
const OLD_COMPRESSED: &[u8] = include_bytes!("../../../../testdata/godot3/levels/cave.scn");
const OLD_PLAIN: &[u8] = include_bytes!("../../../../testdata/godot3/resources/stone.material");

fn paths(bytes: &[u8]) -> Vec<String> {
    let found = scan("a.res", bytes);
    assert!(!found.iter().any(|(finding, _)| matches!(finding, Finding::Problem(_))), "{found:?}");
    let references = found.iter().filter_map(|(finding, _)| finding.reference());
    references.map(|reference| format!("{:?} {}", reference.role, reference.name)).collect()
}

#[test]
fn the_table_string_properties_and_embedded_scripts_are_read() {
    assert_eq!(paths(PLAIN), ["File res://resources/loot.gd", "Mention res://sounds/coin.wav"]);
    assert_eq!(paths(COMPRESSED)[..2], ["File res://art/cave wall.png", "File res://art/torch.png"]);
    assert_eq!(paths(OLD_COMPRESSED), ["File res://art/stone.png"]);
    assert_eq!(paths(OLD_PLAIN), ["File res://art/stone.png"]);
}

#[test]
fn new_names_and_then_the_old_ones_give_the_old_file() {
    for before in [PLAIN, COMPRESSED, OLD_COMPRESSED, OLD_PLAIN] {
        let replacing = |bytes: &[u8], changes: [(&str, &str); 2]| {
            let replace = |name: String, (old, new): &(&str, &str)| name.replace(old, new);
            rewritten("a.res", bytes, |finding| Some(changes.iter().fold(name_of(finding)?, replace)))
        };
        let after = replacing(before, [("res://", "res://höhe/"), ("res://höhe/art/t", "res://t")]);
        assert_eq!((&after[..12], paths(&after).len()), (&before[..12], paths(before).len()));
        let again = replacing(&after, [("res://t", "res://art/t"), ("höhe/", "")]);
        assert_eq!(scan("a.res", &again), scan("a.res", before));
        assert!(before.starts_with(b"RSCC") || again == before);
    }
}

#[test]
fn a_uid_changes_only_its_eight_bytes() {
    let old = name_of(&scan("a.res", PLAIN)[0].0).unwrap();
    let after = renamed("a.res", PLAIN, &[(&old, "uid://b")]);
    assert_eq!((after.len(), describe(&scan("a.res", &after)[0].0)), (PLAIN.len(), "uid://b".into()));
}

#[test]
fn deflate_and_gzip_keep_their_mode_and_block_size() {
    // Offsets count from the start of the content, so the magic's place is filled by a longer class name.
    let (header, rest) = OLD_PLAIN[4..].split_at(20);
    let content = [header, &20u32.to_be_bytes(), &rest[4..20], &[0; 4], &rest[20..]].concat();
    let (mut deflated, mut gzipped) = (Vec::new(), Vec::new());
    ZlibEncoder::new(&*content, Compression::fast()).read_to_end(&mut deflated).unwrap();
    GzEncoder::new(&*content, Compression::fast()).read_to_end(&mut gzipped).unwrap();
    for (mode, block) in [(1, deflated), (3, gzipped)] {
        let numbers =
            [mode, content.len(), content.len(), block.len(), 0].map(|number| (number as u32).to_le_bytes());
        let before = [b"RSCC", numbers.as_flattened(), &block, b"RSCC"].concat();
        let after = renamed("a.res", &before, &[("res://art/stone.png", "res://art/old/stone.png")]);
        assert_eq!(
            (&after[..12], paths(&after)),
            (&before[..12], vec!["File res://art/old/stone.png".into()])
        );
    }
}

/// A resource with reals of `real` bytes. It has a float, a `Vector3`, a colour and two packed `Vector2`s before `path`.
fn with_reals(real: usize, path: &str) -> Vec<u8> {
    let words = |words: &[usize]| Vec::from_iter(words.iter().flat_map(|word| (*word as u32).to_le_bytes()));
    let string = |text: &str| [&words(&[text.len() + 1]), text.as_bytes(), b"\0"].concat();
    let flags = if real == 8 { 4 } else { 0 };
    let header =
        [b"RSRC".to_vec(), words(&[0, 0, 4, 6, 6]), string("A"), words(&[0, 0, flags]), words(&[0; 13])];
    let mut file = [header.concat(), words(&[1]), string("key"), words(&[0, 1]), string("main")].concat();
    file.extend([words(&[file.len() + 8, 0]), string("A"), words(&[5])].concat());
    for (start, size) in [(&[0, 4][..], real), (&[0, 12], 3 * real), (&[0, 20], 16), (&[0, 37, 2], 4 * real)]
    {
        file.extend([words(start), vec![0xAA; size]].concat());
    }
    [file, words(&[0, 5]), string(path), b"RSRC".to_vec()].concat()
}

#[test]
fn reals_may_have_double_precision() {
    for real in [4, 8] {
        let after = renamed("a.res", &with_reals(real, "res://a.png"), &[("res://a.png", "res://art/a.png")]);
        assert_eq!(after, with_reals(real, "res://art/a.png"));
    }
}

#[test]
fn damage_is_an_error_but_another_version_is_not() {
    for whole in [PLAIN, COMPRESSED] {
        for length in (24..whole.len() - 4).step_by(7) {
            assert_eq!(describe(&scan("a.res", &whole[..length])[0].0), "Error malformed 0", "{length}");
        }
    }
    let mut ancient = OLD_PLAIN[..OLD_PLAIN.len() - 12].to_vec();
    ancient[15] = 2;
    check("a.res", ancient, &["Warning unsupported 0", "Mention res://art/stone.png"]);
    check("a.res", b"RSCC\0\0\0\0\0\x10\0\0\x01\0\0\0", &["Warning unsupported 0"]);
    assert_eq!(
        describe(&scan("a.res", b"version https://git-lfs.github.com/spec/v1\n")[0].0),
        "Warning unsupported 0"
    );
}

#[test]
fn a_size_in_the_header_is_held_to_the_limit() {
    let numbers = [2, 1 << 24, u32::MAX].map(u32::to_le_bytes);
    check("a.res", [b"RSCC", numbers.as_flattened(), &[0; 2048]].concat(), &["Error limit-exceeded 0"]);
}
