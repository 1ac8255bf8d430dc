//! The targets for models.

use scenekeep_core::job::MemoryHost;
use scenekeep_core::{Code, Graph, Options, ProjectPath, Purpose};

use super::{MOMENT, assert_explained, at, converts, exports, project};

/// An FBX that names the Maya cache `wind.xml`, and nothing else.
pub const CACHED_FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
Objects: {
    Cache: 1, "Cache::Wind", "" {
        Properties70: {
            P: "CacheFileName", "KString", "", "", "wind.xml"
        }
    }
}
"#;

pub(super) fn exported(name: &str, bytes: &[u8]) {
    exports(&mut project(&[(name, bytes)]), name);
}

pub(super) fn converted(name: &str, bytes: &[u8]) {
    let mut host =
        project(&[(name, bytes), ("flag.mtl", include_bytes!("../../../testdata/models/flag.mtl"))]);
    exports(&mut host, name);
    converts(&mut host, name);
    rewrites(&mut host, name);
}

pub(super) fn mtl(bytes: &[u8]) {
    let mut host =
        project(&[("flag.obj", include_bytes!("../../../testdata/models/flag.obj")), ("flag.mtl", bytes)]);
    exports(&mut host, "flag.obj");
    converts(&mut host, "flag.obj");
    rewrites(&mut host, "flag.mtl");
}

/// Moving what a file names is either refused and leaves the file alone, or the file scans back to the new names.
fn rewrites(host: &mut MemoryHost, name: &str) {
    let file = ProjectPath::new(name).unwrap();
    let open = |host: &mut MemoryHost| Graph::open(at(name), Purpose::Edit, Options::default()).run(host);
    let Ok(graph) = open(host) else { return };
    // Most names that a fuzzer makes up find nothing, and only those that find a file are rewritten.
    for problem in graph.problems().iter().filter(|problem| problem.code == Code::MissingFile) {
        let missing = problem.message.split('`').nth(1).and_then(|name| ProjectPath::new(name).ok());
        if let Some(missing) =
            missing.filter(|path| path.steps().count() == 1 && host.get(at(path.as_str()).as_str()).is_none())
        {
            host.insert(at(missing.as_str()).as_str(), "");
        }
    }
    let Ok(mut expected) = open(host).map(|graph| graph.dependencies(&file)) else { return };
    for old in expected.clone().into_iter().filter(|path| *path != file).take(3) {
        let new = ProjectPath::new("moved é").unwrap().join(old.as_str()).unwrap_or_default();
        let before = host.get(at(name).as_str()).cloned();
        match scenekeep_core::project::move_path(
            at(old.as_str()),
            at(new.as_str()),
            Options::default(),
            MOMENT,
        )
        .run(host)
        {
            Ok(moved) => {
                let place = |path: &ProjectPath| {
                    moved.files.iter().find(|(from, _)| from == path).map(|(_, to)| to.clone())
                };
                expected = expected.iter().map(|path| place(path).unwrap_or(path.clone())).collect();
                expected.sort();
                assert_eq!(open(host).unwrap().dependencies(&file), expected);
            }
            Err(refusal) => {
                assert_explained(refusal.error.problems());
                assert_eq!(host.get(at(name).as_str()).cloned(), before);
            }
        }
    }
}

pub(super) fn maya_cache(bytes: &[u8]) {
    exports(
        &mut project(&[("x.fbx", CACHED_FBX.as_bytes()), ("wind.xml", bytes), ("wind.mcx", b"")]),
        "x.fbx",
    );
}
