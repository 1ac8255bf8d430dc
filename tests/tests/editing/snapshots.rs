use scenekeep::scene::{ConvertInput, Format, Output, Settings, convert};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Disk, Options, entropy, export, host_path};
use scenekeep_tests::scratch::{Scratch, files_of};

use super::fixture::*;
use super::relocation::moving;

#[test]
fn a_snapshot_exports_on_another_thread_just_what_saving_it_would() {
    let (scratch, mut workspace) = opened();
    let paint = Transaction::new("Paint")
        .with(Change::patch(path(BRICK), vec![add("/textures/baseColor", "..\\new/folder/red.png".into())]))
        .with(Change::bytes(path("new/folder/red.png"), "red").creating())
        .with(Change::bytes(path("art/glow.png"), "brighter"))
        .with(Change::delete(path("art/brick.png")));
    workspace.edit(paint).unwrap();
    workspace.relocate(moving(LAMP, "things/lamp.prefab", true)).unwrap();
    let (snapshot, out) = (workspace.snapshot(), Scratch::empty());
    workspace.edit(set(WORLD, "/name", "Later")).unwrap();
    assert_eq!(snapshot.revision().0, 3);

    let (source, destination) =
        (host_path(scratch.path("")).unwrap(), host_path(out.path("staged")).unwrap());
    let job = move || {
        Disk::new().run(snapshot.overlay(export::export(source, destination, Options::default(), entropy())))
    };
    std::thread::spawn(job).join().unwrap().unwrap();
    assert_eq!((on_disk(&scratch), &*out.read("staged/art/glow.png")), (files(), "brighter"));

    workspace.undo().unwrap();
    workspace.save_all().unwrap();
    Disk::new().export(scratch.path(""), out.path("saved"), Options::default()).unwrap();
    assert_eq!(files_of(&out.path("staged")), files_of(&out.path("saved")));
}

#[test]
fn a_snapshot_is_unmoved_by_later_saves() {
    let (scratch, mut workspace) = opened();
    let snapshot = workspace.snapshot();
    workspace.relocate(moving(LAMP, "lamp.prefab", true)).unwrap();
    workspace.save_all().unwrap();
    let job = export::export(
        host_path(scratch.path(WORLD)).unwrap(),
        host_path(scratch.path("out")).unwrap(),
        Options::default(),
        entropy(),
    );
    Disk::new().run(snapshot.overlay(job)).unwrap();
    [WORLD, LAMP]
        .into_iter()
        .for_each(|file| assert_eq!(scratch.read(&format!("out/{file}")).as_bytes(), files()[file]));
}

#[test]
fn a_snapshot_converts_to_just_what_saving_it_would() {
    let scratch = Scratch::courtyard();
    let (world, before) = (scratch.path("courtyard/levels/main.world"), scratch.files());
    let mut workspace = scenekeep::Workspace::open(&world, Options::default()).unwrap();
    let marker = b"Unsaved texture";
    let image = [&before["courtyard/textures/moss.png"][..], marker].concat();
    let paint =
        set("materials/stone.material", "/textures", serde_json::json!({"baseColor": "../new/paint.png"}));
    workspace.edit(paint.with(Change::bytes(path("new/paint.png"), image).creating())).unwrap();
    workspace.edit(set(WORLD, "/entities/0/name", "Unsaved name")).unwrap();

    let out = Scratch::empty();
    let job = |name| {
        let (input, output) = (host_path(&world).unwrap(), host_path(out.path(name)).unwrap());
        convert(
            ConvertInput::File(input),
            Output::New(output),
            Settings::new(Format::Glb),
            Options::default(),
            MOMENT,
        )
    };
    Disk::new().run(workspace.snapshot().overlay(job("staged.glb"))).unwrap();
    assert_eq!(scratch.files(), before);
    workspace.save_all().unwrap();
    Disk::new().run(job("saved.glb")).unwrap();
    let files = out.files();
    assert_says(String::from_utf8_lossy(&files["staged.glb"]), &["Unsaved name", "Unsaved texture"]);
    assert!(files["staged.glb"] == files["saved.glb"]);
}
