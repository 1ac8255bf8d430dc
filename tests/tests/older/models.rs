//! What B3D, X, 3DS, OBJ and FBX name, and where that is found.

use std::collections::{BTreeMap, BTreeSet};

use flate2::{Compress, Compression, FlushCompress};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scenekeep::job::MemoryHost;
use scenekeep::{Code, Disk, Graph, HostPath, Options, Purpose, Severity};
use scenekeep_core::json::quote;
use scenekeep_tests::fuzz::CACHED_FBX;
use scenekeep_tests::scratch::{Scratch, corpus, document, files_of, repository};
use serde_json::json;

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(repository("testdata/models").join(name)).unwrap()
}

/// What an export of `source` holds, but for its manifest. It must verify.
pub fn exported(scratch: &Scratch, source: &str) -> Vec<String> {
    let outcome = scratch.json(&format!("export {source} out"));
    assert_eq!(outcome["ok"], true, "{outcome}");
    assert_eq!(scratch.json("verify out")["ok"], true);
    let files =
        files_of(&scratch.path("out")).into_keys().filter(|name| name != "scenekeep-manifest.json").collect();
    std::fs::remove_dir_all(scratch.path("out")).unwrap();
    files
}

fn counted(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

fn b3d(names: &[Vec<u8>]) -> Vec<u8> {
    let chunk = |tag: &[u8], payload: &[u8]| [tag, &counted(payload)].concat();
    let lists = names.chunks(2).flat_map(|two| {
        chunk(b"TEXS", &two.iter().flat_map(|name| [&name[..], &[0; 29]].concat()).collect::<Vec<_>>())
    });
    chunk(b"BB3D", &[vec![1, 0, 0, 0], chunk(b"NODE", b"TEXS"), lists.collect()].concat())
}

fn three_ds(names: &[Vec<u8>]) -> Vec<u8> {
    let chunk = |id: u16, payload: &[u8]| {
        [&id.to_le_bytes()[..], &(payload.len() as u32 + 6).to_le_bytes(), payload].concat()
    };
    let maps = [0xA200, 0xA204, 0xA210, 0xA220, 0xA230, 0xA33A, 0xA34C].into_iter().cycle();
    let materials = names
        .iter()
        .zip(maps)
        .flat_map(|(name, map)| chunk(0xAFFF, &chunk(map, &chunk(0xA300, &[name, &b"\0"[..]].concat()))));
    chunk(0x4D4D, &chunk(0x3D3D, &materials.collect::<Vec<_>>()))
}

/// Blocks of 64 bytes, so that names cross from one to the next and repeat what is in earlier ones.
fn mszip(plain: &[u8]) -> Vec<u8> {
    let mut out = Vec::from((plain.len() as u32 + 16).to_le_bytes());
    for (index, block) in plain.chunks(64).enumerate() {
        let (mut deflater, mut packed) = (Compress::new(Compression::best(), false), Vec::with_capacity(256));
        deflater.set_dictionary(&plain[..index * 64]).unwrap();
        deflater.compress_vec(block, &mut packed, FlushCompress::Finish).unwrap();
        out.extend(
            [
                &(block.len() as u16).to_le_bytes()[..],
                &(packed.len() as u16 + 2).to_le_bytes(),
                b"CK",
                &packed,
            ]
            .concat(),
        );
    }
    out
}

pub fn x(encoding: &str, names: &[Vec<u8>]) -> Vec<u8> {
    let object = |name: &Vec<u8>| match encoding.starts_with('t') {
        true => {
            [b"Material Mat#1 { 1.0;; # {\r\n NORMALMAPFILENAME { \"", &name[..], b"\"; } }\r\n"].concat()
        }
        // The doubles read as tokens that close an object, if their width is mistaken.
        false => [
            &[1, 0][..],
            &counted(b"TextureFilename"),
            &[10, 0, 7, 0, 1, 0, 0, 0],
            &[11, 0].repeat(4),
            &[2, 0],
            &counted(name),
            &[20, 0, 11, 0],
        ]
        .concat(),
    };
    let body: Vec<u8> = names.iter().flat_map(object).collect();
    [
        format!("xof 0303{encoding}0064").into_bytes(),
        if encoding.ends_with("zip") { mszip(&body) } else { body },
    ]
    .concat()
}

/// A model in each format that is only scanned, by its file's name.
pub fn models(names: &[Vec<u8>]) -> Vec<(&'static str, Vec<u8>)> {
    let xs = ["txt ", "bin ", "tzip", "bzip"].map(|encoding| ("a.x", x(encoding, names)));
    [("a.b3d", b3d(names)), ("a.3ds", three_ds(names))].into_iter().chain(xs).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_model_lists_the_names_that_it_was_written_with(
        names in prop::collection::btree_set("t[a-z0-9 #%{}é€]{0,12}\\.png", 0..9),
        is_legacy: bool,
    ) {
        let legacy = |name: &String| name.chars().map(|letter| if letter == '€' { 0x80 } else { letter as u8 }).collect();
        let written = Vec::from_iter(names.iter().map(|name| if is_legacy { legacy(name) } else { name.clone().into_bytes() }));
        for (file, bytes) in models(&written) {
            let mut host = MemoryHost::from_iter(names.iter().map(|name| (format!("/kit/{name}"), "media")));
            host.insert(&format!("/kit/{file}"), bytes);
            let graph = Graph::open(HostPath::new("/kit").join(file), Purpose::Ship, Options::default()).run(&mut host).unwrap();
            prop_assert_eq!(graph.problems(), []);
            let found = graph.dependencies(&file.parse().unwrap());
            prop_assert_eq!(&BTreeSet::from_iter(found.iter().map(ToString::to_string)), &names);
        }
    }
}

#[test]
fn each_sample_exports_with_its_texture_and_no_list() {
    for name in
        ["flag.b3d", "flag.3ds", "flag-text.x", "flag-binary.x", "flag-tzip.x", "flag-bzip.x", "flag.fbx"]
    {
        let world = document(
            "world",
            1,
            &format!(r#""entities": [{{"id": "a", "components": {{"mesh": {{"asset": "{name}"}}}}}}]"#),
        );
        let scratch = Scratch::with([
            (name, sample(name)),
            ("cloth.png", b"media".into()),
            ("old.png", b"media".into()),
            ("main.world", world.into()),
        ]);
        assert_eq!(scratch.problems("check main.world"), [""; 0], "{name}");
        assert_eq!(exported(&scratch, "main.world"), ["cloth.png", name, "main.world"]);
    }
}

#[test]
fn a_3ds_backdrop_ships_only_if_it_exists() {
    let scratch = Scratch::with([
        ("a.3ds", sample("flag.3ds")),
        ("cloth.png", b"media".into()),
        ("SKY.GIF", b"media".into()),
    ]);
    assert_eq!(exported(&scratch, "a.3ds"), ["SKY.GIF", "a.3ds", "cloth.png"]);
}

#[test]
fn names_from_the_artists_machine_are_forgiven_and_recorded() {
    let names = ["BRICK.PNG", r"C:\\art\\moss.png", r"maps\bump.png", "null"].map(Vec::from);
    for (file, bytes) in models(&names) {
        let scratch = Scratch::with([
            (file, bytes),
            ("brick.png", b"media".into()),
            ("Moss.png", b"media".into()),
            ("maps/bump.png", b"media".into()),
        ]);
        let mut problems = scratch.problems(&format!("check {file}"));
        problems.sort();
        let expected = [
            "error missing-file",
            "warning case-mismatch",
            "warning missing-file",
            "warning non-portable-name",
        ];
        assert_eq!(problems, expected.map(|problem| format!("{problem} {file}")));
        assert!(scratch.run(&format!("check {file}")).contains("add \"null\" to the export plan's `absent`"));

        scratch.write(
            "plan.json",
            json!({"format": "scenekeep.export", "version": 1, "roots": [file], "absent": ["null"]})
                .to_string(),
        );
        assert_eq!(exported(&scratch, "plan.json"), ["Moss.png", file, "brick.png", "maps/bump.png"]);
        let concealed = format!("sha256:{}", scenekeep::Digest::of(&names[1]));
        let recorded =
            json!({"BRICK.PNG": "brick.png", concealed: "Moss.png", r"maps\bump.png": "maps/bump.png"});
        assert_eq!(scratch.json("collect plan.json")["manifest"]["files"][1]["resolved"], recorded);
    }
}

#[test]
fn a_model_that_is_cut_short_is_called_damaged() {
    for (file, bytes) in models(&["cloth.png".into()]) {
        let scratch = Scratch::with([(file, &bytes[..bytes.len() - 4]), ("cloth.png", b"media")]);
        assert_eq!(scratch.problems(&format!("check {file}")), [format!("error malformed {file}")]);
    }
}

#[test]
fn a_texture_beside_the_obj_ships_however_the_library_is_reached() {
    let scratch = Scratch::with([
        ("scenekeep.json", r#"{"format": "scenekeep.project", "version": 1, "name": "Kit"}"#),
        ("kit/z.obj", "mtllib ../looks/a.mtl\n"),
        ("looks/a.mtl", "newmtl a\nmap_Kd maps/far.png\nmap_Ks near.png\nbump C:\\art\\bump.png\n"),
        ("kit/maps/far.png", "media"),
        ("kit/bump.png", "media"),
        ("kit/near.png", "not the library's own"),
        ("looks/near.png", "media"),
        ("looks/far.png", "only the same base name"),
        ("plan.json", r#"{"format": "scenekeep.export", "version": 1, "roots": ["**/*.mtl", "**/*.obj"]}"#),
    ]);
    for source in ["kit/z.obj", "plan.json"] {
        assert_eq!(scratch.problems(&format!("check {source}")), ["warning missing-file looks/a.mtl"]);
        assert_eq!(
            exported(&scratch, source),
            ["kit/bump.png", "kit/maps/far.png", "kit/z.obj", "looks/a.mtl", "looks/near.png"]
        );
    }
    scratch.write("more/z.obj", "mtllib ../looks/a.mtl\n");
    assert_eq!(scratch.problems("check plan.json")[1..], ["warning non-portable-name more/z.obj"]);
    assert_eq!(scratch.problems("mv kit props"), [""; 0]);
    assert!(
        scratch
            .read("looks/a.mtl")
            .ends_with("../props/maps/far.png\nmap_Ks near.png\nbump ../props/bump.png\n")
    );
    assert!(exported(&scratch, "props/z.obj").contains(&"props/maps/far.png".into()));
}

#[test]
fn a_material_library_is_scanned_whatever_it_is_called() {
    let scratch = Scratch::with([
        ("a.obj", "mtllib my one.mat two.mat\n"),
        ("my one.mat", "newmtl a\nmap_Kd a.png\n"),
        ("two.mat", "newmtl b\nmap_Kd b.png\n"),
        ("a.png", "media"),
        ("b.png", "media"),
        ("plan.json", r#"{"format": "scenekeep.export", "version": 1, "roots": ["*.mat", "a.obj"]}"#),
    ]);
    for source in ["a.obj", "plan.json"] {
        assert_eq!(exported(&scratch, source), ["a.obj", "a.png", "b.png", "my one.mat", "two.mat"]);
    }
    assert_eq!(scratch.problems("mv b.png c.png"), ["note outside-root $SCRATCH"]);
    assert_eq!(scratch.read("two.mat"), "newmtl b\nmap_Kd c.png\n");
}

#[test]
fn a_maya_cache_ships_the_files_that_its_description_implies() {
    let data =
        ["wind.mc", "wind.mcx", "windFrame1.mc", "windFrame1Tick125.mc", "windFrame2.mc", "windFrame3.mc"];
    let scratch = Scratch::with(data.map(|name| (name, "")));
    scratch.write("a.fbx", CACHED_FBX);
    scratch.write("wind.xml", sample("wind.xml"));
    assert_eq!(exported(&scratch, "a.fbx"), ["a.fbx", "wind.xml", data[2], data[3], data[4]]);
    scratch.replace("wind.xml", "Regular", "Irregular");
    assert_eq!(scratch.problems("check a.fbx"), ["error undeclared-sidecars wind.xml"]);
    scratch.replace("wind.xml", "OneFilePerFrame", "OneFile");
    assert_eq!(exported(&scratch, "a.fbx"), ["a.fbx", "wind.mc", "wind.xml"]);
    scratch.replace("wind.xml", "mcc", "mcx");
    assert_eq!(exported(&scratch, "a.fbx"), ["a.fbx", "wind.mcx", "wind.xml"]);
}

/// The table has these as missing, like any texture. They are backgrounds of 3DS scenes, which are listed but optional.
const BACKGROUNDS: [&str; 2] = ["ANATOMY.GIF", "BACKGND.GIF"];

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_models_list_the_names_in_the_table_and_export() {
    let table = std::fs::read_to_string(corpus("older/names.tsv")).unwrap();
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for row in table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t'))) {
        by_file.entry(row[0]).or_default().extend((!row[1].is_empty()).then(|| (row[1], row[2], row[3])));
    }
    let scratch = Scratch::with(files_of(&corpus("older")));
    let is_model = |name: &String| {
        [".3ds", ".b3d", ".fbx", ".obj", ".x"].iter().any(|suffix| name.to_lowercase().ends_with(suffix))
    };
    assert_eq!(
        scratch.files().into_keys().filter(is_model).find(|name| !by_file.contains_key(&**name)),
        None
    );

    let root = scenekeep::host_path(scratch.path("")).unwrap();
    let mut wrong = Vec::new();
    for (file, rows) in &by_file {
        let (path, options) = (file.parse().unwrap(), Options::default().root(root.clone()));
        let graph = Disk::new().run(Graph::open(root.join(file), Purpose::Ship, options)).unwrap();
        let mut problems = graph.problems();
        problems.retain(|problem| problem.path == *file);
        for (name, resolves, sidecar) in rows {
            let said = |code| {
                problems
                    .iter()
                    .any(|problem| problem.code == code && problem.message.starts_with(&format!("`{name}`")))
            };
            let is_as_listed = match *resolves {
                "missing" if BACKGROUNDS.contains(name) => {
                    let kit = Scratch::with([
                        ("a.3ds", std::fs::read(scratch.path(file)).unwrap()),
                        (name, vec![]),
                    ]);
                    let options = Options::default();
                    let model = scenekeep::host_path(kit.path("a.3ds")).unwrap();
                    let graph = Disk::new().run(Graph::open(model, Purpose::Ship, options)).unwrap();
                    graph.files().any(|found| found.as_str() == *name)
                        && !problems.iter().any(|problem| problem.message.contains(name))
                }
                "missing" => problems.iter().any(|problem| problem.hint.contains(&quote(name))),
                "case" => said(Code::CaseMismatch),
                "basename" => said(Code::MissingFile),
                _ => !said(Code::CaseMismatch) && !said(Code::MissingFile),
            };
            if !is_as_listed || graph.target(&path, name).map_or("", |target| target.as_str()) != *sidecar {
                wrong.push(format!("{file} does not list `{name}` as {resolves}: {problems:?}"));
            }
        }
        let more = graph
            .dependencies(&path)
            .into_iter()
            .filter(|file| !rows.iter().any(|row| row.2 == file.as_str()));
        wrong.extend(more.map(|extra| format!("{file} also names {extra}")));
        problems.retain(|problem| {
            problem.severity == Severity::Error
                && !rows.iter().any(|row| problem.hint.contains(&quote(row.0)))
        });
        wrong.extend(problems.iter().map(|problem| format!("{problem:?}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");

    let rows = || by_file.values().flatten();
    let absent = Vec::from_iter(rows().filter(|row| row.1 == "missing").map(|row| row.0));
    let roots = Vec::from_iter(by_file.keys());
    scratch.write(
        "plan.json",
        json!({"format": "scenekeep.export", "version": 1, "roots": roots, "absent": absent}).to_string(),
    );
    // The table has each Maya cache's description, but not its data.
    let caches = rows().filter_map(|row| Some(format!("{}.mcx", row.2.strip_suffix(".xml")?)));
    let listed = by_file.keys().copied().chain(rows().map(|row| row.2)).filter(|name| !name.is_empty());
    let expected = BTreeSet::from_iter(listed.map(String::from).chain(caches));
    assert_eq!(exported(&scratch, "plan.json"), Vec::from_iter(expected.clone()));
    println!("{} models and libraries, {} names, {} files", by_file.len(), rows().count(), expected.len());
}
