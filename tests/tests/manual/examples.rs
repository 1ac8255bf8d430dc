//! The manual's Rust, word for word, with what each example takes for granted.

use scenekeep::document::Document;
use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::package::{Item, Writer};
use scenekeep::resources::{Loader, Model, Resources};
use scenekeep::save::Direction;
use scenekeep::scene::Scene;
use scenekeep::workspace::{Change, SaveScope, Scope, Transaction};
use scenekeep::{CrashGuard, Disk, Limits, Options, PackageFile, ProjectPath, Workspace};
use scenekeep::{cook, entropy, export, host_path, moment, scene};
use scenekeep_tests::scratch::Scratch;

use super::pages::{blocks, pages};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn every_example_is_here() {
    let own = Vec::from_iter(include_str!("examples.rs").lines().map(str::trim)).join("\n");
    for (path, page) in pages() {
        for (_, code) in blocks(&page).filter(|(language, _)| *language == "rust") {
            let lines = code.lines().map(str::trim).filter(|line| !line.starts_with("use "));
            assert!(own.contains(Vec::from_iter(lines).join("\n").trim()), "{path}:\n{code}");
        }
    }
}

/// The examples name files from the working directory, which no other test here minds.
#[test]
fn every_example_runs() -> Outcome {
    let before = std::env::current_dir()?;
    for example in [readme, cooking, editing, embedding, packages, resources, safety] {
        let scratch = Scratch::courtyard();
        std::env::set_current_dir(scratch.path("courtyard"))?;
        example(&scratch)?;
        std::env::set_current_dir(&before)?;
    }
    Ok(())
}

#[rustfmt::skip]
fn readme(scratch: &Scratch) -> Outcome {
    let mut workspace = Workspace::open("levels/main.world", Options::default())?;
    workspace.autosave(|status| println!("{status:?}"))?;
    let polish = Operation::Replace { path: Pointer::parse("/values/roughness")?, value: Json::new(&0.2)? };
    workspace.edit(Transaction::new("Polish").with(Change::patch("materials/stone.material".parse()?, vec![polish])))?;
    drop(workspace);
    assert!(scratch.read("courtyard/materials/stone.material").contains("\"roughness\": 0.2"));
    Ok(())
}

#[rustfmt::skip]
fn cooking(scratch: &Scratch) -> Outcome {
    let web = cook::Settings::new(cook::Target::Web).max_texture_size(1024);
    let settings = scene::Settings::new(scene::Format::Glb).cook(web);
    let report = Disk::new().convert("prefabs/bench.prefab", "bench.glb", settings, Options::default())?.report;
    let written = std::fs::metadata(scratch.path("courtyard/bench.glb"))?.len();
    assert_eq!(report.map(|report| report.after.bytes), Some(written));
    Ok(())
}

#[rustfmt::skip]
fn editing(scratch: &Scratch) -> Outcome {
    let mut workspace = Workspace::open("levels/main.world", Options::default())?;
    let world = workspace.opened().clone();
    let hide = Operation::Add { path: Pointer::parse("/visible")?, value: Json::new(&false)? };
    let revised = workspace.edit(Transaction::new("Hide").with(Change::patch_entity(world, "tower", vec![hide])))?;
    workspace.undo()?;
    workspace.save_all()?;
    assert!(revised.revision < workspace.revision());

    let (world, stone) = (workspace.opened().clone(), "materials/stone.material".parse::<ProjectPath>()?);
    let polish = Operation::Replace { path: Pointer::parse("/values/roughness")?, value: Json::new(&0.123)? };
    let transaction = Transaction::new("Polish").with(Change::patch(stone.clone(), vec![polish]));
    let stone = scenekeep::graph::Address::from(stone);
    let window = workspace.open_draft(stone)?;
    let mut draft = workspace.draft_mut(window)?;
    draft.edit(transaction)?;
    draft.set_scope(Scope::Override { document: world.into(), entity: "south-wall".into() });
    workspace.apply_draft(window)?;

    let (snapshot, options) = (workspace.snapshot(), Options::default());
    let (source, destination) = (host_path(".")?, host_path("../out")?);
    Disk::new().run(snapshot.overlay(export::export(source, destination, options, entropy())))?;
    assert!(scratch.read("out/levels/main.world").contains("0.123"));

    let saving = workspace.saving(SaveScope::Staged);
    let thread = std::thread::spawn(move || Disk::new().run(saving.start(moment())));
    // …later…
    workspace.saved(&thread.join().unwrap()?);
    assert_eq!(scratch.read("courtyard/levels/main.world"), scratch.read("out/levels/main.world"));
    Ok(())
}

