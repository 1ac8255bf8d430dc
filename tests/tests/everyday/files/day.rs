//! A day's work, with commands alone.

use std::path::Path;

use scenekeep_tests::scratch::{corpus, files_of, repository};
use serde_json::json;

use super::{Game, each};

/// Builds a level from the models in `downloads`: `part`, which has a `.bin`, and `landmark` and `spare`, which are in `kit`.
fn work(downloads: &Path, part: &str, kit: &str, [landmark, spare]: [&str; 2]) {
    let mut game = Game::with([]);
    // Without its descriptor, a project is a download like any other.
    files_of(downloads)
        .iter()
        .filter(|(path, _)| *path != "scenekeep.json")
        .for_each(|(path, bytes)| game.write(&format!("../downloads/{path}"), bytes));
    game.write(
        "../downloads/moss.png",
        std::fs::read(repository("testdata/courtyard/textures/moss.png")).unwrap(),
    );
    let import = |arguments: String| game.run(&format!("import {arguments}"))["registered"].clone();
    import("../downloads/moss.png".into());
    let parts = import(format!("../downloads/{part}"));
    let town = import(format!("../downloads/{kit}{landmark} ../downloads/{kit}{spare} --into assets/town"));
    let copy_of = |name: &str| each(&town, "path").into_iter().find(|path| path.ends_with(name)).unwrap();
    let (copy, landmark, spare) = (each(&parts, "path")[0], copy_of(landmark), copy_of(spare));
    for document in ["levels/square.world", "prefabs/stall.prefab", "materials/moss.material"] {
        game.run(&format!("new {document}"));
    }
    game.run("edit materials/moss.material --set /textures/baseColor=../assets/moss.png");
    game.run(&format!("edit prefabs/stall.prefab --place {copy} --entity left"));
    game.run(&format!("edit prefabs/stall.prefab --place {copy} --entity right --parent left --at 2,0,0"));
    game.folder = "levels";
    game.run(&format!("edit square.world --place ../{landmark} --entity landmark"));
    game.run("edit square.world --entity landmark --place ../materials/moss.material");
    game.run("edit square.world --place ../prefabs/stall.prefab --at -4,0,1.5");
    game.run("edit square.world --place ../prefabs/stall.prefab --set /components/prefab/overrides/left/visible=false");
    game.assert_sound();

    game.run("mv ../assets/town ../art/town");
    game.run(&format!("mv ../{copy} ../art/props/"));
    assert_eq!(game.run(&format!("import ../../downloads/{part}"))["copied"], json!([]));
    game.folder = "";

    let [landmark, file] = [landmark, spare].map(|path| path.replacen("assets/", "art/", 1));
    assert_eq!(game.refusal(&format!("rm {landmark}")), ["in-use square.world"]);
    let assets = game.run("registry")["assets"].clone();
    let content = std::fs::read(game.path(&file)).unwrap();
    game.run(&format!("rm {file}"));
    game.assert_sound();
    assert_eq!(each(&game.run("restore")["versions"], "path"), [&file]);
    let entry = game.run(&format!("restore {file}"))["registered"][0].clone();
    assert!(
        std::fs::read(game.path(&file)).unwrap() == content && assets.as_array().unwrap().contains(&entry)
    );

    game.run("save-as ../before");
    game.run("edit levels/square.world --entity stall --at -4,0,3");
    game.run("edit prefabs/stall.prefab --entity left --rename counter");
    let review = game.scratch.run("diff before/levels/square.world game/levels/square.world");
    for word in ["stall", "translation", "stall-2", "counter"] {
        assert!(review.contains(word) && !review.contains("landmark"), "{review}");
    }
    game.assert_sound();
    game.run("export ../out");
    game.run("verify ../out");
    game.run("convert levels/square.world ../square.glb");
}

#[test]
fn a_level_is_built_reorganised_and_reviewed() {
    work(&repository("testdata/courtyard"), "models/arcade.gltf", "models/", ["tower.glb", "lantern.glb"]);
}

#[test]
#[ignore = "it needs the corpus"]
fn a_level_is_built_from_downloaded_kits() {
    work(&corpus("town/models"), "kaykit/bench.gltf", "kenney/", ["road-split.glb", "road-straight.glb"]);
}
