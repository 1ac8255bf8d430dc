//! The document, and the edits that keep its JSON and its bytes in step.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::buffer::Buffer;
use super::extensions::{MESHOPT, may_have_extensions};
use super::image::Image;
use super::json::{JsonBuf, JsonRef, object};
use super::links::{self, Edit, IndexRef, LinkCursor};
use super::list::List;

/// The `asset.generator` of our files. It has no version, so that a new release writes the same bytes.
pub(crate) const GENERATOR: &str = "Scenekeep";

/// A glTF in memory: its JSON, with every unknown member and exact number, and the bytes that the JSON describes.
///
/// Items are addressed as in the file, by a [`List`] and an index.
///
/// | To | Call |
/// |---|---|
/// | Read | [`item`](Self::item), [`items`](Self::items), [`image`](Self::image), [`accessor::read`](super::accessor::read) |
/// | Add | [`push`](Self::push), [`add_image`](Self::add_image), [`accessor::write`](super::accessor::write) |
/// | Change | [`items_mut`](Self::items_mut) |
/// | Remove or merge, with every index renumbered | [`retain`](Self::retain), [`merge`](Self::merge), [`redirect`](Self::redirect) |
/// | Find what an item uses | [`links::visit`] |
/// | Save | [`serialize`](super::serialize) |
///
/// One that was read from a file may hold anything until it has been [validated](super::validate).
#[derive(Clone)]
pub(crate) struct Document {
    json: JsonBuf,
    /// One for each item of `buffers`.
    buffers: Vec<Buffer>,
    /// The images that are in no buffer view, by index.
    pub(super) external_images: BTreeMap<usize, Image>,
    alignment: u64,
}

impl Default for Document {
    fn default() -> Self {
        let json = object! { "asset": object! { "version": "2.0", "generator": GENERATOR } };
        Self::new(json, Vec::new(), BTreeMap::new())
    }
}

/// The JSON.
impl Document {
    pub fn new(json: JsonBuf, buffers: Vec<Buffer>, external_images: BTreeMap<usize, Image>) -> Self {
        Self { json, buffers, external_images, alignment: Self::DEFAULT_ALIGNMENT }
    }

    pub fn root(&self) -> JsonRef<'_> {
        self.json.view()
    }

    pub fn root_mut(&mut self) -> &mut JsonBuf {
        &mut self.json
    }

    pub fn count(&self, list: List) -> usize {
        list.within(self.root()).map_or(0, JsonRef::len)
    }

    pub fn item(&self, list: List, index: usize) -> Option<JsonRef<'_>> {
        list.within(self.root())?.item(index)
    }

    pub fn items(&self, list: List) -> impl Iterator<Item = JsonRef<'_>> {
        list.within(self.root()).unwrap_or(JsonRef::ABSENT).items()
    }

    /// The items of a list, to change or to add to. To remove any, use [`retain`](Self::retain).
    pub fn items_mut(&mut self, list: List) -> &mut Vec<JsonBuf> {
        match list.place() {
            ("", key) => self.json.entry(key).items_mut(),
            (extension, key) => self.json.entry("extensions").entry(extension).entry(key).items_mut(),
        }
    }

    /// Adds an item, and returns its index.
    pub fn push(&mut self, list: List, item: JsonBuf) -> usize {
        if !list.place().0.is_empty() {
            self.use_extension(list.place().0);
        }
        let items = self.items_mut(list);
        items.push(item);
        items.len() - 1
    }

    /// The index of the scene that is shown, if there is any.
    pub fn scene_index(&self) -> Option<usize> {
        let exists = |index: &usize| self.item(List::Scenes, *index).is_some();
        self.root().index("scene").into_iter().chain([0]).find(exists)
    }

    pub fn scene(&self) -> Option<JsonRef<'_>> {
        self.item(List::Scenes, self.scene_index()?)
    }

    pub fn use_extension(&mut self, name: &str) {
        if !self.root().list("extensionsUsed").any(|used| used.as_str().as_deref() == Some(name)) {
            self.declare("extensionsUsed", [name]);
        }
    }

    pub fn use_extensions<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        self.declare("extensionsUsed", names);
    }

    pub fn require_extensions<'a>(&mut self, names: impl IntoIterator<Item = &'a str> + Clone) {
        self.use_extensions(names.clone());
        self.declare("extensionsRequired", names);
    }

    fn declare<'a>(&mut self, key: &'static str, names: impl IntoIterator<Item = &'a str>) {
        let mut all: BTreeSet<_> = self.root().list(key).filter_map(JsonRef::as_str).collect();
        all.extend(names.into_iter().map(|name| name.to_owned().into()));
        let all = all.iter().map(|name| &**name).collect::<JsonBuf>();
        self.json.set(key, all.unless_empty());
    }

    /// Puts the members of the root and of its extensions in one order, whatever order they were added in.
    pub fn sort_root(&mut self) {
        const LAST: [&str; 4] = ["extensions", "extensionsUsed", "extensionsRequired", "buffers"];
        let rank = |place: (&str, &str)| List::ALL.iter().position(|list| list.place() == place);
        let members = self.json.members_mut();
        members.sort_by_key(|(key, _)| (LAST.iter().position(|last| last == key), rank(("", key))));
        let Some(extensions) = self.json.get_mut("extensions").map(JsonBuf::members_mut) else { return };
        extensions.sort_by(|(one, _), (other, _)| one.cmp(other));
        for (name, payload) in extensions {
            payload.members_mut().sort_by_cached_key(|(key, _)| (rank((name, key)), key.clone()));
        }
    }
}

