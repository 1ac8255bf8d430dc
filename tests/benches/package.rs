//! Packing, opening, reading and patching, beside `tar` with `zstd`, `zip`, loose files and the `zip` crate.
//!
//! Any of the words `pack`, `read`, `open` and `patch` in `SCENEKEEP_BENCH_ONLY` selects those parts.
//!
//! The same sizes, half of them noise and half JSON, OBJ text or vertex buffers; needs `zstd` and `zip`. Reads are
//! on one thread, by path and in sorted order, and include opening the file and its index. Scenekeep checks each
//! SHA-256, the `zip` crate (behind a `BufReader`) a CRC, and loose files nothing.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use fastrand::Rng;
use scenekeep::package::{Item, Writer};
use scenekeep::{Disk, Limits, PackageFile};
use scenekeep_tests::bench::{interleaved, memory_row, process, row, time_row, timed};
use scenekeep_tests::scratch::{Scratch, document};
use scenekeep_tests::workloads::{media, noise};
use zip::{CompressionMethod, ZipArchive, ZipWriter};

fn entity(random: &mut Rng, number: usize) -> String {
    let [x, z] = [(); 2].map(|()| f64::from(random.i32(-99_999..99_999)) / 100.0);
    let (model, yaw) = (random.u8(..30), f64::from(random.u16(..1000)) / 1000.0);
    format!(
        r#"    {{"id": "e{number}", "name": "Prop {model}", "components": {{"transform": {{"translation": [{x}, 0, {z}], "rotation": [0, {yaw}, 0, 1]}}}}}}"#
    )
}

/// Content that compresses: entities, an OBJ's lines, or a vertex buffer.
fn structured(random: &mut Rng, size: usize) -> Vec<u8> {
    let (mut bytes, kind, mut height) = (Vec::with_capacity(size + 200), random.u8(..3), 0.0f32);
    for number in 0.. {
        height += f32::from(random.i8(-8..=8)) / 64.0;
        let (x, z) = ((number % 256) as f32 / 4.0, (number / 256) as f32 / 4.0);
        match kind {
            _ if bytes.len() >= size => break,
            0 => writeln!(bytes, "{},", entity(random, number)).unwrap(),
            1 => writeln!(bytes, "v {x:.4} {height:.4} {z:.4}\nf {number} {} {}", number + 1, number + 256)
                .unwrap(),
            _ => bytes.extend(
                [x, height, z, 0.0, 1.0, 0.0, x / 64.0, z / 64.0].map(f32::to_le_bytes).as_flattened(),
            ),
        }
    }
    bytes.truncate(size);
    bytes
}

fn megabytes(path: impl AsRef<Path>) -> f64 {
    fs::metadata(path).unwrap().len() as f64 / 1e6
}

/// Returns the folder with the project and `a.skpack`.
fn pack_beside_tar(name: &str, suffix: &str) -> Scratch {
    let scratch = media(
        suffix,
        |random, size| if random.bool() { noise(random, size) } else { structured(random, size) },
    );
    let shell = |line: &str| process(&scratch.shell(line));
    let clear = |name: &str| shell(&format!("rm -f {name} && sync -f ."));
    let [ours, peer] = interleaved(
        3,
        [
            &mut || (clear("a.skpack"), process(&scratch.command("pack project/export.json a.skpack"))).1,
            &mut || (clear("a.zst"), shell("tar c project | zstd -3 -T2 -q -o a.zst && sync a.zst .")).1,
        ],
    );
    time_row(name, ours, "`tar`, `zstd -3 -T2`, `sync`", peer, 1.0);
    memory_row(ours, 128.0);
    scratch
}

fn pack() {
    pack_beside_tar("Pack 10,000 files of an unknown format, 1 GiB", "dat");
    let scratch = pack_beside_tar("Pack as many media files", "wav");
    process(&scratch.shell("rm a.zst && zip -qrD a.zip project"));
    let [ours, peer] = ["a.skpack", "a.zip"].map(|name| megabytes(scratch.path(name)));
    row("Its size", &format!("{ours:.1} MB"), &format!("`zip`: {peer:.1} MB"), ours / peer, 1.02);
}

