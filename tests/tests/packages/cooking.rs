use scenekeep_tests::scratch::Scratch;

use super::fixture::{loose, plan};

fn inputs(scratch: &Scratch, depfile: &str) -> Vec<String> {
    let text = scratch.read(depfile);
    text.split_once("\n\n").unwrap().1.lines().map(|line| line.strip_suffix(':').unwrap().into()).collect()
}

#[test]
fn a_packs_depfile_has_its_sources_its_plan_its_base_and_the_folders_of_its_globs() {
    let scratch =
        Scratch::with(loose([("a b#$.txt", vec![]), ("deep/er/c.bin", vec![]), ("lua/sub/d.lua", vec![])]));
    scratch.write(
        "export.json",
        plan(r#""files": ["data/a b#$.txt", "data/deep/**", "data/lua/*.lua", "data/lua/new/*"]"#),
    );
    scratch.json("pack export.json 1.skpack");
    scratch.json("pack export.json out/2.skpack --base 1.skpack --depfile out/2.d");
    assert!(scratch.read("out/2.d").starts_with("out/2.skpack: \\\n"));
    let folders = ["data/deep", "data/deep/er", "data/deep/er/c.bin", "data/lua"];
    assert_eq!(
        inputs(&scratch, "out/2.d"),
        [&["1.skpack", r"data/a\ b\#$$.txt"][..], &folders, &["export.json"]].concat()
    );
}

#[test]
fn a_conversions_depfile_has_what_it_read() {
    let scratch = Scratch::courtyard();
    for _ in 0..2 {
        assert_eq!(
            scratch.json("convert courtyard/models/arcade.gltf a.glb --overwrite --depfile a.d")["ok"],
            true
        );
    }
    let expected = ["models/arcade.bin", "models/arcade.gltf", "scenekeep.json", r"textures/cut\ stone.png"];
    assert_eq!(inputs(&scratch, "a.d"), expected.map(|path| format!("courtyard/{path}")));
}

#[test]
fn a_name_that_make_would_obey_is_not_written_and_no_other_file_is_replaced() {
    let scratch = Scratch::with(loose([("a;touch evil", vec![])]));
    assert_eq!(
        scratch.problems("pack export.json a.skpack --depfile a.d"),
        ["warning non-portable-name data/a;touch evil"]
    );
    assert_eq!(inputs(&scratch, "a.d"), ["data", "export.json", "scenekeep-always-out-of-date"]);
    let problems = scratch.problems("pack export.json b.skpack --depfile export.json");
    assert!(problems.contains(&"error destination-exists export.json".into()));
    assert!(scratch.run("pack export.json - --depfile a.d").ends_with("[exit 2]\n"));
}

#[test]
fn a_missing_files_folder_is_an_input_and_a_makefile_is_no_depfile() {
    let scratch = Scratch::courtyard();
    std::fs::remove_file(scratch.path("courtyard/textures/cut stone.png")).unwrap();
    scratch.json("convert courtyard/models/tower.glb a.glb --depfile a.d");
    assert!(inputs(&scratch, "a.d").contains(&"courtyard/textures".into()));
    scratch.write("Makefile", "all:\n\techo mine\n\nclean:\n");
    let problems = scratch.problems("convert courtyard/models/tower.glb b.glb --depfile Makefile");
    assert!(problems.contains(&"error destination-exists Makefile".into()));
}

#[test]
fn brackets_are_escaped_for_make_and_wherever_they_could_match_another_file() {
    let scratch = Scratch::with(loose([("a[1-3].txt", vec![])]));
    let is_escaped = |flags: &str, is_make: bool| {
        let mut command =
            scratch.command(&format!("pack export.json a.skpack --overwrite --depfile a.d {flags}"));
        command.env_remove("MAKELEVEL").envs(is_make.then_some(("MAKELEVEL", "1")));
        assert!(command.output().unwrap().status.success());
        let inputs = inputs(&scratch, "a.d");
        let [escaped, plain] =
            [r"data/a\[1-3].txt", "data/a[1-3].txt"].map(|name| inputs.contains(&name.into()));
        assert_ne!(escaped, plain);
        escaped
    };
    assert_eq!(
        [is_escaped("", false), is_escaped("", true), is_escaped("--depfile-for make", false)],
        [false, true, true]
    );
    scratch.write("data/a2.txt", "");
    assert_eq!([is_escaped("", false), is_escaped("--depfile-for ninja", true)], [true, false]);
}
