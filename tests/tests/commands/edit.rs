//! `edit`, Save All and `recover` on a real disk.

use std::fs;
use std::time::{Duration, SystemTime};

use scenekeep::job::{FailureKind, Host, Reply, Request};
use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Code, Digest, Disk, Options, Workspace, moment};
use scenekeep_tests::scratch::{Scratch, document, files_of};
use serde_json::{Value, json};

const EDIT: &str = "edit courtyard/levels/main.world edits.json";
const STONE: &str = "courtyard/materials/stone.material";

fn envelope(changes: Value) -> Value {
    json!({"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": changes})
}

fn polish() -> Value {
    json!({"path": "../materials/stone.material", "revision": 1, "patch": [{"op": "replace", "path": "/values/roughness", "value": 0.25}]})
}

fn courtyard_with(edits: Value) -> Scratch {
    let scratch = Scratch::courtyard();
    scratch.write("edits.json", edits.to_string());
    scratch
}

/// A workspace with a change to the stone and to the world.
fn edited(scratch: &Scratch) -> Workspace {
    let set =
        |at: &str| vec![Operation::Replace { path: Pointer::parse(at).unwrap(), value: Json::string("New") }];
    let changes = ["materials/stone.material", "levels/main.world"]
        .map(|path| Change::patch(path.parse().unwrap(), set("/name")));
    let mut workspace =
        Workspace::open(scratch.path("courtyard/levels/main.world"), Options::default()).unwrap();
    workspace.edit(changes.into_iter().fold(Transaction::new("Rename"), Transaction::with)).unwrap();
    workspace
}

#[test]
fn several_envelopes_are_one_save_that_changes_only_the_named_bytes() {
    let lift = json!({"path": "main.world", "entity": "fountain", "patch": [{"op": "replace", "path": "/components/transform/translation/1", "value": 7.5}]});
    let files = json!([
        {"path": "../new/a.sound", "revision": 0, "source": document("sound", 1, r#""clips": ["a.wav"]"#)},
        {"path": "../new/a.wav", "revision": 0, "bytes": "UklG\nRg"},
        {"path": "../textures/chequer.png", "delete": true},
    ]);
    let mut second = envelope(files);
    (second["expectedRevision"], second["protocol"]) = (json!(2), json!("blitz3d.document-workspace-edit"));
    let scratch = courtyard_with(json!([envelope(json!([polish(), lift])), second]));
    let (stone, world) = (scratch.read(STONE), scratch.read("courtyard/levels/main.world"));
    insta::assert_snapshot!(scratch.run(EDIT) + &scratch.run("check courtyard"));

    assert_eq!(scratch.read(STONE), stone.replace("0.85", "0.25"));
    let after = scratch.read("courtyard/levels/main.world");
    assert_eq!((after.replace("[0, 7.5, 0]", "[0, 0, 0]"), after.matches("[0, 7.5, 0]").count()), (world, 1));
    assert_eq!(scratch.read("courtyard/new/a.wav"), "RIFF");
    assert_eq!(
        (scratch.names("courtyard/.scenekeep/journal"), scratch.read("courtyard/.scenekeep/.gitignore")),
        (vec![], "*\n".into())
    );
}

#[test]
fn a_refused_edit_changes_nothing() {
    let patch = |patch: Value| json!({"path": "main.world", "patch": [patch]});
    let world = "levels/main.world";
    for (change, expected) in [
        (json!({"path": "main.world", "revision": 2, "patch": []}), format!("stale-revision {world}")),
        (polish(), "malformed materials/stone.material".into()),
        (json!({"path": "main.world", "source": "{,}"}), format!("malformed {world}")),
        (json!({"path": "main.world", "revision": 0, "source": "{}"}), format!("destination-exists {world}")),
        (
            json!({"path": "main.world", "sha256": Digest::of(b"other"), "patch": []}),
            format!("conflict {world}"),
        ),
        (json!({"path": "main.world", "entity": "nobody", "patch": []}), format!("malformed {world}")),
        (
            json!({"path": "main.world", "pacth": [], "delete": true}),
            "malformed edits.json /changes/1/pacth".into(),
        ),
        (
            json!({"path": "../../edits.json", "delete": true}),
            "outside-root edits.json /changes/1/path".into(),
        ),
        (json!({"path": "../.git/config", "revision": 0, "source": ""}), "outside-root .git/config".into()),
        (json!({"path": "other.world", "patch": []}), "missing-file levels/other.world".into()),
        (
            json!({"path": "MAIN.world", "revision": 0, "source": "{}"}),
            "case-mismatch levels/MAIN.world".into(),
        ),
        (
            json!({"path": "../Sounds/x.wav", "revision": 0, "source": ""}),
            "case-collision Sounds/x.wav".into(),
        ),
        (json!({"path": "nul.txt", "revision": 0, "source": ""}), "non-portable-name levels/nul.txt".into()),
        (
            json!({"path": "../sounds/bell.wav", "delete": true}),
            "missing-file sounds/bell.sound /clips/0".into(),
        ),
        (
            patch(json!({"op": "replace", "path": "/format", "value": "scenekeep.prefab"})),
            format!("malformed {world} /format"),
        ),
        (
            patch(json!({"op": "add", "path": "/entities/0/visible", "value": "no"})),
            format!("malformed {world} /entities/0/visible"),
        ),
        (
            patch(json!({"op": "add", "path": "/entities/0/parent", "value": "nobody"})),
            format!("malformed {world} /entities/0/parent"),
        ),
        (
            patch(json!({"op": "add", "path": "/resources/x", "value": {"path": "x.sound"}})),
            format!("missing-file {world} /resources/x/path"),
        ),
    ] {
        let scratch = courtyard_with(envelope(json!([polish(), change])));
        let before = scratch.files();
        assert_eq!(scratch.problems(EDIT), [format!("error {expected}")], "{change}");
        assert!(scratch.files() == before && !scratch.path("courtyard/.scenekeep").exists(), "{change}");
    }
}

#[test]
fn a_save_with_no_edits_makes_no_write() {
    let mut same = polish();
    same["patch"][0]["value"] = json!(0.85);
    let scratch = courtyard_with(envelope(json!([same])));
    let modified = || fs::metadata(scratch.path(STONE)).unwrap().modified().unwrap();
    let before = modified();
    assert_eq!(scratch.json(EDIT), json!({"ok": true, "problems": [], "replaced": [], "unreplaced": []}));
    assert!(modified() == before && !scratch.path("courtyard/.scenekeep").exists());
}

#[test]
fn a_world_whose_textures_are_gone_can_be_edited_and_keeps_its_references() {
    let copy = json!({"path": "main.world", "patch": [{"op": "add", "path": "/entities/-", "value": {"id": "new", "components": {"mesh": {"asset": "../models/tower.glb"}}}}]});
    let scratch = courtyard_with(envelope(json!([polish(), copy])));
    fs::remove_dir_all(scratch.path("courtyard/textures")).unwrap();
    fs::remove_file(scratch.path("courtyard/models/tower.glb")).unwrap();
    let stone = scratch.read(STONE);
    assert_eq!(scratch.json(EDIT)["replaced"], json!(["levels/main.world", "materials/stone.material"]));
    assert!(
        scratch.read("courtyard/levels/main.world").contains("../textures/")
            && scratch.read(STONE) == stone.replace("0.85", "0.25")
    );
}

#[test]
fn a_pull_under_an_open_workspace_is_a_conflict_even_at_the_same_size_and_an_older_time() {
    // The file that is saved, and one that is only open.
    for path in ["materials/stone.material", "materials/grass.material"] {
        for deleted in [false, true] {
            let scratch = Scratch::courtyard();
            let (mut workspace, file) = (edited(&scratch), format!("courtyard/{path}"));
            if deleted {
                fs::remove_file(scratch.path(&file)).unwrap();
            } else {
                scratch.replace(&file, "\"name\"", "\"mane\"");
                fs::File::options()
                    .write(true)
                    .open(scratch.path(&file))
                    .unwrap()
                    .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30))
                    .unwrap();
            }
            let before = scratch.files();
            let error = workspace.save_all().unwrap_err();
            assert_eq!(
                error
                    .error
                    .problems()
                    .iter()
                    .map(|problem| (problem.code, &*problem.path))
                    .collect::<Vec<_>>(),
                [(Code::Conflict, path)]
            );
            assert!(scratch.files() == before && workspace.dirty().len() == 2);
        }
    }
}