#[rustfmt::skip]
fn embedding(scratch: &Scratch) -> Outcome {
    let mut workspace = Workspace::open_project(".", Options::default())?;
    let level: ProjectPath = "levels/main.world".parse()?;
    let (mut shown, mut scene) = (workspace.revision(), Scene::resolve(workspace.graph(), &level)?);
    let (dragged_x, drag_number, destination) = (Some(1234.5), 1, "../out");
    workspace.poll()?;
    if shown != workspace.revision() {
        shown = workspace.revision();
        scene = Scene::resolve(workspace.graph(), &level)?;
    }
    if let Some(x) = dragged_x {
        let set = Operation::Replace { path: Pointer::parse("/components/transform/translation/0")?, value: Json::new(&x)? };
        workspace.edit(Transaction::new("Move").with(Change::patch_entity(level, "tower", vec![set])).joining(drag_number))?;
    }
    assert!(shown < workspace.revision() && !scene.nodes.is_empty());

    let job = export::export(host_path(workspace.folder())?, host_path(destination)?, Options::default(), entropy());
    let job = workspace.snapshot().overlay(job);
    let exporting = std::thread::spawn(move || Disk::new().run(job));
    exporting.join().unwrap()?;
    assert!(scratch.read("out/levels/main.world").contains("1234.5"));
    Ok(())
}

#[rustfmt::skip]
fn packages(scratch: &Scratch) -> Outcome {
    scratch.json("pack courtyard courtyard/1.0.skpack --prefix /Game/");
    scratch.json("pack courtyard courtyard/1.1.skpack --base courtyard/1.0.skpack");
    let bytes = "noise";
    // One resource, imported or made in code.
    let writer = Writer::new().prefix("/Game/").compress(true).overwrite(true).with(Item::new("noise.ktx2".parse()?, bytes));
    Disk::new().save_package(writer, "noise.skpack")?;

    let mut reader = PackageFile::reader("1.0.skpack", Limits::default())?;
    reader.add_patch("1.1.skpack", PackageFile::open("1.1.skpack")?)?;
    let world = reader.read("/Game/levels/main.world")?;
    let part = reader.read_part("sounds/bell.wav", 1000..2000)?;
    assert_eq!((&*world, part.len()), (scratch.read("courtyard/levels/main.world").as_bytes(), 1000));
    assert_eq!(scratch.json("verify courtyard/noise.skpack")["files"], 1);
    Ok(())
}

struct Dialogue(usize);

impl Dialogue {
    fn parse(bytes: &[u8]) -> scenekeep::Result<Self> {
        Ok(Self(bytes.len()))
    }
}

#[rustfmt::skip]
fn resources(scratch: &Scratch) -> Outcome {
    scratch.json("pack courtyard courtyard/courtyard.skpack");
    let resources = Resources::new();
    resources.mount_package("/Game/", "courtyard.skpack")?; // or mount_folder("/Game/", "courtyard")
    let world = resources.load::<Document>("/Game/levels/main.world");
    world.wait()?; // or world.await, or ask world.is_loaded_with_dependencies() each frame
    let tower = world.dependency::<Model>("../models/tower.glb");
    assert!(tower.is_some_and(|handle| handle.is_loaded()));

    resources.add_loader(Loader::new("dialogue", |input| Dialogue::parse(input.bytes())).suffix(".dialogue"));
    scratch.write("talk/a.dialogue", "Hello");
    resources.mount_folder("/", "../talk")?;
    assert_eq!(resources.load::<Dialogue>("a.dialogue").wait()?.0, 5);
    Ok(())
}

#[rustfmt::skip]
fn safety(scratch: &Scratch) -> Outcome {
    scratch.write("courtyard/materials/stone.material.bak", scratch.read("courtyard/materials/stone.material"));
    scratch.write("courtyard/materials/stone.material", "{");
    let (mut toasts, show) = (0, drop);
    let mut toast = |_: &str| toasts += 1;
    let (mut workspace, mended) = Workspace::open_mending("levels/main.world", Some(Direction::Finish), Options::default())?;
    mended.repaired.restored.iter().for_each(|restored| toast(&restored.message));
    workspace.autosave(show)?;
    CrashGuard::new("Level Smith", "2.4.0").install();
    // A test that fails is no crash.
    drop(std::panic::take_hook());
    assert_eq!(toasts, 1);
    Ok(())
}
