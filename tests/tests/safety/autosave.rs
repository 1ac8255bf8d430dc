//! Autosave's real thread. The timing itself is tested with the pure policy.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use scenekeep::workspace::SaveStatus::{self, Failed, Saved, Saving};
use scenekeep::{Code, Disk, Options, Problem, Workspace};
use scenekeep_tests::scratch::Scratch;

use crate::{STONE, WORLD, name_in, open, rename};

fn autosave(workspace: &mut Workspace) -> Receiver<SaveStatus> {
    let (sender, statuses) = channel();
    workspace.autosave(move |status| _ = sender.send(status)).unwrap();
    statuses
}

fn next<T>(events: &Receiver<T>) -> T {
    events.recv_timeout(Duration::from_secs(60)).unwrap()
}

#[test]
fn it_saves_on_its_own_thread_and_an_edit_made_meanwhile_is_not_lost() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    let first = name_in(&scratch, STONE);
    // The validator holds each save in the middle until the test lets it go on.
    let ((began, beginnings), (go_on, permits)) = (channel(), channel::<()>());
    let permits = Mutex::new(permits);
    workspace.add_validator(move |_, _| {
        _ = began.send(std::thread::current().id());
        _ = permits.lock().unwrap().recv();
        Vec::new()
    });
    let statuses = autosave(&mut workspace);
    workspace.edit(rename(STONE, "One")).unwrap();
    assert_ne!(next(&beginnings), std::thread::current().id());
    workspace.edit(rename(STONE, "Two")).unwrap();
    workspace.edit(rename(WORLD, "Three")).unwrap();
    drop(go_on);
    assert_eq!([next(&statuses), next(&statuses)], [Saving, Saved]);
    assert_eq!([name_in(&scratch, STONE), name_in(&scratch, WORLD)], ["Two", "Three"]);
    workspace.poll().unwrap();
    assert_eq!(workspace.dirty(), []);

    // Undo still reaches back past the saves, and a checkpoint holds the project as it was opened.
    (0..3).for_each(|_| _ = workspace.undo().unwrap());
    workspace.flush().unwrap();
    assert_eq!((name_in(&scratch, STONE), workspace.status()), (first, Saved));
    let id = scratch.json("checkpoint list courtyard")["checkpoints"][0]["id"].as_str().unwrap().to_owned();
    assert_eq!(scratch.json(&format!("checkpoint compare courtyard {id}"))["changed"], serde_json::json!([]));
}

#[test]
fn a_poll_made_on_hearing_of_a_save_finds_nothing_dirty() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    // The listener holds autosave's thread just after the save, until the test has polled.
    let ((sender, statuses), (go_on, permits)) = (channel(), channel::<()>());
    let permits = Mutex::new(permits);
    let listener = move |status: SaveStatus| {
        _ = sender.send(status.clone());
        if status == Saved {
            _ = permits.lock().unwrap().recv();
        }
    };
    workspace.autosave(listener).unwrap();
    workspace.edit(rename(STONE, "One")).unwrap();
    assert_eq!([next(&statuses), next(&statuses)], [Saving, Saved]);
    workspace.poll().unwrap();
    assert_eq!(workspace.dirty(), []);
    drop(go_on);
}

#[test]
fn a_failure_gives_its_reason_and_is_retried() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    let verdicts = Mutex::new(vec![Problem::error(Code::Conflict, "not now", "Wait.")]);
    workspace.add_validator(move |_, _| std::mem::take(&mut verdicts.lock().unwrap()));
    let statuses = autosave(&mut workspace);
    workspace.edit(rename(STONE, "One")).unwrap();
    assert_eq!(next(&statuses), Saving);
    assert!(matches!(next(&statuses), Failed(error) if error.to_string().contains("not now")));
    assert_eq!((next(&statuses), name_in(&scratch, STONE)), (Saved, "One".into()));
}

