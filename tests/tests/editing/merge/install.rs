//! `merge --install` with real git.

use scenekeep_tests::scratch::{Scratch, program};

const SCENE: &str = "[gd_scene format=3]\n\n[node name=\"Level\" type=\"Node\"]\n";
const GODOT_RULES: &str = "*.tscn diff=scenekeep merge=scenekeep\n*.tres diff=scenekeep merge=scenekeep\nproject.godot diff=scenekeep merge=scenekeep\n";
const NOTE: &str = "has not set it up";

/// Runs a script in which `sk` is the program, and git reads no configuration from outside. Returns all that it printed.
fn run(scratch: &Scratch, script: &str) -> String {
    scratch.write("global", "[user]\nname = Test\nemail = test@example.invalid\n");
    let mut shell = scratch.shell(&format!("exec 2>&1; set -e; sk() {{ \"$PROGRAM\" \"$@\"; }}; {script}"));
    shell.env("PROGRAM", program()).env("PATH", "/usr/bin:/bin").env("GIT_CONFIG_NOSYSTEM", "1");
    shell.env("GIT_CONFIG_GLOBAL", scratch.path("global")).env("GIT_CEILING_DIRECTORIES", scratch.path(""));
    let output = shell.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

fn game() -> Scratch {
    let scratch =
        Scratch::with([("repo/game/project.godot", "config_version=5\n"), ("repo/game/a.tscn", SCENE)]);
    run(&scratch, "cd repo; git init -qb main; git add .; git commit -qm start");
    scratch
}

#[test]
#[ignore = "it needs git"]
fn git_merges_scenes_after_an_install_in_a_linked_work_tree() {
    let scratch = game();
    let script = r#"cd repo; git worktree add -qb other ../linked; cd ../linked/game; sk merge --install; sk merge --install
        add() { printf '\n[node name="%s" type="Node" parent="."]\n' $1 >>a.tscn; git add -A; git commit -qm $1; }
        git add -A; git commit -qm attributes; git -C ../../repo merge -q other
        add Tree; cd ../../repo/game; add Well; git merge -qm both other"#;
    let said = run(&scratch, script);
    assert!(said.contains("Added 3 lines") && said.contains("needs no change"), "{said}");
    assert_eq!(scratch.read("repo/game/.gitattributes"), GODOT_RULES);
    let nodes = ["Well", "Tree"].map(|name| format!("\n[node name=\"{name}\" type=\"Node\" parent=\".\"]\n"));
    assert_eq!(scratch.read("repo/game/a.tscn"), [SCENE, &nodes.concat()].concat());
}

#[test]
#[ignore = "it needs git"]
fn other_drivers_are_kept() {
    let scratch = game();
    let own = "*.tres filter=lfs merge=lfs\r\nbig.tscn binary\r\n";
    scratch.write("repo/.gitattributes", own);
    let said = run(
        &scratch,
        "cd repo; git config merge.scenekeep.driver mine; sk merge --install; git config merge.scenekeep.driver",
    );
    assert!(said.contains("with the driver `lfs`") && said.ends_with("mine\n"), "{said}");
    let expected = "*.tres filter=lfs merge=lfs\r\n*.tscn diff=scenekeep merge=scenekeep\r\nproject.godot diff=scenekeep merge=scenekeep\r\nbig.tscn binary\r\n";
    assert_eq!(scratch.read("repo/.gitattributes"), expected);
}

#[test]
#[ignore = "it needs git"]
fn nothing_is_written_outside_a_repository() {
    let scratch = Scratch::with([("game/project.godot", "config_version=5\n")]);
    assert!(run(&scratch, "! sk merge --install game").contains("`git init` makes one"));
    assert_eq!(scratch.names("game"), ["project.godot"]);
}

#[test]
#[ignore = "it needs git"]
fn check_notes_a_clone_that_lacks_the_driver() {
    let scratch = game();
    assert!(!run(&scratch, "sk check repo/game").contains(NOTE));
    scratch.write("repo/.gitattributes", GODOT_RULES);
    assert!(run(&scratch, "sk check --strict repo/game").contains(NOTE));
    assert!(
        !run(&scratch, "git config --global merge.scenekeep.driver mine; sk check repo/game").contains(NOTE)
    );
    assert!(!run(&scratch, "sk merge --install repo/game; sk check repo/game").contains(NOTE));
}
