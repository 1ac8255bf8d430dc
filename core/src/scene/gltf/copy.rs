//! Copies a model's items into the output as they are asked for, each under its new number.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::assembly::Assembly;
use super::graft::Shared;
use super::stock::Stock;
use crate::json::{Json, Value};
use crate::model::gltf::Fields;
use crate::model::gltf::links::List;
use crate::model::gltf::template::Template;
use crate::model::text::{add_member, object_with};

/// The scene's materials that a placement wears in place of the model's.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Dress {
    pub all: Option<usize>,
    pub by_name: BTreeMap<String, usize>,
}

/// One placement.
pub(super) struct Copy<'a> {
    stock: &'a Stock,
    shared: &'a mut Shared,
    pub assembly: &'a mut Assembly,
    dress: Dress,
    /// The numbers of what is this placement's alone.
    own: FxHashMap<(List, usize), usize>,
    /// Items that have a number but no text yet. A queue, since nodes may nest deeper than the stack.
    waiting: VecDeque<(List, usize, usize)>,
}

impl<'a> Copy<'a> {
    pub fn new(stock: &'a Stock, shared: &'a mut Shared, assembly: &'a mut Assembly, dress: Dress) -> Self {
        Self { stock, shared, assembly, dress, own: FxHashMap::default(), waiting: VecDeque::new() }
    }

    fn is_dressed(&self) -> bool {
        self.dress.all.is_some() || !self.dress.by_name.is_empty()
    }

    /// Whether this placement has its own copy of an item.
    pub fn has(&self, list: List, index: usize) -> bool {
        self.own.contains_key(&(list, index))
    }

    /// The output's number for an item, which is copied by [`Self::finish`] if it is new.
    pub fn number(&mut self, list: List, index: usize) -> usize {
        let is_own = list.is_structure() || self.stock.private.contains(&(list, index));
        let dressed = (list == List::Meshes && self.is_dressed()).then(|| (index, self.dress.clone()));
        let known = match &dressed {
            _ if is_own => self.own.get(&(list, index)).copied(),
            Some(key) => self.shared.dressed.get(key).copied(),
            None => self.shared.numbers[list as usize][index],
        };
        known.unwrap_or_else(|| {
            let number = self.new_number(list, index);
            match dressed {
                _ if is_own => _ = self.own.insert((list, index), number),
                Some(key) => _ = self.shared.dressed.insert(key, number),
                None => self.shared.numbers[list as usize][index] = Some(number),
            }
            number
        })
    }

    fn new_number(&mut self, list: List, index: usize) -> usize {
        let model = &self.stock.model;
        if list == List::Images
            && let Some((picture, image)) = model.picture(index).zip(model.item("images", index))
        {
            let text = self.text(&self.stock.checked.templates[list as usize][index]);
            return self.assembly.image(
                &picture,
                text,
                image.get("extensions").or(image.get("extras")).is_some(),
            );
        }
        let next = self.assembly.lists[list as usize].len();
        if list == List::Variants
            && let Some(name) = list.within(model.root()).and_then(|it| it.item(index)?.text("name"))
        {
            let namesake = *self.assembly.variants.entry(name.into()).or_insert(next);
            if namesake != next && !self.shared.numbers[list as usize].contains(&Some(namesake)) {
                return namesake;
            }
        }
        self.waiting.push_back((list, index, next));
        self.assembly.push(list, String::new())
    }

    pub fn text(&mut self, template: &Template) -> String {
        let mut text = String::with_capacity(template.size() + 48);
        template.fill(&mut text, |list, index| self.number(list, index));
        text
    }

    /// Copies all that placements share, used or not, in the model's order.
    pub fn all_shared(mut self) {
        let stock = self.stock;
        // Buffer views come with what uses them, so that an image that is there already does not bring its bytes.
        let is_wanted = |list: &List| {
            !list.is_structure() && *list != List::Views && !stock.dropped.contains(list.place().0)
        };
        for list in List::ALL.iter().copied().filter(is_wanted) {
            let indices = 0..stock.checked.templates[list as usize].len();
            indices
                .filter(|at| !stock.private.contains(&(list, *at)))
                .for_each(|at| _ = self.number(list, at));
        }
        self.finish();
    }

    /// Copies every item that has been given a number.
    pub fn finish(&mut self) {
        let stock = self.stock;
        let views = std::cell::LazyCell::new(|| stock.model.root().get("bufferViews"));
        while let Some((list, index, number)) = self.waiting.pop_front() {
            let mut text = match (list == List::Views).then(|| (*views)?.item(index)).flatten() {
                Some(view) => self.view(view),
                None => self.text(&stock.checked.templates[list as usize][index]),
            };
            match list {
                List::Nodes => stock.extras[index].iter().for_each(|it| add_member(&mut text, "extras", it)),
                List::Meshes if self.is_dressed() => text = self.dressed(&text, index).unwrap_or(text),
                _ => {}
            }
            self.assembly.lists[list as usize][number] = text;
        }
    }

    fn view(&mut self, view: Value<'_>) -> String {
        let (stock, runs) = (self.stock, &mut self.shared.runs);
        self.assembly.binary.moved_view(
            view,
            |name| !stock.dropped.contains(name),
            |binary, buffer, offset| {
                let (bytes, runs) = (stock.model.buffers[buffer].as_ref()?, &mut runs[buffer]);
                let at = runs.partition_point(|(range, _)| range.end <= offset);
                let (range, start) = runs.get_mut(at)?;
                let start =
                    *start.get_or_insert_with(|| binary.push(bytes.slice(range.clone()), range.start));
                Some(start + (offset - range.start) as u64)
            },
        )
    }

    /// `text`, the copy of the mesh at `index`, in the materials of this placement.
    fn dressed(&mut self, text: &str, index: usize) -> Option<String> {
        let (model, copy) = (&self.stock.model, Json::parse(text).ok()?);
        let (original, mut primitives) = (model.item("meshes", index)?, Vec::new());
        for (primitive, original) in copy.value().list("primitives").zip(original.list("primitives")) {
            let name = original.index("material").and_then(|at| model.item("materials", at)?.text("name"));
            let mut changes = Vec::new();
            if let Some(surface) = self.dress.all.or_else(|| self.dress.by_name.get(&*name?).copied()) {
                let has = |name| primitive.get("attributes").is_some_and(|it| it.get(name).is_some());
                let material =
                    self.assembly.material(surface, has("TEXCOORD_0"), has("NORMAL"), model.path.as_str());
                changes.push(("material", Some(material.to_string())));
                let extensions = primitive.get("extensions").filter(|_| self.dress.all.is_some());
                changes
                    .extend(extensions.map(|it| {
                        ("extensions", Some(object_with(it, &[("KHR_materials_variants", None)])))
                    }));
            }
            primitives.push(object_with(primitive, &changes));
        }
        Some(object_with(copy.value(), &[("primitives", Some(format!("[{}]", primitives.join(","))))]))
    }
}