#[test]
fn its_own_interrupted_save_is_finished_and_later_edits_follow() {
    let scratch = Scratch::courtyard();
    let (root, doomed) = (scratch.path("courtyard"), Mutex::new(true));
    // Once the world has been replaced, a folder takes the name that the journal would retire to.
    let disk = Disk::new().on_progress(move |_| {
        let names = std::fs::read_dir(root.join(".scenekeep/journal"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let id = names.filter_map(|name| Some(name.to_str()?.strip_suffix(".0.old")?.to_owned())).next();
        if let Some(id) =
            id.filter(|_| std::fs::read_to_string(root.join(WORLD)).unwrap().contains("\"One\""))
            && std::mem::take(&mut *doomed.lock().unwrap())
        {
            std::fs::create_dir(root.join(format!(".scenekeep/journal/{id}.done"))).unwrap();
        }
        ControlFlow::Continue(())
    });
    let mut workspace =
        Workspace::open_on(disk, scratch.path(&format!("courtyard/{WORLD}")), Options::default()).unwrap();
    let _statuses = autosave(&mut workspace);
    workspace.edit(rename(WORLD, "One")).unwrap();
    assert!(workspace.flush().unwrap_err().is_interrupted());

    let blocker = scratch
        .names("courtyard/.scenekeep/journal")
        .into_iter()
        .find(|name| name.ends_with(".done"))
        .unwrap();
    std::fs::remove_dir(scratch.path(&format!("courtyard/.scenekeep/journal/{blocker}"))).unwrap();
    workspace.edit(rename(WORLD, "Two")).unwrap();
    workspace.flush().unwrap();
    assert_eq!((name_in(&scratch, WORLD), workspace.status()), ("Two".into(), Saved));
}

#[test]
fn switching_exporting_and_closing_flush_at_once() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    let other = scratch.path(&format!("courtyard/{STONE}"));
    workspace.edit(rename(WORLD, "Switched")).unwrap();
    assert!(workspace.switch_to(&other).is_err(), "without autosave, that would lose the edit");

    let _statuses = autosave(&mut workspace);
    workspace.switch_to(&other).unwrap();
    assert_eq!(
        (name_in(&scratch, WORLD), workspace.opened().as_str(), workspace.status()),
        ("Switched".into(), STONE, Saved)
    );
    workspace.edit(rename(STONE, "Exported")).unwrap();
    workspace.export(&scenekeep::ProjectPath::root(), scratch.path("out")).unwrap();
    assert!(
        name_in(&scratch, STONE) == "Exported" && scratch.read(&format!("out/{STONE}")).contains("Exported")
    );
    workspace.edit(rename(STONE, "Closed")).unwrap();
    drop(workspace);
    assert_eq!(name_in(&scratch, STONE), "Closed");
}

#[test]
fn its_own_writes_are_no_news_to_the_watcher_and_other_peoples_are_merged() {
    let scratch = Scratch::courtyard();
    let (mut workspace, (wake, woken)) = (open(&scratch), channel());
    workspace.watch(move || _ = wake.send(())).unwrap();
    let statuses = autosave(&mut workspace);
    workspace.edit(rename(STONE, "Ours")).unwrap();
    assert_eq!([next(&statuses), next(&statuses)], [Saving, Saved]);
    next(&woken);
    assert!(workspace.refresh().unwrap().is_none());

    workspace.edit(rename(STONE, "Ours again")).unwrap();
    scratch.replace(&format!("courtyard/{STONE}"), "0.85", "0.5");
    while workspace.poll().unwrap().is_none() {
        next(&woken);
    }
    workspace.flush().unwrap();
    assert!(
        name_in(&scratch, STONE) == "Ours again"
            && scratch.read(&format!("courtyard/{STONE}")).contains("0.5")
    );
}

#[test]
fn a_conflict_in_one_file_does_not_keep_the_others_unsaved() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    workspace.edit(rename(STONE, "Ours")).unwrap();
    scratch.replace(
        &format!("courtyard/{STONE}"),
        &format!("\"{}\"", name_in(&scratch, STONE)),
        "\"Theirs\"",
    );
    workspace.refresh().unwrap();
    let _statuses = autosave(&mut workspace);
    workspace.edit(rename(WORLD, "Saved")).unwrap();
    assert!(workspace.flush().unwrap_err().error.has(Code::Conflict));
    assert_eq!([name_in(&scratch, STONE), name_in(&scratch, WORLD)], ["Theirs", "Saved"]);
    workspace.resolve(&STONE.parse().unwrap(), scenekeep::workspace::Side::Ours).unwrap();
    workspace.flush().unwrap();
    assert_eq!(name_in(&scratch, STONE), "Ours");
}

