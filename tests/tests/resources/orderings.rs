//! The pure state machine, with loads, drops, edits and completions in seeded orders, beside a model of the result.

use std::collections::{BTreeMap, BTreeSet};

use scenekeep::job::MemoryHost;
use scenekeep::resources::{EventKind, Library, LoadOptions, Loader, MountId, Name, Status};
use scenekeep::{Code, HostPath, Limits, Options, Problem};
use scenekeep_core::resources::{Finished, Key, Mount, Task};

const FILES: usize = 6;
const DESCRIPTOR: &str = r#"{"format": "scenekeep.project", "version": 1, "name": "P",
    "providers": [{"suffix": ".node", "files": ["/needs/*"]}, {"suffix": ".whole", "files": ["/needs/*"]}]}"#;

/// A `.whole` takes in the files that it names, as a model does.
fn file_name(file: usize) -> String {
    format!("{file}.{}", if file < 2 { "whole" } else { "node" })
}

fn loader(name: &str) -> Loader {
    let reads_sidecars = name == "whole";
    let load = move |input: &scenekeep::resources::LoaderInput| {
        let json: serde_json::Value = serde_json::from_slice(input.bytes())
            .map_err(|_| Problem::error(Code::Malformed, "broken", "Fix it."))?;
        let mut parts = vec![input.bytes().to_vec()];
        for need in json["needs"].as_array().unwrap().iter().filter(|_| reads_sidecars) {
            parts.push(input.sidecar(need.as_str().unwrap())?.to_vec());
        }
        Ok(parts.concat())
    };
    Loader::new(name, load).suffix(name)
}

