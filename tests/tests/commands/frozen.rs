//! What earlier releases stored still opens.

use scenekeep::resources::{Model, Resources, Texture};
use scenekeep_tests::scratch::{Scratch, files_of, repository};

fn version_1() -> Scratch {
    let files = files_of(&repository("testdata/frozen/1")).into_iter();
    Scratch::with(files.map(|(path, bytes)| (path.replace("state/", "project/.scenekeep/"), bytes)))
}

fn names(scratch: &Scratch) -> [bool; 2] {
    ["project/main.world", "project/stone.material"].map(|path| scratch.read(path).contains("\"New\""))
}

#[test]
fn a_pending_journal_is_finished_and_the_checkpoint_before_it_restored() {
    let scratch = version_1();
    assert_eq!(names(&scratch), [true, false]);
    assert_eq!(scratch.json("recover project finish")["outcome"], "finished");
    assert_eq!((names(&scratch), &*scratch.read("project/z/made.txt")), ([true, true], "made\n"));
    scratch.json("checkpoint restore project frozen");
    assert_eq!(names(&scratch), [false, false]);
}

#[test]
fn an_exported_glb_reads_back_as_its_world() {
    let scratch = version_1();
    let world = scratch.read("scenes/gate.world");
    std::fs::remove_file(scratch.path("scenes/gate.world")).unwrap();
    assert_eq!(scratch.problems("convert scenes/gate.glb scenes/gate.world"), [""; 0]);
    assert_eq!(scratch.read("scenes/gate.world"), world);
}

#[test]
fn the_documents_the_plan_the_edits_and_the_export_are_read_as_they_were() {
    let scratch = version_1();
    assert_eq!(scratch.json("recover project rollback")["outcome"], "rolledBack");
    assert!(scratch.problems("check project").is_empty() && scratch.problems("verify export").is_empty());
    scratch.json("export project again");
    assert_eq!(files_of(&scratch.path("again")), files_of(&scratch.path("export")));
    assert_eq!(scratch.json("edit project/main.world edits.json")["replaced"].as_array().unwrap().len(), 4);
}

#[test]
fn a_cooked_package_loads() {
    const BC7_SRGB: u32 = 146;
    const RGBA: u32 = 37;
    for (target, model, node, format) in [
        ("web", "prefabs/lantern.prefab", r#""extras":{"entityId":"flame"}"#, RGBA),
        ("desktop", "models/lantern.glb", r#""name":"Lantern""#, BC7_SRGB),
    ] {
        let package =
            std::fs::read(repository(&format!("testdata/frozen/2/cooked/{target}.skpack"))).unwrap();
        let (scratch, resources) = (Scratch::with([("game.skpack", package)]), Resources::new());
        assert_eq!(scratch.problems("verify game.skpack"), [""; 0]);
        resources.mount_package("/", scratch.path("game.skpack")).unwrap();
        assert!(resources.load::<Model>(model).wait().unwrap().json().compact().contains(node), "{target}");
        let texture = resources.load::<Texture>("terrain/fields.png").wait().unwrap();
        assert_eq!((texture.width(), texture.vk_format), (256, format));
    }
}

#[cfg(unix)]
#[test]
fn a_pending_restore_is_finished_with_the_deleted_files_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::with(files_of(&repository("testdata/frozen/1/project")));
    std::fs::remove_file(scratch.path("unused.txt")).unwrap();
    for (path, bytes) in files_of(&repository("testdata/frozen/2/state")) {
        scratch.write(&format!(".scenekeep/{path}"), bytes);
    }
    let deleted = scratch.path(".scenekeep/deleted/20261231-053706-860-2400/unused.txt");
    std::fs::set_permissions(deleted, PermissionsExt::from_mode(0o600)).unwrap();
    assert_eq!(scratch.json("recover . finish")["outcome"], "finished");
    assert_eq!(scratch.read("unused.txt"), "unused\n");
    assert_eq!(scratch.path("unused.txt").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
