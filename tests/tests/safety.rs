//! The safety net: backups, repair, checkpoints, migrations, autosave, the crash guard and play.

mod safety {
    mod autosave;
    mod backups;
    mod checkpoints;
    mod guard;
    mod migrations;
    mod moves;
    #[cfg(target_os = "linux")]
    mod permissions;
    #[cfg(unix)]
    mod play;
    mod repair;
    mod simulated;
    mod versions;
}

use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Change, SaveScope, Transaction};
use scenekeep::{Disk, Moment, Options, Time, Workspace};
use scenekeep_tests::scratch::Scratch;
use scenekeep_tests::simulator::MOMENT;

const STONE: &str = "materials/stone.material";
const WORLD: &str = "levels/main.world";

/// Gives a document a new `name`.
fn rename(path: &str, name: &str) -> Transaction {
    let patch = vec![Operation::Add { path: Pointer::parse("/name").unwrap(), value: Json::string(name) }];
    Transaction::new("Rename").with(Change::patch(path.parse().unwrap(), patch))
}

fn open(scratch: &Scratch) -> Workspace {
    Workspace::open(scratch.path(&format!("courtyard/{WORLD}")), Options::default()).unwrap()
}

/// The `name` of a document of the courtyard, as it is on disk.
fn name_in(scratch: &Scratch, path: &str) -> String {
    let document: serde_json::Value =
        serde_json::from_str(&scratch.read(&format!("courtyard/{path}"))).unwrap();
    document["name"].as_str().unwrap().into()
}

/// So many seconds into a test's own time.
fn after(seconds: u64) -> Moment {
    Moment { time: Time(MOMENT.time.0 + seconds * 1000), ..MOMENT.derive(seconds) }
}

/// Renames documents in one save, from a workspace that has opened `world`.
fn save_names(scratch: &Scratch, world: &str, paths: &[&str], name: &str, moment: Moment) {
    let mut workspace = Workspace::open(scratch.path(world), Options::default()).unwrap();
    for path in paths {
        workspace.edit(rename(path, name)).unwrap();
    }
    Disk::new().run(workspace.saving(SaveScope::All).start(moment)).unwrap();
}
