use scenekeep::Bytes;
use scenekeep_tests::scratch::{Files, document};

use super::fixture::{MIB, exported, loose, noise, pack, plan, prose, reader, unpacked, verify};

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
