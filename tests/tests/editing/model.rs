//! Random sessions, beside a model that is only a list of every file's bytes at each step.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scenekeep::job::{MemoryHost, Step};
use scenekeep::json::Tree;
use scenekeep::workspace::{Alias, Change, Delta, Relocation, Revised, Revision, Transaction};
use scenekeep::{Entropy, HostPath, Options, ProjectPath};
use scenekeep_core::workspace::{Prepared, WorkspaceState};
use scenekeep_tests::scratch::{Files, in_memory};
use serde_json::{Value, json};

use super::fixture::*;

struct Session {
    host: MemoryHost,
    workspace: WorkspaceState,
    /// The project at each point of the history, and where in that the workspace is.
    states: Vec<Files>,
    at: usize,
    gesture: Option<u64>,
    /// What a view has, that reads a document only when it is told of a new one.
    view: BTreeMap<ProjectPath, (Tree, Revision)>,
}

fn value_of(files: &Files, file: &ProjectPath) -> Value {
    parsed(str::from_utf8(&files[file.as_str()]).unwrap())
}

/// What a document means wherever it and its resources are kept: they are inlined, names start from the root, and
/// there are no ids.
fn meaning(files: &Files, file: &ProjectPath, value: &Value) -> Value {
    let from_here = |name: &str| file.folder().join(name).unwrap();
    match value {
        Value::String(name) if name.ends_with(".png") || name.ends_with(".gltf") => json!(from_here(name)),
        Value::Array(items) => items.iter().map(|item| meaning(files, file, item)).collect(),
        Value::Object(entry) if entry.contains_key("embedded") => meaning(files, file, &entry["embedded"]),
        Value::Object(entry) if entry.contains_key("path") => {
            let file = from_here(entry["path"].as_str().unwrap());
            meaning(files, &file, &value_of(files, &file))
        }
        Value::Object(members) => {
            (members.iter().filter(|(key, _)| *key != "id" || !members.contains_key("format")))
                .map(|(key, member)| (key.clone(), meaning(files, file, member)))
                .collect()
        }
        other => other.clone(),
    }
}

impl Session {
    fn new() -> Self {
        let mut host = in_memory(files());
        let workspace = WorkspaceState::open(HostPath::new("/project").at(&path(WORLD)), Options::default())
            .run(&mut host)
            .unwrap();
        let documents = workspace.report().documents.into_iter();
        let view = documents.map(|report| {
            (report.path.clone(), (workspace.document(&report.path).unwrap().tree().clone(), report.revision))
        });
        Self { view: view.collect(), host, workspace, states: vec![files()], at: 0, gesture: None }
    }

    fn disk(&self) -> Files {
        let own = self
            .host
            .files("/project")
            .filter(|(path, _)| !path.starts_with(".scenekeep") && !path.ends_with(".bak"));
        own.map(|(path, bytes)| (path.into(), bytes.to_vec())).collect()
    }

    fn staged(&self) -> Files {
        let mut files = self.disk();
        for path in self.workspace.dirty().iter().chain(self.workspace.graph().files()) {
            match self.workspace.content(path) {
                Some(content) => _ = files.insert(path.to_string(), content.to_bytes().into()),
                None if self.workspace.is_dirty(path) => _ = files.remove(path.as_str()),
                None => {}
            }
        }
        files
    }

    fn meaning(&self) -> Value {
        let (files, world) = (self.staged(), self.workspace.opened());
        meaning(&files, world, &value_of(&files, world))
    }