/// Renumbering. It reaches every index in the table of [`links`], so not those of unknown extensions.
impl Document {
    /// Removes the items of `list` for which `keep` is false, and renumbers the rest.
    ///
    /// A link to a removed item is removed too, so a node loses that child and a material that texture. What can't do
    /// without its link, such as a skin without one of its joints, is the caller's to remove.
    pub fn retain(&mut self, list: List, keep: impl Fn(usize) -> bool) {
        self.remove_items(list, keep, |_| None);
    }

    /// Removes each item of `list` for which `substitute` returns another, which stays, and points its links at that one.
    pub fn merge(&mut self, list: List, substitute: impl Fn(usize) -> Option<usize>) {
        self.remove_items(list, |index| substitute(index).is_none(), &substitute);
    }

    fn remove_items(
        &mut self,
        list: List,
        keep: impl Fn(usize) -> bool,
        substitute: impl Fn(usize) -> Option<usize>,
    ) {
        let mut numbers = 0..;
        let new_indices: Vec<_> =
            (0..self.count(list)).map(|index| if keep(index) { numbers.next() } else { None }).collect();
        if !new_indices.contains(&None) {
            return;
        }
        let mut kept = new_indices.iter().map(Option::is_some);
        self.items_mut(list).retain(|_| kept.next() == Some(true));
        if let (extension, key) = list.place()
            && self.count(list) == 0
        {
            match extension {
                "" => self.json.remove(key),
                _ => self.json.entry("extensions").entry(extension).remove(key),
            };
        }
        let new_index = |index: usize| new_indices.get(index).copied().flatten();
        if list == List::Images {
            let images = std::mem::take(&mut self.external_images).into_iter();
            self.external_images =
                images.filter_map(|(index, image)| Some((new_index(index)?, image))).collect();
        }
        self.redirect(list, |index| new_index(substitute(index).unwrap_or(index)));
    }

    /// Points every link into `list` at the item that `new_index` returns for it, or with `None` removes the link.
    pub fn redirect(&mut self, list: List, new_index: impl Fn(usize) -> Option<usize>) {
        let mut edit = |link: IndexRef<'_>| {
            let Some(old) = link.index.filter(|_| link.list == list) else { return Ok(Edit::Keep) };
            Ok(match new_index(old) {
                Some(new) if new == old => Edit::Keep,
                Some(new) => Edit::Set(new),
                None => Edit::Remove,
            })
        };
        let mut rewrite = |value: JsonRef<'_>, schema| match links::rewrite(value, schema, "", &mut edit) {
            Ok(Edit::Set(new)) => Some(new),
            _ => None,
        };
        for &holder in List::ALL.iter().filter(|holder| links::can_link(**holder, list)) {
            let needs_extension = holder == List::Nodes && links::needs_node_extension(list);
            let items = self
                .items(holder)
                .enumerate()
                .filter(|(_, item)| !needs_extension || may_have_extensions(*item));
            let changed = items.filter_map(|(index, item)| Some((index, rewrite(item, holder.into())?)));
            for (index, new) in Vec::from_iter(changed) {
                self.items_mut(holder)[index] = new;
            }
        }
        if let Some(new) = rewrite(self.root(), LinkCursor::root()) {
            self.json = new;
        }
    }
}

/// The bytes.
impl Document {
    /// The size of the widest number that a buffer can hold, which is in metadata.
    pub const DEFAULT_ALIGNMENT: u64 = 8;

