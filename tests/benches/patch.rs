//! Patches one value of a world of 100,000 entities, beside opening that world.
//!
//! One world of 100,000 entities, through `Workspace::edit`. The heap is counted by the allocator, with a snapshot
//! of each revision kept.

use std::alloc::System;

use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Options, Workspace};
use scenekeep_tests::bench::{median, row, time_row, timed};
use scenekeep_tests::scratch::{Scratch, id};
use serde_json::json;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ENTITIES: usize = 100_000;

fn heap_bytes() -> f64 {
    HEAP.stats().bytes_allocated as f64 - HEAP.stats().bytes_deallocated as f64
}

fn main() {
    let (scratch, mut random) = (Scratch::empty(), fastrand::Rng::with_seed(1));
    let entity = |at: usize| {
        let transform =
            json!({"translation": [at as f64 * 0.25, 0, -(at as f64) / 8.0], "rotation": [0, 0.6, 0, 0.8]});
        let mesh = json!({"asset": format!("models/prop-{}.gltf", at % 30)});
        let parent = (!at.is_multiple_of(100)).then(|| format!("e{}", at - at % 100));
        json!({"id": format!("e{at}"), "name": format!("Prop {at}"), "parent": parent, "components": {"transform": transform, "mesh": mesh}})
    };
    let entities: Vec<_> = (0..ENTITIES).map(entity).collect();
    let world = json!({"format": "scenekeep.world", "version": 1, "id": id(1), "entities": entities});
    let text = Json::new(&world).unwrap().value().canonical();
    scratch.write("main.world", &text);
    (0..30)
        .for_each(|at| scratch.write(&format!("models/prop-{at}.gltf"), r#"{"asset": {"version": "2.0"}}"#));

    let open = || Workspace::open(scratch.path("main.world"), Options::default()).unwrap();
    let mut nudge = |workspace: &mut Workspace| {
        let path = Pointer::parse("/components/transform/translation/1").unwrap();
        let patch = vec![Operation::Replace { path, value: Json::new(&random.f64()).unwrap() }];
        let change =
            Change::patch_entity(workspace.opened().clone(), format!("e{}", random.usize(..ENTITIES)), patch);
        timed(|| workspace.edit(Transaction::new("Nudge").with(change)).unwrap())
    };

    let (mut opens, mut firsts, mut patches, mut grown) =
        (Vec::new(), Vec::new(), Vec::with_capacity(5000), 0.0);
    for _ in 0..5 {
        opens.push(timed(open));
        let mut workspace = open();
        let (before, mut kept) = (heap_bytes(), Vec::new());
        for _ in 0..1000 {
            patches.push(nudge(&mut workspace));
            kept.push(workspace.snapshot());
        }
        grown = f64::max(grown, heap_bytes() - before);
        firsts.push(patches[patches.len() - 1000]);
    }
    let opening = median(opens);
    time_row("Patch one value of 100,000 entities", median(patches), "opening the world", opening, 0.01);
    time_row("The first such patch", median(firsts), "opening the world", opening, 0.01);
    let megabytes = |bytes: f64| format!("{:.1} MB", bytes / 1e6);
    let size = text.len() as f64;
    row(
        "Heap for 1,000 such revisions, all kept",
        &megabytes(grown),
        &format!("its text: {}", megabytes(size)),
        grown / size,
        1.0,
    );
}
