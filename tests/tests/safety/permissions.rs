//! Nothing that a save leaves behind is readable by more people than the file that it came from.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use scenekeep_tests::scratch::{Scratch, document};

use crate::{after, save_names};

const SECRET: &str = "the-twist";
const ACCESS: &str = "system.posix_acl_access";
const DEFAULT: &str = "system.posix_acl_default";
/// `user::rw-, user:1234:rw-, group::---, mask::rw-, other::---`.
const ONE_GUEST: &str =
    "0200000001000600ffffffff02000600d204000004000000ffffffff10000600ffffffff20000000ffffffff";

/// A project whose terrain is in a folder of its own, and holds [`SECRET`].
fn project() -> Scratch {
    let scratch = Scratch::with([
        ("scenekeep.json", r#"{"format": "scenekeep.project", "version": 1, "name": "P"}"#.into()),
        ("a.world", document("world", 1, r#""resources": {"hills": {"path": "plot/hills.terrain"}}"#)),
        (
            "plot/hills.terrain",
            document("terrain", 2, &format!(r#""notes": "{SECRET}", "heightmap": "../height.raw""#)),
        ),
        ("height.raw", "heights!".into()),
    ]);
    for (path, mode) in [("", 0o755), ("plot", 0o755), ("plot/hills.terrain", 0o644)] {
        chmod(&scratch, path, mode);
    }
    scratch
}

fn chmod(scratch: &Scratch, path: &str, mode: u32) {
    fs::set_permissions(scratch.path(path), fs::Permissions::from_mode(mode)).unwrap();
}

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o7777
}

fn python(script: &str, path: &Path, arguments: &[&str]) -> String {
    let script = format!("import os, sys, zipfile; path, *rest = sys.argv[1:]; {script}");
    let output = std::process::Command::new("python3")
        .args(["-c", &script])
        .arg(path)
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn set_attribute(path: &Path, name: &str, hexadecimal: &str) {
    python("os.setxattr(path, rest[0], bytes.fromhex(rest[1]))", path, &[name, hexadecimal]);
}

/// The mode, and each extended attribute but a security label.
fn permissions(path: &Path) -> (u32, String) {
    let script = "print(*(f'{name}={os.getxattr(path, name).hex()}' for name in sorted(os.listxattr(path)) if name[:9] != 'security.'))";
    (mode(path), python(script, path, &[]))
}

/// Every file and folder below `folder`. With `as_stranger`, only what somebody who is neither owner nor member can open.
fn entries(folder: &Path, as_stranger: bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if !as_stranger || mode(&path) & if path.is_dir() { 0o011 } else { 0o044 } != 0 {
            found.extend(if path.is_dir() { entries(&path, as_stranger) } else { Vec::new() });
            found.push(path);
        }
    }
    found
}

fn holding_secret(scratch: &Scratch, as_stranger: bool) -> Vec<PathBuf> {
    let mut found = entries(&scratch.path(""), as_stranger);
    found.retain(|path| fs::read_to_string(path).is_ok_and(|text| text.contains(SECRET)));
    found
}

/// Saves, takes a checkpoint, moves with a rewrite, repairs, deletes and restores. The terrain ends in `deep/plot`.
fn go_through_everything(scratch: &Scratch) {
    let run = |line: &str| assert_eq!(scratch.json(line)["ok"], true, "{}", scratch.run(line));
    save_names(scratch, "a.world", &["plot/hills.terrain"], "Saved", scenekeep::moment());
    run("checkpoint create . first");
    run("mv plot deep/plot");
    scratch.write("deep/plot/hills.terrain", format!("{{\"notes\": \"{SECRET}"));
    run("repair .");
    fs::remove_file(scratch.path("deep/plot/hills.terrain")).unwrap();
    run("checkpoint restore . first");
}

#[test]
fn every_copy_of_a_document_has_its_mode_acl_and_attributes() {
    let scratch = project();
    let terrain = scratch.path("plot/hills.terrain");
    set_attribute(&terrain, ACCESS, ONE_GUEST);
    set_attribute(&terrain, "user.label", "0102");
    let expected = permissions(&terrain);
    go_through_everything(&scratch);

    let copies = holding_secret(&scratch, false);
    for kind in ["hills.terrain.bak", "hills.terrain.corrupt", "/saved/", "/objects/", "/deleted/"] {
        assert!(copies.iter().any(|path| path.to_string_lossy().contains(kind)), "no {kind} in {copies:?}");
    }
    for copy in copies {
        assert_eq!(permissions(&copy), expected, "{copy:?}");
    }
}

#[test]
fn no_copy_escapes_a_private_folder() {
    let scratch = project();
    chmod(&scratch, "plot", 0o700);
    go_through_everything(&scratch);
    assert_eq!(mode(scratch.path("deep/plot")), 0o700);
    assert!(holding_secret(&scratch, false).len() > 5);
    assert_eq!(holding_secret(&scratch, true), Vec::<PathBuf>::new());
}

#[test]
fn a_save_of_many_documents_keeps_the_private_ones_apart() {
    let paths: Vec<_> = (0..30)
        .map(|number| format!("{}/{number}.material", ["open", "closed", "own"][number % 3]))
        .collect();
    let notes = |path: &str| format!(r#""notes": "{}""#, if path.starts_with("open") { "" } else { SECRET });
    let scratch =
        Scratch::with(paths.iter().zip(1..).map(|(path, at)| (path, document("material", at, &notes(path)))));
    let resources: Vec<_> =
        paths.iter().zip(0..).map(|(path, at)| format!(r#""m{at}": {{"path": "{path}"}}"#)).collect();
    scratch.write("a.world", document("world", 0, &format!(r#""resources": {{{}}}"#, resources.join(","))));
    for path in &paths {
        chmod(&scratch, path, if path.starts_with("own") { 0o600 } else { 0o644 });
    }
    chmod(&scratch, "", 0o755);
    chmod(&scratch, "closed", 0o700);
    save_names(&scratch, "a.world", &Vec::from_iter(paths.iter().map(String::as_str)), "Saved", after(0));
    assert_eq!(scratch.names(".scenekeep/saved/batches").len(), 3);
    assert_eq!(holding_secret(&scratch, true), Vec::<PathBuf>::new());
}

#[test]
fn a_saved_file_does_not_inherit_the_default_acl_of_the_root() {
    let scratch = project();
    chmod(&scratch, "plot/hills.terrain", 0o640);
    set_attribute(&scratch.path(""), DEFAULT, &ONE_GUEST.replace("01000600", "01000700"));
    go_through_everything(&scratch);
    assert_eq!(mode(scratch.path("deep/plot/hills.terrain")), 0o640);
    for copy in holding_secret(&scratch, false) {
        let (mode, attributes) = permissions(&copy);
        assert_eq!((mode & !0o640, &*attributes), (0, ""), "{copy:?}");
    }
}

#[test]
fn a_new_file_inherits_the_default_acl_of_its_own_folder() {
    let scratch = project();
    set_attribute(&scratch.path("plot"), DEFAULT, ONE_GUEST);
    scratch.write("plot/by-hand.txt", "");
    let mut plan = scenekeep::save::SavePlan::new(scenekeep::host_path(scratch.path("")).unwrap());
    let (path, content) = ("plot/new.txt".parse().unwrap(), scenekeep::job::Part::Bytes("new".into()));
    plan.changes.push(scenekeep::save::FileChange::Create { path, content: vec![content] });
    scenekeep::Disk::new().run(plan.commit(after(0))).unwrap();
    assert_eq!(permissions(&scratch.path("plot/new.txt")), permissions(&scratch.path("plot/by-hand.txt")));
}

#[test]
fn the_state_folder_follows_the_root_whatever_the_umask() {
    for (folders, files) in [(0o2770, 0o660), (0o700, 0o600)] {
        let scratch = project();
        for path in entries(&scratch.path(""), false).into_iter().chain([scratch.path("")]) {
            let wanted = if path.is_dir() { folders } else { files };
            fs::set_permissions(path, fs::Permissions::from_mode(wanted)).unwrap();
        }
        go_through_everything(&scratch);
        for path in
            entries(&scratch.path(".scenekeep"), false).into_iter().chain([scratch.path(".scenekeep")])
        {
            assert_eq!(mode(&path), if path.is_dir() { folders } else { files }, "{path:?}");
        }
    }
}

#[test]
fn an_export_keeps_the_executable_bit() {
    let scratch = Scratch::with([
        ("run.sh", "#!/bin/sh\n"),
        ("notes.txt", "notes"),
        ("plan.json", r#"{"format": "scenekeep.export", "version": 1, "files": ["run.sh", "notes.txt"]}"#),
    ]);
    chmod(&scratch, "run.sh", 0o755);
    for destination in ["out", "out.zip"] {
        assert_eq!(scratch.problems(&format!("export plan.json {destination}")), [""; 0]);
    }
    assert_eq!(["out/run.sh", "out/notes.txt"].map(|path| mode(scratch.path(path)) & 0o100), [0o100, 0]);
    let modes = "print(*(oct(zipfile.ZipFile(path).getinfo(name).external_attr >> 16) for name in rest))";
    assert_eq!(python(modes, &scratch.path("out.zip"), &["run.sh", "notes.txt"]), "0o100755 0o100644");
}

#[test]
fn nothing_is_open_to_strangers_at_any_step_of_a_save() {
    use scenekeep::job::{Host, Step};
    for (private, mode) in [("plot", 0o700), ("plot/hills.terrain", 0o600)] {
        let scratch = project();
        chmod(&scratch, private, mode);
        let at = |path| scenekeep::host_path(scratch.path(path)).unwrap();
        let mut step =
            scenekeep_core::project::move_path(at("plot"), at("deep/plot"), Default::default(), after(0));
        let mut disk = scenekeep::Disk::new();
        while let Step::Wait(job) = step {
            let replies = disk.perform(job.requests());
            assert_eq!(holding_secret(&scratch, true), Vec::<PathBuf>::new(), "after {:?}", job.requests());
            step = job.resume(replies);
        }
        assert!(scratch.read("deep/plot/hills.terrain").contains("../../height.raw"));
        assert_eq!(self::mode(scratch.path(".scenekeep/journal")), 0o755);
    }
}
