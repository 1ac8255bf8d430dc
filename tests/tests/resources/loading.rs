//! What a load brings in.

use std::collections::{BTreeMap, BTreeSet};

use scenekeep::document::Document;
use scenekeep::package::{Item, Writer};
use scenekeep::resources::{EventKind, Loader, Model, Resources, Settings, Texture};
use scenekeep::{Bytes, Code, Graph, HostPath, Limit, Limits, Options, Purpose, host_path};
use scenekeep_core::resources::AnyValue;
use scenekeep_tests::scratch::{Scratch, corpus, document};

use super::fixture::{counted, gltf, names, pack, png, unkept, unwatched, web};

/// Loads a project's world packed and loose, holds both to the graph, and returns the closure.
fn closure_of(scratch: &Scratch, project: &str) -> BTreeSet<String> {
    let world = host_path(scratch.path(&format!("{project}/levels/main.world"))).unwrap();
    let graph = scenekeep::Disk::new().run(Graph::open(world, Purpose::Ship, Options::default())).unwrap();
    let needs = |path| graph.dependencies(path).iter().map(|path| format!("/{path}")).collect::<Vec<_>>();
    let expected: BTreeMap<_, _> = graph.files().map(|path| (format!("/{path}"), needs(path))).collect();

    pack(scratch, &format!("{project} a.skpack"));
    let ((packed, reads), loose) = (counted(std::fs::read(scratch.path("a.skpack")).unwrap()), unwatched());
    loose.mount_folder("/", scratch.path(project)).unwrap();
    for resources in [packed, loose] {
        let events = resources.events();
        let world = resources.load_with::<Document>("levels/main.world", unkept());
        world.wait().unwrap();
        let needs = |key| {
            resources
                .handle(key)
                .unwrap()
                .dependencies()
                .iter()
                .map(|handle| handle.name().to_string())
                .collect()
        };
        let found: BTreeMap<_, Vec<_>> =
            resources.list().into_iter().map(|(key, name)| (name.to_string(), needs(key))).collect();
        assert_eq!((&found, resources.list().len()), (&expected, expected.len()));
        assert_eq!(world.progress(), (expected.len(), expected.len()));
        drop(world);
        let kinds: Vec<_> = events.try_iter().map(|event| event.kind).collect();
        assert_eq!(
            kinds,
            [EventKind::Loaded, EventKind::Destroyed].map(|kind| vec![kind; expected.len()]).concat()
        );
        assert_eq!(resources.list(), []);
    }
    assert_eq!(reads(), expected.len());
    expected.into_keys().collect()
}

#[test]
fn one_load_of_the_courtyard_brings_in_exactly_its_closure() {
    let closure = closure_of(&Scratch::courtyard(), "courtyard");
    assert!(closure.contains("/tour/fountain.txt") && !closure.contains("/sounds/footstep.wav"));
}

#[test]
#[ignore = "needs the corpus"]
fn one_load_of_the_town_brings_in_exactly_its_closure() {
    let exported = std::fs::read_to_string(corpus("town-export.txt")).unwrap();
    let only_listed = ["LICENSE.txt", "scripts/gameplay.lua", "sounds/click.sound", "sounds/click.wav"];
    let expected = exported.lines().filter(|path| !only_listed.contains(path)).map(|path| format!("/{path}"));
    assert_eq!(closure_of(&Scratch::town(), "town"), expected.collect());
}

#[test]
fn the_example_changes_level_and_frees_it() {
    let (scratch, mut out) = (Scratch::courtyard(), Vec::new());
    pack(&scratch, "courtyard a.skpack");
    crate::game::play(&scratch.path("a.skpack"), &mut out).unwrap();
    insta::assert_snapshot!(String::from_utf8(out).unwrap());
}

