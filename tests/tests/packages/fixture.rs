use scenekeep::job::MemoryHost;
use scenekeep::package::{Reader, Settings};
use scenekeep::{Bytes, Entropy, HostPath, Limits, Options};
use scenekeep_core::output::OutputTarget;
use scenekeep_core::package;
use scenekeep_core::package::PackageInput;
use scenekeep_tests::scratch::{Files, document, in_memory};

pub const ENTROPY: Entropy = Entropy([7; 16]);
pub const MIB: usize = 1 << 20;

pub fn noise(seed: u64, size: usize) -> Vec<u8> {
    let (mut bytes, mut random) = (vec![0; size.next_multiple_of(8)], fastrand::Rng::with_seed(seed));
    bytes.chunks_mut(8).for_each(|word| word.copy_from_slice(&random.u64(..).to_le_bytes()));
    bytes.truncate(size);
    bytes
}

/// Bytes that compress, and in which no two places are alike.
pub fn prose(seed: u64, size: usize) -> Vec<u8> {
    let lines =
        (0..).map(|line| format!("{seed}: line {line} says what the line before it said, and no more\n"));
    let mut text = lines.take(size / 50 + 1).collect::<String>().into_bytes();
    text.truncate(size);
    text
}

pub fn plan(more: &str) -> Vec<u8> {
    format!(r#"{{"format": "scenekeep.export", "version": 1, {more}}}"#).into()
}

/// A project that ships `files` as they are.
pub fn loose(files: impl IntoIterator<Item = (&'static str, Vec<u8>)>) -> Files {
    let files = files.into_iter().map(|(path, bytes)| (format!("data/{path}"), bytes));
    files.chain([("export.json".into(), plan(r#""files": ["data/**"]"#))]).collect()
}

/// Two versions of a small project. Between them, an entry is stored in every way that there is.
pub fn versions() -> [Files; 2] {
    let sound =
        |number, clips: &str| document("sound", number, &format!(r#""clips": [{clips}]"#)).into_bytes();
    let rules = r#""roots": ["*.sound"], "files": ["data/*"], "providers": [{"component": "decal", "files": ["/texture"]}]"#;
    let mut old =
        loose([("a.wav", noise(1, 37)), ("b.txt", prose(2, 600)), ("empty", vec![]), ("gone", noise(3, 9))]);
    old.extend([("export.json".into(), plan(rules)), ("bell.sound".into(), sound(1, r#""data/a.wav""#))]);
    old.extend([("horn.sound".into(), sound(2, r#""data/a.wav""#)), ("data/twin.txt".into(), prose(2, 600))]);
    let mut new = old.clone();
    new.get_mut("data/b.txt").unwrap()[300] = b'!';
    let moved = new.remove("data/gone").unwrap();
    new.extend([("data/moved".into(), moved), ("data/new.wav".into(), noise(4, 21))]);
    new.insert("horn.sound".into(), sound(2, r#""data/a.wav", "data/new.wav""#));
    [old, new]
}

pub fn inputs(packages: &[Bytes]) -> Vec<PackageInput> {
    let named = |(bytes, at): (&Bytes, _)| {
        PackageInput::Bytes(HostPath::new(&format!("/{at}.skpack")), bytes.clone())
    };
    packages.iter().zip(0..).map(named).collect()
}

pub fn pack_with(files: &Files, settings: Settings) -> scenekeep::Result<Bytes> {
    let (mut host, output) = (in_memory(files.clone()), OutputTarget::New(HostPath::new("/out.skpack")));
    package::pack(HostPath::new("/project/export.json"), output, settings, Options::default(), ENTROPY)
        .run(&mut host)?;
    Ok(host.get("/out.skpack").unwrap().clone())
}

pub fn pack(files: &Files, bases: &[Bytes]) -> Bytes {
    pack_with(files, inputs(bases).into_iter().fold(Settings::default(), Settings::base)).unwrap()
}

pub fn reader(packages: &[Bytes]) -> Result<Reader, scenekeep::Problem> {
    let mut reader = Reader::new("base", packages[0].clone(), Limits::default())?;
    packages[1..].iter().try_for_each(|patch| reader.add_patch("patch", patch.clone()))?;
    Ok(reader)
}

pub fn verify(packages: &[Bytes]) -> Vec<scenekeep::Problem> {
    scenekeep_core::check::verify_packages(inputs(packages), Options::default())
        .run(&mut MemoryHost::default())
        .problems
}

fn written(host: &MemoryHost) -> Files {
    host.files("/out").map(|(path, bytes)| (path.into(), bytes.to_vec())).collect()
}

pub fn unpacked(packages: &[Bytes]) -> Files {
    let mut host = MemoryHost::default();
    package::unpack(inputs(packages), HostPath::new("/out"), Options::default(), ENTROPY)
        .run(&mut host)
        .unwrap();
    written(&host)
}

pub fn exported(files: &Files) -> Files {
    let (mut host, source) = (in_memory(files.clone()), HostPath::new("/project/export.json"));
    scenekeep::export::export(source, HostPath::new("/out"), Options::default(), ENTROPY)
        .run(&mut host)
        .unwrap();
    written(&host)
}
