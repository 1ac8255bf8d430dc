use std::fs;
use std::io::{Read, Write};
use std::process::Stdio;

use scenekeep::job::Step;
use scenekeep::package::Settings;
use scenekeep::{Code, HostPath, Options};
use scenekeep_core::output::OutputTarget;
use scenekeep_core::package;
use scenekeep_tests::scratch::{Scratch, files_of, in_memory, repository};

use super::fixture::{ENTROPY, MIB, exported, loose, noise, pack, unpacked, versions};

fn equals_its_export(scratch: &Scratch, project: &str) {
    let bytes = |path| fs::read(scratch.path(path)).unwrap();
    scratch.json(&format!("export {project} export"));
    for (name, flags) in [("a", ""), ("stored", "--store --prefix /Game/")] {
        assert_eq!(scratch.json(&format!("pack {project} {name}.skpack {flags}"))["ok"], true);
        assert_eq!(scratch.problems(&format!("verify {name}.skpack")), [""; 0]);
        scratch.json(&format!("unpack {name}.skpack {name}"));
        assert!(files_of(&scratch.path(name)) == files_of(&scratch.path("export")), "{name}");
    }
    assert!(bytes("a.skpack").len() < bytes("stored.skpack").len());

    // The bytes depend on neither the time, the threads, the host nor the place.
    let again = scratch.command(&format!("pack {project} -")).env("RAYON_NUM_THREADS", "1").output().unwrap();
    assert!(again.stdout == bytes("a.skpack"));
    assert!(pack(&files_of(&scratch.path(project)), &[]) == bytes("a.skpack"));
    scratch.json(&format!("pack {project} patch.skpack --base a.skpack"));
    let listed = scratch.json("ls patch.skpack");
    assert_eq!((&listed["entries"], &listed["removed"]), (&serde_json::json!([]), &serde_json::json!([])));
    assert_eq!(listed["base"], listed["build"]);

    // Each name resolves in the package as it does loose.
    let (manifest, listed) = (scratch.json(&format!("collect {project}")), scratch.json("ls a.skpack"));
    let entries =
        listed["entries"].as_array().unwrap().iter().filter(|entry| entry["kind"] != "scenekeep.manifest");
    let facts =
        |entry: &serde_json::Value| ["path", "size", "sha256", "dependencies"].map(|key| entry[key].clone());
    assert!(entries.map(facts).eq(manifest["manifest"]["files"].as_array().unwrap().iter().map(facts)));
}

#[test]
fn the_courtyard_packed_and_unpacked_equals_its_export() {
    equals_its_export(&Scratch::courtyard(), "courtyard");
}

#[test]
#[ignore = "it needs the corpus"]
fn the_town_packed_and_unpacked_equals_its_export() {
    equals_its_export(&Scratch::town(), "town");
}

#[test]
fn a_name_that_only_resolves_loosely_is_respelled_in_the_package() {
    let [mut files, _] = versions();
    let sound = String::from_utf8(files["bell.sound"].clone()).unwrap();
    files.insert("bell.sound".into(), sound.replace("data/a", r"data\\a").into());
    let found = unpacked(&[pack(&files, &[])]);
    assert_eq!((&found["bell.sound"][..], &found), (sound.as_bytes(), &exported(&files)));
}

#[test]
fn the_commands_say_what_they_did_and_why_they_refuse() {
    let [old, new] = versions().map(|files| files.into_iter());
    let scratch = Scratch::with(
        old.map(|(path, bytes)| (format!("old/{path}"), bytes))
            .chain(new.map(|(path, bytes)| (format!("new/{path}"), bytes))),
    );
    let lines = [
        "pack old/export.json 1.skpack --prefix Game",
        "pack old/export.json 1.skpack",
        "pack new/export.json 2.skpack --base 1.skpack",
        "pack new/export.json 1.skpack --base 1.skpack --overwrite",
        "pack new/export.json new/bell.sound --overwrite",
        "pack new/export.json 3.skpack --base 1.skpack --prefix /Other/",
        "pack new/export.json 3.skpack --prefix /../",
        "ls 1.skpack",
        "ls 2.skpack",
        "ls 2.skpack --base 1.skpack",
        "cat 2.skpack /Game/horn.sound --base 1.skpack",
        "cat 2.skpack data/gone --base 1.skpack",
        "cat 2.skpack horn.sound",
        "verify 2.skpack --base 1.skpack",
        "verify 2.skpack --base 1.skpack --base 2.skpack",
        "verify 1.skpack --base 1.skpack",
        "verify old/bell.sound",
        "verify absent.skpack",
        "unpack 2.skpack out --base 1.skpack",
        "unpack 1.skpack out",
        "pack new/export.json 1.skpack --overwrite",
    ];
    insta::assert_snapshot!(lines.map(|line| scratch.run(line)).join("\n"));
    assert_eq!(scratch.names(""), ["1.skpack", "2.skpack", "new", "old", "out"]);
}