#[test]
fn a_relocation_right_after_an_autosave_does_not_revert_the_file_it_leaves() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    let statuses = autosave(&mut workspace);
    workspace.edit(rename(STONE, "Saved")).unwrap();
    assert_eq!([next(&statuses), next(&statuses)], [Saving, Saved]);
    let (document, destination) = (STONE.parse().unwrap(), "rock.material".parse().unwrap());
    workspace
        .relocate(scenekeep::workspace::Relocation::Move { document, destination, remove_old: false })
        .unwrap();
    workspace.flush().unwrap();
    assert_eq!([name_in(&scratch, STONE), name_in(&scratch, "rock.material")], ["Saved", "Saved"]);
}

#[test]
fn flushing_and_closing_merge_an_outside_change_that_was_not_polled() {
    let (scratch, stone) = (Scratch::courtyard(), format!("courtyard/{STONE}"));
    let mut workspace = open(&scratch);
    let statuses = autosave(&mut workspace);
    scratch.replace(&stone, "0.85", "0.5");
    workspace.edit(rename(STONE, "Flushed")).unwrap();
    workspace.flush().unwrap();
    assert!(name_in(&scratch, STONE) == "Flushed" && scratch.read(&stone).contains("0.5"));
    assert_eq!(workspace.poll().unwrap().unwrap().files[0].path.as_str(), STONE);

    scratch.replace(&stone, "0.5", "0.125");
    workspace.edit(rename(STONE, "Closed")).unwrap();
    drop(workspace);
    assert!(name_in(&scratch, STONE) == "Closed" && scratch.read(&stone).contains("0.125"));
    assert_eq!(statuses.iter().last(), Some(Saved));
}

#[test]
fn what_closing_can_not_save_is_rescued() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    workspace.rescue_to(scratch.path("rescued"));
    let statuses = autosave(&mut workspace);
    scratch.replace(&format!("courtyard/{STONE}"), "\"Stone\"", "\"Theirs\"");
    workspace.edit(rename(STONE, "Ours")).unwrap();
    workspace.edit(rename(WORLD, "Saved")).unwrap();
    drop(workspace);
    assert_eq!([name_in(&scratch, STONE), name_in(&scratch, WORLD)], ["Theirs", "Saved"]);
    let kept = format!("rescued/{}/project/{STONE}", scratch.names("rescued")[0]);
    assert!(scratch.read(&kept).contains("\"Ours\""));
    let Some(Failed(error)) = statuses.iter().last() else { panic!("the listener heard of no failure") };
    assert!(error.problems().iter().any(|problem| problem.message.contains("kept aside")));
}

#[test]
fn closing_rescues_a_draft_that_was_not_applied() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    workspace.rescue_to(scratch.path("rescued"));
    let statuses = autosave(&mut workspace);
    let draft = workspace.open_draft(scenekeep::ProjectPath::new(STONE).unwrap()).unwrap();
    workspace.draft_mut(draft).unwrap().edit(rename(STONE, "Drafted")).unwrap();
    drop(workspace);
    let kept = format!("rescued/{}/draft-1/{STONE}", scratch.names("rescued")[0]);
    assert!(scratch.read(&kept).contains("Drafted") && name_in(&scratch, STONE) == "Stone");
    assert!(matches!(statuses.iter().last(), Some(Failed(_))));
}

#[test]
fn an_export_goes_ahead_when_its_flush_fails() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    workspace.rescue_to(scratch.path("rescued"));
    workspace.add_validator(|_, _| vec![Problem::error(Code::Malformed, "not now", "Wait.")]);
    let _statuses = autosave(&mut workspace);
    workspace.edit(rename(STONE, "Exported")).unwrap();
    workspace.export(&scenekeep::ProjectPath::root(), scratch.path("out")).unwrap();
    assert!(scratch.read(&format!("out/{STONE}")).contains("Exported"));
    assert!(name_in(&scratch, STONE) == "Stone" && matches!(workspace.status(), Failed(_)));
}
