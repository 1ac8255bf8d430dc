//! Prefixes, the order of mounts, patches and physical paths.

use scenekeep::document::Document;
use scenekeep::package::{Item, Writer};
use scenekeep::resources::{IntoName, Resources};
use scenekeep::{Bytes, Code, HostPath};
use scenekeep_tests::scratch::{Scratch, document, id};

use super::fixture::{drained, names, pack, unkept, unwatched, web};

fn sound(number: u32, name: &str) -> String {
    document("sound", number, &format!(r#""name": "{name}""#))
}

/// The `name` of a document, or the code of why it has none.
fn name_of(resources: &Resources, name: impl IntoName) -> String {
    match resources.load_with::<Document>(name, unkept()).wait() {
        Ok(document) => document.header().name().unwrap().into(),
        Err(error) => error.problems()[0].code.to_string(),
    }
}

/// `1.skpack`, and the patches `2.skpack` and `3.skpack`.
fn builds() -> Scratch {
    let scratch = Scratch::with([
        ("p/plan.json", r#"{"format": "scenekeep.export", "version": 1, "roots": ["*.sound"]}"#.into()),
        ("p/same.sound", sound(1, "same")),
        ("p/changed.sound", sound(2, "one")),
        ("p/removed.sound", sound(3, "removed")),
        ("p/from.sound", sound(4, "moved")),
    ]);
    pack(&scratch, "p/plan.json 1.skpack --prefix /Game/");
    scratch.write("p/changed.sound", sound(2, "two"));
    scratch.write("p/added.sound", sound(5, "added"));
    std::fs::remove_file(scratch.path("p/removed.sound")).unwrap();
    std::fs::rename(scratch.path("p/from.sound"), scratch.path("p/to.sound")).unwrap();
    pack(&scratch, "p/plan.json 2.skpack --base 1.skpack");
    scratch.write("p/changed.sound", sound(2, "three"));
    pack(&scratch, "p/plan.json 3.skpack --base 1.skpack --base 2.skpack");
    scratch
}

#[test]
fn base_and_patches_resolve_by_path_and_by_id() {
    let (scratch, resources) = (builds(), unwatched());
    let mount = |build| resources.mount_package("/dlc", scratch.path(&format!("{build}.skpack")));
    let by_path = || {
        ["same", "changed", "removed", "from", "to", "added"]
            .map(|stem| name_of(&resources, format!("/dlc/Game/{stem}.sound")))
    };
    let by_id = || [1, 2, 3, 4, 5].map(|number| name_of(&resources, id(number)));
    const NONE: &str = "missing-file";

    assert!(mount(2).unwrap_err().has(Code::MissingFile));
    let base = mount(1).unwrap();
    assert!(mount(3).unwrap_err().has(Code::Conflict));
    let (held, events) = (resources.load::<Document>(id(2)), resources.events());
    let name = || held.wait().unwrap().header().name().unwrap().into_owned();
    assert_eq!(name(), "one");
    let patch = mount(2).unwrap();
    assert_eq!(name(), "two");
    assert_eq!(drained(&events), ["Loaded /dlc/Game/changed.sound", "Modified /dlc/Game/changed.sound"]);
    mount(3).unwrap();
    assert_eq!(name(), "three");
    assert_eq!(by_path(), ["same", "three", NONE, NONE, "moved", "added"]);
    assert_eq!(by_id(), ["same", "three", NONE, "moved", "added"]);
    assert!(
        !resources.exists("/dlc/Game/removed.sound") && !resources.exists(id(3)) && resources.exists(id(5))
    );
    let physical = |build| name_of(&resources, scratch.path(&format!("{build}.skpack/changed.sound")));
    assert_eq!([1, 2, 3].map(physical), ["one", "two", "three"]);

    resources.unmount(patch).unwrap();
    assert_eq!(by_path(), ["same", "one", "removed", "moved", NONE, NONE]);
    resources.unmount(base).unwrap();
    assert_eq!((by_id(), name()), ([NONE; 5].map(String::from), "one".into()));
    assert!(resources.unmount(patch).is_err());
}

#[test]
fn a_later_mount_wins_only_where_it_has_a_file() {
    let (scratch, resources) = (builds(), unwatched());
    scratch.write("mod/same.sound", sound(1, "modded"));
    scratch.write("mod/changed.sound", sound(2, "modded"));
    scratch.write("mod/new.sound", document("sound", 9, r#""name": "new", "clips": ["added.sound"]"#));
    resources.mount_package("/", scratch.path("1.skpack")).unwrap();
    resources.mount_folder("Game", scratch.path("mod")).unwrap();
    resources.mount_package("/", scratch.path("2.skpack")).unwrap();
    assert_eq!([1, 2, 4, 9].map(|number| name_of(&resources, id(number))), ["modded", "two", "moved", "new"]);
    assert!(resources.mount_folder("/../x", scratch.path("mod")).unwrap_err().has(Code::Malformed));
    assert!(resources.mount_folder("/", scratch.path("nowhere")).unwrap_err().has(Code::MissingFile));
    assert!(resources.mount_package("/", scratch.path("mod/new.sound")).is_err());
}

#[test]
fn a_physical_path_needs_no_mount_and_is_the_same_resource_with_one() {
    let (scratch, resources) =
        (Scratch::with([("dir/a.skpack", web(&[("x/a", &["b", "c"]), ("b", &[])]))]), unwatched());
    resources.mount_source("/", HostPath::new("/other.skpack"), web(&[("b", &[]), ("c", &[])])).unwrap();
    let (physical, package) =
        (scratch.path("dir/a.skpack/x/a"), scenekeep::host_path(scratch.path("dir/a.skpack")).unwrap());
    assert!(resources.exists(&*physical) && !resources.exists(scratch.path("dir/a.skpack/c")));
    let a = resources.load_with::<Bytes>(&*physical, unkept());
    assert_eq!(*a.wait().unwrap(), "x/a");
    assert_eq!(names(&resources), [format!("{package}/x/a"), format!("{package}/b"), "/c".into()].into());
    for missing in ["dir/a.skpack/c", "dir/b.skpack/a"] {
        assert!(resources.load::<Bytes>(scratch.path(missing)).wait().unwrap_err().has(Code::MissingFile));
    }
    drop(a);
    resources.mount_package("/A", scratch.path("dir/a.skpack")).unwrap();
    assert_eq!(resources.load::<Bytes>(physical), resources.load::<Bytes>("/A/x/a"));
}

#[test]
fn ids_are_found_in_a_folder_even_later_but_never_guessed() {
    let (scratch, resources) = (Scratch::courtyard(), unwatched());
    let script = resources.load::<String>("5731fdd3-3535-4e69-a824-6ebb583cd5c5");
    assert!(script.wait().unwrap_err().has(Code::MissingFile));
    scratch.write("courtyard/one.sound", sound(1, "one"));
    scratch.write("courtyard/copy.sound", sound(1, "copy"));
    resources.mount_folder("/", scratch.path("courtyard")).unwrap();
    assert_eq!(*script.wait().unwrap(), scratch.read("courtyard/scripts/game.lua"));
    assert_eq!(script, resources.load::<String>("scripts/game.lua"));
    assert_eq!(name_of(&resources, id(1)), "duplicate-id");
}

#[test]
fn packing_over_a_mounted_package_does_not_disturb_it() {
    let (scratch, resources) = (Scratch::empty(), unwatched());
    let save = |text: &'static str| {
        let writer = Writer::new().with(Item::new("a".parse().unwrap(), text)).overwrite(true);
        scenekeep::Disk::new().save_package(writer, scratch.path("a.skpack")).unwrap();
    };
    save("old");
    resources.mount_package("/", scratch.path("a.skpack")).unwrap();
    save("newer");
    assert_eq!(*resources.load::<String>("a").wait().unwrap(), "old");
}

#[cfg(unix)]
#[test]
fn nothing_outside_a_folder_is_loaded() {
    let (scratch, resources) = (Scratch::with([("secret", "x"), ("p/a", "a")]), unwatched());
    std::os::unix::fs::symlink(scratch.path("secret"), scratch.path("p/link")).unwrap();
    std::os::unix::fs::symlink(scratch.path(""), scratch.path("p/up")).unwrap();
    resources.mount_folder("/", scratch.path("p")).unwrap();
    for name in ["link", "up/secret", "../secret", "a/../../secret"] {
        assert!(resources.load::<Bytes>(name).wait().unwrap_err().has(Code::MissingFile), "{name}");
    }
}
