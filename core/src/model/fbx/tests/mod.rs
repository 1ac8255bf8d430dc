//! Each test writes a small text FBX, and looks at the glTF that is made of it.

mod animation;
mod materials;
mod meshes;
mod nodes;

use bytes::Bytes;
use serde_json::Value;

use crate::gltf::accessor;
use crate::limits::Limits;
use crate::model::{Model, Sidecars, pixels};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};

const BLENDER: &str = "Blender (stable FBX IO) - 4.2.0 - 5.12.4";
const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
const TRIANGLE: &str = "Vertices: *9 { a: 0,0,0,100,0,0,0,100,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }\n";

/// An FBX in centimetres. Each method that adds an object returns its id, and the root's is 0.
#[derive(Default)]
struct Fbx {
    creator: &'static str,
    objects: Vec<String>,
    connections: String,
    /// The layer of the one take.
    layer: Option<usize>,
}

/// The block of `properties`, which are written `Name Type values; Name Type values`. A `*` marks a user's.
fn properties(properties: &str) -> String {
    let line = |property: &str| {
        let [name, kind, values] = property.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{property}")
        };
        let flags = if name.starts_with('*') { "AU" } else { "A" };
        format!(
            "P: \"{}\", \"{kind}\", \"\", \"{flags}\",{values}\n",
            name.trim_start_matches('*').replace('+', " ")
        )
    };
    format!("Properties70: {{\n{}}}\n", properties.split_terminator(';').map(line).collect::<String>())
}

fn array(name: &str, numbers: &str) -> String {
    format!("{name}: *{} {{ a: {numbers} }}\n", numbers.split(',').count())
}

/// A set of an attribute that has a value for each corner.
fn layer(kind: &str, index: usize, name: &str, values: &str) -> String {
    let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
    format!("LayerElement{kind}: {index} {{\nName: \"{name}\"\n{mapping}\n{values}}}\n")
}

impl Fbx {
    fn from_blender() -> Self {
        Self { creator: BLENDER, ..Self::default() }
    }

    /// Adds an object such as `Model::Door`, and connects it to `parent`.
    fn add(&mut self, label: &str, kind: &str, body: &str, parent: usize) -> usize {
        let (class, id) = (label.split("::").next().unwrap(), self.objects.len() + 1);
        self.objects.push(format!("{class}: {id}, \"{label}\", \"{kind}\" {{\n{body}}}\n"));
        self.connect(id, parent, "");
        id
    }

    fn connect(&mut self, id: usize, to: usize, property: &str) {
        self.connections += &match property {
            "" => format!("C: \"OO\",{id},{to}\n"),
            _ => format!("C: \"OP\",{id},{to}, \"{property}\"\n"),
        };
    }

    /// Adds an object that is connected only to a property.
    fn add_to(&mut self, label: &str, body: &str, (owner, property): (usize, &str)) -> usize {
        let known = self.connections.len();
        let id = self.add(label, "", body, 0);
        self.connections.truncate(known);
        self.connect(id, owner, property);
        id
    }

    fn node(&mut self, name: &str, own: &str, parent: usize) -> usize {
        self.add(&format!("Model::{name}"), "Mesh", &properties(own), parent)
    }

    /// Adds a node with a triangle, which has the attributes in `layers`. It returns the node and the geometry.
    fn mesh(&mut self, name: &str, own: &str, layers: &str, parent: usize) -> (usize, usize) {
        let node = self.node(name, own, parent);
        (node, self.add("Geometry::", "Mesh", &format!("{TRIANGLE}{layers}"), node))
    }

    fn attribute(&mut self, kind: &str, own: &str) -> usize {
        let node = self.node(kind, "", 0);
        self.add("NodeAttribute::", kind, &properties(own), node)
    }

    /// Adds a material on a triangle that has the UV sets `map1` and `atlas`.
    fn material(&mut self, model: &str, own: &str) -> usize {
        let sets = [(0, "map1"), (1, "atlas")]
            .map(|(index, name)| layer("UV", index, name, &array("UV", "0,0,1,0,0,1")));
        let (node, _) = self.mesh("Thing", "", &sets.concat(), 0);
        self.add("Material::Paint", "", &format!("ShadingModel: \"{model}\"\n{}", properties(own)), node)
    }

    /// Adds a texture of one of the images of [`Images`].
    fn texture(&mut self, file: &str, own: &str, slot: (usize, &str)) -> usize {
        self.add_to("Texture::t", &format!("{}RelativeFilename: \"{file}\"\n", properties(own)), slot)
    }

    /// Adds a blend shape channel, whose shapes each have a name, a percentage and an offset of the first vertex.
    fn channel(&mut self, geometry: usize, name: &str, shapes: &[(&str, &str, &str)]) -> usize {
        let deformer = self.add("Deformer::", "BlendShape", "", geometry);
        let stops = array("FullWeights", &shapes.iter().map(|shape| shape.1).collect::<Vec<_>>().join(","));
        let channel = self.add(&format!("Deformer::{name}"), "BlendShapeChannel", &stops, deformer);
        for (name, _, offset) in shapes {
            self.add(
                &format!("Geometry::{name}"),
                "Shape",
                &(array("Indexes", "0") + &array("Vertices", offset)),
                channel,
            );
        }
        channel
    }

