//! What earlier releases stored still opens.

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
