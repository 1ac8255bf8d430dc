//! Two programs work out their changes from one state, and then save one after the other.

use scenekeep::job::{Host, MemoryHost, Request, Step};
use scenekeep::workspace::{Change, SaveScope, Transaction};
use scenekeep::{Code, Disk, HostPath, Options, Workspace, moment};
use scenekeep_core::project;
use scenekeep_core::project::MovePlan;
use scenekeep_core::workspace;
use scenekeep_tests::scratch::{Scratch, in_memory};
use scenekeep_tests::simulator::{Profile, ROOT, SaveTrial, Search, SimDisk};
use serde_json::json;

use super::deleting::deleting;
use super::fixture::*;
use super::relocation::moving;

const SPARE: &str = "art/spare.png";

fn glb(uri: &str) -> Vec<u8> {
    let json = format!("{:<96}", json!({"asset": {"version": "2.0"}, "images": [{"uri": uri}]}).to_string());
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    // The binary chunk is long, so that the model is read only in part.
    let length = 64 << 10;
    let parts =
        [b"glTF", &*words(&[2, 124 + length, 96]), b"JSON", json.as_bytes(), &words(&[length]), b"BIN\0"];
    [parts.concat(), vec![0; length as usize]].concat()
}

fn plan(file: &str) -> String {
    json!({"format": "scenekeep.export", "version": 1, "files": [file]}).to_string()
}

fn racing_project() -> Scratch {
    let scratch = project();
    scratch.write(SPARE, "spare");
    scratch.write("art/old.glb", glb("glow.png"));
    scratch.write("old.json", plan("art/glow.png"));
    scratch
}

/// Each way in which an edit can come to name the spare file.
fn namings() -> Vec<Change> {
    let gltf = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "spare.png"}]}"#;
    let material = canonical("material", 9, json!({"textures": {"baseColor": SPARE}}));
    vec![
        Change::patch(path(BRICK), vec![add("/textures/normal", json!("../art/spare.png"))]),
        Change::bytes(path("new.material"), material).creating(),
        Change::bytes(path("art/bulb.gltf"), gltf),
        Change::bytes(path("art/new.gltf"), gltf).creating(),
        Change::bytes(path("art/old.glb"), glb("spare.png")),
        Change::bytes(path("old.json"), plan(SPARE)),
        Change::bytes(path("new.json"), plan(SPARE)).creating(),
    ]
}

fn edited(scratch: &Scratch, transaction: Transaction) -> Workspace {
    let mut workspace = open(scratch);
    workspace.edit(transaction).unwrap();
    workspace
}

fn planned_move(scratch: &Scratch, to: &str) -> MovePlan {
    Disk::new().plan_move(scratch.path(SPARE), scratch.path(to), Options::default()).unwrap()
}

#[test]
fn of_an_edit_and_a_move_or_a_delete_only_the_first_to_save_succeeds() {
    for (change, edit_is_first) in
        namings().into_iter().flat_map(|change| [(change.clone(), true), (change, false)])
    {
        for destination in [Some("art/moved.png"), Some("art/Spare.png"), None] {
            let (scratch, case) =
                (racing_project(), format!("{} {destination:?} {edit_is_first}", change.path));
            let mut editor = edited(&scratch, Transaction::new("Name").with(change.clone()));
            let mut edit = || editor.save_all().map(drop);
            let mut deleter = edited(&scratch, deleting(SPARE));
            let plan = destination.map(|to| planned_move(&scratch, to));
            let mut removal = || match plan.clone() {
                Some(plan) => Disk::new().run(plan.commit(moment())).map(drop),
                None => deleter.save_all().map(drop),
            };
            let mut saves: [&mut dyn FnMut() -> _; 2] = [&mut edit, &mut removal];
            saves.rotate_left(usize::from(!edit_is_first));
            saves[0]().expect(&case);
            let after_first = scratch.files();
            assert!(saves[1]().expect_err(&case).has(Code::Conflict), "{case}");
            assert_eq!(scratch.files(), after_first, "{case}");
        }
    }
}