    /// Keys the first number of a property once a second. Visibility is stepped, and all else is linear.
    fn key(&mut self, (owner, property): (usize, &str), values: &str) {
        let layer = self.layer.unwrap_or_else(|| {
            let stack = self.add_to("AnimationStack::Take", "", (0, "None"));
            self.add("AnimationLayer::Base", "", "", stack)
        });
        self.layer = Some(layer);
        let node = self.add("AnimationCurveNode::", "", "", layer);
        self.connect(node, owner, property);
        let count = values.split(',').count();
        let times: Vec<_> = (0..count).map(|second| (second as f64 * TICKS_PER_SECOND).to_string()).collect();
        let curve = [
            array("KeyTime", &times.join(",")),
            array("KeyValueFloat", values),
            array("KeyAttrFlags", if property == "Visibility" { "2" } else { "4" }),
            array("KeyAttrDataFloat", "0,0,0,0"),
            array("KeyAttrRefCount", &count.to_string()),
        ];
        self.add_to("AnimationCurve::", &curve.concat(), (node, "d|X"));
    }

    fn text(&self) -> String {
        let axes = "UpAxis int 1; UpAxisSign int 1; FrontAxis int 2; FrontAxisSign int 1; CoordAxis int 0; CoordAxisSign int 1";
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}\n\
             GlobalSettings: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.creator,
            properties(&format!("{axes}; UnitScaleFactor double 1")),
            self.objects.concat(),
            self.connections
        )
    }

    fn read(&self) -> Gltf {
        Gltf::of(self.text().as_bytes())
    }
}

/// Serves `R,G,B,A R,G,B,A….png` as a row of those pixels, and `höhe.png` as a white one.
struct Images;

impl Sidecars for Images {
    fn fetch(
        &self,
        by: &ProjectPath,
        name: &str,
        _: &mut Vec<Problem>,
    ) -> Result<(ProjectPath, Bytes), Problem> {
        let numbers = name.trim_end_matches(".png").replace("höhe", "255,255,255,255");
        let values: Result<Vec<u8>, _> = numbers.split([',', ' ']).map(str::parse).collect();
        let values = values.map_err(|_| Problem::error(Code::Malformed, format!("no `{name}`"), ""))?;
        let image = image::RgbaImage::from_raw(values.len() as u32 / 4, 1, values).unwrap();
        Ok((by.clone(), pixels::encode_png(&image.into()).bytes))
    }
}

struct Gltf {
    model: Model,
    json: Value,
}

impl Gltf {
    fn of(bytes: &[u8]) -> Self {
        let limits = Limits::default();
        let model = super::read(&ProjectPath::new("thing.fbx").unwrap(), bytes, &Images, &limits).unwrap();
        model.validate(&limits).unwrap();
        Self { json: serde_json::from_str(&model.gltf.root().to_string()).unwrap(), model }
    }

    /// Asserts the value at each JSON Pointer. Numbers need only be near.
    #[track_caller]
    fn check(&self, expected: Value) {
        for (pointer, expected) in expected.as_object().unwrap() {
            assert_near(self.json.pointer(pointer).unwrap_or(&Value::Null), expected, pointer);
        }
    }

    /// The numbers of the accessor whose index is at `pointer`.
    #[track_caller]
    fn numbers(&self, pointer: &str) -> Value {
        let index = self.json.pointer(pointer).and_then(Value::as_u64).expect(pointer);
        accessor::read(&self.model.gltf, index as usize).unwrap().numbers.into()
    }

    /// The pixels of the texture that is used at `pointer`.
    #[track_caller]
    fn pixels(&self, pointer: &str) -> Vec<u8> {
        let texture = self.json.pointer(pointer).expect(pointer)["index"].as_u64().unwrap() as usize;
        let image =
            self.model.gltf.image(self.json["textures"][texture]["source"].as_u64().unwrap() as usize);
        image::load_from_memory(&image.unwrap().bytes).unwrap().into_rgba8().into_raw()
    }

    /// The names of the nodes that draw a mesh at rest.
    fn drawn(&self) -> Vec<&str> {
        let (mut names, mut stack) = (Vec::new(), vec![0]);
        while let Some(node) = stack.pop().map(|index| &self.json["nodes"][index]) {
            if node["extensions"]["KHR_node_visibility"]["visible"] != false {
                names.extend(node.get("mesh").and(node["name"].as_str()));
                let children = node["children"].as_array().into_iter().flatten();
                stack.extend(children.rev().map(|child| child.as_u64().unwrap() as usize));
            }
        }
        names
    }

    fn warnings(&self) -> Vec<&str> {
        self.model.problems.iter().map(|problem| &*problem.message).collect()
    }
}

#[track_caller]
fn assert_near(actual: &Value, expected: &Value, what: &str) {
    fn is_near(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Array(actual), Value::Array(expected)) => {
                actual.len() == expected.len()
                    && actual.iter().zip(expected).all(|(one, other)| is_near(one, other))
            }
            _ => match (actual.as_f64(), expected.as_f64()) {
                (Some(actual), Some(expected)) => (actual - expected).abs() <= 2e-3 * expected.abs().max(1.0),
                _ => actual == expected,
            },
        }
    }
    assert!(is_near(actual, expected), "{what} is {actual}, and should be {expected}");
}
