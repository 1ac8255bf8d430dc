//! A panic hook is the whole process's, so each case runs this test program again as the editor that crashes.

use std::process::Command;

use scenekeep::{Code, CrashGuard, Options, Problem, ProjectPath, Workspace};
use scenekeep_tests::scratch::{Scratch, files_of};

use crate::{STONE, WORLD, name_in, rename};

const TEST: &str = "safety::guard::a_panic_saves_what_was_waiting_or_keeps_it_aside";

static INTERFACE: std::sync::Mutex<()> = std::sync::Mutex::new(());

fn crash(case: &str) -> ! {
    CrashGuard::new("Level Smith", "2.4.0").folder("data").install();
    let mut workspace = Workspace::open(format!("courtyard/{WORLD}"), Options::default()).unwrap();
    match case {
        "vetoed" => workspace
            .add_validator(|_, _| vec![Problem::error(Code::Malformed, "the gate is missing", "Add one.")]),
        "saving" => workspace.add_validator(|_, _| panic!("the renderer caught fire")),
        _ => {}
    }
    let draft = workspace.open_draft(ProjectPath::new(STONE).unwrap()).unwrap();
    workspace.draft_mut(draft).unwrap().edit(rename(STONE, "Drafted")).unwrap();
    workspace.edit(rename(WORLD, "Waiting")).unwrap();
    if case != "manual" {
        workspace.autosave(|_| drop(INTERFACE.lock())).unwrap();
    }
    // The editor panics holding a lock that its status listener needs.
    let _held = INTERFACE.lock();
    // Nothing unwinds or is dropped, as with `panic = "abort"`.
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match case {
        "saving" => drop(workspace.save_all()),
        _ => panic!("the renderer caught fire"),
    }));
    std::process::exit(3)
}

#[test]
fn a_panic_saves_what_was_waiting_or_keeps_it_aside() {
    if let Ok(case) = std::env::var("CRASH_CASE") {
        crash(&case);
    }
    for (case, fate) in [
        ("plain", "  saved: levels/main.world"),
        ("vetoed", "not saved: the gate is missing"),
        ("manual", "not saved: autosave is off"),
        ("saving", "not saved: the crash came in the middle of a save"),
    ] {
        let scratch = Scratch::courtyard();
        let mut editor = Command::new(std::env::current_exe().unwrap());
        let output = editor
            .args(["--exact", TEST, "--nocapture"])
            .env("CRASH_CASE", case)
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(3)
                && String::from_utf8_lossy(&output.stderr).contains("caught fire"),
            "{output:?}"
        );

        let report = scratch.read("data/crash.txt");
        for part in [
            "Level Smith 2.4.0",
            "the renderer caught fire",
            "guard.rs",
            fate,
            "kept aside: materials/stone.material",
            "Trace:\n  ",
        ] {
            assert!(report.contains(part), "{case}: no `{part}` in {report}");
        }
        let aside = files_of(&scratch.path("data"));
        let holds = |path: &str, name: &str| {
            aside
                .iter()
                .any(|(file, bytes)| file.ends_with(path) && String::from_utf8_lossy(bytes).contains(name))
        };
        assert!(holds(STONE, "Drafted") && name_in(&scratch, STONE) != "Drafted", "{case}");
        assert_eq!(
            [name_in(&scratch, WORLD) == "Waiting", holds(WORLD, "Waiting")],
            [case == "plain", case != "plain"],
            "{case}"
        );
    }
}