struct Run {
    random: fastrand::Rng,
    host: MemoryHost,
    library: Library,
    mount: MountId,
    /// What each file needs, unless it is broken or gone.
    files: [Option<BTreeSet<usize>>; FILES],
    handles: Vec<(usize, Key)>,
    kept: Vec<(usize, Key)>,
    handed_out: Vec<Task>,
    finished: Vec<Finished>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut host = MemoryHost::from_iter([("/p/scenekeep.json", DESCRIPTOR)]);
        let mut library = Library::new(Options::default(), Limits::default());
        library.add_loader(loader("node"));
        library.add_loader(loader("whole").with_sidecars());
        let folder = Mount::folder(HostPath::new("/p"), Options::default()).run(&mut host).unwrap();
        let (mount, random) = (library.mount("/", folder).unwrap(), fastrand::Rng::with_seed(seed));
        let (files, handles, kept, handed_out, finished) = Default::default();
        let mut run = Self { random, host, library, mount, files, handles, kept, handed_out, finished };
        (0..FILES).for_each(|file| run.edit(file, false));
        run
    }

    fn edit(&mut self, file: usize, may_break: bool) {
        let path = format!("/p/{}", file_name(file));
        let needs: BTreeSet<_> = (0..self.random.usize(..3)).map(|_| self.random.usize(..FILES)).collect();
        let text = serde_json::json!({"needs": Vec::from_iter(needs.iter().copied().map(file_name)), "n": self.random.u8(..3)});
        self.files[file] = Some(needs).filter(|_| !may_break || self.random.bool());
        match (&self.files[file], self.random.bool()) {
            (Some(_), _) => self.host.insert(&path, text.to_string()),
            (None, true) => self.host.insert(&path, "{"),
            (None, false) => _ = self.host.remove(&path),
        }
        let scan = self.library.rescan(self.mount, vec![file_name(file).parse().unwrap()]).unwrap();
        self.library.update(scan().run(&mut self.host));
    }

    /// Hands a task out, runs one or completes one. It is false when there is nothing left to do.
    fn work(&mut self) -> bool {
        match self.random.u8(..3) {
            0 => self.handed_out.extend(self.library.next_task()),
            1 => self.finished.extend(
                any(&mut self.random, &mut self.handed_out).map(|task| task.start().run(&mut self.host)),
            ),
            _ => any(&mut self.random, &mut self.finished)
                .into_iter()
                .for_each(|finished| self.library.complete(finished)),
        }
        self.library.has_tasks() || self.handed_out.len() + self.finished.len() > 0
    }

    fn step(&mut self) {
        let file = self.random.usize(..FILES);
        match self.random.u8(..24) {
            0..=2 => {
                let (keep, name) = (self.random.u8(..4) == 0, Name::Path(file_name(file)));
                let key = self.library.load_untyped(name, &LoadOptions::default().keep(keep));
                self.handles.push((file, key));
                self.kept.extend(keep.then_some((file, key)));
            }
            3..=5 => any(&mut self.random, &mut self.handles)
                .into_iter()
                .for_each(|held| assert!(self.library.drop_handle(held.1))),
            6 => any(&mut self.random, &mut self.kept)
                .into_iter()
                .for_each(|held| assert!(self.library.release(held.1))),
            7 | 8 => self.edit(file, true),
            9 if file == 0 => {
                self.library.unload_all_unused();
                self.kept.retain(|(_, key)| self.library.name(*key).is_some());
            }
            _ => _ = self.work(),
        }
    }

    /// With every file fixed and all work done, exactly the closure is loaded, and each value is the latest.
    fn run_to_completion(&mut self) {
        while let Some(broken) = self.files.iter().position(Option::is_none) {
            self.edit(broken, false);
            self.work();
        }
        while self.work() {}
        let mut closure: BTreeSet<_> = self.handles.iter().chain(&self.kept).map(|held| held.0).collect();
        for _ in 0..FILES {
            closure.extend(closure.clone().iter().flat_map(|file| self.files[*file].iter().flatten()));
        }
        let loaded: BTreeMap<_, _> =
            self.library.resources().map(|(key, name)| (name.to_string(), key)).collect();
        assert_eq!(self.library.resources().len(), closure.len());
        for file in closure {
            let key = loaded[&format!("/{}", file_name(file))];
            let parts = [&file].into_iter().chain(self.files[file].iter().flatten().filter(|_| file < 2));
            let latest: Vec<_> = parts
                .flat_map(|file| self.host.get(&format!("/p/{}", file_name(*file))).unwrap().to_vec())
                .collect();
            assert_eq!(
                (self.library.status_with_dependencies(key), self.library.error(key)),
                (Status::Loaded, None)
            );
            assert_eq!(self.library.value(key).unwrap().downcast_ref(), Some(&latest));
            let count = |all: &[(usize, Key)]| all.iter().filter(|held| held.1 == key).count();
            let counts = self.library.counts(key);
            assert_eq!((counts.handles, counts.internal), (count(&self.handles), count(&self.kept)));
            assert_eq!(self.library.busy(key, true), []);
        }
    }

    /// Everything goes, and each resource had one `Loaded` at most and then one `Destroyed`.
    fn end(mut self) {
        self.handles.iter().for_each(|(_, key)| assert!(self.library.drop_handle(*key)));
        self.kept.iter().for_each(|(_, key)| assert!(self.library.release(*key)));
        assert_eq!(self.library.resources().len(), 0);
        let mut lives = BTreeMap::<_, Vec<_>>::new();
        let events = self.library.take_changes().events.into_iter();
        events.for_each(|event| lives.entry(event.key).or_default().push(event.kind));
        for mut life in lives.into_values() {
            assert_eq!(life.pop(), Some(EventKind::Destroyed));
            life.retain(|kind| *kind != EventKind::Failed);
            let expected = [EventKind::Loaded].into_iter().chain(std::iter::repeat(EventKind::Modified));
            assert_eq!(life, expected.take(life.len()).collect::<Vec<_>>());
        }
    }
}

fn any<T>(random: &mut fastrand::Rng, all: &mut Vec<T>) -> Option<T> {
    (!all.is_empty()).then(|| all.swap_remove(random.usize(..all.len())))
}

#[test]
fn in_every_order_a_live_handle_ends_loaded_and_the_rest_is_destroyed_once() {
    for seed in 0..1500 {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        for _ in 0..3 {
            (0..run.random.usize(..120)).for_each(|_| run.step());
            run.run_to_completion();
        }
        run.end();
    }
}