#[cfg(unix)]
#[test]
fn permissions_survive_and_a_read_only_or_linked_target_is_refused() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = courtyard_with(envelope(json!([polish()])));
    let chmod =
        |path: &str, mode| fs::set_permissions(scratch.path(path), fs::Permissions::from_mode(mode)).unwrap();
    let before = scratch.files();
    chmod(STONE, 0o444);
    assert_eq!(scratch.problems(EDIT), ["error io materials/stone.material"]);
    chmod(STONE, 0o640);
    chmod("courtyard/materials", 0o555);
    assert_eq!(scratch.problems(EDIT), ["error io materials"]);
    chmod("courtyard/materials", 0o755);

    fs::rename(scratch.path(STONE), scratch.path("courtyard/real")).unwrap();
    std::os::unix::fs::symlink("../real", scratch.path(STONE)).unwrap();
    assert_eq!(scratch.problems(EDIT), ["error unsupported materials/stone.material"]);
    fs::rename(scratch.path("courtyard/real"), scratch.path(STONE)).unwrap();
    assert_eq!(scratch.files(), before);

    assert!(scratch.problems(EDIT).is_empty());
    assert_eq!(fs::metadata(scratch.path(STONE)).unwrap().permissions().mode() & 0o777, 0o640);
}

/// A disk on which something holds the stone open for good.
struct Held(Disk);

impl Host for Held {
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        let reply = |request: &Request| match request {
            Request::Rename { to, .. } if to.name() == "stone.material" => Err(FailureKind::Busy.into()),
            _ => self.0.perform(std::slice::from_ref(request)).remove(0),
        };
        requests.iter().map(reply).collect()
    }

    fn release(&mut self) {
        self.0.release();
    }
}

