use std::io::{Seek, SeekFrom, Write};

use scenekeep::job::MemoryHost;
use scenekeep::package::{Item, Writer};
use scenekeep::{Bytes, Code, Digest, Options};
use scenekeep_core::output::OutputTarget;
use scenekeep_core::package;
use scenekeep_tests::fuzz::packages::{FOOTER, reseal, with_bytes};
use scenekeep_tests::scratch::{Files, Scratch};

use super::fixture::{ENTROPY, MIB, exported, inputs, loose, noise, pack, prose, reader, verify, versions};

fn is_caught(packages: &[Bytes], expected: &Files, what: &str) {
    let problems = verify(packages);
    assert!(
        !problems.is_empty() && problems.iter().all(|problem| problem.code == Code::Corrupt),
        "{what}: {problems:?}"
    );
    let Ok(reader) = reader(packages) else { return };
    for (path, bytes) in expected {
        for end in [bytes.len(), bytes.len() / 2] {
            match reader.read_part(path, 0..end as u64) {
                Ok(read) => assert_eq!(read, bytes[..end], "{what}"),
                Err(problem) => assert_eq!(problem.code, Code::Corrupt, "{what}"),
            }
        }
    }
}

#[test]
fn a_change_to_any_byte_is_caught_and_never_read_as_content() {
    let [old, new] = versions();
    let base = pack(&old, &[]);
    let (whole, expected) = ([base.clone(), pack(&new, &[base])], [exported(&old), exported(&new)]);
    for (layer, depth) in [(0, 1), (0, 2), (1, 2)] {
        let (mut packages, bytes) = (whole[..depth].to_vec(), &whole[layer]);
        for (at, mask) in (0..bytes.len()).flat_map(|at| [0x01, 0x10, 0xff].map(|mask| (at, mask))) {
            packages[layer] = [&bytes[..at], &[bytes[at] ^ mask], &bytes[at + 1..]].concat().into();
            is_caught(&packages, &expected[depth - 1], &format!("byte {at} ^ {mask} of {layer}"));
        }
        for size in 0..bytes.len() {
            packages[layer] = bytes.slice(..size);
            is_caught(&packages, &expected[depth - 1], &format!("{layer} cut to {size}"));
        }
        packages[layer] = [bytes, &[0][..]].concat().into();
        is_caught(&packages, &expected[depth - 1], "a byte added");
    }
}

#[test]
#[ignore = "it takes half a minute"]
fn every_value_of_every_byte_is_caught() {
    let files = Files::from([("a".into(), prose(1, 200)), ("b".into(), noise(1, 5))]);
    let items = files.iter().map(|(path, bytes)| Item::new(path.parse().unwrap(), bytes.clone()));
    let bytes = items.fold(Writer::new(), Writer::with).to_bytes().unwrap();
    for (at, mask) in (0..bytes.len()).flat_map(|at| (1..=255u8).map(move |mask| (at, mask))) {
        let mut changed = bytes.to_vec();
        changed[at] ^= mask;
        is_caught(&[changed.into()], &files, &format!("byte {at} ^ {mask}"));
    }
}

#[test]
fn a_changed_index_with_right_checksums_causes_no_panic_and_no_wrong_bytes() {
    let sample =
        |name| scenekeep_tests::scratch::repository(&format!("testdata/frozen/1/packages/{name}.skpack"));
    for bytes in ["base", "patch"].map(|name| std::fs::read(sample(name)).unwrap()) {
        assert!(reseal(&bytes) == bytes, "the documented checksums are the written ones");
        for (at, value) in (0..bytes.len()).flat_map(|at| [(at, 0xff), (at, bytes[at] ^ 1)]) {
            with_bytes(&[&bytes[..at], &[value], &bytes[at + 1..]].concat());
        }
    }
}

/// A package of `a` and one more file, whose path is changed to `path` after it is written.
fn with_path(path: &str) -> Vec<u8> {
    let stand_in = "z".repeat(path.len());
    let item = |path: &str| Item::new(path.parse().unwrap(), "evil");
    let mut bytes = Writer::new().with(item("+")).with(item(&stand_in)).to_bytes().unwrap().to_vec();
    let at = bytes.windows(path.len()).position(|window| window == stand_in.as_bytes()).unwrap();
    bytes[at..][..path.len()].copy_from_slice(path.as_bytes());
    reseal(&bytes)
}

#[test]
fn no_path_leads_out_of_the_destination() {
    let scratch = Scratch::empty();
    let absolute = scratch.path("evil").to_string_lossy().into_owned();
    let paths = [
        "../evil",
        "a/../../evil",
        r"a\..\..\evil",
        &absolute,
        "C:evil",
        "a/./evil",
        "a//evil",
        "evil/",
        "ev\0il",
    ];
    for path in paths.into_iter().chain(["+/evil", "a/nul", "evil:stream", ".. /evil", ".scenekeep/journal"])
    {
        scratch.write("a.skpack", with_path(path));
        for line in ["unpack a.skpack in/out", "verify a.skpack"] {
            assert_eq!(scratch.problems(line), ["error corrupt $SCRATCH/a.skpack"], "{path}");
        }
        assert_eq!(scratch.names(""), ["a.skpack"]);
    }
    scratch.write("a.skpack", with_path("fine/name"));
    scratch.json("unpack a.skpack out");
    assert_eq!(scratch.read("out/fine/name"), "evil");
}

