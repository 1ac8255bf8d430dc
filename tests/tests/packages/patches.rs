use scenekeep::package::Storage;
use scenekeep::{Bytes, Code, ResourceId};
use scenekeep_tests::scratch::{Files, document, id};

use super::fixture::{MIB, exported, loose, noise, pack, plan, prose, reader, unpacked, verify, versions};

#[test]
fn base_and_patch_both_resolve_by_path_and_by_id() {
    let [old, mut new] = versions();
    let bell = new.remove("bell.sound").unwrap();
    new.insert("chime.sound".into(), bell);
    let base = pack(&old, &[]);
    let reader = reader(&[base.clone(), pack(&new, &[base])]).unwrap();
    let place = |path| reader.stack().get(path).map(|entry| (entry.layer(), entry.storage()));
    assert_eq!(place("data/a.wav"), Some((0, Storage::Stored)));
    assert_eq!(place("data/b.txt"), Some((1, Storage::Delta)));
    assert_eq!(place("data/moved"), Some((1, Storage::Shared)));
    assert_eq!((place("data/gone"), place("bell.sound")), (None, None));
    let by_id = |number| reader.stack().by_id(ResourceId::parse(&id(number)).unwrap()).unwrap();
    assert_eq!(by_id(1).path(), "chime.sound");
    assert_eq!(Vec::from_iter(by_id(2).dependencies()), ["data/a.wav", "data/new.wav"]);
    assert_eq!(reader.stack().providers().len(), 1);
}

#[test]
fn a_patch_refuses_any_base_but_its_own_build() {
    let [old, new] = versions();
    let (base, full) = (pack(&old, &[]), pack(&new, &[]));
    let patch = pack(&new, std::slice::from_ref(&base));
    let back = pack(&old, &[base.clone(), patch.clone()]);
    let code = |packages: &[&Bytes]| {
        reader(&Vec::from_iter(packages.iter().copied().cloned())).err().map(|problem| problem.code)
    };
    assert_eq!(code(&[&patch]), Some(Code::MissingFile));
    for wrong in [&[&full, &patch][..], &[&base, &back], &[&base, &patch, &patch], &[&base, &full]] {
        assert_eq!(code(wrong), Some(Code::Conflict));
    }
    // It is the build that counts, however it was come by.
    assert_eq!(unpacked(&[full, back]), exported(&old));
}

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
    let clips = Vec::from_iter(files.keys().filter(|it| it.starts_with("data/")).take(random.usize(..3)));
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
