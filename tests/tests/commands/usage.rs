use scenekeep_tests::scratch::{Scratch, document, repository};

#[test]
fn wrong_usage_exits_with_2_and_still_gives_json() {
    let output = Scratch::empty().command("export only-one --json").output().unwrap();
    let object: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &object["ok"]), (Some(2), &false.into()));
    assert!(object["problems"][0]["message"].as_str().unwrap().contains("<DEST>"));
}

#[test]
fn the_old_first_arguments_work() {
    let scratch = Scratch::courtyard();
    assert_eq!(scratch.json("--collect courtyard/export.json"), scratch.json("collect courtyard"));
    assert_eq!(scratch.json("--export courtyard/export.json out")["ok"], true);
    assert_eq!(scratch.json("--recover courtyard finish")["outcome"], "nothing");
}

#[test]
fn the_working_directory_never_matters() {
    let scratch = Scratch::courtyard();
    let from_inside = scratch
        .command("collect ../export.json")
        .current_dir(scratch.path("courtyard/levels"))
        .output()
        .unwrap();
    assert_eq!(from_inside.stdout, scratch.command("collect courtyard").output().unwrap().stdout);
}

#[test]
fn strict_makes_a_warning_stop_an_export() {
    let scratch =
        Scratch::with([("a.sound", &*document("sound", 1, r#""clips": ["wav\\a.wav"]"#)), ("wav/a.wav", "")]);
    assert_eq!(scratch.problems("export a.sound out --strict"), ["error non-portable-name a.sound /clips/0"]);
    assert_eq!(scratch.names(""), ["a.sound", "wav"]);
}

#[test]
fn names_from_files_cannot_drive_the_terminal() {
    let scratch = Scratch::with([("a.sound", document("sound", 1, r#""clips": ["\u001b[2Jgone\n.wav"]"#))]);
    let transcript = scratch.run("check a.sound");
    assert!(
        transcript.contains(r"`\u{1b}[2Jgone\n.wav` does not exist") && !transcript.contains('\x1b'),
        "{transcript}"
    );
}

#[test]
fn the_published_schemas_are_current() {
    let all = [
        scenekeep::document::schemas(),
        scenekeep::export::schemas(),
        vec![("edit", scenekeep::workspace::schema())],
    ];
    for (name, schema) in all.concat() {
        let (path, text) = (repository(&format!("docs/schemas/{name}.json")), format!("{schema:#}\n"));
        if std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == text,
            "{} is stale: run with INSTA_UPDATE=always",
            path.display()
        );
    }
}

#[test]
fn every_problem_code_and_limit_is_documented() {
    let page = std::fs::read_to_string(repository("docs/problems.md")).unwrap();
    let codes = scenekeep::Code::ALL.iter().map(|code| code.as_str());
    for word in codes.chain(scenekeep::Limit::ALL.iter().map(|limit| limit.key())) {
        assert!(page.contains(&format!("| `{word}` |")), "{word}");
    }
}
