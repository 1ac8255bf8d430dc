//! The target for VGE's binary descriptor.

use scenekeep_core::Options;
use scenekeep_core::json::{Json, Operation, Pointer, Tree};

use super::{MOMENT, assert_explained, at, exports, project};

pub(super) const MAGIC: &[u8] = b"VGEPRJ\0\n";

/// What is read is written back exactly, with or without an edit, and its project is mended and exported.
pub(super) fn descriptor(bytes: &[u8]) {
    let bytes = [MAGIC, bytes.get(MAGIC.len()..).unwrap_or_default()].concat();
    let tree = match Tree::parse(bytes.clone()) {
        Ok(tree) => tree,
        Err(problem) => return assert_explained(&[problem]),
    };
    assert_eq!(tree.to_bytes(), bytes);
    let rename = |value| [Operation::Replace { path: Pointer::root().child("name"), value }];
    let renamed = Tree::parse(tree.patched(&rename(Json::string("Other"))).unwrap().to_bytes()).unwrap();
    let name = tree.root().field("name").unwrap().to_json();
    assert_eq!(renamed.patched(&rename(name)).unwrap().to_bytes(), bytes);

    let level = include_bytes!("../../../testdata/frozen/1/vge/levels/first.vge.json");
    let mut host = project(&[("x.vge", &bytes), ("levels/first.vge.json", level), ("assets/bench.vox", b"")]);
    host.remove("/project/scenekeep.json");
    let mut fix =
        || scenekeep_core::check::fix(at("x.vge"), Options::default(), MOMENT).run(&mut host).unwrap();
    assert_explained(&fix().report.problems);
    assert_eq!(fix().fixes, []);
    exports(&mut host, "x.vge");
}
