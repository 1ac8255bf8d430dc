use scenekeep::Bytes;
use scenekeep::package::Settings;
use scenekeep_tests::scratch::{Files, Scratch, document, repository};

use super::fixture::{
    MIB, exported, inputs, loose, noise, pack, pack_with, plan, prose, reader, unpacked, verify,
};

fn mutate(files: &mut Files, random: &mut fastrand::Rng) {
    let name = |random: &mut fastrand::Rng| format!("data/{}", random.u8(..8));
    let (path, other, seed) = (name(random), name(random), random.u64(..4));
    match (random.u8(..6), files.get(&path).cloned()) {
        (0, _) => _ = files.remove(&path),
        (1, Some(bytes)) => _ = files.insert(other, bytes),
        (2 | 3, Some(mut bytes)) => {
            let start = random.usize(..=bytes.len());
            bytes
                .splice(start..bytes.len().min(start + random.usize(..300)), noise(seed, random.usize(..40)));
            files.insert(path, bytes);
        }
        (4, _) => _ = files.insert(path, noise(seed, random.usize(..3) * 200)),
        _ => _ = files.insert(path, prose(seed, random.usize(..4000))),
    }
    let clips = Vec::from_iter(files.keys().filter(|path| path.starts_with("data/")).take(random.usize(..3)));
    let sound = document("sound", random.u32(1..3), &format!(r#""clips": {clips:?}"#));
    files.insert("a.sound".into(), sound.into());
}

#[test]
fn base_plus_patches_equals_the_full_build() {
    for seed in 0..12 {
        let (mut random, mut packages) = (fastrand::Rng::with_seed(seed), Vec::new());
        let mut files =
            Files::from([("export.json".into(), plan(r#""roots": ["a.sound"], "files": ["data/*"]"#))]);
        for _ in 0..6 {
            (0..random.u8(1..6)).for_each(|_| mutate(&mut files, &mut random));
            packages.push(pack(&files, &packages));
            assert_eq!((verify(&packages), unpacked(&packages)), (vec![], exported(&files)), "seed {seed}");
            let build = |packages: &[Bytes]| reader(packages).unwrap().stack().top().build();
            assert_eq!(build(&packages), build(&[pack(&files, &[])]));
        }
    }
}

#[test]
fn small_changes_to_a_large_file_give_small_patches_that_are_read_in_parts() {
    let mut bytes = noise(1, 13 * MIB);
    let mut packages = vec![pack(&loose([("large", bytes.clone())]), &[])];
    for (cut, added) in [(100..MIB, 7), (9 * MIB..9 * MIB, 500)] {
        bytes.splice(cut, noise(2, added));
        packages.push(pack(&loose([("large", bytes.clone())]), &packages));
        assert!(packages.last().unwrap().len() < 4096, "{}", packages.last().unwrap().len());
        assert_eq!(version(packages.last().unwrap()), 1);
    }
    let reader = reader(&packages).unwrap();
    assert!(reader.read("data/large").unwrap() == bytes && unpacked(&packages)["data/large"] == bytes);
    for start in [0, 4 * MIB - 3, 9 * MIB, bytes.len() - 9] {
        assert_eq!(
            reader.read_part("data/large", start as u64..start as u64 + 9).unwrap(),
            bytes[start..][..9]
        );
    }
}

fn version(package: &[u8]) -> u8 {
    package[8]
}

#[test]
fn content_is_found_wherever_it_has_moved_through_several_patches() {
    let mut bytes = noise(1, 13 * MIB);
    let mut packages = vec![pack(&loose([("large", bytes.clone())]), &[])];
    let rotated = [&bytes[10 * MIB + 7..], &bytes[..10 * MIB + 7]].concat();
    let reversed = rotated.chunks(700_001).rev().collect::<Vec<_>>().concat();
    for next in [rotated, reversed] {
        bytes = next;
        packages.push(pack(&loose([("large", bytes.clone())]), &packages));
        let patch = packages.last().unwrap();
        assert!(patch.len() < 8192 && version(patch) == 2, "{}", patch.len());
    }
    let reader = reader(&packages).unwrap();
    assert!(verify(&packages).is_empty() && reader.read("data/large").unwrap() == bytes);
    for start in [0, 4 * MIB - 3, bytes.len() - 9] {
        assert_eq!(
            reader.read_part("data/large", start as u64..start as u64 + 9).unwrap(),
            bytes[start..][..9]
        );
    }
}

/// Two versions of a file that is mostly zeros, in which some noise moves from the end to the start.
fn far_move() -> [Files; 2] {
    let (zeros, moved) = (vec![0; 9 * MIB], noise(1, 24_000));
    [[&zeros[..], &moved], [&moved, &zeros]].map(|parts| loose([("large", parts.concat())]))
}

#[test]
fn the_frozen_patch_with_windows_still_gives_its_project() {
    let sample = |name| {
        Bytes::from(std::fs::read(repository(&format!("testdata/frozen/2/packages/{name}.skpack"))).unwrap())
    };
    let frozen = [sample("base"), sample("patch")];
    assert_eq!((version(&frozen[1]), verify(&frozen)), (2, vec![]));
    assert!(unpacked(&frozen) == exported(&far_move()[1]));
}

#[test]
fn an_add_on_holds_what_its_base_lacks_and_removes_nothing() {
    let game = loose([("kept", noise(1, 900)), ("changed", noise(2, 900)), ("old", noise(3, 900))]);
    let base = pack_with(&game, Settings::default().prefix("/Game/")).unwrap();
    let more = loose([("kept", noise(1, 900)), ("changed", noise(4, 900)), ("copy", noise(1, 900))]);
    let add_on = pack_with(&more, Settings::default().without(inputs(&[base]).remove(0))).unwrap();
    let reader = reader(std::slice::from_ref(&add_on)).unwrap();
    let stack = reader.stack();
    assert_eq!(
        Vec::from_iter(stack.entries().iter().map(|entry| entry.path())),
        ["data/changed", "data/copy"]
    );
    assert_eq!((stack.prefix(), stack.top().removed().count(), verify(&[add_on])), ("/Game/", 0, vec![]));
}

#[test]
fn pack_counts_what_is_removed_and_what_is_left_out() {
    let scratch = Scratch::with(loose([("a", vec![1]), ("b", vec![2]), ("c", vec![3])]));
    scratch.json("pack export.json 1.skpack");
    std::fs::remove_file(scratch.path("data/a")).unwrap();
    scratch.write("data/d", [4]);
    assert!(scratch.run("pack export.json 2.skpack --base 1.skpack").contains(" It removes 1 file."));
    assert!(
        scratch
            .run("pack export.json more.skpack --without 1.skpack")
            .contains(" It leaves out 2 files of its base.")
    );
    assert_eq!(
        scratch.json("pack export.json none.skpack --without 1.skpack --without 2.skpack")["files"],
        0
    );
    let problems = scratch.problems("pack export.json 3.skpack --base 1.skpack --without 1.skpack");
    assert_eq!(problems, ["error conflict $SCRATCH/1.skpack"]);
    let patch = scratch.json("pack export.json 3.skpack --base more.skpack --without 1.skpack");
    assert_eq!([&patch["files"], &patch["removed"]], [1, 0]);
    assert_eq!(scratch.json("pack export.json 1.skpack --without 1.skpack --overwrite")["ok"], false);
}
