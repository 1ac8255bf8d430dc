//! Small projects in memory, and readers of what they convert to.

use scenekeep::scene::{self, Converted, Files, Format, Settings};
use scenekeep::{Entropy, Result};
use scenekeep_tests::scratch::{files_of, id, repository};
use serde_json::{Value, json};

/// The signature and the end are all that is looked at of an image that is only carried.
pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n one\0\0\0\0IEND\xaeB`\x82";
pub const OTHER_PNG: &[u8] = b"\x89PNG\r\n\x1a\n two\0\0\0\0IEND\xaeB`\x82";

#[derive(Clone, Default)]
pub struct Project(pub Files);

pub fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// `base` with a merge patch on it.
pub fn patched(base: Value, patch: Value) -> Value {
    let [base, patch] = [base, patch].map(|value| scenekeep::json::Json::new(&value).unwrap());
    serde_json::from_str(&scenekeep_core::json::merge_patch(base.value(), patch.value()).value().compact())
        .unwrap()
}

/// A glTF of one triangle in `triangle.bin`, which faces +Z, with `changes`. Its accessor 1 will do for times.
pub fn triangle(changes: Value) -> Value {
    let base = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Part", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 1, "componentType": 5126, "count": 3, "type": "SCALAR", "min": [0], "max": [2]},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 12}],
        "buffers": [{"uri": "triangle.bin", "byteLength": 48}],
    });
    patched(base, changes)
}

pub fn document(kind: &str, number: u32, fields: Value) -> Value {
    patched(json!({"format": format!("scenekeep.{kind}"), "version": 1, "id": id(number)}), fields)
}

impl Project {
    pub fn new() -> Self {
        Self::default().bytes("triangle.bin", floats(&[0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1., 2.]))
    }

    pub fn courtyard() -> Self {
        let files = files_of(&repository("testdata/courtyard")).into_iter();
        Self(files.map(|(path, bytes)| (path.parse().unwrap(), bytes.into())).collect())
    }

    pub fn bytes(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0.insert(path.parse().unwrap(), bytes.as_ref().to_vec().into());
        self
    }

    pub fn json(self, path: &str, value: Value) -> Self {
        self.bytes(path, value.to_string())
    }

    /// With `main.world`, which has these entities.
    pub fn world(self, entities: Value) -> Self {
        self.json("main.world", document("world", 1, json!({"entities": entities})))
    }

    /// With `main.world`, which places each model, as the entities `e0`, `e1` and so on.
    pub fn placing(self, models: &[&str]) -> Self {
        let place = |(at, asset)| json!({"id": format!("e{at}"), "components": {"mesh": {"asset": asset}}});
        self.world(models.iter().enumerate().map(place).collect())
    }

    pub fn try_convert(&self, from: &str, to: &str) -> Result<Converted> {
        self.convert_with(from, to, Settings::new(Format::of_file_name(to).unwrap()))
    }

    pub fn convert_with(&self, from: &str, to: &str, settings: Settings) -> Result<Converted> {
        scene::convert_bytes(
            &self.0,
            &from.parse().unwrap(),
            &to.parse().unwrap(),
            settings,
            Entropy([1; 16]),
        )
    }

    /// Converts, and puts the files in the project.
    pub fn convert(&mut self, from: &str, to: &str) -> Converted {
        let converted = self.try_convert(from, to).unwrap();
        let folder = to.parse::<scenekeep::ProjectPath>().unwrap().folder();
        self.0.extend(converted.files.iter().map(|file| (folder.join(&file.name).unwrap(), file.to_bytes())));
        converted
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.0[&scenekeep::ProjectPath::new(path).unwrap()].to_vec()).unwrap()
    }

    pub fn value(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    /// `from` as glTF.
    pub fn gltf(&mut self, from: &str) -> Gltf {
        let converted = self.convert(from, "out.gltf");
        let bin = converted.files.get(1).map_or(Vec::new(), |file| file.to_bytes().into());
        Gltf { json: self.value("out.gltf"), bin, problems: brief(&converted) }
    }

    /// `from` as OBJ.
    pub fn obj(&mut self, from: &str) -> Obj {
        let problems = brief(&self.convert(from, "out.obj"));
        let text = self.text("out.obj");
        let lines = |keyword: &'static str| {
            text.lines().filter_map(move |line| Some(line.strip_prefix(keyword)?.split(' ')))
        };
        let numbers = |keyword| {
            Vec::from_iter(
                lines(keyword).map(|words| Vec::from_iter(words.map(|word| word.parse::<f64>().unwrap()))),
            )
        };
        let pools = [numbers("v "), numbers("vt "), numbers("vn ")];
        let corner = |word: &str, field: usize| {
            let index = word.split('/').nth(field).and_then(|field| field.parse::<usize>().ok());
            index.map_or(Vec::new(), |at| {
                pools[field][at - 1].iter().map(|number| (number * 1e4).round() / 1e4).collect()
            })
        };
        let faces =
            |field| lines("f ").map(|words| words.map(|word| corner(word, field)).collect()).collect();
        Obj { triangles: faces(0), coordinates: faces(1), normals: faces(2), problems }
    }
}

