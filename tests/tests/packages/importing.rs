use scenekeep::import::{Imported, Importer, Importers, Source};
use scenekeep::package::{self, Settings};
use scenekeep::{HostPath, Options};
use scenekeep_tests::scratch::{Scratch, files_of, in_memory, repository};

use super::fixture::{loose, pack_with, plan, reader};

const RULES: &str = r#""import": {"textures/*.png": {"importer": "texture"}, "models/*": {"importer": "model"},
    "models/*.bin": {"importer": "copy"}}, "roots""#;

#[test]
fn imported_files_keep_their_paths_and_embedded_sidecars_are_left_out() {
    let scratch = Scratch::courtyard();
    scratch.replace("courtyard/export.json", r#""roots""#, RULES);
    assert_eq!(scratch.json("pack courtyard a.skpack")["ok"], true);
    assert_eq!(scratch.problems("verify a.skpack"), [""; 0]);
    scratch.json("unpack a.skpack out");
    let files = files_of(&scratch.path("out"));
    assert!(
        files["textures/droplet.png"].starts_with(b"\xabKTX 20")
            && files["models/arcade.gltf"].starts_with(b"glTF")
    );
    assert!(!files.contains_key("models/arcade.bin"));
    assert_eq!(scratch.problems("verify out"), [""; 0]);
    scratch.json("pack courtyard b.skpack --base a.skpack");
    assert_eq!(scratch.json("ls b.skpack")["entries"], serde_json::json!([]));
}

#[test]
fn every_file_that_fails_to_import_is_reported_and_nothing_is_written() {
    let scratch = Scratch::with(loose([("a.png", "no".into()), ("b.png", "nor".into())]));
    scratch
        .write("export.json", plan(r#""files": ["data/*"], "import": {"data/*": {"importer": "texture"}}"#));
    let problems = scratch.json("pack export.json a.skpack")["problems"].clone();
    assert_eq!([&problems[0]["path"], &problems[1]["path"]], ["data/a.png", "data/b.png"]);
    assert_eq!(scratch.names(""), ["data", "export.json"]);
}

struct Shout;

impl Importer for Shout {
    fn name(&self) -> &str {
        "shout"
    }

    fn import(&self, source: &Source) -> scenekeep::Result<Imported> {
        Ok(Imported::new(source.bytes().to_ascii_uppercase()))
    }
}

#[test]
fn an_importer_of_the_users_own_is_run() {
    let mut files = loose([("a.txt", "hello".into()), ("b.bin", "hello".into())]);
    files.insert(
        "export.json".into(),
        plan(r#""files": ["data/*"], "import": {"**/*.txt": {"importer": "shout"}}"#),
    );
    assert!(pack_with(&files, Settings::default()).is_err());
    let settings = Settings::default().importers(Importers::default().with(Shout));
    let reader = reader(&[pack_with(&files, settings).unwrap()]).unwrap();
    assert_eq!(["data/a.txt", "data/b.bin"].map(|path| reader.read(path).unwrap()), ["HELLO", "hello"]);
}

#[test]
fn check_finds_what_pack_refuses() {
    let long_names = (0..40).map(|number| (format!("many/{number:0100}"), Vec::new()));
    let png = std::fs::read(repository("testdata/media/noise.png")).unwrap();
    let files = [("data/a.png", png), ("data/no.png", "no".into()), ("data/a.obj", "v 0 0 0\n".into())];
    let scratch = Scratch::with(long_names.chain(files.map(|(path, bytes)| (path.to_owned(), bytes))));
    for members in [
        r#""files": ["data"], "import": {"**/a.png": {"importer": "nobody's"}}"#,
        r#""files": ["data"], "import": {"**/a.png": {"importer": "texture", "mips": 1}, "[": {"importer": "copy"}, "a": 1}"#,
        r#""files": ["data"], "import": {"**/*.png": {"importer": "texture"}}"#,
        r#""files": ["data"], "import": {"**/*.obj": {"importer": "model"}}"#,
        r#""files": ["data/a.png"], "import": {"**": {"importer": "texture"}}, "limits": {"decodedBytes": 10000}"#,
        r#""files": ["data/a.png"], "import": {"**": {"importer": "texture"}}, "limits": {"fileBytes": 9000}"#,
        r#""files": ["many"], "limits": {"documentBytes": 2000}"#,
    ] {
        scratch.write("export.json", plan(members));
        let refused = scratch.json("pack export.json a.skpack");
        assert_eq!(refused["ok"], false, "{members}");
        assert_eq!(scratch.json("collect export.json")["ok"], true, "{members}");
        for line in ["check export.json", "check export.json --fix"] {
            assert_eq!(scratch.json(line)["problems"], refused["problems"], "{members}");
        }
    }
}

#[test]
fn a_check_takes_the_users_own_importers() {
    let mut files = loose([("a.txt", "hello".into())]);
    files.insert(
        "export.json".into(),
        plan(r#""files": ["data/*"], "import": {"**/*.txt": {"importer": "shout"}}"#),
    );
    let settings = Settings::default().importers(Importers::default().with(Shout));
    let check = package::check_with(HostPath::new("/project/export.json"), settings, Options::default());
    assert_eq!(check.run(&mut in_memory(files)).problems, []);
}
