//! libFuzzer's way in to the target that `SCENEKEEP_FUZZ` names. Without that, it lists the targets. `run` drives it.

#![no_main]

#[path = "../src/fuzz/mod.rs"]
pub mod fuzz;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, process};

use fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let names = Vec::from_iter(TARGETS.iter().map(|it| it.name)).join(" ");
    let Ok(name) = env::var("SCENEKEEP_FUZZ") else {
        println!("{names}");
        process::exit(0)
    };
    TARGETS.iter().find(|it| it.name == name).unwrap_or_else(|| {
        eprintln!("error: `{name}` is none of the targets: {names}");
        process::exit(2)
    })
});

/// Writes the target's seeds into the folder that `SCENEKEEP_FUZZ_SEEDS` names.
fn sow(target: &Target) {
    let Some(inputs) = env::var_os("SCENEKEEP_FUZZ_SEEDS").map(PathBuf::from) else { return };
    let testdata = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../testdata");
    let folders = [testdata].into_iter().chain(env::var_os("SCENEKEEP_CORPUS").map(PathBuf::from));
    for (index, seed) in folders.flat_map(|folder| target.seeds(&folder)).enumerate() {
        fs::write(inputs.join(format!("seed-{index}")), seed).expect("the folder of inputs can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: sow(&TARGET), |bytes: &[u8]| (TARGET.run)(bytes));
