//! The targets for JSON.

use scenekeep_core::job::MemoryHost;
use scenekeep_core::json::{Tree, diff, merge_patch};
use scenekeep_core::merge::{MergedFile, Versions, merge_documents};
use scenekeep_core::reference::Providers;
use scenekeep_core::save::{Direction, recover};
use scenekeep_core::workspace::{Command, WorkspaceState};
use scenekeep_core::{Bytes, Digest, HostPath, Options, ProjectPath};

use super::{MOMENT, assert_explained, at, converts, exports, project};

const WORLD: &[u8] = include_bytes!("../../../testdata/frozen/1/project/main.world");

/// The parser agrees with serde_json, and writing, diffing and patching lose nothing.
pub(super) fn json(bytes: &[u8]) {
    if bytes.starts_with(super::vge::MAGIC) {
        return;
    }
    let theirs = serde_json::from_slice::<serde_json::Value>(bytes);
    let tree = match Tree::parse(bytes) {
        Ok(tree) => tree,
        Err(problem) => {
            assert!(theirs.is_err() || problem.message.contains("repeated"), "{problem:?}");
            return assert_explained(&[problem]);
        }
    };
    assert_eq!(tree.to_bytes(), bytes);
    let canonical = tree.root().canonical();
    assert!(Tree::parse(canonical.as_str()).unwrap().root() == tree.root());
    match theirs {
        Ok(theirs) => assert_eq!(serde_json::from_str::<serde_json::Value>(&canonical).unwrap(), theirs),
        // We also read other encodings, numbers of any size, and one more level.
        Err(error) => assert!(
            !bytes[0].is_ascii()
                || ["out of range", "recursion"].iter().any(|it| error.to_string().contains(it)),
            "{error}"
        ),
    }
    let world = Tree::parse(WORLD).unwrap();
    for (old, new) in [(&tree, &world), (&world, &tree)] {
        let patched = old.patched(&diff(old.root(), new.root())).unwrap();
        assert!(Tree::parse(patched.to_bytes()).unwrap().root() == new.root());
        Tree::parse(merge_patch(old.root(), new.root()).value().compact()).unwrap();
    }
}

/// A document is validated, exported, converted and moved.
pub(super) fn document(bytes: &[u8]) {
    let mut host = project(&[("main.world", bytes)]);
    exports(&mut host, "main.world");
    converts(&mut host, "main.world");
    if scenekeep_core::project::move_path(at("main.world"), at("sub/main.world"), Options::default(), MOMENT)
        .run(&mut host)
        .is_ok()
    {
        let moved = host.get("/project/sub/main.world").unwrap();
        assert_eq!(Tree::parse(moved.to_vec()).is_ok(), Tree::parse(bytes).is_ok());
    }
}

/// What only one side changed merges to that side's value, and no merge fails without markers.
pub(super) fn merge(bytes: &[u8]) {
    let merge = |base: &[u8], ours: &[u8], theirs: &[u8]| {
        merge_documents(
            &"main.world".parse().unwrap(),
            Versions { base, ours, theirs },
            &Providers::built_in(),
        )
    };
    let is_clean = |merged: &MergedFile| !merged.problems.iter().any(|problem| problem.is_error());
    let merged = merge(WORLD, WORLD, bytes).unwrap();
    assert!(merged.conflicts.is_empty());
    if is_clean(&merged) {
        assert!(Tree::parse(merged.bytes.to_vec()).unwrap().root() == Tree::parse(bytes).unwrap().root());
    }
    let other = include_bytes!("../../../testdata/courtyard/prefabs/bench.prefab");
    for merged in [merge(WORLD, bytes, other), merge(bytes, other, WORLD), merge(b"", WORLD, bytes)] {
        let merged = merged.unwrap();
        assert_eq!(Tree::parse(merged.bytes.to_vec()).is_ok(), is_clean(&merged));
        assert!(
            is_clean(&merged) || String::from_utf8_lossy(&merged.bytes).replace('\0', "").contains("<<<<<<<")
        );
    }
}

fn work(host: &MemoryHost) -> Vec<(String, Bytes)> {
    let files = host
        .files("/project")
        .filter(|(path, _)| !path.starts_with(".scenekeep/") && !path.ends_with(".bak"));
    files.map(|(path, bytes)| (path.into(), bytes.clone())).collect()
}

/// Whatever edits are accepted can be saved, and undoing them gives back every byte.
pub(super) fn edit(bytes: &[u8]) {
    let commands = match Command::from_envelopes(bytes, "edits.json", &ProjectPath::root(), MOMENT.entropy) {
        Ok(commands) => commands,
        Err(error) => return assert_explained(error.problems()),
    };
    let mut host = project(&[]);
    let before = work(&host);
    let mut workspace = WorkspaceState::open(at("main.world"), Options::default()).run(&mut host).unwrap();
    for command in commands {
        match workspace.prepare(command).run(&mut host) {
            Ok(prepared) => _ = workspace.accept(prepared).unwrap(),
            Err(error) => assert_explained(error.problems()),
        }
    }
    if let Ok(receipt) = workspace.save_all(MOMENT).run(&mut host) {
        workspace.saved(&receipt);
    }
    while workspace.history().undo_labels().len() > 0 {
        workspace.accept(workspace.undo().run(&mut host).unwrap()).unwrap();
    }
    workspace.save_all(MOMENT).run(&mut host).unwrap();
    assert_eq!(work(&host), before);
}

/// The same bytes as a plan, a descriptor and a manifest.
pub(super) fn plan(bytes: &[u8]) {
    exports(&mut project(&[("export.json", bytes)]), "export.json");
    let plan = include_bytes!("../../../testdata/frozen/1/project/export.json");
    exports(&mut project(&[("scenekeep.json", bytes), ("export.json", plan)]), "");
    let mut host = project(&[("scenekeep-manifest.json", bytes)]);
    assert_explained(&scenekeep_core::check::verify(at(""), Options::default()).run(&mut host).problems);
}

/// No journal makes recovery touch what is outside its project. The checksum is made to fit, so that the rest is read.
pub(super) fn journal(bytes: &[u8]) {
    let body = bytes.get(65..).unwrap_or_default();
    let journal = [format!("{}\n", Digest::of(body)).as_bytes(), body].concat();
    for direction in [Direction::Finish, Direction::Rollback, Direction::Keep] {
        let mut host = project(&[(".scenekeep/journal/journal", &journal)]);
        host.insert("/unused.txt", include_bytes!("../../../testdata/frozen/1/project/unused.txt").to_vec());
        _ = recover(HostPath::new("/project"), Some(direction), Options::default()).run(&mut host);
        let outside = host.files("/").map(|(path, _)| path).filter(|path| !path.starts_with("project/"));
        assert_eq!(Vec::from_iter(outside), ["unused.txt"]);
    }
}
