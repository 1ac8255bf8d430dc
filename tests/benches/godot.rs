//! Checks Godot projects, beside `sha256sum` over their files and Godot's own import.
//!
//! A project is many copies of one feature, which has about the mix of files that Godot's demos have. `GODOT` may name the
//! engine's program. Otherwise it is `godot`, if that is on the `PATH`.
//!
//! Godot 4.6 imports headless on one thread, once from nothing and once more.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use scenekeep_tests::bench::{interleaved, process, time_row};
use scenekeep_tests::scratch::Scratch;
use scenekeep_tests::workloads::noise;

const TEXTURES: usize = 3;
const SCRIPTS: usize = 3;
const SCENES: usize = 3;
/// Each texture and script has a companion. There are also a material, a shader and its `.uid`, and a sound and its `.import`.
const FILES_PER_FEATURE: usize = 2 * TEXTURES + 2 * SCRIPTS + SCENES + 5;

const TEXTURE_IMPORT: &str = include_str!("../../testdata/godot/art/stone.png.import");
const SOUND_IMPORT: &str = include_str!("../../testdata/godot/sounds/coin.wav.import");

pub fn run() {
    let [small, large] = [5_000, 50_000].map(project);
    let mut peer = Command::new("xargs");
    peer.args(["-a", "list", "sha256sum"]).current_dir(small.path(""));
    process(Command::new("sync").arg("-f").arg(large.path("")));
    let [ours, theirs, tenfold] = interleaved(
        9,
        [&mut || process(&small.command("check project")), &mut || process(&peer), &mut || {
            process(&large.command("check project"))
        }],
    );
    time_row("Check a Godot project of 5,000 files", ours, "`sha256sum`", theirs, 2.0);
    time_row("Check one of 50,000", tenfold, "5,000", ours, 12.0);

    let godot = std::env::var_os("GODOT").unwrap_or("godot".into());
    if Command::new(&godot).arg("--version").output().is_ok() {
        let mut import = Command::new(godot);
        import.args(["--headless", "--import", "--path"]).arg(small.path("project"));
        let (first, again) = (process(&import), process(&import));
        assert!(fs::read_dir(small.path("project/.godot/imported")).unwrap().count() > 1_000);
        time_row("Check the 5,000", ours, "Godot's first import", first, f64::INFINITY);
        time_row("Check the 5,000", ours, "Godot's next import", again, f64::INFINITY);
    }
}

/// A project of about that many files, in `project`.
pub fn project(files: usize) -> Scratch {
    let (scratch, mut list, mut random) = (Scratch::empty(), String::new(), Rng::with_seed(1));
    let mut write = |path: &str, bytes: &[u8]| {
        list += &format!("project/{path}\n");
        scratch.write(&format!("project/{path}"), bytes);
    };
    for number in 0..files / FILES_PER_FEATURE {
        Feature(number).write(&mut random, &mut write);
    }
    let main = Feature(0).path("scene_0.tscn");
    let settings = format!("config_version=5\n\n[application]\n\nrun/main_scene=\"res://{main}\"\n");
    write("project.godot", (settings + "\n[editor]\n\nimport/use_multiple_threads=false\n").as_bytes());
    scratch.write("list", list);
    let transcript = scratch.run("check project");
    assert!(transcript.contains("no problems"), "{transcript}");
    scratch
}

#[derive(Clone, Copy)]
struct Feature(usize);

impl Feature {
    fn path(self, name: &str) -> String {
        format!("area_{}/feature_{}/{name}", self.0 / 25, self.0)
    }

    /// One that this builds on. They form a shallow tree.
    fn base(self) -> Self {
        Self(self.0 / 8)
    }

    fn uid(self, name: &str) -> String {
        let digits = format!("{:06}{:06}", self.0, crc32fast::hash(name.as_bytes()) % 1_000_000);
        format!("uid://b{}", String::from_iter(digits.bytes().map(|digit| char::from(digit - b'0' + b'a'))))
    }

    fn external(self, class: &str, name: &str, id: &str) -> String {
        let (uid, path) = (self.uid(name), self.path(name));
        format!("[ext_resource type=\"{class}\" uid=\"{uid}\" path=\"res://{path}\" id=\"{id}\"]\n")
    }

    /// A sample's `.import`, for the file `name`.
    fn import(self, sample: &str, name: &str) -> String {
        let cached = format!("res://.godot/imported/{name}-{:032x}.data", self.0);
        let line = |line: &str| match line.split('=').next() {
            Some("uid") => format!("uid=\"{}\"\n", self.uid(name)),
            Some("path") => format!("path=\"{cached}\"\n"),
            Some("source_file") => format!("source_file=\"res://{}\"\n", self.path(name)),
            Some("dest_files") => format!("dest_files=[\"{cached}\"]\n"),
            _ => format!("{line}\n"),
        };
        sample.lines().map(line).collect()
    }