#[test]
fn an_unrelated_save_stops_neither() {
    let scratch = racing_project();
    let (plan, mut deleter) = (planned_move(&scratch, "moved.png"), edited(&scratch, deleting("old.json")));
    let notes = Change::bytes(path("notes.json"), "{}").creating();
    edited(&scratch, Transaction::new("Note").with(notes)).save_all().unwrap();
    Disk::new().run(plan.commit(moment())).unwrap();
    deleter.save_all().unwrap();
}

#[test]
fn a_plan_may_list_a_file_that_is_not_there_yet() {
    let scratch = racing_project();
    let change = Change::bytes(path("old.json"), plan("build/atlas.png"));
    assert_eq!(
        edited(&scratch, Transaction::new("List").with(change)).save_all().unwrap().replaced().len(),
        1
    );
}

#[test]
fn seeing_the_move_does_not_let_the_broken_name_be_saved_but_other_files_are() {
    let scratch = racing_project();
    let mut workspace = edited(&scratch, set(BRICK, "/textures/normal", "../art/spare.png"));
    workspace.edit(set(LAMP, "/name", "Lamp")).unwrap();
    Disk::new().run(planned_move(&scratch, "art/moved.png").commit(moment())).unwrap();
    (0..2).for_each(|_| _ = workspace.refresh().unwrap());
    assert_says(refusal(workspace.save_all()), &[BRICK, SPARE, "moved or deleted"]);

    workspace.autosave(drop).unwrap();
    assert_says(refusal(workspace.flush()), &[BRICK, SPARE, "moved or deleted"]);
    assert_eq!(names(workspace.dirty()), [BRICK]);
    workspace.edit(set(BRICK, "/textures/normal", "../art/moved.png")).unwrap();
    workspace.flush().unwrap();
    assert_eq!(workspace.dirty(), []);
}

fn staged(host: &mut impl Host, commands: Vec<workspace::Command>) -> workspace::WorkspaceState {
    let file = HostPath::new(ROOT).join(WORLD);
    let mut workspace = workspace::WorkspaceState::open(file, Options::default()).run(host).unwrap();
    for command in commands {
        workspace.accept(workspace.prepare(command).run(host).unwrap()).unwrap();
    }
    workspace
}

#[test]
fn saving_a_new_name_asks_no_more_of_a_larger_project() {
    let requests = |levels: u32| {
        let mut all = files();
        all.extend(
            (0..levels)
                .map(|at| (format!("more/{at}/a.world"), canonical("world", 100 + at, json!({})).into())),
        );
        let mut host: MemoryHost = in_memory(all);
        let workspace = staged(&mut host, vec![set(BRICK, "/textures/normal", "../art/glow.png").into()]);
        let (mut step, mut asked) =
            (workspace.saving(SaveScope::Staged).start(MOMENT), Vec::<Request>::new());
        while let Step::Wait(job) = step {
            asked.extend_from_slice(job.requests());
            let replies = host.perform(job.requests());
            step = job.resume(replies);
        }
        assert!(matches!(step, Step::Done(Ok(_))));
        asked.len()
    };
    assert_eq!(requests(1), requests(200));
}

#[test]
fn saves_that_check_the_project_under_its_lock_survive_crashes() {
    for profile in Profile::ALL {
        let mut all = files();
        all.insert(SPARE.into(), b"spare".into());
        all.insert(format!("{LAMP}.bak"), all[LAMP].clone());
        let all = all.iter().map(|(path, bytes)| (&**path, String::from_utf8_lossy(bytes).into_owned()));
        let mut disk = SimDisk::new(profile, all);
        let commands = vec![
            set(BRICK, "/textures/normal", "../art/glow.png").into(),
            deleting(SPARE).into(),
            workspace::Action::Relocate(moving(LAMP, "things/lamp.prefab", true)).into(),
        ];
        let workspace = staged(&mut disk, commands);
        let trial = SaveTrial::new(disk.clone(), || workspace.save_all(MOMENT));
        assert!(trial.saved().contains_key("things/lamp.prefab.bak") && !trial.saved().contains_key(SPARE));
        trial.crashes(Search::seeded(2, 1), 0).unwrap();

        let [from, to] = [SPARE, "spare.png"].map(|path| HostPath::new(ROOT).join(path));
        let trial =
            SaveTrial::new(disk, || project::move_path(from.clone(), to.clone(), Options::default(), MOMENT));
        trial.crashes(Search::seeded(2, 1), 0).unwrap();
    }
}