    /// Whether it was accepted.
    fn run(&mut self, job: Step<scenekeep::Result<Prepared>>) -> bool {
        let (disk, before) = (self.disk(), self.workspace.revision());
        let Ok(prepared) = job.run(&mut self.host) else { return false };
        let Revised { revision, files, .. } = self.workspace.accept(prepared).unwrap();
        assert_eq!((revision.0, self.disk()), (before.0 + 1, disk));
        for file in files {
            let old = self.view.remove(&file.path);
            let tree = match (file.delta, &old) {
                (Delta::Patched(patch), Some((tree, _))) => Some(tree.patched(&patch).unwrap()),
                (Delta::Added, _) => {
                    self.workspace.document(&file.path).map(|document| document.tree().clone())
                }
                _ => None,
            };
            assert!(tree.is_none() || old.is_none_or(|(_, was)| was < file.revision));
            self.view.extend(tree.map(|tree| (file.path, (tree, file.revision))));
        }
        true
    }

    fn record(&mut self, job: Step<scenekeep::Result<Prepared>>, gesture: Option<u64>) -> bool {
        let accepted = self.run(job);
        if accepted {
            self.at += usize::from(gesture.is_none() || gesture != self.gesture);
            self.states.truncate(self.at);
            self.states.push(self.staged());
            self.gesture = gesture;
        }
        accepted
    }

    fn travel(&mut self, back: bool) -> bool {
        let accepted = self.run(if back { self.workspace.undo() } else { self.workspace.redo() });
        assert_eq!(accepted, if back { self.at > 0 } else { self.at + 1 < self.states.len() });
        if accepted {
            (self.at, self.gesture) = (if back { self.at - 1 } else { self.at + 1 }, None);
        }
        self.check();
        accepted
    }

    fn check(&self) {
        let (state, disk, report) = (&self.states[self.at], self.disk(), self.workspace.report());
        assert_eq!(&self.staged(), state);
        let mut differing: Vec<_> =
            state.keys().chain(disk.keys()).filter(|file| state.get(*file) != disk.get(*file)).collect();
        differing.sort();
        differing.dedup();
        assert_eq!(names(report.dirty), names(differing));
        assert_eq!(names(self.view.keys()), names(report.documents.iter().map(|document| &document.path)));
        for (path, (tree, revision)) in &self.view {
            assert_eq!(
                (tree.root(), *revision),
                (self.workspace.document(path).unwrap().value(), self.workspace.revision_of(path))
            );
        }
        assert!(!report.problems.iter().any(|problem| problem.is_error()), "{:?}", report.problems);
    }

    fn save_and_reopen(&mut self) {
        let receipt = self.workspace.save_all(MOMENT).run(&mut self.host).unwrap();
        self.workspace.saved(&receipt);
        assert_eq!(self.disk(), self.states[self.at]);
        let world = HostPath::new("/project").at(self.workspace.opened());
        let again = WorkspaceState::open(world, Options::default()).run(&mut self.host).unwrap();
        assert_eq!(again.report().problems, []);
        let graph = self.workspace.graph();
        assert_eq!(names(again.graph().files()), names(graph.closure(graph.roots())));
        again.report().documents.iter().for_each(|document| {
            assert_eq!(text(&again, document.path.as_str()), text(&self.workspace, document.path.as_str()))
        });
    }

