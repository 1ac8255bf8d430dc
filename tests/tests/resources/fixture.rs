use std::collections::BTreeSet;
use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use image::{DynamicImage, ImageFormat};
use scenekeep::job::Failure;
use scenekeep::package::{Item, Source, Writer};
use scenekeep::resources::{Event, LoadOptions, Resources, Settings};
use scenekeep::{Bytes, HostPath};
use scenekeep_tests::scratch::Scratch;

/// Long enough for a machine that is busy with other things. No passing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn unkept() -> LoadOptions {
    LoadOptions::default().keep(false)
}

pub fn unwatched() -> Resources {
    Resources::with_settings(Settings::default().hot_reload(false))
}

pub fn names(resources: &Resources) -> BTreeSet<String> {
    resources.list().into_iter().map(|(_, name)| name.to_string()).collect()
}

pub fn brief(event: Event) -> String {
    format!("{:?} {}", event.kind, event.name)
}

/// The events so far, sorted.
pub fn drained(events: &Receiver<Event>) -> Vec<String> {
    let mut all: Vec<_> = events.try_iter().map(brief).collect();
    all.sort();
    all
}

/// Runs `pack` with these arguments, which must succeed.
pub fn pack(scratch: &Scratch, arguments: &str) {
    let result = scratch.json(&format!("pack {arguments}"));
    assert_eq!(result["ok"], true, "{result}");
}

/// A package in which each file holds its own name, and needs the files beside it.
pub fn web(files: &[(&str, &[&str])]) -> Bytes {
    let item = |(name, needs): &(&str, &[&str])| {
        let item = Item::new(name.parse().unwrap(), name.to_string());
        needs.iter().fold(item, |item, need| item.depends_on(need.parse().unwrap()))
    };
    files.iter().map(item).fold(Writer::new(), Writer::with).to_bytes().unwrap()
}

struct Counted(Bytes, Arc<AtomicUsize>);

impl Source for Counted {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes, Failure> {
        self.1.fetch_add(1, Ordering::SeqCst);
        self.0.read(range)
    }
}

/// Resources with `package` mounted at `/`, and how often it has been read since.
pub fn counted(package: impl Into<Bytes>) -> (Resources, impl Fn() -> usize) {
    let (resources, reads) = (Resources::new(), Arc::<AtomicUsize>::default());
    resources.mount_source("/", HostPath::new("/a.skpack"), Counted(package.into(), reads.clone())).unwrap();
    reads.store(0, Ordering::SeqCst);
    (resources, move || reads.load(Ordering::SeqCst))
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    encoded(image, ImageFormat::Png)
}

/// A glTF whose one buffer, of four bytes, is at `uri`.
pub fn gltf(uri: &str) -> String {
    format!(r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": "{uri}", "byteLength": 4}}]}}"#)
}
