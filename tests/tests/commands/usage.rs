use scenekeep_tests::scratch::{Scratch, document, repository};

#[test]
fn wrong_usage_exits_with_2_and_still_gives_json() {
    let output = Scratch::empty().command("export --json").output().unwrap();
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
    let scratch = Scratch::with([
        ("a.sound", &*document("sound", 1, r#""clips": ["wav\\a.wav"]"#)),
        ("wav/a.wav", "media"),
    ]);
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
fn every_problem_code_and_limit_is_documented() {
    let page = std::fs::read_to_string(repository("docs/problems.md")).unwrap();
    let codes = scenekeep::Code::ALL.iter().map(|code| code.as_str());
    for word in codes.chain(scenekeep::Limit::ALL.iter().map(|limit| limit.key())) {
        assert!(page.contains(&format!("| `{word}` |")), "{word}");
    }
}

#[test]
fn bash_completes_the_commands() {
    let scratch = Scratch::empty();
    scratch.write("script", scratch.command("completions bash").output().unwrap().stdout);
    assert!(scratch.read("script").contains("checkpoint"));
    if cfg!(target_os = "linux") {
        let line = "bash -c '. ./script; COMP_WORDS=(scenekeep unp) COMP_CWORD=1; _scenekeep scenekeep unp scenekeep; echo $COMPREPLY'";
        assert_eq!(scratch.shell(line).output().unwrap().stdout, b"unpack\n");
    }
}

#[test]
fn a_hint_names_the_flag_that_helps() {
    let scratch = Scratch::courtyard();
    scratch.json("pack courtyard a.skpack");
    scratch.json("pack courtyard b.skpack --base a.skpack");
    scratch.json("convert courtyard/prefabs/bench.prefab bench.glb");
    std::fs::remove_file(scratch.path("courtyard/models/paving.glb")).unwrap();
    let cases = [
        ("convert courtyard/prefabs/bench.prefab bench.glb", "`--overwrite` replaces a file."),
        (
            "convert bench.glb courtyard/levels/main.world --overwrite",
            "`--force` replaces the document, with a backup.",
        ),
        ("convert courtyard/levels/main.world main.glb", "`--keep-going` converts the rest."),
        ("ls b.skpack --base b.skpack", "`--base` names an earlier package."),
        ("unpack b.skpack out", "`--base` names an earlier package."),
        ("checkpoint restore courtyard none", "`scenekeep checkpoint list` shows the checkpoints."),
    ];
    for (line, ending) in cases {
        let result = scratch.json(line);
        let error =
            result["problems"].as_array().unwrap().iter().find(|problem| problem["severity"] == "error");
        assert!(error.unwrap()["hint"].as_str().unwrap().ends_with(ending), "{line}: {result}");
    }
}

#[test]
fn the_wrong_command_for_a_file_names_the_right_one() {
    let scratch = Scratch::courtyard();
    scratch.json("pack courtyard a.skpack");
    scratch.write("patch.json", r#"[{"op": "add", "path": "/name", "value": "A"}]"#);
    let cases = [
        ("export courtyard a.GLB", "`scenekeep convert`"),
        ("check a.skpack", "`scenekeep verify`"),
        ("ls courtyard", "`scenekeep pack`"),
        ("edit courtyard/levels/main.world patch.json", "scenekeep.edit"),
    ];
    for (line, hint) in cases {
        let problems = scratch.json(line)["problems"].as_array().unwrap().clone();
        assert!(
            problems.len() == 1 && problems[0]["hint"].as_str().unwrap().contains(hint),
            "{line}: {problems:?}"
        );
    }
    assert!(scratch.run("pack courtyard b.skpack --base a.skpack").contains("It changes nothing."));
}

#[cfg(unix)]
#[test]
fn an_output_replaces_no_link_or_pipe_and_neither_is_read_as_a_model() {
    let scratch = Scratch::courtyard();
    assert!(
        scratch
            .shell("mkfifo pipe && echo old >file && ln -s file link && ln -s gone dead")
            .status()
            .unwrap()
            .success()
    );
    for name in ["pipe", "link", "dead"] {
        for line in ["convert courtyard/models/tower.glb --to glb", "pack courtyard"] {
            let problems = scratch.problems(&format!("{line} {name} --overwrite"));
            assert_eq!(problems, [format!("error destination-exists $SCRATCH/{name}")]);
        }
    }
    assert!(scratch.shell("test -p pipe -a -L link -a -L dead").status().unwrap().success());
    assert_eq!(scratch.read("file"), "old\n");
    assert!(scratch.run("convert pipe a.glb").contains("`-` for standard input"));
    assert!(scratch.run("convert dead a.glb").contains("a link to a pipe, or to nothing"));
}

#[test]
fn a_slip_in_a_key_is_a_note() {
    let components = r#"{"transfrom": {}, "lights": {}, "health": 3}"#;
    let entities = format!(r#""entities": [{{"id": "a", "components": {components}}}]"#);
    let scratch = Scratch::with([("a.world", document("world", 1, &entities))]);
    assert_eq!(
        scratch.problems("check a.world --strict"),
        ["note malformed a.world /entities/0/components/transfrom"]
    );
}
