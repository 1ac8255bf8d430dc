use std::fs;
use std::io::{Cursor, Read};

use scenekeep_tests::scratch::{Files, Scratch, files_of};

use super::fixture::{MIB, noise, prose};

fn unzipped(bytes: &[u8]) -> Files {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let names: Vec<String> = zip.file_names().map(|name| name.unwrap().into()).collect();
    let file = |name: String| {
        let (mut file, mut bytes) = (zip.by_name(&name).unwrap(), Vec::new());
        assert_eq!(
            (file.last_modified(), file.unix_mode()),
            (Some(zip::DateTime::default()), Some(0o100_644))
        );
        file.read_to_end(&mut bytes).unwrap();
        (name, bytes)
    };
    names.into_iter().map(file).collect()
}

#[test]
fn a_zip_holds_the_export_and_is_always_the_same() {
    let scratch = Scratch::courtyard();
    scratch.write("courtyard/scripts/höhe.lua", noise(1, 999));
    scratch.write("courtyard/scripts/empty.lua", "");
    scratch.write("courtyard/scripts/large.lua", [prose(1, 600_000), vec![0; 8 * MIB]].concat());
    for out in ["folder", "a.zip", "made/b.ZIP"] {
        assert_eq!(scratch.json(&format!("export courtyard {out}"))["ok"], true);
    }
    let bytes = fs::read(scratch.path("a.zip")).unwrap();
    assert!(unzipped(&bytes) == files_of(&scratch.path("folder")));
    assert!(bytes.len() < 2 * MIB && bytes == fs::read(scratch.path("made/b.ZIP")).unwrap());

    let refusal = scratch.run("export courtyard a.zip");
    assert!(refusal.contains("destination-exists") && !refusal.contains("--overwrite"), "{refusal}");
    fs::remove_file(scratch.path("courtyard/sounds/bell.wav")).unwrap();
    assert_eq!(scratch.json("export courtyard new/c.zip")["ok"], false);
    assert_eq!(scratch.names(""), ["a.zip", "courtyard", "folder", "made"]);
}