/// Each problem as `severity code path: message`.
pub fn brief(converted: &Converted) -> Vec<String> {
    converted
        .problems
        .iter()
        .map(|problem| {
            format!("{:?} {} {}: {}", problem.severity, problem.code, problem.path, problem.message)
        })
        .collect()
}

/// Asserts that there is one problem for each of `parts`, which it holds.
#[track_caller]
pub fn assert_problems(problems: &[String], parts: &[&str]) {
    let fits = problems.len() == parts.len()
        && problems.iter().zip(parts).all(|(problem, part)| problem.contains(part));
    assert!(fits, "{problems:#?} are not {parts:#?}");
}

pub struct Gltf {
    pub json: Value,
    pub bin: Vec<u8>,
    pub problems: Vec<String>,
}

impl Gltf {
    pub fn count(&self, list: &str) -> usize {
        self.json[list].as_array().map_or(0, Vec::len)
    }

    /// The item of a list that an index names.
    pub fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    /// The first node below that of an entity.
    pub fn part(&self, entity: usize) -> &Value {
        self.item("nodes", &self.json["nodes"][entity]["children"][0])
    }

    pub fn primitive(&self, node: &Value) -> &Value {
        &self.item("meshes", &node["mesh"])["primitives"][0]
    }

    pub fn material(&self, node: &Value) -> &Value {
        self.item("materials", &self.primitive(node)["material"])
    }

    /// The bytes that a buffer view, or its compressed form, covers.
    pub fn range(&self, range: &Value) -> &[u8] {
        &self.bin[range["byteOffset"].as_u64().unwrap_or(0) as usize..]
            [..range["byteLength"].as_u64().unwrap() as usize]
    }

    /// The bytes of an image or an accessor.
    pub fn bytes(&self, list: &str, index: &Value) -> &[u8] {
        self.range(self.item("bufferViews", &self.item(list, index)["bufferView"]))
    }

    /// The image of a material's reference to a texture.
    pub fn image(&self, reference: &Value) -> &[u8] {
        self.bytes("images", &self.item("textures", &reference["index"])["source"])
    }
}

/// For each face, the numbers of each corner.
pub type Faces = Vec<Vec<Vec<f64>>>;

pub struct Obj {
    pub triangles: Faces,
    pub coordinates: Faces,
    pub normals: Faces,
    pub problems: Vec<String>,
}

impl Obj {
    /// The direction that each face's winding gives, at twice its area.
    pub fn windings(&self) -> Vec<[f64; 3]> {
        let winding = |corners: &Vec<Vec<f64>>| {
            let edge = |to: usize, axis: usize| corners[to][axis % 3] - corners[0][axis % 3];
            std::array::from_fn(|at| edge(1, at + 1) * edge(2, at + 2) - edge(1, at + 2) * edge(2, at + 1))
        };
        self.triangles.iter().map(winding).collect()
    }

    /// The least X, Y and Z, and then the greatest.
    pub fn bounds(&self) -> [f64; 6] {
        let along = |axis: usize| self.triangles.iter().flatten().map(move |corner| corner[axis % 3]);
        std::array::from_fn(|at| along(at).reduce(if at < 3 { f64::min } else { f64::max }).unwrap())
    }
}