    /// Sets what the offset of each new buffer view is a multiple of.
    pub fn set_alignment(&mut self, alignment: u64) {
        self.alignment = alignment;
    }

    pub fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    /// Joins what has been appended to each buffer, so that reading all of one copies nothing.
    pub fn make_contiguous(&mut self) {
        for buffer in &mut self.buffers {
            if let Some(bytes) = buffer.to_bytes() {
                *buffer = bytes.into();
            }
        }
    }

    /// The bytes of a buffer view, unless they are compressed or not there.
    pub fn view_bytes(&self, index: usize) -> Option<Bytes> {
        let view = self.item(List::BufferViews, index)?;
        let start = view.index("byteOffset").unwrap_or(0);
        self.buffers.get(view.index("buffer")?)?.slice(start..start.checked_add(view.index("byteLength")?)?)
    }

    /// An image, wherever it is stored.
    pub fn image(&self, index: usize) -> Option<Image> {
        self.external_images.get(&index).cloned().or_else(|| {
            let image = self.item(List::Images, index)?;
            Image::new(self.view_bytes(image.index("bufferView")?)?, image.text("mimeType").as_deref())
        })
    }

    /// Adds an image whose other members are in `json`, and returns its index. It stays out of the buffer until
    /// [`embed_images`](super::passes::embed_images).
    pub fn add_image(&mut self, json: JsonBuf, image: Image) -> usize {
        let index = self.push(List::Images, json);
        self.external_images.insert(index, image);
        index
    }

    /// Adds a buffer view of `bytes`, and returns its index.
    pub fn add_view(&mut self, bytes: Bytes) -> usize {
        let (length, (buffer, offset)) = (bytes.len(), self.append(bytes, 0));
        self.push(List::BufferViews, object! { "buffer": buffer, "byteOffset": offset, "byteLength": length })
    }

    /// Adds bytes that were at the offset `origin` of another buffer, aligned as they were there. It returns their
    /// buffer and their offset.
    pub fn append(&mut self, bytes: Bytes, origin: usize) -> (usize, usize) {
        let buffer = self.buffers.iter().position(|buffer| !buffer.is_placeholder());
        let buffer = buffer.unwrap_or_else(|| self.add_buffer(object! {}, Buffer::default()));
        (buffer, self.buffers[buffer].append(bytes, origin as u64, self.alignment) as usize)
    }

    /// Returns a copy of a validated buffer view from elsewhere, pointing to where its bytes are in this document.
    ///
    /// `locate` maps a buffer and an offset there to those here, or to `None` if that buffer is a placeholder.
    pub fn relocate_view(
        &mut self,
        view: JsonRef<'_>,
        mut locate: impl FnMut(&mut Self, usize, usize) -> Option<(usize, usize)>,
    ) -> JsonBuf {
        let mut locate = |document: &mut Self, range: JsonRef<'_>| {
            locate(document, range.index("buffer")?, range.index("byteOffset").unwrap_or(0))
        };
        let moved = |range: JsonRef<'_>, (buffer, offset): (usize, usize)| {
            JsonBuf::from(range).with("buffer", buffer).with("byteOffset", (offset > 0).then_some(offset))
        };
        let compression = MESHOPT.into_iter().find_map(|name| Some((name, view.extension(name)?)));
        let place = locate(self, view).unwrap_or_else(|| {
            self.reserve_fallback(view.index("byteLength").unwrap_or(0), compression.map(|(name, _)| name))
        });
        let mut copy = moved(view, place);
        if let Some((name, range)) = compression
            && let Some(place) = locate(self, range)
        {
            copy.entry("extensions").set(name, moved(range, place));
        }
        copy
    }

    /// Makes room in the placeholder buffer, for a view that `extension` decodes or that the loader supplies.
    fn reserve_fallback(&mut self, length: usize, extension: Option<&'static str>) -> (usize, usize) {
        // A GLB's own buffer is the first, and may not be empty.
        if self.buffers.first().is_none_or(|first| first.length() == 0) {
            self.append(Bytes::from_static(&[0; 4]), 0);
        }
        let buffer = self.buffers.iter().position(Buffer::is_placeholder);
        let buffer =
            buffer.unwrap_or_else(|| self.add_buffer(object! { "byteLength": 0 }, Buffer::placeholder(0)));
        let json = &mut self.json.entry("buffers").items_mut()[buffer];
        if let Some(name) = extension.filter(|_| json.view().get("extensions").is_none()) {
            json.set("extensions", object! { name: object! { "fallback": true } });
        }
        (buffer, self.buffers[buffer].reserve(length as u64, 0, self.alignment) as usize)
    }

    pub(super) fn add_buffer(&mut self, json: JsonBuf, buffer: Buffer) -> usize {
        self.json.entry("buffers").items_mut().push(json);
        self.buffers.push(buffer);
        self.buffers.len() - 1
    }

    /// Removes every buffer, which leaves the views for the caller to [relocate](Self::relocate_view).
    pub(super) fn take_buffers(&mut self) -> Vec<(JsonBuf, Buffer)> {
        let json = std::mem::take(self.json.remove("buffers").unwrap_or_default().items_mut());
        json.into_iter().zip(std::mem::take(&mut self.buffers)).collect()
    }

    /// Brings each buffer's `byteLength` up to date with what has been appended. The serialiser does so by itself.
    pub fn update_buffer_lengths(&mut self) {
        for (index, buffer) in self.buffers.iter().enumerate() {
            self.json.entry("buffers").items_mut()[index].set("byteLength", buffer.length() as usize);
        }
    }
}

