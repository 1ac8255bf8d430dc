//! Copies a model's items into the output as they are asked for, each under its new index.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::builder::SceneBuilder;
use super::prepared::PreparedModel;
use crate::gltf::extensions::MESHOPT;
use crate::gltf::text::{push_comma, push_key, push_quoted};
use crate::gltf::{Document, JsonBuf, JsonRef, List, PerList, links};

/// The scene's materials that a placement uses in place of the model's.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct MaterialOverrides {
    pub all: Option<usize>,
    pub by_name: BTreeMap<String, usize>,
}

impl MaterialOverrides {
    fn is_empty(&self) -> bool {
        self.all.is_none() && self.by_name.is_empty()
    }
}

/// A range of a buffer that no view crosses the ends of, and its buffer and offset in the output once that needs it.
type Span = (Range<usize>, Option<(usize, usize)>);

/// What all the placements of a model share in the output.
pub(super) struct SharedItems {
    /// The output's index for each item that has been copied.
    indices: PerList<Vec<Option<usize>>>,
    /// The meshes that got other materials.
    overridden_meshes: FxHashMap<(usize, MaterialOverrides), usize>,
    /// For each buffer, in order.
    spans: Vec<Vec<Span>>,
}

impl SharedItems {
    pub fn new(gltf: &Document) -> Self {
        let mut spans = vec![Vec::<Span>::new(); gltf.buffers().len()];
        for view in gltf.items(List::BufferViews) {
            for range in MESHOPT.iter().filter_map(|name| view.extension(name)).chain([view]) {
                let [buffer, start, length] =
                    ["buffer", "byteOffset", "byteLength"].map(|key| range.index(key).unwrap_or(0));
                spans[buffer].push((start..start + length, None));
            }
        }
        for spans in &mut spans {
            spans.sort_unstable_by_key(|(range, _)| range.start);
            spans.dedup_by(|(next, _), (merged, _)| {
                let overlaps = next.start < merged.end;
                if overlaps {
                    merged.end = merged.end.max(next.end);
                }
                overlaps
            });
        }
        let indices = std::array::from_fn(|list| vec![None; gltf.count(List::ALL[list])]);
        Self { indices, overridden_meshes: FxHashMap::default(), spans }
    }
}

/// One placement of a model. Ask for the [`index`](Self::index) of what it draws, and [`flush`](Self::flush) to copy
/// that and all that it links to.
pub(super) struct Placement<'a> {
    model: &'a PreparedModel,
    shared: &'a mut SharedItems,
    pub output: &'a mut SceneBuilder,
    overrides: MaterialOverrides,
    /// The indices of what is this placement's alone.
    own: FxHashMap<(List, usize), usize>,
    /// Items that have a new index but no content yet. A queue, since nodes may nest deeper than the stack.
    pending: VecDeque<(List, usize, usize)>,
}

impl<'a> Placement<'a> {
    pub fn new(
        model: &'a PreparedModel,
        shared: &'a mut SharedItems,
        output: &'a mut SceneBuilder,
        overrides: MaterialOverrides,
    ) -> Self {
        Self { model, shared, output, overrides, own: FxHashMap::default(), pending: VecDeque::new() }
    }

    /// Whether this placement has its own copy of an item.
    pub fn owns(&self, list: List, index: usize) -> bool {
        self.own.contains_key(&(list, index))
    }

    /// Returns the output's index for an item, which is copied by [`Self::flush`] if it is new.
    pub fn index(&mut self, list: List, index: usize) -> usize {
        let is_own = list.is_scene_graph() || self.model.animated.contains(&(list, index));
        let overridden =
            (list == List::Meshes && !self.overrides.is_empty()).then(|| (index, self.overrides.clone()));
        let known = match &overridden {
            _ if is_own => self.own.get(&(list, index)).copied(),
            Some(key) => self.shared.overridden_meshes.get(key).copied(),
            None => self.shared.indices[list as usize][index],
        };
        known.unwrap_or_else(|| {
            let new = self.reserve(list, index);
            match overridden {
                _ if is_own => _ = self.own.insert((list, index), new),
                Some(key) => _ = self.shared.overridden_meshes.insert(key, new),
                None => self.shared.indices[list as usize][index] = Some(new),
            }
            new
        })
    }

    fn reserve(&mut self, list: List, index: usize) -> usize {
        let gltf = &self.model.gltf;
        if list == List::Images
            && let Some((image, json)) = gltf.image(index).zip(gltf.item(list, index))
        {
            let json = self.remap(json.without(&["uri", "bufferView", "mimeType"]).view(), list);
            return self.output.image(image, json);
        }
        if list == List::Variants
            && let Some(name) = gltf.item(list, index).and_then(|variant| variant.text("name"))
        {
            let next = self.output.gltf.count(list);
            let namesake = *self.output.variants.entry(name.into()).or_insert(next);
            if namesake != next && !self.shared.indices[list as usize].contains(&Some(namesake)) {
                return namesake;
            }
        }
        let new = self.output.gltf.push(list, JsonBuf::Absent);
        self.pending.push_back((list, index, new));
        new
    }

