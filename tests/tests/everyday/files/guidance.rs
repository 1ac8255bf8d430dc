//! What a command takes for its project, and what its hints advise.

use super::{Game, each};

#[test]
fn a_source_that_is_left_out_is_the_given_root() {
    let mut game = Game::with([("assets/a.dds", "")]);
    game.folder = "..";
    for line in ["check", "info", "repair", "recover", "collect", "export out.zip", "pack out.skpack"] {
        game.run(&format!("{line} --root game"));
    }
    assert_eq!(game.run("--root game deps --unused")["unused"][0], "assets/a.dds");
}

#[test]
fn a_checkpoint_may_be_named_like_a_folder() {
    let mut game = Game::with([]);
    game.run("checkpoint create levels");
    game.run("edit levels/main.world --set /name=Arena");
    game.folder = "..";
    game.run("checkpoint create game");
    game.run("checkpoint restore game levels");
    assert_eq!(game.document("levels/main.world")["name"], "Main");
}

#[test]
fn an_empty_checkpoint_is_a_warning() {
    let mut game = Game::with([("../godot/project.godot", "config_version=5\n")]);
    game.folder = "../godot";
    assert_eq!(each(&game.run("checkpoint create safe")["problems"], "code"), ["not-carried"]);
}

#[test]
fn repair_is_advised_only_where_it_can_restore_a_file() {
    let game = Game::with([]);
    let advised = |line: &str| {
        let mut problems = game.answer(line)["problems"].as_array().unwrap().clone();
        problems.retain(|problem| problem["hint"].as_str().unwrap().contains("repair"));
        Vec::from_iter(problems.iter().map(|problem| problem["path"].to_string())).concat()
    };
    game.run("edit levels/main.world --set /name=Arena");
    assert_eq!(advised("edit levels/main.world --entity typo --at 1,2,3"), "");
    game.write("levels/main.world", "{");
    game.write("levels/by-hand.world", "{");
    assert_eq!(advised("check"), r#""levels/main.world""#);
}
