//! Hot reload, with the real watcher.

use std::sync::mpsc::Receiver;

use scenekeep::document::Document;
use scenekeep::resources::{Event, Model, Resources};
use scenekeep::{Bytes, Code};
use scenekeep_tests::scratch::{Scratch, document};

use super::fixture::{PATIENCE, brief, drained, gltf, names, unwatched};

struct Watched {
    scratch: Scratch,
    resources: Resources,
    events: Receiver<Event>,
}

impl Watched {
    fn new(files: &[(&str, &str)]) -> Self {
        let (scratch, resources) =
            (Scratch::with(files.iter().map(|(path, text)| (format!("p/{path}"), text))), Resources::new());
        resources.mount_folder("/", scratch.path("p")).unwrap();
        Self { scratch, events: resources.events(), resources }
    }

    /// Replaces a file as editors and git do: with another one.
    fn replace(&self, path: &str, text: &str) {
        self.scratch.write("new", text);
        std::fs::rename(self.scratch.path("new"), self.scratch.path(&format!("p/{path}"))).unwrap();
    }

    /// The next events must be these, in any order.
    #[track_caller]
    fn expect(&self, expected: &[&str]) {
        let mut next: Vec<_> =
            expected.iter().map(|_| brief(self.events.recv_timeout(PATIENCE).unwrap())).collect();
        next.sort();
        assert_eq!(next, expected);
    }
}

fn sound(clip: &str) -> String {
    document("sound", 1, &format!(r#""clips": ["{clip}"]"#))
}

#[test]
fn the_last_good_value_stays_until_the_fix() {
    let watched = Watched::new(&[("a.sound", &sound("one.wav")), ("one.wav", "1"), ("two.wav", "2")]);
    let handle = watched.resources.load::<Document>("a.sound");
    let clip = || handle.get().unwrap().value().get("clips").unwrap().compact();
    watched.expect(&["Loaded /a.sound", "Loaded /one.wav"]);

    watched.replace("a.sound", "{broken");
    watched.expect(&["Failed /a.sound"]);
    assert!(handle.is_loaded() && handle.error().unwrap().has(Code::Malformed) && clip() == r#"["one.wav"]"#);
    assert_eq!(*handle.dependency::<Bytes>("one.wav").unwrap().get().unwrap(), "1");
    std::fs::remove_file(watched.scratch.path("p/a.sound")).unwrap();
    watched.expect(&["Failed /a.sound"]);
    assert!(handle.error().unwrap().has(Code::MissingFile) && !watched.resources.exists("a.sound"));

    watched.replace("a.sound", &sound("two.wav"));
    watched.expect(&["Destroyed /one.wav", "Loaded /two.wav", "Modified /a.sound"]);
    assert_eq!((handle.error(), clip()), (None, r#"["two.wav"]"#.into()));
}

#[test]
fn what_never_loaded_loads_when_it_is_fixed_or_made() {
    let watched = Watched::new(&[("a.sound", "{broken")]);
    let handle = watched.resources.load::<Document>("a.sound");
    watched.expect(&["Failed /a.sound"]);
    watched.replace("a.sound", &sound("new/deep/a.wav"));
    watched.expect(&["Failed /new/deep/a.wav", "Loaded /a.sound"]);
    watched.scratch.write("elsewhere/deep/a.wav", "RIFF");
    std::fs::rename(watched.scratch.path("elsewhere"), watched.scratch.path("p/new")).unwrap();
    watched.expect(&["Loaded /new/deep/a.wav"]);
    assert!(handle.is_loaded_with_dependencies());
}

#[test]
fn a_changed_bin_reloads_its_gltf_once() {
    let watched = Watched::new(&[("a.gltf", &gltf("a.bin")), ("a.bin", "1111"), ("last", "")]);
    let (model, _last) = (watched.resources.load::<Model>("a.gltf"), watched.resources.load::<Bytes>("last"));
    watched.expect(&["Loaded /a.bin", "Loaded /a.gltf", "Loaded /last"]);
    let before = model.get().unwrap();
    watched.replace("a.bin", "2222");
    watched.expect(&["Modified /a.bin", "Modified /a.gltf"]);
    assert_eq!([before, model.wait().unwrap()].map(|model| model.buffer(0).unwrap()), ["1111", "2222"]);

    // Saving the same bytes is no change, and nothing is left over from before.
    watched.replace("a.bin", "2222");
    watched.replace("last", "now");
    watched.expect(&["Modified /last"]);
    model.wait().unwrap();
    assert_eq!(drained(&watched.events), [""; 0]);
}

#[test]
fn without_the_watcher_a_refresh_reloads_and_a_new_file_is_still_found() {
    let (scratch, resources) =
        (Scratch::with([("m/a.gltf", gltf("a.bin")), ("m/a.bin", "1111".into())]), unwatched());
    resources.mount_folder("/G/", scratch.path("")).unwrap();
    let model = resources.load::<Model>("/G/m/a.gltf");
    model.wait().unwrap();
    let events = resources.events();
    scratch.write("m/a.gltf", gltf("a.bin") + "\n");
    scratch.write("m/a.bin", "2222");
    resources.refresh("/");
    assert_eq!(model.wait().unwrap().buffer(0).unwrap(), "2222");
    assert_eq!(drained(&events), ["Modified /G/m/a.bin", "Modified /G/m/a.gltf"]);

    scratch.write("just/now.txt", "here");
    assert_eq!(*resources.load::<String>("/G/just/now.txt").wait().unwrap(), "here");
}

#[test]
fn a_provider_that_the_descriptor_gains_takes_effect() {
    let descriptor =
        |more: &str| format!(r#"{{"format": "scenekeep.project", "version": 1, "name": "P"{more}}}"#);
    let world =
        document("world", 1, r#""entities": [{"id": "a", "components": {"decal": {"image": "a.raw"}}}]"#);
    let watched = Watched::new(&[("scenekeep.json", &descriptor("")), ("a.world", &world), ("a.raw", "")]);
    let _world = watched.resources.load::<Document>("a.world");
    watched.expect(&["Loaded /a.world"]);
    watched.replace(
        "scenekeep.json",
        &descriptor(r#", "providers": [{"component": "decal", "files": ["/image"]}]"#),
    );
    watched.expect(&["Loaded /a.raw", "Modified /a.world"]);
    assert_eq!(names(&watched.resources).len(), 2);
}