#[test]
fn a_large_entry_whose_chunks_pass_but_whose_hash_does_not_is_never_written() {
    let mut bytes = pack(&loose([("large", noise(1, 8 * MIB + 9))]), &[]).to_vec();
    bytes[10_000] ^= 1;
    let packages = [Bytes::from(reseal(&bytes))];
    let output = OutputTarget::Stream(Box::new(|_| panic!("wrong bytes were written")));
    let job = package::cat(inputs(&packages), "data/large".into(), output, Options::default(), ENTROPY);
    assert!(job.run(&mut MemoryHost::default()).unwrap_err().has(Code::Corrupt));
    assert!(verify(&packages)[0].message.contains("SHA-256"));
}

/// What the program prints with `--json`, given 160 MiB of memory where the system can say so.
fn capped(scratch: &Scratch, line: &str) -> String {
    let output = scratch.capped_at(160, 120, line).arg("--json").output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_limit_holds_at_its_edge_for_writing_and_reading() {
    let scratch = Scratch::with(loose([("a", prose(1, 9000)), ("b", prose(2, 500)), ("c", vec![])]));
    scratch.json("pack export.json a.skpack");
    let bytes = std::fs::read(scratch.path("a.skpack")).unwrap();
    let footer = bytes.len() - FOOTER;
    let index = footer - u64::from_le_bytes(bytes[footer + 8..][..8].try_into().unwrap()) as usize;
    for (key, edge) in [("files", 3), ("fileBytes", 9000), ("totalBytes", 9500), ("documentBytes", index)] {
        for (value, is_within) in [(edge - 1, false), (edge, true)] {
            let limits = format!(r#""version": 1, "name": "A", "limits": {{"{key}": {value}}}"#);
            scratch.write("scenekeep.json", format!(r#"{{"format": "scenekeep.project", {limits}}}"#));
            let lines = [format!("pack export.json {key}.skpack"), format!("unpack a.skpack {key}")];
            for line in lines.iter().map(String::as_str).chain(["ls a.skpack", "verify a.skpack"]) {
                let printed = capped(&scratch, line);
                let is_refused = printed.contains("limit-exceeded") && printed.contains(&format!("`{key}`"));
                assert!(
                    if is_within { printed.contains(r#""ok":true"#) } else { is_refused },
                    "{line}: {printed}"
                );
            }
        }
    }
    let limited = |most| scenekeep::Limits::default().with(scenekeep::Limit::DecodedBytes, most);
    let read = |most, end| {
        scenekeep::PackageFile::reader(scratch.path("a.skpack"), limited(most))?.read_part("data/a", 0..end)
    };
    assert!(read(9000, u64::MAX).is_ok() && read(8999, 8999).is_ok());
    assert_eq!(read(8999, u64::MAX).unwrap_err().code, Code::LimitExceeded);
}

#[test]
fn a_file_that_is_larger_than_memory_is_packed_patched_and_read() {
    let scratch = Scratch::with(loose([("huge", vec![])]));
    let mut file = std::fs::File::options().write(true).open(scratch.path("data/huge")).unwrap();
    file.set_len(192 << 20).unwrap();
    assert!(capped(&scratch, "pack export.json 1.skpack").contains(r#""ok":true"#));
    file.seek(SeekFrom::Start(100 << 20)).and_then(|_| file.write_all(b"changed")).unwrap();
    for line in ["pack export.json 2.skpack", "verify 2.skpack", "unpack 2.skpack out"] {
        let printed = capped(&scratch, &format!("{line} --base 1.skpack"));
        assert!(printed.contains(r#""ok":true"#), "{printed}");
    }
    let digest = |path| Digest::of(&std::fs::read(scratch.path(path)).unwrap());
    assert_eq!(digest("out/data/huge"), digest("data/huge"));
}

#[test]
fn claims_of_size_are_refused_before_the_memory_is_spent() {
    let scratch = Scratch::empty();
    let honest =
        Writer::new().with(Item::new("a".parse().unwrap(), prose(1, 999))).to_bytes().unwrap().to_vec();
    let footer = honest.len() - FOOTER;
    let record = u64::from_le_bytes(honest[footer + 8..][..8].try_into().unwrap()) as usize;
    for (at, claim, code) in [
        (record + 32, 1u64 << 30, "corrupt"),
        (record + 32, 1 << 50, "limit-exceeded"),
        (record + 32, u64::MAX, "limit-exceeded"),
        (footer + 40, u64::MAX, "corrupt"),
    ] {
        let mut bytes = honest.clone();
        bytes[at..][..8].copy_from_slice(&claim.to_le_bytes());
        scratch.write("a.skpack", reseal(&bytes));
        for line in ["verify a.skpack", "unpack a.skpack out"] {
            let printed = capped(&scratch, line);
            assert!(printed.contains(&format!(r#""code":"{code}""#)), "{claim}: {printed}");
        }
    }
}

#[test]
fn a_small_index_cannot_stand_for_more_names_than_the_limit() {
    let long = "n".repeat(200).parse::<scenekeep::ProjectPath>().unwrap();
    let item = |at: usize| Item::new(at.to_string().parse().unwrap(), "").depends_on(long.clone());
    let bytes = (0..100).map(item).fold(Writer::new(), Writer::with).to_bytes().unwrap();
    for (most, is_within) in [(19_999, false), (20_000, true)] {
        let limits = scenekeep::Limits::default().with(scenekeep::Limit::DocumentBytes, most);
        let stack = package::Stack::new(package::Package::open("a", &bytes, limits).unwrap()).unwrap();
        assert_eq!(
            stack.validate().map_err(|problem| problem.code).err(),
            (!is_within).then_some(Code::LimitExceeded)
        );
        let settings = scenekeep::resources::Settings::default().limits(limits);
        let resources = scenekeep::resources::Resources::with_settings(settings);
        assert_eq!(
            resources.mount_source("/", scenekeep::HostPath::new("/a"), bytes.clone()).is_ok(),
            is_within
        );
    }
}