/// A project in which the world is new and the stone is not.
fn interrupted() -> Scratch {
    let scratch = courtyard_with(envelope(json!([polish()])));
    let stone = scratch.read(STONE);
    let error = edited(&scratch).state().save_all(moment()).run(&mut Held(Disk::new())).unwrap_err();
    assert!(
        error.is_interrupted()
            && error
                .error
                .problems()
                .iter()
                .any(|problem| problem.code == Code::Locked && problem.path == "materials/stone.material")
    );
    assert_eq!(scratch.read(STONE), stone, "a failed rename leaves its target");
    scratch
}

#[test]
fn an_interrupted_save_stops_every_command_until_it_is_settled() {
    let (scratch, other) = (interrupted(), interrupted());
    // What a save left before the folder was part of a project must not hide the project's journal.
    other.write("courtyard/levels/.scenekeep/lock", "");
    for command in [EDIT, "check courtyard", "export courtyard out"] {
        assert_eq!(scratch.problems(command), ["error save-interrupted .scenekeep/journal"]);
    }
    let report = scratch.json("recover courtyard");
    assert_eq!(
        [&report["replaced"], &report["unreplaced"]],
        [&json!(["levels/main.world"]), &json!(["materials/stone.material"])]
    );
    let transcripts = [
        scratch.run("recover courtyard"),
        scratch.run("recover courtyard finish"),
        scratch.run("recover courtyard rollback"),
        other.run("recover courtyard/levels rollback"),
    ];
    insta::assert_snapshot!(transcripts.concat());
    assert!(
        scratch.read(STONE).contains("\"New\"")
            && scratch.read("courtyard/levels/main.world").contains("\"New\"")
    );
    assert_eq!(files_of(&other.path("courtyard")), files_of(&Scratch::courtyard().path("courtyard")));
}

#[test]
fn a_foreign_file_stops_both_directions_and_keep_is_the_way_out() {
    let scratch = interrupted();
    scratch.replace(STONE, "0.85", "0.5");
    let before = scratch.files();
    for direction in ["finish", "rollback"] {
        assert_eq!(
            scratch.problems(&format!("recover courtyard {direction}")),
            ["error conflict materials/stone.material"]
        );
    }
    let kept = scratch.json("recover courtyard keep")["kept"].clone();
    let new = kept
        .as_array()
        .unwrap()
        .iter()
        .map(|path| path.as_str().unwrap())
        .find(|path| path.ends_with("-new-stone.material"));
    assert!(scratch.read(&format!("courtyard/{}", new.unwrap())).contains("\"New\""));
    assert!(scratch.files() == before && scratch.problems("check courtyard").is_empty());
}

#[test]
fn a_changed_dependency_stops_finish_but_not_rollback_and_a_missing_file_is_put_back() {
    let scratch = interrupted();
    scratch.replace("courtyard/materials/grass.material", "\"name\"", "\"mane\"");
    fs::remove_file(scratch.path("courtyard/levels/main.world")).unwrap();
    assert_eq!(scratch.problems("recover courtyard finish"), ["error corrupt levels/main.world"]);
    assert_eq!(scratch.problems("recover courtyard rollback"), ["warning missing-file levels/main.world"]);

    let scratch = interrupted();
    scratch.replace("courtyard/materials/grass.material", "\"name\"", "\"mane\"");
    assert_eq!(scratch.problems("recover courtyard finish"), ["error conflict materials/grass.material"]);
}

#[test]
fn a_journal_may_not_reach_outside_the_project() {
    let id = "0123456789abcdef";
    let mut paths = vec![
        "../escaped",
        ".git/hooks/post-checkout",
        "sub/.GIT./config",
        ".scenekeep/lock",
        "..\\escaped",
        "/escaped",
    ];
    paths.extend(cfg!(unix).then_some("link/escaped"));
    for path in paths {
        let operations = json!([{"op": "create", "path": path, "new": Digest::of(b"x")}]);
        let body = json!({"format": "scenekeep.journal", "version": 1, "id": id, "operations": operations, "folders": [], "depends": {}}).to_string();
        let journal = format!("{}\n{body}", Digest::of(body.as_bytes()));
        let scratch = Scratch::with([
            ("p/.scenekeep/journal/journal".to_owned(), &*journal),
            (format!("p/.scenekeep/journal/{id}.0.new"), "x"),
        ]);
        #[cfg(unix)]
        std::os::unix::fs::symlink("..", scratch.path("p/link")).unwrap();
        assert_eq!(scratch.json("recover p finish")["ok"], false, "{path}");
        assert_eq!(scratch.json("recover p keep")["ok"], true, "{path}");
        assert!(scratch.files().is_empty(), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn the_state_folder_may_not_be_a_link() {
    let scratch = courtyard_with(envelope(json!([polish()])));
    fs::create_dir(scratch.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", scratch.path("courtyard/.scenekeep")).unwrap();
    assert_eq!(scratch.problems(EDIT), ["error directory-link .scenekeep"]);
    assert!(scratch.names("elsewhere").is_empty());
}