    fn step(&mut self, [verb, first, second, third]: [usize; 4]) {
        let (state, graph) = (self.states[self.at].clone(), self.workspace.graph());
        let used: Vec<_> =
            graph.closure(graph.roots()).into_iter().filter(|file| graph.document(file).is_some()).collect();
        let file = used[first % used.len()].clone();
        let mut expected = value_of(&state, &file);
        let entities = expected["entities"].as_array().map_or(0, Vec::len);
        let keys = expected["resources"]
            .as_object()
            .map_or(vec!["none".into()], |resources| names(resources.keys()));
        let alias = Alias::new(file.clone(), &keys[second % keys.len()]);
        let suffix = file.name().rsplit('.').next().unwrap();
        let destination = path(&format!(
            "{}{}.{suffix}",
            ["", "a/", "a/b/"][third % 3],
            ["one", "two", "One", "six"][third / 3 % 4]
        ));
        let entropy = Entropy([9; 16]).derive(self.workspace.revision().0);

        let change = match verb {
            0..=2 => {
                expected["name"] = json!(format!("Name {second}"));
                Change::patch(file.clone(), vec![add("/name", expected["name"].clone())])
            }
            3 | 4 if expected["entities"].is_array() => {
                let (at, entity) = (second % (entities + 1), json!({"id": format!("e{}", third % 6)}));
                expected["entities"].as_array_mut().unwrap().insert(at, entity.clone());
                let step = if at == entities { "-".into() } else { at.to_string() };
                Change::patch(file.clone(), vec![add(&format!("/entities/{step}"), entity)])
            }
            5 if entities > 0 => {
                expected["entities"].as_array_mut().unwrap().remove(second % entities);
                Change::patch(file.clone(), vec![remove(&format!("/entities/{}", second % entities))])
            }
            3..=6 => {
                expected
                    .get_mut("entities")
                    .into_iter()
                    .for_each(|entities| entities.as_array_mut().unwrap().reverse());
                expected["note"] = json!([second, third]);
                Change::bytes(
                    file.clone(),
                    if third % 2 == 0 { expected.to_string() } else { format!("{expected:#}\r\n") },
                )
            }
            7 | 8 => {
                let media = path(["art/brick.png", "art/glow.png", "new/x.png", "y.png"][second % 4]);
                let change = match (state.contains_key(media.as_str()), third % 2) {
                    (true, 0) => Change::delete(media),
                    (true, _) => Change::bytes(media, vec![third as u8]),
                    (false, _) => Change::bytes(media, vec![third as u8]).creating(),
                };
                self.record(self.workspace.edit(Transaction::new("Paint").with(change)), None);
                return;
            }
            9..=15 => {
                let (before, destination) = (self.meaning(), destination.clone());
                let relocation = match verb {
                    9 | 10 => Relocation::Embed(alias),
                    11 | 12 => Relocation::Extract { alias, destination },
                    13 | 14 => Relocation::Move { document: file, destination, remove_old: second % 2 == 0 },
                    _ => Relocation::Copy {
                        alias,
                        destination: Some(destination).filter(|_| first % 2 == 0),
                        entropy,
                    },
                };
                self.record(self.workspace.relocate(relocation), None);
                return assert_eq!(self.meaning(), before);
            }
            16 => {
                let draft = self.workspace.open_draft(file.clone()).unwrap();
                let edit = set(file.as_str(), "/drafted", self.workspace.revision().0);
                let prepared = self.workspace.draft(draft).unwrap().edit(edit).run(&mut self.host).unwrap();
                self.workspace.draft_mut(draft).unwrap().accept(prepared).unwrap();
                return assert!(self.record(self.workspace.apply_draft(draft, entropy), None));
            }
            17..=21 => {
                self.travel(verb < 20);
                return;
            }
            _ => return self.save_and_reopen(),
        };
        let mut transaction = Transaction::new("Edit").with(change);
        transaction.gesture = (third % 3 > 0).then_some(1);
        let gesture = transaction.gesture;
        if self.record(self.workspace.edit(transaction), gesture) {
            assert_eq!(value_of(&self.staged(), &file), expected);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, cases: cases(), ..Default::default() })]

    #[test]
    fn any_session_is_undone_redone_and_reopened_byte_for_byte(steps in prop::collection::vec([0..24usize, 0..60, 0..60, 0..60], 1..40)) {
        let mut session = Session::new();
        for step in steps {
            session.step(step);
            session.check();
        }
        while session.travel(true) {}
        prop_assert_eq!(session.staged(), files());
        while session.travel(false) {}
        session.save_and_reopen();
        while session.travel(true) {}
        session.save_and_reopen();
        prop_assert_eq!(session.disk(), files());
    }
}

/// `PROPTEST_CASES` asks for a longer search.
fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(64, |count| count.parse().unwrap())
}
