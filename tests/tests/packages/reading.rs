use scenekeep::package::{Item, Settings, Storage, Writer};
use scenekeep::{Bytes, Code, Disk, Limits, PackageFile, ResourceId};
use scenekeep_tests::scratch::{Scratch, document, id};

use super::fixture::{MIB, exported, loose, noise, pack, pack_with, prose, reader, unpacked, verify};

fn item(path: &str, bytes: impl Into<Bytes>) -> Item {
    Item::new(path.parse().unwrap(), bytes)
}

#[test]
fn any_range_of_any_size_of_entry_is_read_without_the_rest() {
    const CHUNK: usize = 256 << 10;
    let mixed = [noise(1, CHUNK + 5), prose(1, CHUNK * 2), noise(2, CHUNK)].concat();
    let files = loose([
        ("0", vec![]),
        ("1", vec![9]),
        ("below", prose(2, CHUNK - 1)),
        ("exact", noise(3, CHUNK)),
        ("above", prose(4, CHUNK + 1)),
        ("mixed", mixed),
        ("batch", noise(5, 8 * MIB)),
        ("batches", [prose(6, MIB), noise(6, 7 * MIB + 1)].concat()),
    ]);
    let packages = [pack(&files, &[])];
    assert!(verify(&packages).is_empty() && unpacked(&packages) == exported(&files));
    let (reader, mut random) = (reader(&packages).unwrap(), fastrand::Rng::with_seed(1));
    for (path, bytes) in files.iter().filter(|(path, _)| path.starts_with("data/")) {
        assert!(reader.read(path).unwrap() == bytes[..], "{path}");
        let edges = [0, CHUNK - 1, CHUNK, bytes.len(), bytes.len() + 9];
        for start in edges.into_iter().chain((0..8).map(|_| random.usize(..=bytes.len()))) {
            for end in [start, start + 1, start + 999] {
                let reading =
                    reader.stack().get(path).unwrap().reading_part(start as u64..end as u64).unwrap();
                assert!(
                    reader.fetch(&reading).unwrap() == bytes[start.min(bytes.len())..end.min(bytes.len())]
                );
                assert!(reading.needs().all(|need| need.range.end - need.range.start <= 2 * CHUNK as u64));
            }
        }
    }
}

#[test]
fn what_does_not_compress_is_stored_aligned_and_read_in_place() {
    let files = loose([("a", prose(1, 999)), ("b", noise(1, 333)), ("c", noise(2, MIB))]);
    for compress in [true, false] {
        let file = pack_with(&files, Settings::default().compress(compress)).unwrap();
        let reader = reader(std::slice::from_ref(&file)).unwrap();
        let storage = reader.stack().get("data/a").unwrap().storage();
        assert_eq!(storage, if compress { Storage::Compressed } else { Storage::Stored });
        for (path, alignment) in [("data/b", 16), ("data/c", 4096)] {
            let offset = reader.read(path).unwrap().as_ptr() as usize - file.as_ptr() as usize;
            assert!(offset < file.len() && offset.is_multiple_of(alignment), "{path} is at {offset}");
        }
    }
}

#[test]
fn equal_content_is_stored_once_whatever_its_size() {
    for size in [50_000, 8 * MIB + 1] {
        let files = loose([("a", noise(1, size)), ("b", noise(2, size)), ("c", noise(1, size))]);
        let packages = [pack(&files, &[])];
        assert!((2 * size..2 * size + 16_000).contains(&packages[0].len()));
        assert!(verify(&packages).is_empty() && unpacked(&packages) == exported(&files));
    }
}

#[test]
fn one_resource_is_saved_with_a_prefix_and_replaces_a_file_only_if_asked() {
    let (scratch, text) =
        (Scratch::empty(), document("material", 5, &format!(r#""name": "{}""#, "a".repeat(500))));
    let (path, red) = (scratch.path("new/red.skpack"), item("red.material", text.clone()));
    let writer = Writer::new().prefix("Game/Paint").with(red.depends_on("red.png".parse().unwrap()));
    Disk::new().save_package(writer.clone(), &path).unwrap();
    let first = PackageFile::reader(&path, Limits::default()).unwrap();
    let entry = first.stack().by_id(ResourceId::parse(&id(5)).unwrap()).unwrap();
    assert_eq!((entry.kind(), entry.storage()), ("scenekeep.material", Storage::Compressed));
    assert_eq!(scratch.problems("verify new/red.skpack"), ["warning missing-file red.material"]);

    assert!(Disk::new().save_package(writer.clone(), &path).unwrap_err().has(Code::DestinationExists));
    Disk::new().save_package(writer.compress(false).overwrite(true), &path).unwrap();
    assert_eq!(scratch.json("ls new/red.skpack")["entries"][0]["storage"], "stored");
    assert_eq!(first.read("/Game/Paint/red.material").unwrap(), text);
    assert_eq!(scratch.names("new"), ["red.skpack"]);
}

#[test]
fn a_file_returns_the_right_entries_in_any_order_and_to_many_threads() {
    let (scratch, content) = (Scratch::empty(), |at: u64| noise(at, at as usize * 37 % 9000));
    let writer = (0..300).map(|at| item(&format!("{at:03}"), content(at))).fold(Writer::new(), Writer::with);
    Disk::new().save_package(writer, scratch.path("a.skpack")).unwrap();
    let reader = PackageFile::reader(scratch.path("a.skpack"), Limits::default()).unwrap();
    let in_steps = |step: u64| {
        for at in (0..300).map(|nth| nth * step % 300) {
            assert!(reader.read(&format!("{at:03}")).unwrap() == content(at), "{at}");
        }
    };
    [1, 7, 299].into_iter().for_each(in_steps);
    std::thread::scope(|scope| {
        for step in [1, 1, 7, 299] {
            scope.spawn(move || in_steps(step));
        }
    });
}
