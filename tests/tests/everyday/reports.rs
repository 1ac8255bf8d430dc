use std::io::{Cursor, Read, Write};

use scenekeep_tests::scratch::{Scratch, document};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

fn sound(clip: &str) -> String {
    document("sound", 1, &format!(r#""clips": [{}]"#, json!(clip)))
}

/// A repository whose project, in `game`, has one sound that names a missing clip.
fn repository(name: &str, clip: &str) -> Scratch {
    let scratch = Scratch::with([(".git/HEAD", "")]);
    scratch.write(&format!("game/{name}"), sound(clip));
    scratch
}

fn report(scratch: &Scratch, folder: &str, line: &str) -> String {
    let output = scratch.command(line).current_dir(scratch.path(folder)).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn annotations_have_paths_from_the_top_of_the_repository() {
    let scratch = repository("bell.sound", "bell.wav");
    let from_top = report(&scratch, "", "check game --format github");
    let place = "file=game/bell.sound,line=3,col=13,title=missing-file::game/bell.sound:3:13: ";
    assert!(from_top.starts_with(&format!("::error {place}")) && from_top.lines().count() == 1, "{from_top}");
    assert_eq!(report(&scratch, "game", "check --format github"), from_top);
    // A checkout that was downloaded as an archive has no .git.
    std::fs::remove_dir_all(scratch.path(".git")).unwrap();
    assert_eq!(report(&scratch, "", "check game --format github"), from_top);
}

#[cfg(unix)]
#[test]
fn a_name_stays_text_in_an_annotation() {
    let scratch = repository("a%0A:b,c\n::error::d.sound", "e\n::stop-commands::%25\u{1b}[0m[f](g){0}.wav");
    let commands = report(&scratch, "", "check game --format github");
    for line in commands.lines() {
        let (properties, message) = line[2..].split_once("::").unwrap();
        assert!(properties.contains(" file=game/a%250A%3Ab%2Cc%0A%3A%3Aerror%3A%3Ad.sound,"), "{line}");
        assert!(message.matches("%0A").count() == 1 && !message.contains('\u{1b}'), "{line}");
    }
    assert_eq!(commands.lines().count(), scratch.problems("check game").len());

    let log: Value = serde_json::from_str(&report(&scratch, "", "check game --format sarif")).unwrap();
    let result = log["runs"][0]["results"].as_array().unwrap().last().unwrap();
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "game/a%250A%3Ab%2Cc%0A%3A%3Aerror%3A%3Ad.sound");
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[f\](g){{0}}.wav"), "{result}");
}

#[test]
fn a_problem_in_no_file_of_the_repository_is_not_a_sarif_result() {
    let scratch = Scratch::with([("game/.git/HEAD", ""), ("game/bell.sound", &sound("bell.wav"))]);
    let log = report(&scratch, "game", "check ../absent.sound --root . --format sarif");
    let run = &serde_json::from_str::<Value>(&log).unwrap()["runs"][0];
    assert_eq!((&run["results"], &run["invocations"][0]["executionSuccessful"]), (&json!([]), &json!(false)));
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["descriptor"]["id"], "missing-file");
}

#[test]
fn a_hint_names_only_a_file_that_could_take_the_place() {
    let check = |wanted: &str, present: &[&str], expected: Option<&str>| {
        let scratch = repository("bell.sound", wanted);
        present.iter().for_each(|name| scratch.write(&format!("game/{name}"), "…"));
        let hint = scratch.json("check game/bell.sound")["problems"][0]["hint"].as_str().unwrap().to_owned();
        let meant = hint.strip_prefix("Did you mean `").and_then(|rest| rest.strip_suffix("`?"));
        assert_eq!(meant, expected, "{wanted}");
    };
    check("bench.gltf", &["bench.bin"], None);
    check("bench.gltf", &["bench.bin", "bench.glb"], Some("bench.glb"));
    check("gong.wav", &["gong.png"], None);
    check("gong.wav", &["gong.png", "gong.OGG"], Some("gong.OGG"));
    check("gong.wva", &["gong.wav"], Some("gong.wav"));
    check("gong", &["gong.wav"], Some("gong.wav"));
    check("long_wall.mtl", &["long_wall.obj"], None);
}

#[test]
fn a_jpeg_with_a_damaged_start_is_not_called_a_tga() {
    for content in [&[0; 500][..], b"<!DOCTYPE html><html>Not found</html>", b""] {
        let problem = &Scratch::with([("wall.jpg", content)]).json("info wall.jpg")["problems"][0];
        assert_eq!(problem["message"], "the image is damaged, or in an unknown format");
    }
}

#[test]
fn the_man_page_has_every_command() {
    let scratch = Scratch::empty();
    let page = String::from_utf8(scratch.command("man").output().unwrap().stdout).unwrap();
    let help = scratch.run("--help");
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands = Vec::from_iter(
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next()),
    );
    assert!(commands.len() > 20);
    for command in commands.into_iter().filter(|command| *command != "help").chain(["checkpoint restore"]) {
        assert!(page.contains(&format!(".SS \"scenekeep {command}\"")), "{command}");
    }
    assert!(page.contains(r"\-\-format") && page.matches(r"\-\-strict\fR").count() == 1);
    assert!(page.contains("scenekeep import [OPTIONS] <FILE>..."));
}

