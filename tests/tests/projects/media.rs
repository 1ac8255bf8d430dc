//! Empty and cut-short images and sounds.

use scenekeep::import::{Importer, Source, TextureImporter};
use scenekeep::job::MemoryHost;
use scenekeep::{Code, HostPath, Options, export};
use scenekeep_tests::scratch::{Files, Scratch, corpus, document, files_of, repository};

const PLAN: &str = r#"{"format": "scenekeep.export", "version": 1, "files": ["media"]}"#;

fn samples() -> Files {
    let mut samples = files_of(&repository("testdata/media"));
    samples.remove("make");
    let png = Source::new("noise.png".parse().unwrap(), samples["noise.png"].clone());
    samples.insert("noise.ktx2".into(), TextureImporter.import(&png).unwrap().bytes.into());
    samples
}

fn is_refused(name: &str, bytes: &[u8]) -> bool {
    let files =
        [("/p/plan.json".to_owned(), PLAN.as_bytes().to_vec()), (format!("/p/media/{name}"), bytes.to_vec())];
    let report = export::check(HostPath::new("/p/plan.json"), Options::default())
        .run(&mut MemoryHost::from_iter(files));
    assert!(report.problems.iter().all(|problem| problem.code == Code::Malformed), "{:?}", report.problems);
    !report.is_ok()
}

#[test]
fn each_format_passes_whole_or_with_bytes_after_it_and_fails_cut_short() {
    let samples = samples();
    assert_eq!(samples.len(), 14);
    for (name, bytes) in samples {
        for extra in [0, 1, 128, 100_000] {
            assert!(!is_refused(&name, &[bytes.clone(), vec![b'x'; extra]].concat()), "{name} + {extra}");
        }
        for kept in [0, 30, 200, bytes.len() / 2, bytes.len() - 40] {
            assert!(is_refused(&name, &bytes[..kept]), "{name}: {kept} of {}", bytes.len());
        }
    }
}

#[test]
fn a_thumbnails_end_is_not_the_pictures() {
    let jpeg = &samples()["noise.jpg"];
    let with_thumbnail = [&jpeg[..2], b"\xff\xe1\x00\x06\xff\xd8\xff\xd9", &jpeg[2..]].concat();
    assert!(!is_refused("a.jpg", &[&with_thumbnail[..], b"video"].concat()));
    assert!(is_refused("a.jpg", &with_thumbnail[..1000]));
}

#[test]
fn streamed_sizes_and_unknown_content_are_not_judged() {
    let samples = samples();
    for placeholder in [0, 0x7fff_f000, u32::MAX] {
        let mut wav = samples["noise.wav"].clone();
        for offset in [4, 40] {
            wav[offset..offset + 4].copy_from_slice(&placeholder.to_le_bytes());
        }
        assert!(!is_refused("a.wav", &wav), "{placeholder}");
    }
    let mut flac = samples["noise.flac"].clone();
    flac[22..26].fill(0);
    assert!(!is_refused("a.flac", &flac));
    for name in ["a.png", "a.tga", "a.wav"] {
        assert!(!is_refused(name, b"encrypted by the engine's own tool"), "{name}");
    }
    assert!(!is_refused("a.png", &samples["noise.jpg"]));
    assert!(!is_refused("a.dat", b"") && !is_refused("a.dat", &samples["noise.png"][..200]));
}

#[test]
fn broken_media_stops_an_export_and_a_pack_and_a_check_finds_it_in_unused_documents_too() {
    let material = document("material", 1, r#""textures": {"baseColor": "a.png"}"#);
    let scratch =
        Scratch::with([("p/a.material", material.as_bytes()), ("p/a.png", &samples()["noise.png"][..2000])]);
    for line in ["check p", "check p/a.material", "export p/a.material out", "pack p/a.material a.skpack"] {
        assert_eq!(scratch.problems(line), ["error malformed a.png"], "{line}");
    }
    assert_eq!(scratch.names(""), ["p"]);
}

#[test]
#[ignore = "needs the corpus"]
fn no_real_file_is_refused_until_it_is_cut() {
    let suffixes = [".png", ".jpg", ".bmp", ".webp", ".wav", ".tga"];
    let mut files = files_of(&corpus(""));
    files.retain(|path, _| suffixes.iter().any(|suffix| path.to_lowercase().ends_with(suffix)));
    assert!(files.len() > 90);
    for (path, bytes) in files {
        let name = path.rsplit('/').next().unwrap();
        assert!(!is_refused(name, &bytes), "{path}");
        // Run-length data has no size that the header tells.
        assert!(name.ends_with(".tga") || is_refused(name, &bytes[..bytes.len() / 2]), "{path}");
    }
}

#[test]
fn no_field_of_a_header_makes_the_check_overflow() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, bytes) in samples() {
        for _ in 0..100 {
            let mut changed = bytes.clone();
            for _ in 0..4 {
                let start = random.usize(4..150);
                changed[start..start + random.usize(1..9)]
                    .fill(random.choice([0, 0x7f, 0x80, 0xff]).unwrap());
            }
            changed.truncate(random.usize(..2 * bytes.len()));
            assert!(is_refused(&name, &changed) || !changed.is_empty());
        }
    }
}