#[test]
fn a_name_resolves_the_same_loose_or_packed() {
    let clips =
        r#""clips": ["..\\audio\\bell.wav", "../.hidden/a.wav", "../odd/b\u0061.wav", "../ho\u0308he.wav"]"#;
    let scratch = Scratch::with([
        (
            "p/scenekeep.json",
            r#"{"format": "scenekeep.project", "version": 1, "name": "P", "export": "plan.json", "ignore": ["odd"]}"#,
        ),
        (
            "p/plan.json",
            r#"{"format": "scenekeep.export", "version": 1, "roots": ["s/a.sound", "m/a.gltf", "m/a.obj", "q/a.quest"],
            "files": [".hidden"], "absent": ["gone.png"], "dependencies": {"q/old.lwo": ["audio/bell.wav"]},
            "providers": [{"suffix": ".quest", "files": ["/models/*"], "relativeTo": "root"}]}"#,
        ),
        ("p/s/a.sound", &document("sound", 1, clips)),
        ("p/m/a.gltf", &gltf("two%20words.bin")),
        ("p/m/a.obj", "mtllib A.LIB\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("p/m/a.lib", "newmtl a\nmap_Kd gone.png\nmap_Ke glow.png\n"),
        ("p/q/a.quest", r#"{"models": ["q/old.lwo"]}"#),
    ]);
    for name in ["audio/bell.wav", ".hidden/a.wav", "odd/ba.wav", "höhe.wav", "m/two words.bin", "q/old.lwo"]
    {
        scratch.write(&format!("p/{name}"), name);
    }
    scratch.write("p/m/glow.png", png(image::RgbImage::new(1, 1)));
    pack(&scratch, "p a.skpack");
    let (packed, loose) = (unwatched(), unwatched());
    packed.mount_package("/G", scratch.path("a.skpack")).unwrap();
    loose.mount_folder("/G", scratch.path("p")).unwrap();
    for resources in [&packed, &loose] {
        let bytes = |by: &str, name: &str| {
            let user = resources.load_untyped(format!("/G/{by}"), unkept().keep(true).asynchronous(false));
            assert_eq!(user.wait().err(), None);
            user.dependency::<Bytes>(name).unwrap_or_else(|| panic!("{name}")).wait().unwrap().to_vec()
        };
        let sound = resources.load::<Document>("/G/s/a.sound").wait().unwrap();
        let clips = sound
            .value()
            .get("clips")
            .unwrap()
            .items()
            .map(|clip| bytes("s/a.sound", &clip.as_str().unwrap()));
        assert!(clips.eq(["audio/bell.wav", ".hidden/a.wav", "odd/ba.wav", "höhe.wav"].map(str::as_bytes)));
        assert_eq!(bytes("m/a.gltf", "two%20words.bin"), b"m/two words.bin");
        assert!(bytes("m/a.obj", "A.LIB").starts_with(b"newmtl"));
        assert_eq!(bytes("q/a.quest", "q/old.lwo"), b"q/old.lwo");
        assert_eq!(bytes("q/old.lwo", "audio/bell.wav"), b"audio/bell.wav");
    }
    assert_eq!(names(&packed), names(&loose));
}

#[test]
fn each_built_in_loader_returns_its_type_or_says_why_not() {
    let scratch = Scratch::with([
        ("bom.txt", "\u{feff}é".as_bytes()),
        ("wide.txt", b"\xff\xfe\xe9\0"),
        ("latin.txt", b"\xe9"),
        ("a.png", &png(image::RgbImage::new(3, 2))),
        ("a.gltf", gltf("a.bin").as_bytes()),
        ("a.bin", b"1234"),
        ("short.gltf", gltf("latin.txt").as_bytes()),
        ("plain.json", b"[1]"),
        ("wrong.sound", document("sound", 1, r#""volume": "loud""#).as_bytes()),
        ("out.sound", document("sound", 2, r#""clips": ["../secret.wav"]"#).as_bytes()),
    ]);
    let resources = unwatched();
    resources.mount_folder("/", scratch.path("")).unwrap();
    assert_eq!(
        ["bom.txt", "wide.txt"].map(|name| resources.load::<String>(name).wait().unwrap().to_string()),
        ["é", "é"]
    );
    assert_eq!(resources.load::<Texture>("a.png").wait().unwrap().levels[0].bytes.len(), 24);
    assert_eq!(resources.load::<Model>("a.gltf").wait().unwrap().buffer(0).unwrap(), "1234");
    assert_eq!(resources.load::<Document>("plain.json").wait().unwrap().value().len(), 1);

    for (name, loader, code) in [
        ("latin.txt", "text", Code::Malformed),
        ("a.bin", "texture", Code::Unsupported),
        ("short.gltf", "model", Code::Malformed),
        ("wrong.sound", "document", Code::Malformed),
        ("out.sound", "document", Code::OutsideRoot),
        ("bom.txt", "document", Code::Malformed),
        ("A.bin", "bytes", Code::MissingFile),
        ("a.bin", "nothing", Code::Unsupported),
    ] {
        let error = resources.load_untyped(name, unkept().loader(loader)).wait().unwrap_err();
        assert_eq!((error.problems()[0].code, &error.problems()[0].path), (code, &format!("/{name}")));
    }
    assert!(resources.load::<u8>("a.bin").wait().unwrap_err().has(Code::Unsupported));
}

#[test]
fn a_users_loader_may_be_typed_or_not_and_may_read_sidecars() {
    let (resources, _) = counted(web(&[("a.Level", &["b.tile"]), ("b.tile", &[]), ("c.boom", &[])]));
    resources.add_loader(
        Loader::untyped("tile", |input| Ok(std::sync::Arc::new(input.bytes().len()) as AnyValue))
            .suffix(".tile"),
    );
    resources.add_loader(
        Loader::new("level", |input| Ok(input.sidecar("b.tile")?.to_vec())).suffix(".level").with_sidecars(),
    );
    resources.add_loader(Loader::new::<()>("boom", |_| panic!("too bad")));

    let level = resources.load::<Vec<u8>>("a.Level");
    assert_eq!(*level.wait().unwrap(), b"b.tile");
    assert_eq!(level.dependencies()[0].cast::<usize>().get().as_deref(), Some(&6));
    assert_eq!(resources.load_untyped("a.Level", unkept()), level);
    assert!(level.cast::<String>().wait().unwrap_err().has(Code::Unsupported));
    let error = resources.load::<()>("c.boom").wait().unwrap_err();
    assert_eq!(error.to_string(), "/c.boom: the loader panicked: too bad [program-failed]");
}

#[test]
fn a_missing_dependency_fails_only_the_whole() {
    let (resources, _) = counted(web(&[("a", &["b", "c"]), ("b", &["d"])]));
    let a = resources.load::<Bytes>("a");
    let error = a.wait().unwrap_err();
    assert_eq!(error.problems().iter().map(|problem| &*problem.path).collect::<Vec<_>>(), ["/c", "/d"]);
    assert!(a.is_loaded() && !a.is_loaded_with_dependencies() && a.wait_without_dependencies().is_ok());
    resources.mount_source("/", HostPath::new("/b.skpack"), web(&[("c", &[]), ("d", &[])])).unwrap();
    assert_eq!(*a.wait().unwrap(), "a");
}

#[test]
fn what_is_past_the_limit_is_not_read() {
    let resources =
        Resources::with_settings(Settings::default().limits(Limits::default().with(Limit::DecodedBytes, 3)));
    resources.mount_source("/", HostPath::new("/a.skpack"), web(&[("abc", &[]), ("abcd", &[])])).unwrap();
    assert!(resources.load::<Bytes>("abc").wait().is_ok());
    assert!(resources.load::<Bytes>("abcd").wait().unwrap_err().has(Code::LimitExceeded));
}

#[test]
fn after_any_change_to_one_byte_a_load_returns_the_right_bytes_or_an_error() {
    let (id, long) =
        (scenekeep::ResourceId::parse(&scenekeep_tests::scratch::id(1)).unwrap(), "again and ".repeat(40));
    let first = Item::new("a".parse().unwrap(), long.clone()).id(id).depends_on("b".parse().unwrap());
    let package =
        Writer::new().with(first).with(Item::new("b".parse().unwrap(), "stored")).to_bytes().unwrap();
    let (resources, mut unmounted, mut failed) = (Resources::new(), 0, 0);
    for (at, change) in (0..package.len()).flat_map(|at| (1..=255).map(move |change| (at, change))) {
        let mut damaged = package.to_vec();
        damaged[at] ^= change;
        let Ok(mount) = resources.mount_source("/", HostPath::new("/a.skpack"), Bytes::from(damaged)) else {
            unmounted += 1;
            continue;
        };
        let (a, b) =
            (resources.load_with::<Bytes>(id, unkept()), resources.load_with::<Bytes>("b", unkept()));
        failed += usize::from(a.wait().is_err());
        for (handle, right) in [(a, &*long), (b, "stored")] {
            match handle.wait_without_dependencies() {
                Ok(bytes) => assert_eq!(*bytes, right, "byte {at} ^ {change}"),
                Err(error) => assert!(error.has(Code::Corrupt), "byte {at} ^ {change}: {error}"),
            }
        }
        resources.unmount(mount).unwrap();
        assert_eq!(resources.list(), []);
    }
    assert!(unmounted > 0 && failed > 0);
}

#[test]
fn a_loader_waits_once_for_many_sidecars_and_a_chain_of_them_ends_at_the_limit() {
    let names = Vec::from_iter((0..5000).map(|at| at.to_string()));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let load = |files: Vec<(&str, &[&str])>| {
        let (resources, _) = counted(web(&files));
        resources.add_loader(Loader::new("whole", |_| Ok(())).suffix(".whole").with_sidecars());
        resources.load::<()>("a.whole").wait().map(drop)
    };
    load(names.iter().map(|name| (*name, &[][..])).chain([("a.whole", &names[..])]).collect()).unwrap();
    let chain = |length: usize| {
        let links = (0..length).map(|at| (names[at], &names[at + 1..length.min(at + 2)]));
        load(links.chain([("a.whole", &names[..1])]).collect())
    };
    chain(256).unwrap();
    assert!(chain(257).unwrap_err().has(Code::LimitExceeded));
}

#[test]
fn asking_for_what_is_not_there_reloads_nothing() {
    let (scratch, resources) = (Scratch::with([("notes/a.txt", "old")]), unwatched());
    resources.mount_folder("/", scratch.path("")).unwrap();
    let note = resources.load::<String>("notes/a.txt");
    note.wait().unwrap();
    scratch.write("notes/a.txt", "new");
    assert!(!resources.exists("notes") && !resources.exists("/"));
    assert_eq!(*note.wait().unwrap(), "old");
    scratch.write("notes/b.txt", "");
    assert!(resources.exists("notes/b.txt"));
}