    fn write(self, random: &mut Rng, write: &mut impl FnMut(&str, &[u8])) {
        let mut with_companion = |name: &str, bytes: &[u8], sample: Option<&str>| {
            write(&self.path(name), bytes);
            match sample {
                Some(sample) => write(&(self.path(name) + ".import"), self.import(sample, name).as_bytes()),
                None => write(&(self.path(name) + ".uid"), (self.uid(name) + "\n").as_bytes()),
            }
        };
        for index in 0..TEXTURES {
            with_companion(&format!("art_{index}.png"), &png(random), Some(TEXTURE_IMPORT));
        }
        with_companion("hit.wav", &wav(random), Some(SOUND_IMPORT));
        for index in 0..SCRIPTS {
            with_companion(&format!("script_{index}.gd"), self.script(index).as_bytes(), None);
        }
        let shader = "shader_type canvas_item;\n\nuniform sampler2D mask;\n\nvoid fragment() {\n\tCOLOR *= texture(mask, UV);\n}\n";
        with_companion("glow.gdshader", shader.as_bytes(), None);
        for index in 0..SCENES {
            write(&self.path(&format!("scene_{index}.tscn")), self.scene(index, random).as_bytes());
        }
        let material = format!(
            "[gd_resource type=\"ShaderMaterial\" format=3 uid=\"{}\"]\n\n{}{}\n[resource]\nshader = ExtResource(\"1\")\n\
             shader_parameter/mask = ExtResource(\"2\")\n",
            self.uid("glow.tres"),
            self.external("Shader", "glow.gdshader", "1"),
            self.base().external("Texture2D", "art_0.png", "2"),
        );
        write(&self.path("glow.tres"), material.as_bytes());
    }

    /// About 2.5 KB.
    fn script(self, index: usize) -> String {
        let (number, base, sound) = (self.0, self.base().0, self.path("hit.wav"));
        let mut text = format!(
            "class_name Part{number}x{index}\nextends Node2D\n## Moves a part of this feature, and tells whoever listens.\n\n\
             signal arrived(place: Vector2)\n\nconst ART = preload(\"art_{index}.png\")\n\n@export var speed := 120.0\n\
             var leader: Part{base}x0\n\n\nfunc hit() -> AudioStream:\n\treturn load(\"res://{sound}\")\n"
        );
        for step in 0..7 {
            text += &format!(
                "\n\nfunc step_{step}(delta: float, goal_{step}: Vector2) -> void:\n\t# Slow down near the goal, so that the part does not overshoot.\n\
                 \tvar distance := position.distance_to(goal_{step})\n\tif distance < 0.5 and Input.is_action_pressed(\"move_{step}\"):\n\
                 \t\tarrived.emit(goal_{step})\n\tposition = position.move_toward(goal_{step}, minf(speed * delta, distance))\n"
            );
        }
        text
    }

    /// About 4 KB.
    fn scene(self, index: usize, random: &mut Rng) -> String {
        let mut text =
            format!("[gd_scene format=3 uid=\"{}\"]\n\n", self.uid(&format!("scene_{index}.tscn")));
        text += &self.external("Script", &format!("script_{index}.gd"), "1_code");
        text += &self.external("Texture2D", &format!("art_{index}.png"), "2_skin");
        text += &self.external("Material", "glow.tres", "3_glow");
        if self.0 > 0 {
            text += &self.base().external("PackedScene", "scene_0.tscn", "4_base");
        }
        let points = Vec::from_iter((0..96).map(|_| format!("{:.3}", 200.0 * random.f32()))).join(", ");
        text += &format!(
            "\n[sub_resource type=\"ConcavePolygonShape2D\" id=\"Shape_1\"]\nsegments = PackedVector2Array({points})\n\n\
             [node name=\"Part\" type=\"StaticBody2D\"]\nscript = ExtResource(\"1_code\")\n\n\
             [node name=\"Shape\" type=\"CollisionShape2D\" parent=\".\"]\nshape = SubResource(\"Shape_1\")\n"
        );
        for node in 0..14 {
            let (x, y) = (random.i32(-500..500), random.i32(-500..500));
            text += &format!(
                "\n[node name=\"Sprite{node}\" type=\"Sprite2D\" parent=\".\"]\nmaterial = ExtResource(\"3_glow\")\n\
                 position = Vector2({x}, {y})\ntexture = ExtResource(\"2_skin\")\nmetadata/label = \"Piece {node}\"\n"
            );
        }
        if self.0 > 0 {
            text += "\n[node name=\"Base\" parent=\".\" instance=ExtResource(\"4_base\")]\n";
        }
        text
    }
}

/// 12 KB.
fn png(random: &mut Rng) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let pixels = image::RgbImage::from_vec(64, 64, noise(random, 3 * 64 * 64)).unwrap();
    pixels.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// 16 KB, which is a second of the sample's kind of sound.
fn wav(random: &mut Rng) -> Vec<u8> {
    const SIZE: u32 = 16_000;
    let header = &include_bytes!("../../testdata/godot/sounds/coin.wav")[8..40];
    [b"RIFF", &(36 + SIZE).to_le_bytes()[..], header, &SIZE.to_le_bytes(), &noise(random, SIZE as usize)]
        .concat()
}
