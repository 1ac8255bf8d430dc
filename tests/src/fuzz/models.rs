//! The targets for models.

use super::{converts, exports, project};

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

pub(super) fn scanned(name: &str, bytes: &[u8]) {
    exports(&mut project(&[(name, bytes)]), name);
}

pub(super) fn converted(name: &str, bytes: &[u8]) {
    let mut host =
        project(&[(name, bytes), ("flag.mtl", include_bytes!("../../../testdata/models/flag.mtl"))]);
    exports(&mut host, name);
    converts(&mut host, name);
}

pub(super) fn library(bytes: &[u8]) {
    let mut host =
        project(&[("flag.obj", include_bytes!("../../../testdata/models/flag.obj")), ("flag.mtl", bytes)]);
    exports(&mut host, "flag.obj");
    converts(&mut host, "flag.obj");
}

pub(super) fn maya_cache(bytes: &[u8]) {
    exports(
        &mut project(&[("x.fbx", CACHED_FBX.as_bytes()), ("wind.xml", bytes), ("wind.mcx", b"")]),
        "x.fbx",
    );
}