    /// Returns a copy of one of the model's items that links to the output's.
    pub fn remap(&mut self, item: JsonRef<'_>, list: List) -> JsonBuf {
        links::remap(item, list, |list, index| self.index(list, index))
    }

    /// Copies all that placements share, used or not, in the model's order.
    pub fn copy_shared(mut self) {
        // Buffer views come with what uses them, so that an image that is there already does not bring its bytes.
        for &list in List::ALL.iter().filter(|list| !list.is_scene_graph() && **list != List::BufferViews) {
            for index in 0..self.model.gltf.count(list) {
                if !self.model.animated.contains(&(list, index)) {
                    self.index(list, index);
                }
            }
        }
        self.flush();
    }

    /// Copies every item that has been given an index.
    pub fn flush(&mut self) {
        let (model, mut text) = (self.model, String::new());
        while let Some((list, index, new)) = self.pending.pop_front() {
            let copy = if let Some(template) = model.templates[list as usize].get(index) {
                text.clear();
                text.reserve(template.size());
                template.fill(&mut text, |list, index| self.index(list, index));
                JsonBuf::serialized(text.as_str().into(), 0..text.len())
            } else {
                let item = model.gltf.item(list, index).unwrap_or(JsonRef::ABSENT);
                self.copy(item, list)
            };
            self.output.gltf.items_mut(list)[new] = copy;
        }
    }

    fn copy(&mut self, item: JsonRef<'_>, list: List) -> JsonBuf {
        // A view's only links are in its extensions.
        if list == List::BufferViews && item.get("extensions").is_none() {
            return self.copy_bytes(item);
        }
        let copy = self.remap(item, list);
        match list {
            List::BufferViews => self.copy_bytes(copy.view()),
            List::Meshes if !self.overrides.is_empty() => self.override_materials(copy, item),
            _ => copy,
        }
    }

    /// Copies those channels of an animation that move what has been placed, and returns whether there were any.
    pub fn copy_animation(&mut self, index: usize, is_whole_model: bool, name_suffix: &str) -> bool {
        let (model, mut channels) = (self.model, String::from("["));
        for channel in &model.channels[index] {
            let applies = channel.holes.first().map_or(is_whole_model, |target| {
                is_whole_model && target.list != List::Nodes || self.owns(target.list, target.index)
            });
            if applies {
                push_comma(&mut channels);
                channel.fill(&mut channels, |list, index| self.index(list, index));
            }
        }
        if channels == "[" {
            return false;
        }
        let template = &model.templates[List::Animations as usize][index];
        let mut text = String::with_capacity(template.size() + channels.len());
        template.fill(&mut text, |list, index| self.index(list, index));
        // The template lacks the two members that differ between placements.
        text.pop();
        if let Some(name) =
            model.gltf.item(List::Animations, index).and_then(|animation| animation.text("name"))
        {
            push_key(&mut text, "name");
            push_quoted(&mut text, &[&name, name_suffix].concat());
        }
        push_key(&mut text, "channels");
        text.extend([&channels, "]}"]);
        self.output.gltf.push(List::Animations, JsonBuf::serialized(text.as_str().into(), 0..text.len()));
        true
    }

    /// Copies the bytes of a buffer view, and returns the view of the copy.
    fn copy_bytes(&mut self, view: JsonRef<'_>) -> JsonBuf {
        self.output.gltf.relocate_view(view, |output, buffer, offset| {
            let spans = &mut self.shared.spans[buffer];
            let position = spans.partition_point(|(range, _)| range.end <= offset);
            let (range, copied) = spans.get_mut(position)?;
            if copied.is_none() {
                *copied =
                    Some(output.append(self.model.gltf.buffers()[buffer].slice(range.clone())?, range.start));
            }
            copied.map(|(buffer, start)| (buffer, start + offset - range.start))
        })
    }

    /// Returns `mesh`, which is a copy of `original`, with the materials of this placement.
    fn override_materials(&mut self, mut mesh: JsonBuf, original: JsonRef<'_>) -> JsonBuf {
        let (model, output) = (self.model, &mut *self.output);
        for (primitive, original) in
            mesh.entry("primitives").items_mut().iter_mut().zip(original.list("primitives"))
        {
            let by_name = || {
                let name = model.gltf.item(List::Materials, original.index("material")?)?.text("name")?;
                self.overrides.by_name.get(&*name).copied()
            };
            let Some(material) = self.overrides.all.or_else(by_name) else { continue };
            if !output.materials.assign(material, primitive, &mut output.gltf) {
                let what = "textures are left off meshes that have no texture coordinates or normals";
                output.losses.add(what, "Export the model with both.", model.path.as_str());
            }
            if self.overrides.all.is_some()
                && let Some(extensions) = primitive.get_mut("extensions")
            {
                extensions.remove("KHR_materials_variants");
            }
        }
        mesh
    }
}