#[cfg(test)]
impl Document {
    /// The document that `json` describes, with these bytes in its buffers.
    pub(crate) fn parse(json: &str, buffers: &[&'static [u8]]) -> Self {
        let buffers = buffers.iter().map(|bytes| Bytes::from_static(bytes).into()).collect();
        Self::new(JsonBuf::Parsed(crate::json::Json::parse(json).unwrap()), buffers, BTreeMap::new())
    }

    /// Asserts that its JSON is `expected`, but for white space.
    #[track_caller]
    pub(crate) fn assert_json(&self, expected: &str) {
        assert_eq!(self.json.to_text(), crate::json::Json::parse(expected).unwrap().value().compact());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Removes the first item of `list`.
    #[track_caller]
    fn check(list: List, before: &str, after: &str) {
        let mut document = Document::parse(before, &[]);
        document.retain(list, |index| index > 0);
        document.assert_json(after);
    }

    #[test]
    fn removing_a_node_renumbers_children_joints_and_animated_pointers() {
        check(
            List::Nodes,
            r#"{"scenes": [{"nodes": [1, 2]}], "skins": [{"joints": [2]}],
                "nodes": [{}, {"children": [0], "extras": {"children": [0]}}, {"extensions": {"MSFT_lod": {"ids": [1]}}}],
                "animations": [{"channels": [{"target": {"extensions": {"KHR_animation_pointer": {"pointer": "/nodes/2/scale"}}}}]}]}"#,
            r#"{"scenes": [{"nodes": [0, 1]}], "skins": [{"joints": [1]}],
                "nodes": [{"extras": {"children": [0]}}, {"extensions": {"MSFT_lod": {"ids": [0]}}}],
                "animations": [{"channels": [{"target": {"extensions": {"KHR_animation_pointer": {"pointer": "/nodes/1/scale"}}}}]}]}"#,
        );
    }

    #[test]
    fn what_only_holds_a_removed_link_goes_with_it() {
        check(
            List::Textures,
            r#"{"textures": [{}, {}], "materials": [{"normalTexture": {"index": 0, "scale": 2}, "emissiveTexture": {"index": 1}}]}"#,
            r#"{"textures": [{}], "materials": [{"emissiveTexture": {"index": 0}}]}"#,
        );
        check(List::Meshes, r#"{"meshes": [{}], "nodes": [{"mesh": 0}]}"#, r#"{"nodes": [{}]}"#);
        check(List::Scenes, r#"{"scene": 1, "scenes": [{}, {}]}"#, r#"{"scene": 0, "scenes": [{}]}"#);
    }

    #[test]
    fn merged_images_keep_their_bytes() {
        let textures =
            r#"{"textures": [{"source": 1}, {"extensions": {"EXT_texture_webp": {"source": 2}}}]}"#;
        let mut document = Document::parse(textures, &[]);
        for bytes in ["same", "same", "other"] {
            document.add_image(object! {}, Image { bytes: bytes.into(), mime: "image/png".into() });
        }
        document.merge(List::Images, |index| (index == 1).then_some(0));
        document.assert_json(
            r#"{"textures": [{"source": 0}, {"extensions": {"EXT_texture_webp": {"source": 1}}}], "images": [{}, {}]}"#,
        );
        assert_eq!(document.image(1).unwrap().bytes, "other");
    }
}