/// Writes `count` resources as `a.skpack` and `a.zip`, and gives their paths and contents.
fn archives(scratch: &Scratch, count: usize, size: usize, compress: bool) -> Vec<(String, Vec<u8>)> {
    let (mut random, make) = (Rng::with_seed(2), if compress { structured } else { noise });
    let path = |number| format!("assets/set{:03}/item{number:06}.dat", number / 500);
    let files: Vec<_> = (0..count).map(|number| (path(number), make(&mut random, size))).collect();
    let items = files.iter().map(|(path, bytes)| Item::new(path.parse().unwrap(), bytes.clone()));
    Disk::new()
        .save_package(items.fold(Writer::new().compress(compress), Writer::with), scratch.path("a.skpack"))
        .unwrap();

    let mut zip = ZipWriter::new(BufWriter::new(File::create(scratch.path("a.zip")).unwrap()));
    let method = if compress { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    for (path, bytes) in &files {
        zip.start_file(path, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().flush().unwrap();
    files
}

/// Opens the package, and reads each of `files` by its path.
fn from_package(scratch: &Scratch, files: &[(String, Vec<u8>)]) -> impl Sized {
    let reader = PackageFile::reader(scratch.path("a.skpack"), Limits::default()).unwrap();
    assert!(files.iter().all(|(path, bytes)| reader.read(path).unwrap() == bytes[..]));
    reader
}

fn from_zip(scratch: &Scratch, files: &[(String, Vec<u8>)]) -> impl Sized {
    let mut zip = ZipArchive::new(BufReader::new(File::open(scratch.path("a.zip")).unwrap())).unwrap();
    for (path, bytes) in files {
        let mut read = Vec::with_capacity(bytes.len());
        zip.by_name(path).unwrap().read_to_end(&mut read).unwrap();
        assert!(read == *bytes);
    }
    zip
}

fn read() {
    for (what, size, compress) in
        [("stored resources of 400 bytes", 400, false), ("compressed ones of 4 KB", 4000, true)]
    {
        let scratch = Scratch::empty();
        let files = archives(&scratch, 20_000, size, compress);
        files.iter().for_each(|(path, bytes)| scratch.write(path, bytes));
        let folder = scratch.path("");
        let loose =
            || assert!(files.iter().all(|(path, bytes)| fs::read(folder.join(path)).unwrap() == *bytes));
        let [ours, loose, zip] = interleaved(
            9,
            [&mut || timed(|| from_package(&scratch, &files)), &mut || timed(loose), &mut || {
                timed(|| from_zip(&scratch, &files))
            }],
        );
        let goal = if compress { f64::INFINITY } else { 1.0 / 3.0 };
        time_row(&format!("Read 20,000 {what}, verified"), ours, "loose files", loose, goal);
        time_row("The same", ours, "the `zip` crate", zip, f64::INFINITY);
    }
}

fn open() {
    let scratch = Scratch::empty();
    let one = &archives(&scratch, 100_000, 100, false)[61_803..][..1];
    let [ours, peer] = interleaved(
        9,
        [&mut || timed(|| from_package(&scratch, one)), &mut || timed(|| from_zip(&scratch, one))],
    );
    time_row("Open 100,000 entries and read one", ours, "the `zip` crate", peer, 0.1);
}

fn patch() {
    let (scratch, mut random) = (Scratch::empty(), Rng::with_seed(3));
    let entities: Vec<_> = (0..72_000).map(|number| entity(&mut random, number)).collect();
    scratch
        .write("main.world", document("world", 1, &format!("\"entities\": [\n{}\n]", entities.join(",\n"))));
    assert!(megabytes(scratch.path("main.world")) >= 9.5);
    process(&scratch.command("pack main.world 1.skpack"));
    scratch.replace("main.world", r#""e30000", "name": "Prop"#, r#""e30000", "name": "The renamed prop"#);
    process(&scratch.command("pack main.world 2.skpack --base 1.skpack"));
    let (world, bytes) = (megabytes(scratch.path("main.world")), megabytes(scratch.path("2.skpack")) * 1e6);
    let name = format!("A patch for one value of a {world:.0} MB world");
    row(&name, &format!("{bytes:.0} bytes"), "the budget: 4 KiB", bytes / 4096.0, 1.0);
    patch_after_insertion();
}

fn patch_after_insertion() {
    let mut random = Rng::with_seed(4);
    let (old, plan) = (
        noise(&mut random, 100_000_000),
        r#"{"format": "scenekeep.export", "version": 1, "files": ["large"]}"#,
    );
    let scratch = Scratch::with([("export.json", plan.as_bytes()), ("large", &old), ("old", &old)]);
    process(&scratch.command("pack export.json 1.skpack"));
    scratch.write("large", [noise(&mut random, 8_000_000), old].concat());
    let ours = process(&scratch.command("pack export.json 2.skpack --base 1.skpack"));
    let peer = process(&scratch.shell("zstd -3 -q --long --patch-from=old large -o patch.zst"));
    let [size, peer_size] = ["2.skpack", "patch.zst"].map(|name| megabytes(scratch.path(name)));
    let peer = format!("zstd --patch-from: {peer_size:.2} MB in {:.0} MiB", peer.mebibytes);
    row(
        "A patch for 8 MB put before 100 MB of noise",
        &format!("{size:.2} MB"),
        &peer,
        size / peer_size,
        1.05,
    );
    memory_row(ours, 128.0);
}

pub fn run() {
    let only = std::env::var("SCENEKEEP_BENCH_ONLY").ok();
    for (name, part) in [("pack", pack as fn()), ("read", read), ("open", open), ("patch", patch)] {
        if only.as_ref().is_none_or(|only| only.contains(name)) {
            part();
        }
    }
}
