//! A glTF in the making: its lists as text, and its one buffer.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use rustc_hash::FxHashMap;

use crate::json::{Json, quote};
use crate::model::builder::float_accessor;
use crate::model::gltf::GENERATOR;
use crate::model::gltf::binary::Binary;
use crate::model::gltf::links::{List, PerList};
use crate::model::picture::Picture;
use crate::model::surface::Surface;
use crate::model::text::{add_member, push_list, push_member};
use crate::problem::Problem;
use crate::scene::losses::Losses;
use crate::scene::{Format, OutputFile};

/// An image's bytes, their buffer view, and the image that has nothing else of its own.
type StoredImage = (Bytes, usize, Option<usize>);

#[derive(Default)]
pub(super) struct Assembly {
    pub lists: PerList<Vec<String>>,
    /// The text of the first nodes, whose items in `lists` are empty.
    pub entities: Vec<Bytes>,
    pub binary: Binary,
    pub used: BTreeSet<String>,
    pub required: BTreeSet<String>,
    /// The members of each root extension, other than its lists.
    pub extensions: BTreeMap<String, BTreeMap<String, Json>>,
    /// The `extensions` of the scene.
    pub scene_extensions: Option<String>,
    pub copyrights: Vec<String>,
    /// Material variants, by name.
    pub variants: BTreeMap<String, usize>,
    /// One for each material of the scene.
    pub surfaces: Vec<Surface>,
    pub materials: FxHashMap<(usize, [Option<usize>; 5]), usize>,
    pub losses: Losses,
    pub problems: Vec<Problem>,
    /// By their length, so that few are ever compared.
    images: FxHashMap<usize, Vec<StoredImage>>,
    accessors: FxHashMap<(Vec<u32>, usize), usize>,
}

impl Assembly {
    pub fn push(&mut self, list: List, item: String) -> usize {
        self.lists[list as usize].push(item);
        self.lists[list as usize].len() - 1
    }

    /// An image with these bytes, which are stored once. `object` has its other members, and unless `is_special` any
    /// image with the same bytes will do.
    pub fn image(&mut self, picture: &Picture, mut object: String, is_special: bool) -> usize {
        let mut alike = self.images.remove(&picture.bytes.len()).unwrap_or_default();
        let at = alike.iter().position(|(bytes, ..)| *bytes == picture.bytes).unwrap_or_else(|| {
            let view = self.binary.view_of(picture.bytes.clone());
            alike.push((picture.bytes.clone(), self.push(List::Views, view), None));
            alike.len() - 1
        });
        let (_, view, plain) = &mut alike[at];
        let image = plain.filter(|_| !is_special).unwrap_or_else(|| {
            add_member(&mut object, "bufferView", &view.to_string());
            add_member(&mut object, "mimeType", &quote(&picture.mime));
            self.push(List::Images, object)
        });
        *plain = plain.or((!is_special).then_some(image));
        self.images.insert(picture.bytes.len(), alike);
        image
    }

    /// An accessor of these floats, which are stored once.
    pub fn floats(&mut self, numbers: &[f32], width: usize) -> usize {
        let key = (numbers.iter().map(|it| it.to_bits()).collect(), width);
        self.accessors.get(&key).copied().unwrap_or_else(|| {
            let (bytes, accessor) = float_accessor(numbers, width, self.lists[List::Views as usize].len());
            let view = self.binary.view_of(bytes.into());
            self.push(List::Views, view);
            let index = self.push(List::Accessors, accessor);
            *self.accessors.entry(key).or_insert(index)
        })
    }

    pub fn finish(mut self, name: &str, format: Format) -> Result<Vec<OutputFile>, Problem> {
        let size: usize = self.lists.iter().flatten().map(|item| item.len() + 1).sum();
        let mut pieces = Vec::new();
        let mut root = format!(r#"{{"asset":{{"version":"2.0","generator":"{GENERATOR}""#);
        if !self.copyrights.is_empty() {
            push_member(&mut root, "copyright", &quote(&self.copyrights.join("; ")));
        }
        root += r#"},"scene":0"#;
        let mut extensions = BTreeMap::<&str, String>::new();
        for (name, members) in &self.extensions {
            let payload = extensions.entry(name).or_insert_with(|| "{".into());
            members.iter().for_each(|(key, value)| push_member(payload, key, &value.value().compact()));
        }
        for (list, items) in List::ALL.iter().zip(self.lists).filter(|(_, items)| !items.is_empty()) {
            match list.place() {
                ("", key) if *list == List::Nodes => {
                    push_member(&mut root, key, "[");
                    pieces.push(std::mem::replace(&mut root, String::with_capacity(size + 4096)).into());
                    pieces.append(&mut self.entities);
                    items.iter().filter(|it| !it.is_empty()).for_each(|it| root.extend([",", it]));
                    root.push(']');
                }
                ("", key) => push_list(&mut root, key, &items),
                (name, key) => push_list(extensions.entry(name).or_insert_with(|| "{".into()), key, &items),
            }
        }
        if !extensions.is_empty() {
            self.used.extend(extensions.keys().map(|name| name.to_string()));
            push_member(&mut root, "extensions", "{");
            extensions.into_iter().for_each(|(name, payload)| push_member(&mut root, name, &(payload + "}")));
            root.push('}');
        }
        // Blender refuses a file that requires it, and a reader that ignores it only shows more.
        self.required.remove("KHR_node_visibility");
        self.used.extend(self.required.iter().cloned());
        for (key, names) in [("extensionsUsed", &self.used), ("extensionsRequired", &self.required)] {
            push_list(&mut root, key, &names.iter().map(|name| quote(name)).collect::<Vec<_>>());
        }
        super::pack(pieces, root, self.binary, Json::null().value(), name, format)
    }
}