#[test]
fn a_project_that_fails_its_checks_is_not_packed_and_replaces_nothing() {
    let scratch = Scratch::courtyard();
    scratch.write("out.skpack", "earlier");
    fs::remove_file(scratch.path("courtyard/sounds/bell.wav")).unwrap();
    let problems = scratch.problems("pack courtyard out.skpack --overwrite");
    assert_eq!(problems, ["error missing-file sounds/bell.sound /clips/0"]);
    assert_eq!((&*scratch.read("out.skpack"), scratch.names("").len()), ("earlier", 2));
}

#[test]
fn a_source_that_changes_at_any_moment_never_makes_a_wrong_package() {
    let [old, _] = versions();
    let mut new = old.clone();
    new.insert("data/a.wav".into(), noise(9, 37));
    let (either, mut conflicts) = ([exported(&old), exported(&new)], 0);
    for moment in 0.. {
        let (mut host, output) = (in_memory(old.clone()), OutputTarget::New(HostPath::new("/out.skpack")));
        let source = HostPath::new("/project/export.json");
        let mut step = package::pack(source, output, Settings::default(), Options::default(), ENTROPY);
        for _ in 0..moment {
            let Step::Wait(job) = step else { return assert!(conflicts > 0) };
            let replies = scenekeep::job::Host::perform(&mut host, job.requests());
            step = job.resume(replies);
        }
        host.insert("/project/data/a.wav", noise(9, 37));
        match step.run(&mut host) {
            Ok(_) => assert!(either.contains(&unpacked(&[host.get("/out.skpack").unwrap().clone()]))),
            Err(error) => {
                assert!(
                    error.has(Code::Conflict)
                        && host.files("/").all(|(path, _)| path.starts_with("project/"))
                );
                conflicts += 1;
            }
        }
    }
}

#[test]
fn pipes_carry_packages_and_a_closed_one_ends_the_command_quietly() {
    let scratch = Scratch::with(loose([("large", noise(1, MIB))]));
    let packed = scratch.command("pack export.json - --json").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&packed.stderr).unwrap();
    assert_eq!(report["size"], packed.stdout.len());
    let mut cat =
        scratch.command("cat - data/large").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    cat.stdin.take().unwrap().write_all(&packed.stdout).unwrap();
    assert!(cat.wait_with_output().unwrap().stdout == noise(1, MIB));

    scratch.write("a.skpack", packed.stdout);
    for line in ["pack export.json -", "cat a.skpack data/large"] {
        let mut child = scratch.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{line}");
    }
}

#[test]
fn the_frozen_package_and_patch_still_give_their_projects() {
    let sample =
        |name| fs::read(repository(&format!("testdata/frozen/1/packages/{name}.skpack"))).unwrap().into();
    let ([old, new], frozen) = (versions(), [sample("base"), sample("patch")]);
    assert_eq!(super::fixture::verify(&frozen), []);
    assert_eq!((unpacked(&frozen[..1]), unpacked(&frozen)), (exported(&old), exported(&new)));
    // A patch made today must apply to what players already have.
    let build = |packages: &[_]| super::fixture::reader(packages).unwrap().stack().top().build();
    assert_eq!(build(&frozen), build(&[pack(&new, &[])]));
}

#[test]
fn a_name_that_means_another_kind_of_output_is_refused_and_a_package_among_the_sources_is_pointed_out() {
    let scratch = Scratch::with(loose([("a.txt", vec![1])]));
    assert_eq!(scratch.problems("pack export.json a.zip"), ["error unsupported $SCRATCH/a.zip"]);
    assert_eq!(scratch.problems("export export.json a.skpack"), ["error unsupported $SCRATCH/a.skpack"]);
    for line in ["export export.json -", "unpack a.skpack -", "ls a.skpack --base -"] {
        assert!(scratch.run(line).ends_with("[exit 2]\n"), "{line}");
    }
    assert_eq!(scratch.names(""), ["data", "export.json"]);
    scratch.json("pack export.json data/1.skpack");
    assert_eq!(scratch.problems("pack export.json 2.skpack"), ["warning unsupported export.json /files/0"]);
}
