//! Edits, undoes and takes a snapshot in a workspace of 10,000 documents, beside one of 100.
//!
//! A world that names every material. Each figure is from batches of 200 operations.

use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Options, ProjectPath, Workspace};
use scenekeep_tests::bench::{Cost, median, row, timed};
use scenekeep_tests::scratch::{Scratch, document};
use serde_json::json;

/// One operation is too quick for the clock, so each sample is the mean of this many.
const BATCH: usize = 200;
const ROUNDS: usize = 51;

fn material(number: usize) -> String {
    format!("materials/{}/m{number}.material", number / 100)
}

/// A world that places each of its materials once.
fn open(documents: usize) -> (Scratch, Workspace) {
    let scratch = Scratch::empty();
    let fields =
        r#""name": "Stone", "values": {"baseColor": [0.8, 0.7, 0.5, 1], "metallic": 0, "roughness": 0.5}"#;
    let (mut resources, mut entities) = (serde_json::Map::new(), Vec::new());
    for number in 1..documents {
        scratch.write(&material(number), document("material", number as u32, fields));
        resources.insert(format!("m{number}"), json!({"path": material(number)}));
        let components =
            json!({"material": {"resource": format!("m{number}")}, "transform": {"translation": [0, 0, 0]}});
        entities.push(json!({"id": format!("e{number}"), "components": components}));
    }
    let fields = format!(
        r#""settings": {{"fog": 0}}, "resources": {}, "entities": {}"#,
        json!(resources),
        json!(entities)
    );
    scratch.write("main.world", document("world", 0, &fields));
    let workspace = Workspace::open(scratch.path("main.world"), Options::default()).unwrap();
    assert_eq!(workspace.report().documents.len(), documents);
    (scratch, workspace)
}

#[derive(Clone, Copy)]
enum Target {
    Material,
    Entity,
    Setting,
}

/// The cost of a batch of edits to random targets of one sort, and of undoing them.
fn edit_and_undo(
    workspace: &mut Workspace,
    documents: usize,
    target: Target,
    random: &mut fastrand::Rng,
) -> [Cost; 2] {
    let transaction = |_| {
        let (number, value) = (random.usize(1..documents), Json::new(&random.f64()).unwrap());
        let set = |pointer| vec![Operation::Replace { path: Pointer::parse(pointer).unwrap(), value }];
        let world = workspace.opened().clone();
        Transaction::new("Nudge").with(match target {
            Target::Material => {
                Change::patch(ProjectPath::new(&material(number)).unwrap(), set("/values/roughness"))
            }
            Target::Entity => {
                Change::patch_entity(world, format!("e{number}"), set("/components/transform/translation/1"))
            }
            Target::Setting => Change::patch(world, set("/settings/fog")),
        })
    };
    let transactions: Vec<_> = (0..BATCH).map(transaction).collect();
    let edits = timed(|| transactions.into_iter().for_each(|it| _ = workspace.edit(it).unwrap()));
    let undos = timed(|| (0..BATCH).for_each(|_| _ = workspace.undo().unwrap()));
    assert!(workspace.dirty().is_empty());
    [edits, undos]
}

fn round(workspace: &mut Workspace, documents: usize, random: &mut fastrand::Rng) -> Vec<Cost> {
    let mut costs = [Target::Material, Target::Entity, Target::Setting]
        .map(|it| edit_and_undo(workspace, documents, it, random))
        .concat();
    costs.push(timed(|| (0..BATCH).for_each(|_| _ = std::hint::black_box(workspace.snapshot()))));
    costs
}

pub fn run() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut workspaces = [100, 10_000].map(|documents| (documents, open(documents)));
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| workspaces.each_mut().map(|(count, (_, it))| round(it, *count, &mut random)))
        .collect();
    let names = [
        "Edit one value of a material, among 10,000 documents",
        "Undo that",
        "Edit one value of an entity, in the world that names them all",
        "Undo that",
        "Edit one setting of that world",
        "Undo that",
        "Take and drop a snapshot",
    ];
    for (at, name) in names.into_iter().enumerate() {
        let [few, many] =
            [0, 1].map(|size| median(rounds.iter().map(|it| it[size][at]).collect()).seconds / BATCH as f64);
        let shown = |seconds: f64| format!("{:.2} µs", seconds * 1e6);
        row(name, &shown(many), &format!("among 100: {}", shown(few)), many / few, 2.0);
    }
}
