//! The document that a scene becomes, and what must be remembered to store each thing in it once.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use rustc_hash::FxHashMap;

use crate::gltf::accessor::{self, Format};
use crate::gltf::material::MaterialSet;
use crate::gltf::{Document, Image, JsonBuf, List};
use crate::json::Json;
use crate::problem::Problem;
use crate::scene::losses::Losses;

struct StoredImage {
    bytes: Bytes,
    view: usize,
    /// The image of these bytes that has no extensions or extras.
    shared: Option<usize>,
}

#[derive(Default)]
pub(super) struct SceneBuilder {
    pub gltf: Document,
    /// The extensions that the models declare.
    pub used: BTreeSet<String>,
    pub required: BTreeSet<String>,
    /// The members of each root extension, other than its lists.
    pub extensions: BTreeMap<String, BTreeMap<String, Json>>,
    /// The scene, with only its `extensions` so far.
    pub scene: Option<JsonBuf>,
    pub copyrights: Vec<String>,
    /// Material variants, by name.
    pub variants: BTreeMap<String, usize>,
    /// One for each material of the scene.
    pub materials: MaterialSet,
    pub losses: Losses,
    pub problems: Vec<Problem>,
    /// By their length, so that few are ever compared.
    images: FxHashMap<usize, Vec<StoredImage>>,
    accessors: FxHashMap<(Vec<u32>, usize), usize>,
}

impl SceneBuilder {
    /// Returns an image with these bytes, which are stored once. `json` has its other members. Unless those include
    /// extensions or extras, any image with the same bytes will do.
    pub fn image(&mut self, image: Image, json: JsonBuf) -> usize {
        let alike = self.images.entry(image.bytes.len()).or_default();
        let position = alike.iter().position(|stored| stored.bytes == image.bytes).unwrap_or_else(|| {
            let view = self.gltf.add_view(image.bytes.clone());
            alike.push(StoredImage { bytes: image.bytes, view, shared: None });
            alike.len() - 1
        });
        let StoredImage { view, shared, .. } = &mut alike[position];
        let is_unique = json.view().get("extensions").or(json.view().get("extras")).is_some();
        let add =
            || self.gltf.push(List::Images, json.with("bufferView", *view).with("mimeType", image.mime));
        if is_unique { add() } else { *shared.get_or_insert_with(add) }
    }

    /// Returns an accessor of these floats, which are stored once.
    pub fn floats(&mut self, numbers: &[f32], width: usize) -> usize {
        let key = (numbers.iter().map(|number| number.to_bits()).collect(), width);
        let write = || accessor::write(&mut self.gltf, numbers, Format::floats(width), None);
        *self.accessors.entry(key).or_insert_with(write)
    }

    /// Returns the document, with its root filled in.
    pub fn finish(mut self) -> Document {
        // Blender refuses a file that requires this one, and a reader that ignores it only shows more.
        self.required.remove("KHR_node_visibility");
        self.gltf.require_extensions(self.required.iter().map(String::as_str));
        self.gltf.use_extensions(self.used.iter().chain(self.extensions.keys()).map(String::as_str));
        let mut lists = self.gltf.root_mut().remove("extensions").unwrap_or_default();
        let mut extensions: BTreeMap<_, _> = lists.members_mut().drain(..).collect();
        for (name, settings) in self.extensions {
            let members = extensions.entry(name.into()).or_default().members_mut();
            members.extend(settings.into_iter().map(|(key, value)| (key.into(), JsonBuf::Parsed(value))));
        }
        self.gltf
            .root_mut()
            .set("extensions", JsonBuf::Object(extensions.into_iter().collect()).unless_empty());
        if !self.copyrights.is_empty() {
            self.gltf.root_mut().entry("asset").set("copyright", self.copyrights.join("; "));
        }
        self.gltf.sort_root();
        self.gltf
    }
}