/// The courtyard's zip, written again by another program with each file passed through `change`.
fn rezipped(scratch: &Scratch, change: impl Fn(String, Vec<u8>) -> Vec<(String, Vec<u8>)>) {
    let mut zip =
        zip::ZipArchive::new(Cursor::new(std::fs::read(scratch.path("game.zip")).unwrap())).unwrap();
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..zip.len() {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        for (name, bytes) in change(file.name().unwrap().into(), bytes) {
            writer.start_file(name, SimpleFileOptions::default()).unwrap();
            writer.write_all(&bytes).unwrap();
        }
    }
    scratch.write("other.zip", writer.finish().unwrap().into_inner());
}

#[test]
fn a_zip_is_verified_as_its_folder_is() {
    const BELL: &str = "sounds/bell.wav";
    let scratch = Scratch::courtyard();
    scratch.write("courtyard/scripts/large.lua", [vec![b' '; 3 << 20], b"return {}".into()].concat());
    scratch.json("export courtyard game.zip");
    scratch.json("export courtyard game");
    assert_eq!(scratch.json("verify game.zip"), scratch.json("verify game"));

    let check = |change: &dyn Fn(String, Vec<u8>) -> Vec<(String, Vec<u8>)>, expected: &[&str]| {
        rezipped(&scratch, change);
        assert_eq!(scratch.problems("verify other.zip"), expected);
    };
    let at_bell = |files: Vec<(String, Vec<u8>)>| {
        move |name: String, bytes| if name == BELL { files.clone() } else { vec![(name, bytes)] }
    };
    let bell = (BELL.to_owned(), std::fs::read(scratch.path("game/sounds/bell.wav")).unwrap());
    let and = |name: &str| at_bell(vec![bell.clone(), (name.into(), Vec::new())]);
    check(&|name, bytes| vec![(format!("game/{name}"), bytes)], &[]);
    check(&|name, bytes| vec![(format!("./{name}"), bytes)], &[]);
    check(&and("./sounds/bell.wav"), &["error corrupt $SCRATCH/other.zip"]);
    check(&|name, bytes| vec![(name.replace('/', "\\"), bytes)], &["error unsupported $SCRATCH/other.zip"]);
    check(&at_bell(vec![(BELL.into(), [&bell.1[..], b"!"].concat())]), &["error corrupt sounds/bell.wav"]);
    check(&and(".env"), &["warning corrupt .env"]);
    check(&and("../escape"), &["error corrupt $SCRATCH/other.zip"]);
    check(&and("sounds/bell.wav/below"), &["error corrupt $SCRATCH/other.zip"]);
    check(&|_, _| Vec::new(), &["error missing-file $SCRATCH/other.zip"]);
    rezipped(&scratch, at_bell(Vec::new()));
    assert!(
        scratch.problems("verify other.zip").iter().any(|problem| problem.starts_with("error missing-file"))
    );

    // A directory that is larger than the first read.
    let extra = (0..3000).map(|number| (format!("{number:0100}"), Vec::new()));
    rezipped(&scratch, at_bell(extra.chain([bell.clone()]).collect()));
    assert_eq!(scratch.problems("verify other.zip").len(), 3000);

    let mut bytes = std::fs::read(scratch.path("game.zip")).unwrap();
    scratch.write("cut.zip", &bytes[..bytes.len() / 2]);
    assert_eq!(scratch.problems("verify cut.zip"), ["error corrupt $SCRATCH/cut.zip"]);
    let name = bytes.windows(BELL.len()).position(|window| window == BELL.as_bytes()).unwrap();
    bytes[name + 200] ^= 1;
    scratch.write("flipped.zip", bytes);
    assert_eq!(scratch.problems("verify flipped.zip"), ["error corrupt sounds/bell.wav"]);
}
