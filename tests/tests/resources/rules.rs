//! A plan's `import` rules, as `pack` runs them.

use image::{GrayImage, RgbImage};
use scenekeep::import::{Imported, Importer, Importers, Source};
use scenekeep::package::{self, Reader, Storage};
use scenekeep::resources::{Model, Texture};
use scenekeep::{Code, Disk, Limits, Options, PackageFile, Problem};
use scenekeep_core::import::ColorSpace;
use scenekeep_tests::scratch::{Scratch, document, repository};

use super::fixture::{names, pack, png, unwatched};

fn plan(scratch: &Scratch, fields: &str) {
    scratch.write("plan.json", format!(r#"{{"format": "scenekeep.export", "version": 1, {fields}}}"#));
}

fn courtyard(rules: &str) -> Scratch {
    let scratch = Scratch::courtyard();
    scratch.replace("courtyard/export.json", "\"roots\"", &format!("\"import\": {rules}, \"roots\""));
    scratch
}

fn reader(scratch: &Scratch) -> Reader {
    PackageFile::reader(scratch.path("a.skpack"), Limits::default()).unwrap()
}

#[test]
fn imported_models_take_their_sidecars_in() {
    let scratch =
        courtyard(r#"{"**/*.png": {"importer": "texture"}, "models/*.gl*": {"importer": "model"}}"#);
    assert_eq!(scratch.problems("pack courtyard a.skpack"), [""; 0]);
    assert_eq!(scratch.problems("verify a.skpack"), [""; 0]);
    let reader = reader(&scratch);
    assert!(reader.read("models/arcade.gltf").unwrap().starts_with(b"glTF"));
    assert_eq!(reader.stack().get("models/arcade.gltf").unwrap().dependencies().len(), 0);
    assert!(reader.stack().get("models/arcade.bin").is_none());

    let resources = unwatched();
    resources.mount_package("/", scratch.path("a.skpack")).unwrap();
    resources.load::<scenekeep::document::Document>("levels/main.world").wait().unwrap();
    assert!(!names(&resources).contains("/models/arcade.bin"));
    let image = resources.load::<Model>("models/arcade.gltf").get().unwrap().image(0).unwrap();
    assert_eq!(image.bytes, std::fs::read(scratch.path("courtyard/textures/cut stone.png")).unwrap());
    let format =
        |name| resources.load::<Texture>(name).get().map(|texture| (texture.vk_format, texture.levels.len()));
    assert_eq!([format("terrain/heights.png"), format("textures/moss.png")], [Some((9, 7)), Some((43, 5))]);

    pack(&scratch, "courtyard b.skpack");
    assert_eq!(scratch.files()["a.skpack"], scratch.files()["b.skpack"]);
}

#[test]
fn an_image_that_an_unimported_model_names_stays_as_it_is() {
    let scratch = courtyard(r#"{"**/*.png": {"importer": "texture"}, "terrain/s*": {"importer": "copy"}}"#);
    assert_eq!(scratch.problems("pack courtyard a.skpack"), ["warning not-carried textures/cut stone.png"]);
    let is_png = |path| reader(&scratch).read(path).unwrap().starts_with(b"\x89PNG");
    assert_eq!(
        ["textures/cut stone.png", "terrain/summits.png", "textures/moss.png"].map(is_png),
        [true, true, false]
    );
}

#[test]
fn a_texture_is_compressed_only_if_it_shrinks_greatly_or_its_rule_says_so() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut grainy = RgbImage::from_fn(128, 128, |_, _| [random.u8(..); 3].into());
    let scratch = Scratch::with(["grainy.png", "on.png", "off.png"].map(|name| (name, png(grainy.clone()))));
    scratch.write("flat.png", png(RgbImage::new(128, 128)));
    let rules = r#""*.png": {"importer": "texture"},
        "on.png": {"importer": "texture", "compress": true},
        "off.png": {"importer": "texture", "compress": false, "mipmaps": false}"#;
    plan(&scratch, &format!(r#""files": ["*.png"], "import": {{{rules}}}"#));
    pack(&scratch, "plan.json a.skpack");
    let reader = reader(&scratch);
    let has_frames = |path| {
        ktx2::Reader::new(reader.read(path).unwrap()).unwrap().header().supercompression_scheme.is_some()
    };
    assert_eq!(["flat.png", "grainy.png", "on.png", "off.png"].map(has_frames), [true, false, true, false]);
    let storage = |path| reader.stack().get(path).unwrap().storage();
    assert_eq!(["grainy.png", "off.png"].map(storage), [Storage::Stored, Storage::Compressed]);

    grainy.put_pixel(9, 9, [1, 2, 3].into());
    scratch.write("grainy.png", png(grainy));
    pack(&scratch, "plan.json b.skpack --base a.skpack");
    assert!(scratch.files()["b.skpack"].len() < 4096);
}

#[test]
fn a_sidecar_that_is_also_asked_for_stays() {
    let scratch = courtyard(r#"{"models/*.gltf": {"importer": "model"}}"#);
    scratch.replace("courtyard/export.json", "\"scripts/*.lua\"", "\"scripts/*.lua\", \"models/arcade.bin\"");
    pack(&scratch, "courtyard a.skpack");
    assert!(reader(&scratch).stack().get("models/arcade.bin").is_some());
}

#[test]
fn obj_and_fbx_become_glb() {
    let scratch = Scratch::with([
        ("wedge.obj", "mtllib wedge.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"),
        ("wedge.mtl", "newmtl a\nmap_Kd C:\\art\\WOOD.png\n"),
    ]);
    scratch.write("wood.png", png(RgbImage::new(2, 2)));
    scratch.write("cloth.png", png(RgbImage::new(4, 4)));
    scratch.write("flag.fbx", std::fs::read(repository("testdata/models/flag.fbx")).unwrap());
    plan(&scratch, r#""roots": ["wedge.obj", "flag.fbx"], "import": {"*.{obj,fbx}": {"importer": "model"}}"#);
    pack(&scratch, "plan.json a.skpack");
    assert_eq!(scratch.problems("verify a.skpack"), [""; 0]);
    assert!(["wedge.mtl", "wood.png"].iter().all(|path| reader(&scratch).stack().get(path).is_none()));

    let resources = unwatched();
    resources.mount_package("/packed", scratch.path("a.skpack")).unwrap();
    resources.mount_folder("/loose", scratch.path("")).unwrap();
    for name in ["wedge.obj", "flag.fbx"] {
        assert!(reader(&scratch).read(name).unwrap().starts_with(b"glTF"));
        let [packed, loose] = ["packed", "loose"]
            .map(|mount| resources.load::<Model>(format!("/{mount}/{name}")).wait().unwrap());
        assert!(
            packed.json().get("meshes").is_some()
                && packed.json().get("meshes") == loose.json().get("meshes")
        );
        assert_eq!((packed.view(0), packed.image(0)), (loose.view(0), loose.image(0)));
    }
    assert_eq!(
        resources.load::<Model>("/loose/wedge.obj").get().unwrap().image(0).unwrap().bytes,
        png(RgbImage::new(2, 2))
    );
}

#[test]
fn an_images_use_decides_its_colour_space() {
    let slots = r#""textures": {"baseColor": "c.png", "normal": "n.png", "metallicRoughness": "m.png",
        "emissive": "both.png", "occlusion": "both.png", "detail": "own.png"}"#;
    let scratch = Scratch::with([("a.material", document("material", 1, slots))]);
    let images = ["c.png", "n.png", "m.png", "both.png", "own.png"];
    images.iter().for_each(|name| scratch.write(name, png(GrayImage::new(2, 2))));
    plan(&scratch, r#""roots": ["a.material"], "import": {"*.png": {"importer": "texture"}}"#);
    assert_eq!(scratch.problems("pack plan.json a.skpack"), ["warning not-carried both.png"]);
    let read = |name| Texture::read(&reader(&scratch).read(name).unwrap(), &Limits::default()).unwrap();
    let (srgb, linear) = ((43, Some(ColorSpace::Srgb)), (37, Some(ColorSpace::Linear)));
    assert_eq!(
        images.map(read).map(|texture| (texture.vk_format, texture.color_space)),
        [srgb, linear, linear, srgb, srgb]
    );
}

#[test]
fn wrong_rules_and_sources_are_refused_with_their_places() {
    let scratch = Scratch::with([("a.png", "no image"), ("b.sound", &document("sound", 1, ""))]);
    let rules = r#""roots": ["a.png", "b.sound"], "import": {
  "a*": {"importer": "textures"},
  "[": {"importer": "texture"},
  "b*": true,
  "*.jpg": {"importer": "model"},
  "*.png": {"importer": "texture", "mipmap": true, "colorSpace": "sRGB"}
}"#;
    plan(&scratch, rules);
    let mut transcript = scratch.run("pack plan.json a.skpack");
    for rule in [
        r#""a*": {"importer": "texture"}"#,
        r#""a*": {"importer": "model"}"#,
        r#""b*": {"importer": "model"}"#,
    ] {
        plan(&scratch, &format!(r#""roots": ["a.png", "b.sound"], "import": {{{rule}}}"#));
        transcript += &scratch.run("pack plan.json a.skpack");
    }
    insta::assert_snapshot!(transcript);
    assert!(!scratch.path("a.skpack").exists());
}

#[test]
fn a_users_importer_gets_its_options() {
    struct Repeat;
    impl Importer for Repeat {
        fn name(&self) -> &str {
            "repeat"
        }

        fn import(&self, source: &Source) -> scenekeep::Result<Imported> {
            let times = source.options().get("times").and_then(|times| times.as_u64());
            let times = times.ok_or_else(|| Problem::error(Code::Malformed, "no `times`", "Add it."))?;
            Ok(Imported::new(source.bytes().repeat(times as usize)))
        }
    }
    let scratch = Scratch::with([("a.txt", "ha")]);
    let pack = |options: &str| {
        plan(
            &scratch,
            &format!(r#""files": ["a.txt"], "import": {{"*.txt": {{"importer": "repeat"{options}}}}}"#),
        );
        let settings = package::Settings::default().importers(Importers::default().with(Repeat));
        Disk::new().pack(scratch.path("plan.json"), scratch.path("a.skpack"), settings, Options::default())
    };
    assert_eq!(pack("").unwrap_err().to_string(), "a.txt: no `times` [malformed]");
    pack(r#", "times": 3"#).unwrap();
    assert_eq!(reader(&scratch).read("a.txt").unwrap(), "hahaha");
}

#[test]
fn a_model_that_is_only_copied_is_not_imported_without_its_images_nor_robbed_of_them_silently() {
    let scratch =
        Scratch::with([("a.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "a.png"}]}"#)]);
    scratch.write("a.png", png(RgbImage::new(2, 2)));
    plan(&scratch, r#""files": ["a.*"], "import": {"*.gltf": {"importer": "model"}}"#);
    assert_eq!(scratch.problems("pack plan.json out.skpack"), ["error unsupported a.gltf"]);
    plan(&scratch, r#""files": ["a.*"], "import": {"*.png": {"importer": "texture"}}"#);
    assert_eq!(scratch.problems("pack plan.json out.skpack"), ["warning not-carried a.gltf"]);
}
